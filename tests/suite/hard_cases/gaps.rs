//! Few rows and many gaps, and imputed cells.

use lacuna::prelude::*;

use crate::agreement::{assert_correlation, assert_mean, assert_posterior};
use crate::nuts;

model! { struct Plain { y: Vec<f64> } y ~ Normal(mu, 1); mu ~ Normal(0, 2); }
model! { struct Incomplete { y: Vec<Option<f64>> } y ~ Normal(mu, 1); mu ~ Normal(0, 2); }

#[test]
fn one_observation_gives_one_answer_however_it_is_stored() -> lacuna::Result<()> {
    let plain = Plain { y: vec![1.5] }.sample(&nuts())?;
    let observed = Incomplete { y: vec![Some(1.5)] }.sample(&nuts())?;
    let with_gap = Incomplete { y: vec![Some(1.5), None] }.sample(&nuts())?;
    for mu in
        [plain.draws(Plain::mu), observed.draws(Incomplete::mu), with_gap.draws(Incomplete::mu)]
    {
        assert_posterior(&mu, 1.2, 0.8944);
    }
    assert_eq!(plain.posterior().names(), ["mu"]);
    assert_eq!(observed.posterior().names(), ["mu"]);
    assert_eq!(with_gap.posterior().names(), ["mu", "y[1]"]);
    assert_posterior(&with_gap.draws(Incomplete::y).at(1), 1.2, 1.3416);
    Ok(())
}

#[test]
fn no_observation_gives_the_prior() -> lacuna::Result<()> {
    assert_posterior(&Plain { y: vec![] }.sample(&nuts())?.draws(Plain::mu), 0.0, 2.0);
    assert_posterior(&Incomplete { y: vec![] }.sample(&nuts())?.draws(Incomplete::mu), 0.0, 2.0);
    let fit = Incomplete { y: vec![None; 3] }.sample(&nuts())?;
    assert_posterior(&fit.draws(Incomplete::mu), 0.0, 2.0);
    let y = fit.draws(Incomplete::y);
    for row in 0..3 {
        assert_posterior(&y.at(row), 0.0, 2.2361);
        assert_correlation(&y.at(row), &y.at((row + 1) % 3), (0.0, 2.2361), 0.8);
    }
    Ok(())
}

#[test]
fn equal_rows_all_count() -> lacuna::Result<()> {
    assert_posterior(
        &Plain { y: vec![1.5; 100] }.sample(&nuts())?.draws(Plain::mu),
        1.49626,
        0.09988,
    );
    Ok(())
}

#[test]
fn a_positive_cell_has_its_jacobian() -> lacuna::Result<()> {
    model! { struct M { y: Vec<f64>, x: Vec<Option<f64>> } y ~ Normal(ln(x), 1); x ~ LogNormal(0, 1); }
    let x = M { y: vec![1.0], x: vec![None] }.sample(&nuts())?.draws(M::x).at(0);
    assert_posterior(&x, 2.1170, 1.7051);
    assert!(x.quantile(0.0) > 0.0);
    Ok(())
}

#[test]
fn a_cell_that_is_a_rate_has_its_conjugate_posterior() -> lacuna::Result<()> {
    model! { struct M { k: Vec<u32>, x: Vec<Option<f64>> } k ~ Poisson(x); x ~ Gamma(2, 3); }
    let x = M { k: vec![4], x: vec![None] }.sample(&nuts())?.draws(M::x).at(0);
    assert_posterior(&x, 1.5, 0.6124);
    assert!(x.quantile(0.0) > 0.0);
    Ok(())
}

#[test]
fn a_cell_that_is_a_probability_has_its_conjugate_posterior() -> lacuna::Result<()> {
    model! { struct M { k: Vec<u32>, x: Vec<Option<f64>> } k ~ Binomial(5, x); x ~ Beta(2, 2); }
    let x = M { k: vec![5], x: vec![None] }.sample(&nuts())?.draws(M::x).at(0);
    assert_posterior(&x, 0.7778, 0.1315);
    assert!(x.quantile(0.0) > 0.0 && x.quantile(1.0) < 1.0);
    Ok(())
}

#[test]
fn one_value_serves_both_terms() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, u: Vec<f64>, v: Vec<f64>, x: Vec<Option<f64>> }
        y ~ Normal(b * x * u + x * v, 1);
        x ~ Normal(1, 1);
        b ~ Normal(0, 1);
    }
    // The posterior has two lobes, between which a chain passes seldom.
    let fit = M { y: vec![3.0], u: vec![2.0], v: vec![-1.0], x: vec![None] }
        .sample(&nuts().draws(50_000))?;
    assert_posterior(&fit.draws(M::x).at(0), 1.0040, 1.2011);
    assert_posterior(&fit.draws(M::b), 0.8221, 1.0871);
    Ok(())
}

#[test]
fn two_cells_may_multiply() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, x: Vec<Option<f64>>, z: Vec<Option<f64>> }
        y ~ Normal(x * z, 1);
        (x, z) ~ Normal(1, 1);
    }
    let fit = M { y: vec![3.0], x: vec![None], z: vec![None] }.sample(&nuts().draws(50_000))?;
    assert_posterior(&fit.draws(M::x).at(0), 1.6073, 0.6819);
    assert_posterior(&fit.draws(M::z).at(0), 1.6073, 0.6819);
    Ok(())
}

#[test]
fn a_cell_may_set_a_scale() -> lacuna::Result<()> {
    model! { struct M { y: Vec<f64>, x: Vec<Option<f64>> } y ~ Normal(x, exp(x / 2)); x ~ Normal(0, 1); }
    assert_posterior(
        &M { y: vec![3.0], x: vec![None] }.sample(&nuts())?.draws(M::x).at(0),
        1.1443,
        0.5531,
    );
    Ok(())
}

#[test]
fn nothing_continuous_still_gives_a_fit() -> lacuna::Result<()> {
    model! {
        struct M { positive: Vec<bool>, real: Vec<Option<bool>> }
        positive ~ Bernoulli(if real { 0.8 } else { 0.05 });
        real ~ Bernoulli(0.1);
    }
    let fit = |rows| M { positive: vec![true; rows], real: vec![None; rows] }.sample(&nuts());
    assert_posterior(&fit(1)?.draws(M::real).at(0), 0.64, 0.48);

    let rows = Vec::from_iter(fit(100)?.draws(M::real).iter());
    let totals =
        Vec::from_iter((0..4000).map(|draw| rows.iter().map(|row| row.values()[draw]).sum()));
    assert_posterior(&Draws::from_chains(&Vec::from_iter(totals.chunks(1000))).unwrap(), 64.0, 4.8);
    Ok(())
}

#[test]
fn each_of_many_equal_rows_has_its_own_sum() -> lacuna::Result<()> {
    model! {
        struct M { positive: Vec<bool>, real: Vec<Option<bool>> }
        positive ~ Bernoulli(if real { 0.8 } else { 0.05 });
        real ~ Bernoulli(p);
        p ~ Beta(1, 1);
    }
    let tests = M { positive: (0..20).map(|row| row < 6).collect(), real: vec![None; 20] };
    assert_posterior(&tests.sample(&nuts())?.draws(M::p), 0.3576, 0.1295);
    Ok(())
}

#[test]
fn a_missing_index_is_never_a_fraction() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, g: Vec<Option<u32>> }
        y ~ Normal(a[g], 1);
        a[g] ~ Normal(0, 2);
        g ~ Binomial(2, 0.3);
    }
    let fit = M { y: vec![-2.0, 3.0, 0.0, 1.0], g: vec![Some(0), Some(1), Some(2), None] }
        .sample(&nuts())?;
    let g = fit.draws(M::g).at(3);
    assert!(g.values().iter().all(|g| [0.0, 1.0, 2.0].contains(g)));
    for (value, share) in [(0.0, 0.1937), (1.0, 0.6300), (2.0, 0.1763)] {
        assert_mean(&g.map(|g| f64::from(g == value)), share);
    }
    assert_mean(&fit.draws(M::a).at(1), 2.0080);
    Ok(())
}

/// `tests/mistakes/discrete_unknowns.rs` has the error without the bound.
#[test]
fn a_missing_number_of_trials_is_at_least_the_successes() -> lacuna::Result<()> {
    model! {
        struct M { k: Vec<u32>, n: Vec<Option<u32>> }
        k ~ Binomial(n, 0.5);
        n ~ Poisson(3).truncated(..=30);
    }
    let n = M { k: vec![2], n: vec![None] }.sample(&nuts())?.draws(M::n).at(0);
    assert_posterior(&n, 3.5, 1.2247);
    assert_eq!(n.quantile(0.0), 2.0);
    Ok(())
}

#[test]
fn a_cell_that_explains_its_own_absence_is_not_dropped() -> lacuna::Result<()> {
    model! {
        struct M { x: Vec<Option<f64>> }
        is_missing(x) ~ Bernoulli(inv_logit(2 * x));
        x ~ Normal(0, 1);
    }
    assert_posterior(&M { x: vec![None] }.sample(&nuts())?.draws(M::x).at(0), 0.6057, 0.7957);
    Ok(())
}

#[test]
fn a_truncated_cell_keeps_its_normaliser() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, t: Vec<Option<f64>> }
        y ~ Normal(t, 1);
        t ~ Normal(mu, 1).truncated(0..);
        mu ~ Normal(0, 2);
    }
    let fit = M { y: vec![-1.0], t: vec![None] }.sample(&nuts())?;
    assert_posterior(&fit.draws(M::mu), -1.1629, 1.5882);
    assert_posterior(&fit.draws(M::t).at(0), 0.3454, 0.3340);
    Ok(())
}
