//! A compiled model, as the macro writes it down. The macro's `graph` and `schedule` say what the
//! operations and steps mean.

use super::Plan;
use crate::data::Element;
use crate::math::{Function, Routine};
use crate::random::Constructor;

pub type NodeId = usize;
pub type VariableId = usize;
pub type AxisId = usize;
pub type SpaceId = usize;
pub type BufferId = usize;
pub type LevelId = usize;
pub type RecipeId = usize;

pub struct Spec {
    pub name: &'static str,
    /// Each statement in one layout, in the order written.
    pub formulas: &'static [&'static str],
    pub axes: &'static [Axis],
    /// Sets of axes. The last changes fastest among the elements.
    pub spaces: &'static [&'static [AxisId]],
    /// Operands come before their users.
    pub nodes: &'static [Node],
    /// The struct's fields come first, in their order.
    pub variables: &'static [Variable],
    pub unknowns: &'static [Unknown],
    /// By how much the log density of the sampled parameters' coordinates exceeds that of their values.
    pub jacobian: NodeId,
    pub centrings: &'static [Centring],
    /// For a column, the missing cells that nothing reads, given those dropped so far.
    pub unread: &'static [(VariableId, NodeId)],
    pub integrals: &'static [Integral],
    /// Why a Normal array is not integrated out.
    pub hindrances: &'static [(VariableId, &'static str)],
    /// A row takes the first that applies to it.
    pub roles: &'static [Roles],
    pub discrete: &'static [Discrete],
    /// Each after the one around it.
    pub levels: &'static [Level],
    pub bundles: &'static [Bundle],
    pub recipes: &'static [Recipe],
    pub censorings: &'static [Censoring],
    /// A statement whose meaning would change if rows were dropped.
    pub needs_every_row: Option<&'static str>,
    pub requirements: &'static [Requirement],
    pub steps: &'static [Step],
    pub buffers: &'static [Buffer],
    /// The scalars that `density` expects binding to have computed.
    pub constants: &'static [NodeId],
    pub density: Density,
    pub optimised: bool,
}

/// Takes the plan, the buffers, a position and the place for its gradient.
pub type Density = fn(&Plan, &mut [f64], &[f64], &mut [f64]) -> f64;

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Rows(VariableId),
    Labels(VariableId),
    Steps(VariableId),
    Columns(VariableId),
    Range { start: usize, len: usize },
    Terms(&'static [&'static str]),
    Bundled(usize),
    Contexts(LevelId),
    Cases(LevelId),
}

pub struct Variable {
    pub name: &'static str,
    pub kind: Kind,
    /// In the order of its indices.
    pub axes: &'static [AxisId],
    pub space: SpaceId,
    pub value: NodeId,
    /// Where that reads an unknown.
    pub gaps: NodeId,
    /// What its statements read, directly or through a `let`.
    pub parents: &'static [VariableId],
}

pub enum Kind {
    Column(Column),
    Constant(Element),
    Parameter,
    Derived,
}

/// A column or a matrix.
pub struct Column {
    pub headers: &'static [&'static str],
    pub element: Element,
    pub incomplete: bool,
    pub true_if: Option<&'static str>,
    /// The first column with the same rows, and the first with the same labels.
    pub rows: VariableId,
    pub labels: Option<VariableId>,
    pub categories: &'static [&'static str],
    /// The column for each of whose labels this has one value.
    pub group: Option<VariableId>,
    /// The index columns of any grid among its rows. Each of those is its own `group`.
    pub grid: Option<[VariableId; 2]>,
    pub names_rows: bool,
}

/// A parameter, or the missing cells of a column, that the sampler moves.
pub struct Unknown {
    pub variable: VariableId,
    /// From the coordinates.
    pub value: NodeId,
    /// Which of its elements have one.
    pub mask: NodeId,
    /// The coordinate at which a cell would equal an observed value.
    pub free_if_observed: Option<NodeId>,
    /// Whether a covariance that is itself unknown correlates its coordinates, as in a Gaussian
    /// process. A dense metric fitted at one covariance then strands a chain at another.
    pub is_curved: bool,
    /// The derivative of the model's `jacobian` by its coordinates.
    pub jacobian_slope: NodeId,
}

/// One statement's unknowns with a location and a scale. The macro's `lower::centring` has the formula.
pub struct Centring {
    pub variable: VariableId,
    pub covers: NodeId,
    /// The space of the weights, and the offset there of each element's.
    pub shared: SpaceId,
    pub offsets: NodeId,
    /// What the leaf `Weight` is added to.
    pub initial: f64,
    /// The prior's about the location, at unit scale.
    pub information: f64,
    /// The location, the unknown less that, and the logarithm of the scale.
    pub parts: [NodeId; 3],
}

/// The normal distribution of a variable's coordinates, given those of the integrals before it.
pub struct Integral {
    pub variable: VariableId,
    pub mask: NodeId,
    pub mean: NodeId,
    pub sd: NodeId,
}

/// How a gradient depends on the staged columns of some rows: in any way on the keys, and on the
/// others as a polynomial of degree 2.
pub struct Roles {
    pub space: SpaceId,
    pub applies: NodeId,
    pub keys: &'static [NodeId],
    pub linear: &'static [NodeId],
    pub quadratic: &'static [NodeId],
}

/// How an MvNormal's density depends on the data of its vectors: in any way on the keys, and on the
/// columns as a polynomial of degree 2.
pub struct Bundle {
    pub space: SpaceId,
    /// That space's two axes.
    pub vectors: AxisId,
    pub along: AxisId,
    /// Of the vectors that stand in for those, which are sorted by their keys.
    pub axis: AxisId,
    pub keys: &'static [NodeId],
    pub columns: &'static [NodeId],
}

/// A discrete parameter, or the missing cells of a discrete column.
pub struct Discrete {
    pub variable: VariableId,
    /// Which of its elements are unknown.
    pub mask: NodeId,
    /// Its first and last state.
    pub low: NodeId,
    pub high: NodeId,
    /// Whether a state is the index of a label, and not the value itself.
    pub by_label: bool,
}

/// Rows or groups, each of which has a sum over its own discrete unknowns.
pub struct Level {
    pub space: SpaceId,
    /// The level around it, and the offset of each unit's unit there.
    pub outer: Option<(LevelId, NodeId)>,
    pub variables: &'static [VariableId],
    /// Where a gradient leaves those of its cases.
    pub log_weights: Option<BufferId>,
    /// Where it leaves each unit's share of the log density of its block, which is the total of
    /// these over the levels with the same units.
    pub shares: Option<BufferId>,
    /// The continuous unknowns in that block, each with the unit of each of its elements.
    pub block: &'static [(VariableId, NodeId)],
}

/// The distribution that one statement gives a variable.
pub struct Recipe {
    pub variable: VariableId,
    pub statement: &'static str,
    pub covers: NodeId,
    /// The elements that are drawn from it after sampling.
    pub drawn: NodeId,
    pub joint: Joint,
    /// Of each element's value, or of its censoring. It is 0 under an MvNormal or an Lkj, whose
    /// elements have no terms of their own.
    pub log_density: NodeId,
    /// What that has been multiplied by, under `.weighted`.
    pub weight: Option<NodeId>,
    /// The ends of that value's range, which may be infinite.
    pub support: [NodeId; 2],
    /// Whether those are censored, and so are recorded even if they hold no value.
    pub is_censored: bool,
    /// The columns that the model takes to be independent of the variable, given its parents.
    pub unrelated: &'static [VariableId],
}

/// How a statement's elements are drawn together.
pub enum Joint {
    Independent(Draw),
    /// The same, but each draw is the index of a label.
    Labelled(Draw),
    /// Draws from one distribution, sorted along an axis.
    Sorted(Draw, AxisId),
    /// Draws from several. The model has no density unless they happen to rise along the axis.
    Rising(Draw, AxisId),
    /// With these concentrations.
    Dirichlet(NodeId, AxisId),
    /// With this eta.
    Lkj(NodeId),
    MvNormal(MvNormal),
    /// The user's own density, with its arguments. Nothing can be drawn from it.
    Custom(&'static [NodeId]),
    Improper,
}

/// Each element is its mean, plus its sd times noise whose covariance is the square `matrix`.
pub struct MvNormal {
    pub mean: NodeId,
    pub sd: NodeId,
    /// There may be several side by side, and `which` is then each element's.
    pub matrix: NodeId,
    pub which: NodeId,
    pub member: Member,
}

/// Where an element lies in its vector.
#[derive(Clone, Copy)]
pub enum Member {
    Along(AxisId),
    /// At this place in a list, whose recipes follow one another.
    Listed(usize),
}

/// A modifier which says that some cells are known only to lie between two ends.
pub struct Censoring {
    pub variable: VariableId,
    pub statement: &'static str,
    pub covers: NodeId,
    /// Those of them that are censored.
    pub applies: NodeId,
    pub ends: [NodeId; 2],
    pub mark: Mark,
}

/// How the data show that a cell is censored.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// By this value of a `bool` column.
    Flag(VariableId, bool),
    /// By lacking it.
    Gap,
    Formula,
}

/// The distribution of one number.
pub enum Draw {
    /// `with` takes the arguments and then the elements of the vector.
    Basic {
        with: Constructor,
        arguments: &'static [NodeId],
        vector: Option<(NodeId, AxisId)>,
        shift: f64,
    },
    Truncated {
        base: &'static Draw,
        ends: [NodeId; 2],
        ln_cdf: NodeId,
        is_count: bool,
    },
    /// Each component with the logarithm of its share.
    Mixture(&'static [(NodeId, Draw)]),
    Zero,
}

/// Wherever `applies` is true, `value` must be finite and `holds` must be true.
pub struct Requirement {
    pub space: SpaceId,
    pub value: NodeId,
    pub holds: NodeId,
    pub applies: NodeId,
    pub needs_unknowns: NodeId,
    pub role: &'static str,
    pub words: &'static str,
    pub shows_value: bool,
    pub context: &'static str,
}

pub struct Buffer {
    pub space: SpaceId,
    /// What binding fills it with.
    pub data: Option<NodeId>,
    /// The leaf that it holds, if each chain sets it.
    pub tuning: Option<NodeId>,
    /// Whether each gradient starts it from zero.
    pub is_sum: bool,
}

pub enum Step {
    Scalar,
    Element {
        buffer: BufferId,
        offset: NodeId,
    },
    /// A routine along an axis, or else a recursion.
    Whole {
        routine: Option<(Routine, AxisId)>,
        operands: &'static [BufferId],
        result: BufferId,
    },
    Loop(Loop),
}

/// What a loop reads, in the order that it expects.
pub struct Loop {
    pub space: SpaceId,
    pub staged: &'static [NodeId],
    pub cells: &'static [VariableId],
    /// Offsets, and the space that they point into.
    pub links: &'static [(NodeId, SpaceId)],
    pub reads: &'static [BufferId],
    pub writes: &'static [BufferId],
    /// Its operations for each element, which are no fewer than its sums.
    pub cost: usize,
    /// Whether it only copies coordinates or sets their derivatives.
    pub is_for_cells: bool,
}

pub struct Node {
    pub op: Op,
    pub space: SpaceId,
    /// Whether it depends on any unknown.
    pub moves: bool,
}

#[derive(Clone, Copy)]
pub enum Op {
    Number(f64),
    Leaf(Leaf, VariableId),
    Position(AxisId),
    Length(AxisId),
    Label(AxisId, &'static str),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Select(NodeId, NodeId, NodeId),
    Call(Function, Option<usize>, &'static [NodeId]),
    Reduce(Reduction, SpaceId, NodeId),
    Gather(NodeId, NodeId),
    Scatter(&'static [NodeId]),
    Routine(Routine, AxisId, &'static [NodeId]),
    Scan(NodeId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Leaf {
    Value,
    Free,
    Observed,
    Missing,
    Censored,
    Dropped,
    Integrates,
    Code,
    ObservedCode,
    CaseValue,
    CaseCode,
    Context,
    Unit,
    Outer,
    Bundled,
    Trial,
    Bias,
    Weight,
    Pivot,
    Earlier,
}

#[derive(Clone, Copy)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Exp,
    ExpM1,
    Ln,
    Ln1p,
    ScaledNormalTail,
    StirlingError,
    StirlingSlope,
    Floor,
    LnGamma,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Less,
    LessEqual,
    Equal,
    Pow,
    Spread,
}

#[derive(Clone, Copy)]
pub enum Reduction {
    Sum,
    SumLn1p,
    ObservedMean,
    ObservedSd,
    ObservedQuantile(usize, usize),
}

impl Spec {
    pub fn is_scalar(&self, space: SpaceId) -> bool {
        self.spaces[space].is_empty()
    }

    /// Whether an unknown's value is its coordinate.
    pub fn is_unconstrained(&self, unknown: &Unknown) -> bool {
        matches!(self.nodes[unknown.value].op, Op::Leaf(Leaf::Free, _))
    }

    /// Whether it is so until a chain tunes it.
    pub fn starts_unconstrained(&self, unknown: &Unknown) -> bool {
        let is_centred =
            |centring: &Centring| centring.variable == unknown.variable && centring.initial == 0.0;
        let is_positive = matches!(self.nodes[unknown.value].op, Op::Unary(Unary::Exp, _));
        self.is_unconstrained(unknown) || (self.centrings.iter().any(is_centred) && !is_positive)
    }

    pub fn discrete(&self, variable: VariableId) -> Option<&'static Discrete> {
        self.discrete.iter().find(|discrete| discrete.variable == variable)
    }

    pub fn has_cases(&self, space: SpaceId) -> bool {
        self.spaces[space]
            .iter()
            .any(|&axis| matches!(self.axes[axis], Axis::Contexts(_) | Axis::Cases(_)))
    }

    pub fn columns(&self) -> impl Iterator<Item = (VariableId, &'static Column)> + Clone + use<> {
        self.variables
            .iter()
            .enumerate()
            .filter_map(|(id, variable)| Some((id, variable.column()?)))
    }
}

impl Variable {
    pub fn column(&self) -> Option<&Column> {
        match &self.kind {
            Kind::Column(column) => Some(column),
            _ => None,
        }
    }
}

impl Column {
    /// Whether it has a cell for each pair of a grid's labels, and none where a row is absent.
    pub fn is_gridded(&self) -> bool {
        self.grid.is_some() && self.group.is_none()
    }
}

impl Leaf {
    pub fn holds_cells(self) -> bool {
        matches!(self, Self::Value | Self::Observed | Self::Code | Self::ObservedCode)
    }
}

impl Reduction {
    /// Whether it is a figure of the observed cells, which other data may inherit.
    pub fn is_figure(self) -> bool {
        !matches!(self, Self::Sum | Self::SumLn1p)
    }
}

impl Op {
    /// Whether no element can be had without computing them all.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Scatter(_) | Self::Routine(..) | Self::Scan(_))
    }

    pub fn operands(self) -> Vec<NodeId> {
        match self {
            Self::Reduce(.., x) | Self::Scan(x) => vec![x],
            Self::Gather(source, offsets) => vec![source, offsets],
            Self::Scatter(operands) | Self::Routine(.., operands) => operands.into(),
            _ => self.elementwise().unwrap_or_default(),
        }
    }

    /// The operands that it combines element by element, if that is what it does.
    pub fn elementwise(self) -> Option<Vec<NodeId>> {
        match self {
            Self::Unary(_, x) | Self::Binary(Binary::Spread, x, _) => Some(vec![x]),
            Self::Binary(_, x, y) => Some(vec![x, y]),
            Self::Select(condition, x, y) => Some(vec![condition, x, y]),
            Self::Call(_, _, arguments) => Some(arguments.into()),
            _ => None,
        }
    }
}
