//! Settings for the calls that draw at random without the sampler.

use crate::sampler::{bytes_in_words, short_of};
use crate::{Error, Result};

const MAX_DRAWS: usize = 100_000_000;

/// Settings for predictions, simulations and `quap`. Each of those calls has a twin, whose name
/// ends in `_with`, that takes them.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.sample(&Nuts::default().seed(1))?;
/// let few = Simulation::default().draws(50).seed(7);
/// assert_eq!(fit.posterior_predictive_with(Heights::height, &few)?.len(), 50);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Simulation {
    pub(super) seed: Option<u64>,
    draws: Option<usize>,
    pub(super) has_new_groups: bool,
}

impl Simulation {
    /// Chooses the random numbers. Without it a call is still repeatable, and its noise is
    /// independent of that for other data. With one seed, two tables of one shape share their noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// How many draws to make. From a fit they are evenly spaced, and no more than it has.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws: Some(draws), ..self }
    }

    /// Lets a prediction have labels that the fit has not seen. Each gets effects of its own,
    /// drawn from their distribution.
    pub fn new_groups(self) -> Self {
        Self { has_new_groups: true, ..self }
    }

    pub(super) fn draws_or(&self, default: usize) -> Result<usize> {
        match self.draws.unwrap_or(default) {
            draws @ 1..=MAX_DRAWS => Ok(draws),
            draws => Err(Error::Settings(format!(
                "`draws` must be from 1 to {MAX_DRAWS}, but is {draws}"
            ))),
        }
    }

    /// Unless one was given, it follows from all of these.
    pub(super) fn seed_from(&self, parts: impl IntoIterator<Item = u64>) -> u64 {
        let mixed = |so_far: u64, part: u64| {
            (so_far.rotate_left(29) ^ part).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        self.seed.unwrap_or_else(|| parts.into_iter().fold(0, mixed))
    }
}

/// Refuses draws that would not fit in memory.
pub fn check_room(draws: usize, each: usize) -> Result<()> {
    let bytes = draws as f64 * each as f64 * size_of::<f64>() as f64;
    short_of(bytes).map_or(Ok(()), |spare| {
        Err(Error::Settings(format!(
            "{draws} draws of {each} numbers need {} of memory, and only {} can be had; ask for \
             fewer with `Simulation::default().draws(..)`",
            bytes_in_words(bytes),
            bytes_in_words(spare),
        )))
    })
}
