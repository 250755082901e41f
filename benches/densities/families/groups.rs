//! Varying effects.

use lacuna::prelude::*;
use rand::RngExt;

use super::*;
use crate::cases::{Chimpanzees, Counts, Radon};

/// Every group has a row; the rest are in no order.
fn groups(rows: usize, count: usize) -> Vec<u32> {
    let mut rng = rng();
    (0..rows).map(|row| if row < count { row } else { rng.random_range(0..count) } as u32).collect()
}

/// Gives the log density, and the slope of the mean.
fn varying(
    values: &[f64],
    slopes: &mut [f64],
    mean: f64,
    ln_sd: f64,
    of_sd: &mut f64,
) -> (f64, f64) {
    let (precision, mut squares, mut of_mean) = ((-2.0 * ln_sd).exp(), 0.0, 0.0);
    for (value, slope) in values.iter().zip(slopes) {
        let residual = value - mean;
        (squares, of_mean) = (squares + residual * residual, of_mean + residual);
        *slope -= residual * precision;
    }
    (residuals(values.len(), squares, ln_sd, precision, of_sd), of_mean * precision)
}

pub fn multilevel(rows: usize) -> (impl Model, impl LogDensity) {
    let ([log_radon, floor], count) = (columns(rows), rows / 10);
    let data = Radon { log_radon, floor, county: groups(rows, count) };
    let table = Vec::from_iter(
        (0..rows).map(|at| (data.log_radon[at], data.floor[at], data.county[at] as usize)),
    );
    let twin = Twin::new(
        each("a[#]", count),
        "a_bar b_floor free(sigma_county) free(sigma)",
        move |position, gradient| {
            let ((a, scalars), (of_a, slopes)) =
                (position.split_at(count), gradient.split_at_mut(count));
            let (precision, mut squares, mut of_floor) = ((-2.0 * scalars[3]).exp(), 0.0, 0.0);
            for &(y, floor, county) in &table {
                let residual = y - a[county] - scalars[1] * floor;
                (squares, of_floor) = (squares + residual * residual, of_floor + residual * floor);
                of_a[county] += residual * precision;
            }
            let (of_counties, of_mean) = varying(a, of_a, scalars[0], scalars[2], &mut slopes[2]);
            (slopes[0], slopes[1]) = (of_mean, of_floor * precision);
            of_counties
                + residuals(rows, squares, scalars[3], precision, &mut slopes[3])
                + normal_prior(&scalars[..2], slopes, 10.0)
                + exponential_prior(&scalars[2..], &mut slopes[2..])
        },
    );
    (data, twin)
}

pub fn negative_binomial(rows: usize) -> (impl Model, impl LogDensity) {
    let ([x1, x2, x3, noise], sites, observers) = (columns(rows), rows / 10, 7);
    let y = Vec::from_iter((0..rows).map(|at| (1.0 + 0.5 * x1[at] + noise[at]).exp() as u32));
    let (site, observer) = (groups(rows, sites), groups(rows, observers));
    let table = Vec::from_iter((0..rows).map(|at| {
        (
            f64::from(y[at]),
            [x1[at], x2[at], x3[at]],
            site[at] as usize,
            sites + observer[at] as usize,
        )
    }));
    // ln Γ(y + φ) - ln Γ(φ) is the sum of ln(φ + k) for k below y, so rows need no gamma function.
    let above = Vec::from_iter(
        (0..*y.iter().max().unwrap()).map(|k| y.iter().filter(|&&y| y > k).count() as f64),
    );
    let names = each("u[#]", sites).chain(each("v[#]", observers));
    let twin = Twin::new(
        names,
        "a b1 b2 b3 free(phi) free(sigma_site) free(sigma_observer)",
        move |position, gradient| {
            let ((effects, scalars), (of_effects, slopes)) =
                (position.split_at(sites + observers), gradient.split_at_mut(sites + observers));
            let (phi, mut total, mut of_phi, mut of_fixed) = (scalars[4].exp(), 0.0, 0.0, [0.0; 4]);
            for &(y, x, site, observer) in &table {
                let ln_mu =
                    scalars[0] + dot(&x, &scalars[1..4]) + effects[site] + effects[observer];
                let mu = ln_mu.exp();
                let (ln_sum, ratio) = ((mu + phi).ln(), (y + phi) / (mu + phi));
                (total, of_phi) = (total + y * ln_mu - (y + phi) * ln_sum, of_phi - ln_sum - ratio);
                let slope = y - mu * ratio;
                add_multiple(&mut of_fixed, slope, &[1.0, x[0], x[1], x[2]]);
                of_effects[site] += slope;
                of_effects[observer] += slope;
            }
            for (k, count) in (0..).map(f64::from).zip(&above) {
                (total, of_phi) = (total + count * (phi + k).ln(), of_phi + count / (phi + k));
            }
            slopes[..4].copy_from_slice(&of_fixed);
            slopes[4] = phi * (of_phi + rows as f64 * (scalars[4] + 1.0));
            total
                + rows as f64 * phi * scalars[4]
                + varying(&effects[..sites], of_effects, 0.0, scalars[5], &mut slopes[5]).0
                + varying(
                    &effects[sites..],
                    &mut of_effects[sites..],
                    0.0,
                    scalars[6],
                    &mut slopes[6],
                )
                .0
                + normal_prior(&scalars[..1], slopes, 2.0)
                + normal_prior(&scalars[1..4], &mut slopes[1..], 1.0)
                + exponential_prior(&scalars[4..], &mut slopes[4..])
        },
    );
    let text = |codes: Vec<u32>| codes.iter().map(u32::to_string).collect();
    (Counts { y, x1, x2, x3, site: text(site), observer: text(observer) }, twin)
}

const TREATMENTS: usize = 4;
const PAIRS: usize = TREATMENTS * (TREATMENTS - 1) / 2;
/// The power of each row's diagonal in the density of `Lkj(2)` with its Jacobian.
const POWER: i32 = 3 + TREATMENTS as i32;
type Square = [[f64; TREATMENTS]; TREATMENTS];

/// Correlated effects, whose coordinates are the correlations', the sds', then standard normals.
#[derive(Clone, Default)]
struct Correlated {
    factor: Square,
    /// Each coordinate's cosh, over the length of its row of the factor before that was made 1.
    stretch: Square,
    sd: [f64; TREATMENTS],
    effects: Vec<[f64; TREATMENTS]>,
    of_effects: Vec<[f64; TREATMENTS]>,
}

impl Correlated {
    fn names(effect: &str, group: &str, count: usize) -> Vec<String> {
        let pairs = (0..TREATMENTS).flat_map(|i| each(&format!("free(rho_{group}[#,{i}])"), i));
        let effects =
            (0..count).flat_map(|at| each(&format!("free({effect}[{at},#])"), TREATMENTS));
        pairs.chain(each(&format!("free(sigma_{group}[#])"), TREATMENTS)).chain(effects).collect()
    }

    fn forward(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (mut total, mut pair) = (0.0, 0);
        for (i, (row, stretch)) in self.factor.iter_mut().zip(&mut self.stretch).enumerate() {
            let mut jacobian = 1.0;
            for j in 0..i {
                let up = position[pair].exp();
                (row[j], stretch[j]) = (0.5 * (up - 1.0 / up), 0.5 * (up + 1.0 / up));
                (gradient[pair], jacobian, pair) =
                    (row[j] / stretch[j], jacobian * stretch[j], pair + 1);
            }
            row[i] = 1.0;
            let diagonal = dot(row, row).sqrt().recip();
            row.iter_mut().chain(stretch).for_each(|entry| *entry *= diagonal);
            total += (jacobian * diagonal.powi(POWER)).ln();
        }
        let (ln_sd, standard) = position[PAIRS..].split_at(TREATMENTS);
        self.sd = std::array::from_fn(|at| ln_sd[at].exp());
        self.effects.clear();
        self.effects.extend(
            standard
                .chunks_exact(TREATMENTS)
                .map(|z| std::array::from_fn(|i| self.sd[i] * dot(&self.factor[i], z))),
        );
        self.of_effects.clear();
        self.of_effects.resize(self.effects.len(), [0.0; TREATMENTS]);
        total
            + exponential_prior(ln_sd, &mut gradient[PAIRS..])
            + normal_prior(standard, &mut gradient[PAIRS + TREATMENTS..], 1.0)
    }

    fn backward(&self, position: &[f64], gradient: &mut [f64]) {
        let (slopes, of_standard) = gradient.split_at_mut(PAIRS + TREATMENTS);
        let standard = position[PAIRS + TREATMENTS..]
            .chunks_exact(TREATMENTS)
            .zip(of_standard.chunks_exact_mut(TREATMENTS));
        let mut of_factor = Square::default();
        for (((z, of_z), effects), of_effects) in standard.zip(&self.effects).zip(&self.of_effects)
        {
            for i in 0..TREATMENTS {
                slopes[PAIRS + i] += of_effects[i] * effects[i];
                add_multiple(&mut of_factor[i], of_effects[i] * self.sd[i], z);
                add_multiple(of_z, of_effects[i] * self.sd[i], &self.factor[i]);
            }
        }
        let pairs = (0..TREATMENTS).flat_map(|i| (0..i).map(move |j| (i, j)));
        for ((i, j), slope) in pairs.zip(slopes) {
            let outwards = dot(&of_factor[i], &self.factor[i]) + f64::from(POWER);
            *slope += self.stretch[i][j] * (of_factor[i][j] - self.factor[i][j] * outwards);
        }
    }
}

pub fn correlated_effects(rows: usize) -> (impl Model, impl LogDensity) {
    let ([noise], actors, blocks) = (columns(rows), 5 + rows / 100, 6);
    let data = Chimpanzees {
        pulled_left: noise.iter().map(|&noise| noise > 0.0).collect(),
        treatment: (0..rows).map(|row| (row % TREATMENTS) as u32).collect(),
        actor: groups(rows, actors),
        block: (0..rows).map(|row| (row * blocks / rows) as u32).collect(),
    };
    let table = Vec::from_iter((0..rows).map(|at| {
        (
            data.pulled_left[at],
            [&data.treatment, &data.actor, &data.block].map(|codes| codes[at] as usize),
        )
    }));
    let (by_actor, by_block) =
        (Correlated::names("alpha", "actor", actors), Correlated::names("beta", "block", blocks));
    let (split, mut alpha, mut beta) =
        (by_actor.len(), Correlated::default(), Correlated::default());
    let twin = Twin::new(
        each("g[#]", TREATMENTS).chain(by_actor).chain(by_block),
        "",
        move |position, gradient| {
            let ((g, rest), (of_g, slopes)) =
                (position.split_at(TREATMENTS), gradient.split_at_mut(TREATMENTS));
            let ((first, second), (of_first, of_second)) =
                (rest.split_at(split), slopes.split_at_mut(split));
            let mut total = normal_prior(g, of_g, 1.0)
                + alpha.forward(first, of_first)
                + beta.forward(second, of_second);
            for &(y, [treatment, actor, block]) in &table {
                let sign = if y { 1.0 } else { -1.0 };
                let p = inv_logit(
                    sign * (g[treatment]
                        + alpha.effects[actor][treatment]
                        + beta.effects[block][treatment]),
                );
                total += p.ln();
                for slopes in
                    [&mut *of_g, &mut alpha.of_effects[actor], &mut beta.of_effects[block]]
                {
                    slopes[treatment] += sign * (1.0 - p);
                }
            }
            alpha.backward(first, of_first);
            beta.backward(second, of_second);
            total
        },
    );
    (data, twin)
}
