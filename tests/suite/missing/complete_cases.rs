//! Dropping the incomplete rows.

use lacuna::prelude::*;

use super::read;
use crate::agreement::assert_posterior;
use crate::{assert_mentions, nuts};

model! {
    struct Plots { y: Vec<Option<f64>>, x: Vec<f64>, prior_sd: f64 = 1.0 }
    y ~ LogNormal(b * z, 1);
    let z = standardize(x);
    b ~ Normal(0, prior_sd);
}

#[test]
fn standardize_and_constants_stay_as_in_the_full_data() -> lacuna::Result<()> {
    let full = Plots { prior_sd: 2.0, ..read("y,x NA,0 1,10 7.38905609893065,20") };
    let complete = full.complete_cases()?;
    assert_eq!(
        (complete.rows(), &complete.x[..], complete.prior_sd),
        (&[1, 2][..], &[10.0, 20.0][..], 2.0)
    );
    let fit = complete.sample(&nuts())?;
    assert_eq!(Vec::from_iter(fit.draws(Plots::z).iter().map(|z| z.mean())), [0.0, 1.0]);
    assert_posterior(&fit.draws(Plots::b), 1.6, 0.8944);
    Ok(())
}

#[test]
fn an_error_names_the_row_of_the_full_data() -> lacuna::Result<()> {
    let error = read::<Plots>("y,x 1,0 NA,1 -1,2").complete_cases()?.sample(&nuts()).unwrap_err();
    assert_mentions(&error, &["`y`", "row 2"]);
    assert_mentions(
        &read::<Plots>("y,x NA,0 NA,1").complete_cases().unwrap_err(),
        &["`y`", "no complete cases"],
    );
    Ok(())
}

#[test]
fn every_kind_of_field_loses_the_same_rows() -> lacuna::Result<()> {
    model! {
        struct M {
            y: Vec<f64>, site: Vec<String>, #[per(site)] u: Vec<Option<f64>>, diet: Vec<Option<String>>,
            #[columns("p", "q")] x: Matrix, apart: Vec<Option<u32>>,
        }
        y ~ Normal(truth[row] + a[diet] + u + dot(x, b), 1);
        (truth[row], a[diet], u, b[..]) ~ Normal(0, 1);
        diet ~ Categorical(share);
        share[diet] ~ Dirichlet(1);
        apart ~ Poisson(1);
    }
    let full: M = read(
        "y,site,u,diet,p,q,apart 0,A,5,NA,1,2,0 1,A,NA,fish,3,4,0 2,B,NA,fish,5,6,0 3,C,7,nuts,7,8,0 4,C,7,nuts,9,9,NA",
    );
    let complete = full.complete_cases()?;
    assert_eq!((&complete.y[..], &complete.u[..]), (&[1.0, 3.0][..], &[Some(5.0), Some(7.0)][..]));
    assert_eq!(complete.x, Matrix::from_rows([[3.0, 4.0], [7.0, 8.0]])?);
    assert_eq!(complete.site, ["A", "C"]);
    assert_eq!(complete.sample(&nuts())?.draws(M::truth).len(), 2);
    Ok(())
}

#[test]
fn a_model_that_counts_on_the_order_of_its_rows_has_none() {
    model! { struct Lag { y: Vec<Option<f64>> } for t in 1.. { y[t] ~ Normal(y[t - 1], 1); } }
    model! { struct Trend { y: Vec<Option<f64>> } y ~ Normal(b * row, 1); b ~ Normal(0, 1); }
    assert_mentions(&read::<Lag>("y 1 NA 2").complete_cases().unwrap_err(), &["y[t - 1]"]);
    assert_mentions(&read::<Trend>("y 1 NA 2").complete_cases().unwrap_err(), &["b * row"]);
}

#[test]
fn a_censored_cell_is_not_a_missing_one() -> lacuna::Result<()> {
    model! { struct M { x: Vec<Option<f64>>, below: Vec<bool> } x ~ Normal(m, 1).left_censored(below, at = 0); m ~ Flat; }
    let data: M = read("x,below 1,0 NA,1 NA,0");
    assert_eq!(data.complete_cases()?.rows(), [0, 1]);
    assert_eq!(data.missingness()?.incomplete_rows(), [2]);
    Ok(())
}
