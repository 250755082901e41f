//! Times each call on a survey with eight incomplete columns of mixed types, and at ten times the rows.

#[expect(dead_code, reason = "the milk model is for the other benchmarks")]
mod support;

use lacuna::prelude::*;
use rand::{RngExt, rngs::ChaCha8Rng};
use std::time::Instant;
use support::{figure, normals, seconds_each, with_gaps};

const SIZES: [usize; 2] = [5_000, 50_000];
const MISSING: f64 = 0.15;
const IMPUTATIONS: usize = 20;

model! {
    struct Survey {
        pressure: Vec<f64>,
        age: Vec<f64>,
        weight: Vec<Option<f64>>,
        waist: Vec<Option<f64>>,
        income: Vec<Option<f64>>,
        sugar: Vec<Option<f64>>,
        smoker: Vec<Option<bool>>,
        active: Vec<Option<bool>>,
        drinks: Vec<Option<u32>>,
        diet: Vec<Option<String>>,
    }

    pressure ~ Normal(base[diet] + dot(terms, b), sigma);
    let terms = [age, weight, waist, ln(income), ln(sugar), smoker, active, drinks];
    weight ~ Normal(dot([1, age, active], w), s_weight);
    waist ~ Normal(dot([1, weight], c), s_waist);
    income ~ LogNormal(dot([1, age], i), s_income);
    sugar ~ Gamma(shape, shape * exp(-dot([1, weight], g)));
    smoker ~ Bernoulli(inv_logit(dot([1, age], s)));
    active ~ Bernoulli(inv_logit(dot([1, smoker], a)));
    drinks ~ Binomial(3, inv_logit(dot([1, smoker], d)));
    diet ~ Categorical(share);

    share[diet] ~ Dirichlet(2);
    (base[diet], b[..], w[..], c[..], i[..], g[..], s[..], a[..], d[..]) ~ Normal(0, 2);
    (sigma, s_weight, s_waist, s_income, shape) ~ Exponential(0.5);
}

fn chance(logit: f64, rng: &mut ChaCha8Rng) -> bool {
    rng.random_bool(1.0 / (1.0 + (-logit).exp()))
}

fn simulate(rows: usize) -> Survey {
    let rng = &mut support::rng();
    let age = normals(rows, rng);
    let smoker = Vec::from_iter(age.iter().map(|age| chance(0.5 * age - 0.8, rng)));
    let active = Vec::from_iter(smoker.iter().map(|&smoker| chance(0.4 - f64::from(smoker), rng)));
    let drinks = Vec::from_iter(smoker.iter().map(|&smoker| {
        (0..3).map(|_| u32::from(chance(f64::from(smoker) - 0.5, rng))).sum::<u32>()
    }));
    let diet = Vec::from_iter((0..rows).map(|_| rng.random_range(0..3)));
    let mut around = |mean: &dyn Fn(usize) -> f64, sd: f64| {
        Vec::from_iter(
            normals(rows, rng).into_iter().enumerate().map(|(row, noise)| mean(row) + sd * noise),
        )
    };
    let weight = around(&|row| 0.3 * age[row] - 0.5 * f64::from(active[row]), 0.9);
    let waist = around(&|row| 0.7 * weight[row], 0.7);
    let income = Vec::from_iter(around(&|row| 0.2 * age[row], 0.6).into_iter().map(f64::exp));
    let noise = around(&|_| 0.0, 1.0);
    let gamma = rand_distr::Gamma::new(5.0, 0.2).expect("both are positive");
    let sugar =
        Vec::from_iter(weight.iter().map(|weight| (0.3 * weight).exp() * rng.sample(gamma)));
    let pressure = |row: usize| {
        let habits = 0.6 * f64::from(smoker[row]) - 0.4 * f64::from(active[row])
            + 0.2 * f64::from(drinks[row]);
        let body = 0.5 * age[row]
            + 0.4 * weight[row]
            + 0.2 * waist[row]
            + 0.3 * (sugar[row] / income[row]).ln();
        0.3 * diet[row] as f64 + habits + body + noise[row]
    };
    Survey {
        pressure: (0..rows).map(pressure).collect(),
        age,
        weight: with_gaps(weight, MISSING, rng),
        waist: with_gaps(waist, MISSING, rng),
        income: with_gaps(income, MISSING, rng),
        sugar: with_gaps(sugar, MISSING, rng),
        smoker: with_gaps(smoker, MISSING, rng),
        active: with_gaps(active, MISSING, rng),
        drinks: with_gaps(drinks, MISSING, rng),
        diet: with_gaps(
            diet.into_iter().map(|at| ["fish", "meat", "plants"][at].into()).collect(),
            MISSING,
            rng,
        ),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = tempfile::NamedTempFile::new()?;
    println!("Milliseconds for each call, on default settings and all cores.\n");
    println!(
        "| rows | missingness | complete_cases | bind | a gradient | gradients | sample | least ESS | summary | its audit | {IMPUTATIONS} data sets as CSV |"
    );
    println!("|{}", " ---: |".repeat(11));
    for rows in SIZES.into_iter().filter(|rows| support::is_wanted(&[&rows.to_string()])) {
        let survey = simulate(rows);
        let mut density = survey.bind(&Nuts::default().threads(1))?;
        let (position, mut gradient) =
            (vec![0.1; density.dimension()], vec![0.0; density.dimension()]);
        let before = [
            seconds_each(|| survey.missingness().unwrap().to_string()),
            seconds_each(|| survey.complete_cases().unwrap()),
            seconds_each(|| survey.bind(&Nuts::default()).unwrap()),
            seconds_each(|| density.log_density(&position, &mut gradient)),
        ];
        let start = Instant::now();
        let fit = survey.sample(&Nuts::default().seed(1))?;
        let (sampled, summary, finished) = (start.elapsed(), fit.summary(), start.elapsed());
        let least_ess = summary.rows().iter().map(|row| row.ess_bulk).fold(f64::INFINITY, f64::min);
        let after = [
            (finished - sampled).as_secs_f64(),
            seconds_each(|| fit.audit()),
            seconds_each(|| fit.imputations(IMPUTATIONS).unwrap().write_csv(&file).unwrap()),
        ];
        let cells = |seconds: &[f64]| {
            Vec::from_iter(seconds.iter().map(|seconds| figure(seconds * 1e3))).join(" | ")
        };
        let (gradients, sampled) = (fit.diagnostics().gradients(), cells(&[sampled.as_secs_f64()]));
        println!(
            "| {rows} | {} | {gradients} | {sampled} | {least_ess:.0} | {} |",
            cells(&before),
            cells(&after)
        );
    }
    Ok(())
}
