//! The tables that can be written for other programs.

use std::io::Write;
use std::path::Path;

use super::{csv, html, markup};
use crate::analysis::{Cell, Detail, Sheet};
use crate::density::percent;
use crate::files::write_whole;
use crate::{
    Comparison, Loo, MissingCells, Missingness, Result, Sensitivity, SideBySide, Summary,
    TippingPoint,
};

/// A result that is a table, such as a [`Summary`]. In each format your labels stay text: they
/// start no formula, link or command.
///
/// ```
#[doc = crate::doc_model!()]
/// let summary = heights.sample(&Nuts::default().seed(1))?.summary();
/// assert!(summary.to_csv().starts_with(r#""name","label","mean","sd""#));
/// assert!(summary.to_markdown().contains(r"| height\[1] |"));
/// assert!(summary.to_latex().contains(r"\begin{tabular}{lrrrrrrr}"));
/// # Ok::<(), lacuna::Error>(())
/// ```
pub trait Tabular {
    #[doc(hidden)]
    fn sheet(&self, detail: Detail) -> Sheet;

    /// A header and a line for each row. Each number reads back exactly, and one that is undefined
    /// is `NA`.
    fn to_csv(&self) -> String {
        csv::table(&self.sheet(Detail::Data))
    }

    /// Every row, rounded as when printed, as a pipe table followed by any warnings.
    fn to_markdown(&self) -> String {
        markup::markdown(&self.sheet(Detail::Full))
    }

    /// Every row, rounded as when printed, as a `tabular` that needs no package. Any warnings are
    /// comments.
    fn to_latex(&self) -> String {
        markup::latex(&self.sheet(Detail::Full))
    }

    /// Writes [`Self::to_csv`].
    ///
    /// # Errors
    ///
    /// If the file cannot be written. Any earlier file at that path is then left as it was.
    fn write_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        write_text(path.as_ref(), &self.to_csv())
    }

    /// Writes [`Self::to_markdown`].
    ///
    /// # Errors
    ///
    /// As [`Self::write_csv`].
    fn write_markdown(&self, path: impl AsRef<Path>) -> Result<()> {
        write_text(path.as_ref(), &self.to_markdown())
    }

    /// Writes [`Self::to_latex`].
    ///
    /// # Errors
    ///
    /// As [`Self::write_csv`].
    fn write_latex(&self, path: impl AsRef<Path>) -> Result<()> {
        write_text(path.as_ref(), &self.to_latex())
    }

    /// Shows the table in an evcxr notebook, which calls this on a cell's last value.
    fn evcxr_display(&self) {
        show_in_notebook("text/html", &html::table(&self.sheet(Detail::Brief)));
    }
}

pub(super) fn write_text(path: &Path, text: &str) -> Result<()> {
    write_whole(path, |file| file.write_all(text.as_bytes()))
}

pub(super) fn show_in_notebook(media_type: &str, content: &str) {
    println!("EVCXR_BEGIN_CONTENT {media_type}\n{}\nEVCXR_END_CONTENT", content.trim_end());
}

impl Tabular for Summary {
    fn sheet(&self, detail: Detail) -> Sheet {
        self.sheet(detail)
    }
}

/// Tables that have one form.
macro_rules! tabular {
    ($($table:ty),*) => {$(
        impl Tabular for $table {
            fn sheet(&self, _: Detail) -> Sheet {
                self.sheet()
            }
        }
    )*};
}

tabular!(Comparison, Loo, Sensitivity, SideBySide, TippingPoint);

impl Tabular for Missingness {
    fn sheet(&self, _: Detail) -> Sheet {
        let cells = |&MissingCells { ref name, missing, cells }: &MissingCells| {
            let (missing, cells) = (missing as f64, cells as f64);
            let share = Cell::Figure(missing / cells, percent(missing / cells));
            vec![Cell::text(name), Cell::fixed(missing, 0), Cell::fixed(cells, 0), share]
        };
        let lost = format!("Complete cases would lose {} row(s).", self.incomplete_rows().len());
        let predictors = self.predictors().iter().map(ToString::to_string);
        Sheet {
            notes: [lost].into_iter().chain(predictors).collect(),
            ..Sheet::new(&["column", "missing", "of", "share"], self.columns().iter().map(cells))
        }
    }
}
