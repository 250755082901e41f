//! Draws and tables as CSV.

use rayon::prelude::*;
use std::io::{self, Write};
use std::path::Path;

use crate::analysis::{Cell, Sheet};
use crate::files::write_whole;
use crate::{Fit, Posterior, Result};

/// How many numbers are turned into text, by all threads, between one write and the next.
const NUMBERS_PER_WRITE: usize = 1 << 18;
pub const MISSING: &str = "NA";

impl<M> Fit<M> {
    /// Writes one line for each draw: `.chain` and `.iteration`, both counted from 1, then every
    /// unknown. Each number reads back exactly, and a missing cell of text is written as its label.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. Any earlier file at that path is then left as it was.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("draws.csv");
    /// heights.sample(&Nuts::default().seed(1))?.write_csv(&path)?;
    /// let text = std::fs::read_to_string(&path)?;
    /// assert!(text.starts_with(".chain,.iteration,mu,sigma,height[1]\n1,1,"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        self.posterior().write_csv(path)
    }
}

impl Posterior {
    /// As [`Fit::write_csv`].
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), |file| write_draws(self, file))
    }
}

fn write_draws(posterior: &Posterior, out: &mut dyn Write) -> io::Result<()> {
    let names = posterior.names().iter().map(|name| as_text(name));
    let mut header = csv::Writer::from_writer(&mut *out);
    header.write_record([".chain".into(), ".iteration".into()].into_iter().chain(names))?;
    header.flush()?;
    drop(header);

    let run = posterior.run();
    let line = |&(draw, position): &(usize, &[f64])| {
        let mut line =
            format!("{},{}", run.chains[draw / run.draws()].index + 1, draw % run.draws() + 1);
        let mut digits = ryu::Buffer::new();
        for entry in posterior.entries() {
            let value = position[entry.coordinate];
            line.push(',');
            match entry.categories.as_ref().filter(|categories| categories.is_text) {
                Some(categories) => line.push_str(&quoted(&categories.labels[value as usize])),
                None => line.push_str(digits.format(value)),
            }
        }
        line + "\n"
    };
    let draws: Vec<(usize, &[f64])> = run.positions().enumerate().collect();
    for draws in draws.chunks(NUMBERS_PER_WRITE.div_ceil(run.width)) {
        out.write_all(draws.par_iter().map(line).collect::<String>().as_bytes())?;
    }
    Ok(())
}

pub fn table(sheet: &Sheet) -> String {
    let written = |cell: &Cell| match cell {
        Cell::Text(text) => quoted(text),
        Cell::Figure(value, _) if value.is_nan() => MISSING.into(),
        Cell::Figure(value, _) => ryu::Buffer::new().format(*value).into(),
    };
    let header = Vec::from_iter(sheet.header.iter().map(|title| quoted(title)));
    let rows = sheet.rows.iter().map(|row| row.iter().map(written).collect());
    [header].into_iter().chain(rows).map(|cells| cells.join(",") + "\n").collect()
}

/// Quotes tell a label such as NA from a missing cell.
pub fn quoted(label: &str) -> String {
    format!("\"{}\"", as_text(label).replace('"', "\"\""))
}

/// A spreadsheet would run a cell that starts like a formula. Signs alone, or a number, make none.
fn as_text(name: &str) -> String {
    let is_inert = name.chars().all(|sign| matches!(sign, '+' | '-'))
        || name.parse().is_ok_and(f64::is_finite);
    if name.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_inert {
        format!("'{name}")
    } else {
        name.into()
    }
}
