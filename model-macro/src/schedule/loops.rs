//! What one loop reads, computes and writes.

use std::collections::BTreeSet;

use crate::graph::{Axes, Leaf, Op, Reduction, Term, reachable};

/// Something that a loop does with a value for each element.
#[derive(Clone, Copy)]
pub enum Output<'g> {
    /// A reduction.
    Sum(Term<'g>),
    Store(Term<'g>),
    Scatter {
        buffer: Term<'g>,
        value: Term<'g>,
        offsets: Term<'g>,
    },
    Derivative {
        free: Term<'g>,
        value: Term<'g>,
    },
}

impl<'g> Output<'g> {
    pub fn value(&self) -> Term<'g> {
        match *self {
            Self::Sum(sum) => sum.op().operands()[0],
            Self::Store(value) | Self::Scatter { value, .. } | Self::Derivative { value, .. } => {
                value
            }
        }
    }

    pub(super) fn axes(&self) -> Axes {
        match *self {
            Self::Sum(sum) if let Op::Reduce(_, axes, _) = sum.op() => axes,
            Self::Sum(term)
            | Self::Store(term)
            | Self::Scatter { offsets: term, .. }
            | Self::Derivative { free: term, .. } => term.axes(),
        }
    }

    pub(super) fn completes(&self) -> Option<Term<'g>> {
        match *self {
            Self::Sum(term) | Self::Store(term) => Some(term),
            _ => None,
        }
    }

    pub fn buffer(&self) -> Option<Term<'g>> {
        match *self {
            Self::Store(buffer) | Self::Scatter { buffer, .. } => Some(buffer),
            _ => None,
        }
    }

    /// Whether it does nothing for an element without a coordinate.
    pub fn is_for_cells(&self) -> bool {
        matches!(self, Self::Derivative { .. })
            || matches!(self, Self::Store(array) if array.is_leaf(Leaf::Free))
    }

    pub fn is_product(&self) -> bool {
        matches!(self, Self::Sum(sum) if matches!(sum.op(), Op::Reduce(Reduction::SumLn1p, ..)))
    }
}

/// One pass over a set of axes, on vectors.
#[derive(Default)]
pub struct Loop<'g> {
    pub axes: Axes,
    pub scalars: Vec<Term<'g>>,
    /// What binding computes for each element.
    pub columns: Vec<Term<'g>>,
    /// The coordinates that it reads, writes the derivatives of, or needs the mask of.
    pub cells: Vec<Term<'g>>,
    /// Data that says which elements have a coordinate, with that coordinate.
    pub masks: Vec<(Term<'g>, Term<'g>)>,
    pub buffers: Vec<Term<'g>>,
    /// The offsets that it gathers and scatters by, each with the axes that they point into.
    pub links: Vec<(Term<'g>, Axes)>,
    pub body: Vec<Term<'g>>,
    /// Products last.
    pub outputs: Vec<Output<'g>>,
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl<'g> Loop<'g> {
    pub(super) fn new(
        axes: Axes,
        mut outputs: Vec<Output<'g>>,
        kept: &BTreeSet<Term<'g>>,
        masks: &[(Term<'g>, Term<'g>)],
    ) -> Self {
        outputs.sort_by_key(Output::is_product);
        let mut pass = Self { axes, ..Self::default() };
        let is_computed = |term: Term<'g>| {
            term.is_row_work() && term.op().is_elementwise() && !kept.contains(&term)
        };
        for term in reachable(outputs.iter().map(Output::value), is_computed) {
            match (term.op(), masks.iter().find(|mask| mask.0 == term)) {
                (Op::Number(_), _) => {}
                _ if term.is_scalar() => pass.scalars.push(term),
                (_, Some(&mask)) if mask.1.axes() == axes => {
                    pass.masks.push(mask);
                    add_once(&mut pass.cells, mask.1);
                }
                _ if !term.moves() => pass.columns.push(term),
                _ if term.is_leaf(Leaf::Free) => add_once(&mut pass.cells, term),
                _ if kept.contains(&term) => pass.buffers.push(term),
                (op, _) => {
                    if let Op::Gather(source, offsets) = op {
                        add_once(&mut pass.links, (offsets, source.axes()));
                    }
                    pass.body.push(term);
                }
            }
        }
        for output in &outputs {
            match *output {
                Output::Scatter { buffer, offsets, .. } => {
                    add_once(&mut pass.links, (offsets, buffer.axes()))
                }
                Output::Derivative { free, .. } => add_once(&mut pass.cells, free),
                _ => {}
            }
        }
        Self { outputs, ..pass }
    }
}

/// The values that a loop would compute a second time, at more cost than storing and loading them.
pub fn worth_keeping<'a, 'g: 'a>(passes: impl Iterator<Item = &'a Loop<'g>>) -> Vec<Term<'g>> {
    let (mut computed, mut worth) = (BTreeSet::new(), Vec::new());
    for pass in passes {
        let is_repeated =
            |term: Term<'g>| computed.contains(&term) && pass.body.binary_search(&term).is_ok();
        let is_costly = |term: &Term<'g>| {
            is_repeated(*term)
                && match term.op() {
                    Op::Unary(op, _) => op.is_costly(),
                    op => matches!(op, Op::Call(..)),
                }
        };
        let fresh = pass.body.iter().filter(|&&term| !is_repeated(term));
        let needed = fresh.flat_map(|term| term.op().operands());
        for term in needed.chain(pass.outputs.iter().map(Output::value)) {
            if reachable([term], is_repeated).iter().any(is_costly) {
                add_once(&mut worth, term);
            }
        }
        computed.extend(pass.body.iter().copied());
    }
    worth
}

/// The part of a scan that must go one element at a time.
pub struct Recursion<'g> {
    pub scan: Term<'g>,
    pub scalars: Vec<Term<'g>>,
    /// Arrays that do not depend on its earlier elements.
    pub inputs: Vec<Term<'g>>,
    /// Its gathers from those, each with its offsets.
    pub earlier: Vec<(Term<'g>, Term<'g>)>,
    pub body: Vec<Term<'g>>,
    pub result: Term<'g>,
}

/// Those of the nodes, which are in order, that depend on the earlier elements of a scan around them.
pub fn inside_scans<'g>(nodes: &[Term<'g>]) -> BTreeSet<Term<'g>> {
    let mut inside = BTreeSet::new();
    for &term in nodes {
        let reads_earlier = !matches!(term.op(), Op::Scan(..))
            && term.op().operands().iter().any(|x| inside.contains(x));
        inside.extend((reads_earlier || term.is_leaf(Leaf::Earlier)).then_some(term));
    }
    inside
}

impl<'g> Recursion<'g> {
    pub(super) fn of(scan: Term<'g>) -> Self {
        let result = scan.op().operands()[0];
        let inside = inside_scans(&reachable([result], |term| {
            term.moves() && !matches!(term.op(), Op::Scan(..))
        }));
        let mut recursion = Self {
            scan,
            scalars: Vec::new(),
            inputs: Vec::new(),
            earlier: Vec::new(),
            body: Vec::new(),
            result,
        };
        for term in reachable([result], |term| inside.contains(&term) && term.op().is_elementwise())
        {
            match term.op() {
                Op::Gather(_, offsets) if inside.contains(&term) => {
                    recursion.earlier.push((term, offsets))
                }
                _ if inside.contains(&term) => recursion.body.push(term),
                _ if term.is_scalar() => recursion.scalars.push(term),
                _ => recursion.inputs.push(term),
            }
        }
        recursion
    }

    /// The inputs, then the offsets.
    pub fn buffers(&self) -> impl Iterator<Item = Term<'g>> + use<'g> {
        [self.inputs.clone(), self.earlier.iter().map(|read| read.1).collect()].concat().into_iter()
    }
}
