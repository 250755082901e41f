//! A fit in which some variables have running summaries in place of draws.

use std::fmt;
use std::marker::PhantomData;

use super::convergence::variances;
use super::fitting::fit_summarising;
use super::{Axes, Diagnostics, Fit, Fitted, Handle, Model, Posterior, leaves_under};
use crate::density::spec::Leaf;
use crate::sampler::{Nuts, Run};
use crate::{Error, Result};

/// What [`Model::sample_summarising`] gives: the mean, sd and R-hat of each element of the variables
/// that were named, and the draws of all the others. It is no [`Fit`], since predicting, comparing
/// and imputing need every draw. It prints as a summary.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.sample_summarising(&Nuts::default().seed(1), &["height"])?;
/// println!("{fit}");
/// let cell = &fit.running()[0];
/// assert!(cell.name == "height[1]" && (cell.mean - 1.7).abs() < 0.05 && cell.rhat < 1.01);
/// assert_eq!(fit.draws(Heights::mu)?.values().len(), 4000);
/// assert!(fit.draws(Heights::height).is_err());
/// assert_eq!(fit.posterior().unwrap().names(), ["mu", "sigma"]);
/// assert_eq!(fit.diagnostics().divergences(), 0);
/// # Ok::<(), lacuna::Error>(())
/// ```
pub struct Summarised<M> {
    pub(crate) fitted: Fitted,
    model: PhantomData<fn() -> M>,
}

/// One unknown that has no draws; see [`Summarised`] for an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunningSummary {
    /// As in tables and files.
    pub name: String,
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation.
    pub sd: f64,
    /// The split R-hat, without ranks.
    pub rhat: f64,
    pub(crate) is_sampled: bool,
}

impl RunningSummary {
    /// Pools the halves of every chain.
    pub(super) fn new(name: String, is_sampled: bool, run: &Run, nth: usize) -> Self {
        let halves =
            run.chains.iter().flat_map(|chain| &chain.halves).filter(|half| half.count > 0.0);
        let count: f64 = halves.clone().map(|half| half.count).sum();
        let (means, spreads): (Vec<f64>, Vec<f64>) =
            halves.clone().map(|half| (half.mean(nth), half.variance(nth))).unzip();
        let origin = crate::math::mean(&means);
        let shifts = halves.clone().map(|half| half.count * (half.mean(nth) - origin));
        let mean = origin + shifts.sum::<f64>() / count;
        let squares =
            halves.map(|half| half.squares[nth] + half.count * (half.mean(nth) - mean).powi(2));
        let sd = (squares.sum::<f64>() / (count - 1.0)).sqrt();
        let (within, total) =
            variances(&means, &spreads, (count as usize / means.len().max(1)).max(1));
        Self { name, mean, sd, rhat: (total / within).sqrt(), is_sampled }
    }
}

impl<M> Summarised<M> {
    pub(crate) fn new(fitted: Fitted) -> Self {
        Self { fitted, model: PhantomData }
    }

    pub(crate) fn sample(data: &M, nuts: &Nuts, variables: &[&str]) -> Result<Self>
    where
        M: Model,
    {
        if nuts.until_ess.is_some() {
            let problem = "`until_ess` needs the draws of every unknown, and running summaries \
                           keep none; give a number of `draws`";
            return Err(Error::Settings(problem.into()));
        }
        fit_summarising(data.bind(nuts)?, nuts, variables).map(Self::new)
    }

    /// One for each unknown element of the variables that were named, in the order of a summary.
    pub fn running(&self) -> &[RunningSummary] {
        self.fitted.posterior.running()
    }

    /// As [`Fit::draws`].
    ///
    /// # Errors
    ///
    /// If the variable was summarised, or is a `let` that reads one that was.
    pub fn draws<A: Axes>(&self, variable: Handle<M, A>) -> Result<A::Draws> {
        let spec = self.fitted.dataset.spec;
        let asked = &spec.variables[variable.id()];
        let lacking = leaves_under(spec, asked.value).into_iter().find(|&(leaf, id)| {
            matches!(leaf, Leaf::Value | Leaf::Code)
                && self.fitted.summarised.iter().any(|&(summarised, _)| summarised == id)
        });
        match lacking {
            None => Ok(Fit::new(self.fitted.clone()).draws(variable)),
            Some((_, id)) => Err(Error::Inapplicable(format!(
                "`{}` has no draws, since only running summaries of `{}` were kept",
                asked.name, spec.variables[id].name
            ))),
        }
    }

    /// The unknowns that have draws, if any has, for their summary and their files.
    pub fn posterior(&self) -> Option<&Posterior> {
        Some(&self.fitted.posterior).filter(|posterior| !posterior.names().is_empty())
    }

    /// How the sampler behaved.
    pub fn diagnostics(&self) -> Diagnostics {
        self.fitted.posterior.diagnostics()
    }

    /// As [`Fit::settings`].
    pub fn settings(&self) -> &Nuts {
        self.fitted.settings()
    }
}

impl Error {
    /// As [`Self::fit`], after [`Model::sample_summarising`].
    pub fn summarised<M: Model>(&self) -> Option<Summarised<M>> {
        self.fitted::<M>().map(Summarised::new)
    }
}

impl<M> Clone for Summarised<M> {
    fn clone(&self) -> Self {
        Self::new(self.fitted.clone())
    }
}

impl<M> fmt::Debug for Summarised<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fitted { dataset, posterior, summarised, .. } = &self.fitted;
        write!(f, "Summarised<{}>({posterior:?}, and {} more)", dataset.spec.name, summarised.len())
    }
}
