//! Finds where nothing reads a missing cell but its own distribution. That integrates to 1, so the
//! sampler need never see the cell.
//!
//! Binding sets the leaf `Dropped` there. That removes the cell's own term, which may leave other
//! cells unread in turn.

use std::collections::BTreeMap;

use super::Lowering;
use super::law::Law;
use super::requirements::where_needed;
use crate::graph::{Leaf, Rewrite, Stage, Term, VariableId};

impl<'g> Lowering<'g, '_> {
    /// Offers these cells of the current statement, and gives those that binding takes.
    pub(super) fn offer_to_drop(
        &mut self,
        id: VariableId,
        law: &Law<'g>,
        cells: Term<'g>,
    ) -> Term<'g> {
        // Two bounds that move could cross, and only the density says so.
        let can_cross = matches!(law.support(cells).bounds(), [Some(low), Some(high)] if low.moves() || high.moves());
        if law.is_discrete() || !law.is_proper() || can_cross {
            return cells.number(0.0);
        }
        self.offer(id, cells)
    }

    /// The same, for a distribution that is known to allow it.
    pub(super) fn offer(&mut self, id: VariableId, cells: Term<'g>) -> Term<'g> {
        let never = cells.number(0.0);
        if !self.outlook.dropped.contains(&id) {
            return never;
        }
        let offered = self.offered.entry(id).or_insert(never);
        *offered = offered.or(self.frame.covers.and(cells));
        self.leaf(Leaf::Dropped, id)
    }

    /// For each column, its offered cells that nothing reads, given those dropped so far.
    pub(super) fn unread(&self) -> BTreeMap<VariableId, Term<'g>> {
        if self.offered.is_empty() {
            return BTreeMap::new();
        }
        let without_own_cell = |(&(_, term), origin): (&(_, Term<'g>), &super::Origin)| {
            if let Some(&inputs) = self.inputs.get(&term) {
                return inputs;
            }
            let Some(id) = origin.variable.filter(|id| self.offered.contains_key(id)) else {
                return term;
            };
            let rewrite = Rewrite::default();
            rewrite.set(self.leaf(Leaf::Value, id), self.leaf(Leaf::Observed, id));
            rewrite.apply(term, |term| term.moves() && term.op().is_elementwise(), |term| term)
        };
        let terms = self.terms.iter().zip(&self.origins).map(without_own_cell);
        let unknowns = self.scope.order.iter().filter_map(|id| self.unknowns.get(id));
        let values = unknowns.map(|unknown| unknown.mask.then(unknown.value));
        let needed = where_needed(terms.chain(values).collect(), Stage::Data, Term::moves);
        let unread = |(&id, &offered): (&VariableId, &Term<'g>)| {
            let read = needed.get(&self.leaf(Leaf::Value, id));
            (id, read.map_or(offered, |read| read.not().and(offered)))
        };
        self.offered.iter().map(unread).filter(|(_, unread)| !unread.is(0.0)).collect()
    }
}
