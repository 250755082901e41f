//! A compiled model, as the macro writes it down.

use super::Plan;
use crate::data::Column;

pub type NodeId = usize;
pub type VariableId = usize;
pub type AxisId = usize;

pub struct Spec {
    pub name: &'static str,
    /// Operands come before their users.
    pub nodes: &'static [Node],
    /// The struct's fields come first, in their order.
    pub variables: &'static [Variable],
    /// Parents come first.
    pub unknowns: &'static [Unknown],
    pub requirements: &'static [Requirement],
    pub axes: &'static [Axis],
    /// The scalars that `density` expects binding to have computed.
    pub constants: &'static [NodeId],
    pub density: fn(&Plan, &[f64], &mut [f64]) -> f64,
    pub optimised: bool,
}

pub struct Variable {
    pub name: &'static str,
    pub kind: Kind,
    pub axis: Option<AxisId>,
    pub value: NodeId,
}

pub enum Kind {
    Column(Column),
    Constant,
    Parameter,
    Derived,
}

/// A parameter, or all the missing cells of a column.
pub struct Unknown {
    pub variable: VariableId,
    /// From its coordinate and the values of its parents.
    pub value: NodeId,
    /// The coordinate at which a cell would equal an observed value.
    pub free_if_observed: Option<NodeId>,
}

/// Rows shared by the columns that meet in some statement.
pub struct Axis {
    /// What the loop over these rows reads, in the order that it expects.
    pub staged: &'static [NodeId],
    pub incomplete: &'static [VariableId],
}

/// Wherever `applies` is true, `value` must be in `domain`.
pub struct Requirement {
    pub value: NodeId,
    pub applies: NodeId,
    /// Whether it can be checked without the parameters.
    pub on_data: bool,
    pub domain: Domain,
    pub role: &'static str,
    pub context: &'static str,
}

#[derive(Clone, Copy)]
pub enum Domain {
    Real,
    NonZero,
    NonNegative,
    Positive,
    Probability,
    OpenUnit,
}

/// The macro's `graph::op` says what each of these means.
#[derive(Clone, Copy)]
pub enum Node {
    Number(f64),
    Leaf(Leaf, VariableId),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Select(NodeId, NodeId, NodeId),
    /// Always of data.
    Reduce(Reduction, AxisId, NodeId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Leaf {
    Value,
    Free,
    Observed,
    Missing,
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
}

#[derive(Clone, Copy)]
pub enum Reduction {
    Sum,
    ObservedMean,
    ObservedSd,
}

impl Spec {
    /// The roots and all that they need, operands first, without looking inside a node that
    /// `enter` refuses.
    pub fn reachable(&self, roots: &[NodeId], enter: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let mut found = std::collections::BTreeSet::new();
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            if found.insert(id) && enter(id) {
                pending.extend(self.nodes[id].operands());
            }
        }
        found.into_iter().collect()
    }

    /// Whether an unknown's value is its coordinate.
    pub fn is_unconstrained(&self, unknown: &Unknown) -> bool {
        matches!(self.nodes[unknown.value], Node::Leaf(Leaf::Free, _))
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

impl Node {
    pub fn operands(self) -> impl Iterator<Item = NodeId> {
        let (operands, count) = match self {
            Self::Number(_) | Self::Leaf(..) => ([0; 3], 0),
            Self::Unary(_, x) | Self::Reduce(_, _, x) => ([x; 3], 1),
            Self::Binary(_, x, y) => ([x, y, y], 2),
            Self::Select(condition, x, y) => ([condition, x, y], 3),
        };
        operands.into_iter().take(count)
    }
}
