//! Finds the few directions in which the local unknowns move together, or with the global ones.
//!
//! Draws are too few to show a direction among thousands of coordinates. The curvature at their
//! mean shows it exactly, as in arXiv 2603.02437, and Lanczos's method needs only products with
//! that: a gradient each. The draws then say how far to stretch, and whether it is worth the time.

use nalgebra::{DMatrix, DVector};
use rand::rngs::ChaCha8Rng;

use super::Window;
use super::curvature::Curvature;
use super::hamiltonian::Hamiltonian;
use super::learn_metric::{MAX_EIGEN_ITERATIONS, rescaling};
use super::whitening::Whitening;
use crate::math::{Aligned, aligned_zeros, dot, variance};
use crate::random::normal;

const PRODUCTS: usize = 32;
const MAX_DIRECTIONS: usize = 8;
const EXHAUSTED: f64 = 1e-12;
/// A direction that is nearer than this to its right scale gains less than it costs.
const LEAST_FACTOR: f64 = 1.3;

/// For a whitening that has none yet.
pub fn find(
    hamiltonian: &mut Hamiltonian,
    base: &Whitening,
    (window, centre): (&Window, &[f64]),
    rng: &mut ChaCha8Rng,
) -> Vec<(Aligned, f64)> {
    let Some((basis, curvature)) = krylov(hamiltonian, base, centre, rng) else {
        return Vec::new();
    };
    let Some(eigen) = curvature.try_symmetric_eigen(f64::EPSILON, MAX_EIGEN_ITERATIONS) else {
        return Vec::new();
    };
    let judge = |at: usize| {
        // A curvature below 0 marks a wide direction too.
        let predicted = eigen.eigenvalues[at].max(0.0).sqrt().recip();
        if predicted.max(predicted.recip()) < LEAST_FACTOR {
            return None;
        }
        let direction = &basis * eigen.eigenvectors.column(at);
        let spread = |all: &[f64], along: DVector<f64>| {
            variance(&Vec::from_iter(
                all.chunks_exact(window.dimension).map(|each| dot(each, along.as_slice())),
            ))
        };
        let factor = rescaling(
            spread(&window.positions, base.base_inverse_transposed(direction.as_slice())),
            spread(&window.gradients, base.base(direction.as_slice())),
        );
        let mut padded = aligned_zeros(window.dimension);
        padded[..window.dimension].copy_from_slice(direction.as_slice());
        (factor.max(factor.recip()) > LEAST_FACTOR && (factor > 1.0) == (predicted > 1.0))
            .then_some((padded, factor))
    };
    let mut directions = Vec::from_iter((0..basis.ncols()).filter_map(judge));
    directions.sort_by(|a, b| b.1.ln().abs().total_cmp(&a.1.ln().abs()));
    directions.truncate(MAX_DIRECTIONS);
    directions
}

/// An orthonormal basis of whitened vectors, and the curvature among them.
fn krylov(
    hamiltonian: &mut Hamiltonian,
    base: &Whitening,
    centre: &[f64],
    rng: &mut ChaCha8Rng,
) -> Option<(DMatrix<f64>, DMatrix<f64>)> {
    let (dimension, size) = (centre.len(), PRODUCTS.min(centre.len()));
    let mut local = Curvature::at(hamiltonian, base, centre)?;
    let (mut basis, mut curvature) = (DMatrix::zeros(dimension, size), DMatrix::zeros(size, size));
    // Most of what is sought involves the global unknowns, so they get half of the start.
    let (globals, locals) = (base.dense.nrows(), dimension - base.dense.nrows());
    let share = |at: usize| (if at < locals { locals } else { globals } as f64).sqrt().recip();
    let mut random = || DVector::from_fn(dimension, |at, _| share(at) * normal(rng));
    let mut next = random();
    for at in 0..size {
        // If the basis holds all that these products can reach, only rounding is left of the next.
        if basis.tr_mul(&next).norm() > (1.0 - EXHAUSTED) * next.norm() {
            next = random();
        }
        // Twice, since once leaves rounding errors that grow.
        for _ in 0..2 {
            let known = basis.columns(0, at);
            next -= known * known.tr_mul(&next);
            next.normalize_mut();
        }
        basis.set_column(at, &next);
        next = local.times(next.as_slice())?;
        for other in 0..=at {
            curvature[(at, other)] = basis.column(other).dot(&next);
            curvature[(other, at)] = curvature[(at, other)];
        }
    }
    Some((basis, curvature))
}
