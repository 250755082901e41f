//! How the sampler behaved.

use crate::sampler::{Ending, Run};

/// What happened while sampling, over all chains.
///
/// ```
#[doc = crate::doc_model!()]
/// let diagnostics = heights.sample(&Nuts::default().seed(1))?.diagnostics();
/// assert_eq!(diagnostics.divergences(), diagnostics.divergent_draws().len());
/// assert_eq!(diagnostics.depth_limits(), 0);
/// assert!(diagnostics.gradients() > 4000);
/// assert!(diagnostics.acceptance() > 0.7);
/// assert_eq!(diagnostics.step_sizes().len(), 4);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diagnostics {
    divergent_draws: Vec<usize>,
    depth_limits: usize,
    gradients: usize,
    acceptance: f64,
    step_sizes: Vec<f64>,
}

impl Diagnostics {
    pub(super) fn new(run: &Run) -> Self {
        let ending_in =
            |ending| run.transitions().zip(0..).filter(move |(t, _)| t.ending == ending);
        Self {
            divergent_draws: ending_in(Ending::Divergence).map(|(_, draw)| draw).collect(),
            depth_limits: ending_in(Ending::DepthLimit).count(),
            gradients: run.chains.iter().map(|chain| chain.gradients as usize).sum(),
            acceptance: run.transitions().map(|t| t.acceptance).sum::<f64>() / run.len() as f64,
            step_sizes: run.chains.iter().map(|chain| chain.step_size).collect(),
        }
    }

    /// How many kept draws came from a trajectory that diverged. Any at all can mean that part of
    /// the posterior was missed.
    pub fn divergences(&self) -> usize {
        self.divergent_draws.len()
    }

    /// Which they were, as indices into [`Draws::values`](crate::Draws::values).
    pub fn divergent_draws(&self) -> &[usize] {
        &self.divergent_draws
    }

    /// How many kept draws came from a trajectory that [`Nuts::max_depth`](crate::Nuts::max_depth)
    /// cut short. That wastes time, but causes no bias.
    pub fn depth_limits(&self) -> usize {
        self.depth_limits
    }

    /// How many gradients were evaluated, warm-up included.
    pub fn gradients(&self) -> usize {
        self.gradients
    }

    /// The mean acceptance rate of the kept draws' trajectories.
    pub fn acceptance(&self) -> f64 {
        self.acceptance
    }

    /// Each chain's step size after warm-up.
    pub fn step_sizes(&self) -> &[f64] {
        &self.step_sizes
    }
}
