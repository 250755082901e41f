//! Completed data sets, for an analysis that lives elsewhere.

use std::fmt;
use std::sync::Arc;

use crate::data::{Cells, Element, Other, Table};
use crate::density::spec::{Axis, VariableId};
use crate::density::{Dataset, Evaluator};
use crate::error::shown;
use crate::fit::{Array, Fit, Handle, Model, from_cells, requests};
use crate::{Error, Result};

/// Copies of the data, each with its gaps filled from one posterior draw. Analyse each as if it
/// were complete, then [`pool`](crate::pool) the results.
///
/// ```
#[doc = crate::doc_model!()]
/// let imputations = heights.sample(&Nuts::default().seed(1))?.imputations(20)?;
/// assert!(imputations.len() == 20 && !imputations.is_empty());
/// for (completed, height) in imputations.iter().zip(imputations.values(Heights::height)?) {
///     assert_eq!(completed.height[0], Some(1.62));
///     assert_eq!(completed.height[1], Some(height[1]));
/// }
/// # Ok::<(), lacuna::Error>(())
/// ```
pub struct Imputations<M> {
    fit: Fit<M>,
    count: usize,
    /// These go along into a file.
    derived: Vec<VariableId>,
    others: Arc<Vec<Other>>,
}

/// A column of the long file.
pub enum LongColumn<'a> {
    /// One set of cells for the original data, and then one for each completed set if they differ.
    Cells(Element, Box<dyn Fn(Option<usize>) -> Cells + 'a>),
    Other(&'a Other),
}

impl<M: Model> Fit<M> {
    /// This many completed data sets, from draws spaced evenly through all the chains; see
    /// [`Imputations`].
    ///
    /// # Errors
    ///
    /// If that is 0 or more than the fit has draws, if a drawn cell does not fit its type, or if
    /// a row that is absent from a grid lacks a cell that its field must have.
    pub fn imputations(&self, count: usize) -> Result<Imputations<M>> {
        let (fitted, most) = (&self.fitted, self.posterior().run().len());
        if !(1..=most).contains(&count) {
            return Err(Error::Settings(format!(
                "there can be from 1 to {most} imputations, one for each draw, not {count}"
            )));
        }
        let (dataset, draws) = (&fitted.dataset, fitted.spaced_draws(count));
        for (id, column) in dataset.spec.columns() {
            let is_lacking = |&at: &usize| {
                dataset.cells[id][at].is_nan() && fitted.coordinates.find(id, at).is_none()
            };
            if let Some(element) =
                (0..dataset.cells[id].len()).filter(|_| !column.incomplete).find(is_lacking)
            {
                let variable = &dataset.spec.variables[id];
                let (_, at) = dataset.locate(variable.space, element);
                let problem = format!(
                    "{at}a completed data set needs its value; mark it `#[per(..)]`, or make its cells `Option`s"
                );
                return Err(Error::data(&[variable.name], None, problem));
            }
            let largest = if column.element == Element::Real { f64::MAX } else { u32::MAX.into() };
            for (element, coordinate) in fitted.coordinates.of(id) {
                if let Some(value) = draws
                    .iter()
                    .map(|draw| draw[coordinate])
                    .find(|value| value.is_nan() || value.abs() > largest)
                {
                    let variable = &dataset.spec.variables[id];
                    let (row, at) = dataset.locate(variable.space, element);
                    let problem = format!(
                        "{at}it was drawn as {}, which its field cannot hold; use tighter priors",
                        shown(value)
                    );
                    return Err(Error::data(&[variable.name], row, problem));
                }
            }
        }
        Ok(Imputations { fit: self.clone(), count, derived: Vec::new(), others: Arc::default() })
    }
}

impl<M: Model> Imputations<M> {
    /// How many data sets there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Never true.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Each data set as the model's own struct, made when it is asked for. Only a cell that no `~`
    /// imputes stays missing. The rows that were absent from a grid follow the others.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = M> {
        let fields = 0..self.dataset().fields.len();
        self.draws()
            .into_iter()
            .map(move |draw| from_cells(fields.clone().map(|id| self.filled(id, draw))))
    }

    /// For each data set, the value in each row of a `let`, a parameter or a column. One that runs
    /// over groups is repeated down their rows. Values are as in [`Draws`](crate::Draws), so text is
    /// the place of its label; [`Self::iter`] gives the text.
    ///
    /// # Errors
    ///
    /// If it runs over neither rows nor their groups.
    pub fn values<A>(&self, variable: Handle<M, Array<A>>) -> Result<Vec<Vec<f64>>> {
        let elements = elements_by_row(self.dataset(), variable.id())?;
        Ok(self
            .draws()
            .into_iter()
            .map(|draw| self.computed(variable.id(), &elements, draw))
            .collect())
    }

    /// Adds a `let` or a parameter to what [`Self::write_csv`] writes.
    ///
    /// # Errors
    ///
    /// As for [`Self::values`].
    pub fn with<A>(mut self, variable: Handle<M, Array<A>>) -> Result<Self> {
        elements_by_row(self.dataset(), variable.id())?;
        if variable.id() >= self.dataset().fields.len() && !self.derived.contains(&variable.id()) {
            self.derived.push(variable.id());
        }
        Ok(self)
    }

    /// Adds to what [`Self::write_csv`] writes the columns that the model did not read from its table.
    ///
    /// # Errors
    ///
    /// If the table cannot be read, or if the model's columns there are not the data that were
    /// fitted, row for row.
    pub fn with_other_columns(self, table: &Table) -> Result<Self> {
        let dataset = self.dataset();
        let (ids, requests) = requests(dataset.spec);
        let (read, others) = table.read_all(&requests)?;
        for (at, (&id, read)) in ids.iter().zip(read).enumerate() {
            let (field, rows) = (&dataset.fields[id], dataset.fields[id].rows());
            let fitted = &field.numbers()[(at - ids.partition_point(|&other| other < id)) * rows..];
            let differs = |&row: &usize| match field {
                _ if row >= rows.min(read.rows()) => true,
                Cells::Text { .. } => field.label(row) != read.label(row),
                _ => {
                    fitted[row] != read.numbers()[row]
                        && !(fitted[row].is_nan() && read.numbers()[row].is_nan())
                }
            };
            if let Some(row) = (0..rows.max(read.rows())).find(differs) {
                let problem = "the table does not have here what was fitted, so its other columns \
                               may not belong to these rows";
                let name = dataset.spec.variables[id].name;
                return Err(Error::data(&[name], Some(row), problem.into()));
            }
        }
        Ok(Self { others: others.into(), ..self })
    }

    fn dataset(&self) -> &Dataset {
        &self.fit.fitted.dataset
    }

    fn draws(&self) -> Vec<&[f64]> {
        self.fit.fitted.spaced_draws(self.count)
    }

    fn filled(&self, id: VariableId, draw: &[f64]) -> Cells {
        let coordinates = &self.fit.fitted.coordinates;
        self.dataset().filled(id, |element| coordinates.find(id, element).map(|at| draw[at]))
    }

    /// With a gap at each unknown, or mice would take a censored cell's substitute for its value.
    fn original(&self, id: VariableId) -> Cells {
        let (dataset, coordinates) = (self.dataset(), &self.fit.fitted.coordinates);
        if dataset.rows(id) == dataset.fields[id].rows() && dataset.censored(id).is_empty() {
            return dataset.fields[id].clone();
        }
        dataset.filled(id, |element| coordinates.find(id, element).map(|_| f64::NAN))
    }

    fn computed(&self, id: VariableId, elements: &[usize], draw: &[f64]) -> Vec<f64> {
        self.fit.fitted.values_of(id, elements, &[draw])
    }

    /// How many rows a data set has in the long file, and each column with its header.
    pub(crate) fn long_columns(&self) -> Result<(usize, Vec<(String, LongColumn<'_>)>)> {
        let (dataset, draws, table) =
            (self.dataset(), Arc::new(self.draws()), incomplete_table(self.dataset())?);
        let rows = table.first().map_or(0, |&id| dataset.rows(id));
        let mut columns: Vec<(String, LongColumn)> = Vec::new();
        for (id, column) in dataset.spec.columns().filter(|(id, _)| table.contains(id)) {
            let (name, field, draws) =
                (dataset.spec.variables[id].name, self.original(id), draws.clone());
            if let Cells::Matrix { by_column, .. } = &field {
                for (at, cells) in by_column.chunks(rows.max(1)).enumerate() {
                    let cells = Cells::Numbers(cells.into());
                    let header = column
                        .headers
                        .get(at)
                        .map_or(format!("{name}_{at}"), |&header| header.into());
                    columns.push((
                        header,
                        LongColumn::Cells(Element::Real, Box::new(move |_| cells.clone())),
                    ));
                }
                continue;
            }
            let is_taken = columns.iter().any(|(header, _)| header == column.headers[0]);
            let cells = move |set: Option<usize>| {
                set.map_or_else(|| field.clone(), |set| self.filled(id, draws[set]))
            };
            columns.push((
                if is_taken { name } else { column.headers[0] }.into(),
                LongColumn::Cells(column.element, Box::new(cells)),
            ));
        }
        for &id in &self.derived {
            let (variable, elements, draws) =
                (&dataset.spec.variables[id], elements_by_row(dataset, id)?, draws.clone());
            if elements.len() != rows {
                return Err(Error::data(
                    &[variable.name],
                    None,
                    "its rows are not those of the columns with gaps".into(),
                ));
            }
            let cells = move |set: Option<usize>| {
                let mut values = self.computed(id, &elements, draws[set.unwrap_or(0)]);
                if set.is_none() {
                    let gaps = Evaluator::new(dataset, None).all(variable.gaps, variable.space);
                    values
                        .iter_mut()
                        .zip(&elements)
                        .filter(|(_, at)| gaps[**at] != 0.0)
                        .for_each(|(value, _)| *value = f64::NAN);
                }
                Cells::Numbers(values)
            };
            columns.push((variable.name.into(), LongColumn::Cells(Element::Real, Box::new(cells))));
        }
        columns
            .extend(self.others.iter().map(|other| (other.name.clone(), LongColumn::Other(other))));
        Ok((rows, columns))
    }
}

/// The one with gaps, or else the first.
fn incomplete_table(dataset: &Dataset) -> Result<Vec<VariableId>> {
    let tables = dataset.tables();
    let with_gaps = |table: &Vec<VariableId>| {
        table.iter().copied().find(|&id| dataset.cells[id].iter().any(|cell| cell.is_nan()))
    };
    match Vec::from_iter(tables.iter().filter_map(|table| Some((table, with_gaps(table)?))))[..] {
        [] => Ok(tables.first().cloned().unwrap_or_default()),
        [(table, _)] => Ok(table.clone()),
        [(_, first), (_, second), ..] => {
            let problem = "these have gaps but differ in length, so one file cannot hold both; take the data sets as structs";
            Err(Error::data(
                &[first, second].map(|id| dataset.spec.variables[id].name),
                None,
                problem.into(),
            ))
        }
    }
}

fn elements_by_row(dataset: &Dataset, id: VariableId) -> Result<Vec<usize>> {
    let (spec, variable) = (dataset.spec, &dataset.spec.variables[id]);
    if let Some(first) = spec.table_over(variable.space).filter(|_| variable.axes.len() == 2)
        && let Some(column) = spec.variables[first].column()
    {
        let rows = 0..dataset.rows(first);
        return Ok(rows.map(|row| dataset.element_on_grid(column, variable.space, row)).collect());
    }
    match spec.axes[variable.axes[0]] {
        _ if variable.axes.len() > 1 => {}
        Axis::Rows(column) => return Ok((0..dataset.fields[column].rows()).collect()),
        Axis::Labels(labels) => {
            let sharing =
                Vec::from_iter(spec.columns().filter(|(_, column)| column.labels == Some(labels)));
            if let [(group, column)] = sharing[..]
                && !column.incomplete
            {
                let code = |row| dataset.codes[group][dataset.element_in_row(group, row)] as usize;
                return Ok((0..dataset.rows(group)).map(code).collect());
            }
        }
        _ => {}
    }
    let problem = "it does not have one value for each row; name one that does, as in `let effect = a[group];`";
    Err(Error::data(&[variable.name], None, problem.into()))
}

impl<M> Clone for Imputations<M> {
    fn clone(&self) -> Self {
        Self {
            fit: self.fit.clone(),
            count: self.count,
            derived: self.derived.clone(),
            others: self.others.clone(),
        }
    }
}

impl<M> fmt::Debug for Imputations<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} imputations from {:?}", self.count, self.fit)
    }
}
