//! Turns checked statements into the graph: the model as written, before any optimisation.

pub mod distributions;
mod expression;
mod functions;
mod requirements;

use crate::check::{Scope, Variable};
use crate::graph::{Bounds, Domain, Graph, Leaf, Stage, Tags, Term, VariableId};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Body, Call, Element, Field, Statement};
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
        let value = match variable.statement {
            None => Some(leaf(graph, Leaf::Value, id, variable, Domain::Real)),
            Some(Statement { body: Body::Let { link, value }, .. }) => {
                lowering.definition(link.as_ref(), value)
            }
            Some(statement @ Statement { body: Body::Distributed(call), .. }) => {
                let arguments = lowering.arguments(call);
                lowering.distribution(statement, call, variable).map(|distribution| {
                    let value = leaf(graph, Leaf::Value, id, variable, distribution.support);
                    if let Some(arguments) =
                        lowering.checked(arguments, distribution, statement, call)
                    {
                        let log_density = (distribution.log_density)(value, &arguments);
                        let factor = Factor { variable: id, distribution, arguments, log_density };
                        lowering.require_possible(value, &factor, statement);
                        factors.push(factor);
                    }
                    value
                })
            }
        };
        lowering.values[id] =
            value.filter(|_| variable.field.is_none_or(|field| field.has_known_type));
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
        let mistake = match variable.field {
            None if needed != Element::Real => Mistake::DiscreteParameter { name, needed },
            Some(&Field { element: found, has_known_type: true, .. })
                if !distribution.produces(found) =>
            {
                Mistake::WrongElement { name, found, distribution: distribution.name, needed }
            }
            _ => return Some(distribution),
        };
        self.mistakes.push(mistake.at(&statement.name));
        None
    }

    /// A distribution's arguments, if there are the right number and each can be in its domain.
    fn checked(
        &mut self,
        arguments: Vec<Option<Term<'g>>>,
        distribution: &Distribution,
        statement: &Statement,
        call: &Call,
    ) -> Option<Vec<Term<'g>>> {
        self.count_arguments(call, distribution.arguments.iter().map(|&(name, _)| name).collect())?;
        let written = call.arguments.iter().zip(distribution.arguments);
        for (argument, (written, &(name, domain))) in arguments.iter().zip(written) {
            let role = format!("the {name} of {}", distribution.name);
            argument.and_then(|value| self.require(value, written, domain, role, statement, None));
        }
        arguments.into_iter().collect()
    }

    /// An observation must be in the support, and have a density above zero somewhere.
    fn require_possible(&mut self, value: Term<'g>, factor: &Factor<'g>, statement: &Statement) {
        if self.scope.variables[factor.variable].field.is_some() {
            let Distribution { name, support, .. } = *factor.distribution;
            self.requirements.extend([
                Requirement::new(
                    value,
                    support,
                    format!("a value from {name}"),
                    statement.to_string(),
                ),
                Requirement::new(
                    factor.log_density,
                    Domain::Real,
                    "the log density".into(),
                    statement.to_string(),
                ),
            ]);
        }
    }
}
