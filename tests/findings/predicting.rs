//! Predictions for new rows. Most take the parameters' share out of each draw, and check the rest
//! against its exact distribution.

use lacuna::{Array, Scalar, prelude::*};

use crate::models::*;
use crate::support::agreement::assert_posterior;
use crate::support::milk::Milk;
use crate::support::{assert_mentions, nuts, published_milk};
use crate::{assert_near, every_setting, integral, ln_normal, texts};

#[test]
fn a_missing_predictor_comes_from_its_own_model_and_the_outcome_is_ignored() {
    for nuts in every_setting() {
        let fit = Shifted { y: vec![1.0, 2.0], x: vec![Some(0.0), None] }.sample(&nuts).unwrap();
        let (mu, table) = (fit.draws(Shifted::mu), Table::default().with("x", [Some(3.0), None]));
        let y = fit.predict(Shifted::y, &table).unwrap();
        assert_posterior(&(y.at(0) - &mu), 3.0, 1.0);
        assert_posterior(&(y.at(1) - &mu), 0.0, 2f64.sqrt());
        let as_struct = Shifted { y: vec![100.0, -100.0, 7.0], x: vec![Some(3.0), None] };
        let with_outcome = table.clone().with("y", ["?", "100"]);
        assert_eq!(fit.predict(Shifted::y, &as_struct).unwrap().at(1).values(), y.at(1).values());
        assert_eq!(
            fit.predict(Shifted::y, &with_outcome).unwrap().at(1).values(),
            y.at(1).values()
        );
        let unfit = Shifted { y: vec![f64::NAN], ..as_struct.clone() };
        assert_eq!(fit.predict(Shifted::y, &unfit).unwrap().len(), 2);
        assert_posterior(&fit.predict(Shifted::x, &as_struct).unwrap().at(0), 0.0, 1.0);

        let other =
            fit.predict(Shifted::y, &Table::default().with("x", [Some(4.0), None])).unwrap();
        assert_posterior(&(other.at(0) - y.at(0)), 1.0, 2f64.sqrt());
    }
}

#[test]
fn a_missing_predictor_is_drawn_given_the_cells_that_depend_on_it() {
    let data = Logistic { y: vec![true], u: vec![Some(0.0)], v: vec![Some(1.0)] };
    let fit = data.sample(&nuts()).unwrap();
    let (b, g) = (fit.draws(Logistic::b), fit.draws(Logistic::g));
    let p = fit.expected(Logistic::y, &Table::default().with("v", [2.0])).unwrap().at(0);
    let u = (p.map(|p| (p / (1.0 - p)).ln()) - b.at(1) * 2.0) / b.at(0);
    let precision = g.map(|g| 1.0 + g * g);
    assert_posterior(&((u - g * 2.0 / &precision) * precision.map(f64::sqrt)), 0.0, 1.0);
}

#[test]
fn that_holds_for_bounded_two_humped_and_discrete_cells() {
    let fit = Awkward::default().sample(&nuts().draws(10_000)).unwrap();
    let b = fit.draws(Awkward::b);
    let mean = |outcome: Handle<Awkward, Array<Scalar>>, table: Table| {
        fit.expected(outcome, &table).unwrap().at(0) / &b
    };
    type Function<'a> = &'a dyn Fn(f64) -> f64;
    let moments = |weight: &dyn Fn(Function) -> f64| {
        let mean = weight(&|x| x) / weight(&|_| 1.0);
        (mean, (weight(&|x| (x - mean).powi(2)) / weight(&|_| 1.0)).sqrt())
    };
    assert_posterior(&mean(Awkward::count, Table::default().with("other_count", [4])), 1.5, 0.6124);

    let (expected, sd) = moments(&|of| {
        let weight =
            |x: f64| (1.0 + (x - 0.5).powi(2) / 3.0).powi(-2) * ln_normal(2.0, x * x, 0.5).exp();
        integral(-4.0, 4.0, 800, |x| weight(x) * of(x * x))
    });
    assert_posterior(
        &mean(Awkward::square, Table::default().with("other_square", [2.0])),
        expected,
        sd,
    );

    let (expected, sd) = moments(&|of| {
        let given = |cat: f64| {
            let weight =
                |x: f64| (ln_normal(x, 0.0, 1.0) + ln_normal(1.5, 2.0 * cat + x, 1.0)).exp();
            integral(-8.0, 8.0, 100, |x| weight(x) * of((1.0 - cat + x / 4.0).exp()))
        };
        0.7 * given(0.0) + 0.3 * given(1.0)
    });
    assert_posterior(&mean(Awkward::notes, Table::default().with("mewing", [1.5])), expected, sd);
}

#[test]
fn a_cell_of_a_vector_is_drawn_given_the_others() {
    let fit = Pairs { x: vec![Some(1.0)], y: vec![Some(2.0)] }.sample(&nuts()).unwrap();
    let (rho, table) =
        (fit.draws(Pairs::rho).at(0).at(1), Table::default().with("x", [Some(1.5), None]));
    let (y, mean) = (fit.predict(Pairs::y, &table).unwrap(), &rho * 3.0 + 1.0);
    assert_posterior(
        &((y.at(0) - &mean) / rho.map(|rho| 2.0 * (1.0 - rho * rho).sqrt())),
        0.0,
        1.0,
    );
    assert_posterior(&y.at(1), 1.0, 2.0);
    assert!((fit.expected(Pairs::y, &table).unwrap().at(0) - mean).sd() < 1e-12);
}

#[test]
fn a_gaussian_process_goes_on_from_the_fitted_rows() {
    let fit = Curve { x: vec![0.0], y: vec![2.0] }.sample(&nuts()).unwrap();
    let y = fit.predict(Curve::y, &Table::default().with("x", [0.5, 50.0])).unwrap();
    let (mu, slope) = (fit.draws(Curve::mu), (-0.125f64).exp() / 1.04);
    assert_eq!(y.len(), 2);
    assert_posterior(
        &(y.at(0) - &mu * (1.0 - slope)),
        2.0 * slope,
        (1.04 * (1.0 - slope * slope)).sqrt(),
    );
    assert_posterior(&(y.at(1) - mu), 0.0, 1.04f64.sqrt());
}

#[test]
fn a_series_starts_from_the_cells_that_no_statement_covers() {
    let fit = Series { y: vec![1.0, 0.0, 2.0] }.sample(&nuts()).unwrap();
    let (b, table) =
        (fit.draws(Series::b), Table::default().with("y", [Some(3.0), Some(50.0), None]));
    let y = fit.predict(Series::y, &table).unwrap();
    assert_eq!(y.at(0).mean(), 3.0);
    assert_posterior(&(y.at(1) - &b * 3.0), 0.0, 3f64.sqrt());
    assert_posterior(
        &((y.at(2) - b * y.at(1)) / y.at(1).map(|y| (1.25 + 0.25 * y * y).sqrt())),
        0.0,
        1.0,
    );
    let unstarted = fit.predict(Series::y, &Table::default().with("y", [None, Some(1.0)]));
    assert_mentions(&unstarted.unwrap_err(), &["`y`, row 0", "no `~`"]);
}

#[test]
fn an_unseen_label_is_an_error_unless_new_groups_are_asked_for() {
    for nuts in every_setting() {
        let fit = counties().sample(&nuts).unwrap();
        let table =
            Table::default().with("x", [2.0, 4.0, 2.0, 2.0]).with("county", ["D", "C", "C", "A"]);
        let error = fit.predict(Counties::y, &table).unwrap_err();
        assert_mentions(&error, &["`county`", "row 1", "\"C\"", "new_groups"]);

        let table = table.with("u", [None, Some(5.0), None, None]);
        let mu =
            fit.predict_with(Counties::mu, &table, &Simulation::default().new_groups()).unwrap();
        let [b, g, tau] = [Counties::b, Counties::g, Counties::tau].map(|own| fit.draws(own));
        // The fit's own x has mean 2 and variance 2.
        assert_eq!(mu.at(0).values(), fit.draws(Counties::a).at("D").values());
        assert!((mu.at(1) - mu.at(2) - b * 2f64.sqrt()).sd() < 1e-12);
        assert_posterior(&((mu.at(2) - &g * 5.0) / &tau), 0.0, 1.0);
        let sd = (&g * &g * 4.0 + &tau * &tau).map(f64::sqrt);
        assert_posterior(&((mu.at(3) - g) / sd), 0.0, 1.0);
    }
}

#[test]
fn a_grid_holds_the_others_or_lets_them_follow() {
    let milk = published_milk();
    let fit = milk.sample(&nuts()).unwrap();
    let grid = fit.grid(Milk::neocortex).unwrap();
    assert_eq!((grid.values().len(), grid.values()[0], grid.values()[49]), (50, 0.5516, 0.763));
    let [a, b_n, b_m, a_n, g_m] =
        [Milk::a, Milk::b_n, Milk::b_m, Milk::a_n, Milk::g_m].map(|own| fit.draws(own));
    let mass = milk.mass.iter().sum::<f64>() / 29.0;
    let line = &a + &b_n * 0.763 + &b_m * mass.ln();
    assert!((fit.predict(Milk::mu, &grid).unwrap().at(49) - line).sd() < 1e-12);

    let following = fit.grid(Milk::mass).unwrap().over([20.0]).free(Milk::neocortex);
    let neocortex =
        (fit.expected(Milk::kcal, &following).unwrap().at(0) - a - b_m * 20f64.ln()) / b_n;
    assert_posterior(&((neocortex - a_n - g_m * 20f64.ln()) / fit.draws(Milk::sigma_n)), 0.0, 1.0);
    assert_mentions(
        &fit.predict(Milk::mu, &fit.grid(Milk::kcal).unwrap()).unwrap_err(),
        &["`kcal`", "outcome"],
    );
    assert_mentions(&fit.grid(Milk::a).unwrap_err(), &["`a`"]);

    let fit = counties().sample(&nuts()).unwrap();
    let by_county = fit.predict(Counties::mu, &fit.grid(Counties::county).unwrap()).unwrap();
    assert_eq!(by_county.at(2).values(), fit.draws(Counties::a).at("F").values());
    let by_u = fit.predict(Counties::mu, &fit.grid(Counties::u).unwrap()).unwrap();
    assert_posterior(
        &((by_u.at(49) - fit.draws(Counties::g) * 3.0) / fit.draws(Counties::tau)),
        0.0,
        1.0,
    );
}

#[test]
fn labels_and_matrices_are_predicted() {
    let fit = choices().sample(&nuts()).unwrap();
    let table = Table::default().with("x0", [1.0]).with("x1", [-1.0]);
    assert_near(
        fit.predict(Choices::pick, &table).unwrap().at(0).probability("b").unwrap(),
        5.0 / 12.0,
        0.035,
    );
    let beta = fit.draws(Choices::beta);
    assert!(
        (fit.expected(Choices::score, &table).unwrap().at(0) - beta.at(0) + beta.at(1)).sd()
            < 1e-12
    );
    assert_posterior(
        &(fit.predict(Choices::days, &table).unwrap().at(0) * fit.draws(Choices::rate)),
        1.0,
        1.0,
    );
    assert_mentions(&fit.expected(Choices::pick, &table).unwrap_err(), &["`pick`", "labels"]);
    let half = Table::default().with("x0", [1.0]);
    assert_mentions(&fit.predict(Choices::score, &half).unwrap_err(), &["`x`", "\"x1\""]);
}

#[test]
fn bad_new_data_are_named() {
    let fit = published_milk().sample(&nuts()).unwrap();
    let refusal = |table: Table| fit.predict(Milk::kcal, &table).unwrap_err();
    assert_mentions(
        &refusal(Table::default().with("neocortex", [0.6])),
        &["`mass`", "no such column"],
    );
    assert_mentions(
        &refusal(Table::default().with("mass", [Some(1.0), None])),
        &["`mass`, row 1", "no `~`"],
    );
    assert_mentions(&refusal(Table::default().with("mass", [1.0, 0.0])), &["`mass`, row 1", "ln"]);
    assert!(fit.predict(Milk::kcal, &Table::default().with("mass", [1.0; 0])).unwrap().is_empty());
    let none = Simulation::default().draws(0);
    assert_mentions(
        &fit.predict_with(Milk::kcal, &published_milk(), &none).unwrap_err(),
        &["`draws`"],
    );

    let fit = Mean { y: vec![Some(1.0)], centre: 1.0, spread: 2.0 }.sample(&nuts()).unwrap();
    let changed = Mean { y: vec![None], centre: 5.0, spread: 2.0 };
    assert_mentions(&fit.predict(Mean::y, &changed).unwrap_err(), &["`centre`", "is 5", "with 1"]);

    let fit = counties().sample(&nuts()).unwrap();
    let uneven = Counties { x: vec![1.0], county: texts(["B", "B"]), ..Counties::default() };
    assert_mentions(&fit.predict(Counties::y, &uneven).unwrap_err(), &["`x`", "one length"]);
}
