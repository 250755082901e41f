//! Completed data sets as one long CSV, in the layout of mice's `complete(.., "long", include = TRUE)`.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::csv::{MISSING, quoted};
use crate::analysis::{Imputations, LongColumn};
use crate::data::{Cells, Element};
use crate::files::write_whole;
use crate::{Error, Model, Result};

impl<M: Model> Imputations<M> {
    /// Writes the original data with `.imp` 0, then each completed set with `.imp` from 1. `.id`
    /// counts the rows from 1. In R, `mice::as.mids(read.csv(path))` reads it.
    ///
    /// # Errors
    ///
    /// If two columns would have one name, if the columns with gaps differ in length, or if the
    /// file cannot be written. Any earlier file at that path is then left as it was.
    ///
    /// ```
    /// use lacuna::prelude::*;
    ///
    /// model! {
    ///     struct Pups { kg: Vec<Option<f64>> }
    ///     kg ~ LogNormal(1, 0.2);
    ///     let grams = 1000 * kg;
    /// }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let [source, long] = ["pups.csv", "long.csv"].map(|name| folder.path().join(name));
    /// std::fs::write(&source, "name,kg\nRex,2.5\nBo,NA\n")?;
    /// let fit = Pups::from_csv(&source)?.sample(&Nuts::default().seed(1))?;
    /// let imputations = fit.imputations(5)?.with(Pups::grams)?;
    /// imputations.with_other_columns(&Table::from_csv(&source)?)?.write_csv(&long)?;
    /// let text = std::fs::read_to_string(&long)?;
    /// assert_eq!(text.lines().nth(1), Some(r#"0,1,2.5,2500.0,"Rex""#));
    /// assert_eq!(text.lines().nth(2), Some(r#"0,2,NA,NA,"Bo""#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        let (rows, columns) = self.long_columns()?;
        let headers = Vec::from_iter(
            [".imp", ".id"].into_iter().chain(columns.iter().map(|(header, _)| &**header)),
        );
        if let Some(at) = (0..headers.len()).find(|&at| headers[..at].contains(&headers[at])) {
            return Err(Error::data(
                &[headers[at]],
                None,
                "two columns of the file would have this name; rename one".into(),
            ));
        }
        write_whole(path.as_ref(), |file| {
            let mut out = BufWriter::new(file);
            writeln!(out, "{}", Vec::from_iter(headers.into_iter().map(quoted)).join(","))?;
            for set in 0..=self.len() {
                let cells = Vec::from_iter(
                    columns.iter().map(|(_, column)| texts(column, set.checked_sub(1))),
                );
                for row in 0..rows {
                    let mut line = format!("{set},{}", row + 1);
                    for write in &cells {
                        line.push(',');
                        write(row, &mut line);
                    }
                    writeln!(out, "{line}")?;
                }
            }
            out.flush()
        })
    }
}

/// Adds a row's cell to a line.
type Texts<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

fn texts<'a>(column: &'a LongColumn, set: Option<usize>) -> Texts<'a> {
    match column {
        LongColumn::Other(other) => {
            Box::new(|row, line| match other.cells.get(row).unwrap_or(&None) {
                Some(number) if other.is_numeric => line.push_str(number),
                Some(text) => line.push_str(&quoted(text)),
                None => line.push_str(MISSING),
            })
        }
        LongColumn::Cells(element, cells) => {
            let cells: Cells = cells(set);
            Box::new(move |row, line| match (cells.numbers()[row], element) {
                (number, _) if number.is_nan() => line.push_str(MISSING),
                (number, Element::Real) => line.push_str(ryu::Buffer::new().format(number)),
                (number, Element::Count) => line.push_str(&(number as u32).to_string()),
                (number, Element::Flag) => {
                    line.push_str(if number == 0.0 { "FALSE" } else { "TRUE" })
                }
                (_, Element::Text) => line.push_str(&quoted(cells.label(row).unwrap_or_default())),
            })
        }
    }
}
