//! Discrete unknowns: which are summed out, which are drawn afterwards, and the values they can take.

use std::collections::HashMap;

use super::law::Law;
use super::{Lowering, declared_bounds};
use crate::graph::{Axes, Axis, Binary, Leaf, Op, Term, Unary, VariableId, reachable};
use crate::mistake::Mistake;
use crate::syntax::{Element, Place, Statement};

/// A discrete parameter, or the missing cells of a discrete column.
#[derive(Clone, Copy)]
pub struct Discrete<'g> {
    pub variable: VariableId,
    pub axes: Axes,
    /// Which of its elements are unknown.
    pub mask: Term<'g>,
    /// Its first and last state, as data. The last may be infinite unless it is summed out.
    pub ends: [Term<'g>; 2],
    /// Whether a state is the index of a label, and not the value itself.
    pub by_label: bool,
    place: Place,
}

/// What one statement says that a discrete variable can be.
pub enum States<'g> {
    /// From the first to the last, if there is one.
    Numbers([Option<Term<'g>>; 2]),
    /// Those of this column.
    Labels(VariableId),
}

impl<'g> Lowering<'g, '_> {
    fn is_discrete_unknown(&self, id: VariableId) -> bool {
        let variable = &self.scope.variables[id];
        (variable.is_parameter() || variable.has_gaps())
            && declared_bounds::element(variable) != Element::Real
    }

    pub(super) fn is_summed_out(&self, id: VariableId) -> bool {
        self.is_discrete_unknown(id) && self.depended_on.contains(&id)
    }

    pub(super) fn has_discrete_parent(&self, id: VariableId) -> bool {
        self.scope.parents([id]).into_iter().any(|parent| self.is_discrete_unknown(parent))
    }

    /// An unknown that nothing depends on integrates to 1, so the sampler need never see it. It
    /// must not if it is discrete or has a lump, or if a discrete parent would give it several modes.
    pub(super) fn is_drawn_afterwards(&self, id: VariableId, law: Option<&Law>) -> bool {
        let variable = &self.scope.variables[id];
        let is_awkward = |law: &Law| {
            law.has_lump()
                || (law.is_proper()
                    && variable.statements.len() == 1
                    && self.has_discrete_parent(id))
        };
        (variable.is_parameter() || variable.has_gaps())
            && !self.depended_on.contains(&id)
            && (self.is_discrete_unknown(id) || law.is_some_and(is_awkward))
    }

    /// Whether a term is data once the discrete unknowns are given.
    pub(super) fn is_countable(&self, term: Term<'g>) -> bool {
        reachable([term], Term::moves).into_iter().all(|part| match part.op() {
            Op::Leaf(_, variable) if part.moves() => self.is_discrete_unknown(variable),
            _ => true,
        })
    }

    /// For the elements that the current statement covers.
    pub(super) fn add_discrete(
        &mut self,
        statement: &Statement,
        variable: VariableId,
        states: States<'g>,
    ) -> Option<()> {
        if !self.is_discrete_unknown(variable) {
            return Some(());
        }
        let (graph, place, zero) = (self.graph, statement.right.place, self.graph.number(0.0));
        let (ends, by_label) = match states {
            States::Labels(labels) => {
                ([zero, graph.length(graph.axis_id(&Axis::Labels(labels))) - 1.0], true)
            }
            States::Numbers([_, None]) if self.is_summed_out(variable) => {
                return self.report(Mistake::Unbounded { name: self.frame.target.clone() }, place);
            }
            States::Numbers([low, high]) => {
                ([low.unwrap_or(zero), high.unwrap_or(graph.number(f64::INFINITY))], false)
            }
        };
        let (axes, covers, mask) =
            (self.frame.axes, self.frame.covers, self.unknown_elements(variable));
        let known = self.discrete.entry(variable).or_insert(Discrete {
            variable,
            axes,
            mask,
            ends,
            by_label,
            place,
        });
        for (known, own) in known.ends.iter_mut().zip(ends).filter(|(known, own)| *known != own) {
            *known = covers.select(own, *known);
        }
        if known.by_label == by_label {
            return Some(());
        }
        let what = "of labels in all of this variable's statements, or of counts in all";
        self.report(Mistake::Expected { what, example: "Categorical(share)" }, place)
    }

    /// Where the ends of one depend on another, as a binomial's on its trials, takes their extremes.
    pub(super) fn bound_states(&mut self) -> Option<()> {
        for &id in &self.scope.order {
            let Some(Discrete { ends: [low, high], place, .. }) = self.discrete.get(&id).copied()
            else {
                continue;
            };
            let ends = match self.extremes(low).zip(self.extremes(high)) {
                Some((low, high)) => [low[0], high[1]],
                None if self.is_summed_out(id) => {
                    let name = self.scope.variables[id].name.clone();
                    return self.report(Mistake::Unbounded { name }, place);
                }
                None => [low.number(0.0), low.number(f64::INFINITY)],
            };
            self.discrete.get_mut(&id)?.ends = ends;
        }
        Some(())
    }

    /// Data that a term is never below, and data that it is never above.
    fn extremes(&self, root: Term<'g>) -> Option<[Term<'g>; 2]> {
        let mut found: HashMap<Term, Option<[Term; 2]>> = HashMap::new();
        for term in reachable([root], Term::moves) {
            let of = |x: Term<'g>| found[&x];
            let extremes = || {
                Some(match term.op() {
                    _ if !term.moves() => [term; 2],
                    Op::Leaf(Leaf::Value, id) => {
                        let discrete = self.discrete.get(&id).filter(|known| !known.by_label)?;
                        let ends = Some(discrete.ends)
                            .filter(|ends| !ends.iter().any(|end| end.moves()))?;
                        ends.map(|end| {
                            self.unknown_elements(id)
                                .select(end, self.leaf(Leaf::Observed, id))
                                .spread(term.axes())
                        })
                    }
                    Op::Gather(x, offsets) if !offsets.moves() => {
                        of(x)?.map(|end| end.spread(x.axes()).gather(offsets))
                    }
                    Op::Unary(Unary::Floor, x) => of(x)?.map(Term::floor),
                    Op::Binary(Binary::Add, x, y) => [of(x)?[0] + of(y)?[0], of(x)?[1] + of(y)?[1]],
                    Op::Binary(Binary::Sub, x, y) => [of(x)?[0] - of(y)?[1], of(x)?[1] - of(y)?[0]],
                    Op::Binary(Binary::Mul, x, y)
                        if x.bounds().non_negative && y.bounds().non_negative =>
                    {
                        [term.number(0.0), of(x)?[1] * of(y)?[1]]
                    }
                    Op::Select(_, x, y) => [of(x)?[0].min(of(y)?[0]), of(x)?[1].max(of(y)?[1])],
                    _ => return None,
                })
            };
            found.insert(term, extremes());
        }
        found[&root]
    }
}
