//! Reads a name, at any indices. A column as an index stands for its labels, never for positions.

use super::{Lowering, Requirement, Value};
use crate::graph::{Axis, AxisId, Leaf, Op, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Element, Expr, ExprKind, Indexed, Operator, Place, indicated, spelling};

impl<'g> Lowering<'g, '_> {
    pub(super) fn read(&mut self, read: &Indexed) -> Option<Value<'g>> {
        let name = spelling(&read.name);
        let counter =
            self.frame.counters.iter().rfind(|counter| counter.0 == name).map(|counter| counter.1);
        if indicated(&read.name).is_some() {
            self.depend_on_every_row();
        }
        let (value, axes) = match (counter, self.scope.id(&read.name)) {
            (Some(counter), _) => (Value::Term(counter), Vec::new()),
            (_, Some(id)) if self.is_text(id) => {
                return self.report(Mistake::TextAsNumber { name }, &read.name);
            }
            (_, Some(id)) if read.indices.is_empty() => return self.bare(id),
            (_, Some(id)) => self.variables[id].clone()?,
            _ if name == "row" => {
                let rows = self.frame.rows.or_else(|| {
                    self.report(Mistake::AxisUnknown { name: name.clone() }, &read.name)
                })?;
                self.depend_on_every_row();
                (Value::Term(self.graph.along(rows)), Vec::new())
            }
            _ => {
                return self
                    .scope
                    .labels(&read.name)
                    .and_then(|_| self.report(Mistake::TextAsNumber { name }, &read.name));
            }
        };
        let id = self.scope.id(&read.name).filter(|_| counter.is_none());
        let mut given =
            id.map_or_else(|| read.indices.iter().collect(), |id| self.indices_of(id, read));
        // A formula that is the same at every visit has no such axis, but may be read as if it had.
        let variable = id.map(|id| &self.scope.variables[id]);
        if let [_, None] = given[..]
            && variable.is_some_and(|own| own.is_formula() && own.grid.is_some())
        {
            given.truncate(axes.len());
        }
        if given.len() > axes.len() {
            return self.report(Mistake::IndexCount { name, axes: axes.len() }, &read.name);
        }
        let written: Vec<(AxisId, &Expr)> = axes
            .iter()
            .zip(given)
            .filter_map(|(&axis, index)| Some((axis, index.as_ref()?)))
            .collect();
        let indices: Vec<_> = written
            .iter()
            .map(|&(axis, index)| Some((axis, self.index(&name, axis, index)?)))
            .collect();
        let indices: Vec<(AxisId, Term)> = indices.into_iter().collect::<Option<_>>()?;
        let element = value.stacked().at(&indices);
        for (&(axis, index), (_, written)) in indices.iter().zip(written) {
            self.require_in_range(&name, axis, index, written, (element, read.to_string()))?;
        }
        Some(Value::Term(element))
    }

    pub(super) fn is_text(&self, id: VariableId) -> bool {
        self.scope.variables[id].field.is_some_and(|field| field.element == Element::Text)
    }

    fn bare(&mut self, id: VariableId) -> Option<Value<'g>> {
        if self.scope.variables[id].is_formula() && !self.states.contains(&id) {
            return Some(match self.formula(id)? {
                Value::Term(term) => Value::Term(self.within_guard(term)),
                list => list,
            });
        }
        Some(Value::Term(
            self.variables[id]
                .as_ref()
                .map(|(value, _)| self.by_group_or_row(id, value.stacked()))?,
        ))
    }

    /// The axis that the left side has for these labels.
    fn bound(&self, labels: &Axis, name: &str) -> Option<AxisId> {
        let mut same_labels = self
            .frame
            .bindings
            .iter()
            .filter(|(_, axis)| self.graph.axis(*axis).original() == labels);
        let named = same_labels.clone().find(|binding| binding.0.as_deref() == Some(name));
        named.or(same_labels.next()).map(|binding| binding.1)
    }

    /// Repeats a `#[per]` column down the rows, unless the statement runs over its groups.
    fn by_group_or_row(&self, id: VariableId, column: Term<'g>) -> Term<'g> {
        let Some(group) = self.scope.variables[id].group else { return column };
        column.at(&[(self.axis_ids(id)[0], self.code(group))])
    }

    /// Which of its labels a column has, or the left side's own where that runs over them.
    pub(super) fn code(&self, column: VariableId) -> Term<'g> {
        let variable = &self.scope.variables[column];
        let bound =
            variable.labels.and_then(|labels| self.bound(&Axis::Labels(labels), &variable.name));
        // The index of a grid has no rows to fall back on.
        let own = (variable.group == Some(column)).then(|| self.axis_ids(column)[0]);
        bound.or(own).map_or_else(
            || self.by_group_or_row(column, self.leaf(Leaf::Code, column)),
            |axis| self.graph.along(axis),
        )
    }

    /// A column of labels, and the first of those that share them.
    pub(super) fn label_column(&self, expression: &Expr) -> Option<(VariableId, VariableId)> {
        let name = expression.as_name().filter(|&name| {
            !self.frame.counters.iter().any(|counter| counter.0 == spelling(name))
        })?;
        let id = self.scope.id(name).filter(|&id| self.variables[id].is_some())?;
        Some((id, self.scope.variables[id].labels?))
    }

    /// The index of a label that is written out, if this is one.
    pub(super) fn label(&mut self, labels: VariableId, written: &Expr) -> Option<Option<Term<'g>>> {
        let text = match &written.unwrapped().kind {
            ExprKind::Text(text) | ExprKind::Number { text, .. } => text.clone(),
            _ => return None,
        };
        let declared = self.scope.categories(labels);
        if !declared.is_empty() && !declared.contains(&text) {
            let (name, axis) = (self.scope.variables[labels].name.clone(), format!("{declared:?}"));
            return Some(self.report(Mistake::OutOfRange { name, axis }, written));
        }
        Some(Some(self.graph.operation(Op::Label(self.graph.axis_id(&Axis::Labels(labels)), text))))
    }

    pub(super) fn require_order(
        &mut self,
        column: VariableId,
        labels: VariableId,
        written: impl Into<Place>,
    ) -> Option<()> {
        if self.is_text(column) && self.scope.categories(labels).is_empty() {
            return self.report(
                Mistake::NotOrdinal { name: self.scope.variables[column].name.clone() },
                written,
            );
        }
        Some(())
    }

    /// Both sides as indices of labels, if this compares text.
    pub(super) fn compared_labels(
        &mut self,
        left: &Expr,
        operator: Operator,
        right: &Expr,
    ) -> Option<Option<[Term<'g>; 2]>> {
        use Operator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        let is_ordinal = matches!(operator, Less | LessEqual | Greater | GreaterEqual);
        let is_quoted = |side: &Expr| matches!(side.unwrapped().kind, ExprKind::Text(_));
        let column = |side, other| {
            self.label_column(side)
                .filter(|&(id, _)| self.is_text(id) || is_quoted(other))
                .map(|column| (column, side))
        };
        let ((id, labels), written) = column(left, right)
            .or(column(right, left))
            .filter(|_| is_ordinal || matches!(operator, Equal | NotEqual))?;
        if is_ordinal && self.require_order(id, labels, written).is_none() {
            return Some(None);
        }
        let (name, axis) =
            (self.scope.variables[id].name.clone(), self.graph.axis_id(&Axis::Labels(labels)));
        let [left, right] = [left, right].map(|side| self.index(&name, axis, side));
        Some(left.zip(right).map(<[_; 2]>::from))
    }

    /// An index into one axis of the variable `name`.
    pub(super) fn index(&mut self, name: &str, axis: AxisId, written: &Expr) -> Option<Term<'g>> {
        let (kind, column) = (self.graph.axis(axis), self.label_column(written));
        let mend = match (kind.original(), column) {
            (&Axis::Labels(labels), Some((column, own))) if own == labels => {
                return Some(self.code(column));
            }
            (Axis::Labels(_), Some(_)) => {
                "if the two columns hold the same labels, mark both `#[levels(name)]`".into()
            }
            (&Axis::Labels(labels), None) => {
                let levels = written
                    .as_name()
                    .filter(|&name| self.scope.labels(name) == Some(Axis::Labels(labels)));
                if let Some(axis) =
                    levels.and_then(|name| self.bound(kind.original(), &spelling(name)))
                {
                    return Some(self.graph.along(axis));
                }
                if let Some(label) = self.label(labels, written) {
                    return label;
                }
                // A mistake inside the index is the likelier one.
                levels.map_or_else(|| self.expression(written).map(drop), |_| Some(()))?;
                "use that column, or one of its labels; only rows and ranges take arithmetic".into()
            }
            (Axis::Rows(_), Some(_)) => {
                format!("a column stands for its labels, never for positions; write `{name}[row]`")
            }
            (Axis::Terms(terms), _) if terms.contains(&written.to_string()) => {
                return terms
                    .iter()
                    .position(|term| *term == written.to_string())
                    .map(|at| self.graph.number(at as f64));
            }
            _ => {
                let before = self.needs_every_row.clone();
                let index = self.expression(written)?;
                if self.graph.is_rows(axis) {
                    self.depend_on_every_row();
                }
                if index == self.graph.along(axis) {
                    self.needs_every_row = before;
                }
                if self.is_countable(index) {
                    return Some(index);
                }
                "an index cannot depend on a continuous unknown".into()
            }
        };
        self.report(
            Mistake::WrongIndex { name: name.into(), axis: self.scope.describe(&kind), mend },
            written,
        )
    }

    pub(super) fn require_in_range(
        &mut self,
        name: &str,
        axis: AxisId,
        index: Term<'g>,
        written: &Expr,
        user: (Term<'g>, String),
    ) -> Option<()> {
        let (graph, kind) = (self.graph, self.graph.axis(axis));
        if index == graph.along(axis) || matches!(kind.original(), Axis::Labels(_)) {
            return Some(());
        }
        let start = graph.number(kind.start() as f64);
        let inside = |index: Term<'g>| {
            start
                .less_equal(index)
                .and(index.less(start + graph.length(axis)))
                .and(index.equal(index.floor()))
        };
        let extremes = match index.op() {
            Op::Position(_, counted)
                if let Axis::Range(first, end) = graph.axis(counted)
                    && self.frame.covers.is(1.0) =>
            {
                vec![graph.number(first as f64), graph.number((end - 1) as f64)]
            }
            _ => vec![index],
        };
        let axis = self.scope.describe(&kind);
        if extremes.into_iter().any(|index| inside(index).is(0.0)) {
            return self.report(Mistake::OutOfRange { name: name.into(), axis }, written);
        }
        let requirement = Requirement::new(
            index,
            inside(index),
            format!("among {axis}"),
            format!("the index `{written}`"),
            &self.frame,
        );
        self.demand(requirement.made_by(user.0, user.1), written)
    }
}
