//! The calls on a model's struct.

use std::path::Path;

use super::reading::from_table;
use super::{
    Calibration, CompleteCases, Fit, Handle, Part, Scalar, Summarised, TippingPoint, calibration,
    fit, from_cells,
};
use crate::Result;
use crate::data::{Cells, FieldValue, Table};
use crate::density::spec::Spec;
use crate::density::{Dataset, Explanation, Kept, Missingness, ModelDensity};
use crate::sampler::Nuts;

/// What the macro writes for a model.
#[doc(hidden)]
pub trait Compiled: Default + 'static {
    fn __spec() -> &'static Spec;
    fn __fields(&self) -> Vec<&dyn FieldValue>;
    fn __fields_mut(&mut self) -> Vec<&mut dyn FieldValue>;
}

/// A struct declared in [`model!`](crate::model). The calls are on a trait so that a column may
/// share a name with one of them.
///
/// ```
#[doc = crate::doc_model!()]
/// fn quick_look<M: Model>(data: &M) -> lacuna::Result<String> {
///     Ok(data.sample(&Nuts::default().seed(1))?.summary().to_string())
/// }
/// assert!(quick_look(&heights)?.contains("height[1]"));
/// # Ok::<(), lacuna::Error>(())
/// ```
pub trait Model: Compiled {
    /// Reads each column from the one with its name. Constants take their declared values.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, lacks a column, or has a cell that its field cannot hold or
    /// that could be read in two ways.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("heights.csv");
    /// std::fs::write(&path, "Name;Height\nA;1,62\nB;NA\n")?;
    /// assert_eq!(Heights::from_csv(&path)?.height, [Some(1.62), None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn from_csv(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_table(&Table::from_csv(path)?)
    }

    /// As [`Model::from_csv`], from any [`Table`]; see [`TableReader`](crate::TableReader) for an
    /// example.
    ///
    /// # Errors
    ///
    /// If the table lacks a column, or has a cell that its field cannot hold or that could be read
    /// in two ways.
    fn from_table(table: &Table) -> Result<Self> {
        from_table(table)
    }

    /// Draws from the joint posterior of the parameters and the missing cells.
    ///
    /// # Errors
    ///
    /// Before warm-up, if the data do not fit the model or the settings are out of range. After
    /// sampling, if the draws are plainly wrong; [`Error::fit`](crate::Error::fit) then still gives them.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// println!("{}", fit.summary());
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    fn sample(&self, nuts: &Nuts) -> Result<Fit<Self>> {
        fit(self.bind(nuts)?, nuts).map(Fit::new)
    }

    /// As [`Model::sample`], keeping only running summaries of the variables named, whose draws would
    /// not fit in memory; see [`Summarised`].
    ///
    /// # Errors
    ///
    /// As there, and if a name is not that of a parameter or of a column of numbers or flags.
    fn sample_summarising(&self, nuts: &Nuts, variables: &[&str]) -> Result<Summarised<Self>> {
        Summarised::sample(self, nuts, variables)
    }

    /// Checks the data and gives the log density that [`Model::sample`] would draw from with these settings; see
    /// [`ModelDensity`] for an example.
    ///
    /// # Errors
    ///
    /// If the data do not fit the model.
    fn bind(&self, nuts: &Nuts) -> Result<ModelDensity> {
        ModelDensity::new(dataset_of(self)?, nuts.binding)
    }

    /// What [`Model::sample`] would do with this model and data; see [`Explanation`].
    ///
    /// # Errors
    ///
    /// If the data do not fit the model.
    fn explain(&self) -> Result<Explanation> {
        Ok(self.bind(&Nuts::default())?.explain())
    }

    /// What is missing and what goes with being missing, before any fit; see [`Missingness`].
    ///
    /// # Errors
    ///
    /// If the columns do not fit together, as when they differ in length.
    fn missingness(&self) -> Result<Missingness> {
        Ok(Missingness::new(&dataset_of(self)?))
    }

    /// The rows that lack no cell, to set beside the full analysis; see [`CompleteCases`].
    ///
    /// # Errors
    ///
    /// If no row is complete, or if dropping rows would change what the model means, as it does
    /// with lags or `is_missing`.
    fn complete_cases(&self) -> Result<CompleteCases<Self>> {
        CompleteCases::new(&dataset_of(self)?)
    }

    /// Refits with a constant at each of some values in turn, and finds where the interval of
    /// `target` that holds the probability `level` first reaches zero; see [`TippingPoint`].
    ///
    /// # Errors
    ///
    /// If the target cannot depend on the constant, if the values are fewer than two or do not go
    /// one way, if `level` is not between 0 and 1, or if a fit fails.
    fn tipping_point(
        &self,
        constant: Handle<Self, Scalar>,
        values: impl IntoIterator<Item = f64>,
        target: Handle<Self, Scalar>,
        level: f64,
        nuts: &Nuts,
    ) -> Result<TippingPoint> {
        let fields = dataset_of(self)?.fields;
        let data_with = |value: f64| {
            let mut fields = fields.clone();
            fields[constant.id()] = Cells::Numbers(vec![value]);
            dataset_of(&from_cells::<Self>(fields))
        };
        let ids = [constant.id(), target.id()];
        let values = Vec::from_iter(values);
        crate::error::caught(|| {
            TippingPoint::new(Self::__spec(), ids, &values, level, nuts, &data_with)
        })
    }

    /// Checks that fits of this model recover truths drawn from its own priors, on data with these
    /// predictors and gaps. Each simulation is one fit; see [`Calibration`] for an example.
    ///
    /// # Errors
    ///
    /// If the data do not fit the model, if a prior is improper, if the model does not say enough
    /// of its censoring to simulate it, or if too few simulations can be fitted.
    fn calibrate(&self, nuts: &Nuts, simulations: usize) -> Result<Calibration> {
        calibration::of_model(&dataset_of(self)?, nuts, simulations)
    }

    /// Only these of the simulations of [`Model::calibrate`], counted from 0; see [`Part`].
    ///
    /// # Errors
    ///
    /// As there, and if the settings have no seed.
    fn calibrate_part(
        &self,
        nuts: &Nuts,
        simulations: usize,
        only: impl IntoIterator<Item = usize>,
    ) -> Result<Part> {
        calibration::part_of_model(&dataset_of(self)?, nuts, simulations, only)
    }
}

pub fn dataset_of<M: Model>(model: &M) -> Result<Dataset> {
    Dataset::new(M::__spec(), &model.__fields(), &Kept::new())
}
