//! Gives each unknown a coordinate on the whole real line, and writes the density in those.

use super::Lowering;
use super::coverage::reads_gaps;
use super::law::Interval;
use super::lets::lags;
use crate::check::Timing;
use crate::graph::{Axes, Leaf, Op, Rewrite, Stage, Tags, Term, VariableId, reachable};
use crate::mistake::Mistake;

/// A continuous parameter, or all the missing cells of a column.
#[derive(Clone, Copy)]
pub struct Unknown<'g> {
    pub variable: VariableId,
    pub free: Term<'g>,
    /// From the coordinates, once lowering is done.
    pub value: Term<'g>,
    /// Which of its elements have a coordinate.
    pub mask: Term<'g>,
    /// The coordinate at which a cell would equal an observed value, to start near those.
    pub free_if_observed: Option<Term<'g>>,
    /// The derivative of the model's log Jacobian, once it has been differentiated.
    pub jacobian_slope: Term<'g>,
}

impl<'g> Lowering<'g, '_> {
    /// For the elements that the current statement covers.
    pub(super) fn add_unknown(
        &mut self,
        variable: VariableId,
        value: Term<'g>,
        mask: Term<'g>,
        free_if_observed: Option<Term<'g>>,
    ) {
        let (covers, free) = (self.frame.covers, self.leaf(Leaf::Free, variable));
        let either =
            |own: Term<'g>, others| if own == others { own } else { covers.select(own, others) };
        let unknown = self.unknowns.entry(variable).or_insert(Unknown {
            variable,
            free,
            value,
            mask,
            free_if_observed,
            jacobian_slope: free.number(0.0),
        });
        (unknown.value, unknown.mask) = (either(value, unknown.value), either(mask, unknown.mask));
    }

    /// Notes a term by which a parameter's log density in coordinates exceeds the one declared.
    pub(super) fn add_jacobian(&mut self, variable: VariableId, axes: Axes, term: Term<'g>) {
        self.jacobians.push((variable, axes, self.frame.covers.then(term)));
    }

    /// Whether a parameter has no data below it, in a model where nothing reads earlier elements.
    pub(super) fn is_free_standing(&self, id: VariableId) -> bool {
        !self.informed.contains(&id)
            && self
                .scope
                .variables
                .iter()
                .flat_map(|v| &v.reads)
                .all(|read| read.timing != Timing::Earlier)
    }

    pub(super) fn in_coordinates(&mut self) -> Option<Vec<Unknown<'g>>> {
        let substitution = Rewrite::default();
        let substitute = |term| substitution.apply(term, reads_gaps, |term| term);
        let mut waiting: Vec<Unknown> =
            self.scope.order.iter().filter_map(|id| self.unknowns.get(id).copied()).collect();
        let mut unknowns: Vec<Unknown> = Vec::new();
        while !waiting.is_empty() {
            let is_ready = |unknown: &Unknown<'g>| {
                let own = self.leaf(Leaf::Value, unknown.variable);
                let is_pending = |term: &Term| {
                    waiting.iter().any(|other| *term == self.leaf(Leaf::Value, other.variable))
                };
                let pending = Vec::from_iter(
                    reachable([unknown.value], Term::moves)
                        .into_iter()
                        .filter(|term| term.is_leaf(Leaf::Value))
                        .filter(is_pending),
                );
                pending.is_empty()
                    || (pending == [own] && lags(unknown.value.spread(own.axes()), own).is_some())
            };
            let Some(ready) = waiting.iter().position(is_ready) else {
                let place = self.scope.variables[waiting[0].variable].ident;
                return self
                    .report(Mistake::not_yet("series whose bounds depend on each other"), place);
            };
            let unknown = waiting.remove(ready);
            let (id, axes) = (unknown.variable, unknown.free.axes());
            // Its own earlier elements come from a scan, if it reads them.
            let tags = Tags {
                axes,
                stage: Stage::Parameters,
                bounds: self.leaf(Leaf::Value, id).bounds(),
            };
            let (earlier, inside) = (
                self.graph.leaf(Leaf::Earlier, id, &self.scope.variables[id].name, tags),
                Rewrite::default(),
            );
            inside.set(self.leaf(Leaf::Value, id), earlier);
            let lagged = inside.apply(unknown.value, reads_gaps, |term| term);
            let mut value = substitute(lagged);
            let mut filled = if self.scope.variables[id].has_gaps() {
                unknown.mask.select(value, self.leaf(Leaf::Observed, id))
            } else {
                value
            };
            if reachable([lagged], Term::moves).contains(&earlier) {
                value = self.graph.operation(Op::Scan(filled.spread(axes), earlier));
                filled = value;
            }
            substitution.set(self.leaf(Leaf::Value, id), filled.spread(unknown.free.axes()));
            unknowns.push(Unknown { value, ..unknown });
        }
        unknowns.sort_by_key(|unknown| unknown.variable);
        self.terms.iter_mut().for_each(|(_, term)| *term = substitute(*term));
        self.jacobians.iter_mut().for_each(|(.., term)| *term = substitute(*term));
        for centring in &mut self.centrings {
            centring.parts = centring.parts.map(substitute);
        }
        Some(unknowns)
    }
}

/// The value at a coordinate, which it rises with, and the log of its derivative.
pub fn constrain<'g>(free: Term<'g>, support: Interval<'g>) -> (Term<'g>, Term<'g>) {
    let from = |low: Term<'g>, distance| if low.is(0.0) { distance } else { low + distance };
    match support.bounds() {
        [None, None] => (free, free.number(0.0)),
        [Some(low), None] => (from(low, free.exp()), free),
        [None, Some(high)] => (high - (-free).exp(), -free),
        [Some(low), Some(high)] => {
            let (share, width) = (free.inv_logit(), high - low);
            (from(low, width * share), width.ln() + share.ln() + share.ln_one_minus())
        }
    }
}

/// The inverse of [`constrain`].
pub fn release<'g>(value: Term<'g>, support: Interval<'g>) -> Term<'g> {
    match support.bounds() {
        [None, None] => value,
        [Some(low), None] => (value - low).ln(),
        [None, Some(high)] => -(high - value).ln(),
        [Some(low), Some(high)] => (value - low).ln() - (high - value).ln(),
    }
}
