//! Reading files and tables.

mod files;
mod fuzz;
mod labels;
mod models;
mod mutation;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod threads;
