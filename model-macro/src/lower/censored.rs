//! What the runtime needs to draw a censored cell's value, and to censor a simulated one.

use super::law::{Interval, Law};
use super::{Joint, Lowering};
use crate::graph::{Axes, Leaf, Op, Term, VariableId};
use crate::syntax::Element;

/// One modifier of a statement. The runtime's types of these names say what the parts mean.
pub struct Censoring<'g> {
    pub variable: VariableId,
    pub statement: String,
    pub axes: Axes,
    pub covers: Term<'g>,
    pub ends: [Term<'g>; 2],
    pub mark: Mark,
}

#[derive(Clone, Copy)]
pub enum Mark {
    Flag(VariableId, bool),
    Gap,
    Formula,
}

impl<'g> Censoring<'g> {
    pub fn terms(&mut self) -> impl Iterator<Item = &mut Term<'g>> {
        self.ends.iter_mut().chain([&mut self.covers])
    }
}

impl<'g> Lowering<'g, '_> {
    /// For the current statement, whose cells lie in the interval where the condition holds.
    pub(super) fn add_censored(
        &mut self,
        variable: VariableId,
        law: &Law<'g>,
        interval: Interval<'g>,
        condition: Term<'g>,
    ) {
        if self.scope.variables[variable].has_gaps() {
            let within = Joint::of(&Law::Truncated(Box::new(law.clone()), interval), condition);
            let blank = self.missing(variable).and(condition);
            self.add_recipe(variable, within, blank, &[]).is_censored = true;
        }
        self.censorings.push(Censoring {
            variable,
            statement: self.frame.context.clone(),
            axes: self.frame.axes,
            covers: self.frame.covers,
            ends: interval.ends(condition),
            mark: self.mark(variable, condition),
        });
    }

    fn mark(&self, variable: VariableId, condition: Term<'g>) -> Mark {
        let (column, when) = match condition.op() {
            Op::Select(negated, ..) if condition == negated.not() => (negated, false),
            _ => (condition, true),
        };
        let is_flag = |id: VariableId| {
            self.scope.variables[id].field.is_some_and(|field| field.element == Element::Flag)
        };
        match column.op() {
            _ if column.axes() != self.frame.axes => Mark::Formula,
            Op::Leaf(Leaf::Value, id) if is_flag(id) => Mark::Flag(id, when),
            Op::Leaf(Leaf::Missing, id) if id == variable && when => Mark::Gap,
            _ => Mark::Formula,
        }
    }
}
