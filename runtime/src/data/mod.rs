//! The fields of a model's struct, and the files that they are read from.
//!
//! Inside the runtime every cell is an `f64`. NaN is refused as a value, so it can mean missing.

pub mod csv;

use crate::{Error, Result};

/// How a column is read.
pub struct Column {
    pub header: &'static str,
    pub element: Element,
    pub incomplete: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Real,
    Count,
    Flag,
}

pub const HOW_TO_SAY_MISSING: &str = "a column with missing cells is a `Vec<Option<f64>>`";

/// A column or a constant.
pub trait FieldValue {
    /// The cells, or an error that names the first one that is not finite.
    fn to_numbers(&self, name: &str) -> Result<Vec<f64>>;

    /// Takes numbers that are valid for the field's type.
    fn set_numbers(&mut self, numbers: Vec<f64>);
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
    fn to_numbers(&self, name: &str) -> Result<Vec<f64>> {
        Ok(vec![finite(*self, name, None)?])
    }

    fn set_numbers(&mut self, numbers: Vec<f64>) {
        *self = C::from_number(numbers[0]);
    }
}

impl<C: Cell> FieldValue for Vec<C> {
    fn to_numbers(&self, name: &str) -> Result<Vec<f64>> {
        let mut numbers = Vec::with_capacity(self.len());
        for (row, &cell) in self.iter().enumerate() {
            numbers.push(finite(cell, name, Some(row))?);
        }
        Ok(numbers)
    }

    fn set_numbers(&mut self, numbers: Vec<f64>) {
        *self = numbers.into_iter().map(C::from_number).collect();
    }
}
