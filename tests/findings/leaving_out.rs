//! LOO, WAIC, K-fold and comparisons, against exact answers.

use lacuna::prelude::*;

use crate::models::*;
use crate::support::agreement::assert_posterior;
use crate::support::{assert_mentions, nuts, published_milk};
use crate::{assert_near, every_setting, ln_normal};

/// A few Monte Carlo standard errors of the sums here, at the draws of `long`.
const TOLERANCE: f64 = 0.03;

fn long(nuts: &Nuts) -> Nuts {
    nuts.clone().draws(10_000)
}

/// Of each cell given the others, where each is Normal(mu, sd) and mu is Normal(0, 2).
fn exact(cells: &[(f64, f64)]) -> Vec<f64> {
    let one = |(out, &(y, sd)): (usize, &(f64, f64))| {
        let others = cells.iter().enumerate().filter(|&(at, _)| at != out).map(|own| own.1);
        let precision = 0.25 + others.clone().map(|(_, sd)| sd.powi(-2)).sum::<f64>();
        let mean = others.map(|(y, sd)| y / (sd * sd)).sum::<f64>() / precision;
        ln_normal(y, mean, (sd * sd + precision.recip()).sqrt())
    };
    cells.iter().enumerate().map(one).collect()
}

macro_rules! scaled {
    ($name:ident: $($statements:tt)*) => {
        model! {
            struct $name { y: Vec<f64>, w: Vec<f64>, s: f64 = 1.0, from: f64 = 0.0, times: f64 = 1.0 }
            $($statements)*
        }
    };
}
scaled!(Named: y ~ Normal(from + times * mu, sigma); let sigma = s * w; mu ~ Normal(0, 2););
scaled!(Reordered: mu ~ Normal(0, 2); let sigma = s * w; y ~ Normal(from + times * mu, sigma););
scaled!(Inline: y ~ Normal(from + times * mu, s * w); mu ~ Normal(0, 2););

#[test]
fn a_named_scale_and_the_order_of_statements_change_nothing() {
    macro_rules! check {
        ($($name:ident),*) => {$(
            for nuts in every_setting() {
                let fixed = $name { y: vec![1.0, 3.0], w: vec![1.0, 2.0], s: 2.0, from: 0.5, times: 0.0 };
                let loo = fixed.sample(&nuts).unwrap().loo($name::y).unwrap();
                assert_near(loo.rows()[0].elpd, -1.643335714, 1e-9);
                assert_near(loo.rows()[1].elpd, -2.500545394, 1e-9);
                assert!(loo.trouble().is_empty());

                let (y, w) = (vec![1.0, 0.0, 2.0, 0.5, 1.5, 1.0], vec![1.0, 1.0, 2.0, 1.0, 2.0, 1.0]);
                let fit = $name { y, w, ..$name::default() }.sample(&long(&nuts)).unwrap();
                assert_near(fit.loo($name::y).unwrap().elpd(), -8.1823, TOLERANCE);
            }
        )*};
    }
    check!(Named, Reordered, Inline);
}

model! {
    struct Two { y: Vec<f64>, z: Vec<f64> }
    y ~ Normal(mu, 1);
    z ~ Normal(mu, 2);
    mu ~ Normal(0, 2);
}

#[test]
fn each_outcome_has_its_own_terms() {
    for nuts in every_setting() {
        let fit =
            Two { y: vec![1.0, 0.0, 0.5], z: vec![2.0, -1.0, 3.0] }.sample(&long(&nuts)).unwrap();
        for (outcome, expected) in [(Two::y, -3.5529), (Two::z, -6.2893)] {
            for loo in [fit.loo(outcome).unwrap(), fit.kfold(outcome, 3).unwrap()] {
                assert_eq!(loo.rows().len(), 3);
                assert_near(loo.elpd(), expected, TOLERANCE);
            }
        }
    }
}

#[test]
fn merged_rows_are_left_out_one_at_a_time() {
    for nuts in every_setting() {
        let fit = Mean { y: vec![Some(1.5); 100], ..Mean::default() }.sample(&long(&nuts)).unwrap();
        let (loo, waic) = (fit.loo(Mean::y).unwrap(), fit.waic(Mean::y).unwrap());
        assert_eq!(loo.rows().len(), 100);
        assert_near(loo.elpd(), -92.3958, TOLERANCE);
        assert_near(waic.elpd(), -92.3958, TOLERANCE);
    }
}

#[test]
fn a_missing_predictor_is_marginalised_however_it_was_drawn() {
    let x = vec![Some(0.0), None, Some(0.0), Some(0.0), Some(0.0)];
    let data = Shifted { y: vec![1.0, 2.0, 0.0, 1.0, 0.5], x };
    for nuts in every_setting() {
        let fit = data.sample(&long(&nuts)).unwrap();
        assert_near(fit.loo(Shifted::y).unwrap().rows()[1].elpd, -1.7669, 0.01);
        assert_near(fit.kfold(Shifted::y, 5).unwrap().rows()[1].elpd, -1.7669, 0.01);
        let logs = &fit.log_likelihood(Shifted::y).unwrap()[1].1;
        for (&log, &mu) in logs.values().iter().zip(fit.draws(Shifted::mu).values()) {
            assert_near(log, ln_normal(2.0, mu, 2f64.sqrt()), 1e-10);
        }
    }
}

model! {
    struct FixedPairs { x: Vec<Option<f64>>, y: Vec<Option<f64>>, rho: f64 = 0.6 }
    [x, y] ~ MvNormal([0, 1], sd = [1, 2], corr = rho);
}

#[test]
fn a_cell_of_a_vector_is_scored_given_the_others_that_were_seen() {
    let (x, y) = (vec![None, Some(0.5), Some(0.5), None], vec![Some(3.0), None, Some(3.0), None]);
    for nuts in every_setting() {
        let fit = FixedPairs { x: x.clone(), y: y.clone(), rho: 0.6 }.sample(&nuts).unwrap();
        let [of_x, of_y] = [FixedPairs::x, FixedPairs::y].map(|own| fit.loo(own).unwrap());
        let ([x_alone, x_given], [y_alone, y_given]) = (of_x.rows(), of_y.rows()) else { panic!() };
        assert_eq!([x_alone, x_given, y_alone, y_given].map(|row| row.element), [1, 2, 0, 2]);
        assert_near(y_alone.elpd, -2.112085714, 1e-9);
        assert_near(x_alone.elpd, -1.043938533, 1e-9);
        assert_near(x_alone.elpd + y_given.elpd, -2.815693196, 1e-9);
        assert_near(y_alone.elpd + x_given.elpd, -2.815693196, 1e-9);
        assert_posterior(&fit.draws(FixedPairs::x).at(0), 0.6, 0.8);

        let apart = Pairs { x: vec![None, Some(0.5), None], y: vec![Some(3.0), None, None] };
        assert_posterior(&apart.sample(&nuts).unwrap().draws(Pairs::rho).at(0).at(1), 0.0, 0.4472);
    }
}

#[test]
fn refits_are_exact_where_importance_sampling_fails() {
    let (y, w) = (vec![0.0, 0.3, 2.0], vec![2.0, 2.0, 0.1]);
    let expected = exact(&Vec::from_iter(y.iter().copied().zip(w.iter().copied())));
    let data = Inline { y, w, ..Inline::default() };
    let fit = data.sample(&long(&nuts())).unwrap();
    let (loo, exact_loo) = (fit.loo(Inline::y).unwrap(), fit.loo_with_refits(Inline::y).unwrap());
    assert!(loo.rows()[2].pareto_k > 0.7 && loo.to_string().contains("`y[2]`"));
    assert_eq!(
        Vec::from_iter(exact_loo.rows().iter().map(|row| row.is_refitted)),
        [false, false, true]
    );
    assert!((loo.rows()[2].elpd - expected[2]).abs() > 1.0 && exact_loo.trouble().is_empty());
    // Only one draw in 12 comes near that cell.
    assert_near(exact_loo.rows()[2].elpd, expected[2], 0.1);
    assert!(!fit.waic(Inline::y).unwrap().trouble().is_empty());

    // None comes near this one, which is 5 sds from its prediction.
    let fit = Inline { y: vec![0.0, 0.3, 6.0], ..data }.sample(&nuts()).unwrap();
    assert!(fit.loo_with_refits(Inline::y).unwrap().trouble()[0].contains("come near"));

    let data = Mean { y: vec![Some(0.5), None, Some(3.0), Some(1.0)], ..Mean::default() };
    let expected = exact(&[(0.5, 1.0), (3.0, 1.0), (1.0, 1.0)]);
    for fit in [data.sample(&long(&nuts())).unwrap(), data.quap().unwrap()] {
        for (row, expected) in fit.kfold(Mean::y, 3).unwrap().rows().iter().zip(&expected) {
            assert_near(row.elpd, *expected, 0.05);
        }
    }
}

#[test]
fn dropping_a_row_still_leaves_out_only_one_cell() {
    use crate::support::milk::Milk;
    let fit = published_milk().sample(&nuts().draws(5000)).unwrap();
    let (loo, refitted) = (fit.loo(Milk::kcal).unwrap(), fit.kfold(Milk::kcal, 29).unwrap());
    for (own, refitted) in loo.rows().iter().zip(refitted.rows()) {
        assert_near(own.elpd, refitted.elpd, 0.06);
    }
    assert_near(loo.elpd(), refitted.elpd(), 0.15);

    // Leaving out both of a county's rows leaves its effect to its prior.
    let fit = counties().sample(&nuts()).unwrap();
    assert!(fit.kfold(Counties::y, 2).unwrap().elpd().is_finite());
}

#[test]
fn what_cannot_be_left_out_is_refused() {
    let fit = Shifted { y: vec![1.0, 2.0], x: vec![Some(0.0), None] }.sample(&nuts()).unwrap();
    assert_mentions(&fit.loo(Shifted::x).unwrap_err(), &["`x` feeds `y ~ Normal(mu + x, 1)`"]);
    assert_mentions(&fit.waic(Shifted::mu).unwrap_err(), &["`mu` is not a column"]);
    assert_mentions(&fit.kfold(Shifted::y, 3).unwrap_err(), &["from 2", "which is 2", "are 3"]);
    let series = Series { y: vec![1.0, 0.0, 2.0] }.sample(&nuts()).unwrap();
    assert_mentions(&series.loo(Series::y).unwrap_err(), &["`y` feeds"]);
    let empty = Mean { y: vec![None], ..Mean::default() }.sample(&nuts()).unwrap();
    assert_mentions(&empty.loo(Mean::y).unwrap_err(), &["no observed cell"]);
    let curve = Curve { x: vec![0.0, 1.0], y: vec![0.0, 1.0] }.sample(&nuts()).unwrap();
    assert_mentions(&curve.kfold(Curve::y, 2).unwrap_err(), &["dropping a row", "`Option`"]);
    let one_draw =
        Mean { y: vec![Some(1.0)], ..Mean::default() }.sample(&nuts().chains(1).draws(3));
    assert!(!one_draw.unwrap().loo(Mean::y).unwrap().trouble().is_empty());
}

fn pinned(y: &[f64], centre: f64) -> Loo {
    let data = Mean { y: y.iter().copied().map(Some).collect(), centre, spread: 1e-6 };
    data.sample(&nuts()).unwrap().loo(Mean::y).unwrap()
}

#[test]
fn stacking_weighs_models_by_the_cells_that_each_predicts() {
    let y = [-10.0, -10.0, -10.0, 10.0];
    let [low, high, between] = [-10.0, 10.0, 1.0].map(|centre| pinned(&y, centre));
    let table = compare(&[("high", &high), ("between", &between), ("low", &low)]).unwrap();
    let expected = [("low", 0.0, 0.75), ("between", -22.0, 0.0), ("high", -400.0, 0.25)];
    for (name, difference, weight) in expected {
        let row = table.rows().iter().find(|row| row.name == name).unwrap();
        assert_near(row.difference, difference, 1e-3);
        assert_near(row.weight, weight, 1e-6);
    }
    // The differences are -200 three times and 200 once.
    assert_near(table.rows()[2].difference_se, 120_000f64.sqrt(), 1e-3);
}

#[test]
fn fits_on_different_rows_cannot_be_compared() {
    let [all, fewer, other] = [&[1.0, 2.0][..], &[1.0], &[1.0, 3.0]].map(|y| pinned(y, 0.0));
    let refusal = |other| compare(&[("all", &all), ("other", other)]).unwrap_err();
    assert_mentions(&refusal(&fewer), &["different rows", "has 2", "other 1"]);
    assert_mentions(&refusal(&other), &["`y[1]` is 2", "is 3"]);
    assert!(compare(&[]).is_err());
}
