//! Takes the skew out of global coordinates, which no metric can.
//!
//! The logarithm of a scale near 0 has a long flat tail on one side and a wall on the other. The
//! sampler moves a coordinate u in its place, and the target sees m + s h((u - m) / s), where
//! h(z) = z - t (√(1 + z²) - 1). That has slope 1 + t on the left and 1 - t on the right, as in the
//! sinh-arcsinh distributions of Jones and Pewsey (2009).

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::Window;
use super::learn_metric::{dense_parts, rescaling};
use super::whitening::Whitening;
use crate::math::{mean, sd};

const TILTS: [f64; 8] = [-0.6, -0.45, -0.3, -0.15, 0.15, 0.3, 0.45, 0.6];
/// In Fisher divergence. Less is not worth the time.
const LEAST_GAIN: f64 = 0.02;
/// Chance alone gains about one draw's share of a coordinate's divergence.
const CHANCE: f64 = 3.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Warp {
    coordinate: usize,
    centre: f64,
    scale: f64,
    tilt: f64,
}

impl Warp {
    /// The target's coordinate, its derivative, and the derivative of the logarithm of that.
    #[inline(always)]
    fn at(&self, own: f64) -> [f64; 3] {
        let z = (own - self.centre) / self.scale;
        let root = (1.0 + z * z).sqrt();
        let scaled_slope = root - self.tilt * z;
        let bend = -self.tilt / (self.scale * root * root * scaled_slope);
        [own - self.scale * self.tilt * (root - 1.0), scaled_slope / root, bend]
    }

    fn inverse(&self, target: f64) -> f64 {
        let (y, rest) =
            ((target - self.centre) / self.scale - self.tilt, 1.0 - self.tilt * self.tilt);
        self.centre + self.scale * (y + self.tilt * (y * y + rest).sqrt()) / rest
    }

    /// From the target's coordinate and gradient to the sampler's.
    fn apply(&self, position: &mut f64, gradient: &mut f64) {
        *position = self.inverse(*position);
        let [_, slope, bend] = self.at(*position);
        *gradient = *gradient * slope + bend;
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Warps {
    warps: Vec<Warp>,
    /// Room for the target's position, and for each warp's derivatives there.
    position: Vec<f64>,
    derivatives: Vec<[f64; 2]>,
}

impl Warps {
    pub fn is_empty(&self) -> bool {
        self.warps.is_empty()
    }

    pub fn to_target(&self, position: &mut [f64]) {
        self.warps
            .iter()
            .for_each(|warp| position[warp.coordinate] = warp.at(position[warp.coordinate])[0]);
    }

    /// The log density of the sampler's coordinates, from that of the target's.
    #[inline(always)]
    pub fn log_density(
        &mut self,
        position: &[f64],
        gradient: &mut [f64],
        target: impl FnOnce(&[f64], &mut [f64]) -> f64,
    ) -> f64 {
        if self.is_empty() {
            return target(position, gradient);
        }
        self.position.copy_from_slice(position);
        let mut jacobian = 1.0;
        for (warp, derivatives) in self.warps.iter().zip(&mut self.derivatives) {
            let [value, slope, bend] = warp.at(position[warp.coordinate]);
            (self.position[warp.coordinate], *derivatives, jacobian) =
                (value, [slope, bend], jacobian * slope);
        }
        let log_density = jacobian.ln() + target(&self.position, gradient);
        for (warp, [slope, bend]) in self.warps.iter().zip(&self.derivatives) {
            gradient[warp.coordinate] = gradient[warp.coordinate] * slope + bend;
        }
        log_density
    }

    /// Lets the target move a position in its own coordinates. Says whether it did.
    pub fn jump(&mut self, position: &mut [f64], jump: impl FnOnce(&mut [f64]) -> bool) -> bool {
        if self.is_empty() {
            return jump(position);
        }
        let mut moved = std::mem::take(&mut self.position);
        moved.copy_from_slice(position);
        self.to_target(&mut moved);
        let has_moved = jump(&mut moved);
        if has_moved {
            position.copy_from_slice(&moved);
            self.warps
                .iter()
                .for_each(|warp| position[warp.coordinate] = warp.inverse(moved[warp.coordinate]));
        }
        self.position = moved;
        has_moved
    }

    /// Rewrites the window in the target's coordinates.
    pub fn undo(self, window: &mut Window) {
        for warp in self.warps {
            for (position, gradient) in window.column_mut(warp.coordinate) {
                let [value, slope, bend] = warp.at(*position);
                (*position, *gradient) = (value, (*gradient - bend) / slope);
            }
        }
    }

    /// Those that bring the dense part nearer to a standard normal in Fisher divergence, each judged
    /// alone. Takes the window in the target's coordinates, and rewrites it in the new ones.
    pub fn fit(whitening: &Whitening, window: &mut Window) -> Self {
        let (factor, size) = (&whitening.dense, whitening.dense.nrows());
        let Some(inverse) =
            factor.solve_lower_triangular(&DMatrix::identity(size, size)).filter(|_| size > 0)
        else {
            return Self::default();
        };
        let [draws, gradients] = dense_parts(window, size, 0.0);
        let residuals = &inverse * &draws + factor.transpose() * &gradients;
        let least = LEAST_GAIN * window.len() as f64
            + CHANCE * residuals.norm_squared() / residuals.len() as f64;
        if residuals.norm_squared() <= least {
            return Self::default();
        }
        let (by_draw, by_gradient) = (inverse.transpose() * &residuals, factor * &residuals);
        let best = |at: usize| {
            let coordinate = window.dimension - size + at;
            let [positions, slopes] = window.column(coordinate);
            let [old_draws, old_gradients] =
                [&draws, &gradients].map(|all| all.row(at).transpose());
            let judge = |tilt: f64| {
                let warp =
                    Warp { coordinate, centre: mean(&positions), scale: sd(&positions), tilt };
                let [mut x, mut g] = [&positions, &slopes].map(|all| DVector::from_row_slice(all));
                x.iter_mut().zip(g.iter_mut()).for_each(|(x, g)| warp.apply(x, g));
                let [x, g] = [x, g].map(|all| all.add_scalar(-all.mean()));
                let scale = rescaling(
                    x.norm_squared() / old_draws.norm_squared(),
                    g.norm_squared() / old_gradients.norm_squared(),
                );
                // The residuals change by two matrices of rank 1.
                let (x, g) = (x / scale - &old_draws, g * scale - &old_gradients);
                let linear =
                    by_draw.row(at).tr_dot(&x) + by_gradient.row(at).tr_dot(&g) + x.dot(&g);
                let squares = inverse.column(at).norm_squared() * x.norm_squared()
                    + factor.row(at).norm_squared() * g.norm_squared();
                (-2.0 * linear - squares, warp)
            };
            TILTS
                .map(judge)
                .into_iter()
                .filter(|(gain, _)| *gain > least)
                .max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let warps = Vec::from_iter((0..size).filter_map(best).map(|(_, warp)| warp));
        for warp in &warps {
            window
                .column_mut(warp.coordinate)
                .for_each(|(position, gradient)| warp.apply(position, gradient));
        }
        Self {
            position: vec![0.0; window.dimension],
            derivatives: vec![[0.0; 2]; warps.len()],
            warps,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampler::learn_metric;

    /// Evenly spaced quantiles of a distribution, with their gradients, and what is fitted to them.
    fn fitted(at: impl Fn(f64) -> [f64; 2]) -> (Window, Warps) {
        let (positions, gradients) =
            (0..50).map(|rank| at((f64::from(rank) + 0.5) / 50.0).into()).unzip();
        let mut window = Window { dimension: 1, positions, gradients };
        let whitening = learn_metric::base(&Whitening::identity(1, 0), &window, &window.moments());
        let warps = Warps::fit(&whitening, &mut window);
        (window, warps)
    }

    #[test]
    fn a_log_exponential_is_warped_with_its_jacobian_and_a_normal_is_not() {
        assert!(
            fitted(|p| [1.0, -1.0].map(|sign| sign * crate::math::normal_quantile(p))).1.is_empty()
        );
        let (window, mut warps) = fitted(|p| [(-p.ln()).ln(), 1.0 + p.ln()]);
        assert!(warps.warps[0].tilt > 0.2);
        let mut evaluate = |own: f64| {
            let mut slope = [0.0];
            let value = warps.log_density(&[own], &mut slope, |x, slope| {
                slope[0] = 1.0 - x[0].exp();
                x[0] - x[0].exp()
            });
            (value, slope[0])
        };
        let mass: f64 =
            (-3000..1000).map(|step| evaluate(f64::from(step) / 100.0).0.exp() / 100.0).sum();
        assert!((mass - 1.0).abs() < 1e-9);
        for (&own, &stored) in window.positions.iter().zip(&window.gradients) {
            let (slope, rise) = (evaluate(own).1, evaluate(own + 1e-6).0 - evaluate(own - 1e-6).0);
            assert!((slope - stored).abs() < 1e-12 && (slope - rise / 2e-6).abs() < 1e-7);
        }
    }
}
