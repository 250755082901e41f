//! Kernel density estimates, on a grid.

use super::drawing::Point;
use crate::analysis::INTERVAL_MASS;
use crate::math::{quantile, sd};

/// How many widths of the central interval a plot reaches beyond each of its ends.
const REACH: f64 = 1.5;

/// Finite values, ascending. There is at least one.
pub struct Sample(Vec<f64>);

impl Sample {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let finite = Vec::from_iter(values.into_iter().filter(|value| value.is_finite()));
        (!finite.is_empty()).then(|| Self(crate::fit::sorted(&finite)))
    }

    pub fn values(&self) -> &[f64] {
        &self.0
    }

    pub fn range(&self) -> [f64; 2] {
        [self.0[0], self.0[self.0.len() - 1]]
    }

    /// The range without any far tail, beside which the rest would be a spike.
    pub fn bulk(&self) -> [f64; 2] {
        let ([least, most], tail) = (self.range(), (1.0 - INTERVAL_MASS) / 2.0);
        let [low, high] = [tail, 1.0 - tail].map(|share| quantile(&self.0, share));
        let reach = if high > low { REACH * (high - low) } else { f64::INFINITY };
        [least.max(low - reach), most.min(high + reach)]
    }

    pub fn share_outside(&self, [low, high]: [f64; 2]) -> f64 {
        self.0.iter().filter(|&&value| value < low || value > high).count() as f64
            / self.0.len() as f64
    }

    /// Silverman's rule of thumb (1986, equation 3.31), as in R.
    pub fn bandwidth(&self) -> f64 {
        let robust = (quantile(&self.0, 0.75) - quantile(&self.0, 0.25)) / 1.34;
        // The variance of very large or very small numbers is no number.
        let spread = [sd(&self.0), robust].into_iter().filter(|&own| own > 0.0).reduce(f64::min);
        0.9 * spread.unwrap_or(0.0) * (self.0.len() as f64).powf(-0.2)
    }

    /// With a normal kernel, which is reflected at the ends so that a bounded density keeps its height.
    pub fn density(&self, [low, high]: [f64; 2], bandwidth: f64, steps: usize) -> Vec<Point> {
        let step = (high - low) / steps as f64;
        let mut counts = vec![0.0; steps + 1];
        for &value in self.0.iter().filter(|value| (low..=high).contains(value)) {
            let place = (value - low) / step;
            let below = (place as usize).min(steps - 1);
            counts[below] += (below + 1) as f64 - place;
            counts[below + 1] += place - below as f64;
        }
        let width = (bandwidth / step).clamp(0.7, steps as f64 / 4.0);
        let kernel =
            Vec::from_iter((0..=2 * steps).map(|at| (-0.5 * (at as f64 / width).powi(2)).exp()));
        let total = (2.0 * kernel.iter().sum::<f64>() - 1.0) * self.0.len() as f64;
        let point = |at: usize| {
            let each = counts.iter().enumerate().map(|(from, count)| {
                count
                    * (kernel[at.abs_diff(from)]
                        + kernel[at + from]
                        + kernel[2 * steps - at - from])
            });
            [low + at as f64 * step, each.sum::<f64>() / total / step]
        };
        (0..=steps).map(point).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::normal_quantile;

    fn sample(inverse: impl Fn(f64) -> f64) -> Sample {
        Sample::new((0..4000).map(|at| inverse((f64::from(at) + 0.5) / 4000.0))).unwrap()
    }

    #[test]
    fn it_is_the_plain_sum_of_kernels_at_any_scale() {
        for scale in [1.0, 1e-200, 1e200] {
            let sample = sample(|share| scale * normal_quantile(share));
            let bandwidth = sample.bandwidth();
            for &[x, height] in &sample.density(sample.range(), bandwidth, 200)[20..180] {
                let each =
                    sample.0.iter().map(|own| (-0.5 * ((x - own) / bandwidth).powi(2)).exp());
                let plain = each.sum::<f64>() / 4000.0 / bandwidth / std::f64::consts::TAU.sqrt();
                assert!((height - plain).abs() * scale < 1e-3, "{height} and {plain} at {x}");
            }
        }
    }

    #[test]
    fn a_uniform_density_is_flat_to_its_ends() {
        let sample = sample(|share| share);
        let curve = sample.density([0.0, 1.0], sample.bandwidth(), 100);
        assert!(curve.iter().all(|[_, height]| (height - 1.0).abs() < 0.01));
    }
}
