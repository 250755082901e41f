//! R-hat and effective sample size, after Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021),
//! Bayesian Analysis 16:667. Where the paper leaves a choice, this gives ArviZ's values, except
//! that equal draws have no ESS and that one chain has an R-hat, from its two halves.

use super::Draws;
use crate::math::{dot, mean, normal_quantile, quantile, variance};

const MIN_DRAWS: usize = 4;
const TAILS: [f64; 2] = [0.05, 0.95];

#[derive(Clone, Copy)]
pub struct Convergence {
    pub rhat: f64,
    pub ess_bulk: f64,
    pub ess_tail: f64,
}

/// Holds the normal score of each rank, which all the unknowns of a fit share.
pub struct Ranker {
    scores: Vec<f64>,
}

/// Each chain's first and last half, as chains of their own. An odd chain loses its middle draw.
struct Halves {
    values: Vec<f64>,
    length: usize,
}

impl Ranker {
    /// For draws of this shape.
    pub fn new(like: &Draws) -> Self {
        Self::of_count(like.chains().map(|chain| chain.len() / 2 * 2).sum())
    }

    fn of_count(count: usize) -> Self {
        let lower: Vec<f64> =
            (1..=count / 2).map(|rank| normal_score(rank as f64, count)).collect();
        let (middle, upper) = (vec![0.0; count % 2], lower.iter().rev().map(|score| -score));
        Self { scores: lower.iter().copied().chain(middle).chain(upper).collect() }
    }

    pub fn assess(&self, draws: &Draws) -> Convergence {
        let Some(halves) = Halves::new(draws) else {
            return Convergence { rhat: f64::NAN, ess_bulk: f64::NAN, ess_tail: f64::NAN };
        };
        let ascending = ascending(&halves.values);
        let bulk = Halves { values: self.normalised(&ascending), ..halves };
        let folded = Halves { values: self.normalised(&folded(&ascending)), ..halves };
        let tails = TAILS.map(|tail| {
            let threshold = quantile(draws.sorted(), tail);
            Halves {
                values: halves.values.iter().map(|&x| f64::from(x <= threshold)).collect(),
                ..halves
            }
            .ess()
        });
        Convergence {
            rhat: bulk.rhat().max(folded.rhat()),
            ess_bulk: bulk.ess(),
            ess_tail: tails[0].min(tails[1]),
        }
    }

    /// Equation 14. Ties share the mean of their ranks.
    fn normalised(&self, ascending: &[(f64, usize)]) -> Vec<f64> {
        let (mut scores, mut below) = (vec![0.0; ascending.len()], 0);
        for ties in ascending.chunk_by(|a, b| a.0 == b.0) {
            let score = match ties.len() {
                odd if odd % 2 == 1 => self.scores[below + odd / 2],
                even => normal_score((below + even / 2) as f64 + 0.5, ascending.len()),
            };
            ties.iter().for_each(|&(_, at)| scores[at] = score);
            below += ties.len();
        }
        scores
    }
}

/// Each value replaced by the standard normal quantile of its rank.
pub fn normal_scores(values: &[f64]) -> Vec<f64> {
    Ranker::of_count(values.len()).normalised(&ascending(values))
}

fn normal_score(rank: f64, count: usize) -> f64 {
    normal_quantile((rank - 0.375) / (count as f64 + 0.25))
}

/// Integers in the order of the numbers that they stand for, which sort faster. Its own inverse.
fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

pub fn sorted(values: &[f64]) -> Vec<f64> {
    let mut keys: Vec<i64> = values.iter().map(|value| ordered(value.to_bits() as i64)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(ordered(key) as u64)).collect()
}

/// Each value with its place.
fn ascending(values: &[f64]) -> Vec<(f64, usize)> {
    let mut keyed: Vec<(i64, usize)> =
        values.iter().map(|value| ordered(value.to_bits() as i64)).zip(0..).collect();
    keyed.sort_unstable_by_key(|&(key, _)| key);
    keyed.into_iter().map(|(_, at)| (values[at], at)).collect()
}

/// Equation 15: distances from the median, ascending.
fn folded(ascending: &[(f64, usize)]) -> Vec<(f64, usize)> {
    let (lower, upper) = ascending.split_at(ascending.len() / 2);
    let median = f64::midpoint(lower[lower.len() - 1].0, upper[0].0);
    let mut distances: Vec<_> =
        lower.iter().rev().chain(upper).map(|&(x, at)| ((x - median).abs(), at)).collect();
    // The stable sort finds the two runs, and only merges them.
    distances.sort_by_key(|(distance, _)| distance.to_bits());
    distances
}

pub fn ess_mean(draws: &Draws) -> f64 {
    Halves::new(draws).map_or(f64::NAN, Halves::ess)
}

/// Equations 3 and 4, from each chain's mean and variance: the mean variance within chains, and
/// the estimate of the posterior's variance that adds the variance between them.
pub fn variances(means: &[f64], chain_variances: &[f64], length: usize) -> (f64, f64) {
    let within = mean(chain_variances);
    (within, within * (length - 1) as f64 / length as f64 + variance(means))
}

impl Halves {
    fn new(draws: &Draws) -> Option<Self> {
        let full = draws.chains().next()?.len();
        let length = full / 2;
        let halves: Vec<&[f64]> =
            draws.chains().flat_map(|chain| [&chain[..length], &chain[full - length..]]).collect();
        let usable = full >= MIN_DRAWS && draws.values().iter().all(|value| value.is_finite());
        usable.then(|| Self { values: halves.concat(), length })
    }

    fn variances(&self) -> (f64, f64) {
        let (means, spreads): (Vec<f64>, Vec<f64>) =
            self.values.chunks_exact(self.length).map(|half| (mean(half), variance(half))).unzip();
        variances(&means, &spreads, self.length)
    }

    fn rhat(&self) -> f64 {
        let (within, total) = self.variances();
        (total / within).sqrt()
    }

    /// Equations 10 to 13, with Geyer's initial monotone sequence. Lags are computed only until
    /// that sequence ends, which for chains that mix is far less work than a Fourier transform.
    fn ess(mut self) -> f64 {
        let (within, total) = self.variances();
        if total == 0.0 {
            return f64::NAN;
        }
        for half in self.values.chunks_exact_mut(self.length) {
            let mean = mean(half);
            half.iter_mut().for_each(|value| *value -= mean);
        }
        let count = self.values.len() as f64;
        let correlation = |lag: usize| {
            let products: f64 =
                self.values.chunks_exact(self.length).map(|half| dot(half, &half[lag..])).sum();
            1.0 - (within - products / count) / total
        };

        let (mut lag, mut even, mut pair) = (0, 1.0, 1.0 + correlation(1));
        let (mut sum, mut smallest) = (0.0, f64::INFINITY);
        while pair > 0.0 && lag + 4 < self.length {
            smallest = smallest.min(pair);
            sum += smallest;
            lag += 2;
            even = correlation(lag);
            pair = even + correlation(lag + 1);
        }
        // Ending on half a pair steadies the estimate for chains that are antithetic.
        let last = if pair >= 0.0 { even } else { even.max(0.0) };
        count / (2.0 * sum - 1.0 + last).max(count.log10().recip())
    }
}
