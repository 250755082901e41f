//! Times the plots, tables and files of the milk model. With `ARVIZ_PYTHON` set, it also times
//! ArviZ's summary of the same draws.

mod support;

use lacuna::prelude::*;
use std::error::Error;
use std::path::Path;
use std::process::Command;
use support::milk::{Milk, simulate};
use support::{figure, seconds_each};

const SIZES: [usize; 3] = [100, 100_000, 1_000_000];
/// Each gap's draws take 32 kB.
const MOST_GAPS: usize = 2000;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("file");
    for rows in SIZES.into_iter().filter(|rows| support::is_wanted(&[&rows.to_string()])) {
        let milk = with_few_gaps(rows);
        let fit = milk.sample(&Nuts::default().seed(1))?;
        println!("\n| {rows} rows | ms | kB |\n| --- | ---: | ---: |");
        time_plots(&milk, &fit)?;
        time_tables(&fit);
        time_file("report", &path, || fit.report(&path))?;
        if rows < 1_000_000 {
            time_file("write_netcdf", &path, || fit.write_netcdf(&path))?;
        }
        let name = "write_netcdf_without_log_likelihood";
        time_file(name, &path, || fit.write_netcdf_without_log_likelihood(&path))?;
        if let Some(python) = std::env::var_os("ARVIZ_PYTHON").filter(|_| rows < 1_000_000) {
            let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/time_summary.py");
            let output = Command::new(python).arg(script).arg(&path).output()?;
            let seconds: f64 = String::from_utf8(output.stdout)?.trim().parse()?;
            println!("| arviz.summary | {} | |", figure(seconds * 1e3));
        }
    }
    Ok(())
}

fn with_few_gaps(rows: usize) -> Milk {
    let (all, mut gaps) = (simulate(2 * rows), 0);
    let is_kept = |&row: &usize| {
        gaps += usize::from(all.neocortex[row].is_none());
        all.neocortex[row].is_some() || gaps <= MOST_GAPS
    };
    let kept = (0..2 * rows).filter(is_kept).take(rows);
    let (kcal, mass, neocortex) =
        kept.map(|row| (all.kcal[row], all.mass[row], all.neocortex[row])).collect();
    Milk { kcal, mass, neocortex }
}

fn time_plots(milk: &Milk, fit: &Fit<Milk>) -> lacuna::Result<()> {
    let missingness = milk.missingness()?;
    let loo = milk.sample(&Nuts::default().seed(1).chains(1).draws(200))?.loo(Milk::kcal)?;
    let plots: [(&str, &dyn Fn() -> lacuna::Result<Plot>); 11] = [
        ("plot_trace", &|| fit.plot_trace(..)),
        ("plot_rank", &|| fit.plot_rank(..)),
        ("plot_density", &|| fit.plot_density(..)),
        ("plot_pairs", &|| fit.plot_pairs(..)),
        ("plot_forest, the gaps", &|| fit.plot_forest(Milk::neocortex)),
        ("plot_forest, a let for each row", &|| fit.plot_forest(Milk::mu)),
        ("plot_scatter", &|| fit.plot_scatter(Milk::neocortex, Milk::kcal)),
        ("plot_regression", &|| fit.plot_regression(Milk::neocortex, Milk::kcal)),
        ("plot_predictive", &|| fit.plot_predictive(Milk::kcal)),
        ("Loo::plot", &|| loo.plot()),
        ("Missingness::plot", &|| Ok(missingness.plot())),
    ];
    for (name, plot) in plots {
        time_text(name, || plot().unwrap().to_svg());
    }
    Ok(())
}

fn time_tables(fit: &Fit<Milk>) {
    let (b_n, b_m, summary) = (fit.draws(Milk::b_n), fit.draws(Milk::b_m), fit.summary());
    time_text("a contrast and its probability", || {
        (&b_n - &b_m).probability_that(|contrast| contrast > 0.0).to_string()
    });
    time_text("side_by_side, two fits", || {
        side_by_side("b", [("n", b_n.clone()), ("m", b_m.clone())]).unwrap().to_string()
    });
    time_text("summary", || fit.summary().to_string());
    time_text("to_csv", || summary.to_csv());
    time_text("to_markdown", || summary.to_markdown());
    time_text("to_latex", || summary.to_latex());
}

fn time_text(name: &str, make: impl Fn() -> String) {
    let mut bytes = 0;
    let seconds = seconds_each(|| bytes = make().len() as u64);
    print_row(name, seconds, bytes);
}

fn time_file(
    name: &str,
    path: &Path,
    write: impl Fn() -> lacuna::Result<()>,
) -> std::io::Result<()> {
    let mut result = Ok(());
    let seconds = seconds_each(|| result = write());
    match result {
        Ok(()) => print_row(name, seconds, path.metadata()?.len()),
        Err(refusal) => println!("| {name} | {refusal} | |"),
    }
    Ok(())
}

fn print_row(name: &str, seconds: f64, bytes: u64) {
    println!("| {name} | {} | {} |", figure(seconds * 1e3), bytes / 1000);
}
