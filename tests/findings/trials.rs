//! Grids, censored unknowns, statements under `if`, weights, `Custom` and totals over rows.

use lacuna::prelude::*;

use crate::support::agreement::assert_posterior;
use crate::support::{assert_mentions, nuts};
use crate::{assert_near, every_setting, integral, ln_normal, texts};

model! {
    struct Visits {
        id: Vec<String>, visit: Vec<u32>, #[per(id)] arm: Vec<String>, #[grid(id, visit)] y: Vec<Option<f64>>,
    }
    y[id][..] ~ MvNormal(mu[id][..], sd = 1, corr = rho[arm]);
    let mu = a[visit];
    let average = mean(y);
    a[visit] ~ Normal(0, 2);
    rho[arm] ~ Lkj(6);
}

fn visits() -> Visits {
    Visits {
        id: texts(["A", "A", "B", "C", "C"]),
        visit: vec![1, 2, 1, 1, 2],
        arm: texts(["drug", "drug", "drug", "placebo", "placebo"]),
        y: [1.0, 2.0, 0.0, -1.0, 0.5].map(Some).into(),
    }
}

#[test]
fn a_visit_is_scored_given_the_patient_s_others() {
    for nuts in every_setting() {
        let fit = visits().sample(&nuts).unwrap();
        let [first, second] = [1, 2].map(|visit| fit.draws(Visits::a).at(visit));
        let (rho, logs) = (
            fit.draws(Visits::rho).at("placebo").at(1).at(2),
            fit.log_likelihood(Visits::y).unwrap(),
        );
        let of = |name: &str| logs.iter().find(|cell| cell.0 == name).unwrap().1.values();
        assert_eq!(logs.len(), 5);
        for (draw, rho) in rho.values().iter().enumerate() {
            let (first, second) = (first.values()[draw], second.values()[draw]);
            assert_near(of("y[B,1]")[draw], ln_normal(0.0, first, 1.0), 1e-9);
            let given = ln_normal(0.5, second + rho * (-1.0 - first), (1.0 - rho * rho).sqrt());
            assert_near(of("y[C,2]")[draw], given, 1e-9);
        }
    }
    let fit = visits().sample(&nuts().draws(5000)).unwrap();
    assert_near(
        fit.kfold(Visits::y, 5).unwrap().elpd(),
        fit.loo_with_refits(Visits::y).unwrap().elpd(),
        0.2,
    );
    assert_eq!(fit.sensitivity().unwrap().rows().len(), 4);
    assert!(visits().quap().unwrap().draws(Visits::y).at("B").at(2).sd() > 1.0);
}

#[test]
fn a_new_patient_s_visits_are_drawn_together() {
    let fit = visits().sample(&nuts()).unwrap();
    let table = Table::default()
        .with("id", ["Z"])
        .with("visit", [1])
        .with("arm", ["placebo"])
        .with("y", [99.0]);
    let (y, rho) =
        (fit.predict(Visits::y, &table).unwrap(), fit.draws(Visits::rho).at("placebo").at(1).at(2));
    assert_eq!(y.labels(), ["Z"]);
    let [first, second] = [1, 2].map(|visit| y.at("Z").at(visit) - fit.draws(Visits::a).at(visit));
    assert_posterior(&first, 0.0, 1.0);
    assert_posterior(
        &((second - first * &rho) / rho.map(|rho| (1.0 - rho * rho).sqrt())),
        0.0,
        1.0,
    );
    // A `let` that reads the outcome takes the table's cells, and draws the others given those.
    assert!(fit.predict(Visits::average, &table).unwrap().sd() > 10.0);
    assert_eq!(fit.posterior_predictive(Visits::y).unwrap().observed().len(), 6);
    assert_mentions(&fit.grid(Visits::visit).unwrap_err(), &["`id` and `visit`", "`Table`"]);
    let unplaced = Table::default().with("visit", [1]);
    assert_mentions(&fit.predict(Visits::y, &unplaced).unwrap_err(), &["`id`", "absent"]);
}

fn laplace<D: DualNum<Primitive = f64>>(x: D, centre: D) -> D {
    -(x - centre).abs() - D::from(std::f64::consts::LN_2)
}

model! {
    struct Assays {
        score: Vec<f64>, lead: Vec<f64>, below: Vec<bool>,
        heavy: Vec<f64>, weight: Vec<f64>,
        custom: Vec<f64>,
        seen: Vec<Option<f64>>, date: Vec<Option<f64>>,
        centred: Vec<f64>, x: Vec<Option<f64>>,
    }
    score ~ Normal(mu + lead, 1);
    lead ~ Normal(0, 1).left_censored(below, at = 0);
    heavy ~ Normal(mu, 1).weighted(weight);
    custom ~ Custom(self::laplace, mu);
    if !is_missing(date) { seen ~ Normal(mu * date, 1); }
    centred ~ Normal(mu + x - mean(x), 1);
    x ~ Normal(0, 1);
    mu ~ Normal(0, 2);
}

fn assays() -> Fit<Assays> {
    let data = Assays {
        score: vec![1.0, 0.5],
        lead: vec![0.3, 0.7],
        below: vec![true, false],
        heavy: vec![1.0],
        weight: vec![3.0],
        custom: vec![0.5],
        seen: vec![Some(1.0), Some(9.0)],
        date: vec![Some(2.0), None],
        centred: vec![0.0, 1.0],
        x: vec![None, Some(1.0)],
    };
    data.sample(&nuts()).unwrap()
}

#[test]
fn each_kind_of_term_is_scored_as_it_was_fitted() {
    let fit = assays();
    let logs = |outcome| fit.log_likelihood(outcome).unwrap();
    let [score, heavy, custom, seen] =
        [Assays::score, Assays::heavy, Assays::custom, Assays::seen].map(logs);
    assert_eq!(seen.len(), 1);
    for (draw, &mu) in fit.draws(Assays::mu).values().iter().enumerate().step_by(10) {
        let within = integral(-8.0, 0.0, 2000, |x| {
            (ln_normal(x, 0.0, 1.0) + ln_normal(1.0, mu + x, 1.0)).exp()
        });
        assert_near(score[0].1.values()[draw], (2.0 * within).ln(), 2e-3);
        assert_near(heavy[0].1.values()[draw], 3.0 * ln_normal(1.0, mu, 1.0), 1e-9);
        assert_near(custom[0].1.values()[draw], laplace(0.5, mu), 1e-9);
        assert_near(seen[0].1.values()[draw], ln_normal(1.0, 2.0 * mu, 1.0), 1e-9);
    }
    assert!(fit.sensitivity().unwrap().rows()[0].likelihood > 0.05);
    assert_mentions(&fit.kfold(Assays::centred, 2).unwrap_err(), &["dropping a row"]);
}

#[test]
fn a_censored_predictor_is_drawn_within_its_bounds() {
    let fit = assays();
    let table = Table::default().with("lead", [0.3, 0.3]).with("below", [true, false]);
    let lead = |table: &Table, row: usize| {
        fit.expected(Assays::score, table).unwrap().at(row) - fit.draws(Assays::mu)
    };
    assert_posterior(&lead(&table, 0), -0.7979, 0.6028);
    assert_near(lead(&table, 1).quantile(0.0), 0.3, 1e-12);
    assert_posterior(&lead(&Table::default().with("date", [1.0]), 0), 0.0, 1.0);
    assert_posterior(&fit.predict(Assays::lead, &table).unwrap().at(0), 0.0, 1.0);
    let unflagged = fit.predict(Assays::score, &Table::default().with("lead", [0.3]));
    assert_mentions(&unflagged.unwrap_err(), &["`below`", "censored"]);
}

#[test]
fn what_cannot_be_predicted_says_why() {
    let (fit, table) =
        (assays(), Table::default().with("date", [Some(3.0), None]).with("x", [1.0, 2.0]));
    let seen = fit.predict(Assays::seen, &table).unwrap();
    assert_posterior(&(seen.at(0) - fit.draws(Assays::mu) * 3.0), 0.0, 1.0);
    assert!(seen.at(1).mean().is_nan());
    assert_posterior(
        &(fit.predict(Assays::heavy, &table).unwrap().at(0) - fit.draws(Assays::mu)),
        0.0,
        1.0,
    );
    assert_mentions(&fit.predict(Assays::custom, &table).unwrap_err(), &["`Custom`"]);
    assert_mentions(&fit.posterior_predictive(Assays::custom).unwrap_err(), &["`Custom`"]);
    assert_mentions(&fit.predict(Assays::centred, &table).unwrap_err(), &["`mean`", "fit again"]);
    let undated = Table::default().with("x", [1.0]);
    assert_mentions(&fit.predict(Assays::seen, &undated).unwrap_err(), &["none of the new rows"]);
}
