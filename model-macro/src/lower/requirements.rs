//! What the data must satisfy for the model to make sense. Binding checks these.

use std::collections::HashMap;

use crate::graph::{Domain, Op, Stage, Term, reachable};

pub struct Requirement<'g> {
    pub value: Term<'g>,
    pub domain: Domain,
    /// What the value is, as in "the sd of Normal".
    pub role: String,
    /// The user's text that it would break.
    pub context: String,
    /// The operation that makes the demand, if a branch of an `if` could hold it.
    pub user: Option<Term<'g>>,
    /// The condition under which the demand is made.
    pub applies: Term<'g>,
}

impl<'g> Requirement<'g> {
    pub fn new(value: Term<'g>, domain: Domain, role: String, context: String) -> Self {
        Self { value, domain, role, context, user: None, applies: value.number(1.0) }
    }
}

/// Excuses the rows on which an `if` does not take the branch with the demand. This follows the
/// graph and not the text, so that moving a branch into a `let` changes nothing.
pub fn restrict_to_use<'g>(requirements: &mut Vec<Requirement<'g>>, results: Vec<Term<'g>>) {
    let mut needed: HashMap<Term, Term> =
        results.iter().map(|&term| (term, term.number(1.0))).collect();
    for term in reachable(results, |_| true).into_iter().rev() {
        let when = needed[&term];
        let mut need = |operand: Term<'g>, when: Term<'g>| {
            let when = match when.axes().without(&operand.axes()) {
                axes if axes.is_empty() => when,
                _ if when.moves() => term.number(1.0),
                axes => when.anywhere(&axes),
            };
            needed.entry(operand).and_modify(|known| *known = known.or(when)).or_insert(when);
        };
        match term.op() {
            // A condition on parameters may go either way on any row.
            Op::Select(condition, if_true, if_false) if condition.stage() < Stage::Parameters => {
                need(condition, when);
                need(if_true, when.and(condition));
                need(if_false, when.and(condition.not()));
            }
            Op::Reduce(_, _, operand) => need(operand, term.number(1.0)),
            op => op.operands().for_each(|operand| need(operand, when)),
        }
    }
    requirements.retain_mut(|requirement| {
        let Some(user) = requirement.user else { return true };
        needed.get(&user).inspect(|&&when| requirement.applies = when).is_some()
    });
}
