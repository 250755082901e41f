//! The text of a cell as a number.

use super::{Fault, Request};
use crate::data::{Element, Interner};

pub const MISSING: [&str; 7] = ["", "NA", "N/A", "#N/A", "NaN", "null", "."];
const TRUE: [&str; 4] = ["true", "t", "yes", "y"];
const FALSE: [&str; 4] = ["false", "f", "no", "n"];
const MAX_TEXT_SHOWN: usize = 40;

/// Reads cells, and remembers what they say about the file's decimal mark.
pub struct CellReader {
    point: Mark,
    comma: Mark,
    /// Semicolons go with decimal commas, so there a point may well group thousands.
    point_is_default: bool,
}

#[derive(Default)]
struct Mark {
    /// The first cell in which it can only be the decimal mark.
    certain: Option<Fault>,
    /// The first cell, such as `1,234`, in which it might group thousands.
    doubtful: Option<Fault>,
}

pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(MAX_TEXT_SHOWN).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A number with a decimal point and an ordinary minus sign.
pub fn plainly(number: &str) -> String {
    number.replacen(',', ".", 1).replace('\u{2212}', "-")
}

impl CellReader {
    pub fn new(separator: u8) -> Self {
        Self { point: Mark::default(), comma: Mark::default(), point_is_default: separator != b';' }
    }

    /// NaN if the cell is missing. `labels` are those met so far in its column.
    pub fn read(
        &mut self,
        text: &str,
        is_quoted: impl Fn() -> bool,
        column: &Request,
        labels: &mut Interner,
        fault: &impl Fn(String) -> Fault,
    ) -> Result<f64, Fault> {
        if column.element == Element::Text || column.true_if.is_some() {
            return label(text, is_quoted, column, labels)
                .map_err(|problem| fault(format!("{} {problem}", quoted(text))));
        }
        let number = self.number(text, fault).filter(|number| number.is_finite());
        let problem = match (number, column.element) {
            (Some(number), Element::Real) => return Ok(number),
            (Some(count), Element::Count) if f64::from(count as u32) == count => return Ok(count),
            (Some(flag @ (0.0 | 1.0)), Element::Flag) => return Ok(flag),
            (_, Element::Flag) if is_any(text, &TRUE) => return Ok(1.0),
            (_, Element::Flag) if is_any(text, &FALSE) => return Ok(0.0),
            _ if is_any(text, &MISSING) && column.incomplete => return Ok(f64::NAN),
            _ if is_any(text, &MISSING) => unwanted_gap(column),
            (_, Element::Real) => "is not a finite number".into(),
            (_, Element::Count) => format!("is not a whole number from 0 to {}", u32::MAX),
            _ => "is not true or false, yes or no, or 1 or 0".into(),
        };
        Err(fault(format!("{} {problem}", quoted(text))))
    }

    pub fn number(&mut self, text: &str, fault: &impl Fn(String) -> Fault) -> Option<f64> {
        let number = text.parse().or_else(|_| plainly(text).parse());
        let number = number.ok()?;
        if let Some(at) = text.bytes().position(|byte| matches!(byte, b'.' | b',')) {
            let mark = if text.as_bytes()[at] == b'.' { &mut self.point } else { &mut self.comma };
            let first = if might_group_thousands(text, at) {
                &mut mark.doubtful
            } else {
                &mut mark.certain
            };
            first.get_or_insert_with(|| fault(quoted(text)));
        }
        Some(number)
    }

    /// Fails unless every mark that was taken for a decimal mark is one.
    pub fn finish(self) -> Result<(), Fault> {
        const MIXED: &str = "has one decimal mark, and other cells have the other; use one throughout, without marks between thousands";
        const UNSETTLED: &str = "could have a decimal mark or a mark between thousands, and no other cell settles which; save the file with commas between cells, decimal points, and no marks between thousands";
        let Self { point, comma, point_is_default } = self;
        let (fault, why) = match (point.certain.is_some(), comma.certain.is_some()) {
            (true, _) => (comma.certain.or(comma.doubtful), MIXED),
            (false, true) => (point.doubtful, MIXED),
            (false, false) => {
                (comma.doubtful.or(point.doubtful.filter(|_| !point_is_default)), UNSETTLED)
            }
        };
        fault.map_or(Ok(()), |fault| {
            Err(Fault { problem: format!("{} {why}", fault.problem), ..fault })
        })
    }
}

fn unwanted_gap(column: &Request) -> String {
    format!("is a missing cell, but {}", column.element.how_to_say_missing())
}

/// A label's code, or for a column of two codes whether it is the one for true.
fn label(
    text: &str,
    is_quoted: impl Fn() -> bool,
    column: &Request,
    labels: &mut Interner,
) -> Result<f64, String> {
    let true_if = column.true_if;
    if text.is_empty() || (true_if.is_some() && is_any(text, &MISSING)) {
        return if column.incomplete { Ok(f64::NAN) } else { Err(unwanted_gap(column)) };
    }
    // Case counts here, since Na and Nan are names.
    if MISSING.contains(&text) && !column.names_rows {
        match (column.incomplete, column.categories.contains(&text)) {
            // R quotes a label, and leaves a missing cell bare.
            (true, _) if is_quoted() => {}
            (true, is_listed) if text == "NA" || !is_listed => return Ok(f64::NAN),
            (false, false) => {
                let how = column.element.how_to_say_missing();
                return Err(format!(
                    "looks like a missing cell, but {how}; if it is a label, list the column's labels in `#[categories(..)]`"
                ));
            }
            (_, _) => {}
        }
    }
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err("is not UTF-8; save the file in that encoding".into());
    }
    let Some(true_if) = true_if else { return Ok(labels.code(text)) };
    // A program that holds codes as numbers may write 2 as 2.0.
    let plain = |code: &str| code.parse::<f64>().map_or(code.into(), |number| number.to_string());
    match [true_if, text].map(|code| labels.code(&plain(code))) {
        [_, code @ ..2.0] => Ok(1.0 - code),
        _ => Err(format!(
            "is a third value, beside {} for true and {} for false",
            quoted(true_if),
            quoted(&labels.labels[1])
        )),
    }
}

fn might_group_thousands(text: &str, mark: usize) -> bool {
    let (before, after) = (&text[..mark], &text[mark + 1..]);
    let digits = before.trim_start_matches(|sign: char| !sign.is_ascii_digit());
    after.len() == 3
        && after.bytes().all(|byte| byte.is_ascii_digit())
        && (1..=3).contains(&digits.len())
        && !digits.starts_with('0')
}
