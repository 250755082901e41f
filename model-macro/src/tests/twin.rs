//! Evaluates any term on dual numbers, one row at a time, straight from the definitions.

use num_dual::{Dual64, DualNum};
use std::collections::HashMap;
use std::f64::consts::{SQRT_2, TAU};

use crate::graph::{Binary, Leaf, Op, Reduction, Term, Unary, VariableId, reachable};

pub struct Twin<'g, 'a> {
    pub rows: usize,
    /// For each field, with NaN for a missing cell.
    pub data: &'a [Vec<f64>],
    /// By variable and row. A parameter's row is 0.
    pub free: &'a dyn Fn(VariableId, usize) -> Dual64,
    pub known: HashMap<(Term<'g>, usize), Dual64>,
}

impl<'g> Twin<'g, '_> {
    pub fn value(&mut self, term: Term<'g>, row: usize) -> Dual64 {
        let row = if term.is_scalar() { 0 } else { row };
        if let Some(&value) = self.known.get(&(term, row)) {
            return value;
        }
        let mut value = match term.op() {
            Op::Number(bits) => f64::from_bits(bits).into(),
            Op::Leaf(Leaf::Free, variable) => (self.free)(variable, row),
            Op::Leaf(Leaf::Missing, variable) => {
                f64::from(self.data[variable][row].is_nan()).into()
            }
            Op::Leaf(_, variable) => self.data[variable][row].into(),
            Op::Unary(op, x) => unary(op, self.value(x, row)),
            Op::Binary(op, x, y) => binary(op, self.value(x, row), self.value(y, row)),
            Op::Select(condition, if_true, if_false) => {
                let taken = if self.value(condition, row).re == 0.0 { if_false } else { if_true };
                self.value(taken, row)
            }
            Op::Reduce(op, _, x) => self.reduce(op, x),
        };
        if !term.moves() {
            value.eps = 0.0;
        }
        self.known.insert((term, row), value);
        value
    }

    fn reduce(&mut self, op: Reduction, x: Term<'g>) -> Dual64 {
        let inputs = reachable([x], |term| !matches!(term.op(), Op::Reduce(..)));
        let columns: Vec<_> =
            inputs.iter().filter(|term| term.is_leaf(Leaf::Value) && !term.is_scalar()).collect();
        let data = self.data;
        let counts = |&row: &usize| {
            !op.skips_gaps() || columns.iter().all(|term| !data[term.variable()][row].is_nan())
        };
        let values: Vec<Dual64> =
            (0..self.rows).filter(counts).map(|row| self.value(x, row)).collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<Dual64>() / count;
        match op {
            Reduction::Sum => values.iter().sum(),
            Reduction::SumLn1p => values.iter().map(Dual64::ln_1p).sum(),
            Reduction::ObservedMean => mean,
            Reduction::ObservedSd => {
                (values.iter().map(|&x| (x - mean) * (x - mean)).sum::<Dual64>() / (count - 1.0))
                    .sqrt()
            }
        }
    }
}

fn unary(op: Unary, x: Dual64) -> Dual64 {
    let normal_cdf = |x: Dual64| {
        Dual64::new(
            libm::erfc(-x.re / SQRT_2) / 2.0,
            (-x.re * x.re / 2.0).exp() / TAU.sqrt() * x.eps,
        )
    };
    match op {
        Unary::Neg => -x,
        Unary::Abs => {
            if x.re < 0.0 {
                -x
            } else {
                x
            }
        }
        Unary::Sqrt => x.sqrt(),
        Unary::Exp => x.exp(),
        Unary::ExpM1 => x.exp_m1(),
        Unary::Ln => x.ln(),
        Unary::Ln1p => x.ln_1p(),
        Unary::ScaledNormalTail => normal_cdf(-x) * (x * x / 2.0).exp(),
        Unary::LnGamma => libm::lgamma(x.re).into(),
        Unary::Square => x * x,
        Unary::Recip => x.recip(),
        Unary::LnOneMinus => (-x).ln_1p(),
        Unary::InvLogit => ((-x).exp() + 1.0).recip(),
        Unary::NormalCdf => normal_cdf(x),
        Unary::LnInvLogit | Unary::LnNormalCdf | Unary::InverseMills => {
            panic!("{op:?} is neither in a model as written nor in one that is expanded")
        }
    }
}

fn binary(op: Binary, x: Dual64, y: Dual64) -> Dual64 {
    match op {
        Binary::Add => x + y,
        Binary::Sub => x - y,
        Binary::MulOrZero if x.re == 0.0 => x,
        Binary::Mul | Binary::MulOrZero => x * y,
        Binary::Div => Dual64::new(x.re / y.re, (x / y).eps),
        Binary::Less => f64::from(x.re < y.re).into(),
        Binary::LessEqual => f64::from(x.re <= y.re).into(),
        Binary::Equal => f64::from(x.re == y.re).into(),
        Binary::Pow => x.re.powf(y.re).into(),
    }
}
