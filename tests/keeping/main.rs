//! Saved fits, checkpoints, memory and work that is split over processes.

mod bytes;
mod checkpoints;
mod fuzz;
mod kills;
mod memory;
mod models;
mod parts;
mod saving;
mod stopping;
#[path = "../support/mod.rs"]
mod support;
