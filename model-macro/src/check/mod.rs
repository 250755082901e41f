//! Resolves names, and finds what each variable is, what it depends on and what it varies over.

mod axes;
mod order;

use proc_macro2::Ident;
use std::collections::HashMap;

use crate::graph::{Axes, VariableId};
use crate::mistake::{Mistake, Mistakes, nearest};
use crate::syntax::{Body, Field, Shape, Source, Statement, spelling};

pub struct Variable<'s> {
    pub ident: &'s Ident,
    pub name: String,
    pub field: Option<&'s Field>,
    pub statement: Option<&'s Statement>,
    /// The variables on the right of its statement, each with the token that names it.
    pub parents: Vec<(VariableId, &'s Ident)>,
    pub has_children: bool,
    pub axes: Axes,
}

pub struct Scope<'s> {
    /// Fields first, then the other variables as their statements were written.
    pub variables: Vec<Variable<'s>>,
    /// Every variable, after its parents.
    pub order: Vec<VariableId>,
    pub axis_count: usize,
    ids: HashMap<String, VariableId>,
}

pub fn check<'s>(source: &'s Source, mistakes: &mut Mistakes) -> Scope<'s> {
    let mut scope = Scope { variables: vec![], order: vec![], axis_count: 0, ids: HashMap::new() };
    scope.declare(source, mistakes);
    let slips = scope.resolve(source, mistakes);
    // A statement that did not parse may be the one that uses or defines a field.
    let mut misspelt = Vec::new();
    if source.unparsed_names.is_empty() {
        misspelt = scope.check_fields(&slips, mistakes);
        if mistakes.is_empty() && !scope.variables.iter().any(Variable::is_distributed) {
            mistakes.push(Mistake::NoStatements.at(&source.name));
        }
    }
    scope.order = order::parents_first(&scope.variables, mistakes);
    for id in misspelt {
        scope.order.retain(|&other| other != id);
    }
    scope.axis_count = axes::assign(&mut scope.variables, &scope.order, mistakes);
    scope
}

impl Variable<'_> {
    pub fn is_distributed(&self) -> bool {
        matches!(self.statement, Some(Statement { body: Body::Distributed(_), .. }))
    }

    pub fn is_parameter(&self) -> bool {
        self.field.is_none() && self.is_distributed()
    }

    pub fn is_column(&self) -> bool {
        self.field.is_some_and(|field| field.shape != Shape::Constant)
    }

    pub fn has_gaps(&self) -> bool {
        self.field.is_some_and(|field| field.shape == Shape::IncompleteColumn)
    }
}

impl<'s> Scope<'s> {
    pub fn id(&self, name: &Ident) -> Option<VariableId> {
        self.ids.get(&spelling(name)).copied()
    }

    fn add(
        &mut self,
        ident: &'s Ident,
        field: Option<&'s Field>,
        statement: Option<&'s Statement>,
    ) {
        self.ids.insert(spelling(ident), self.variables.len());
        self.variables.push(Variable {
            ident,
            name: spelling(ident),
            field,
            statement,
            parents: Vec::new(),
            has_children: false,
            axes: Axes::default(),
        });
    }

    fn declare(&mut self, source: &'s Source, mistakes: &mut Mistakes) {
        for field in &source.fields {
            if self.id(&field.name).is_some() {
                mistakes
                    .push(Mistake::DefinedTwice { name: spelling(&field.name) }.at(&field.name));
                continue;
            }
            let same_header =
                |other: &&Variable| other.field.is_some_and(|f| f.header == field.header);
            if let Some(other) = self.variables.iter().filter(|v| v.is_column()).find(same_header) {
                let (header, other) = (field.header.clone(), other.name.clone());
                mistakes.push(Mistake::SharedHeader { header, other }.at(&field.name));
            }
            self.add(&field.name, Some(field), None);
        }
        for statement in &source.statements {
            let Some(id) = self.id(&statement.name) else {
                self.add(&statement.name, None, Some(statement));
                continue;
            };
            let variable = &mut self.variables[id];
            let name = variable.name.clone();
            let mistake = match (variable.statement.map(|earlier| &earlier.body), &statement.body) {
                (None, Body::Distributed(_)) => {
                    variable.statement = Some(statement);
                    continue;
                }
                (Some(Body::Distributed(_)), Body::Distributed(_)) => {
                    Mistake::SecondDistribution { name }
                }
                (None | Some(Body::Let { .. }), Body::Let { .. }) => Mistake::DefinedTwice { name },
                _ => Mistake::DistributedLet { name },
            };
            mistakes.push(mistake.at(&statement.name));
            variable.has_children = true;
        }
    }

    /// Returns the names that unknown ones are probably slips for.
    fn resolve(&mut self, source: &'s Source, mistakes: &mut Mistakes) -> Vec<String> {
        let mut slips = Vec::new();
        for statement in &source.statements {
            let mut parents = Vec::new();
            for ident in statement.names_read() {
                if let Some(parent) = self.id(ident) {
                    self.variables[parent].has_children = true;
                    parents.push((parent, ident));
                } else if !source.unparsed_names.contains(ident) {
                    let name = spelling(ident);
                    let nearest = nearest(&name, self.variables.iter().map(|v| v.name.as_str()));
                    let nearest = nearest.map(str::to_owned);
                    slips.extend(nearest.clone());
                    mistakes.push(Mistake::UnknownName { name, nearest }.at(ident));
                }
            }
            let variable = &mut self.variables[self.ids[&spelling(&statement.name)]];
            if variable.statement.is_some_and(|own| std::ptr::eq(own, statement)) {
                variable.parents = parents;
            }
        }
        slips
    }

    /// Returns the would-be parameters that are really misspelt fields.
    fn check_fields(&self, slips: &[String], mistakes: &mut Mistakes) -> Vec<VariableId> {
        let mut misspelt = Vec::new();
        for variable in self.variables.iter().filter(|v| v.statement.is_none()) {
            let name = variable.name.clone();
            let unused = !variable.has_children && !slips.contains(&name);
            let loose_ends = self.variables.iter().filter(|v| v.is_parameter() && !v.has_children);
            let slip =
                nearest(&name, loose_ends.map(|v| v.name.as_str())).map(|slip| self.ids[slip]);
            match slip {
                Some(id) if unused => {
                    let slip = &self.variables[id];
                    mistakes.push(
                        Mistake::MisspeltField { name: slip.name.clone(), field: name }
                            .at(slip.ident),
                    );
                    misspelt.push(id);
                }
                _ if unused => mistakes.push(Mistake::UnusedField { name }.at(variable.ident)),
                _ if variable.has_gaps() => {
                    mistakes.push(Mistake::GapsWithoutDistribution { name }.at(variable.ident));
                }
                _ => {}
            }
        }
        misspelt
    }
}
