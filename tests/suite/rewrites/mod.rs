//! Each rewrite against the same model without it.

mod dropping;
mod integrals;
mod merging;
mod threads;

use lacuna::{ModelDensity, prelude::*};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

struct Source(ChaCha8Rng, usize);

impl Source {
    fn of_rows(rows: usize) -> Self {
        Self(ChaCha8Rng::seed_from_u64(rows as u64), rows)
    }

    fn reals(&mut self) -> Vec<f64> {
        (0..self.1).map(|_| self.0.random_range(-1.0..1.0)).collect()
    }

    fn positives(&mut self) -> Vec<f64> {
        self.reals().into_iter().map(f64::exp).collect()
    }

    fn counts(&mut self, end: u32) -> Vec<u32> {
        (0..self.1).map(|_| self.0.random_range(0..end)).collect()
    }

    fn flags(&mut self) -> Vec<bool> {
        self.counts(2).into_iter().map(|count| count == 1).collect()
    }

    fn with_gaps<T>(&mut self, share: f64, column: fn(&mut Self) -> Vec<T>) -> Vec<Option<T>> {
        column(self).into_iter().map(|cell| (!self.0.random_bool(share)).then_some(cell)).collect()
    }
}

/// A value for each coordinate that depends only on its name, since a rewrite may reorder them.
fn point(density: &ModelDensity) -> Vec<f64> {
    let value = |name: String| {
        (name.bytes().fold(0.0, |hash, byte| 1.7 * hash + f64::from(byte))).sin() / 2.0
    };
    (0..density.dimension()).map(|at| value(density.name(at))).collect()
}

fn evaluate(density: &mut ModelDensity, position: &[f64]) -> (f64, Vec<f64>) {
    let mut gradient = vec![f64::NAN; position.len()];
    (density.log_density(position, &mut gradient), gradient)
}

/// Where each coordinate of the first is among those of the second.
fn places(few: &ModelDensity, all: &ModelDensity) -> Vec<usize> {
    let by_name: std::collections::HashMap<_, _> =
        (0..all.dimension()).map(|at| (all.name(at), at)).collect();
    (0..few.dimension()).map(|at| by_name[&few.name(at)]).collect()
}

#[track_caller]
fn assert_close(got: f64, want: f64) {
    assert!((got - want).abs() < 1e-9 * (1.0 + want.abs()), "{got} is not {want}");
}
