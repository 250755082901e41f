//! Prior and posterior predictive draws, and data sets from given parameters.

use lacuna::prelude::*;

use crate::models::*;
use crate::support::agreement::assert_posterior;
use crate::support::{assert_mentions, nuts};
use crate::{assert_near, every_setting};

#[test]
fn the_prior_predicts_with_every_statement() {
    let data = Shifted { y: vec![50.0, 50.0], x: vec![Some(9.0), None] };
    let y = data.prior_predictive(Shifted::y).unwrap();
    assert_eq!((y.len(), y.observed()), (4000, &[50.0, 50.0][..]));
    assert_posterior(&y.cell(0), 0.0, 6f64.sqrt());
    let (mu, x) = (data.prior_draws(Shifted::mu).unwrap(), data.prior_draws(Shifted::x).unwrap());
    assert_posterior(&(y.cell(1) - mu - x.at(1)), 0.0, 1.0);

    let pairs = Pairs { x: vec![None], y: vec![None] };
    let [x, y] = [Pairs::x, Pairs::y].map(|own| pairs.prior_draws(own).unwrap().at(0));
    let rho = pairs.prior_draws(Pairs::rho).unwrap().at(1).at(0);
    assert_posterior(&rho, 0.0, 0.4472);
    assert_posterior(
        &(((y - 1.0) / 2.0 - x * &rho) / rho.map(|rho| (1.0 - rho * rho).sqrt())),
        0.0,
        1.0,
    );
    assert_posterior(
        &choices().prior_draws(Choices::share).unwrap().at("a"),
        1.0 / 3.0,
        (2.0f64 / 63.0).sqrt(),
    );
}

model! {
    struct Walled { y: Vec<f64>, z: Vec<f64> }
    y ~ Normal(0, 1 + b);
    b ~ Normal(-1, 1);
    z ~ Normal(c, 1);
    c ~ Flat;
}

#[test]
fn draws_without_a_density_are_made_again_and_improper_priors_refused() {
    let data = Walled { y: vec![0.0], z: vec![0.0] };
    let y = data.prior_predictive(Walled::y).unwrap();
    assert_eq!(y.len(), 4000);
    assert_posterior(&y.cell(0), 0.0, 1.0);
    assert_mentions(&data.prior_predictive(Walled::z).unwrap_err(), &["`c`", "improper"]);
    assert_mentions(&data.prior_predictive(Walled::b).unwrap_err(), &["`b` is not a column"]);
    assert!(data.simulate(&Parameters::default().set(Walled::c, 100.0), 1).unwrap().z[0] > 90.0);
}

#[test]
fn replicates_use_each_draw_s_imputed_cells() {
    for nuts in every_setting() {
        let fit = Shifted { y: vec![1.0, 6.0], x: vec![Some(0.0), None] }.sample(&nuts).unwrap();
        let y = fit.posterior_predictive(Shifted::y).unwrap();
        assert_posterior(
            &(y.cell(1) - fit.draws(Shifted::mu) - fit.draws(Shifted::x).at(1)),
            0.0,
            1.0,
        );
        assert_eq!(y.replicate(3999)[1], y.cell(1).values()[3999]);
        let x = fit.posterior_predictive(Shifted::x).unwrap();
        assert!(x.observed()[1].is_nan());
        assert_posterior(&x.cell(1), 0.0, 1.0);
        assert_eq!(x.statistic(|cells| cells.len() as f64).1.mean(), 1.0);
    }
    let days = choices().sample(&nuts()).unwrap().posterior_predictive(Choices::days).unwrap();
    assert_eq!(days.censored(), [false, false, true]);
}

#[test]
fn a_replicated_series_follows_its_own_past() {
    let fit = Series { y: vec![3.0, -2.0, 2.0] }.sample(&nuts()).unwrap();
    let (b, y) = (fit.draws(Series::b), fit.posterior_predictive(Series::y).unwrap());
    assert_eq!(y.cell(0).mean(), 3.0);
    assert_posterior(
        &((y.cell(2) - b * y.cell(1)) / y.cell(1).map(|y| (1.25 + 0.25 * y * y).sqrt())),
        0.0,
        1.0,
    );
}

#[test]
fn a_data_set_has_the_given_parameters_and_the_same_gaps() {
    let x = Vec::from_iter((0..4000).map(|row| (row % 4 > 0).then_some(0.0)));
    let (shape, truth) =
        (Shifted { y: vec![0.0; 4000], x }, Parameters::default().set(Shifted::mu, 7.0));
    let data = shape.simulate(&truth, 1).unwrap();
    assert!(data.x.iter().zip(&shape.x).all(|(new, old)| new.is_some() == old.is_some()));
    let noise = Vec::from_iter(data.y.iter().zip(&data.x).filter_map(|(y, x)| Some(y - (*x)?)));
    assert_posterior(&Draws::from_chains(&[noise]).unwrap(), 7.0, 1.0);
    assert_eq!(shape.simulate(&truth, 1).unwrap().y, data.y);
    assert_ne!(shape.simulate(&truth, 2).unwrap().y, data.y);

    let effects =
        Parameters::default().set_each(Counties::a, [0.0, 100.0, 200.0]).set(Counties::b, 0.0);
    assert_near(counties().simulate(&effects, 1).unwrap().y[5], 200.0, 3.0);
    let refusal = |parameters| counties().simulate(&parameters, 1).unwrap_err();
    assert_mentions(&refusal(effects.clone().set(Counties::tau, -1.0)), &["`tau`", "support"]);
    assert_mentions(
        &refusal(effects.clone().set_each(Counties::a, [1.0])),
        &["`a` has 3", "1 value"],
    );
    assert_mentions(&refusal(effects.set(Counties::mu, 1.0)), &["`mu` is not a parameter"]);
}
