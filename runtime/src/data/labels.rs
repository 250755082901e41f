//! Labels that a file spells in more than one way.

use std::borrow::Cow;
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::column::quoted;
use super::{Cells, Interner, Request};
use crate::{Error, Result};

pub const KEEP_APART: &str = "`TableReader::exact_labels`";

/// A file may spell one accented letter in two ways.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// What is left of a label without its letter case and spacing.
pub fn skeleton(label: &str) -> String {
    label.to_lowercase().split_whitespace().collect()
}

/// Gives each label the spelling that `#[categories]` has for it. Without that list, two labels
/// that look alike may be a slip or may be `Aa` and `aa`, so they are refused.
pub fn settle(
    written: &[String],
    codes: Vec<f64>,
    request: &Request,
    is_exact: bool,
) -> Result<Cells> {
    let mut listed: HashMap<String, Vec<&str>> = HashMap::new();
    for category in request.categories.iter().filter(|_| !is_exact) {
        listed.entry(skeleton(category)).or_default().push(category);
    }
    let mut settled = Interner::default();
    let recode = |label: &String| {
        let label = composed(label);
        match listed.get(&skeleton(&label)).map(Vec::as_slice) {
            Some([category]) => settled.code(category),
            _ => settled.code(&label),
        }
    };
    let codes = recoded(codes, &Vec::from_iter(written.iter().map(recode)));
    if !is_exact && !request.names_rows && request.categories.is_empty() {
        refuse_lookalikes(&settled.labels, &codes, request.header)?;
    }
    Ok(Cells::Text { labels: settled.labels, codes })
}

/// Missing cells stay so.
pub fn recoded(mut codes: Vec<f64>, new: &[f64]) -> Vec<f64> {
    codes.iter_mut().filter(|code| !code.is_nan()).for_each(|code| *code = new[*code as usize]);
    codes
}

fn refuse_lookalikes(labels: &[String], codes: &[f64], header: &str) -> Result<()> {
    let mut met = HashMap::new();
    let mut pairs =
        (0..labels.len()).filter_map(|at| Some([met.insert(skeleton(&labels[at]), at)?, at]));
    let Some(mut pair) = pairs.next() else { return Ok(()) };
    let rows = |label: usize| (0..codes.len()).filter(move |&row| codes[row] == label as f64);
    // The rarer spelling is the likelier slip.
    pair.sort_by_key(|&label| std::cmp::Reverse(rows(label).count()));
    let [usual, rare] = pair.map(|label| quoted(&labels[label]));
    let problem = format!(
        "{rare} differs from {usual} only in letter case or spacing; if they are one label, spell \
         them alike or list it once in `#[categories(..)]`, and if they are two, list both or use \
         {KEEP_APART}"
    );
    Err(Error::data(&[header], rows(pair[1]).next(), problem))
}
