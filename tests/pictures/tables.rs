//! Tables in each format.

use lacuna::prelude::*;

use crate::clinic::{CLINIC, Clinic};
use crate::support::assert_mentions;

fn named(names: &[&str]) -> SideBySide {
    let draws = Draws::from_chains(&[[-3.0, -1.0, -1.0, 1.0]]).unwrap();
    side_by_side("b_n", names.iter().map(|&name| (name, draws.clone()))).unwrap()
}

#[test]
fn fits_side_by_side_print_as_a_table() {
    assert_eq!(
        named(&["complete cases", "日本"]).to_string(),
        "b_n             mean   sd  5.5%  94.5%  Pr(>0)\n\
         complete cases  -1.0  1.6  -2.7    0.7   0.250\n\
         日本            -1.0  1.6  -2.7    0.7   0.250"
    );
}

#[test]
fn labels_and_an_empty_list_cannot_be_set_side_by_side() {
    let diet = CLINIC.draws(Clinic::diet).at(2);
    assert_mentions(&side_by_side("diet", [("all", diet)]).unwrap_err(), &["`diet` is a label"]);
    assert_mentions(&side_by_side("b", Vec::<(&str, _)>::new()).unwrap_err(), &["no fits"]);
}

#[test]
fn the_summary_reads_back_exactly_from_csv() {
    let (summary, file) = (CLINIC.summary(), tempfile::NamedTempFile::new().unwrap());
    summary.write_csv(&file).unwrap();
    let records = Vec::from_iter(csv::Reader::from_path(&file).unwrap().into_records().flatten());
    assert_eq!(records.len(), summary.rows().len());
    for (record, row) in records.iter().zip(summary.rows()) {
        assert_eq!(record[0], row.name);
        assert_eq!(
            record[1],
            row.label.as_ref().map_or(String::new(), |label| format!("'{label}"))
        );
        let (low, high) = row.interval;
        let figures =
            [row.mean, row.sd, low, high, row.ess_bulk, row.ess_tail, row.rhat, row.mcse_mean];
        for (text, figure) in record.iter().skip(2).zip(figures) {
            assert!(if figure.is_nan() { text == "NA" } else { text.parse() == Ok(figure) });
        }
        assert_eq!(record[10].matches(": ").count(), row.probabilities.len());
    }
}

#[test]
fn a_label_starts_no_formula() {
    let csv = named(&["=1+1", " @a", "-2", "NA"]).to_csv();
    let firsts = Vec::from_iter(csv.lines().skip(1).flat_map(|line| line.split(',').next()));
    assert_eq!(firsts, [r#""'=1+1""#, r#""' @a""#, r#""-2""#, r#""NA""#]);
}

#[test]
fn a_label_is_no_markdown() {
    assert_eq!(
        named(&["[a](b)|<i>\n*$"]).to_markdown(),
        r"| b\_n                | mean |  sd | 5.5% | 94.5% | Pr(\>0) |
| :------------------ | ---: | --: | ---: | ----: | ------: |
| \[a](b)\|\<i\> \*\$ | -1.0 | 1.6 | -2.7 |   0.7 |   0.250 |
"
    );
}

#[test]
fn a_label_is_no_latex() {
    let latex = named(&[r"\input{x}", "[5%] a--b & ~^", "*$#"]).to_latex();
    let firsts = Vec::from_iter(latex.lines().flat_map(|line| line.split_once(" & ")));
    assert_eq!(
        Vec::from_iter(firsts.iter().map(|cells| cells.0.trim_end())),
        [
            r"b\_n",
            r"\textbackslash{}input\{x\}",
            r"{}[5\%] a-{}-b \& \textasciitilde{}\textasciicircum{}",
            r"{}*\$\#"
        ]
    );
    assert!(firsts[1].1.starts_with("$-1.0$ & $1.6$"));
    let tiny = Draws::from_chains(&[[1e-12, 3e-12]]).unwrap();
    assert!(side_by_side("x", [("", tiny)]).unwrap().to_latex().contains(r"$2.0 \times 10^{-12}$"));
}

#[test]
fn warnings_go_with_the_table() {
    let few = crate::support::published_milk().sample(&crate::support::nuts().draws(50)).unwrap();
    assert!(few.summary().to_markdown().contains("|\n\n4 chains of 50 draws"));
    assert!(few.summary().to_markdown().contains("\n\nWarning: ESS is under 400"));
    assert!(few.summary().to_latex().contains("\n% Warning: ESS is under 400"));
}
