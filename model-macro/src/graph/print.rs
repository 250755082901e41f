//! Prints a term as a formula, to read what a stage did.

use std::fmt;

use super::{Binary, Leaf, Op, Term, Unary};

impl fmt::Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op() {
            Op::Number(bits) => write!(f, "{}", (f64::from_bits(bits) * 1e4).round() / 1e4),
            Op::Leaf(Leaf::Value, id) => f.write_str(&self.graph.names.borrow()[&id]),
            Op::Leaf(leaf, id) => write!(f, "{leaf:?}({})", self.graph.names.borrow()[&id]),
            Op::Unary(Unary::Neg, x) => write!(f, "-{x}"),
            Op::Unary(unary, x) => write!(f, "{unary:?}({x})"),
            Op::Binary(Binary::Add, x, y) => write!(f, "({x} + {y})"),
            Op::Binary(Binary::Sub, x, y) => write!(f, "({x} - {y})"),
            Op::Binary(Binary::Mul, x, y) => write!(f, "({x} * {y})"),
            Op::Binary(Binary::Div, x, y) => write!(f, "({x} / {y})"),
            Op::Binary(binary, x, y) => write!(f, "{binary:?}({x}, {y})"),
            Op::Select(condition, x, y) => write!(f, "if {condition} {{ {x} }} else {{ {y} }}"),
            Op::Reduce(reduction, _, x) => write!(f, "{reduction:?}({x})"),
        }
    }
}
