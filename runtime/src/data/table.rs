//! Named columns from a file or from code, which take their types from the model that reads them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::names::loosely;
use super::selection::{Need, Selected};
use super::typed::{TableCell, Typed};
use super::{Cells, Other, Request, TableReader};
use crate::{Error, Result};

/// Named columns, from a file or built in code. They have no types until a model reads them, so a
/// column that no model reads can hold anything. [`TableReader`] has the settings for reading.
///
/// ```
/// use lacuna::prelude::*;
///
/// let table = Table::default().with("mass", [Some(2.5), None]).with("clade", ["Ape", "Lemur"]);
/// assert_eq!(table.rows()?, 2);
/// assert_eq!(table.headers(), ["mass", "clade"]);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Table {
    source: Option<(Arc<dyn Source>, TableReader)>,
    /// These hide the source's columns of the same names.
    added: Typed,
}

/// A file, or columns in memory.
pub trait Source: Send + Sync {
    fn headers(&self) -> Vec<String>;
    fn select(&self, requests: &[Request], need: Need, options: &TableReader) -> Result<Selected>;
}

impl Table {
    pub(super) fn new(source: impl Source + 'static, options: &TableReader) -> Result<Self> {
        if let Some(mark) = options.decimal_mark.filter(|mark| !matches!(mark, '.' | ',')) {
            return Err(Error::Settings(format!("the decimal mark is '.' or ',', not {mark:?}")));
        }
        Ok(Self { source: Some((Arc::new(source), options.clone())), added: Typed::default() })
    }

    /// Reads text with commas, semicolons, tabs or `|` between its cells; `docs/data.md` has the
    /// rules, and [`TableReader`] an example.
    ///
    /// # Errors
    ///
    /// If the file cannot be read. What is wrong inside it shows when its columns are read.
    pub fn from_csv(path: impl AsRef<Path>) -> Result<Self> {
        TableReader::default().csv(path)
    }

    /// Adds a column, or replaces the one of that name. `None` and NaN are missing cells. Columns
    /// of unequal length are an error when the table is read.
    #[must_use]
    pub fn with<C: TableCell>(mut self, header: &str, cells: impl IntoIterator<Item = C>) -> Self {
        self.added.set(header, cells);
        self
    }

    /// How many rows there are, without a file's title, header and empty rows.
    ///
    /// # Errors
    ///
    /// If the rows or the columns differ in length.
    pub fn rows(&self) -> Result<usize> {
        Ok(self.read_present(&[])?.0)
    }

    /// The names of the columns. In a file they are taken from the first row that is about as
    /// wide as the rest, whereas a model looks for the names that it needs.
    pub fn headers(&self) -> Vec<String> {
        let mut headers = self.source.as_ref().map_or(Vec::new(), |(source, _)| source.headers());
        headers.retain(|header| !self.hides(header));
        [headers, self.added.headers()].concat()
    }

    /// The cells of each column, with NaN where one is missing.
    pub(crate) fn read(&self, requests: &[Request]) -> Result<Vec<Cells>> {
        Ok(self.select(requests, Need::All)?.columns.into_iter().flatten().collect())
    }

    /// How many rows there are, and the cells of those columns that are there.
    pub(crate) fn read_present(&self, requests: &[Request]) -> Result<(usize, Vec<Option<Cells>>)> {
        self.select(requests, Need::Present).map(|selected| (selected.rows, selected.columns))
    }

    /// Also gives the columns that were not asked for.
    pub(crate) fn read_all(&self, requests: &[Request]) -> Result<(Vec<Cells>, Vec<Other>)> {
        let Selected { columns, others, .. } = self.select(requests, Need::AllAndOthers)?;
        Ok((columns.into_iter().flatten().collect(), others))
    }

    fn hides(&self, header: &str) -> bool {
        self.added.headers().iter().any(|added| loosely(added) == loosely(header))
    }

    fn select(&self, requests: &[Request], need: Need) -> Result<Selected> {
        let as_given = TableReader::default().exact_labels();
        let Some((source, options)) = &self.source else {
            return self.added.select(requests, need, &as_given);
        };
        let added = self.added.select(requests, Need::Present, &as_given)?;
        let rest = requests.iter().zip(&added.columns).filter(|(_, cells)| cells.is_none());
        let rest = Vec::from_iter(rest.map(|(&request, _)| request));
        let Selected { rows, columns, mut others } = source.select(&rest, need, options)?;
        self.added.check_rows(rows)?;
        others.retain(|other| !self.hides(&other.name));
        let mut columns = columns.into_iter();
        let columns = added.columns.into_iter().map(|cells| cells.or_else(|| columns.next()?));
        Ok(Selected { rows, columns: columns.collect(), others })
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Table").field(&self.headers()).finish()
    }
}
