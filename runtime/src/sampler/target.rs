//! What the sampler needs of a density, and what more a model can offer it.

use rand::rngs::ChaCha8Rng;
use std::collections::HashMap;

use super::Window;
use crate::density::LogDensity;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Shape {
    /// Of a position, and of a stored draw, which starts with one.
    pub dimension: usize,
    pub width: usize,
    /// See [`LogDensity::locals`].
    pub locals: usize,
    /// How many of the first coordinates are missing cells.
    pub cells: usize,
    /// Whether the unknowns' correlations change with a covariance that is itself unknown.
    pub is_curved: bool,
}

/// One chain's own. As a trait object it lets the sampler be compiled once, here, and not again in
/// each user's crate.
pub trait Target: Send {
    fn evaluate(&mut self, position: &[f64], gradient: &mut [f64]) -> f64;

    /// See [`LogDensity::start`].
    fn place(&self, position: &mut [f64]);

    /// Moves a position to where these unknowns have these values.
    fn set(&self, position: &mut [f64], values: &[(&str, f64)]) -> Result<()>;

    /// Changes to better coordinates, if there are any, and rewrites the window's positions in them.
    /// Gives the size of the change, from 0 to 1.
    fn recentre(&mut self, _window: &mut Window) -> f64 {
        0.0
    }

    /// Looks for modes to jump to from about here, given how far each coordinate can move alone.
    fn survey(&mut self, _position: &[f64], _scales: &[f64]) {}

    /// A move that leaves the posterior unchanged. Says whether it went anywhere.
    fn jump(&mut self, _position: &mut [f64], _rng: &mut ChaCha8Rng) -> bool {
        false
    }

    /// How many gradients those two have taken.
    fn own_gradients(&self) -> u64 {
        0
    }

    /// All that it has learned and counted, for a checkpoint.
    fn state(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Gives `None` if that is no state of this target.
    fn restore(&mut self, _state: &[u8]) -> Option<()> {
        Some(())
    }

    /// Turns stored positions into draws.
    fn finish(&mut self, _draws: &mut [f64], _rng: &mut ChaCha8Rng) {}
}

impl<D: LogDensity> Target for D {
    fn evaluate(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.log_density(position, gradient)
    }

    fn place(&self, position: &mut [f64]) {
        self.start(position);
    }

    fn set(&self, position: &mut [f64], values: &[(&str, f64)]) -> Result<()> {
        let places: HashMap<String, usize> =
            (0..position.len()).map(|at| (self.name(at), at)).collect();
        values.iter().try_for_each(|&(name, value)| {
            position[*places.get(name).ok_or_else(|| no_such_start(name))?] = value;
            Ok(())
        })
    }
}

pub fn no_such_start(name: &str) -> Error {
    Error::Settings(format!(
        "`{name}` has a starting value, but is no unknown; name it as the summary does"
    ))
}
