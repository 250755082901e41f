//! The figures that describe each unknown.

use rayon::prelude::*;
use std::fmt;

use super::{Detail, Omission, Sheet, confounding, table, trouble};
use crate::fit::{Convergence, Draws, Fit, Posterior, Ranker};
use crate::sampler::Run;

pub const INTERVAL_MASS: f64 = 0.89;

/// Each unknown's posterior and how far to trust it. It prints as a table, then any trouble in
/// words and whatever [`Fit::audit`] finds. The table shows the first 20 elements of a variable; `{:#}` shows them all.
///
/// ```
#[doc = crate::doc_model!()]
/// let summary = heights.sample(&Nuts::default().seed(1))?.summary();
/// println!("{summary}");
/// assert_eq!(summary.rows().len(), 3);
/// assert!(summary.trouble().is_empty() && summary.audit().is_empty());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Summary {
    heading: String,
    rows: Vec<SummaryRow>,
    trouble: Vec<String>,
    omissions: Vec<Omission>,
}

/// One unknown in a [`Summary`]. [`Draws`] says what each figure means.
///
/// ```
#[doc = crate::doc_model!()]
/// let summary = heights.sample(&Nuts::default().seed(1))?.summary();
/// let mu = &summary.rows()[0];
/// assert!(mu.name == "mu" && mu.interval.0 < mu.mean && mu.rhat < 1.01);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SummaryRow {
    /// As in files: `sigma`, or `x[3]` for the missing cell in row 3.
    pub name: String,
    /// The `#[label]` of its row, if it has one.
    pub label: Option<String>,
    /// For a category, each label with its probability. If the labels are text, the mean, sd,
    /// interval and Monte Carlo error are NaN.
    pub probabilities: Vec<(String, f64)>,
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation.
    pub sd: f64,
    /// The central 89% interval.
    pub interval: (f64, f64),
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: f64,
    /// The effective sample size for the centre.
    pub ess_bulk: f64,
    /// The effective sample size for the tails.
    pub ess_tail: f64,
    /// The rank-normalised split R-hat.
    pub rhat: f64,
}

impl<M> Fit<M> {
    /// Describes every parameter and missing cell; see [`Summary`].
    pub fn summary(&self) -> Summary {
        let mut summary = self.posterior().summary();
        summary.trouble.extend(confounding::in_words(&self.fitted));
        summary.omissions = self.audit();
        if self.has_columns_but_no_rows() {
            summary.trouble.push("The data have no rows, so this is the prior.".into());
        }
        summary
    }
}

impl Posterior {
    /// Describes every unknown; see [`Summary`].
    pub fn summary(&self) -> Summary {
        let ranker = Ranker::new(&self.draws_at(0));
        let row = |(index, name): (usize, &String)| {
            let label = self.entries()[index].row_name.clone();
            SummaryRow::new(name.clone(), label, &self.draws_at(index), &ranker)
        };
        let rows: Vec<SummaryRow> = self.names().par_iter().enumerate().map(row).collect();
        let trouble = trouble::in_words(self, &rows);
        Summary { heading: heading(self.run()), trouble, rows, omissions: Vec::new() }
    }
}

fn heading(run: &Run) -> String {
    let (chains, count, seed) = (run.chains.len(), run.draws(), run.seed);
    if run.is_quap {
        return format!("Quadratic approximation, {} draws, seed {seed}", run.len());
    }
    let warmups = run.chains.iter().map(|chain| chain.warmup);
    let (least, most) = (warmups.clone().min().unwrap_or(0), warmups.max().unwrap_or(0));
    let mut draws = match run.dimension {
        0 => "independent draws".into(),
        _ if least == most => format!("draws after {least} of warm-up"),
        _ => format!("draws after {least} to {most} of warm-up"),
    };
    if run.settings.thin > 1 {
        draws += &format!(", one in {} kept", run.settings.thin);
    }
    format!("{chains} chain{} of {count} {draws}, seed {seed}", if chains == 1 { "" } else { "s" })
}

impl SummaryRow {
    pub(super) fn new(name: String, label: Option<String>, draws: &Draws, ranker: &Ranker) -> Self {
        let Convergence { rhat, ess_bulk, ess_tail } = ranker.assess(draws);
        let (low, high) = draws.interval(INTERVAL_MASS);
        let [mean, sd, low, high, mcse_mean] =
            [draws.mean(), draws.sd(), low, high, draws.mcse_mean()]
                .map(|figure| if draws.text_labels().is_some() { f64::NAN } else { figure });
        let probabilities = draws.categories().iter().flat_map(|_| draws.probabilities()).collect();
        let interval = (low, high);
        Self { name, label, probabilities, mean, sd, interval, mcse_mean, ess_bulk, ess_tail, rhat }
    }
}

impl Summary {
    /// One for each unknown: parameters in the order of their statements, then missing cells.
    pub fn rows(&self) -> &[SummaryRow] {
        &self.rows
    }

    /// Each reason to doubt the figures, with what to try.
    pub fn trouble(&self) -> &[String] {
        &self.trouble
    }

    /// What [`Fit::audit`] found.
    pub fn audit(&self) -> &[Omission] {
        &self.omissions
    }

    pub(crate) fn sheet(&self, detail: Detail) -> Sheet {
        let warnings = self.trouble.iter().map(|trouble| format!("Warning: {trouble}"));
        let omissions = self.omissions.iter().map(|omission| format!("Imputation: {omission}"));
        let notes = warnings.chain(omissions).collect();
        Sheet { caption: self.heading.clone(), notes, ..table::sheet(&self.rows, detail) }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheet(if f.alternate() { Detail::Full } else { Detail::Brief }).fmt(f)
    }
}

impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
