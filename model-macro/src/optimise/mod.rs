//! Rewrites the density so that it is stable in the tails and so that each part of it can run
//! where it changes: once for a data set, once for a gradient, or once for a row.

mod counts;
mod logarithms;
mod products;
mod recursions;
mod residuals;
mod rules;
mod totals;

use crate::graph::{Op, Rewrite, Term, reachable};
pub use products::{Scaled, Tier};
pub use totals::{collected, total};

#[derive(Default)]
pub struct Simplifier<'g>(Rewrite<'g>);

impl<'g> Simplifier<'g> {
    /// Applies the rules until none does.
    pub fn simplify(&self, term: Term<'g>) -> Term<'g> {
        // A change in the last bit could flip a comparison, so those stay as they were written,
        // unless that would factor a matrix or run a recursion a second time.
        let is_whole =
            |term: &Term| term.moves() && matches!(term.op(), Op::Routine(..) | Op::Scan(..));
        let enter = |term: Term| {
            !matches!(term.op(), Op::Binary(op, ..) if op.is_comparison())
                || reachable([term], Term::moves).iter().any(is_whole)
        };
        self.0.apply(term, enter, |term| match rules::step(self, term) {
            Some(next) if next != term => self.simplify(next),
            _ => term,
        })
    }
}
