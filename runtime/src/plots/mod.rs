//! Pictures of a fit, as SVG. Each file turns one kind of result into a scene, and `drawing` draws it.

mod calibration;
mod chains;
mod choice;
mod density;
mod drawing;
mod forest;
mod missingness;
mod pairs;
mod pareto;
mod plot;
mod predictive;
mod regression;
mod scatter;
mod smoothing;
mod survival;
mod tipping;

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::index};

pub use choice::{Choice, Wanted};
pub use plot::Plot;
pub use predictive::predictive;
pub use scatter::Scatter;

pub mod api {
    pub use super::choice::Variables;
    pub use super::plot::Plot;
}

/// The legend's words for [`INTERVAL_MASS`](crate::analysis::INTERVAL_MASS).
const INTERVAL: &str = "89% interval";

/// At most this many, in their order. Evenly spaced ones could all be of one visit or season, so
/// they are picked at random, and alike each time.
fn some_of<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut places = index::sample(&mut rng, all.len(), most.min(all.len())).into_vec();
    places.sort_unstable();
    places.into_iter().map(|place| all[place]).collect()
}
