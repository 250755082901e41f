//! What ArviZ reads from a netCDF file.

use lacuna::prelude::*;
use serde_json::{Value, json};
use std::process::Command;

use crate::clinic::{CLINIC, Clinic, DIETS, MILK, clinic};
use crate::support::{milk::Milk, nuts, published_milk};

fn in_arviz<M>(fit: &Fit<M>) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    fit.write_netcdf(&file).unwrap();
    let python =
        std::env::var_os("ARVIZ_PYTHON").expect("ARVIZ_PYTHON names a Python that has ArviZ");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/read_netcdf.py");
    let output = Command::new(python).arg(script).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Of one element, among this many.
#[track_caller]
fn assert_draws(array: &Value, element: usize, elements: usize, draws: &Draws) {
    let all = array["values"].as_array().unwrap();
    assert_eq!(all.len(), elements * draws.values().len());
    for (found, wanted) in all.iter().skip(element).step_by(elements).zip(draws.values()) {
        // serde_json may round the last digit.
        assert!((found.as_f64().unwrap() - wanted).abs() <= 1e-15 * wanted.abs());
    }
}

#[test]
#[ignore = "needs ArviZ"]
fn arviz_reads_milk_under_the_summarys_names() {
    let found = in_arviz(&MILK);
    for row in MILK.summary().rows() {
        assert!((found["means"][&row.name].as_f64().unwrap() - row.mean).abs() < 1e-12);
    }
    let neocortex = &found["posterior"]["neocortex"];
    assert_eq!(neocortex["dims"], json!(["chain", "draw", "neocortex_missing"]));
    assert_draws(neocortex, 4, 12, &MILK.draws(Milk::neocortex).at(8));
    assert_eq!(found["observed_data"]["neocortex"]["values"], json!(published_milk().neocortex));
    assert_eq!(found["constant_data"]["mass"]["values"], json!(published_milk().mass));
    assert_eq!(found["sample_stats"]["diverging"]["values"], json!(vec![false; 4000]));
    let step = found["sample_stats"]["step_size"]["values"][3999].as_f64().unwrap();
    assert!((step - MILK.diagnostics().step_sizes()[3]).abs() < 1e-15);
    assert_eq!(found["attributes"]["settings"], MILK.settings().to_string());
    let terms = MILK.log_likelihood(Milk::kcal).unwrap();
    assert_eq!(found["log_likelihood"]["kcal"]["dims"], json!(["chain", "draw", "row"]));
    assert_draws(&found["log_likelihood"]["kcal"], 8, 29, &terms[8].1);
    let elpd = MILK.waic(Milk::kcal).unwrap().elpd();
    assert!((found["elpd"]["kcal"].as_f64().unwrap() - elpd).abs() < 0.01);
}

#[test]
#[ignore = "needs ArviZ"]
fn arviz_reads_labels_of_any_text_along_each_axis() {
    let (found, d) = (in_arviz(&CLINIC), CLINIC.draws(Clinic::d));
    let (posterior, sites) = (&found["posterior"], d.at(DIETS[0]).labels());
    assert_eq!(posterior["d"]["dims"], json!(["chain", "draw", "diet", "site"]));
    assert_eq!(posterior["d"]["coords"]["site"], json!(sites));
    assert_draws(&posterior["d"], 4, 6, &d.at(DIETS[1]).at(&sites[1]));
    assert_draws(&posterior["scaled"], 0, 1, &CLINIC.draws(Clinic::scaled));
    assert_eq!(
        posterior["score"]["coords"]["score_missing"],
        json!(["-P3", "-P10", "-P17", "-P24"])
    );
    assert_eq!(posterior["diet_values"]["labels"], json!(DIETS));
    assert_eq!(found["log_likelihood"]["score"]["coords"]["score_observed"][3], "-P4");
    let data = clinic(30, &crate::clinic::SITES);
    assert_eq!(found["constant_data"]["site_values"]["values"], json!(data.site));
    assert_eq!(found["constant_data"]["unit"]["values"], json!([1.0]));
    assert_eq!(found["observed_data"]["funding"]["dims"], json!(["site"]));
}

#[test]
#[ignore = "needs ArviZ"]
fn arviz_reads_more_labels_than_sixteen_bits_count_and_names_that_are_its_own() {
    model! {
        struct Clash { draw: Vec<f64>, chain: Vec<u32>, #[label] name: Vec<String> }
        draw ~ Normal(a[chain], 1);
        a[chain] ~ Normal(0, 1);
        [u[chain], v[chain]] ~ MvNormal([0, 0], sd = [1, 1], corr = rho);
        rho ~ Lkj(2);
    }
    let rows = 0..70_000;
    let (chain, name) = (
        rows.clone().map(|row| 7 + row % 2).collect(),
        rows.map(|row| format!("é{row}")).collect(),
    );
    let clash = Clash { draw: vec![0.5; 70_000], chain, name };
    let found = in_arviz(&clash.sample(&nuts().chains(1).draws(4)).unwrap());
    assert_eq!(found["observed_data"]["draw_2"]["coords"]["row"], json!(clash.name));
    assert_eq!(found["posterior"]["a"]["coords"]["chain_2"], json!([7, 8]));
    assert_eq!(
        found["posterior"]["rho"]["dims"],
        json!(["chain", "draw", "rho_dim_0", "rho_dim_1"])
    );
}
