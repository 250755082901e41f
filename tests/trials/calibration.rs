//! Simulation-based calibration, in which the simulator shares nothing with the density.

use crate::*;

#[track_caller]
fn assert_calibrated(data: &impl Model, unknown: &str) {
    let calibration = data.calibrate(&nuts().chains(1).draws(300), 200).unwrap();
    assert!(calibration.p_value() > 0.003 && calibration.row(unknown).is_some(), "{calibration:#}");
}

#[test]
fn a_correlation_matrix_for_each_arm_with_missed_visits() {
    model! {
        struct Arms { id: Vec<u32>, visit: Vec<u32>, #[per(id)] arm: Vec<u32>, #[grid(id, visit)] y: Vec<Option<f64>> }
        y[id][..] ~ MvNormal(a[visit] + b * arm, sd = s, corr = rho[arm]);
        (a[visit], b) ~ Normal(0, 1);
        s[visit] ~ Gamma(4, 4);
        rho[arm] ~ Lkj(2);
    }
    let rows = (0..36).filter(|row| ![1, 5, 6, 13, 14, 32].contains(row));
    let [id, visit, arm] = [|row| row / 3, |row| row % 3, |row| row / 3 % 2]
        .map(|of: fn(u32) -> u32| rows.clone().map(of).collect());
    assert_calibrated(&Arms { id, visit, arm, y: vec![Some(0.0); 30] }, "y[4,2]");
}

#[test]
fn a_lagged_outcome_on_a_censored_exposure() {
    model! {
        struct Cohort {
            id: Vec<u32>, visit: Vec<u32>, #[grid(id, visit)] y: Vec<Option<f64>>, x: Vec<f64>, below: Vec<bool>,
        }
        y ~ Normal(phi * lag(y, first = 0) + b * ln(x), 1);
        x ~ LogNormal(m, s).left_censored(below, at = 0.7);
        (phi, b, m) ~ Normal(0, 0.5);
        s ~ Gamma(4, 4);
    }
    let (id, visit) =
        (0..15).filter(|row| ![1, 5].contains(row)).map(|row| (row / 3, row % 3)).unzip();
    let data =
        Cohort { id, visit, y: vec![Some(0.0); 13], x: vec![1.0; 13], below: vec![false; 13] };
    assert_calibrated(&data, "y[0,1]");
}
