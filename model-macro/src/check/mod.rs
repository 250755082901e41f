//! Resolves names, and finds what each variable is, what it depends on and what it runs over.

mod declare;
mod grids;
mod kin;
mod order;
mod rows;
mod shapes;
mod timing;

use proc_macro2::Ident;
use std::collections::{BTreeSet, HashMap};

use crate::graph::{Axis, VariableId};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Call, Field, Indexed, Shape, Source, Statement, indicated, spelling};
pub use timing::Timing;

pub struct Variable<'s> {
    pub ident: &'s Ident,
    pub name: String,
    pub field: Option<&'s Field>,
    /// Each defines some of its elements, and names it as this target.
    pub statements: Vec<(&'s Statement, &'s Indexed)>,
    pub reads: Vec<Read<'s>>,
    pub is_used: bool,
    /// What it runs over, in the order of its indices. A formula's are known only once lowered.
    pub axes: Vec<Axis>,
    /// The rows of the columns that it meets.
    pub rows: Option<Axis>,
    /// Whether it differs between rows of one group, as a `#[per]` column does not.
    pub varies_by_row: bool,
    /// For a column that can be an index, the first of those that share its labels.
    pub labels: Option<VariableId>,
    /// For a `#[per]` column, the column of its groups.
    pub group: Option<VariableId>,
    /// The two index columns of any grid among its rows. Each of those is its own `group`.
    pub grid: Option<[VariableId; 2]>,
    /// Whether the labels of those two are its first axes, in place of the rows.
    pub is_gridded: bool,
    /// For `is_missing(x)`, the column x.
    pub indicates: Option<VariableId>,
    /// A mistake in it has been reported.
    pub is_broken: bool,
}

/// A variable on the right of another's statement.
pub struct Read<'s> {
    pub parent: VariableId,
    pub token: &'s Ident,
    pub timing: Timing,
    /// The `mean` or `sum` that it is inside.
    pub total: Option<&'s Call>,
}

#[derive(Default)]
pub struct Scope<'s> {
    /// Fields, then each `is_missing`, then the others as their statements were written.
    pub variables: Vec<Variable<'s>>,
    /// Every variable, after those that it reads without a lag.
    pub order: Vec<VariableId>,
    /// The `let`s, each group after those that it reads. A group's members read one another.
    pub let_groups: Vec<Vec<VariableId>>,
    ids: HashMap<String, VariableId>,
    /// The first column of each `#[levels]`.
    levels: HashMap<String, VariableId>,
}

pub fn check<'s>(source: &'s Source, mistakes: &mut Mistakes) -> Scope<'s> {
    let mut scope = Scope::default();
    scope.declare(source, mistakes);
    let slips = scope.resolve(source, mistakes);
    // A statement that did not parse may be the one that uses or defines a field.
    if source.unparsed_names.is_empty() {
        scope.check_fields(source, &slips, mistakes);
        if mistakes.is_empty() && !scope.variables.iter().any(Variable::is_distributed) {
            mistakes.push(Mistake::NoStatements.at(&source.name));
        }
    }
    order::arrange(&mut scope, mistakes);
    shapes::infer(&mut scope, source, mistakes);
    rows::assign(&mut scope, source, mistakes);
    grids::spread(&mut scope, mistakes);
    scope
}

fn is_custom(statement: &Statement) -> bool {
    statement.family().is_some_and(|name| name == "Custom")
}

impl Variable<'_> {
    pub fn is_distributed(&self) -> bool {
        self.statements.first().is_some_and(|(statement, _)| statement.is_distributed())
    }

    pub fn is_parameter(&self) -> bool {
        self.field.is_none() && self.is_distributed()
    }

    pub fn is_let(&self) -> bool {
        self.field.is_none() && !self.is_distributed()
    }

    /// A `let` without indices, which means the same as its text wherever it is used.
    pub fn is_formula(&self) -> bool {
        self.is_let() && self.statements[0].1.indices.is_empty()
    }

    /// Its place in the user's struct, which `is_missing(x)` lacks.
    pub fn own_field(&self) -> Option<&Field> {
        self.field.filter(|field| indicated(&field.name).is_none())
    }

    pub fn has_rows(&self) -> bool {
        self.field.is_some_and(|field| field.shape != Shape::Constant)
    }

    pub fn is_optional(&self) -> bool {
        self.field.is_some_and(|field| field.shape == Shape::IncompleteColumn)
    }

    /// Whether the data may give no value for a cell. On a grid, whole rows may be absent.
    pub fn can_lack(&self) -> bool {
        self.is_optional() || (self.is_gridded && self.own_field().is_some())
    }

    /// Whether it is a column whose censored cells are unknowns, as they are if anything uses it.
    pub fn has_censored_unknowns(&self) -> bool {
        self.has_rows() && self.is_used && self.statements.iter().any(|own| own.0.is_censored())
    }

    /// Whether it is a column of which some cells may be unknowns.
    pub fn has_gaps(&self) -> bool {
        let can_impute = self.statements.iter().any(|own| !is_custom(own.0));
        (self.can_lack() && can_impute) || self.has_censored_unknowns()
    }

    /// Whether its statements mean to leave out some elements.
    pub fn is_guarded(&self) -> bool {
        self.statements.iter().any(|own| !own.0.guards.is_empty() || is_custom(own.0))
    }
}

impl Scope<'_> {
    pub fn id(&self, name: &Ident) -> Option<VariableId> {
        self.ids.get(&spelling(name)).copied()
    }

    pub fn those(&self, test: impl Fn(&Variable) -> bool) -> BTreeSet<VariableId> {
        (0..self.variables.len()).filter(|&id| test(&self.variables[id])).collect()
    }

    /// The labels that a column, or the name of some `#[levels]`, stands for as an index.
    pub fn labels(&self, name: &Ident) -> Option<Axis> {
        let of_column = self.id(name).map(|id| self.variables[id].labels);
        of_column.unwrap_or_else(|| self.levels.get(&spelling(name)).copied()).map(Axis::Labels)
    }

    /// The declared order of a column's labels, which any column that shares them may give.
    pub fn categories(&self, labels: VariableId) -> &[String] {
        let sharing = self.variables.iter().filter(|variable| variable.labels == Some(labels));
        let mut declared =
            sharing.filter_map(|variable| Some(&variable.field?.marks.categories[..]));
        declared.find(|categories| !categories.is_empty()).unwrap_or_default()
    }

    pub fn describe(&self, axis: &Axis) -> String {
        let name = |id: &VariableId| &self.variables[*id].name;
        match axis {
            Axis::Rows(column) | Axis::Again(column, _) => {
                format!("the rows of `{}`", name(column))
            }
            Axis::Labels(column) => format!("the labels of `{}`", name(column)),
            Axis::Steps(column) => format!("the steps between the labels of `{}`", name(column)),
            Axis::Columns(matrix) => format!("the columns of `{}`", name(matrix)),
            Axis::Range(start, end) => format!("{start}..{end}"),
            Axis::Terms(terms) => format!("the terms [{}]", terms.join(", ")),
            Axis::Twin(axis) => format!("{}, a second time", self.describe(axis)),
            Axis::Inner(_, axis) => self.describe(axis),
            Axis::Bundled(_) => "the vectors of an MvNormal".into(),
            Axis::States(..) => "the variables of a recursion".into(),
            Axis::Contexts(_) | Axis::Cases(_) => "the values of discrete unknowns".into(),
        }
    }
}
