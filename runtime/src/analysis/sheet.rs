//! A table's cells, before they take any format, and the table as aligned text.

use std::fmt;
use unicode_width::UnicodeWidthStr;

use crate::error::shown;

/// How much of a table is wanted.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// What fits on a screen.
    Brief,
    /// Every row.
    Full,
    /// Every row, with one fact in each cell, for other programs.
    Data,
}

#[doc(hidden)]
#[derive(Default)]
pub struct Sheet {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// What a brief table leaves out, each with the row that it follows.
    pub omissions: Vec<(usize, String)>,
    /// Paragraphs that follow the table.
    pub notes: Vec<String>,
}

#[doc(hidden)]
pub enum Cell {
    Text(String),
    /// A number, and how people are shown it.
    Figure(f64, String),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// NaN shows as a dash.
    pub fn fixed(value: f64, decimals: usize) -> Self {
        Self::Figure(value, if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") })
    }

    /// See [`to_resolution`].
    pub fn resolved(value: f64, spread: f64) -> Self {
        Self::Figure(value, to_resolution(value, spread))
    }

    pub fn shown(&self) -> &str {
        let (Self::Text(text) | Self::Figure(_, text)) = self;
        text
    }
}

impl Sheet {
    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let header = header.iter().map(|&title| title.into()).collect();
        Self { header, rows: rows.into_iter().collect(), ..Self::default() }
    }

    pub fn holds_figures(&self, column: usize) -> bool {
        matches!(self.rows.first().map(|row| &row[column]), Some(Cell::Figure(..)))
    }

    pub fn omitted_after(&self, row: usize) -> Option<&str> {
        self.omissions.iter().find(|omission| omission.0 == row).map(|omission| &*omission.1)
    }

    /// The header and then each row, as these functions write text and figures, padded so that
    /// the columns line up.
    pub fn aligned(
        &self,
        text: impl Fn(&str) -> String,
        figure: impl Fn(&str) -> String,
    ) -> Vec<Vec<String>> {
        let written = |cell: &Cell| match cell {
            Cell::Text(own) => text(&one_line(own)),
            Cell::Figure(_, own) => figure(own),
        };
        let mut lines = vec![Vec::from_iter(self.header.iter().map(|own| text(&one_line(own))))];
        lines.extend(self.rows.iter().map(|row| row.iter().map(written).collect()));
        for column in 0..self.header.len() {
            let width = lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
            for cell in lines.iter_mut().map(|line| &mut line[column]) {
                let padding = " ".repeat(width - cell.width());
                cell.insert_str(if self.holds_figures(column) { 0 } else { cell.len() }, &padding);
            }
        }
        lines
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.caption.is_empty() {
            writeln!(f, "{}", one_line(&self.caption))?;
        }
        let lines = self.aligned(str::to_owned, str::to_owned);
        f.write_str(lines[0].join("  ").trim_end())?;
        for (row, cells) in lines[1..].iter().enumerate() {
            write!(f, "\n{}", cells.join("  ").trim_end())?;
            if let Some(omitted) = self.omitted_after(row) {
                write!(f, "\n{omitted}; print with {{:#}} to see them")?;
            }
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n\n{note}"))
    }
}

/// Without the characters that would break a line, or that XML does not allow.
pub fn one_line(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&letter),
        " ",
    )
}

/// Rounds at the second digit of `spread`, which is about as far as a few thousand draws reach.
pub fn to_resolution(value: f64, spread: f64) -> String {
    let magnitude = |x: f64| x.abs().log10().floor();
    let last_digit = magnitude(spread) - 1.0;
    if !last_digit.is_finite() || !value.is_finite() {
        shown(value)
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
