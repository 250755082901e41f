//! A continuous gap that has a far mode for each value of a discrete gap in its row or group.

use lacuna::prelude::*;

use super::read;
use crate::agreement::{assert_mean, assert_posterior};

const SEEDS: u64 = 5;

fn fits<M: Model>(data: &M) -> impl Iterator<Item = Fit<M>> {
    (0..SEEDS).map(|seed| data.sample(&Nuts::default().seed(seed)).unwrap())
}

#[test]
fn a_predictor_passes_between_the_means_of_its_classes() {
    model! {
        struct M { y: Vec<f64>, x: Vec<Option<f64>>, d: Vec<Option<bool>> }
        y ~ Normal(0.05 * x, 1);
        x ~ Normal(20 * d, 1 + d);
        d ~ Bernoulli(0.5);
    }
    // Given d, y is Normal(d, sqrt(1.0025)) or Normal(d, sqrt(1.01)).
    let density = |residual: f64, variance: f64| {
        (-residual * residual / (2.0 * variance)).exp() / variance.sqrt()
    };
    let share = |y: f64| 1.0 / (1.0 + density(y, 1.0025) / density(y - 1.0, 1.01));
    for fit in fits(&read::<M>("y,x,d 0,NA,NA 1,20,NA 2,NA,NA 0,NA,0")) {
        for (row, share) in [(0, share(0.0)), (2, share(2.0))] {
            assert_posterior(&fit.draws(M::d).at(row), share, (share * (1.0 - share)).sqrt());
        }
    }
}

#[test]
fn a_precise_outcome_leaves_a_narrow_mode_for_each_label() {
    model! {
        struct M { y: Vec<f64>, x: Vec<Option<f64>>, k: Vec<Option<u32>> }
        y ~ Normal(x + k, 0.01);
        x ~ Normal(0, 1);
        k ~ Binomial(2, 0.5);
    }
    let weights =
        [0.0, 1.0, 2.0].map(|k: f64| (2.0 - (k - 1.0).abs()) * (-(1.5 - k).powi(2) / 2.0002).exp());
    let mean = (weights[1] + 2.0 * weights[2]) / weights.iter().sum::<f64>();
    for fit in fits(&read::<M>("y,x,k 1.5,NA,NA")) {
        assert!(fit.draws(M::k).at(0).ess_bulk() > 1000.0);
        assert_mean(&fit.draws(M::k).at(0), mean);
    }
}

#[test]
fn a_bound_that_depends_on_the_flag_does_not_trap_the_cell() {
    model! {
        struct M { y: Vec<f64>, x: Vec<Option<f64>>, d: Vec<Option<bool>> }
        y ~ Normal(x, 1);
        x ~ Normal(0, 1).truncated(if d { 0 } else { -50 }..);
        d ~ Bernoulli(0.5);
    }
    // The odds are twice the chance that Normal(0.5, sqrt(0.5)) is positive.
    let odds = 2.0 * 0.760_249_94;
    fits(&read::<M>("y,x,d 1,NA,NA"))
        .for_each(|fit| assert_mean(&fit.draws(M::d).at(0), odds / (1.0 + odds)));
}

#[test]
fn a_group_jumps_as_a_whole() {
    model! {
        struct M { y: Vec<f64>, site: Vec<u32>, x: Vec<Option<f64>> }
        y ~ Normal(x - a[site], 1);
        x ~ Normal(a[site], 1);
        a[site] ~ Normal(30 * wet[site], 1);
        wet[site] ~ Bernoulli(0.3);
    }
    for fit in fits(&read::<M>("y,site,x 0,1,NA 1,1,NA 0,2,29")) {
        assert_posterior(&fit.draws(M::wet).at(1), 0.3, 0.21f64.sqrt());
        assert_eq!(fit.draws(M::wet).at(2).mean(), 1.0);
    }
}
