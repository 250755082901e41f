//! Splits a long loop into parts that other threads can take.
//!
//! Each part works on its own copy of what it needs. The parts depend only on the data, and their
//! results are added in order, so the number of threads changes no bit.

use rayon::prelude::*;
use std::ops::Range;

use super::layout::{Layout, Rows};
use super::spec::{BufferId, Loop, Spec};
use crate::math::MAX_LANES;

/// In operations. Less work than this gains nothing from another thread.
const LEAST_WORK: usize = 600_000;
const MAX_PARTS: usize = 32;
/// Copying a number in or out costs about as much as this many operations.
const COPY_COST: usize = 40;

/// Runs a loop's body on a layout, with the buffers' starts, the buffers, a position and its
/// gradient, and leaves its sums in the last.
pub type Work<'a> = dyn Fn(&Layout, &[usize], [&mut [f64]; 3], &[f64]) + Sync + 'a;

pub struct Parts {
    parts: Vec<Part>,
    /// Where their scratch space begins among the buffers, and how much each has.
    first: usize,
    stride: usize,
    is_threaded: bool,
}

/// Its scratch space holds its buffers, its cells, their gradient and its sums.
struct Part {
    layout: Layout,
    starts: Vec<usize>,
    buffers_len: usize,
    cells_len: usize,
    /// Each is a range of the whole, and where that begins in the part's own copy.
    reads: Vec<Window>,
    stores: Vec<Window>,
    sums: Vec<Window>,
    cells: Vec<Window>,
}

type Window = (Range<usize>, usize);

impl Parts {
    /// `None` unless that is worthwhile. `end` is that of the buffers, and grows.
    pub fn new(rows: &Rows, starts: &[usize], end: &mut usize) -> Option<Self> {
        let (work, binding) = (rows.len() * rows.pass.cost, rows.dataset.binding);
        let count = Some((work / LEAST_WORK).min(MAX_PARTS))
            .filter(|&count| count > 1)?
            .next_multiple_of(2);
        let length = rows.len().div_ceil(count).next_multiple_of(MAX_LANES);
        let (mut next_cells, mut parts) = (rows.first_cells(), Vec::new());
        for first in (0..rows.len()).step_by(length) {
            let own = first..rows.len().min(first + length);
            let layout = rows.layout(own.clone());
            parts.push(Part::new(
                rows.dataset.spec,
                rows.pass,
                (layout, own),
                starts,
                &mut next_cells,
            ));
        }
        let copied: usize = parts.iter().map(|part| part.buffers_len).sum();
        if copied * COPY_COST > work {
            return None;
        }
        let each = parts.iter().map(|part| part.buffers_len + 2 * part.cells_len + rows.pass.cost);
        // A line of cache that two threads write to would pass back and forth between them.
        let (first, stride) = (*end, each.max()?.next_multiple_of(2 * MAX_LANES));
        *end += stride * parts.len();
        Some(Self { parts, first, stride, is_threaded: binding.is_threaded })
    }

    pub fn run(
        &self,
        work: &Work,
        buffers: &mut [f64],
        position: &[f64],
        gradient: &mut [f64],
        totals: &mut [f64],
    ) {
        let (whole, scratch) = buffers.split_at_mut(self.first);
        let sum_count = totals.len();
        let take = |(part, scratch): (&Part, &mut [f64])| {
            let (own, rest) = scratch.split_at_mut(part.buffers_len);
            let (cells, rest) = rest.split_at_mut(part.cells_len);
            let (slopes, sums) = rest.split_at_mut(part.cells_len);
            part.reads.iter().for_each(|(from, to)| {
                own[*to..][..from.len()].copy_from_slice(&whole[from.clone()])
            });
            part.sums.iter().for_each(|(from, to)| own[*to..][..from.len()].fill(0.0));
            part.cells.iter().for_each(|(from, to)| {
                cells[*to..][..from.len()].copy_from_slice(&position[from.clone()])
            });
            // A loop that only reads some cells leaves their derivatives as they were.
            part.cells.iter().for_each(|(from, to)| {
                slopes[*to..][..from.len()].copy_from_slice(&gradient[from.clone()])
            });
            work(&part.layout, &part.starts, [own, slopes, &mut sums[..sum_count]], cells);
        };
        if self.is_threaded {
            self.parts
                .par_iter()
                .zip(scratch.par_chunks_mut(self.stride))
                .with_max_len(1)
                .for_each(take);
        } else {
            self.parts.iter().zip(scratch.chunks_mut(self.stride)).for_each(take);
        }

        let add =
            |to: &mut [f64], from: &[f64]| to.iter_mut().zip(from).for_each(|(sum, x)| *sum += x);
        for (part, own) in self.parts.iter().zip(scratch.chunks(self.stride)) {
            let (slopes, sums) = own[part.buffers_len + part.cells_len..].split_at(part.cells_len);
            part.stores.iter().for_each(|(to, from)| {
                whole[to.clone()].copy_from_slice(&own[*from..][..to.len()])
            });
            part.sums.iter().for_each(|(to, from)| add(&mut whole[to.clone()], &own[*from..]));
            part.cells.iter().for_each(|(to, from)| {
                gradient[to.clone()].copy_from_slice(&slopes[*from..][..to.len()])
            });
            add(totals, sums);
        }
    }
}

impl Part {
    fn new(
        spec: &Spec,
        pass: &Loop,
        (mut layout, own): (Layout, Range<usize>),
        all_starts: &[usize],
        next_cells: &mut [usize],
    ) -> Self {
        let mut windows = vec![None; spec.spaces.len()];
        let mut include = |space: usize, range: Range<usize>| {
            let window: &mut Range<usize> = windows[space].get_or_insert(range.clone());
            *window = window.start.min(range.start)..window.end.max(range.end);
        };
        include(pass.space, own.clone());
        for (link, &(_, into)) in layout.links.iter().zip(pass.links.iter().cycle()) {
            link.offsets
                .iter()
                .for_each(|&offset| include(into, offset as usize..offset as usize + 1));
        }
        let window = |space: usize| windows[space].clone().unwrap_or_default();
        for (link, &(_, into)) in layout.links.iter_mut().zip(pass.links.iter().cycle()) {
            link.offsets.iter_mut().for_each(|offset| *offset -= window(into).start as u32);
        }
        layout.first = own.start - window(pass.space).start;

        let (mut starts, mut buffers_len) = (vec![0; spec.buffers.len()], 0);
        let mut place = |&buffer: &BufferId| {
            let (window, first) = (window(spec.buffers[buffer].space), all_starts[buffer]);
            starts[buffer] = buffers_len;
            buffers_len += (window.len() + MAX_LANES).next_multiple_of(MAX_LANES);
            (first + window.start..first + window.end, starts[buffer])
        };
        let reads = pass.reads.iter().map(&mut place).collect();
        let (sums, stored): (Vec<_>, Vec<_>) =
            pass.writes.iter().partition(|&&buffer| spec.buffers[buffer].is_sum);
        let sums = sums.into_iter().map(&mut place).collect();
        let own_rows = |(window, start): Window| {
            let first = window.start + layout.first;
            (first..first + own.len(), start + layout.first)
        };
        let stores = stored.into_iter().map(place).map(own_rows).collect();

        let (mut cells, mut cells_len) = (Vec::new(), 0);
        for (cell, next) in next_cells.iter_mut().enumerate() {
            let gaps = layout.gaps[cell..].iter().step_by(pass.cells.len());
            let count: usize = gaps.map(|gaps| gaps.count_ones() as usize).sum();
            cells.push((*next..*next + count, cells_len));
            (layout.first_cells[cell], *next, cells_len) =
                (cells_len, *next + count, cells_len + count);
        }
        Self { layout, starts, buffers_len, cells_len, reads, stores, sums, cells }
    }
}
