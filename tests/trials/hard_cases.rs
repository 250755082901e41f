//! Tiny models with exact answers.

use crate::*;

model! {
    pub struct Shifted { y: Vec<Option<f64>>, delta: f64 = -2.0, unrelated_sd: f64 = 1.0 }
    y ~ Normal(mu + delta * is_missing(y), 1);
    let average = mean(y);
    mu ~ Normal(0, 2);
    unrelated ~ Normal(1, unrelated_sd);
}

#[test]
fn a_shift_moves_the_average_and_not_the_parameter() -> lacuna::Result<()> {
    let data = Shifted { y: cells(&[1.5, GAP]), ..Shifted::default() };
    let fit = data.sample(&nuts())?;
    assert_posterior(&fit.draws(Shifted::mu), 1.2, 0.8944);
    assert_posterior(&fit.draws(Shifted::average), 0.35, 0.6708);
    let refusal =
        data.tipping_point(Shifted::delta, [0.0, -2.0], Shifted::mu, 0.95, &nuts()).unwrap_err();
    assert_mentions(&refusal, &["`mu` cannot depend on `delta`", "`average`"]);
    Ok(())
}

#[test]
fn a_censored_cell_is_an_unknown_under_its_limit() -> lacuna::Result<()> {
    model! {
        struct Limit { y: Vec<f64>, x: Vec<f64>, below: Vec<bool>, limit: Vec<f64> }
        y ~ Normal(x, 1);
        x ~ Normal(0, 1).left_censored(below, at = limit);
    }
    let fit =
        Limit { y: vec![1.0], x: vec![0.3], below: vec![true], limit: vec![0.0] }.sample(&nuts())?;
    let x = fit.posterior().draws("x[0]").unwrap();
    assert_posterior(&x, -0.4164, 0.3442);
    assert!(x.values().iter().all(|&x| x < 0.0));
    Ok(())
}

model! {
    pub struct Visits { id: Vec<String>, visit: Vec<u32>, #[grid(id, visit)] y: Vec<Option<f64>> }
    y ~ Normal(mu, 1);
    mu ~ Normal(0, 2);
}

pub fn three_visits() -> Visits {
    Visits { id: labels("AAB"), visit: vec![1, 2, 1], y: cells(&[1.0, 2.0, 0.0]) }
}

#[test]
fn an_absent_row_is_a_gap() -> lacuna::Result<()> {
    let missingness = three_visits().missingness()?;
    assert_eq!((missingness.columns()[2].missing, missingness.columns()[2].cells), (1, 4));
    let fit = three_visits().sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["mu", "y[B,2]"]);
    assert_posterior(&fit.draws(Visits::mu), 0.9231, 0.5547);
    assert_posterior(&fit.draws(Visits::y).at("B").at(2), 0.9231, 1.1435);
    Ok(())
}

#[test]
fn a_column_read_only_where_it_is_observed_is_not_imputed() -> lacuna::Result<()> {
    model! {
        struct Guarded { x: Vec<Option<f64>>, y: Vec<f64> }
        if !is_missing(x) { y ~ Normal(mu * x, 1); }
        mu ~ Normal(0, 2);
    }
    let fit = Guarded { x: cells(&[1.0, GAP]), y: vec![1.5, 9.0] }.sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["mu"]);
    assert_posterior(&fit.draws(Guarded::mu), 1.2, 0.8944);
    Ok(())
}

#[test]
fn a_weight_of_three_is_three_rows() -> lacuna::Result<()> {
    model! {
        struct Weighted { y: Vec<f64>, w: Vec<f64> }
        y ~ Normal(mu, 1).weighted(w);
        mu ~ Normal(0, 2);
    }
    let fit = Weighted { y: vec![1.0, 4.0], w: vec![3.0, 0.0] }.sample(&nuts())?;
    assert_posterior(&fit.draws(Weighted::mu), 0.9231, 0.5547);
    Ok(())
}
