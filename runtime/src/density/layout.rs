//! Lays out what a loop reads: in blocks of one vector, with all that a block needs side by side.

use super::spec::{Axis, Loop, SpaceId, Step};
use super::{Dataset, Evaluator};
use crate::math::{Aligned, MAX_LANES, aligned_zeros};

/// Sorting smaller groups leaves every block mixed, and makes its additions wait for each other.
const MIN_SORTED_GROUP: usize = 5;

/// The last block's spare lanes hold zeros, and repeat its last offsets.
pub struct Layout {
    pub elements: usize,
    /// For each block, a vector of each staged column.
    pub columns: Aligned,
    /// For each block and unknown, a bit for each lane that has a coordinate. The patterns of gaps
    /// are data, so one loop serves any number of them.
    pub gaps: Vec<u8>,
    /// For each unknown, its first coordinate. The others follow it.
    pub first_cells: Vec<usize>,
    /// For each block, each of the loop's links.
    pub links: Vec<Link>,
}

/// Where in another array the lanes of a block gather from or scatter to.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub offsets: [u32; MAX_LANES],
    pub spacing: Spacing,
}

#[derive(Clone, Copy, Default)]
pub enum Spacing {
    /// The lanes whose bit is set have the last offset, and the others the first.
    Ends(u8),
    Consecutive,
    #[default]
    Irregular,
}

impl Link {
    fn new(found: &[Option<usize>], lanes: usize) -> Self {
        let offsets =
            std::array::from_fn(|lane| found[lane.min(found.len() - 1)].unwrap_or(0) as u32);
        let (used, first, last) = (&offsets[..lanes], offsets[0], offsets[lanes - 1]);
        let spacing = if used.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            Spacing::Consecutive
        } else if used.iter().all(|&offset| offset == first || offset == last) {
            Spacing::Ends(
                used.iter().rfold(0, |bits, &offset| bits << 1 | u8::from(offset != first)),
            )
        } else {
            Spacing::Irregular
        };
        Self { offsets, spacing }
    }
}

/// The order in which the loops over a space take its elements. Any gives the same density. Sorting
/// rows by their gaps and then their groups leaves few blocks with a mixture of either; but an array
/// that is kept in a buffer has to stay in the order that offsets count in.
pub fn order(dataset: &Dataset, space: SpaceId) -> Vec<usize> {
    let (spec, mut evaluator) = (dataset.spec, Evaluator::new(dataset, None));
    let mut order: Vec<usize> = (0..dataset.size(space)).collect();
    let is_rows = matches!(spec.spaces[space], &[axis] if matches!(spec.axes[axis], Axis::Rows(_)));
    if !is_rows || spec.buffers.iter().any(|buffer| buffer.space == space) {
        return order;
    }
    let loops = spec
        .steps
        .iter()
        .filter_map(|step| if let Step::Loop(pass) = step { Some(pass) } else { None });
    let mut links: Vec<_> =
        loops.filter(|pass| pass.space == space).flat_map(|pass| pass.links).collect();
    links.sort_by_key(|&&(offsets, into)| (dataset.size(into), offsets));
    links.dedup();
    links.retain(|&&(_, into)| dataset.size(into) * MIN_SORTED_GROUP <= order.len());
    let masks = spec
        .unknowns
        .iter()
        .rev()
        .filter(|unknown| spec.variables[unknown.variable].space == space);
    // A counting sort by each key, from the one that matters least.
    for (key, size) in links
        .into_iter()
        .map(|&(offsets, into)| (offsets, dataset.size(into)))
        .chain(masks.map(|unknown| (unknown.mask, 2)))
    {
        let keys: Vec<usize> =
            evaluator.all(key, space).into_iter().map(|key| (key as usize).min(size)).collect();
        let mut next = vec![0; size + 2];
        keys.iter().for_each(|&key| next[key + 1] += 1);
        (1..next.len()).for_each(|key| next[key] += next[key - 1]);
        for element in order.clone() {
            order[next[keys[element]]] = element;
            next[keys[element]] += 1;
        }
    }
    order
}

impl Layout {
    /// `first_cells` has each variable's first coordinate.
    pub fn new(
        dataset: &Dataset,
        pass: &Loop,
        order: &[usize],
        lanes: usize,
        first_cells: &[usize],
    ) -> Self {
        let mut evaluator = Evaluator::new(dataset, None);
        let (blocks, staged, cells, links) =
            (order.len().div_ceil(lanes), pass.staged.len(), pass.cells.len(), pass.links.len());
        let (mut columns, mut gaps, mut all_links) = (
            aligned_zeros(blocks * staged * lanes),
            vec![0; blocks * cells],
            vec![Link::default(); blocks * links],
        );
        let batch = evaluator.batch();
        for (first_block, elements) in (0..).step_by(batch / lanes).zip(order.chunks(batch)) {
            for (column, &id) in pass.staged.iter().enumerate() {
                for (block, values) in
                    (first_block..).zip(evaluator.values(id, elements).chunks(lanes))
                {
                    columns[(block * staged + column) * lanes..][..values.len()]
                        .copy_from_slice(values);
                }
            }
            for (cell, &variable) in pass.cells.iter().enumerate() {
                let unknown = dataset
                    .spec
                    .unknowns
                    .iter()
                    .find(|unknown| unknown.variable == variable)
                    .expect("only unknowns have cells");
                for (block, mask) in
                    (first_block..).zip(evaluator.values(unknown.mask, elements).chunks(lanes))
                {
                    gaps[block * cells + cell] = mask
                        .iter()
                        .rfold(0, |bits, &is_unknown| bits << 1 | u8::from(is_unknown != 0.0));
                }
            }
            for (link, &(id, into)) in pass.links.iter().enumerate() {
                for (block, found) in (first_block..)
                    .zip(evaluator.offsets(id, elements, dataset.size(into)).chunks(lanes))
                {
                    all_links[block * links + link] = Link::new(found, lanes);
                }
            }
        }
        let first_cells = pass.cells.iter().map(|&id| first_cells[id]).collect();
        Self { elements: order.len(), columns, gaps, first_cells, links: all_links }
    }
}
