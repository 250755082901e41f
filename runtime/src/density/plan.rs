//! All that binding prepares for the generated density, and the steps of it that are not loops.

use std::ops::Range;

use super::layout::{Layout, Order, Rows};
use super::parts::{Parts, Work};
use super::spec::Step;
use super::{Coordinates, Dataset, Evaluator};
use crate::math::{
    Aligned, InstructionSet, MAX_LANES, Routine, RoutineCall, Shape, aligned_zeros, small_triangles,
};

/// Arrays of parameters join the scalars under the dense metric, smallest first, while that stays
/// cheap beside a gradient: up to twice the square root of the data's size, within these limits.
/// Missing cells join only if that leaves no more than the first.
const GLOBALS: Range<usize> = 48..256;

pub struct Plan {
    pub(super) instruction_set: InstructionSet,
    /// Where each buffer begins among them all.
    pub(super) starts: Vec<usize>,
    /// How many of the first coordinates are local.
    pub(super) locals: usize,
    /// For each space.
    pub(super) orders: Vec<Order>,
    steps: Vec<Prepared>,
    sums: Range<usize>,
    first_scalar: usize,
    constants: Vec<f64>,
}

enum Prepared {
    Nothing,
    Element(usize),
    Whole { routine: Option<(Routine, Shape)>, operands: Vec<Range<usize>>, result: Range<usize> },
    Loop(Layout),
    Parts(Parts),
}

impl Plan {
    /// Also gives the buffers as each chain starts with them.
    pub(super) fn new(dataset: &Dataset) -> (Self, Coordinates, Aligned) {
        let instruction_set = dataset.binding.instruction_set;
        let (spec, mut evaluator) = (dataset.spec, Evaluator::new(dataset, None));
        let orders = Vec::from_iter((0..spec.spaces.len()).map(|space| Order::new(dataset, space)));
        let Numbering { coordinates, first_cells, locals, first_scalar } =
            Numbering::new(dataset, &orders);

        let (mut starts, mut end, mut sums) = (vec![0; spec.buffers.len()], 0, 0..0);
        for is_sum in [true, false] {
            for (start, buffer) in
                starts.iter_mut().zip(spec.buffers).filter(|(_, buffer)| buffer.is_sum == is_sum)
            {
                (*start, end) =
                    (end, end + dataset.size(buffer.space).max(1).next_multiple_of(MAX_LANES));
            }
            sums.end = if is_sum { end } else { sums.end };
        }
        let range = |buffer: usize| {
            starts[buffer]..starts[buffer] + dataset.size(spec.buffers[buffer].space)
        };
        let mut buffers = aligned_zeros(end);
        for (at, buffer) in spec.buffers.iter().enumerate() {
            let data = buffer.data.into_iter().flat_map(|id| evaluator.all(id, buffer.space));
            for (element, value) in data.enumerate() {
                buffers[starts[at] + orders[buffer.space].place(element)] = value;
            }
        }

        let prepare = |step: &Step| match *step {
            Step::Scalar => Prepared::Nothing,
            Step::Element { buffer, offset } => Prepared::Element(
                starts[buffer]
                    + evaluator.offsets(offset, &[0], range(buffer).len())[0]
                        .map_or(0, |element| orders[spec.buffers[buffer].space].place(element)),
            ),
            Step::Whole { routine, operands, result } => Prepared::Whole {
                routine: routine.map(|(routine, axis)| {
                    (routine, dataset.shape(spec.buffers[operands[operands.len() - 1]].space, axis))
                }),
                operands: operands.iter().copied().map(range).collect(),
                result: range(result),
            },
            Step::Loop(ref pass) => {
                let rows = Rows { dataset, pass, orders: &orders, first_coordinates: &first_cells };
                if pass.is_for_cells
                    && pass.cells.iter().all(|&id| coordinates.sampled(id).is_empty())
                {
                    return Prepared::Loop(rows.layout(0..0));
                }
                Parts::new(&rows, &starts, &mut end)
                    .map_or_else(|| Prepared::Loop(rows.layout(0..rows.len())), Prepared::Parts)
            }
        };
        let (steps, constants) = (
            spec.steps.iter().map(prepare).collect(),
            spec.constants.iter().map(|id| dataset.kept[id][0]).collect(),
        );
        buffers.resize(end, 0.0);
        let orders = orders.into_iter().map(Order::into_places).collect();
        (
            Self { instruction_set, starts, locals, orders, steps, sums, first_scalar, constants },
            coordinates,
            buffers,
        )
    }

    #[inline]
    pub fn constants<const N: usize>(&self) -> &[f64; N] {
        self.constants.first_chunk().expect("the plan is made for this density")
    }

    #[inline]
    pub fn parameters<const N: usize>(&self, position: &[f64]) -> [f64; N] {
        *position[self.first_scalar..].first_chunk().expect("a position has every coordinate")
    }

    #[inline]
    pub fn set_derivatives<const N: usize>(&self, gradient: &mut [f64], of_parameters: [f64; N]) {
        gradient[self.first_scalar..].copy_from_slice(&of_parameters);
    }

    #[inline]
    pub fn clear_sums(&self, buffers: &mut [f64]) {
        buffers[self.sums.clone()].fill(0.0);
    }

    /// Where among the buffers a step reads or adds to.
    #[inline]
    pub fn element(&self, step: usize) -> usize {
        let Prepared::Element(at) = self.steps[step] else {
            unreachable!("the plan is made for this density")
        };
        at
    }

    /// Takes the buffers, the gradient and the place for the loop's sums.
    pub(super) fn run_work(
        &self,
        step: usize,
        work: &Work,
        [buffers, gradient, totals]: [&mut [f64]; 3],
        position: &[f64],
    ) {
        match &self.steps[step] {
            Prepared::Loop(layout) => {
                work(layout, &self.starts, [buffers, gradient, totals], position)
            }
            Prepared::Parts(parts) => parts.run(work, buffers, position, gradient, totals),
            _ => unreachable!("the plan is made for this density"),
        }
    }

    /// How many operands a step has, a way to get each, and the place for its result.
    #[inline]
    fn whole<'a>(
        &'a self,
        step: usize,
        buffers: &'a mut [f64],
    ) -> (usize, impl Fn(usize) -> &'a [f64], &'a mut [f64]) {
        let Prepared::Whole { operands, result, .. } = &self.steps[step] else {
            unreachable!("the plan is made for this density")
        };
        let (before, rest) = buffers.split_at_mut(result.start);
        let (out, after) = rest.split_at_mut(result.len());
        let (before, after) = (&*before, &*after);
        let operand = move |at: usize| match operands[at].start.checked_sub(result.end) {
            Some(start) => &after[start..][..operands[at].len()],
            None => &before[operands[at].clone()],
        };
        (operands.len(), operand, out)
    }

    pub fn run_routine(&self, step: usize, buffers: &mut [f64]) {
        let Prepared::Whole { routine: Some((routine, shape)), .. } = self.steps[step] else {
            unreachable!("the plan is made for this density")
        };
        let (operands, operand, result) = self.whole(step, buffers);
        if let Some(kernel) = small_triangles::kernel(routine, shape) {
            return kernel(routine, shape.stride, [operand(0), operand(1)], result);
        }
        self.instruction_set.run(RoutineCall {
            routine,
            shape,
            operands,
            operand: &|at| operand(at),
            result,
        });
    }

    /// Each element's reads are the inputs there, then the earlier results that its offsets point to.
    #[inline]
    pub fn run_recursion<const INPUTS: usize, const READS: usize>(
        &self,
        step: usize,
        buffers: &mut [f64],
        body: impl Fn([f64; READS]) -> f64,
    ) {
        let (_, operand, result) = self.whole(step, buffers);
        let operands: [&[f64]; READS] = std::array::from_fn(|at| &operand(at)[..result.len()]);
        let mut previous = 0.0;
        for element in 0..result.len() {
            let mut reads = operands.map(|operand| operand[element]);
            for read in &mut reads[INPUTS..] {
                // The last result is usually the one wanted, and is sooner had without a load.
                *read = if *read + 1.0 == element as f64 {
                    previous
                } else {
                    result[(*read as u32 as usize).min(element)]
                };
            }
            previous = body(reads);
            result[element] = previous;
        }
    }
}

struct Numbering {
    coordinates: Coordinates,
    first_cells: Vec<usize>,
    locals: usize,
    first_scalar: usize,
}

impl Numbering {
    /// Missing cells first, then arrays of parameters from the largest, then scalars.
    fn new(dataset: &Dataset, orders: &[Order]) -> Self {
        let (spec, mut evaluator) = (dataset.spec, Evaluator::new(dataset, None));
        let elements = spec.unknowns.iter().map(|unknown| {
            let variable = &spec.variables[unknown.variable];
            let batches = orders[variable.space].elements.chunks(evaluator.batch());
            (
                unknown.variable,
                batches.flat_map(|some| evaluator.among(unknown.mask, some)).collect(),
            )
        });
        let mut unknowns: Vec<(usize, Vec<usize>)> = elements.collect();
        let (is_cells, is_scalar) = (
            |id: usize| spec.variables[id].column().is_some(),
            |id: usize| spec.variables[id].axes.is_empty(),
        );
        let is_curved = |id: usize| {
            spec.unknowns.iter().any(|unknown| unknown.variable == id && unknown.is_curved)
        };
        unknowns.sort_by_key(|(id, elements)| {
            (is_scalar(*id), !is_cells(*id), !is_curved(*id), std::cmp::Reverse(elements.len()))
        });

        let total: usize = unknowns.iter().map(|(_, elements)| elements.len()).sum();
        let most_globals = (2 * dataset.largest_size().isqrt()).clamp(GLOBALS.start, GLOBALS.end);
        let mut numbering = Self {
            coordinates: Coordinates::new(spec),
            first_cells: vec![0; spec.variables.len()],
            locals: 0,
            first_scalar: 0,
        };
        for (id, elements) in unknowns {
            let first = numbering.coordinates.len();
            numbering.first_cells[id] = first;
            numbering.coordinates.assign(id, &elements, true);
            if !is_scalar(id) {
                numbering.first_scalar = first + elements.len();
                if is_curved(id)
                    || total - first > most_globals
                    || (is_cells(id) && total > GLOBALS.start)
                {
                    numbering.locals = numbering.first_scalar;
                }
            }
        }
        numbering
    }
}
