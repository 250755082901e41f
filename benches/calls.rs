//! Times each call that a user makes on the milk model, at sizes a factor of ten apart.

mod support;

use lacuna::prelude::*;
use std::error::Error;
use std::fmt::Write;
use support::milk::{Milk, simulate};
use support::seconds_each;

const SIZES: [usize; 4] = [30, 3_000, 30_000, 1_000_000];
/// Past this, the imputed cells' draws would take gigabytes.
const MOST_ROWS_SAMPLED: usize = 30_000;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("milk.csv"), folder.path().join("draws.csv"));
    println!("Milliseconds for each call, on default settings and all cores.\n");
    println!(
        "| rows | from_csv | bind | sample | summary | draws of a let, every row | write_csv |"
    );
    println!("| ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for rows in SIZES.into_iter().filter(|rows| support::is_wanted(&[&rows.to_string()])) {
        let milk = simulate(rows);
        std::fs::write(&input, as_csv(&milk)?)?;
        let mut seconds = vec![
            seconds_each(|| Milk::from_csv(&input).unwrap()),
            seconds_each(|| milk.bind(&Nuts::default()).unwrap()),
        ];
        if rows <= MOST_ROWS_SAMPLED {
            let mut fit = None;
            seconds
                .push(seconds_each(|| fit = Some(milk.sample(&Nuts::default().seed(1)).unwrap())));
            let fit = fit.expect("it was sampled at least once");
            seconds.extend([
                seconds_each(|| fit.summary().to_string()),
                seconds_each(|| fit.draws(Milk::mu).iter().map(|row| row.mean()).sum::<f64>()),
                seconds_each(|| fit.write_csv(&output).unwrap()),
            ]);
        }
        let mut cells: Vec<String> =
            seconds.iter().map(|seconds| support::figure(seconds * 1e3)).collect();
        cells.resize(6, String::new());
        println!("| {rows} | {} |", cells.join(" | "));
    }
    Ok(())
}

fn as_csv(milk: &Milk) -> Result<String, std::fmt::Error> {
    let mut text = String::from("kcal,mass,neocortex\n");
    for ((kcal, mass), neocortex) in milk.kcal.iter().zip(&milk.mass).zip(&milk.neocortex) {
        let neocortex = neocortex.map_or("NA".into(), |share| format!("{share:.4}"));
        writeln!(text, "{kcal:.4},{mass:.6},{neocortex}")?;
    }
    Ok(text)
}
