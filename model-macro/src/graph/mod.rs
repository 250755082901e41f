//! The compiler's one representation: a hash-consed graph of expressions, each node tagged with
//! the axes that it varies over and with what it depends on.

mod axes;
mod bounds;
mod op;
mod print;
mod rewrite;
mod term;

use std::cell::RefCell;
use std::collections::HashMap;

pub use axes::{Axes, AxisId};
pub use bounds::{Bounds, Domain};
pub use op::{Binary, Leaf, Op, Reduction, Unary};
pub use rewrite::{Rewrite, reachable};
pub use term::Term;

/// A position in the scope's list of variables.
pub type VariableId = usize;

/// A node comes after its operands, so ids are a topological order.
type NodeId = usize;

/// How often a value changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Stage {
    /// Once for each data set.
    Data,
    /// With the missing cells, and so never on a row that has none.
    Cells,
    /// With the parameters.
    Parameters,
}

#[derive(Clone)]
pub struct Tags {
    pub axes: Axes,
    pub stage: Stage,
    pub bounds: Bounds,
}

/// Grows through a shared reference, so that formulas can be written with operators.
#[derive(Default)]
pub struct Graph {
    nodes: RefCell<Vec<(Op<NodeId>, Tags)>>,
    ids: RefCell<HashMap<Op<NodeId>, NodeId>>,
    names: RefCell<HashMap<VariableId, String>>,
}

impl Graph {
    pub fn number(&self, value: f64) -> Term<'_> {
        // Adding zero makes -0 the same node as 0.
        let tags = Tags { axes: Axes::default(), stage: Stage::Data, bounds: Bounds::of(value) };
        self.intern(Op::Number((value + 0.0).to_bits()), || tags)
    }

    pub fn leaf(&self, leaf: Leaf, variable: VariableId, name: &str, tags: Tags) -> Term<'_> {
        self.names.borrow_mut().insert(variable, name.to_owned());
        self.intern(Op::Leaf(leaf, variable), || tags)
    }

    /// The node for an operation on other nodes. Operations on numbers give numbers.
    fn operation<'g>(&'g self, op: Op<Term<'g>>) -> Term<'g> {
        let folded = match op {
            Op::Unary(unary, x) => x.as_number().and_then(|x| unary.fold(x)),
            Op::Binary(binary, x, y) => {
                x.as_number().zip(y.as_number()).map(|(x, y)| binary.fold(x, y))
            }
            Op::Select(condition, if_true, if_false) => match condition.as_number() {
                Some(0.0) => return if_false,
                Some(_) => return if_true,
                None => None,
            },
            _ => None,
        };
        match folded {
            Some(value) => self.number(value),
            None => self.intern(op.map(|operand| operand.id), || tags(op)),
        }
    }

    fn intern(&self, op: Op<NodeId>, tags: impl FnOnce() -> Tags) -> Term<'_> {
        let known = self.ids.borrow().get(&op).copied();
        let id = known.unwrap_or_else(|| {
            let tags = tags();
            let mut nodes = self.nodes.borrow_mut();
            nodes.push((op, tags));
            self.ids.borrow_mut().insert(op, nodes.len() - 1);
            nodes.len() - 1
        });
        Term { graph: self, id }
    }
}

fn tags(op: Op<Term>) -> Tags {
    let mut axes = op.operands().fold(Axes::default(), |axes, operand| axes.union(&operand.axes()));
    let mut stage = op.operands().map(Term::stage).max().unwrap_or(Stage::Data);
    if let Op::Reduce(reduction, axis, _) = op {
        axes = axes.without(&Axes::one(axis));
        if reduction.skips_gaps() {
            stage = Stage::Data;
        }
    }
    Tags { axes, stage, bounds: Bounds::infer(op) }
}
