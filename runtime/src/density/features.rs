//! Columns as tests of association see them: by their ranks, or by their labels.

use super::Dataset;
use super::labels::distinct;
use super::spec::VariableId;
use crate::data::{Cells, Element};

/// A column, or one of a matrix's.
pub struct Feature {
    pub variable: VariableId,
    pub name: String,
    /// For each row, a number or the index of a label. NaN is missing.
    pub cells: Vec<f64>,
    /// Empty if it is a number.
    pub labels: Vec<String>,
}

impl Dataset {
    /// None for the `#[label]`, or for a matrix whose columns have no names.
    pub fn features(&self, variable: VariableId) -> Vec<Feature> {
        let own = &self.spec.variables[variable];
        let Some(column) = own.column().filter(|column| !column.names_rows) else {
            return Vec::new();
        };
        let feature =
            |name: &str, cells, labels| Feature { variable, name: name.into(), cells, labels };
        let filled = self.filled(variable, |_| None);
        let (labels, cells) = match (&filled, self.labels_of(variable)) {
            (Cells::Matrix { rows, by_column, .. }, _) => {
                let each = column.headers.iter().zip(by_column.chunks((*rows).max(1)));
                return each.map(|(name, cells)| feature(name, cells.into(), Vec::new())).collect();
            }
            (_, Some((labels, _))) => {
                let code = |row| self.codes[variable][self.element_in_row(variable, row)];
                (labels.into(), (0..filled.rows()).map(code).collect())
            }
            _ if matches!(column.element, Element::Real | Element::Count) => {
                (Vec::new(), filled.into_numbers())
            }
            _ if column.element == Element::Flag => {
                (vec!["false".into(), "true".into()], filled.into_numbers())
            }
            _ => distinct(&filled, column.element),
        };
        vec![feature(own.name, cells, labels)]
    }

    /// A row for each element of a column: for a `#[per]` column, its group's first.
    pub fn first_rows(&self, id: VariableId) -> Vec<usize> {
        let mut seen = vec![false; self.cells[id].len().max(self.rows(id))];
        (0..self.rows(id))
            .filter(|&row| !std::mem::replace(&mut seen[self.element_in_row(id, row)], true))
            .collect()
    }
}

/// Takes a number to the share of some others that lie below it, with ties counting a half.
pub struct Ranks(Vec<f64>);

impl Ranks {
    /// Of this many at most, evenly spaced in order. That keeps them in cache.
    const KEPT: usize = 1024;

    pub fn among(values: impl Iterator<Item = f64>) -> Self {
        let mut sorted = Vec::from_iter(values.filter(|value| !value.is_nan()));
        sorted.sort_unstable_by(f64::total_cmp);
        Self(sorted.iter().copied().step_by(sorted.len().div_ceil(Self::KEPT).max(1)).collect())
    }

    pub fn of(&self, value: f64) -> f64 {
        let ends = self.0.partition_point(|&other| other < value)
            + self.0.partition_point(|&other| other <= value);
        if value.is_nan() { value } else { ends as f64 / (2 * self.0.len().max(1)) as f64 }
    }
}
