//! Measures, shortens and sets text. No font is at hand, so widths are a little over Helvetica's.

use svg::Node;
use svg::node::{Text, element::Element};
use unicode_width::UnicodeWidthChar;

use super::Point;
use super::paint::{element, rounded};
use crate::analysis::one_line;

pub const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
/// Sizes of type. Journals ask for at least 7 points.
pub const SMALL: f64 = 7.0;
pub const NORMAL: f64 = 8.0;
pub const LARGE: f64 = 9.0;
/// The distance between lines, as a multiple of the size.
pub const LEADING: f64 = 1.25;

fn letter_width(letter: char) -> f64 {
    match letter {
        'i' | 'j' | 'l' | '\'' | '|' => 0.26,
        'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ':' | ';' | '[' | ']' | '(' | ')' | '-' => 0.34,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '—' => 1.0,
        _ if letter.is_uppercase() || letter == '&' => 0.76,
        _ => 0.59 * letter.width().unwrap_or(1) as f64,
    }
}

pub fn width(text: &str, size: f64) -> f64 {
    size * text.chars().map(letter_width).sum::<f64>()
}

/// How many bytes these letters have, of those that fit.
fn fitting(letters: impl Iterator<Item = char>, size: f64, mut room: f64) -> usize {
    let fits = |&letter: &char| {
        room -= size * letter_width(letter);
        room >= 0.0
    };
    letters.take_while(fits).map(char::len_utf8).sum()
}

/// Without its middle if it is too long, since labels tend to differ at their ends.
pub fn shortened(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room + 1e-6 {
        return text.into();
    }
    let half = (room - width("…", size)) / 2.0;
    let (start, end) = (fitting(text.chars(), size, half), fitting(text.chars().rev(), size, half));
    format!("{}…{}", text[..start].trim_end(), text[text.len() - end..].trim_start())
}

pub fn wrapped(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), size) <= room => {
                *line = format!("{line} {word}")
            }
            _ => lines.push(shortened(word, size, room)),
        }
    }
    lines
}

/// How text lies about its place, which is always half way up its letters.
#[derive(Clone, Copy)]
pub struct Setting {
    pub size: f64,
    pub anchor: &'static str,
    /// Whether it reads upwards.
    pub is_turned: bool,
}

impl Setting {
    pub fn new(size: f64, anchor: &'static str) -> Self {
        Self { size, anchor, is_turned: false }
    }

    pub fn turned(self) -> Self {
        Self { is_turned: true, ..self }
    }

    /// Text that has to be shortened keeps its whole as a tooltip.
    pub fn set(self, text: &str, [x, y]: Point, room: f64) -> Element {
        // Editors and PDF converters ignore `dominant-baseline`.
        let (drop, whole) = (0.35 * self.size, one_line(text));
        let mut set = element("text", &[("font-size", &self.size), ("text-anchor", &self.anchor)]);
        if self.is_turned {
            let (x, y) = (rounded(x + drop), rounded(y));
            set.assign("transform", format!("translate({x} {y}) rotate(-90)"));
        } else {
            set.assign("x", rounded(x));
            set.assign("y", rounded(y + drop));
        }
        let shown = shortened(&whole, self.size, room);
        let is_shortened = shown != whole;
        set.append(Text::new(shown));
        if !is_shortened {
            return set;
        }
        let mut group = Element::new("g");
        group.append(tooltip(&whole));
        group.append(set);
        group
    }
}

pub fn tooltip(text: &str) -> Element {
    let mut title = Element::new("title");
    title.append(Text::new(one_line(text)));
    title
}

/// A number with commas between its thousands, and a true minus sign.
pub fn grouped(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().filter(|at| (whole - at) % 3 == 0).for_each(|at| text.insert(at, ','));
    if value < 0.0 { format!("−{text}") } else { text }
}

/// With as many digits as it has.
pub fn exactly(value: f64) -> String {
    let text = crate::error::shown(value);
    let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    if text.contains('e') { text } else { grouped(value, decimals) }
}

pub fn counted(count: usize) -> String {
    grouped(count as f64, 0)
}

pub fn power_of_ten(power: i32) -> String {
    let raised = |digit: char| {
        digit.to_digit(10).and_then(|at| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(at as usize)).unwrap_or('⁻')
    };
    format!("10{}", String::from_iter(power.to_string().chars().map(raised)))
}
