//! Finds the peak of a log density in each lane, by Newton's method on finite differences.
//!
//! The differences are about one sd wide. They are exact for a quadratic, and otherwise give the
//! curvature over the range that an integral cares about.

use super::triangle::{Triangle, sum_of_squares};

pub const MAX_STEPS: usize = 40;
const MAX_HALVINGS: usize = 30;
/// In widths.
const LONGEST_STEP: f64 = 8.0;
/// Wide differences miss the very top, so a step may lose this much.
const SLACK: f64 = 0.25;

/// For each coordinate, its value in each lane.
pub type Points = Vec<Vec<f64>>;

/// A normal that fits there.
pub struct Peak {
    pub centre: Points,
    /// Of its precision.
    pub factor: Triangle,
    pub height: Vec<f64>,
}

impl Peak {
    /// The points that lie these standard distances from the centre.
    pub fn away(&self, mut distances: Points) -> Points {
        self.factor.solve_transposed(&mut distances);
        for (own, centre) in distances.iter_mut().zip(&self.centre) {
            crate::findings::arrays::add_to(own, centre);
        }
        distances
    }

    /// The same distances in every lane.
    pub fn node(&self, distances: impl Iterator<Item = f64>) -> Points {
        self.away(distances.map(|distance| vec![distance; self.height.len()]).collect())
    }
}

/// `density` must give -∞ in place of NaN. A single step is taken in full.
pub fn climb(
    density: &mut dyn FnMut(&Points) -> Vec<f64>,
    mut at: Points,
    mut widths: Points,
    most_steps: usize,
) -> Peak {
    let (size, lanes) = (at.len(), at[0].len());
    let (mut from, mut before, mut steps) = (at.clone(), vec![f64::NEG_INFINITY; lanes], 0);
    loop {
        let height = retreat(density, &mut at, &from, &before);
        let (mut slopes, precision) = differences(density, &at, &widths, &height);
        let mut factor = Triangle::factor(size, precision.clone());
        let mut is_settled = true;
        for lane in 0..lanes {
            let is_alive = height[lane] > f64::NEG_INFINITY;
            let is_curved = (0..size).all(|i| factor.at(i, i)[lane].is_finite());
            if !is_curved {
                factor.make_diagonal(lane, |i| widths[i][lane].recip());
            }
            for i in 0..size {
                let (width, slope) = (widths[i][lane], slopes[i][lane]);
                let own = precision[(i * (i + 3) / 2) * lanes + lane];
                let next = match own {
                    _ if !own.is_finite() => width / 4.0,
                    _ if own > 0.0 => own.sqrt().recip().clamp(width / 100.0, width * 4.0),
                    _ => width * 2.0,
                };
                if !is_curved {
                    slopes[i][lane] = if slope.is_nan() { 0.0 } else { slope.signum() / width };
                }
                is_settled &= !is_alive || (is_curved && (0.5..=2.0).contains(&(next / width)));
                widths[i][lane] = if is_alive { next } else { width };
            }
        }
        factor.solve(&mut slopes);
        let rises = sum_of_squares(&slopes);
        factor.solve_transposed(&mut slopes);
        is_settled &= rises.iter().zip(&height).all(|(&rise, own)| rise < 1.0 || own.is_infinite());
        from.clone_from(&at);
        for lane in 0..lanes {
            let length =
                (0..size).map(|i| slopes[i][lane].abs() / widths[i][lane]).fold(0.0, f64::max);
            // Now and then a step is taken in full, in case the peak is many widths away.
            let is_trusted = most_steps == 1 || steps % 4 == 1 || length <= LONGEST_STEP;
            let share = if is_trusted { 1.0 } else { LONGEST_STEP / length };
            (0..size).for_each(|i| at[i][lane] += share * slopes[i][lane]);
        }
        steps += 1;
        if is_settled || steps == most_steps {
            let height = height.iter().zip(rises).map(|(own, rise)| own + rise / 2.0).collect();
            return Peak { centre: at, factor, height };
        }
        before = height;
    }
}

/// Halves the last step wherever it led downhill, and gives the density.
fn retreat(
    density: &mut dyn FnMut(&Points) -> Vec<f64>,
    at: &mut Points,
    from: &Points,
    before: &[f64],
) -> Vec<f64> {
    let mut height = density(at);
    for halvings in 1..=MAX_HALVINGS {
        let worse =
            Vec::from_iter((0..before.len()).filter(|&lane| height[lane] < before[lane] - SLACK));
        if worse.is_empty() {
            break;
        }
        let share =
            if halvings == MAX_HALVINGS { 0.0 } else { 0.5f64.powi(halvings.div_ceil(2) as i32) };
        for (at, from) in at.iter_mut().zip(from) {
            worse.iter().for_each(|&lane| at[lane] = from[lane] + share * (at[lane] - from[lane]));
        }
        height = density(at);
    }
    height
}

/// The slopes, and the lower half of the precision.
fn differences(
    density: &mut dyn FnMut(&Points) -> Vec<f64>,
    at: &Points,
    widths: &Points,
    height: &[f64],
) -> (Points, Vec<f64>) {
    let (size, lanes) = (at.len(), 0..height.len());
    let mut shifted = |coordinates: &[usize], sign: f64| {
        let mut moved = at.clone();
        for &i in coordinates {
            moved[i].iter_mut().zip(&widths[i]).for_each(|(x, width)| *x += sign * width);
        }
        density(&moved)
    };
    let [up, down]: [Points; 2] =
        [1.0, -1.0].map(|sign| (0..size).map(|i| shifted(&[i], sign)).collect());
    let mut precision = Vec::new();
    for (i, j) in Triangle::places(size) {
        let area = |lane: usize| widths[i][lane] * widths[j][lane];
        let bend = |i: usize, lane: usize| 2.0 * height[lane] - up[i][lane] - down[i][lane];
        if i == j {
            precision.extend(lanes.clone().map(|lane| bend(i, lane) / area(lane)));
        } else {
            let both = shifted(&[i, j], 1.0);
            let twist = |lane: usize| up[i][lane] + up[j][lane] - both[lane] - height[lane];
            precision.extend(lanes.clone().map(|lane| twist(lane) / area(lane)));
        }
    }
    let slope = |i: usize, lane: usize| (up[i][lane] - down[i][lane]) / (2.0 * widths[i][lane]);
    ((0..size).map(|i| lanes.clone().map(|lane| slope(i, lane)).collect()).collect(), precision)
}
