//! What the sampler needs of a density, and what more a model can offer it.

use rand::rngs::ChaCha8Rng;

use crate::density::LogDensity;

#[derive(Clone, Copy)]
pub struct Shape {
    /// Of a position, and of a stored draw, which starts with one.
    pub dimension: usize,
    pub width: usize,
    /// See [`LogDensity::locals`].
    pub locals: usize,
}

/// One chain's own. As a trait object it lets the sampler be compiled once, here, and not again in
/// each user's crate.
pub trait Target: Send {
    fn evaluate(&mut self, position: &[f64], gradient: &mut [f64]) -> f64;

    /// See [`LogDensity::start`].
    fn place(&self, position: &mut [f64]);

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
}
