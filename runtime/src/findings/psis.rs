//! Pareto smoothed importance sampling: Vehtari, Simpson, Gelman, Yao and Gabry (2024), arXiv
//! 1507.02646, with the estimator of Zhang and Stephens (2009), Technometrics 51:316.

use super::arrays::{exp_all, extremes, ln_all};
use crate::math::{dot, mean};

/// Fewer ratios than this cannot show the shape of a tail.
const LEAST_TAIL: usize = 5;
/// Log ratios that differ by less than this are equal but for rounding.
const ROUNDING: f64 = 1e-9;
/// The shape is drawn towards a half, as by this many more ratios.
const PRIOR_RATIOS: f64 = 10.0;

/// Above this Pareto k, this many draws are too few to trust.
pub fn threshold(draws: usize) -> f64 {
    (1.0 - (draws as f64).log10().recip()).min(0.7)
}

/// How many of the largest ratios are smoothed. `efficiency` is the draws' ESS over their number.
pub fn tail_len(draws: usize, efficiency: f64) -> usize {
    let len = (draws as f64 / 5.0).min(3.0 * (draws as f64 / efficiency).sqrt()).ceil();
    (len as usize).min(draws - 1)
}

/// The shape and scale of a generalised Pareto distribution, for sorted values.
fn fit_pareto(values: &[f64]) -> (f64, f64) {
    let (count, largest) = (values.len() as f64, values[values.len() - 1]);
    let quartile = values[(count / 4.0 + 0.5) as usize - 1];
    let points = 30 + values.len().isqrt();
    let theta = |at: usize| {
        largest.recip() + (1.0 - (points as f64 / (at as f64 + 0.5)).sqrt()) / (3.0 * quartile)
    };
    let thetas = Vec::from_iter((0..points).map(theta));
    // One logarithm serves four factors, if their product cannot overflow.
    let (fours, rest) = values.split_at(if quartile > 1e-60 { values.len() / 4 * 4 } else { 0 });
    let (front, back) = fours.split_at(fours.len() / 2);
    let ((a, b), (c, d)) = (front.split_at(front.len() / 2), back.split_at(back.len() / 2));
    let shape = |theta: f64| {
        let factor = |x: &f64| 1.0 - theta * x;
        let each = a.iter().zip(b).zip(c.iter().zip(d));
        let products =
            each.map(|((a, b), (c, d))| (factor(a) * factor(b)) * (factor(c) * factor(d)));
        let logs = ln_all(products.chain(rest.iter().map(factor)));
        mean(&logs) * logs.len() as f64 / count
    };
    let shapes = Vec::from_iter(thetas.iter().map(|&theta| shape(theta)));
    let logs = ln_all(thetas.iter().zip(&shapes).map(|(theta, shape)| -theta / shape));
    let fits =
        Vec::from_iter(logs.iter().zip(&shapes).map(|(log, shape)| count * (log - shape - 1.0)));
    let best = extremes(&fits).1;
    let weights =
        exp_all(fits.iter().map(|fit| if fit.is_nan() { f64::NEG_INFINITY } else { fit - best }));
    let theta = dot(&thetas, &weights) / weights.iter().sum::<f64>();
    let shape = shape(theta);
    ((count * shape + 0.5 * PRIOR_RATIOS) / (count + PRIOR_RATIOS), -shape / theta)
}

/// Smooths sorted ratios, of which the first is the cutoff and the last is 1, and gives Pareto k.
fn smooth(ratios: &mut [f64]) -> f64 {
    let cutoff = ratios[0].max(f64::MIN_POSITIVE);
    let start = ratios.partition_point(|&ratio| ratio <= cutoff);
    let tail = &mut ratios[start..];
    if tail.len() < LEAST_TAIL {
        return f64::INFINITY;
    }
    let (k, scale) = fit_pareto(&Vec::from_iter(tail.iter().map(|ratio| ratio - cutoff)));
    if !(k.is_finite() && scale > 0.0) {
        return f64::INFINITY;
    }
    let count = tail.len() as f64;
    let logs = ln_all((0..tail.len()).map(|at| 1.0 - (at as f64 + 0.5) / count));
    for ((ratio, power), log) in
        tail.iter_mut().zip(exp_all(logs.iter().map(|log| -k * log))).zip(logs)
    {
        let quantile = if k.abs() < 1e-8 { -log } else { (power - 1.0) / k };
        *ratio = (cutoff + scale * quantile).min(1.0);
    }
    k
}

/// Weights that sum to 1, and Pareto k.
pub fn weights(log_ratios: &[f64], tail_len: usize) -> (Vec<f64>, f64) {
    let (least, most) = extremes(log_ratios);
    let mut weights = exp_all(log_ratios.iter().map(|log| log - most));
    let mut order = Vec::from_iter(0..weights.len());
    order.sort_unstable_by(|&a, &b| weights[a].total_cmp(&weights[b]));
    let places = &order[order.len() - tail_len - 1..];
    let mut tail = Vec::from_iter(places.iter().map(|&at| weights[at]));
    let k = if most - least < ROUNDING { 0.0 } else { smooth(&mut tail) };
    places.iter().zip(tail).for_each(|(&at, weight)| weights[at] = weight);
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    (weights, k)
}

/// The log predictive density of a cell when it is left out, and Pareto k, from its log-likelihoods,
/// whose order this changes. Outside the tail, a ratio times its likelihood is one constant.
pub fn leave_out(logs: &mut [f64], tail_len: usize) -> (f64, f64) {
    let (least, most) = extremes(logs);
    if most - least < ROUNDING || least == f64::NEG_INFINITY {
        return (least, if least.is_finite() { 0.0 } else { f64::INFINITY });
    }
    let (tail, body) = split_off_least(logs, tail_len + 1);
    let raw = exp_all(tail.iter().rev().map(|log| least - log));
    let mut smoothed = raw.clone();
    let k = smooth(&mut smoothed);
    let changes =
        smoothed.iter().zip(&raw).map(|(&new, &old)| if new == old { 1.0 } else { new / old });
    let ratios = exp_all(body.iter().map(|log| least - log));
    let total = smoothed.iter().sum::<f64>() + mean(&ratios).max(0.0) * ratios.len() as f64;
    (least + ((body.len() as f64 + changes.sum::<f64>()) / total).ln(), k)
}

/// The least few, sorted, and the others.
fn split_off_least(values: &mut [f64], count: usize) -> (&[f64], &[f64]) {
    values.select_nth_unstable_by(count - 1, f64::total_cmp);
    let (least, others) = values.split_at_mut(count);
    least.sort_unstable_by(f64::total_cmp);
    (least, others)
}
