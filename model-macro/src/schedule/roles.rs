//! Finds how a gradient depends on each column of the rows, so that binding can put a few weighted
//! rows in place of many.
//!
//! Rows that agree in every key add the same polynomial of their other columns. If its degree is at
//! most 2, their total depends only on those columns' count, means and covariance.

use std::collections::{BTreeSet, HashMap};

use super::{Loop, Output, Schedule, Step};
use crate::graph::{Axes, Binary, Op, Term, Unary, reachable};
use crate::lower::Model;

/// A column that is in none of these does not matter.
pub struct Roles<'g> {
    /// The rows that these are for.
    pub applies: Term<'g>,
    pub keys: BTreeSet<Term<'g>>,
    /// Those that no other column multiplies, and of which only the mean matters.
    pub linear: BTreeSet<Term<'g>>,
    pub quadratic: BTreeSet<Term<'g>>,
}

#[derive(Clone, Default)]
struct Degree<'g> {
    most: usize,
    columns: BTreeSet<Term<'g>>,
}

impl<'g> Schedule<'g> {
    fn loops(&self, axes: Axes) -> impl Iterator<Item = &Loop<'g>> {
        let all = self
            .steps
            .iter()
            .filter_map(|step| if let Step::Loop(pass) = step { Some(pass) } else { None });
        all.filter(move |pass| pass.axes == axes)
    }

    /// For rows with no unknown of their own, then for those whose unknowns are all integrated out.
    /// There are none unless the loops over these rows pass values only to each other.
    pub fn all_roles(&self, axes: Axes, model: &Model<'g>) -> Vec<Roles<'g>> {
        if self.loops(axes).next().is_none()
            || self.shared.iter().any(|buffer| buffer.axes() == axes)
        {
            return Vec::new();
        }
        let unknowns = model.unknowns.iter().filter(|unknown| unknown.free.axes() == axes);
        let integrals = model.integrals.iter().filter(|integral| integral.axes == axes);
        let sampled = Vec::from_iter(unknowns.map(|unknown| unknown.mask));
        let all =
            Vec::from_iter(sampled.iter().copied().chain(integrals.map(|integral| integral.mask)));
        let mut classes = vec![all, sampled];
        classes.dedup();
        classes.iter().map(|excluded| self.roles(axes, excluded)).collect()
    }

    /// For the rows in which none of these conditions holds.
    fn roles(&self, axes: Axes, excluded: &[Term<'g>]) -> Roles<'g> {
        let outputs = self.loops(axes).flat_map(|pass| &pass.outputs);
        let totals = Vec::from_iter(
            outputs.filter(|output| matches!(output, Output::Sum(_) | Output::Scatter { .. })),
        );
        let live = live(totals.iter().map(|output| output.value()), excluded);
        let any = excluded.iter().copied().fold(self.log_density.number(0.0), Term::or);
        let links = self.loops(axes).flat_map(|pass| &pass.links).map(|link| link.0);
        let mut keys = BTreeSet::from_iter(links);
        loop {
            let (known, mut quadratic) = (keys.len(), BTreeSet::new());
            let mut degrees: HashMap<Term, Degree> = HashMap::new();
            for (term, operands) in &live {
                let operands = Vec::from_iter(operands.iter().map(|x| &degrees[x]));
                degrees.insert(*term, degree(*term, &operands, &mut keys, &mut quadratic));
            }
            let columns = |output: &&Output<'g>| degrees[&output.value()].columns.clone();
            keys.extend(totals.iter().filter(|output| output.is_product()).flat_map(columns));
            if keys.len() == known {
                let linear =
                    totals.iter().flat_map(columns).filter(|x| !quadratic.contains(x)).collect();
                return Roles { applies: any.not(), keys, linear, quadratic };
            }
        }
    }
}

/// The nodes that matter where no excluded condition holds, in order and each with such operands.
fn live<'g>(
    roots: impl Iterator<Item = Term<'g>>,
    excluded: &[Term<'g>],
) -> Vec<(Term<'g>, Vec<Term<'g>>)> {
    let is_computed = |term: Term| term.is_row_work() && term.op().is_elementwise();
    let mut wanted = BTreeSet::from_iter(roots);
    let mut known: HashMap<Term, bool> =
        excluded.iter().map(|&condition| (condition, false)).collect();
    for term in reachable(wanted.clone(), |term| !term.is_scalar() && term.op().is_elementwise()) {
        let of = |x: Term<'g>| x.as_number().map(|x| x != 0.0).or(known.get(&x).copied());
        if let Op::Select(condition, x, y) = term.op() {
            let either = || of(x).filter(|_| of(x) == of(y));
            let found = of(condition).map_or_else(either, |holds| of(if holds { x } else { y }));
            known.extend(found.map(|found| (term, found)));
        }
    }
    let mut live = Vec::new();
    while let Some(term) = wanted.pop_last() {
        let operands = match term.op() {
            _ if !is_computed(term) => Vec::new(),
            Op::Select(condition, x, y) if let Some(&holds) = known.get(&condition) => {
                vec![if holds { x } else { y }]
            }
            Op::Binary(Binary::Spread, x, _) => vec![x],
            op => op.operands(),
        };
        wanted.extend(&operands);
        live.push((term, operands));
    }
    live.reverse();
    live
}

/// A node's degree in the columns that are not yet keys. Those that stand in its way become keys.
fn degree<'g>(
    term: Term<'g>,
    operands: &[&Degree<'g>],
    keys: &mut BTreeSet<Term<'g>>,
    quadratic: &mut BTreeSet<Term<'g>>,
) -> Degree<'g> {
    let joined = |most, parts: &[&Degree<'g>]| Degree {
        most,
        columns: parts.iter().flat_map(|part| &part.columns).copied().collect(),
    };
    let (curved, summed): (&[&Degree], &[&Degree]) = match (term.op(), operands) {
        _ if !term.moves() && !term.is_scalar() && !keys.contains(&term) => {
            return Degree { most: 1, columns: [term].into() };
        }
        (Op::Binary(Binary::Mul, ..), &[x, y]) if x.most + y.most <= 2 => {
            let product = joined(x.most + y.most, operands);
            quadratic.extend(product.columns.iter().filter(|_| x.most == 1 && y.most == 1));
            return product;
        }
        (Op::Binary(Binary::Mul, ..), &[x, y]) if x.columns.len() < y.columns.len() => {
            operands.split_at(1)
        }
        (Op::Binary(Binary::Mul | Binary::Div, ..), &[_, _]) => (&operands[1..], &operands[..1]),
        (Op::Select(..), &[_, _, _]) => operands.split_at(1),
        (
            Op::Select(..)
            | Op::Unary(Unary::Neg, _)
            | Op::Binary(Binary::Add | Binary::Sub | Binary::Spread, ..),
            _,
        ) => (&[], operands),
        _ => (operands, &[]),
    };
    keys.extend(curved.iter().flat_map(|operand| &operand.columns));
    joined(summed.iter().map(|operand| operand.most).max().unwrap_or(0), summed)
}
