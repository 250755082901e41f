//! The description of the gaps before any fit.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::read;

model! {
    struct Clinic { age: Vec<f64>, ward: Vec<String>, dose: Vec<Option<f64>>, #[per(ward)] beds: Vec<Option<u32>> }
    dose ~ Normal(age + beds, 1);
    beds ~ Binomial(9, 0.5);
}

#[test]
fn counts_and_patterns_take_a_group_as_one_cell() -> lacuna::Result<()> {
    let clinic: Clinic =
        read("age,ward,dose,beds 1,a,1,NA 2,a,NA,3 3,b,2,NA 4,b,NA,NA 5,c,1,2 6,c,NA,2 7,c,1,2");
    let found = clinic.missingness()?;
    let counts =
        Vec::from_iter(found.columns().iter().map(|column| (column.missing, column.cells)));
    assert_eq!(counts, [(0, 7), (0, 7), (3, 7), (1, 3)]);
    let patterns =
        Vec::from_iter(found.patterns().iter().map(|each| (each.lacks.join(" "), &each.rows[..])));
    let expected = [("", &[0, 4, 6][..]), ("dose", &[1, 5]), ("beds", &[2]), ("dose beds", &[3])];
    assert_eq!(patterns, expected.map(|(lacks, rows)| (lacks.to_owned(), rows)));
    assert_eq!(found.incomplete_rows(), [1, 2, 3, 5]);
    assert!(found.to_string().contains("would lose 4 of 7 rows (57%)"), "{found}");
    assert_eq!(
        Clinic::default().missingness()?.to_string(),
        "No cell is missing from these 0 rows."
    );
    Ok(())
}

fn clinic(rows: usize, mut row: impl FnMut(usize) -> (f64, usize, bool)) -> Clinic {
    let (age, (ward, dose)) = (0..rows)
        .map(&mut row)
        .map(|(age, ward, lacks)| (age, (format!("w{ward}"), (!lacks).then_some(1.0))))
        .collect();
    Clinic { age, ward, dose, beds: vec![Some(1); rows] }
}

#[test]
fn a_predictor_is_named_with_its_direction() -> lacuna::Result<()> {
    let by_age =
        clinic(20, |row| (row as f64, 0, [0, 1, 2, 3, 4, 5, 7, 9].contains(&row))).missingness()?;
    let [age] = by_age.predictors() else { panic!("{by_age}") };
    // R's wilcox.test, without its correction for continuity.
    assert!((age.p_value / 5.169_324_744_64e-4 - 1.0).abs() < 1e-9, "{age:?}");
    assert_eq!(
        age.to_string(),
        "`dose` is missing for 80% where `age` is low, and 0% where it is high (p < 0.001)."
    );

    let by_ward = clinic(90, |row| (0.0, row % 3, row % 6 == 1)).missingness()?;
    assert_eq!(by_ward.predictors()[0].extremes[0], ("\"w1\"".into(), 0.5));
    Ok(())
}

#[test]
fn gaps_at_random_seldom_get_a_predictor() -> lacuna::Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for (rows, wards, share) in [(30, 3, 0.4), (200, 100, 0.5), (200, 20, 0.01)] {
        let mut named = 0;
        for _ in 0..1000 {
            let data = clinic(rows, |_| {
                (rng.random(), rng.random_range(0..wards), rng.random_bool(share))
            });
            named += usize::from(!data.missingness()?.predictors().is_empty());
        }
        // Three standard errors over 5%.
        assert!(named < 71, "{named} in 1000, with {rows} rows");
    }
    Ok(())
}
