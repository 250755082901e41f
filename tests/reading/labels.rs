//! Which text is a label, which is missing, and which labels are the same.

use lacuna::prelude::*;

use crate::models::{Labelled, read_with};
use crate::support::{assert_mentions, read};

const HEADER: &str = "country,diet,dose,sex\n";

fn rows(text: &str) -> lacuna::Result<Labelled> {
    read(format!("{HEADER}{text}"))
}

#[test]
fn na_is_missing_only_when_bare_in_an_option() {
    let read =
        rows("NA,NA,low,Male\n\"N\"\"A\",\"NA\",low,F\n\"NA\",,low,F\nZA,#N/A,low,F\n").unwrap();
    assert_eq!(read.country, ["NA", "N\"A", "NA", "ZA"]);
    assert_eq!(read.diet, [None, Some("NA".into()), None, None]);
    for gap in ["", "#N/A"] {
        let error = rows(&format!("{gap},fish,low,F\n")).unwrap_err();
        assert_mentions(&error, &["line 2", "`country`", "Vec<Option<String>>"]);
    }
}

#[test]
fn labels_that_look_alike_are_refused_unless_declared() {
    for slip in ["new york", "New  York", "NewYork", "New\u{a0}York"] {
        let text = format!("{slip},a,low,F\nNew York,a,low,F\nNew York,a,low,F\n");
        assert_mentions(&rows(&text).unwrap_err(), &["line 2", "\"New York\"", "letter case"]);
        let exact = TableReader::default().exact_labels();
        let read: Labelled = read_with(&exact, format!("{HEADER}{text}")).unwrap();
        assert_eq!(read.country[0], slip);
    }
    assert_eq!(rows("a,a,Low,F\na,a,HIGH ,F\n").unwrap().dose, ["low", "high"]);
    assert_eq!(rows("Zu\u{308}rich,a,low,F\nZürich,a,low,F\n").unwrap().country, ["Zürich"; 2]);
    assert_mentions(&rows("a,a,low,male\n").unwrap_err(), &["`sex`", "\"Male\"", "letter case"]);
}

#[test]
fn an_unknown_encoding_can_be_named() {
    let bytes = [HEADER.as_bytes(), b"Z\xfcrich,a,low,F\n"].concat();
    assert_mentions(&read::<Labelled>(&bytes).unwrap_err(), &["line 2", "`country`", ".encoding("]);
    let named = |name| read_with::<Labelled>(&TableReader::default().encoding(name), &bytes);
    assert_eq!(named("latin1").unwrap().country, ["Zürich"]);
    assert_mentions(&named("ansi").unwrap_err(), &["\"ansi\"", "windows-1252"]);
}

#[test]
fn a_header_alone_has_no_labels_to_share_between() {
    let error = rows("").unwrap().sample(&Nuts::default()).unwrap_err();
    assert_mentions(&error, &["number of shares", "#[categories"]);
}
