//! Outcomes that are not plain normal ones.

use lacuna::prelude::*;

use super::*;
use crate::cases::GaussMix;

fn pairs<Y: Copy>(y: &[Y], x: &[f64]) -> Vec<(Y, f64)> {
    y.iter().copied().zip(x.iter().copied()).collect()
}

/// By its recurrence and then its asymptotic series.
fn digamma(x: f64) -> f64 {
    let (far, square) = (x + 10.0, (x + 10.0).powi(-2));
    let series =
        square * (1.0 / 12.0 - square * (1.0 / 120.0 - square * (1.0 / 252.0 - square / 240.0)));
    far.ln() - 0.5 / far - series - (0..10).map(|k| 1.0 / (x + f64::from(k))).sum::<f64>()
}

pub fn student_t(rows: usize) -> (impl Model, impl LogDensity) {
    model! {
        struct Robust { y: Vec<f64>, x: Vec<f64> }
        y ~ StudentT(nu, a + b * x, sigma);
        (a, b) ~ Normal(0, 1);
        (nu, sigma) ~ Exponential(1);
    }
    let [y, x] = columns(rows);
    let table = pairs(&y, &x);
    let twin = Twin::new([], "a b free(nu) free(sigma)", move |position, slopes| {
        let (nu, n) = (position[2].exp(), rows as f64);
        let (precision, mut logarithms, mut shares, mut of_mean) =
            ((-2.0 * position[3]).exp() / nu, 0.0, 0.0, [0.0; 2]);
        for &(y, x) in &table {
            let residual = y - position[0] - position[1] * x;
            let sum = 1.0 + residual * residual * precision;
            let pull = residual * precision / sum;
            (logarithms, shares) = (logarithms + sum.ln(), shares + pull * residual);
            add_multiple(&mut of_mean, pull, &[1.0, x]);
        }
        add_multiple(slopes, nu + 1.0, &of_mean);
        slopes[3] = (nu + 1.0) * shares - n;
        slopes[2] = 0.5
            * (slopes[3] + nu * (n * (digamma(0.5 * (nu + 1.0)) - digamma(0.5 * nu)) - logarithms));
        n * (libm::lgamma(0.5 * (nu + 1.0))
            - libm::lgamma(0.5 * nu)
            - 0.5 * position[2]
            - position[3])
            - 0.5 * (nu + 1.0) * logarithms
            + normal_prior(&position[..2], slopes, 1.0)
            + exponential_prior(&position[2..], &mut slopes[2..])
    });
    (Robust { y, x }, twin)
}

pub fn zero_inflated(rows: usize) -> (impl Model, impl LogDensity) {
    model! {
        struct Inflated { y: Vec<u32>, x: Vec<f64> }
        y ~ ZeroInflated(inv_logit(c), Poisson(exp(a + b * x)));
        (a, b, c) ~ Normal(0, 1);
    }
    let [x, noise] = columns(rows);
    let y = Vec::from_iter(noise.iter().map(|noise| (1.5 + 2.0 * noise) as u32));
    let table = pairs(&y, &x);
    let twin = Twin::new([], "a b c", move |position, slopes| {
        let (odds, mut total, mut sums) = (position[2].exp(), 0.0, [0.0; 3]);
        for &(y, x) in &table {
            let (ln_rate, y) = (position[0] + position[1] * x, f64::from(y));
            let rate = ln_rate.exp();
            let (term, real) = if y > 0.0 {
                (y * ln_rate - rate, 1.0)
            } else {
                let none = (-rate).exp();
                ((odds + none).ln(), none / (odds + none))
            };
            total += term;
            add_multiple(&mut sums, 1.0, &[y - real * rate, (y - real * rate) * x, 1.0 - real]);
        }
        slopes.copy_from_slice(&sums);
        slopes[2] -= rows as f64 * odds / (1.0 + odds);
        total - rows as f64 * odds.ln_1p() + normal_prior(position, slopes, 1.0)
    });
    (Inflated { y, x }, twin)
}

pub fn censored(rows: usize) -> (impl Model, impl LogDensity) {
    model! {
        struct Survival { days: Vec<f64>, alive: Vec<bool>, x: Vec<f64> }
        days ~ Weibull(shape, exp(a + b * x)).right_censored(alive);
        (a, b) ~ Normal(0, 1);
        shape ~ Exponential(1);
    }
    let [ln_days, x, noise] = columns(rows);
    let alive = Vec::from_iter(noise.iter().map(|&noise| noise > 0.5));
    let table = Vec::from_iter((0..rows).map(|at| (ln_days[at], x[at], f64::from(!alive[at]))));
    let deaths: f64 = table.iter().map(|row| row.2).sum();
    let twin = Twin::new([], "a b free(shape)", move |position, slopes| {
        let (shape, mut total, mut sums) = (position[2].exp(), deaths * position[2], [0.0; 3]);
        for &(ln_days, x, died) in &table {
            let distance = ln_days - position[0] - position[1] * x;
            let hazard = (shape * distance).exp();
            total += died * shape * distance - hazard;
            add_multiple(&mut sums, died - hazard, &[-1.0, -x, distance]);
        }
        add_multiple(slopes, shape, &sums);
        slopes[2] += deaths;
        total
            + normal_prior(&position[..2], slopes, 1.0)
            + exponential_prior(&position[2..], &mut slopes[2..])
    });
    (Survival { days: ln_days.into_iter().map(f64::exp).collect(), alive, x }, twin)
}

/// Fills `values` from ordered coordinates. Gives the log Jacobian.
fn ascend(free: &[f64], values: &mut [f64]) -> f64 {
    values[0] = free[0];
    (1..values.len()).for_each(|at| values[at] = values[at - 1] + free[at].exp());
    free[1..values.len()].iter().sum()
}

/// Turns the slopes of ordered values into those of their coordinates.
fn descend(values: &[f64], slopes: &mut [f64]) {
    for at in (1..values.len()).rev() {
        slopes[at - 1] += slopes[at];
        slopes[at] = slopes[at] * (values[at] - values[at - 1]) + 1.0;
    }
}

pub fn ordinal(rows: usize) -> (impl Model, impl LogDensity) {
    model! {
        struct Ordinal { y: Vec<u32>, x: Vec<f64> }
        y ~ OrderedLogistic(b * x, cut);
        b ~ Normal(0, 1);
        cut ~ Normal(0, 1.5).ordered(6);
    }
    let [x, noise] = columns(rows);
    let y = Vec::from_iter(noise.iter().map(|noise| (4.5 + 2.0 * noise).clamp(1.0, 7.0) as u32));
    let table = pairs(&y, &x);
    let twin = Twin::new(each("free(cut[#])", 6), "b", move |position, slopes| {
        let (mut cuts, mut of_cuts, mut of_b) = ([f64::INFINITY; 8], [0.0; 8], 0.0);
        let mut total = ascend(position, &mut cuts[1..7]);
        let mut odds = cuts.map(|cut| (-cut).exp());
        odds[0] = f64::INFINITY;
        for &(y, x) in &table {
            let (y, scale) = (y as usize, (position[6] * x).exp());
            let [low, high] = [y - 1, y].map(|at| 1.0 / (1.0 + scale * odds[at]));
            let reciprocal = 1.0 / (high - low);
            total -= reciprocal.ln();
            of_cuts[y] += high * (1.0 - high) * reciprocal;
            of_cuts[y - 1] -= low * (1.0 - low) * reciprocal;
            of_b += (high + low - 1.0) * x;
        }
        slopes[..6].copy_from_slice(&of_cuts[1..7]);
        slopes[6] = of_b;
        total += normal_prior(&cuts[1..7], slopes, 1.5)
            + normal_prior(&position[6..], &mut slopes[6..], 1.0);
        descend(&cuts[1..7], slopes);
        total
    });
    (Ordinal { y, x }, twin)
}

pub fn softmax(rows: usize) -> (impl Model, impl LogDensity) {
    model! {
        struct Choice { y: Vec<u32>, x: Vec<f64> }
        y ~ Categorical(softmax([0, a1 + b1 * x, a2 + b2 * x]));
        (a1, b1, a2, b2) ~ Normal(0, 1);
    }
    let ([x], y) = (columns(rows), Vec::from_iter((0..rows as u32).map(|row| row % 3)));
    let table = pairs(&y, &x);
    let twin = Twin::new([], "a1 b1 a2 b2", move |position, slopes| {
        let (mut total, mut sums) = (0.0, [0.0; 4]);
        for &(y, x) in &table {
            let scores = [0.0, position[0] + position[1] * x, position[2] + position[3] * x];
            let odds = [scores[1].exp(), scores[2].exp()];
            let sum = 1.0 + odds[0] + odds[1];
            let [first, second] = [1, 2].map(|at| f64::from(y == at) - odds[at as usize - 1] / sum);
            total += scores[y as usize] - sum.ln();
            add_multiple(&mut sums, 1.0, &[first, first * x, second, second * x]);
        }
        slopes.copy_from_slice(&sums);
        total + normal_prior(position, slopes, 1.0)
    });
    (Choice { y, x }, twin)
}

pub fn mixture(rows: usize) -> (impl Model, impl LogDensity) {
    let [y] = columns(rows);
    let data = GaussMix { y: y.clone() };
    let twin = Twin::new(
        each("free(mu[#])", 2).chain(each("free(sigma[#])", 2)),
        "free(theta)",
        move |position, slopes| {
            let (mut mu, theta, mut sums) = ([0.0; 2], inv_logit(position[4]), [0.0; 5]);
            let (ln_weights, precisions) =
                ([theta.ln(), (1.0 - theta).ln()], [2, 3].map(|at| (-position[at]).exp()));
            let mut total = ascend(position, &mut mu) + 5.0 * (ln_weights[0] + ln_weights[1]);
            for y in &y {
                let z = [0, 1].map(|at| (y - mu[at]) * precisions[at]);
                let [first, second] =
                    [0, 1].map(|at| ln_weights[at] - position[2 + at] - 0.5 * z[at] * z[at]);
                let sum = 1.0 + (-(first - second).abs()).exp();
                let share = if first > second { 1.0 / sum } else { 1.0 - 1.0 / sum };
                total += first.max(second) + sum.ln();
                let pulls = [share * z[0], (1.0 - share) * z[1]];
                add_multiple(
                    &mut sums,
                    1.0,
                    &[pulls[0], pulls[1], pulls[0] * z[0], pulls[1] * z[1], share],
                );
            }
            let (n, first) = (rows as f64, sums[4]);
            slopes.copy_from_slice(&[
                sums[0] * precisions[0],
                sums[1] * precisions[1],
                sums[2] - first,
                sums[3] - (n - first),
                first + 5.0 - (n + 10.0) * theta,
            ]);
            total += normal_prior(&mu, slopes, 2.0);
            descend(&mu, slopes);
            total
                + (2..4)
                    .map(|at| half_normal_prior(position[at], &mut slopes[at], 2.0))
                    .sum::<f64>()
        },
    );
    (data, twin)
}
