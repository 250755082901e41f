//! Decides where each node of the density and its gradient runs.

use std::collections::BTreeSet;

use crate::graph::{Axes, AxisId, Leaf, Op, Reduction, Term, reachable};

/// Each list has operands before their users.
pub struct Schedule<'g> {
    /// Scalars that binding computes.
    pub constants: Vec<Term<'g>>,
    /// Scalars computed for each gradient, before the loops.
    pub before: Vec<Term<'g>>,
    /// One for each axis.
    pub loops: Vec<Loop<'g>>,
    /// Scalars that need the loops' sums.
    pub after: Vec<Term<'g>>,
    pub log_density: Term<'g>,
    /// Each parameter's coordinate and derivative.
    pub parameters: Vec<(Term<'g>, Term<'g>)>,
}

/// Everything that one axis adds to the density and the gradient, in one pass.
pub struct Loop<'g> {
    pub scalars: Vec<Term<'g>>,
    /// What binding computes for each row.
    pub columns: Vec<Term<'g>>,
    pub body: Vec<Term<'g>>,
    /// Reductions, the plain sums first.
    pub sums: Vec<Term<'g>>,
    /// Each incomplete column's coordinate and derivative.
    pub cells: Vec<(Term<'g>, Term<'g>)>,
}

pub fn schedule<'g>(
    log_density: Term<'g>,
    gradient: &[(Term<'g>, Term<'g>)],
    axis_count: usize,
) -> Schedule<'g> {
    let results = gradient.iter().map(|&(_, derivative)| derivative).chain([log_density]);
    let nodes = reachable(results, Term::moves);
    let mut needs_sums = BTreeSet::new();
    for &term in nodes.iter().filter(|term| term.moves()) {
        if matches!(term.op(), Op::Reduce(..))
            || term.op().operands().any(|x| needs_sums.contains(&x))
        {
            assert!(term.is_scalar(), "Lacuna's bug: a row needs a sum over rows, in {term}");
            needs_sums.insert(term);
        }
    }
    let scalars = |wanted: &dyn Fn(Term<'g>) -> bool| -> Vec<Term> {
        nodes.iter().copied().filter(|&term| is_scalar_variable(term) && wanted(term)).collect()
    };
    Schedule {
        constants: scalars(&|term| !term.moves()),
        before: scalars(&|term| term.moves() && !needs_sums.contains(&term)),
        loops: (0..axis_count).map(|axis| row_loop(axis, &nodes, gradient)).collect(),
        after: scalars(&|term| needs_sums.contains(&term) && !matches!(term.op(), Op::Reduce(..))),
        log_density,
        parameters: gradient.iter().copied().filter(|(free, _)| free.is_scalar()).collect(),
    }
}

fn is_scalar_variable(term: Term) -> bool {
    term.is_scalar() && term.as_number().is_none()
}

fn row_loop<'g>(axis: AxisId, nodes: &[Term<'g>], gradient: &[(Term<'g>, Term<'g>)]) -> Loop<'g> {
    let is_sum =
        |term: &Term| term.moves() && matches!(term.op(), Op::Reduce(_, over, _) if over == axis);
    let mut sums: Vec<Term> = nodes.iter().copied().filter(is_sum).collect();
    sums.sort_by_key(|sum| matches!(sum.op(), Op::Reduce(Reduction::SumLn1p, ..)));
    let cells: Vec<_> =
        gradient.iter().copied().filter(|(free, _)| free.axes() == Axes::one(axis)).collect();

    let summands = sums.iter().flat_map(|sum| sum.op().operands());
    let used = reachable(summands.chain(cells.iter().map(|cell| cell.1)), Term::is_row_work);
    let those =
        |wanted: fn(Term<'g>) -> bool| used.iter().copied().filter(|&term| wanted(term)).collect();
    Loop {
        scalars: those(is_scalar_variable),
        columns: those(|term| !term.is_scalar() && !term.moves() && !term.is_leaf(Leaf::Missing)),
        body: those(Term::is_row_work),
        sums,
        cells,
    }
}
