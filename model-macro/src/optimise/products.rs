//! Products, with the factors that change least taken out in front.

use crate::graph::{Binary, Op, Term, Unary};

/// A factor of a lower tier is a coefficient to a term of a higher one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Constant,
    Scalar,
    Indexed,
}

impl Tier {
    pub fn of(term: Term) -> Self {
        match (term.is_scalar(), term.moves()) {
            (true, false) => Self::Constant,
            (true, true) => Self::Scalar,
            (false, _) => Self::Indexed,
        }
    }
}

/// `coefficient * rest`, where `rest` is 1 or of the tier that the split was made at.
#[derive(Clone, Copy)]
pub struct Scaled<'g> {
    pub coefficient: Term<'g>,
    pub rest: Term<'g>,
}

impl<'g> Scaled<'g> {
    /// `term` must be simplified, so that it has at most one coefficient.
    pub fn split(term: Term<'g>, tier: Tier) -> Self {
        let (coefficient, rest) = match term.op() {
            _ if Tier::of(term) < tier => (term, term.number(1.0)),
            Op::Unary(Unary::Neg, x) => (term.number(-1.0), x),
            Op::Binary(Binary::Mul, x, y) if Tier::of(x) < tier => (x, y),
            _ => (term.number(1.0), term),
        };
        Self { coefficient, rest }
    }

    pub fn has_coefficient(self) -> bool {
        !self.coefficient.is(1.0)
    }
}

/// Whether this is a group's value times a column, a function of each of which can leave the rows.
pub fn is_by_group(factor: Term, other: Term) -> bool {
    factor.moves()
        && matches!(factor.op(), Op::Gather(..))
        && !factor.is_scalar()
        && !other.moves()
        && !other.is_scalar()
}

/// One step towards the form that [`Scaled::split`] expects.
pub fn regroup<'g>(x: Term<'g>, y: Term<'g>) -> Term<'g> {
    let tier = Tier::of(x).max(Tier::of(y));
    if tier == Tier::Constant {
        return times(x, y);
    }
    let (x, y) = (Scaled::split(x, tier), Scaled::split(y, tier));
    times(times(x.coefficient, y.coefficient), times(x.rest, y.rest))
}

pub fn times<'g>(x: Term<'g>, y: Term<'g>) -> Term<'g> {
    match (x.as_number(), y.as_number()) {
        (Some(1.0), _) => y,
        (_, Some(1.0)) => x,
        (Some(-1.0), _) => -y,
        (_, Some(-1.0)) => -x,
        _ => x * y,
    }
}
