//! Completed data sets, their file, and pooling.

use lacuna::prelude::*;
use std::process::Command;
use tempfile::TempDir;

use crate::{assert_mentions, nuts};

model! {
    struct Trial {
        #[column = "Dose (mg)"] dose: Vec<Option<f64>>,
        cured: Vec<Option<bool>>,
        visits: Vec<Option<u32>>,
        diet: Vec<Option<String>>,
        site: Vec<String>,
        #[per(site)] staff: Vec<Option<f64>>,
        spread: f64 = 1.0,
    }
    cured ~ Bernoulli(inv_logit(a[site] + log_dose + staff + (diet == "fish")));
    let log_dose = ln(dose);
    let is_high = dose > 1;
    dose ~ LogNormal(0, spread);
    visits ~ Poisson(2);
    diet ~ Categorical([1, 1]);
    (a[site], staff) ~ Normal(0, 1);
    for k in 0..2 { unused[k] ~ Normal(0, 1); }
}

const SOURCE: &str = "Trial of 2026\n\
    id;Dose (mg);cured;visits;diet;site;staff;note;kg\n\
    007;1;yes;3;fish;A;0,5;\"said \"\"no\"\"; left\";-70,5\n\
    008;NA;no;NA;=1+1;A;NA;@home;.\n\
    009;2,5;NA;0;;B;NA;;81\n";

/// A folder with `source.csv` and `long.csv`.
fn written() -> lacuna::Result<(TempDir, Imputations<Trial>)> {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("source.csv");
    std::fs::write(&source, SOURCE).unwrap();
    let fit = Trial { spread: 0.5, ..Trial::from_csv(&source)? }.sample(&nuts())?;
    let imputations =
        fit.imputations(4)?.with(Trial::log_dose)?.with(Trial::is_high)?.with(Trial::a)?;
    imputations
        .clone()
        .with_other_columns(&Table::from_csv(&source)?)?
        .write_csv(folder.path().join("long.csv"))?;

    let spaced =
        [500, 1500, 2500, 3500].map(|draw| Some(fit.draws(Trial::dose).at(1).values()[draw]));
    assert_eq!(Vec::from_iter(imputations.iter().map(|set| set.dose[1])), spaced);
    Ok((folder, imputations))
}

#[test]
fn a_completed_struct_keeps_what_was_observed_and_fills_the_rest() -> lacuna::Result<()> {
    let imputations = written()?.1;
    for (set, log_dose) in imputations.iter().zip(imputations.values(Trial::log_dose)?) {
        assert_eq!(
            (set.dose[2], set.cured[1], set.visits[0], set.spread),
            (Some(2.5), Some(false), Some(3), 0.5)
        );
        assert_eq!(
            (set.staff[1], set.diet[1].as_deref(), &*set.site[2]),
            (Some(0.5), Some("=1+1"), "B")
        );
        assert_eq!(log_dose[1], set.dose[1].unwrap().ln());
        assert!(set.missingness()?.incomplete_rows().is_empty());
    }
    Ok(())
}

#[test]
fn the_long_file_starts_with_the_data_as_they_were() -> lacuna::Result<()> {
    let (folder, imputations) = written()?;
    let text = std::fs::read_to_string(folder.path().join("long.csv")).unwrap();
    let lines = Vec::from_iter(text.lines());
    assert_eq!(lines.len(), 1 + 5 * 3);
    assert_eq!(
        lines[..3],
        [
            r#"".imp",".id","Dose (mg)","cured","visits","diet","site","staff","log_dose","is_high","a","id","note","kg""#,
            r#"0,1,1.0,TRUE,3,"fish","A",0.5,0.0,0.0,NA,007,"said ""no""; left",-70.5"#,
            r#"0,2,NA,FALSE,NA,"'=1+1","A",NA,NA,NA,NA,008,"'@home",NA"#,
        ]
    );
    let last = imputations.iter().last().unwrap();
    assert!(lines[14].starts_with(&format!(
        "4,2,{},FALSE,{},",
        last.dose[1].unwrap(),
        last.visits[1].unwrap()
    )));
    Ok(())
}

#[test]
#[ignore = "needs R with mice"]
fn mice_reads_the_long_file() -> lacuna::Result<()> {
    let (folder, imputations) = written()?;
    let script = "sets <- mice::as.mids(read.csv('long.csv', stringsAsFactors = TRUE)); \
        for (at in 1:sets$m) with(mice::complete(sets, at), cat(signif(Dose..mg.[2], 6), cured[3], visits[2], diet[3] == 'fish', '\\n'))";
    let output =
        Command::new("Rscript").args(["-e", script]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap().to_lowercase();
    assert_eq!(printed.lines().count(), 4);
    for (line, set) in printed.lines().zip(imputations.iter()) {
        let (dose, rest) = line.trim().split_once(' ').unwrap();
        assert!((dose.parse::<f64>().unwrap() / set.dose[1].unwrap() - 1.0).abs() < 1e-5);
        let is_fish = set.diet[2].as_deref() == Some("fish");
        assert_eq!(rest, format!("{} {} {is_fish}", set.cured[2].unwrap(), set.visits[1].unwrap()));
    }
    Ok(())
}

#[test]
fn what_does_not_belong_to_the_rows_is_refused() -> lacuna::Result<()> {
    let (folder, imputations) = written()?;
    assert_mentions(&imputations.values(Trial::unused).unwrap_err(), &["`unused`", "each row"]);
    let path = folder.path().join("other.csv");
    let along = |text: String| {
        std::fs::write(&path, text).unwrap();
        imputations
            .clone()
            .with_other_columns(&Table::from_csv(&path)?)?
            .write_csv(folder.path().join("long.csv"))
    };
    assert_mentions(&along(SOURCE.replace("2,5", "3,5")).unwrap_err(), &["`dose`", "row 2"]);
    assert_mentions(&along(format!("{SOURCE}010;1;no;1;fish;C;1;;\n")).unwrap_err(), &["row 3"]);
    assert_mentions(
        &along(SOURCE.replace("note", "log_dose")).unwrap_err(),
        &["`log_dose`", "two columns"],
    );

    let fit = Trial::from_csv(folder.path().join("source.csv"))?.sample(&nuts().draws(10))?;
    for count in [0, 41] {
        assert_mentions(&fit.imputations(count).unwrap_err(), &["from 1 to 40"]);
    }
    Ok(())
}

#[test]
fn pooling_gives_the_figures_of_mice() -> lacuna::Result<()> {
    // From pool.scalar in mice 3.15: the standard error, df, fmi, the 95% interval's low end, and p.
    let expected = [
        (
            27.0,
            [0.472_863_616_7, 6.056_216_103_8, 0.651_539_707_8, 0.005_542_892_1, 0.049_206_520_1],
        ),
        (
            f64::INFINITY,
            [0.472_863_616_7, 13.090_813_879_2, 0.608_360_698, 0.139_160_189_7, 0.028_927_341_5],
        ),
    ];
    for (df, figures) in expected {
        let pooled = pool(&[1.0, 1.4, 1.2, 0.7, 1.5], &[0.09, 0.10, 0.11, 0.12, 0.08], df)?;
        let found = [
            pooled.standard_error,
            pooled.df,
            pooled.fmi,
            pooled.interval(0.95).0,
            pooled.p_value(),
        ];
        assert!(
            found.iter().zip(figures).all(|(found, figure)| (found - figure).abs() < 1e-9),
            "{found:?}"
        );
    }
    let settled = pool(&[2.0; 3], &[1.0; 3], f64::INFINITY)?;
    assert!(
        settled.fmi == 0.0 && (settled.interval(0.95).1 - 3.959_963_985).abs() < 1e-8,
        "{settled}"
    );

    assert_mentions(&pool(&[1.0], &[1.0], 9.0).unwrap_err(), &["two or more"]);
    assert_mentions(&pool(&[1.0, f64::NAN], &[1.0; 2], 9.0).unwrap_err(), &["data set 1"]);
    assert_mentions(&pool(&[1.0, 2.0], &[1.0; 2], 0.0).unwrap_err(), &["complete_df"]);
    Ok(())
}
