//! R-hat, ESS and Monte Carlo error against ArviZ's values on the same draws.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::path::Path;
use std::process::Command;

const RECORDED: &str = include_str!("arviz.csv");

type Series = Vec<(&'static str, Draws)>;

/// Series that take each branch of the estimators. The chains' length is odd on purpose.
fn awkward_series() -> Series {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut series = |name, memory: f64, shape: fn(f64, f64, f64) -> f64| {
        let mut chain = |chain: u8| {
            let mut state = 0.0;
            let draw = |draw: u16| {
                state = memory * state + rng.random::<f64>() - 0.5;
                shape(state, chain.into(), draw.into())
            };
            (0..501).map(draw).collect::<Vec<f64>>()
        };
        (name, Draws::from_chains(&[chain(0), chain(1), chain(2), chain(3)]).unwrap())
    };
    vec![
        series("independent", 0.0, |x, _, _| x),
        series("sticky", 0.95, |x, _, _| x),
        series("antithetic", -0.4, |x, _, _| x),
        series("alternating", -0.95, |x, _, _| x),
        series("heavy_tailed", 0.5, |x, _, _| 1.0 / x),
        series("shifted", 0.3, |x, chain, _| x + chain),
        series("one_wider", 0.3, |x, chain, _| if chain == 0.0 { 3.0 * x } else { x }),
        series("drifting", 0.3, |x, _, draw| x + draw / 500.0),
        series("tied", 0.7, |x, _, _| (4.0 * x).round()),
    ]
}

/// `table` is what `scripts/arviz_figures.py` prints.
fn assert_figures(table: &str, draws_of: impl Fn(&str) -> Draws, count: usize) {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), count);
    for row in rows {
        let draws = draws_of(&row[0]);
        let ours = [
            draws.rhat(),
            draws.ess_bulk(),
            draws.ess_tail(),
            draws.mcse_mean(),
            draws.mean(),
            draws.sd(),
            draws.quantile(0.055),
        ];
        assert_eq!(row.len(), 1 + ours.len());
        for (ours, theirs) in ours.into_iter().zip(row.iter().skip(1)) {
            let theirs: f64 = theirs.parse().unwrap();
            assert!(
                (ours - theirs).abs() < 1e-9 * theirs.abs(),
                "{ours} is not {theirs}, in {row:?}"
            );
        }
    }
}

fn assert_series(table: &str, series: &Series) {
    assert_figures(
        table,
        |name| series.iter().find(|(other, _)| *other == name).unwrap().1.clone(),
        series.len(),
    );
}

fn run_arviz(draws: &Path) -> String {
    let python =
        std::env::var_os("ARVIZ_PYTHON").expect("ARVIZ_PYTHON names a Python that has ArviZ");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/arviz_figures.py");
    let output = Command::new(python).arg(script).arg(draws).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn figures_match_those_recorded_from_arviz() {
    assert_series(RECORDED, &awkward_series());
}

#[test]
#[ignore = "needs ArviZ"]
fn figures_match_arviz_on_awkward_series() {
    let (series, file) = (awkward_series(), tempfile::NamedTempFile::new().unwrap());
    let mut writer = csv::Writer::from_path(&file).unwrap();
    writer
        .write_record(
            [".chain", ".iteration"].into_iter().chain(series.iter().map(|(name, _)| *name)),
        )
        .unwrap();
    for at in 0..4 * 501 {
        let values = series.iter().map(|(_, draws)| draws.values()[at].to_string());
        writer
            .write_record(
                [at / 501, at % 501].map(|index| index.to_string()).into_iter().chain(values),
            )
            .unwrap();
    }
    writer.flush().unwrap();
    let table = run_arviz(file.path());
    // The text of `arviz.csv`, should the series change.
    print!("{table}");
    assert_series(&table, &series);
}

#[test]
#[ignore = "needs ArviZ"]
fn figures_match_arviz_on_a_written_fit() {
    let (fit, file) = (
        crate::published_milk().sample(&crate::nuts()).unwrap(),
        tempfile::NamedTempFile::new().unwrap(),
    );
    fit.write_csv(&file).unwrap();
    assert_figures(&run_arviz(file.path()), |name| fit.posterior().draws(name).unwrap(), 19);
}

#[test]
fn intervals_of_known_draws() {
    let squares: Vec<f64> = (0..=100).rev().map(|x| f64::from(x * x)).collect();
    let draws = Draws::from_chains(&[squares]).unwrap();
    assert_eq!(draws.interval(0.5), (625.0, 5625.0));
    assert_eq!(draws.interval(1.0), (0.0, 10_000.0));
    assert_eq!(draws.hpdi(0.5), (0.0, 2500.0));
    assert_eq!(draws.quantile(0.015), 2.5);
    assert!(
        [draws.quantile(89.0), draws.interval(89.0).0, draws.interval(-0.5).1, draws.hpdi(89.0).0]
            .iter()
            .all(|x| x.is_nan())
    );
    assert!(Draws::from_chains(&[vec![1.0], vec![]]).is_none());
    assert!(Draws::from_chains(&[[1.0, f64::NAN, 2.0]]).unwrap().quantile(0.0).is_nan());
}
