//! The plots of predictions, replicates and refits.

use lacuna::prelude::*;

use crate::clinic::{CLINIC, Clinic, MILK};
use crate::picture::*;
use crate::support::{assert_mentions, milk::Milk, nuts, published_milk};

#[test]
fn a_regression_has_the_line_and_band_that_the_slopes_imply() -> lacuna::Result<()> {
    let picture = Picture::new(&MILK.plot_regression(Milk::neocortex, Milk::kcal)?);
    let (panel, mass) = (&picture.panels[0], published_milk().mass.iter().sum::<f64>() / 29.0);
    let [a, b_n, b_m] = [Milk::a, Milk::b_n, Milk::b_m].map(|handle| MILK.draws(handle));
    let (line, band) =
        (panel.values(panel.stroked(VERMILION)[0]), panel.values(panel.filled(VERMILION)[0]));
    assert_near(&[line[0][0], line[49][0]], &[0.5516, 0.763], 1e-3);
    for (at, [neocortex, mean]) in line.into_iter().enumerate() {
        let mu = &a + neocortex * &b_n + mass.ln() * &b_m;
        let (low, high) = mu.interval(0.89);
        assert_near(&[band[at][1], mean, band[99 - at][1]], &[low, mu.mean(), high], 1e-3);
    }
    let new = panel.values(panel.filled(SILVER)[0]);
    let middle = MILK.predict(Milk::kcal, &MILK.grid(Milk::neocortex)?)?.at(25).interval(0.89);
    // Those two ends have a Monte Carlo error of 0.005.
    assert_near(&[new[25][1], new[74][1]], &[middle.0, middle.1], 0.02);
    assert_mentions(
        &MILK.plot_regression(Milk::kcal, Milk::neocortex).unwrap_err(),
        &["does not predict"],
    );
    assert!(picture.says("With mass = 14.7."), "{:?}", picture.texts);
    Ok(())
}

#[test]
fn a_regression_on_labels_has_a_mean_at_each() -> lacuna::Result<()> {
    let picture = Picture::new(&CLINIC.plot_regression(Clinic::diet, Clinic::score)?);
    let (panel, grid) = (&picture.panels[0], CLINIC.grid(Clinic::diet)?);
    let found = panel.filled(VERMILION)[0].points.iter().map(|[_, y]| panel.read(1, *y));
    let wanted = CLINIC.expected(Clinic::score, &grid)?.iter().map(|own| own.mean());
    assert_near(&Vec::from_iter(found), &Vec::from_iter(wanted), 1e-3);
    Ok(())
}

#[test]
fn a_check_of_counts_has_the_observed_bars() -> lacuna::Result<()> {
    let replicates = CLINIC.posterior_predictive(Clinic::visits)?;
    for plot in [CLINIC.plot_predictive(Clinic::visits)?, replicates.plot()?] {
        let picture = Picture::new(&plot);
        let panel = &picture.panels[0];
        let tops =
            Vec::from_iter(panel.values(panel.filled(PALE)[0]).chunks(4).map(|bar| bar[2][1]));
        assert_near(&tops[..5], &[6.0, 12.0, 0.0, 0.0, 12.0], 0.01);
    }
    Ok(())
}

/// The mean of each curve of a colour.
fn centres(picture: &Picture, colour: &str) -> Vec<f64> {
    let panel = &picture.panels[0];
    let centre = |curve: Vec<[f64; 2]>| {
        curve.iter().map(|[x, y]| x * y).sum::<f64>() / curve.iter().map(|[_, y]| y).sum::<f64>()
    };
    panel.stroked(colour).into_iter().map(|mark| centre(panel.values(mark))).collect()
}

#[test]
fn a_right_model_passes_its_check_though_the_observed_cells_are_a_biased_sample()
-> lacuna::Result<()> {
    model! {
        struct Shy { y: Vec<Option<f64>> }
        y ~ Normal(mu, 1);
        is_missing(y) ~ Bernoulli(inv_logit(3 * y));
        mu ~ Normal(0, 1);
    }
    let all = lacuna::Distribution::Normal(0.0, 1.0).simulate(400, 1)?;
    let noise = lacuna::Distribution::Logistic(0.0, 1.0).simulate(400, 2)?;
    let y = all.iter().zip(noise).map(|(&y, noise)| (3.0 * y < noise).then_some(y)).collect();
    let picture = Picture::new(&Shy { y }.sample(&nuts().draws(200))?.plot_predictive(Shy::y)?);
    let (data, replicates) = (centres(&picture, INK), centres(&picture, SKY));
    assert_eq!((data.len(), replicates.len()), (10, 40));
    // The observed cells alone have a mean of -0.69.
    assert_near(&[data, replicates].concat(), &[0.0; 50], 0.35);
    assert!(picture.says("observed and imputed"));
    Ok(())
}

#[test]
fn censored_cells_are_marked_and_checked_by_their_survival() -> lacuna::Result<()> {
    model! {
        struct Waits { days: Vec<f64>, early: Vec<bool>, late: Vec<bool> }
        days ~ Exponential(rate).right_censored(late).left_censored(early);
        rate ~ Exponential(1);
    }
    let (days, none, second) =
        (vec![1.0, 2.0, 3.0, 4.0], vec![false; 4], vec![false, true, false, false]);
    let fit = |early: &[bool], late: &[bool]| {
        Waits { days: days.clone(), early: early.into(), late: late.into() }.sample(&nuts())
    };
    let share_at = |fit: &Fit<Waits>, days: f64| {
        let picture = Picture::new(&fit.plot_predictive(Waits::days).unwrap());
        let curve = picture.panels[0].values(picture.panels[0].stroked(INK)[0]);
        curve.into_iter().find(|point| (point[0] - days).abs() < 0.05).unwrap()[1]
    };
    let (late, early) = (fit(&none, &second)?, fit(&second, &none)?);
    assert_near(&[2.5, 3.5].map(|days| share_at(&late, days)), &[0.75, 0.375], 1e-3);
    assert_near(&[1.5, 3.5].map(|days| share_at(&early, days)), &[0.5, 0.75], 1e-3);
    let both = fit(&[true, false, false, false], &second)?.plot_predictive(Waits::days);
    assert_mentions(&both.unwrap_err(), &["`days` is censored from both sides"]);

    let scatter = Picture::new(&late.plot_scatter(Waits::days, Waits::days)?);
    let panel = &scatter.panels[0];
    assert_eq!(panel.filled(BLUE)[0].points.len(), 3);
    assert_near(&[panel.values(panel.filled(VERMILION)[0])[0][0]], &[2.0], 1e-3);
    Ok(())
}

#[test]
fn the_pareto_plot_has_each_k_and_names_those_that_are_too_high() -> lacuna::Result<()> {
    let mut milk = published_milk();
    (milk.kcal[5], milk.mass[5]) = (3.0, 1e6);
    let fit = milk.sample(&nuts())?;
    let loo = fit.loo(Milk::kcal)?;
    let picture = Picture::new(&loo.plot()?);
    let fine = loo.rows().iter().filter(|row| row.pareto_k <= loo.threshold());
    let fine = Vec::from_iter(fine.flat_map(|row| [row.element as f64, row.pareto_k]));
    let panel = &picture.panels[0];
    let found = panel.filled(BLUE)[0]
        .points
        .iter()
        .flat_map(|&[x, y]| [panel.read(0, x), panel.read(1, y)]);
    assert_near(&Vec::from_iter(found), &fine, 5e-3);
    assert!(picture.says("kcal[5]") && picture.says("unreliable"));
    assert_mentions(&fit.waic(Milk::kcal)?.plot().unwrap_err(), &["only `loo`"]);
    Ok(())
}

#[test]
fn the_tipping_plot_marks_where_the_band_reaches_zero() -> lacuna::Result<()> {
    model! {
        struct Pain { relief: Vec<Option<f64>>, delta: f64 = 0.0 }
        relief ~ Normal(mu + delta * is_missing(relief), 1);
        let average = mean(relief);
        mu ~ Normal(0, 10);
    }
    let pain = Pain { relief: vec![Some(2.5), None, Some(1.5), None], ..Pain::default() };
    let tipping =
        pain.tipping_point(Pain::delta, [0.0, -1.5, -3.0], Pain::average, 0.95, &nuts())?;
    let picture = Picture::new(&tipping.plot());
    let (panel, tip) = (&picture.panels[0], tipping.tips_at().unwrap());
    assert_near(&[panel.values(panel.stroked(VERMILION)[0])[0][0]], &[tip], 1e-3);
    let lows = Vec::from_iter(tipping.points().iter().rev().flat_map(|own| [own.value, own.low]));
    assert_near(panel.values(panel.filled(PALE)[0])[..3].as_flattened(), &lows, 1e-3);
    assert!(picture.says("95% interval") && picture.says("tips at −"));
    Ok(())
}

#[test]
fn a_quadratic_approximation_has_plots_and_a_report_that_names_it() -> lacuna::Result<()> {
    let (fit, file) =
        (published_milk().complete_cases()?.quap()?, tempfile::NamedTempFile::new().unwrap());
    assert!(Picture::new(&fit.plot_regression(Milk::mass, Milk::kcal)?).says("With neocortex"));
    fit.report(&file)?;
    let report = std::fs::read_to_string(&file).unwrap();
    assert!(report.contains("quadratic approximation") && !report.contains("No sign of trouble"));
    Ok(())
}
