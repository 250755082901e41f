//! PSIS, WAIC, stacking and power-scaling against ArviZ on the same draws, and against a reference run.

use lacuna::prelude::*;
use serde_json::{Value, json};
use std::process::Command;

use crate::models::*;
use crate::support::nuts;
use crate::{assert_near, ln_normal};

fn by_chain(draws: &Draws) -> Value {
    json!(Vec::from_iter(draws.chains()))
}

#[test]
#[ignore = "needs a Python with ArviZ, named in ARVIZ_PYTHON"]
fn the_figures_are_arviz_s() {
    let y = [0.1, -0.4, 1.2, 0.8, -1.5, 0.3, 2.0, 9.0].map(Some).to_vec();
    let data = [(0.0, 2.0), (0.0, 0.2), (3.0, 0.5)].map(|(centre, spread)| Mean {
        y: y.clone(),
        centre,
        spread,
    });
    let fits = data.each_ref().map(|data| data.sample(&nuts()).unwrap());
    let exported = data.iter().zip(&fits).map(|(data, fit)| {
        let (mu, logs) = (fit.draws(Mean::mu), fit.log_likelihood(Mean::y).unwrap());
        json!({
            "mu": by_chain(&mu),
            "log_prior": by_chain(&mu.map(|mu| ln_normal(mu, data.centre, data.spread))),
            "log_likelihood": Vec::from_iter(logs.iter().map(|cell| by_chain(&cell.1))),
        })
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(&file), &Vec::from_iter(exported)).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/arviz_scores.py");
    let python = std::env::var("ARVIZ_PYTHON").expect("ARVIZ_PYTHON names a Python");
    let output = Command::new(python).arg(script).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();

    let loos = fits.each_ref().map(|fit| fit.loo(Mean::y).unwrap());
    let table = compare(&[("0", &loos[0]), ("1", &loos[1]), ("2", &loos[2])]).unwrap();
    for (at, ((fit, loo), theirs)) in fits.iter().zip(&loos).zip(&theirs).enumerate() {
        let (waic, sensitivity) = (fit.waic(Mean::y).unwrap(), fit.sensitivity().unwrap());
        let compared = table.rows().iter().find(|row| row.name == at.to_string()).unwrap();
        let figures = [
            ("elpd", loo.elpd(), 1e-9),
            ("se", loo.se(), 1e-9),
            ("p", loo.p(), 1e-9),
            ("waic", waic.elpd(), 1e-9),
            ("p_waic", waic.p(), 1e-9),
            ("difference_se", compared.difference_se, 1e-9),
            // ArviZ's optimiser stops sooner.
            ("weight", compared.weight, 5e-3),
            ("prior", sensitivity.rows()[0].prior, 1e-6),
            ("likelihood", sensitivity.rows()[0].likelihood, 1e-6),
        ];
        for (name, ours, tolerance) in figures {
            println!("{name}: {ours} {}", theirs[name]);
            assert_near(ours, theirs[name].as_f64().unwrap(), tolerance);
        }
        for (row, k) in loo.rows().iter().zip(theirs["pareto_k"].as_array().unwrap()) {
            assert_near(row.pareto_k, k.as_f64().unwrap(), 1e-9);
        }
    }
    assert!(loos[0].rows()[7].pareto_k > 0.7);
}

#[test]
fn power_scaling_tells_a_conflict_from_a_weak_likelihood() {
    let diagnosis = |y: Vec<Option<f64>>, centre, spread| {
        Mean { y, centre, spread }.sample(&nuts()).unwrap().sensitivity().unwrap().rows()[0]
            .diagnosis()
    };
    assert_eq!(diagnosis(vec![Some(0.0); 50], 0.0, 10.0), None);
    assert_eq!(diagnosis(vec![Some(0.0); 50], 2.0, 0.2), Some("prior and data may conflict"));
    assert_eq!(diagnosis(vec![Some(0.0), None], 0.0, 0.05), Some("strong prior, weak data"));
}

#[test]
fn power_scaling_takes_the_marginal_likelihood() {
    // Two rows without x are worth one with it. Given their imputed cells they would be worth two.
    let [gappy, complete] = [(vec![3.0; 2], vec![None; 2]), (vec![3.0], vec![Some(0.0)])]
        .map(|(y, x)| Shifted { y, x }.quap().unwrap().sensitivity().unwrap().rows()[0].clone());
    assert_near(gappy.prior, complete.prior, 1e-6);
    assert_near(gappy.likelihood, complete.likelihood, 1e-6);
}
