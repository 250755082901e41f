//! Which of the records under a header are rows of data, and whether they fit it.

use super::records::{Record, Records, is_break, line_breaks};
use crate::data::column::quoted;

const EMPTY_ROW: &str = "this row is empty, and the model depends on the order of the rows or on \
                         which cells are missing; delete the row, or if it is an observation, fill \
                         it in, with NA for what is missing";

/// What to do with a record whose cells are all empty.
#[derive(Clone, Copy, PartialEq)]
pub enum EmptyRows {
    Skip,
    /// The model needs every row, and it may be one in which every cell is missing.
    Keep,
    /// The model needs every row, and it cannot be read as one.
    Refuse,
}

pub struct Rows<'t> {
    text: &'t [u8],
    records: Records<'t>,
    header_width: usize,
    header_width_in_use: usize,
    first_width: Option<usize>,
    /// A sheet's cells cannot slip out of their columns.
    is_sheet: bool,
    empty_rows: EmptyRows,
    /// From this byte on, every record is empty.
    end: usize,
    /// The record last read.
    next: Record<'t>,
    /// How many rows it has yet to give: any empty lines above it, and then itself.
    owed: usize,
}

impl<'t> Rows<'t> {
    pub fn new(
        text: &'t str,
        (header, records): (Record<'t>, Records<'t>),
        is_sheet: bool,
        empty_rows: EmptyRows,
    ) -> Self {
        let is_blank = |sign: char| {
            sign.is_whitespace() || sign == '"' || sign == char::from(records.separator)
        };
        Self {
            end: text.trim_end_matches(is_blank).len(),
            text: text.as_bytes(),
            records,
            header_width: header.width(),
            header_width_in_use: header.width_in_use(),
            first_width: None,
            is_sheet,
            empty_rows,
            next: header,
            owed: 0,
        }
    }

    /// Gives the next row, if there is one.
    pub fn advance(&mut self, row: &mut Record<'t>) -> Result<bool, String> {
        while self.owed == 0 {
            if !self.records.advance(&mut self.next) {
                return Ok(false);
            }
            self.owed = self.rows_in_next()?;
        }
        self.owed -= 1;
        (row.raw, row.offset) = (self.next.raw, self.next.offset);
        if self.owed == 0 {
            std::mem::swap(row, &mut self.next);
        } else {
            row.clear();
        }
        Ok(true)
    }

    /// Of the row last given or refused, counted from 1.
    pub fn line(&self) -> usize {
        1 + line_breaks(&self.text[..self.next.offset]) - self.owed
    }

    fn rows_in_next(&mut self) -> Result<usize, String> {
        let is_empty = self.next.width_in_use() == 0;
        let is_at_end = self.next.offset >= self.end;
        // With no other cell to hold its place, a missing cell is an empty line.
        if self.header_width == 1 || (self.header_width_in_use == 1 && !is_at_end) {
            return if is_empty { Ok(()) } else { self.check_shape() }
                .map(|()| 1 + self.lines_skipped());
        }
        if self.empty_rows == EmptyRows::Keep && !is_at_end {
            self.owed = self.lines_skipped();
            if self.owed > 0 || (is_empty && self.next.width() == 1) {
                return Err(EMPTY_ROW.into());
            }
        }
        match (self.empty_rows, is_at_end) {
            _ if !is_empty => self.check_shape().map(|()| 1),
            _ if self.next.width() == 1 => Ok(0),
            (EmptyRows::Keep, false) => Ok(1),
            (EmptyRows::Skip, _) | (EmptyRows::Refuse, true) => Ok(0),
            _ => Err(EMPTY_ROW.into()),
        }
    }

    /// How many empty lines are just above the record last read.
    fn lines_skipped(&self) -> usize {
        let above = &self.text[..self.next.offset];
        let breaks = above.iter().rev().take_while(is_break).count();
        line_breaks(&above[above.len() - breaks..]).saturating_sub(1)
    }

    /// Rows may end in empty cells that the header lacks, or the reverse, but all in the same way:
    /// otherwise a stray separator could shift cells into the wrong columns unseen.
    fn check_shape(&mut self) -> Result<(), String> {
        let (row, width) = (&self.next, self.next.width());
        if self.is_sheet {
            return Ok(());
        }
        if row.swallows_rows(self.records.separator) {
            return Err(
                "a quoted cell starts in this row and runs on over what look like further \
                        rows; close its quotes, or remove the opening one"
                    .into(),
            );
        }
        let fits = self.header_width_in_use <= width && row.width_in_use() <= self.header_width;
        let (other, expected) = match *self.first_width.get_or_insert(width) {
            _ if !fits => ("header", self.header_width),
            first if first != width => ("first row", first),
            _ => return Ok(()),
        };
        let hint = if width > expected && self.records.separator == b',' {
            "a cell that holds a comma, as a decimal comma does, must be quoted"
        } else {
            "every row needs a cell for each column, and notes cannot follow the table"
        };
        let text = quoted(String::from_utf8_lossy(row.raw).trim_end());
        Err(format!("the row {text} has {width} cell(s) and the {other} has {expected}; {hint}"))
    }
}
