//! Textbook log densities on dual numbers, and the comparison of a model with them.

use lacuna::prelude::*;
use num_dual::{Dual64, DualNum};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::collections::HashMap;
use std::f64::consts::{LN_2, PI, SQRT_2, TAU};

/// Every length of a last block at every width, on none to four whole blocks; then lengths on
/// either side of where the running sums are folded, at the widest.
fn row_counts() -> impl Iterator<Item = usize> {
    (0..=33).chain([4095, 4096, 4097, 9001])
}

/// The unknowns by name, and the log density so far.
pub struct Twin {
    coordinates: HashMap<String, Dual64>,
    pub total: Dual64,
}

impl Twin {
    pub fn real(&mut self, name: &str) -> Dual64 {
        self.coordinates.remove(name).expect(name)
    }

    pub fn positive(&mut self, name: &str) -> Dual64 {
        let free = self.real(&format!("free({name})"));
        self.total += free;
        free.exp()
    }

    /// A column's observed cells, and its missing ones by way of `unknown`.
    pub fn fill(
        &mut self,
        name: &str,
        column: &[Option<f64>],
        unknown: fn(&mut Self, &str) -> Dual64,
    ) -> Vec<Dual64> {
        let cell = |(row, cell): (usize, &Option<f64>)| {
            cell.map_or_else(|| unknown(self, &format!("{name}[{row}]")), Dual64::from)
        };
        column.iter().enumerate().map(cell).collect()
    }

    /// A parameter with a standard normal prior.
    pub fn coefficient(&mut self, name: &str) -> Dual64 {
        let value = self.real(name);
        self.total += normal(value, 0.0, 1.0);
        value
    }
}

pub fn normal(x: impl Into<Dual64>, mean: impl Into<Dual64>, sd: impl Into<Dual64>) -> Dual64 {
    let sd = sd.into();
    -((x.into() - mean.into()) / sd).powi(2) / 2.0 - (sd * TAU.sqrt()).ln()
}

pub fn log_normal(x: Dual64, mean_log: Dual64, sd_log: impl Into<Dual64>) -> Dual64 {
    normal(x.ln(), mean_log, sd_log) - x.ln()
}

pub fn half_normal(x: Dual64, scale: impl Into<Dual64>) -> Dual64 {
    normal(x, 0.0, scale) + LN_2
}

pub fn half_cauchy(x: Dual64, scale: impl Into<Dual64>) -> Dual64 {
    let scale = scale.into();
    (scale * 2.0 / PI / (scale * scale + x * x)).ln()
}

pub fn exponential(x: Dual64, rate: impl Into<Dual64>) -> Dual64 {
    let rate = rate.into();
    rate.ln() - rate * x
}

pub fn bernoulli(x: bool, p: Dual64) -> Dual64 {
    if x { p.ln() } else { (-p).ln_1p() }
}

pub fn poisson(x: u32, mean: Dual64) -> Dual64 {
    (1..=x).map(|k| (mean / f64::from(k)).ln()).sum::<Dual64>() - mean
}

pub fn inv_logit(x: Dual64) -> Dual64 {
    ((-x).exp() + 1.0).recip()
}

pub fn normal_cdf(x: Dual64) -> Dual64 {
    Dual64::new(libm::erfc(-x.re / SQRT_2) / 2.0, normal(x.re, 0.0, 1.0).re.exp() * x.eps)
}

/// Makes random columns of one length.
pub struct Columns {
    pub rows: usize,
    rng: ChaCha8Rng,
}

impl Columns {
    pub fn reals(&mut self, range: std::ops::Range<f64>) -> Vec<f64> {
        (0..self.rows).map(|_| self.rng.random_range(range.clone())).collect()
    }

    pub fn counts(&mut self) -> Vec<u32> {
        self.reals(0.0..4.0).into_iter().map(|x| x as u32).collect()
    }

    pub fn flags(&mut self) -> Vec<bool> {
        self.reals(0.0..1.0).into_iter().map(|x| x < 0.5).collect()
    }

    /// From no gaps at all to nothing but gaps.
    pub fn incomplete(&mut self, range: std::ops::Range<f64>) -> Vec<Option<f64>> {
        let share = self.rng.random_range(-0.2..1.2f64).clamp(0.0, 1.0);
        self.reals(range).into_iter().map(|x| (!self.rng.random_bool(share)).then_some(x)).collect()
    }
}

/// Compares value and gradient at a random point for every row count and instruction set.
pub fn assert_matches<M: Model>(data: impl Fn(&mut Columns) -> M, density: impl Fn(&M, &mut Twin)) {
    for (rows, set) in row_counts()
        .flat_map(|rows| InstructionSet::available().into_iter().map(move |set| (rows, set)))
    {
        let mut columns =
            Columns { rows, rng: ChaCha8Rng::seed_from_u64((rows * set.lanes()) as u64) };
        let data = data(&mut columns);
        let mut generated = data.bind(&crate::every_unknown().instruction_set(set)).unwrap();
        let dimension = generated.dimension();
        columns.rows = dimension;
        let (position, mut gradient) = (columns.reals(-0.7..0.7), vec![f64::NAN; dimension]);
        let value = generated.log_density(&position, &mut gradient);

        let unit = |axis| (0..dimension).map(|at| f64::from(at == axis)).collect();
        let directions: Vec<Vec<f64>> = if rows < 100 {
            (0..dimension).map(unit).collect()
        } else {
            (0..3).map(|_| columns.reals(-1.0..1.0)).collect()
        };
        for direction in directions {
            let coordinates = (0..dimension)
                .map(|at| (generated.name(at), Dual64::new(position[at], direction[at])));
            let mut twin = Twin { coordinates: coordinates.collect(), total: 0.0.into() };
            density(&data, &mut twin);
            assert!(
                twin.coordinates.is_empty(),
                "unexpected unknowns: {:?}",
                twin.coordinates.keys()
            );
            let slope: f64 = gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
            let close =
                |got: f64, want: f64| (got - want).abs() < 1e-11 * (1.0 + rows as f64 + want.abs());
            assert!(
                close(value, twin.total.re) && close(slope, twin.total.eps),
                "{rows} rows on {set}: {value} and {slope}, not {}",
                twin.total
            );
        }
    }
}
