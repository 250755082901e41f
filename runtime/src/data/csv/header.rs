//! Finds the separator and the header: together, they are what names the most columns that we want.

use super::cell::quoted;
use super::{Fault, Records, Request};
use crate::error::listed;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many records of title or notes may come first.
const MAX_PREAMBLE: usize = 100;
const MAX_NAMES_SHOWN: usize = 30;

pub struct Header {
    /// Of each column asked for.
    pub positions: Vec<usize>,
    pub width: usize,
    pub width_in_use: usize,
}

impl Header {
    /// Also gives the records that follow it.
    pub fn find<'t>(text: &'t str, columns: &[Request]) -> Result<(Self, Records<'t>), Fault> {
        let wanted: Vec<String> = columns.iter().map(|column| loosely(column.header)).collect();
        let mut best: Option<((usize, usize), u8, usize)> = None;
        for separator in SEPARATORS {
            let mut records = Records::new(text, separator);
            for skipped in 0..=MAX_PREAMBLE {
                if !records.advance() {
                    break;
                }
                let names: Vec<String> =
                    (0..records.width()).map(|at| loosely(records.cell(at))).collect();
                let score = (
                    wanted.iter().filter(|name| names.contains(name)).count(),
                    records.width_in_use(),
                );
                if best.is_none_or(|(highest, ..)| score > highest) {
                    best = Some((score, separator, skipped));
                }
                if score.0 == wanted.len() {
                    break;
                }
            }
        }
        let Some((_, separator, skipped)) = best else {
            return Err(Fault { offset: 0, problem: "the file is empty".into() });
        };
        let mut records = Records::new(text, separator);
        for _ in 0..=skipped {
            records.advance();
        }
        let names: Vec<&str> = (0..records.width()).map(|at| records.cell(at)).collect();
        let positions = positions(columns, &names)
            .map_err(|problem| Fault { offset: records.offset(), problem })?;
        Ok((
            Self { positions, width: records.width(), width_in_use: records.width_in_use() },
            records,
        ))
    }
}

/// Ignores letter case, and takes a dot, a hyphen or a space for an underscore.
fn loosely(name: &str) -> String {
    name.to_lowercase().replace(['.', '-', ' '], "_")
}

fn positions(columns: &[Request], names: &[&str]) -> Result<Vec<usize>, String> {
    let matching = |matches: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&at| matches(names[at])).collect()
    };
    let mut positions: Vec<usize> = Vec::new();
    for column in columns {
        let header = column.header;
        let mut found = matching(&|name| name == header);
        // With fields `n` and `N`, only an exact name can tell which is which.
        let is_lookalike =
            |other: &Request| other.header != header && loosely(other.header) == loosely(header);
        if found.is_empty() && !columns.iter().any(is_lookalike) {
            found = matching(&|name| loosely(name) == loosely(header));
        }
        match found[..] {
            [position] => positions.push(position),
            [] => return Err(absent(header, names)),
            [first, second, ..] => {
                return Err(format!(
                    "columns {} and {} (`{}` and `{}`) could both be `{header}`; rename one",
                    first + 1,
                    second + 1,
                    names[first],
                    names[second],
                ));
            }
        }
    }
    Ok(positions)
}

fn absent(header: &str, names: &[&str]) -> String {
    format!(
        "there is no column `{header}` among {}; to read a field from a column of another name, \
         mark it `#[column = \"..\"]`",
        listed(names.iter().map(|name| quoted(name)), MAX_NAMES_SHOWN)
    )
}
