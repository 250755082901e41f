//! Gives each unknown a coordinate on the whole real line, and writes the density in those.

use crate::check::Scope;
use crate::graph::{Axes, Domain, Graph, Leaf, Op, Rewrite, Term, VariableId};
use crate::lower::distributions::wall;
use crate::lower::{Factor, Model, leaf};

pub struct Target<'g> {
    /// Parents first.
    pub unknowns: Vec<Unknown<'g>>,
    /// The log density is the total of each of these over its axes.
    pub terms: Vec<(Axes, Term<'g>)>,
}

/// A parameter, or all the missing cells of a column.
pub struct Unknown<'g> {
    pub variable: VariableId,
    pub free: Term<'g>,
    /// From the coordinate and the values of its parents.
    pub value: Term<'g>,
    /// The coordinate at which a cell would equal an observed value, to start near those.
    pub free_if_observed: Option<Term<'g>>,
}

pub fn unconstrain<'g>(graph: &'g Graph, scope: &Scope, model: &Model<'g>) -> Target<'g> {
    let informed = informed_by_data(scope);
    let substitution = Rewrite::default();
    let substitute = |term| {
        let reads_unknowns = |term: Term| !matches!(term.op(), Op::Reduce(r, ..) if r.skips_gaps());
        substitution.apply(term, reads_unknowns, |term| term)
    };
    let mut target = Target { unknowns: Vec::new(), terms: Vec::new() };
    for factor in &model.factors {
        let (id, support) = (factor.variable, factor.distribution.support);
        let variable = &scope.variables[id];
        let mut log_density = factor.log_density;
        if model.values[id].moves() {
            let leaf = |kind| leaf(graph, kind, id, variable, support);
            let free = leaf(Leaf::Free);
            let (mut value, log_jacobian) = constrain(free, support);
            let mut free_if_observed = None;
            if variable.has_gaps() {
                let (missing, observed) = (leaf(Leaf::Missing), leaf(Leaf::Observed));
                substitution.set(model.values[id], missing.select(value, observed));
                log_density = log_density + missing.then(log_jacobian);
                free_if_observed = Some(release(observed, support));
            } else {
                if let Some(standard) = standardised(factor, value).filter(|_| !informed[id]) {
                    (value, log_density) = standard;
                }
                substitution.set(model.values[id], substitute(value));
                log_density = log_density + log_jacobian;
            }
            target.unknowns.push(Unknown { variable: id, free, value, free_if_observed });
        }
        target.terms.push((variable.axes.clone(), substitute(log_density)));
    }
    target
}

/// The value at a coordinate, and the log of its derivative.
fn constrain(free: Term, support: Domain) -> (Term, Term) {
    match support {
        Domain::Real => (free, free.number(0.0)),
        Domain::Positive | Domain::NonNegative => (free.exp(), free),
        _ => unreachable!("Lacuna's bug: no transform for an unknown on {support:?}"),
    }
}

fn release(value: Term, support: Domain) -> Term {
    if support == Domain::Real { value } else { value.ln() }
}

/// The value and log density of an unknown that is sampled as the standard member of its family.
/// With no data to pull on it, that is independent of its parents, so no funnel can form.
fn standardised<'g>(factor: &Factor<'g>, draw: Term<'g>) -> Option<(Term<'g>, Term<'g>)> {
    let standard = factor.distribution.standard.as_ref()?;
    let arguments: Vec<Term> = standard.arguments.iter().map(|&value| draw.number(value)).collect();
    let given = factor.arguments.iter().zip(factor.distribution.arguments);
    let log_density = given.fold(
        (factor.distribution.log_density)(draw, &arguments),
        |sum, (&argument, &(_, domain))| sum + wall(argument, domain),
    );
    Some(((standard.rescale)(draw, &factor.arguments), log_density))
}

/// For each variable, whether the distribution of some field depends on it.
fn informed_by_data(scope: &Scope) -> Vec<bool> {
    let mut informed: Vec<bool> = scope.variables.iter().map(|v| v.field.is_some()).collect();
    for &id in scope.order.iter().rev() {
        for &(parent, _) in &scope.variables[id].parents {
            informed[parent] |= informed[id];
        }
    }
    informed
}
