//! Decides where each node of the density and its gradient runs.
//!
//! Element-wise nodes live only inside a loop, and cheap ones are computed again if a later loop
//! needs them. An array is kept in a buffer if it is costly and needed again, gathered from,
//! scattered to or given to a routine.

mod loops;
mod roles;

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Axes, Leaf, Op, Term, reachable};
use crate::lower::Unknown;
pub use loops::{Loop, Output, Recursion};
pub use roles::Roles;

pub struct Schedule<'g> {
    /// Scalars that binding computes.
    pub constants: Vec<Term<'g>>,
    /// Sorted. Binding fills those that are data.
    pub buffers: Vec<Term<'g>>,
    /// Those that are read otherwise than by a loop over their own axes, element by element.
    shared: BTreeSet<Term<'g>>,
    pub steps: Vec<Step<'g>>,
    pub log_density: Term<'g>,
    /// Each scalar parameter's coordinate and derivative.
    pub parameters: Vec<(Term<'g>, Term<'g>)>,
}

impl<'g> Schedule<'g> {
    pub fn buffer(&self, array: Term<'g>) -> usize {
        self.buffers.binary_search(&array).expect("Lacuna's bug: an array has no buffer")
    }
}

pub enum Step<'g> {
    Scalar(Term<'g>),
    /// Adds a scalar to one element of a buffer.
    Deposit {
        buffer: Term<'g>,
        value: Term<'g>,
        offset: Term<'g>,
    },
    Loop(Loop<'g>),
    Routine(Term<'g>),
    Recursion(Recursion<'g>),
}

struct Planner<'g> {
    /// Operands first, without those inside scans.
    nodes: Vec<Term<'g>>,
    /// The scalars computed so far, and the buffers that are complete.
    done: BTreeSet<Term<'g>>,
    waiting: Vec<Output<'g>>,
    steps: Vec<Step<'g>>,
}

/// `wanted` are arrays that the runtime reads after a gradient.
pub fn schedule<'g>(
    log_density: Term<'g>,
    gradient: &[(Unknown<'g>, Term<'g>)],
    wanted: &[Term<'g>],
) -> Schedule<'g> {
    let plain = keeping(log_density, gradient, wanted, &[]);
    let passes = plain
        .steps
        .iter()
        .filter_map(|step| if let Step::Loop(pass) = step { Some(pass) } else { None });
    match loops::worth_keeping(passes) {
        repeated if repeated.is_empty() => plain,
        repeated => keeping(log_density, gradient, wanted, &repeated),
    }
}

fn keeping<'g>(
    log_density: Term<'g>,
    gradient: &[(Unknown<'g>, Term<'g>)],
    wanted: &[Term<'g>],
    repeated: &[Term<'g>],
) -> Schedule<'g> {
    let derivatives = gradient.iter().map(|&(_, derivative)| derivative);
    let all =
        reachable(derivatives.chain([log_density]).chain(wanted.iter().copied()), Term::moves);
    let inside_scans = loops::inside_scans(&all);
    let nodes: Vec<Term> =
        all.iter().copied().filter(|term| term.moves() && !inside_scans.contains(term)).collect();

    let (mut buffers, mut waiting) = (BTreeSet::from_iter(wanted.iter().copied()), Vec::new());
    for &term in &nodes {
        match term.op() {
            Op::Leaf(..) if term.is_tuning() => drop(buffers.insert(term)),
            Op::Reduce(..) => waiting.push(Output::Sum(term)),
            Op::Gather(source, _) => drop(buffers.insert(source)),
            Op::Scatter(_, pairs) => {
                buffers.insert(term);
                waiting.extend(
                    pairs.as_chunks().0.iter().map(|&[value, offsets]| Output::Scatter {
                        buffer: term,
                        value,
                        offsets,
                    }),
                );
            }
            Op::Routine(.., operands) => buffers.extend(operands.into_iter().chain([term])),
            Op::Scan(..) => buffers.extend(Recursion::of(term).buffers().chain([term])),
            _ => {}
        }
    }
    let shared = buffers.clone();
    buffers.extend(repeated);
    waiting.extend(
        buffers
            .iter()
            .filter(|buffer| buffer.moves() && !fills_itself(**buffer))
            .map(|&buffer| Output::Store(buffer)),
    );
    let (parameters, arrays): (Vec<_>, Vec<_>) = gradient
        .iter()
        .map(|&(unknown, derivative)| (unknown.free, derivative))
        .partition(|(free, _)| free.is_scalar());
    waiting.extend(arrays.into_iter().map(|(free, value)| Output::Derivative { free, value }));

    let masks: Vec<_> = gradient.iter().map(|(unknown, _)| (unknown.mask, unknown.free)).collect();
    let mut planner = Planner { nodes, done: BTreeSet::new(), waiting, steps: Vec::new() };
    while let Some((axes, outputs)) = planner.next_loop() {
        planner.steps.push(Step::Loop(Loop::new(axes, outputs.clone(), &planner.done, &masks)));
        planner.done.extend(outputs.iter().filter_map(Output::completes));
    }
    assert!(planner.waiting.is_empty(), "Lacuna's bug: the gradient has a part that can never run");

    let constants = all
        .into_iter()
        .filter(|term| !term.moves() && term.is_scalar() && term.as_number().is_none());
    Schedule {
        constants: constants.collect(),
        buffers: buffers.into_iter().collect(),
        shared,
        steps: planner.steps,
        log_density,
        parameters,
    }
}

/// Whether each gradient adds into this buffer, which must so be cleared first.
pub fn is_sum(buffer: Term) -> bool {
    buffer.moves() && matches!(buffer.op(), Op::Scatter(..))
}

fn fills_itself(buffer: Term) -> bool {
    buffer.is_tuning() || matches!(buffer.op(), Op::Scatter(..) | Op::Routine(..) | Op::Scan(..))
}

impl<'g> Planner<'g> {
    /// Takes every step outside a loop that can be taken. Gives the nodes that a loop could compute now.
    fn advance(&mut self) -> BTreeSet<Term<'g>> {
        let mut ready = BTreeSet::new();
        for &term in &self.nodes {
            let is_kept = |x: &Term| !x.moves() || self.done.contains(x);
            let is_ready = |x: &Term| !x.moves() || ready.contains(x);
            let (is_possible, step) = match term.op() {
                _ if self.done.contains(&term) => (true, None),
                Op::Leaf(leaf, _) => (leaf == Leaf::Free || term.is_tuning(), None),
                Op::Reduce(..) => (false, None),
                Op::Gather(source, _) => {
                    (is_kept(&source), term.is_scalar().then_some(Step::Scalar(term)))
                }
                Op::Routine(.., operands) => {
                    (operands.iter().all(is_kept), Some(Step::Routine(term)))
                }
                Op::Scan(..) => {
                    let recursion = Recursion::of(term);
                    (
                        recursion.inputs.iter().chain(&recursion.scalars).all(is_kept),
                        Some(Step::Recursion(recursion)),
                    )
                }
                Op::Scatter(..) => {
                    let mut is_complete = true;
                    self.waiting.retain(|&output| match output {
                        Output::Scatter { buffer, value, offsets } if buffer == term => {
                            let deposits = offsets.is_scalar() && is_ready(&value);
                            self.steps.extend(deposits.then_some(Step::Deposit {
                                buffer,
                                value,
                                offset: offsets,
                            }));
                            is_complete &= deposits;
                            !deposits
                        }
                        _ => true,
                    });
                    (is_complete, None)
                }
                op => (
                    op.operands().iter().all(is_ready),
                    term.is_scalar().then_some(Step::Scalar(term)),
                ),
            };
            if is_possible {
                ready.insert(term);
                self.steps.extend(step);
                self.done.extend((term.is_scalar() || fills_itself(term)).then_some(term));
            }
        }
        ready
    }

    /// Prefers axes that can be finished with, and otherwise makes the rows wait, so that they are
    /// passed over as few times as can be.
    fn next_loop(&mut self) -> Option<(Axes, Vec<Output<'g>>)> {
        let ready = self.advance();
        let can_run = |output: &Output<'g>| {
            !output.axes().is_empty()
                && (!output.value().moves() || ready.contains(&output.value()))
        };
        let mut by_axes: BTreeMap<Axes, Vec<Output>> = BTreeMap::new();
        self.waiting
            .iter()
            .copied()
            .filter(can_run)
            .for_each(|output| by_axes.entry(output.axes()).or_default().push(output));
        let (axes, outputs) = by_axes.into_iter().max_by_key(|(axes, outputs)| {
            let is_last = self.waiting.iter().filter(|output| output.axes() == *axes).count()
                == outputs.len();
            let fills_buffer = outputs
                .iter()
                .any(|output| matches!(output, Output::Store(_) | Output::Scatter { .. }));
            let is_rows = |axis| outputs[0].value().graph.is_rows(axis);
            (is_last, fills_buffer, !axes.iter().any(is_rows))
        })?;
        self.waiting.retain(|output| !(output.axes() == axes && can_run(output)));
        Some((axes, outputs))
    }
}
