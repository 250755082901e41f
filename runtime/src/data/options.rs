//! What a file cannot say about itself.

use super::names::loosely;

/// Reads a [`Table`](crate::Table) with settings of your own. What you leave unsaid is told from
/// the file, as in [`Table::from_csv`](crate::Table::from_csv).
///
/// ```
#[doc = crate::doc_model!()]
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("heights.csv");
/// std::fs::write(&path, b"Name;Height\nZo\xeb;1,625\nBo;-99\n")?;
/// let reader = TableReader::default().encoding("windows-1252").decimal_mark(',').missing([-99]);
/// assert_eq!(Heights::from_table(&reader.csv(&path)?)?.height, [Some(1.625), None]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TableReader {
    pub(super) missing: Vec<MissingCode>,
    pub(super) encoding: Option<String>,
    pub(super) separator: Option<char>,
    pub(super) decimal_mark: Option<char>,
    pub(super) exact_labels: bool,
    #[cfg(feature = "xlsx")]
    pub(super) sheet: Option<String>,
}

#[derive(Clone, Debug)]
pub struct MissingCode {
    /// `None` for every column.
    pub column: Option<String>,
    pub text: String,
    number: Option<f64>,
}

impl MissingCode {
    pub fn applies_to(&self, header: &str) -> bool {
        self.column.as_ref().is_none_or(|column| loosely(column) == loosely(header))
    }

    /// Stata and Parquet may hold a code such as -99.9 in single precision.
    pub fn is(&self, number: f64) -> bool {
        self.number.is_some_and(|code| code == number || f64::from(code as f32) == number)
    }
}

impl TableReader {
    /// Adds codes that mean a missing cell in any column, such as `[-99]` or `["refused"]`. A
    /// number matches however it is written, and text must match exactly.
    pub fn missing(self, codes: impl IntoIterator<Item = impl ToString>) -> Self {
        self.with_codes(None, codes)
    }

    /// As [`Self::missing`], but only under one header, since 99 may be a code for schooling and a
    /// true age.
    pub fn missing_in(self, header: &str, codes: impl IntoIterator<Item = impl ToString>) -> Self {
        self.with_codes(Some(header), codes)
    }

    /// The encoding of a text file by its name on the web, such as `"windows-1252"`, `"shift_jis"`
    /// or `"utf-16le"`. The default is UTF-8, and a byte-order mark overrules either.
    pub fn encoding(self, name: &str) -> Self {
        Self { encoding: Some(name.into()), ..self }
    }

    /// The ASCII character between the cells of a text file.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// `'.'` or `','`. The other may then stand between thousands.
    pub fn decimal_mark(self, mark: char) -> Self {
        Self { decimal_mark: Some(mark), ..self }
    }

    /// Takes labels that differ only in letter case or spacing for different labels, as the
    /// genotypes `Aa` and `aa` are. By default they are refused as a likely slip.
    pub fn exact_labels(self) -> Self {
        Self { exact_labels: true, ..self }
    }

    fn with_codes(
        mut self,
        column: Option<&str>,
        codes: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        self.missing.extend(codes.into_iter().map(|code| {
            let text = code.to_string();
            MissingCode { column: column.map(String::from), number: text.parse().ok(), text }
        }));
        self
    }
}
