//! Files as people save them give the clean file's data, or say what is wrong.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::models::{Single, Survey};
use crate::support::{assert_mentions, read};

const CLEAN: &str = "body_mass,No. of visits,ill\n61.5,3,true\nNA,0,false\n-0.25,12,false\n";

fn clean() -> Survey {
    Survey {
        body_mass: vec![Some(61.5), None, Some(-0.25)],
        visits: vec![3, 0, 12],
        ill: vec![true, false, false],
        scale: 2.0,
    }
}

#[test]
fn variants_give_the_clean_data() {
    let each_line = |change: fn(&str) -> String| {
        CLEAN.lines().map(|line| change(line) + "\n").collect::<String>()
    };
    let mut variants = vec![
        CLEAN.to_owned(),
        CLEAN.trim_end().into(),
        CLEAN.to_uppercase(),
        format!("\u{feff}{CLEAN}"),
        format!("Survey, second wave\nexported by; nobody\n\n{CLEAN}\n,,\n \n"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace(',', ";").replace(".5", ",5").replace(".25", ",25"),
        CLEAN.replace("61.5", "\"61,5\"").replace("-0.25", "\"\u{2212}0,25\""),
        CLEAN
            .replace("true", "Yes")
            .replace("false", "0")
            .replace("12", "12.0")
            .replace("61.5", "+6.15E1"),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|line| format!(" \"{}\" ", line.replace(',', "\", \""))),
        each_line(|line| format!(",{line},")),
        each_line(|line| format!("{line},\"a note, with\na second line\"")),
    ];
    variants.extend([";", "\t", "|", " , "].map(|separator| CLEAN.replace(',', separator)));
    variants.extend(["\r\n", "\r", "\n\n", "\n,,\n"].map(|ending| CLEAN.replace('\n', ending)));
    variants.extend(["Body Mass", "body.mass"].map(|name| CLEAN.replace("body_mass", name)));
    variants.extend(["", "N/A", "#N/A", "nan", "NULL", "."].map(|gap| CLEAN.replace("NA", gap)));
    for text in variants {
        assert_eq!(read::<Survey>(&text).map_err(|error| error.to_string()), Ok(clean()), "{text}");
    }
}

#[test]
fn other_encodings_give_the_clean_data() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes));
        assert_eq!(read::<Survey>(&utf16).unwrap(), clean());
        assert_mentions(&read::<Survey>(&utf16[2..]).unwrap_err(), &["line 1", ".encoding("]);
    }
    let latin1: Vec<u8> =
        CLEAN.lines().flat_map(|line| [b"caf\xe9,", line.as_bytes(), b"\n"].concat()).collect();
    assert_eq!(read::<Survey>(latin1).unwrap(), clean());
}

#[test]
fn in_a_single_column_an_empty_line_is_a_missing_cell() {
    for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
        let text = "\ny\n\n1\n\n\n2\n\"\"\n\n".replace('\n', ending);
        assert_eq!(read::<Single>(text).unwrap().y, [None, Some(1.0), None, None, Some(2.0), None]);
    }
    assert_eq!(read::<Single>("y,\n,\n\n2,\n,\n").unwrap().y, [None, None, Some(2.0)]);
}

#[test]
fn a_single_column_may_have_a_title_or_decimal_commas() {
    assert_eq!(read::<Single>("y\n1,5\n2\n").unwrap().y, [Some(1.5), Some(2.0)]);
    assert_eq!(read::<Single>("y\n1.234\n").unwrap().y, [Some(1.234)]);
    assert_eq!(read::<Single>("Y,\nx,y\n1,2\n").unwrap().y, [Some(2.0)]);
    assert_mentions(&read::<Single>("\"y\"\n\"1\",5\n").unwrap_err(), &["line 2", "row.names"]);
}

#[test]
fn a_header_alone_has_no_rows() {
    assert_eq!(read::<Single>("y\n").unwrap().y, []);
}

#[test]
fn names_that_differ_only_in_case_must_match_exactly() {
    model! { struct M { n: Vec<f64>, N: Vec<f64> } n ~ Normal(N, 1); }
    let both = read::<M>("N,n\n1,2\n").unwrap();
    assert_eq!((both.n, both.N), (vec![2.0], vec![1.0]));
    assert_mentions(&read::<M>("N,m\n1,2\n").unwrap_err(), &["no column `n`"]);
}

#[test]
fn what_is_broken_or_ambiguous_is_named() {
    let refused =
        |text: &str, parts: &[&str]| assert_mentions(&read::<Survey>(text).unwrap_err(), parts);
    refused("", &["empty"]);
    refused(&CLEAN.replace("ill", "sick"), &["line 1", "no column `ill`", "\"sick\"", "#[column"]);
    refused("ill,body_mass,No. of visits,ill\n", &["columns 1 and 4", "`ill`"]);
    refused(
        &CLEAN.replace("NA", "<5").replace('\n', "\r\n\r\n"),
        &["line 5", "`body_mass`", "row 1", "\"<5\"", "left_censored"],
    );
    refused(&CLEAN.replace("true", "2"), &["line 2", "`ill`", "row 0", "\"2\""]);
    refused(&CLEAN.replace("61.5", "61,5"), &["line 2", "4 cell(s)", "decimal comma"]);
    refused(&CLEAN.replace("0,false", "0"), &["line 3", "2 cell(s)"]);
    refused(&CLEAN.replace("61.5", "\"1,234\""), &["line 2", "\"1,234\"", "decimal mark"]);

    let refused =
        |text: &str, parts: &[&str]| assert_mentions(&read::<Single>(text).unwrap_err(), parts);
    refused("y,z\n\"1,234\",0\n", &["\"1,234\"", "thousands"]);
    refused("y;z\n1.234;0\n", &["\"1.234\"", "thousands"]);
    refused("y;z\n0,5;0\n1.234;0\n", &["line 3", "\"1.234\""]);
    refused("y,z\n1,\n2,5,\n", &["line 3", "first row"]);
    refused("y,note\n1,\"five inch\n2,b\n3,c\n", &["line 2", "quote"]);
    assert_mentions(&Single::from_csv("absent.csv").unwrap_err(), &["absent.csv"]);
}

#[test]
fn a_row_of_totals_is_not_an_observation() {
    model! { struct M { x: Vec<f64>, y: Vec<f64> } y ~ Normal(x, 1); }
    let rows = "name,x,y\na,1,0.1\nb,2,0.2\nc,3,0.3\nd,4,0.4\ne,5,0.5\n";
    for last in ["Average:,3,0.3", "Summe,15,1.5", "Total,,1.5"] {
        assert_mentions(&read::<M>(format!("{rows}{last}\n")).unwrap_err(), &["line 7", "totals"]);
    }
    assert_eq!(read::<M>(format!("{rows}f,15,2\n")).unwrap().x.len(), 6);
    assert_eq!(read::<M>(format!("{rows}total,1,2\ntotal,2,1\n")).unwrap().x.len(), 7);
}

#[test]
fn a_fault_is_placed_however_far_down_it_is() {
    let rows = "1.5,0\n".repeat(30_000);
    for (fault, text) in [("x,0", "\"x\""), ("1,2,3", "\"1,2,3\""), ("\"1,5\",0", "\"1,5\"")] {
        let error = read::<Single>(format!("y,z\n{rows}\n{fault}\n{rows}")).unwrap_err();
        assert_mentions(&error, &["line 30003:", text]);
    }
    let error = read::<Survey>(format!("{CLEAN}1,1,maybe\n1,x,true\n1\n")).unwrap_err();
    assert_mentions(&error, &["line 5:", "`ill`"]);
}

#[test]
fn numbers_are_those_that_rust_parses() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let cell = |_| {
        let number = rng.random_range(-1.0..1.0) * 10_f64.powi(rng.random_range(-3..17));
        format!("{number:.*}", rng.random_range(0..18))
    };
    let cells = Vec::from_iter((0..20_000).map(cell));
    let expected = Vec::from_iter(cells.iter().map(|cell| cell.parse().ok().map(f64::to_bits)));
    for mark in [".", ","] {
        let y = read::<Single>(format!("y\n{}", cells.join("\n").replace('.', mark))).unwrap().y;
        assert!(y.iter().map(|y| y.map(f64::to_bits)).eq(expected.iter().copied()));
    }
}

#[test]
fn a_series_never_loses_a_row_silently() {
    model! {
        struct Series { y: Vec<Option<f64>>, x: Vec<Option<f64>> }
        y[0] ~ Normal(0, 1);
        for t in 1.. { y[t] ~ Normal(y[t - 1] + x[t], 1); }
        x ~ Normal(0, 1);
    }
    let y = |text: &str| read::<Series>(text).map(|series| series.y);
    assert_eq!(y("y,x\n1,0\n,\n3,0\n\n").unwrap(), [Some(1.0), None, Some(3.0)]);
    assert_mentions(&y("y,x\n1,0\n\n3,0\n").unwrap_err(), &["line 3", "empty"]);
    assert_mentions(&y("y,x\n1,0\n,\n").unwrap_err(), &["line 3", "empty", "order"]);
    assert_mentions(&y("day,y,x\n1,1,0\n,,\n3,3,0\n").unwrap_err(), &["line 3", "empty"]);
    assert_eq!(y("day,y,x\n1,1,0\n,,\n\n").unwrap(), [Some(1.0)]);
    assert_mentions(&y("day,y,x\n1,1,0\n\n3,3,0\n").unwrap_err(), &["line 3", "empty"]);
}
