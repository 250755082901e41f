//! Lays the data out for the generated density: rows sorted by their pattern of gaps, and all that
//! a block of rows needs side by side in memory.

use super::dataset::batches;
use super::spec::{AxisId, Kind};
use super::{Coordinates, Dataset};
use crate::math::{Aligned, InstructionSet, aligned_zeros};

pub struct Plan {
    pub(super) instruction_set: InstructionSet,
    pub(super) axes: Vec<RowLayout>,
    /// How many coordinates are missing cells.
    pub(super) cells: usize,
    constants: Vec<f64>,
}

/// Rows in blocks of one vector each. The last block's spare lanes hold zeros.
pub struct RowLayout {
    pub rows: usize,
    /// For each block, a vector of each staged column.
    pub columns: Aligned,
    /// For each block and incomplete column, a bit for each lane whose cell is missing. The
    /// patterns are data, so one loop serves any number of them.
    pub gaps: Vec<u8>,
    /// For each incomplete column, its first missing cell's coordinate. The others follow it.
    pub first_cells: Vec<usize>,
}

impl Plan {
    pub(super) fn new(dataset: &Dataset, instruction_set: InstructionSet) -> (Self, Coordinates) {
        let spec = dataset.spec;
        let mut coordinates = Coordinates::new(spec);
        let lanes = instruction_set.lanes();
        let axes = (0..spec.axes.len())
            .map(|axis| RowLayout::new(dataset, axis, lanes, &mut coordinates))
            .collect();
        let cells = coordinates.len();
        for (id, variable) in spec.variables.iter().enumerate() {
            if matches!(variable.kind, Kind::Parameter) {
                coordinates.assign(id, [None].into_iter());
            }
        }
        let constant =
            |&id: &usize| dataset.constants[id].expect("Lacuna's bug: a constant is not data");
        let constants = spec.constants.iter().map(constant).collect();
        (Self { instruction_set, axes, cells, constants }, coordinates)
    }

    #[inline]
    pub fn constants<const N: usize>(&self) -> &[f64; N] {
        self.constants.first_chunk().expect("the plan is made for this density")
    }

    #[inline]
    pub fn parameters<const N: usize>(&self, position: &[f64]) -> [f64; N] {
        *position[self.cells..].first_chunk().expect("a position has every coordinate")
    }

    #[inline]
    pub fn set_derivatives<const N: usize>(&self, gradient: &mut [f64], of_parameters: [f64; N]) {
        gradient[self.cells..].copy_from_slice(&of_parameters);
    }
}

impl RowLayout {
    fn new(dataset: &Dataset, axis: AxisId, lanes: usize, coordinates: &mut Coordinates) -> Self {
        let (staged, incomplete) =
            (dataset.spec.axes[axis].staged, dataset.spec.axes[axis].incomplete);
        let order = row_order(dataset, axis);
        let blocks = order.len().div_ceil(lanes);

        let mut columns = aligned_zeros(blocks * staged.len() * lanes);
        let mut sweep = dataset.sweep(staged);
        for batch in batches(order.len()) {
            dataset.run(&mut sweep, order[batch.clone()].iter().copied());
            for (column, &id) in staged.iter().enumerate() {
                for (block, values) in (batch.start / lanes..).zip(sweep.values(id).chunks(lanes)) {
                    columns[(block * staged.len() + column) * lanes..][..values.len()]
                        .copy_from_slice(values);
                }
            }
        }

        let mut gaps = vec![0; blocks * incomplete.len()];
        let mut first_cells = Vec::new();
        for (column, &variable) in incomplete.iter().enumerate() {
            let missing =
                order.iter().enumerate().filter(|&(_, &row)| dataset.cells[variable][row].is_nan());
            for (at, _) in missing.clone() {
                gaps[at / lanes * incomplete.len() + column] |= 1 << (at % lanes);
            }
            first_cells.push(coordinates.len());
            coordinates.assign(variable, missing.map(|(_, &row)| Some(row)));
        }
        Self { rows: order.len(), columns, gaps, first_cells }
    }
}

/// Any order gives the same density. This one leaves few blocks partly missing.
fn row_order(dataset: &Dataset, axis: AxisId) -> Vec<usize> {
    let incomplete = dataset.spec.axes[axis].incomplete;
    let mut order: Vec<usize> = (0..dataset.lengths[axis]).collect();
    for &variable in incomplete.iter().rev() {
        let (observed, missing): (Vec<_>, Vec<_>) =
            order.iter().partition(|&&row| !dataset.cells[variable][row].is_nan());
        order = [observed, missing].concat();
    }
    order
}
