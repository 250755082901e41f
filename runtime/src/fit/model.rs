//! The calls on a model's struct.

use std::io::Write;
use std::path::Path;
use std::sync::Once;

use super::completion::constrain;
use super::posterior::Entry;
use super::target::ModelTarget;
use super::{Calibration, CompleteCases, Fit, Fitted, Posterior, calibration, rounds, verdict};
use crate::data::{Cells, FieldValue, Request, csv};
use crate::density::spec::{Column, Spec, Variable, VariableId};
use crate::density::{
    Dataset, Explanation, Kept, LogDensity, Missingness, ModelDensity, Rewrite, explain_failure,
};
use crate::sampler::{Nuts, Shape};
use crate::{Error, Result};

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
        let mut model = Self::default();
        read_columns(Self::__spec(), path.as_ref(), model.__fields_mut())?;
        Ok(model)
    }

    /// Draws from the joint posterior of the parameters and the missing cells.
    ///
    /// # Errors
    ///
    /// Before warm-up, if the data do not fit the model or the settings are out of range. After
    /// sampling, if the draws are plainly wrong; [`Error::fit`] then still gives them.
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
}

fn dataset_of<M: Model>(model: &M) -> Result<Dataset> {
    Dataset::new(M::__spec(), &model.__fields(), &Kept::new())
}

/// The struct with these cells in its fields.
pub fn from_cells<M: Model>(cells: impl IntoIterator<Item = Cells>) -> M {
    let mut model = M::default();
    model.__fields_mut().into_iter().zip(cells).for_each(|(field, cells)| field.add_column(cells));
    model
}

fn read_columns(spec: &Spec, path: &Path, mut fields: Vec<&mut dyn FieldValue>) -> Result<()> {
    if let Some((id, _)) = spec.columns().find(|(_, column)| column.headers.is_empty()) {
        let problem =
            "to read a `Matrix` from a file, name its columns: `#[columns(\"x0\", \"x1\")]`".into();
        return Err(Error::data(&[spec.variables[id].name], None, problem));
    }
    let (ids, requests) = requests(spec);
    ids.into_iter()
        .zip(csv::read(path, &requests)?)
        .for_each(|(id, cells)| fields[id].add_column(cells));
    Ok(())
}

/// Each column of a file that the model reads, and the field that it goes to.
pub fn requests(spec: &Spec) -> (Vec<VariableId>, Vec<Request>) {
    let each = spec.columns().flat_map(|(id, column)| {
        let Column { element, incomplete, true_if, categories, names_rows, .. } = *column;
        column.headers.iter().map(move |header| {
            (id, Request { header, element, incomplete, true_if, categories, names_rows })
        })
    });
    each.unzip()
}

pub(super) fn fit(density: ModelDensity, nuts: &Nuts) -> Result<Fitted> {
    let (dataset, coordinates) = (density.dataset.clone(), density.coordinates.clone());
    if !dataset.spec.optimised {
        say_once_that_it_is_slow();
    }
    let cells = dataset.spec.columns().map(|(id, _)| coordinates.sampled(id).len()).sum();
    let shape = Shape {
        dimension: coordinates.dimension,
        width: coordinates.len(),
        locals: density.locals(),
        cells,
        is_curved: dataset.spec.unknowns.iter().any(|unknown| unknown.is_curved),
    };
    let run = match rounds::sample(nuts, shape, || Box::new(ModelTarget::new(density.clone()))) {
        Err(Error::NoStart { position }) => return without_start(&density, nuts, position),
        run => run?,
    };
    let categories =
        Vec::from_iter((0..dataset.spec.variables.len()).map(|id| dataset.categories(id)));
    let name = |(variable, element, coordinate): (usize, usize, usize)| {
        let own: &Variable = &dataset.spec.variables[variable];
        let indices = own.axes.iter().zip(dataset.indices(own.space, own.axes, element));
        let row_name = indices.into_iter().find_map(|(&axis, index)| dataset.row_name(axis, index));
        let (row_name, categories) = (row_name.map(String::from), categories[variable].clone());
        (dataset.element_name(variable, element), Entry { coordinate, row_name, categories })
    };
    let posterior = Posterior::new(run, coordinates.listed(&dataset).into_iter().map(name));
    verdict::judge(
        &posterior.clone(),
        Fitted { posterior, dataset, coordinates, explanation: density.explain().into() },
    )
}

/// An integral may be what cannot be computed, and only the plain density can show which cell fails.
fn without_start(density: &ModelDensity, nuts: &Nuts, position: Vec<f64>) -> Result<Fitted> {
    let rewrites = [Rewrite::Drop, Rewrite::Integrate];
    if rewrites.iter().any(|&rewrite| nuts.binding.uses(rewrite)) {
        let nuts = rewrites.into_iter().fold(nuts.clone(), Nuts::without);
        return fit(density.bound_again(nuts.binding)?, &nuts);
    }
    let mut values = position.clone();
    values.resize(density.coordinates.len(), f64::NAN);
    constrain(density, &mut values);
    let failure = explain_failure(&density.dataset, density.unknowns(&[&position], &[&values]));
    Err(failure.unwrap_or(Error::NoStart { position }))
}

fn say_once_that_it_is_slow() {
    static SAID: Once = Once::new();
    SAID.call_once(|| {
        // A closed stderr is no reason to lose the fit.
        let _ = writeln!(
            std::io::stderr(),
            "lacuna: this model was compiled without optimisation, and may sample hundreds of \
             times slower. Use `--release`, or put `opt-level = 1` under `[profile.dev]` in Cargo.toml."
        );
    });
}
