//! Columns that are built in code, whose cells already have types.

use super::column::ColumnReader;
use super::selection::{Need, Selected, Selection};
use super::table::Source;
use super::{Interner, Request, TableReader};
use crate::{Error, Result};

/// What [`Table::with`](crate::Table::with) takes: `f64`, `u32`, `i32`, `bool` or text, or an
/// `Option` of one, by value or by reference.
pub trait TableCell {
    #[doc(hidden)]
    fn value(&self) -> Value<'_>;
}

pub enum Value<'a> {
    Missing,
    Number(f64),
    Flag(bool),
    Text(&'a str),
}

macro_rules! table_cell {
    ($($cell:ty: $this:ident => $value:expr;)*) => {$(
        impl TableCell for $cell {
            fn value(&self) -> Value<'_> {
                let $this = self;
                $value
            }
        }
    )*};
}

table_cell! {
    f64: number => Value::Number(*number);
    u32: number => Value::Number((*number).into());
    i32: number => Value::Number((*number).into());
    bool: flag => Value::Flag(*flag);
    str: text => Value::Text(text);
    String: text => Value::Text(text);
}

impl<C: TableCell> TableCell for Option<C> {
    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Missing, C::value)
    }
}

impl<C: TableCell + ?Sized> TableCell for &C {
    fn value(&self) -> Value<'_> {
        C::value(self)
    }
}

/// All the cells that are not missing are of one kind.
#[derive(Clone, Default)]
struct Column {
    header: String,
    /// Codes, if there are labels.
    numbers: Vec<f64>,
    labels: Interner,
    holds_flags: bool,
}

impl Column {
    fn push(&mut self, cell: impl TableCell) {
        self.numbers.push(match cell.value() {
            Value::Missing => f64::NAN,
            Value::Number(number) => number,
            Value::Text(text) => self.labels.code(text),
            Value::Flag(flag) => {
                self.holds_flags = true;
                flag.into()
            }
        });
    }

    fn feed(&self, reader: &mut ColumnReader) -> Result<()> {
        self.numbers.iter().try_for_each(|&number| match self.labels.labels.get(number as usize) {
            _ if number.is_nan() => reader.push_missing(),
            Some(label) => reader.push_quoted(label),
            None if self.holds_flags => reader.push_flag(number != 0.0),
            None => reader.push_number(number),
        })
    }
}

#[derive(Clone, Default)]
pub struct Typed(Vec<Column>);

impl Typed {
    pub fn set(&mut self, header: &str, cells: impl IntoIterator<Item = impl TableCell>) {
        let mut column = Column { header: header.into(), ..Column::default() };
        cells.into_iter().for_each(|cell| column.push(cell));
        match self.0.iter_mut().find(|column| column.header == header) {
            Some(earlier) => *earlier = column,
            None => self.0.push(column),
        }
    }

    pub fn check_rows(&self, rows: usize) -> Result<()> {
        self.0.iter().find(|column| column.numbers.len() != rows).map_or(Ok(()), |column| {
            let problem = format!(
                "it has {} cell(s), and the rest of its table has {rows} row(s)",
                column.numbers.len()
            );
            Err(Error::data(&[&column.header], None, problem))
        })
    }
}

impl Source for Typed {
    fn headers(&self) -> Vec<String> {
        self.0.iter().map(|column| column.header.clone()).collect()
    }

    fn select(&self, requests: &[Request], need: Need, options: &TableReader) -> Result<Selected> {
        let rows = self.0.first().map_or(0, |column| column.numbers.len());
        self.check_rows(rows)?;
        let mut selection = Selection::new(requests, &self.headers(), need, options)?;
        selection.readers.iter_mut().try_for_each(|reader| self.0[reader.position].feed(reader))?;
        selection.finish(rows, true)
    }
}
