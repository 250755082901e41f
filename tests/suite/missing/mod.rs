//! Every kind of missing cell, and the tools for reasoning about them.

mod audit;
mod complete_cases;
mod discrete;
mod imputations;
mod kinds;
mod missingness;
mod modes;
mod sums;

use lacuna::prelude::*;

/// From the text of a file, in which a space may stand for a line break.
fn read<M: Model>(text: &str) -> M {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, Vec::from_iter(text.split_whitespace()).join("\n")).unwrap();
    M::from_csv(&file).unwrap()
}
