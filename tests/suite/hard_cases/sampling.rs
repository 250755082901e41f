//! Posteriors that are hard to reach, and fits that must be refused.

use lacuna::prelude::*;

use crate::agreement::{assert_mean, assert_posterior};
use crate::{assert_mentions, nuts};

#[test]
fn a_prior_far_from_zero_needs_no_help() -> lacuna::Result<()> {
    model! { struct WithData { y: Vec<f64> } a ~ Normal(1e5, 2.5e4); y ~ Normal(0 * a, 1); }
    model! { struct Alone {} a ~ Normal(1e5, 2.5e4); }
    assert_posterior(&WithData { y: vec![0.0] }.sample(&nuts())?.draws(WithData::a), 1e5, 2.5e4);
    assert_posterior(&Alone {}.sample(&nuts())?.draws(Alone::a), 1e5, 2.5e4);
    Ok(())
}

#[test]
fn a_narrow_support_far_from_zero_needs_no_help() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64> }
        a ~ Normal(1e5, 2.5e4);
        b ~ Uniform(1000, 1001);
        y ~ StudentT(4, 0 * (a + b), 1);
    }
    let fit = M { y: vec![0.0] }.sample(&nuts())?;
    assert_posterior(&fit.draws(M::a), 1e5, 2.5e4);
    assert_posterior(&fit.draws(M::b), 1000.5, 0.2887);
    Ok(())
}

#[test]
fn precise_measurements_need_no_help() -> lacuna::Result<()> {
    model! { struct M { y: Vec<f64> } y ~ StudentT(5, t[row], 0.001); t[row] ~ Normal(0, tau); tau ~ HalfNormal(1); }
    assert_posterior(&M { y: vec![-3.0, 1.0, 5.0] }.sample(&nuts())?.draws(M::tau), 2.2937, 0.4580);
    Ok(())
}

#[test]
fn an_improper_posterior_is_an_error() {
    model! { struct Unseen { y: Vec<Option<f64>> } y ~ Normal(mu, 1); mu ~ Flat; }
    assert_mentions(&Unseen { y: vec![None] }.sample(&nuts()).unwrap_err(), &["`mu`"]);
    model! { struct Separated { y: Vec<bool>, x: Vec<f64> } y ~ Bernoulli(inv_logit(b * x)); b ~ Flat; }
    assert_mentions(
        &Separated { y: vec![false, true], x: vec![-1.0, 1.0] }.sample(&nuts()).unwrap_err(),
        &["`b`"],
    );
}

#[test]
fn a_funnel_without_data_is_sampled_to_its_neck() -> lacuna::Result<()> {
    model! {
        struct M {}
        (x1, x2, x3, x4, x5, x6, x7, x8, x9) ~ Normal(0, exp(v / 2));
        v ~ Normal(0, 3);
        let z = x9 / exp(v / 2);
    }
    let fit = M {}.sample(&nuts())?;
    assert_posterior(&fit.draws(M::v), 0.0, 3.0);
    assert_mean(&fit.draws(M::v).map(|v| f64::from(v < -5.0)), 0.04779);
    assert_posterior(&fit.draws(M::z), 0.0, 1.0);
    Ok(())
}

#[test]
fn a_funnel_with_data_is_sampled_to_its_neck() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<bool> }
        y ~ Bernoulli(inv_logit(x[row]));
        x[row] ~ Normal(0, exp(v / 2));
        v ~ Normal(0, 3);
    }
    for ones in [0, 4] {
        let fit = M { y: (0..9).map(|row| row < ones).collect() }.sample(&nuts())?;
        assert_posterior(&fit.draws(M::v), 0.0, 3.0);
        assert_mean(&fit.draws(M::v).map(|v| f64::from(v < -5.0)), 0.04779);
    }
    Ok(())
}

#[test]
fn a_flag_that_the_data_settle_is_not_stuck() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, high: Vec<Option<bool>> }
        y ~ Normal(mu + 100 * high, 1);
        high ~ Bernoulli(0.5);
        mu ~ Normal(0, 2);
    }
    let fit = M { y: vec![101.5], high: vec![None] }.sample(&nuts())?;
    assert_eq!(fit.draws(M::high).at(0).mean(), 1.0);
    assert_posterior(&fit.draws(M::mu), 1.2, 0.8944);
    assert_eq!(fit.summary().trouble(), [] as [String; 0]);
    Ok(())
}

#[test]
fn every_prior_is_recovered_without_data() -> lacuna::Result<()> {
    model! {
        struct M {}
        a ~ LogNormal(1, 0.25);
        b ~ HalfNormal(3);
        c ~ HalfCauchy(2);
        d ~ Exponential(4);
    }
    let fit = M {}.sample(&nuts())?;
    assert_posterior(&fit.draws(M::a).map(f64::ln), 1.0, 0.25);
    assert_mean(&fit.draws(M::b).map(|b| b * b), 9.0);
    assert_mean(&fit.draws(M::c).map(|c| f64::from(c < 2.0)), 0.5);
    assert_posterior(&fit.draws(M::d), 0.25, 0.25);
    Ok(())
}

#[test]
fn equal_draws_have_no_ess_and_no_rhat() {
    let draws = Draws::from_chains(&[[1.0; 1000]; 4]).unwrap();
    assert!(
        [draws.ess_bulk(), draws.ess_tail(), draws.rhat(), draws.mcse_mean()]
            .iter()
            .all(|x| x.is_nan())
    );
}

#[test]
fn a_stuck_unknown_is_an_error() {
    // Neighbouring numbers near 1e17 are 16 apart, so mu cannot move by less than 16 sd.
    model! { struct M { y: Vec<f64> } y ~ Normal(mu, 1); mu ~ Normal(0, 1e20); }
    let error = M { y: vec![1e17] }.sample(&nuts().draws(100).max_depth(6)).unwrap_err();
    assert_mentions(&error, &["`mu` did not move"]);
}

#[test]
fn two_modes_are_an_error_that_still_gives_the_draws() {
    model! { struct M { y: Vec<f64> } y ~ Normal(m * m, 0.1); m ~ Normal(0, 10); }
    let error = M { y: vec![25.0] }.sample(&nuts().chains(16)).unwrap_err();
    assert_mentions(&error, &["chains disagree about `m`"]);
    let m = error.fit::<M>().unwrap().draws(M::m);
    assert!(m.quantile(0.0) < -4.9 && m.quantile(1.0) > 4.9);
    assert!(error.fit::<crate::milk::Milk>().is_none());
}

#[test]
fn a_pair_is_named_only_if_the_data_cannot_tell_it_apart() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, u: Vec<f64>, v: Vec<f64> }
        y ~ Normal(a * u + b * v + 0 * twin, 1);
        (a, b, prior) ~ Normal(0, 100);
        twin ~ Normal(prior, 0.1);
    }
    let trouble = |v: fn(f64) -> f64| -> lacuna::Result<Vec<String>> {
        let u = Vec::from_iter((1980..2020).map(f64::from));
        let data = M { y: vec![1.0; 40], v: u.iter().copied().map(v).collect(), u };
        Ok(data.sample(&nuts())?.summary().trouble().into())
    };
    let [words] = &trouble(|year| year)?[..] else { panic!("one warning") };
    assert!(words.contains("cannot tell `a` from `b` (correlation -1.000). They"), "{words}");
    assert_eq!(trouble(|_| 1.0)?, [] as [String; 0]);
    Ok(())
}
