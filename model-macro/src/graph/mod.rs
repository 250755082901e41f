//! The compiler's one representation: a hash-consed graph of expressions, each node tagged with
//! the axes that it varies over and with what it depends on.
//!
//! The operands of an element-wise node are scalars or share its axes. Values pass between sets of
//! axes only by a gather or a scatter, each the other's derivative, with an index that is data.

mod axes;
mod bounds;
mod movement;
mod op;
mod print;
mod rewrite;
mod term;

use proc_macro2::TokenStream;
use std::cell::RefCell;
use std::collections::HashMap;

pub use axes::{Axes, Axis, AxisId, MAX_AXES};
pub use bounds::{Bounds, Domain};
pub use op::{Binary, Callee, Leaf, Op, Reduction, Routine, Unary};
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

#[derive(Clone, Copy)]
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
    names: RefCell<HashMap<NodeId, String>>,
    /// What each offset into a set of axes was made from.
    indices: RefCell<HashMap<(NodeId, Axes), Vec<NodeId>>>,
    pub axes: RefCell<Vec<Axis>>,
    /// The path of each Rust function that is called, and how many arguments it is given.
    pub functions: RefCell<Vec<(TokenStream, usize)>>,
}

impl Graph {
    pub fn number(&self, value: f64) -> Term<'_> {
        // Adding zero makes -0 the same node as 0.
        self.operation(Op::Number((value + 0.0).to_bits()))
    }

    pub fn leaf(&self, leaf: Leaf, variable: VariableId, name: &str, tags: Tags) -> Term<'_> {
        let term = self.intern(Op::Leaf(leaf, variable), || tags);
        self.names.borrow_mut().insert(term.id, name.to_owned());
        term
    }

    /// Past [`MAX_AXES`] the id is wrong, and the model must be refused.
    pub fn axis_id(&self, axis: &Axis) -> AxisId {
        if let Axis::Twin(original) = axis {
            self.axis_id(original);
        }
        let mut axes = self.axes.borrow_mut();
        let known = axes.iter().position(|known| known == axis);
        let id = known.unwrap_or_else(|| {
            axes.push(axis.clone());
            axes.len() - 1
        });
        id.min(MAX_AXES - 1)
    }

    pub fn axis(&self, id: AxisId) -> Axis {
        self.axes.borrow()[id].clone()
    }

    /// A Rust function that is generic over dual numbers, applied element by element.
    pub fn call<'g>(&'g self, path: TokenStream, arguments: Vec<Term<'g>>) -> Term<'g> {
        let mut functions = self.functions.borrow_mut();
        let is_same = |(known, count): &(TokenStream, usize)| {
            known.to_string() == path.to_string() && *count == arguments.len()
        };
        let function = functions.iter().position(is_same).unwrap_or(functions.len());
        if function == functions.len() {
            functions.push((path, arguments.len()));
        }
        self.operation(Op::Call(Callee { function, partial: None }, arguments))
    }

    /// The node for an operation on other nodes. Operations on numbers give numbers.
    pub fn operation<'g>(&'g self, mut op: Op<Term<'g>>) -> Term<'g> {
        let folded = match op {
            Op::Unary(unary, x) => x.as_number().and_then(|x| unary.fold(x)),
            Op::Binary(Binary::Spread, x, like) if x.axes() == like.axes() => return x,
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
        if let Some(value) = folded {
            return self.number(value);
        }
        if op.is_elementwise() {
            let axes = all_axes(&op);
            op = op.map(|operand| if operand.is_scalar() { operand } else { operand.spread(axes) });
        }
        self.intern(op.map(|operand| operand.id), || tags(&op))
    }

    fn intern(&self, op: Op<NodeId>, tags: impl FnOnce() -> Tags) -> Term<'_> {
        let known = self.ids.borrow().get(&op).copied();
        let id = known.unwrap_or_else(|| {
            let tags = tags();
            let mut nodes = self.nodes.borrow_mut();
            nodes.push((op.clone(), tags));
            self.ids.borrow_mut().insert(op, nodes.len() - 1);
            nodes.len() - 1
        });
        Term { graph: self, id }
    }
}

fn all_axes(op: &Op<Term>) -> Axes {
    op.operands().into_iter().map(Term::axes).fold(Axes::default(), Axes::union)
}

fn tags(op: &Op<Term>) -> Tags {
    let stage = match op {
        Op::Reduce(reduction, ..) if reduction.skips_gaps() => Stage::Data,
        _ => op.operands().into_iter().map(Term::stage).max().unwrap_or(Stage::Data),
    };
    let axes = match op {
        Op::Position(axes, _) | Op::Scatter(axes, _) | Op::Routine(_, _, axes, _) => *axes,
        Op::Gather(_, index) => index.axes(),
        Op::Reduce(..) => Axes::default(),
        _ => all_axes(op),
    };
    Tags { axes, stage, bounds: Bounds::infer(op) }
}
