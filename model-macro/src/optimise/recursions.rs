//! Shortens the part of a recursion that each element must wait for.

use crate::graph::{Binary, Op, Rewrite, Term, Unary, reachable};

/// A scale that recurs only through its square recurs as that square. Its roots are then taken
/// afterwards, on vectors.
pub fn on_squares<'g>(body: Term<'g>, earlier: Term<'g>) -> Option<Term<'g>> {
    let is_outside_scans = |term: Term| !matches!(term.op(), Op::Scan(..));
    let is_read = |term: Term| matches!(term.op(), Op::Gather(source, _) if source == earlier);
    let (squared, unsquared) = (square(body)?, Rewrite::default());
    for term in reachable([squared], is_outside_scans) {
        match term.op() {
            Op::Unary(Unary::Square, read) if is_read(read) => unsquared.set(term, read),
            op if op.operands().into_iter().any(is_read) => return None,
            _ => {}
        }
    }
    let squares = unsquared.apply(squared, is_outside_scans, |term| term).spread(body.axes());
    (!is_read(squared)).then(|| body.with(Op::Scan(squares, earlier)).sqrt())
}

/// The square of a term that is a root in some branch, and never negative in any.
fn square(term: Term) -> Option<Term> {
    let start = |term: Term<'_>| term.is_scalar() && term.bounds().non_negative;
    match term.op() {
        Op::Unary(Unary::Sqrt, x) if x.bounds().non_negative => Some(x),
        Op::Binary(Binary::Spread, x, _) => square(x),
        Op::Select(condition, x, y) if start(x) => Some(condition.select(x.square(), square(y)?)),
        Op::Select(condition, x, y) if start(y) => Some(condition.select(square(x)?, y.square())),
        _ => None,
    }
}
