//! Columns whose cells already have types, as those built in code or by Arrow do.

use rayon::prelude::*;

use super::column::ColumnReader;
use super::selection::{Need, Selected, Selection};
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
pub struct Column {
    pub header: String,
    /// Codes, if there are labels.
    numbers: Vec<f64>,
    labels: Interner,
    holds_flags: bool,
    /// Why no field can read it.
    pub obstacle: Option<String>,
}

impl Column {
    pub fn new(header: &str) -> Self {
        Self { header: header.into(), ..Self::default() }
    }

    pub fn push(&mut self, cell: impl TableCell) {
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
        if let Some(obstacle) = &self.obstacle {
            return Err(Error::data(&[&self.header], None, obstacle.clone()));
        }
        self.numbers.iter().try_for_each(|&number| match self.labels.labels.get(number as usize) {
            _ if number.is_nan() => reader.push_text("", || false),
            Some(label) => reader.push_text(label.trim(), || true),
            None if self.holds_flags => reader.push_flag(number != 0.0),
            None => reader.push_number(number),
        })
    }
}

#[derive(Clone, Default)]
pub struct Typed {
    pub columns: Vec<Column>,
    /// For messages.
    pub file: Option<std::path::PathBuf>,
}

impl Typed {
    pub fn set(&mut self, header: &str, cells: impl IntoIterator<Item = impl TableCell>) {
        let mut column = Column::new(header);
        cells.into_iter().for_each(|cell| column.push(cell));
        match self.columns.iter_mut().find(|column| column.header == header) {
            Some(earlier) => *earlier = column,
            None => self.columns.push(column),
        }
    }

    pub fn headers(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.header.clone()).collect()
    }

    pub fn check_rows(&self, rows: usize) -> Result<()> {
        self.columns.iter().find(|column| column.numbers.len() != rows).map_or(Ok(()), |column| {
            let problem = format!(
                "it has {} cell(s), and the rest of its table has {rows} row(s)",
                column.numbers.len()
            );
            Err(Error::data(&[&column.header], None, problem))
        })
    }

    pub fn select(
        &self,
        requests: &[Request],
        need: Need,
        options: &TableReader,
    ) -> Result<Selected> {
        let select = || {
            let rows = self.columns.first().map_or(0, |column| column.numbers.len());
            self.check_rows(rows)?;
            let mut selection = Selection::new(requests, &self.headers(), need, options)
                .map_err(|problem| Error::data(&[], None, problem))?;
            let feed = |reader: &mut ColumnReader| self.columns[reader.position].feed(reader).err();
            match selection.readers.par_iter_mut().find_map_first(feed) {
                Some(error) => Err(error),
                None => selection.finish(rows, true),
            }
        };
        select().map_err(|mut error| {
            if let (Error::Data { problem, .. }, Some(file)) = (&mut error, &self.file) {
                problem.push_str(&format!(" (in {})", file.display()));
            }
            error
        })
    }
}
