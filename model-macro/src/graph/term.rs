//! A handle on a node, with the operators that formulas are written in.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops;

use super::{Axes, Binary, Bounds, Graph, Leaf, NodeId, Op, Stage, Unary, VariableId};

/// Equal expressions are the same term. A term sorts after its operands.
#[derive(Clone, Copy)]
pub struct Term<'g> {
    pub graph: &'g Graph,
    pub(super) id: NodeId,
}

macro_rules! unary_methods {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self) -> Self {
            self.unary(Unary::$op)
        }
    )*};
}

macro_rules! binary_methods {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self, other: Self) -> Self {
            self.with(Op::Binary(Binary::$op, self, other))
        }
    )*};
}

impl<'g> Term<'g> {
    pub fn op(self) -> Op<Self> {
        self.graph.nodes.borrow()[self.id].0.map(|id| Self { id, ..self })
    }

    pub fn axes(self) -> Axes {
        self.graph.nodes.borrow()[self.id].1.axes
    }

    pub fn stage(self) -> Stage {
        self.graph.nodes.borrow()[self.id].1.stage
    }

    pub fn bounds(self) -> Bounds {
        self.graph.nodes.borrow()[self.id].1.bounds
    }

    pub fn is_scalar(self) -> bool {
        self.graph.nodes.borrow()[self.id].1.axes.is_empty()
    }

    /// Whether it changes as the sampler moves.
    pub fn moves(self) -> bool {
        self.stage() > Stage::Data
    }

    /// Whether it must be computed for every row of every gradient.
    pub fn is_row_work(self) -> bool {
        self.moves() && !self.is_scalar()
    }

    pub fn is_leaf(self, kind: Leaf) -> bool {
        matches!(self.op(), Op::Leaf(leaf, _) if leaf == kind)
    }

    /// Whether it is a leaf that each chain sets for itself.
    pub fn is_tuning(self) -> bool {
        matches!(self.op(), Op::Leaf(Leaf::Bias | Leaf::Weight | Leaf::Pivot, _))
    }

    /// The variable that a leaf stands for.
    pub fn variable(self) -> VariableId {
        match self.op() {
            Op::Leaf(_, variable) => variable,
            _ => unreachable!("Lacuna's bug: {self} is not a leaf"),
        }
    }

    pub fn as_number(self) -> Option<f64> {
        match self.op() {
            Op::Number(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn is(self, value: f64) -> bool {
        self.as_number() == Some(value)
    }

    /// A number in the same graph.
    pub fn number(self, value: f64) -> Self {
        self.graph.number(value)
    }

    /// Another operation in the same graph.
    pub fn with(self, op: Op<Self>) -> Self {
        self.graph.operation(op)
    }

    pub fn unary(self, unary: Unary) -> Self {
        self.with(Op::Unary(unary, self))
    }

    unary_methods!(abs Abs, sqrt Sqrt, exp Exp, exp_m1 ExpM1, ln Ln, ln_1p Ln1p, square Square);
    unary_methods!(recip Recip, ln_one_minus LnOneMinus, inv_logit InvLogit, floor Floor);
    unary_methods!(stirling_error StirlingError);
    binary_methods!(less Less, less_equal LessEqual, equal Equal, pow Pow, mul_or_zero MulOrZero);
    binary_methods!(ln_add_exp LnAddExp);

    /// For unknowns this is Stirling's formula and its error, which have vector forms.
    pub fn ln_gamma(self) -> Self {
        if !self.moves() {
            return self.unary(Unary::LnGamma);
        }
        (self - 0.5) * self.ln() - self + self.stirling_error() + std::f64::consts::TAU.ln() / 2.0
    }

    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        self.with(Op::Select(self, if_true, if_false))
    }

    /// `value` where this condition holds, and 0 elsewhere.
    pub fn then(self, value: Self) -> Self {
        self.select(value, self.number(0.0))
    }

    pub fn min(self, other: Self) -> Self {
        self.less(other).select(self, other)
    }

    pub fn max(self, other: Self) -> Self {
        self.less(other).select(other, self)
    }

    pub fn not(self) -> Self {
        self.select(self.number(0.0), self.number(1.0))
    }

    pub fn and(self, other: Self) -> Self {
        if self == other || other.is(1.0) { self } else { self.then(other) }
    }

    pub fn or(self, other: Self) -> Self {
        match (self.op(), other.op()) {
            _ if self == other => self,
            _ if other.is(1.0) || self == other.not() || other == self.not() => self.number(1.0),
            (Op::Select(a, x, no), Op::Select(b, y, nor))
                if a == b && no.is(0.0) && nor.is(0.0) =>
            {
                a.and(x.or(y))
            }
            _ => self.select(self.number(1.0), other),
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<'g> ops::$operator for Term<'g> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.with(Op::Binary(Binary::$operator, self, other))
            }
        }

        impl<'g> ops::$operator<f64> for Term<'g> {
            type Output = Self;
            fn $method(self, other: f64) -> Self {
                self.$method(self.number(other))
            }
        }

        impl<'g> ops::$operator<Term<'g>> for f64 {
            type Output = Term<'g>;
            fn $method(self, other: Term<'g>) -> Term<'g> {
                other.number(self).$method(other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl ops::Neg for Term<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl PartialOrd for Term<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Term<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
