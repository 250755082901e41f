//! The three examples, against their true values and against Stan. `benches/trials/run --references`
//! prints the figures in `stan.csv`.
#![allow(
    dead_code,
    clippy::duplicate_mod,
    reason = "only the examples' models and data are wanted"
)]

#[path = "../../examples/detection_limit.rs"]
mod detection_limit;
#[path = "../../examples/occupancy.rs"]
mod occupancy;
#[path = "../../examples/trial.rs"]
mod trial;

use std::collections::BTreeMap;

use crate::*;
use detection_limit::Exposure;
use occupancy::Occupancy;
use trial::Trial;

/// For each unknown, its mean and sd, and the Monte Carlo error of each.
fn stan(example: &str) -> BTreeMap<String, [f64; 4]> {
    let rows = csv::Reader::from_reader(include_str!("stan.csv").as_bytes()).into_deserialize();
    let rows = rows.map(Result::<(String, String, [f64; 4]), _>::unwrap);
    rows.filter(|row| row.0 == example).map(|(_, name, figures)| (name, figures)).collect()
}

#[track_caller]
fn assert_agrees(draws: &Draws, [mean, sd, mean_error, sd_error]: [f64; 4]) {
    let squares = draws.map(|x| (x - mean).powi(2));
    let errors = [
        (draws.mean() - mean) / draws.mcse_mean().hypot(mean_error),
        (squares.mean() - sd * sd) / squares.mcse_mean().hypot(2.0 * sd * sd_error),
    ];
    assert!(
        draws.ess_bulk() > MIN_ESS && errors.iter().all(|z| z.abs() < STANDARD_ERRORS),
        "{draws:?}: {errors:?}"
    );
}

/// Gives how many unknowns it compared.
fn assert_all_agree(posterior: &Posterior, example: &str) -> usize {
    let shared = stan(example)
        .into_iter()
        .filter_map(|(name, figures)| Some((posterior.draws(&name)?, figures)));
    shared.map(|(draws, figures)| assert_agrees(&draws, figures)).count()
}

#[track_caller]
fn assert_recovers(draws: &Draws, truth: f64) {
    assert!((draws.mean() - truth).abs() < 3.0 * draws.sd(), "{draws:?} is far from {truth}");
}

#[test]
fn the_trial_at_random_and_with_a_jump_to_reference() -> lacuna::Result<()> {
    let ((data, [on_treatment, after_jump]), stan) = (trial::simulate(600), stan("trial"));
    let fit = data.sample(&nuts())?;
    assert_eq!(assert_all_agree(fit.posterior(), "trial"), 22);
    for (handle, truths) in
        [(Trial::a, trial::PLACEBO), (Trial::b, trial::DRUG), (Trial::s, trial::SDS)]
    {
        fit.draws(handle)
            .iter()
            .zip(truths)
            .for_each(|(draws, truth)| assert_recovers(&draws, truth));
    }
    assert_recovers(&fit.draws(Trial::rho).at(3).at(4), trial::CORRELATION);
    let jumped = Trial { jump: true, ..data }.sample(&nuts())?;
    for (fit, name, truth) in
        [(fit, "effect[MAR]", on_treatment), (jumped, "effect[jump]", after_jump)]
    {
        assert_agrees(&fit.draws(Trial::effect), stan[name]);
        assert_recovers(&fit.draws(Trial::effect), truth);
    }
    Ok(())
}

#[test]
fn the_trials_tipping_point() -> lacuna::Result<()> {
    let ((data, _), stan, shifts) = (trial::simulate(600), stan("trial"), [0.0, 4.0, 8.0, 12.0]);
    let found = data.tipping_point(Trial::delta, shifts, Trial::effect, 0.95, &nuts())?;
    let theirs = ["effect[MAR]", "effect[shift 4]", "effect[shift 8]"].map(|name| stan[name]);
    for (point, [mean, _, error, _]) in found.points().iter().zip(theirs) {
        assert!((point.mean - mean).abs() < STANDARD_ERRORS * 2f64.sqrt() * error, "{found}");
    }
    // The effect is very nearly normal, and a quantile so far out has under three times a mean's error.
    let ([mean, sd, error, _], slope) = (theirs[0], (theirs[2][0] - theirs[0][0]) / 8.0);
    let off = found.tips_at().unwrap() * slope + mean + 1.96 * sd;
    assert!(off.abs() < STANDARD_ERRORS * 3.0 * error, "{found}");
    let refusal = data.tipping_point(Trial::delta, shifts, Trial::jump, 0.95, &nuts()).unwrap_err();
    assert_mentions(&refusal, &["`effect`"]);
    Ok(())
}

#[test]
fn censoring_recovers_the_slope_that_substitution_misses() -> lacuna::Result<()> {
    let data = detection_limit::simulate(1000);
    let fit = data.sample(&nuts())?;
    assert_eq!(assert_all_agree(fit.posterior(), "detection_limit"), 7);
    assert_recovers(&fit.draws(Exposure::b), detection_limit::SLOPE);
    let naive = detection_limit::substituted(&data).sample(&nuts())?.draws(Exposure::b);
    assert!(naive.mean() < detection_limit::SLOPE - 3.0 * naive.sd(), "{naive:?}");
    Ok(())
}

#[test]
fn occupancy_with_unequal_numbers_of_surveys() -> lacuna::Result<()> {
    let (data, occupied) = occupancy::simulate(300);
    let fit = data.sample(&nuts())?;
    assert_eq!(assert_all_agree(fit.posterior(), "occupancy"), 4);
    assert_agrees(&fit.draws(Occupancy::sites), stan("occupancy")["sites"]);
    let handles = [Occupancy::a, Occupancy::b, Occupancy::c, Occupancy::d, Occupancy::sites];
    let truths = occupancy::TRUTH.into_iter().chain([occupied]);
    handles
        .into_iter()
        .zip(truths)
        .for_each(|(handle, truth)| assert_recovers(&fit.draws(handle), truth));
    Ok(())
}
