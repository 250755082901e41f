//! The data against what the model simulates.

use std::collections::HashMap;

use super::drawing::*;
use super::scatter::{axis_of, censored};
use super::smoothing::Sample;
use super::{INTERVAL, Plot, some_of, survival};
use crate::analysis::INTERVAL_MASS;
use crate::density::spec::{Joint, VariableId};
use crate::findings::replicates;
use crate::fit::{Fitted, spaced};
use crate::{Draws, Error, Fit, Handle, Replicates, Result, Simulation};

const MAX_CELLS: usize = 20_000;
/// How many replicates are drawn as curves, and how many give the intervals of counts.
const REPLICATES: [usize; 2] = [40, 200];
const COMPLETED_SETS: usize = 10;
const STEPS: usize = 100;
const MAX_BARS: f64 = 40.0;

impl<M> Fit<M> {
    /// A posterior predictive check of a column: its density against those of 40 replicates, its
    /// counts if it is discrete, or Kaplan-Meier curves if it is censored on one side.
    ///
    /// The observed cells are compared with their own replicates. Where another statement reads
    /// the missing ones, the observed are no fair sample, and the completed data are compared.
    ///
    /// # Errors
    ///
    /// If the variable is not a column with a `~` that can be drawn from, or if its censored cells
    /// have no draws and are bounded on both sides.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.plot_predictive(Heights::height)?.to_svg().contains("replicates"));
    /// assert!(heights.prior_predictive(Heights::height)?.plot()?.to_svg().contains("observed"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot_predictive<A>(&self, column: Handle<M, A>) -> Result<Plot> {
        predictive(&self.fitted, column.id())
    }
}

impl Replicates {
    /// The observed cells against their replicates, from the prior or the posterior, as in
    /// [`Fit::plot_predictive`], which has an example. A censored column shows its replicates alone.
    ///
    /// # Errors
    ///
    /// If no replicate is finite.
    pub fn plot(&self) -> Result<Plot> {
        let mut cells = Vec::from_iter(0..self.observed().len());
        let is_seen = |&at: &usize| !self.observed()[at].is_nan();
        let has_data = cells.iter().any(is_seen) && !self.censored().contains(&true);
        cells.retain(|at| !has_data || is_seen(at));
        let (shown, note) = some_cells(&cells);
        let pick = |all: &[f64]| Vec::from_iter(shown.iter().map(|&at| all[at]));
        let ticks = match self.labels() {
            Some((labels, values))
                if values.iter().zip(0..).all(|(&own, at)| own == f64::from(at)) =>
            {
                Ticks::Labels(labels.into())
            }
            _ if self.is_discrete() => Ticks::Whole,
            _ => Ticks::Numbers,
        };
        let some =
            spaced(&Vec::from_iter(0..self.len()), REPLICATES[usize::from(self.is_discrete())]);
        let check = Check {
            axis: Axis::new(self.name(), ticks),
            key: "observed",
            data: Vec::from_iter(has_data.then(|| pick(self.observed()))),
            replicates: some.into_iter().map(|at| pick(&self.replicate(at))).collect(),
        };
        Ok(plot(self.name(), check.panel()?, note))
    }
}

pub fn predictive(fitted: &Fitted, id: VariableId) -> Result<Plot> {
    let (dataset, spec) = (&*fitted.dataset, fitted.dataset.spec);
    let (axis, mut bounds) =
        (axis_of(dataset, id), HashMap::<_, _>::from_iter(censored(dataset, id)));
    let is_read = spec.statements().any(|(_, recipe)| {
        let is_joint = recipe.variable == id && matches!(recipe.joint, Joint::MvNormal(_));
        is_joint || spec.variables[recipe.variable].parents.contains(&id)
    });
    let is_completed = is_read && fitted.coordinates.of(id).next().is_some();
    let is_imputed = |element| is_completed && fitted.coordinates.find(id, element).is_some();
    bounds.retain(|&element, _| !is_imputed(element));
    let is_known = |&element: &usize| {
        !dataset.cells[id][element].is_nan() || bounds.contains_key(&element) || is_imputed(element)
    };
    let (cells, note) = some_cells(&Vec::from_iter((0..dataset.cells[id].len()).filter(is_known)));
    let name = spec.variables[id].name;
    if cells.is_empty() && spec.variables[id].column().is_some() {
        return Err(Error::Inapplicable(format!("`{name}` has no observed cell to check")));
    }

    let wanted = REPLICATES[usize::from(axis.ticks != Ticks::Numbers && bounds.is_empty())];
    let settings = Simulation::default().draws(wanted.min(fitted.posterior.run().len()));
    let simulated = replicates(fitted, id, Some(&cells), &settings)?;
    let draws = fitted.spaced_draws(if is_completed { COMPLETED_SETS } else { 1 });
    let values = fitted.values_of(id, &cells, &draws);
    let data =
        (0..draws.len()).map(|at| values[at..].iter().step_by(draws.len()).copied().collect());
    let check = Check {
        axis,
        key: if is_completed { "observed and imputed" } else { "observed" },
        data: data.collect(),
        replicates: (0..simulated.len()).map(|at| simulated.replicate(at)).collect(),
    };
    let bounds = Vec::from_iter(cells.iter().map(|element| bounds.get(element).copied()));
    let is_censored = bounds.iter().any(Option::is_some);
    let panel = if is_censored { survival::panel(check, &bounds)? } else { check.panel()? };
    Ok(plot(name, panel, note))
}

fn some_cells(all: &[usize]) -> (Vec<usize>, Option<String>) {
    let note =
        format!("{} of {} cells are used, at random.", counted(MAX_CELLS), counted(all.len()));
    (some_of(all, MAX_CELLS), (all.len() > MAX_CELLS).then_some(note))
}

fn plot(name: &str, panel: Panel, note: Option<String>) -> Plot {
    Plot(Scene::new(format!("Predictive check of {name}"), vec![panel], 1).noting(note))
}

/// Data sets and replicates, which all have the same cells.
pub struct Check {
    pub axis: Axis,
    /// What the data are called.
    pub key: &'static str,
    pub data: Vec<Vec<f64>>,
    pub replicates: Vec<Vec<f64>>,
}

impl Check {
    fn panel(mut self) -> Result<Panel> {
        // A cell that no statement covers has no replicate.
        let has_replicate = |at: usize| self.replicates.iter().any(|own| !own[at].is_nan());
        let covered = Vec::from_iter((0..self.replicates[0].len()).map(has_replicate));
        for set in self.data.iter_mut().chain(&mut self.replicates) {
            *set = set.iter().zip(&covered).filter(|own| *own.1).map(|own| *own.0).collect();
        }
        let pooled =
            Sample::new(some_of(&self.replicates.concat(), MAX_CELLS)).ok_or_else(|| {
                Error::Inapplicable(format!("no replicate of `{}` is finite", self.axis.title))
            })?;
        // Every observed value is on the axis, since an outlier is what a check should show.
        let seen = self.data.iter().flatten().filter(|value| value.is_finite());
        let range = seen.fold(pooled.bulk(), |[low, high], &x| [low.min(x), high.max(x)]);
        Ok(if self.axis.ticks == Ticks::Numbers {
            self.densities(range, &pooled)
        } else {
            self.counts(range)
        })
    }

    /// The data's curves over the replicates'.
    pub fn overlaid(
        &self,
        data: Vec<Vec<Point>>,
        replicates: impl Iterator<Item = Vec<Point>>,
    ) -> Vec<Mark> {
        let (width, sets) = (if data.len() > 1 { 0.6 } else { 1.4 }, data.into_iter());
        let mut marks = Vec::from_iter(
            replicates.map(|own| Mark::line(own, SKY, 0.5).faded(0.5).keyed("replicates")),
        );
        marks.extend(sets.map(|own| Mark::line(own, INK, width).keyed(self.key)));
        marks
    }

    fn densities(self, range: [f64; 2], pooled: &Sample) -> Panel {
        let curve = |set: &Vec<f64>| {
            let sample = Sample::new(set.iter().copied())?;
            let bandwidth = Some(sample.bandwidth()).filter(|&own| own > 0.0);
            Some(sample.density(range, bandwidth.unwrap_or(pooled.bandwidth()), STEPS))
        };
        let data = self.data.iter().filter_map(curve).collect();
        let marks = self.overlaid(data, self.replicates.iter().filter_map(curve));
        Panel::new(self.axis, Axis::numbers("Density").reaching(&[0.0]), marks)
    }

    fn counts(self, range: [f64; 2]) -> Panel {
        let labels = self.axis.labels().map(|labels| [0.0, labels.len() as f64 - 1.0]);
        let [low, high] = labels.unwrap_or([range[0].floor(), range[1].ceil()]);
        let width = if labels.is_some() { 1.0 } else { ((high - low + 1.0) / MAX_BARS).ceil() };
        let bins = ((high - low) / width) as usize + 1;
        let tally = |set: &Vec<f64>| {
            let mut counts = vec![0.0; bins];
            let inside =
                set.iter().filter(|&&value| low <= value && value < low + bins as f64 * width);
            inside.for_each(|value| counts[((value - low) / width) as usize] += 1.0);
            counts
        };
        let by_bin = |sets: &[Vec<f64>]| {
            let counts = Vec::from_iter(sets.iter().map(tally));
            let own = |bin: usize| {
                Draws::from_chains(&[Vec::from_iter(counts.iter().map(|own| own[bin]))])
            };
            let middle = |bin: usize| low + bin as f64 * width + (width - 1.0) / 2.0;
            Vec::from_iter((0..bins).filter_map(|bin| Some((middle(bin), own(bin)?))))
        };
        let (data, replicates) = (by_bin(&self.data), by_bin(&self.replicates));
        let intervals = replicates.iter().map(|(x, counts)| {
            let (low, high) = counts.interval(INTERVAL_MASS);
            [[*x, low], [*x, high]]
        });
        let medians = replicates.iter().map(|(x, counts)| [*x, counts.quantile(0.5)]);
        let key = format!("replicates, with {INTERVAL}");
        let marks = [
            Mark::bars(data.iter().map(|(x, counts)| [*x, counts.mean()]), 0.8 * width, PALE)
                .keyed(self.key),
            Mark::segments(intervals, INK, 0.8).keyed(&key),
            Mark::symbols(Symbol::Filled, medians, INK, if bins > 20 { 1.2 } else { 1.8 })
                .keyed(key),
        ];
        let title = if width > 1.0 { format!("Cells, in bins of {width}") } else { "Cells".into() };
        let panel = Panel::new(self.axis, Axis::new(&title, Ticks::Whole).reaching(&[0.0]), marks);
        if bins > 2 && labels.is_some() { panel.transposed() } else { panel }
    }
}
