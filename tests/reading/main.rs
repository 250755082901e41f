//! Reading files and tables.

mod files;
#[path = "../support/mod.rs"]
mod support;
