//! Learns the metric from a window's draws and gradients.
//!
//! The inverse metric M solves M Cov(gradient) M = Cov(draw), which makes the whitened posterior
//! as close to a standard normal as it can be in Fisher divergence (arXiv 2603.18845). For a normal
//! posterior that is its covariance, however few the draws and wherever they lie.

use nalgebra::{DMatrix, SymmetricEigen};

use super::Window;
use super::hamiltonian::Point;
use super::whitening::Whitening;
use crate::math::Moments;

/// How far the dense part is held towards the metric before, for each coordinate and per draw.
const SHRINKAGE: f64 = 0.05;
/// The gradients keep this share of their mean. In a straight tail they hardly vary, which would
/// pass for a vast scale.
const MEAN_KEPT: f64 = 0.2;
/// A window in which the chain hardly moved says little, so no scale changes by more than this.
const MAX_CHANGE: f64 = 1e3;
pub const MAX_EIGEN_ITERATIONS: usize = 100_000;

/// Before any draw, a steep gradient is the only sign of a narrow scale.
pub fn first_guess(identity: &Whitening, point: &Point) -> Whitening {
    let scale = |gradient: &f64| gradient.abs().max(1.0).sqrt().recip();
    let mut guess = identity.clone();
    let (diagonal, dense) = point.gradient.split_at(guess.scales.len());
    guess.scales.iter_mut().zip(diagonal).for_each(|(one, gradient)| *one *= scale(gradient));
    (0..guess.dense.nrows()).for_each(|at| guess.dense[(at, at)] = scale(&dense[at]));
    guess
}

/// The base alone, from the window and its [`Window::moments`]. What those cannot tell stays as it was.
pub fn base(before: &Whitening, window: &Window, [draws, gradients]: &[Moments; 2]) -> Whitening {
    let mut learned = Whitening { directions: Vec::new(), ..before.clone() };
    for (at, scale) in learned.scales.iter_mut().enumerate().take(window.dimension) {
        let slopes = gradients.variance(at) + (MEAN_KEPT * gradients.mean(at)).powi(2);
        *scale *= rescaling(draws.variance(at) / scale.powi(2), slopes * scale.powi(2));
    }
    if let size @ 1.. = before.dense.nrows() {
        let [draws, gradients] = dense_parts(window, size, MEAN_KEPT);
        learned.dense = dense_factor(&before.dense, &before.uncoupled, &draws, &gradients)
            .unwrap_or(learned.dense);
    }
    learned
}

/// The last coordinates of the draws and of the gradients, centred, with one column for each draw.
pub fn dense_parts(window: &Window, size: usize, mean_kept: f64) -> [DMatrix<f64>; 2] {
    [(&window.positions, 0.0), (&window.gradients, mean_kept)].map(|(all, kept)| {
        let dense =
            all.chunks_exact(window.dimension).flat_map(|each| &each[window.dimension - size..]);
        centred(dense.copied().collect(), size, kept)
    })
}

/// The Fisher divergence of the dense part from a standard normal, scaled to be 0 if it is one and
/// about 1 if it is nothing like one. There must be a dense part.
pub fn misfit(whitening: &Whitening, window: &Window) -> f64 {
    let [draws, gradients] = dense_parts(window, whitening.dense.nrows(), 0.0);
    let (draws, gradients) = (
        whitening.dense.solve_lower_triangular_unchecked(&draws),
        whitening.dense.tr_mul(&gradients),
    );
    (&draws + &gradients).norm_squared() / (draws.norm_squared() + gradients.norm_squared())
}

/// The factor that makes a whitened coordinate's draws and gradients vary alike.
pub fn rescaling(draw_variance: f64, gradient_variance: f64) -> f64 {
    let factor = (draw_variance / gradient_variance).sqrt().sqrt();
    if factor.is_nan() { 1.0 } else { factor.clamp(MAX_CHANGE.recip(), MAX_CHANGE) }
}

/// One column for each draw.
fn centred(values: Vec<f64>, rows: usize, kept: f64) -> DMatrix<f64> {
    let mut matrix = DMatrix::from_vec(rows, values.len() / rows, values);
    // Taking the first out beforehand makes equal values exactly zero.
    let first = matrix.column(0).into_owned();
    matrix.column_iter_mut().for_each(|mut column| column -= &first);
    let shift = kept * first - (1.0 - kept) * matrix.column_mean();
    matrix.column_iter_mut().for_each(|mut column| column += &shift);
    matrix
}

/// Works in the coordinates that the last metric whitens, so each window refines the one before
/// and a narrow ridge is found by stages.
fn dense_factor(
    before: &DMatrix<f64>,
    uncoupled: &[usize],
    draws: &DMatrix<f64>,
    gradients: &DMatrix<f64>,
) -> Option<DMatrix<f64>> {
    let (mut draws, mut gradients) =
        (before.solve_lower_triangular(draws)?, before.transpose() * gradients);
    let mut rescaled = before.clone();
    for at in 0..before.nrows() {
        let factor = rescaling(draws.row(at).norm_squared(), gradients.row(at).norm_squared());
        draws.row_mut(at).unscale_mut(factor);
        gradients.row_mut(at).scale_mut(factor);
        rescaled.column_mut(at).scale_mut(factor);
    }
    let correlations = correlation_factor(&draws, &gradients, uncoupled)
        .filter(|factor| factor.iter().all(|x| x.is_finite()));
    Some(correlations.map_or_else(|| rescaled.clone(), |factor| &rescaled * factor))
}

/// With Cov(gradient) = R Rᵀ, M is R⁻ᵀ (Rᵀ Cov(draw) R)^½ R⁻¹. Returns its Cholesky factor.
fn correlation_factor(
    draws: &DMatrix<f64>,
    gradients: &DMatrix<f64>,
    uncoupled: &[usize],
) -> Option<DMatrix<f64>> {
    let shrinkage = SHRINKAGE * draws.nrows() as f64 / draws.ncols() as f64;
    let [draws, gradients] = [draws, gradients].map(|values| {
        let mut covariance = values * values.transpose();
        let diagonal = covariance.diagonal() * (1.0 + shrinkage);
        for &at in uncoupled {
            covariance.fill_row(at, 0.0);
            covariance.fill_column(at, 0.0);
        }
        covariance.set_diagonal(&diagonal);
        covariance
    });
    let r = gradients.cholesky()?.unpack();
    let inner =
        Some(r.transpose() * draws * &r).filter(|inner| inner.iter().all(|x| x.is_finite()))?;
    let SymmetricEigen { eigenvectors, eigenvalues } =
        inner.try_symmetric_eigen(f64::EPSILON, MAX_EIGEN_ITERATIONS)?;
    let mut root = r.tr_solve_lower_triangular(&eigenvectors)?;
    root.column_iter_mut()
        .zip(&eigenvalues)
        .for_each(|(mut column, value)| column *= value.sqrt().sqrt());
    Some((&root * root.transpose()).cholesky()?.unpack())
}
