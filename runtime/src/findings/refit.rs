//! Fits a model again without some cells of an outcome, and scores those.
//!
//! The cells of an `Option` column are blanked. Any other column cannot lack a cell, so whole rows
//! are dropped, and a row's other cells come back in as weights on the draws when it is scored.

use std::sync::Arc;

use super::arrays::{exp_all, ln_mean_exp};
use super::joint::log_densities;
use super::new_scene::carry_over;
use super::pointwise::{Pointwise, own_unknowns};
use super::quap;
use super::scene::{Cell, Marks, Scene};
use super::simulation::Simulation;
use super::world::World;
use crate::data::Cells;
use crate::density::spec::VariableId;
use crate::density::{Coordinates, Dataset, Lacking, ModelDensity, Variables};
use crate::error::caught;
use crate::fit::{Fitted, fit};
use crate::math::dot;
use crate::{Error, Result};

/// So that no matrix of draws by rows is large.
const ROWS_AT_ONCE: usize = 512;

pub struct Refitter {
    fitted: Fitted,
    outcome: VariableId,
    /// The columns whose rows are dropped. There are none if cells are blanked.
    columns: Vec<VariableId>,
}

impl Refitter {
    pub fn new(fitted: &Fitted, outcome: VariableId) -> Result<Self> {
        let (dataset, spec) = (&fitted.dataset, fitted.dataset.spec);
        let variable = &spec.variables[outcome];
        let refitter = |columns| Ok(Self { fitted: fitted.clone(), outcome, columns });
        let is_marked = (0..spec.variables.len()).any(|id| spec.indicated(id) == Some(outcome))
            || spec.censorings.iter().any(|censoring| censoring.variable == outcome);
        if dataset.can_have_gaps(outcome) && !is_marked {
            return refitter(Vec::new());
        }
        let correlated = (0..spec.variables.len()).find_map(|id| spec.across_rows(id));
        let why = match spec.needs_every_row.or(correlated.map(|recipe| recipe.statement)) {
            Some(statement) => format!("dropping a row would change what `{statement}` means"),
            None if spec.read_a_total(spec.inputs_of(0..spec.variables.len())) => {
                "dropping a row would change a `mean` or a `sum`".into()
            }
            None if variable.axes.len() > 1 || !spec.is_by_row(outcome) => {
                "it does not have one cell in each row".into()
            }
            None => {
                let own = spec
                    .columns()
                    .filter(|(_, own)| Some(own.rows) == variable.column().map(|it| it.rows));
                return refitter(own.map(|(id, _)| id).collect());
            }
        };
        let remedy = match is_marked {
            true => "and a blank cell would count as missing or censored",
            false => "so declare it an `Option` column, whose cells can be blanked",
        };
        Err(Error::Inapplicable(format!(
            "`{}` cannot be left out of a refit: {why}, {remedy}",
            variable.name
        )))
    }

    /// For each of these cells, which are in order, its log predictive density and how many
    /// draws that is worth. One refit leaves them all out.
    pub fn score(&self, held: &[usize]) -> Result<Vec<[f64; 2]>> {
        let places = held.iter().map(|&element| element as u64);
        let seed = Simulation::default().seed_from(places.chain([self.fitted.posterior.seed()]));
        let (dataset, mut is_held) = (&*self.fitted.dataset, Marks::default());
        is_held.add(self.outcome, held.iter().copied());
        caught(|| {
            if self.columns.is_empty() {
                let mut fields = dataset.fields.clone();
                fields[self.outcome] = dataset.field_with(self.outcome, |at| {
                    if is_held.has((self.outcome, at)) {
                        f64::NAN
                    } else {
                        dataset.cells[self.outcome][at]
                    }
                });
                return self.score_cells(&self.refit(fields, seed)?, held);
            }
            let rows = 0..dataset.fields[self.outcome].rows();
            let kept = Vec::from_iter(rows.filter(|&row| !is_held.has((self.outcome, row))));
            let refit = self.refit(self.at_rows(&kept), seed)?;
            let scores = held.chunks(ROWS_AT_ONCE).map(|rows| self.score_rows(&refit, rows, seed));
            Ok(scores.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    fn at_rows(&self, rows: &[usize]) -> Vec<Cells> {
        let mut fields = Vec::new();
        for (id, field) in self.fitted.dataset.fields.iter().enumerate() {
            fields.push(if self.columns.contains(&id) {
                field.at_rows(rows)
            } else {
                field.clone()
            });
        }
        fields
    }

    fn refit(&self, fields: Vec<Cells>, seed: u64) -> Result<Fitted> {
        let (settings, run) = (self.fitted.settings(), self.fitted.posterior.run());
        let blanked = Variables::from_iter(self.columns.is_empty().then_some(self.outcome));
        let dataset = Dataset::beside(&self.fitted.dataset, fields, Lacking::Blanked(&blanked))?;
        let density = ModelDensity::new(dataset, settings.binding)?;
        match run.is_quap {
            true => quap::approximate(&density, &Simulation::default().seed(seed).draws(run.len())),
            false => fit(density, &settings.whole().seed(seed)),
        }
    }

    fn score_cells(&self, refit: &Fitted, held: &[usize]) -> Result<Vec<[f64; 2]>> {
        let carried = |id| {
            let own = self.fitted.coordinates.of(id);
            own.filter_map(|(element, _)| Some((element, refit.coordinates.find(id, element)?)))
                .collect()
        };
        let places = (0..refit.dataset.spec.variables.len()).map(carried).collect();
        let scene = Scene::new(
            self.fitted.dataset.clone(),
            Coordinates::from_places(places).into(),
            Scene::of(refit).draws,
        );
        let open = own_unknowns(&scene, false);
        Pointwise::at(scene, self.outcome, held.into(), &open)?
            .map(|logs| averaged(logs, &vec![0.0; logs.len()]))
    }

    fn score_rows(&self, refit: &Fitted, rows: &[usize], seed: u64) -> Result<Vec<[f64; 2]>> {
        let (spec, none) = (refit.dataset.spec, Variables::new());
        let dataset =
            Dataset::beside(&self.fitted.dataset, self.at_rows(rows), Lacking::Blanked(&none))?;
        let (scene, open) = carry_over(&Scene::of(refit), dataset, &none, &none);
        // The rows' own unknowns are integrated out. Draws from their statements show where to look.
        let (mut coordinates, mut needed) = (Coordinates::new(spec), Marks::default());
        for id in 0..spec.variables.len() {
            needed.add(id, open.of(id).filter(|&element| scene.owner((id, element)).is_some()));
            let elements = scene.coordinates.of(id).map(|place| place.0).chain(needed.of(id));
            coordinates.assign(id, &Vec::from_iter(elements), false);
        }
        let positions =
            World::forward(&scene, &open, &needed)?
                .positions(&coordinates, seed, |_, _| Vec::new())?;
        let draws = positions.chunks_exact(coordinates.len().max(1)).collect();
        let scene = Scene::new(scene.dataset.clone(), Arc::new(coordinates), draws);

        let space = spec.variables[self.outcome].space;
        let others = self.columns.iter().filter(|&&id| id != self.outcome && spec.is_by_row(id));
        let cells = Vec::from_iter(
            others.flat_map(|&id| scene.covered(id).into_iter().map(move |at| (id, at))),
        );
        let mut unseen = needed.clone();
        unseen.add(self.outcome, 0..rows.len());
        let row_of = |(id, at): Cell| scene.dataset.meeting(spec.variables[id].space, at, space);
        let weights = log_densities(&scene, &unseen, &cells, (rows.len(), &row_of));
        let (draws, mut scores) = (scene.draws.len(), Vec::new());
        Pointwise::at(scene, self.outcome, (0..rows.len()).collect(), &needed)?.for_blocks(
            |rows, values| {
                scores.extend(
                    rows.iter()
                        .zip(values.chunks(draws))
                        .map(|(&row, logs)| averaged(logs, &weights[row])),
                );
                Ok(())
            },
        )?;
        Ok(scores)
    }
}

/// The logarithm of a weighted mean of likelihoods, and Kish's effective size of its two sums.
fn averaged(logs: &[f64], log_weights: &[f64]) -> [f64; 2] {
    let summed = |logs: &[f64]| {
        let mean = ln_mean_exp(logs);
        let shares = exp_all(logs.iter().map(|log| log - mean));
        (mean, (logs.len() as f64).powi(2) / dot(&shares, &shares))
    };
    let terms = Vec::from_iter(logs.iter().zip(log_weights).map(|(log, weight)| log + weight));
    let (above, below) = (summed(&terms), summed(log_weights));
    [above.0 - below.0, if above.1.is_nan() { 0.0 } else { above.1.min(below.1) }]
}
