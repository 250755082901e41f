//! The summary as aligned text.

use super::SummaryRow;

const HEADER: [&str; 8] = ["", "mean", "sd", "5.5%", "94.5%", "ess_bulk", "ess_tail", "R-hat"];
const MAX_ELEMENTS_SHOWN: usize = 20;
const MAX_LABELS_SHOWN: usize = 7;

pub fn render(rows: &[SummaryRow], in_full: bool) -> String {
    let variable = |row: &'_ SummaryRow| row.name.split('[').next().unwrap_or_default().to_owned();
    let mut lines = vec![(HEADER.map(String::from), String::new())];
    for elements in rows.chunk_by(|a, b| variable(a) == variable(b)) {
        let shown = if in_full { elements.len() } else { elements.len().min(MAX_ELEMENTS_SHOWN) };
        lines.extend(elements[..shown].iter().map(|row| (cells(row), probabilities(row))));
        if let (more @ 1.., Some((_, note))) = (elements.len() - shown, lines.last_mut()) {
            *note += &format!(
                "\n… and {more} more of {}; print with {{:#}} to see them",
                variable(&elements[0])
            );
        }
    }
    let width = |column: usize| {
        lines.iter().map(|(cells, _)| cells[column].chars().count()).max().unwrap_or(0)
    };
    let widths: [usize; HEADER.len()] = std::array::from_fn(width);
    let line = |(cells, note): &([String; HEADER.len()], String)| {
        let figures =
            cells.iter().zip(widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:<2$}{}{note}", cells[0], figures.collect::<String>(), widths[0])
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn cells(row: &SummaryRow) -> [String; HEADER.len()] {
    let defined = |value: f64, decimals: usize| {
        if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") }
    };
    // A heavy tail inflates the sd, and would round the interval away.
    let spread = Some(row.interval.1 - row.interval.0)
        .filter(|&width| width > 0.0)
        .map_or(row.sd, |width| row.sd.min(width));
    let is_text = row.mean.is_nan() && !row.probabilities.is_empty();
    let figure = |value| if is_text { "-".into() } else { to_resolution(value, spread) };
    [
        row.label
            .as_ref()
            .map_or(row.name.clone(), |label| format!("{} {label}", row.name))
            .replace(char::is_control, " "),
        figure(row.mean),
        figure(row.sd),
        figure(row.interval.0),
        figure(row.interval.1),
        defined(row.ess_bulk, 0),
        defined(row.ess_tail, 0),
        defined(row.rhat, 2),
    ]
}

/// In the labels' order, without the least likely if there are many.
fn probabilities(row: &SummaryRow) -> String {
    let mut shown = Vec::from_iter(row.probabilities.iter().enumerate());
    shown.sort_by(|(_, a), (_, b)| b.1.total_cmp(&a.1));
    let others: f64 =
        shown.drain(MAX_LABELS_SHOWN.min(shown.len())..).map(|(_, other)| other.1).sum();
    shown.sort_by_key(|&(place, _)| place);
    let each = shown.into_iter().map(|(_, (label, share))| format!("{label}: {share:.2}"));
    let others = (row.probabilities.len() > MAX_LABELS_SHOWN)
        .then(|| format!("the rest: {:.2}", others.abs()));
    let list = Vec::from_iter(each.chain(others)).join(", ").replace(char::is_control, " ");
    if list.is_empty() { list } else { format!("  {list}") }
}

/// Rounds at the second digit of `spread`, which is about as far as a few thousand draws reach.
pub fn to_resolution(value: f64, spread: f64) -> String {
    let magnitude = |x: f64| x.abs().log10().floor();
    let last_digit = magnitude(spread) - 1.0;
    if !last_digit.is_finite() || !value.is_finite() {
        crate::error::shown(value)
    } else if last_digit >= -8.0 && value.abs() < 1e12 {
        format!("{value:.*}", (-last_digit).max(0.0) as usize)
    } else {
        format!("{value:.*e}", (magnitude(value) - last_digit).clamp(0.0, 16.0) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::to_resolution;

    #[test]
    fn figures_keep_two_digits_of_their_spread_at_any_scale() {
        assert_eq!(to_resolution(1.50506, 0.67), "1.51");
        assert_eq!(to_resolution(1e9 + 0.123, 0.8), "1000000000.12");
        assert_eq!(to_resolution(52_341.7, 2500.0), "52342");
        assert_eq!(to_resolution(3.21987e-12, 4e-14), "3.220e-12");
        assert_eq!(to_resolution(1.0, 0.0), "1");
    }
}
