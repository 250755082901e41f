//! The record of a saved fit, in format 1. `docs/keeping.md` gives its bytes.
//!
//! These structs are the format, and hold nothing but plain types, so that no change elsewhere can
//! move a byte. To change one takes a new format, and a reader that turns this one into it.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub release: String,
    pub instruction_set: String,
    pub statements: Vec<String>,
    pub fields: Vec<Field>,
    pub figures: Vec<Figure>,
    pub calls: Vec<Calls>,
    /// Names and values, as text.
    pub settings: Vec<(String, String)>,
    pub explanation: Explanation,
    /// In the order of the numbers in a draw.
    pub unknowns: Vec<Unknowns>,
    pub summarised: Vec<Unknowns>,
    pub chains: Vec<Chain>,
}

#[derive(Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub declaration: String,
    pub cells: Cells,
}

/// NaN is a missing cell.
#[derive(Serialize, Deserialize)]
pub enum Cells {
    Numbers(Vec<f64>),
    Text { labels: Vec<String>, codes: Vec<f64> },
    Matrix { rows: usize, columns: usize, by_column: Vec<f64> },
}

/// A mean, sd or knot that the fit took from other data.
#[derive(Serialize, Deserialize)]
pub struct Figure {
    pub kind: String,
    pub columns: Vec<String>,
    /// These tell apart expressions in the same columns: the first by the values of their cells, and
    /// the second by the order of those, which on a grid is the compiler's choice.
    pub signatures: [f64; 2],
    pub value: f64,
}

/// What one of the user's functions gave for some arguments.
pub type Calls = Vec<(Vec<f64>, f64)>;

#[derive(Serialize, Deserialize)]
pub struct Explanation {
    /// A treatment, a variable, and how many of its elements.
    pub unknowns: Vec<(String, String, usize)>,
    pub tables: Vec<Table>,
    pub hindrances: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: usize,
    pub taken: usize,
    pub how: String,
}

#[derive(Serialize, Deserialize)]
pub struct Unknowns {
    pub variable: String,
    /// Each one's indices.
    pub elements: Vec<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Chain {
    pub index: usize,
    pub step_size: f64,
    pub warmup: usize,
    pub gradients: u64,
    pub unkept_divergences: usize,
    /// By name, a number for each draw.
    pub statistics: Vec<(String, Vec<f64>)>,
    /// For each half: its draws, and each summarised unknown's mean and sum of squares about that.
    pub halves: Vec<(f64, Vec<f64>, Vec<f64>)>,
}
