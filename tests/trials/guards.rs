//! Statements under `if`.

use crate::*;

model! {
    struct Branches { y: Vec<Option<f64>>, kind: Vec<u32>, x: Vec<Option<f64>>, other: u32 = 2 }
    if kind == 0 {
        let m = a * ln(x);
        y ~ Normal(m, 1);
    } else if kind == 1 {
        y ~ LogNormal(a, 1)
    }
    if kind == other { y ~ Normal(a, 3); }
    a ~ Normal(0, 1);
}

fn branches() -> Branches {
    Branches {
        y: cells(&[-2.0, 1.0, GAP, GAP, 50.0]),
        kind: vec![0, 1, 1, 3, 3],
        x: cells(&[1f64.exp(), -1.0, GAP, GAP, GAP]),
        other: 2,
    }
}

#[test]
fn each_row_has_its_own_branch_or_none() -> lacuna::Result<()> {
    let fit = branches().sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["a", "y[2]"]);
    assert_posterior(&fit.draws(Branches::a), -2.0 / 3.0, 3f64.sqrt().recip());
    assert_posterior(&fit.draws(Branches::y).at(2).map(f64::ln), -2.0 / 3.0, (4f64 / 3.0).sqrt());
    assert!(fit.draws(Branches::m).at(1).mean().is_nan());
    assert_eq!(fit.imputations(1)?.iter().next().unwrap().y[3], None);
    Ok(())
}

#[test]
fn guards_must_not_overlap_or_read_a_gap() {
    assert_refused(
        &Branches { other: 1, ..branches() },
        &["`kind`, row 1", "one statement at most"],
    );
    let kind = vec![0, 1, 0, 3, 3];
    assert_refused(&Branches { kind, ..branches() }, &["`x`, row 2", "no `~` imputes it"]);
}

#[test]
fn a_guard_may_read_an_imputed_column_where_it_is_observed() -> lacuna::Result<()> {
    model! {
        struct Smokers { smokes: Vec<Option<bool>>, daily: Vec<Option<u32>>, is_careful: bool = true }
        smokes ~ Bernoulli(0.3);
        if !(is_careful && is_missing(smokes)) && smokes { daily ~ Poisson(rate); }
        rate ~ Gamma(2, 1);
    }
    let (smokes, daily) =
        (vec![Some(true), Some(false), None, Some(true)], vec![Some(6), None, None, None]);
    let data = Smokers { smokes, daily, is_careful: true };
    let fit = data.sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["rate", "smokes[2]", "daily[3]"]);
    assert_posterior(&fit.draws(Smokers::rate), 4.0, 2f64.sqrt());
    assert_mentions(&data.calibrate(&nuts(), 100).unwrap_err(), &["`daily`", "the `if` around it"]);
    assert_refused(
        &Smokers { is_careful: false, ..data },
        &["`smokes`, row 2", "an `if` around statements"],
    );
    Ok(())
}

#[test]
fn a_let_and_a_prior_may_differ_between_branches() -> lacuna::Result<()> {
    model! {
        struct Switched { y: Vec<f64>, x: Vec<f64>, is_wide: bool = false, edge: f64 = 0.0 }
        y ~ Normal(m, 1);
        if x > 0 { let m = a * sqrt(x); }
        if x <= edge { let m = 0; }
        if is_wide { a ~ Normal(0, 2); } else { a ~ Normal(0, 1); }
    }
    let data = Switched { y: vec![3.0, 9.0], x: vec![4.0, -1.0], ..Switched::default() };
    assert_posterior(&data.sample(&nuts())?.draws(Switched::a), 1.2, 0.2f64.sqrt());
    let wide = Switched { is_wide: true, ..data.clone() }.sample(&nuts())?;
    assert_posterior(&wide.draws(Switched::a), 6.0 / 4.25, 4.25f64.sqrt().recip());
    assert_refused(
        &Switched { edge: -5.0, ..data },
        &["row 1", "`m` must be read only where its `if` holds"],
    );
    Ok(())
}
