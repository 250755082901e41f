//! The latest draws of warm-up, with their gradients.

use serde::{Deserialize, Serialize};

use super::hamiltonian::Point;
use crate::math::Moments;

/// Bounds the memory, with [`MIN_ROOM`].
const MAX_NUMBERS: usize = 1 << 23;
const MIN_ROOM: usize = 24;

#[derive(Clone, Serialize, Deserialize)]
pub struct Window {
    pub dimension: usize,
    /// One after another, the oldest first.
    pub positions: Vec<f64>,
    pub gradients: Vec<f64>,
}

impl Window {
    pub(super) fn new(dimension: usize) -> Self {
        Self { dimension, positions: Vec::new(), gradients: Vec::new() }
    }

    /// How many draws it should hold at most.
    pub(super) fn room(&self) -> usize {
        (MAX_NUMBERS / self.dimension).max(MIN_ROOM)
    }

    pub(super) fn len(&self) -> usize {
        self.positions.len() / self.dimension
    }

    pub(super) fn last(&self) -> &[f64] {
        &self.positions[self.positions.len() - self.dimension..]
    }

    pub(super) fn add(&mut self, point: &Point) {
        self.positions.extend_from_slice(&point.position[..self.dimension]);
        self.gradients.extend_from_slice(&point.gradient[..self.dimension]);
    }

    pub(super) fn keep_last(&mut self, count: usize) {
        let dropped = self.len().saturating_sub(count) * self.dimension;
        self.positions.drain(..dropped);
        self.gradients.drain(..dropped);
    }

    /// One coordinate's positions and gradients.
    pub fn column(&self, coordinate: usize) -> [Vec<f64>; 2] {
        [&self.positions, &self.gradients]
            .map(|all| all[coordinate..].iter().copied().step_by(self.dimension).collect())
    }

    pub(super) fn column_mut(
        &mut self,
        coordinate: usize,
    ) -> impl Iterator<Item = (&mut f64, &mut f64)> {
        self.positions[coordinate..]
            .iter_mut()
            .zip(&mut self.gradients[coordinate..])
            .step_by(self.dimension)
    }

    /// Of the positions and of the gradients.
    pub(super) fn moments(&self) -> [Moments; 2] {
        [&self.positions, &self.gradients].map(|all| {
            let mut moments = Moments::new(self.dimension);
            all.chunks_exact(self.dimension).for_each(|each| moments.add(each));
            moments
        })
    }
}
