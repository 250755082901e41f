//! Turns the sampler's positions into draws of every unknown, each as its own value.

use rand::rngs::ChaCha8Rng;

use crate::density::{Evaluator, LogDensity, ModelDensity, simulate};
use crate::random::pick;

/// In place, on some of one chain's draws.
pub fn complete(density: &mut ModelDensity, draws: &mut [f64], rng: &mut ChaCha8Rng) {
    if !density.dataset.levels.is_empty() {
        draw_summed_out(density, draws, rng);
    }
    constrain(density, draws);
    let (dataset, coordinates) = (&*density.dataset, &*density.coordinates);
    for recipe in dataset.spec.recipes {
        let space = dataset.spec.variables[recipe.variable].space;
        let elements = Evaluator::those_where(dataset, recipe.drawn, space);
        let places = elements
            .into_iter()
            .filter_map(|at| Some((at, coordinates.find(recipe.variable, at)?)));
        fill(density, draws, &[&Vec::from_iter(places)], |evaluator, _, elements| {
            simulate(evaluator, recipe, elements, rng)
        });
    }
}

/// Replaces each coordinate by the value that it stands for.
pub fn constrain(density: &ModelDensity, draws: &mut [f64]) {
    let spec = density.dataset.spec;
    let unknowns =
        Vec::from_iter(spec.unknowns.iter().filter(|unknown| !spec.is_unconstrained(unknown)));
    let places = Vec::from_iter(
        unknowns.iter().map(|unknown| density.coordinates.sampled(unknown.variable)),
    );
    fill(density, draws, &places, |evaluator, which, elements| {
        evaluator.values(unknowns[which].value, elements)
    });
}

/// Computes some lists of elements, all from the draws as they are, and stores each at its coordinate.
fn fill(
    density: &ModelDensity,
    draws: &mut [f64],
    lists: &[&[(usize, usize)]],
    mut compute: impl FnMut(&mut Evaluator, usize, &[usize]) -> Vec<f64>,
) {
    let width = density.coordinates.len();
    for batch in draws.chunks_mut(density.dataset.draws_at_once() * width) {
        let each: Vec<&[f64]> = batch.chunks_exact(width).collect();
        let (mut evaluator, mut computed) = (density.evaluator(&each), Vec::new());
        for (which, list) in lists.iter().enumerate() {
            for some in list.chunks(evaluator.batch()) {
                let elements: Vec<usize> = some.iter().map(|&(element, _)| element).collect();
                computed.push((some, compute(&mut evaluator, which, &elements)));
            }
        }
        let count = each.len();
        for (some, values) in computed {
            for (&(_, coordinate), values) in some.iter().zip(values.chunks_exact(count)) {
                batch
                    .chunks_exact_mut(width)
                    .zip(values)
                    .for_each(|(draw, &value)| draw[coordinate] = value);
            }
        }
    }
}

/// Picks a case for each unit, from the outermost level inwards, by the weights that a gradient
/// leaves behind.
fn draw_summed_out(density: &mut ModelDensity, draws: &mut [f64], rng: &mut ChaCha8Rng) {
    let (dataset, coordinates) = (density.dataset.clone(), density.coordinates.clone());
    let levels = || dataset.spec.levels.iter().zip(&dataset.levels);
    let mut gradient = vec![0.0; coordinates.dimension];
    // For each unit, which of its cases was picked.
    let mut picked = Vec::from_iter(dataset.levels.iter().map(|level| vec![0; level.units.len()]));
    let mut logs = Vec::new();
    for (at, draw) in draws.chunks_exact_mut(coordinates.len()).enumerate() {
        if at == 0 || !gradient.is_empty() {
            density.log_density(&draw[..gradient.len()], &mut gradient);
        }
        for (number, (level, cases)) in levels().enumerate() {
            let weights = level.log_weights.map_or(&[][..], |buffer| density.buffer(buffer));
            for (unit, own) in cases.units.iter().enumerate() {
                let context = level.outer.map_or(0, |(outer, _)| picked[outer][own.outer]);
                picked[number][unit] = context * own.combinations;
                if own.combinations > 1 {
                    logs.splice(.., cases.cases_of(unit, context).map(|case| weights[case]));
                    picked[number][unit] += pick(&mut logs, rng);
                }
            }
            for (place, &id) in level.variables.iter().enumerate() {
                let value = dataset.decoder(id);
                for (unit, coordinate) in coordinates.of(id) {
                    draw[coordinate] = value(cases.state(place, unit, picked[number][unit]));
                }
            }
        }
    }
}
