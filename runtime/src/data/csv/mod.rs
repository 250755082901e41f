//! Reads columns from delimited text as people save it, and refuses to guess where it is ambiguous.

mod header;
mod pieces;
mod records;
mod rows;
mod totals;

use encoding_rs::{Encoding, UTF_8};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::column::ColumnReader;
use super::selection::{Need, Selected, Selection};
use super::table::Source;
use super::{Element, Request, Table, TableReader};
use crate::{Error, Result};
use pieces::Refusal;
use records::{Record, Records, line_breaks};
use rows::{EmptyRows, Layout};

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
        let text = match encoding.decode(&bytes).0 {
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes).expect("it is its own decoding")
            }
            text => text.into_owned(),
        };
        Table::new(Delimited { path: path.into(), text, separator, sheet: None }, self)
    }
}

impl Source for Delimited {
    fn headers(&self) -> Vec<String> {
        header::find(&self.text, self.separator, &[]).map_or(Vec::new(), |(_, row)| names(&row))
    }

    fn select(&self, requests: &[Request], need: Need, options: &TableReader) -> Result<Selected> {
        let (separator, header) = header::find(&self.text, self.separator, requests)
            .ok_or_else(|| self.error(1, "the file is empty".into()))?;
        let headers = names(&header);
        let mut selection = Selection::new(requests, &headers, need, options)
            .map_err(|error| self.error(self.line_of(&header), error.to_string()))?;
        let empty_rows = empty_rows(selection.found(), &headers);
        let layout =
            Layout::new(&self.text, (separator, &header), self.sheet.is_some(), empty_rows);
        let read = pieces::read(&layout, &selection.readers)
            .map_err(|refusal| self.place(refusal, &layout))?;
        selection.readers = read.readers;
        if let Some(last) = read.last {
            self.refuse_totals(last, separator, selection.found())?;
        }
        // Semicolons go with decimal commas, so there a point may well stand between thousands.
        let point_is_usual = separator != b';' || headers.len() == 1;
        selection.finish(read.rows, point_is_usual).map_err(|error| match error {
            Error::Data { row: Some(row), .. } => {
                self.place(Refusal { row, problem: error.to_string() }, &layout)
            }
            _ => error,
        })
    }
}

impl Delimited {
    /// Finding a row's line takes another pass, which only an error pays for.
    fn place(&self, Refusal { row, problem }: Refusal, layout: &Layout) -> Error {
        let mut rows = layout.all_rows();
        let offset = (0..=row).fold(None, |_, _| Some(rows.advance().ok()??.offset));
        let error = self.error(rows.line(), problem);
        // A row of totals mostly leaves some cells empty, and that is not its real fault.
        let last = offset.filter(|_| matches!(rows.advance(), Ok(None)));
        last.and_then(|last| self.refuse_totals(last, layout.separator, &[]).err()).unwrap_or(error)
    }

    /// `last` is where the last row starts.
    fn refuse_totals(&self, last: usize, separator: u8, read: &[ColumnReader]) -> Result<()> {
        let numeric = read.iter().filter(|column| column.request.element != Element::Text);
        let earlier = Records::new(&self.text[..last], separator);
        let last = Records::from_byte(&self.text, separator, last).next().unwrap_or_default();
        if !totals::ends_in_totals(&last, earlier, numeric.map(|column| &column.values[..])) {
            return Ok(());
        }
        let problem = "this last row looks like totals of the others, not an observation; delete \
                       it, or if it is one, move it up";
        Err(self.error(self.line_of(&last), problem.into()))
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
