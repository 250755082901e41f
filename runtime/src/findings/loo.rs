//! How well a model predicts cells that it has not seen.

use rayon::prelude::*;
use std::fmt;

use super::arrays::ln_mean_exp;
use super::pointwise::Pointwise;
use super::psis;
use super::refit::Refitter;
use crate::analysis::{Cell, Sheet};

use crate::density::spec::VariableId;
use crate::error::{caught, listed};
use crate::fit::{Fit, Fitted, Handle, spaced};
use crate::math::{mean, variance};
use crate::{Error, Result};

/// The draws' efficiency is judged on this many unknowns at most.
const MAX_JUDGED: usize = 200;
/// WAIC is unreliable for a cell whose log-likelihood varies more than this: Vehtari, Gelman and
/// Gabry (2017), arXiv 1507.04544.
const MAX_VARIANCE: f64 = 0.4;
/// A refit's score then has a Monte Carlo error of about 0.2.
const LEAST_DRAWS: f64 = 25.0;
const MAX_NAMES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Psis,
    Waic,
    Folds(usize),
}

/// An outcome's expected log predictive density, cell by cell, from [`Fit::loo`], [`Fit::waic`] or
/// [`Fit::kfold`]. Higher is better. It prints as a table, then any reason to doubt it.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.sample(&Nuts::default().seed(1))?;
/// let loo = fit.loo(Heights::height)?;
/// println!("{loo}");
/// assert_eq!((loo.name(), loo.rows().len()), ("height", 4));
/// assert!(loo.se() > 0.0 && loo.p() < 2.0 && loo.trouble().is_empty());
/// assert!(loo.rows().iter().all(|row| row.pareto_k < loo.threshold()));
/// assert!((fit.waic(Heights::height)?.elpd() - loo.elpd()).abs() < 0.2);
/// assert!((fit.kfold(Heights::height, 4)?.elpd() - loo.elpd()).abs() < 0.2);
/// assert_eq!(fit.loo_with_refits(Heights::height)?.elpd(), loo.elpd());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Loo {
    pub(super) method: Method,
    name: &'static str,
    pub(super) rows: Vec<LooRow>,
    /// Each cell's value, to tell whether two fits had the same.
    pub(super) observed: Vec<f64>,
    threshold: f64,
    /// How many cells are given their rows' unknowns, which could not be integrated out.
    conditioned: usize,
}

/// One observed cell in a [`Loo`].
///
/// ```
#[doc = crate::doc_model!()]
/// let loo = heights.sample(&Nuts::default().seed(1))?.loo(Heights::height)?;
/// let second = &loo.rows()[1];
/// assert!(second.element == 2 && second.name == "height[2]" && !second.is_refitted);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LooRow {
    /// Its row, counted from 0, or its place among the cells of a column with other axes.
    pub element: usize,
    /// As in files: `kcal[3]`.
    pub name: String,
    /// The `#[label]` of its row, if it has one.
    pub label: Option<String>,
    /// Its log predictive density when it is left out.
    pub elpd: f64,
    /// How much higher that is when it is not: its share of the effective number of parameters.
    pub p: f64,
    /// How heavy the tail of its importance ratios is, before any refit. NaN for WAIC and K-fold.
    pub pareto_k: f64,
    /// Whether the model was fitted again without it.
    pub is_refitted: bool,
    /// If so, how many of that fit's draws its score is worth.
    worth: f64,
}

impl LooRow {
    pub(super) fn refit(&mut self, [elpd, worth]: [f64; 2]) {
        (self.p, self.elpd) = (self.p + self.elpd - elpd, elpd);
        (self.is_refitted, self.worth) = (true, worth);
    }
}

impl<M> Fit<M> {
    /// Leaves out one observed cell of an outcome at a time, by Pareto smoothed importance sampling,
    /// with its row's own unknowns marginalised; see [`Loo`].
    ///
    /// # Errors
    ///
    /// If the variable is not a column with a `~` and an observed cell, or if it feeds a statement.
    pub fn loo<A>(&self, outcome: Handle<M, A>) -> Result<Loo> {
        loo(&self.fitted, outcome.id())
    }

    /// As [`Self::loo`], but fits the model again without each cell whose Pareto k is too high.
    ///
    /// # Errors
    ///
    /// As there; if a refit fails; or if the model depends on its rows' order and the outcome is
    /// not an `Option` column, so that a cell can be neither dropped nor blanked.
    pub fn loo_with_refits<A>(&self, outcome: Handle<M, A>) -> Result<Loo> {
        with_refits(&self.fitted, outcome.id())
    }

    /// The widely applicable information criterion, on the scale and from the log-likelihoods of
    /// [`Self::loo`]. Its deviance is -2 times [`Loo::elpd`].
    ///
    /// # Errors
    ///
    /// As there, and if a row's unknowns are too many to integrate out.
    pub fn waic<A>(&self, outcome: Handle<M, A>) -> Result<Loo> {
        waic(&self.fitted, outcome.id())
    }
}

/// The draws' mean ESS over their number, as ArviZ takes it.
pub fn efficiency(fitted: &Fitted) -> f64 {
    let (posterior, run) = (&fitted.posterior, fitted.posterior.run());
    if run.chains.len() == 1 {
        return 1.0;
    }
    let judged = spaced(&Vec::from_iter(0..posterior.names().len()), MAX_JUDGED);
    let ess = |index| {
        let draws = posterior.draws_at(index);
        (draws.sd() / draws.mcse_mean()).powi(2)
    };
    let known: Vec<f64> = judged.into_par_iter().map(ess).filter(|ess| ess.is_finite()).collect();
    if known.is_empty() { 1.0 } else { mean(&known) / run.len() as f64 }
}

pub fn loo(fitted: &Fitted, outcome: VariableId) -> Result<Loo> {
    caught(|| {
        let pointwise = Pointwise::new(fitted, outcome)?;
        let tail_len = psis::tail_len(pointwise.scene.draws.len(), efficiency(fitted));
        let figures = pointwise.map(|logs| {
            let (inside, (elpd, k)) = (ln_mean_exp(logs), psis::leave_out(logs, tail_len));
            [elpd, inside - elpd, k]
        })?;
        Ok(Loo::new(&pointwise, Method::Psis, figures))
    })
}

fn with_refits(fitted: &Fitted, outcome: VariableId) -> Result<Loo> {
    let mut loo = loo(fitted, outcome)?;
    let threshold = loo.threshold;
    for row in loo.rows.iter_mut().filter(|row| row.pareto_k > threshold) {
        row.refit(Refitter::new(fitted, outcome)?.score(&[row.element])?[0]);
    }
    Ok(loo)
}

fn waic(fitted: &Fitted, outcome: VariableId) -> Result<Loo> {
    caught(|| {
        let pointwise = Pointwise::new(fitted, outcome)?;
        if let Some(&element) = pointwise.conditioned.first() {
            return Err(Error::Inapplicable(format!(
                "the unknowns of `{}` are too many or too irregular to integrate out, and WAIC would \
                 count each as a parameter; use `loo`, which does not need that",
                fitted.dataset.element_name(outcome, element)
            )));
        }
        let figures = pointwise.map(|logs| {
            let p = population_variance(logs);
            [ln_mean_exp(logs) - p, p, f64::NAN]
        })?;
        Ok(Loo::new(&pointwise, Method::Waic, figures))
    })
}

fn population_variance(values: &[f64]) -> f64 {
    if values.len() < 2 { 0.0 } else { variance(values) * (1.0 - (values.len() as f64).recip()) }
}

/// Of a sum of independent terms.
pub fn standard_error(terms: impl Iterator<Item = f64>) -> f64 {
    let terms = Vec::from_iter(terms);
    (terms.len() as f64 * population_variance(&terms)).sqrt()
}

impl Loo {
    /// From each cell's elpd, p and Pareto k.
    pub(super) fn new(pointwise: &Pointwise, method: Method, figures: Vec<[f64; 3]>) -> Self {
        let (dataset, outcome, elements) =
            (&pointwise.scene.dataset, pointwise.outcome, pointwise.elements());
        let row = |(&element, [elpd, p, pareto_k]): (&usize, [f64; 3])| LooRow {
            element,
            name: dataset.element_name(outcome, element),
            label: dataset.row_name_of(outcome, element).map(String::from),
            elpd,
            p,
            pareto_k,
            is_refitted: false,
            worth: f64::NAN,
        };
        Self {
            method,
            name: dataset.spec.variables[outcome].name,
            rows: elements.iter().zip(figures).map(row).collect(),
            observed: elements.iter().map(|&element| dataset.cells[outcome][element]).collect(),
            threshold: psis::threshold(pointwise.scene.draws.len()),
            conditioned: if method == Method::Psis { pointwise.conditioned.len() } else { 0 },
        }
    }

    /// The outcome's.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The expected log predictive density, summed over the cells.
    pub fn elpd(&self) -> f64 {
        self.rows.iter().map(|row| row.elpd).sum()
    }

    /// Its standard error, from the spread of the cells.
    pub fn se(&self) -> f64 {
        standard_error(self.rows.iter().map(|row| row.elpd))
    }

    /// The effective number of parameters.
    pub fn p(&self) -> f64 {
        self.rows.iter().map(|row| row.p).sum()
    }

    /// The Pareto k above which a cell's figure is not to be trusted: 0.7, or less with under 2,200 draws.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// One for each observed cell, in the data's order.
    pub fn rows(&self) -> &[LooRow] {
        &self.rows
    }

    /// Each reason to doubt the figures, with what to try.
    pub fn trouble(&self) -> Vec<String> {
        let limit = self.threshold;
        let doubts = [
            self.doubt(
                |row| (!row.is_refitted && row.pareto_k > limit).then_some(row.pareto_k),
                &format!("Pareto k is above {limit:.2}"),
                "Use `loo_with_refits`, or `kfold` if they are many.",
            ),
            self.doubt(
                |row| (self.method == Method::Waic && row.p > MAX_VARIANCE).then_some(row.p),
                &format!("The variance of the log-likelihood is above {MAX_VARIANCE}"),
                "Use `loo`.",
            ),
            self.doubt(
                |row| (row.worth < LEAST_DRAWS).then_some(row.worth),
                &format!("Fewer than {LEAST_DRAWS} of the refit's draws come near the data"),
                "Their scores are probably too low; take more draws.",
            ),
        ];
        doubts.into_iter().flatten().collect()
    }

    /// About the cells that have a figure, if any has.
    fn doubt(
        &self,
        figure: impl Fn(&LooRow) -> Option<f64>,
        fault: &str,
        remedy: &str,
    ) -> Option<String> {
        let mut doubtful =
            Vec::from_iter(self.rows.iter().filter_map(|row| Some((figure(row)?, &row.name))));
        doubtful.sort_by(|a, b| b.0.total_cmp(&a.0));
        let names = listed(
            doubtful.iter().map(|(figure, name)| format!("`{name}` ({figure:.2})")),
            MAX_NAMES,
        );
        let (count, all) = (doubtful.len(), self.rows.len());
        (count > 0).then(|| {
            format!(
                "{fault} for {count} of {all} cells, so the total is unreliable: {names}. {remedy}"
            )
        })
    }

    pub(crate) fn sheet(&self) -> Sheet {
        let p_se = standard_error(self.rows.iter().map(|row| row.p));
        let rows = [("elpd", self.elpd(), self.se()), ("p", self.p(), p_se)];
        let cells =
            |(name, value, se)| vec![Cell::text(name), Cell::fixed(value, 1), Cell::fixed(se, 1)];
        let mut sheet = Sheet::new(&["", "estimate", "se"], rows.map(cells));
        sheet.caption = format!("{} of `{}`, {} cells", self.method, self.name, self.rows.len());
        sheet.notes =
            self.trouble().into_iter().map(|trouble| format!("Warning: {trouble}")).collect();
        if sheet.notes.is_empty() && self.method == Method::Psis {
            let refits = match self.rows.iter().filter(|row| row.is_refitted).count() {
                0 => String::new(),
                count => format!(", but for {count} that were refitted"),
            };
            sheet
                .notes
                .push(format!("Pareto k is at most {:.2} for every cell{refits}.", self.threshold));
        }
        sheet.notes.extend((self.conditioned > 0).then(|| format!(
            "The unknowns of {} rows could not be integrated out, so those are scored given their \
             draws. That estimates the same elpd, with a higher Pareto k and p.",
            self.conditioned
        )));
        sheet
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Psis => write!(f, "PSIS-LOO"),
            Self::Waic => write!(f, "WAIC"),
            Self::Folds(count) => write!(f, "{count}-fold cross-validation"),
        }
    }
}

impl fmt::Display for Loo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheet().fmt(f)
    }
}

impl fmt::Debug for Loo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
