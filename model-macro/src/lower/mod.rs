//! Turns checked statements into the graph: the model as written, before any optimisation.

pub mod distributions;
mod expression;
mod functions;
mod requirements;

use crate::check::{Scope, Variable};
use crate::graph::{Bounds, Domain, Graph, Leaf, Stage, Tags, Term, VariableId};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Body, Call, Element, Statement};
use distributions::{DISTRIBUTIONS, Distribution};
use expression::Lowering;
pub use requirements::Requirement;

pub struct Model<'g> {
    /// Of each variable: a leaf, or a `let`'s formula.
    pub values: Vec<Term<'g>>,
    /// Parents first. The joint density is their product.
    pub factors: Vec<Factor<'g>>,
    pub requirements: Vec<Requirement<'g>>,
}

/// A `~` statement: one term of the log density for each element of its variable's axes.
pub struct Factor<'g> {
    pub variable: VariableId,
    pub distribution: &'static Distribution,
    pub arguments: Vec<Term<'g>>,
    pub log_density: Term<'g>,
}

/// Gives a model only if no mistake was found, here or before.
pub fn lower<'g>(graph: &'g Graph, scope: &Scope, mistakes: &mut Mistakes) -> Option<Model<'g>> {
    let values = vec![None; scope.variables.len()];
    let mut lowering = Lowering { graph, scope, mistakes, values, requirements: Vec::new() };
    let mut factors = Vec::new();
    for &id in &scope.order {
        let variable = &scope.variables[id];
        lowering.values[id] = match variable.statement {
            None => Some(leaf(graph, Leaf::Value, id, variable, Domain::Real)),
            Some(Statement { body: Body::Let { link, value }, .. }) => {
                lowering.definition(link.as_ref(), value)
            }
            Some(statement @ Statement { body: Body::Distributed(call), .. }) => {
                lowering.distribution(statement, call, variable).map(|distribution| {
                    let value = leaf(graph, Leaf::Value, id, variable, distribution.support);
                    factors.extend(lowering.factor(id, value, distribution, statement, call));
                    value
                })
            }
        };
    }
    let Lowering { values, mut requirements, .. } = lowering;
    let values: Vec<Term> =
        values.into_iter().collect::<Option<_>>().filter(|_| mistakes.is_empty())?;

    let results = scope.variables.iter().zip(&values).filter(|(v, _)| !v.has_children);
    let arguments = factors.iter().flat_map(|factor| factor.arguments.iter().copied());
    requirements::restrict_to_use(
        &mut requirements,
        arguments.chain(results.map(|(_, &v)| v)).collect(),
    );
    Some(Model { values, factors, requirements })
}

/// One of the leaves that stand for a field or a parameter with this support.
pub fn leaf<'g>(
    graph: &'g Graph,
    leaf: Leaf,
    id: VariableId,
    variable: &Variable,
    support: Domain,
) -> Term<'g> {
    let stage = match leaf {
        Leaf::Observed | Leaf::Missing => Stage::Data,
        _ if variable.is_parameter() => Stage::Parameters,
        _ if variable.has_gaps() => Stage::Cells,
        _ => Stage::Data,
    };
    let bounds = match (leaf, variable.field.map(|field| field.element), support) {
        (Leaf::Free, ..) => Bounds::default(),
        (Leaf::Missing, ..) | (_, Some(Element::Flag), _) => Bounds::FLAG,
        // Only an observation can lie on the edge of a support.
        (_, _, Domain::Positive) | (_, None, Domain::NonNegative) => Bounds::POSITIVE,
        (_, Some(Element::Count), _) | (_, _, Domain::NonNegative) => Bounds::NON_NEGATIVE,
        _ => Bounds::default(),
    };
    graph.leaf(leaf, id, &variable.name, Tags { axes: variable.axes.clone(), stage, bounds })
}

impl<'g> Lowering<'g, '_> {
    fn distribution(
        &mut self,
        statement: &Statement,
        call: &Call,
        variable: &Variable,
    ) -> Option<&'static Distribution> {
        let distribution = self.look_up(
            "distribution",
            &call.name,
            DISTRIBUTIONS,
            |d| d.name,
            distributions::HABITS,
        )?;
        let (name, needed) = (variable.name.clone(), distribution.element);
        let mistake = match variable.field.map(|field| field.element) {
            None if needed != Element::Real => Mistake::DiscreteParameter { name, needed },
            Some(found) if !distribution.produces(found) => {
                Mistake::WrongElement { name, found, distribution: distribution.name, needed }
            }
            _ => return Some(distribution),
        };
        self.mistakes.push(mistake.at(&statement.name));
        None
    }

    fn factor(
        &mut self,
        variable: VariableId,
        value: Term<'g>,
        distribution: &'static Distribution,
        statement: &Statement,
        call: &Call,
    ) -> Option<Factor<'g>> {
        let (names, domains): (Vec<&str>, Vec<Domain>) =
            distribution.arguments.iter().copied().unzip();
        let arguments = self.arguments(call, &names)?;
        for (((&argument, written), name), domain) in
            arguments.iter().zip(&call.arguments).zip(names).zip(domains)
        {
            let role = format!("the {name} of {}", distribution.name);
            self.require(argument, written, domain, role, statement, None);
        }
        let log_density = (distribution.log_density)(value, &arguments);
        if self.scope.variables[variable].field.is_some() {
            let context = statement.to_string();
            let role = format!("a value from {}", distribution.name);
            self.requirements.push(Requirement::new(
                value,
                distribution.support,
                role,
                context.clone(),
            ));
            self.requirements.push(Requirement::new(
                log_density,
                Domain::Real,
                "the log density".into(),
                context,
            ));
        }
        Some(Factor { variable, distribution, arguments, log_density })
    }
}
