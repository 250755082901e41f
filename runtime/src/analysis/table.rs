//! Summaries of unknowns as the rows of a table.

use super::{Cell, Detail, Sheet, SummaryRow};

pub const ESTIMATES: [&str; 4] = ["mean", "sd", "5.5%", "94.5%"];
const CHECKS: [&str; 3] = ["ess_bulk", "ess_tail", "R-hat"];
const MAX_ELEMENTS_SHOWN: usize = 20;
const MAX_LABELS_SHOWN: usize = 7;

pub fn sheet(rows: &[SummaryRow], detail: Detail) -> Sheet {
    if detail == Detail::Data {
        return for_programs(rows);
    }
    let has_labels = rows.iter().any(|row| !row.probabilities.is_empty());
    let mut sheet = Sheet::new(&[&[""][..], &ESTIMATES, &CHECKS].concat(), []);
    sheet.header.extend(has_labels.then(String::new));
    let cells = |row: &SummaryRow| {
        let labels = has_labels.then(|| Cell::Text(likeliest(row)));
        let name = Cell::Text(labelled(&row.name, row.label.as_deref()));
        Vec::from_iter([name].into_iter().chain(estimates(row)).chain(checks(row)).chain(labels))
    };
    for elements in rows.chunk_by(|a, b| variable(a) == variable(b)) {
        let most = if detail == Detail::Brief { MAX_ELEMENTS_SHOWN } else { elements.len() };
        sheet.rows.extend(elements.iter().take(most).map(cells));
        if let more @ 1.. = elements.len().saturating_sub(most) {
            let words = format!("… and {more} more of {}", variable(&elements[0]));
            sheet.omissions.push((sheet.rows.len() - 1, words));
        }
    }
    sheet
}

fn for_programs(rows: &[SummaryRow]) -> Sheet {
    let header = [&["name", "label"][..], &ESTIMATES, &CHECKS, &["mcse_mean", "probabilities"]];
    let cells = |row: &SummaryRow| {
        let shares = row.probabilities.iter().map(|(label, share)| format!("{label}: {share}"));
        let first = [Cell::text(&row.name), Cell::text(row.label.as_deref().unwrap_or_default())];
        let last = [
            Cell::resolved(row.mcse_mean, row.mcse_mean),
            Cell::Text(Vec::from_iter(shares).join(", ")),
        ];
        first.into_iter().chain(estimates(row)).chain(checks(row)).chain(last).collect()
    };
    Sheet::new(&header.concat(), rows.iter().map(cells))
}

/// An element's name, with the `#[label]` of its row.
pub fn labelled(name: &str, label: Option<&str>) -> String {
    label.map_or(name.into(), |label| format!("{name} {label}"))
}

fn variable(row: &SummaryRow) -> &str {
    row.name.split('[').next().unwrap_or_default()
}

/// The mean, the sd and the ends of the interval.
pub fn estimates(row: &SummaryRow) -> [Cell; 4] {
    // A heavy tail inflates the sd, and would round the interval away.
    let spread = Some(row.interval.1 - row.interval.0)
        .filter(|&width| width > 0.0)
        .map_or(row.sd, |width| row.sd.min(width));
    let is_text = row.mean.is_nan() && !row.probabilities.is_empty();
    [row.mean, row.sd, row.interval.0, row.interval.1]
        .map(|value| if is_text { Cell::fixed(value, 0) } else { Cell::resolved(value, spread) })
}

fn checks(row: &SummaryRow) -> [Cell; 3] {
    [Cell::fixed(row.ess_bulk, 0), Cell::fixed(row.ess_tail, 0), Cell::fixed(row.rhat, 2)]
}

/// In the labels' order, without the least likely if there are many.
fn likeliest(row: &SummaryRow) -> String {
    let mut shown = Vec::from_iter(row.probabilities.iter().enumerate());
    shown.sort_by(|(_, a), (_, b)| b.1.total_cmp(&a.1));
    let others: f64 =
        shown.drain(MAX_LABELS_SHOWN.min(shown.len())..).map(|(_, other)| other.1).sum();
    shown.sort_by_key(|&(place, _)| place);
    let each = shown.into_iter().map(|(_, (label, share))| format!("{label}: {share:.2}"));
    let others = (row.probabilities.len() > MAX_LABELS_SHOWN)
        .then(|| format!("the rest: {:.2}", others.abs()));
    Vec::from_iter(each.chain(others)).join(", ")
}
