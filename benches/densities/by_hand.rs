//! What the hand-written densities share.
//!
//! They are what a careful programmer writes without vector instructions: one pass over rows kept
//! side by side, an analytic gradient, no allocation, and everything that does not change with the
//! row taken out of the loop.

use lacuna::prelude::*;
use std::sync::Arc;

/// An observed value, or the coordinate of a missing one.
#[derive(Clone, Copy)]
pub enum Cell {
    Observed(f64),
    Missing(usize),
}

impl Cell {
    /// Adds the name of each missing cell, whose coordinate is that name's place.
    pub fn column(name: &str, cells: &[Option<f64>], names: &mut Vec<String>) -> Vec<Self> {
        let cell = |(row, cell): (usize, &Option<f64>)| {
            cell.map(Self::Observed).unwrap_or_else(|| {
                names.push(format!("{name}[{row}]"));
                Self::Missing(names.len() - 1)
            })
        };
        cells.iter().enumerate().map(cell).collect()
    }

    pub fn value(self, position: &[f64]) -> f64 {
        match self {
            Self::Observed(value) => value,
            Self::Missing(coordinate) => position[coordinate],
        }
    }

    pub fn set_slope(self, gradient: &mut [f64], slope: f64) {
        if let Self::Missing(coordinate) = self {
            gradient[coordinate] = slope;
        }
    }
}

/// A model's rows, which compute its log density up to a constant.
pub trait Row: Sized + Send + Sync {
    const PARAMETERS: &[&str];
    fn log_density(rows: &[Self], position: &[f64], gradient: &mut [f64]) -> f64;
}

/// Missing cells come first in a position, as they do in a generated density's.
pub struct ByHand<R> {
    rows: Arc<[R]>,
    cell_names: Arc<[String]>,
    pub locals: usize,
}

impl<R> ByHand<R> {
    pub fn new(rows: impl Iterator<Item = R>, cell_names: Vec<String>) -> Self {
        Self { rows: rows.collect(), cell_names: cell_names.into(), locals: 0 }
    }
}

impl<R> Clone for ByHand<R> {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), cell_names: self.cell_names.clone(), ..*self }
    }
}

impl<R: Row> LogDensity for ByHand<R> {
    fn dimension(&self) -> usize {
        self.cell_names.len() + R::PARAMETERS.len()
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        R::log_density(&self.rows, position, gradient)
    }

    fn name(&self, coordinate: usize) -> String {
        self.cell_names
            .get(coordinate)
            .cloned()
            .unwrap_or_else(|| R::PARAMETERS[coordinate - self.cell_names.len()].into())
    }

    fn locals(&self) -> usize {
        self.locals
    }
}
