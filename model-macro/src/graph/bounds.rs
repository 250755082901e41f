//! What is known of a value before any data is seen, and what may be asked of one.

use super::{Binary, Op, Reduction, Term, Unary};

/// Facts that hold unless the value is NaN, or has overflowed or underflowed.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Bounds {
    pub non_negative: bool,
    pub positive: bool,
    /// From 0 to 1.
    pub probability: bool,
    /// 0 or 1.
    pub flag: bool,
}

/// The values that an argument or an outcome may take.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Domain {
    Real,
    NonZero,
    NonNegative,
    Positive,
    Probability,
    OpenUnit,
    /// A whole number, 0 or more, that is data.
    Count,
}

impl Bounds {
    const ANY: Self =
        Self { non_negative: false, positive: false, probability: false, flag: false };
    pub const NON_NEGATIVE: Self = Self { non_negative: true, ..Self::ANY };
    pub const POSITIVE: Self = Self { positive: true, ..Self::NON_NEGATIVE };
    pub const FLAG: Self = Self { probability: true, flag: true, ..Self::NON_NEGATIVE };

    fn of(value: f64) -> Self {
        Self {
            non_negative: value >= 0.0,
            positive: value > 0.0,
            probability: (0.0..=1.0).contains(&value),
            flag: value == 0.0 || value == 1.0,
        }
    }

    pub(super) fn infer(op: &Op<Term>) -> Self {
        let unit = Self { probability: true, ..Self::NON_NEGATIVE };
        match *op {
            Op::Number(bits) => Self::of(f64::from_bits(bits)),
            Op::Gather(x, _) | Op::Binary(Binary::Spread, x, _) => x.bounds(),
            Op::Unary(Unary::Exp, x) => Self { probability: x.is_non_positive(), ..Self::POSITIVE },
            Op::Unary(Unary::InvLogit | Unary::NormalCdf, _) => Self { positive: true, ..unit },
            Op::Unary(Unary::Abs | Unary::Square | Unary::Sqrt, x) => {
                Self { non_negative: true, ..x.bounds() }
            }
            Op::Unary(Unary::Recip, x) => x.bounds().sign(),
            Op::Unary(Unary::Neg, x) => match x.op() {
                Op::Unary(Unary::ExpM1, power) if power.is_non_positive() => unit,
                _ => Self::ANY,
            },
            Op::Binary(Binary::Add, x, y) if x.bounds().non_negative && y.bounds().non_negative => {
                Self { positive: x.bounds().positive || y.bounds().positive, ..Self::NON_NEGATIVE }
            }
            Op::Binary(Binary::Sub, one, p) if one.is(1.0) && p.bounds().probability => {
                Self { flag: p.bounds().flag, ..unit }
            }
            Op::Binary(Binary::Mul, x, y) | Op::Select(_, x, y) => x.bounds().common(y.bounds()),
            Op::Binary(Binary::Div, x, y) => x.bounds().common(y.bounds()).sign(),
            Op::Binary(Binary::Pow, base, _) => base.bounds().sign(),
            Op::Binary(comparison, ..) if comparison.is_comparison() => Self::FLAG,
            Op::Reduce(Reduction::ObservedSd, ..) => Self::POSITIVE,
            _ => Self::ANY,
        }
    }

    fn sign(self) -> Self {
        Self { probability: false, flag: false, ..self }
    }

    pub fn common(self, other: Self) -> Self {
        Self {
            non_negative: self.non_negative && other.non_negative,
            positive: self.positive && other.positive,
            probability: self.probability && other.probability,
            flag: self.flag && other.flag,
        }
    }
}

impl Term<'_> {
    fn is_non_positive(self) -> bool {
        matches!(self.op(), Op::Unary(Unary::Neg, x) if x.bounds().non_negative)
    }
}

impl Domain {
    pub fn words(self) -> &'static str {
        match self {
            Self::Real => "finite",
            Self::NonZero => "other than 0",
            Self::NonNegative => "0 or more",
            Self::Positive => "above 0",
            Self::Probability => "from 0 to 1",
            Self::OpenUnit => "strictly between 0 and 1",
            Self::Count => "a whole number, 0 or more",
        }
    }

    /// The condition that `x` is inside, apart from being finite.
    pub fn tested(self, x: Term) -> Term {
        let (zero, one) = (x.number(0.0), x.number(1.0));
        match self {
            Self::Real => one,
            Self::NonZero => x.equal(zero).not(),
            Self::NonNegative => zero.less_equal(x),
            Self::Positive => zero.less(x),
            Self::Probability => zero.less_equal(x).and(x.less_equal(one)),
            Self::OpenUnit => zero.less(x).and(x.less(one)),
            Self::Count => zero.less_equal(x).and(x.equal(x.floor())),
        }
    }

    /// As [`Self::tested`], but 1 where the bounds on `x` already say so.
    pub fn holds(self, x: Term) -> Term {
        let known = match self {
            Self::NonZero | Self::Positive => x.bounds().positive,
            Self::NonNegative => x.bounds().non_negative,
            Self::Probability => x.bounds().probability,
            _ => false,
        };
        if known { x.number(1.0) } else { self.tested(x) }
    }
}
