//! Tests of the compiler's stages, on models given as text.

mod fuzz;
mod generator;
mod random_models;
mod stages;
mod twin;

use crate::check::{Scope, check};
use crate::graph::Graph;
use crate::lower::{Model, lower};
use crate::mistake::Mistakes;
use crate::parse::parse;

/// Runs `test` on the lowered model, unless the text has a mistake.
fn lowered<T>(
    text: &str,
    test: impl for<'g> FnOnce(&'g Graph, &Scope, Model<'g>) -> T,
) -> Option<T> {
    let mut mistakes = Mistakes::default();
    let source = parse(text.parse().unwrap(), &mut mistakes).unwrap();
    let (scope, graph) = (check(&source, &mut mistakes), Graph::default());
    lower(&graph, &source, &scope, &mut mistakes).map(|model| test(&graph, &scope, model))
}
