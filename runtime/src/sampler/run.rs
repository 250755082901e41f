//! What the sampler gives.

use serde::{Deserialize, Serialize};

use super::{Nuts, Transition};
use crate::math::Moments;

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The chains of one call to the sampler. There is one at least, and they have one length.
#[derive(Clone)]
pub struct Run {
    /// As they were given, with the seed resolved. The chains may be fewer, shorter or longer.
    pub settings: Nuts,
    pub seed: u64,
    /// How many numbers of a draw were sampled, and how many it has.
    pub dimension: usize,
    pub width: usize,
    pub chains: Vec<Chain>,
    /// The release of Lacuna and the instruction set that made it, which may not be those at hand.
    pub release: String,
    pub instruction_set: String,
    /// Why it stopped early, if it did.
    pub cut_short: Option<String>,
    /// Whether the draws are from a normal approximation, and not from the sampler.
    pub is_quap: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Chain {
    /// Among all the seed's chains.
    pub index: usize,
    /// One draw after another.
    #[serde(skip)]
    pub positions: Vec<f64>,
    /// How each was reached.
    pub transitions: Vec<Transition>,
    pub step_size: f64,
    /// How many iterations of warm-up it had.
    pub warmup: usize,
    /// Warm-up included.
    pub gradients: u64,
    /// Among the draws that were thinned away.
    pub unkept_divergences: usize,
    /// Of the unknowns that are only summarised, in each half of the chain.
    pub halves: Vec<Moments>,
}

impl Run {
    /// Of chains that were made here and now.
    pub fn new(
        settings: &Nuts,
        seed: u64,
        [dimension, width]: [usize; 2],
        chains: Vec<Chain>,
    ) -> Self {
        Self {
            settings: Nuts { control: Default::default(), ..settings.clone().seed(seed) },
            seed,
            dimension,
            width,
            chains,
            release: RELEASE.into(),
            instruction_set: settings.binding.instruction_set.to_string(),
            cut_short: None,
            is_quap: false,
        }
    }

    /// One chain of draws from a normal approximation.
    pub fn independent(seed: u64, width: usize, positions: Vec<f64>) -> Self {
        let transitions = vec![Transition::NONE; positions.len() / width];
        let settings = Nuts::default().chains(1).draws(transitions.len());
        let chain = Chain { positions, transitions, step_size: f64::NAN, ..Chain::default() };
        Self { is_quap: true, ..Self::new(&settings, seed, [0, width], vec![chain]) }
    }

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

    /// Whether other chains of its seed were left to other processes.
    pub fn is_part(&self) -> bool {
        self.settings.only_chains.as_ref().is_some_and(|only| only.len() < self.settings.chains)
    }
}
