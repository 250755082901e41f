//! The fields of a model's struct, and the tables that they are read from.
//!
//! Inside the runtime every cell is an `f64`. NaN is refused as a value, so it can mean missing.

#[cfg(feature = "arrow")]
mod arrow;
mod column;
mod csv;
mod labels;
mod matrix;
mod names;
mod number;
mod options;
mod others;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod packed;
#[cfg(feature = "parquet")]
mod parquet;
mod selection;
mod table;
mod typed;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::collections::HashMap;

use crate::{Error, Result};

pub use matrix::Matrix;
pub use options::TableReader;
pub use others::Other;
pub use table::Table;

pub mod api {
    pub use super::typed::TableCell;
    pub use super::{Table, TableReader};
}

/// How one column of a table is read.
#[derive(Clone, Copy)]
pub struct Request {
    pub header: &'static str,
    pub element: Element,
    pub incomplete: bool,
    /// The text that means true, in a column of two codes.
    pub true_if: Option<&'static str>,
    pub categories: &'static [&'static str],
    pub names_rows: bool,
    /// The model depends on the order of the rows, or on which cells are missing.
    pub needs_every_row: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Real,
    Count,
    Flag,
    Text,
}

/// A field's contents. A constant is one number.
#[derive(Clone)]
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

    /// Codes, if it is text.
    pub fn numbers(&self) -> &[f64] {
        let (Self::Numbers(numbers)
        | Self::Text { codes: numbers, .. }
        | Self::Matrix { by_column: numbers, .. }) = self;
        numbers
    }

    /// `None` unless the cell is text that is not missing.
    pub fn label(&self, row: usize) -> Option<&str> {
        match self {
            Self::Text { labels, codes } if !codes[row].is_nan() => {
                Some(&labels[codes[row] as usize])
            }
            _ => None,
        }
    }

    pub fn at_rows(&self, chosen: &[usize]) -> Self {
        let pick = |column: &[f64]| Vec::from_iter(chosen.iter().map(|&row| column[row]));
        match *self {
            Self::Numbers(ref cells) => Self::Numbers(pick(cells)),
            Self::Text { ref labels, ref codes } => {
                Self::Text { labels: labels.clone(), codes: pick(codes) }
            }
            Self::Matrix { rows, columns, ref by_column } => Self::Matrix {
                rows: chosen.len(),
                columns,
                by_column: by_column.chunks(rows.max(1)).flat_map(pick).collect(),
            },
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
#[derive(Clone, Default)]
pub struct Interner {
    pub labels: Vec<String>,
    codes: HashMap<String, f64>,
}

impl Interner {
    pub fn find(&self, label: &str) -> Option<f64> {
        self.codes.get(label).copied()
    }

    pub fn code(&mut self, label: &str) -> f64 {
        self.find(label).unwrap_or_else(|| {
            self.labels.push(label.into());
            *self.codes.entry(label.into()).or_insert(self.labels.len() as f64 - 1.0)
        })
    }
}

impl Element {
    pub fn how_to_say_missing(self) -> String {
        let cell = match self {
            Self::Real => "f64",
            Self::Count => "u32",
            Self::Flag => "bool",
            Self::Text => "String",
        };
        format!("a column with missing cells is a `Vec<Option<{cell}>>`")
    }
}

/// A column, a matrix or a constant.
pub trait FieldValue {
    /// The cells, or an error that names the first one that is not finite.
    fn to_cells(&self, name: &str) -> Result<Cells>;

    /// Takes cells that are valid for the field's type. A matrix adds them to its columns.
    fn add_column(&mut self, cells: Cells);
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
}

impl<C: Cell> Cell for Option<C> {
    fn to_number(self) -> Option<f64> {
        self?.to_number()
    }

    fn from_number(number: f64) -> Self {
        (!number.is_nan()).then(|| C::from_number(number))
    }
}

fn finite(cell: impl Cell, name: &str, row: Option<usize>) -> Result<f64> {
    let problem = match cell.to_number() {
        None => return Ok(f64::NAN),
        Some(number) if number.is_finite() => return Ok(number),
        Some(number) if number.is_nan() && row.is_some() => {
            format!(
                "NaN is not a value; {}, and `None` marks each of them",
                Element::Real.how_to_say_missing()
            )
        }
        Some(number) => format!("{number} is not a finite number"),
    };
    Err(Error::data(&[name], row, problem))
}

impl<C: Cell> FieldValue for C {
    fn to_cells(&self, name: &str) -> Result<Cells> {
        Ok(Cells::Numbers(vec![finite(*self, name, None)?]))
    }

    fn add_column(&mut self, cells: Cells) {
        *self = C::from_number(cells.numbers()[0]);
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

fn interned<'a>(cells: impl Iterator<Item = Option<&'a String>>) -> Result<Cells> {
    let mut interner = Interner::default();
    let codes = cells.map(|cell| cell.map_or(f64::NAN, |label| interner.code(label))).collect();
    Ok(Cells::Text { labels: interner.labels, codes })
}

impl FieldValue for Vec<String> {
    fn to_cells(&self, _: &str) -> Result<Cells> {
        interned(self.iter().map(Some))
    }

    fn add_column(&mut self, cells: Cells) {
        *self = (0..cells.rows()).map(|row| cells.label(row).unwrap_or_default().into()).collect();
    }
}

impl FieldValue for Vec<Option<String>> {
    fn to_cells(&self, _: &str) -> Result<Cells> {
        interned(self.iter().map(Option::as_ref))
    }

    fn add_column(&mut self, cells: Cells) {
        *self = (0..cells.rows()).map(|row| cells.label(row).map(String::from)).collect();
    }
}
