//! The data without its incomplete rows.

use std::fmt;
use std::ops::Deref;

use super::{Fit, Model, from_cells};
use crate::density::{Dataset, Kept, ModelDensity};
use crate::{Error, Nuts, Result};

/// A model's data without the rows that lack any cell. It reads as the struct does, and
/// `standardize` and `bspline` keep the constants of the full data, so that the two fits' slopes
/// mean the same.
///
/// ```
#[doc = crate::doc_model!()]
/// let complete = heights.complete_cases()?;
/// assert_eq!(complete.height.len(), 4);
/// assert_eq!(complete.rows(), [0, 2, 3, 4]);
/// let fit = complete.sample(&Nuts::default().seed(1))?;
/// assert_eq!(fit.posterior().names(), ["mu", "sigma"]);
/// assert_eq!(complete.bind(&Nuts::default())?.dimension(), 2);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct CompleteCases<M> {
    data: M,
    /// For each field, the rows that are left.
    rows: Vec<Vec<usize>>,
    figures: Kept,
}

impl<M: Model> CompleteCases<M> {
    pub(super) fn new(full: &Dataset) -> Result<Self> {
        let rows = kept_rows(full)?;
        let field = |(id, rows): (usize, &Vec<usize>)| match full.spec.variables[id].column() {
            Some(_) => full.filled(id, |_| None).at_rows(rows),
            None => full.fields[id].clone(),
        };
        let data = from_cells(rows.iter().enumerate().map(field));
        Ok(Self { data, rows, figures: full.observed_figures() })
    }

    /// Where each row of the first column was in the full data. A fit counts only these rows.
    pub fn rows(&self) -> &[usize] {
        M::__spec().columns().next().map_or(&[], |(id, _)| &self.rows[id])
    }

    /// As [`Model::sample`].
    ///
    /// # Errors
    ///
    /// As there. A row that an error names is counted in the full data.
    pub fn sample(&self, nuts: &Nuts) -> Result<Fit<M>> {
        let fitted = super::fit(self.bind(nuts)?, nuts);
        fitted.map(Fit::new).map_err(|error| self.in_full_data(error))
    }

    /// As [`Model::bind`].
    ///
    /// # Errors
    ///
    /// If the data do not fit the model.
    pub fn bind(&self, nuts: &Nuts) -> Result<ModelDensity> {
        Dataset::new(M::__spec(), &self.data.__fields(), &self.figures)
            .and_then(|dataset| ModelDensity::new(dataset, nuts.binding))
            .map_err(|error| self.in_full_data(error))
    }

    fn in_full_data(&self, mut error: Error) -> Error {
        if let Error::Data { problem, .. } = &mut error {
            problem.push_str(" (among the complete cases)");
        }
        if let Error::Data { fields, row: Some(row), .. } = &mut error {
            let spec = M::__spec();
            let named = spec
                .columns()
                .find(|&(id, _)| fields.iter().any(|name| name == spec.variables[id].name));
            *row = *named.map_or(self.rows(), |(id, _)| &self.rows[id]).get(*row).unwrap_or(row);
        }
        error
    }
}

fn kept_rows(full: &Dataset) -> Result<Vec<Vec<usize>>> {
    if let Some(statement) = full.spec.needs_every_row {
        let problem = format!(
            "there are no complete cases of this model, since dropping rows would change what \
             `{statement}` means: it depends on the order of the rows or on which cells are missing"
        );
        return Err(Error::data(&[], None, problem));
    }
    let mut rows = vec![Vec::new(); full.fields.len()];
    for table in full.tables() {
        let lacks = Vec::from_iter(table.iter().map(|&id| (id, full.is_missing(id))));
        // A row dropped from a grid would only be absent, so all of that patient's go.
        let grid = full.spec.variables[table[0]].column().and_then(|column| column.grid);
        let unit = |row| grid.map_or(row, |[patient, _]| full.element_in_row(patient, row));
        let (all, mut is_lost) = (0..full.rows(table[0]), vec![false; full.rows(table[0])]);
        all.clone().for_each(|row| is_lost[unit(row)] |= lacks.iter().any(|(_, lacks)| lacks[row]));
        let kept = Vec::from_iter(all.clone().filter(|&row| !is_lost[unit(row)]));
        if kept.is_empty() && !all.is_empty() {
            let incomplete = lacks.iter().filter(|(_, lacks)| lacks.contains(&true));
            let names = Vec::from_iter(incomplete.map(|&(id, _)| full.spec.variables[id].name));
            return Err(Error::data(
                &names,
                None,
                "every row lacks a cell, so no complete cases remain".into(),
            ));
        }
        table.into_iter().for_each(|id| rows[id] = kept.clone());
    }
    Ok(rows)
}

impl<M> Deref for CompleteCases<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.data
    }
}

impl<M: fmt::Debug> fmt::Debug for CompleteCases<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CompleteCases").field(&self.data).finish()
    }
}
