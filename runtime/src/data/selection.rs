//! The columns that a model asks of a table, on their way from its source.

use super::column::ColumnReader;
use super::number::check_marks;
use super::{Cells, Other, Request, TableReader, names};
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// Whichever of the columns asked for are there.
    Present,
    All,
    /// Also the text of those that were not asked for.
    AllAndOthers,
}

pub struct Selection<'a> {
    /// For the columns that were found, and then for the others. The source gives them their cells.
    pub readers: Vec<ColumnReader<'a>>,
    positions: Vec<Option<usize>>,
}

pub struct Selected {
    pub rows: usize,
    pub columns: Vec<Option<Cells>>,
    pub others: Vec<Other>,
}

impl<'a> Selection<'a> {
    pub fn new(
        requests: &[Request],
        headers: &[String],
        need: Need,
        options: &'a TableReader,
    ) -> Result<Self> {
        let positions = names::positions(requests, headers)?;
        if let Some(at) = positions.iter().position(Option::is_none)
            && need != Need::Present
        {
            let hint =
                "to read a field from a column of another name, mark it `#[column = \"..\"]`";
            return Err(names::absent(requests[at].header, headers, hint));
        }
        for code in &options.missing {
            if let Some(column) = &code.column
                && !headers.iter().any(|header| code.applies_to(header))
            {
                return Err(names::absent(column, headers, "`missing_in` takes one of these"));
            }
        }
        let found = requests.iter().zip(&positions).filter_map(|(&request, &at)| {
            Some(ColumnReader::new(request, request.header, at?, options))
        });
        let others = (0..headers.len())
            .filter(|&at| need == Need::AllAndOthers && !positions.contains(&Some(at)))
            .map(|at| ColumnReader::new(Other::REQUEST, &headers[at], at, options));
        Ok(Self { readers: found.chain(others).collect(), positions })
    }

    /// Of the columns that were asked for and found.
    pub fn found(&self) -> &[ColumnReader<'a>] {
        &self.readers[..self.positions.iter().flatten().count()]
    }

    /// `point_is_usual` says whether `1.234` is a decimal when no cell shows otherwise.
    pub fn finish(self, rows: usize, point_is_usual: bool) -> Result<Selected> {
        let numbers = self.found().iter().map(|reader| (&*reader.header, &reader.numbers));
        check_marks(&Vec::from_iter(numbers), point_is_usual)?;
        let mut readers = self.readers.into_iter();
        let columns = self.positions.iter().map(|at| at.and_then(|_| readers.next()));
        let columns = columns.map(|reader| reader.map(ColumnReader::finish).transpose());
        let columns = columns.collect::<Result<_>>()?;
        let others = readers.filter_map(|reader| Other::new(reader, point_is_usual).transpose());
        Ok(Selected { rows, columns, others: others.collect::<Result<_>>()? })
    }
}
