//! A fit in ArviZ's layout: a netCDF-4 file with a group for each kind of array.

use netcdf_writer::{NcAttrValue, NcFileBuilder, NcWriteFormat, NcWriteOptions};
use std::io;
use std::path::Path;

use super::netcdf_group::{Group, Values, Written};
use crate::data::Cells;
use crate::density::spec::{Axis, Kind, VariableId};
use crate::error::caught;
use crate::files::write_whole;
use crate::findings::{Pointwise, outcomes};
use crate::fit::Fitted;
use crate::sampler::{Ending, Transition, bytes_in_words, short_of};
use crate::{Error, Fit, Result};

/// A larger `let` is left out, as one for each row is.
const MAX_DERIVED: usize = 1000;
/// The writer holds the whole file in memory this many times over.
const COPIES: f64 = 4.0;
const ELEMENTS_AT_ONCE: usize = 256;

impl<M> Fit<M> {
    /// Writes a file for `arviz.from_netcdf`, with named dimensions and their labels. It has the
    /// posterior, the sampler's statistics, the pointwise log-likelihood of each outcome that
    /// [`Self::loo`] takes, and the data; `docs/plots.md` has the details.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or if it is too large to be put together in memory. Any
    /// earlier file at that path is then left as it was.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let folder = tempfile::tempdir()?;
    /// # let [path, small] = ["fit.nc", "small.nc"].map(|name| folder.path().join(name));
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// fit.write_netcdf(&path)?;
    /// fit.write_netcdf_without_log_likelihood(&small)?;
    /// assert!(small.metadata()?.len() < path.metadata()?.len());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_netcdf(&self, path: impl AsRef<Path>) -> Result<()> {
        caught(|| write(&self.fitted, &outcomes(&self.fitted), path.as_ref()))
    }

    /// As [`Self::write_netcdf`], without the group that takes 8 bytes for each draw and row.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn write_netcdf_without_log_likelihood(&self, path: impl AsRef<Path>) -> Result<()> {
        caught(|| write(&self.fitted, &[], path.as_ref()))
    }
}

fn write(fitted: &Fitted, outcomes: &[VariableId], path: &Path) -> Result<()> {
    let (mut file, mut likelihoods, mut omitted) = (NcFileBuilder::new(), Vec::new(), Vec::new());
    for &id in outcomes {
        match Pointwise::new(fitted, id) {
            Ok(pointwise) => likelihoods.push((id, pointwise)),
            Err(Error::Inapplicable(reason)) => omitted.push(reason),
            Err(error) => return Err(error),
        }
    }
    let unknowns = in_posterior(fitted);
    check_memory(
        fitted,
        unknowns.iter().map(|(_, elements)| elements.len()).sum(),
        likelihoods.iter().map(|(_, pointwise)| pointwise.elements().len()).sum(),
    )?;

    let failed = |error| Error::io(path)(io::Error::other(error));
    let mut group = Group::new(&mut file, fitted, "log_likelihood");
    for (id, pointwise) in likelihoods {
        let mut values = ByDraw::new(fitted, pointwise.elements().len());
        pointwise.for_blocks(|_, block| {
            values.extend(block);
            Ok(())
        })?;
        group.add(id, pointwise.elements(), Values::Draws(values.all)).map_err(failed)?;
    }
    add_posterior(&mut file, fitted, &unknowns).map_err(failed)?;
    add_statistics(&mut file, fitted).map_err(failed)?;
    add_data(&mut file, fitted).map_err(failed)?;
    if !omitted.is_empty() {
        file.add_attribute("log_likelihood_omitted", NcAttrValue::Strings(omitted))
            .map_err(failed)?;
    }
    let options = NcWriteOptions { format: NcWriteFormat::Nc4 };
    write_whole(path, |out| file.write(out, options).map(drop).map_err(io::Error::other))
}

/// Each parameter, each small `let` that has draws and no rows, and each column's unknown cells.
fn in_posterior(fitted: &Fitted) -> Vec<(VariableId, Vec<usize>)> {
    let (dataset, spec, unknowns) = (&fitted.dataset, fitted.dataset.spec, fitted.unknowns());
    let elements = |id: VariableId| {
        let variable = &spec.variables[id];
        let has_rows = variable.axes.iter().any(|&axis| matches!(spec.axes[axis], Axis::Rows(_)));
        let is_small = !has_rows && dataset.size(variable.space) <= MAX_DERIVED;
        match variable.kind {
            Kind::Parameter => dataset.in_order(id),
            Kind::Derived if is_small && spec.nodes[variable.value].moves => dataset.in_order(id),
            _ => unknowns.iter().filter(|own| own.0 == id).map(|own| own.1).collect(),
        }
    };
    let (fields, all) = (dataset.fields.len(), spec.variables.len());
    (fields..all).chain(0..fields).map(|id| (id, elements(id))).collect()
}

fn check_memory(fitted: &Fitted, unknowns: usize, terms: usize) -> Result<()> {
    let bytes = |numbers: usize| 8.0 * numbers as f64 * fitted.posterior.run().len() as f64;
    let size = bytes(unknowns + terms);
    let Some(spare) = short_of(COPIES * size) else { return Ok(()) };
    let instead = match COPIES * bytes(unknowns) <= spare {
        true => "write_netcdf_without_log_likelihood",
        false => "write_csv",
    };
    Err(Error::Settings(format!(
        "the netCDF file would hold {}, and putting it together takes {COPIES} times that in \
         memory, of which {} is free. Use `{instead}`, or keep fewer draws with `thin`.",
        bytes_in_words(size),
        bytes_in_words(spare)
    )))
}

/// Takes values element by element, and lays them out draw by draw.
struct ByDraw {
    all: Vec<f64>,
    elements: usize,
    filled: usize,
}

impl ByDraw {
    fn new(fitted: &Fitted, elements: usize) -> Self {
        Self { all: vec![0.0; elements * fitted.posterior.run().len()], elements, filled: 0 }
    }

    fn extend(&mut self, block: &[f64]) {
        let draws = self.all.len() / self.elements;
        for (draw, row) in self.all.chunks_mut(self.elements).enumerate() {
            let own = block[draw..].iter().step_by(draws);
            row[self.filled..].iter_mut().zip(own).for_each(|(slot, &value)| *slot = value);
        }
        self.filled += block.len() / draws;
    }
}

fn add_posterior(
    file: &mut NcFileBuilder,
    fitted: &Fitted,
    unknowns: &[(VariableId, Vec<usize>)],
) -> Written<()> {
    let mut group = Group::new(file, fitted, "posterior");
    let draws = Vec::from_iter(fitted.posterior.run().positions());
    for (id, elements) in unknowns {
        let mut values = ByDraw::new(fitted, elements.len());
        for some in elements.chunks(ELEMENTS_AT_ONCE) {
            values.extend(&fitted.values_of(*id, some, &draws));
        }
        let added = group.add(*id, elements, Values::Draws(values.all))?;
        let text = fitted.dataset.categories(*id).filter(|own| own.is_text);
        if let (Some(added), Some(text)) = (added, text) {
            group.describe(added, "labels", NcAttrValue::Strings(text.labels.clone()))?;
        }
    }
    Ok(())
}

fn add_statistics(file: &mut NcFileBuilder, fitted: &Fitted) -> Written<()> {
    let (run, mut group) = (fitted.posterior.run(), Group::new(file, fitted, "sample_stats"));
    if run.dimension == 0 {
        return Ok(());
    }
    let each = |figure: fn(&Transition) -> f64| Vec::from_iter(run.transitions().map(figure));
    group.add_statistic("energy", &each(|own| own.energy))?;
    group.add_statistic("acceptance_rate", &each(|own| own.acceptance))?;
    let steps =
        run.chains.iter().flat_map(|chain| chain.transitions.iter().map(|_| chain.step_size));
    group.add_statistic("step_size", &Vec::from_iter(steps))?;
    for (name, ending) in
        [("diverging", Ending::Divergence), ("reached_max_treedepth", Ending::DepthLimit)]
    {
        let flags = Vec::from_iter(run.transitions().map(|own| i8::from(own.ending == ending)));
        let added = group.add_statistic(name, &flags)?;
        // netCDF has no booleans, and this is how xarray marks them.
        group.describe(added, "dtype", NcAttrValue::Chars("bool".into()))?;
    }
    Ok(())
}

fn add_data(file: &mut NcFileBuilder, fitted: &Fitted) -> Written<()> {
    let dataset = &fitted.dataset;
    for (name, holds_modelled) in [("observed_data", true), ("constant_data", false)] {
        let mut group = Group::new(file, fitted, name);
        for id in
            (0..dataset.fields.len()).filter(|&id| dataset.spec.has_statement(id) == holds_modelled)
        {
            let elements = dataset.in_order(id);
            let cells = elements.iter().map(|&element| dataset.cells[id][element]);
            let values = match &dataset.fields[id] {
                Cells::Text { labels, .. } => {
                    let labels = dataset.labels_of(id).map_or(&labels[..], |known| known.0);
                    let label = |code: f64| if code.is_nan() { "" } else { &labels[code as usize] };
                    Values::Text(cells.map(label).collect())
                }
                _ => Values::Data(cells.collect()),
            };
            group.add(id, &elements, values)?;
        }
    }
    Ok(())
}
