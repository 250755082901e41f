//! Timing and simulated data for the benchmarks.

pub mod milk;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::hint::black_box;
use std::time::Instant;

/// Whether a row with these labels has every word on the command line.
pub fn is_wanted(labels: &[&str]) -> bool {
    let mut words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    words.all(|word| labels.contains(&word.as_str()))
}

/// Repeats `work` until the clock's own cost is lost in it.
pub fn seconds_each<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut repeats = 1;
    loop {
        let start = Instant::now();
        (0..repeats).for_each(|_| drop(black_box(work())));
        let seconds = start.elapsed().as_secs_f64();
        if seconds > 0.05 {
            return seconds / f64::from(repeats);
        }
        repeats *= 2;
    }
}

/// To three digits, or to the unit.
pub fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
}

pub fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

pub fn normals(rows: usize, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..rows).map(|_| rng.sample(rand_distr::StandardNormal)).collect()
}

pub fn with_gaps<T>(column: Vec<T>, share: f64, rng: &mut ChaCha8Rng) -> Vec<Option<T>> {
    column.into_iter().map(|value| (!rng.random_bool(share)).then_some(value)).collect()
}
