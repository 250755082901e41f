//! The compiler behind Lacuna's `model!`. Depend on the `lacuna` crate, which re-exports it.

mod check;
mod differentiate;
mod emit;
mod expand;
mod graph;
mod lower;
mod mistake;
mod optimise;
mod parse;
mod schedule;
mod syntax;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;

use graph::{Axes, Graph, Term};
use lower::{Bundle, Censoring, Model, Recipe};
use mistake::Mistakes;
use schedule::Schedule;

#[proc_macro]
pub fn model(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    generate(input.into()).into()
}

fn generate(input: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let source = match parse::parse(input, &mut mistakes) {
        Ok(source) => source,
        Err(error) => return error.into_compile_error(),
    };
    let scope = check::check(&source, &mut mistakes);
    let graph = Graph::default();
    match lower::lower(&graph, &source, &scope, &mut mistakes).map(compile) {
        Some((model, schedule)) => emit::model(&source, &scope, &model, &schedule),
        None => {
            TokenStream::from_iter([mistakes.into_compile_errors(), emit::stub(&source, &scope)])
        }
    }
}

/// The model in the runtime's own operations, and the steps that give its density and gradient.
fn compile(mut model: Model) -> (Model, Schedule) {
    let (simplifier, expander) = (optimise::Simplifier::default(), expand::Expander::default());
    let expand = |term| expander.expand(term);

    let log_density = optimise::total(&simplifier, &model.terms, &model.counts);
    let coordinates: Vec<Term> = model.unknowns.iter().map(|unknown| unknown.free).collect();
    let gradient = differentiate::differentiate(&simplifier, log_density, &coordinates);
    let gradient: Vec<_> =
        model.unknowns.iter().copied().zip(gradient.into_iter().map(expand)).collect();
    let stable = |term| expand(simplifier.simplify(term));
    let mut wanted = Vec::new();
    for level in &mut model.levels {
        for array in level.log_weights.iter_mut().chain(&mut level.shares) {
            *array = stable(*array).spread(array.axes());
            wanted.push(*array);
        }
    }
    let schedule = schedule::schedule(expand(log_density), &gradient, &wanted);

    let sums = model.jacobian.iter().map(|&(axes, term)| term.sum_over(axes));
    let jacobian = simplifier.simplify(sums.fold(log_density.number(0.0), |sum, term| sum + term));
    let slopes = differentiate::differentiate(&simplifier, jacobian, &coordinates);
    for (unknown, slope) in model.unknowns.iter_mut().zip(slopes) {
        unknown.jacobian_slope = expand(slope);
    }
    model.jacobian = vec![(Axes::default(), expand(jacobian))];

    for variable in &mut model.variables {
        (variable.value, variable.gaps) = (expand(variable.value), expand(variable.gaps));
    }
    for unknown in &mut model.unknowns {
        (unknown.value, unknown.mask) = (stable(unknown.value), expand(unknown.mask));
        unknown.free_if_observed = unknown.free_if_observed.map(expand);
    }
    // A mean is computed for every cell of every draw.
    model
        .integrals
        .iter_mut()
        .for_each(|each| each.mean = optimise::collected(&simplifier, each.mean));
    let integrals =
        model.integrals.iter_mut().flat_map(|each| [&mut each.mask, &mut each.mean, &mut each.sd]);
    integrals.chain(model.unread.values_mut()).for_each(|term| *term = stable(*term));
    let ends = model
        .discrete
        .iter_mut()
        .flat_map(|discrete| discrete.ends.iter_mut().chain([&mut discrete.mask]));
    let parts =
        model.centrings.iter_mut().flat_map(|each| each.parts.iter_mut().chain([&mut each.covers]));
    let others = ends.chain(parts).chain(model.recipes.iter_mut().flat_map(Recipe::terms));
    let others = others.chain(model.censorings.iter_mut().flat_map(Censoring::terms));
    let others = others.chain(model.bundles.iter_mut().flat_map(Bundle::terms));
    others.for_each(|term| *term = stable(*term));
    model.requirements = model.requirements.into_iter().map(|each| each.map(stable)).collect();
    model.terms.clear();
    (model, schedule)
}
