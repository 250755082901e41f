//! Lags and recursions.

use lacuna::prelude::*;

use super::*;
use crate::cases::{Ar5, Garch};

pub fn lags(rows: usize) -> (impl Model, impl LogDensity) {
    let [y] = columns(rows);
    let data = Ar5 { y: y.clone() };
    let twin = Twin::new(
        (0..5).rev().map(|lag| format!("beta[{lag}]")),
        "alpha free(sigma)",
        move |position, slopes| {
            let (mut squares, mut sums, variance) = (0.0, [0.0; 6], (2.0 * position[6]).exp());
            for window in y.windows(6) {
                let residual = window[5] - position[5] - dot(&window[..5], &position[..5]);
                add_multiple(&mut sums[..5], residual, &window[..5]);
                (squares, sums[5]) = (squares + residual * residual, sums[5] + residual);
            }
            add_multiple(slopes, 1.0 / variance, &sums);
            let spread = 1.0 + variance / 6.25;
            slopes[6] = 2.0 / spread - 1.0;
            position[6] - spread.ln()
                + residuals(rows - 5, squares, position[6], 1.0 / variance, &mut slopes[6])
                + normal_prior(&position[..6], slopes, 10.0)
        },
    );
    (data, twin)
}

/// The variance recurs, so no square root is taken, and its four slopes are carried forward with it.
pub fn recursion(rows: usize) -> (impl Model, impl LogDensity) {
    let [y] = columns(rows);
    let data = Garch { y: y.clone() };
    let twin =
        Twin::new([], "mu free(alpha0) free(alpha1) free(beta1)", move |position, slopes| {
            let (mu, alpha0, alpha1, share) =
                (position[0], position[1].exp(), inv_logit(position[2]), inv_logit(position[3]));
            let (beta1, mut variance, mut of_variance, mut sums, mut total) =
                ((1.0 - alpha1) * share, 0.25, [0.0; 4], [0.0; 4], 0.0);
            for y in &y {
                let (residual, precision) = (y - mu, 1.0 / variance);
                let square = residual * residual;
                total -= 0.5 * (square * precision + f64::ln(variance));
                add_multiple(&mut sums, 0.5 * precision * (square * precision - 1.0), &of_variance);
                sums[0] += residual * precision;
                let direct = [-2.0 * alpha1 * residual, 1.0, square, variance];
                of_variance = std::array::from_fn(|at| direct[at] + beta1 * of_variance[at]);
                variance = alpha0 + alpha1 * square + beta1 * variance;
            }
            slopes.copy_from_slice(&[
                sums[0],
                sums[1] * alpha0 + 1.0,
                (sums[2] - sums[3] * share) * alpha1 * (1.0 - alpha1) + 1.0 - 3.0 * alpha1,
                sums[3] * beta1 * (1.0 - share) + 1.0 - 2.0 * share,
            ]);
            total + position[1] + (alpha1 * (1.0 - alpha1) * beta1 * (1.0 - share)).ln()
        });
    (data, twin)
}
