//! Columns in their own units, where a random start is astronomically improbable.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const SEEDS: u64 = 10;

fn noise(rows: usize) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(rows as u64);
    (0..rows).map(|_| rng.sample(rand_distr::StandardNormal)).collect()
}

#[track_caller]
fn assert_recovers<M: Model>(data: &M, slope: Handle<M, lacuna::Scalar>, truth: f64) {
    for seed in 0..SEEDS {
        let fit = data.sample(&Nuts::default().seed(seed)).unwrap();
        let slope = fit.draws(slope);
        assert!(
            (slope.mean() - truth).abs() < 4.0 * slope.sd() && slope.sd() < truth / 3.0,
            "{slope:?}"
        );
        assert_eq!(fit.summary().trouble(), [] as [String; 0]);
    }
}

#[test]
fn counts_by_calendar_year() {
    model! {
        struct M { k: Vec<u32>, year: Vec<f64> }
        k ~ Poisson(exp(a + b * year));
        a ~ Normal(0, 1000);
        b ~ Normal(0, 1);
    }
    let year: Vec<f64> = (1970..2020).map(f64::from).collect();
    let rates = year.iter().map(|year| (4.0 + 0.03 * (year - 1995.0)).exp());
    let k = rates.zip(noise(50)).map(|(rate, z)| (rate + rate.sqrt() * z).round() as u32).collect();
    assert_recovers(&M { k, year }, M::b, 0.03);
}

#[test]
fn a_choice_by_income_with_gaps() {
    model! {
        struct M { owns: Vec<bool>, income: Vec<Option<f64>> }
        owns ~ Bernoulli(p);
        let probit(p) = a + b * income;
        income ~ LogNormal(m, s);
        (a, b, m) ~ Normal(0, 10);
        s ~ HalfNormal(2);
    }
    let income: Vec<f64> = noise(200).iter().map(|z| (10.5 + 0.6 * z).exp()).collect();
    let owns =
        income.iter().zip(noise(201)).map(|(income, z)| -1.2 + 3e-5 * income + z > 0.0).collect();
    let income =
        income.iter().enumerate().map(|(row, &income)| (row % 4 != 0).then_some(income)).collect();
    assert_recovers(&M { owns, income }, M::b, 3e-5);
}
