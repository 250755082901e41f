//! A long file is cut into a piece for each thread, and reads as it does on one.

use lacuna::prelude::*;
use std::fmt::Debug;

use crate::models::{Labelled, Single, table};
use crate::support::assert_mentions;

const ROWS: usize = 20_000;

/// Each row is padded, so that there is enough text for five threads.
fn on_any_threads<M: Model + Debug + Send>(
    header: &str,
    row: impl Fn(usize) -> String,
) -> lacuna::Result<M> {
    let rows = String::from_iter((0..ROWS).map(|at| match row(at) {
        empty if empty.is_empty() => "\r\n".into(),
        row => format!("{row:20}\r\n"),
    }));
    let table = table(&TableReader::default(), format!("{header}\r\n{rows}"))?;
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| M::from_table(&table))
    };
    let alone = on(1);
    for threads in [2, 5] {
        assert!(format!("{:?}", on(threads)) == format!("{alone:?}"), "on {threads} threads");
    }
    alone
}

#[test]
fn every_row_keeps_its_place() {
    let cell = |row: usize| (row % 3 == 1).then_some(row as f64 / 4.0);
    let line = |row| cell(row).map_or(String::new(), |y| format!("{y:60}"));
    let read: Single = on_any_threads("y", line).unwrap();
    assert!(read.y.into_iter().eq((0..ROWS).map(cell)));
}

#[test]
fn a_cut_inside_a_quoted_cell_changes_nothing() {
    let row = |row| format!("{row},\"{}\",0", "\n1,2,3".repeat(9));
    let read: Single = on_any_threads("y,note,z", row).unwrap();
    assert!(read.y.into_iter().eq((0..ROWS).map(|row| Some(row as f64))));
}

#[test]
fn labels_and_codes_are_shared_between_pieces() {
    let header = "country,diet,dose,sex";
    let row = |row: usize| format!("c{},{},low,F", row / 3000, ["NA", "a", "b"][row * 7 / 900 % 3]);
    let read: Labelled = on_any_threads(header, row).unwrap();
    assert_eq!((&*read.country[ROWS - 1], read.diet[ROWS - 1].as_deref()), ("c6", Some("b")));

    let row = |row| {
        format!(
            "a,a,low,{}",
            match row {
                0 => "F",
                19_999 => "X",
                _ => "Male",
            }
        )
    };
    let error = on_any_threads::<Labelled>(header, row).unwrap_err();
    assert_mentions(&error, &["line 20001:", "third"]);
}

#[test]
fn pieces_must_agree_in_shape_and_decimal_mark() {
    let row = |row| format!("1;2{}", if row < ROWS / 2 + 1 { "" } else { ";" });
    assert_mentions(
        &on_any_threads::<Single>("y;z", row).unwrap_err(),
        &["line 10003:", "first row"],
    );
    let row = |row| {
        format!(
            "{};0",
            match row {
                0 => "0,5",
                19_000 => "1.234",
                _ => "1",
            }
        )
    };
    assert_mentions(&on_any_threads::<Single>("y;z", row).unwrap_err(), &["line 19002:", "mark"]);
}
