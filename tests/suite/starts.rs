//! Where chains start: unaided on columns in their own units, or where they are told.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::assert_mentions;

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

#[test]
fn missing_cells_do_not_settle_on_a_slope_of_the_wrong_sign() {
    model! {
        struct M { y: Vec<f64>, x: Vec<Option<f64>> }
        y ~ StudentT(30, b * x, 0.3);
        x ~ Normal(0, 1);
        b ~ Normal(0, 5);
    }
    let y = noise(300).iter().zip(noise(301)).map(|(x, z)| 2.0 * x + 0.3 * z).collect();
    let x = noise(300).iter().enumerate().map(|(row, &x)| (row % 3 == 0).then_some(x)).collect();
    assert_recovers(&M { y, x }, M::b, 2.0);
}

#[test]
fn chains_start_apart_unless_they_are_told_where() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64> }
        y ~ Normal(m * m + 0 * (s + cut[0]), 0.1);
        m ~ Normal(0, 10);
        s ~ Uniform(3, 4);
        cut ~ Normal(0, 1).ordered(2);
    }
    let (data, nuts) = (M { y: vec![25.0] }, crate::nuts().chains(16).draws(100));
    assert!(data.sample(&nuts).is_err());
    let together = nuts.start("m", -4.0).start("s", 3.9).start("cut[1]", -7.0);
    assert!(data.sample(&together)?.draws(M::m).quantile(1.0) < 0.0);

    let error = data.sample(&together.clone().start_chain(3, "m", 4.0)).unwrap_err();
    let m = error.fit::<M>().unwrap().draws(M::m);
    assert!(m.chains().enumerate().all(|(index, chain)| (chain[0] > 0.0) == (index == 3)));

    let refusal = |nuts: Nuts| data.sample(&nuts).unwrap_err();
    assert_mentions(&refusal(together.clone().start("s", 4.5)), &["`s`", "4.5", "support"]);
    assert_mentions(&refusal(together.clone().start("cut[0]", -6.0)), &["`cut[", "support"]);
    assert_mentions(&refusal(together.clone().start("n", 1.0)), &["`n`", "no unknown"]);
    assert_mentions(&refusal(together.start_chain(16, "m", 1.0)), &["chain 16"]);
    Ok(())
}

#[test]
fn a_trend_by_calendar_year_beside_a_gaussian_process() {
    model! {
        struct M { y: Vec<f64>, year: Vec<f64> }
        y ~ StudentT(10, a + b * year + f[row], 0.3);
        f[..] ~ MvNormal(0, cov = exp_quad(year, amplitude, 2, 1e-6));
        amplitude ~ HalfNormal(0.3);
        a ~ Normal(0, 10_000);
        b ~ Normal(0, 5);
    }
    let year: Vec<f64> = (2000..2012).map(f64::from).collect();
    let y = year.iter().zip(noise(12)).map(|(year, z)| 0.5 * (year - 2000.0) + 0.3 * z).collect();
    assert_recovers(&M { y, year }, M::b, 0.5);
}
