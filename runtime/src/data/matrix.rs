//! A table of numbers as one field.

use super::{Cells, FieldValue, finite};
use crate::{Error, Result};

/// A design matrix or a matrix of distances, with one row for each row of the data.
///
/// ```
/// use lacuna::prelude::*;
///
/// let x = Matrix::from_rows([[1.0, 0.5], [1.0, -0.5], [1.0, 2.0]])?;
/// assert_eq!((x.rows(), x.columns(), x[(2, 1)]), (3, 2, 2.0));
/// assert_eq!(x, Matrix::from_fn(3, 2, |row, column| x[(row, column)]));
/// assert!(Matrix::from_rows([vec![1.0], vec![1.0, 2.0]]).is_err());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: Vec<Vec<f64>>,
}

impl Matrix {
    /// A matrix with these rows.
    ///
    /// # Errors
    ///
    /// If they differ in length.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Result<Self> {
        let mut matrix = Self::default();
        for row in rows {
            let row = row.as_ref();
            if matrix.rows == 0 {
                matrix.columns = vec![Vec::new(); row.len()];
            } else if row.len() != matrix.columns() {
                let problem = format!(
                    "it has {} number(s), and the matrix's first row has {}",
                    row.len(),
                    matrix.columns()
                );
                return Err(Error::data(&[], Some(matrix.rows), problem));
            }
            matrix.columns.iter_mut().zip(row).for_each(|(column, &value)| column.push(value));
            matrix.rows += 1;
        }
        Ok(matrix)
    }

    /// A matrix whose entries are a function of their row and column, counted from 0.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        Self {
            rows,
            columns: (0..columns)
                .map(|column| (0..rows).map(|row| entry(row, column)).collect())
                .collect(),
        }
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many columns there are.
    pub fn columns(&self) -> usize {
        self.columns.len()
    }
}

impl std::ops::Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.columns[column][row]
    }
}

impl FieldValue for Matrix {
    fn to_cells(&self, name: &str) -> Result<Cells> {
        for (column, values) in self.columns.iter().enumerate() {
            let name = format!("{name}[..][{column}]");
            values
                .iter()
                .enumerate()
                .try_for_each(|(row, &value)| finite(value, &name, Some(row)).map(drop))?;
        }
        Ok(Cells::Matrix {
            rows: self.rows,
            by_column: self.columns.concat(),
            columns: self.columns(),
        })
    }

    fn add_column(&mut self, cells: Cells) {
        self.rows = cells.rows();
        let count = if let Cells::Matrix { columns, .. } = cells { columns } else { 1 };
        self.columns
            .extend((0..count).map(|at| cells.numbers()[at * self.rows..][..self.rows].to_vec()));
    }
}
