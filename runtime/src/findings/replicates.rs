//! A column simulated again and again, beside what was observed.

use std::fmt;
use std::sync::Arc;

use super::scene::{Marks, Scene};
use super::simulation::{Simulation, check_room};
use super::target::Target;
use super::world::World;
use crate::data::Element;
use crate::density::spec::VariableId;
use crate::density::{Categories, Dataset};
use crate::error::caught;
use crate::fit::array_draws::Stored;
use crate::fit::{Draws, Fit, Fitted, Handle, spaced};
use crate::{Error, Result};

/// By default the replicates hold no more numbers than this, unless they would be too few.
const USUAL_NUMBERS: usize = 20_000_000;
const LEAST_REPLICATES: usize = 100;

/// Data sets of one column, simulated from the prior or the posterior, for predictive checks.
///
/// ```
#[doc = crate::doc_model!()]
/// let replicates = heights.sample(&Nuts::default().seed(1))?.posterior_predictive(Heights::height)?;
/// assert_eq!((replicates.name(), replicates.len()), ("height", 4000));
/// assert!(replicates.observed()[1].is_nan() && replicates.replicate(0).len() == 5);
/// assert!((replicates.cell(0).mean() - 1.7).abs() < 0.05);
///
/// let tallest = |cells: &[f64]| cells.iter().copied().fold(f64::MIN, f64::max);
/// let (observed, simulated) = replicates.statistic(tallest);
/// assert!(simulated.probability_that(|own| own >= observed) > 0.05);
/// assert!(!replicates.is_empty() && !replicates.is_discrete());
/// assert!(replicates.labels().is_none() && !replicates.censored()[0]);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Replicates {
    name: &'static str,
    stored: Arc<Stored>,
    observed: Vec<f64>,
    censored: Vec<bool>,
    categories: Option<Arc<Categories>>,
    is_discrete: bool,
}

impl<M> Fit<M> {
    /// Simulates a column afresh in each draw, given that draw's parameters and imputed cells; see
    /// [`Replicates`]. A series follows its own simulated past. Past 20 million numbers, evenly
    /// spaced draws are taken, but at least 100.
    ///
    /// # Errors
    ///
    /// If the variable is not a column with a `~` that can be drawn from.
    pub fn posterior_predictive<A>(&self, column: Handle<M, A>) -> Result<Replicates> {
        self.posterior_predictive_with(column, &Simulation::default())
    }

    /// As [`Self::posterior_predictive`], with settings; [`Simulation`] has an example.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn posterior_predictive_with<A>(
        &self,
        column: Handle<M, A>,
        settings: &Simulation,
    ) -> Result<Replicates> {
        replicates(&self.fitted, column.id(), None, settings)
    }
}

/// At these elements, or at all.
pub fn replicates(
    fitted: &Fitted,
    id: VariableId,
    elements: Option<&[usize]>,
    settings: &Simulation,
) -> Result<Replicates> {
    caught(|| {
        let mut scene = Scene::of(fitted);
        let (all, size) = (scene.draws.len(), check_column(&scene.dataset, id)?);
        let elements = elements.map_or_else(|| (0..size).collect(), Vec::from);
        scene.draws = spaced(&scene.draws, settings.draws_or(usual_draws(all, elements.len()))?);
        check_room(scene.draws.len(), elements.len())?;
        let mut open = Marks::default();
        open.add(id, scene.covered(id));
        let target = Target { scene: &scene, variable: id, elements };
        let world = World::forward(&scene, &open, &target.needs(&open))?;
        let blocks =
            world.each(settings.seed_from([fitted.posterior.seed(), !(id as u64)]), |drawn| {
                drawn
                    .whole()
                    .map(|mut evaluator| (evaluator.draws(), target.values(&mut evaluator)))
            })?;
        let chains = if scene.draws.len() == all { fitted.posterior.run().chains.len() } else { 1 };
        Ok(Replicates::new(&scene.dataset, id, &target.elements, Stored { blocks, chains }))
    })
}

pub fn usual_draws(most: usize, cells: usize) -> usize {
    (USUAL_NUMBERS / cells.max(1)).max(LEAST_REPLICATES).min(most)
}

/// Gives its size.
pub fn check_column(dataset: &Dataset, id: VariableId) -> Result<usize> {
    let variable = &dataset.spec.variables[id];
    if variable.column().is_some() && dataset.spec.has_statement(id) {
        return Ok(dataset.size(variable.space));
    }
    Err(Error::Inapplicable(format!(
        "`{}` is not a column with a `~`, so it has no observed cells to set beside the model's",
        variable.name
    )))
}

impl Replicates {
    pub(super) fn new(
        dataset: &Dataset,
        id: VariableId,
        elements: &[usize],
        stored: Stored,
    ) -> Self {
        let (variable, mut censored) = (&dataset.spec.variables[id], Marks::default());
        censored.add(id, dataset.censored(id));
        Self {
            name: variable.name,
            stored: stored.into(),
            observed: elements.iter().map(|&element| dataset.cells[id][element]).collect(),
            censored: elements.iter().map(|&element| censored.has((id, element))).collect(),
            categories: dataset.outcome_categories(id),
            is_discrete: variable.column().is_some_and(|column| column.element != Element::Real),
        }
    }

    /// The column's.
    pub fn name(&self) -> &str {
        self.name
    }

    /// How many replicates there are.
    pub fn len(&self) -> usize {
        self.stored.draws()
    }

    /// There is always one at least.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The column as it was observed, with NaN for a missing cell. Text is the place of its label.
    /// A `#[per]` or `#[grid]` column has a cell for each label or pair, here and in the replicates.
    pub fn observed(&self) -> &[f64] {
        &self.observed
    }

    /// For each cell, whether the data give only a bound on it. Replicates are never censored.
    pub fn censored(&self) -> &[bool] {
        &self.censored
    }

    /// One simulated column, with a value for the missing cells too.
    ///
    /// # Panics
    ///
    /// If there are not that many.
    pub fn replicate(&self, index: usize) -> Vec<f64> {
        self.stored.draw(index)
    }

    /// One cell in every replicate.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn cell(&self, row: usize) -> Draws {
        Draws::new(self.stored.element(row), self.stored.chains, self.categories.clone())
    }

    /// A statistic of the observed cells, and of the same cells in each replicate. A censored cell
    /// is left out of both.
    pub fn statistic(&self, of: impl Fn(&[f64]) -> f64) -> (f64, Draws) {
        let is_seen = |&at: &usize| !self.observed[at].is_nan() && !self.censored[at];
        let seen = Vec::from_iter((0..self.observed.len()).filter(is_seen));
        let on_seen = |cells: &[f64]| of(&Vec::from_iter(seen.iter().map(|&at| cells[at])));
        let simulated = (0..self.len()).map(|index| on_seen(&self.replicate(index)));
        (on_seen(&self.observed), Draws::new(simulated.collect(), self.stored.chains, None))
    }

    /// Whether the cells are counts, flags or labels.
    pub fn is_discrete(&self) -> bool {
        self.is_discrete
    }

    /// The column's labels and the value that stands for each, if it has any.
    pub fn labels(&self) -> Option<(&[String], &[f64])> {
        self.categories.as_ref().map(|own| (&own.labels[..], &own.values[..]))
    }
}

impl fmt::Debug for Replicates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} replicates of the {} cells of `{}`",
            self.len(),
            self.observed.len(),
            self.name
        )
    }
}
