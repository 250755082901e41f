//! The normal density of the seen part of each of many vectors, which lie side by side. The macro's
//! `graph::op` says what the routines take. Like vectors share a factor, and are worked on together.

use std::f64::consts::TAU;
use std::ops::Range;

use super::routines::add_multiple;
use super::{Routine, Shape, cholesky, dot};

/// A product of this many sds cannot overflow in any sensible units, and takes one logarithm.
const FACTORS: usize = 8;

/// The covariance among some places of one of the matrices, and its Cholesky factor.
struct Block<'a> {
    matrices: &'a [f64],
    count: usize,
    size: usize,
    places: Vec<usize>,
    entries: Vec<f64>,
    factor: Vec<f64>,
}

impl Block<'_> {
    /// Where an entry of the block lies among the matrices.
    #[inline(always)]
    fn offset(&self, which: usize, row: usize, column: usize) -> usize {
        (self.places[row] * self.size + self.places[column]) * self.count + which
    }

    #[inline(always)]
    fn choose(&mut self, which: usize, is_seen: impl Fn(usize) -> bool) {
        self.places.clear();
        self.places.extend((0..self.size).filter(|&place| is_seen(place)));
        let len = self.places.len();
        for row in 0..len {
            for column in 0..=row {
                self.entries[row * len + column] = self.matrices[self.offset(which, row, column)];
            }
        }
        cholesky(&self.entries[..len * len], len, &mut self.factor[..len * len]);
    }

    /// NaN unless it is positive definite.
    #[inline(always)]
    fn ln_root_determinant(&self) -> f64 {
        let (len, mut total) = (self.places.len(), 0.0);
        for first in (0..len).step_by(FACTORS) {
            total += (first..len.min(first + FACTORS))
                .map(|at| self.factor[at * len + at])
                .product::<f64>()
                .ln();
        }
        total
    }

    /// Multiplies some of the columns of an array by the inverse, in place.
    #[inline(always)]
    fn divide(&self, array: &mut [f64], stride: usize, columns: Range<usize>) {
        let (len, row) = (self.places.len(), |at: usize| {
            self.places[at] * stride + columns.start..self.places[at] * stride + columns.end
        });
        for is_transposed in [false, true] {
            for step in 0..len {
                let i = if is_transposed { len - 1 - step } else { step };
                for j in if is_transposed { i + 1..len } else { 0..i } {
                    let [own, other] =
                        array.get_disjoint_mut([row(i), row(j)]).expect("rows are apart");
                    add_multiple(own, -self.factor[i.max(j) * len + i.min(j)], other);
                }
                let reciprocal = self.factor[i * len + i].recip();
                array[row(i)].iter_mut().for_each(|x| *x *= reciprocal);
            }
        }
    }
}

#[inline(always)]
pub fn perform<'a>(
    routine: Routine,
    Shape { size, stride }: Shape,
    operand: &dyn Fn(usize) -> &'a [f64],
    result: &mut [f64],
) {
    let (matrices, own, whiches, starts, seen) =
        (operand(0), operand(1), operand(2), operand(3), operand(4));
    let square = || vec![0.0; size * size];
    let mut block = Block {
        matrices,
        count: matrices.len() / (size * size).max(1),
        size,
        places: Vec::with_capacity(size),
        entries: square(),
        factor: square(),
    };
    let (mut first, mut whole, mut scratch) = (0, 0.0, Vec::new());
    result.fill(0.0);
    while first < stride && size > 0 {
        let end = (first + 1..stride).find(|&vector| starts[vector] != 0.0).unwrap_or(stride);
        let (which, row) =
            (whiches[first] as usize, |place: usize| place * stride + first..place * stride + end);
        // The blocks that are seen may be valid where the whole is not.
        if matches!(routine, Routine::Marginal)
            && (first == 0 || whiches[first - 1] != whiches[first])
        {
            block.choose(which, |_| true);
            whole = 0.0 * block.ln_root_determinant();
        }
        block.choose(which, |place| seen[place * stride + first] != 0.0);
        match routine {
            Routine::Precision => {
                block
                    .places
                    .iter()
                    .for_each(|&place| result[row(place)].copy_from_slice(&own[row(place)]));
                block.divide(result, stride, first..end);
            }
            Routine::Marginal => {
                let (totals, precise) = (&mut result[first..end], operand(5));
                totals.fill(
                    whole
                        - block.ln_root_determinant()
                        - 0.5 * TAU.ln() * block.places.len() as f64,
                );
                for &place in &block.places {
                    let products = own[row(place)].iter().zip(&precise[row(place)]);
                    totals
                        .iter_mut()
                        .zip(products)
                        .for_each(|(total, (x, y))| *total -= 0.5 * x * y);
                }
            }
            _ => {
                let (adjoint, precise) = (&own[first..end], operand(5));
                scratch.clear();
                scratch.resize(size * size + end - first, 0.0);
                let (inverse, weighted) = scratch.split_at_mut(size * size);
                inverse.iter_mut().step_by(size + 1).for_each(|one| *one = 1.0);
                block.divide(inverse, size, 0..size);
                let total = adjoint.iter().sum::<f64>();
                for (i, &place) in block.places.iter().enumerate() {
                    let products = adjoint.iter().zip(&precise[row(place)]);
                    weighted.iter_mut().zip(products).for_each(|(slot, (a, x))| *slot = a * x);
                    for (j, &other) in block.places[..=i].iter().enumerate() {
                        // Only the lower half is read, so an entry there counts for its mirror too.
                        let slope = dot(weighted, &precise[row(other)])
                            - total * inverse[place * size + other];
                        result[block.offset(which, i, j)] +=
                            if i == j { 0.5 * slope } else { slope };
                    }
                }
            }
        }
        first = end;
    }
}
