//! `mean` and `sum` over rows.

use super::{Binding, Frame, Lowering, Requirement};
use crate::graph::{Axes, Axis, Reduction, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Call, Expr, spelling};

/// What some expressions run over, whatever the left side is.
pub struct Extent {
    pub bindings: Vec<Binding>,
    /// The first variable that they read row by row. Without one, a `#[per]` group counts once.
    pub by_row: Option<VariableId>,
    /// Both axes, if those rows are a grid's.
    pub grid: Axes,
}

impl<'g> Lowering<'g, '_> {
    fn variables_in(&self, written: &[&Expr]) -> Vec<VariableId> {
        let reads = written.iter().flat_map(|part| part.reads());
        reads.filter_map(|read| self.scope.id(&read.name)).collect()
    }

    pub(super) fn extent(&self, written: &[&Expr]) -> Extent {
        let variables = &self.scope.variables;
        let by_row = self.variables_in(written).into_iter().find(|&id| variables[id].varies_by_row);
        let grid = by_row.and_then(|id| variables[id].grid).map(|grid| self.grid_axes(grid));
        let on_grid = grid.into_iter().flatten();
        let bindings = by_row.map_or_else(
            || self.all_groups(),
            |_| on_grid.clone().map(|axis| (None, axis)).collect(),
        );
        Extent { bindings, by_row, grid: on_grid.collect() }
    }

    pub(super) fn total_over_rows(&mut self, call: &Call, is_mean: bool) -> Option<Term<'g>> {
        let is_stray = call
            .named
            .iter()
            .any(|(name, _)| !["x", "where", "by"].iter().any(|known| name == known));
        let options = ["where", "by"].into_iter().filter(|name| is_stray || call.has_named(name));
        let written = self.arguments(call, &Vec::from_iter(["x"].into_iter().chain(options)))?;
        let [chosen, by] = ["where", "by"].map(|name| call.argument(name, usize::MAX));
        let by = by.map_or(Some(None), |by| self.grouping_column(by).map(Some))?;

        let Extent { bindings, by_row, grid } = self.extent(&written);
        let (context, counters) = (self.frame.context.clone(), self.frame.counters.clone());
        let rows = by_row.and_then(|id| self.rows_of(id));
        let inner = Frame { context, counters, bindings, rows, ..Frame::new(self.graph) };
        let outer = std::mem::replace(&mut self.frame, inner);
        let x = self.expression(written[0]);
        let chosen = chosen.map_or(Some(self.graph.number(1.0)), |chosen| self.condition(chosen));
        let code = by.map(|(column, _)| self.code(column));
        self.frame = outer;

        let (x, chosen) = (x?, chosen?);
        let all = code
            .into_iter()
            .fold(x.axes().union(chosen.axes()).union(grid), |all, code| all.union(code.axes()));
        let kept = self.counted_axes(&written);
        let over = all.without(kept);
        let is_rows = over == grid || over.iter().count() == 1 || by_row.is_none();
        if over.is_empty() || !is_rows || kept.iter().any(|axis| self.graph.is_rows(axis)) {
            let what = "one value for each row or label";
            return self.report(
                Mistake::Expected { what, example: "mean(y, where = treated)" },
                written[0],
            );
        }
        let total = |term: Term<'g>| match by.zip(code) {
            None => term.sum_over(over),
            Some(((column, labels), code)) => {
                let axis = self.graph.axis_id(&Axis::Labels(labels));
                let onto = kept.union(Axes::one(axis));
                let offsets = self.graph.offsets(onto).at(&[(axis, code)]).spread(all);
                term.scatter(offsets, onto).at(&[(axis, self.code(column))])
            }
        };
        if !is_mean {
            return Some(total(chosen.then(x)));
        }
        let count = total(chosen);
        let mean = match over == all && by.is_none() && self.is_given(&written) {
            true => chosen.select(x, x.number(f64::NAN)).reduce(Reduction::ObservedMean, all),
            false => total(chosen.then(x)) / count,
        };
        let (words, role) = ("above 0".into(), "the number of rows that it averages".into());
        let requirement =
            Requirement::new(count, x.number(0.0).less(count), words, role, &self.frame);
        self.demand(requirement.made_by(mean, call.to_string()), written[0])?;
        Some(mean)
    }

    fn grouping_column(&mut self, written: &Expr) -> Option<(VariableId, VariableId)> {
        let column =
            self.label_column(written).filter(|&(id, _)| !self.scope.variables[id].has_gaps());
        let expected =
            Mistake::Expected { what: "a column of labels without gaps", example: "by = visit" };
        column.or_else(|| self.report(expected, written))
    }

    /// Those of the counters that are mentioned.
    fn counted_axes(&self, written: &[&Expr]) -> Axes {
        let reads = written.iter().flat_map(|part| part.reads());
        let counter = |name: String| self.frame.counters.iter().rfind(|counter| counter.0 == name);
        let counters = reads.filter_map(|read| counter(spelling(&read.name)));
        counters.fold(Axes::default(), |axes, counter| axes.union(counter.1.axes()))
    }

    /// Whether they read only complete predictors. Their mean is then a figure of the fitted data,
    /// which prediction keeps as it does those of `standardize`.
    fn is_given(&self, written: &[&Expr]) -> bool {
        let read = self.variables_in(written);
        let mut all = self.scope.above(read.clone(), |_| true).into_iter().chain(read);
        all.all(|id| {
            let variable = &self.scope.variables[id];
            !variable.is_distributed() && !variable.can_lack() && variable.indicates.is_none()
        })
    }
}
