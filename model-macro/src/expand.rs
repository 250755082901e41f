//! Spells the composite operations in the runtime's own. Done after differentiation, this lets
//! a function and its derivative share their costly parts through hash-consing.

use std::f64::consts::TAU;

use crate::graph::{Binary, Op, Reduction, Rewrite, Term, Unary};

/// A log weight this far below 0 leaves room to multiply without the slow subnormal numbers.
const NEGLIGIBLE: f64 = -500.0;

#[derive(Default)]
pub struct Expander<'g>(Rewrite<'g>);

impl<'g> Expander<'g> {
    pub fn expand(&self, term: Term<'g>) -> Term<'g> {
        self.0.apply(term, |_| true, spell)
    }
}

fn spell(term: Term) -> Term {
    match term.op() {
        Op::Unary(op, x) => unary(op, x).unwrap_or(term),
        Op::Binary(Binary::MulOrZero, x, y) => x.equal(x.number(0.0)).not().then(x * y),
        Op::Binary(Binary::LnAddExp, x, y) => x.max(y) + (-(x - y).abs()).exp().ln_1p(),
        // A long sum takes its products into two strands by turns, which need not wait for each other.
        Op::Binary(Binary::Add, sum, last)
            if let Op::Binary(Binary::Add, older, newer) = sum.op()
                && matches!(last.op(), Op::Binary(Binary::Mul, ..))
                && last.is_row_work()
                && newer.is_row_work() =>
        {
            newer + (older + last)
        }
        Op::Reduce(Reduction::Sum, axes, row) => {
            if let Op::Binary(sign @ (Binary::Add | Binary::Sub), linear, logarithm) = row.op()
                && let Op::Unary(Unary::Ln1p, odds) = logarithm.op()
                && odds.bounds().probability
                && odds.is_row_work()
            {
                return term.with(Op::Binary(
                    sign,
                    linear.reduce(Reduction::Sum, axes),
                    odds.reduce(Reduction::SumLn1p, axes),
                ));
            }
            term
        }
        _ => term,
    }
}

fn unary(op: Unary, x: Term) -> Option<Term> {
    let (zero, one) = (x.number(0.0), x.number(1.0));
    // Written on the unsigned argument, so that f(x) and g(-x) share all but the last steps.
    let (size, below_zero) = match x.op() {
        Op::Unary(Unary::Abs, _) => (x, zero),
        Op::Unary(Unary::Neg, size) if matches!(size.op(), Op::Unary(Unary::Abs, _)) => (size, one),
        Op::Unary(Unary::Neg, opposite) => (opposite.abs(), zero.less(opposite)),
        _ => (x.abs(), x.less(zero)),
    };
    let odds = || (-size).exp();
    let exponent = || -0.5 * (size * size);
    let scaled_tail = || size.unary(Unary::ScaledNormalTail);
    let tail = || scaled_tail() * exponent().exp();
    Some(match op {
        Unary::Held => x,
        Unary::Square => x * x,
        Unary::Recip => 1.0 / x,
        Unary::Weight => x.number(NEGLIGIBLE).less(x).then(x.exp()),
        Unary::LnOneMinus => (-x).ln_1p(),
        Unary::InvLogit => below_zero.select(odds(), one) / (1.0 + odds()),
        Unary::LnInvLogit => below_zero.select(x, zero) - odds().ln_1p(),
        Unary::NormalCdf => below_zero.select(tail(), 1.0 - tail()),
        Unary::LnNormalCdf => below_zero.select(scaled_tail().ln() + exponent(), (-tail()).ln_1p()),
        Unary::InverseMills => {
            below_zero.select(one, exponent().exp())
                / (TAU.sqrt() * below_zero.select(scaled_tail(), 1.0 - tail()))
        }
        _ => return None,
    })
}
