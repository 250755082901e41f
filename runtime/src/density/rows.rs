//! The data as the user's struct holds it: row by row, with a `#[per]` cell repeated. The rows that
//! are absent from a grid follow the user's own.

use super::spec::{Column, VariableId};
use super::{Dataset, Evaluator};
use crate::data::Cells;

impl Dataset {
    /// The columns, in sets of one length. Such columns are one table, even if no statement joins them.
    pub fn tables(&self) -> Vec<Vec<VariableId>> {
        let mut tables: Vec<Vec<VariableId>> = Vec::new();
        for (id, _) in self.spec.columns() {
            match tables.iter_mut().find(|table| self.are_in_one_table(table[0], id)) {
                Some(table) => table.push(id),
                None => tables.push(vec![id]),
            }
        }
        tables
    }

    pub fn are_in_one_table(&self, first: VariableId, second: VariableId) -> bool {
        let shape = |id: VariableId| {
            (self.rows(id), self.spec.variables[id].column().and_then(|column| column.grid))
        };
        shape(first) == shape(second)
    }

    /// How many a column has, with any that are absent.
    pub fn rows(&self, id: VariableId) -> usize {
        let pairs =
            self.spec.variables[id].column().and_then(|column| self.pairs.get(&column.rows));
        pairs.map_or(self.fields[id].rows(), |pairs| pairs.len())
    }

    /// The element of a column's variable that a row holds.
    pub fn element_in_row(&self, id: VariableId, row: usize) -> usize {
        let variable = &self.spec.variables[id];
        match variable.column() {
            Some(column) if column.grid.is_some() => {
                self.element_on_grid(column, variable.space, row)
            }
            Some(&Column { group: Some(group), .. }) => self.codes[group][row] as usize,
            _ => row,
        }
    }

    pub fn can_have_gaps(&self, id: VariableId) -> bool {
        self.spec.variables[id]
            .column()
            .is_some_and(|column| column.incomplete || column.is_gridded())
    }

    /// The elements of a column that are known only to lie within bounds.
    pub fn censored(&self, id: VariableId) -> Vec<usize> {
        let own = self.spec.censorings.iter().filter(|censoring| censoring.variable == id);
        let space = self.spec.variables[id].space;
        own.flat_map(|censoring| Evaluator::those_where(self, censoring.applies, space)).collect()
    }

    /// For each row. A censored cell is not, nor a `#[per]` cell that another row of its group gives.
    pub fn is_missing(&self, id: VariableId) -> Vec<bool> {
        let rows = 0..self.rows(id);
        if !self.can_have_gaps(id) {
            return vec![false; rows.len()];
        }
        let missing = self.gaps(id);
        rows.map(|row| missing[self.element_in_row(id, row)]).collect()
    }

    /// The same for each element.
    pub fn gaps(&self, id: VariableId) -> Vec<bool> {
        let mut missing = Vec::from_iter(self.cells[id].iter().map(|cell| cell.is_nan()));
        self.censored(id).into_iter().for_each(|element| missing[element] = false);
        missing
    }

    /// A field and its absent rows, with any value that `imputed` gives in place of a cell.
    pub fn filled(&self, id: VariableId, imputed: impl Fn(usize) -> Option<f64>) -> Cells {
        if self.spec.variables[id].column().is_none() {
            return self.fields[id].clone();
        }
        self.in_rows(id, self.rows(id), |element| {
            imputed(element).unwrap_or(self.cells[id][element])
        })
    }

    /// A field with this value for each element, in the user's own rows.
    pub fn field_with(&self, id: VariableId, value: impl Fn(usize) -> f64) -> Cells {
        self.in_rows(id, self.fields[id].rows(), value)
    }

    fn in_rows(&self, id: VariableId, rows: usize, value: impl Fn(usize) -> f64) -> Cells {
        let by_row = || (0..rows).map(|row| value(self.element_in_row(id, row)));
        match self.fields[id] {
            Cells::Numbers(_) => Cells::Numbers(by_row().collect()),
            Cells::Text { ref labels, .. } => Cells::Text {
                labels: self.labels_of(id).map_or(&labels[..], |known| known.0).into(),
                codes: by_row().collect(),
            },
            Cells::Matrix { columns, .. } if self.can_have_gaps(id) => {
                let by_column = self.elements_of_cells(id, rows).into_iter().map(value).collect();
                Cells::Matrix { rows, columns, by_column }
            }
            Cells::Matrix { columns, .. } => {
                let is_by_row = self.spec.variables[id].axes.is_sorted();
                let element = |at| if is_by_row { at % rows * columns + at / rows } else { at };
                let by_column = (0..rows * columns).map(element).map(value).collect();
                Cells::Matrix { rows, columns, by_column }
            }
        }
    }
}
