//! The summary and the file of draws.

use lacuna::prelude::*;

use crate::{assert_mentions, nuts, published_milk};

fn written(posterior: &Posterior) -> (csv::StringRecord, Vec<csv::StringRecord>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    posterior.write_csv(&file).unwrap();
    let mut reader = csv::Reader::from_path(&file).unwrap();
    (reader.headers().unwrap().clone(), reader.records().map(Result::unwrap).collect())
}

#[test]
fn the_milk_summary_lists_parameters_then_twelve_imputed_cells() {
    let fit = published_milk().sample(&nuts()).unwrap();
    let cells = [1, 2, 3, 4, 8, 13, 14, 16, 18, 20, 22, 25].map(|row| format!("neocortex[{row}]"));
    let names = ["a", "b_n", "b_m", "g_m", "a_n", "sigma", "sigma_n"]
        .map(String::from)
        .into_iter()
        .chain(cells);
    let text = fit.summary().to_string();
    assert!(text.lines().skip(2).map(|line| line.split(' ').next().unwrap()).eq(names), "{text}");
    for row in fit.summary().rows() {
        let draws = fit.posterior().draws(&row.name).unwrap();
        assert_eq!(
            (row.mean, row.sd, row.interval),
            (draws.mean(), draws.sd(), draws.interval(0.89))
        );
        assert_eq!(
            (row.ess_bulk, row.ess_tail, row.rhat),
            (draws.ess_bulk(), draws.ess_tail(), draws.rhat())
        );
    }
}

#[test]
fn a_fit_to_no_rows_says_so() {
    let summary = crate::milk::Milk::default().sample(&nuts()).unwrap().summary();
    assert!(summary.to_string().contains("no rows"));
}

#[test]
fn a_long_column_is_cut_short_unless_asked_for() {
    model! { struct M { y: Vec<Option<f64>> } y ~ Normal(0, 1); }
    let summary = M { y: vec![None; 50] }.sample(&nuts()).unwrap().summary();
    let (short, full) = (format!("{summary}"), format!("{summary:#}"));
    assert!(short.contains("y[19]") && !short.contains("y[20]") && short.contains("30 more of y"));
    assert!(full.contains("y[49]") && !full.contains("more of"));
}

#[test]
fn written_numbers_read_back_exactly() {
    model! {
        struct M { y: Vec<Option<f64>> }
        y ~ LogNormal(0, 100);
        (small, large) ~ Normal(0, 1e-200);
    }
    for posterior in [
        published_milk().sample(&nuts()).unwrap().posterior(),
        M { y: vec![None; 2] }.sample(&nuts()).unwrap().posterior(),
    ] {
        let (header, rows) = written(posterior);
        assert!(
            header.iter().eq([".chain", ".iteration"]
                .into_iter()
                .chain(posterior.names().iter().map(String::as_str)))
        );
        assert_eq!(
            [&rows[0][0], &rows[0][1], &rows[3999][0], &rows[3999][1]],
            ["1", "1", "4", "1000"]
        );
        for (column, name) in header.iter().enumerate().skip(2) {
            let read: Vec<f64> = rows.iter().map(|row| row[column].parse().unwrap()).collect();
            assert_eq!(read, posterior.draws(name).unwrap().values());
        }
    }
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    #[derive(Clone)]
    struct Named;
    impl LogDensity for Named {
        fn dimension(&self) -> usize {
            1
        }
        fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
            gradient[0] = -2.0 * position[0];
            -position[0].powi(2)
        }
        fn name(&self, _: usize) -> String {
            "=SUM(1,\"2\")".into()
        }
    }
    assert_eq!(&written(&nuts().sample(&Named).unwrap()).0[2], "'=SUM(1,\"2\")");
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let (fit, folder) = (published_milk().sample(&nuts()).unwrap(), tempfile::tempdir().unwrap());
    assert_mentions(
        &fit.write_csv(folder.path().join("absent/draws.csv")).unwrap_err(),
        &["draws.csv"],
    );
    assert!(fit.write_csv(folder.path()).is_err());
}
