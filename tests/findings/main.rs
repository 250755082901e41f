//! Predictions, simulations, `quap`, cross-validation and sensitivity.

mod approximating;
mod arviz;
mod leaving_out;
mod marginalising;
mod models;
mod predicting;
mod simulating;
#[path = "../support/mod.rs"]
mod support;
mod trials;

use lacuna::prelude::*;
use std::f64::consts::TAU;

/// The default settings, and then each rewrite off, and then all.
fn every_setting() -> Vec<Nuts> {
    let each = Rewrite::ALL.map(|rewrite| support::nuts().without(rewrite));
    let none = Rewrite::ALL.into_iter().fold(support::nuts(), Nuts::without);
    [support::nuts()].into_iter().chain(each).chain([none]).collect()
}

fn ln_normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * (((x - mean) / sd).powi(2) + (TAU * sd * sd).ln())
}

/// By the midpoint rule.
fn integral(low: f64, high: f64, steps: usize, of: impl Fn(f64) -> f64) -> f64 {
    let step = (high - low) / steps as f64;
    (0..steps).map(|at| of(low + (at as f64 + 0.5) * step)).sum::<f64>() * step
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

fn texts<const N: usize>(labels: [&str; N]) -> Vec<String> {
    labels.map(String::from).into()
}
