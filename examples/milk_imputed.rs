//! Milk energy on the complete cases, and with neocortex imputed from a common mean or from body mass.
//!
//! This follows lecture 19 of McElreath's Statistical Rethinking (2017), and `docs/tutorial.md`
//! walks through it. `milk.rs` describes the data. Give a folder to write the pictures there, and
//! not in `docs/pictures`.

use lacuna::prelude::*;
use std::path::Path;

model! {
    /// Every species' neocortex comes from one distribution.
    pub struct MilkMcar {
        kcal: Vec<f64>,
        mass: Vec<f64>,
        neocortex: Vec<Option<f64>>,
        slope_sd: f64 = 1.0,
    }

    kcal ~ Normal(a + b_n * neocortex + b_m * ln(mass), sigma);
    neocortex ~ Normal(nu, sigma_n);

    a ~ Normal(0, 100);
    (b_n, b_m) ~ Normal(0, slope_sd);
    nu ~ Normal(0.5, 1);
    (sigma, sigma_n) ~ HalfCauchy(1);
}

#[path = "milk.rs"]
#[expect(dead_code, reason = "only its model is wanted")]
mod milk;
use milk::Milk;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/milk.csv");

/// The lecture's fall in `b_n` from 2.8 to 1.2 changes the prior as well as the rows.
pub fn slopes(nuts: &Nuts) -> lacuna::Result<SideBySide> {
    let mut slopes = Vec::new();
    for slope_sd in [1.0, 10.0] {
        let milk = MilkMcar { slope_sd, ..MilkMcar::from_csv(DATA)? };
        let (complete, imputed) = (milk.complete_cases()?.sample(nuts)?, milk.sample(nuts)?);
        for (rows, fit) in [("complete cases", complete), ("imputed", imputed)] {
            slopes.push((format!("Normal(0, {slope_sd}), {rows}"), fit.draws(MilkMcar::b_n)));
        }
    }
    side_by_side("b_n", slopes)
}

pub fn analyse(folder: &Path, draws_for_slopes: usize) -> lacuna::Result<()> {
    let write = |name: &str, plot: Plot| plot.write_svg(folder.join(format!("milk-{name}.svg")));
    let energy =
        |plot: Plot| plot.x_title("Neocortex, share of brain").y_title("Milk energy (kcal/g)");
    let brain =
        |plot: Plot| plot.log_x().x_title("Body mass (kg)").y_title("Neocortex, share of brain");
    let nuts = Nuts::default().seed(1);

    let milk = MilkMcar::from_csv(DATA)?;
    let missingness = milk.missingness()?;
    println!("{missingness}\n");
    write("missingness", missingness.plot())?;

    let mcar = milk.sample(&nuts)?;
    println!("Imputed from a common mean: {}\n", mcar.summary());
    write("mcar-trace", mcar.plot_trace((MilkMcar::b_n, MilkMcar::sigma))?)?;
    write("mcar-forest", mcar.plot_forest(MilkMcar::neocortex)?)?;
    write("mcar-kcal", energy(mcar.plot_scatter(MilkMcar::neocortex, MilkMcar::kcal)?))?;
    write("mcar-mass", brain(mcar.plot_scatter(MilkMcar::mass, MilkMcar::neocortex)?))?;

    let slopes = slopes(&nuts.clone().draws(draws_for_slopes))?;
    println!("{slopes}\n");
    write("slopes", slopes.plot())?;

    let fit = Milk::from_csv(DATA)?.sample(&nuts)?;
    println!("Imputed from body mass: {}\n", fit.summary());
    write("forest", fit.plot_forest(Milk::neocortex)?)?;
    write("kcal", energy(fit.plot_scatter(Milk::neocortex, Milk::kcal)?))?;
    write("mass", brain(fit.plot_scatter(Milk::mass, Milk::neocortex)?))?;
    write("pairs", fit.plot_pairs((Milk::b_n, Milk::b_m, Milk::sigma))?)?;

    // The mean mass is pulled up by a few apes, so the line is for the median species.
    let grid = fit.grid(Milk::neocortex)?.hold(Milk::mass, 3.47);
    write("regression", energy(fit.plot_regression_over(&grid, Milk::kcal)?))?;
    write("predictive", fit.plot_predictive(Milk::kcal)?.x_title("Milk energy (kcal/g)"))?;
    write("pareto-k", fit.loo(Milk::kcal)?.plot()?)?;

    let gain = 0.1 * fit.draws(Milk::b_n);
    let ((low, high), chance) = (gain.interval(0.89), gain.probability_that(|gain| gain > 0.0));
    println!(
        "Ten points more neocortex go with {:.2} kcal/g more ({low:.2} to {high:.2}); Pr(more) = {chance:.2}.",
        gain.mean()
    );
    Ok(())
}

fn main() -> lacuna::Result<()> {
    let pictures = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/pictures");
    // So many draws make the means good to their second decimal.
    analyse(std::env::args_os().nth(1).unwrap_or(pictures.into()).as_ref(), 100_000)
}
