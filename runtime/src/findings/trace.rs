//! Finds which cells each element of a formula reads.

use std::collections::BTreeMap;

use super::scene::{Cell, Marks, Scene};
use crate::density::spec::{Joint, NodeId, Op, Recipe, RecipeId, Spec, VariableId};
use crate::density::{Evaluator, Extent, Piecemeal, Variables};

/// In place of an element: any of them.
const ANY: usize = usize::MAX;

/// For each node, pairs of a reader's element and the element of the node that it reads.
type Pending = BTreeMap<NodeId, Vec<(usize, usize)>>;

/// For each node, whether it reads the cells of one of these variables. A figure such as the mean
/// behind `standardize` is fixed once found, and reads none.
pub fn reading(spec: &Spec, variables: &Variables) -> Vec<bool> {
    let mut reads = Vec::with_capacity(spec.nodes.len());
    for node in spec.nodes {
        reads.push(match node.op {
            Op::Leaf(leaf, variable) => leaf.holds_cells() && variables.contains(&variable),
            Op::Reduce(reduction, ..) if reduction.is_figure() => false,
            op => op.operands().into_iter().any(|x| reads[x]),
        });
    }
    reads
}

/// That an element reads a cell, or else that it may read any of a variable's.
pub struct Read {
    pub reader: usize,
    pub variable: VariableId,
    pub element: Option<usize>,
}

/// Follows only what leads to some open cells.
pub struct Tracer<'a> {
    scene: &'a Scene<'a>,
    open: &'a Marks,
    reading: Vec<bool>,
}

impl<'a> Tracer<'a> {
    pub fn new(scene: &'a Scene<'a>, open: &'a Marks) -> Self {
        Self { scene, open, reading: reading(scene.spec(), &open.variables()) }
    }

    pub fn node(&self, id: NodeId, elements: &[usize]) -> Vec<Read> {
        self.follow(Pending::from([(id, elements.iter().map(|&at| (at, at)).collect())]))
    }

    /// What their log densities read, other than themselves.
    pub fn density(&self, recipe: &Recipe, elements: &[usize]) -> Vec<Read> {
        if matches!(recipe.joint, Joint::MvNormal(_) | Joint::Lkj(_)) {
            return self.arguments(recipe, elements);
        }
        let mut reads = self.node(recipe.log_density, elements);
        reads.retain(|read| (read.variable, read.element) != (recipe.variable, Some(read.reader)));
        reads
    }

    /// What drawing them reads.
    fn arguments(&self, recipe: &Recipe, elements: &[usize]) -> Vec<Read> {
        let (dataset, mut pending) = (&self.scene.dataset, Pending::new());
        let space = dataset.spec.variables[recipe.variable].space;
        for (id, extent) in recipe.inputs().into_iter().filter(|&(id, _)| self.reading[id]) {
            let (own, pairs) = (dataset.spec.nodes[id].space, pending.entry(id).or_default());
            for &reader in elements {
                match extent {
                    Extent::Same => pairs.push((reader, reader)),
                    Extent::All => pairs.push((reader, ANY)),
                    Extent::Along(axis) => {
                        let first = dataset.meeting(space, reader, own);
                        pairs.extend(dataset.shape(own, axis).vector(first).map(|at| (reader, at)))
                    }
                }
            }
        }
        self.follow(pending)
    }

    pub fn cells(&self, read: &Read) -> Vec<Cell> {
        let elements =
            read.element.map_or_else(|| self.open.of(read.variable).collect(), |at| vec![at]);
        elements.into_iter().map(|element| (read.variable, element)).collect()
    }

    /// The open cells among those read, and all that drawing them would read in turn.
    pub fn with_ancestors(&self, mut reads: Vec<Read>) -> Marks {
        let (mut found, mut in_full) = (Marks::default(), Variables::new());
        while !reads.is_empty() {
            let mut next: BTreeMap<RecipeId, Vec<usize>> = BTreeMap::new();
            reads.retain(|read| read.element.is_some() || in_full.insert(read.variable));
            for cell in reads.iter().flat_map(|read| self.cells(read)) {
                if let (true, Some(recipe)) = (found.insert(cell), self.scene.owner(cell)) {
                    next.entry(recipe).or_default().push(cell.1);
                }
            }
            let recipes = self.scene.spec().recipes;
            reads = next.iter().flat_map(|(&id, own)| self.arguments(&recipes[id], own)).collect();
        }
        found
    }

    fn follow(&self, mut pending: Pending) -> Vec<Read> {
        let (spec, mut reads) = (self.scene.spec(), Vec::new());
        while let Some((id, mut pairs)) = pending.pop_last() {
            if !self.reading[id] {
                continue;
            }
            if spec.is_scalar(spec.nodes[id].space) {
                pairs.iter_mut().for_each(|pair| pair.1 = 0);
            }
            pairs.sort_unstable();
            pairs.dedup();
            if let Op::Leaf(_, variable) = spec.nodes[id].op {
                let open =
                    pairs.into_iter().filter(|&(_, at)| at == ANY || self.open.has((variable, at)));
                reads.extend(open.map(|(reader, at)| Read {
                    reader,
                    variable,
                    element: (at != ANY).then_some(at),
                }));
                continue;
            }
            let mut pass = |operand: NodeId, pair| {
                if self.reading[operand] {
                    pending.entry(operand).or_default().push(pair);
                }
            };
            let (wide, narrow): (Vec<_>, Vec<_>) =
                pairs.into_iter().partition(|pair| pair.1 == ANY);
            for operand in spec.nodes[id].op.operands() {
                wide.iter().for_each(|&pair| pass(operand, pair));
            }
            self.pass_down(id, &narrow, &mut pass);
        }
        reads
    }

    fn pass_down(
        &self,
        id: NodeId,
        pairs: &[(usize, usize)],
        pass: &mut dyn FnMut(NodeId, (usize, usize)),
    ) {
        let (dataset, spec) = (&*self.scene.dataset, self.scene.spec());
        let is_fixed = |x: NodeId| !spec.nodes[x].moves && !self.reading[x];
        let (mut data, elements) =
            (Evaluator::new(dataset, None), Vec::from_iter(pairs.iter().map(|pair| pair.1)));
        match (spec.nodes[id].op, spec.piecemeal(id)) {
            (Op::Select(condition, if_true, if_false), _) if is_fixed(condition) => {
                for (&pair, holds) in pairs.iter().zip(data.values(condition, &elements)) {
                    pass(if holds != 0.0 { if_true } else { if_false }, pair);
                }
            }
            (Op::Gather(source, offsets), _) if is_fixed(offsets) => {
                let offsets =
                    data.offsets(offsets, &elements, dataset.size(spec.nodes[source].space));
                for (&(reader, _), offset) in pairs.iter().zip(offsets) {
                    offset.into_iter().for_each(|at| pass(source, (reader, at)));
                }
            }
            (Op::Gather(source, offsets), _) => pairs.iter().for_each(|&(reader, at)| {
                pass(source, (reader, ANY));
                pass(offsets, (reader, at));
            }),
            (_, Some(Piecemeal::Sum { of, offsets })) => pairs.iter().for_each(|&(reader, at)| {
                let summands = self.scene.summands.of(dataset, [id, offsets], at);
                summands.for_each(|from| pass(of, (reader, from)));
            }),
            (_, Some(Piecemeal::Along { of, axis, .. })) => {
                let shape = dataset.shape(spec.nodes[id].space, axis);
                for &(reader, at) in pairs {
                    shape.vector(at).for_each(|from| pass(of, (reader, from)));
                }
            }
            (op, _) => {
                let is_wide = op.elementwise().is_none();
                for operand in op.operands() {
                    for &(reader, at) in pairs {
                        pass(operand, (reader, if is_wide { ANY } else { at }));
                    }
                }
            }
        }
    }
}
