//! Cells that nothing depends on leave the sampler, and come back with the right distribution.

use lacuna::prelude::*;

use crate::agreement::{assert_mean, assert_posterior};

fn nuts() -> Nuts {
    Nuts::default().seed(1)
}

#[test]
fn dropping_one_cell_frees_its_parents() -> lacuna::Result<()> {
    model! {
        struct M { k: Vec<Option<u32>>, rate: Vec<Option<f64>>, shape: Vec<Option<f64>> }
        k ~ Poisson(rate);
        rate ~ Gamma(shape, 1);
        shape ~ Gamma(3, 1);
    }
    let fit =
        M { k: vec![None, Some(2), None], rate: vec![None, None, Some(1.0)], shape: vec![None; 3] }
            .sample(&nuts())?;
    let count = |name| fit.explain().count(name, Treatment::DrawnAfterwards);
    assert_eq!([count("k"), count("rate"), count("shape")], [2, 1, 1]);
    assert_posterior(&fit.draws(M::shape).at(0), 3.0, 3f64.sqrt());
    assert_posterior(&fit.draws(M::rate).at(0), 3.0, 6f64.sqrt());
    assert_posterior(&fit.draws(M::k).at(0), 3.0, 3.0);
    Ok(())
}

#[test]
fn a_forecast_is_drawn_in_order_however_long_it_is() -> lacuna::Result<()> {
    model! { struct M { y: Vec<Option<f64>> } for t in 1.. { y[t] ~ Normal(0.9 * y[t - 1], 1); } }
    for (steps, dropped) in [(5, 5), (130, 100)] {
        let y = [vec![Some(1.0), None, Some(3.0)], vec![None; steps]].concat();
        let fit = M { y }.sample(&nuts())?;
        assert_eq!(fit.explain().count("y", Treatment::DrawnAfterwards), dropped);
        for step in [1, 4, steps] {
            let kept = 0.9f64.powi(step as i32);
            assert_posterior(
                &fit.draws(M::y).at(2 + step),
                3.0 * kept,
                ((1.0 - kept * kept) / 0.19).sqrt(),
            );
        }
    }
    Ok(())
}

#[test]
fn a_dropped_cell_still_rules_out_where_it_is_undefined() -> lacuna::Result<()> {
    model! { struct M { y: Vec<Option<f64>> } y ~ Normal(sqrt(2.5 + m), 1); m ~ Normal(0, 1); }
    let fit = M { y: vec![None] }.sample(&nuts())?;
    assert_eq!(fit.explain().count("y", Treatment::DrawnAfterwards), 1);
    assert!(fit.draws(M::m).quantile(0.0) > -2.5 && fit.draws(M::y).at(0).mean().is_finite());
    assert_mean(&fit.draws(M::m), 0.01764);
    Ok(())
}
