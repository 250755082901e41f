//! Where a chain starts: at random, so that R-hat can tell if the chains have met, but not so far
//! out that no step can be taken.

use rand::{RngExt, rngs::ChaCha8Rng};

use super::hamiltonian::{Hamiltonian, Point};
use crate::{Error, Result};

const ATTEMPTS: usize = 100;
const MAX_CLIMB: usize = 200;
/// How far below the best log density found a start may lie, for each coordinate. The draws lie
/// about a half below. A wide margin keeps starts apart, and out of the neck of a funnel.
const MARGIN: f64 = 20.0;

const FIRST_STRIDE: f64 = 0.1;
const GROWTH: f64 = 1.5;

/// The first point on a climb from a random one that is not absurdly improbable. A random slope
/// on a column of years or incomes is, and warm-up does not recover from that.
pub fn find(hamiltonian: &mut Hamiltonian, warmup: usize, rng: &mut ChaCha8Rng) -> Result<Point> {
    let origin = random_point(hamiltonian, rng)?;
    let mut scout = Climb::from(&origin);
    let heights = (0..warmup.min(MAX_CLIMB)).map(|_| scout.step(hamiltonian));
    let high_enough =
        heights.fold(origin.log_density, f64::max) - MARGIN * hamiltonian.dimension as f64;

    // Climbing again costs less than keeping every point of the first climb.
    let mut climb = Climb::from(&origin);
    for _ in 0..MAX_CLIMB {
        if climb.point.log_density >= high_enough {
            break;
        }
        climb.step(hamiltonian);
    }
    Ok(climb.point)
}

/// Every other attempt looks nearer to zero, where a slope on a large column does not overflow.
fn random_point(hamiltonian: &mut Hamiltonian, rng: &mut ChaCha8Rng) -> Result<Point> {
    let (mut point, dimension) = (hamiltonian.new_point(), hamiltonian.dimension);
    for attempt in 0..ATTEMPTS {
        let radius = if attempt % 2 == 0 { 2.0 } else { 0.5f64.powi(attempt as i32 / 2) };
        point.position[..dimension].fill_with(|| radius * rng.random_range(-1.0..1.0));
        hamiltonian.target.place(&mut point.position[..dimension]);
        hamiltonian.evaluate(&mut point);
        if is_usable(&point) {
            return Ok(point);
        }
    }
    Err(Error::NoStart { position: point.position[..dimension].to_vec() })
}

fn is_usable(point: &Point) -> bool {
    point.log_density.is_finite() && point.gradient.iter().all(|slope| slope.is_finite())
}

/// Rprop (Riedmiller and Braun 1993). It uses only the gradient's signs, and each coordinate finds
/// its own stride, so units do not matter and neither does a gradient of 1e200.
struct Climb {
    point: Point,
    trial: Point,
    strides: Vec<f64>,
}

impl From<&Point> for Climb {
    fn from(origin: &Point) -> Self {
        Self {
            point: origin.clone(),
            trial: origin.clone(),
            strides: vec![FIRST_STRIDE; origin.position.len()],
        }
    }
}

impl Climb {
    /// Returns the log density reached.
    fn step(&mut self, hamiltonian: &mut Hamiltonian) -> f64 {
        let Self { point, trial, strides } = self;
        for (at, stride) in strides[..hamiltonian.dimension].iter().enumerate() {
            trial.position[at] = point.position[at] + stride.copysign(point.gradient[at]);
        }
        hamiltonian.evaluate(trial);
        if !is_usable(trial) {
            strides.iter_mut().for_each(|stride| *stride /= 2.0);
            return point.log_density;
        }
        for ((stride, before), after) in
            strides.iter_mut().zip(point.gradient.iter()).zip(trial.gradient.iter())
        {
            *stride *= if before * after > 0.0 { GROWTH } else { 0.5 };
        }
        std::mem::swap(point, trial);
        point.log_density
    }
}
