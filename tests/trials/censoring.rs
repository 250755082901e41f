//! Censored cells that are used elsewhere.

use crate::*;

/// Of a unit normal that is known to be positive.
const HALF: (f64, f64) = (0.797_885, 0.602_810);

#[test]
fn each_kind_of_cell_has_its_own_range_and_is_completed() -> lacuna::Result<()> {
    model! {
        struct Assay { y: Vec<f64>, x: Vec<Option<f64>>, low: Vec<Option<bool>>, high: Vec<bool> }
        y ~ Normal(x, 1);
        x ~ Normal(0, 1).left_censored(low, at = 0).right_censored(high);
    }
    let (low, high) =
        (vec![Some(true), Some(false), None, Some(false)], vec![false, true, false, false]);
    let data = Assay { y: vec![0.0; 4], x: cells(&[GAP, 0.0, GAP, 2.0]), low, high };
    let (fit, root) = (data.sample(&nuts())?, 2f64.sqrt());
    let x = fit.draws(Assay::x);
    assert_posterior(&x.at(0), -HALF.0 / root, HALF.1 / root);
    assert_posterior(&x.at(1), HALF.0 / root, HALF.1 / root);
    assert_posterior(&x.at(2), 0.0, 1.0 / root);
    assert_eq!(data.missingness()?.columns()[1].missing, 1);

    let (imputations, file) = (fit.imputations(5)?, tempfile::NamedTempFile::new().unwrap());
    assert!(
        imputations
            .iter()
            .all(|set| set.x[0] < Some(0.0) && set.x[1] > Some(0.0) && set.x[3] == Some(2.0))
    );
    imputations.write_csv(&file)?;
    assert_eq!(
        std::fs::read_to_string(&file).unwrap().lines().nth(2),
        Some("0,2,0.0,NA,FALSE,TRUE")
    );
    let unflagged = Assay { x: cells(&[GAP, 0.0, 1.0, 2.0]), ..data };
    assert_refused(&unflagged, &["`low`, row 2"]);
    Ok(())
}

#[test]
fn a_total_reads_the_value_and_not_the_limit() -> lacuna::Result<()> {
    model! {
        struct Load { x: Vec<f64>, below: Vec<bool>, limit: f64 = 1.0 }
        x ~ LogNormal(0, 1).left_censored(below, at = limit);
        let total = sum(ln(x));
    }
    let data = Load { x: vec![0.0, 1f64.exp()], below: vec![true, false], limit: 1.0 };
    assert_posterior(&data.sample(&nuts())?.draws(Load::total), 1.0 - HALF.0, HALF.1);
    assert_refused(&Load { limit: 0.0, ..data }, &["row 0", "censored cell's range"]);
    Ok(())
}

#[test]
fn a_censored_count_is_summed_over_its_range() -> lacuna::Result<()> {
    model! {
        struct Counted { k: Vec<u32>, n: Vec<u32>, few: Vec<bool> }
        k ~ Binomial(n, 0.5);
        n ~ Poisson(2).left_censored(few);
    }
    // Given k = 1, n - 1 is Poisson(1), here cut off at 2.
    let n = Counted { k: vec![1, 2], n: vec![3, 7], few: vec![true, false] }
        .sample(&nuts())?
        .draws(Counted::n);
    assert_posterior(&n.at(0), 1.8, 0.56f64.sqrt());
    assert_eq!(n.at(1).mean(), 7.0);
    Ok(())
}
