//! Sums the discrete unknowns out of the density, unit by unit and from the innermost level outwards.

use std::collections::{BTreeMap, BTreeSet};

use super::cases::Cases;
use super::nesting::Nesting;
use super::{Lowering, Requirement};
use crate::graph::{Axes, Leaf, Op, Routine, Term, Unary, VariableId, reachable};
use crate::mistake::Mistake;

pub struct Level<'g> {
    pub unit: Axes,
    /// The offset of each context's unit.
    units: Term<'g>,
    /// The number of the level around it, and the offset of each unit's unit there.
    pub outer: Option<(usize, Term<'g>)>,
    pub variables: Vec<VariableId>,
    /// Of each case, with all that lies inside it summed out. Only a level with variables has them.
    pub log_weights: Option<Term<'g>>,
    /// Only where it is outermost and in a block: each unit's share of that block's log density.
    pub shares: Option<Term<'g>>,
    /// The continuous unknowns in the block, each with its elements' units. One level lists them.
    pub block: Vec<(VariableId, Term<'g>)>,
}

impl<'g> Lowering<'g, '_> {
    pub(super) fn summed_in(&self, term: Term<'g>) -> BTreeSet<VariableId> {
        let leaves = reachable([term], Term::moves).into_iter();
        let unknowns = leaves.filter(|leaf| leaf.moves() && matches!(leaf.op(), Op::Leaf(..)));
        unknowns.map(Term::variable).filter(|&id| self.is_summed_out(id)).collect()
    }

    pub(super) fn sum_out(&mut self) -> Option<Vec<Level<'g>>> {
        let summed = self.discrete.keys().filter(|&&id| self.is_summed_out(id));
        let mut sets = Vec::from_iter(summed.map(|&id| BTreeSet::from([id])));
        if sets.is_empty() {
            return Some(Vec::new());
        }
        // Unknowns that never meet are summed apart, so that their combinations do not multiply.
        for met in
            self.terms.iter().map(|&(_, term)| self.summed_in(term)).filter(|met| !met.is_empty())
        {
            let joined = sets.extract_if(.., |set| !set.is_disjoint(&met)).flatten().collect();
            sets.push(joined);
        }
        let (written, mut levels) = (self.requirements.clone(), Vec::new());
        let where_known = |own: &Requirement<'g>| Requirement {
            applies: self.discrete_gaps(own).not().and(own.applies),
            ..own.clone()
        };
        self.requirements = written.iter().map(where_known).collect();
        let nestings: Vec<_> = sets.into_iter().map(|set| self.nest(set)).collect::<Option<_>>()?;
        let mut blocks = self.blocks(&nestings);
        for nesting in nestings {
            let mut cases = Cases::new(self.graph, nesting, levels.len());
            self.require_in_every_case(&mut cases, &written);
            let is_blocked = blocks.contains_key(&cases.nesting.units()[0]);
            levels.extend(self.sum_levels(&mut cases, is_blocked));
        }
        for level in &mut levels {
            if let Some(shares) = &mut level.shares
                && let Some(block) = blocks.remove(&level.unit)
            {
                *shares = *shares + block.rest(&self.terms, level.unit).gather(level.units);
                level.block = block.unknowns;
            }
        }
        Some(levels)
    }

    fn discrete_gaps(&self, requirement: &Requirement<'g>) -> Term<'g> {
        let gaps = |part| self.where_read(part, |id| self.is_summed_out(id));
        let [a, b, c] = requirement.parts().map(gaps);
        a.or(b).or(c)
    }

    fn nest(&mut self, variables: BTreeSet<VariableId>) -> Option<Nesting<'g>> {
        let mut nesting = Nesting::new(variables.clone());
        variables.into_iter().try_for_each(|id| nesting.add(self.leaf(Leaf::Value, id))).ok()?;
        let Some(at) = self.terms.iter().position(|&(_, term)| nesting.add(term).is_err()) else {
            return Some(nesting);
        };
        // Of several in the statement, the one at fault is the first that fails with those before it.
        let (term, mut tried) = (self.terms[at].1, BTreeSet::new());
        let read = self.summed_in(term);
        let culprit = read
            .iter()
            .find(|&&id| tried.insert(id) && Nesting::new(tried.clone()).add(term).is_err());
        let name = self.scope.variables[*culprit.or(read.first())?].name.clone();
        self.report(Mistake::NotSummable { name }, &self.origins[at].statement.right)
    }

    fn sum_levels(&mut self, cases: &mut Cases<'g>, is_blocked: bool) -> Vec<Level<'g>> {
        let zero = self.graph.number(0.0);
        let mut totals: BTreeMap<Axes, Term> =
            cases.numbers.keys().map(|&unit| (unit, zero)).collect();
        for (axes, term) in &mut self.terms {
            let (split, home) = (cases.split(*term), cases.nesting.home(*term));
            if let Some((varying, unit)) = split.varying.zip(home) {
                let summed = cases.spread(varying, *axes, unit).sum_over(axes.without(unit));
                totals.insert(unit, totals[&unit] + summed);
            }
            *term = split.shared.unwrap_or(zero);
        }

        let mut levels = Vec::new();
        for unit in cases.nesting.units().into_iter().rev() {
            let is_own = |id: &VariableId| self.discrete[id].axes == unit;
            let variables = Vec::from_iter(cases.nesting.variables.iter().copied().filter(is_own));
            let mut logs = cases.spread(totals[&unit], unit, unit);
            if let Some(&first) = variables.first().filter(|_| is_blocked) {
                logs = logs + self.tuning(Leaf::Bias, first, logs.axes());
            }
            let (context, log_weights) =
                (cases.link(Leaf::Context, unit), Some(logs).filter(|_| !variables.is_empty()));
            let units = cases.link(Leaf::Unit, unit);
            let contexts = units.axes();
            let total = log_weights.map(|logs| ln_sum_exp(logs, context, contexts));
            let outer = cases.outer(unit).map(|outer| {
                let onto = Axes::one(cases.axis(outer));
                let passed = match total {
                    Some(total) => total.scatter(cases.link(Leaf::Outer, unit), onto),
                    None => logs.scatter(cases.enclosing(unit, outer), onto),
                };
                totals.insert(outer, totals[&outer] + passed);
                let indices = cases.nesting.outers.get(&unit).map(|outer| &outer.indices[..]);
                (cases.numbers[&outer], self.graph.offsets(outer).at(indices.unwrap_or_default()))
            });
            if let (None, Some(total)) = (outer, total) {
                self.terms.push((contexts, total));
                self.require_possible(total, &variables);
            }
            let shares = total.filter(|_| is_blocked && outer.is_none());
            levels.push(Level {
                unit,
                units,
                outer,
                variables,
                log_weights,
                shares,
                block: Vec::new(),
            });
        }
        levels.reverse();
        levels
    }

    fn require_possible(&mut self, total: Term<'g>, variables: &[VariableId]) {
        let names = Vec::from_iter(
            variables.iter().map(|&id| format!("`{}`", self.scope.variables[id].name)),
        );
        let role = format!("the probability of the data, summed over {},", names.join(" and "));
        let always = total.number(1.0);
        let requirement = Requirement::new(total, always, "above 0".into(), role, &self.frame);
        let context = self.scope.variables[variables[0]].statements[0].0.to_string();
        self.requirements.push(Requirement {
            applies: always,
            context,
            ..requirement.without_value().in_density()
        });
    }

    /// Makes of each case the demands that its row would face if it were observed, unless the data
    /// rule that case out. An undefined density must not pass for an improbable one.
    fn require_in_every_case(&mut self, cases: &mut Cases<'g>, written: &[Requirement<'g>]) {
        let (mut possible, mut demands) = (BTreeMap::<Axes, Term>::new(), Vec::new());
        for requirement in written {
            let [value, holds, applies] = requirement.parts();
            let (all, mut nesting) = (value + holds + applies, cases.nesting.clone());
            let is_own = self.summed_in(all).is_subset(&nesting.variables)
                && nesting.add(all).is_ok()
                && nesting.outers == cases.nesting.outers;
            let Some(unit) = nesting.home(all).filter(|_| is_own) else { continue };
            cases.nesting = nesting;
            cases.split(all);
            let moved = requirement.clone().map(|part| cases.whole(part, unit));
            if !requirement.is_in_density {
                demands.push((unit, moved, cases.whole(self.discrete_gaps(requirement), unit)));
            } else if !moved.holds.moves() && !moved.applies.moves() && all.axes() == unit {
                let allowed = possible.entry(unit).or_insert(all.number(1.0));
                *allowed = allowed.and(moved.applies.not().or(moved.holds));
            }
        }
        for (unit, demand, has_gaps) in demands {
            let applies = possible.get(&unit).map_or(has_gaps, |possible| possible.and(has_gaps));
            self.requirements.push(Requirement { applies: applies.and(demand.applies), ..demand });
        }
    }
}

/// For each context, over its cases. A case whose log weight is undefined counts as impossible.
fn ln_sum_exp<'g>(logs: Term<'g>, context: Term<'g>, contexts: Axes) -> Term<'g> {
    let axis = logs.axes().iter().next().expect("cases have an axis");
    let largest = logs.with(Op::Routine(Routine::LargestAt, axis, contexts, vec![context, logs]));
    largest + (logs - largest.gather(context)).unary(Unary::Weight).scatter(context, contexts).ln()
}
