//! The No-U-Turn sampler: runs chains in parallel on any [`LogDensity`](crate::LogDensity).

mod chain;
mod hamiltonian;
mod learn_metric;
mod progress;
mod settings;
mod start;
mod step_size;
mod target;
#[cfg(test)]
mod tests;
mod trajectory;
mod triangle;
mod windows;

use rayon::prelude::*;

use crate::{Error, Result};
pub use chain::Chain;
use progress::Progress;
pub use settings::{Metric, Nuts};
pub use target::{Shape, Target};
pub use trajectory::{Ending, Transition};

/// The chains of one call to the sampler.
#[derive(Clone)]
pub struct Run {
    pub settings: Nuts,
    pub seed: u64,
    /// How many numbers of a draw were sampled, and how many it has.
    pub dimension: usize,
    pub width: usize,
    pub chains: Vec<Chain>,
}

/// `target` makes one for each chain.
pub fn run<'t>(
    settings: &Nuts,
    shape: Shape,
    target: impl Fn() -> Box<dyn Target + 't>,
) -> Result<Run> {
    settings.check(shape.dimension, shape.width)?;
    run_targets(settings, (0..settings.chains).map(|_| target()).collect(), shape)
}

fn run_targets(settings: &Nuts, targets: Vec<Box<dyn Target + '_>>, shape: Shape) -> Result<Run> {
    let Shape { dimension, width, locals } = shape;
    let seed = settings.seed.unwrap_or_else(|| rand::random::<u32>().into());
    let progress = Progress::on_stderr(settings.chains * (settings.warmup + settings.draws));
    let job = chain::Job {
        settings,
        seed,
        dimension,
        width,
        diagonal: settings.diagonal_len(dimension, locals),
        progress: &progress,
    };
    // Every chain runs to its end, so that which error is reported does not depend on timing.
    let chains = settings.for_each(targets, |index, mut target| job.run(index, &mut *target))?;
    Ok(Run {
        settings: settings.clone(),
        seed,
        dimension,
        width,
        chains: chains.into_iter().collect::<Result<_>>()?,
    })
}

impl Nuts {
    /// Does some work for each chain, on as many threads as were asked for.
    pub(crate) fn for_each<T: Send, U: Send>(
        &self,
        chains: Vec<T>,
        work: impl Fn(usize, T) -> U + Sync,
    ) -> Result<Vec<U>> {
        let work = |(index, chain)| work(index, chain);
        Ok(match self.threads.map(|threads| threads.min(self.chains)) {
            None => chains.into_par_iter().enumerate().map(work).collect(),
            Some(1) => chains.into_iter().enumerate().map(work).collect(),
            Some(threads) => rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .map_err(|error| {
                    Error::Settings(format!("{threads} threads could not be started: {error}"))
                })?
                .install(|| chains.into_par_iter().enumerate().map(work).collect()),
        })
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

    /// How many draws were kept in all.
    pub fn len(&self) -> usize {
        self.settings.chains * self.settings.draws
    }
}
