//! Numbers as people write them, and what they show of a table's decimal mark.

use super::column::quoted;
use crate::{Error, Result};

/// Besides whichever of the point and the comma is not the decimal mark.
const BETWEEN_THOUSANDS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '\u{2019}'];
const SIGNS: [char; 3] = ['-', '+', '\u{2212}'];

#[derive(Clone)]
pub struct NumberReader {
    stated_mark: Option<char>,
    point: Sightings,
    comma: Sightings,
    /// The last number that needed rewriting, as Rust would write it.
    plain: String,
}

/// The row and text of the first cells in which a mark was taken for the decimal mark.
#[derive(Clone, Default)]
struct Sightings {
    certain: Option<(usize, String)>,
    /// As in `1,234`, where it might stand between thousands.
    doubtful: Option<(usize, String)>,
}

impl NumberReader {
    pub fn new(stated_mark: Option<char>) -> Self {
        let (point, comma, plain) = Default::default();
        Self { stated_mark, point, comma, plain }
    }

    pub fn stated_mark(&self) -> Option<char> {
        self.stated_mark
    }

    #[inline]
    pub fn read(&mut self, text: &str, row: usize) -> Option<f64> {
        let (number, mark) = match short_decimal(text.as_bytes()) {
            Some(short) => short,
            None if !text.ends_with(|last: char| last.is_ascii_digit() || ".,".contains(last)) => {
                return None;
            }
            None => match text.parse() {
                Ok(number) => (number, text.contains('.').then_some('.')),
                Err(_) => return self.rewrite(text, row).map(|(number, _)| number),
            },
        };
        match mark {
            Some(mark) if self.stated_mark == Some(other(mark)) => {
                return self.rewrite(text, row).map(|(number, _)| number);
            }
            Some(mark) => self.note(mark, text, row),
            None => {}
        }
        Some(number)
    }

    /// Also gives it with a decimal point, an ordinary minus and nothing between thousands.
    pub fn rewrite(&mut self, text: &str, row: usize) -> Option<(f64, &str)> {
        let shown = apparent_mark(text);
        let mark = self.stated_mark.or(shown).unwrap_or('.');
        let unsigned = text.strip_prefix(SIGNS).unwrap_or(text);
        let (whole, fraction) = unsigned.split_once(mark).unzip();
        let whole = whole.unwrap_or(unsigned);
        let is_gap = |sign: char| sign == other(mark) || BETWEEN_THOUSANDS.contains(&sign);
        if whole.starts_with(SIGNS)
            || (whole.contains(is_gap) && !are_thousands(whole.split(is_gap)))
        {
            return None;
        }
        self.plain.clear();
        self.plain.extend(text.starts_with(['-', '\u{2212}']).then_some('-'));
        self.plain.extend(whole.split(is_gap));
        self.plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
        let number = self.plain.parse().ok()?;
        if shown.is_some() {
            self.note(mark, text, row);
        }
        Some((number, &self.plain))
    }

    /// Adds what another has seen in the rows that follow the first `rows`.
    pub fn append(&mut self, later: Self, rows: usize) {
        let moved = |cell: Option<(usize, String)>| cell.map(|(row, text)| (rows + row, text));
        for (seen, later) in [(&mut self.point, later.point), (&mut self.comma, later.comma)] {
            seen.certain = seen.certain.take().or(moved(later.certain));
            seen.doubtful = seen.doubtful.take().or(moved(later.doubtful));
        }
    }

    #[inline]
    fn note(&mut self, mark: char, text: &str, row: usize) {
        let sightings = if mark == '.' { &mut self.point } else { &mut self.comma };
        if self.stated_mark.is_none() && sightings.certain.is_none() {
            let digits = text.trim_start_matches(SIGNS);
            let is_doubtful = digits.contains(mark) && are_thousands(digits.split(mark));
            let first = if is_doubtful { &mut sightings.doubtful } else { &mut sightings.certain };
            first.get_or_insert_with(|| (row, quoted(text)));
        }
    }
}

/// The usual cell, and its mark if it has one. Its digits and their power of ten are both exact in
/// an `f64`, so one division rounds correctly (Clinger 1990).
#[inline]
fn short_decimal(text: &[u8]) -> Option<(f64, Option<char>)> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let is_negative = *text.first()? == b'-';
    let unsigned = &text[usize::from(is_negative)..];
    if unsigned.len() > POWERS.len() || !unsigned.last()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut places, mut mark) = (0, 0, None);
    for (at, &byte) in unsigned.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
            b'.' | b',' if mark.is_none() => {
                (places, mark) = (unsigned.len() - 1 - at, Some(byte.into()));
            }
            _ => return None,
        }
    }
    // A branch on the sign would be guessed wrongly half the time.
    let sign = u64::from(is_negative) << 63;
    Some((f64::from_bits((digits as f64 / POWERS[places]).to_bits() | sign), mark))
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// The last point or comma, unless it is repeated and so stands between thousands.
fn apparent_mark(text: &str) -> Option<char> {
    let mut marks = text.bytes().rev().filter(|byte| matches!(byte, b'.' | b','));
    let last = marks.next()?;
    Some(if marks.next() == Some(last) { other(last.into()) } else { last.into() })
}

fn are_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(|group| leads(group) && is_digits(group))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// Fails unless every mark that was taken for the decimal mark in these columns is one.
pub fn check_marks(columns: &[(&str, &NumberReader)], point_is_usual: bool) -> Result<()> {
    const MIXED: &str = "has one decimal mark, and other cells have the other; use one throughout, \
                         or if this one stands between thousands, give the decimal mark to \
                         `TableReader::decimal_mark`";
    const UNSETTLED: &str = "could have a decimal mark or a mark between thousands, and no other \
                             cell that is read settles which; give the decimal mark to \
                             `TableReader::decimal_mark`";
    let first = |pick: fn(&NumberReader) -> &Option<(usize, String)>| {
        let each = columns.iter().filter_map(|(header, read)| Some((pick(read).as_ref()?, header)));
        each.min()
    };
    let (point, maybe_point) = (first(|it| &it.point.certain), first(|it| &it.point.doubtful));
    let (comma, maybe_comma) = (first(|it| &it.comma.certain), first(|it| &it.comma.doubtful));
    let (cell, why) = match (point, comma) {
        (Some(_), Some(_)) => (point.max(comma), MIXED),
        (Some(_), None) => (maybe_comma, MIXED),
        (None, Some(_)) => (maybe_point, MIXED),
        (None, None) => (maybe_comma.or(maybe_point.filter(|_| !point_is_usual)), UNSETTLED),
    };
    cell.map_or(Ok(()), |((row, text), header)| {
        Err(Error::data(&[header], Some(*row), format!("{text} {why}")))
    })
}
