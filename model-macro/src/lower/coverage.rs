//! Each element has one statement at most, and a cell that none imputes must be there if it is read.

use super::frame::defined_span;
use super::requirements::where_needed;
use super::{Lowering, Requirement};
use crate::graph::{Leaf, Op, Stage, Term, VariableId};
use crate::mistake::Mistake;

/// The figures of the observed cells pass over the gaps.
pub fn reads_gaps(term: Term) -> bool {
    !matches!(term.op(), Op::Reduce(reduction, ..) if reduction.skips_gaps())
}

impl<'g> Lowering<'g, '_> {
    /// Notes the elements that the current statement defines.
    pub(super) fn cover(&mut self, id: VariableId) {
        let earlier = self.covered.get(&id).copied();
        let covered = self.join_piece(id, earlier);
        self.covered.insert(id, covered);
    }

    /// The elements that the current statement or the earlier ones define, which must be apart.
    pub(super) fn join_piece(&mut self, id: VariableId, earlier: Option<Term<'g>>) -> Term<'g> {
        let Some(earlier) = earlier else { return self.frame.covers };
        let variable = &self.scope.variables[id];
        if variable.is_guarded() {
            let words = "under one statement at most, so their `if`s must not both hold".into();
            let role = format!("each element of `{}`", variable.name);
            let alone = Requirement::new(earlier, earlier.not(), words, role, &self.frame);
            self.requirements.push(alone.without_value());
        }
        earlier.or(self.frame.covers)
    }

    /// Every element needs a statement, but for observed cells, which are then conditioned on. A
    /// missing cell that an `if` leaves out is no unknown.
    pub(super) fn require_covered(&mut self, id: VariableId) -> Option<()> {
        let (variable, covered) = (&self.scope.variables[id], *self.covered.get(&id)?);
        if self.variables[id].is_none() || (variable.field.is_some() && !variable.has_gaps()) {
            return None;
        }
        if variable.is_guarded() && !variable.is_parameter() {
            let sampled = self.unknowns.get_mut(&id).map(|unknown| &mut unknown.mask);
            let summed = self.discrete.get_mut(&id).map(|discrete| &mut discrete.mask);
            sampled.into_iter().chain(summed).for_each(|mask| *mask = covered.and(*mask));
            return None;
        }
        if let (None, [axis], false) = (variable.field, &variable.axes[..], variable.is_guarded()) {
            let spans = variable
                .statements
                .iter()
                .map(|(statement, target)| defined_span(statement, target.indices.first()?));
            let mut spans: Vec<_> = spans.collect::<Option<_>>()?;
            spans.sort_unstable();
            let next = spans.into_iter().try_fold(axis.start(), |next, (first, end)| {
                if first == next { end } else { Some(next) }
            });
            let element = next.filter(|&next| {
                axis.fixed_len().is_none_or(|len| next < axis.start() + len as i64)
            })?;
            return self.report(
                Mistake::Uncovered { name: variable.name.clone(), element },
                variable.ident,
            );
        }
        if !covered.is(1.0) {
            let (unknown, (last, _)) = (self.missing(id), variable.statements.last()?);
            let (words, role) = (
                "covered by a statement".into(),
                format!("each unknown element of `{}`", variable.name),
            );
            (self.frame.covers, self.frame.context) = (unknown, last.to_string());
            self.requirements
                .push(Requirement::new(unknown, covered, words, role, &self.frame).without_value());
        }
        Some(())
    }

    /// For the missing cells that are no unknowns. `results` are all that a fit computes.
    pub(super) fn require_present(&mut self, results: Vec<Term<'g>>) -> Option<()> {
        let scope = self.scope;
        let unimputed = scope.those(|v| v.can_lack() && (!v.has_gaps() || v.is_guarded()));
        if unimputed.is_empty() {
            return Some(());
        }
        let needed = where_needed(results, Stage::Data, reads_gaps);
        for id in unimputed {
            let variable = &scope.variables[id];
            let reads =
                [Leaf::Value, Leaf::Code].map(|leaf| needed.get(&self.leaf(leaf, id)).copied());
            let Some(read) = reads.into_iter().flatten().reduce(Term::or) else { continue };
            if read.is(1.0) && variable.is_optional() && !variable.has_gaps() {
                let (name, element) =
                    (variable.name.clone(), super::declared_bounds::element(variable));
                self.mistakes
                    .push(Mistake::GapsWithoutDistribution { name, element }.at(variable.ident));
            }
            let words = match () {
                () if variable.is_optional() => {
                    "observed wherever it is read, since no `~` imputes it there"
                }
                () => {
                    "known for the rows that are absent too, so mark it `#[per(..)]`, give it a `~` of its own, or leave those rows out with `if !is_missing(..)`"
                }
            };
            let imputed = self.covered.get(&id).copied().filter(|_| variable.has_gaps());
            self.frame.covers =
                imputed.into_iter().fold(read, |read, imputed| read.and(imputed.not()));
            let mut statements = scope.variables.iter().flat_map(|reader| &reader.statements);
            let mentions = |text: &&crate::syntax::Statement| {
                let parts = text.guards.iter().chain([&text.right]);
                parts.flat_map(|part| part.reads()).any(|read| scope.id(&read.name) == Some(id))
            };
            let reader = statements.find_map(|own| Some(own.0).filter(mentions));
            self.frame.context = reader.map_or(variable.name.clone(), ToString::to_string);
            self.require_observed(id, words);
        }
        self.mistakes.is_empty().then_some(())
    }

    /// Wherever the current statement covers.
    pub(super) fn require_observed(&mut self, id: VariableId, words: &str) {
        let (lacking, role) =
            (self.unknown_elements(id), format!("`{}`", self.scope.variables[id].name));
        let requirement = Requirement::new(lacking, lacking.not(), words.into(), role, &self.frame);
        self.requirements.push(requirement.without_value());
    }
}
