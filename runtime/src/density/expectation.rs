//! The means of distributions.

use std::f64::consts::FRAC_2_PI;

use crate::random::Distribution;

impl Distribution {
    /// The location of one that is symmetric, even if its tails leave it no mean. `None` for a vector.
    pub(super) fn mean(&self) -> Option<f64> {
        let above_1 = |shape: f64, mean: f64| if shape > 1.0 { mean } else { f64::INFINITY };
        Some(match *self {
            Self::Normal(mean, _)
            | Self::StudentT(_, mean, _)
            | Self::Cauchy(mean, _)
            | Self::Laplace(mean, _)
            | Self::Logistic(mean, _)
            | Self::Bernoulli(mean)
            | Self::Poisson(mean)
            | Self::NegativeBinomial(mean, _) => mean,
            Self::LogNormal(mean, sd) => (mean + sd * sd / 2.0).exp(),
            Self::HalfNormal(scale) => scale * FRAC_2_PI.sqrt(),
            Self::HalfCauchy(_) => f64::INFINITY,
            Self::Exponential(rate) => rate.recip(),
            Self::Gamma(shape, rate) => shape / rate,
            Self::InverseGamma(shape, scale) => above_1(shape, scale / (shape - 1.0)),
            Self::Weibull(shape, scale) => scale * libm::tgamma(1.0 + shape.recip()),
            Self::Pareto(minimum, shape) => above_1(shape, minimum * shape / (shape - 1.0)),
            Self::Beta(alpha, beta) => alpha / (alpha + beta),
            Self::Uniform(low, high) => low.midpoint(high),
            Self::Binomial(trials, p) => f64::from(trials) * p,
            Self::BetaBinomial(trials, alpha, beta) => f64::from(trials) * alpha / (alpha + beta),
            Self::OrderedLogistic(eta, ref cuts) => {
                1.0 + cuts.iter().map(|cut| (1.0 + (cut - eta).exp()).recip()).sum::<f64>()
            }
            Self::Categorical(ref weights) => {
                let weighted = weights.iter().zip(0..).map(|(weight, at)| weight * f64::from(at));
                weighted.sum::<f64>() / weights.iter().sum::<f64>()
            }
            Self::Dirichlet(_) | Self::MvNormal(..) | Self::Lkj(..) => return None,
        })
    }
}
