//! The operations that a node can be.

use super::{AxisId, VariableId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op<T> {
    /// The bits of an `f64`, which can be hashed.
    Number(u64),
    Leaf(Leaf, VariableId),
    Unary(Unary, T),
    Binary(Binary, T, T),
    /// A condition is the number 0 or 1. The branch not taken may be NaN without harm.
    Select(T, T, T),
    Reduce(Reduction, AxisId, T),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Leaf {
    /// The variable as the user declared it, observed or not.
    Value,
    /// The unconstrained coordinate of a parameter or of a missing cell.
    Free,
    /// An incomplete column where it is observed; meaningless elsewhere.
    Observed,
    /// Whether an incomplete column lacks this cell.
    Missing,
}

/// Those up to `LnGamma` are the runtime's own, by the same names; `expand` rewrites the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Exp,
    ExpM1,
    Ln,
    Ln1p,
    /// Φ(-a) exp(a² / 2), for a ≥ 0.
    ScaledNormalTail,
    /// Of data only.
    LnGamma,

    Square,
    Recip,
    LnOneMinus,
    InvLogit,
    LnInvLogit,
    NormalCdf,
    LnNormalCdf,
    /// φ(x) / Φ(x).
    InverseMills,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Less,
    LessEqual,
    Equal,
    /// Of data only.
    Pow,
    /// A product that is 0 when its first factor, which is data, is 0, even if the second is
    /// infinite. `expand` rewrites it.
    MulOrZero,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Reduction {
    Sum,
    /// The sum of ln(1 + x) for x in [0, 1], kept as a product so that a row needs no logarithm.
    SumLn1p,
    ObservedMean,
    ObservedSd,
}

impl<T: Copy> Op<T> {
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Op<U> {
        match self {
            Self::Number(bits) => Op::Number(bits),
            Self::Leaf(leaf, variable) => Op::Leaf(leaf, variable),
            Self::Unary(unary, x) => Op::Unary(unary, f(x)),
            Self::Binary(binary, x, y) => Op::Binary(binary, f(x), f(y)),
            Self::Select(condition, x, y) => Op::Select(f(condition), f(x), f(y)),
            Self::Reduce(reduction, axis, x) => Op::Reduce(reduction, axis, f(x)),
        }
    }

    pub fn operands(self) -> impl Iterator<Item = T> {
        let operands = match self {
            Self::Number(_) | Self::Leaf(..) => [None; 3],
            Self::Unary(_, x) | Self::Reduce(_, _, x) => [Some(x), None, None],
            Self::Binary(_, x, y) => [Some(x), Some(y), None],
            Self::Select(condition, x, y) => [Some(condition), Some(x), Some(y)],
        };
        operands.into_iter().flatten()
    }
}

impl Unary {
    /// Whether it takes more than an instruction or two, and is worth moving or skipping.
    pub fn is_costly(self) -> bool {
        !matches!(self, Self::Neg | Self::Abs | Self::Square)
    }

    pub(super) fn fold(self, x: f64) -> Option<f64> {
        Some(match self {
            Self::Neg => -x,
            Self::Abs => x.abs(),
            Self::Sqrt => x.sqrt(),
            Self::Exp => x.exp(),
            Self::Ln => x.ln(),
            Self::Square => x * x,
            Self::Recip => x.recip(),
            _ => return None,
        })
    }
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::LessEqual | Self::Equal)
    }

    pub(super) fn fold(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::MulOrZero if x == 0.0 => 0.0,
            Self::Mul | Self::MulOrZero => x * y,
            Self::Div => x / y,
            Self::Less => f64::from(x < y),
            Self::LessEqual => f64::from(x <= y),
            Self::Equal => f64::from(x == y),
            Self::Pow => x.powf(y),
        }
    }
}

impl Reduction {
    /// Whether it leaves out the rows with missing cells, and so is data.
    pub fn skips_gaps(self) -> bool {
        matches!(self, Self::ObservedMean | Self::ObservedSd)
    }
}
