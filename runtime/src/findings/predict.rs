//! Draws of a variable for new rows.

use std::sync::Arc;

use super::new_data::{NewData, Rows};
use super::new_scene::{
    carry_over, check_labels, check_values, correlated_rows, settle_flags, stacked, translator,
};
use super::scene::Scene;
use super::simulation::{Simulation, check_room};
use super::target::{Target, Wanted};
use crate::data::Cells;
use crate::density::spec::{Kind, Spec, VariableId};
use crate::density::{Dataset, Lacking, Variables};
use crate::error::caught;
use crate::fit::array_draws::{Part, Stored};
use crate::fit::{Axes, Fit, Fitted, Handle, spaced};
use crate::{Error, Result};

impl<M> Fit<M> {
    /// Draws of an outcome, a `let` or a parameter for new rows, one for each of the fit's draws
    /// and in their order.
    ///
    /// A missing predictor is drawn from its own model, given the observed cells of its row. The
    /// outcome, and what depends on it, is ignored if the data have it. `standardize` and splines
    /// keep the fit's constants. `docs/predicting.md` has the details.
    ///
    /// # Errors
    ///
    /// If a column that is needed is absent or has a gap, and has no `~`; if a label is unseen; if
    /// a value is one that the model cannot take; or if the draws would not fit in memory.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// let new = Heights { height: vec![None] };
    /// let (one, average) = (fit.predict(Heights::height, &new)?, fit.expected(Heights::height, &new)?);
    /// assert_eq!(average.at(0).values(), fit.draws(Heights::mu).values());
    /// assert!(one.at(0).sd() > average.at(0).sd());
    ///
    /// let few = Simulation::default().draws(100);
    /// assert_eq!(fit.predict_with(Heights::height, &new, &few)?.at(0).values().len(), 100);
    /// assert_eq!(fit.expected_with(Heights::height, &new, &few)?.at(0).values().len(), 100);
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn predict<A: Axes>(
        &self,
        variable: Handle<M, A>,
        new: &impl NewData<M>,
    ) -> Result<A::Draws> {
        self.predict_with(variable, new, &Simulation::default())
    }

    /// As [`Self::predict`], with settings.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn predict_with<A: Axes>(
        &self,
        variable: Handle<M, A>,
        new: &impl NewData<M>,
        settings: &Simulation,
    ) -> Result<A::Draws> {
        predict(&self.fitted, variable.id(), &|wanted| new.rows(wanted), settings, Wanted::Values)
            .map(A::draws)
    }

    /// As [`Self::predict`], but the mean of the outcome's distribution in each draw, without its
    /// noise. For a Cauchy or a Student's t it is the location, and for a `let` its value.
    ///
    /// # Errors
    ///
    /// As there, and if the distribution is truncated or is one of labels.
    pub fn expected<A: Axes>(
        &self,
        outcome: Handle<M, A>,
        new: &impl NewData<M>,
    ) -> Result<A::Draws> {
        self.expected_with(outcome, new, &Simulation::default())
    }

    /// As [`Self::expected`], with settings.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn expected_with<A: Axes>(
        &self,
        outcome: Handle<M, A>,
        new: &impl NewData<M>,
        settings: &Simulation,
    ) -> Result<A::Draws> {
        predict(&self.fitted, outcome.id(), &|wanted| new.rows(wanted), settings, Wanted::Means)
            .map(A::draws)
    }
}

/// Takes a test of which columns are wanted.
type Source<'a> = &'a dyn Fn(&dyn Fn(VariableId) -> bool) -> Result<Rows>;

pub fn predict(
    fitted: &Fitted,
    target: VariableId,
    source: Source,
    settings: &Simulation,
    wanted: Wanted,
) -> Result<Part> {
    caught(|| {
        let mut old = Scene::of(fitted);
        let (all, spec) = (old.draws.len(), old.spec());
        old.draws = spaced(&old.draws, settings.draws_or(all)?);
        let mut ignored = ignored(spec, target);
        let is_wanted = |id| !ignored.contains(&id);
        let rows = source(&is_wanted)?;
        let mut fields = rows.fields(&old.dataset, &is_wanted)?;
        let cells = fields.iter().flat_map(Cells::numbers).map(|cell| cell.to_bits());
        let letters = fields.iter().flat_map(|own| {
            (0..own.rows()).filter_map(|row| {
                own.label(row)?.bytes().map(u64::from).reduce(|a, b| a.rotate_left(7) ^ b)
            })
        });
        let seed = settings.seed_from(
            [fitted.posterior.seed(), target as u64].into_iter().chain(cells).chain(letters),
        );
        ignored.extend(uninformative(spec, &rows));
        settle_flags(spec, &mut fields, &ignored)?;

        let shown = Dataset::beside(&old.dataset, fields, Lacking::Ignored(&ignored))?;
        check_labels(&old.dataset, &shown, settings.has_new_groups || rows.has_new_groups)?;
        let (new, old_rows) = with_correlated_rows(&old.dataset, &shown, target, &ignored)?;
        check_values(&new, &ignored)?;
        let moved = translator(&shown, &new, target, false);
        let elements =
            Vec::from_iter((0..shown.size(spec.variables[target].space)).filter_map(moved));
        check_room(old.draws.len(), elements.len())?;

        let (scene, open) = carry_over(&old, new, &old_rows, &ignored);
        let blocks =
            Target { scene: &scene, variable: target, elements }.draw(&open, seed, wanted)?;
        let chains = if old.draws.len() == all { fitted.posterior.run().chains.len() } else { 1 };
        let stored = Stored { blocks, chains };
        Ok(Part::stored(Arc::new(shown), target, stored, wanted == Wanted::Values))
    })
}

/// The outcomes, and the columns that depend on them. Those of a `let` are the variables that read
/// it, or a parameter that it reads and that all rows share.
fn ignored(spec: &Spec, target: VariableId) -> Variables {
    let is_parameter = |id: VariableId| matches!(spec.variables[id].kind, Kind::Parameter);
    let (mut outcomes, mut inputs) = (Variables::from([target]), Variables::new());
    let modelled = (0..spec.variables.len()).filter(|&id| spec.has_statement(id));
    if !spec.has_statement(target) {
        inputs = spec.ancestors(target);
        let is_shared = |&id: &VariableId| {
            is_parameter(id) && !spec.is_by_row(id) && spec.variables[target].parents.contains(&id)
        };
        outcomes.extend(modelled.clone().filter(|&id| {
            !inputs.contains(&id) && spec.variables[id].parents.iter().any(is_shared)
        }));
    }
    let is_below = |id| outcomes.contains(&id) || !spec.ancestors(id).is_disjoint(&outcomes);
    modelled.filter(|&id| !is_parameter(id) && !inputs.contains(&id) && is_below(id)).collect()
}

/// That a whole column was left out says nothing of its values, by `is_missing` or by censoring.
fn uninformative(spec: &Spec, rows: &Rows) -> Variables {
    let is_of_absent =
        |&id: &VariableId| spec.indicated(id).is_some_and(|column| rows.is_absent(column));
    let indicators = spec.statements().map(|(_, recipe)| recipe.variable).filter(is_of_absent);
    let censored = spec.censorings.iter().map(|censoring| censoring.variable);
    indicators.chain(censored.filter(|&id| rows.is_absent(id))).collect()
}

/// The new data, followed by the fit's own rows wherever the target is correlated with those.
fn with_correlated_rows(
    old: &Dataset,
    new: &Dataset,
    target: VariableId,
    ignored: &Variables,
) -> Result<(Dataset, Variables)> {
    let (spec, mut above) = (old.spec, old.spec.ancestors(target));
    above.insert(target);
    let firsts = correlated_rows(old, new, &above)?;
    if firsts.is_empty() {
        return Ok((new.clone(), firsts));
    }
    if !spec.is_by_row(target) {
        return Err(Error::Inapplicable(format!(
            "`{}` sums up rows that are correlated with the fit's; predict them row by row instead",
            spec.variables[target].name
        )));
    }
    let mut fields = new.fields.clone();
    for (id, _) in spec.columns().filter(|(_, column)| firsts.contains(&column.rows)) {
        fields[id] = stacked(&fields[id], &old.fields[id]);
    }
    Ok((Dataset::beside(old, fields, Lacking::Ignored(ignored))?, firsts))
}
