//! Finds the coordinates at which unknowns have the values that a user gave as a start.

use std::collections::{HashMap, HashSet};

use crate::density::ModelDensity;
use crate::error::shown;
use crate::sampler::no_such_start;
use crate::{Error, Result};

/// Setting one unknown can move another, as in a simplex.
const MAX_SWEEPS: usize = 200;
const MAX_DOUBLINGS: usize = 200;
const HALVINGS: usize = 100;
const TOLERANCE: f64 = 1e-9;

pub fn set(density: &ModelDensity, position: &mut [f64], values: &[(&str, f64)]) -> Result<()> {
    let (dataset, mut places) = (&density.dataset, HashMap::new());
    for unknown in dataset.spec.unknowns {
        for &(element, coordinate) in density.coordinates.sampled(unknown.variable) {
            places.insert(
                dataset.element_name(unknown.variable, element),
                (unknown, element, coordinate),
            );
        }
    }
    // One that is drawn exactly needs no start.
    let listed = density.coordinates.listed(dataset).into_iter();
    let all: HashSet<String> =
        listed.map(|(id, element, _)| dataset.element_name(id, element)).collect();
    if let Some((name, _)) = values.iter().find(|(name, _)| !all.contains(*name)) {
        return Err(no_such_start(name));
    }
    let values =
        Vec::from_iter(values.iter().copied().filter(|(name, _)| places.contains_key(*name)));
    let wanted = Vec::from_iter(values.iter().map(|&(name, value)| (places[name], value)));

    let mut draw = position.to_vec();
    draw.resize(density.coordinates.len(), 0.0);
    let mut unmet = 0;
    for _ in 0..MAX_SWEEPS {
        let mut is_settled = true;
        for (at, &((unknown, element, own), value)) in wanted.iter().enumerate() {
            let value_in =
                |draw: &[f64]| density.evaluator(&[draw]).values(unknown.value, &[element])[0];
            if (value_in(&draw) - value).abs() <= TOLERANCE * value.abs().max(TOLERANCE) {
                continue;
            }
            (is_settled, unmet) = (false, at);
            // An ordered vector's first element may have to make way, if it has no start of its own.
            let first = density.coordinates.sampled(unknown.variable)[0].1;
            let is_free = wanted.iter().all(|((.., other), _)| *other != first);
            for coordinate in [own].into_iter().chain(is_free.then_some(first)) {
                let from = draw[coordinate];
                let mut value_at = |x: f64| {
                    draw[coordinate] = x;
                    value_in(&draw)
                };
                let found = solve(&mut value_at, from, value);
                draw[coordinate] = found.unwrap_or(from);
                if found.is_some() {
                    break;
                }
            }
        }
        if is_settled {
            position.copy_from_slice(&draw[..position.len()]);
            return Ok(());
        }
    }
    let (name, value) = values[unmet];
    Err(Error::Settings(format!(
        "`{name}` cannot start at {}: that is not strictly inside its support, given the other starting values",
        shown(value)
    )))
}

/// Each unknown rises with its own coordinate.
fn solve(value_at: &mut impl FnMut(f64) -> f64, from: f64, value: f64) -> Option<f64> {
    let mut end = |direction: f64| {
        let mut tries =
            (0..MAX_DOUBLINGS).map(|doublings| from + direction * 2f64.powi(doublings as i32));
        tries.find(|&x| direction * (value_at(x) - value) > 0.0)
    };
    let (mut low, mut high) = (end(-1.0)?, end(1.0)?);
    for _ in 0..HALVINGS {
        let middle = low.midpoint(high);
        *if value_at(middle) < value { &mut low } else { &mut high } = middle;
    }
    Some(high)
}
