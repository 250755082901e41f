//! The draws of one number.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Key;
use super::convergence::{self, Convergence, Ranker};
use crate::density::Categories;
use crate::math;

/// The draws of one number, from every chain.
///
/// ESS, R-hat and the Monte Carlo error follow Vehtari et al. (2021), Bayesian Analysis 16:667.
/// They are NaN where they are undefined: with fewer than 4 draws a chain, with a draw that is not
/// finite, or when all the draws are equal.
///
/// ```
#[doc = crate::doc_model!()]
/// let mu = heights.sample(&Nuts::default().seed(1))?.draws(Heights::mu);
/// let (low, high) = mu.interval(0.89);
/// assert!(low < mu.mean() && mu.mean() < high);
/// assert!(mu.rhat() < 1.01 && mu.ess_bulk() > 400.0 && mu.ess_tail() > 400.0);
/// assert!(mu.mcse_mean() < mu.sd() / 20.0);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Draws {
    values: Vec<f64>,
    chains: usize,
    categories: Option<Arc<Categories>>,
    sorted: OnceLock<Vec<f64>>,
    convergence: OnceLock<Convergence>,
}

impl Draws {
    pub(crate) fn new(
        values: Vec<f64>,
        chains: usize,
        categories: Option<Arc<Categories>>,
    ) -> Self {
        Self { values, chains, categories, sorted: OnceLock::new(), convergence: OnceLock::new() }
    }

    /// Draws from elsewhere. Gives `None` unless the chains have one length, and it is not 0.
    ///
    /// ```
    /// let draws = lacuna::Draws::from_chains(&[[1.0, 2.0], [3.0, 6.0]]).unwrap();
    /// assert_eq!(draws.values(), [1.0, 2.0, 3.0, 6.0]);
    /// assert_eq!(draws.chains().nth(1), Some(&[3.0, 6.0][..]));
    /// assert_eq!((draws.mean(), draws.quantile(0.5)), (3.0, 2.5));
    /// assert_eq!(draws.hpdi(0.75), (1.0, 3.0));
    /// ```
    pub fn from_chains(chains: &[impl AsRef<[f64]>]) -> Option<Self> {
        let length = chains.first()?.as_ref().len();
        let values = chains.iter().flat_map(|chain| chain.as_ref()).copied();
        let even = length > 0 && chains.iter().all(|chain| chain.as_ref().len() == length);
        even.then(|| Self::new(values.collect(), chains.len(), None))
    }

    /// Every draw, chain after chain. A `bool` is 0 or 1, and text is the place of its label
    /// among [`Self::probabilities`].
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each chain's draws.
    pub fn chains(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks_exact(self.values.len() / self.chains)
    }

    /// The posterior mean.
    pub fn mean(&self) -> f64 {
        math::mean(&self.values)
    }

    /// The posterior standard deviation.
    pub fn sd(&self) -> f64 {
        math::sd(&self.values)
    }

    /// The value below which this share of the draws lies, interpolated as R and NumPy do by
    /// default. NaN unless the share is from 0 to 1.
    pub fn quantile(&self, probability: f64) -> f64 {
        self.sorted_for(probability).map_or(f64::NAN, |sorted| math::quantile(sorted, probability))
    }

    /// The central interval that holds this share of the draws, such as 0.89. NaN unless the share
    /// is from 0 to 1.
    pub fn interval(&self, mass: f64) -> (f64, f64) {
        let tail = if mass >= 0.0 { (1.0 - mass) / 2.0 } else { f64::NAN };
        (self.quantile(tail), self.quantile(1.0 - tail))
    }

    /// The narrowest interval that holds this share of the draws. NaN unless the share is from 0 to 1.
    pub fn hpdi(&self, mass: f64) -> (f64, f64) {
        let narrowest = self.sorted_for(mass).and_then(|sorted| {
            let inside = ((mass * sorted.len() as f64).ceil() as usize).max(1);
            let ends = sorted.windows(inside).map(|window| (window[0], window[inside - 1]));
            ends.min_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))
        });
        narrowest.unwrap_or((f64::NAN, f64::NAN))
    }

    /// The share of the draws that is each label, in the labels' order. For numbers without
    /// labels, the share that is each value drawn.
    ///
    /// ```
    /// use lacuna::prelude::*;
    ///
    /// model! {
    ///     struct Pets { kg: Vec<f64>, kind: Vec<Option<String>> }
    ///     kg ~ Normal(typical[kind], 2);
    ///     kind ~ Categorical(share);
    ///     typical[kind] ~ Normal(10, 10);
    ///     share[kind] ~ Dirichlet(2);
    /// }
    ///
    /// let kind = [Some("cat"), Some("dog"), None].map(|kind| kind.map(String::from)).into();
    /// let fit = Pets { kg: vec![4.0, 20.0, 19.0], kind }.sample(&Nuts::default().seed(1))?;
    /// let third = fit.draws(Pets::kind).at(2);
    /// assert_eq!(third.probabilities()[0].0, "cat");
    /// assert!(third.probability("dog").unwrap() > 0.95);
    /// assert_eq!(third.probability("fish"), None);
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn probabilities(&self) -> Vec<(String, f64)> {
        let (sorted, count) = (self.sorted(), self.values.len() as f64);
        let Some(categories) = &self.categories else {
            let each = sorted.chunk_by(|a, b| a == b);
            return each.map(|equal| (equal[0].to_string(), equal.len() as f64 / count)).collect();
        };
        let share = |&value: &f64| {
            (sorted.partition_point(|&x| x <= value) - sorted.partition_point(|&x| x < value))
                as f64
                / count
        };
        categories.labels.iter().cloned().zip(categories.values.iter().map(share)).collect()
    }

    /// One of [`Self::probabilities`], if it lists this label.
    pub fn probability(&self, label: impl Key) -> Option<f64> {
        let label = label.to_string();
        self.probabilities().into_iter().find(|(own, _)| *own == label).map(|(_, share)| share)
    }

    /// The rank-normalised split R-hat: near 1 when the chains agree in location and in spread.
    pub fn rhat(&self) -> f64 {
        self.convergence().rhat
    }

    /// How many independent draws these are worth for the centre of the posterior.
    pub fn ess_bulk(&self) -> f64 {
        self.convergence().ess_bulk
    }

    /// How many independent draws these are worth for the 5% and 95% quantiles.
    pub fn ess_tail(&self) -> f64 {
        self.convergence().ess_tail
    }

    /// The Monte Carlo standard error of [`Self::mean`].
    pub fn mcse_mean(&self) -> f64 {
        self.sd() / convergence::ess_mean(self).sqrt()
    }

    pub(crate) fn categories(&self) -> Option<&Categories> {
        self.categories.as_deref()
    }

    /// The labels whose places these are, if they are draws of text.
    pub(crate) fn text_labels(&self) -> Option<&[String]> {
        self.categories().filter(|own| own.is_text).map(|own| &own.labels[..])
    }

    fn convergence(&self) -> &Convergence {
        self.convergence.get_or_init(|| Ranker::new(self).assess(self))
    }

    pub(super) fn sorted(&self) -> &[f64] {
        self.sorted.get_or_init(|| convergence::sorted(&self.values))
    }

    fn sorted_for(&self, share: f64) -> Option<&[f64]> {
        let sorted = self.sorted();
        let has_nan = sorted[0].is_nan() || sorted[sorted.len() - 1].is_nan();
        ((0.0..=1.0).contains(&share) && !has_nan).then_some(sorted)
    }
}

impl fmt::Debug for Draws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} draws with mean {} and sd {}", self.values.len(), self.mean(), self.sd())
    }
}
