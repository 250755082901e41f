//! Predictions, checks and comparisons, from one model definition.

pub mod api {}
