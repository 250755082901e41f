//! A regression on an exposure of which 30% is under the detection limit, on simulated data, beside
//! the biased answer from putting a substitute in those cells.

#[expect(dead_code, reason = "the simulation studies use the rest")]
mod support;

use lacuna::prelude::*;

use support::Study;

model! {
    /// The laboratory reports the limit itself for each sample that is under it.
    pub struct Exposure { score: Vec<f64>, lead: Vec<f64>, below: Vec<bool>, age: Vec<f64>, limit: f64 = 0.59 }

    score ~ Normal(a + b * ln(lead) + c * age, sigma);
    lead ~ LogNormal(m + d * age, s).left_censored(below, at = limit);
    (a, b, c, m, d) ~ Normal(0, 5);
    (sigma, s) ~ HalfNormal(5);
}

pub const SLOPE: f64 = -1.0;

pub fn simulate(rows: usize) -> Exposure {
    let (mut study, mut data) = (Study::new(1), Exposure::default());
    for _ in 0..rows {
        let age = study.normal(0.0, 1.0);
        let ln_lead = study.normal(0.3 * age, 0.95);
        data.score.push(study.normal(2.0 + SLOPE * ln_lead + 0.5 * age, 1.0));
        data.lead.push(ln_lead.exp().max(data.limit));
        data.below.push(ln_lead.exp() < data.limit);
        data.age.push(age);
    }
    data
}

/// The same cells, each taken for a measurement.
pub fn substituted(data: &Exposure) -> Exposure {
    Exposure { below: vec![false; data.below.len()], ..data.clone() }
}

fn main() -> lacuna::Result<()> {
    let (data, nuts) = (simulate(1000), Nuts::default().seed(1));
    let below = data.below.iter().filter(|&&below| below).count();
    println!(
        "{below} of {} values are under the limit. The true slope is {SLOPE}.\n",
        data.below.len()
    );
    let [censored, naive] =
        [data.sample(&nuts)?, substituted(&data).sample(&nuts)?].map(|fit| fit.draws(Exposure::b));
    println!("{}", side_by_side("b", [("censored", censored), ("the limit as a value", naive)])?);
    Ok(())
}
