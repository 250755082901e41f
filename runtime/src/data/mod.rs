//! The fields of a model's struct, and the files that they are read from.
//!
//! Inside the runtime every cell is an `f64`. NaN is refused as a value, so it can mean missing.

pub mod csv;
mod matrix;

use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

pub use matrix::Matrix;

/// How one column of a file is read.
pub struct Request {
    pub header: &'static str,
    pub element: Element,
    pub incomplete: bool,
    /// The text that means true, in a column of two codes.
    pub true_if: Option<&'static str>,
    pub categories: &'static [&'static str],
    pub names_rows: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Real,
    Count,
    Flag,
    Text,
}

/// A field's contents. A constant is one number.
pub enum Cells {
    Numbers(Vec<f64>),
    /// The distinct labels in the order met, and which of them each row has.
    Text {
        labels: Vec<String>,
        codes: Vec<f64>,
    },
    Matrix {
        rows: usize,
        columns: usize,
        by_column: Vec<f64>,
    },
}

impl Cells {
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(cells) | Self::Text { codes: cells, .. } => cells.len(),
            Self::Matrix { rows, .. } => *rows,
        }
    }

    pub fn into_numbers(self) -> Vec<f64> {
        let (Self::Numbers(numbers)
        | Self::Text { codes: numbers, .. }
        | Self::Matrix { by_column: numbers, .. }) = self;
        numbers
    }
}

/// Numbers labels in the order that it meets them.
#[derive(Default)]
pub struct Interner {
    pub labels: Vec<String>,
    codes: HashMap<String, f64>,
}

impl Interner {
    pub fn code(&mut self, label: &str) -> f64 {
        self.codes.get(label).copied().unwrap_or_else(|| {
            self.labels.push(label.into());
            *self.codes.entry(label.into()).or_insert(self.labels.len() as f64 - 1.0)
        })
    }
}

pub const HOW_TO_SAY_MISSING: &str = "a column with missing cells is a `Vec<Option<f64>>`";

/// A column, a matrix or a constant.
pub trait FieldValue {
    /// The cells, or an error that names the first one that is not finite.
    fn to_cells(&self, name: &str) -> Result<Cells>;

    /// Takes a column from a file, whose cells are valid for the field's type.
    fn add_column(&mut self, _cells: Cells) {}
}

pub trait Cell: Copy {
    fn to_number(self) -> Option<f64>;
    fn from_number(number: f64) -> Self;
}

macro_rules! cell {
    ($($cell:ty: $to:expr, $from:expr;)*) => {$(
        impl Cell for $cell {
            fn to_number(self) -> Option<f64> {
                $to(self)
            }

            fn from_number(number: f64) -> Self {
                $from(number)
            }
        }
    )*};
}

cell! {
    f64: Some, |number| number;
    u32: |count: u32| Some(count.into()), |number| number as u32;
    bool: |flag: bool| Some(flag.into()), |number| number != 0.0;
    Option<f64>: |cell| cell, |number: f64| Some(number).filter(|number| !number.is_nan());
}

fn finite(cell: impl Cell, name: &str, row: Option<usize>) -> Result<f64> {
    let problem = match cell.to_number() {
        None => return Ok(f64::NAN),
        Some(number) if number.is_finite() => return Ok(number),
        Some(number) if number.is_nan() && row.is_some() => {
            format!("NaN is not a value; {HOW_TO_SAY_MISSING}, and `None` marks each of them")
        }
        Some(number) => format!("{number} is not a finite number"),
    };
    Err(Error::data(&[name], row, problem))
}

impl<C: Cell> FieldValue for C {
    fn to_cells(&self, name: &str) -> Result<Cells> {
        Ok(Cells::Numbers(vec![finite(*self, name, None)?]))
    }
}

impl<C: Cell> FieldValue for Vec<C> {
    fn to_cells(&self, name: &str) -> Result<Cells> {
        let mut numbers = Vec::with_capacity(self.len());
        for (row, &cell) in self.iter().enumerate() {
            numbers.push(finite(cell, name, Some(row))?);
        }
        Ok(Cells::Numbers(numbers))
    }

    fn add_column(&mut self, cells: Cells) {
        *self = cells.into_numbers().into_iter().map(C::from_number).collect();
    }
}

impl FieldValue for Vec<String> {
    fn to_cells(&self, _: &str) -> Result<Cells> {
        let mut interner = Interner::default();
        let codes = self.iter().map(|label| interner.code(label)).collect();
        Ok(Cells::Text { labels: interner.labels, codes })
    }

    fn add_column(&mut self, cells: Cells) {
        if let Cells::Text { labels, codes } = cells {
            // A file may spell one accented letter in two ways.
            let labels = Vec::from_iter(labels.iter().map(|label| label.nfc().collect::<String>()));
            *self = codes.into_iter().map(|code| labels[code as usize].clone()).collect();
        }
    }
}
