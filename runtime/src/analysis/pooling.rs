//! Rubin's rules, with the degrees of freedom of Barnard and Rubin (1999), Biometrika 86:948.

use std::fmt;

use super::to_resolution;
use crate::error::{p_value, shown};
use crate::math::{mean, student_t_quantile, student_t_tail, variance};
use crate::{Error, Result};

/// One estimate from the analyses of several completed data sets; see [`pool`]. It prints as a line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pooled {
    /// The mean of the estimates.
    pub estimate: f64,
    /// The root of the total variance, `within + (1 + 1/m) between`.
    pub standard_error: f64,
    /// The mean of the variances.
    pub within: f64,
    /// The variance of the estimates.
    pub between: f64,
    /// Barnard and Rubin's degrees of freedom.
    pub df: f64,
    /// The fraction of missing information.
    pub fmi: f64,
}

/// Combines an estimate and its variance, which is its squared standard error, from each completed
/// data set. `complete_df` is what the analysis would have had without gaps, such as the rows less
/// the coefficients, or `f64::INFINITY` for a large sample.
///
/// # Errors
///
/// Unless there are two or more estimates and as many variances, all finite, with the variances
/// and `complete_df` above 0.
///
/// ```
/// let pooled = lacuna::pool(&[1.0, 1.4, 1.2], &[0.09, 0.10, 0.11], 27.0)?;
/// assert!((pooled.estimate - 1.2).abs() < 1e-12 && pooled.df < 27.0);
/// assert!(pooled.interval(0.95).0 > 0.0 && pooled.p_value() < 0.05);
/// # Ok::<(), lacuna::Error>(())
/// ```
pub fn pool(estimates: &[f64], variances: &[f64], complete_df: f64) -> Result<Pooled> {
    check(estimates, variances, complete_df).map_err(Error::Settings)?;
    let (count, within, between) = (estimates.len() as f64, mean(variances), variance(estimates));
    let added = (1.0 + count.recip()) * between;
    let share = added / (within + added);
    let shrunk =
        if complete_df.is_finite() { (complete_df + 1.0) / (complete_df + 3.0) } else { 1.0 };
    let observed_df = shrunk * complete_df * within / (within + added);
    let df = (share * share / (count - 1.0) + observed_df.recip()).recip();
    Ok(Pooled {
        estimate: mean(estimates),
        standard_error: (within + added).sqrt(),
        within,
        between,
        df,
        fmi: share + (1.0 - share) * 2.0 / (df + 3.0),
    })
}

fn check(estimates: &[f64], variances: &[f64], complete_df: f64) -> Result<(), String> {
    if estimates.len() < 2 || estimates.len() != variances.len() {
        let (estimates, variances) = (estimates.len(), variances.len());
        return Err(format!(
            "pooling takes an estimate and a variance from each of two or more data sets, not {estimates} estimate(s) and {variances} variance(s)"
        ));
    }
    let is_sound = |(estimate, variance): (&f64, &f64)| {
        estimate.is_finite() && variance.is_finite() && *variance > 0.0
    };
    if let Some(at) = estimates.iter().zip(variances).position(|pair| !is_sound(pair)) {
        let (estimate, variance) = (shown(estimates[at]), shown(variances[at]));
        return Err(format!(
            "data set {at} (counting from 0) gave the estimate {estimate} with variance {variance}; both must be finite, and the variance above 0"
        ));
    }
    if complete_df > 0.0 {
        Ok(())
    } else {
        Err(format!("`complete_df` must be above 0, but is {complete_df}"))
    }
}

impl Pooled {
    /// The confidence interval at this level, such as 0.95. NaN unless that is from 0 to 1.
    pub fn interval(&self, level: f64) -> (f64, f64) {
        let reach = if (0.0..=1.0).contains(&level) {
            student_t_quantile((1.0 - level) / 2.0, self.df)
        } else {
            f64::NAN
        };
        (self.estimate - reach * self.standard_error, self.estimate + reach * self.standard_error)
    }

    /// Two-sided, against a true value of 0.
    pub fn p_value(&self) -> f64 {
        2.0 * student_t_tail(self.estimate.abs() / self.standard_error, self.df)
    }
}

impl fmt::Display for Pooled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = self.interval(0.95);
        let [estimate, error, low, high] = [self.estimate, self.standard_error, low, high]
            .map(|figure| to_resolution(figure, self.standard_error));
        write!(
            f,
            "{estimate} (se {error}), 95% interval {low} to {high}, {}, df {:.1}, fraction of missing information {:.2}",
            p_value(self.p_value()),
            self.df,
            self.fmi
        )
    }
}
