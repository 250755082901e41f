//! Tests whether ranks are uniform. Three tests share the level, and each holds at any number of
//! ranks and however far into its tail, where a correction for many unknowns takes it.

use super::Miscalibration;
use crate::fit::convergence::sorted;
use crate::math::{chi_square_tail, mean, normal_quantile, variance};

const TESTS: f64 = 3.0;

/// Uniform ranks have standard normal scores.
pub struct Uniformity {
    mean: f64,
    variance: f64,
    /// The p-values of those, and of the largest gap between the distribution functions.
    p_values: [f64; 3],
}

impl Uniformity {
    pub fn new(ranks: &[f64]) -> Self {
        let count = ranks.len() as f64;
        let scores =
            Vec::from_iter(ranks.iter().map(|&rank| normal_quantile(rank.min(1.0f64.next_down()))));
        let (mean, variance) = (mean(&scores), variance(&scores));
        let of_mean = chi_square_tail(count * mean * mean, 1.0);
        let of_variance = match ranks.len() {
            0 | 1 => 1.0,
            _ => {
                let above = chi_square_tail((count - 1.0) * variance, count - 1.0);
                2.0 * above.min(1.0 - above)
            }
        };
        // The bound of Dvoretzky, Kiefer and Wolfowitz, with Massart's constant.
        let of_shape = 2.0 * (-2.0 * count * largest_gap(ranks).powi(2)).exp();
        Self { mean, variance, p_values: [of_mean, of_variance, of_shape] }
    }

    pub fn bias(&self) -> f64 {
        -self.mean
    }

    pub fn width(&self) -> f64 {
        self.variance.sqrt().recip()
    }

    pub fn p_value(&self) -> f64 {
        TESTS * self.p_values.into_iter().fold(1.0, f64::min)
    }

    /// Where both moments are off, names the one that adds more to the divergence from a standard normal.
    pub fn fault(&self, level: f64) -> Option<Miscalibration> {
        let [is_biased, is_scaled, is_misshapen] = self.p_values.map(|p| TESTS * p < level);
        let is_mostly_bias = self.mean.powi(2) > self.variance - 1.0 - self.variance.ln();
        Some(match () {
            () if is_biased && (is_mostly_bias || !is_scaled) => {
                if self.mean < 0.0 {
                    Miscalibration::BiasedHigh
                } else {
                    Miscalibration::BiasedLow
                }
            }
            () if is_scaled && self.variance > 1.0 => Miscalibration::TooNarrow,
            () if is_scaled => Miscalibration::TooWide,
            () if is_misshapen => Miscalibration::Misshapen,
            () => return None,
        })
    }
}

/// The bias that this many ranks show half the time.
pub fn visible_bias(ranks: usize, level: f64) -> f64 {
    -normal_quantile(level / TESTS / 2.0) / (ranks as f64).sqrt()
}

fn largest_gap(ranks: &[f64]) -> f64 {
    let (sorted, count) = (sorted(ranks), ranks.len() as f64);
    let gap = |(below, rank): (usize, f64)| {
        (rank - below as f64 / count).max((below + 1) as f64 / count - rank)
    };
    sorted.into_iter().enumerate().map(gap).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Distribution;

    #[test]
    fn uniform_ranks_fail_no_more_often_than_the_level() {
        for count in [1, 2, 20, 200] {
            let ranks = Distribution::Uniform(0.0, 1.0).simulate(count * 5000, 1).unwrap();
            let failed = ranks.chunks(count).filter_map(|own| Uniformity::new(own).fault(0.05));
            assert!((50..250).contains(&failed.count()), "of {count} ranks");
        }
    }

    #[test]
    fn ranks_with_the_right_moments_can_still_be_misshapen() {
        let ranks = [0.1587, 0.8413].repeat(100);
        assert_eq!(Uniformity::new(&ranks).fault(0.01), Some(Miscalibration::Misshapen));
    }
}
