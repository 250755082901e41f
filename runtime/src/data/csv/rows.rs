//! Which of the records under a header are rows of data, and whether they fit it.

use std::ops::Range;

use super::records::{Record, Records, is_break, line_breaks};
use crate::data::column::quoted;

const EMPTY_ROW: &str = "this row is empty, and the model depends on the order of the rows or on \
                         which cells are missing; delete the row, or if it is an observation, fill \
                         it in, with NA for what is missing";

const OPEN_QUOTE: &str = "a quoted cell starts in this row and runs on over what look like further \
                          rows; close its quotes, or remove the opening one";

/// What to do with a record whose cells are all empty.
#[derive(Clone, Copy, PartialEq)]
pub enum EmptyRows {
    Skip,
    /// The model needs every row, and it may be one in which every cell is missing.
    Keep,
    /// The model needs every row, and it cannot be read as one.
    Refuse,
}

pub struct Layout<'t> {
    pub text: &'t str,
    pub separator: u8,
    /// The line break that ends the header.
    pub start: usize,
    /// From this byte on, every record is empty.
    end: usize,
    width: usize,
    width_in_use: usize,
    has_one_column: bool,
    /// A sheet's cells cannot slip out of their columns.
    is_sheet: bool,
    has_quotes: bool,
    empty_rows: EmptyRows,
}

pub struct Rows<'t> {
    layout: &'t Layout<'t>,
    records: Records<'t>,
    /// A record that starts from this byte on is not one of these.
    stop: usize,
    pub first_width: Option<usize>,
    /// The record last read.
    next: Record<'t>,
    /// How many rows it has yet to give: any empty lines above it, and then itself.
    owed: usize,
    blank: Record<'t>,
}

impl<'t> Layout<'t> {
    pub fn new(
        text: &'t str,
        (separator, header): (u8, &Record),
        is_sheet: bool,
        empty_rows: EmptyRows,
    ) -> Self {
        let is_blank =
            |sign: char| sign.is_whitespace() || sign == '"' || sign == char::from(separator);
        let has_break = header.raw.last().is_some_and(|byte| is_break(&byte));
        let named = header.cells().filter(|name| !name.is_empty()).count();
        Self {
            text,
            separator,
            start: header.offset + header.raw.len() - usize::from(has_break),
            end: text.trim_end_matches(is_blank).len(),
            width: header.width(),
            width_in_use: header.width_in_use(),
            has_one_column: header.width_in_use() == 1 || (is_sheet && named == 1),
            is_sheet,
            has_quotes: text.contains('"'),
            empty_rows,
        }
    }

    pub fn all_rows(&self) -> Rows<'_> {
        self.rows(self.start..self.text.len())
    }

    /// Those that start in these bytes, the first of which is a line break.
    pub fn rows(&self, bytes: Range<usize>) -> Rows<'_> {
        let records = Records::from_byte(self.text, self.separator, bytes.start);
        let (next, blank) = Default::default();
        Rows { layout: self, records, stop: bytes.end, first_width: None, next, owed: 0, blank }
    }
}

impl<'t> Rows<'t> {
    pub fn advance(&mut self) -> Result<Option<&Record<'t>>, String> {
        while self.owed == 0 {
            if !self.records.advance(&mut self.next) || self.next.offset >= self.stop {
                return Ok(None);
            }
            if self.next.offset + self.next.raw.len() > self.stop {
                return Err("the text was cut inside a quoted cell".into());
            }
            self.owed = self.rows_in_next()?;
        }
        self.owed -= 1;
        Ok(Some(if self.owed == 0 { &self.next } else { &self.blank }))
    }

    /// Of the row last given or refused, counted from 1.
    pub fn line(&self) -> usize {
        1 + line_breaks(self.above()) - self.owed
    }

    fn above(&self) -> &[u8] {
        &self.layout.text.as_bytes()[..self.next.offset]
    }

    fn rows_in_next(&mut self) -> Result<usize, String> {
        let is_empty = self.next.width_in_use() == 0;
        let is_at_end = self.next.offset >= self.layout.end;
        // With no other cell to hold its place, a missing cell is an empty line.
        if self.layout.width == 1 || (self.layout.has_one_column && !is_at_end) {
            if !is_empty {
                self.check_shape()?;
            }
            return Ok(1 + self.lines_skipped());
        }
        if self.layout.empty_rows != EmptyRows::Skip && !is_at_end {
            self.owed = self.lines_skipped();
            if self.owed > 0 || (is_empty && self.next.width() == 1) {
                return Err(EMPTY_ROW.into());
            }
        }
        match (self.layout.empty_rows, is_at_end) {
            _ if !is_empty => self.check_shape().map(|()| 1),
            _ if self.next.width() == 1 => Ok(0),
            (EmptyRows::Keep, false) => Ok(1),
            (EmptyRows::Skip, _) | (EmptyRows::Refuse, true) => Ok(0),
            _ => Err(EMPTY_ROW.into()),
        }
    }

    /// How many empty lines are just above the record last read.
    fn lines_skipped(&self) -> usize {
        let above = self.above();
        let breaks = above.iter().rev().take_while(is_break).count();
        line_breaks(&above[above.len() - breaks..]).saturating_sub(1)
    }

    /// Rows may end in empty cells that the header lacks, or the reverse, but all in the same way:
    /// otherwise a stray separator could shift cells into the wrong columns unseen.
    fn check_shape(&mut self) -> Result<(), String> {
        let (row, width) = (&self.next, self.next.width());
        if self.layout.is_sheet {
            return Ok(());
        }
        if self.layout.has_quotes && row.swallows_rows(self.layout.separator) {
            return Err(OPEN_QUOTE.into());
        }
        let fits = self.layout.width_in_use <= width && row.width_in_use() <= self.layout.width;
        let (other, expected) = match *self.first_width.get_or_insert(width) {
            _ if !fits => ("header", self.layout.width),
            first if first != width => ("first row", first),
            _ => return Ok(()),
        };
        let hint = if !fits && width == expected + 1 && row.raw.starts_with(b"\"1\"") {
            "if the rows start with their names, write the file from R with `row.names = FALSE`"
        } else if width > expected && self.layout.separator == b',' {
            "a cell that holds a comma, as a decimal comma does, must be quoted"
        } else {
            "every row needs a cell for each column, and notes cannot follow the table"
        };
        let text = quoted(String::from_utf8_lossy(row.raw).trim_end());
        Err(format!("the row {text} has {width} cell(s) and the {other} has {expected}; {hint}"))
    }
}
