//! Finds which rows each variable has: columns that meet in a statement share theirs.

use super::{Scope, Variable};
use crate::graph::{Axis, VariableId};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::Source;

fn runs_over_rows(variable: &Variable) -> bool {
    variable.is_gridded || variable.axes.iter().any(|axis| matches!(axis, Axis::Rows(_)))
}

/// What it reads element by element, and not through a total.
fn met<'v>(variable: &'v Variable) -> impl Iterator<Item = VariableId> + 'v {
    variable.reads.iter().filter(|read| read.total.is_none()).map(|read| read.parent)
}

fn names_rows(variable: &Variable) -> bool {
    variable.field.is_some_and(|field| field.marks.names_rows)
}

/// Sets of variables, each known by its first.
struct Sets(Vec<VariableId>);

impl Sets {
    fn first(&self, mut id: VariableId) -> VariableId {
        while self.0[id] != id {
            id = self.0[id];
        }
        id
    }

    fn join(&mut self, a: VariableId, b: VariableId) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }
}

pub fn assign(scope: &mut Scope, source: &Source, mistakes: &mut Mistakes) {
    let mut has_rows: Vec<bool> =
        scope.variables.iter().map(|v| v.has_rows() || runs_over_rows(v)).collect();
    for variable in &mut scope.variables {
        variable.varies_by_row =
            runs_over_rows(variable) || (variable.is_formula() && variable.varies_by_row);
    }
    for &id in scope.let_groups.iter().flat_map(|group| group.iter().chain(group)) {
        if scope.variables[id].is_formula() {
            let parents = Vec::from_iter(met(&scope.variables[id]));
            has_rows[id] =
                scope.variables[id].varies_by_row || parents.iter().any(|&parent| has_rows[parent]);
            scope.variables[id].varies_by_row |=
                parents.iter().any(|&parent| scope.variables[parent].varies_by_row);
        }
    }

    let mut sets = Sets((0..scope.variables.len()).collect());
    for (id, variable) in scope.variables.iter().enumerate() {
        let marked = variable.group.into_iter().chain(variable.grid.into_iter().flatten());
        let others = met(variable).chain(marked).chain(variable.indicates);
        others.filter(|&other| has_rows[other]).for_each(|other| sets.join(id, other));
        let totalled = variable.reads.iter().filter(|read| has_rows[read.parent]);
        let totalled = Vec::from_iter(totalled.filter_map(|read| Some((read.total?, read.parent))));
        for &[(call, first), (next, second)] in totalled.array_windows() {
            if std::ptr::eq(call, next) {
                sets.join(first, second);
            }
        }
    }
    for statement in source.statements.iter().filter(|statement| statement.is_joint) {
        let members: Vec<_> =
            statement.targets.iter().filter_map(|target| scope.id(&target.name)).collect();
        members.iter().filter(|&&id| has_rows[id]).for_each(|&id| sets.join(members[0], id));
    }
    join_loose_ends(scope, &mut sets);

    let columns = scope.those(|variable| variable.has_rows());
    for id in 0..scope.variables.len() {
        let rows = columns
            .iter()
            .copied()
            .find(|&column| sets.first(column) == sets.first(id))
            .map(Axis::Rows);
        let variable = &mut scope.variables[id];
        if runs_over_rows(variable)
            && rows.is_none()
            && !std::mem::replace(&mut variable.is_broken, true)
        {
            mistakes.push(Mistake::AxisUnknown { name: variable.name.clone() }.at(variable.ident));
        }
        for at in 0..variable.axes.len() {
            if let (Axis::Rows(_), Some(rows)) = (&variable.axes[at], &rows) {
                variable.axes[at] = rows.clone();
            }
            while variable.axes[..at].contains(&variable.axes[at]) {
                variable.axes[at] = variable.axes[at].twin();
            }
        }
        variable.rows = rows;
    }

    let mut named = Vec::new();
    for variable in scope.variables.iter().filter(|v| names_rows(v) && !v.is_broken) {
        if named.contains(&&variable.rows) {
            mistakes.push(Mistake::GivenTwice { what: "`#[label]`".into() }.at(variable.ident));
        }
        named.push(&variable.rows);
    }
}

/// Where the model has only one set of rows, what meets no column can mean no other. Nor can a
/// `#[label]`, which otherwise names the rows of the first column.
fn join_loose_ends(scope: &Scope, sets: &mut Sets) {
    let ids = 0..scope.variables.len();
    let columns: Vec<_> = ids
        .clone()
        .filter(|&id| scope.variables[id].has_rows() && !names_rows(&scope.variables[id]))
        .collect();
    let Some(&first) = columns.first() else { return };
    let is_alone = columns.iter().all(|&column| sets.first(column) == sets.first(first));
    for id in ids {
        let meets_data = columns.iter().any(|&column| sets.first(column) == sets.first(id));
        if !meets_data && (is_alone || names_rows(&scope.variables[id])) {
            sets.join(id, first);
        }
    }
}
