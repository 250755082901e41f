//! Few rows and many gaps, and imputed cells.

use lacuna::prelude::*;

use crate::agreement::{assert_correlation, assert_posterior};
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
    model! { struct M { k: Vec<u32>, x: Vec<Option<f64>> } k ~ Poisson(x); x ~ Exponential(3); }
    // Gamma(1 + 4, 3 + 1).
    let x = M { k: vec![4], x: vec![None] }.sample(&nuts())?.draws(M::x).at(0);
    assert_posterior(&x, 5.0 / 4.0, 5f64.sqrt() / 4.0);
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
