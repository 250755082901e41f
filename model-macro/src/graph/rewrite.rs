//! Walks over the graph. Neither recurses, since a sum of many terms is a deep tree.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::{Op, Term};

/// The roots and all that they need, operands first, without looking inside a term that `enter`
/// refuses.
pub fn reachable<'g>(
    roots: impl IntoIterator<Item = Term<'g>>,
    enter: impl Fn(Term<'g>) -> bool,
) -> Vec<Term<'g>> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<Term> = roots.into_iter().collect();
    while let Some(term) = pending.pop() {
        if found.insert(term) && enter(term) {
            pending.extend(term.op().operands());
        }
    }
    found.into_iter().collect()
}

/// A mapping from terms to terms, applied from the leaves up and remembered.
#[derive(Default)]
pub struct Rewrite<'g>(RefCell<HashMap<Term<'g>, Term<'g>>>);

impl<'g> Rewrite<'g> {
    pub fn set(&self, from: Term<'g>, to: Term<'g>) {
        self.0.borrow_mut().insert(from, to);
    }

    /// Gives `rule` each term once its operands are rewritten. A term that `enter` refuses stays
    /// as it is, whole. The rule may call `apply` again.
    pub fn apply(
        &self,
        root: Term<'g>,
        enter: impl Fn(Term<'g>) -> bool,
        rule: impl Fn(Term<'g>) -> Term<'g>,
    ) -> Term<'g> {
        let done = |term| self.0.borrow().get(&term).copied();
        let result = |term| done(term).expect("operands are rewritten first");
        for term in reachable([root], |term| done(term).is_none() && enter(term)) {
            if done(term).is_none() {
                let rewritten = match term.op() {
                    op if op.operands().is_empty() || !enter(term) => term,
                    // The source may have become something that needs no gather of its own.
                    Op::Gather(source, offsets) => rule(result(source).gather(result(offsets))),
                    // These count on their operands' axes, which a rewrite may have folded away.
                    op @ (Op::Scatter(..) | Op::Routine(..) | Op::Scan(..)) => {
                        rule(term.with(op.map(|operand| result(operand).spread(operand.axes()))))
                    }
                    op => rule(term.with(op.map(result))),
                };
                self.set(term, rewritten);
            }
        }
        result(root)
    }
}
