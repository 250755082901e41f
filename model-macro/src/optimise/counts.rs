//! Finds the costly parts of a row that read one column of counts and nothing else that varies.
//! In a loop of their own, binding can merge their rows into one for each distinct count.

use std::collections::BTreeSet;

use crate::graph::{Axes, Axis, Binary, MAX_AXES, Op, Rewrite, Term, VariableId, reachable};

fn is_formula(term: Term) -> bool {
    !term.is_scalar()
        && term.op().is_elementwise()
        && !matches!(term.op(), Op::Binary(Binary::Spread, ..))
}

/// The part on a second copy of its rows, if it is one of those.
pub fn set_apart<'g>(part: Term<'g>, counts: &BTreeSet<VariableId>) -> Option<Term<'g>> {
    let (graph, nodes) = (part.graph, reachable([part], is_formula));
    let inputs = Vec::from_iter(
        nodes.iter().copied().filter(|&term| !term.is_scalar() && !is_formula(term)),
    );
    let column_of = |term: &Term| {
        if let Op::Leaf(_, id) = term.op() { Some(id).filter(|_| !term.moves()) } else { None }
    };
    let column = inputs.first().and_then(column_of).filter(|id| counts.contains(id))?;
    let is_costly =
        |term: &Term| term.is_row_work() && matches!(term.op(), Op::Unary(op, _) if op.is_costly());
    let rows = part.axes().iter().next().filter(|&axis| part.axes() == Axes::one(axis))?;
    let Axis::Rows(first) = graph.axis(rows) else { return None };
    if !nodes.iter().any(is_costly) || inputs.iter().any(|input| column_of(input) != Some(column)) {
        return None;
    }
    if graph.axes.borrow().len() >= MAX_AXES {
        return None;
    }
    let (again, rewrite) = (graph.axis_id(&Axis::Again(first, column)), Rewrite::default());
    inputs
        .into_iter()
        .for_each(|input| rewrite.set(input, input.at(&[(rows, graph.along(again))])));
    Some(rewrite.apply(part, is_formula, |term| term))
}
