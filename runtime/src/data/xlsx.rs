//! A workbook's sheet as a table. It is turned into text with a line for each row, so that titles,
//! empty rows and totals are treated as they would be in its export.

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use std::io::{self, Cursor, Read};
use std::path::Path;

use super::column::{UNCALCULATED, quoted};
use super::csv::Delimited;
use super::packed::{decoding, invalid};
use super::{Table, TableReader};
use crate::error::{listed, shown};
use crate::{Error, Result};

const FORMAT: &str = "an xlsx workbook without a password";
/// Of the unpacked workbook, and of a sheet's text.
const MAX_BYTES: u64 = 2_000_000_000;
/// The rows and columns that a sheet has.
const GRID: (u32, u32) = (1 << 20, 1 << 14);
const MAX_SHEETS_SHOWN: usize = 30;

type Failure = Box<dyn std::error::Error>;
type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

impl Table {
    /// Reads the first visible sheet of an Excel workbook. Needs the feature `xlsx`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is not such a workbook.
    ///
    /// ```
    /// use lacuna::prelude::*;
    ///
    /// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/formats/files/clinic.xlsx");
    /// assert_eq!(Table::from_xlsx(path)?.rows()?, 4);
    /// assert_eq!(TableReader::default().sheet("Series").xlsx(path)?.headers()[1], "y");
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn from_xlsx(path: impl AsRef<Path>) -> Result<Self> {
        TableReader::default().xlsx(path)
    }
}

impl TableReader {
    /// The name of the sheet that [`Self::xlsx`] reads.
    pub fn sheet(self, name: &str) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// As [`Table::from_xlsx`], with these settings.
    ///
    /// # Errors
    ///
    /// As there, or if there is no such sheet.
    pub fn xlsx(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let mut workbook = decoding(path, FORMAT, || open(&bytes))?;
        let sheet = self.choose_sheet(&workbook).map_err(|problem| invalid(path, problem))?;
        let mark = self.decimal_mark.unwrap_or('.');
        let text = decoding(path, FORMAT, || sheet_text(&mut workbook, &sheet, mark))?;
        let mut sheet = format!("on the sheet {}", quoted(&sheet));
        if self.sheet.is_none() && workbook.sheets_metadata().len() > 1 {
            sheet += &format!("; `TableReader::sheet` chooses among {}", sheet_names(&workbook));
        }
        let (path, separator) = (path.into(), Some(b'\t'));
        Table::new(Delimited { path, text, separator, sheet: Some(sheet) }, self)
    }

    fn choose_sheet(&self, workbook: &Workbook) -> Result<String, String> {
        let chosen = workbook.sheets_metadata().iter().find(|sheet| match &self.sheet {
            Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
            None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
        });
        chosen.map(|sheet| sheet.name.clone()).ok_or_else(|| {
            format!(
                "there is no sheet {} among {}",
                self.sheet.as_deref().map_or("of visible cells".into(), quoted),
                sheet_names(workbook)
            )
        })
    }
}

fn sheet_names(workbook: &Workbook) -> String {
    listed(workbook.sheet_names().iter().map(|name| quoted(name)), MAX_SHEETS_SHOWN)
}

/// calamine limits no size, and stops reading a sheet before its checksum.
fn open(bytes: &[u8]) -> Result<Workbook<'_>, Failure> {
    let (mut archive, mut left) = (zip::ZipArchive::new(Cursor::new(bytes))?, MAX_BYTES);
    for at in 0..archive.len() {
        let part = archive.by_index(at)?;
        let size = part.size();
        left = left.checked_sub(size).ok_or_else(too_large)?;
        if io::copy(&mut part.take(size + 1), &mut io::sink())? != size {
            return Err("a part of it is not of its stated size".into());
        }
    }
    Ok(Xlsx::new(Cursor::new(bytes))?)
}

fn too_large() -> Failure {
    format!("it unpacks to over {MAX_BYTES} bytes").into()
}

fn sheet_text(workbook: &mut Workbook, sheet: &str, mark: char) -> Result<String, Failure> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let (mut text, mut last) = (String::new(), None);
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        let written = match cell.value {
            DataRef::Empty if cell.formula.is_none() => continue,
            value => cell_text(value, mark),
        };
        let (row, column) = cell.pos;
        if Some(cell.pos) <= last || row >= GRID.0 || column >= GRID.1 {
            return Err("a cell is out of order or off the sheet".into());
        }
        let (last_row, last_column) = last.replace(cell.pos).unwrap_or_default();
        // The tab makes an empty row one of empty cells, as in an export.
        (last_row..row).for_each(|_| text.push_str("\t\n"));
        let from = if row == last_row { last_column } else { 0 };
        (from..column).for_each(|_| text.push('\t'));
        text.push_str(&written);
        if text.len() as u64 > MAX_BYTES {
            return Err(too_large());
        }
    }
    Ok(text)
}

fn cell_text(value: DataRef, mark: char) -> String {
    let on_one_line = |text: &str| match text.replace("\r\n", " ").replace(['\t', '\r', '\n'], " ")
    {
        text if text.contains('"') => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text,
    };
    match value {
        DataRef::Int(whole) => whole.to_string(),
        DataRef::Float(number) if mark == ',' => shown(number).replace('.', ","),
        DataRef::Float(number) => shown(number),
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::DateTime(moment) => date_text(moment),
        DataRef::SharedString(text) => on_one_line(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            on_one_line(&text)
        }
        // This is how SPSS exports a missing cell.
        DataRef::Error(calamine::CellErrorType::Null) => "NA".into(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => UNCALCULATED.into(),
    }
}

/// Never a number, since a date among measurements is mostly one that Excel has mistaken.
fn date_text(moment: ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
    text.trim_end_matches(" 00:00:00").into()
}
