//! Checks what the model demands of its data, and says which cell fails.

use std::collections::BTreeSet;

use super::spec::{Kind, Leaf, NodeId, Op, Requirement};
use super::{Dataset, Evaluator, Unknowns};
use crate::error::{listed, shown};
use crate::{Error, Result};

/// Either the demands on the cases of discrete unknowns, or all the others.
pub fn check_data(dataset: &Dataset, on_cases: bool) -> Result<()> {
    check_some(dataset, |requirement| dataset.spec.has_cases(requirement.space) == on_cases)
}

pub fn check_some(dataset: &Dataset, is_checked: impl Fn(&Requirement) -> bool) -> Result<()> {
    let mut checker =
        Checker { dataset, evaluator: Evaluator::new(dataset, None), has_unknowns: false };
    let on_data = |requirement: &&Requirement| {
        is_checked(requirement)
            && dataset.kept.get(&requirement.needs_unknowns).is_none_or(|needs| needs[0] == 0.0)
    };
    dataset
        .spec
        .requirements
        .iter()
        .filter(on_data)
        .try_for_each(|requirement| checker.check(requirement))
}

/// Why the density is not finite at one position, if some demand is not met there.
pub fn explain_failure(dataset: &Dataset, position: Unknowns) -> Option<Error> {
    let mut checker =
        Checker { dataset, evaluator: Evaluator::new(dataset, Some(position)), has_unknowns: true };
    let mut error = dataset
        .spec
        .requirements
        .iter()
        .find_map(|requirement| checker.check(requirement).err())?;
    if let Error::Data { problem, .. } = &mut error {
        problem.push_str(" (at the last of many starting points tried, none of which worked)");
    }
    Some(error)
}

struct Checker<'a> {
    dataset: &'a Dataset,
    evaluator: Evaluator<'a>,
    has_unknowns: bool,
}

impl Checker<'_> {
    fn check(&mut self, requirement: &Requirement) -> Result<()> {
        for elements in self.evaluator.batches(requirement.space) {
            let mut values = |id| self.evaluator.values(id, &elements);
            let (value, holds) = (values(requirement.value), values(requirement.holds));
            let fails = |&at: &usize| holds[at] == 0.0 || !value[at].is_finite();
            if !(0..elements.len()).any(|at| fails(&at)) {
                continue;
            }
            let (applies, needs_unknowns) =
                (values(requirement.applies), values(requirement.needs_unknowns));
            let counts = |&at: &usize| {
                applies[at] != 0.0 && (self.has_unknowns || needs_unknowns[at] == 0.0)
            };
            if let Some(at) = (0..elements.len()).filter(fails).find(counts) {
                return Err(self.report(requirement, elements[at], value[at]));
            }
        }
        Ok(())
    }

    /// The leaves that some nodes read at an element, each with the element that is read. That is
    /// `None` under a reduction, which reads them all.
    fn inputs(&mut self, roots: [NodeId; 2], element: usize) -> Vec<(NodeId, Option<usize>)> {
        let (dataset, nodes) = (self.dataset, self.dataset.spec.nodes);
        let (mut seen, mut leaves) = (BTreeSet::new(), Vec::new());
        let mut pending = vec![(roots[1], Some(element)), (roots[0], Some(element))];
        while let Some((id, at)) = pending.pop() {
            let at = if dataset.spec.is_scalar(nodes[id].space) { Some(0) } else { at };
            match nodes[id].op {
                _ if !seen.insert((id, at)) => {}
                Op::Leaf(Leaf::Value | Leaf::Observed | Leaf::Missing | Leaf::CaseValue, _) => {
                    leaves.push((id, at))
                }
                Op::Reduce(_, _, x) => pending.push((x, None)),
                Op::Routine(.., operands) | Op::Scatter(operands) => {
                    pending.extend(operands.iter().map(|&x| (x, None)))
                }
                Op::Gather(source, offsets) => {
                    let size = dataset.size(nodes[source].space);
                    pending.push((
                        source,
                        at.and_then(|at| self.evaluator.offsets(offsets, &[at], size)[0]),
                    ));
                }
                op => pending.extend(op.elementwise().into_iter().flatten().rev().map(|x| (x, at))),
            }
        }
        leaves
    }

    fn report(&mut self, requirement: &Requirement, element: usize, found: f64) -> Error {
        let (dataset, spec) = (self.dataset, self.dataset.spec);
        let Requirement { role, words, context, space, .. } = *requirement;
        let (mut fields, mut inputs) = (Vec::new(), Vec::new());
        for (node, at) in self.inputs([requirement.value, requirement.holds], element) {
            let Op::Leaf(leaf, id) = spec.nodes[node].op else { continue };
            let variable = &spec.variables[id];
            let is_field = matches!(variable.kind, Kind::Column(_))
                || (spec.is_scalar(space) && matches!(variable.kind, Kind::Constant(_)));
            fields.extend((is_field && !fields.contains(&variable.name)).then_some(variable.name));
            if let Some(at) = at.filter(|_| leaf != Leaf::Missing) {
                let is_own = leaf == Leaf::CaseValue
                    || dataset.places(variable.space, at) == dataset.places(space, element);
                let name = if is_own { variable.name.into() } else { dataset.element_name(id, at) };
                inputs.push(format!("{name} = {}", shown(self.evaluator.values(node, &[at])[0])));
            }
        }

        let (row, at) = dataset.locate(space, element);
        let mut problem = format!("{at}in `{context}`, {role} must be {words}");
        if requirement.shows_value {
            problem += &format!(", but is {}", shown(found));
        }
        let is_said = inputs.len() == 1
            && requirement.shows_value
            && matches!(spec.nodes[requirement.value].op, Op::Leaf(..));
        if !inputs.is_empty() && !is_said {
            problem += &format!(
                " {} {}",
                if requirement.shows_value { "when" } else { "but is not when" },
                listed(inputs.into_iter(), 12)
            );
        }
        Error::data(&fields, row, problem)
    }
}
