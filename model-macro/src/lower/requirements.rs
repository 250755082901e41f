//! What the data must satisfy for the model to make sense. Binding checks these.

use std::collections::HashMap;

use super::{Frame, Lowering, declared_bounds};
use crate::graph::{Domain, Leaf, Op, Stage, Term, VariableId, reachable};
use crate::mistake::Mistake;
use crate::syntax::Expr;

/// Wherever `applies` is true, `value` must be finite and `holds` must be true.
#[derive(Clone)]
pub struct Requirement<'g> {
    pub value: Term<'g>,
    pub holds: Term<'g>,
    pub applies: Term<'g>,
    /// Where it cannot be checked on the data alone.
    pub needs_unknowns: Term<'g>,
    /// What the value is and what it must be, as in "the sd of Normal" and "above 0".
    pub role: String,
    pub words: String,
    pub shows_value: bool,
    /// The user's text that it would break.
    pub context: String,
    /// The operation that makes the demand, if it is made only where that is needed.
    pub(super) user: Option<Term<'g>>,
    /// Whether the density is 0 where it fails, so that it only rules out some values of a
    /// discrete unknown.
    pub(super) is_in_density: bool,
}

impl<'g> Requirement<'g> {
    /// For each element that the statement covers.
    pub(super) fn new(
        value: Term<'g>,
        holds: Term<'g>,
        words: String,
        role: String,
        frame: &Frame<'g>,
    ) -> Self {
        let (applies, context, needs_unknowns) =
            (frame.covers, frame.context.clone(), value.number(0.0));
        Self {
            value,
            holds,
            applies,
            needs_unknowns,
            role,
            words,
            shows_value: true,
            context,
            user: None,
            is_in_density: false,
        }
    }

    pub(super) fn without_value(self) -> Self {
        Self { shows_value: false, ..self }
    }

    pub(super) fn in_density(self) -> Self {
        Self { is_in_density: true, ..self }
    }

    pub(super) fn parts(&self) -> [Term<'g>; 3] {
        [self.value, self.holds, self.applies]
    }

    pub(super) fn made_by(self, user: Term<'g>, context: String) -> Self {
        Self { user: Some(user), context, ..self }
    }

    pub fn map(self, f: impl Fn(Term<'g>) -> Term<'g>) -> Self {
        let [value, holds, applies, needs_unknowns] =
            [self.value, self.holds, self.applies, self.needs_unknowns].map(f);
        Self { value, holds, applies, needs_unknowns, ..self }
    }
}

impl<'g> Lowering<'g, '_> {
    /// Refuses a value that cannot be right in its role, and leaves any other for binding to check.
    /// `user` is the operation that takes it, with its text, unless that is the statement itself.
    pub(super) fn require(
        &mut self,
        value: Term<'g>,
        written: &Expr,
        domain: Domain,
        role: String,
        user: Option<(Term<'g>, String)>,
    ) -> Option<()> {
        let mut source = value;
        while let Op::Gather(inner, _) = source.op() {
            source = inner;
        }
        if source.is_leaf(Leaf::Value)
            && source.moves()
            && !matches!(domain, Domain::Real | Domain::NonZero | Domain::Count)
        {
            let variable = &self.scope.variables[source.variable()];
            if declared_bounds::is_unrestricted(variable) {
                return self.report(
                    Mistake::Unrestricted { name: variable.name.clone(), role, domain },
                    written,
                );
            }
        }
        if domain == Domain::Count && !self.is_countable(value) {
            return self.report(
                Mistake::Expected {
                    what: "a count, not a continuous unknown",
                    example: "Binomial(n, p)",
                },
                written,
            );
        }
        let requirement =
            Requirement::new(value, domain.tested(value), domain.words().into(), role, &self.frame);
        self.demand(
            user.into_iter()
                .fold(requirement, |requirement, (user, text)| requirement.made_by(user, text)),
            written,
        )
    }

    pub(super) fn demand(&mut self, requirement: Requirement<'g>, written: &Expr) -> Option<()> {
        match (requirement.value.as_number(), requirement.holds.as_number()) {
            (Some(value), Some(holds)) if holds == 0.0 || !value.is_finite() => self.report(
                Mistake::OutsideDomain { value, role: requirement.role, words: requirement.words },
                written,
            ),
            (Some(_), Some(_)) => Some(()),
            _ => {
                self.requirements.push(requirement);
                Some(())
            }
        }
    }

    /// Where a term reads an unknown.
    pub(super) fn gaps(&self, term: Term<'g>) -> Term<'g> {
        match term.stage() {
            Stage::Parameters => term.number(1.0),
            _ => self.where_read(term, |_| true),
        }
    }

    /// Where a term reads an unknown element of a variable that `counts`.
    pub(super) fn where_read(
        &self,
        term: Term<'g>,
        counts: impl Fn(VariableId) -> bool,
    ) -> Term<'g> {
        let (never, mut gaps) = (term.number(0.0), HashMap::new());
        for term in reachable([term], Term::moves) {
            let gap = match term.op() {
                _ if !term.moves() => never,
                Op::Leaf(_, variable) if counts(variable) => self.unknown_elements(variable),
                op if op.operands().iter().all(|x| gaps[x] == never) => never,
                Op::Gather(source, offsets) => {
                    Term::or(gaps[&offsets], Term::gather(gaps[&source], offsets))
                }
                op if op.is_elementwise() => {
                    op.operands().iter().map(|x| gaps[x]).fold(never, Term::or)
                }
                _ => term.number(1.0),
            };
            gaps.insert(term, gap);
        }
        gaps[&term]
    }

    /// Excuses the elements on which an `if` does not take the branch with the demand. This follows
    /// the graph and not the text, so that moving a branch into a `let` changes nothing.
    pub(super) fn where_they_apply(&self, results: Vec<Term<'g>>) -> Vec<Requirement<'g>> {
        let needed = where_needed(results, Stage::Cells, |_| true);
        let narrowed = |requirement: Requirement<'g>| {
            let applies = requirement
                .user
                .map_or(Some(requirement.applies), |user| needed.get(&user).copied())?;
            Some(Requirement { applies, ..requirement }.map(|term| self.with_recursions(term)))
        };
        self.requirements.iter().cloned().filter_map(narrowed).collect()
    }

    pub(super) fn settled_requirements(&self) -> Vec<Requirement<'g>> {
        let settle = |requirement: &Requirement<'g>| {
            let [a, b, c] = requirement.parts().map(|part| self.gaps(part));
            Requirement { needs_unknowns: a.or(b).or(c), ..requirement.clone() }
        };
        let mut settled: Vec<_> = self.requirements.iter().map(settle).collect();
        // A wrong length, index or cell comes before what it goes on to break.
        settled.sort_by_key(|requirement| {
            (
                requirement.is_in_density && requirement.holds.is(1.0),
                !requirement.value.is_scalar(),
                !requirement.value.is_leaf(Leaf::Missing),
                !requirement.value.is_leaf(Leaf::Value),
            )
        });
        settled
    }
}

/// For each node that `enter` lets it reach. A condition past the stage `settled` may go either way.
pub fn where_needed<'g>(
    results: Vec<Term<'g>>,
    settled: Stage,
    enter: fn(Term<'g>) -> bool,
) -> HashMap<Term<'g>, Term<'g>> {
    let mut needed: HashMap<Term, Term> =
        results.iter().map(|&term| (term, term.number(1.0))).collect();
    for term in reachable(results, enter).into_iter().rev().filter(|&term| enter(term)) {
        let (when, always) = (needed[&term], term.number(1.0));
        let mut need = |operand: Term<'g>, when: Term<'g>| {
            let when = match when.axes().without(operand.axes()) {
                axes if axes.is_empty() => when,
                _ if when.moves() => always,
                axes => when.anywhere(axes),
            };
            needed.entry(operand).and_modify(|known| *known = known.or(when)).or_insert(when);
        };
        match term.op() {
            Op::Select(condition, if_true, if_false) if condition.stage() <= settled => {
                need(condition, when);
                need(if_true, when.and(condition));
                need(if_false, when.and(condition.not()));
            }
            Op::Gather(source, offsets) => {
                need(offsets, when);
                need(
                    source,
                    if when.moves() || offsets.moves() {
                        always
                    } else {
                        when.at_any_reader(offsets, source.axes())
                    },
                );
            }
            op if op.is_elementwise() => {
                op.operands().into_iter().for_each(|operand| need(operand, when))
            }
            op => op.operands().into_iter().for_each(|operand| need(operand, always)),
        }
    }
    needed
}
