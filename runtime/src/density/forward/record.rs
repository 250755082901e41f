//! Turns a simulation into the data that would be seen of it: censored, and with its gaps.

use std::collections::HashSet;

use super::refusal;
use crate::Result;
use crate::density::spec::{Censoring, Leaf, Mark, NodeId, Op, Spec, VariableId};
use crate::density::{Dataset, Evaluator};

pub struct Recorder<'a> {
    original: &'a Dataset,
}

impl<'a> Recorder<'a> {
    /// Refuses censoring that the model does not say enough about to simulate.
    pub fn new(original: &'a Dataset) -> Result<Self> {
        for censoring in original.spec.censorings {
            if let Some(problem) = obstacle(original.spec, censoring) {
                return Err(refusal(original, censoring.variable, censoring.statement, problem));
            }
        }
        Ok(Self { original })
    }

    pub fn record(&self, world: &Dataset) -> Result<Dataset> {
        let mut data = world.clone();
        self.censor(world, &mut data)?;
        for (id, hidden) in std::mem::take(&mut data.hidden) {
            for all in [&mut data.cells[id], &mut data.codes[id]] {
                for (cell, &hidden) in all.iter_mut().zip(&hidden) {
                    // A cell that is to be seen lacks a value only if the model never reads it.
                    *cell = if hidden != 0.0 {
                        f64::NAN
                    } else if cell.is_nan() {
                        0.0
                    } else {
                        *cell
                    };
                }
            }
        }
        data.cells[data.fields.len()..].fill(Vec::new());
        for id in 0..data.fields.len() {
            if data.cells[id] != self.original.cells[id] {
                data.fields[id] = data.field_with(id, |element| data.cells[id][element]);
            }
        }
        data.kept = self.original.observed_figures();
        data.compute_kept()?;
        Ok(data)
    }

    /// A cell is censored if its value lies between the ends. One that the original data simply
    /// lack stays a gap, whatever its value.
    fn censor(&self, world: &Dataset, data: &mut Dataset) -> Result<()> {
        let spec = world.spec;
        let mut censored = HashSet::new();
        for censoring @ &Censoring { variable: id, .. } in spec.censorings {
            let (space, is_gap) = (spec.variables[id].space, self.original.gaps(id));
            let [low, high] = censoring.ends.map(|end| Evaluator::new(world, None).all(end, space));
            // Where a gap marks one kind of censoring, the cells of another must not be left blank.
            let hides = censoring.mark == Mark::Gap
                || !spec.censorings.iter().any(|own| own.variable == id && own.mark == Mark::Gap);
            for element in Evaluator::those_where(world, censoring.covers, space) {
                let (low, high) = (low[element], high[element]);
                let is_censored =
                    !is_gap[element] && (low..=high).contains(&world.cells[id][element]);
                let was_censored = censored.contains(&(id, element));
                if is_censored && was_censored {
                    let name = world.element_name(id, element);
                    let problem = format!("two of the censored ranges of `{name}` overlap");
                    return Err(refusal(world, id, censoring.statement, &problem));
                }
                if is_censored {
                    censored.insert((id, element));
                    data.cells[id][element] = if low.is_finite() { low } else { high };
                }
                if let Mark::Flag(flag, when) = censoring.mark {
                    data.cells[flag][element] = f64::from(is_censored == when);
                }
                if let Some(hidden) = data.hidden.get_mut(&id).filter(|_| !was_censored) {
                    hidden[element] = f64::from(is_gap[element] || (is_censored && hides));
                }
            }
        }
        Ok(())
    }
}

fn obstacle(spec: &Spec, censoring: &Censoring) -> Option<&'static str> {
    let Censoring { variable, ends, mark, .. } = *censoring;
    let arguments = spec.statements().flat_map(|(_, recipe)| recipe.inputs()).map(|input| input.0);
    let in_model = leaves(spec, arguments.chain(spec.censorings.iter().flat_map(|own| own.ends)));
    let has_statement =
        |test: &dyn Fn(VariableId) -> bool| spec.statements().any(|(_, own)| test(own.variable));
    Some(match mark {
        _ if leaves(spec, ends).iter().any(|&(_, id)| id == variable) => {
            "a censored cell is its own bound, so nothing says where the other rows would have been \
             censored; give every row's bound with `at`"
        }
        _ if ends.iter().any(|&end| spec.nodes[end].moves) => {
            "a bound depends on an unknown, so not being censored would say something of that \
             unknown which the model leaves out"
        }
        Mark::Formula => {
            "the condition must be one that can be set: a `bool` column, its negation, or \
             `is_missing` of the censored column"
        }
        Mark::Flag(flag, _)
            if in_model.iter().any(|&(_, id)| id == flag)
                || has_statement(&|id| id == flag)
                || spec
                    .censorings
                    .iter()
                    .filter(|own| matches!(own.mark, Mark::Flag(id, _) if id == flag))
                    .count()
                    > 1 =>
        {
            "the column that marks the censored cells has another part in the model as well"
        }
        _ if in_model.contains(&(Leaf::Missing, variable))
            || has_statement(&|id| spec.indicated(id) == Some(variable)) =>
        {
            "censoring decides which cells are missing, but the model also uses `is_missing` of them"
        }
        _ => return None,
    })
}

fn leaves(spec: &Spec, roots: impl IntoIterator<Item = NodeId>) -> Vec<(Leaf, VariableId)> {
    let (mut pending, mut seen, mut leaves) = (Vec::from_iter(roots), HashSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        match spec.nodes[id].op {
            _ if !seen.insert(id) => {}
            Op::Leaf(leaf, variable) => leaves.push((leaf, variable)),
            op => pending.extend(op.operands()),
        }
    }
    leaves
}
