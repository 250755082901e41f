//! The leapfrog integrator.
//!
//! The inverse metric is W Wᵀ, for the [`Whitening`] W. Momenta are kept multiplied by Wᵀ. They are
//! then standard normal, and kinetic energy and the U-turn test need no metric.

use fearless_simd::Simd;

use super::Target;
use super::triangle::Triangle;
use super::whitening::Whitening;
use crate::math::{Aligned, Lanes, Real, aligned_zeros, for_vectors};

/// Every vector here is padded with zeros to a whole number of the widest vectors.
#[derive(Clone)]
pub struct Point {
    pub position: Aligned,
    pub gradient: Aligned,
    /// Wᵀ times the gradient.
    force: Aligned,
    pub log_density: f64,
    /// With the momentum that it has in the trajectory.
    pub energy: f64,
}

pub struct Hamiltonian<'t> {
    pub target: Box<dyn Target + 't>,
    pub dimension: usize,
    pub gradients: u64,
    whitening: Whitening,
    lanes: usize,
    factor: Triangle,
    transpose: Triangle,
    /// The momentum, stretched along the directions, and the dense part of the velocity.
    stretched: Aligned,
    velocity: Aligned,
}

impl<'t> Hamiltonian<'t> {
    pub fn new(
        target: Box<dyn Target + 't>,
        dimension: usize,
        whitening: Whitening,
        lanes: usize,
    ) -> Self {
        let [factor, transpose] = triangles(&whitening, lanes);
        let (stretched, velocity) =
            (aligned_zeros(dimension), aligned_zeros(whitening.dense.nrows()));
        Self {
            target,
            dimension,
            gradients: 0,
            whitening,
            lanes,
            factor,
            transpose,
            stretched,
            velocity,
        }
    }

    pub fn whitening(&self) -> &Whitening {
        &self.whitening
    }

    pub fn set_whitening(&mut self, whitening: Whitening) {
        [self.factor, self.transpose] = triangles(&whitening, self.lanes);
        self.whitening = whitening;
    }

    pub fn new_point(&self) -> Point {
        let [position, gradient, force] = [(); 3].map(|()| aligned_zeros(self.dimension));
        Point { position, gradient, force, log_density: f64::NAN, energy: f64::NAN }
    }

    #[inline(always)]
    pub fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.gradients += 1;
        self.target.evaluate(&position[..self.dimension], &mut gradient[..self.dimension])
    }

    /// Fills in the log density and gradient at the point's position.
    #[inline(always)]
    pub fn evaluate(&mut self, point: &mut Point) {
        point.log_density = self.log_density(&point.position, &mut point.gradient);
    }

    #[inline(always)]
    pub fn find_force<S: Simd>(&self, simd: S, point: &mut Point) {
        let split = self.whitening.scales.len();
        for_vectors!(simd, [scale in self.whitening.scales, g in point.gradient], [force in point.force] {
            scale.mul(g).store(force);
        });
        self.transpose.multiply(simd, &point.gradient[split..], &mut point.force[split..]);
        self.whitening.stretch(simd, &mut point.force);
    }

    /// One step, which also finds the new point's energy.
    #[inline(always)]
    pub fn leapfrog<S: Simd>(
        &mut self,
        simd: S,
        step: f64,
        (from, old_momentum): (&Point, &[f64]),
        (to, momentum): (&mut Point, &mut [f64]),
    ) {
        let (full, half) = (Lanes::splat(simd, step), Lanes::splat(simd, step / 2.0));
        for_vectors!(simd, [force in from.force, p in old_momentum], [next_p in momentum] {
            force.mul_add(half, p).store(next_p);
        });
        let (split, mut pace) = (self.whitening.scales.len(), &*momentum);
        if !self.whitening.directions.is_empty() {
            self.stretched.copy_from_slice(momentum);
            self.whitening.stretch(simd, &mut self.stretched);
            pace = &self.stretched;
        }
        for_vectors!(simd, [scale in self.whitening.scales, x in from.position, p in pace], [next_x in to.position] {
            scale.mul(p).mul_add(full, x).store(next_x);
        });
        self.factor.multiply(simd, &pace[split..], &mut self.velocity);
        for_vectors!(simd, [v in self.velocity, x in from.position[split..]], [next_x in to.position[split..]] {
            v.mul_add(full, x).store(next_x);
        });

        self.evaluate(to);
        self.find_force(simd, to);

        let mut squares = Lanes::splat(simd, 0.0);
        for_vectors!(simd, [force in to.force], [stored in momentum] {
            let p = force.mul_add(half, Lanes::load(simd, stored));
            p.store(stored);
            squares = p.mul_add(p, squares);
        });
        to.energy = squares.sum() / 2.0 - to.log_density;
    }
}

fn triangles(whitening: &Whitening, lanes: usize) -> [Triangle; 2] {
    [Triangle::new(&whitening.dense, lanes), Triangle::new(&whitening.dense.transpose(), lanes)]
}
