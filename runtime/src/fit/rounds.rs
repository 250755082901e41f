//! Samples in rounds, until the ESS that was asked for is reached.

use rayon::prelude::*;

use super::{Draws, Ranker};
use crate::Result;
use crate::error::caught;
use crate::sampler::{Nuts, Run, Sampling, Target, Task};

/// A round aims this far past the need, so that it is usually the last.
const MARGIN: f64 = 1.15;
/// A small ESS is a rough one, so no round multiplies the draws by more than this.
const MAX_GROWTH: f64 = 4.0;

pub fn sample<'t>(
    nuts: &'t Nuts,
    task: Task<'t>,
    target: &dyn Fn() -> Box<dyn Target + 't>,
) -> Result<Run> {
    let mut sampling = caught(|| Sampling::new(nuts, task, target))?;
    let most = nuts.max_draws / nuts.thin;
    while let Some(wanted) = nuts.until_ess
        && sampling.run.cut_short.is_none()
        && let (draws, least) = (sampling.run.draws(), least_ess(&sampling.run))
        && least < wanted as f64
        && draws < most
    {
        let total = draws as f64 * (MARGIN * wanted as f64 / least).min(MAX_GROWTH);
        sampling.extend((total.ceil() as usize).next_multiple_of(2).min(most))?;
    }
    Ok(sampling.run)
}

/// Of bulk and tails, over every unknown. One that is drawn afterwards has none if it is constant.
fn least_ess(run: &Run) -> f64 {
    let draws = |at: usize| {
        Draws::new(run.positions().map(|position| position[at]).collect(), run.chains.len(), None)
    };
    let ranker = Ranker::new(&draws(0));
    let ess = |at: usize| {
        let found = ranker.assess(&draws(at));
        let undefined = if at < run.dimension || run.draws() < 4 { 0.0 } else { f64::INFINITY };
        Some(found.ess_bulk.min(found.ess_tail)).filter(|ess| !ess.is_nan()).unwrap_or(undefined)
    };
    (0..run.width).into_par_iter().map(ess).reduce(|| f64::INFINITY, f64::min)
}
