//! The rules by which a cell of any table becomes a cell of a field.

use super::labels::{self, KEEP_APART};
use super::number::NumberReader;
use super::options::MissingCode;
use super::{Cells, Element, Interner, Request, TableReader};
use crate::error::shown;
use crate::{Error, Result};

pub const MISSING: [&str; 7] = ["", "NA", "N/A", "#N/A", "NaN", "null", "."];
/// Stands for a formula whose value a workbook does not hold.
pub const UNCALCULATED: &str = "=\u{fffd}";
const TRUE: [&str; 4] = ["true", "t", "yes", "y"];
const FALSE: [&str; 4] = ["false", "f", "no", "n"];
const MAX_TEXT_SHOWN: usize = 40;

pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(MAX_TEXT_SHOWN).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Why the text is not what its author wrote. Decoding replaces what it cannot read, and UTF-16
/// without its mark is full of zeros.
pub fn unreadable(text: &str) -> Option<&'static str> {
    text.contains([char::REPLACEMENT_CHARACTER, '\0']).then_some(if text == UNCALCULATED {
        "is a formula that was saved without its value; open the workbook and save it again"
    } else {
        "is not text in the encoding that was assumed (UTF-8 by default); name the file's own, as \
         in `TableReader::default().encoding(\"windows-1252\")`"
    })
}

/// A program that holds codes as numbers may write 2 as 2.0.
fn plain_code(code: &str) -> String {
    code.parse::<f64>().map_or_else(|_| labels::composed(code).into(), |number| number.to_string())
}

/// Takes a column's cells in order.
#[derive(Clone)]
pub struct ColumnReader<'a> {
    pub request: Request,
    pub header: String,
    /// Among the table's columns.
    pub position: usize,
    pub numbers: NumberReader,
    /// NaN where a cell is missing, and codes if it is text.
    pub values: Vec<f64>,
    /// Under `#[true_if]`, the codes for true and then for false.
    labels: Interner,
    missing_codes: Vec<&'a MissingCode>,
    exact_labels: bool,
}

impl<'a> ColumnReader<'a> {
    pub fn new(request: Request, header: &str, position: usize, options: &'a TableReader) -> Self {
        let mut labels = Interner::default();
        if let Some(true_if) = request.true_if {
            labels.code(&plain_code(true_if));
        }
        Self {
            request,
            header: header.into(),
            position,
            numbers: NumberReader::new(options.decimal_mark),
            values: Vec::new(),
            labels,
            missing_codes: options.missing.iter().filter(|code| code.applies_to(header)).collect(),
            exact_labels: options.exact_labels,
        }
    }

    /// The text has no spaces around it.
    #[inline]
    pub fn push_text(&mut self, text: &str, is_quoted: impl Fn() -> bool) -> Result<()> {
        let value = if self.holds_labels() {
            self.label(text, is_quoted)
        } else {
            let number = self.numbers.read(text, self.values.len());
            match number.and_then(|number| self.accept(number)) {
                Some(value) => Ok(value),
                None => self.word(text, number),
            }
        };
        match value {
            Ok(value) => self.values.push(value),
            Err(problem) => return Err(self.refusal(text, &problem)),
        }
        Ok(())
    }

    /// Text from a source that has another way to say missing.
    pub fn push_quoted(&mut self, text: &str) -> Result<()> {
        self.push_text(text.trim(), || true)
    }

    pub fn push_missing(&mut self) -> Result<()> {
        self.push_quoted("")
    }

    /// A number whose every digit counts if it is a label.
    #[cfg(feature = "arrow")]
    pub fn push_exact(&mut self, digits: &str) -> Result<()> {
        match digits.parse() {
            Ok(number) if !self.holds_labels() => self.push_number(number),
            _ => self.push_quoted(digits),
        }
    }

    pub fn push_number(&mut self, number: f64) -> Result<()> {
        if number.is_nan() {
            return self.push_missing();
        } else if self.holds_labels() {
            return self.push_quoted(&number.to_string());
        }
        let value = self.accept(number).map_or_else(|| self.word(&shown(number), Some(number)), Ok);
        self.values.push(value.map_err(|problem| self.refusal(&shown(number), &problem))?);
        Ok(())
    }

    /// A cell that is already true or false has no use for `#[true_if]`.
    pub fn push_flag(&mut self, flag: bool) -> Result<()> {
        if self.request.element != Element::Flag {
            return self.push_quoted(if flag { "TRUE" } else { "FALSE" });
        }
        self.values.push(flag.into());
        Ok(())
    }

    /// Adds the cells that follow these. False if the two together have a third code.
    pub fn append(&mut self, later: Self) -> bool {
        self.numbers.append(later.numbers, self.values.len());
        let codes = Vec::from_iter(later.labels.labels.iter().map(|label| self.labels.code(label)));
        if self.request.element == Element::Text {
            self.values.extend(labels::recoded(later.values, &codes));
        } else {
            self.values.extend(later.values);
        }
        self.request.true_if.is_none() || self.labels.labels.len() <= 2
    }

    pub fn finish(self) -> Result<Cells> {
        match self.request.element {
            Element::Text => {
                labels::settle(&self.labels.labels, self.values, &self.request, self.exact_labels)
            }
            _ => Ok(Cells::Numbers(self.values)),
        }
    }

    fn holds_labels(&self) -> bool {
        self.request.element == Element::Text || self.request.true_if.is_some()
    }

    /// If it is a value of the field's type.
    #[inline]
    fn accept(&self, number: f64) -> Option<f64> {
        let fits = match self.request.element {
            Element::Count => f64::from(number as u32) == number,
            Element::Flag => number == 0.0 || number == 1.0,
            _ => number.is_finite(),
        };
        (fits && !self.missing_codes.iter().any(|code| code.is(number))).then_some(number)
    }

    fn is_listed_missing(&self, text: &str, number: impl Fn() -> Option<f64>) -> bool {
        let is_it = |code: &&MissingCode| code.text == text || number().is_some_and(|n| code.is(n));
        self.missing_codes.iter().any(is_it)
    }

    /// A cell of a numeric or boolean column that is no number of its type.
    fn word(&self, text: &str, number: Option<f64>) -> Result<f64, String> {
        match self.request.element {
            _ if self.is_listed_missing(text, || number) => self.gap(),
            Element::Flag if is_any(text, &TRUE) => Ok(1.0),
            Element::Flag if is_any(text, &FALSE) => Ok(0.0),
            _ if is_any(text, &MISSING) => self.gap(),
            _ => Err(unreadable(text).map_or_else(|| self.misfit(text, number), String::from)),
        }
    }

    fn misfit(&self, text: &str, number: Option<f64>) -> String {
        let element = self.request.element;
        let wanted = match element {
            Element::Flag => "true or false, yes or no, or 1 or 0".into(),
            Element::Count => format!("a whole number from 0 to {}", u32::MAX),
            _ => "a finite number".to_owned(),
        };
        let has_marks =
            text.contains([',', '.']) && text.ends_with(|last: char| last.is_ascii_digit());
        let hint = match self.numbers.stated_mark() {
            _ if text.starts_with(['<', '>', '≤', '≥']) => {
                "a value known only to lie beyond a limit is censored, so put the limit in the \
                 cell, mark such rows in a `bool` column, and give that to `.left_censored(..)` or \
                 `.right_censored(..)`"
                    .into()
            }
            _ if element == Element::Flag => {
                "`#[true_if = \"..\"]` reads other codes, and `TableReader::missing` lists those \
                 for a missing cell"
                    .into()
            }
            Some(mark) if has_marks => format!("the decimal mark was given as {mark:?}"),
            None if has_marks
                && number.is_some()
                && text.rfind([',', '.']) == text.len().checked_sub(4) =>
            {
                "if its mark stands between thousands, give the decimal mark to \
                 `TableReader::decimal_mark`"
                    .into()
            }
            _ => "if it is a code for a missing cell, list it in `TableReader::missing`".to_owned(),
        };
        format!("is not {wanted}; {hint}")
    }

    fn gap(&self) -> Result<f64, String> {
        if self.request.incomplete {
            return Ok(f64::NAN);
        }
        Err(format!("is a missing cell, but {}", self.request.element.how_to_say_missing()))
    }

    /// A label's code, or under `#[true_if]` whether it is the one for true.
    fn label(&mut self, text: &str, is_quoted: impl Fn() -> bool) -> Result<f64, String> {
        let Request { incomplete, true_if, categories, names_rows, element, .. } = self.request;
        let is_gap = text.is_empty() || (true_if.is_some() && is_any(text, &MISSING));
        if is_gap || self.is_listed_missing(text, || text.parse().ok()) {
            return self.gap();
        }
        // Case counts, since Na and Nan are names. R quotes a label, and leaves a missing cell bare.
        if MISSING.contains(&text) && !is_quoted() {
            let is_declared = names_rows || categories.contains(&text);
            if incomplete && (text == "NA" || !is_declared) {
                return Ok(f64::NAN);
            } else if text != "NA" && !is_declared {
                return Err(format!(
                    "looks like a missing cell, but {}; if it is a label, list the column's labels \
                     in `#[categories(..)]`",
                    element.how_to_say_missing()
                ));
            }
        }
        match self.labels.find(text) {
            None if let Some(why) = unreadable(text) => Err(why.into()),
            None if true_if.is_some() => self.new_code(&plain_code(text)),
            None => Ok(self.labels.code(text)),
            Some(code) => Ok(if true_if.is_some() { 1.0 - code } else { code }),
        }
    }

    fn new_code(&mut self, text: &str) -> Result<f64, String> {
        let code = self.labels.code(text);
        let codes = &self.labels.labels;
        if code > 1.0 {
            let [yes, no] = [0, 1].map(|at| quoted(&codes[at]));
            return Err(format!("is a third value, beside {yes} for true and {no} for false"));
        }
        if code == 1.0
            && !self.exact_labels
            && labels::skeleton(text) == labels::skeleton(&codes[0])
        {
            return Err(format!(
                "differs from {}, the code for true, only in letter case or spacing; spell them \
                 alike, or if it does mean false, use {KEEP_APART}",
                quoted(&codes[0])
            ));
        }
        Ok(1.0 - code)
    }

    #[cold]
    fn refusal(&self, text: &str, problem: &str) -> Error {
        Error::data(&[&self.header], Some(self.values.len()), format!("{} {problem}", quoted(text)))
    }
}
