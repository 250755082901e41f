//! Pointwise log-likelihoods with a row's unknowns marginalised, against plain sums and integrals.

use lacuna::prelude::*;

use crate::models::*;
use crate::support::{assert_mentions, nuts};
use crate::{assert_near, every_setting, integral, ln_normal, texts};

/// The trial allows each of a cell's two integrals 2e-4 in its few draws; this is for the worst of all.
const TOLERANCE: f64 = 2e-3;

/// In every so many draws.
#[track_caller]
fn assert_logs(found: &Draws, every: usize, tolerance: f64, expected: impl Fn(usize) -> f64) {
    let errors = (0..found.values().len())
        .step_by(every)
        .map(|draw| (found.values()[draw] - expected(draw)).abs());
    let errors = Draws::from_chains(&[Vec::from_iter(errors)]).unwrap();
    let worst = errors.quantile(1.0);
    println!("mean error {:.1e}, worst {worst:.1e}", errors.mean());
    assert!(worst <= tolerance, "the worst error is {worst}");
}

fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    ln_normal(x, mean, sd).exp()
}

fn poisson(count: u32, mean: f64) -> f64 {
    (1..=count).fold((-mean).exp(), |so_far, at| so_far * mean / f64::from(at))
}

#[test]
fn a_logistic_regression_integrates_over_one_gap_or_two() {
    let (u, v) = (vec![None, Some(0.3), None, Some(1.0)], vec![Some(-1.0), None, None, Some(1.0)]);
    let fit = Logistic { y: vec![true, false, true, true], u, v }.sample(&nuts()).unwrap();
    let [b_u, b_v, g] =
        [fit.draws(Logistic::b).at(0), fit.draws(Logistic::b).at(1), fit.draws(Logistic::g)];
    let p = |draw: usize, u: f64, v: f64| {
        1.0 / (1.0 + (-b_u.values()[draw] * u - b_v.values()[draw] * v).exp())
    };
    let both =
        |draw: usize, u: f64, v: f64| normal(u, 0.0, 1.0) * normal(v, g.values()[draw] * u, 1.0);
    let over = |of: &dyn Fn(f64) -> f64| integral(-9.0, 9.0, 90, of);
    let logs = fit.log_likelihood(Logistic::y).unwrap();
    assert_logs(&logs[0].1, 1, TOLERANCE, |draw| {
        (over(&|u| p(draw, u, -1.0) * both(draw, u, -1.0)) / over(&|u| both(draw, u, -1.0))).ln()
    });
    assert_logs(&logs[1].1, 1, TOLERANCE, |draw| {
        (over(&|v| (1.0 - p(draw, 0.3, v)) * both(draw, 0.3, v)) / normal(0.3, 0.0, 1.0)).ln()
    });
    assert_logs(&logs[2].1, 20, TOLERANCE, |draw| {
        over(&|u| over(&|v| p(draw, u, v) * both(draw, u, v))).ln()
    });
    assert_logs(&logs[3].1, 1, 1e-12, |draw| p(draw, 1.0, 1.0).ln());
}

#[test]
fn bounded_two_humped_and_discrete_gaps_are_marginalised() {
    let data = Awkward {
        count: vec![4, 0],
        rate: vec![None, None],
        other_count: vec![None, Some(3)],
        square: vec![4.0, 0.5],
        root: vec![None, None],
        other_square: vec![None, Some(1.0)],
        notes: vec![1, 5, 2],
        cat: vec![None; 3],
        loudness: vec![Some(1.0), None, None],
        mewing: vec![None, Some(2.0), None],
    };
    // The chains may well disagree about the sign of a root, which is marginalised here.
    let fit = data.sample(&nuts()).unwrap_or_else(|error| error.fit().unwrap());
    let draws = fit.draws(Awkward::b);
    let b = draws.values();

    let logs = fit.log_likelihood(Awkward::count).unwrap();
    let mixed = |count: i32, shape: f64, rate: f64, b: f64| {
        let ways = libm::lgamma(f64::from(count) + shape)
            - libm::lgamma(shape)
            - libm::lgamma(f64::from(count) + 1.0);
        ways + shape * (rate / (rate + b)).ln() + f64::from(count) * (b / (rate + b)).ln()
    };
    assert_logs(&logs[0].1, 1, TOLERANCE, |draw| mixed(4, 2.0, 3.0, b[draw]));
    assert_logs(&logs[1].1, 1, TOLERANCE, |draw| mixed(0, 5.0, 4.0, b[draw]));

    let logs = fit.log_likelihood(Awkward::square).unwrap();
    let prior = |x: f64| {
        2.0 / (3f64.sqrt() * std::f64::consts::PI) * (1.0 + (x - 0.5).powi(2) / 3.0).powi(-2)
    };
    let over = |of: &dyn Fn(f64) -> f64| integral(-5.0, 5.0, 400, |x| prior(x) * of(x * x));
    assert_logs(&logs[0].1, 3, TOLERANCE, |draw| {
        over(&|square| normal(4.0, b[draw] * square, 0.5)).ln()
    });
    assert_logs(&logs[1].1, 3, TOLERANCE, |draw| {
        let proxy = |square| normal(1.0, square, 0.5);
        (over(&|square| proxy(square) * normal(0.5, b[draw] * square, 0.5)) / over(&proxy)).ln()
    });

    let logs = fit.log_likelihood(Awkward::notes).unwrap();
    let notes = |count, draw: usize, cat: f64, loudness: f64| {
        poisson(count, b[draw] * (1.0 - cat + loudness / 4.0).exp())
    };
    let either = |of: &dyn Fn(f64) -> f64| 0.7 * of(0.0) + 0.3 * of(1.0);
    let over = |of: &dyn Fn(f64, f64) -> f64| {
        either(&|cat| integral(-8.0, 8.0, 60, |x| normal(x, 0.0, 1.0) * of(cat, x)))
    };
    let mewing = |cat: f64, x: f64| normal(2.0, 2.0 * cat + x, 1.0);
    assert_logs(&logs[0].1, 1, 1e-10, |draw| either(&|cat| notes(1, draw, cat, 1.0)).ln());
    assert_logs(&logs[1].1, 3, TOLERANCE, |draw| {
        (over(&|cat, x| mewing(cat, x) * notes(5, draw, cat, x)) / over(&mewing)).ln()
    });
    assert_logs(&logs[2].1, 3, TOLERANCE, |draw| over(&|cat, x| notes(2, draw, cat, x)).ln());
}

model! {
    struct Surveys { seen: Vec<bool>, site: Vec<String> }
    seen ~ Bernoulli(occupied[site] * p);
    occupied[site] ~ Bernoulli(0.4);
    p ~ Beta(4, 4);
}

#[test]
fn a_cell_that_settles_its_group_is_scored_without_that() {
    let data = Surveys {
        seen: vec![true, false, false, true, true],
        site: texts(["A", "A", "B", "C", "C"]),
    };
    for nuts in every_setting() {
        let fit = data.sample(&nuts).unwrap();
        let (draws, logs) = (fit.draws(Surveys::p), fit.log_likelihood(Surveys::seen).unwrap());
        let expected: [fn(f64) -> f64; 5] = [
            |p| 0.4 * p * (1.0 - p) / (1.0 - 0.4 * p),
            |p| 1.0 - p,
            |p| 1.0 - 0.4 * p,
            |p| p,
            |p| p,
        ];
        for ((_, logs), expected) in logs.iter().zip(expected) {
            assert_logs(logs, 1, 1e-10, |draw| expected(draws.values()[draw]).ln());
        }
    }
    let fit = data.sample(&nuts().draws(10_000)).unwrap();
    assert_near(
        fit.kfold(Surveys::seen, 5).unwrap().elpd(),
        fit.loo(Surveys::seen).unwrap().elpd(),
        0.05,
    );
}

#[test]
fn correlated_rows_are_scored_given_each_other() {
    let fit = Curve { x: vec![0.0, 1.0], y: vec![0.2, 1.0] }.sample(&nuts()).unwrap();
    let (mu, slope) = (fit.draws(Curve::mu), (-0.5f64).exp() / 1.04);
    let sd = (1.04 * (1.0 - slope * slope)).sqrt();
    for ((_, logs), [own, other]) in
        fit.log_likelihood(Curve::y).unwrap().iter().zip([[0.2, 1.0], [1.0, 0.2]])
    {
        assert_logs(logs, 1, 1e-10, |draw| {
            ln_normal(own, mu.values()[draw] * (1.0 - slope) + slope * other, sd)
        });
    }
}

#[test]
fn labels_matrices_and_censored_cells_have_their_own_terms() {
    let fit = choices().sample(&nuts()).unwrap();
    let [share, beta, rate] = [
        fit.draws(Choices::share).at("c"),
        fit.draws(Choices::beta).at(1),
        fit.draws(Choices::rate),
    ];
    assert_logs(&fit.log_likelihood(Choices::pick).unwrap()[3].1, 1, 1e-12, |draw| {
        share.values()[draw].ln()
    });
    assert_logs(&fit.log_likelihood(Choices::score).unwrap()[2].1, 1, 1e-12, |draw| {
        ln_normal(3.0, 2.0 * beta.values()[draw], 1.0)
    });
    assert_logs(&fit.log_likelihood(Choices::days).unwrap()[2].1, 1, 1e-12, |draw| {
        -4.0 * rate.values()[draw]
    });
}

model! {
    /// The first outcome reads more gaps than any rule can take. The second reads its own through a softmax.
    struct Crowded {
        y: Vec<bool>, proxy: Vec<u32>, pick: Vec<String>, x: Vec<Option<f64>>,
        p: Vec<Option<f64>>, q: Vec<Option<f64>>, r: Vec<Option<f64>>,
        s: Vec<Option<f64>>, t: Vec<Option<f64>>, u: Vec<Option<f64>>,
    }
    y ~ Bernoulli(inv_logit(a + 2 * (p + q + r + s + t + u)));
    proxy ~ Poisson(exp(p + q + r + s + t + u));
    (p, q, r, s, t, u) ~ Logistic(0, 0.2);
    pick ~ Categorical(softmax(b * x));
    x ~ Normal(0, 1);
    b[pick] ~ Normal(0, 1);
    a ~ Normal(0, 1);
}

#[test]
fn too_many_gaps_keep_their_draws_and_say_so() {
    let gap = || vec![None];
    let data = Crowded {
        y: vec![true],
        proxy: vec![1],
        pick: texts(["a", "b"]),
        x: vec![None, Some(1.0)],
        p: gap(),
        q: gap(),
        r: gap(),
        s: gap(),
        t: gap(),
        u: gap(),
    };
    let fit = data.sample(&nuts().draws(5000)).unwrap();
    let loo = fit.loo(Crowded::proxy).unwrap();
    assert!(loo.to_string().contains("could not be integrated out"));
    assert_mentions(&fit.waic(Crowded::y).unwrap_err(), &["`y[0]`", "`loo`"]);
    let table = Table::default().with("proxy", [3]);
    assert_mentions(
        &fit.predict(Crowded::y, &table).unwrap_err(),
        &["6 unknowns", "leave those cells out"],
    );

    let slope = fit.draws(Crowded::b).at("a") - fit.draws(Crowded::b).at("b");
    let logs = fit.log_likelihood(Crowded::pick).unwrap();
    assert_logs(&logs[0].1, 1, TOLERANCE, |_| 0.5f64.ln());
    assert_logs(&logs[1].1, 1, 1e-12, |draw| -slope.values()[draw].exp().ln_1p());
}
