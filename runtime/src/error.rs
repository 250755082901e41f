//! Everything that can go wrong at run time.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of a call that can fail.
///
/// ```
/// fn main() -> lacuna::Result<()> {
///     Ok(())
/// }
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. `Debug` gives the same words as `Display`, since `main` prints that.
///
/// ```
#[doc = crate::doc_model!()]
/// let data = Heights { height: vec![Some(1.7), Some(f64::INFINITY)] };
/// let error = data.sample(&Nuts::default()).unwrap_err();
/// assert!(matches!(error, lacuna::Error::Data { row: Some(1), .. }));
/// ```
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },

    /// A file's text is broken, ambiguous or does not fit the struct.
    #[error("{}, line {line}: {problem}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// Counted from 1, as an editor does.
        line: usize,
        /// The column, row and text, and what is wrong with them.
        problem: String,
    },

    /// A saved fit, part or checkpoint is damaged, too new, or from another model or run.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    Saved {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, or how it differs.
        problem: String,
    },

    /// The data do not fit the model.
    #[error("{}{problem}", Location(fields, *row))]
    #[non_exhaustive]
    Data {
        /// The fields at fault.
        fields: Vec<String>,
        /// Counted from 0, in the data's own order.
        row: Option<usize>,
        /// The values, and what they break.
        problem: String,
    },

    /// The sampler cannot run as it was asked to.
    #[error("{0}")]
    Settings(String),

    /// The call has no meaning for this model or this variable.
    #[error("{0}")]
    Inapplicable(String),

    /// No point was found at which the log density and its gradient are finite.
    #[error(
        "no starting point was found with a finite log density and gradient; look for a value \
         that overflows, such as `exp` of a large column, and rescale that column"
    )]
    #[non_exhaustive]
    NoStart {
        /// The last point tried.
        position: Vec<f64>,
    },

    /// The draws plainly do not describe the posterior. [`Error::fit`] and [`Error::posterior`]
    /// still give them.
    #[error("{report}")]
    #[non_exhaustive]
    Unreliable {
        /// The unknowns at fault, and what to try.
        report: String,
        #[doc(hidden)]
        draws: Box<dyn Any + Send + Sync>,
    },

    /// The run was cancelled, or `until_ess` ran out of memory. [`Error::fit`] and
    /// [`Error::posterior`] give the draws so far, if there are any.
    #[error("{report}")]
    #[non_exhaustive]
    Unfinished {
        /// Why, and how far it came.
        report: String,
        #[doc(hidden)]
        draws: Box<dyn Any + Send + Sync>,
    },

    /// Your own function or density panicked, with this message.
    #[error("a function panicked: {0}")]
    Panic(String),
}

/// For work that calls a user's code. What it was changing must not be used after a panic.
pub(crate) fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let words = panic.downcast_ref().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::Panic(words.unwrap_or("it gave no message").into()))
    })
}

impl Error {
    pub(crate) fn data(fields: &[&str], row: Option<usize>, problem: String) -> Self {
        Self::Data { fields: fields.iter().map(|&name| name.into()).collect(), row, problem }
    }

    pub(crate) fn saved(path: &Path, problem: String) -> Self {
        Self::Saved { path: path.into(), problem }
    }

    /// For a file that has the right checksum, and yet is not as Lacuna writes them.
    pub(crate) fn malformed(path: &Path, what: &str) -> Self {
        Self::saved(path, format!("it is malformed in {what}, though its checksum is right"))
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Io { path: path.into(), source }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The start of a message about some fields, or about their cells in one row.
pub(crate) struct Location<'a, S>(pub &'a [S], pub Option<usize>);

impl<S: AsRef<str>> fmt::Display for Location<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<String> =
            self.0.iter().map(|name| format!("`{}`", name.as_ref())).collect();
        parts.extend(self.1.map(|row| format!("row {row} (counting from 0)")));
        if parts.is_empty() { Ok(()) } else { write!(f, "{}: ", parts.join(", ")) }
    }
}

/// A number for a message: in full, but without hundreds of zeros.
pub(crate) fn shown(value: f64) -> String {
    let ordinary = value == 0.0 || (1e-5..1e15).contains(&value.abs());
    if ordinary { value.to_string() } else { format!("{value:e}") }
}

/// The first few, and how many more there are.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items.take(most).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") }
}
