//! Arithmetic on draws, tables, plots and the files made from them.

mod arithmetic;
mod axes;
mod checks;
mod clinic;
mod examples;
mod netcdf;
mod notebook;
mod picture;
mod plots;
mod report;
#[path = "../support/mod.rs"]
mod support;
mod tables;
