//! A Parquet file as a table, of which only the columns that are read are ever unpacked.

use arrow_array::new_empty_array;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::column::page::{Page, PageReader};
use parquet::errors::ParquetError;
use parquet::file::serialized_reader::SerializedPageReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::packed::{decoding, invalid};
use super::selection::{Need, Selected, Selection};
use super::table::Source;
use super::{Request, Table, TableReader, arrow};
use crate::{Error, Result};

const FORMAT: &str = "Parquet";
/// A few bytes can stand for any number of rows, and each cell that is read takes eight.
const MAX_CELLS: usize = 500_000_000;
const ROWS_PER_BATCH: usize = 1 << 14;
/// That of the widest decimal.
const MAX_FIXED_WIDTH: i32 = 32;

impl Table {
    /// Reads a Parquet file, with nulls as missing cells. Needs the feature `parquet`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is not Parquet.
    ///
    /// ```
    /// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/formats/files/clinic.parquet");
    /// assert_eq!(lacuna::Table::from_parquet(path)?.rows()?, 4);
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn from_parquet(path: impl AsRef<Path>) -> Result<Self> {
        TableReader::default().parquet(path)
    }
}

impl TableReader {
    /// As [`Table::from_parquet`], with these settings.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn parquet(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let bytes = Bytes::from(std::fs::read(path).map_err(Error::io(path))?);
        let metadata =
            decoding(path, FORMAT, || ArrowReaderMetadata::load(&bytes, Default::default()))?;
        Table::new(Parquet { path: path.into(), bytes, metadata }, self)
    }
}

struct Parquet {
    path: PathBuf,
    bytes: Bytes,
    metadata: ArrowReaderMetadata,
}

impl Source for Parquet {
    fn headers(&self) -> Vec<String> {
        arrow::headers(self.metadata.schema())
    }

    fn select(&self, requests: &[Request], need: Need, options: &TableReader) -> Result<Selected> {
        let selection = Selection::new(requests, &self.headers(), need, options);
        selection.and_then(|selection| self.read(selection)).map_err(|mut error| {
            if let Error::Data { problem, .. } = &mut error {
                problem.push_str(&format!(" (in {})", self.path.display()));
            }
            error
        })
    }
}

impl Parquet {
    fn read(&self, mut selection: Selection) -> Result<Selected> {
        let mut positions = Vec::from_iter(selection.readers.iter().map(|reader| reader.position));
        let rows = usize::try_from(self.metadata.metadata().file_metadata().num_rows());
        let most = MAX_CELLS / positions.len().max(1);
        let rows = rows.ok().filter(|&rows| rows <= most).ok_or_else(|| {
            invalid(&self.path, format!("the columns to be read have over {MAX_CELLS} cells"))
        })?;
        for reader in &selection.readers {
            let of_type = self.metadata.schema().field(reader.position).data_type();
            let empty = self.decoding(|| Ok(new_empty_array(of_type)))?;
            arrow::pusher(&empty, &reader.header).map(drop)?;
        }
        positions.sort_unstable();
        positions.dedup();
        let mut batches = self.decoding(|| {
            let mask = ProjectionMask::roots(self.metadata.parquet_schema(), positions.clone());
            self.check_sizes(&mask)?;
            let (bytes, metadata) = (self.bytes.clone(), self.metadata.clone());
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes, metadata);
            builder.with_projection(mask).with_batch_size(ROWS_PER_BATCH).build()
        })?;
        let mut count = 0;
        while count <= rows
            && let Some(batch) = self.decoding(|| Ok(batches.next().transpose()?))?
        {
            count += batch.num_rows();
            let in_batch = |position| positions.partition_point(|&other| other < position);
            self.decoding(|| Ok(arrow::feed(&mut selection.readers, &batch, in_batch)))??;
        }
        if count != rows {
            let problem = format!("the file is damaged: it lacks the {rows} row(s) that it claims");
            return Err(invalid(&self.path, problem));
        }
        selection.finish(rows, true)
    }

    /// The parquet crate sets aside as much memory as a dictionary or a width claims to need.
    fn check_sizes(&self, mask: &ProjectionMask) -> Result<(), ParquetError> {
        let chunks = self.metadata.metadata().row_groups().iter().flat_map(|group| {
            let leaves = group.columns().iter().enumerate();
            leaves.filter_map(|(leaf, chunk)| mask.leaf_included(leaf).then_some(chunk))
        });
        for chunk in chunks {
            let is_overstated = |page: Page| {
                page.is_dictionary_page() && page.num_values() as usize > 8 * page.buffer().len()
            };
            let mut pages =
                SerializedPageReader::new(Arc::new(self.bytes.clone()), chunk, 0, None)?;
            if chunk.column_descr().type_length() > MAX_FIXED_WIDTH
                || pages.get_next_page()?.is_some_and(is_overstated)
            {
                return Err(ParquetError::General("a column overstates its size".into()));
            }
        }
        Ok(())
    }

    fn decoding<T>(&self, decode: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
        decoding(&self.path, FORMAT, decode)
    }
}
