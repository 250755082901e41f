//! Which plots a report has.

use crate::density::spec::{Kind, VariableId};
use crate::findings::{loo, outcomes};
use crate::fit::Fitted;
use crate::plots::{Choice, Scatter, Wanted, predictive};
use crate::{Error, Plot, Result, Summary, SummaryRow};

/// Of each kind that is made for each variable.
const MAX_PLOTS: usize = 6;
/// Cells times draws.
const MAX_TERMS: usize = 10_000_000;
const MAX_TRACES: usize = 8;
const TRACES_IN_A_COLUMN: usize = 4;
const MAX_PAIRED: usize = 5;

/// The scalar parameters' densities, a plot for each other variable that has unknowns, and each
/// imputed predictor against a column that it predicts.
pub fn estimates(fitted: &Fitted) -> Vec<Result<Plot>> {
    let (dataset, variables) = (&fitted.dataset, fitted.dataset.spec.variables);
    let is_estimate = |&id: &VariableId| match variables[id].kind {
        Kind::Derived => {
            variables[id].axes.is_empty() && dataset.spec.nodes[variables[id].value].moves
        }
        _ => fitted.coordinates.of(id).next().is_some(),
    };
    let (scalars, arrays): (Vec<_>, Vec<_>) =
        (0..variables.len()).filter(is_estimate).partition(|&id| variables[id].axes.is_empty());
    let (columns, parameters): (Vec<_>, Vec<_>) =
        arrays.into_iter().partition(|&id| variables[id].column().is_some());
    let choose = |ids: &[VariableId]| {
        Choice::new(fitted, &Vec::from_iter(ids.iter().copied().map(Wanted::Variable)))
    };
    let of_array = |&id: &VariableId| match dataset.categories(id) {
        Some(categories) if categories.is_text => choose(&[id])?.first(4).density(),
        _ => choose(&[id])?.forest(),
    };
    let against_child = |&id: &VariableId| {
        let mut others =
            dataset.spec.columns().map(|(other, _)| other).filter(|&other| other != id);
        let child = others.find(|&other| variables[other].parents.contains(&id))?;
        Some(Ok(Scatter::new(fitted, [id, child]).ok()?.plot()))
    };
    let mut plots =
        Vec::from_iter(scalars.chunks(12).take(MAX_PLOTS).map(|ids| choose(ids)?.density()));
    plots.extend(parameters.iter().take(MAX_PLOTS).map(of_array));
    plots.extend(columns.iter().take(MAX_PLOTS).map(of_array));
    plots.extend(columns.iter().filter_map(against_child).take(MAX_PLOTS));
    plots
}

/// A predictive check of each column that has a `~`, and the Pareto k of each outcome.
pub fn checks(fitted: &Fitted) -> Vec<Result<Plot>> {
    let (dataset, spec) = (&fitted.dataset, fitted.dataset.spec);
    let modelled = spec.columns().map(|(id, _)| id).filter(|&id| spec.has_statement(id));
    let (scored, mut checked) = (outcomes(fitted), Vec::from_iter(modelled));
    checked.sort_by_key(|id| !scored.contains(id));
    let pareto = |&id: &VariableId| {
        if dataset.cells[id].len() * fitted.posterior.run().len() <= MAX_TERMS {
            return loo(fitted, id)?.plot();
        }
        let name = spec.variables[id].name;
        Err(Error::Inapplicable(format!("the Pareto k of `{name}` would take long; use `loo`")))
    };
    let predictive = checked.iter().take(MAX_PLOTS).map(|&id| predictive(fitted, id));
    predictive.chain(scored.iter().take(MAX_PLOTS).map(pareto)).collect()
}

/// Of the first parameters, or where there is trouble of the unknowns that mix worst.
pub fn chains(fitted: &Fitted, summary: &Summary) -> Vec<Result<Plot>> {
    let run = fitted.posterior.run();
    if run.dimension == 0 {
        return Vec::new();
    }
    let mut wanted = vec![Wanted::Parameters];
    if !summary.trouble().is_empty() {
        let ess = |row: &SummaryRow| row.ess_bulk.min(row.ess_tail).max(0.0);
        let mut rows =
            Vec::from_iter(fitted.posterior.sampled().map(|(at, _)| &summary.rows()[at]));
        rows.sort_by(|a, b| ess(a).total_cmp(&ess(b)));
        wanted = rows.iter().take(MAX_TRACES).map(|row| Wanted::Named(row.name.clone())).collect();
    }
    let Ok(chosen) = Choice::new(fitted, &wanted) else { return Vec::new() };
    let chosen = chosen.first(MAX_TRACES);
    let mut plots = Vec::from_iter(chosen.split(TRACES_IN_A_COLUMN).map(Choice::trace));
    if run.chains.len() > 1 {
        plots.extend(chosen.split(TRACES_IN_A_COLUMN).map(Choice::rank));
    }
    plots.extend(chosen.split(MAX_PAIRED).next().filter(|own| own.len() > 1).map(Choice::pairs));
    plots
}
