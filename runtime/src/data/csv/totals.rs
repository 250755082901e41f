//! Notices a spreadsheet's last row of totals, which would otherwise be read as an observation.

use super::Records;

const LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "overall"];
/// In fewer rows or columns, small counts can add up by chance.
const MIN_ROWS: usize = 5;
const MIN_COLUMNS: usize = 2;

/// `last` is where the last row starts in `text`, and `values` are the columns that were read.
pub fn ends_in_totals<'v>(
    text: &str,
    last: usize,
    separator: u8,
    values: impl Iterator<Item = &'v [f64]>,
) -> bool {
    let is_label = |cell: &str| {
        LABELS.iter().any(|label| label.eq_ignore_ascii_case(cell.trim_end_matches(':')))
    };
    let mut row = Records::new(&text[last..], separator);
    row.advance();
    // A word that earlier rows have too is a category.
    let is_new = |&at: &usize| {
        let mut earlier = Records::new(&text[..last], separator);
        let mut repeats =
            || earlier.advance().then(|| at < earlier.width() && earlier.cell(at) == row.cell(at));
        !std::iter::from_fn(&mut repeats).any(|repeated| repeated)
    };
    let labelled = (0..row.width()).filter(|&at| is_label(row.cell(at))).any(|at| is_new(&at));
    labelled || values.filter(|column| last_is_sum(column)).count() >= MIN_COLUMNS
}

fn last_is_sum(column: &[f64]) -> bool {
    let Some((last, rest)) = column.split_last() else { return false };
    let terms = rest.iter().filter(|value| value.abs() > 0.0);
    terms.clone().count() >= MIN_ROWS && (terms.sum::<f64>() - last).abs() < 1e-9 * last.abs()
}
