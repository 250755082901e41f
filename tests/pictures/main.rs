//! Arithmetic on draws, tables, plots and the files made from them.

mod arithmetic;
mod axes;
mod clinic;
mod picture;
mod plots;
mod report;
#[path = "../support/mod.rs"]
mod support;
mod tables;
