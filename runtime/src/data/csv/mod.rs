//! Reads columns from delimited text as people save it, and refuses to guess where it is ambiguous.

mod header;
mod records;
mod rows;
mod totals;

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

use super::column::ColumnReader;
use super::selection::{Need, Selected, Selection};
use super::table::Source;
use super::{Element, Request, Table, TableReader};
use crate::{Error, Result};
use records::{Record, Records, line_breaks};
use rows::{EmptyRows, Rows};

/// Enough text to be worth handing to another thread, and little enough to stay in its cache.
const BYTES_PER_BATCH: usize = 1 << 17;
const ROWS_PER_BATCH: usize = 1 << 11;

/// How the files start that are most often taken for text.
const NOT_TEXT: [(&[u8], &str); 3] = [
    (b"PK\x03\x04", "a zip file; if it is a workbook, use `Table::from_xlsx` (feature `xlsx`)"),
    (b"PAR1\x15", "Parquet; use `Table::from_parquet` (feature `parquet`)"),
    (b"\x1f\x8b", "compressed with gzip; unpack it first"),
];

pub struct Delimited {
    pub path: PathBuf,
    pub text: String,
    pub separator: Option<u8>,
    /// If the text stands for a sheet of a workbook, which one, in words.
    pub sheet: Option<String>,
}

impl TableReader {
    /// As [`Table::from_csv`], with these settings.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or a setting is not one that a file could have.
    pub fn csv(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let encoding = self.encoding.as_ref().map_or(Ok(UTF_8), |name| {
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                Error::Settings(format!(
                    "no encoding is called {name:?}; some are \"windows-1252\", \"macintosh\", \
                     \"shift_jis\" and \"utf-16le\""
                ))
            })
        })?;
        let separator = self.separator.map(|sign| match sign {
            '"' | '\r' | '\n' | '\u{80}'.. => {
                Err(Error::Settings(format!("{sign:?} cannot separate cells")))
            }
            _ => Ok(sign as u8),
        });
        let separator = separator.transpose()?;
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        if let Some((_, what)) = NOT_TEXT.iter().find(|(start, _)| bytes.starts_with(start)) {
            let problem = format!("this is not text, but {what}");
            return Err(Error::File { path: path.into(), line: 1, problem });
        }
        // Bytes that cannot be decoded do no harm in a column that is not read.
        let text = encoding.decode(&bytes).0.into_owned();
        Table::new(Delimited { path: path.into(), text, separator, sheet: None }, self)
    }
}

impl Source for Delimited {
    fn headers(&self) -> Vec<String> {
        header::find(&self.text, self.separator, &[]).map_or(Vec::new(), |(row, _)| names(&row))
    }

    fn select(&self, requests: &[Request], need: Need, options: &TableReader) -> Result<Selected> {
        let start = || {
            header::find(&self.text, self.separator, requests)
                .ok_or_else(|| self.error(1, "the file is empty".into()))
        };
        let (header, records) = start()?;
        let (headers, separator) = (names(&header), records.separator);
        let mut selection = Selection::new(requests, &headers, need, options)
            .map_err(|error| self.error(self.line_of(&header), error.to_string()))?;
        let empty_rows = empty_rows(selection.found(), &headers);
        let rows = |start| Rows::new(&self.text, start, self.sheet.is_some(), empty_rows);
        // Finding a row's line takes a second pass, which only an error pays for.
        let with_line = |error: Error| {
            let (Some(at), Ok(start)) = (row_of(&error), start()) else { return error };
            let (mut rows, mut row) = (rows(start), Record::default());
            (0..=at).for_each(|_| drop(rows.advance(&mut row)));
            let error = self.error(rows.line(), error.to_string());
            // A row of totals mostly leaves some cells empty, and that is not its real fault.
            let is_last = rows.advance(&mut Record::default()) == Ok(false);
            self.refuse_totals(&row, separator, &[]).err().filter(|_| is_last).unwrap_or(error)
        };
        let (count, last) =
            self.feed(rows((header, records)), &mut selection.readers).map_err(with_line)?;
        if let Some(last) = last {
            self.refuse_totals(&last, separator, selection.found())?;
        }
        // Semicolons go with decimal commas, so there a point may well stand between thousands.
        selection.finish(count, separator != b';' || headers.len() == 1).map_err(with_line)
    }
}

impl Delimited {
    /// Splits one batch of rows while the columns of the one before are typed. Gives how many rows
    /// there were, and the last.
    fn feed<'t>(
        &self,
        mut rows: Rows<'t>,
        readers: &mut [ColumnReader],
    ) -> Result<(usize, Option<Record<'t>>)> {
        let (mut ready, mut filling) = (Vec::new(), Vec::new());
        let (mut count, mut last) = (0, None);
        let mut split = fill(&mut ready, &mut rows);
        rayon::scope(|_| {
            loop {
                let type_column = |reader: &mut ColumnReader| {
                    let at = reader.position;
                    let push = |row: &Record| reader.push_text(row.cell(at), || row.is_quoted(at));
                    ready.iter().try_for_each(push).err()
                };
                let (next, refused) = rayon::join(
                    || split.clone().and_then(|()| fill(&mut filling, &mut rows)),
                    || readers.par_iter_mut().filter_map(type_column).min_by_key(row_of),
                );
                refused.map_or(Ok(()), Err)?;
                split.map_err(|problem| self.error(rows.line(), problem))?;
                let Some(row) = ready.last() else { return Ok((count, last)) };
                (count, last, split) = (count + ready.len(), Some(row.clone()), next);
                std::mem::swap(&mut ready, &mut filling);
            }
        })
    }

    fn refuse_totals(&self, last: &Record, separator: u8, read: &[ColumnReader]) -> Result<()> {
        let numeric = read.iter().filter(|column| column.request.element != Element::Text);
        let earlier = Records::new(&self.text[..last.offset], separator);
        if !totals::ends_in_totals(last, earlier, numeric.map(|column| &column.values[..])) {
            return Ok(());
        }
        let problem = "this last row looks like totals of the others, not an observation; delete \
                       it, or if it is one, move it up";
        Err(self.error(self.line_of(last), problem.into()))
    }

    fn line_of(&self, record: &Record) -> usize {
        1 + line_breaks(&self.text.as_bytes()[..record.offset])
    }

    fn error(&self, line: usize, problem: String) -> Error {
        let sheet = self.sheet.iter().map(|sheet| format!(" ({sheet})"));
        Error::File { path: self.path.clone(), line, problem: problem + &String::from_iter(sheet) }
    }
}

fn names(header: &Record) -> Vec<String> {
    header.cells().map(String::from).collect()
}

fn row_of(error: &Error) -> Option<usize> {
    if let Error::Data { row, .. } = error { *row } else { None }
}

fn empty_rows(read: &[ColumnReader], headers: &[String]) -> EmptyRows {
    let may_be_empty = |at: usize| {
        let mut readers = read.iter().filter(|column| column.position == at).peekable();
        headers[at].is_empty()
            || (readers.peek().is_some() && readers.all(|column| column.request.incomplete))
    };
    if !read.iter().any(|column| column.request.needs_every_row) {
        EmptyRows::Skip
    } else if (0..headers.len()).all(may_be_empty) {
        EmptyRows::Keep
    } else {
        EmptyRows::Refuse
    }
}

/// Puts the next rows in the batch, up to any that is refused, and reuses its memory.
fn fill<'t>(batch: &mut Vec<Record<'t>>, rows: &mut Rows<'t>) -> Result<(), String> {
    let (mut filled, mut bytes, mut outcome) = (0, 0, Ok(true));
    while filled < ROWS_PER_BATCH && bytes < BYTES_PER_BATCH {
        if filled == batch.len() {
            batch.push(Record::default());
        }
        outcome = rows.advance(&mut batch[filled]);
        if outcome != Ok(true) {
            break;
        }
        bytes += batch[filled].raw.len();
        filled += 1;
    }
    batch.truncate(filled);
    outcome.map(drop)
}
