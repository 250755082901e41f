//! The leapfrog integrator.
//!
//! The inverse metric is L Lᵀ, where L is diagonal over the first coordinates and a dense triangle
//! over the rest. Momenta are kept multiplied by Lᵀ. They are then standard normal, and kinetic
//! energy and the U-turn test need no metric.

use fearless_simd::Simd;
use nalgebra::DMatrix;

use super::Target;
use super::triangle::Triangle;
use crate::math::{Aligned, Lanes, Real, aligned_zeros, for_vectors};

/// Vectors are padded with zeros.
#[derive(Clone)]
pub struct Point {
    pub position: Aligned,
    pub gradient: Aligned,
    /// Lᵀ times the gradient, over the dense coordinates.
    force: Aligned,
    pub log_density: f64,
}

/// The matrix L.
#[derive(Clone)]
pub struct Whitening {
    pub scales: Aligned,
    pub dense: DMatrix<f64>,
}

pub struct Hamiltonian<'t> {
    pub target: &'t mut dyn Target,
    pub dimension: usize,
    pub gradients: u64,
    whitening: Whitening,
    lanes: usize,
    factor: Triangle,
    transpose: Triangle,
    velocity: Aligned,
}

impl Whitening {
    /// `diagonal` is a whole number of vectors, and may pass the dimension.
    pub fn identity(dimension: usize, diagonal: usize) -> Self {
        let mut scales = aligned_zeros(diagonal);
        scales[..diagonal.min(dimension)].fill(1.0);
        let dense = dimension.saturating_sub(diagonal);
        Self { scales, dense: DMatrix::identity(dense, dense) }
    }
}

impl<'t> Hamiltonian<'t> {
    pub fn new(
        target: &'t mut dyn Target,
        dimension: usize,
        whitening: Whitening,
        lanes: usize,
    ) -> Self {
        let [factor, transpose] = triangles(&whitening, lanes);
        let velocity = aligned_zeros(whitening.dense.nrows());
        Self { target, dimension, gradients: 0, whitening, lanes, factor, transpose, velocity }
    }

    pub fn whitening(&self) -> &Whitening {
        &self.whitening
    }

    /// A point from before this needs [`Self::find_force`] again.
    pub fn set_whitening(&mut self, whitening: Whitening) {
        [self.factor, self.transpose] = triangles(&whitening, self.lanes);
        self.whitening = whitening;
    }

    pub fn new_point(&self) -> Point {
        let (position, gradient) = (aligned_zeros(self.dimension), aligned_zeros(self.dimension));
        Point {
            position,
            gradient,
            force: aligned_zeros(self.velocity.len()),
            log_density: f64::NAN,
        }
    }

    #[inline(always)]
    pub fn evaluate(&mut self, point: &mut Point) {
        let Point { position, gradient, log_density, .. } = point;
        *log_density =
            self.target.evaluate(&position[..self.dimension], &mut gradient[..self.dimension]);
        self.gradients += 1;
    }

    #[inline(always)]
    pub fn find_force<S: Simd>(&self, simd: S, point: &mut Point) {
        self.transpose.multiply(
            simd,
            &point.gradient[self.whitening.scales.len()..],
            &mut point.force,
        );
    }

    /// One step from a point and its momentum to another. Returns the energy there.
    #[inline(always)]
    pub fn leapfrog<S: Simd>(
        &mut self,
        simd: S,
        step: f64,
        (from, old_momentum): (&Point, &[f64]),
        (to, momentum): (&mut Point, &mut [f64]),
    ) -> f64 {
        let (full, half) = (Lanes::splat(simd, step), Lanes::splat(simd, step / 2.0));
        let split = self.whitening.scales.len();
        let (momentum, dense_momentum) = momentum.split_at_mut(split);

        for_vectors!(simd, [scale in self.whitening.scales, x in from.position, g in from.gradient, p in old_momentum],
            [next_x in to.position, next_p in momentum] {
            let p = scale.mul(g).mul_add(half, p);
            p.store(next_p);
            scale.mul(p).mul_add(full, x).store(next_x);
        });
        for_vectors!(simd, [force in from.force, p in old_momentum[split..]], [next_p in dense_momentum] {
            force.mul_add(half, p).store(next_p);
        });
        self.factor.multiply(simd, dense_momentum, &mut self.velocity);
        for_vectors!(simd, [v in self.velocity, x in from.position[split..]], [next_x in to.position[split..]] {
            v.mul_add(full, x).store(next_x);
        });

        self.evaluate(to);
        self.find_force(simd, to);

        let mut squares = Lanes::splat(simd, 0.0);
        for_vectors!(simd, [scale in self.whitening.scales, g in to.gradient], [stored in momentum] {
            let p = scale.mul(g).mul_add(half, Lanes::load(simd, stored));
            p.store(stored);
            squares = p.mul_add(p, squares);
        });
        for_vectors!(simd, [force in to.force], [stored in dense_momentum] {
            let p = force.mul_add(half, Lanes::load(simd, stored));
            p.store(stored);
            squares = p.mul_add(p, squares);
        });
        squares.sum() / 2.0 - to.log_density
    }
}

fn triangles(whitening: &Whitening, lanes: usize) -> [Triangle; 2] {
    [Triangle::new(&whitening.dense, lanes), Triangle::new(&whitening.dense.transpose(), lanes)]
}
