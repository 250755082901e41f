//! The records of a text, and where each one lies in it.

use csv::{Reader, ReaderBuilder, StringRecord};

pub struct Records<'t> {
    text: &'t [u8],
    reader: Reader<&'t [u8]>,
    record: StringRecord,
    separator: u8,
}

fn is_break(byte: &&u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Counts LF, CRLF and a lone CR alike.
pub fn line_breaks(text: &[u8]) -> usize {
    let ends_line = |(at, &byte): (usize, &u8)| {
        byte == b'\n' || (byte == b'\r' && text.get(at + 1) != Some(&b'\n'))
    };
    text.iter().enumerate().filter(|&at| ends_line(at)).count()
}

impl<'t> Records<'t> {
    pub fn new(text: &'t str, separator: u8) -> Self {
        let text = text.as_bytes();
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        Self { text, reader, record: StringRecord::new(), separator }
    }

    /// Moves to the next record, passing over empty lines.
    pub fn advance(&mut self) -> bool {
        self.reader.read_record(&mut self.record).expect("valid UTF-8 in memory always parses")
    }

    pub fn separator(&self) -> u8 {
        self.separator
    }

    /// The csv crate leaves the quotes on a cell that has a space before them.
    pub fn cell(&self, position: usize) -> &str {
        let text = self.record[position].trim();
        text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
    }

    /// The csv crate does not say, so this looks at the text.
    pub fn is_quoted(&self, position: usize) -> bool {
        let mut raw = &self.text[self.offset()..];
        for cell in self.record.iter().take(position) {
            let quotes = if raw.first() == Some(&b'"') { 2 + cell.matches('"').count() } else { 0 };
            raw = raw.get(cell.len() + quotes + 1..).unwrap_or_default();
        }
        raw.iter().find(|&&byte| byte != b' ') == Some(&b'"')
    }

    pub fn width(&self) -> usize {
        self.record.len()
    }

    /// The width without any empty cells at the end.
    pub fn width_in_use(&self) -> usize {
        (0..self.width())
            .rfind(|&position| !self.cell(position).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// The csv crate's position is where it began to look, before any empty lines.
    pub fn offset(&self) -> usize {
        let from = self.record.position().map_or(0, |position| position.byte() as usize);
        from + self.text[from..].iter().take_while(is_break).count()
    }

    pub fn empty_lines_before(&self) -> usize {
        let before = &self.text[..self.offset()];
        let breaks = before.iter().rev().take_while(is_break).count();
        line_breaks(&before[before.len() - breaks..]).saturating_sub(1)
    }

    /// The csv crate lets a quote that is never closed take in the rest of the file. A cell that
    /// really spans lines seldom has a whole row's separators on the next one.
    pub fn swallows_rows(&self) -> bool {
        let joined = self.record.as_byte_record().as_slice();
        if !joined.contains(&b'\n') && !joined.contains(&b'\r') {
            return false;
        }
        let raw = &self.text[self.offset()..self.reader.position().byte() as usize];
        let mut lines = raw.split(|byte| is_break(&byte)).filter(|line| !line.is_empty());
        let is_row =
            |line: &[u8]| line.split(|&byte| byte == self.separator).count() >= self.width();
        lines.next().is_some_and(is_row) && lines.any(is_row)
    }
}
