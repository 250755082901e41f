//! The integrator: a leapfrog step, or two unequal ones whose errors nearly cancel.
//!
//! The inverse metric is W Wᵀ, for the [`Whitening`] W. Momenta are kept multiplied by Wᵀ. They are
//! then standard normal, and kinetic energy and the U-turn test need no metric.

use fearless_simd::Simd;

use super::Target;
use super::triangle::{STRANDS, Triangle};
use super::warp::Warps;
use super::whitening::Whitening;
use crate::math::{Aligned, Lanes, Real, aligned_zeros, for_vectors};

/// With this share of a two-stage step at each end, its energy error on a standard normal is least
/// near a step of 1.3 (Blanes, Casas and Sanz-Serna 2014).
const OUTER_KICK: f64 = 0.2;

/// Every vector here is padded with zeros to a whole number of vectors.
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
    pub warps: Warps,
    whitening: Whitening,
    lanes: usize,
    factor: Triangle,
    transpose: Triangle,
    /// The momentum, stretched along the directions, and the dense part of the velocity.
    stretched: Aligned,
    velocity: Aligned,
    /// Room for the state between two stages, if a step has two.
    midway: Option<Box<(Point, Aligned)>>,
}

impl<'t> Hamiltonian<'t> {
    pub fn new(
        target: Box<dyn Target + 't>,
        dimension: usize,
        whitening: Whitening,
        lanes: usize,
    ) -> Self {
        let [factor, transpose] = triangles(&whitening, lanes);
        let dense = whitening.dense.nrows().next_multiple_of(lanes.max(STRANDS));
        let (stretched, velocity) = (zeros(whitening.scales.len() + dense), zeros(dense));
        Self {
            target,
            dimension,
            gradients: 0,
            warps: Warps::default(),
            whitening,
            lanes,
            factor,
            transpose,
            stretched,
            velocity,
            midway: None,
        }
    }

    pub fn whitening(&self) -> &Whitening {
        &self.whitening
    }

    pub fn set_whitening(&mut self, whitening: Whitening) {
        [self.factor, self.transpose] = triangles(&whitening, self.lanes);
        self.whitening = whitening;
    }

    /// As long as a position or a momentum.
    pub fn new_vector(&self) -> Aligned {
        zeros(self.stretched.len())
    }

    pub fn new_point(&self) -> Point {
        let [position, gradient, force] = [(); 3].map(|()| self.new_vector());
        Point { position, gradient, force, log_density: f64::NAN, energy: f64::NAN }
    }

    #[inline(always)]
    pub fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.gradients += 1;
        let (position, gradient) = (&position[..self.dimension], &mut gradient[..self.dimension]);
        self.warps.log_density(position, gradient, |position, gradient| {
            self.target.evaluate(position, gradient)
        })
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

    pub fn has_two_stages(&self) -> bool {
        self.midway.is_some()
    }

    pub fn set_two_stages(&mut self, has_two: bool) {
        self.midway = has_two.then(|| Box::new((self.new_point(), self.new_vector())));
    }

    /// One step, which also finds the new point's energy.
    #[inline(always)]
    pub fn step<S: Simd>(
        &mut self,
        simd: S,
        step: f64,
        from: (&Point, &[f64]),
        to: (&mut Point, &mut [f64]),
    ) {
        let Some(mut midway) = self.midway.take() else {
            return self.leapfrog(simd, [step / 2.0, step, step / 2.0], from, to);
        };
        let (outer, inner) = (OUTER_KICK * step, (0.5 - OUTER_KICK) * step);
        self.leapfrog(simd, [outer, step / 2.0, inner], from, (&mut midway.0, &mut midway.1));
        self.leapfrog(simd, [inner, step / 2.0, outer], (&midway.0, &midway.1), to);
        self.midway = Some(midway);
    }

    /// Takes the times for which the momentum changes, then the position, then the momentum again.
    #[inline(always)]
    fn leapfrog<S: Simd>(
        &mut self,
        simd: S,
        [before, drift, after]: [f64; 3],
        (from, old_momentum): (&Point, &[f64]),
        (to, momentum): (&mut Point, &mut [f64]),
    ) {
        let (before, full, after) =
            (Lanes::splat(simd, before), Lanes::splat(simd, drift), Lanes::splat(simd, after));
        for_vectors!(simd, [force in from.force, p in old_momentum], [next_p in momentum] {
            force.mul_add(before, p).store(next_p);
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
            let p = force.mul_add(after, Lanes::load(simd, stored));
            p.store(stored);
            squares = p.mul_add(p, squares);
        });
        to.energy = squares.sum() / 2.0 - to.log_density;
    }
}

fn zeros(len: usize) -> Aligned {
    let mut zeros = aligned_zeros(len);
    zeros.truncate(len);
    zeros
}

fn triangles(whitening: &Whitening, lanes: usize) -> [Triangle; 2] {
    [Triangle::new(&whitening.dense, lanes), Triangle::new(&whitening.dense.transpose(), lanes)]
}
