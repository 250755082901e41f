//! The linear map from standard normals to the posterior's shape.

use fearless_simd::Simd;
use nalgebra::{DMatrix, DVector};

use crate::math::{Aligned, Lanes, Real, aligned_zeros, for_vectors};

/// Stretches along a few directions, then multiplies by a base that is diagonal over the first
/// coordinates and a dense lower triangle over the rest.
#[derive(Clone)]
pub struct Whitening {
    /// A whole number of vectors, in which any padding is 0.
    pub scales: Aligned,
    pub dense: DMatrix<f64>,
    /// Its rows that stay diagonal.
    pub uncoupled: Vec<usize>,
    /// Orthonormal, each with its factor.
    pub directions: Vec<(Aligned, f64)>,
}

impl Whitening {
    pub fn identity(dimension: usize, diagonal: usize) -> Self {
        let mut scales = aligned_zeros(diagonal);
        scales[..diagonal.min(dimension)].fill(1.0);
        let dense = dimension.saturating_sub(diagonal);
        Self {
            scales,
            dense: DMatrix::identity(dense, dense),
            uncoupled: Vec::new(),
            directions: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn stretch<S: Simd>(&self, simd: S, vector: &mut [f64]) {
        for (direction, factor) in &self.directions {
            // Two sums, which need not wait for each other.
            let mut sums = [Lanes::splat(simd, 0.0); 2];
            for_vectors!(simd, [x in vector, along in direction], [] {
                sums = [sums[1], along.mul_add(x, sums[0])];
            });
            let added = Lanes::splat(simd, (factor - 1.0) * sums[0].add(sums[1]).sum());
            for_vectors!(simd, [along in direction[..vector.len()]], [stored in vector] {
                along.mul_add(added, Lanes::load(simd, stored)).store(stored);
            });
        }
    }

    fn by_parts(
        &self,
        x: &[f64],
        diagonal: fn(f64, f64) -> f64,
        dense: impl Fn(DVector<f64>) -> DVector<f64>,
    ) -> DVector<f64> {
        let (first, rest) = x.split_at(x.len() - self.dense.nrows());
        let (first, rest) =
            (first.iter().zip(self.scales.iter()), dense(DVector::from_row_slice(rest)));
        DVector::from_iterator(
            x.len(),
            first.map(|(&x, &scale)| diagonal(x, scale)).chain(rest.iter().copied()),
        )
    }

    /// The base times a vector without padding.
    pub fn base(&self, x: &[f64]) -> DVector<f64> {
        self.by_parts(x, |x, scale| x * scale, |rest| &self.dense * rest)
    }

    pub fn base_transposed(&self, x: &[f64]) -> DVector<f64> {
        self.by_parts(x, |x, scale| x * scale, |rest| self.dense.tr_mul(&rest))
    }

    pub fn base_inverse_transposed(&self, x: &[f64]) -> DVector<f64> {
        self.by_parts(
            x,
            |x, scale| x / scale,
            |rest| self.dense.tr_solve_lower_triangular_unchecked(&rest),
        )
    }
}
