//! The No-U-Turn sampler: runs chains in parallel on any [`LogDensity`](crate::LogDensity).

mod chain;
mod checkpoint;
mod control;
mod curvature;
mod directions;
mod expression;
mod hamiltonian;
mod learn_metric;
mod learning;
mod memory;
mod progress;
mod refiner;
mod run;
mod sampling;
mod settings;
mod start;
mod step_size;
mod target;
mod task;
#[cfg(test)]
mod tests;
mod trajectory;
mod triangle;
mod warm_up;
mod warp;
mod watch;
mod whitening;
mod window;

use rayon::prelude::*;

use crate::{Error, Result};
pub use control::fault_in_numbers;
pub use memory::{bytes_in_words, short_of};
use progress::Progress;
pub use run::{Chain, RELEASE, Run};
pub use sampling::Sampling;
pub use settings::{Metric, Nuts};
pub use target::{Shape, Target, no_such_start};
pub use task::{Selection, Task};
pub use trajectory::{Ending, Transition};
pub use window::Window;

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
