//! The figures that describe each unknown.

use rayon::prelude::*;
use std::fmt;

use super::{Omission, confounding, table, trouble};
use crate::fit::{Convergence, Fit, Posterior, Ranker};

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

/// One unknown in a [`Summary`]. [`Draws`](crate::Draws) says what each figure means.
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
            let draws = self.draws_at(index);
            let Convergence { rhat, ess_bulk, ess_tail } = ranker.assess(&draws);
            let (entry, (low, high)) = (&self.entries()[index], draws.interval(INTERVAL_MASS));
            let is_text = entry.categories.as_ref().is_some_and(|categories| categories.is_text);
            let [mean, sd, low, high, mcse_mean] =
                [draws.mean(), draws.sd(), low, high, draws.mcse_mean()]
                    .map(|figure| if is_text { f64::NAN } else { figure });
            SummaryRow {
                name: name.clone(),
                label: entry.row_name.clone(),
                probabilities: entry
                    .categories
                    .iter()
                    .flat_map(|_| draws.probabilities())
                    .collect(),
                mean,
                sd,
                interval: (low, high),
                mcse_mean,
                ess_bulk,
                ess_tail,
                rhat,
            }
        };
        let rows: Vec<SummaryRow> = self.names().par_iter().enumerate().map(row).collect();
        let settings = &self.run().settings;
        let warmups = self.run().chains.iter().map(|chain| chain.warmup);
        let (least, most) = (warmups.clone().min().unwrap_or(0), warmups.max().unwrap_or(0));
        let draws = match self.run().dimension {
            0 => "independent draws".into(),
            _ if least == most => format!("draws after {least} of warm-up"),
            _ => format!("draws after {least} to {most} of warm-up"),
        };
        let heading = format!(
            "{} chain{} of {} {draws}, seed {}",
            settings.chains,
            if settings.chains == 1 { "" } else { "s" },
            settings.draws,
            self.seed()
        );
        Summary { heading, trouble: trouble::in_words(self, &rows), rows, omissions: Vec::new() }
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
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.heading, table::render(&self.rows, f.alternate()))?;
        self.trouble.iter().try_for_each(|trouble| write!(f, "\n\nWarning: {trouble}"))?;
        self.omissions.iter().try_for_each(|omission| write!(f, "\n\nImputation: {omission}"))
    }
}

impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
