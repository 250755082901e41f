//! The data as the user's struct holds it: row by row, with a `#[per]` cell repeated.

use super::spec::VariableId;
use super::{Dataset, Evaluator};
use crate::data::Cells;

impl Dataset {
    /// The columns, in sets of one length. Such columns are one table, even if no statement joins them.
    pub fn tables(&self) -> Vec<Vec<VariableId>> {
        let mut tables: Vec<Vec<VariableId>> = Vec::new();
        for (id, _) in self.spec.columns() {
            match tables
                .iter_mut()
                .find(|table| self.fields[table[0]].rows() == self.fields[id].rows())
            {
                Some(table) => table.push(id),
                None => tables.push(vec![id]),
            }
        }
        tables
    }

    /// The element of a column's variable that a row holds.
    pub fn element_in_row(&self, id: VariableId, row: usize) -> usize {
        let group = self.spec.variables[id].column().and_then(|column| column.group);
        group.map_or(row, |group| self.codes[group][row] as usize)
    }

    pub fn can_have_gaps(&self, id: VariableId) -> bool {
        self.spec.variables[id].column().is_some_and(|column| column.incomplete)
    }

    /// For each row. A censored cell is not, nor a `#[per]` cell that another row of its group gives.
    pub fn is_missing(&self, id: VariableId) -> Vec<bool> {
        let rows = 0..self.fields[id].rows();
        if !self.can_have_gaps(id) {
            return vec![false; rows.len()];
        }
        let missing = self.gaps(id);
        rows.map(|row| missing[self.element_in_row(id, row)]).collect()
    }

    /// The same for each element.
    pub(super) fn gaps(&self, id: VariableId) -> Vec<bool> {
        let mut missing = Vec::from_iter(self.cells[id].iter().map(|cell| cell.is_nan()));
        for recipe in
            self.spec.recipes.iter().filter(|recipe| recipe.variable == id && recipe.is_censored)
        {
            let censored =
                Evaluator::those_where(self, recipe.drawn, self.spec.variables[id].space);
            censored.into_iter().for_each(|element| missing[element] = false);
        }
        missing
    }

    /// A field with the value that `imputed` gives for each element that is missing.
    pub fn filled(&self, id: VariableId, imputed: impl Fn(usize) -> f64) -> Cells {
        if !self.can_have_gaps(id) {
            return self.fields[id].clone();
        }
        self.field_with(id, |element| match self.cells[id][element] {
            cell if cell.is_nan() => imputed(element),
            cell => cell,
        })
    }

    /// A field with this value for each element.
    pub(super) fn field_with(&self, id: VariableId, value: impl Fn(usize) -> f64) -> Cells {
        let by_row = || (0..self.fields[id].rows()).map(|row| value(self.element_in_row(id, row)));
        match self.fields[id] {
            Cells::Numbers(_) => Cells::Numbers(by_row().collect()),
            Cells::Text { ref labels, .. } => Cells::Text {
                labels: self.labels_of(id).map_or(&labels[..], |known| known.0).into(),
                codes: by_row().collect(),
            },
            Cells::Matrix { rows, columns, .. } => {
                let is_by_row = self.spec.variables[id].axes.is_sorted();
                let element = |at| if is_by_row { at % rows * columns + at / rows } else { at };
                let by_column = (0..rows * columns).map(element).map(value).collect();
                Cells::Matrix { rows, columns, by_column }
            }
        }
    }
}
