//! How a model's variables and statements bear on each other.

use crate::density::Variables;
use crate::density::spec::{
    Joint, Member, MvNormal, NodeId, Op, Recipe, RecipeId, Spec, VariableId,
};

impl Spec {
    pub(super) fn statements_of(
        &self,
        variable: VariableId,
    ) -> impl Iterator<Item = (RecipeId, &'static Recipe)> + use<> {
        self.statements().filter(move |(_, recipe)| recipe.variable == variable)
    }

    pub(crate) fn has_statement(&self, variable: VariableId) -> bool {
        self.statements_of(variable).next().is_some()
    }

    /// Whether it has an element for each row.
    pub(super) fn is_by_row(&self, variable: VariableId) -> bool {
        self.has_rows(self.variables[variable].axes)
    }

    /// The statement, if it has one, that correlates its rows, as a Gaussian process does.
    pub(super) fn across_rows(&self, variable: VariableId) -> Option<&'static Recipe> {
        self.statements_of(variable).map(|(_, recipe)| recipe).find(|recipe| {
            matches!(recipe.joint, Joint::MvNormal(MvNormal { member: Member::Along(axis), .. })
                if self.has_rows(&[axis]))
        })
    }

    /// The variables that it reads, however indirectly.
    pub(crate) fn ancestors(&self, variable: VariableId) -> Variables {
        let (mut found, mut pending) = (Variables::new(), vec![variable]);
        while let Some(next) = pending.pop() {
            pending.extend(self.variables[next].parents.iter().filter(|&&id| found.insert(id)));
        }
        found
    }

    /// Those that are simulated along with it: itself, what it reads, and their partners in a list.
    pub(super) fn lineage(&self, variable: VariableId) -> Variables {
        let (mut found, mut pending) = (Variables::new(), vec![variable]);
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                let lists = self.statements_of(next).map(|(_, recipe)| recipe.statement);
                let is_listed = |own: &&Recipe| matches!(own.joint, Joint::MvNormal(_));
                for statement in lists {
                    let partners = self
                        .recipes
                        .iter()
                        .filter(is_listed)
                        .filter(|own| own.statement == statement);
                    pending.extend(partners.map(|recipe| recipe.variable));
                }
                pending.extend(self.variables[next].parents);
            }
        }
        found
    }

    /// A statement that reads it.
    pub(super) fn fed_by(&self, variable: VariableId) -> Option<&'static str> {
        let reads = |own: &&Recipe| self.variables[own.variable].parents.contains(&variable);
        self.recipes.iter().rfind(reads).map(|recipe| recipe.statement)
    }

    /// The arguments of their distributions.
    pub(super) fn inputs_of(&self, variables: impl IntoIterator<Item = VariableId>) -> Vec<NodeId> {
        let recipes = variables.into_iter().flat_map(|id| self.statements_of(id));
        recipes.flat_map(|(_, recipe)| recipe.inputs()).map(|input| input.0).collect()
    }

    /// These nodes and all that they read, but for what lies behind a figure such as a mean.
    pub(super) fn under(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
    ) -> impl Iterator<Item = NodeId> {
        let mut is_read = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|id| is_read[id] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if is_read[id] && !matches!(node.op, Op::Reduce(reduction, ..) if reduction.is_figure())
            {
                node.op.operands().into_iter().for_each(|x| is_read[x] = true);
            }
        }
        (0..is_read.len()).filter(move |&id| is_read[id])
    }

    /// Whether they read a sum over rows, which other rows would change.
    pub(super) fn read_a_total(&self, roots: impl IntoIterator<Item = NodeId>) -> bool {
        let has_rows = |id: NodeId| self.has_rows(self.spaces[self.nodes[id].space]);
        self.under(roots).any(|id| match self.nodes[id].op {
            Op::Reduce(reduction, space, _) => {
                !reduction.is_figure() && self.has_rows(self.spaces[space])
            }
            Op::Scatter(&[_, offsets, ..]) => has_rows(offsets) && !has_rows(id),
            _ => false,
        })
    }
}
