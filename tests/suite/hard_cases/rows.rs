//! Rows that invite merging, compressing or reordering.

use lacuna::prelude::*;

use crate::agreement::{assert_correlation, assert_posterior};
use crate::nuts;

#[test]
fn equal_rows_keep_their_own_cells() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, x: Vec<Option<f64>> }
        y ~ Normal(mu + x, 1);
        x ~ Normal(0, 1);
        mu ~ Normal(0, 2);
    }
    let fit = M { y: vec![2.0; 3], x: vec![None; 3] }.sample(&nuts())?;
    assert_posterior(&fit.draws(M::mu), 1.7143, 0.7559);
    let x = fit.draws(M::x);
    for row in 0..3 {
        assert_posterior(&x.at(row), 0.1429, 0.8018);
        assert_correlation(&x.at(row), &x.at((row + 1) % 3), (0.1429, 0.8018), 0.2222);
    }
    Ok(())
}

#[test]
fn rows_that_differ_only_in_sd_stay_apart() -> lacuna::Result<()> {
    model! { struct M { y: Vec<f64>, w: Vec<f64> } y ~ Normal(mu, w); mu ~ Normal(0, 2); }
    let fit = M { y: vec![1.0, 1.0, 4.0], w: vec![1.0, 2.0, 0.5] }.sample(&nuts())?;
    assert_posterior(&fit.draws(M::mu), 3.1364, 0.4264);
    Ok(())
}

#[test]
fn a_regression_keeps_its_residual_and_its_row_count() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, x: Vec<f64> }
        y ~ Normal(a + b * x, s);
        (a, b) ~ Normal(0, 2);
        s ~ Exponential(1);
    }
    let fit =
        M { x: vec![0.0, 1.0, 2.0, 3.0, 4.0], y: vec![1.0, 0.0, 4.0, 2.0, 5.0] }.sample(&nuts())?;
    assert_posterior(&fit.draws(M::a), 0.3798, 1.0234);
    assert_posterior(&fit.draws(M::b), 0.9834, 0.4493);
    assert_posterior(&fit.draws(M::s), 1.5942, 0.5823);
    Ok(())
}

model! {
    struct ThreeSlopes { y: Vec<f64>, u: Vec<f64>, v: Vec<f64>, w: Vec<f64> }
    y ~ Normal(a * u + b * v + c * w, 1);
    (a, b, c) ~ Normal(0, 2);
}

fn assert_slopes(data: ThreeSlopes, posteriors: [(f64, f64); 3]) {
    let fit = data.sample(&nuts()).unwrap();
    for (slope, (mean, sd)) in
        [ThreeSlopes::a, ThreeSlopes::b, ThreeSlopes::c].into_iter().zip(posteriors)
    {
        assert_posterior(&fit.draws(slope), mean, sd);
    }
}

#[test]
fn predictors_of_rank_one() {
    let (u, v) = (vec![1.0, 2.0, 3.0, 4.0], vec![2.0, 4.0, 6.0, 8.0]);
    let data = ThreeSlopes { y: vec![1.0, 3.0, 2.0, 5.0], u, v, w: vec![0.0; 4] };
    assert_slopes(data, [(0.2196, 1.7892), (0.4393, 0.8974), (0.0, 2.0)]);
}

#[test]
fn fewer_rows_than_columns() {
    let data = ThreeSlopes { y: vec![4.0], u: vec![1.0], v: vec![2.0], w: vec![3.0] };
    assert_slopes(data, [(0.2807, 1.9285), (0.5614, 1.6962), (0.8421, 1.2140)]);
}

#[test]
fn a_large_offset_costs_no_digits() -> lacuna::Result<()> {
    model! { struct M { y: Vec<f64> } y ~ Normal(mu, s); mu ~ Flat; s ~ Exponential(1); }
    let fit = M { y: (-2..=2).map(|offset| 1e9 + f64::from(offset)).collect() }.sample(&nuts())?;
    assert_posterior(&fit.draws(M::mu), 1e9, 0.7976);
    assert_posterior(&fit.draws(M::s), 1.6856, 0.5826);
    Ok(())
}

#[test]
fn nothing_leaks_from_under_a_gap_and_the_data_are_left_alone() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<Option<f64>>, x: Vec<Option<f64>> }
        y ~ Normal(b * ln(x), 1);
        x ~ LogNormal(0, 1);
        b ~ Normal(0, 1);
    }
    let data = M { x: vec![None, Some(2.0)], y: vec![None, Some(2.0)] };
    let (first, second) = (data.sample(&nuts())?, data.sample(&nuts())?);
    assert_posterior(&first.draws(M::b), 0.9364, 0.8219);
    assert_eq!(first.draws(M::b).values(), second.draws(M::b).values());
    assert_eq!(first.draws(M::x).at(0).values(), second.draws(M::x).at(0).values());
    assert_eq!((data.x[0], data.y[0]), (None, None));
    Ok(())
}

#[test]
fn results_keep_the_order_of_the_data() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<Option<f64>>, z: Vec<Option<f64>>, x: Vec<f64> }
        (y, z) ~ Normal(x, 0.1);
        let total = y + z;
    }
    let x: Vec<f64> = (0..40).map(f64::from).collect();
    let every = |period: usize| (0..40).map(|row| (row % period != 0).then_some(x[row])).collect();
    let total = M { y: every(2), z: every(3), x: x.clone() }.sample(&nuts())?.draws(M::total);
    for (row, x) in x.into_iter().enumerate() {
        match u8::from(row % 2 == 0) + u8::from(row % 3 == 0) {
            0 => assert!(total.at(row).values().iter().all(|&value| value == 2.0 * x)),
            gaps => assert_posterior(&total.at(row), 2.0 * x, 0.1 * f64::from(gaps).sqrt()),
        }
    }
    Ok(())
}
