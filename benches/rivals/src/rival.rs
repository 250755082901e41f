//! Runs nuts-rs on a Lacuna density.

use lacuna::prelude::*;
use nuts_rs::rand::{rngs::StdRng, RngExt, SeedableRng};
use nuts_rs::{Chain, CpuLogpFunc, CpuMath, CpuMathError, HasDims, LogpError, Settings};
use std::cell::Cell;
use std::collections::HashMap;
use std::time::Instant;

use crate::{least_ess, Outcome};

const CHAINS: u64 = 4;
const DRAWS: u64 = 1000;
/// A run that is stopped here is credited with as many effective draws as it would have kept.
const MOST_SECONDS: f64 = 60.0;
const START_ATTEMPTS: usize = 500;

struct Counted<'a, D>(D, &'a Cell<usize>);

#[derive(Debug, thiserror::Error)]
#[error("the log density is not finite")]
struct NotFinite;

impl LogpError for NotFinite {
    fn is_recoverable(&self) -> bool {
        true
    }
}

impl<D: LogDensity> HasDims for Counted<'_, D> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        [("unconstrained_parameter".into(), self.dim() as u64)].into()
    }
}

impl<D: LogDensity> CpuLogpFunc for Counted<'_, D> {
    type LogpError = NotFinite;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        self.0.dimension()
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, NotFinite> {
        self.1.update(|count| count + 1);
        Some(self.0.log_density(position, gradient)).filter(|x| x.is_finite()).ok_or(NotFinite)
    }

    fn expand_vector<R: ?Sized>(
        &mut self,
        _: &mut R,
        at: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(at.to_vec())
    }
}

/// Each chain starts at random within 1 of where the density suggests, as in nutpie.
pub fn run(settings: impl Settings, density: &impl LogDensity, seed: u64) -> Outcome {
    let (began, gradients, mut rng) = (Instant::now(), Cell::new(0), StdRng::seed_from_u64(seed));
    let chains = Vec::from_iter((0..CHAINS).map(|index| {
        let math = CpuMath::new(Counted(density.clone(), &gradients));
        let mut chain = settings.new_chain(index, math, &mut rng).unwrap();
        let mut start = vec![0.0; density.dimension()];
        let has_started = (0..START_ATTEMPTS).any(|_| {
            start.fill_with(|| rng.random_range(-1.0..1.0));
            density.start(&mut start);
            chain.set_position(&start).is_ok()
        });
        assert!(has_started);
        let draws = std::iter::repeat_with(|| chain.draw().unwrap())
            .take_while(|_| began.elapsed().as_secs_f64() < MOST_SECONDS);
        Vec::from_iter(
            draws.filter(|(_, step)| !step.tuning).take(DRAWS as usize).map(|draw| draw.0),
        )
    }));
    let seconds = began.elapsed().as_secs_f64();
    let coordinate = |at: usize| {
        let each = chains.iter().map(|chain| Vec::from_iter(chain.iter().map(|draw| draw[at])));
        Draws::from_chains(&Vec::from_iter(each)).unwrap()
    };
    let least_ess = if seconds < MOST_SECONDS {
        least_ess((0..density.dimension()).map(coordinate))
    } else {
        (CHAINS * DRAWS) as f64
    };
    Outcome { seconds, gradients: gradients.get(), least_ess }
}
