//! The No-U-Turn sampler: runs chains in parallel on any [`LogDensity`](crate::LogDensity).

mod chain;
mod curvature;
mod directions;
mod expression;
mod hamiltonian;
mod learn_metric;
mod learning;
mod progress;
mod refiner;
mod settings;
mod start;
mod step_size;
mod target;
#[cfg(test)]
mod tests;
mod trajectory;
mod triangle;
mod warm_up;
mod warp;
mod whitening;
mod window;

use rayon::prelude::*;

use crate::{Error, Result};
pub use chain::Chain;
use chain::Sampler;
use progress::Progress;
pub use settings::{Metric, Nuts};
pub use target::{Shape, Target, no_such_start};
pub use trajectory::{Ending, Transition};
pub use window::Window;

/// The chains of one call to the sampler.
#[derive(Clone)]
pub struct Run {
    pub settings: Nuts,
    /// As they were given, with the seed resolved.
    pub asked: Nuts,
    pub seed: u64,
    /// How many numbers of a draw were sampled, and how many it has.
    pub dimension: usize,
    pub width: usize,
    pub chains: Vec<Chain>,
}

/// A run that can go on.
pub struct Sampling<'t> {
    pub run: Run,
    samplers: Vec<Sampler<'t>>,
}

impl<'t> Sampling<'t> {
    /// Warms up and takes the draws that the settings ask for. `target` makes one for each chain.
    pub fn new(
        settings: &Nuts,
        shape: Shape,
        target: impl Fn() -> Box<dyn Target + 't>,
    ) -> Result<Self> {
        settings.check(shape.dimension, shape.width)?;
        Self::start(settings, shape, (0..settings.chains).map(|_| target()).collect())
    }

    fn start(settings: &Nuts, shape: Shape, targets: Vec<Box<dyn Target + 't>>) -> Result<Self> {
        let seed = settings.seed.unwrap_or_else(|| rand::random::<u32>().into());
        let progress = Progress::on_stderr(
            settings.chains * (settings.warmup.unwrap_or(warm_up::TYPICAL) + settings.draws),
        );
        // Every chain runs to its end, so that which error is reported does not depend on timing.
        let each = settings.for_each(targets, |index, target| {
            let mut chain = Chain::default();
            chain.reserve(settings, shape, settings.draws)?;
            let mut sampler =
                Sampler::warmed_up(settings, shape, target, (seed, index), &progress)?;
            sampler.draw(&mut chain, settings.draws, &progress);
            Ok((sampler, chain))
        })?;
        let (samplers, chains) = each.into_iter().collect::<Result<_>>()?;
        let Shape { dimension, width, .. } = shape;
        Ok(Self {
            run: Run {
                settings: settings.clone(),
                asked: settings.clone().seed(seed),
                seed,
                dimension,
                width,
                chains,
            },
            samplers,
        })
    }

    /// Takes this many more draws in each chain.
    pub fn extend(&mut self, draws: usize) -> Result<()> {
        let Run { settings, chains, .. } = &mut self.run;
        settings.draws += draws;
        let progress = Progress::on_stderr(settings.chains * draws);
        let each = settings.for_each(
            self.samplers.iter_mut().zip(chains).collect(),
            |_, (sampler, chain)| {
                chain
                    .reserve(settings, sampler.shape, draws)
                    .map(|()| sampler.draw(chain, draws, &progress))
            },
        )?;
        each.into_iter().collect()
    }
}

impl Nuts {
    /// Does some work for each chain, on as many threads as were asked for.
    pub(crate) fn for_each<T: Send, U: Send>(
        &self,
        chains: Vec<T>,
        work: impl Fn(usize, T) -> U + Sync,
    ) -> Result<Vec<U>> {
        let work = |(index, chain)| work(index, chain);
        let useful =
            || std::thread::available_parallelism().map_or(1, usize::from).max(self.chains);
        Ok(
            match self
                .threads
                .map(|threads| if threads > self.chains { threads.min(useful()) } else { threads })
            {
                // A lone chain must run inside the pool too, or each gradient would wait to enter it.
                None => rayon::scope(|_| chains.into_par_iter().enumerate().map(work).collect()),
                Some(1) => chains.into_iter().enumerate().map(work).collect(),
                Some(threads) => rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .map_err(|error| {
                        Error::Settings(format!("{threads} threads could not be started: {error}"))
                    })?
                    .install(|| chains.into_par_iter().enumerate().map(work).collect()),
            },
        )
    }
}

impl Run {
    /// Every kept position, chain after chain.
    pub fn positions(&self) -> impl Iterator<Item = &[f64]> + Clone {
        self.chains.iter().flat_map(|chain| chain.positions.chunks_exact(self.width))
    }

    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.chains.iter().flat_map(|chain| &chain.transitions)
    }

    /// How many draws each chain kept.
    pub fn draws(&self) -> usize {
        self.chains[0].transitions.len()
    }

    /// How many draws were kept in all.
    pub fn len(&self) -> usize {
        self.chains.len() * self.draws()
    }
}
