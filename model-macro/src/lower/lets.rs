//! `let`: formulas, arrays defined in pieces, and recursions.

use std::collections::HashSet;

use super::functions::{self, LINKS};
use super::vectors::choose;
use super::{Binding, Frame, Lowering, Requirement, Value};
use crate::check::Timing;
use crate::graph::{
    Axes, Axis, AxisId, Bounds, Leaf, Op, Rewrite, Stage, Tags, Term, VariableId, reachable,
};
use crate::mistake::Mistake;
use crate::syntax::{ExprKind, Kind, Statement};

impl<'g> Lowering<'g, '_> {
    pub(super) fn define(&mut self, group: &[VariableId]) -> Option<()> {
        let variables = &self.scope.variables;
        if group.iter().any(|&id| variables[id].is_broken) {
            return None;
        }
        let lagged = group
            .iter()
            .flat_map(|&id| &variables[id].reads)
            .filter(|read| read.timing == Timing::Earlier);
        let lagged: HashSet<VariableId> = lagged.map(|read| read.parent).collect();
        let (states, others): (Vec<_>, Vec<_>) = group.iter().partition(|id| lagged.contains(id));
        if !states.is_empty() {
            self.states.extend(&states);
            let defined = self.recursion(group, &states);
            if defined.is_none() {
                group.iter().for_each(|&id| self.variables[id] = None);
            }
            defined?;
        }
        for id in others {
            self.variables[id] = self.defined(id);
        }
        Some(())
    }

    /// As if a statement ran over the groups of every `#[per]` column.
    pub(super) fn all_groups(&self) -> Vec<Binding> {
        let grouped =
            (0..self.variables.len()).filter(|&id| self.scope.variables[id].group.is_some());
        grouped.flat_map(|id| self.axis_ids(id)).map(|axis| (None, axis)).collect()
    }

    fn defined(&mut self, id: VariableId) -> Option<(Value<'g>, Vec<AxisId>)> {
        let variable = &self.scope.variables[id];
        if variable.is_formula() {
            let grid = self.grid_of(id);
            self.frame.bindings = match variable.varies_by_row {
                true => grid.iter().map(|&axis| (None, axis)).collect(),
                false => self.all_groups(),
            };
            let value = self.formula(id)?;
            let own = value.stacked().axes().union(value.list_axis().into_iter().collect());
            let mut others = Vec::from_iter(own.iter().filter(|axis| !grid.contains(axis)));
            others.sort_by_key(|&axis| !self.graph.is_rows(axis));
            return Some((value, [grid, others].concat()));
        }
        let mut value = None;
        self.covered.remove(&id);
        for (statement, _) in &variable.statements {
            self.enter(statement, id)?;
            self.cover(id);
            let piece = self
                .linked(statement)
                .and_then(|piece| self.fitted(piece.stacked(), &statement.right))?;
            self.require_by_label(statement, piece)?;
            value = Some(value.map_or(piece, |others| self.frame.covers.select(piece, others)));
        }
        let defined =
            if variable.is_guarded() { self.covered[&id] } else { self.graph.number(1.0) };
        Some((Value::Term(self.only_where(defined, value?, &variable.name)), self.axis_ids(id)))
    }

    /// The axes of its grid, if a formula has one and varies by row.
    fn grid_of(&self, id: VariableId) -> Vec<AxisId> {
        let variable = &self.scope.variables[id];
        variable
            .grid
            .filter(|_| variable.varies_by_row)
            .map_or(Vec::new(), |grid| self.grid_axes(grid).into())
    }

    /// `let m[arm] = mean(y)` looks like each arm's own mean, and must not pass for it.
    fn require_by_label(&mut self, statement: &Statement, piece: Term<'g>) -> Option<()> {
        let mut total = None;
        statement.right.walk(&mut Vec::new(), &mut |part, _| match &part.kind {
            ExprKind::Call(call) if call.is_total() => total = Some(&call.name),
            _ => {}
        });
        let is_same = self.frame.bindings.iter().any(|binding| !piece.axes().contains(binding.1));
        let Some(name) = total.filter(|_| is_same) else { return Some(()) };
        self.report(Mistake::SameForEachLabel { function: name.to_string() }, name)
    }

    /// A formula's value, from its one statement or from several under `if`s.
    fn pieces(&mut self, id: VariableId, bindings: &[Binding]) -> Option<Value<'g>> {
        let (variable, mut joined) = (&self.scope.variables[id], None::<[Term; 2]>);
        for (statement, _) in &variable.statements {
            let (rows, bindings, context) =
                (self.rows_of(id), bindings.into(), statement.to_string());
            self.frame = Frame { rows, bindings, context, ..Frame::new(self.graph) };
            self.enter_guards(statement)?;
            let piece = self.linked(statement)?;
            if statement.guards.is_empty() {
                return Some(piece);
            }
            let (piece, guard) = (piece.stacked(), self.frame.guard);
            let value = joined.map_or(piece, |[others, _]| guard.select(piece, others));
            joined = Some([value, self.join_piece(id, joined.map(|[_, defined]| defined))]);
        }
        joined.map(|[value, defined]| Value::Term(self.only_where(defined, value, &variable.name)))
    }

    fn linked(&mut self, statement: &Statement) -> Option<Value<'g>> {
        let value = self.value(&statement.right);
        let Kind::Let { link: Some(link) } = &statement.kind else { return value };
        let link = self.look_up("link", link, LINKS, |link| link.name, functions::HABITS)?;
        Some(match value? {
            Value::Term(term) => Value::Term((link.inverse)(term)),
            Value::List(items) => Value::List(items.into_iter().map(link.inverse).collect()),
        })
    }

    /// A `let` without indices, as its text would be lowered here.
    pub(super) fn formula(&mut self, id: VariableId) -> Option<Value<'g>> {
        let bindings = self.frame.bindings.clone();
        // Those that it reads go first, from a list of our own, since a chain may be any length.
        let mut pending = vec![(id, false)];
        while let Some((id, is_ready)) = pending.pop() {
            let (key, variable) = ((id, bindings.clone()), &self.scope.variables[id]);
            if self.formulas.contains_key(&key) || variable.is_broken {
                continue;
            }
            if !is_ready {
                let formulas = variable.reads.iter().filter(|read| {
                    read.timing != Timing::Earlier
                        && self.scope.variables[read.parent].is_formula()
                        && !self.states.contains(&read.parent)
                });
                pending.extend(
                    [(id, true)].into_iter().chain(formulas.map(|read| (read.parent, false))),
                );
                continue;
            }
            let outer = std::mem::replace(&mut self.frame, Frame::new(self.graph));
            let value = self.pieces(id, &bindings);
            self.frame = outer;
            self.formulas.insert(key, value);
        }
        self.formulas.get(&(id, bindings))?.clone()
    }

    /// Defines the `states`, which the group reads at earlier elements, as one scan. Several states
    /// lie side by side along an axis of their own.
    fn recursion(&mut self, group: &[VariableId], states: &[VariableId]) -> Option<()> {
        let (graph, first) = (self.graph, &self.scope.variables[states[0]]);
        let indexed = group.iter().find(|&&id| !self.scope.variables[id].is_formula());
        let own_axes = indexed.map_or_else(
            || self.rows_of(states[0]).into_iter().chain(self.grid_of(states[0])).collect(),
            |&id| self.axis_ids(id),
        );
        let which =
            (states.len() > 1).then(|| graph.axis_id(&Axis::States(states[0], states.len())));
        let axes: Axes = own_axes.iter().copied().chain(which).collect();
        let earlier = graph.leaf(
            Leaf::Earlier,
            states[0],
            &first.name,
            Tags { axes, stage: Stage::Parameters, bounds: Bounds::default() },
        );
        let state = |all: Term<'g>, at: usize, on: Axes| {
            let value =
                which.map_or(all, |which| all.at(&[(which, graph.number(at as f64).spread(on))]));
            Some((Value::Term(value), own_axes.clone()))
        };

        let mut bodies = Vec::new();
        for (at, &id) in states.iter().enumerate() {
            self.variables[id] = state(earlier, at, axes);
        }
        let stand_ins = Rewrite::default();
        for &id in group {
            let (value, axes_found) = self.defined(id)?;
            if states.contains(&id) {
                // A read of the same element is the body itself; only reads with a lag are gathers.
                let body = stand_ins.apply(
                    value.stacked(),
                    |term| !matches!(term.op(), Op::Gather(..)),
                    |term| term,
                );
                stand_ins.set(self.variables[id].as_ref()?.0.stacked(), body);
                bodies.push(body);
            } else {
                self.variables[id] = Some((value, axes_found));
            }
        }
        let body =
            which.map_or(bodies[0], |which| choose(&bodies, graph.along(which))).spread(axes);
        if body.axes() != axes || !self.reads_only_earlier(body, earlier) {
            let names = group.iter().map(|&id| self.scope.variables[id].name.clone()).collect();
            return self.report(Mistake::Cycle { names }, first.ident);
        }
        let result = graph.operation(Op::Scan(body, earlier));
        self.recursions.set(earlier, result);
        self.formulas.retain(|(id, _), _| !group.contains(id));
        for (at, &id) in states.iter().enumerate() {
            self.variables[id] = state(result, at, Axes::default());
        }
        Some(())
    }

    /// Whether the body reads the recursion only through [`lags`]. Binding checks that each looks back.
    fn reads_only_earlier(&mut self, body: Term<'g>, earlier: Term<'g>) -> bool {
        let Some(lags) = lags(body, earlier) else { return false };
        for (lag, offsets) in lags {
            let looks_back = offsets.less(self.graph.offsets(earlier.axes()));
            let (words, role) = ("an earlier one".into(), "each element read".into());
            let requirement = Requirement::new(offsets, looks_back, words, role, &self.frame);
            self.requirements
                .push(requirement.without_value().made_by(lag, self.frame.context.clone()));
        }
        true
    }

    /// A term from inside a recursion, in terms of its result.
    pub(super) fn with_recursions(&self, term: Term<'g>) -> Term<'g> {
        self.recursions.apply(term, |term| !matches!(term.op(), Op::Scan(..)), |term| term)
    }
}

/// A body's gathers from an array, each with its offsets, if it touches that array only through
/// those and element by element. It can then be the body of a scan.
pub fn lags<'g>(body: Term<'g>, array: Term<'g>) -> Option<Vec<(Term<'g>, Term<'g>)>> {
    let (mut recurrent, mut lags) = (HashSet::new(), Vec::new());
    for term in reachable([body], |term| {
        !(array.is_leaf(Leaf::Earlier) && matches!(term.op(), Op::Scan(..)))
    }) {
        let operands = term.op().operands();
        match term.op() {
            Op::Gather(source, offsets) if source == array && offsets.axes() == array.axes() => {
                lags.push((term, offsets))
            }
            _ if operands.contains(&array) => return None,
            _ if !operands.iter().any(|operand| recurrent.contains(operand)) => continue,
            op if !op.is_elementwise() => return None,
            _ => {}
        }
        recurrent.insert(term);
    }
    (body != array).then_some(lags)
}
