//! Continuous gaps under each kind of statement, against exact answers.

use lacuna::prelude::*;

use super::read;
use crate::agreement::{assert_mean, assert_posterior};
use crate::{assert_mentions, nuts};

#[test]
fn a_joint_normal_may_lack_any_of_its_cells() -> lacuna::Result<()> {
    model! {
        struct M { x: Vec<Option<f64>>, y: Vec<Option<f64>>, z: Vec<Option<f64>> }
        [x, y, z] ~ MvNormal([0, 1, 2], sd = [1, 2, 1], corr = 0.5);
    }
    let fit = read::<M>("x,y,z NA,3,3 NA,NA,3 1,NA,NA 1,1,NA NA,NA,NA 0,0,0").sample(&nuts())?;
    let [x, y, z] = [M::x, M::y, M::z].map(|column| fit.draws(column));
    let (given_two, given_one) = ((2f64 / 3.0).sqrt(), 0.75f64.sqrt());
    assert_posterior(&x.at(0), 2.0 / 3.0, given_two);
    assert_posterior(&x.at(1), 0.5, given_one);
    assert_posterior(&y.at(1), 2.0, 2.0 * given_one);
    assert_posterior(&z.at(2), 2.5, given_one);
    assert_posterior(&z.at(3), 2.0 + 1.0 / 3.0, given_two);
    assert_posterior(&y.at(4), 1.0, 2.0);
    Ok(())
}

#[test]
fn a_process_fills_its_gap_from_its_neighbour() -> lacuna::Result<()> {
    model! { struct M { t: Vec<f64>, y: Vec<Option<f64>> } y ~ MvNormal(0, cov = matern12(t, 1, 1, 0)); }
    let near = (-0.5f64).exp();
    let y = read::<M>("t,y 0,2 0.5,NA").sample(&nuts())?.draws(M::y).at(1);
    assert_posterior(&y, 2.0 * near, (1.0 - near * near).sqrt());
    Ok(())
}

#[test]
fn a_missing_cell_is_censored_only_if_its_row_says_so() -> lacuna::Result<()> {
    model! {
        struct M { days: Vec<Option<f64>>, waiting: Vec<bool>, last: Vec<f64> }
        days ~ Exponential(rate).right_censored(waiting, at = last);
        rate ~ Gamma(9, 4);
    }
    let fit = read::<M>("days,waiting,last 2,0,0 NA,1,3 NA,0,50").sample(&nuts())?;
    // The rate is Gamma(10, 9), so a wait has mean 1.
    assert_posterior(&fit.draws(M::rate), 10.0 / 9.0, 10f64.sqrt() / 9.0);
    assert_mean(&fit.draws(M::days).at(1), 4.0);
    assert_mean(&fit.draws(M::days).at(2), 1.0);
    assert!(fit.draws(M::days).at(1).quantile(0.0) >= 3.0);
    Ok(())
}

#[test]
fn a_cell_censored_far_in_a_tail_is_drawn_there() -> lacuna::Result<()> {
    model! {
        struct M { x: Vec<Option<f64>>, y: Vec<Option<f64>>, out: Vec<bool> }
        x ~ Normal(0, 1).left_censored(out, at = -9);
        y ~ Normal(0, 1).truncated(..10).right_censored(out, at = 9);
    }
    let fit = read::<M>("x,y,out NA,NA,1").sample(&nuts())?;
    // The inverse Mills ratios at 9, and between 9 and 10.
    assert_mean(&fit.draws(M::x).at(0), -9.108_523);
    assert_mean(&fit.draws(M::y).at(0), 9.108_456);
    Ok(())
}

#[test]
fn a_measurement_may_be_missing_as_well_as_noisy() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, measured: Vec<Option<f64>>, se: Vec<f64> }
        y ~ Normal(truth[row], 1);
        measured ~ Normal(truth[row], se);
        truth[row] ~ Normal(0, 1);
    }
    let fit = read::<M>("y,measured,se 2,1,1 2,NA,2").sample(&nuts())?;
    assert_posterior(&fit.draws(M::truth).at(0), 1.0, (1f64 / 3.0).sqrt());
    assert_posterior(&fit.draws(M::truth).at(1), 1.0, 0.5f64.sqrt());
    assert_posterior(&fit.draws(M::measured).at(1), 1.0, 4.5f64.sqrt());
    Ok(())
}

#[test]
fn a_pattern_mixture_shifts_only_the_missing_cells() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<Option<f64>>, delta: f64 = -2.0 }
        y ~ Normal(mu + delta * is_missing(y), 1);
        mu ~ Normal(0, 2);
    }
    let data = M { y: vec![Some(1.5), None], ..M::default() };
    let fit = data.sample(&nuts())?;
    assert_posterior(&fit.draws(M::mu), 1.2, 0.8944);
    assert_posterior(&fit.draws(M::y).at(1), -0.8, 1.3416);
    assert_mentions(&data.complete_cases().unwrap_err(), &["is_missing(y)"]);
    Ok(())
}

#[test]
fn selection_counts_once_for_a_group_and_works_on_labels() -> lacuna::Result<()> {
    model! {
        struct M { site: Vec<u32>, #[per(site)] #[categories("dry", "wet")] soil: Vec<Option<String>> }
        is_missing(soil) ~ Bernoulli(if soil == "wet" { 0.6 } else { 0.2 });
        soil ~ Categorical([1, 1]);
    }
    let fit = read::<M>("site,soil 1,NA 1,NA 2,NA 2,dry").sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["soil[1]"]);
    assert_mean(&fit.draws(M::soil).at(1), 0.75);
    Ok(())
}

#[test]
fn a_column_read_only_for_its_gaps_is_not_imputed() -> lacuna::Result<()> {
    model! {
        struct M { x: Vec<Option<f64>> }
        for t in 1.. { is_missing(x[t]) ~ Bernoulli(if is_missing(x[t - 1]) { stay } else { 0.5 }); }
        stay ~ Beta(1, 1);
    }
    let fit = read::<M>("x 1 NA NA NA 2").sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["stay"]);
    assert_posterior(&fit.draws(M::stay), 0.6, 0.2);
    Ok(())
}
