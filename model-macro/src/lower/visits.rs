//! Functions that go by the order of a grid's visits: `lag` and `ar1`.

use super::functions::power;
use super::vectors::offset_along;
use super::{Lowering, Requirement};
use crate::graph::{Axis, AxisId, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Call, Expr};

impl<'g> Lowering<'g, '_> {
    pub(super) fn grid_axes(&self, grid: [VariableId; 2]) -> [AxisId; 2] {
        self.scope.grid_axes(grid).map(|axis| self.graph.axis_id(&axis))
    }

    /// The second axis of the grid that a term or the current statement runs over.
    fn visits(&self, term: Term<'g>) -> Option<AxisId> {
        let all =
            Vec::from_iter(self.scope.grids().into_iter().map(|grid| self.grid_axes(grid)[1]));
        let is_bound = |axis| self.frame.bindings.iter().any(|binding| binding.1 == axis);
        let own = all.iter().copied().find(|&axis| term.axes().contains(axis) || is_bound(axis));
        own.or(all.first().copied().filter(|_| all.len() == 1))
    }

    /// Text would put "week 10" before "week 2".
    fn require_ordered(&mut self, axis: AxisId, call: &Call) -> Option<()> {
        let Axis::Labels(labels) = self.graph.axis(axis) else { return Some(()) };
        self.require_order(labels, labels, &call.name)
    }

    pub(super) fn lag(&mut self, call: &Call, written: &[&Expr]) -> Option<Term<'g>> {
        let given = self.expressions(written.iter().copied())?;
        let axis = self.visits(given[0]).or_else(|| self.report(Mistake::NeedsGrid, &call.name))?;
        self.require_ordered(axis, call)?;
        self.depend_on_every_row();
        let visit = self.graph.along(axis);
        let (previous, has_previous) =
            (given[0].at(&[(axis, visit - 1.0)]), visit.number(0.0).less(visit));
        if let Some(&first) = given.get(1) {
            return Some(has_previous.select(previous, first));
        }
        if previous != given[0] {
            let (words, role) = (
                "given `first = ..` for the first visit, or left out there by an `if`".into(),
                "`lag`".into(),
            );
            let requirement = Requirement::new(visit, has_previous, words, role, &self.frame);
            self.requirements.push(requirement.without_value().made_by(previous, call.to_string()));
        }
        Some(previous)
    }

    /// The correlation of two places that are k apart is the argument to the power k.
    pub(super) fn ar1(&mut self, call: &Call, written: &Expr) -> Option<Term<'g>> {
        let neighbours = self.expression(written)?;
        let axis = self.frame.correlated.or(self.visits(neighbours));
        let Some(axis) = axis.filter(|&axis| !neighbours.axes().contains(axis)) else {
            let what = "the `corr` of an MvNormal, with one number for a whole vector";
            return self.report(Mistake::Expected { what, example: "corr = ar1(phi)" }, &call.name);
        };
        self.require_ordered(axis, call)?;
        let (inside, role) =
            (neighbours.abs().less(neighbours.number(1.0)), "the argument of ar1".into());
        let requirement = Requirement::new(
            neighbours,
            inside,
            "strictly between -1 and 1".into(),
            role,
            &self.frame,
        );
        self.demand(requirement, written)?;
        let twin = self.graph.axis_id(&self.graph.axis(axis).twin());
        let apart = (offset_along(neighbours, axis) - offset_along(neighbours, twin)).abs();
        Some(power(neighbours, apart))
    }
}
