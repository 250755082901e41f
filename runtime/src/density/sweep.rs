//! Evaluates nodes of a [`Spec`] on a batch of rows or of draws, one operation at a time.

use super::spec::{Binary, Leaf, Node, NodeId, Spec, Unary, VariableId};
use crate::math::Real;

/// Long enough to hide the cost of choosing an operation, short enough to stay in cache.
pub const BATCH: usize = 256;

pub struct Sweep {
    /// The nodes needed, in order. Each has a batch of `values` at the same index.
    nodes: Vec<NodeId>,
    /// Those that are not constants, by that index, with their operands likewise.
    steps: Vec<(usize, Node, [usize; 3])>,
    values: Vec<f64>,
    capacity: usize,
    len: usize,
}

impl Sweep {
    /// For batches of up to `capacity`. `constants` holds the nodes whose value is already known.
    pub fn new(
        spec: &Spec,
        constants: &[Option<f64>],
        targets: &[NodeId],
        capacity: usize,
    ) -> Self {
        let nodes = spec.reachable(targets, |id| constants[id].is_none());
        let values =
            nodes.iter().flat_map(|&id| vec![constants[id].unwrap_or(0.0); capacity]).collect();
        let mut sweep = Self { nodes, steps: Vec::new(), values, capacity, len: 0 };
        for (slot, &id) in
            sweep.nodes.iter().enumerate().filter(|&(_, &id)| constants[id].is_none())
        {
            let mut operands = spec.nodes[id].operands().map(|operand| sweep.slot(operand));
            let operands = std::array::from_fn(|_| operands.next().unwrap_or(0));
            sweep.steps.push((slot, spec.nodes[id], operands));
        }
        sweep
    }

    fn slot(&self, id: NodeId) -> usize {
        self.nodes.binary_search(&id).expect("Lacuna's bug: a node is not part of its sweep")
    }

    fn slot_values(&self, slot: usize) -> &[f64] {
        &self.values[slot * self.capacity..][..self.len]
    }

    /// A target's values from the last run.
    pub fn values(&self, id: NodeId) -> &[f64] {
        self.slot_values(self.slot(id))
    }

    /// The variables that are read, each with its values from the last run.
    pub fn inputs(&self) -> impl Iterator<Item = (VariableId, &[f64])> {
        self.steps.iter().filter_map(|&(slot, node, _)| match node {
            Node::Leaf(Leaf::Value, variable) => Some((variable, self.slot_values(slot))),
            _ => None,
        })
    }

    /// Whether no cell that was read at this place in the batch was missing.
    pub fn is_complete(&self, at: usize) -> bool {
        self.inputs().all(|(_, values)| !values[at].is_nan())
    }

    /// `read` fills in the values of a variable, with NaN for a missing cell.
    pub fn run(&mut self, len: usize, mut read: impl FnMut(VariableId, &mut [f64])) {
        self.len = len;
        for &(slot, node, operands) in &self.steps {
            let (earlier, rest) = self.values.split_at_mut(slot * self.capacity);
            let out = &mut rest[..len];
            let operand = |index: usize| &earlier[operands[index] * self.capacity..][..len];
            match node {
                Node::Leaf(leaf, variable) => {
                    read(variable, out);
                    if leaf == Leaf::Missing {
                        out.iter_mut().for_each(|cell| *cell = cell.is_nan().into());
                    }
                }
                Node::Unary(op, _) => unary(op, operand(0), out),
                Node::Binary(op, ..) => binary(op, operand(0), operand(1), out),
                Node::Select(..) => {
                    let (condition, if_true, if_false) = (operand(0), operand(1), operand(2));
                    for at in 0..len {
                        out[at] = if condition[at] == 0.0 { if_false[at] } else { if_true[at] };
                    }
                }
                Node::Number(_) | Node::Reduce(..) => {
                    unreachable!("Lacuna's bug: a constant is not known")
                }
            }
        }
    }
}

fn unary(op: Unary, x: &[f64], out: &mut [f64]) {
    fn each(x: &[f64], out: &mut [f64], f: impl Fn(f64) -> f64) {
        out.iter_mut().zip(x).for_each(|(out, &x)| *out = f(x));
    }
    match op {
        Unary::Neg => each(x, out, Real::neg),
        Unary::Abs => each(x, out, Real::abs),
        Unary::Sqrt => each(x, out, Real::sqrt),
        Unary::Exp => each(x, out, Real::exp),
        Unary::ExpM1 => each(x, out, Real::exp_m1),
        Unary::Ln => each(x, out, Real::ln),
        Unary::Ln1p => each(x, out, Real::ln_1p),
        Unary::ScaledNormalTail => each(x, out, Real::scaled_normal_tail),
        Unary::LnGamma => each(x, out, libm::lgamma),
    }
}

fn binary(op: Binary, x: &[f64], y: &[f64], out: &mut [f64]) {
    fn each<T: Into<f64>>(x: &[f64], y: &[f64], out: &mut [f64], f: impl Fn(f64, f64) -> T) {
        out.iter_mut().zip(x).zip(y).for_each(|((out, &x), &y)| *out = f(x, y).into());
    }
    match op {
        Binary::Add => each(x, y, out, Real::add),
        Binary::Sub => each(x, y, out, Real::sub),
        Binary::Mul => each(x, y, out, Real::mul),
        Binary::Div => each(x, y, out, Real::div),
        Binary::Less => each(x, y, out, Real::less),
        Binary::LessEqual => each(x, y, out, Real::less_equal),
        Binary::Equal => each(x, y, out, Real::equal),
        Binary::Pow => each(x, y, out, f64::powf),
    }
}
