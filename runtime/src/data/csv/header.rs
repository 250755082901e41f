//! Finds the separator and the header, below any title.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::records::{Record, Records};
use crate::data::Request;
use crate::data::names::loosely;
use crate::data::number::NumberReader;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many records of title or notes may come first.
const MAX_PREAMBLE: usize = 100;

/// The separator and the header. `None` if the text is empty.
pub fn find<'t>(
    text: &'t str,
    stated: Option<u8>,
    requests: &[Request],
) -> Option<(u8, Record<'t>)> {
    let separators = stated.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
    let (mut separator, header) =
        by_names(text, separators, requests).or_else(|| by_shape(text, separators))?;
    // In one column, commas are decimal commas, unless they follow the quoted row names of R.
    if stated.is_none()
        && header.width() == 1
        && !header.raw.contains(&b';')
        && !text.contains("\",")
    {
        separator = b';';
    }
    Some((separator, header))
}

fn opening(text: &str, separator: u8) -> impl Iterator<Item = Record<'_>> {
    Records::new(text, separator).take(MAX_PREAMBLE + 1)
}

/// The first record with the most of the wanted names. One that has nothing else may be a title.
fn by_names<'t>(
    text: &'t str,
    separators: &[u8],
    requests: &[Request],
) -> Option<(u8, Record<'t>)> {
    let wanted: HashSet<String> = requests.iter().map(|request| loosely(request.header)).collect();
    if wanted.is_empty() {
        return None;
    }
    let (mut candidates, mut limit) = (Vec::new(), text.len());
    for &separator in separators {
        for record in opening(text, separator) {
            let offset = record.offset;
            if offset > limit {
                break;
            }
            let names: HashSet<String> = record.cells().map(loosely).collect();
            let score = (wanted.intersection(&names).count(), record.width_in_use() > 1);
            if score.0 > 0 {
                candidates.push((score, separator, record));
            }
            if score == (wanted.len(), true) {
                limit = offset;
                break;
            }
        }
    }
    let best = candidates.into_iter().min_by_key(|(score, _, record)| {
        (Reverse(*score), record.offset, Reverse(record.width_in_use()))
    });
    best.map(|(_, separator, record)| (separator, record))
}

/// The first record of words that is over half as wide as the widest, under the separator that
/// gives the most rows of its width.
fn by_shape<'t>(text: &'t str, separators: &[u8]) -> Option<(u8, Record<'t>)> {
    let candidates = separators.iter().filter_map(|&separator| {
        let mut records = Vec::from_iter(opening(text, separator));
        let widest = records.iter().map(Record::width_in_use).max()?;
        let at = records.iter().position(|record| 2 * record.width_in_use() > widest)?;
        let alike = records[at..].iter().filter(|row| row.width() == records[at].width()).count();
        let header = records.swap_remove(at);
        let is_word = |cell: &str| NumberReader::new(None).read(cell, 0).is_none();
        let width = header.width_in_use();
        let score = (header.cells().any(is_word), width > 1, alike, width);
        Some((score, separator, header))
    });
    let best = candidates.min_by_key(|&(score, ..)| Reverse(score));
    best.map(|(_, separator, header)| (separator, header))
}
