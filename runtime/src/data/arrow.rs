//! Arrow's record batches as a table.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type};
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, RecordBatch, downcast_integer_array, downcast_temporal_array};
use arrow_schema::{DataType, Schema};
use rayon::prelude::*;
use std::borrow::Borrow;

use super::column::ColumnReader;
use super::selection::{Need, Selected, Selection};
use super::table::Source;
use super::{Request, Table, TableReader};
use crate::{Error, Result};

/// Up to here an `f64` tells one whole number from the next.
const MAX_EXACT: u128 = 1 << f64::MANTISSA_DIGITS;

impl Table {
    /// The rows of these record batches in order, with nulls as missing cells. The arrays are
    /// shared, not copied. Needs the feature `arrow`.
    ///
    /// # Errors
    ///
    /// If the batches differ in their columns' names or types.
    ///
    /// ```
    /// let batch = arrow_array::record_batch!(("height", Float64, [Some(1.62), None]))?;
    /// assert_eq!(lacuna::Table::from_arrow([&batch, &batch])?.rows()?, 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_arrow(batches: impl IntoIterator<Item = impl Borrow<RecordBatch>>) -> Result<Self> {
        TableReader::default().arrow(batches)
    }
}

impl TableReader {
    /// As [`Table::from_arrow`], with these settings.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn arrow(
        &self,
        batches: impl IntoIterator<Item = impl Borrow<RecordBatch>>,
    ) -> Result<Table> {
        let batches = Vec::from_iter(batches.into_iter().map(|batch| batch.borrow().clone()));
        let columns = |batch: &RecordBatch| {
            let fields = batch.schema_ref().fields().iter();
            Vec::from_iter(fields.map(|field| (field.name().clone(), field.data_type().clone())))
        };
        if let Some(at) = batches.iter().position(|batch| columns(batch) != columns(&batches[0])) {
            let problem = format!("the columns of record batch {at} are not those of batch 0");
            return Err(Error::data(&[], None, problem));
        }
        Table::new(Batches(batches), self)
    }
}

struct Batches(Vec<RecordBatch>);

impl Source for Batches {
    fn headers(&self) -> Vec<String> {
        self.0.first().map_or(Vec::new(), |batch| headers(batch.schema_ref()))
    }

    fn select(&self, requests: &[Request], need: Need, options: &TableReader) -> Result<Selected> {
        let mut selection = Selection::new(requests, &self.headers(), need, options)?;
        for batch in &self.0 {
            feed(&mut selection.readers, batch, |position| position)?;
        }
        selection.finish(self.0.iter().map(RecordBatch::num_rows).sum(), true)
    }
}

pub fn headers(schema: &Schema) -> Vec<String> {
    schema.fields().iter().map(|field| field.name().trim().into()).collect()
}

/// `in_batch` says where a column of the table is in the batch.
pub fn feed(
    readers: &mut [ColumnReader],
    batch: &RecordBatch,
    in_batch: impl Fn(usize) -> usize + Sync,
) -> Result<()> {
    let feed_one = |reader: &mut ColumnReader| {
        let array = batch.column(in_batch(reader.position));
        let (push, nulls) = (pusher(array, &reader.header)?, array.logical_nulls());
        (0..array.len()).try_for_each(|row| match &nulls {
            Some(nulls) if nulls.is_null(row) => reader.push_missing(),
            _ => push(reader, row),
        })
    };
    readers.par_iter_mut().find_map_first(|reader| feed_one(reader).err()).map_or(Ok(()), Err)
}

/// Gives a reader the cell in one row, which is not null.
type Pusher<'a> = Box<dyn Fn(&mut ColumnReader, usize) -> Result<()> + 'a>;

/// Fails if no field can hold the array's type.
pub fn pusher<'a>(array: &'a dyn Array, header: &str) -> Result<Pusher<'a>> {
    macro_rules! each {
        ($array:expr, |$reader:ident, $cells:ident, $row:ident| $push:expr) => {{
            let $cells = $array;
            Ok(Box::new(move |$reader: &mut ColumnReader, $row| $push) as Pusher)
        }};
    }
    macro_rules! text {
        ($array:expr) => {
            each!($array, |reader, cells, row| reader.push_quoted(cells.value(row)))
        };
    }
    macro_rules! float {
        ($type:ty) => {
            each!(array.as_primitive::<$type>(), |reader, cells, row| {
                reader.push_number(cells.value(row).into())
            })
        };
    }
    macro_rules! decimal {
        ($type:ty) => {
            each!(array.as_primitive::<$type>(), |reader, cells, row| {
                reader.push_exact(&cells.value_as_string(row))
            })
        };
    }
    match array.data_type() {
        DataType::Null => Ok(Box::new(|reader, _| reader.push_missing())),
        DataType::Boolean => {
            each!(array.as_boolean(), |reader, cells, row| reader.push_flag(cells.value(row)))
        }
        DataType::Utf8 => text!(array.as_string::<i32>()),
        DataType::LargeUtf8 => text!(array.as_string::<i64>()),
        DataType::Utf8View => text!(array.as_string_view()),
        DataType::Float16 => float!(Float16Type),
        DataType::Float32 => float!(Float32Type),
        DataType::Float64 => float!(Float64Type),
        DataType::Decimal32(..) => decimal!(Decimal32Type),
        DataType::Decimal64(..) => decimal!(Decimal64Type),
        DataType::Decimal128(..) => decimal!(Decimal128Type),
        DataType::Decimal256(..) => decimal!(Decimal256Type),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let push = pusher(dictionary.values(), header)?;
            let is_all_null = dictionary.values().is_empty();
            let keys = if is_all_null { Vec::new() } else { dictionary.normalized_keys() };
            Ok(Box::new(move |reader, row| push(reader, keys[row])))
        }
        other => downcast_integer_array!(
            array => each!(array, |reader, cells, row| match i128::from(cells.value(row)) {
                whole if whole.unsigned_abs() <= MAX_EXACT => reader.push_number(whole as i64 as f64),
                whole => reader.push_exact(&whole.to_string()),
            }),
            DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => downcast_temporal_array!(
                array => each!(array, |reader, cells, row| match cells.value_as_datetime(row) {
                    Some(moment) => reader.push_quoted(moment.to_string().trim_end_matches(" 00:00:00")),
                    None => reader.push_quoted(&format!("{} as a date", cells.value(row))),
                }),
                _ => unreachable!("dates and timestamps are temporal"),
            ),
            _ => {
                let problem = format!("its type is {other}, and a field holds numbers, booleans or text");
                Err(Error::data(&[header], None, problem))
            }
        ),
    }
}
