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
mod unconstrain;

use proc_macro2::TokenStream;

use check::Scope;
use graph::{Graph, Term};
use lower::{Model, Requirement};
use mistake::Mistakes;
use schedule::Schedule;
use unconstrain::Unknown;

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
    match lower::lower(&graph, &scope, &mut mistakes) {
        Some(model) => emit::model(&source, &scope, &compile(&graph, &scope, model)),
        None => {
            TokenStream::from_iter([mistakes.into_compile_errors(), emit::stub(&source, &scope)])
        }
    }
}

/// A model in the runtime's own operations.
struct Compiled<'g> {
    values: Vec<Term<'g>>,
    unknowns: Vec<Unknown<'g>>,
    requirements: Vec<Requirement<'g>>,
    schedule: Schedule<'g>,
}

fn compile<'g>(graph: &'g Graph, scope: &Scope, model: Model<'g>) -> Compiled<'g> {
    let (simplifier, expander) = (optimise::Simplifier::default(), expand::Expander::default());
    let expand = |term| expander.expand(term);

    let target = unconstrain::unconstrain(graph, scope, &model);
    let log_density = optimise::total(&simplifier, &target.terms);
    let mut coordinates: Vec<Term> = target.unknowns.iter().map(|unknown| unknown.free).collect();
    coordinates.sort_by_key(|free| free.variable());
    let derivatives = differentiate::differentiate(&simplifier, log_density, &coordinates);
    let gradient: Vec<_> =
        coordinates.into_iter().zip(derivatives.into_iter().map(expand)).collect();
    let schedule = schedule::schedule(expand(log_density), &gradient, scope.axis_count);

    let unknown = |unknown: Unknown<'g>| Unknown { value: expand(unknown.value), ..unknown };
    let requirement = |requirement: Requirement<'g>| Requirement {
        value: expand(simplifier.simplify(requirement.value)),
        applies: expand(requirement.applies),
        ..requirement
    };
    Compiled {
        values: model.values.into_iter().map(expand).collect(),
        unknowns: target.unknowns.into_iter().map(unknown).collect(),
        requirements: model.requirements.into_iter().map(requirement).collect(),
        schedule,
    }
}
