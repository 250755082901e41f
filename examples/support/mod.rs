//! What the simulation studies share.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

pub const DATA_SETS: usize = 500;
pub const SEED: u64 = 1;

/// Makes up data and fits them, counting the fits that Lacuna refuses.
pub struct Study {
    rng: ChaCha8Rng,
    pub fits: usize,
    pub refused: usize,
}

impl Study {
    /// Each stream has random numbers of its own, so that changing one study leaves the rest alone.
    pub fn new(stream: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(SEED);
        rng.set_stream(stream as u64);
        Self { rng, fits: 0, refused: 0 }
    }

    pub fn normal(&mut self, mean: f64, sd: f64) -> f64 {
        mean + sd * self.rng.sample::<f64, _>(StandardNormal)
    }

    /// A column with one normal cell around each mean.
    pub fn around(&mut self, means: impl IntoIterator<Item = f64>, sd: f64) -> Vec<f64> {
        means.into_iter().map(|mean| self.normal(mean, sd)).collect()
    }

    pub fn happens(&mut self, log_odds: f64) -> bool {
        self.rng.random_bool(1.0 / (1.0 + (-log_odds).exp()))
    }

    /// Drops each cell at the log odds that its row is given.
    pub fn with_gaps<T: Clone>(
        &mut self,
        cells: &[T],
        log_odds: impl Fn(usize) -> f64,
    ) -> Vec<Option<T>> {
        let keep = |(row, cell): (usize, &T)| (!self.happens(log_odds(row))).then(|| cell.clone());
        cells.iter().enumerate().map(keep).collect()
    }

    /// Keeps the draws of a refused fit, since leaving out the hard data sets would flatter a method.
    pub fn fit<M: Model>(
        &mut self,
        sample: impl FnOnce(&Nuts) -> lacuna::Result<Fit<M>>,
    ) -> lacuna::Result<Fit<M>> {
        self.fits += 1;
        let nuts = Nuts::default().seed(self.rng.random()).chains(2).draws(500);
        sample(&nuts).or_else(|error| {
            self.refused += 1;
            error.fit().ok_or(error)
        })
    }
}

/// Of a share of the data sets.
pub fn monte_carlo_error(share: f64) -> f64 {
    (share * (1.0 - share) / DATA_SETS as f64).sqrt()
}
