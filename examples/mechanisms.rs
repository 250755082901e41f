//! How do the usual treatments of a missing predictor fare under MCAR, MAR and MNAR?
//!
//! Each data set's true values are drawn from the priors below. The intervals of a correctly
//! specified model then cover at exactly their nominal rate, so that row also checks the sampler.

mod support;

use lacuna::prelude::*;
use support::{DATA_SETS, SEED, Study, monte_carlo_error};

const ROWS: usize = 150;
const IMPUTATIONS: usize = 40;
const LEVEL: f64 = 0.95;
const RESIDUAL_DF: f64 = ROWS as f64 - 3.0;

/// Both models have the same regression, so that only their treatment of the gaps differs.
macro_rules! regression {
    ($name:ident { $($mechanism:tt)* }) => {
        model! {
            struct $name { y: Vec<f64>, x: Vec<Option<f64>>, z: Vec<f64> }

            y ~ Normal(a + b * x + c * z, sigma);
            x ~ Normal(a_x + c_x * z, sigma_x);
            // Around 0, the biases of positive and negative slopes would cancel.
            b ~ Normal(1, 0.5);
            (a, c, a_x, c_x) ~ Normal(0, 0.5);
            (sigma, sigma_x) ~ LogNormal(0, 0.25);
            $($mechanism)*
        }
    };
}

regression!(Ignorable {});
regression!(Selection {
    is_missing(x) ~ Bernoulli(inv_logit(g + g_y * y + g_x * x));
    g ~ Normal(-1.25, 0.25);
    g_y ~ Normal(1, 0.5);
    // With the sign of g_y, this would happen to leave the slope almost unbiased when ignored.
    g_x ~ Normal(-2, 0.5);
});

#[derive(Clone, Copy, PartialEq)]
enum Mechanism {
    Mcar,
    Mar,
    Mnar,
}

/// The data and their true slope.
fn simulate(study: &mut Study, mechanism: Mechanism) -> (Ignorable, f64) {
    let (b, g) = (study.normal(1.0, 0.5), study.normal(-1.25, 0.25));
    let [a, c, a_x, c_x] = [(); 4].map(|()| study.normal(0.0, 0.5));
    let [sigma, sigma_x] = [(); 2].map(|()| study.normal(0.0, 0.25).exp());
    let [g_y, g_x] = [1.0, -2.0].map(|mean| study.normal(mean, 0.5));

    let z = study.around([0.0; ROWS], 1.0);
    let x = study.around(z.iter().map(|z| a_x + c_x * z), sigma_x);
    let y = study.around(x.iter().zip(&z).map(|(x, z)| a + b * x + c * z), sigma);
    let x = study.with_gaps(&x, |row| match mechanism {
        Mechanism::Mcar => f64::ln(0.5),
        Mechanism::Mar => g + g_y * y[row],
        Mechanism::Mnar => g + g_y * y[row] + g_x * x[row],
    });
    (Ignorable { y, x, z }, b)
}

struct Estimate {
    method: &'static str,
    slope: f64,
    interval: (f64, f64),
}

fn from_draws(method: &'static str, slope: Draws) -> Estimate {
    Estimate { method, slope: slope.mean(), interval: slope.interval(LEVEL) }
}

fn analyse(
    study: &mut Study,
    data: &Ignorable,
    mechanism: Mechanism,
) -> lacuna::Result<Vec<Estimate>> {
    let complete = study.fit(|nuts| data.complete_cases()?.sample(nuts))?;

    let typical = mean(data.x.iter().flatten().copied());
    let x = data.x.iter().map(|x| x.or(Some(typical))).collect();
    let substituted = study.fit(|nuts| Ignorable { x, ..data.clone() }.sample(nuts))?;

    let joint = study.fit(|nuts| data.sample(nuts))?;
    let (slopes, variances): (Vec<_>, Vec<_>) =
        joint.imputations(IMPUTATIONS)?.iter().map(|data| least_squares(&data)).unzip();
    let pooled = pool(&slopes, &variances, RESIDUAL_DF)?;

    let mut estimates = vec![
        from_draws("Complete cases", complete.draws(Ignorable::b)),
        from_draws("Mean substitution", substituted.draws(Ignorable::b)),
        Estimate {
            method: "Multiple imputation",
            slope: pooled.estimate,
            interval: pooled.interval(LEVEL),
        },
        from_draws("Joint model", joint.draws(Ignorable::b)),
    ];
    if mechanism == Mechanism::Mnar {
        let Ignorable { y, x, z } = data.clone();
        let selection = study.fit(|nuts| Selection { y, x, z }.sample(nuts))?;
        estimates.push(from_draws("Joint model with selection", selection.draws(Selection::b)));
    }
    Ok(estimates)
}

/// The slope on `x` and its variance, by taking the other terms out of both `x` and `y`.
fn least_squares(completed: &Ignorable) -> (f64, f64) {
    let x = Vec::from_iter(completed.x.iter().flatten().copied());
    let [x, y, z] = [&x, &completed.y, &completed.z].map(|column| residuals(column, &[1.0; ROWS]));
    let (x, y) = (residuals(&x, &z), residuals(&y, &z));
    let errors = residuals(&y, &x);
    (dot(&x, &y) / dot(&x, &x), dot(&errors, &errors) / RESIDUAL_DF / dot(&x, &x))
}

fn residuals(column: &[f64], term: &[f64]) -> Vec<f64> {
    let slope = dot(column, term) / dot(term, term);
    column.iter().zip(term).map(|(cell, term)| cell - slope * term).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

fn main() -> lacuna::Result<()> {
    println!("{DATA_SETS} data sets of {ROWS} rows for each mechanism, seed {SEED}\n");
    println!("| Gaps | Missing | Method | Bias | Interval width | Coverage |");
    println!("| --- | --- | --- | --- | --- | --- |");
    let (mut fits, mut refused) = (0, 0);
    for (name, mechanism) in
        [("MCAR", Mechanism::Mcar), ("MAR", Mechanism::Mar), ("MNAR", Mechanism::Mnar)]
    {
        let (mut study, mut results, mut gaps) = (Study::new(mechanism as usize), Vec::new(), 0);
        for _ in 0..DATA_SETS {
            let (data, truth) = simulate(&mut study, mechanism);
            gaps += data.x.iter().filter(|x| x.is_none()).count();
            results.push((truth, analyse(&mut study, &data, mechanism)?));
        }
        let missing = 100.0 * gaps as f64 / (DATA_SETS * ROWS) as f64;
        for (at, Estimate { method, .. }) in results[0].1.iter().enumerate() {
            let over_data_sets = |figure: fn(f64, &Estimate) -> f64| {
                mean(results.iter().map(|(truth, estimates)| figure(*truth, &estimates[at])))
            };
            let bias = over_data_sets(|truth, estimate| estimate.slope - truth);
            let width = over_data_sets(|_, Estimate { interval: (low, high), .. }| high - low);
            let coverage = over_data_sets(|truth, &Estimate { interval: (low, high), .. }| {
                (low..=high).contains(&truth).into()
            });
            println!(
                "| {name} | {missing:.0}% | {method} | {bias:+.3} | {width:.2} | {:.1}% ± {:.1} |",
                100.0 * coverage,
                100.0 * monte_carlo_error(coverage)
            );
        }
        (fits, refused) = (fits + study.fits, refused + study.refused);
    }
    println!(
        "\nIntervals are {:.0}%, and ± is one Monte Carlo standard error. \
         {refused} of {fits} fits were refused; their draws count like any others.",
        100.0 * LEVEL
    );
    Ok(())
}
