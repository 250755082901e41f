//! Which simulated variables each node and each recipe reads.

use std::collections::BTreeSet;

use crate::density::spec::{
    AxisId, Draw, Joint, Leaf, NodeId, Op, Recipe, RecipeId, Spec, VariableId,
};
use crate::density::{Dataset, Evaluator};

pub type Variables = BTreeSet<VariableId>;

/// For each node.
pub struct Reads {
    variables: Vec<Variables>,
    /// Whether it reads the earlier results of the scan that it is inside.
    recurs: Vec<bool>,
}

/// Which elements of a node go into one element of a variable.
#[derive(Clone, Copy)]
pub enum Extent {
    Same,
    Along(AxisId),
    All,
}

impl Reads {
    pub fn new(spec: &Spec) -> Self {
        let mut reads = Self { variables: Vec::new(), recurs: Vec::new() };
        for node in spec.nodes {
            let operands = match node.op {
                Op::Reduce(reduction, ..) if reduction.is_figure() => Vec::new(),
                op => op.operands(),
            };
            let inherited = operands.iter().flat_map(|&x| &reads.variables[x]).copied();
            reads.variables.push(inherited.chain(spec.simulated(node.op)).collect());
            reads.recurs.push(match node.op {
                Op::Leaf(leaf, _) => leaf == Leaf::Earlier,
                Op::Scan(_) => false,
                _ => operands.iter().any(|&x| reads.recurs[x]),
            });
        }
        reads
    }

    pub fn of(&self, id: NodeId) -> &Variables {
        &self.variables[id]
    }

    /// Whether it is the same in every simulation as in the data.
    pub fn is_fixed(&self, id: NodeId) -> bool {
        self.variables[id].is_empty() && !self.recurs[id]
    }

    /// Whether it may change while these variables are being drawn.
    pub fn touches(&self, id: NodeId, variables: &Variables) -> bool {
        self.recurs[id] || !self.variables[id].is_disjoint(variables)
    }
}

impl Spec {
    /// The recipes that define variables. The others are for a censored cell, given its bounds.
    pub(crate) fn statements(
        &self,
    ) -> impl Iterator<Item = (RecipeId, &'static Recipe)> + Clone + use<> {
        self.recipes.iter().enumerate().filter(|(_, recipe)| !recipe.is_censored)
    }

    /// The column x, if this variable is `is_missing(x)`.
    pub(crate) fn indicated(&self, id: VariableId) -> Option<VariableId> {
        match self.nodes[self.variables[id].value].op {
            Op::Leaf(Leaf::Missing, column) => Some(column),
            _ => None,
        }
    }

    /// The variable with a `~` that an operation stands for, if it is such a leaf.
    pub(crate) fn simulated(&self, op: Op) -> Option<VariableId> {
        let mut all = self.statements().map(|(_, recipe)| recipe.variable);
        match op {
            Op::Leaf(Leaf::Missing, column) => all.find(|&id| self.indicated(id) == Some(column)),
            Op::Leaf(leaf, own) if leaf.holds_cells() => all.find(|&id| id == own),
            _ => None,
        }
    }
}

impl Recipe {
    pub(crate) fn covered(&self, data: &Dataset) -> Vec<usize> {
        Evaluator::those_where(data, self.covers, data.spec.variables[self.variable].space)
    }

    pub(crate) fn inputs(&self) -> Vec<(NodeId, Extent)> {
        match &self.joint {
            Joint::Independent(draw)
            | Joint::Labelled(draw)
            | Joint::Sorted(draw, _)
            | Joint::Rising(draw, _) => draw.inputs(),
            Joint::Dirichlet(argument, _) | Joint::Lkj(argument) => vec![(*argument, Extent::Same)],
            Joint::MvNormal(normal) => {
                vec![
                    (normal.mean, Extent::Same),
                    (normal.sd, Extent::Same),
                    (normal.matrix, Extent::All),
                ]
            }
            Joint::Custom(arguments) => arguments.iter().map(|&id| (id, Extent::Same)).collect(),
            Joint::Improper => Vec::new(),
        }
    }
}

impl Draw {
    fn inputs(&self) -> Vec<(NodeId, Extent)> {
        let same = |&id: &NodeId| (id, Extent::Same);
        match self {
            Self::Basic { arguments, vector, .. } => {
                let vector = vector.map(|(id, axis)| (id, Extent::Along(axis)));
                arguments.iter().map(same).chain(vector).collect()
            }
            Self::Truncated { base, ends, .. } => {
                ends.iter().map(same).chain(base.inputs()).collect()
            }
            Self::Mixture(components) => components
                .iter()
                .flat_map(|(share, draw)| draw.inputs().into_iter().chain([same(share)]))
                .collect(),
            Self::Zero => Vec::new(),
        }
    }
}
