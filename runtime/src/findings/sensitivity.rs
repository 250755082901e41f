//! How far the posterior moves when the prior or the likelihood is raised to a power near 1:
//! Kallioinen, Paananen, Bürkner and Vehtari (2024), arXiv 2107.14054.

use rayon::prelude::*;
use std::f64::consts::LN_2;
use std::fmt;

use super::arrays::{add_to, ln_all};
use super::joint::log_densities;
use super::pointwise::own_unknowns;
use super::psis;
use super::scene::{Marks, Scene, draws_at_once};
use super::support::ln_determinants;
use crate::analysis::{self, Sheet};
use crate::density::StandIns;
use crate::density::spec::{Joint, Kind, Recipe};
use crate::error::caught;
use crate::fit::{Draws, Fit, Fitted};
use crate::{Error, Result};

/// The powers are this and its reciprocal.
const POWER: f64 = 1.01;
/// The paper's, for calling a posterior sensitive.
const THRESHOLD: f64 = 0.05;

/// How sensitive each parameter is to the strength of the priors and of the data. It prints as a
/// table.
///
/// A figure is how far the parameter's distribution moves, in cumulative Jensen-Shannon distance,
/// for each doubling of the power. Above 0.05 it is worth a look.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.sample(&Nuts::default().seed(1))?;
/// let sensitivity = fit.sensitivity()?;
/// println!("{sensitivity}");
/// let sigma = &sensitivity.rows()[1];
/// assert!(sigma.name == "sigma" && sigma.prior > sigma.likelihood && sigma.diagnosis().is_some());
/// assert_eq!(sensitivity.of("sigma", &fit.draws(Heights::sigma))?.prior, sigma.prior);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Sensitivity {
    rows: Vec<SensitivityRow>,
    /// For the prior and then the likelihood, the draws' weights under each power.
    weights: [[Vec<f64>; 2]; 2],
    /// Whether the weights' tail is too heavy to trust.
    is_doubtful: bool,
}

/// One quantity in a [`Sensitivity`], which has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SensitivityRow {
    /// As in the summary.
    pub name: String,
    /// Its sensitivity to the priors.
    pub prior: f64,
    /// Its sensitivity to the data.
    pub likelihood: f64,
}

impl SensitivityRow {
    /// What the two figures suggest, if the priors matter.
    pub fn diagnosis(&self) -> Option<&'static str> {
        (self.prior >= THRESHOLD).then_some(match self.likelihood >= THRESHOLD {
            true => "prior and data may conflict",
            false => "strong prior, weak data",
        })
    }
}

impl<M> Fit<M> {
    /// Prior sensitivity by power-scaling, without refitting; see [`Sensitivity`].
    ///
    /// The priors that are scaled are those with no unknown in their arguments. The likelihood is
    /// that of every observed cell, with each row's own unknowns marginalised.
    ///
    /// # Errors
    ///
    /// If the model has no parameter that its rows share.
    pub fn sensitivity(&self) -> Result<Sensitivity> {
        caught(|| Sensitivity::new(&self.fitted))
    }
}

impl Sensitivity {
    fn new(fitted: &Fitted) -> Result<Self> {
        let (scene, posterior) = (Scene::of(fitted), &fitted.posterior);
        let listed = fitted.coordinates.listed(&fitted.dataset).into_iter().enumerate();
        let shown = Vec::from_iter(
            listed.filter(|(_, own)| is_shared(&scene, own.0)).map(|(index, _)| index),
        );
        if shown.is_empty() {
            let problem = "the model has no continuous parameter that its rows share, so it has no prior to scale";
            return Err(Error::Inapplicable(problem.into()));
        }
        let (draws, mut is_doubtful) = (scene.draws.len(), false);
        let weights = [log_prior(&scene), log_likelihood(&scene)].map(|logs| {
            [POWER.recip(), POWER].map(|power| {
                let ratios = Vec::from_iter(logs.iter().map(|log| (power - 1.0) * log));
                let (weights, k) = psis::weights(&ratios, psis::tail_len(draws, 1.0));
                is_doubtful |= k > psis::threshold(draws);
                weights
            })
        });
        if weights.iter().flatten().flatten().any(|weight| weight.is_nan()) {
            return Err(Error::Inapplicable(
                "the log density is undefined in some of the draws".into(),
            ));
        }
        let mut sensitivity = Self { rows: Vec::new(), weights, is_doubtful };
        let row =
            |index: usize| sensitivity.of(&posterior.names()[index], &posterior.draws_at(index));
        sensitivity.rows = shown.into_par_iter().map(row).collect::<Result<_>>()?;
        Ok(sensitivity)
    }

    /// One for each continuous parameter, but for those that belong to one row.
    pub fn rows(&self) -> &[SensitivityRow] {
        &self.rows
    }

    /// The same for any quantity from this fit's draws, such as a contrast or a prediction.
    ///
    /// # Errors
    ///
    /// If it does not have one value for each of those.
    pub fn of(&self, name: &str, draws: &Draws) -> Result<SensitivityRow> {
        let (values, count) = (draws.values(), self.weights[0][0].len());
        if values.len() != count {
            return Err(Error::Inapplicable(format!(
                "`{name}` has {} draws, but the fit has {count}",
                values.len()
            )));
        }
        let mut rising = Vec::from_iter(values.iter().copied().zip(0..));
        rising.sort_unstable_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
        let falling = Vec::from_iter(rising.iter().rev().copied());
        let moved =
            |weights: &Vec<f64>| distance(&rising, weights).max(distance(&falling, weights));
        let [prior, likelihood] = self
            .weights
            .each_ref()
            .map(|both| both.iter().map(moved).sum::<f64>() / (2.0 * POWER.log2()));
        Ok(SensitivityRow { name: name.into(), prior, likelihood })
    }

    pub(crate) fn sheet(&self) -> Sheet {
        let cells = |row: &SensitivityRow| {
            let [prior, likelihood] =
                [row.prior, row.likelihood].map(|own| analysis::Cell::fixed(own, 3));
            let [name, diagnosis] =
                [&*row.name, row.diagnosis().unwrap_or_default()].map(analysis::Cell::text);
            vec![name, prior, likelihood, diagnosis]
        };
        let warning =
            "Warning: Pareto k of the weights is too high to trust these figures; take more draws.";
        Sheet {
            caption: "Sensitivity to power-scaling".into(),
            notes: Vec::from_iter(self.is_doubtful.then(|| warning.into())),
            ..Sheet::new(&["", "prior", "likelihood", "diagnosis"], self.rows.iter().map(cells))
        }
    }
}

fn is_shared(scene: &Scene, id: usize) -> bool {
    let spec = scene.spec();
    matches!(spec.variables[id].kind, Kind::Parameter)
        && !spec.is_by_row(id)
        && spec.discrete(id).is_none()
}

/// Scaling a group's distribution as well as its hyperpriors would count those twice.
fn log_prior(scene: &Scene) -> Vec<f64> {
    let spec = scene.spec();
    let is_top = |recipe: &&Recipe| {
        is_shared(scene, recipe.variable)
            && recipe.inputs().iter().all(|input| !spec.nodes[input.0].moves)
    };
    let priors = spec.statements().map(|(_, recipe)| recipe).filter(is_top);
    let cells = priors
        .clone()
        .flat_map(|own| own.covered(&scene.dataset).into_iter().map(|at| (own.variable, at)));
    let mut total =
        log_densities(scene, &Marks::default(), &Vec::from_iter(cells), (1, &|_| 0)).remove(0);
    for recipe in priors {
        let Joint::Lkj(eta) = recipe.joint else { continue };
        let at_once = draws_at_once(scene.dataset.size(spec.variables[recipe.variable].space));
        for (draws, total) in scene.draws.chunks(at_once).zip(total.chunks_mut(at_once)) {
            let mut evaluator = scene.evaluator(draws, &StandIns::default());
            let logs = ln_determinants(&mut evaluator, recipe);
            let etas = evaluator.values(eta, &Vec::from_iter(0..logs.len() / draws.len()));
            let terms =
                Vec::from_iter(logs.into_iter().zip(etas).map(|(log, eta)| (eta - 1.0) * log));
            terms.chunks(draws.len()).for_each(|own| add_to(total, own));
        }
    }
    total
}

fn log_likelihood(scene: &Scene) -> Vec<f64> {
    let (spec, open) = (scene.spec(), own_unknowns(scene, true));
    let data =
        (0..spec.variables.len()).filter(|&id| !matches!(spec.variables[id].kind, Kind::Parameter));
    let data = data.filter(|&id| spec.has_statement(id));
    let cells = data.flat_map(|id| scene.covered(id).into_iter().map(move |element| (id, element)));
    log_densities(scene, &open, &Vec::from_iter(cells), (1, &|_| 0)).remove(0)
}

/// The cumulative Jensen-Shannon distance between some sorted draws and the same when weighted,
/// as a share of its bound.
fn distance(sorted: &[(f64, usize)], weights: &[f64]) -> f64 {
    let (steps, mut below) = (sorted.len() - 1, 0.0);
    let even = Vec::from_iter((1..=steps).map(|count| count as f64 / sorted.len() as f64));
    let weighted = Vec::from_iter(sorted[..steps].iter().map(|&(_, draw)| {
        below += weights[draw];
        below.max(f64::MIN_POSITIVE)
    }));
    let logs = |own: &[f64], other: &[f64]| {
        ln_all(own.iter().zip(other).map(|(own, other)| 2.0 * own / (own + other)))
    };
    let (from_even, from_weighted) = (logs(&even, &weighted), logs(&weighted, &even));
    let (mut divergence, mut bound) = (0.0, 0.0);
    for at in 0..steps {
        let width = (sorted[at + 1].0 - sorted[at].0).abs();
        divergence += width * (even[at] * from_even[at] + weighted[at] * from_weighted[at]);
        bound += width * (even[at] + weighted[at]);
    }
    if bound == 0.0 { 0.0 } else { (divergence.max(0.0) / (LN_2 * bound)).sqrt() }
}

impl fmt::Display for Sensitivity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheet().fmt(f)
    }
}

impl fmt::Debug for Sensitivity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
