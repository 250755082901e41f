//! Finds the coordinates at which unknowns have the values that a user gave as a start.

use std::collections::HashMap;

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
                (unknown.value, element, coordinate),
            );
        }
    }
    let place = |&(name, value): &(&str, f64)| {
        Ok((*places.get(name).ok_or_else(|| no_such_start(name))?, value))
    };
    let wanted: Vec<_> = values.iter().map(place).collect::<Result<_>>()?;

    let mut draw = position.to_vec();
    draw.resize(density.coordinates.len(), 0.0);
    let mut unmet = 0;
    for _ in 0..MAX_SWEEPS {
        let mut is_settled = true;
        for (at, &((node, element, coordinate), value)) in wanted.iter().enumerate() {
            let from = draw[coordinate];
            let mut value_at = |x: f64| {
                draw[coordinate] = x;
                density.evaluator(&[&draw]).values(node, &[element])[0]
            };
            let is_met = (value_at(from) - value).abs() <= TOLERANCE * value.abs().max(TOLERANCE);
            if !is_met {
                (draw[coordinate], is_settled, unmet) =
                    (solve(&mut value_at, from, value).unwrap_or(from), false, at);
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
