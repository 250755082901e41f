//! `.weighted` and `Custom`.

use crate::*;

model! {
    struct Survey { y: Vec<Option<f64>>, k: Vec<u32>, rank: Vec<u32>, days: Vec<f64>, waiting: Vec<bool>, w: Vec<f64> }
    y ~ Normal(a + b * k, s).weighted(w);
    k ~ Poisson(exp(b)).weighted(w);
    rank ~ OrderedLogistic(a, [-1, 1]).weighted(w);
    days ~ Exponential(s).weighted(w).right_censored(waiting);
    (a, b) ~ Normal(0, 1);
    s ~ Exponential(1);
}

fn survey(rows: impl Iterator<Item = u32> + Clone, weight: fn(u32) -> f64) -> Survey {
    Survey {
        y: rows.clone().map(|row| (row % 9 != 4).then(|| f64::from(row).sin())).collect(),
        k: rows.clone().map(|row| row % 5).collect(),
        rank: rows.clone().map(|row| 1 + row % 3).collect(),
        days: rows.clone().map(|row| 1.0 + f64::from(row % 7)).collect(),
        waiting: rows.clone().map(|row| row % 2 == 0).collect(),
        w: rows.map(weight).collect(),
    }
}

#[test]
fn whole_weights_are_repeated_rows_even_with_gaps() -> lacuna::Result<()> {
    let repeated = (0..300).flat_map(|row| std::iter::repeat_n(row, row as usize % 4));
    assert_same_density(&survey(0..300, |row| f64::from(row % 4)), &survey(repeated, |_| 1.0));
    assert_refused(
        &survey(0..3, |row| 0.5 - f64::from(row)),
        &["`w`, row 1", "the weight", "0 or more"],
    );
    assert_mentions(&survey(0..9, |_| 2.0).calibrate(&nuts(), 100).unwrap_err(), &["weights"]);
    Ok(())
}

#[test]
fn a_weighted_regression_is_compressed() -> lacuna::Result<()> {
    model! {
        struct Line { y: Vec<f64>, x: Vec<f64>, w: Vec<f64> }
        y ~ Normal(a + b * x, s).weighted(w);
        (a, b) ~ Normal(0, 1);
        s ~ Exponential(1);
    }
    let column =
        |pace: f64| Vec::from_iter((0..500).map(|row| 1.5 + (pace * f64::from(row)).sin()));
    assert_eq!(
        Line { y: column(1.0), x: column(2.0), w: column(3.0) }.explain()?.rows("y"),
        Some(4)
    );
    Ok(())
}

fn survival<D: DualNum + Copy>(time: D, eta: D, died: D) -> D {
    died * eta - time * eta.exp()
}

#[test]
fn a_custom_density_is_for_the_observed_cells() -> lacuna::Result<()> {
    model! {
        struct Own { time: Vec<Option<f64>>, died: Vec<bool>, x: Vec<f64> }
        time ~ Custom(self::survival, a + b * x, died);
        (a, b) ~ Normal(0, 1);
    }
    model! {
        struct BuiltIn { time: Vec<f64>, died: Vec<bool>, x: Vec<f64> }
        time ~ Exponential(exp(a + b * x)).right_censored(!died);
        (a, b) ~ Normal(0, 1);
    }
    let own = Own {
        time: cells(&[1.0, 2.5, GAP]),
        died: vec![true, false, true],
        x: vec![0.3, -1.0, 4.0],
    };
    assert_same_density(
        &own,
        &BuiltIn { time: vec![1.0, 2.5], died: vec![true, false], x: vec![0.3, -1.0] },
    );
    assert_eq!(own.sample(&nuts())?.posterior().names(), ["a", "b"]);
    assert_mentions(
        &own.calibrate(&nuts(), 100).unwrap_err(),
        &["`time` cannot be simulated", "`Custom`"],
    );
    Ok(())
}
