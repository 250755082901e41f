//! `mean`, `sum` and tipping points.

use crate::hard_cases::Shifted;
use crate::*;

#[test]
fn totals_take_in_the_imputed_cells() -> lacuna::Result<()> {
    model! {
        struct Totals { y: Vec<Option<f64>>, arm: Vec<String>, #[per(arm)] size: Vec<f64>, apart: Vec<f64>, least: f64 = 0.0 }
        y ~ Normal(10, 1);
        let all = sum(y);
        let first = mean(y, where = arm == "A");
        let each[arm] = mean(y, by = arm);
        let high = sum(y > 10, where = arm == "A" || arm == "B");
        let mean_high = mean(y, where = y > 3);
        let people = sum(size);
        let gap = mean(y) - mean(apart, where = apart >= least);
        for k in 0..2 { let above[k] = sum(y > k); }
    }
    let data = Totals {
        y: cells(&[1.0, GAP, 4.0]),
        arm: labels("AAB"),
        size: vec![5.0, 5.0, 7.0],
        apart: vec![1.0, 3.0],
        least: 0.0,
    };
    let fit = data.sample(&nuts())?;
    assert_posterior(&fit.draws(Totals::all), 15.0, 1.0);
    assert_posterior(&fit.draws(Totals::first), 5.5, 0.5);
    assert_posterior(&fit.draws(Totals::each).at("A"), 5.5, 0.5);
    assert_posterior(&fit.draws(Totals::mean_high), 7.0, 0.5);
    assert_posterior(&fit.draws(Totals::gap), 3.0, 1.0 / 3.0);
    assert_mean(&fit.draws(Totals::high), 0.5);
    let fixed = [
        fit.draws(Totals::each).at("B"),
        fit.draws(Totals::people),
        fit.draws(Totals::above).at(1),
    ];
    assert_eq!(fixed.map(|draws| draws.mean()), [4.0, 12.0, 2.0]);
    assert_refused(&Totals { least: 9.0, ..data }, &["mean(apart", "the number of rows"]);
    Ok(())
}

#[test]
fn a_distribution_may_read_a_mean_of_imputed_cells() -> lacuna::Result<()> {
    model! {
        struct Audited { reported: f64 = 2.0, x: Vec<Option<f64>> }
        x ~ Normal(0, 1);
        reported ~ Normal(mean(x), 0.5);
    }
    let fit = Audited { x: cells(&[1.0, GAP]), reported: 2.0 }.sample(&nuts())?;
    assert_posterior(&fit.draws(Audited::x).at(1), 1.5, 0.5f64.sqrt());
    Ok(())
}

fn tipping(
    constant: Handle<Shifted, lacuna::Scalar>,
    values: &[f64],
    level: f64,
) -> lacuna::Result<TippingPoint> {
    let data = Shifted { y: cells(&[5.0, GAP]), ..Shifted::default() };
    data.tipping_point(constant, values.iter().copied(), Shifted::average, level, &nuts())
}

#[test]
fn the_interval_reaches_zero_where_it_should() -> lacuna::Result<()> {
    // The average is normal, with mean 4.5 + delta / 2 and sd 0.6708.
    let found = tipping(Shifted::delta, &[0.0, -4.0, -12.0, -16.0], 0.9)?;
    let error = 2.0 * 0.6708 * 2.113 / MIN_ESS.max(1500.0).sqrt();
    let (tips_at, exact) = (found.tips_at().unwrap(), 2.0 * (1.645 * 0.6708 - 4.5));
    assert!((tips_at - exact).abs() < STANDARD_ERRORS * error, "{found}");
    assert!(
        found
            .to_string()
            .contains("The 90% interval of `average` first reaches zero at `delta` = -6.")
    );
    assert_eq!(tipping(Shifted::delta, &[0.0, 1.0], 0.9)?.tips_at(), None);
    assert_eq!(tipping(Shifted::delta, &[-9.0, 0.0], 0.9)?.tips_at(), Some(-9.0));
    let from_below = tipping(Shifted::delta, &[-16.0, -12.0, -4.0], 0.9)?.tips_at().unwrap();
    assert!((from_below + 18.0 + exact).abs() < STANDARD_ERRORS * error);
    Ok(())
}

#[test]
fn a_tipping_point_that_means_nothing_is_refused() {
    for (result, words) in [
        (tipping(Shifted::unrelated_sd, &[1.0, 2.0], 0.9), "Target one that can: `unrelated`"),
        (tipping(Shifted::mu, &[1.0, 2.0], 0.9), "`mu` is not a constant"),
        (tipping(Shifted::delta, &[1.0], 0.9), "two or more"),
        (tipping(Shifted::delta, &[0.0, 2.0, 1.0], 0.9), "two or more"),
        (tipping(Shifted::delta, &[0.0, f64::NAN], 0.9), "cannot be NaN"),
        (tipping(Shifted::delta, &[0.0, 1.0], 95.0), "such as 0.95"),
        (tipping(Shifted::unrelated_sd, &[1.0, -1.0], 0.9), "with `unrelated_sd` at -1"),
    ] {
        assert_mentions(&result.unwrap_err(), &[words]);
    }
}
