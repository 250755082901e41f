//! One model of each family, with simulated data of any size and its hand-written twin.

pub mod groups;
pub mod outcomes;
pub mod series;
pub mod vectors;

use lacuna::prelude::*;
use std::sync::Arc;

use crate::support::{normals, rng};

/// A hand-written density, with the name of each coordinate. It adds to a gradient that starts at 0.
#[derive(Clone)]
struct Twin<F>(Arc<[String]>, F);

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Twin<F> {
    fn new(arrays: impl IntoIterator<Item = String>, scalars: &str, density: F) -> Self {
        Self(
            arrays.into_iter().chain(scalars.split_whitespace().map(String::from)).collect(),
            density,
        )
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64 + Clone + Send> LogDensity for Twin<F> {
    fn dimension(&self) -> usize {
        self.0.len()
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.fill(0.0);
        self.1(position, gradient)
    }

    fn name(&self, coordinate: usize) -> String {
        self.0[coordinate].clone()
    }
}

/// `pattern` with each index in place of its `#`.
fn each(pattern: &str, count: usize) -> impl Iterator<Item = String> + use<> {
    let pattern = pattern.to_owned();
    (0..count).map(move |index| pattern.replace('#', &index.to_string()))
}

fn columns<const N: usize>(rows: usize) -> [Vec<f64>; N] {
    let mut rng = rng();
    std::array::from_fn(|_| normals(rows, &mut rng))
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn add_multiple(target: &mut [f64], times: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += times * source);
}

fn inv_logit(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn normal_prior(values: &[f64], slopes: &mut [f64], sd: f64) -> f64 {
    add_multiple(slopes, -sd.powi(-2), values);
    -0.5 * dot(values, values) / (sd * sd)
}

/// Of rate 1, on the logarithms of the values.
fn exponential_prior(logarithms: &[f64], slopes: &mut [f64]) -> f64 {
    let term = |(&logarithm, slope): (&f64, &mut f64)| {
        let value = logarithm.exp();
        *slope += 1.0 - value;
        logarithm - value
    };
    logarithms.iter().zip(slopes).map(term).sum()
}

fn half_normal_prior(logarithm: f64, slope: &mut f64, scale: f64) -> f64 {
    let square = (2.0 * logarithm).exp() / (scale * scale);
    *slope += 1.0 - square;
    logarithm - 0.5 * square
}

/// Normal residuals, from their count and the sum of their squares.
fn residuals(count: usize, squares: f64, ln_sd: f64, precision: f64, slope: &mut f64) -> f64 {
    *slope += squares * precision - count as f64;
    -0.5 * squares * precision - count as f64 * ln_sd
}
