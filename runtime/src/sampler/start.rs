//! Where a chain starts: at random, so that R-hat can tell if the chains have met, but not so far
//! out that no step can be taken.

use rand::{RngExt, rngs::ChaCha8Rng};
use std::ops::Range;

use super::hamiltonian::{Hamiltonian, Point};
use crate::{Error, Result};

const ATTEMPTS: usize = 100;
const MAX_CLIMB: usize = 200;
/// A climb ends after this many steps that gain little.
const PATIENCE: usize = 20;
/// A start is kept once this many others have failed to climb much higher.
const RIVALS: usize = 3;
/// How far below the best log density found a start may lie, for each coordinate. The draws lie
/// about a half below. A wide margin keeps starts apart, and out of the neck of a funnel.
const MARGIN: f64 = 20.0;

const FIRST_STRIDE: f64 = 0.1;
const GROWTH: f64 = 1.5;

/// A random point, moved to where it is not absurdly improbable. A random slope on a column of years
/// or incomes is, and warm-up does not recover from that.
pub fn find(
    hamiltonian: &mut Hamiltonian,
    cells: usize,
    may_climb: bool,
    rng: &mut ChaCha8Rng,
) -> Result<Point> {
    let origin = random_point(hamiltonian, rng)?;
    if !may_climb || hamiltonian.dimension == 0 {
        return Ok(origin);
    }
    // Missing cells wait at first, or they could settle where they suit a slope of the wrong sign.
    let moving = cells..hamiltonian.dimension;
    let mut chosen = Ascent::new(hamiltonian, origin, moving.clone());
    // Being beaten twice marks a trap. Once would also favour a rare spike with no mass under it.
    let (mut better, mut others) = (Vec::new(), 0);
    while better.len() < 2 && others < RIVALS {
        let rival = random_point(hamiltonian, rng)
            .map(|origin| Ascent::new(hamiltonian, origin, moving.clone()));
        match rival {
            Ok(rival) if rival.top() > chosen.top() + MARGIN => better.push(rival),
            _ => others += 1,
        }
    }
    if let Ok([first, second]) = <[_; 2]>::try_from(better) {
        chosen = if first.top() < second.top() { first } else { second };
    }
    let point = chosen.high_enough(hamiltonian);
    Ok(match cells {
        0 => point,
        _ => Ascent::new(hamiltonian, point, 0..hamiltonian.dimension).high_enough(hamiltonian),
    })
}

/// A climb in some of the coordinates, and the best log density so far at each of its steps.
struct Ascent {
    origin: Point,
    moving: Range<usize>,
    heights: Vec<f64>,
}

impl Ascent {
    fn new(hamiltonian: &mut Hamiltonian, origin: Point, moving: Range<usize>) -> Self {
        let (mut scout, mut heights) = (Climb::from(&origin), vec![origin.log_density]);
        let is_rising = |[before, .., now]: &[f64; PATIENCE]| now - before > moving.len() as f64;
        while heights.len() <= MAX_CLIMB && heights.last_chunk().is_none_or(is_rising) {
            heights.push(scout.step(hamiltonian, moving.clone()).max(heights[heights.len() - 1]));
        }
        Self { origin, moving, heights }
    }

    fn top(&self) -> f64 {
        self.heights[self.heights.len() - 1]
    }

    /// The first point that comes near the top. Climbing again costs less than keeping every point.
    fn high_enough(&self, hamiltonian: &mut Hamiltonian) -> Point {
        let (mut climb, enough) =
            (Climb::from(&self.origin), self.top() - MARGIN * self.moving.len() as f64);
        for _ in 0..self.heights.partition_point(|&height| height < enough) {
            climb.step(hamiltonian, self.moving.clone());
        }
        climb.point
    }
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

pub fn is_usable(point: &Point) -> bool {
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
    fn step(&mut self, hamiltonian: &mut Hamiltonian, moving: Range<usize>) -> f64 {
        let Self { point, trial, strides } = self;
        for at in moving {
            trial.position[at] = point.position[at] + strides[at].copysign(point.gradient[at]);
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
