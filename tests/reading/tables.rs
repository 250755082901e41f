//! Settings for reading, and tables built in code.

use lacuna::prelude::*;

use crate::models::{Labelled, Single, Survey, read_with, table};
use crate::support::{assert_mentions, read};

#[test]
fn codes_are_missing_only_when_listed() {
    let text = "body_mass;No. of visits;ill\n-99;9;1\n-99,0;1;0\nrefused;1;0\n9;1;0\n";
    assert_mentions(&read::<Survey>(text).unwrap_err(), &["\"refused\"", "TableReader::missing"]);
    let reader = TableReader::default().missing(["refused"]);
    let mass = |reader| read_with::<Survey>(&reader, text).map(|survey| survey.body_mass);
    assert_eq!(mass(reader.clone()).unwrap(), [Some(-99.0), Some(-99.0), None, Some(9.0)]);
    assert_eq!(mass(reader.clone().missing([-99])).unwrap(), [None, None, None, Some(9.0)]);
    assert_eq!(mass(reader.clone().missing_in("Body Mass", [9, -99])).unwrap(), [None; 4]);
    assert_mentions(&mass(reader.clone().missing([9])).unwrap_err(), &["visits", "Option<u32>"]);
    assert_mentions(&mass(reader.missing_in("mass", [9])).unwrap_err(), &["`mass`", "missing_in"]);

    let text = "country,diet,dose,sex\nZA,-99.0,low,F\n";
    let read: Labelled = read_with(&TableReader::default().missing([-99]), text).unwrap();
    assert_eq!(read.diet, [None]);
}

#[test]
fn marks_between_thousands_are_read_only_when_they_can_be_told() {
    let y = |reader: &TableReader, cell: &str| {
        read_with::<Single>(reader, format!("y;z\n{cell};0\n")).map(|single| single.y[0].unwrap())
    };
    let unsaid = TableReader::default();
    let [point, comma] = ['.', ','].map(|mark| TableReader::default().decimal_mark(mark));
    for cell in ["1,234.5", "1.234,5", "1 234,5", "1\u{202f}234,5", "+1'234.5"] {
        assert_eq!(y(&unsaid, cell).unwrap(), 1234.5, "{cell}");
    }
    assert_eq!(y(&unsaid, "-1.234.567").unwrap(), -1_234_567.0);
    assert_eq!([&point, &comma].map(|reader| y(reader, "1,234").unwrap()), [1234.0, 1.234]);
    assert_eq!([&point, &comma].map(|reader| y(reader, "1.234").unwrap()), [1.234, 1234.0]);
    assert_mentions(&y(&unsaid, "1,234").unwrap_err(), &["line 2", "decimal_mark"]);
    assert_mentions(&y(&point, "1,5").unwrap_err(), &["\"1,5\"", "given as '.'"]);
    assert_mentions(&y(&comma, "0.125").unwrap_err(), &["\"0.125\"", "given as ','"]);
    for cell in ["1.2.2024", "12 34", "1,23.5", "--1", "+-1", "1,234.5,6", "5%", "1e999"] {
        assert_mentions(&y(&unsaid, cell).unwrap_err(), &[cell, "not a finite number"]);
    }
    assert_mentions(&y(&unsaid.decimal_mark('x'), "1").unwrap_err(), &["'x'"]);
}

#[test]
fn the_separator_can_be_named() {
    let named = |sign| read_with::<Single>(&TableReader::default().separator(sign), "x:y\n1:2\n");
    assert_eq!(named(':').unwrap().y, [Some(2.0)]);
    assert_mentions(&named(',').unwrap_err(), &["no column `y`", "\"x:y\""]);
    assert_mentions(&named('§').unwrap_err(), &["'§'"]);
}

#[test]
fn a_file_has_headers_and_rows_before_any_model_reads_it() -> lacuna::Result<()> {
    for (text, headers) in [
        ("A title, of sorts;;\n\na;b;c\n1,5;2,5;3,5\n;;\n4,5;5,5;6,5\n", &["a", "b", "c"][..]),
        ("\"\",\"a\"\n\"1\",2\n\"2\",3\n", &["", "a"]),
        ("a\n1,5\n2,5\n", &["a"]),
    ] {
        let table = table(&TableReader::default(), text)?;
        assert_eq!(
            (table.headers(), table.rows()?),
            (Vec::from_iter(headers.iter().map(|&name| name.into())), 2)
        );
    }
    Ok(())
}

#[test]
fn columns_built_in_code_follow_the_same_rules() -> lacuna::Result<()> {
    let table = Table::default()
        .with("Body mass", [Some(1.5), None, Some(f64::NAN)])
        .with("No. of visits", [3.0, 0.0, 1.0])
        .with("ill", ["yes", "no", "0"]);
    let survey = Survey::from_table(&table)?;
    assert_eq!(survey.body_mass, [Some(1.5), None, None]);
    assert_eq!((survey.visits, survey.ill), (vec![3, 0, 1], vec![true, false, false]));
    let refusal = |table: Table| Survey::from_table(&table).unwrap_err();
    assert_mentions(&refusal(table.clone().with("No. of visits", [1, -1, 0])), &["row 1", "-1"]);
    assert_mentions(&refusal(table.with("ill", [true])), &["`ill`", "1 cell(s)", "3 row(s)"]);
    assert_mentions(&refusal(Table::default()), &["no column `body_mass`"]);

    let table = Table::default().with("country", [27, 264]).with("diet", [Some("NA"), None]);
    let read = Labelled::from_table(&table.with("dose", ["low"; 2]).with("sex", [true, false]))?;
    assert_eq!(read.country, ["27", "264"]);
    assert_eq!((read.diet, read.sex), (vec![Some("NA".into()), None], vec![true, false]));
    Ok(())
}

#[test]
fn a_column_from_code_hides_that_of_a_file() -> lacuna::Result<()> {
    let table = table(&TableReader::default(), "ill,body_mass,No. of visits\n?,1,2\n?,3,4\n")?;
    let all_ill = table.clone().with("Ill", [true; 2]);
    let survey = Survey::from_table(&all_ill)?;
    assert_eq!((survey.ill, survey.visits), (vec![true; 2], vec![2, 4]));
    assert_eq!(all_ill.headers(), ["body_mass", "No. of visits", "Ill"]);
    assert_mentions(&table.with("ill", [true]).rows().unwrap_err(), &["`ill`", "2 row(s)"]);
    Ok(())
}
