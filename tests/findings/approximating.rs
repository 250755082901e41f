//! `quap`, against modes and curvatures known in closed form.

use lacuna::prelude::*;

use crate::assert_near;
use crate::models::*;
use crate::support::agreement::assert_posterior;
use crate::support::assert_mentions;

#[track_caller]
fn assert_normal(draws: &Draws, mode: f64, sd: f64) {
    assert_near(draws.mean(), mode, 1e-3 * sd);
    assert_near(draws.sd(), sd, 1e-3 * sd);
}

#[test]
fn missing_cells_are_marginalised_and_then_drawn() {
    let fit = Shifted { y: vec![2.0; 3], x: vec![None; 3] }.quap().unwrap();
    assert_normal(&fit.draws(Shifted::mu), 1.7143, 0.7559);
    assert_posterior(&fit.draws(Shifted::x).at(2), 0.1429, 0.8018);
    assert_eq!(fit.draws(Shifted::mu).values().len(), 10_000);

    let fit = Mean { y: vec![Some(1.5), None], ..Mean::default() }.quap().unwrap();
    assert_normal(&fit.draws(Mean::mu), 1.2, 0.8944);
    assert_posterior(&fit.draws(Mean::y).at(1), 1.2, 1.3416);
    assert_posterior(
        &fit.predict(Mean::y, &Mean { y: vec![None], ..Mean::default() }).unwrap().at(0),
        1.2,
        1.3416,
    );

    let far = Mean { y: vec![Some(1e9)], centre: 1e9, spread: 1.0 };
    assert_normal(&far.quap().unwrap().draws(Mean::mu), 1e9, 0.5f64.sqrt());
}

model! {
    /// A parameter for each kind of coordinate.
    struct Scales { k: Vec<u32>, pick: Vec<String>, real: Vec<Option<bool>>, positive: Vec<bool> }
    k ~ Poisson(rate);
    rate ~ Gamma(41, 1);
    pick ~ Categorical(share);
    share[pick] ~ Dirichlet(31);
    positive ~ Bernoulli(if real { 0.8 } else { 0.05 });
    real ~ Bernoulli(p);
    p ~ Beta(1, 1);
    cut ~ Normal([-5, 5], 1).ordered(2);
    rho ~ Lkj(41);
    [a, b] ~ MvNormal([1, 2], sd = [2, 3], corr = rho);
    c ~ Normal(0, s);
    s ~ LogNormal(1, 0.1);
}

#[test]
fn the_mode_is_on_the_declared_scale() {
    let positive = Vec::from_iter((0..400).map(|row| row < 120));
    let data = Scales {
        k: vec![10],
        pick: crate::texts(["a", "b", "b"]),
        real: vec![None; 400],
        positive,
    };
    let fit = data.quap().unwrap();
    assert_normal(&fit.draws(Scales::rate), 25.0, 25.0 / 50f64.sqrt());
    assert_normal(
        &fit.draws(Scales::share).at("a"),
        31.0 / 63.0,
        (31.0 * 32.0 / 63f64.powi(3)).sqrt(),
    );
    assert_normal(&fit.draws(Scales::p), 1.0 / 3.0, (0.21f64 / 400.0).sqrt() / 0.75);
    assert_normal(&fit.draws(Scales::cut).at(1), 5.0, 1.0);
    // At its mean, the normal takes a half from the power of the determinant.
    assert_normal(&fit.draws(Scales::rho).at(0).at(1), 0.0, 79f64.sqrt().recip());
    assert_normal(&fit.draws(Scales::b), 2.0, 3.0);
    // One 1 / s is the log-normal's own, and one is from `c`.
    assert_normal(&fit.draws(Scales::s), 0.98f64.exp(), 0.1 * 0.98f64.exp());
    assert_normal(&fit.draws(Scales::c), 0.0, 0.98f64.exp());

    let chance = fit.draws(Scales::p).map(|p| 0.8 * p / (0.05 + 0.75 * p));
    let surprise = fit.draws(Scales::real).at(0) - chance;
    assert_near(surprise.mean(), 0.0, 4.5 * surprise.mcse_mean());
}

model! {
    struct Faulty { y: Vec<f64>, x: Vec<f64>, hit: Vec<bool>, sum: Vec<f64>, square: Vec<f64>, edge: f64 = 9.0, weight: f64 = 1.0, tilt: f64 = 0.0 }
    y ~ Normal(0, sigma);
    sigma ~ Gamma(edge, 1);
    hit ~ Bernoulli(inv_logit(slope * x));
    sum ~ Normal(a + b, 1);
    (slope, a) ~ Flat;
    b ~ Normal(0, weight);
    square ~ Normal(m * m, 1);
    m ~ Normal(tilt, 1);
}

#[test]
fn what_has_no_mode_or_no_exact_marginal_points_to_sample() {
    let sound =
        Faulty { x: vec![1.0, 1.0], hit: vec![true, false], sum: vec![1.0], ..Faulty::default() };
    assert_near(sound.quap().unwrap().draws(Faulty::a).mean(), 1.0, 0.01);
    let faults = [
        (Faulty { edge: 1.0, ..sound.clone() }, "sigma"),
        (Faulty { edge: 0.5, ..sound.clone() }, "`sigma`"),
        (Faulty { x: vec![1.0, -1.0], ..sound.clone() }, "`slope`"),
        (Faulty { weight: 1e30, ..sound.clone() }, "no mode"),
        (Faulty { square: vec![25.0], ..sound.clone() }, "several modes, which differ in `m`"),
    ];
    for (data, words) in faults {
        assert_mentions(&data.quap().expect_err(words), &[words, "`sample`"]);
    }
    assert_mentions(
        &Counties { u: vec![Some(1.0); 6], ..counties() }.quap().unwrap_err(),
        &["`tau`", "`sample`"],
    );
    let gappy = Logistic { y: vec![true], u: vec![None], v: vec![Some(1.0)] };
    assert_mentions(&gappy.quap().unwrap_err(), &["`u[0]`", "exactly", "`sample`"]);
    assert!(gappy.complete_cases().is_err());
}

#[test]
fn complete_cases_are_approximated_too() {
    let data = Shifted { y: vec![1.5, 9.0], x: vec![Some(0.0), None] };
    assert_normal(&data.complete_cases().unwrap().quap().unwrap().draws(Shifted::mu), 1.2, 0.8944);
}
