//! Chooses how far to non-centre each unknown that has a location and an unknown scale.
//!
//! If its data carry information I and its scale is s, a normal unknown's conditional posterior
//! moves with the location by the share 1 / (1 + s² I), and its sd goes as s to that power. With
//! that share as its weight, its coordinate is nearly independent of both.

use crate::density::spec::{Centring, Leaf};
use crate::density::{Evaluator, ModelDensity};
use crate::math::{mean, variance};
use crate::sampler::Window;

/// A weight that many elements share is judged on this many.
const MAX_JUDGES: usize = 64;
/// Less of a change in every weight is not worth new coordinates.
const LEAST_CHANGE: f64 = 0.05;
/// A weight this near to an end is taken there, which holds however far the scale goes.
const SNAP: f64 = 0.03;
/// A funnel does its harm in the neck, so weights suit a log scale this many sds below its mean.
const LOW_SDS: f64 = 2.0;

/// An element, its coordinate, and the offset of its weight.
type Member = (usize, usize, usize);

/// A centred parameter's density has no top, and a climb from the start would run down its funnel.
pub fn start_non_centred(density: &mut ModelDensity) {
    let spec = density.dataset.spec;
    for centring in spec
        .centrings
        .iter()
        .filter(|centring| spec.variables[centring.variable].column().is_none())
    {
        let changes = vec![1.0 - centring.initial; density.dataset.size(centring.shared)];
        density.tune(Leaf::Weight, centring.variable, changes);
    }
}

/// Rewrites the window's positions in the new coordinates. Gives the largest change in a weight.
pub fn recentre(density: &mut ModelDensity, window: &mut Window) -> f64 {
    let mut largest: f64 = 0.0;
    for centring in density.dataset.spec.centrings {
        let members = members(density, centring);
        let tuned =
            |leaf| density.tuned(leaf, centring.variable, density.dataset.size(centring.shared));
        let (mut changes, mut pivots) = (tuned(Leaf::Weight), tuned(Leaf::Pivot));
        let chosen = choose(density, centring, &members, window, (&changes, &pivots));
        let change = |(at, chosen): (usize, &Option<[f64; 2]>)| {
            chosen.map_or(0.0, |[weight, _]| (weight - centring.initial - changes[at]).abs())
        };
        let change = chosen.iter().enumerate().map(change).fold(0.0, f64::max);
        if change < LEAST_CHANGE {
            continue;
        }
        for (at, chosen) in chosen.into_iter().enumerate() {
            if let Some([weight, ln_scale]) = chosen {
                (changes[at], pivots[at]) = (weight - centring.initial, weight * ln_scale);
            }
        }
        let mut moved = window.positions.clone();
        let dimension = window.dimension;
        for_parts(
            density,
            centring,
            &members,
            window,
            |&(_, coordinate, at), [location, deviation, ln_scale]| {
                let weight = centring.initial + changes[at];
                for (draw, position) in moved.chunks_exact_mut(dimension).enumerate() {
                    position[coordinate] = deviation[draw]
                        * (pivots[at] - weight * ln_scale[draw]).exp()
                        + (1.0 - weight) * location[draw];
                }
            },
        );
        if moved.iter().all(|coordinate| coordinate.is_finite()) {
            density.tune(Leaf::Weight, centring.variable, changes);
            density.tune(Leaf::Pivot, centring.variable, pivots);
            (window.positions, largest) = (moved, largest.max(change));
        }
    }
    largest
}

fn members(density: &ModelDensity, centring: &Centring) -> Vec<Member> {
    let space = density.dataset.spec.variables[centring.variable].space;
    let [covers, offsets] = [centring.covers, centring.offsets]
        .map(|id| Evaluator::new(&density.dataset, None).all(id, space));
    let covered = density
        .coordinates
        .sampled(centring.variable)
        .iter()
        .filter(|&&(element, _)| covers[element] != 0.0);
    covered.map(|&(element, coordinate)| (element, coordinate, offsets[element] as usize)).collect()
}

/// Gives `visit` each member's location, deviation and log scale in every draw of the window.
fn for_parts(
    density: &ModelDensity,
    centring: &Centring,
    members: &[Member],
    window: &Window,
    mut visit: impl FnMut(&Member, [&[f64]; 3]),
) {
    let draws = Vec::from_iter(window.positions.chunks_exact(window.dimension));
    let mut evaluator = density.evaluator(&draws);
    for some in members.chunks(evaluator.batch()) {
        let elements = Vec::from_iter(some.iter().map(|member| member.0));
        let parts = centring.parts.map(|id| evaluator.values(id, &elements));
        for (at, member) in some.iter().enumerate() {
            visit(member, parts.each_ref().map(|part| &part[at * draws.len()..][..draws.len()]));
        }
    }
}

/// Each weight, with the typical log scale of its members, unless they showed nothing.
fn choose(
    density: &ModelDensity,
    centring: &Centring,
    members: &[Member],
    window: &Window,
    (changes, pivots): (&[f64], &[f64]),
) -> Vec<Option<[f64; 2]>> {
    let stride = if changes.len() == 1 { members.len().div_ceil(MAX_JUDGES).max(1) } else { 1 };
    let judges = Vec::from_iter(members.iter().copied().step_by(stride));
    let mut totals = vec![[0.0; 3]; changes.len()];
    for_parts(density, centring, &judges, window, |&(_, coordinate, at), [.., ln_scale]| {
        let [positions, slopes] = window.column(coordinate);
        // For a normal this is its precision, from any few draws.
        let precision = (variance(&slopes) / variance(&positions)).sqrt();
        let (weight, typical) = (centring.initial + changes[at], mean(ln_scale));
        let (mut from_prior, mut stretch) = (0.0, 0.0);
        for ln_scale in ln_scale {
            let ln_ratio = weight * ln_scale - pivots[at];
            from_prior += centring.information * (2.0 * (ln_ratio - ln_scale)).exp();
            stretch += (2.0 * (ln_ratio - typical)).exp();
        }
        let from_data = (precision * ln_scale.len() as f64 - from_prior) / stretch;
        if from_data.is_finite() {
            let low = (-LOW_SDS * variance(ln_scale).sqrt()).exp();
            let share =
                centring.information / (centring.information + from_data.max(0.0) * low * low);
            totals[at] = [totals[at][0] + share, totals[at][1] + typical, totals[at][2] + 1.0];
        }
    });
    let snapped =
        |weight: f64| if (weight - weight.round()).abs() < SNAP { weight.round() } else { weight };
    totals
        .into_iter()
        .map(|[shares, scales, count]| {
            (count > 0.0).then(|| [snapped(shares / count), scales / count])
        })
        .collect()
}
