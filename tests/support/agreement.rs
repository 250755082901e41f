//! Holds draws to a known answer, within their own Monte Carlo error.

use lacuna::prelude::*;

pub const STANDARD_ERRORS: f64 = 4.5;

/// A small ESS would make any answer pass.
pub const MIN_ESS: f64 = 300.0;

#[track_caller]
pub fn assert_mean(draws: &Draws, mean: f64) {
    let errors = (draws.mean() - mean) / draws.mcse_mean();
    assert!(errors.abs() < STANDARD_ERRORS, "{draws:?}: {errors:.1} standard errors from {mean}");
}

#[track_caller]
pub fn assert_posterior(draws: &Draws, mean: f64, sd: f64) {
    assert!(draws.ess_bulk() > MIN_ESS, "{draws:?} have an ESS of {}", draws.ess_bulk());
    assert_mean(draws, mean);
    assert_mean(&draws.map(|x| (x - mean).powi(2)), sd * sd);
}

/// For two variables with the same known mean and sd.
#[track_caller]
pub fn assert_correlation(a: &Draws, b: &Draws, (mean, sd): (f64, f64), correlation: f64) {
    assert_mean(&a.combine(b, |a, b| (a - mean) * (b - mean) / (sd * sd)).unwrap(), correlation);
}
