//! Rewrites of one node whose operands are already simplified.

use super::products::{Scaled, Tier, is_by_group, regroup};
use super::{Simplifier, logarithms, recursions, residuals};
use crate::graph::{Binary, Leaf, Op, Term, Unary};

pub fn step<'g>(simplifier: &Simplifier<'g>, term: Term<'g>) -> Option<Term<'g>> {
    match term.op() {
        Op::Unary(op, x) => {
            unary(op, x).or_else(|| into_branches(op, x)).or_else(|| into_source(op, x))
        }
        Op::Binary(op, x, y) => binary(op, x, y),
        Op::Scan(body, earlier) => recursions::on_squares(body, earlier),
        Op::Select(condition, x, y) => select(simplifier, condition, x, y),
        _ => None,
    }
}

fn unary(op: Unary, x: Term) -> Option<Term> {
    let tier = Tier::of(x);
    let scaled =
        Some(Scaled::split(x, tier)).filter(|x| x.has_coefficient() && tier > Tier::Constant);
    match (op, x.op()) {
        (Unary::Neg, Op::Unary(Unary::Neg, x)) => Some(x),
        (Unary::Neg, _) => scaled.map(|x| -x.coefficient * x.rest),
        (Unary::Abs, _) if x.bounds().non_negative => Some(x),
        (Unary::Square, Op::Unary(Unary::Sqrt, square)) if square.bounds().non_negative => {
            Some(square)
        }
        (Unary::Recip, Op::Unary(Unary::Exp, power)) if x.is_row_work() => Some((-power).exp()),
        (Unary::Recip, Op::Binary(Binary::Mul, a, b)) if is_by_group(a, b) || is_by_group(b, a) => {
            Some(a.recip() * b.recip())
        }
        (Unary::Square, _) if scaled.is_none() && x.is_row_work() => {
            Some(residuals::multiplied_out(x).square())
        }
        (Unary::Square | Unary::Recip, _) => {
            scaled.map(|x| x.coefficient.unary(op) * x.rest.unary(op))
        }
        (Unary::Ln, Op::Binary(Binary::Sub, one, p)) if one.is(1.0) => Some((-p).ln_1p()),
        (Unary::Ln, _) => logarithms::ln(x),
        (Unary::LnOneMinus, _) => logarithms::ln_one_minus(x),
        _ => None,
    }
}

/// Moves a function into a choice, if it then leaves the rows on at least one side. That is how
/// the logarithm of an incomplete column is taken once for the observed cells.
fn into_branches(op: Unary, x: Term) -> Option<Term> {
    let Op::Select(condition, if_true, if_false) = x.op() else { return None };
    let gains =
        op.is_costly() && x.is_row_work() && !(if_true.is_row_work() && if_false.is_row_work());
    gains.then(|| condition.select(if_true.unary(op), if_false.unary(op)))
}

/// Moves a function from the rows to the labels that they repeat.
fn into_source(op: Unary, x: Term) -> Option<Term> {
    let Op::Gather(source, offsets) = x.op() else { return None };
    let is_rows = |axis| x.graph.is_rows(axis);
    let shrinks = x.axes().iter().any(is_rows)
        && source.axes().iter().count() == 1
        && !source.axes().iter().any(is_rows);
    (op.is_costly() && x.moves() && shrinks && !source.is_leaf(Leaf::Earlier))
        .then(|| source.unary(op).gather(offsets))
}

fn binary<'g>(op: Binary, x: Term<'g>, y: Term<'g>) -> Option<Term<'g>> {
    match (op, x.op(), y.op()) {
        (Binary::Add | Binary::Sub, ..) if y.is(0.0) => Some(x),
        (Binary::Add, ..) if x.is(0.0) => Some(y),
        (Binary::Sub, ..) if x.is(0.0) => Some(-y),
        (Binary::Add, _, Op::Unary(Unary::Neg, y)) => Some(x - y),
        (Binary::Add, Op::Unary(Unary::Neg, x), _) => Some(y - x),
        (Binary::Sub, _, Op::Unary(Unary::Neg, y)) => Some(x + y),
        (Binary::Sub, ..) if x.is(1.0) => logarithms::complement(y),
        (Binary::Spread, ..) => Some(x),
        (Binary::Mul, ..) => Some(regroup(x, y)),
        (Binary::Div, ..) if x.moves() || y.moves() => Some(x * y.recip()),
        (Binary::MulOrZero, ..) => Some(logarithms::mul_or_zero(x, y)),
        _ => None,
    }
}

fn select<'g>(
    simplifier: &Simplifier<'g>,
    condition: Term<'g>,
    x: Term<'g>,
    y: Term<'g>,
) -> Option<Term<'g>> {
    if x == y {
        return Some(x);
    }
    if !(x.is_row_work() && y.is_row_work()) {
        return None;
    }
    let are_opposite = |x: Term<'g>, y| !condition.moves() && simplifier.simplify(-x) == y;
    match (x.op(), y.op()) {
        // This is linear in the condition, so rows that differ only in their outcome can merge.
        (Op::Unary(Unary::LnInvLogit, x), Op::Unary(Unary::LnInvLogit, y))
            if are_opposite(x, y) =>
        {
            Some(x * (condition - 1.0 + x.less(x.number(0.0))) + x.abs().unary(Unary::LnInvLogit))
        }
        (Op::Unary(op, x), Op::Unary(same, y)) if op == same && op.is_costly() => {
            Some(condition.select(x, y).unary(op))
        }
        _ if are_opposite(x, y) => Some(condition.select(x.number(1.0), x.number(-1.0)) * x),
        _ => None,
    }
}
