//! Finds what each variable runs over: from its left sides, and for `[..]` from how it is used.

use proc_macro2::Ident;

use super::{Scope, timing};
use crate::graph::{Axis, VariableId};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Call, Expr, ExprKind, Indexed, Loop, Shape, Source, Statement, spelling};

/// Which rows is settled later.
const ROWS: Axis = Axis::Rows(VariableId::MAX);
/// How far to look through `let`s for the length of a vector.
const MAX_LETS: usize = 4;

/// What is known of one of a variable's axes.
#[derive(Clone, Default)]
struct Slot {
    axis: Option<Axis>,
    /// The positions that its statements define, and those that others read.
    defined: Option<(i64, i64)>,
    read: Option<(i64, i64)>,
}

/// Kinds of evidence, the surest first, so that the order of statements does not decide.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Round {
    /// `dot` with a list, so that `g[male]` then names a term.
    Terms,
    Indices,
    /// `dot`, `monotonic` and `Categorical`.
    Pairings,
    /// The arguments of a distribution of vectors.
    Vectors,
    DefinedRanges,
    ReadRanges,
}

struct Inference<'a, 's> {
    scope: &'a Scope<'s>,
    slots: Vec<Vec<Slot>>,
    changed: bool,
}

pub fn infer(scope: &mut Scope, source: &Source, mistakes: &mut Mistakes) {
    let mut inference = Inference { scope, slots: Vec::new(), changed: true };
    let mut broken = Vec::new();
    for id in 0..scope.variables.len() {
        let slots = inference.declared(id);
        let slots = if scope.variables[id].is_broken { slots.ok() } else { mistakes.keep(slots) };
        broken.push(slots.is_none());
        inference.slots.push(slots.unwrap_or_default());
    }
    for round in [
        Round::Terms,
        Round::Indices,
        Round::Pairings,
        Round::Vectors,
        Round::DefinedRanges,
        Round::ReadRanges,
    ] {
        for slot in inference.slots.iter_mut().flatten().filter(|slot| slot.axis.is_none()) {
            let span = slot
                .defined
                .filter(|_| round >= Round::DefinedRanges)
                .or(slot.read.filter(|_| round == Round::ReadRanges));
            slot.axis = span.map(|(first, last)| Axis::Range(first, last + 1));
        }
        inference.changed = true;
        while std::mem::take(&mut inference.changed) {
            source.statements.iter().for_each(|statement| inference.learn(statement, round));
        }
    }
    // What a mistake hides may be what shows an axis.
    let (slots, may_be_hidden) = (inference.slots, !mistakes.is_empty());
    for ((variable, slots), broken) in scope.variables.iter_mut().zip(slots).zip(broken) {
        variable.is_broken |= broken;
        match slots.into_iter().map(|slot| slot.axis).collect() {
            Some(axes) => variable.axes = axes,
            None if std::mem::replace(&mut variable.is_broken, true) || may_be_hidden => {}
            None => mistakes
                .push(Mistake::AxisUnknown { name: variable.name.clone() }.at(variable.ident)),
        }
    }
}

fn hull(known: &mut Option<(i64, i64)>, (first, last): (i64, i64)) {
    *known = Some(known.map_or((first, last), |known| (known.0.min(first), known.1.max(last))));
}

fn as_call<'e>(expression: &'e Expr, name: &str) -> Option<&'e Call> {
    match &expression.unwrapped().kind {
        ExprKind::Call(call) if call.name == name => Some(call),
        _ => None,
    }
}

/// The axes of its arguments are not those of its result.
fn takes_whole_vectors(call: &Call) -> bool {
    ["dot", "monotonic", "mean", "sum", "ar1"].iter().any(|name| call.name == name)
}

impl Inference<'_, '_> {
    fn declared(&self, id: VariableId) -> syn::Result<Vec<Slot>> {
        let variable = &self.scope.variables[id];
        let known = |axis| Slot { axis: Some(axis), ..Slot::default() };
        let mut slots = variable.field.map(|field| {
            match (field.shape, variable.group, field.marks.headers.len()) {
                (Shape::Constant, ..) => Vec::new(),
                _ if let Some(grid) = variable.grid => self.scope.grid_axes(grid).map(known).into(),
                (Shape::Matrix, _, 0) => vec![known(ROWS), known(Axis::Columns(id))],
                (Shape::Matrix, _, width) => vec![known(ROWS), known(Axis::Range(0, width as i64))],
                (_, Some(group), _) => {
                    Vec::from_iter(self.scope.variables[group].labels.map(Axis::Labels).map(known))
                }
                _ => vec![known(ROWS)],
            }
        });
        for &(statement, target) in &variable.statements {
            let own = self.left_side(statement, target)?;
            let slots = slots.get_or_insert_with(|| vec![Slot::default(); own.len()]);
            let clashes = |(slot, own): (&Slot, &Slot)| {
                slot.axis.is_some() && own.axis.is_some() && slot.axis != own.axis
            };
            let is_bare_field = own.is_empty() && variable.field.is_some();
            if !is_bare_field && (slots.len() != own.len() || slots.iter().zip(&own).any(clashes)) {
                return Err(Mistake::ShapeChanges { name: variable.name.clone() }.at(&target.name));
            }
            for (slot, own) in slots.iter_mut().zip(own) {
                slot.axis = slot.axis.take().or(own.axis);
                own.defined.into_iter().for_each(|span| hull(&mut slot.defined, span));
            }
        }
        Ok(slots.unwrap_or_default())
    }

    fn left_side(&self, statement: &Statement, target: &Indexed) -> syn::Result<Vec<Slot>> {
        let loops: Vec<&Loop> = statement.loops.iter().collect();
        for Loop { counter, .. } in &loops {
            if target
                .indices
                .iter()
                .flatten()
                .filter(|index| index.as_name() == Some(counter))
                .count()
                != 1
            {
                return Err(Mistake::UnusedCounter { name: spelling(counter) }.at(&target.name));
            }
        }
        let mut slots = Vec::new();
        for index in &target.indices {
            slots.push(index.as_ref().map_or(Ok(Slot::default()), |index| {
                let is_simple = index.as_name().is_some()
                    || index.as_integer().is_some_and(|at| (0..1 << 31).contains(&at));
                let slot = self.indexed_by(index, &loops).filter(|_| is_simple);
                slot.map(|slot| Slot { defined: slot.read, read: None, ..slot })
                    .ok_or_else(|| Mistake::LeftIndex.at(index))
            })?);
        }
        // These distributions are of vectors or matrices, whose last axes may go unwritten.
        let (base, modifiers) = statement.right.modifiers();
        let is_column =
            self.scope.id(&target.name).is_some_and(|id| self.scope.variables[id].field.is_some());
        let of_vectors = ["Dirichlet", "MvNormal"].iter().any(|name| as_call(base, name).is_some());
        let ordered = modifiers.iter().find(|modifier| modifier.name == "ordered");
        if let Some(written) = ordered.and_then(|ordered| ordered.argument("count", 0)) {
            let count = written.as_integer().filter(|count| (1..1 << 31).contains(count));
            let count = count.ok_or_else(|| {
                Mistake::Expected { what: "the number of elements", example: ".ordered(6)" }
                    .at(written)
            })?;
            if target.indices.last().is_some_and(Option::is_none) {
                slots.pop();
            }
            slots.push(Slot { axis: Some(Axis::Range(0, count)), ..Slot::default() });
        } else if as_call(base, "Lkj").is_some() {
            let is_square = matches!(&slots[..], [.., first, second] if first.axis == second.axis);
            slots.extend(vec![Slot::default(); if is_square { 0 } else { 2 }]);
        } else if of_vectors && slots.is_empty() && !statement.is_joint && !is_column {
            slots.push(Slot::default());
        }
        Ok(slots)
    }

    fn indexed_by(&self, index: &Expr, loops: &[&Loop]) -> Option<Slot> {
        let column = index.as_name().filter(|name| !timing::is_counter(name, loops));
        Some(match (column.and_then(|name| self.scope.labels(name)), timing::span(index, loops)) {
            (Some(labels), _) => Slot { axis: Some(labels), ..Slot::default() },
            (_, Some((first, Some(last)))) => {
                Slot { read: Some((first.min(last), last)), ..Slot::default() }
            }
            (_, Some((_, None))) => Slot { axis: Some(ROWS), ..Slot::default() },
            (None, None) => return None,
        })
    }

    fn slots_of(&mut self, name: &Ident) -> &mut [Slot] {
        self.scope.id(name).map_or(&mut [], |id| &mut self.slots[id])
    }

    /// A range that its own statements give outranks all but a use by row.
    fn suggest(&mut self, name: &Ident, position: usize, axis: Option<Axis>) {
        let is_open = |slot: &&mut Slot| {
            slot.axis.is_none() && (slot.defined.is_none() || axis == Some(ROWS))
        };
        if let Some(slot) =
            self.slots_of(name).get_mut(position).filter(is_open).filter(|_| axis.is_some())
        {
            slot.axis = axis;
            self.changed = true;
        }
    }

    /// Says that every vector in this expression runs over `axis`.
    fn suggest_vector(&mut self, expression: &Expr, axis: &Option<Axis>) {
        match &expression.kind {
            ExprKind::Read(read) => {
                for position in 0..self.slots_of(&read.name).len() {
                    if read.indices.get(position).is_none_or(Option::is_none) {
                        self.suggest(&read.name, position, axis.clone());
                    }
                }
            }
            ExprKind::Call(call) if takes_whole_vectors(call) => {}
            _ => {
                expression.children().into_iter().for_each(|child| self.suggest_vector(child, axis))
            }
        }
    }

    /// The axis of an expression that is passed whole.
    fn vector_axis(&self, expression: &Expr, lets: usize) -> Option<Axis> {
        match &expression.kind {
            ExprKind::List(items) => Some(Axis::Range(0, items.len() as i64)),
            ExprKind::Call(call) if call.name == "bspline" => {
                Some(Axis::Range(0, call.argument("count", 1)?.as_integer()?.max(1)))
            }
            ExprKind::Call(call) if takes_whole_vectors(call) => None,
            // A list given to a kernel holds the coordinates of its points.
            ExprKind::Call(call)
                if call.arguments.len() > 1
                    && let ExprKind::List(coordinates) = &call.arguments[0].kind =>
            {
                self.vector_axis(&coordinates[0], lets)
            }
            ExprKind::Read(read) => {
                let id = self.scope.id(&read.name)?;
                let variable = &self.scope.variables[id];
                if variable.is_formula() {
                    return self.vector_axis(&variable.statements[0].0.right, lets.checked_sub(1)?);
                }
                let mut open = self.slots[id]
                    .iter()
                    .enumerate()
                    .filter(|&(at, _)| read.indices.get(at).is_none_or(Option::is_none));
                open.next()?.1.axis.clone()
            }
            _ => expression.children().into_iter().find_map(|child| self.vector_axis(child, lets)),
        }
    }

    /// The axis of the coefficients that `dot` pairs with these terms.
    fn term_axis(&self, expression: &Expr, lets: usize) -> Option<Axis> {
        let variable = expression.as_name().and_then(|name| self.scope.id(name));
        match (
            &expression.unwrapped().kind,
            variable.map(|id| (&self.scope.variables[id], &self.slots[id])),
        ) {
            (ExprKind::List(items), _) => {
                Some(Axis::Terms(items.iter().map(Expr::to_string).collect()))
            }
            (_, Some((variable, _))) if variable.is_formula() => {
                self.term_axis(&variable.statements[0].0.right, lets.checked_sub(1)?)
            }
            (_, Some((_, slots))) => slots.last()?.axis.clone(),
            _ => self.vector_axis(expression, lets),
        }
    }

    fn learn(&mut self, statement: &Statement, round: Round) {
        statement.walk(&mut |expression, loops| match &expression.kind {
            ExprKind::Read(read) if round >= Round::Indices => self.learn_from_indices(read, loops),
            ExprKind::Call(call) if round >= Round::Pairings || call.name == "dot" => {
                self.learn_from_call(call, statement, round)
            }
            _ => {}
        });
        if let (true, [target]) = (round >= Round::DefinedRanges, &statement.targets[..]) {
            let whole = target.indices.iter().rposition(Option::is_none);
            whole.into_iter().for_each(|at| {
                self.suggest(&target.name, at, self.vector_axis(&statement.right, MAX_LETS))
            });
        }
    }

    fn learn_from_indices(&mut self, read: &Indexed, loops: &[&Loop]) {
        for (position, index) in read.indices.iter().enumerate() {
            let Some(used) = index.as_ref().and_then(|index| self.indexed_by(index, loops)) else {
                continue;
            };
            self.suggest(&read.name, position, used.axis);
            if let Some((slot, (_, last))) =
                self.slots_of(&read.name).get_mut(position).zip(used.read)
            {
                hull(&mut slot.read, (0, last.max(0)));
            }
        }
    }

    fn learn_from_call(&mut self, call: &Call, statement: &Statement, round: Round) {
        let (scope, target) = (self.scope, &statement.targets[0]);
        let name = call.name.to_string();
        let names: &[&str] = match name.as_str() {
            "dot" => &["terms", "coefficients"],
            "monotonic" => &["column", "steps"],
            _ => &["p"],
        };
        let arguments = names.iter().enumerate().filter_map(|(at, name)| call.argument(name, at));
        match (name.as_str(), &Vec::from_iter(arguments)[..]) {
            ("dot", [a, b]) => {
                let is_due =
                    |axis: &Axis| round >= Round::Pairings || matches!(axis, Axis::Terms(_));
                self.suggest_vector(b, &self.term_axis(a, MAX_LETS).filter(is_due));
                self.suggest_vector(a, &self.term_axis(b, MAX_LETS).filter(is_due));
            }
            ("monotonic", [column, steps]) => {
                let labels =
                    column.as_name().and_then(|name| scope.variables[scope.id(name)?].labels);
                self.suggest_vector(steps, &labels.map(Axis::Steps));
            }
            ("Categorical", [shares]) => self.suggest_vector(shares, &scope.labels(&target.name)),
            ("MvNormal" | "Dirichlet", _) if round >= Round::Vectors => {
                let last = self.slots_of(&target.name).len().wrapping_sub(1);
                let axis = match self.slots_of(&target.name).last().cloned().unwrap_or_default() {
                    _ if statement.is_joint => Some(Axis::Range(0, statement.targets.len() as i64)),
                    Slot { axis: None, .. } => {
                        let mut spread_first = call
                            .named
                            .iter()
                            .map(|named| &named.1)
                            .chain(call.arguments.iter().rev());
                        spread_first.find_map(|argument| self.vector_axis(argument, MAX_LETS))
                    }
                    slot => slot.axis,
                };
                if !statement.is_joint {
                    self.suggest(&target.name, last, axis.clone());
                }
                call.all_arguments().for_each(|argument| self.suggest_vector(argument, &axis));
            }
            _ => {}
        }
    }
}
