//! Moves a term from its units to their cases, one for each combination of the unit's discrete
//! unknowns. There each of those is data. What reads none of them is still computed once a unit.

use std::collections::{BTreeMap, HashMap};

use super::nesting::Nesting;
use crate::graph::{
    Axes, Axis, AxisId, Binary, Bounds, Graph, Leaf, Op, Stage, Tags, Term, reachable,
};

/// A term as the sum of a part that reads no discrete unknown and a part that is on the cases.
#[derive(Clone, Copy)]
pub struct Split<'g> {
    pub shared: Option<Term<'g>>,
    pub varying: Option<Term<'g>>,
}

pub struct Cases<'g> {
    graph: &'g Graph,
    pub nesting: Nesting<'g>,
    /// Of each level, among all of the model's.
    pub numbers: BTreeMap<Axes, usize>,
    splits: HashMap<Term<'g>, Split<'g>>,
}

impl<'g> Cases<'g> {
    pub fn new(graph: &'g Graph, nesting: Nesting<'g>, first_number: usize) -> Self {
        let numbers = nesting.units().into_iter().zip(first_number..).collect();
        Self { graph, nesting, numbers, splits: HashMap::new() }
    }

    pub fn axis(&self, unit: Axes) -> AxisId {
        self.graph.axis_id(&Axis::Cases(self.numbers[&unit]))
    }

    /// The unit of the level around this one.
    pub fn outer(&self, unit: Axes) -> Option<Axes> {
        let scalars = Some(Axes::default())
            .filter(|scalars| *scalars != unit && self.numbers.contains_key(scalars));
        self.nesting.outers.get(&unit).map(|outer| outer.unit).or(scalars)
    }

    /// `Context`, `Unit` or `Outer`.
    pub fn link(&self, leaf: Leaf, unit: Axes) -> Term<'g> {
        let number = self.numbers[&unit];
        let axis = if leaf == Leaf::Context { Axis::Cases(number) } else { Axis::Contexts(number) };
        let axes = Axes::one(self.graph.axis_id(&axis));
        let tags = Tags { axes, stage: Stage::Data, bounds: Bounds::NON_NEGATIVE };
        self.graph.leaf(leaf, number, &number.to_string(), tags)
    }

    /// For each case of a level, the case that it lies in at a level around it.
    pub fn enclosing(&self, unit: Axes, around: Axes) -> Term<'g> {
        let next = self.link(Leaf::Outer, unit).gather(self.link(Leaf::Context, unit));
        match self.outer(unit) {
            Some(outer) if outer != around => self.enclosing(outer, around).gather(next),
            _ => next,
        }
    }

    /// Repeats a value for the cases of a level, from the units or from the cases of one around it.
    fn lift(&self, value: Term<'g>, from: Option<Axes>, unit: Axes) -> Term<'g> {
        if from == Some(unit) {
            return value;
        }
        let offsets = self.link(Leaf::Unit, unit).gather(self.link(Leaf::Context, unit));
        let own = unit.iter().map(|axis| (axis, self.graph.position(unit, axis).gather(offsets)));
        let around = from.map(|from| (self.axis(from), self.enclosing(unit, from)));
        value.at(&Vec::from_iter(own.chain(around)))
    }

    pub fn split(&mut self, root: Term<'g>) -> Split<'g> {
        let is_new = |term| self.nesting.home(term).is_some() && !self.splits.contains_key(&term);
        for term in
            Vec::from_iter(reachable([root], is_new).into_iter().filter(|&term| is_new(term)))
        {
            if let Op::Gather(source, offsets) = term.op()
                && self.nesting.home(source).is_some()
            {
                for (_, index) in offsets.as_indices(source.axes()) {
                    self.split(index);
                }
            }
            let split = self.split_one(term, self.nesting.homes[&term]);
            self.splits.insert(term, split);
        }
        self.known(root)
    }

    fn known(&self, term: Term<'g>) -> Split<'g> {
        self.splits.get(&term).copied().unwrap_or(Split { shared: Some(term), varying: None })
    }

    /// A term, once it has been split, on the cases of a level at or inside its home.
    pub fn whole(&self, term: Term<'g>, unit: Axes) -> Term<'g> {
        let shared = self.known(term).shared.map(|shared| self.lift(shared, None, unit));
        combined(Binary::Add, shared, self.varying(term, unit)).expect("a term has a part")
    }

    fn varying(&self, term: Term<'g>, unit: Axes) -> Option<Term<'g>> {
        Some(self.lift(self.known(term).varying?, self.nesting.home(term), unit))
    }

    /// With the axes that it would have on the cases, none left to be implied.
    pub fn spread(&self, value: Term<'g>, axes: Axes, unit: Axes) -> Term<'g> {
        value.spread(axes.without(unit).union(Axes::one(self.axis(unit))))
    }

    fn split_one(&self, term: Term<'g>, unit: Axes) -> Split<'g> {
        let whole = |x| self.whole(x, unit);
        let varying = match term.op() {
            Op::Binary(sign @ (Binary::Add | Binary::Sub), x, y) => {
                return Split {
                    shared: combined(sign, self.known(x).shared, self.known(y).shared),
                    varying: combined(sign, self.varying(x, unit), self.varying(y, unit)),
                };
            }
            Op::Leaf(leaf, id) => {
                let leaf = if leaf == Leaf::Code { Leaf::CaseCode } else { Leaf::CaseValue };
                let tags = Tags {
                    axes: Axes::one(self.axis(unit)),
                    stage: Stage::Data,
                    bounds: term.bounds(),
                };
                self.graph.leaf(leaf, id, &term.to_string(), tags)
            }
            Op::Gather(source, offsets) => match self.nesting.home(source) {
                Some(home) => self.gather(source, home, offsets, unit),
                None => source.gather(whole(offsets)),
            },
            Op::Scatter(onto, pair) => {
                let all = pair[1].axes();
                self.spread(whole(pair[0]), all, unit).sum_over(all.without(onto))
            }
            Op::Reduce(_, axes, x) => self.spread(whole(x), axes, unit).sum_over(axes),
            Op::Routine(routine, axis, axes, mut operands) => {
                if let Some(vectors) = operands.last_mut() {
                    *vectors = self.spread(whole(*vectors), axes, unit);
                }
                Term::routine(routine, axis, &operands)
            }
            Op::Binary(Binary::Spread, x, _) => whole(x),
            op => term.with(op.map(whole)),
        };
        Split { shared: None, varying: Some(varying) }
    }

    /// From a source that is itself on cases.
    fn gather(&self, source: Term<'g>, home: Axes, offsets: Term<'g>, unit: Axes) -> Term<'g> {
        let mut indices = offsets.as_indices(source.axes());
        indices.retain(|&(axis, _)| !home.contains(axis));
        indices.iter_mut().for_each(|(_, index)| *index = self.whole(*index, unit));
        indices.extend((home != unit).then(|| (self.axis(home), self.enclosing(unit, home))));
        self.whole(source, home).at(&indices)
    }
}

fn combined<'g>(sign: Binary, x: Option<Term<'g>>, y: Option<Term<'g>>) -> Option<Term<'g>> {
    match (x, y) {
        (Some(x), Some(y)) => Some(x.with(Op::Binary(sign, x, y))),
        (None, Some(y)) if sign == Binary::Sub => Some(-y),
        _ => x.or(y),
    }
}
