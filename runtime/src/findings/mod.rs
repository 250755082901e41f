//! Predictions, checks and comparisons, from one model definition.

mod arrays;
mod compare;
mod folds;
mod grid;
mod joint;
mod kin;
mod loo;
mod marginal;
mod new_data;
mod new_scene;
mod pointwise;
mod predict;
mod psis;
mod quap;
mod refit;
mod replicates;
mod scene;
mod sensitivity;
mod simulate;
mod simulation;
mod support;
mod target;
mod trace;
mod world;

pub use folds::Folds;
pub use grid::Sweep;
pub use loo::loo;
pub use pointwise::{Pointwise, outcomes};
pub use predict::predict;
pub use replicates::replicates;
pub use target::Wanted;

pub mod api {
    pub use super::compare::{Comparison, ComparisonRow, compare};
    pub use super::grid::Grid;
    pub use super::loo::{Loo, LooRow};
    pub use super::new_data::NewData;
    pub use super::quap::Approximate;
    pub use super::replicates::Replicates;
    pub use super::sensitivity::{Sensitivity, SensitivityRow};
    pub use super::simulate::{Parameters, Simulate};
    pub use super::simulation::Simulation;
}
