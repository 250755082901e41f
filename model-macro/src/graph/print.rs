//! Prints a term as a formula, to read what a stage did.

use std::fmt;

use super::{Binary, Leaf, Op, Term, Unary};

fn commas(terms: &[Term]) -> String {
    terms.iter().map(Term::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op() {
            Op::Number(bits) => write!(f, "{}", (f64::from_bits(bits) * 1e4).round() / 1e4),
            Op::Leaf(Leaf::Value, _) => f.write_str(&self.graph.names.borrow()[&self.id]),
            Op::Leaf(leaf, _) => write!(f, "{leaf:?}({})", self.graph.names.borrow()[&self.id]),
            Op::Unary(Unary::Neg, x) => write!(f, "-{x}"),
            Op::Unary(unary, x) => write!(f, "{unary:?}({x})"),
            Op::Binary(Binary::Add, x, y) => write!(f, "({x} + {y})"),
            Op::Binary(Binary::Sub, x, y) => write!(f, "({x} - {y})"),
            Op::Binary(Binary::Mul, x, y) => write!(f, "({x} * {y})"),
            Op::Binary(Binary::Div, x, y) => write!(f, "({x} / {y})"),
            Op::Binary(binary, x, y) => write!(f, "{binary:?}({x}, {y})"),
            Op::Select(condition, x, y) => write!(f, "if {condition} {{ {x} }} else {{ {y} }}"),
            Op::Position(_, axis) => write!(f, "Position({axis})"),
            Op::Length(axis) => write!(f, "Length({axis})"),
            Op::Label(_, text) => write!(f, "{text:?}"),
            Op::Gather(source, offsets) => write!(f, "{source}[{offsets}]"),
            Op::Call(callee, all) => write!(f, "{callee:?}({})", commas(&all)),
            Op::Scatter(_, all) => write!(f, "Scatter({})", commas(&all)),
            Op::Routine(routine, _, _, all) => write!(f, "{routine:?}({})", commas(&all)),
            Op::Scan(body, _) => write!(f, "Scan({body})"),
            Op::Reduce(reduction, _, x) => write!(f, "{reduction:?}({x})"),
        }
    }
}
