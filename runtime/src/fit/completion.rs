//! Turns the sampler's positions into draws of every unknown, each as its own value.

use rand::SeedableRng;
use rand::rngs::{ChaCha8Rng, Xoshiro256PlusPlus};
use rand_distr::{Distribution, StandardNormal};

use crate::density::spec::{Joint, Member, MvNormal};
use crate::density::{Evaluator, LogDensity, ModelDensity, draw_given_others, simulate};
use crate::random::pick;

/// Elements, each with its coordinate.
type Places = [(usize, usize)];

/// In place, on some of one chain's draws.
pub fn complete(density: &mut ModelDensity, draws: &mut [f64], rng: &mut ChaCha8Rng) {
    if !density.dataset.levels.is_empty() {
        draw_summed_out(density, draws, rng);
    }
    draw_integrated(density, draws, rng);
    constrain(density, draws);
    for (recipe, places) in &density.replay.recipes {
        let recipe = &density.dataset.spec.recipes[*recipe];
        if let Joint::MvNormal(normal @ MvNormal { member: Member::Along(axis), .. }) =
            &recipe.joint
        {
            let mut rng = quick(rng);
            fill(density, draws, (&[places], Some(places.len())), |evaluator, _, elements| {
                draw_given_others(evaluator, (recipe, normal, *axis), elements, &mut rng)
            });
        } else {
            fill(density, draws, (&[places], None), |evaluator, _, elements| {
                simulate(evaluator, recipe, elements, rng)
            });
        }
    }
}

/// There can be many millions of normals to draw, and this generator is several times quicker.
fn quick(rng: &mut ChaCha8Rng) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::from_rng(rng)
}

/// Their coordinates, as if the sampler had moved them too.
fn draw_integrated(density: &ModelDensity, draws: &mut [f64], rng: &mut ChaCha8Rng) {
    let mut rng = quick(rng);
    for (integral, places) in density.dataset.spec.integrals.iter().zip(&density.replay.integrals) {
        fill(density, draws, (&[places], None), |evaluator, _, elements| {
            let [mut values, sds] =
                [integral.mean, integral.sd].map(|id| evaluator.values(id, elements));
            let noise = StandardNormal.sample_iter(&mut rng);
            values
                .iter_mut()
                .zip(sds)
                .zip(noise)
                .for_each(|((value, sd), z): (_, f64)| *value += sd * z);
            values
        });
    }
}

/// Replaces each coordinate by the value that it stands for.
pub fn constrain(density: &ModelDensity, draws: &mut [f64]) {
    let spec = density.dataset.spec;
    let sampled = spec
        .unknowns
        .iter()
        .map(|unknown| (unknown.variable, density.coordinates.sampled(unknown.variable)));
    let integrated = spec
        .integrals
        .iter()
        .map(|integral| integral.variable)
        .zip(density.replay.integrals.iter().map(Vec::as_slice));
    let with_value = |(id, places)| {
        let unknown = spec.unknowns.iter().find(|unknown| unknown.variable == id)?;
        (!spec.is_unconstrained(unknown)).then_some((unknown.value, places))
    };
    let (values, places): (Vec<_>, Vec<_>) =
        sampled.chain(integrated).filter_map(with_value).unzip();
    fill(density, draws, (&places, None), |evaluator, which, elements| {
        evaluator.values(values[which], elements)
    });
}

/// Computes some lists of elements, all from the draws as they are, and stores each at its coordinate.
/// It takes them in convenient batches, unless it is told how many belong together.
fn fill(
    density: &ModelDensity,
    draws: &mut [f64],
    (lists, at_once): (&[&Places], Option<usize>),
    mut compute: impl FnMut(&mut Evaluator, usize, &[usize]) -> Vec<f64>,
) {
    let width = density.coordinates.len();
    if lists.iter().all(|list| list.is_empty()) {
        return;
    }
    for batch in draws.chunks_mut(density.dataset.draws_at_once() * width) {
        let each: Vec<&[f64]> = batch.chunks_exact(width).collect();
        let (mut evaluator, mut computed) = (density.evaluator(&each), Vec::new());
        for (which, list) in lists.iter().enumerate() {
            for some in list.chunks(at_once.unwrap_or(evaluator.batch())) {
                let elements: Vec<usize> = some.iter().map(|&(element, _)| element).collect();
                computed.push((some, compute(&mut evaluator, which, &elements)));
            }
        }
        let count = each.len();
        for (some, values) in computed {
            for (at, draw) in batch.chunks_exact_mut(width).enumerate() {
                for (&(_, coordinate), own) in some.iter().zip(values.chunks_exact(count)) {
                    draw[coordinate] = own[at];
                }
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
