//! Evaluates nodes of a [`Spec`](super::spec::Spec) at chosen elements, for the data alone or for
//! many draws at once. Only what those elements need is computed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::program::{Instruction, Program};
use super::spec::{Leaf, Node, NodeId, Op, Reduction, SpaceId, VariableId};
use super::{Coordinates, Dataset, Rewrite, StandIns, Summands};
use crate::math::{self, RoutineCall};

/// How many numbers to work on at once: enough to hide the cost of choosing an operation, and few
/// enough to stay in cache.
const BATCH: usize = 4096;
const LEAST_ELEMENTS: usize = 64;

/// Scalars, and arrays that can only be computed whole.
pub type Kept = HashMap<NodeId, Arc<Vec<f64>>>;

/// The leaves that a chain has set. The others are 0.
pub type Tuning = HashMap<(Leaf, VariableId), Vec<f64>>;

/// A position for each draw, as the sampler has it and as the unknowns' own values. Either may be
/// empty if nothing reads it.
#[derive(Clone, Copy)]
pub struct Unknowns<'a> {
    pub coordinates: &'a Coordinates,
    pub free: &'a [&'a [f64]],
    pub values: &'a [&'a [f64]],
    /// That of the chain whose coordinates these are.
    pub tuning: Option<&'a Tuning>,
}

/// Values come element by element, with all the draws of one side by side.
pub struct Evaluator<'a> {
    dataset: &'a Dataset,
    unknowns: Option<Unknowns<'a>>,
    draws: usize,
    pub kept: Kept,
    pub stand_ins: StandIns,
    /// With these, it computes only the rows asked for of some arrays that are otherwise whole.
    pub summands: Option<&'a Summands>,
    /// The results so far of the scans under way.
    scans: Vec<Vec<f64>>,
    /// For each draw.
    trial: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    /// Without unknowns, they read as NaN.
    pub fn new(dataset: &'a Dataset, unknowns: Option<Unknowns<'a>>) -> Self {
        let draws = unknowns.map_or(1, |unknowns| unknowns.free.len().max(unknowns.values.len()));
        Self {
            dataset,
            unknowns,
            draws,
            kept: Kept::new(),
            stand_ins: StandIns::default(),
            summands: None,
            scans: Vec::new(),
            trial: Vec::new(),
        }
    }

    pub fn dataset(&self) -> &'a Dataset {
        self.dataset
    }

    pub fn draws(&self) -> usize {
        self.draws
    }

    fn moves(&self, id: NodeId) -> bool {
        self.dataset.spec.nodes[id].moves || self.stand_ins.touch(id)
    }

    fn already(&self, id: NodeId) -> Option<&Arc<Vec<f64>>> {
        self.dataset.kept.get(&id).filter(|_| !self.stand_ins.touch(id)).or(self.kept.get(&id))
    }

    /// Sets the leaf `Trial`, and forgets the scalars, which may have read it.
    pub fn try_out(&mut self, trial: Vec<f64>) {
        self.kept.retain(|&id, _| self.dataset.spec.nodes[id].op.is_whole());
        self.trial = trial;
    }

    /// The elements of a space at which a condition on the data holds.
    pub fn those_where(dataset: &Dataset, condition: NodeId, space: SpaceId) -> Vec<usize> {
        if dataset.kept.get(&condition).is_some_and(|scalar| scalar[..] == [0.0]) {
            return Vec::new();
        }
        let mut evaluator = Evaluator::new(dataset, None);
        evaluator
            .batches(space)
            .flat_map(|elements| evaluator.among(condition, &elements))
            .collect()
    }

    /// The same, of some elements. There must be no unknowns.
    pub fn among(&mut self, condition: NodeId, elements: &[usize]) -> Vec<usize> {
        let holds = elements.iter().zip(self.values(condition, elements));
        holds.filter(|(_, holds)| *holds != 0.0).map(|(&element, _)| element).collect()
    }

    /// How many elements to ask for at once.
    pub fn batch(&self) -> usize {
        BATCH.div_ceil(self.draws).max(LEAST_ELEMENTS)
    }

    pub fn batches(&self, space: SpaceId) -> impl Iterator<Item = Vec<usize>> + use<> {
        let (size, batch) = (self.dataset.size(space), self.batch());
        (0..size).step_by(batch).map(move |start| (start..size.min(start + batch)).collect())
    }

    /// At every element of a space.
    pub fn all(&mut self, id: NodeId, space: SpaceId) -> Vec<f64> {
        let mut all = Vec::with_capacity(self.dataset.size(space) * self.draws);
        self.batches(space).for_each(|elements| all.extend(self.values(id, &elements)));
        all
    }

    /// A scalar is the same at any element.
    pub fn values(&mut self, id: NodeId, elements: &[usize]) -> Vec<f64> {
        let spec = self.dataset.spec;
        let Node { op, space, .. } = spec.nodes[id];
        if self.is_shared(id) {
            return self.for_each_draw(&Self::new(self.dataset, None).values(id, elements));
        }
        if spec.is_scalar(space) {
            return self.whole(id).repeat(elements.len());
        }
        if op.is_whole() {
            if let Some(values) = self.piecemeal(id, elements) {
                return values;
            }
            let whole = self.whole(id);
            return self.pick(&whole, elements);
        }
        self.compute(id, elements)
    }

    /// Whether a node is computed once for several draws.
    fn is_shared(&self, id: NodeId) -> bool {
        self.draws > 1 && !self.moves(id)
    }

    fn for_each_draw(&self, data: &[f64]) -> Vec<f64> {
        let mut repeated = Vec::with_capacity(data.len() * self.draws);
        data.iter().for_each(|&value| repeated.resize(repeated.len() + self.draws, value));
        repeated
    }

    fn pick(&self, array: &[f64], elements: &[usize]) -> Vec<f64> {
        elements
            .iter()
            .flat_map(|element| &array[element * self.draws..][..self.draws])
            .copied()
            .collect()
    }

    /// Each element-wise node under `root` is computed once, and those of the data once for all draws.
    fn compute(&mut self, root: NodeId, elements: &[usize]) -> Vec<f64> {
        let (dataset, nodes) = (self.dataset, self.dataset.spec.nodes);
        let (mut pending, mut needed) = (BTreeSet::from([root]), BTreeMap::new());
        while let Some(id) = pending.pop_last() {
            let is_kept = self.already(id).is_some();
            let is_own = nodes[id].space == nodes[root].space
                && !is_kept
                && (id == root || !self.is_shared(id));
            let operands = nodes[id].op.elementwise().filter(|_| is_own);
            pending.extend(operands.iter().flatten());
            needed.insert(id, operands);
        }
        if needed[&root].is_none() {
            return self.input(root, elements);
        }
        let (ids, draws) = (Vec::from_iter(needed.keys().copied()), self.draws);
        let instruction = |(id, operands): (NodeId, Option<Vec<NodeId>>)| match operands {
            Some(operands) => Instruction::Apply {
                op: nodes[id].op,
                operands: operands.iter().map(|x| ids.partition_point(|id| id < x)).collect(),
                is_data: !self.moves(id),
            },
            None if self.is_shared(id) => {
                Instruction::ByElement(Self::new(dataset, None).values(id, elements))
            }
            None if dataset.spec.is_scalar(nodes[id].space) => {
                Instruction::ByDraw(self.whole(id).to_vec())
            }
            None => Instruction::ByBoth(self.values(id, elements)),
        };
        let instructions = needed.into_iter().map(instruction).collect();
        dataset.binding.instruction_set.run(Program {
            instructions,
            elements: elements.len(),
            draws,
        })
    }

    fn input(&mut self, id: NodeId, elements: &[usize]) -> Vec<f64> {
        let (dataset, node) = (self.dataset, &self.dataset.spec.nodes[id]);
        match node.op {
            Op::Number(value) => vec![value],
            Op::Length(axis) => vec![dataset.lengths[axis] as f64],
            Op::Label(axis, text) => {
                vec![dataset.find(axis, text).map_or(f64::NAN, |index| index as f64)]
            }
            Op::Position(axis) => dataset.positions(node.space, axis, elements),
            Op::Leaf(leaf, variable) => self
                .stood_in(leaf, variable, elements)
                .unwrap_or_else(|| self.leaf(leaf, variable, elements)),
            Op::Gather(source, offsets) if self.moves(offsets) => {
                self.gather_by_draw(source, offsets, elements)
            }
            Op::Gather(source, offsets) => {
                let size = dataset.size(dataset.spec.nodes[source].space);
                let offsets = Self::new(dataset, None).offsets(offsets, elements, size);
                let mut values = match size {
                    0 => vec![f64::NAN; elements.len() * self.draws],
                    _ => self.values(
                        source,
                        &offsets.iter().map(|offset| offset.unwrap_or(0)).collect::<Vec<_>>(),
                    ),
                };
                values
                    .chunks_mut(self.draws)
                    .zip(offsets)
                    .filter(|(_, offset)| offset.is_none())
                    .for_each(|(draws, _)| draws.fill(f64::NAN));
                values
            }
            Op::Reduce(reduction, space, x) => self.reduce(reduction, space, x),
            _ => unreachable!("Lacuna's bug: a node is evaluated in the wrong way"),
        }
    }

    /// Where the index is a discrete unknown.
    fn gather_by_draw(&mut self, source: NodeId, offsets: NodeId, elements: &[usize]) -> Vec<f64> {
        let size = self.dataset.size(self.dataset.spec.nodes[source].space);
        let offsets = self.offsets(offsets, elements, size);
        let read = Vec::from_iter(offsets.iter().flatten().copied().collect::<BTreeSet<_>>());
        let values = self.values(source, &read);
        let value = |(at, offset): (usize, Option<usize>)| {
            let place = offset.and_then(|offset| read.binary_search(&offset).ok());
            place.map_or(f64::NAN, |place| values[place * self.draws + at % self.draws])
        };
        offsets.into_iter().enumerate().map(value).collect()
    }

    /// An offset may be out of range where it is not used, as a lag is on the first row.
    pub fn offsets(&mut self, id: NodeId, elements: &[usize], size: usize) -> Vec<Option<usize>> {
        self.values(id, elements)
            .into_iter()
            .map(|offset| (0.0..size as f64).contains(&offset).then_some(offset as usize))
            .collect()
    }

    fn has_unknown(&self, variable: VariableId) -> bool {
        self.unknowns.is_some() && self.dataset.spec.discrete(variable).is_some()
    }

    pub(super) fn leaf(&self, leaf: Leaf, variable: VariableId, elements: &[usize]) -> Vec<f64> {
        let dataset = self.dataset;
        let cells = match leaf {
            Leaf::Earlier => {
                return self.pick(
                    self.scans.last().expect("Lacuna's bug: no scan is under way"),
                    elements,
                );
            }
            Leaf::Missing if let Some(hidden) = dataset.hidden.get(&variable) => {
                return self.pick(hidden, elements);
            }
            Leaf::Dropped => {
                let rounds = dataset.dropped.get(&variable);
                return elements
                    .iter()
                    .map(|&at| rounds.is_some_and(|rounds| rounds[at] > 0).into())
                    .collect();
            }
            Leaf::Censored => {
                let own = dataset.spec.censorings.iter().filter(|own| own.variable == variable);
                let each = own.map(|own| Self::new(dataset, None).values(own.applies, elements));
                let either =
                    |any: Vec<f64>, own| any.into_iter().zip(own).map(|(a, b)| a.max(b)).collect();
                return each.fold(vec![0.0; elements.len()], either);
            }
            Leaf::Bundled => {
                return elements.iter().map(|&at| dataset.bundled[variable][at]).collect();
            }
            Leaf::Integrates => return vec![dataset.binding.uses(Rewrite::Integrate).into()],
            Leaf::Trial => return self.trial.clone(),
            Leaf::Bias | Leaf::Weight | Leaf::Pivot => {
                let set =
                    self.unknowns.and_then(|unknowns| unknowns.tuning?.get(&(leaf, variable)));
                let value = |&element: &usize| set.map_or(0.0, |set| set[element]);
                return self.for_each_draw(&Vec::from_iter(elements.iter().map(value)));
            }
            Leaf::Context | Leaf::Unit | Leaf::Outer => {
                return dataset.levels[variable].links(leaf, elements);
            }
            Leaf::CaseValue => return dataset.case_values(variable, elements),
            Leaf::CaseCode | Leaf::Code if leaf == Leaf::CaseCode || self.has_unknown(variable) => {
                let of = if leaf == Leaf::Code { Leaf::Value } else { Leaf::CaseValue };
                return self
                    .leaf(of, variable, elements)
                    .into_iter()
                    .map(dataset.coder(variable))
                    .collect();
            }
            Leaf::Code | Leaf::ObservedCode => &dataset.codes[variable],
            _ => &dataset.cells[variable],
        };
        // An element of a parameter has no coordinate only if it is fixed at 0.
        let absent = if self.unknowns.is_some() { 0.0 } else { f64::NAN };
        let cell = |&element: &usize| cells.get(element).copied().unwrap_or(absent);
        match (leaf, self.unknowns) {
            (Leaf::Missing, _) => {
                elements.iter().map(|element| cell(element).is_nan().into()).collect()
            }
            (Leaf::Value | Leaf::Free, Some(unknowns)) => {
                let positions = if leaf == Leaf::Free { unknowns.free } else { unknowns.values };
                let mut values = Vec::with_capacity(elements.len() * self.draws);
                for element in elements {
                    match unknowns.coordinates.find(variable, *element) {
                        Some(coordinate) => {
                            values.extend(positions.iter().map(|position| position[coordinate]))
                        }
                        None => values.resize(values.len() + self.draws, cell(element)),
                    }
                }
                values
            }
            _ => elements.iter().map(cell).collect(),
        }
    }

    fn reduce(&mut self, reduction: Reduction, space: SpaceId, x: NodeId) -> Vec<f64> {
        let mut observed =
            || Vec::from_iter(self.all(x, space).into_iter().filter(|value| !value.is_nan()));
        let is_logarithmic = match reduction {
            Reduction::Sum => false,
            Reduction::SumLn1p => true,
            Reduction::ObservedMean => return vec![math::mean(&observed())],
            Reduction::ObservedSd => return vec![math::sd(&observed())],
            Reduction::ObservedQuantile(part, whole) => {
                let mut sorted = observed();
                sorted.sort_unstable_by(f64::total_cmp);
                return vec![if sorted.is_empty() {
                    f64::NAN
                } else {
                    math::quantile(&sorted, part as f64 / whole as f64)
                }];
            }
        };
        let nodes = self.dataset.spec.nodes;
        // A total over some of the rows need not compute the others.
        let (chosen, x) = match nodes[x].op {
            Op::Select(chosen, x, other)
                if !self.moves(chosen) && matches!(nodes[other].op, Op::Number(0.0)) =>
            {
                (Some(chosen), x)
            }
            _ => (None, x),
        };
        let mut sums = vec![0.0; self.draws];
        for mut elements in self.batches(space) {
            if let Some(chosen) = chosen {
                elements = Self::new(self.dataset, None).among(chosen, &elements);
            }
            let (mut values, mut part) = (self.values(x, &elements), vec![0.0; self.draws]);
            values.iter_mut().filter(|_| is_logarithmic).for_each(|value| *value = value.ln_1p());
            for own in values.chunks_exact(self.draws) {
                part.iter_mut().zip(own).for_each(|(sum, value)| *sum += value);
            }
            sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
        sums
    }

    /// Adds to a scan's results at some elements, which read only those that it has so far.
    pub fn advance_scan(&mut self, body: NodeId, so_far: Vec<f64>, elements: &[usize]) -> Vec<f64> {
        self.scans.push(so_far);
        let values = self.values(body, elements);
        let mut results = self.scans.pop().unwrap_or_default();
        for (element, values) in elements.iter().zip(values.chunks(self.draws)) {
            results[element * self.draws..][..self.draws].copy_from_slice(values);
        }
        results
    }

    /// All the elements of a node, which are then kept.
    pub fn whole(&mut self, id: NodeId) -> Arc<Vec<f64>> {
        if let Some(kept) = self.already(id) {
            return kept.clone();
        }
        let (dataset, draws) = (self.dataset, self.draws);
        let Node { op, space, .. } = dataset.spec.nodes[id];
        let (size, space_of) = (dataset.size(space), |x: NodeId| dataset.spec.nodes[x].space);
        let mut result = vec![0.0; size * draws];
        match op {
            Op::Scatter(pairs) => {
                for &[x, offsets] in pairs.as_chunks().0 {
                    for elements in self.batches(space_of(offsets)) {
                        let offsets = Self::new(dataset, None).offsets(offsets, &elements, size);
                        for (offset, values) in
                            offsets.into_iter().zip(self.values(x, &elements).chunks(draws))
                        {
                            let sums =
                                offset.map_or(&mut [][..], |offset| &mut result[offset * draws..]);
                            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
                        }
                    }
                }
            }
            Op::Routine(routine, axis, operands) => {
                let shape = dataset.shape(space_of(operands[operands.len() - 1]), axis);
                let (all, mut one): (Vec<_>, _) =
                    (operands.iter().map(|&x| self.all(x, space_of(x))).collect(), vec![0.0; size]);
                for draw in 0..draws {
                    let own: Vec<Vec<f64>> = all
                        .iter()
                        .map(|all| all.iter().skip(draw).step_by(draws).copied().collect())
                        .collect();
                    RoutineCall {
                        routine,
                        shape,
                        operands: own.len(),
                        operand: &|at| &own[at],
                        result: &mut one,
                    }
                    .perform();
                    result
                        .iter_mut()
                        .skip(draw)
                        .step_by(draws)
                        .zip(&one)
                        .for_each(|(slot, &value)| *slot = value);
                }
            }
            Op::Scan(body) => {
                for element in 0..size {
                    result = self.advance_scan(body, result, &[element]);
                }
            }
            _ => result = self.compute(id, &[0]),
        }
        self.kept.entry(id).or_insert(result.into()).clone()
    }
}
