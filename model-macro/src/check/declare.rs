//! Gives each name its variable, and finds names that are unknown, repeated or unused.

use proc_macro2::Ident;

use super::{Read, Scope, Timing, Variable, timing};
use crate::graph::VariableId;
use crate::mistake::{Mistake, Mistakes, nearest};
use crate::syntax::{
    Element, Expr, ExprKind, Field, Indexed, Shape, Source, Statement, indicated, spelling,
};

impl<'s> Scope<'s> {
    fn add(&mut self, ident: &'s Ident, field: Option<&'s Field>) -> VariableId {
        self.ids.insert(spelling(ident), self.variables.len());
        self.variables.push(Variable {
            ident,
            name: spelling(ident),
            field,
            statements: Vec::new(),
            reads: Vec::new(),
            is_used: field.is_some_and(|field| field.marks.names_rows),
            axes: Vec::new(),
            rows: None,
            varies_by_row: false,
            labels: None,
            group: None,
            grid: None,
            is_gridded: false,
            indicates: None,
            is_broken: field.is_some_and(|field| !field.has_known_type),
        });
        self.variables.len() - 1
    }

    pub(super) fn declare(&mut self, source: &'s Source, mistakes: &mut Mistakes) {
        for field in &source.fields {
            mistakes.keep(self.declare_field(field));
        }
        for id in 0..self.variables.len() {
            let found = self.find_group(id).and_then(|()| self.find_grid(id));
            self.variables[id].is_broken |= mistakes.keep(found).is_none();
        }
        for indicator in &source.indicators {
            mistakes.keep(self.declare_indicator(indicator));
        }
        for statement in &source.statements {
            for target in &statement.targets {
                let id = self.id(&target.name).unwrap_or_else(|| self.add(&target.name, None));
                let variable = &mut self.variables[id];
                // With one piece lost to a mistake, the others would seem to leave elements out.
                let is_piece = !statement.loops.is_empty()
                    || target.indices.iter().flatten().any(|index| index.as_integer().is_some());
                let is_sized_by_pieces = is_piece && variable.field.is_none();
                variable.is_broken |=
                    is_sized_by_pieces && source.unparsed_names.contains(&target.name);
                match conflict(variable, statement, target) {
                    None => variable.statements.push((statement, target)),
                    Some(mistake) => {
                        variable.is_broken |= is_sized_by_pieces;
                        mistakes.push(mistake.at(&target.name));
                        variable.is_used = true;
                    }
                }
            }
        }
    }

    fn declare_field(&mut self, field: &'s Field) -> syn::Result<()> {
        if self.id(&field.name).is_some() {
            return Err(Mistake::DefinedTwice { name: spelling(&field.name) }.at(&field.name));
        }
        let id = self.add(&field.name, Some(field));
        if field.shape != Shape::Constant && field.element != Element::Real {
            let shared = field
                .marks
                .levels
                .as_ref()
                .map(|name| *self.levels.entry(spelling(name)).or_insert(id));
            let first = shared.unwrap_or(id);
            self.variables[id].labels = Some(first);
            let (own, declared) = (&field.marks.categories, self.categories(first));
            let same_type =
                self.variables[first].field.is_some_and(|first| first.element == field.element);
            if let Some(name) = field
                .marks
                .levels
                .as_ref()
                .filter(|_| !same_type || !(own.is_empty() || own == declared))
            {
                return Err(Mistake::LevelsDisagree { name: spelling(name) }.at(name));
            }
        }
        Ok(())
    }

    fn declare_indicator(&mut self, indicator: &'s Field) -> syn::Result<()> {
        let name = indicated(&indicator.name).unwrap_or_default();
        let (column, id) =
            (self.ids.get(&name).copied(), self.add(&indicator.name, Some(indicator)));
        let (is_broken, can_lack, group, grid) =
            column.map_or((false, false, None, None), |column| {
                let column = &self.variables[column];
                (column.is_broken, column.can_lack(), column.group, column.grid)
            });
        let variable = &mut self.variables[id];
        (variable.indicates, variable.group, variable.is_used) = (column, group, true);
        (variable.grid, variable.is_gridded) = (grid, grid.is_some());
        variable.is_broken = is_broken || !can_lack;
        if is_broken || can_lack {
            return Ok(());
        }
        let incomplete = self.variables.iter().filter(|variable| variable.can_lack());
        let nearest = nearest(&name, incomplete.map(|v| v.name.as_str())).map(str::to_owned);
        Err(Mistake::NeverMissing { name, nearest }.at(&indicator.name))
    }

    fn find_group(&mut self, id: VariableId) -> syn::Result<()> {
        let Some(name) = self.variables[id].field.and_then(|field| field.marks.per.as_ref()) else {
            return Ok(());
        };
        self.variables[id].group = self.grouping(name, id)?;
        Ok(())
    }

    /// The column that a mark on `marked` names for its groups, unless that has a mistake.
    pub(super) fn grouping(
        &mut self,
        name: &Ident,
        marked: VariableId,
    ) -> syn::Result<Option<VariableId>> {
        if self.id(name).is_some_and(|group| self.variables[group].is_broken) {
            self.variables[marked].is_broken = true;
            return Ok(None);
        }
        let names_groups = |&group: &VariableId| {
            let column = &self.variables[group];
            let is_plain = |field: &Field| field.marks.per.is_none() && field.marks.grid.is_none();
            column.labels.is_some() && !column.is_optional() && column.field.is_some_and(is_plain)
        };
        let group = self
            .id(name)
            .filter(names_groups)
            .ok_or_else(|| Mistake::NotAGroup { name: spelling(name) }.at(name))?;
        self.variables[group].is_used = true;
        Ok(Some(group))
    }

    /// Returns the names that unknown ones are probably slips for.
    pub(super) fn resolve(&mut self, source: &'s Source, mistakes: &mut Mistakes) -> Vec<String> {
        let mut slips = Vec::new();
        for statement in &source.statements {
            let left: Vec<&Expr> = statement
                .targets
                .iter()
                .flat_map(|target| target.indices.iter().flatten())
                .collect();
            let lagged = timing::inside(statement, |call| {
                call.argument("x", 0).filter(|_| call.name == "lag").into_iter().collect()
            });
            let totalled = timing::inside(statement, |call| {
                call.all_arguments().filter(|_| call.is_total()).collect()
            });
            let mut visit = |expression: &'s Expr, loops: &[&_]| {
                let ExprKind::Read(read) = &expression.kind else { return };
                if timing::is_counter(&read.name, loops) {
                    return;
                }
                let name = spelling(&read.name);
                let is_left_index = left.iter().any(|index| index.as_name() == Some(&read.name));
                let Some(parent) = self.id(&read.name) else {
                    if name == "row" {
                        self.variables[self.ids[&spelling(&statement.targets[0].name)]]
                            .varies_by_row = true;
                    } else if !self.levels.contains_key(&name) {
                        let nearest =
                            nearest(&name, self.variables.iter().map(|v| v.name.as_str()))
                                .map(str::to_owned);
                        let is_explained = source.unparsed_names.contains(&read.name)
                            || source
                                .fields
                                .iter()
                                .any(|field| field.marks.levels.as_ref() == Some(&read.name));
                        if !is_explained {
                            slips.extend(nearest.clone());
                            let mistake = match nearest {
                                None if is_left_index => Mistake::LeftIndex,
                                nearest => Mistake::UnknownName { name, nearest },
                            };
                            mistakes.push(mistake.at(&read.name));
                        }
                        if is_left_index {
                            self.break_targets(statement);
                        }
                    }
                    return;
                };
                self.variables[parent].is_used = true;
                // A column that indexes the left side stands for its labels, not for its cells.
                if is_left_index {
                    if self.variables[parent].is_broken {
                        self.break_targets(statement);
                    }
                    return;
                }
                let readers = member_reading(statement, read)
                    .map_or(&statement.targets[..], std::slice::from_ref);
                for target in readers {
                    let child = &mut self.variables[self.ids[&spelling(&target.name)]];
                    if child.statements.iter().any(|&(own, _)| std::ptr::eq(own, statement)) {
                        let total = totalled(read);
                        let timing = match timing::of(read, target, loops) {
                            _ if total.is_some() => Timing::Any,
                            Timing::Same if lagged(read).is_some() => Timing::Earlier,
                            timing => timing,
                        };
                        child.reads.push(Read { parent, token: &read.name, timing, total });
                    }
                }
            };
            for index in &left {
                index.walk(&mut statement.loops.iter().collect(), &mut visit);
            }
            statement.walk(&mut visit);
        }
        slips
    }

    /// For a statement whose left side has a mistake that has been reported.
    fn break_targets(&mut self, statement: &Statement) {
        for target in &statement.targets {
            self.variables[self.ids[&spelling(&target.name)]].is_broken = true;
        }
    }

    pub(super) fn check_fields(
        &mut self,
        source: &Source,
        slips: &[String],
        mistakes: &mut Mistakes,
    ) {
        // Only lowering can then tell whether a column is read where it is missing.
        let may_skip_gaps = !source.indicators.is_empty()
            || source.statements.iter().any(|statement| {
                let is_weighted =
                    statement.right.modifiers().1.iter().any(|call| call.name == "weighted");
                !statement.guards.is_empty() || statement.is_censored() || is_weighted
            });
        // A mark with a mistake may be what uses another field.
        let knows_uses = self.variables.iter().all(|v| v.field.is_none() || !v.is_broken);
        for id in 0..self.variables.len() {
            let variable = &self.variables[id];
            if !variable.statements.is_empty() {
                continue;
            }
            let name = variable.name.clone();
            let is_indicated = self.variables.iter().any(|other| other.indicates == Some(id));
            let unused = knows_uses && !variable.is_used && !is_indicated && !slips.contains(&name);
            let loose_ends = self.variables.iter().filter(|v| v.is_parameter() && !v.is_used);
            match nearest(&name, loose_ends.map(|v| v.name.as_str())).map(|slip| self.ids[slip]) {
                Some(slip) if unused => {
                    let slip = &mut self.variables[slip];
                    mistakes.push(
                        Mistake::MisspeltField { name: slip.name.clone(), field: name }
                            .at(slip.ident),
                    );
                    slip.is_broken = true;
                }
                _ if unused => mistakes.push(Mistake::UnusedField { name }.at(variable.ident)),
                _ if variable.is_optional() && !may_skip_gaps => {
                    let element = variable.field.map_or(Element::Real, |field| field.element);
                    mistakes
                        .push(Mistake::GapsWithoutDistribution { name, element }.at(variable.ident))
                }
                _ => {}
            }
        }
    }
}

/// Why a statement cannot join a variable's earlier ones.
fn conflict(variable: &Variable, statement: &Statement, target: &Indexed) -> Option<Mistake> {
    let name = variable.name.clone();
    let is_let = variable.statements.first().map(|(earlier, _)| !earlier.is_distributed());
    // Binding checks that different guards never hold together.
    let guards = |own: &Statement| Vec::from_iter(own.guards.iter().map(Expr::to_string));
    let are_apart = |a: Vec<String>, b: Vec<String>| !a.starts_with(&b) && !b.starts_with(&a);
    let overlaps = variable.statements.iter().any(|&earlier| {
        timing::overlap(earlier, (statement, target))
            && !are_apart(guards(earlier.0), guards(statement))
    });
    match (is_let, statement.is_distributed()) {
        (Some(true), true) | (Some(false), false) => Some(Mistake::DistributedLet { name }),
        (_, false) if overlaps || variable.field.is_some() => Some(Mistake::DefinedTwice { name }),
        _ => overlaps.then_some(Mistake::SecondDistribution { name }),
    }
}

/// The one member of a list left of `~` whose own mean holds this read. One mean may so read another
/// member, as with an instrumental variable: without a cycle, the residuals' Jacobian is 1.
fn member_reading<'s>(statement: &'s Statement, read: &Indexed) -> Option<&'s Indexed> {
    let ExprKind::Call(call) = &statement.right.kind else { return None };
    let ExprKind::List(means) = &call.argument("mean", 0)?.kind else { return None };
    let holds = |mean: &Expr| {
        let mut found = false;
        mean.walk(&mut Vec::new(), &mut |part, _| {
            found |= matches!(&part.kind, ExprKind::Read(own) if std::ptr::eq(own, read));
        });
        found
    };
    statement.targets.get(means.iter().position(holds)?).filter(|_| statement.is_joint)
}
