//! Logarithms that cancel, or that have a form which is stable in the tails.

use super::products::is_by_group;
use crate::graph::{Binary, Op, Term, Unary};

pub fn ln(x: Term) -> Option<Term> {
    Some(match x.op() {
        Op::Unary(Unary::Exp, power) => power,
        Op::Unary(Unary::InvLogit, x) => x.unary(Unary::LnInvLogit),
        Op::Unary(Unary::NormalCdf, x) => x.unary(Unary::LnNormalCdf),
        Op::Unary(Unary::Recip, x) => -x.ln(),
        Op::Unary(Unary::Sqrt, x) => 0.5 * x.ln(),
        Op::Binary(Binary::Mul, a, b) if comes_out(a, b) || comes_out(b, a) => a.ln() + b.ln(),
        _ => return None,
    })
}

/// Whether taking `factor` out of the logarithm of a product is exact and saves work.
fn comes_out(factor: Term, other: Term) -> bool {
    let cancels = matches!(factor.op(), Op::Unary(Unary::Exp, _));
    let leaves_rows = (factor.is_scalar() && !other.is_scalar()) || is_by_group(factor, other);
    factor.bounds().positive && (cancels || leaves_rows)
}

pub fn ln_one_minus(p: Term) -> Option<Term> {
    match p.op() {
        Op::Unary(Unary::Exp, power) => Some((-power.exp_m1()).ln()),
        Op::Binary(Binary::Sub, one, q) if one.is(1.0) => Some(q.ln()),
        _ => complement(p).map(Term::ln),
    }
}

/// 1 - p, if that can be had without a subtraction.
pub fn complement(p: Term) -> Option<Term> {
    match p.op() {
        Op::Unary(symmetric @ (Unary::InvLogit | Unary::NormalCdf), x) => {
            Some((-x).unary(symmetric))
        }
        Op::Unary(Unary::Neg, x) => match x.op() {
            Op::Unary(Unary::ExpM1, power) => Some(power.exp()),
            _ => None,
        },
        _ => None,
    }
}

/// A count times a logarithm, guarded against 0 × ∞ only in the parts that can be infinite.
pub fn mul_or_zero<'g>(count: Term<'g>, logarithm: Term<'g>) -> Term<'g> {
    match logarithm.op() {
        _ if is_finite(logarithm) => count * logarithm,
        Op::Binary(Binary::Add, x, y) => count.mul_or_zero(x) + count.mul_or_zero(y),
        _ => count.number(0.0).less(count).then(count * logarithm),
    }
}

/// Looks only through sums, which is as far as the rules above scatter a logarithm.
fn is_finite(term: Term) -> bool {
    let is_sum = |term: Term| {
        matches!(
            term.op(),
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..)
                | Op::Unary(Unary::Neg, _)
                | Op::Gather(..)
        )
    };
    let can_be_infinite = |term: Term| match term.op() {
        Op::Unary(Unary::Ln, x) => !x.bounds().positive,
        Op::Number(bits) => f64::from_bits(bits).is_infinite(),
        op => matches!(op, Op::Select(..) | Op::Unary(Unary::LnOneMinus | Unary::Ln1p, _)),
    };
    !crate::graph::reachable([term], is_sum).into_iter().any(can_be_infinite)
}
