//! What a statement's left side means for its right: the counters and labels that it binds, and
//! the elements that it covers.

use super::{Lowering, Requirement};
use crate::graph::{Axes, Axis, AxisId, Graph, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Expr, Indexed, Statement, spelling};

/// An axis of labels, and the name by which the left side indexes it, if it does.
pub type Binding = (Option<String>, AxisId);

#[derive(Clone)]
pub struct Frame<'g> {
    pub target: String,
    /// The statement's text.
    pub context: String,
    pub axes: Axes,
    pub rows: Option<AxisId>,
    pub counters: Vec<(String, Term<'g>)>,
    pub bindings: Vec<Binding>,
    pub covers: Term<'g>,
    /// The part of that which its `if`s give.
    pub guard: Term<'g>,
    pub weight: Option<Term<'g>>,
    /// While the matrix of an MvNormal is read, the axis of its vectors.
    pub correlated: Option<AxisId>,
}

impl<'g> Frame<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let (target, context, covers) = (String::new(), String::new(), graph.number(1.0));
        Self {
            target,
            context,
            axes: Axes::default(),
            rows: None,
            counters: Vec::new(),
            bindings: Vec::new(),
            covers,
            guard: covers,
            weight: None,
            correlated: None,
        }
    }
}

/// The first position that an index on the left defines and the one after its last, if it counts them.
pub fn defined_span(statement: &Statement, index: &Option<Expr>) -> Option<(i64, Option<i64>)> {
    let index = index.as_ref()?;
    let counted = statement.loops.iter().find(|range| index.as_name() == Some(&range.counter));
    counted
        .map(|range| (range.start, range.end))
        .or(index.as_integer().map(|at| (at, Some(at + 1))))
}

impl<'g> Lowering<'g, '_> {
    /// Makes this the current statement, as it defines the variable `id`.
    pub(super) fn enter(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let (graph, variable, axes) = (self.graph, &self.scope.variables[id], self.axis_ids(id));
        let target =
            statement.targets.iter().find(|target| spelling(&target.name) == variable.name)?;
        self.frame = Frame {
            target: variable.name.clone(),
            context: statement.to_string(),
            axes: axes.iter().copied().collect(),
            rows: self.rows_of(id),
            ..Frame::new(graph)
        };
        if variable.indicates.is_some() {
            self.depend_on_every_row();
        }
        for (position, &axis) in axes.iter().enumerate() {
            let index = self.indices_of(id, target).get(position).copied().unwrap_or(&None);
            let name = index.as_ref().and_then(Expr::as_name).map(spelling);
            let (kind, along) = (graph.axis(axis), graph.along(axis));
            let Some((first, end)) = defined_span(statement, index) else {
                self.frame
                    .bindings
                    .extend(matches!(kind.original(), Axis::Labels(_)).then_some((name, axis)));
                continue;
            };
            if graph.is_rows(axis) {
                self.depend_on_every_row();
            }
            let last = kind.fixed_len().map(|len| kind.start() + len as i64);
            if matches!(kind.original(), Axis::Labels(_))
                || last.is_some_and(|last| end.is_none_or(|end| end > last))
            {
                let axis = self.scope.describe(&kind);
                return self.report(
                    Mistake::OutOfRange { name: variable.name.clone(), axis },
                    &target.name,
                );
            }
            if let (None, Some(end)) = (last, end) {
                let (length, role) =
                    (graph.length(axis), format!("the number of {}", self.scope.describe(&kind)));
                let enough = graph.number(end as f64).less_equal(length);
                self.requirements.push(Requirement::new(
                    length,
                    enough,
                    format!("at least {end}"),
                    role,
                    &self.frame,
                ));
            }
            let from = (first > kind.start()).then(|| graph.number(first as f64).less_equal(along));
            let until = end
                .filter(|&end| Some(end) != last)
                .map(|end| along.less(graph.number(end as f64)));
            self.frame.covers = from.into_iter().chain(until).fold(self.frame.covers, Term::and);
            self.frame.counters.extend(name.map(|name| (name, along)));
        }
        self.enter_guards(statement)?;
        statement
            .guards
            .last()
            .map_or(Some(()), |last| self.fitted(self.frame.guard, last).map(drop))
    }

    /// The rows that a variable shares, unless a grid stands in for them.
    pub(super) fn rows_of(&self, id: VariableId) -> Option<AxisId> {
        let variable = &self.scope.variables[id];
        variable
            .rows
            .as_ref()
            .filter(|_| variable.grid.is_none())
            .map(|rows| self.graph.axis_id(rows))
    }

    /// One for each of a variable's first axes. On a grid, `row` stands for both of its own.
    pub(super) fn indices_of<'e>(
        &self,
        id: VariableId,
        written: &'e Indexed,
    ) -> Vec<&'e Option<Expr>> {
        let is_row = |index: &Expr| index.as_name().is_some_and(|name| name == "row");
        match &written.indices[..] {
            [Some(first), rest @ ..]
                if self.scope.variables[id].grid.is_some() && is_row(first) =>
            {
                [&None, &None].into_iter().chain(rest).collect()
            }
            all => all.iter().collect(),
        }
    }

    /// The axes of a value that the left side lacks. A recursion's own axis is not the user's.
    pub(super) fn extra_axes(&self, value: Term<'g>) -> Axes {
        value
            .axes()
            .without(self.frame.axes)
            .iter()
            .filter(|&axis| !matches!(self.graph.axis(axis), Axis::States(..)))
            .collect()
    }

    /// Refuses a value that varies over more than the left side does.
    pub(super) fn fitted(&mut self, value: Term<'g>, written: &Expr) -> Option<Term<'g>> {
        let extra = self.extra_axes(value);
        if extra.is_empty() {
            return Some(value);
        }
        let over = (!self.frame.axes.is_empty()).then(|| self.describe(self.frame.axes));
        self.report(
            Mistake::AxesDoNotMeet {
                target: self.frame.target.clone(),
                over,
                extra: self.describe(extra),
            },
            written,
        )
    }

    /// Adds to the log density, for each element that the statement covers.
    pub(super) fn add_term(&mut self, term: Term<'g>) {
        self.terms.push((self.frame.axes, self.frame.covers.then(term)));
    }
}
