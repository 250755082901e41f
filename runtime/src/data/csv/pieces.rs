//! Gives the rows of a text to the readers of its columns, on several threads if it is long.

use rayon::prelude::*;
use std::ops::Range;

use super::rows::{Layout, Rows};
use crate::data::column::ColumnReader;

const MIN_BYTES_PER_THREAD: usize = 1 << 16;

/// What was read from a stretch of the text.
pub struct Piece<'a> {
    pub readers: Vec<ColumnReader<'a>>,
    pub rows: usize,
    /// Where the last row starts.
    pub last: Option<usize>,
    width: Option<usize>,
}

pub struct Refusal {
    pub row: usize,
    pub problem: String,
}

/// The result does not depend on the number of threads: whatever goes wrong in a piece, or between
/// two, the whole is read again in order.
pub fn read<'a>(layout: &Layout, readers: &[ColumnReader<'a>]) -> Result<Piece<'a>, Refusal> {
    in_parallel(layout, readers).map_or_else(|| in_order(layout.all_rows(), readers), Ok)
}

fn in_order<'a>(mut rows: Rows, readers: &[ColumnReader<'a>]) -> Result<Piece<'a>, Refusal> {
    let (mut readers, mut count, mut last) = (readers.to_vec(), 0, None);
    while let Some(row) = rows.advance().map_err(|problem| Refusal { row: count, problem })? {
        for reader in &mut readers {
            let at = reader.position;
            let pushed = reader.push_text(row.cell(at), || row.is_quoted(at));
            pushed.map_err(|error| Refusal { row: count, problem: error.to_string() })?;
        }
        (count, last) = (count + 1, Some(row.offset));
    }
    Ok(Piece { readers, rows: count, last, width: rows.first_width })
}

fn in_parallel<'a>(layout: &Layout, readers: &[ColumnReader<'a>]) -> Option<Piece<'a>> {
    let read_one = |bytes| in_order(layout.rows(bytes), readers).ok();
    let pieces: Vec<Piece> = cut(layout)?.into_par_iter().map(read_one).collect::<Option<_>>()?;
    let mut pieces = pieces.into_iter();
    let first = pieces.next()?;
    pieces.try_fold(first, |Piece { mut readers, rows, last, width }, next| {
        let pairs = readers.par_iter_mut().zip(next.readers);
        let agrees = width == next.width && pairs.all(|(reader, more)| reader.append(more));
        agrees.then_some(Piece { readers, rows: rows + next.rows, last: next.last.or(last), width })
    })
}

/// Whole lines for each thread, if there are enough for two.
fn cut(layout: &Layout) -> Option<Vec<Range<usize>>> {
    let (text, start) = (layout.text.as_bytes(), layout.start);
    let most = Some((text.len() - start) / MIN_BYTES_PER_THREAD).filter(|&most| most > 1)?;
    let count = Some(most.min(rayon::current_num_threads())).filter(|&count| count > 1)?;
    let mut cuts = vec![start];
    for piece in 1..count {
        let from = start + (text.len() - start) / count * piece;
        cuts.push(from + text[from..].iter().position(|&byte| byte == b'\n')?);
    }
    cuts.push(text.len());
    Some(cuts.windows(2).map(|ends| ends[0]..text.len().min(ends[1] + 1)).collect())
}
