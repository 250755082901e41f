//! Notices a spreadsheet's last row of totals, which would otherwise be read as an observation.

use super::records::{Record, Records};
use crate::data::column::is_any;

const LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "overall"];
/// In fewer rows or columns, small counts can add up by chance.
const MIN_ROWS: usize = 5;
const MIN_COLUMNS: usize = 2;

/// `earlier` are the records before the last, and `values` the numeric columns that were read.
pub fn ends_in_totals<'v>(
    last: &Record,
    mut earlier: Records,
    values: impl Iterator<Item = &'v [f64]>,
) -> bool {
    let mut labelled = Vec::from_iter(
        (0..last.width()).filter(|&at| is_any(last.cell(at).trim_end_matches(':'), &LABELS)),
    );
    // A word that earlier rows have too is a category.
    let mut row = Record::default();
    while !labelled.is_empty() && earlier.advance(&mut row) {
        labelled.retain(|&at| row.cell(at) != last.cell(at));
    }
    !labelled.is_empty() || values.filter(|column| last_is_sum(column)).count() >= MIN_COLUMNS
}

fn last_is_sum(column: &[f64]) -> bool {
    let Some((last, rest)) = column.split_last() else { return false };
    let terms = rest.iter().filter(|value| !value.is_nan());
    terms.clone().filter(|&&value| value != 0.0).nth(MIN_ROWS - 1).is_some()
        && (terms.sum::<f64>() - last).abs() < 1e-9 * last.abs()
}
