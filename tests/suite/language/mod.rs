//! Each part of the language, against answers worked out another way.

mod design;
mod labels;
mod modifiers;
mod series;
mod vectors;

use lacuna::prelude::*;

pub fn texts(labels: &str) -> Vec<String> {
    labels.split(' ').map(String::from).collect()
}

/// The log density where each coordinate has the value that `at` gives for its name.
fn log_density(data: &impl Model, at: impl Fn(&str) -> f64) -> f64 {
    let mut density = data.bind(&crate::every_unknown()).unwrap();
    let position: Vec<f64> =
        (0..density.dimension()).map(|coordinate| at(&density.name(coordinate))).collect();
    density.log_density(&position, &mut position.clone())
}

#[track_caller]
fn assert_close(got: f64, want: f64) {
    assert!((got - want).abs() < 1e-10 * (1.0 + want.abs()), "{got} is not {want}");
}

fn ln_normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - (sd * std::f64::consts::TAU.sqrt()).ln()
}
