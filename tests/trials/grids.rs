//! Absent rows, the columns that they need, and lags.

use crate::hard_cases::{Visits, three_visits};
use crate::*;

#[test]
fn completed_data_has_the_absent_rows_after_the_others() -> lacuna::Result<()> {
    let imputations = three_visits().sample(&nuts())?.imputations(2)?;
    let first = imputations.iter().next().unwrap();
    assert_eq!((first.id, first.visit), (labels("AABB"), vec![1, 2, 1, 2]));
    assert_eq!(first.y, cells(&imputations.values(Visits::y)?[0]));
    assert!(first.y[..3] == three_visits().y && first.y[3].is_some());

    let file = tempfile::NamedTempFile::new().unwrap();
    imputations.write_csv(&file)?;
    let text = std::fs::read_to_string(&file).unwrap();
    assert_eq!((text.lines().count(), text.lines().nth(4)), (13, Some(r#"0,4,"B",2,NA"#)));
    Ok(())
}

#[test]
fn the_complete_cases_are_those_who_came_to_every_visit() -> lacuna::Result<()> {
    assert_eq!(three_visits().complete_cases()?.id, ["A", "A"]);
    Ok(())
}

#[test]
fn a_repeated_pair_and_a_nearly_empty_grid_are_refused() {
    let twice = Visits { visit: vec![2, 2, 1], ..three_visits() };
    assert_refused(&twice, &["`id`, `visit`, row 1", "row 0", "A and 2"]);
    let (id, visit) = (0..2000).map(|row| (row.to_string(), row)).unzip();
    assert_refused(&Visits { id, visit, y: vec![Some(1.0); 2000] }, &["less than 1 in 100"]);
}

#[test]
fn rows_on_a_grid_are_compressed_like_any_others() -> lacuna::Result<()> {
    let rows = (0..900).filter(|row| row % 7 != 0);
    let (id, visit) = rows.clone().map(|row| ((row / 3).to_string(), row % 3)).unzip();
    let data = Visits { id, visit, y: rows.map(|row| Some(f64::from(row).sin())).collect() };
    assert!(data.explain()?.rows("y").unwrap() < 10);
    Ok(())
}

model! {
    struct Doses {
        id: Vec<String>,
        week: Vec<u32>,
        dose: Vec<f64>,
        #[columns("u", "v")] x: Matrix,
        #[grid(id, week)] y: Vec<Option<f64>>,
        skips: bool = false,
    }
    if !(skips && is_missing(y)) { y ~ Normal(b * ln(dose) + c * week + dot(x, g), 1); }
    (b, c, g[..]) ~ Normal(0, 1);
}

#[test]
fn a_plain_column_serves_only_where_no_absent_row_needs_it() {
    model! {
        struct Rows { week: Vec<u32>, dose: Vec<f64>, #[columns("u", "v")] x: Matrix, y: Vec<f64> }
        y ~ Normal(b * ln(dose) + c * week + dot(x, g), 1);
        (b, c, g[..]) ~ Normal(0, 1);
    }
    let x = Matrix::from_rows([[0.1, 2.0], [0.3, -1.0], [0.7, 0.5]]).unwrap();
    let (week, dose, y) = (vec![8, 2, 2], vec![1.5, 2.0, 3.0], vec![1.0, 2.0, 0.5]);
    let data = Doses {
        id: labels("BAB"),
        week: week.clone(),
        dose: dose.clone(),
        x: x.clone(),
        y: cells(&y),
        skips: true,
    };
    assert_same_density(&data, &Rows { week, dose, x, y });
    let lacking = data.sample(&nuts()).unwrap().imputations(2).unwrap_err();
    assert_mentions(&lacking, &["`dose`", "`id` A and `week` 8", "#[per(..)]"]);
    let needed = Doses { skips: false, ..data.clone() };
    assert_refused(
        &needed,
        &["`dose`", "`id` A and `week` 8, whose row is absent", "#[per(..)]", "`~` of its own"],
    );
    assert_refused(
        &Doses { dose: vec![1.0, 1.0, -3.0], ..data },
        &["`dose`, row 2", "`id` B and `week` 2", "ln"],
    );
}

#[test]
fn a_column_with_its_own_model_is_imputed_for_the_absent_rows() -> lacuna::Result<()> {
    model! {
        struct Varying { id: Vec<String>, visit: Vec<u32>, x: Vec<f64>, #[grid(id, visit)] y: Vec<Option<f64>> }
        y ~ Normal(2 * x, 1);
        x ~ Normal(visit, 1);
    }
    let data = Varying {
        id: labels("AAB"),
        visit: vec![1, 3, 1],
        x: vec![0.0; 3],
        y: cells(&[0.0, GAP, 0.0]),
    };
    let fit = data.sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["x[B,3]", "y[A,3]", "y[B,3]"]);
    assert_posterior(&fit.draws(Varying::y).at("B").at(3), 6.0, 5f64.sqrt());
    assert_eq!(fit.imputations(1)?.iter().next().unwrap().x.len(), 4);
    Ok(())
}

#[test]
fn a_lag_stays_inside_a_patient_whatever_the_order_of_the_rows() -> lacuna::Result<()> {
    model! {
        struct Lagged { id: Vec<String>, visit: Vec<u32>, #[per(id)] baseline: Vec<f64>, #[grid(id, visit)] y: Vec<Option<f64>> }
        y ~ Normal(0.5 * lag(y, first = baseline), 1);
        let total = y + lag(total, first = 0);
    }
    let (id, visit) = (labels("BABAAC"), vec![10, 2, 2, 30, 10, 30]);
    let baseline = vec![4.0, 0.0, 4.0, 0.0, 0.0, 6.0];
    let data = Lagged { id, visit, baseline, y: cells(&[2.0, 1.0, GAP, 3.0, GAP, GAP]) };
    let fit = data.sample(&nuts())?;
    let y = fit.draws(Lagged::y);
    assert_posterior(&y.at("A").at(10), 1.6, 0.8944);
    assert_posterior(&y.at("B").at(2), 2.4, 0.8944);
    assert_posterior(&y.at("B").at(30), 1.0, 1.0);
    assert_posterior(&y.at("C").at(30), 0.75, 1.3125f64.sqrt());
    assert_posterior(&fit.draws(Lagged::total).at("A").at(30), 5.6, 0.8944);
    assert_mentions(&data.complete_cases().unwrap_err(), &["lag"]);
    Ok(())
}

#[test]
fn a_lag_without_a_first_value_needs_the_first_visit_left_out() {
    model! {
        struct Steps { id: Vec<String>, visit: Vec<u32>, #[grid(id, visit)] y: Vec<Option<f64>>, from: u32 = 2 }
        if visit >= from { y ~ Normal(b * lag(y), 1); }
        b ~ Normal(0, 1);
    }
    let data =
        Steps { id: labels("AAB"), visit: vec![1, 2, 1], y: cells(&[2.0, 3.0, 7.0]), from: 2 };
    assert_posterior(&data.sample(&nuts()).unwrap().draws(Steps::b), 1.2, 0.2f64.sqrt());
    assert_refused(&Steps { from: 1, ..data.clone() }, &["lag(y)", "first = .."]);
    let unstarted = Steps { y: cells(&[GAP, 3.0, 7.0]), ..data };
    assert_refused(&unstarted, &["`y`, row 0", "no `~` imputes it there"]);
}
