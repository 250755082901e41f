//! Computes a few rows of an array that is otherwise computed whole, such as a matrix times a
//! vector. With thousands of draws, the whole would not fit in memory.

use std::sync::OnceLock;

use super::spec::{Axis, AxisId, NodeId, Op, Spec};
use super::{Dataset, Evaluator};
use crate::math::{Routine, RoutineCall, Shape};

/// For each node that is a sum into an array, the elements that go into each of its own.
pub struct Summands(Vec<OnceLock<Vec<(u32, u32)>>>);

impl Summands {
    pub fn new(spec: &Spec) -> Self {
        Self(spec.nodes.iter().map(|_| OnceLock::new()).collect())
    }

    /// `offsets` says where each goes in the node `sum`.
    pub fn of(
        &self,
        dataset: &Dataset,
        [sum, offsets]: [NodeId; 2],
        element: usize,
    ) -> impl Iterator<Item = usize> {
        let pairs = self.0[sum].get_or_init(|| {
            let space = dataset.spec.nodes[offsets].space;
            let targets = Evaluator::new(dataset, None).all(offsets, space).into_iter().zip(0..);
            let inside = targets.filter(|&(target, _)| target >= 0.0);
            let mut pairs = Vec::from_iter(inside.map(|(target, from)| (target as u32, from)));
            pairs.sort_unstable();
            pairs
        });
        let first = pairs.partition_point(|pair| (pair.0 as usize) < element);
        let own = pairs[first..].iter().take_while(move |pair| pair.0 as usize == element);
        own.map(|pair| pair.1 as usize)
    }
}

/// How the rows of a node follow from a few elements of one operand.
#[derive(Clone, Copy)]
pub enum Piecemeal {
    Sum { of: NodeId, offsets: NodeId },
    Along { of: NodeId, routine: Routine, axis: AxisId },
}

impl Spec {
    pub(crate) fn has_rows(&self, axes: &[AxisId]) -> bool {
        let spans = |grid| self.grid_axes(grid).iter().all(|axis| axes.contains(axis));
        axes.iter().any(|&axis| matches!(self.axes[axis], Axis::Rows(_)))
            || self.grids().any(|(_, grid)| spans(grid))
    }

    pub(crate) fn piecemeal(&self, id: NodeId) -> Option<Piecemeal> {
        match self.nodes[id].op {
            _ if !self.has_rows(self.spaces[self.nodes[id].space]) => None,
            Op::Scatter(&[of, offsets]) => Some(Piecemeal::Sum { of, offsets }),
            Op::Routine(routine @ (Routine::Largest | Routine::RunningSum), axis, &[of])
                if !self.has_rows(&[axis]) =>
            {
                Some(Piecemeal::Along { of, routine, axis })
            }
            _ => None,
        }
    }
}

impl Evaluator<'_> {
    /// `None` unless the evaluator has [`Summands`] and the node allows it.
    pub(super) fn piecemeal(&mut self, id: NodeId, elements: &[usize]) -> Option<Vec<f64>> {
        let (dataset, draws, summands) = (self.dataset(), self.draws(), self.summands?);
        let mut result = vec![0.0; elements.len() * draws];
        match dataset.spec.piecemeal(id)? {
            Piecemeal::Sum { of, offsets } => {
                let each = elements.iter().enumerate().flat_map(|(at, &element)| {
                    summands.of(dataset, [id, offsets], element).map(move |from| (at, from))
                });
                let (places, sources): (Vec<_>, Vec<_>) = each.unzip();
                for (at, values) in places.into_iter().zip(self.values(of, &sources).chunks(draws))
                {
                    let sums = result[at * draws..].iter_mut();
                    sums.zip(values).for_each(|(sum, value)| *sum += value);
                }
            }
            Piecemeal::Along { of, routine, axis } => {
                let shape = dataset.shape(dataset.spec.nodes[id].space, axis);
                let sources = Vec::from_iter(elements.iter().flat_map(|&at| shape.vector(at)));
                let operand = self.values(of, &sources);
                let mut all = vec![0.0; operand.len()];
                RoutineCall {
                    routine,
                    shape: Shape { size: shape.size, stride: draws },
                    operands: 1,
                    operand: &|_| &operand,
                    result: &mut all,
                }
                .perform();
                let vectors = elements.iter().zip(all.chunks(shape.size * draws));
                for (own, (&element, vector)) in result.chunks_mut(draws).zip(vectors) {
                    own.copy_from_slice(&vector[shape.index(element) * draws..][..draws]);
                }
            }
        }
        Some(result)
    }
}
