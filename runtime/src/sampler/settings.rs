//! How to sample.

use std::collections::BTreeMap;

use super::Shape;
use super::control::Control;
use crate::density::{Binding, Rewrite};
use crate::math::{InstructionSet, MAX_LANES};
use crate::{Error, Result};

pub(super) const MAX_CHAINS: usize = 10_000;
const MAX_ITERATIONS: usize = 1_000_000_000;
const MAX_DEPTH: usize = 30;
const MAX_DENSE: usize = 2_000;

/// Past this many global coordinates, warm-up has too few draws to learn their correlations.
const MOST_GLOBALS: usize = 256;

/// Settings for the No-U-Turn sampler. They are checked when sampling starts.
///
/// ```
#[doc = crate::doc_model!()]
/// let nuts = Nuts::default().seed(1).chains(2).draws(500).threads(1);
/// assert_eq!(heights.sample(&nuts)?.draws(Heights::mu).values().len(), 1000);
///
/// let careful = nuts.warmup(1000).target_accept(0.95).max_depth(12).metric(Metric::Diagonal);
/// assert_eq!(heights.sample(&careful)?.diagnostics().divergences(), 0);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Nuts {
    pub(crate) seed: Option<u64>,
    pub(crate) chains: usize,
    pub(crate) draws: usize,
    pub(crate) warmup: Option<usize>,
    pub(crate) until_ess: Option<usize>,
    pub(crate) max_draws: usize,
    /// For one chain or for all, an unknown's name and value.
    pub(crate) starts: Vec<(Option<usize>, String, f64)>,
    pub(crate) threads: Option<usize>,
    pub(crate) target_accept: f64,
    pub(crate) max_depth: usize,
    pub(crate) metric: Metric,
    pub(crate) binding: Binding,
    pub(crate) thin: usize,
    pub(crate) max_memory: Option<u64>,
    /// In order.
    pub(crate) only_chains: Option<Vec<usize>>,
    pub(crate) control: Control,
}

/// What warm-up learns about the posterior's shape.
///
/// ```
/// use lacuna::prelude::*;
///
/// let nuts = Nuts::default().metric(Metric::Dense);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// Diagonal over the density's [locals](crate::LogDensity::locals) and dense over the rest, if
    /// those are at most 256. A model's locals are its imputed cells and its large arrays.
    #[default]
    Auto,
    /// Each unknown's scale.
    Diagonal,
    /// Scales and correlations, of at most 2,000 unknowns.
    Dense,
}

impl Default for Nuts {
    fn default() -> Self {
        Self {
            seed: None,
            chains: 4,
            draws: 1000,
            warmup: None,
            until_ess: None,
            max_draws: 50_000,
            starts: Vec::new(),
            threads: None,
            target_accept: 0.8,
            max_depth: 10,
            metric: Metric::Auto,
            binding: Binding::default(),
            thin: 1,
            max_memory: None,
            only_chains: None,
            control: Control::default(),
        }
    }
}

impl Nuts {
    /// Makes the draws repeatable. By default a random seed is chosen, recorded and shown.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// How many chains to run: 4 by default, and at most 10,000.
    pub fn chains(self, chains: usize) -> Self {
        Self { chains, ..self }
    }

    /// How many draws each chain takes after warm-up: 1,000 by default.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// How many iterations each chain spends adapting, and discards. By default each goes on until
    /// it has mixed and stops gaining, which takes from about 100 to 1,200.
    pub fn warmup(self, warmup: usize) -> Self {
        Self { warmup: Some(warmup), ..self }
    }

    /// Goes on past [`Self::draws`] until every unknown has this ESS, in its bulk and in its tails,
    /// or until [`Self::max_draws`]. The summary says if that came first.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1).until_ess(10_000).max_draws(20_000))?;
    /// assert!(fit.draws(Heights::sigma).ess_tail() >= 10_000.0);
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn until_ess(self, ess: usize) -> Self {
        Self { until_ess: Some(ess), ..self }
    }

    /// The most draws that [`Self::until_ess`] lets each chain take. The default is 50,000.
    pub fn max_draws(self, max_draws: usize) -> Self {
        Self { max_draws, ..self }
    }

    /// Starts every chain with an unknown, named as in the summary, at this value. The others start
    /// as usual, and one that is not sampled needs no start. R-hat means less if the chains start together.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let nuts = Nuts::default().start("sigma", 0.1).start_chain(0, "height[1]", 1.5);
    /// assert!(heights.sample(&nuts).is_ok());
    /// assert!(heights.sample(&nuts.start("sigma", -1.0)).is_err());
    /// ```
    pub fn start(mut self, unknown: &str, value: f64) -> Self {
        self.starts.push((None, unknown.into(), value));
        self
    }

    /// As [`Self::start`], for the chain with this index, counted from 0.
    pub fn start_chain(mut self, chain: usize, unknown: &str, value: f64) -> Self {
        self.starts.push((Some(chain), unknown.into(), value));
        self
    }

    /// The last value given for each unknown.
    pub(super) fn starts_of(&self, index: usize) -> Vec<(&str, f64)> {
        let own = self.starts.iter().filter(|(chain, ..)| chain.is_none_or(|chain| chain == index));
        own.map(|(_, name, value)| (&**name, *value))
            .collect::<BTreeMap<_, _>>()
            .into_iter()
            .collect()
    }

    /// How many threads to use: by default, one for each core. They take the chains, and any that
    /// are spare share a large gradient. It never changes the draws.
    pub fn threads(self, threads: usize) -> Self {
        Self {
            threads: Some(threads),
            binding: Binding { is_threaded: threads > 1, ..self.binding },
            ..self
        }
    }

    /// The acceptance rate that the step size is tuned for: 0.8 by default. Nearer 1, steps are
    /// smaller and diverge less.
    pub fn target_accept(self, target_accept: f64) -> Self {
        Self { target_accept, ..self }
    }

    /// How often a trajectory may double: 10 times by default, and at most 30.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// What warm-up learns about the posterior's shape.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The vector instructions to use: by default, the widest.
    pub fn instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { binding: Binding { instruction_set, ..self.binding }, ..self }
    }

    /// Switches off a [`Rewrite`], to check it or to time it.
    pub fn without(mut self, rewrite: Rewrite) -> Self {
        self.binding.is_off[rewrite as usize] = true;
        self
    }

    /// Whatever is to be sampled.
    pub(crate) fn check_alone(&self) -> Result<()> {
        let refuse = |problem: String| Err(Error::Settings(problem));
        let counts = [
            ("chains", self.chains, 1..=MAX_CHAINS),
            ("draws", self.draws, 1..=MAX_ITERATIONS),
            ("thin", self.thin, 1..=self.draws),
            ("warmup", self.warmup.unwrap_or(0), 0..=MAX_ITERATIONS),
            ("max_draws", self.max_draws, 1..=MAX_ITERATIONS),
            ("threads", self.threads.map_or(1, |threads| threads.min(MAX_CHAINS)), 1..=MAX_CHAINS),
            ("max_depth", self.max_depth, 1..=MAX_DEPTH),
        ];
        if let Some((name, count, range)) =
            counts.iter().find(|(_, count, range)| !range.contains(count))
        {
            return refuse(format!(
                "`{name}` must be from {} to {}, but is {count}",
                range.start(),
                range.end()
            ));
        }
        if !(self.target_accept > 0.0 && self.target_accept < 1.0) {
            return refuse(format!(
                "`target_accept` must be strictly between 0 and 1, but is {}",
                self.target_accept
            ));
        }
        if let Some(chain) =
            self.starts.iter().filter_map(|start| start.0).find(|&chain| chain >= self.chains)
        {
            return refuse(format!(
                "chain {chain} has a starting value, but the {} chains are counted from 0",
                self.chains
            ));
        }
        self.fault_in_subset().map_or(Ok(()), refuse)
    }

    pub(super) fn check(&self, Shape { dimension, width, .. }: Shape) -> Result<()> {
        self.check_alone()?;
        let refuse = |problem: String| Err(Error::Settings(problem));
        if width == 0 {
            return refuse("there is nothing to sample: no parameter and no missing cell".into());
        }
        if self.metric == Metric::Dense && dimension > MAX_DENSE {
            return refuse(format!(
                "a dense metric takes at most {MAX_DENSE} unknowns, and there are {dimension}; use `Metric::Auto`"
            ));
        }
        Ok(())
    }

    /// How many of the first coordinates have a diagonal metric, in whole vectors. The last few
    /// locals may so join the dense part, which does no harm.
    pub(super) fn diagonal_len(&self, dimension: usize, locals: usize) -> usize {
        let locals = locals.min(dimension.next_multiple_of(MAX_LANES));
        match self.metric {
            Metric::Dense => 0,
            Metric::Auto if dimension.saturating_sub(locals) <= MOST_GLOBALS => {
                locals - locals % MAX_LANES
            }
            Metric::Auto | Metric::Diagonal => dimension.next_multiple_of(MAX_LANES),
        }
    }
}
