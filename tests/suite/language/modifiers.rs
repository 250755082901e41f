//! Bounds, censoring, zeros, mixtures, order and the user's own functions.

use lacuna::prelude::*;

use super::{assert_close, ln_normal, log_density};
use crate::agreement::assert_posterior;
use crate::{assert_mentions, nuts};

fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

fn poisson(k: u32, mean: f64) -> f64 {
    (1..=k).map(|i| mean / f64::from(i)).product::<f64>() * (-mean).exp()
}

#[test]
fn bounds_may_depend_on_parameters() -> lacuna::Result<()> {
    model! {
        struct M {}
        a ~ Uniform(0, 1);
        stick ~ Uniform(0, 1 - a);
        b ~ Flat.truncated(0..1);
        triangle ~ Flat.truncated(0..1 - b);
        below ~ Exponential(1).truncated(..a + 50);
        negative ~ Normal(0, 1).truncated(..0);
    }
    let fit = M {}.sample(&nuts())?;
    // Uniform renormalises and leaves `a` alone. Flat does not, and weights `b` by the room left.
    assert_posterior(&fit.draws(M::a), 0.5, f64::sqrt(1.0 / 12.0));
    assert_posterior(&fit.draws(M::stick), 0.25, f64::sqrt(7.0 / 144.0));
    assert_posterior(&fit.draws(M::b), 1.0 / 3.0, f64::sqrt(1.0 / 18.0));
    assert_posterior(&fit.draws(M::triangle), 1.0 / 3.0, f64::sqrt(1.0 / 18.0));
    assert_posterior(&fit.draws(M::below), 1.0, 1.0);
    assert_posterior(&fit.draws(M::negative), -0.7979, 0.6028);
    Ok(())
}

#[test]
fn ordered_draws_are_order_statistics() -> lacuna::Result<()> {
    model! { struct M {} u ~ Uniform(0, 1).ordered(3); e ~ Exponential(1).ordered(2); }
    let fit = M {}.sample(&nuts())?;
    for (k, u) in (1..=3).map(f64::from).zip(fit.draws(M::u).iter()) {
        assert_posterior(&u, k / 4.0, f64::sqrt(k * (4.0 - k) / 80.0));
    }
    assert_posterior(&fit.draws(M::e).at(0), 0.5, 0.5);
    assert_posterior(&fit.draws(M::e).at(1), 1.5, 1.25f64.sqrt());
    Ok(())
}

#[test]
fn truncation_applies_before_censoring() {
    model! {
        struct M { y: Vec<Option<f64>>, below: Vec<bool>, above: Vec<bool>, between: Vec<bool>, limit: Vec<f64> }
        y ~ Normal(mu, 2).left_censored(below, at = limit).truncated(-1..).right_censored(above).interval_censored(between, limit..limit + 1);
        mu ~ Flat;
    }
    let one_at = |row: usize| (0..4).map(|other| other == row).collect();
    let data = M {
        y: vec![Some(0.3), Some(-99.0), Some(2.0), None],
        below: one_at(1),
        above: one_at(2),
        between: one_at(3),
        limit: vec![0.0, 0.5, 0.0, 1.5],
    };
    let cdf = |x: f64| normal_cdf((x - 1.0) / 2.0);
    let masses = (cdf(0.5) - cdf(-1.0)) * (1.0 - cdf(2.0)) * (cdf(2.5) - cdf(1.5));
    assert_close(
        log_density(&data, |_| 1.0),
        ln_normal(0.3, 1.0, 2.0) + masses.ln() - 4.0 * (1.0 - cdf(-1.0)).ln(),
    );
    assert_mentions(
        &M { above: one_at(1), ..data.clone() }.sample(&nuts()).unwrap_err(),
        &["row 1", "one way"],
    );
    assert_mentions(
        &M { above: one_at(3), between: one_at(2), ..data }.sample(&nuts()).unwrap_err(),
        &["`y`", "row 3", "observed"],
    );
}

#[test]
fn ranges_of_counts_are_rusts() {
    macro_rules! assert_keeps {
        ($kept:expr, $($range:tt)*) => {{
            model! { struct M { y: Vec<u32> } y ~ Poisson(exp(a)).truncated($($range)*); a ~ Flat; }
            let total: f64 = $kept.map(|k| poisson(k, 3.0)).sum();
            assert_close(log_density(&M { y: vec![2] }, |_| 3f64.ln()), (poisson(2, 3.0) / total).ln());
            M { y: vec![4] }.bind(&crate::nuts()).is_ok()
        }};
    }
    assert!(!assert_keeps!(1..4, 1..4));
    assert!(assert_keeps!(0..=4, ..=4));
    assert!(assert_keeps!(2..60, 1.5..));
}

#[test]
fn zeros_are_inflated_or_hurdled() {
    model! {
        struct M { inflated: Vec<u32>, hurdled: Vec<u32>, spent: Vec<f64> }
        inflated ~ ZeroInflated(p, Poisson(3));
        hurdled ~ Hurdle(p, Poisson(3));
        spent ~ Hurdle(p, LogNormal(0, 1));
        let logit(p) = a;
        a ~ Flat;
    }
    let (p, data) = (0.25, M { inflated: vec![0, 2], hurdled: vec![0, 2], spent: vec![0.0, 1.0] });
    let inflated = (p + (1.0 - p) * poisson(0, 3.0)) * (1.0 - p) * poisson(2, 3.0);
    let hurdled = p * (1.0 - p) * poisson(2, 3.0) / (1.0 - poisson(0, 3.0));
    assert_close(
        log_density(&data, |_| -(3f64.ln())),
        (inflated * hurdled * p * (1.0 - p)).ln() + ln_normal(0.0, 0.0, 1.0),
    );
}

#[test]
fn a_mixture_weighs_components_with_different_supports() {
    model! {
        struct M { y: Vec<f64>, over: Vec<bool> }
        y ~ Mixture([(1, Normal(a, 1)), (3, Exponential(2))]).right_censored(over);
        a ~ Flat;
    }
    let normal = |y: f64| ln_normal(y, 0.5, 1.0).exp() / 4.0;
    let want = normal(-1.0)
        * (normal(1.0) + 1.5 * (-2f64).exp())
        * ((1.0 - normal_cdf(1.5)) / 4.0 + 0.75 * (-4f64).exp());
    assert_close(
        log_density(&M { y: vec![-1.0, 1.0, 2.0], over: vec![false, false, true] }, |_| 0.5),
        want.ln(),
    );
}

#[test]
fn an_observation_bounds_a_parameter_of_its_support() {
    model! { struct M { y: Vec<f64> } y ~ Uniform(0, top); top ~ HalfFlat; }
    let data = M { y: vec![0.5, 2.0] };
    assert_close(log_density(&data, |_| 1.0), -2.0 + 1.0);
    assert_eq!(log_density(&data, |_| 0.5), f64::NEG_INFINITY);
}

fn emax<D: DualNum + Copy>(dose: D, top: D, half: D) -> D {
    top * dose / (half + dose)
}

#[test]
fn a_rust_function_is_differentiated_and_has_draws() -> lacuna::Result<()> {
    model! { struct Called { y: Vec<f64>, x: Vec<f64> } y ~ Normal(mu, 1); let mu = self::emax(x, top, 2); top ~ Normal(0, 2); }
    let fit = Called { y: vec![1.0, 3.0], x: vec![2.0, 6.0] }.sample(&nuts())?;
    let precision = 0.25 + 0.25 + 0.5625;
    assert_posterior(&fit.draws(Called::top), (0.5 + 2.25) / precision, f64::sqrt(1.0 / precision));
    assert_close(fit.draws(Called::mu).at(1).mean(), 0.75 * fit.draws(Called::top).mean());
    Ok(())
}
