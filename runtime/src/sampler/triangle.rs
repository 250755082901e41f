//! A triangular matrix, stored for multiplying on vector instructions.

use fearless_simd::Simd;
use nalgebra::DMatrix;
use std::ops::Range;

use crate::math::{Aligned, Lanes, Real, aligned_zeros};

/// Columns are taken this many at a time, into separate sums that do not wait for one another.
pub const STRANDS: usize = 4;

/// Bands of rows, each one vector high, without the columns in which a band is all zero.
pub struct Triangle {
    bands: Vec<Range<usize>>,
    entries: Aligned,
}

impl Triangle {
    pub fn new(matrix: &DMatrix<f64>, lanes: usize) -> Self {
        let size = matrix.nrows();
        let entry = |row: usize, column: usize| matrix.get((row, column)).copied().unwrap_or(0.0);
        let (mut bands, mut entries) = (Vec::new(), aligned_zeros(0));
        for top in (0..size).step_by(lanes) {
            let in_use = |&column: &usize| (top..top + lanes).any(|row| entry(row, column) != 0.0);
            let first = (0..size).find(in_use).unwrap_or(0);
            let last = (0..size).rfind(in_use).unwrap_or(0);
            let columns = first - first % STRANDS..(last + 1).next_multiple_of(STRANDS);
            for column in columns.clone() {
                (top..top + lanes).for_each(|row| entries.push(entry(row, column)));
            }
            bands.push(columns);
        }
        Self { bands, entries }
    }

    /// Both slices are padded to whole vectors, `x` with zeros.
    #[inline(always)]
    pub fn multiply<S: Simd>(&self, simd: S, x: &[f64], product: &mut [f64]) {
        let lanes = Lanes::<S>::LEN;
        let mut entries = &self.entries[..];
        for (columns, out) in self.bands.iter().zip(product.chunks_exact_mut(lanes)) {
            let band;
            (band, entries) = entries.split_at(columns.len() * lanes);
            let mut sums = [Lanes::splat(simd, 0.0); STRANDS];
            for (x, entries) in
                x[columns.clone()].chunks_exact(STRANDS).zip(band.chunks_exact(STRANDS * lanes))
            {
                for strand in 0..STRANDS {
                    let column = Lanes::load(simd, &entries[strand * lanes..]);
                    sums[strand] = column.mul_add(Lanes::splat(simd, x[strand]), sums[strand]);
                }
            }
            sums[0].add(sums[1]).add(sums[2].add(sums[3])).store(out);
        }
    }
}
