//! The records of a text, and where each one lies in it.

use csv::{Reader, ReaderBuilder, StringRecord};

pub struct Records<'t> {
    text: &'t [u8],
    /// The byte at which the reader began.
    start: usize,
    reader: Reader<&'t [u8]>,
}

#[derive(Default)]
pub struct Record<'t> {
    cells: StringRecord,
    /// As it stands in the text, from the byte at `offset`.
    pub raw: &'t [u8],
    pub offset: usize,
}

pub fn is_break(byte: &&u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Counts LF, CRLF and a lone CR alike, and the CRCRLF that Python can write on Windows.
pub fn line_breaks(text: &[u8]) -> usize {
    let ends_line = |&at: &usize| match text[at..] {
        [b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..] => false,
        [byte, ..] => is_break(&&byte),
        [] => false,
    };
    (0..text.len()).filter(ends_line).count()
}

impl<'t> Records<'t> {
    pub fn new(text: &'t str, separator: u8) -> Self {
        Self::from_byte(text, separator, 0)
    }

    pub fn from_byte(text: &'t str, separator: u8, start: usize) -> Self {
        let text = text.as_bytes();
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(&text[start..]);
        Self { text, start, reader }
    }

    /// Reads the next record, passing over empty lines.
    pub fn advance(&mut self, record: &mut Record<'t>) -> bool {
        let from = self.start + self.reader.position().byte() as usize;
        let is_read = self.reader.read_record(&mut record.cells);
        let to = self.start + self.reader.position().byte() as usize;
        record.offset = from + self.text[from..to].iter().take_while(is_break).count();
        record.raw = &self.text[record.offset..to];
        is_read.expect("valid UTF-8 in memory always parses")
    }
}

impl<'t> Iterator for Records<'t> {
    type Item = Record<'t>;

    fn next(&mut self) -> Option<Record<'t>> {
        let mut record = Record::default();
        self.advance(&mut record).then_some(record)
    }
}

impl Record<'_> {
    /// Empty beyond the last one.
    #[inline]
    pub fn cell(&self, position: usize) -> &str {
        let text = self.cells.get(position).unwrap_or_default();
        if let [b'#'..=b'~', .., b'#'..=b'~'] | [b'#'..=b'~'] = text.as_bytes() {
            return text;
        }
        // The csv crate leaves the quotes on a cell that has a space before them.
        let inside = text
            .strip_prefix([' ', '\t'])
            .and_then(|text| text.trim().strip_prefix('"')?.strip_suffix('"'));
        inside.unwrap_or(text).trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|position| self.cell(position))
    }

    /// The csv crate does not say, so this looks at the text.
    pub fn is_quoted(&self, position: usize) -> bool {
        let mut raw = self.raw;
        if !raw.contains(&b'"') {
            return false;
        }
        for cell in self.cells.iter().take(position) {
            let quotes = if raw.first() == Some(&b'"') { 2 + cell.matches('"').count() } else { 0 };
            raw = raw.get(cell.len() + quotes + 1..).unwrap_or_default();
        }
        raw.iter().find(|&&byte| byte != b' ') == Some(&b'"')
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The width without any empty cells at the end.
    pub fn width_in_use(&self) -> usize {
        (0..self.width())
            .rfind(|&position| !self.cell(position).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// The csv crate lets a quote that is never closed take in the rest of the file. A cell that
    /// really spans lines seldom has a whole row's separators on the next one.
    pub fn swallows_rows(&self, separator: u8) -> bool {
        let joined = self.cells.as_slice().as_bytes();
        if !joined.contains(&b'\n') && !joined.contains(&b'\r') {
            return false;
        }
        let mut lines = self.raw.split(|byte| is_break(&byte)).filter(|line| !line.is_empty());
        let is_row = |line: &[u8]| line.split(|&byte| byte == separator).count() >= self.width();
        lines.next().is_some_and(is_row) && lines.any(is_row)
    }
}
