//! Statements under `if`. The data must settle which elements each covers, since a term that came
//! and went with an unknown would leave no distribution.

use super::coverage::reads_gaps;
use super::requirements::where_needed;
use super::{Lowering, Requirement};
use crate::graph::{Leaf, Op, Rewrite, Stage, Term};
use crate::mistake::Mistake;
use crate::syntax::Statement;

/// The guard and the value of a `let` that is defined only under `if`.
fn guarded(term: Term) -> Option<(Term, Term)> {
    let Op::Select(guard, value, otherwise) = term.op() else { return None };
    otherwise.as_number()?.is_nan().then_some((guard, value))
}

/// A `let`, and 0 where it has no value.
pub fn where_defined(term: Term) -> Term {
    guarded(term).map_or(term, |(guard, value)| guard.then(value))
}

impl<'g> Lowering<'g, '_> {
    /// Narrows the current statement to where its `if`s hold.
    pub(super) fn enter_guards(&mut self, statement: &Statement) -> Option<()> {
        if statement.guards.is_empty() {
            return Some(());
        }
        let (scope, observed) = (self.scope, Rewrite::default());
        let leaves = [(Leaf::Value, Leaf::Observed), (Leaf::Code, Leaf::ObservedCode)];
        let imputed = scope.those(|variable| variable.has_gaps() && !variable.is_broken);
        for (&id, (cell, seen)) in imputed.iter().flat_map(|id| leaves.map(|pair| (id, pair))) {
            observed.set(self.leaf(cell, id), self.leaf(seen, id));
        }
        for written in &statement.guards {
            let condition = observed.apply(self.condition(written)?, Term::moves, |term| term);
            if condition.moves() {
                return self.report(Mistake::UnknownInGuard, written);
            }
            self.frame.guard = self.frame.guard.and(condition);
        }
        let covers = self.frame.covers.and(self.frame.guard);
        let needed = where_needed(vec![covers], Stage::Data, reads_gaps);
        for (&id, (_, seen)) in imputed.iter().flat_map(|id| leaves.map(|pair| (id, pair))) {
            if let Some(&read) = needed.get(&self.leaf(seen, id)) {
                self.frame.covers = read;
                self.require_observed(id, "observed wherever an `if` around statements reads it");
            }
        }
        self.frame.covers = covers;
        Some(())
    }

    /// A `let` that has a value only where it is `defined`, and must be read nowhere else.
    pub(super) fn only_where(
        &mut self,
        defined: Term<'g>,
        value: Term<'g>,
        name: &str,
    ) -> Term<'g> {
        let result = defined.select(value, value.number(f64::NAN));
        if result != value {
            let (words, role) = ("read only where its `if` holds".into(), format!("`{name}`"));
            let requirement = Requirement::new(defined, defined, words, role, &self.frame);
            self.requirements
                .push(requirement.without_value().made_by(result, self.frame.context.clone()));
        }
        result
    }

    /// Under the same `if`, such a `let` is simply its value.
    pub(super) fn within_guard(&self, term: Term<'g>) -> Term<'g> {
        let holds = |&(guard, _): &(Term, Term)| guard == self.frame.guard.spread(guard.axes());
        guarded(term).filter(holds).map_or(term, |(_, value)| value)
    }
}
