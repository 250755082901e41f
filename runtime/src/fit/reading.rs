//! Fills a model's struct from a table or from cells.

use super::Model;
use crate::data::{Cells, Request, Table};
use crate::density::spec::{Column, Spec, VariableId};
use crate::{Error, Result};

/// The struct with these cells in its fields.
pub fn from_cells<M: Model>(cells: impl IntoIterator<Item = Cells>) -> M {
    let mut model = M::default();
    model.__fields_mut().into_iter().zip(cells).for_each(|(field, cells)| field.add_column(cells));
    model
}

pub(super) fn from_table<M: Model>(table: &Table) -> Result<M> {
    let (spec, mut model) = (M::__spec(), M::default());
    if let Some((id, _)) = spec.columns().find(|(_, column)| column.headers.is_empty()) {
        let problem =
            "to read a `Matrix` from a table, name its columns: `#[columns(\"x0\", \"x1\")]`"
                .into();
        return Err(Error::data(&[spec.variables[id].name], None, problem));
    }
    let (ids, requests) = requests(spec);
    let mut fields = model.__fields_mut();
    ids.into_iter()
        .zip(table.read(&requests)?)
        .for_each(|(id, cells)| fields[id].add_column(cells));
    Ok(model)
}

/// Each column of a table that the model reads, and the field that it goes to.
pub fn requests(spec: &Spec) -> (Vec<VariableId>, Vec<Request>) {
    let needs_every_row = spec.needs_every_row.is_some();
    let each = spec.columns().flat_map(|(id, column)| {
        let Column { element, incomplete, true_if, categories, names_rows, .. } = *column;
        column.headers.iter().map(move |header| {
            (
                id,
                Request {
                    header,
                    element,
                    incomplete,
                    true_if,
                    categories,
                    names_rows,
                    needs_every_row,
                },
            )
        })
    });
    each.unzip()
}
