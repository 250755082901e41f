//! The operations that a node can be.

use super::{Axes, AxisId, VariableId};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Op<T> {
    /// The bits of an `f64`, which can be hashed.
    Number(u64),
    Leaf(Leaf, VariableId),
    /// Each element's index along one of the axes.
    Position(Axes, AxisId),
    Length(AxisId),
    /// The index of a label. It is an error in the data if there is none.
    Label(AxisId, String),
    Unary(Unary, T),
    Binary(Binary, T, T),
    /// A condition is the number 0 or 1. The branch not taken may be NaN without harm.
    Select(T, T, T),
    Call(Callee, Vec<T>),
    /// Over all of these axes, to a scalar.
    Reduce(Reduction, Axes, T),
    /// The elements of the first at the offsets in the second.
    Gather(T, T),
    /// Zeros on these axes, to which are added values at offsets, given in pairs.
    Scatter(Axes, Vec<T>),
    /// Along an axis, with a result on these axes.
    Routine(Routine, AxisId, Axes, Vec<T>),
    /// A body, computed one element after another, that gathers the earlier ones from the leaf.
    Scan(T, T),
}

/// One of the graph's Rust functions, or its derivative with respect to one argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Callee {
    pub function: usize,
    pub partial: Option<usize>,
}

/// Work on whole vectors, which the runtime does under the same names. A triangle is the lower
/// half of a matrix over an axis and its twin.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Routine {
    RunningSum,
    RunningSumBackwards,
    /// Each vector's largest element, throughout. It counts as a constant.
    Largest,
    /// Takes offsets and values, and gives the largest value at each offset. It counts as a constant.
    LargestAt,
    /// From a matrix of distances, an order of its points in which each is the farthest from those before.
    FarthestFirst,
    Cholesky,
    /// From a Cholesky factor and the derivative with respect to it, that to the matrix.
    CholeskyAdjoint,
    /// These four take a triangle, then vectors.
    Multiply,
    MultiplyTransposed,
    Solve,
    SolveTransposed,
    /// The triangle of the sum of x yᵀ over pairs of vectors.
    Outer,
    /// The derivative through a scan: takes slopes and offsets in pairs, then the direct part.
    Backtrack,
    /// The next three are for vectors of which like ones lie together. Each takes covariance matrices, its own operand,
    /// each vector's matrix, whether it starts a run of like vectors, and the places that are seen.
    ///
    /// The seen part of each vector times the inverse of its covariance. It counts as a constant.
    Precision,
    /// Also takes that. It gives the normal log density of the seen part of each vector.
    Marginal,
    /// Likewise. From the derivative with respect to those densities, that to the matrices.
    MarginalAdjoint,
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
    /// Whether this cell is known only to lie within bounds.
    Censored,
    /// Whether binding has left this missing cell to be drawn afterwards.
    Dropped,
    /// Whether binding integrates out what it can. It is a scalar, and no variable's.
    Integrates,
    /// The index of a cell's label.
    Code,
    /// The same, where the cell is observed.
    ObservedCode,
    /// A discrete variable's value and code in each case of its level.
    CaseValue,
    CaseCode,
    /// The number of these three is a level's. They are offsets: of each case's context, of each
    /// context's row or group, and of each context's case in the level around it.
    Context,
    Unit,
    Outer,
    /// One of the arrays that binding makes for the bundles, which are numbered throughout.
    Bundled,
    /// A value that the runtime tries out, in search of a quantile.
    Trial,
    /// Each chain sets these three as it goes, and they are 0 until then. The first is added to the
    /// log weight of each case of a level, which is known by its first variable.
    Bias,
    /// How far a variable is non-centred, and the offset that keeps its coordinate in its own units.
    Weight,
    Pivot,
    /// The result of the scan that this is inside. Its number is the scan's, not a variable's.
    Earlier,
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
    /// ln Γ(x) less Stirling's approximation to it, and the derivative of that.
    StirlingError,
    StirlingSlope,
    /// These two are of data only.
    Floor,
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
    /// exp(x), but 0 at NaN. Where it is 0 so is its derivative, whatever that of x is.
    Weight,
    /// x, through which no derivative need pass.
    Held,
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
    /// The first, which is a scalar, on the axes of the second.
    Spread,
    /// ln(exp(x) + exp(y)). `expand` rewrites it.
    LnAddExp,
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
    /// At this fraction, as a numerator and a denominator.
    ObservedQuantile(usize, usize),
}

impl<T: Copy> Op<T> {
    pub fn map<U>(&self, mut f: impl FnMut(T) -> U) -> Op<U> {
        match *self {
            Self::Number(bits) => Op::Number(bits),
            Self::Leaf(leaf, variable) => Op::Leaf(leaf, variable),
            Self::Position(axes, axis) => Op::Position(axes, axis),
            Self::Length(axis) => Op::Length(axis),
            Self::Label(axis, ref text) => Op::Label(axis, text.clone()),
            Self::Unary(unary, x) => Op::Unary(unary, f(x)),
            Self::Binary(binary, x, y) => Op::Binary(binary, f(x), f(y)),
            Self::Select(condition, x, y) => Op::Select(f(condition), f(x), f(y)),
            Self::Call(callee, ref all) => Op::Call(callee, all.iter().copied().map(f).collect()),
            Self::Reduce(reduction, axes, x) => Op::Reduce(reduction, axes, f(x)),
            Self::Gather(source, offsets) => Op::Gather(f(source), f(offsets)),
            Self::Scatter(axes, ref all) => Op::Scatter(axes, all.iter().copied().map(f).collect()),
            Self::Routine(routine, axis, axes, ref all) => {
                Op::Routine(routine, axis, axes, all.iter().copied().map(f).collect())
            }
            Self::Scan(body, earlier) => Op::Scan(f(body), f(earlier)),
        }
    }

    pub fn operands(&self) -> Vec<T> {
        let mut operands = Vec::new();
        self.map(|operand| operands.push(operand));
        operands
    }

    pub fn is_elementwise(&self) -> bool {
        matches!(self, Self::Unary(..) | Self::Binary(..) | Self::Select(..) | Self::Call(..))
    }
}

impl Unary {
    /// Whether it takes more than an instruction or two, and is worth moving or skipping.
    pub fn is_costly(self) -> bool {
        !matches!(self, Self::Neg | Self::Abs | Self::Square | Self::Held)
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
            Self::Floor => x.floor(),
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
            Self::Spread => x,
            Self::LnAddExp => x.max(y) + (-(x - y).abs()).exp().ln_1p(),
        }
    }
}

impl Reduction {
    /// Whether it leaves out the rows with missing cells, and so is data.
    pub fn skips_gaps(self) -> bool {
        !matches!(self, Self::Sum | Self::SumLn1p)
    }
}
