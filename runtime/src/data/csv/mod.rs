//! Reads columns from delimited text as people save it, and refuses to guess where it is ambiguous.

mod cell;
mod header;
mod others;
mod records;
mod totals;

use std::path::Path;
use unicode_normalization::UnicodeNormalization;

use super::{Cells, Element, Interner, Request};
use crate::error::Location;
use crate::{Error, Result};
use cell::CellReader;
use header::Header;
pub use others::Other;
use others::Unasked;
use records::Records;

/// What is wrong, and the byte of the text at which its record starts.
struct Fault {
    offset: usize,
    problem: String,
}

/// The cells of each column asked for, with NaN where one is missing.
pub fn read(path: &Path, columns: &[Request]) -> Result<Vec<Cells>> {
    read_also(path, columns, None)
}

/// Also gives the text of the columns that were not asked for.
pub fn read_all(path: &Path, columns: &[Request]) -> Result<(Vec<Cells>, Vec<Other>)> {
    let mut others = Vec::new();
    Ok((read_also(path, columns, Some(&mut others))?, others))
}

fn read_also(
    path: &Path,
    columns: &[Request],
    others: Option<&mut Vec<Other>>,
) -> Result<Vec<Cells>> {
    let bytes = std::fs::read(path).map_err(Error::io(path))?;
    // Bytes that are not UTF-8 do no harm in a column that is not read, and fail in one that is.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    parse(&text, columns, others).map_err(|Fault { offset, problem }| Error::File {
        path: path.into(),
        line: 1 + records::line_breaks(&text.as_bytes()[..offset]),
        problem,
    })
}

fn parse(
    text: &str,
    columns: &[Request],
    others: Option<&mut Vec<Other>>,
) -> Result<Vec<Cells>, Fault> {
    let mut values = vec![Vec::new(); columns.len()];
    let mut labels: Vec<Interner> = columns.iter().map(|_| Interner::default()).collect();
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let (header, mut records) = Header::find(text, columns)?;
    let mut cells = CellReader::new(records.separator());
    let mut unasked = Unasked::new(&records, &header, others.is_some());
    let (mut width, mut last_row) = (None, None);
    while records.advance() {
        let offset = records.offset();
        let mut push = |at: usize, text: &str| {
            let (column, row) = (&columns[at], values[at].len());
            let fault = |problem| Fault {
                offset,
                problem: format!("{}{problem}", Location(&[column.header], Some(row))),
            };
            let is_quoted = || records.is_quoted(header.positions[at]);
            values[at].push(cells.read(text, is_quoted, column, &mut labels[at], &fault)?);
            Ok(())
        };
        if header.width == 1 {
            // With no separator to hold its place, a missing cell is an empty line.
            for _ in 0..records.empty_lines_before() {
                (0..columns.len()).try_for_each(|at| push(at, ""))?;
            }
        } else if records.width_in_use() == 0 {
            continue;
        }
        last_row = Some(offset);
        check_shape(&records, &header, &mut width).map_err(|problem| Fault { offset, problem })?;
        for (at, &position) in header.positions.iter().enumerate() {
            push(at, records.cell(position))?;
        }
        unasked.push(&records)?;
    }
    cells.finish()?;
    if let Some(others) = others {
        *others = unasked.finish(records.separator());
    }
    let numbers = values
        .iter()
        .zip(columns)
        .filter(|(_, column)| column.element != Element::Text)
        .map(|(values, _)| &values[..]);
    if let Some(offset) =
        last_row.filter(|&at| totals::ends_in_totals(text, at, records.separator(), numbers))
    {
        let problem = "this last row looks like totals of the others, not an observation; delete \
                       it, or if it is one, move it up";
        return Err(Fault { offset, problem: problem.into() });
    }
    let each = values.into_iter().zip(labels).zip(columns).map(
        |((codes, Interner { labels, .. }), column)| match column.element {
            // A file may spell one accented letter in two ways.
            Element::Text => Cells::Text {
                labels: labels.iter().map(|label| label.nfc().collect()).collect(),
                codes,
            },
            _ => Cells::Numbers(codes),
        },
    );
    Ok(each.collect())
}

/// Rows may end in empty cells that the header lacks, or the reverse, but all in the same way:
/// otherwise a stray separator could shift cells into the wrong columns unseen.
fn check_shape(
    records: &Records,
    header: &Header,
    first_width: &mut Option<usize>,
) -> Result<(), String> {
    if records.swallows_rows() {
        return Err("a quoted cell starts in this row and runs on over what look like further \
                    rows; close its quotes, or remove the opening one"
            .into());
    }
    let width = records.width();
    let fits_header = header.width_in_use <= width && records.width_in_use() <= header.width;
    let (other, expected) = match *first_width.get_or_insert(width) {
        _ if !fits_header => ("header", header.width),
        first if first != width => ("first row", first),
        _ => return Ok(()),
    };
    let hint = if width > expected && records.separator() == b',' {
        "a cell that holds a comma, as a decimal comma does, must be quoted"
    } else {
        "every row needs a cell for each column, and notes cannot follow the table"
    };
    Err(format!("this row has {width} cell(s) and the {other} has {expected}; {hint}"))
}
