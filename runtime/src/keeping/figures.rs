//! The means, sds and knots that a fit took from other data, as one of the complete cases does.
//!
//! A node's number means nothing to another build, so a figure goes by its kind, by the columns
//! that it reads, and by what its expression comes to on the saved data.

use std::sync::Arc;

use super::record::Figure;
use crate::Result;
use crate::data::{Cells, FieldValue};
use crate::density::spec::{NodeId, Op, Reduction, Spec};
use crate::density::{Dataset, Evaluator, Kept};
use crate::fit::leaves_under;

const ROUNDING: f64 = 1e-9;

/// So that saved cells need not pass through the struct, which would repeat each label in every row.
impl FieldValue for Cells {
    fn to_cells(&self, _: &str) -> Result<Cells> {
        Ok(self.clone())
    }

    fn add_column(&mut self, cells: Cells) {
        *self = cells;
    }
}

pub fn dataset(spec: &'static Spec, fields: &[Cells], inherited: &Kept) -> Result<Dataset> {
    let fields = Vec::from_iter(fields.iter().map(|cells| cells as &dyn FieldValue));
    Dataset::new(spec, &fields, inherited)
}

/// Those of data that inherited none.
fn own_figures(own: &Dataset) -> impl Iterator<Item = (NodeId, Figure)> {
    own.spec.nodes.iter().enumerate().filter_map(|(id, node)| {
        let Op::Reduce(reduction, space, cells) = node.op else { return None };
        let kind = match reduction {
            Reduction::ObservedMean => "mean".into(),
            Reduction::ObservedSd => "sd".into(),
            Reduction::ObservedQuantile(part, whole) => format!("quantile {part}/{whole}"),
            _ => return None,
        };
        let value = *own.kept.get(&id)?.first()?;
        let read = leaves_under(own.spec, cells).into_iter().filter(|(leaf, _)| leaf.holds_cells());
        let mut columns =
            Vec::from_iter(read.map(|(_, id)| own.spec.variables[id].name.to_owned()));
        columns.sort();
        columns.dedup();
        let cells = Evaluator::new(own, None).all(cells, space);
        let observed = cells.into_iter().zip(1u32..).filter(|(cell, _)| cell.is_finite());
        let signatures = observed.fold([0.0; 2], |[values, order], (cell, place)| {
            [values + (cell + 1.0).asinh(), order + cell / f64::from(place)]
        });
        Some((id, Figure { kind, columns, signatures, value }))
    })
}

/// None if the data that were fitted have the same figures as their `own`.
pub fn to_save(fitted: &Dataset, own: &Dataset) -> Vec<Figure> {
    let used = |id: NodeId| fitted.kept[&id][0];
    let all = Vec::from_iter(own_figures(own));
    if all.iter().all(|(id, figure)| used(*id).to_bits() == figure.value.to_bits()) {
        return Vec::new();
    }
    all.into_iter().map(|(id, figure)| Figure { value: used(id), ..figure }).collect()
}

/// `None` if the model has a figure of a kind that was not saved.
pub fn to_inherit(saved: &[Figure], own: &Dataset) -> Option<Kept> {
    let inherit = |(id, wanted): (NodeId, Figure)| {
        let distance = |figure: &&Figure| {
            let [values, order] =
                [0, 1].map(|at| (figure.signatures[at] - wanted.signatures[at]).abs());
            let has_other_values = values > ROUNDING * (1.0 + wanted.signatures[0].abs());
            (figure.columns != wanted.columns, has_other_values, order.to_bits())
        };
        let nearest =
            saved.iter().filter(|figure| figure.kind == wanted.kind).min_by_key(distance)?;
        Some((id, Arc::new(vec![nearest.value])))
    };
    own_figures(own).map(inherit).collect()
}
