//! Random draws from each distribution that a model can use.

use nalgebra::DMatrix;
use rand::distr::{Distribution as Sampler, Open01, weighted::WeightedIndex};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr as known;

use crate::{Error, Result};

/// A distribution with its arguments, in the order that a model gives them, for simulating data.
///
/// ```
/// use lacuna::Distribution;
///
/// let counts = Distribution::NegativeBinomial(4.0, 2.0).simulate(1000, 1)?;
/// assert!((counts.iter().sum::<f64>() / 1000.0 - 4.0).abs() < 0.5);
/// assert_eq!(Distribution::Dirichlet(vec![2.0; 3]).simulate(10, 1)?.len(), 30);
/// assert!(Distribution::Normal(0.0, -1.0).simulate(1, 1).is_err());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Distribution {
    /// Mean and sd.
    Normal(f64, f64),
    /// The mean and sd of the logarithm.
    LogNormal(f64, f64),
    /// Degrees of freedom, location and scale.
    StudentT(f64, f64, f64),
    /// Location and scale.
    Cauchy(f64, f64),
    /// Location and scale.
    Laplace(f64, f64),
    /// Location and scale.
    Logistic(f64, f64),
    /// Scale.
    HalfNormal(f64),
    /// Scale.
    HalfCauchy(f64),
    /// Rate.
    Exponential(f64),
    /// Shape and rate.
    Gamma(f64, f64),
    /// Shape and scale.
    InverseGamma(f64, f64),
    /// Shape and scale.
    Weibull(f64, f64),
    /// Minimum and shape.
    Pareto(f64, f64),
    /// Alpha and beta.
    Beta(f64, f64),
    /// Low and high.
    Uniform(f64, f64),
    /// The probability of a 1.
    Bernoulli(f64),
    /// Trials and the probability of success.
    Binomial(u32, f64),
    /// Trials, alpha and beta.
    BetaBinomial(u32, f64, f64),
    /// Mean.
    Poisson(f64),
    /// Mean and dispersion.
    NegativeBinomial(f64, f64),
    /// The linear predictor and the cuts. A draw counts from 1.
    OrderedLogistic(f64, Vec<f64>),
    /// A weight for each category. A draw counts from 0.
    Categorical(Vec<f64>),
    /// The concentrations. A draw is a vector.
    Dirichlet(Vec<f64>),
    /// The mean, and the covariance row by row. A draw is a vector.
    MvNormal(Vec<f64>, Vec<f64>),
    /// The matrix's size, and eta. A draw is a matrix, row by row.
    Lkj(usize, f64),
}

impl Distribution {
    /// This many draws, one after another, from a seed.
    ///
    /// # Errors
    ///
    /// If an argument is outside its range.
    pub fn simulate(&self, count: usize, seed: u64) -> Result<Vec<f64>> {
        let (mut rng, mut draws) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
        match (0..count).try_for_each(|_| self.draw(&mut rng, &mut draws)) {
            Some(()) if !draws.iter().any(|draw| draw.is_nan()) => Ok(draws),
            _ => Err(Error::Settings(format!("an argument of {self:?} is outside its range"))),
        }
    }

    /// Adds one draw to the list, unless an argument is outside its range.
    pub(crate) fn draw(&self, rng: &mut ChaCha8Rng, draws: &mut Vec<f64>) -> Option<()> {
        let positive = |x: f64| (x > 0.0).then_some(x);
        let draw = match *self {
            Self::Normal(mean, sd) => mean + positive(sd)? * normal(rng),
            Self::LogNormal(mean, sd) => (mean + positive(sd)? * normal(rng)).exp(),
            Self::StudentT(df, location, scale) => {
                location + positive(scale)? * from(known::StudentT::new(df), rng)?
            }
            Self::Cauchy(location, scale) => from(known::Cauchy::new(location, scale), rng)?,
            Self::Laplace(location, scale) => {
                location + positive(scale)? * (unit(rng) / unit(rng)).ln()
            }
            Self::Logistic(location, scale) => location + positive(scale)? * logistic(rng),
            Self::HalfNormal(scale) => positive(scale)? * normal(rng).abs(),
            Self::HalfCauchy(scale) => from(known::Cauchy::new(0.0, scale), rng)?.abs(),
            Self::Exponential(rate) => -unit(rng).ln() / positive(rate)?,
            Self::Gamma(shape, rate) => gamma(shape, rng)? / positive(rate)?,
            Self::InverseGamma(shape, scale) => positive(scale)? / gamma(shape, rng)?,
            Self::Weibull(shape, scale) => from(known::Weibull::new(scale, shape), rng)?,
            Self::Pareto(minimum, shape) => from(known::Pareto::new(minimum, shape), rng)?,
            Self::Beta(alpha, beta) => from(known::Beta::new(alpha, beta), rng)?,
            Self::Uniform(low, high) => from(known::Uniform::new(low, high), rng)?,
            Self::Bernoulli(p) => binomial(1, p, rng)?,
            Self::Binomial(trials, p) => binomial(trials, p, rng)?,
            Self::BetaBinomial(trials, alpha, beta) => {
                binomial(trials, from(known::Beta::new(alpha, beta), rng)?, rng)?
            }
            Self::Poisson(mean) => poisson(mean, rng)?,
            Self::NegativeBinomial(mean, dispersion) => {
                poisson(mean * gamma(dispersion, rng)? / dispersion, rng)?
            }
            Self::OrderedLogistic(eta, ref cuts) => {
                let latent = eta + logistic(rng);
                cuts.is_sorted().then(|| 1.0 + cuts.partition_point(|&cut| cut < latent) as f64)?
            }
            Self::Categorical(ref weights) => from(WeightedIndex::new(weights), rng)? as f64,
            Self::Dirichlet(ref concentrations) => {
                return dirichlet(concentrations, rng).map(|draw| draws.extend(draw));
            }
            Self::MvNormal(ref mean, ref covariance) => {
                let noise = correlated(mean.len(), covariance, 1, rng)?;
                draws.extend(mean.iter().zip(noise).map(|(mean, noise)| mean + noise));
                return Some(());
            }
            Self::Lkj(size, eta) => {
                return correlations(size, positive(eta)?, rng).map(|draw| draws.extend(&draw));
            }
        };
        draws.push(draw);
        Some(())
    }
}

/// A variant of [`Distribution`], by the types of its arguments. A model's table holds these, since
/// a closure for each statement would be code for the user's build to compile.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Constructor {
    Real(fn(f64) -> Distribution),
    RealReal(fn(f64, f64) -> Distribution),
    RealRealReal(fn(f64, f64, f64) -> Distribution),
    CountReal(fn(u32, f64) -> Distribution),
    CountRealReal(fn(u32, f64, f64) -> Distribution),
    Vector(fn(Vec<f64>) -> Distribution),
    RealVector(fn(f64, Vec<f64>) -> Distribution),
}

impl Constructor {
    pub(crate) fn call(self, given: &[f64]) -> Distribution {
        match self {
            Self::Real(make) => make(given[0]),
            Self::RealReal(make) => make(given[0], given[1]),
            Self::RealRealReal(make) => make(given[0], given[1], given[2]),
            Self::CountReal(make) => make(given[0] as u32, given[1]),
            Self::CountRealReal(make) => make(given[0] as u32, given[1], given[2]),
            Self::Vector(make) => make(given.into()),
            Self::RealVector(make) => make(given[0], given[1..].into()),
        }
    }
}

fn from<T, E>(distribution: Result<impl Sampler<T>, E>, rng: &mut ChaCha8Rng) -> Option<T> {
    Some(distribution.ok()?.sample(rng))
}

pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(known::StandardNormal)
}

pub fn unit(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(Open01)
}

/// An index, with chances in proportion to the exponentials of these, which are overwritten. NaN has none.
pub fn pick(log_weights: &mut [f64], rng: &mut ChaCha8Rng) -> usize {
    let (largest, mut total) = (log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max), 0.0);
    for weight in log_weights.iter_mut() {
        total += (*weight - largest).exp().max(0.0);
        *weight = total;
    }
    let chosen = total * unit(rng);
    log_weights.partition_point(|&so_far| so_far < chosen)
}

fn logistic(rng: &mut ChaCha8Rng) -> f64 {
    (unit(rng).recip() - 1.0).ln()
}

fn gamma(shape: f64, rng: &mut ChaCha8Rng) -> Option<f64> {
    from(known::Gamma::new(shape, 1.0), rng)
}

fn binomial(trials: u32, p: f64, rng: &mut ChaCha8Rng) -> Option<f64> {
    from(known::Binomial::new(trials.into(), p), rng).map(|count| count as f64)
}

fn poisson(mean: f64, rng: &mut ChaCha8Rng) -> Option<f64> {
    // Beyond its limit, the noise is under a billionth of the mean.
    if mean == 0.0 || mean > known::Poisson::<f64>::MAX_LAMBDA {
        Some(mean)
    } else {
        from(known::Poisson::new(mean), rng)
    }
}

/// In logarithms, since a gamma of a small shape underflows: Gamma(a) is Gamma(a + 1) U^(1 / a).
fn dirichlet(concentrations: &[f64], rng: &mut ChaCha8Rng) -> Option<Vec<f64>> {
    let ln_gamma =
        |&a: &f64| Some(gamma(a + 1.0, rng).filter(|_| a > 0.0)?.ln() + unit(rng).ln() / a);
    let logs: Vec<f64> = concentrations.iter().map(ln_gamma).collect::<Option<_>>()?;
    let largest = logs.iter().copied().reduce(f64::max)?;
    let total: f64 = logs.iter().map(|log| (log - largest).exp()).sum();
    Some(logs.iter().map(|log| (log - largest).exp() / total).collect())
}

/// Normal vectors of mean zero, one after another.
pub fn correlated(
    size: usize,
    covariance: &[f64],
    count: usize,
    rng: &mut ChaCha8Rng,
) -> Option<Vec<f64>> {
    let size = Some(size).filter(|size| size * size == covariance.len())?;
    let factor = DMatrix::from_row_slice(size, size, covariance).cholesky()?.unpack();
    Some((factor * DMatrix::from_fn(size, count, |_, _| normal(rng))).data.into())
}

/// Bartlett's decomposition: the correlations of a Wishart with 2 eta + size - 1 degrees of freedom.
fn correlations(size: usize, eta: f64, rng: &mut ChaCha8Rng) -> Option<DMatrix<f64>> {
    let mut factor =
        DMatrix::from_fn(size, size, |row, column| if column < row { normal(rng) } else { 0.0 });
    for row in 0..size {
        factor[(row, row)] = (2.0 * gamma(eta + (size - 1 - row) as f64 / 2.0, rng)?).sqrt();
        factor.row_mut(row).normalize_mut();
    }
    Some(&factor * factor.transpose())
}
