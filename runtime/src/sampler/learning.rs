//! What a stage of warm-up teaches: better coordinates, then a metric for them.

use super::chain::Sampler;
use super::curvature::Curvature;
use super::hamiltonian::Hamiltonian;
use super::learn_metric::{base, misfit};
use super::warp::Warps;
use super::whitening::Whitening;
use super::{Metric, Shape, Window, directions};
use crate::math::Moments;

/// Until this iteration a chain may be far out, where anything fine would only waste time.
pub const ARRIVED: usize = 32;
/// From this one the draws are enough to go by.
pub const SETTLED: usize = 64;
/// A smaller dense metric is soon learned from the draws alone.
const LEAST_FOR_CURVATURE: usize = 12;
/// Where the correlations change from place to place, a metric that follows them strands chains. It
/// then does so only for a global whose sd is this many times what it is given the others.
const NARROW_RIDGE: f64 = 50.0;

/// Rewrites the window in any new coordinates. Gives the size of the change in centring.
pub fn learn(sampler: &mut Sampler, window: &mut Window, metric: Metric, done: usize) -> f64 {
    let Sampler { trajectory, rng, shape, .. } = sampler;
    let (hamiltonian, has_arrived) = (&mut trajectory.hamiltonian, done >= ARRIVED);
    let was_warped = !hamiltonian.warps.is_empty();
    std::mem::take(&mut hamiltonian.warps).undo(window);
    let change = recentre(hamiltonian, window);

    let mut moments = window.moments();
    let mut whitening =
        base(&to_refine(hamiltonian, *shape, (window, &moments), done), window, &moments);
    if has_arrived {
        let scales =
            Vec::from_iter((0..window.dimension).map(|at| moments[1].variance(at).sqrt().recip()));
        hamiltonian.target.survey(window.last(), &scales);
        hamiltonian.warps = Warps::fit(&whitening, window);
    }
    let is_warped = !hamiltonian.warps.is_empty();
    if is_warped {
        moments = window.moments();
        whitening = base(&whitening, window, &moments);
    }
    if has_arrived && !whitening.scales.is_empty() && metric == Metric::Auto && !shape.is_curved {
        whitening.directions =
            directions::find(hamiltonian, &whitening, (window, moments[0].means()), rng);
    }
    hamiltonian.set_whitening(whitening);
    if change > 0.0 || was_warped || is_warped {
        trajectory.move_to(window.last());
    }
    trajectory.refines = has_arrived;
    change
}

fn recentre(hamiltonian: &mut Hamiltonian, window: &mut Window) -> f64 {
    let (change, dimension) = (hamiltonian.target.recentre(window), window.dimension);
    if change > 0.0 {
        let gradients = window.gradients.chunks_exact_mut(dimension);
        for (position, gradient) in window.positions.chunks_exact(dimension).zip(gradients) {
            hamiltonian.log_density(position, gradient);
        }
    }
    change
}

/// The metric that the draws will improve on: the last, or else the curvature, with which one
/// gradient for each coordinate can show what hundreds of draws would.
fn to_refine(
    hamiltonian: &mut Hamiltonian,
    shape: Shape,
    (window, [draws, gradients]): (&Window, &[Moments; 2]),
    done: usize,
) -> Whitening {
    let mut last = hamiltonian.whitening().clone();
    let first = window.dimension - last.dense.nrows();
    let narrowing = |at: usize| (draws.variance(at) * gradients.variance(at)).sqrt();
    last.uncoupled.retain(|at| {
        done < SETTLED || first + at < shape.locals || narrowing(first + at) < NARROW_RIDGE
    });
    if first > 0 || window.dimension < LEAST_FOR_CURVATURE || done > SETTLED || shape.is_curved {
        return last;
    }
    let found = Curvature::at(hamiltonian, &last, draws.means()).and_then(Curvature::whitening);
    found.filter(|found| misfit(found, window) < misfit(&last, window)).unwrap_or(last)
}
