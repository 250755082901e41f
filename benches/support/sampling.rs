//! What the benchmarks of whole fits share.

use lacuna::prelude::*;

/// From the command line: a number of seeds, and the names of cases.
pub struct Choice {
    pub seeds: u64,
    names: Vec<String>,
}

impl Choice {
    pub fn from_arguments(seeds: u64) -> Self {
        let mut choice = Self { seeds, names: Vec::new() };
        for argument in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
            match argument.parse() {
                Ok(seeds) => choice.seeds = seeds,
                Err(_) => choice.names.push(argument),
            }
        }
        choice
    }

    pub fn has(&self, case: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| name == case)
    }
}

/// In bulk or tails. A flag has no tails, and `min` passes over their NaN.
pub fn least_ess(unknowns: impl Iterator<Item = Draws>) -> f64 {
    unknowns.flat_map(|draws| [draws.ess_bulk(), draws.ess_tail()]).fold(f64::INFINITY, f64::min)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    Draws::from_chains(&[Vec::from_iter(values)]).unwrap().quantile(0.5)
}
