//! How the sampler behaved.

use crate::math::{mean, variance};
use crate::sampler::{Chain, Ending, Run};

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
/// assert!(diagnostics.warmups()[0] < 1000 && diagnostics.ebfmi()[0] > 0.3);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diagnostics {
    divergent_draws: Vec<usize>,
    depth_limits: usize,
    gradients: usize,
    acceptance: f64,
    step_sizes: Vec<f64>,
    warmups: Vec<usize>,
    energy_fractions: Vec<f64>,
}

impl Diagnostics {
    pub(super) fn new(run: &Run) -> Self {
        let ending_in =
            |ending| run.transitions().zip(0..).filter(move |(t, _)| t.ending == ending);
        Self {
            divergent_draws: ending_in(Ending::Divergence).map(|(_, draw)| draw).collect(),
            depth_limits: ending_in(Ending::DepthLimit).count(),
            gradients: run
                .chains
                .iter()
                .map(|chain| chain.gradients as usize)
                .fold(0, usize::saturating_add),
            acceptance: run.transitions().map(|t| t.acceptance).sum::<f64>() / run.len() as f64,
            step_sizes: run.chains.iter().map(|chain| chain.step_size).collect(),
            warmups: run.chains.iter().map(|chain| chain.warmup).collect(),
            energy_fractions: run.chains.iter().map(energy_fraction).collect(),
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

    /// How many iterations of warm-up each chain had.
    pub fn warmups(&self) -> &[usize] {
        &self.warmups
    }

    /// Each chain's E-BFMI (Betancourt 2016, arXiv 1604.00695): how far a new momentum moves the
    /// energy, against how far it ranges. Under 0.3, the chain reaches the tails slowly.
    pub fn ebfmi(&self) -> &[f64] {
        &self.energy_fractions
    }
}

fn energy_fraction(chain: &Chain) -> f64 {
    let energies = Vec::from_iter(chain.transitions.iter().map(|transition| transition.energy));
    let moves =
        Vec::from_iter(energies.array_windows().map(|[before, after]| (after - before).powi(2)));
    mean(&moves) / variance(&energies)
}
