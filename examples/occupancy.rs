//! Site occupancy with unequal numbers of surveys, on simulated data.

#[expect(dead_code, reason = "the simulation studies use the rest")]
mod support;

use lacuna::prelude::*;

use support::Study;

model! {
    /// A survey that was never made has no row, and no term.
    pub struct Occupancy {
        site: Vec<u32>,
        survey: Vec<u32>,
        #[per(site)] forest: Vec<f64>,
        #[grid(site, survey)] seen: Vec<Option<bool>>,
        #[grid(site, survey)] date: Vec<Option<f64>>,
    }

    occupied[site] ~ Bernoulli(inv_logit(a + b * forest));
    if !is_missing(date) {
        let logit(p) = c + d * date;
        seen ~ Bernoulli(occupied[site] * p);
    }
    let sites = sum(occupied);
    (a, b, c, d) ~ Normal(0, 1.5);
}

/// Of a, b, c and d.
pub const TRUTH: [f64; 4] = [0.3, 1.0, -0.2, -0.7];

/// The data, and how many sites are occupied.
pub fn simulate(sites: u32) -> (Occupancy, f64) {
    let (mut study, mut data, mut total) = (Study::new(2), Occupancy::default(), 0.0);
    let [a, b, c, d] = TRUTH;
    for site in 0..sites {
        let forest = study.normal(0.0, 1.0);
        let is_occupied = study.happens(a + b * forest);
        for survey in 1..=1 + site % 5 {
            let date = study.normal(0.0, 1.0);
            data.site.push(site);
            data.survey.push(survey);
            data.forest.push(forest);
            data.seen.push(Some(is_occupied && study.happens(c + d * date)));
            data.date.push(Some(date));
        }
        total += f64::from(is_occupied);
    }
    (data, total)
}

fn main() -> lacuna::Result<()> {
    let (data, occupied) = simulate(300);
    let fit = data.sample(&Nuts::default().seed(1))?;
    println!("{}\n\nThe true a, b, c and d are {TRUTH:?}.", fit.summary());
    let (low, high) = fit.draws(Occupancy::sites).interval(0.89);
    println!("From {low} to {high} of the 300 sites are occupied (89%); in truth {occupied} are.");
    Ok(())
}
