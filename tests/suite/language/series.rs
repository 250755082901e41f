//! Loops, lags and recursions.

use lacuna::prelude::*;

use super::{assert_close, ln_normal, log_density};
use crate::agreement::assert_posterior;
use crate::{assert_mentions, nuts};

#[test]
fn a_gap_in_a_series_is_informed_from_both_sides() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<Option<f64>> }
        y[0] ~ Normal(0, 5);
        for t in 1.. { y[t] ~ Normal(0.5 * y[t - 1], 1); }
    }
    let y = M { y: vec![Some(1.0), None, Some(3.0), None] }.sample(&nuts())?.draws(M::y);
    assert_posterior(&y.at(1), 1.6, 0.8944);
    assert_posterior(&y.at(3), 1.5, 1.0);
    Ok(())
}

#[test]
fn rows_that_no_statement_covers_are_conditioned_on() {
    model! { struct M { y: Vec<Option<f64>> } for t in 1.. { y[t] ~ Normal(b * y[t - 1], 1); } b ~ Flat; }
    assert_close(
        log_density(&M { y: vec![Some(2.0), Some(1.5)] }, |_| 0.5),
        ln_normal(1.5, 1.0, 1.0),
    );
    assert_mentions(
        &M { y: vec![None, Some(1.0)] }.sample(&nuts()).unwrap_err(),
        &["`y`", "row 0", "covered"],
    );
}

#[test]
fn an_index_outside_the_rows_is_an_error() {
    model! { struct Early { y: Vec<f64> } for t in 1.. { y[t] ~ Normal(b * y[t - 2], 1); } b ~ Flat; }
    assert_mentions(
        &Early { y: vec![0.0; 4] }.sample(&nuts()).unwrap_err(),
        &["row 1", "y[t - 2]", "-1"],
    );
    model! { struct Short { y: Vec<f64> } for t in 0..5 { y[t] ~ Normal(b, 1); } b ~ Flat; }
    assert_mentions(
        &Short { y: vec![0.0; 4] }.sample(&nuts()).unwrap_err(),
        &["at least 5", "is 4"],
    );
}

#[test]
fn a_latent_walk_spreads_with_time() -> lacuna::Result<()> {
    model! { struct M {} for t in 1..2 { x[t] ~ Normal(0, 1); } for t in 2..=9 { x[t] ~ Normal(x[t - 1] + 1, 1); } }
    let x = M {}.sample(&nuts())?.draws(M::x);
    assert_eq!((x.len(), &x.labels()[0][..]), (9, "1"));
    assert_posterior(&x.at(9), 8.0, 3.0);
    Ok(())
}

const Y: [f64; 11] = [0.3, -1.2, 0.8, 2.0, -0.4, 0.1, 1.1, -0.9, 0.5, 0.0, 1.6];

#[test]
fn a_moving_average_reads_its_own_errors() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64> }
        y ~ Normal(expected[row], 1);
        let expected[0] = 0;
        for t in 1.. { let expected[t] = 0.5 * y[t - 1] + theta * error[t - 1]; }
        let error = y - expected[row];
        theta ~ Normal(0.3, 0.1);
    }
    let errors = |theta: f64| {
        (1..Y.len()).fold(vec![Y[0]], |errors, t| {
            [errors.clone(), vec![Y[t] - 0.5 * Y[t - 1] - theta * errors[t - 1]]].concat()
        })
    };
    let want = errors(0.4).iter().map(|&error| ln_normal(error, 0.0, 1.0)).sum::<f64>()
        + ln_normal(0.4, 0.3, 0.1);
    assert_close(log_density(&M { y: Y.into() }, |_| 0.4), want);

    let fit = M { y: Y.into() }.sample(&nuts())?;
    let (theta, error, expected) =
        (fit.draws(M::theta).values()[17], fit.draws(M::error), fit.draws(M::expected));
    for (t, want) in errors(theta).into_iter().enumerate() {
        assert_close(error.at(t).values()[17], want);
        assert_close(expected.at(t).values()[17], Y[t] - want);
    }
    Ok(())
}

#[test]
fn several_variables_may_recur_together() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64> }
        for t in 1.. { y[t] ~ Normal(level[t - 1] + trend[t - 1], 1); }
        let level[0] = 0;
        let trend[0] = 0.1;
        for t in 1.. {
            let trend[t] = 0.2 * (level[t] - level[t - 1]) + 0.8 * trend[t - 1];
            let level[t] = a * y[t] + (1 - a) * (level[t - 1] + trend[t - 1]);
        }
        a ~ Normal(0.5, 0.1);
    }
    let holt = |a: f64| {
        Y[1..].iter().fold((0.0, 0.1, ln_normal(a, 0.5, 0.1)), |(level, trend, total), &y| {
            let next = a * y + (1.0 - a) * (level + trend);
            (next, 0.2 * (next - level) + 0.8 * trend, total + ln_normal(y, level + trend, 1.0))
        })
    };
    assert_close(log_density(&M { y: Y.into() }, |_| 0.4), holt(0.4).2);
    let fit = M { y: Y.into() }.sample(&nuts())?;
    assert_close(fit.draws(M::trend).at(10).values()[0], holt(fit.draws(M::a).values()[0]).1);
    Ok(())
}
