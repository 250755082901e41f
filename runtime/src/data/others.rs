//! The columns of a table that a model does not read, kept so that they can be written out again.

use super::column::{ColumnReader, MISSING, is_any, unreadable};
use super::number::{NumberReader, check_marks};
use super::{Element, Request};
use crate::{Error, Result};

pub struct Other {
    pub name: String,
    /// As they were written, but that numbers have a decimal point.
    pub cells: Vec<Option<String>>,
    pub is_numeric: bool,
}

impl Other {
    /// Takes any text as it stands.
    pub(super) const REQUEST: Request = Request {
        header: "",
        element: Element::Text,
        incomplete: true,
        true_if: None,
        categories: &[],
        names_rows: true,
        needs_every_row: false,
    };

    /// `None` if it has neither a name nor a cell.
    pub(super) fn new(reader: ColumnReader, point_is_usual: bool) -> Result<Option<Self>> {
        let (header, position) = (reader.header.clone(), reader.position);
        if let Some(why) = unreadable(&header) {
            return Err(Error::data(&[&header], None, format!("this header {why}")));
        }
        let mut numbers = NumberReader::new(reader.numbers.stated_mark());
        let read = reader.finish()?;
        let texts = || (0..read.rows()).map(|row| read.label(row));
        if header.is_empty() && texts().all(|text| text.is_none()) {
            return Ok(None);
        }
        let as_number = |text: Option<&str>| match text.filter(|text| !is_any(text, &MISSING)) {
            None => Some(None),
            Some(text) => {
                let (number, plain) = numbers.rewrite(text, 0)?;
                number.is_finite().then(|| Some(plain.to_owned()))
            }
        };
        let numeric: Option<Vec<_>> = texts().map(as_number).collect();
        let numeric = numeric.filter(|_| check_marks(&[("", &numbers)], point_is_usual).is_ok());
        Ok(Some(Self {
            name: if header.is_empty() { format!("column_{}", position + 1) } else { header },
            is_numeric: numeric.is_some(),
            cells: numeric.unwrap_or_else(|| texts().map(|text| text.map(String::from)).collect()),
        }))
    }
}
