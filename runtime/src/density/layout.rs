//! Lays out what a loop reads: in blocks of one vector, with all that a block needs side by side.

use std::collections::HashMap;
use std::ops::Range;

use super::merging::{Merged, merge};
use super::spec::{Loop, NodeId, SpaceId, Spec, Step};
use super::{Dataset, Evaluator};
use crate::math::{Aligned, MAX_LANES, aligned_zeros};

/// Sorting smaller groups leaves every block mixed, and makes its additions wait for each other.
const MIN_SORTED_GROUP: usize = 5;
/// Blocks between one folding of the running sums and the next. That bounds their rounding
/// error, and keeps a product of factors up to 2 from overflowing.
const MAX_RUN: usize = 512;

/// The last block's spare lanes hold zeros, and repeat its last offsets.
pub struct Layout {
    /// The place of its first element in the buffers.
    pub first: usize,
    pub runs: Vec<Run>,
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

/// Consecutive blocks whose lanes have the same weights. A spare lane's is 0.
pub struct Run {
    pub end: usize,
    pub weights: [f64; MAX_LANES],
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
    fn new(found: &[Option<usize>], into: &Order, lanes: usize) -> Self {
        let offsets = std::array::from_fn(|lane| {
            found[lane.min(found.len() - 1)].map_or(0, |element| into.place(element)) as u32
        });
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

/// The order in which the loops over a space take its elements, and in which its buffers hold them.
#[derive(Default)]
pub struct Order {
    pub elements: Vec<usize>,
    /// Each element's place among those, if they are rearranged and anything points into them.
    places: Vec<u32>,
    /// These two are empty unless rows were merged.
    weights: Vec<f64>,
    replaced: HashMap<NodeId, Vec<(usize, f64)>>,
    /// If so, how many are left, and whether any was compressed.
    pub merged_len: Option<(usize, bool)>,
}

impl Order {
    pub fn new(dataset: &Dataset, space: SpaceId) -> Self {
        let spec = dataset.spec;
        let is_used = spec
            .steps
            .iter()
            .any(|step| matches!(step, Step::Loop(pass) if pass.space == space))
            || spec.unknowns.iter().any(|unknown| spec.variables[unknown.variable].space == space);
        if !is_used {
            return Self::default();
        }
        let level = dataset.spec.levels.iter().position(|level| level.space == space);
        let elements = match level.filter(|_| can_rearrange(dataset.spec, space)) {
            Some(level) => dataset.levels[level].order.clone(),
            None => sorted(dataset, space),
        };
        if let Some(Merged { elements, weights, replaced }) = merge(dataset, space, &elements) {
            let merged_len = Some((elements.len(), !replaced.is_empty()));
            return Self { elements, places: Vec::new(), weights, replaced, merged_len };
        }
        let has_buffer = dataset.spec.buffers.iter().any(|buffer| buffer.space == space);
        let mut places =
            vec![0; if has_buffer && !elements.is_sorted() { elements.len() } else { 0 }];
        if !places.is_empty() {
            elements.iter().zip(0..).for_each(|(&element, place)| places[element] = place);
        }
        Self { elements, places, ..Self::default() }
    }

    /// Keeps only what [`Self::place`] needs.
    pub fn into_places(self) -> Self {
        Self { places: self.places, merged_len: self.merged_len, ..Self::default() }
    }

    pub fn place(&self, element: usize) -> usize {
        self.places.get(element).map_or(element, |&place| place as usize)
    }
}

/// Not if a routine or a recursion takes the rows in order, or if lags or arrays with further axes
/// read them, which is quickest when they are left as they are.
fn can_rearrange(spec: &Spec, space: SpaceId) -> bool {
    let has_rows =
        |other: SpaceId| spec.spaces[space].iter().all(|axis| spec.spaces[other].contains(axis));
    let needs_order = |step: &Step| match step {
        Step::Whole { operands, result, .. } => {
            operands.iter().chain([result]).any(|&buffer| spec.buffers[buffer].space == space)
        }
        Step::Loop(pass) => {
            has_rows(pass.space) && pass.links.iter().any(|&(_, into)| has_rows(into))
        }
        _ => false,
    };
    spec.table_over(space).is_some() && !spec.steps.iter().any(needs_order)
}

/// Any order gives the same density. Sorting rows by their gaps and then their groups leaves few
/// blocks with a mixture of either.
pub fn sorted(dataset: &Dataset, space: SpaceId) -> Vec<usize> {
    let (spec, mut evaluator) = (dataset.spec, Evaluator::new(dataset, None));
    let mut order: Vec<usize> = (0..dataset.size(space)).collect();
    if !can_rearrange(spec, space) {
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

/// All that a loop runs over.
pub struct Rows<'a> {
    pub dataset: &'a Dataset,
    pub pass: &'a Loop,
    pub orders: &'a [Order],
    /// Each variable's first coordinate.
    pub first_coordinates: &'a [usize],
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        self.orders[self.pass.space].elements.len()
    }

    pub fn first_cells(&self) -> Vec<usize> {
        self.pass.cells.iter().map(|&id| self.first_coordinates[id]).collect()
    }

    fn runs(&self, places: Range<usize>, lanes: usize) -> Vec<Run> {
        let (all, mut runs, mut start) =
            (&self.orders[self.pass.space].weights, Vec::<Run>::new(), 0);
        for (block, first) in places.clone().step_by(lanes).enumerate() {
            let weights = std::array::from_fn(|lane| match first + lane {
                place if lane < lanes && place < places.end => {
                    all.get(place).copied().unwrap_or(1.0)
                }
                _ => 0.0,
            });
            match runs.last_mut() {
                Some(run) if run.weights == weights && block < start + MAX_RUN => run.end += 1,
                _ => {
                    start = block;
                    runs.push(Run { end: block + 1, weights });
                }
            }
        }
        runs
    }

    /// Of the elements at these places in the order.
    pub fn layout(&self, places: Range<usize>) -> Layout {
        let (&Self { dataset, pass, orders, .. }, lanes) =
            (self, self.dataset.binding.instruction_set.lanes());
        let (mut evaluator, order) =
            (Evaluator::new(dataset, None), &orders[pass.space].elements[places.clone()]);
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
                    all_links[block * links + link] = Link::new(found, &orders[into], lanes);
                }
            }
        }
        for (column, id) in pass.staged.iter().enumerate() {
            let replaced = orders[pass.space].replaced.get(id).into_iter().flatten();
            for &(place, value) in replaced.filter(|(place, _)| places.contains(place)) {
                let at = place - places.start;
                columns[(at / lanes * staged + column) * lanes + at % lanes] = value;
            }
        }
        Layout {
            first: 0,
            runs: self.runs(places, lanes),
            columns,
            gaps,
            first_cells: self.first_cells(),
            links: all_links,
        }
    }
}
