//! How likely is a positive finding to be true? It depends on how many of the hypotheses tested are.
//!
//! Whether each finding is real is a missing `bool`, and its posterior is the answer. The question
//! is from lecture 19 of McElreath's Statistical Rethinking (2017). Give a folder to write the two
//! pictures there, and not in `docs/pictures`.

use lacuna::prelude::*;
use std::path::Path;

model! {
    /// One positive finding for each base rate.
    pub struct Findings {
        positive: Vec<bool>,
        real: Vec<Option<bool>>,
        base_rate: Vec<f64>,
        power: f64 = 0.5,
        false_positive_rate: f64 = 0.05,
    }

    positive ~ Bernoulli(if real { power } else { false_positive_rate });
    real ~ Bernoulli(base_rate);
}

const STEPS: u32 = 50;
/// Nothing here is continuous, so the draws are independent.
const DRAWS: usize = 100_000;

/// Each base rate from 0 to 0.5, with the probability that its positive finding is real.
pub fn curve(power: f64, false_positive_rate: f64) -> lacuna::Result<Vec<(f64, f64)>> {
    let base_rate =
        Vec::from_iter((0..=STEPS).map(|step| 0.5 * f64::from(step) / f64::from(STEPS)));
    let (positive, real) = (vec![true; base_rate.len()], vec![None; base_rate.len()]);
    let findings = Findings { positive, real, base_rate, power, false_positive_rate };
    let fit = findings.sample(&Nuts::default().seed(1).draws(DRAWS / 4))?;
    let real = fit.draws(Findings::real).iter().map(|real| real.mean());
    let curve = Vec::from_iter(findings.base_rate.into_iter().zip(real));

    let mut largest_error = 0f64;
    for &(base_rate, found) in &curve {
        let true_positives = power * base_rate;
        let by_bayes = true_positives / (true_positives + false_positive_rate * (1.0 - base_rate));
        let standard_error = (by_bayes * (1.0 - by_bayes) / DRAWS as f64).sqrt();
        assert!((found - by_bayes).abs() <= 4.5 * standard_error, "{found} is not {by_bayes}");
        largest_error = largest_error.max((found - by_bayes).abs());
    }
    println!(
        "Power {power:.1}, false-positive rate {false_positive_rate:.2}: Pr(real) is {:.2} at a \
         base rate of {}, and always within {largest_error:.4} of Bayes' rule.",
        curve[10].1, curve[10].0
    );
    Ok(curve)
}

pub fn analyse(folder: &Path) -> lacuna::Result<()> {
    let (mut by_power, mut by_rate) = (Vec::new(), Vec::new());
    for power in [0.5, 0.8, 1.0] {
        by_power.push((format!("power {power}"), curve(power, 0.05)?));
    }
    for rate in [0.05, 0.10, 0.15] {
        by_rate.push((format!("rate {rate:.2}"), curve(0.5, rate)?));
    }
    for (curves, title, file) in [
        (by_power, "By power, at a false-positive rate of 0.05", "base-rates-by-power.svg"),
        (by_rate, "By false-positive rate, at a power of 0.5", "base-rates-by-false-positives.svg"),
    ] {
        let plot = Plot::curves(curves).title(title).x_title("Base rate");
        plot.y_title("Pr(real | positive)").write_svg(folder.join(file))?;
    }
    Ok(())
}

fn main() -> lacuna::Result<()> {
    let pictures = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/pictures");
    analyse(std::env::args_os().nth(1).unwrap_or(pictures.into()).as_ref())
}
