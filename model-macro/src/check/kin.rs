//! Which variables' distributions depend on which.

use std::collections::BTreeSet;

use super::Scope;
use crate::graph::VariableId;

impl Scope<'_> {
    /// The variables that are read from these, directly or by way of those that `passes` lets by.
    pub fn above(
        &self,
        readers: impl IntoIterator<Item = VariableId>,
        passes: impl Fn(VariableId) -> bool,
    ) -> BTreeSet<VariableId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(readers));
        while let Some(reader) = pending.pop() {
            let read = self.variables[reader].reads.iter().map(|read| read.parent);
            pending.extend(read.filter(|&parent| found.insert(parent) && passes(parent)));
        }
        found
    }

    /// What the distributions of these read, directly or through a `let`.
    pub fn parents(&self, children: impl IntoIterator<Item = VariableId>) -> BTreeSet<VariableId> {
        self.above(children, |id| self.variables[id].is_let())
    }

    /// The columns that the model takes to be independent of one, given its parents: all but
    /// those, the `partners` in its statement, and what depends on any partner.
    pub fn unrelated(&self, id: VariableId, partners: &[VariableId]) -> Vec<VariableId> {
        let parents = self.parents([id]);
        let is_unrelated = |&other: &VariableId| {
            let is_compared = |field: &crate::syntax::Field| !field.marks.names_rows;
            self.variables[other].has_rows()
                && self.variables[other].own_field().is_some_and(is_compared)
                && !parents.contains(&other)
                && !partners.contains(&other)
                && self.variables[id].group != Some(other)
                && !self.above([other], |_| true).iter().any(|above| partners.contains(above))
        };
        (0..self.variables.len()).filter(is_unrelated).collect()
    }
}
