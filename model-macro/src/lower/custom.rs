//! The user's own log density. Nothing is known of its support, so it can impute no cell.

use super::{Joint, Lowering};
use crate::graph::{Leaf, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{ExprKind, Statement};

impl Lowering<'_, '_> {
    pub(super) fn custom(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let (call, name) = (self.unmodified(&statement.right)?, &statement.targets[0].name);
        let Some((ExprKind::Foreign(path, _), written)) =
            call.arguments.split_first().map(|(first, rest)| (&first.kind, rest))
        else {
            return self.report(Mistake::CustomForm, &call.name);
        };
        if self.scope.variables[id].field.is_none() || self.is_text(id) {
            let what = "a column of numbers, since `Custom` is for observed cells";
            return self.report(Mistake::Expected { what, example: "time: Vec<f64>" }, name);
        }
        let arguments = self.expressions(written)?.into_iter().zip(written);
        let arguments: Vec<_> =
            arguments.map(|(term, written)| self.fitted(term, written)).collect::<Option<_>>()?;
        let cell = self.leaf(Leaf::Observed, id);
        let log_density = self.graph.call(path.clone(), [&[cell], &arguments[..]].concat());
        let log_density = self.weighted(cell.number(0.0), log_density);
        self.add_likelihood(log_density);
        self.add_joint(id, Joint::Custom(arguments)).log_density = log_density;
        Some(())
    }
}
