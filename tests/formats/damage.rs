//! Damaged files give an error or data, in bounded memory.

use lacuna::prelude::*;
use rand::seq::IndexedRandom;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use zip::write::SimpleFileOptions;

use crate::mutation::{mutate, run};
use crate::support::assert_mentions;
use crate::{Clinic, PARQUET, XLSX};

const SHEET: &str = "xl/worksheets/sheet2.xml";

fn read(bytes: &[u8], open: fn(&Path) -> lacuna::Result<Table>) -> lacuna::Result<Clinic> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Clinic::from_table(&open(file.path())?)
}

/// The workbook without compression, and with one of its parts changed.
fn repacked(part: &str, mut change: impl FnMut(&mut Vec<u8>)) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(std::fs::File::open(XLSX).unwrap()).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for at in 0..old.len() {
        let (mut file, mut bytes) = (old.by_index(at).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        let name = file.name().unwrap().to_string();
        if name == part {
            change(&mut bytes);
        }
        new.start_file(name, stored).unwrap();
        new.write_all(&bytes).unwrap();
    }
    new.finish().unwrap().into_inner()
}

#[test]
fn a_changed_digit_in_a_workbook_is_noticed() {
    let mut bytes = repacked(SHEET, |_| {});
    assert!(read(&bytes, |path| Table::from_xlsx(path)).is_ok());
    let at = bytes.windows(4).position(|digits| digits == b"61.5").unwrap();
    bytes[at] = b'9';
    assert_mentions(&read(&bytes, |path| Table::from_xlsx(path)).unwrap_err(), &["checksum"]);
}

#[test]
fn mangled_workbooks_never_panic() {
    let words = ["<", ">", "\"", "/", "9999999", "XFD", "-1", "1e308", "&#0;", "<c r=\"A1\"/>"];
    let words = words.map(str::as_bytes);
    let parts = [SHEET, SHEET, "xl/styles.xml", "xl/workbook.xml", ""];
    run(100, 1 << 26, |rng| {
        let part = *parts.choose(rng).unwrap();
        let mut bytes = repacked(part, |xml| mutate(xml, &words, rng));
        if part.is_empty() {
            mutate(&mut bytes, &[b"\xff\xff\xff\x7f", b"\0"], rng);
        }
        read(&bytes, |path| Table::from_xlsx(path)).is_ok()
    });
}

#[test]
fn mangled_parquet_never_panics() {
    let whole = std::fs::read(PARQUET).unwrap();
    // A page states its unpacked size in 31 bits, and the parquet crate takes its word.
    run(300, (1 << 31) + (1 << 26), |rng| {
        let mut bytes = whole.clone();
        mutate(&mut bytes, &[b"\0", b"\x01", b"\x7f", b"\xfe\xff\xff\xff\x07"], rng);
        read(&bytes, |path| Table::from_parquet(path)).is_ok()
    });
}
