//! Lacuna as a user meets it.

mod calibration;
mod cases;
mod convergence;
mod distributions;
mod every_call;
mod gradients;
mod hard_cases;
mod interface;
mod kept_cases;
mod language;
mod missing;
mod references;
mod rewrites;
mod sampled;
mod sampler;
mod shared;
mod starts;
#[path = "../support/mod.rs"]
mod support;
mod writing;

use support::*;
