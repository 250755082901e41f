//! Moves the residuals of an MvNormal from its vectors to a few weighted ones that binding makes.
//!
//! Vectors that agree in every key have residuals that are one affine function of their other
//! columns. Their total log density then depends only on those columns' count, means and covariance.

use std::collections::{BTreeSet, HashMap};

use super::Lowering;
use crate::graph::{
    Axes, Axis, AxisId, Binary, Bounds, Leaf, Op, Rewrite, Stage, Tags, Term, Unary, reachable,
};

/// The runtime's type of this name says what the parts mean.
pub struct Bundle<'g> {
    pub cells: Axes,
    /// Of the vectors, along each, and of those that stand in for them.
    pub axes: [AxisId; 3],
    pub keys: Vec<Term<'g>>,
    pub columns: Vec<Term<'g>>,
}

impl<'g> Bundle<'g> {
    pub fn terms(&mut self) -> impl Iterator<Item = &mut Term<'g>> {
        self.keys.iter_mut().chain(&mut self.columns)
    }
}

/// What the stand-ins have.
pub struct Bundled<'g> {
    pub axis: AxisId,
    pub weight: Term<'g>,
    /// The index of a vector with the same keys.
    pub example: Term<'g>,
    pub residual: Term<'g>,
    pub sd: Term<'g>,
}

fn is_formula(term: Term) -> bool {
    term.is_row_work()
        && term.op().is_elementwise()
        && !matches!(term.op(), Op::Binary(Binary::Spread, ..))
}

/// A walk that leaves a term as a formula of data, scalars and gathers.
struct Opening<'l, 'g, 'a> {
    lowering: &'l Lowering<'g, 'a>,
    vectors: AxisId,
    opened: HashMap<Term<'g>, Term<'g>>,
    /// For a gather of cells, where it is read.
    unknown: HashMap<Term<'g>, Term<'g>>,
}

impl<'g> Opening<'_, 'g, '_> {
    fn open(&mut self, term: Term<'g>) -> Term<'g> {
        if let Some(&known) = self.opened.get(&term) {
            return known;
        }
        let (source, offsets) = match term.op() {
            Op::Gather(source, offsets) => (source, Some(offsets)),
            _ => (term, None),
        };
        let reached = |part: Term<'g>| offsets.map_or(part, |offsets| part.gather(offsets));
        let result = match source.op() {
            Op::Leaf(Leaf::Value, id) if source.stage() == Stage::Cells => {
                let unknown = reached(self.lowering.unknown_elements(id));
                self.unknown.insert(term, unknown);
                unknown.select(term, reached(self.lowering.leaf(Leaf::Observed, id)))
            }
            op if is_formula(source) && source.axes().contains(self.vectors) => {
                source.with(op.map(|operand| self.open(reached(operand))))
            }
            _ => term,
        };
        *self.opened.entry(term).or_insert(result)
    }
}

/// The data that a formula is not affine in, of those that it reads.
fn curved_columns<'g>(nodes: &[Term<'g>]) -> BTreeSet<Term<'g>> {
    let (mut keys, mut read) = (BTreeSet::new(), HashMap::<Term, BTreeSet<Term>>::new());
    for &term in nodes {
        let operands = if is_formula(term) { term.op().operands() } else { Vec::new() };
        let each = Vec::from_iter(operands.iter().map(|operand| &read[operand] - &keys));
        let curved = match (term.op(), &each[..]) {
            (Op::Binary(Binary::Add | Binary::Sub, ..) | Op::Unary(Unary::Neg, _), _) => &[][..],
            (Op::Binary(Binary::Mul, ..), [x, y]) if x.is_empty() || y.is_empty() => &[],
            (Op::Binary(Binary::Mul, ..), [x, _])
                if x.iter().all(|column| column.bounds().flag) =>
            {
                &each[..1]
            }
            (Op::Binary(Binary::Mul | Binary::Div, ..), [_, _]) => &each[1..],
            (Op::Select(..), [_, _, _]) => &each[..1],
            _ => &each,
        };
        keys.extend(curved.iter().flatten());
        let own = (!term.moves() && !term.is_scalar()).then_some(term);
        read.insert(term, each.into_iter().flatten().chain(own).collect());
    }
    keys
}

impl<'g> Lowering<'g, '_> {
    /// Takes the difference from the mean, the sd, which cells are `seen`, and which of those are
    /// sampled, with their coordinates. The vectors are sorted by `first_keys`.
    pub(super) fn bundle(
        &mut self,
        [vectors, along]: [AxisId; 2],
        [observed, mean, sd]: [Term<'g>; 3],
        [seen, sampled, free]: [Term<'g>; 3],
        first_keys: [Term<'g>; 2],
    ) -> Bundled<'g> {
        let (graph, cells) = (self.graph, self.frame.axes);
        let (opened, unknown) = (HashMap::new(), HashMap::from([(free, sampled)]));
        let mut opening = Opening { lowering: self, vectors, opened, unknown };
        let [mean, sd] = [mean, sd]
            .map(|term| opening.open(if term.is_scalar() { term } else { term.spread(cells) }));
        let (residual, unknown) = ((sampled.select(free, observed) - mean) / sd, opening.unknown);
        let nodes = reachable([residual, sd.ln()], is_formula);
        let (curved, axis) =
            (curved_columns(&nodes), graph.axis_id(&Axis::Bundled(self.bundles.len())));

        let mut count: usize = self.bundles.iter().map(|bundle| 2 + bundle.columns.len()).sum();
        let mut next_leaf = |axes| {
            count += 1;
            graph.leaf(
                Leaf::Bundled,
                count - 1,
                "",
                Tags { axes, stage: Stage::Data, bounds: Bounds::default() },
            )
        };
        let [example, weight] = [(); 2].map(|()| next_leaf(Axes::one(axis)));
        let (mut keys, mut columns, moves) =
            (Vec::from(first_keys), Vec::new(), Rewrite::default());
        let at_example = |term: Term<'g>| term.at(&[(vectors, example)]);
        for term in nodes.into_iter().filter(|&term| !is_formula(term) && !term.is_scalar()) {
            let moved = match term.op() {
                Op::Binary(Binary::Spread, scalar, _) => scalar,
                _ if !term.moves() && !curved.contains(&term) => {
                    columns.push(seen.then(term));
                    next_leaf(Axes::from_iter([along, axis]))
                }
                op => {
                    let key = match op {
                        _ if !term.moves() => term,
                        Op::Gather(_, offsets) => offsets + 1.0,
                        _ => graph.offsets(cells) + 1.0,
                    };
                    keys.push(
                        unknown.get(&term).map_or(seen, |&unknown| seen.and(unknown)).then(key),
                    );
                    at_example(term)
                }
            };
            moves.set(term, moved);
        }
        self.bundles.push(Bundle { cells, axes: [vectors, along, axis], keys, columns });
        let [residual, sd] = [residual, sd].map(|term| moves.apply(term, is_formula, |term| term));
        Bundled { axis, weight, example, residual, sd }
    }
}
