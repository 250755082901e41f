//! Record batches in memory.

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use lacuna::prelude::*;
use std::sync::Arc;

use crate::support::assert_mentions;
use crate::{Clinic, Single};

fn batch(name: &str, array: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_from_iter([(name, Arc::new(array) as ArrayRef)]).unwrap()
}

fn y(array: impl Array + 'static) -> lacuna::Result<Vec<Option<f64>>> {
    Ok(Single::from_table(&Table::from_arrow([batch("y", array)])?)?.y)
}

#[test]
fn nulls_are_missing_in_every_type() -> lacuna::Result<()> {
    let expected = [Some(2.0), None];
    assert_eq!(y(UInt8Array::from(vec![Some(2), None]))?, expected);
    assert_eq!(y(Float64Array::from(vec![Some(0.0), Some(2.0), None]).slice(1, 2))?, expected);
    assert_eq!(y(StringViewArray::from(vec![Some("2"), None]))?, expected);
    let hundredths = Decimal128Array::from(vec![Some(200), None]).with_precision_and_scale(5, 2);
    assert_eq!(y(hundredths.unwrap())?, expected);
    let values = Arc::new(Int32Array::from(vec![None, Some(2)]));
    assert_eq!(y(DictionaryArray::new(Int8Array::from(vec![1, 0]), values))?, expected);
    assert_eq!(y(DictionaryArray::<Int8Type>::from_iter([None::<&str>]))?, [None]);
    assert_eq!(y(NullArray::new(2))?, [None; 2]);
    Ok(())
}

#[test]
fn batches_follow_one_another() -> lacuna::Result<()> {
    let [first, second] = [1.0, f64::INFINITY].map(|y| batch("y", Float64Array::from(vec![y; 2])));
    let error = Single::from_table(&Table::from_arrow([&first, &second])?).unwrap_err();
    assert_mentions(&error, &["`y`, row 2", "inf"]);
    let other = batch("x", Float64Array::from(vec![1.0]));
    assert_mentions(&Table::from_arrow([first, other]).unwrap_err(), &["batch 1"]);
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])]);
    assert_mentions(&y(lists).unwrap_err(), &["`y`", "List"]);
    Ok(())
}

#[test]
fn long_identifiers_stay_apart() -> lacuna::Result<()> {
    let mut table =
        Table::from_arrow([batch("site", UInt64Array::from(vec![u64::MAX, u64::MAX - 1]))])?;
    for header in ["price", "body_mass", "visits", "ill", "diet", "day"] {
        table = table.with(header, [1, 0]);
    }
    assert_eq!(Clinic::from_table(&table)?.site, ["18446744073709551615", "18446744073709551614"]);
    Ok(())
}
