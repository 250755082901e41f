//! The columns of a file that a model does not read, kept so that they can be written out again.

use super::cell::{CellReader, MISSING, is_any, plainly, quoted};
use super::{Fault, Header, Records};

pub struct Other {
    pub name: String,
    /// As they were written, but that numbers have a decimal point.
    pub cells: Vec<Option<String>>,
    pub is_numeric: bool,
}

/// Each with its position in a record.
pub struct Unasked(Vec<(usize, Other)>);

impl Unasked {
    /// The records must be at the header.
    pub fn new(records: &Records, header: &Header, is_wanted: bool) -> Self {
        let unasked = (0..header.width).filter(|at| is_wanted && !header.positions.contains(at));
        let other =
            |at| Other { name: records.cell(at).into(), cells: Vec::new(), is_numeric: false };
        Self(unasked.map(|at| (at, other(at))).collect())
    }

    pub fn push(&mut self, records: &Records) -> Result<(), Fault> {
        for (at, other) in &mut self.0 {
            let text = if *at < records.width() { records.cell(*at) } else { "" };
            if [text, &other.name].iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
                let problem = format!(
                    "{} under {} is not UTF-8; save the file in that encoding",
                    quoted(text),
                    quoted(&other.name)
                );
                return Err(Fault { offset: records.offset(), problem });
            }
            let is_missing = text.is_empty() || (text == "NA" && !records.is_quoted(*at));
            other.cells.push((!is_missing).then(|| text.into()));
        }
        Ok(())
    }

    /// Leaves out those with neither a name nor a cell.
    pub fn finish(self, separator: u8) -> Vec<Other> {
        let has_content = |(_, other): &(usize, Other)| {
            !other.name.is_empty() || other.cells.iter().any(Option::is_some)
        };
        let finish = |(at, mut other): (usize, Other)| {
            if other.name.is_empty() {
                other.name = format!("column_{}", at + 1);
            }
            let (mut reader, fault) =
                (CellReader::new(separator), |problem| Fault { offset: 0, problem });
            let is_number = |text: &String| {
                is_any(text, &MISSING) || reader.number(text, &fault).is_some_and(f64::is_finite)
            };
            other.is_numeric =
                other.cells.iter().flatten().all(is_number) && reader.finish().is_ok();
            for cell in other.cells.iter_mut().filter(|_| other.is_numeric) {
                *cell = cell.as_deref().filter(|text| !is_any(text, &MISSING)).map(plainly);
            }
            other
        };
        self.0.into_iter().filter(has_content).map(finish).collect()
    }
}
