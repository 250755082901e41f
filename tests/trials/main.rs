//! Trials, cohorts and laboratory data: grids, totals, guards, weights and detection limits.

mod calibration;
mod censoring;
mod examples;
mod grids;
mod guards;
mod hard_cases;
mod patterns;
#[path = "../support/mod.rs"]
mod support;
mod totals;
mod weights;

use lacuna::prelude::*;

use support::{agreement::*, *};

/// At a point that depends only on the coordinates' names, with the gradient in their order by name.
fn at_a_point(data: &impl Model, nuts: &Nuts) -> Vec<f64> {
    let mut density = data.bind(nuts).unwrap();
    let mut order = Vec::from_iter(0..density.dimension());
    order.sort_by_key(|&at| density.name(at));
    let (mut position, mut gradient) = (vec![0.0; order.len()], vec![0.0; order.len()]);
    order.iter().zip(1..).for_each(|(&at, nth)| position[at] = f64::from(nth).sin() / 2.0);
    let value = density.log_density(&position, &mut gradient);
    [value].into_iter().chain(order.iter().map(|&at| gradient[at])).collect()
}

#[track_caller]
fn assert_same_density(first: &impl Model, second: &impl Model) {
    assert_close(&at_a_point(first, &nuts()), &at_a_point(second, &nuts()));
}

#[track_caller]
fn assert_close(first: &[f64], second: &[f64]) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-10 * (1.0 + a.abs());
    assert!(
        first.len() == second.len() && first.iter().zip(second).all(is_close),
        "{first:?}\n{second:?}"
    );
}

#[track_caller]
fn assert_refused(data: &impl Model, parts: &[&str]) {
    assert_mentions(&data.sample(&nuts()).unwrap_err(), parts);
}

fn labels(letters: &str) -> Vec<String> {
    letters.chars().map(String::from).collect()
}

/// NaN stands for a gap.
fn cells(values: &[f64]) -> Vec<Option<f64>> {
    values.iter().map(|&value| Some(value).filter(|value| !value.is_nan())).collect()
}

const GAP: f64 = f64::NAN;
