//! Times predictions, simulations and scores. With `ARVIZ_PYTHON` set, `arviz` on the command line
//! times ArviZ's LOO on the same draws instead, and `memory` gives what LOO adds to the peak.

#[path = "support/memory.rs"]
mod memory;
#[expect(dead_code, reason = "milk is not wanted")]
mod support;

use lacuna::prelude::*;
use rand::RngExt;
use std::error::Error;
use std::process::Command;
use support::{figure, normals, seconds_each, with_gaps};

const SIZES: [usize; 2] = [100, 100_000];
/// ArviZ holds several copies of the matrix of draws by rows.
const ARVIZ_SIZES: [usize; 2] = [100, 5_000];
const MISSING: f64 = 0.1;

model! {
    struct Linear { y: Vec<f64>, x: Vec<Option<f64>>, z: Vec<f64> }
    y ~ Normal(mu, sigma);
    let mu = a + b * x + c * z;
    x ~ Normal(g * z, s);
    (a, b, c, g) ~ Normal(0, 1);
    (sigma, s) ~ Exponential(1);
}

model! {
    struct Logistic { y: Vec<bool>, x: Vec<Option<f64>>, z: Vec<f64> }
    y ~ Bernoulli(inv_logit(a + b * x + c * z));
    x ~ Normal(g * z, s);
    (a, b, c, g) ~ Normal(0, 1);
    s ~ Exponential(1);
}

fn simulate(rows: usize, missing: f64) -> (Linear, Logistic) {
    let mut rng = support::rng();
    let [z, own, noise] = [(); 3].map(|()| normals(rows, &mut rng));
    let x = Vec::from_iter(z.iter().zip(own).map(|(z, own)| 0.5 * z + own));
    let means = Vec::from_iter(x.iter().zip(&z).map(|(x, z)| 0.3 + x - 0.5 * z));
    let flags = means.iter().map(|mean| rng.random_bool(1.0 / (1.0 + (-mean).exp()))).collect();
    let y = means.iter().zip(noise).map(|(mean, noise)| mean + noise).collect();
    let x = with_gaps(x, missing, &mut rng);
    (Linear { y, x: x.clone(), z: z.clone() }, Logistic { y: flags, x, z })
}

fn main() -> Result<(), Box<dyn Error>> {
    let (nuts, has) = (Nuts::default().seed(1), |word| std::env::args().any(|own| own == word));
    if has("arviz") {
        return beside_arviz(&nuts);
    }
    if has("memory") {
        let fit = simulate(100_000, MISSING).0.sample(&nuts)?;
        let before = memory::peak_megabytes();
        fit.loo(Linear::y)?;
        println!("peak MB before LOO {before:.0?}, and after {:.0?}", memory::peak_megabytes());
        return Ok(());
    }
    println!("| Call | Rows | Milliseconds |\n| --- | ---: | ---: |");
    for rows in SIZES.into_iter().filter(|rows| support::is_wanted(&[&rows.to_string()])) {
        let data = simulate(rows, MISSING).0;
        let fit = data.sample(&nuts)?;
        let (loo, grid) = (fit.loo(Linear::y)?, fit.grid(Linear::x)?);
        let truth = Parameters::default().set(Linear::b, 1.0);
        let calls: [(&str, &dyn Fn() -> lacuna::Result<()>); 14] = [
            ("sample", &|| data.sample(&nuts).map(drop)),
            ("prior_predictive", &|| data.prior_predictive(Linear::y).map(drop)),
            ("simulate", &|| data.simulate(&truth, 1).map(drop)),
            ("posterior_predictive", &|| fit.posterior_predictive(Linear::y).map(drop)),
            ("predict, the outcome", &|| fit.predict(Linear::y, &data).map(drop)),
            ("predict, a let", &|| fit.predict(Linear::mu, &data).map(drop)),
            ("expected, on a grid", &|| fit.expected(Linear::y, &grid).map(drop)),
            ("quap", &|| data.quap().map(drop)),
            ("loo", &|| fit.loo(Linear::y).map(drop)),
            ("loo_with_refits", &|| fit.loo_with_refits(Linear::y).map(drop)),
            ("waic", &|| fit.waic(Linear::y).map(drop)),
            ("kfold, 5 folds", &|| fit.kfold(Linear::y, 5).map(drop)),
            ("compare", &|| compare(&[("one", &loo), ("other", &loo)]).map(drop)),
            ("sensitivity", &|| fit.sensitivity().map(drop)),
        ];
        for (name, call) in calls {
            println!("| {name} | {rows} | {} |", figure(1e3 * seconds_each(|| call().unwrap())));
        }
    }
    Ok(())
}

fn beside_arviz(nuts: &Nuts) -> Result<(), Box<dyn Error>> {
    println!("| Model | Missing | Rows | Lacuna, ms | ArviZ, ms | Ratio | Difference in elpd |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for rows in
        ARVIZ_SIZES.into_iter().filter(|rows| support::is_wanted(&["arviz", &rows.to_string()]))
    {
        for missing in [0.0, MISSING] {
            let (linear, logistic) = simulate(rows, missing);
            let shown = format!("{}% | {rows}", 100.0 * missing);
            println!("| linear | {shown} | {} |", both(&linear.sample(nuts)?, Linear::y)?);
            println!("| logistic | {shown} | {} |", both(&logistic.sample(nuts)?, Logistic::y)?);
        }
    }
    Ok(())
}

fn both<M: Model, A>(fit: &Fit<M>, outcome: Handle<M, A>) -> Result<String, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("fit.nc");
    fit.write_netcdf(&path)?;
    let (elpd, ours) = (fit.loo(outcome)?.elpd(), seconds_each(|| fit.loo(outcome).unwrap()));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/time_loo.py");
    let output = Command::new(std::env::var("ARVIZ_PYTHON")?).arg(script).arg(&path).output()?;
    let [theirs, their_elpd]: [f64; 2] = serde_json::from_slice(&output.stdout)?;
    let [ours, theirs, ratio] = [1e3 * ours, 1e3 * theirs, theirs / ours].map(figure);
    Ok(format!("{ours} | {theirs} | {ratio} | {:.0e}", (elpd - their_elpd).abs()))
}
