//! Sums over axes, with everything that does not vary along them taken outside.

use std::collections::BTreeMap;

use super::{Scaled, Simplifier, Tier};
use crate::graph::{Axes, Binary, Op, Term};

/// One scalar: the sum of each term over its axes. There must be at least one.
pub fn total<'g>(simplifier: &Simplifier<'g>, terms: &[(Axes, Term<'g>)]) -> Term<'g> {
    let mut by_axes: BTreeMap<&Axes, Vec<Term>> = BTreeMap::new();
    for (axes, term) in terms {
        by_axes.entry(axes).or_default().push(*term);
    }
    let mut scalars = by_axes.remove(&Axes::default()).unwrap_or_default();
    for (axes, terms) in by_axes {
        let parts = linear_parts(simplifier, terms, Tier::Indexed);
        scalars.extend(parts.into_iter().map(|part| part.coefficient * sum(part.rest, axes)));
    }
    let parts = linear_parts(simplifier, scalars, Tier::Scalar);
    let sum = parts.into_iter().map(|part| part.coefficient * part.rest).reduce(|x, y| x + y);
    simplifier.simplify(sum.expect("a model has a `~` statement"))
}

/// The sum of `terms` as coefficients times distinct parts that are not themselves sums.
fn linear_parts<'g>(
    simplifier: &Simplifier<'g>,
    terms: Vec<Term<'g>>,
    tier: Tier,
) -> Vec<Scaled<'g>> {
    let mut pending: BTreeMap<Term, Term> = BTreeMap::new();
    let add = |pending: &mut BTreeMap<Term<'g>, Term<'g>>, times: Term<'g>, term: Term<'g>| {
        let Scaled { coefficient, rest } = Scaled::split(term, tier);
        pending
            .entry(rest)
            .and_modify(|sum| *sum = *sum + times * coefficient)
            .or_insert(times * coefficient);
    };
    for term in terms {
        add(&mut pending, term.number(1.0), simplifier.simplify(term));
    }
    // Users come before their operands, so a shared part is visited once. The exception is the
    // number 1, which can be added to at any time.
    let mut parts = BTreeMap::new();
    while let Some((term, coefficient)) = pending.pop_last() {
        match term.op() {
            Op::Binary(op @ (Binary::Add | Binary::Sub), x, y) if term.moves() => {
                add(&mut pending, coefficient, x);
                add(&mut pending, if op == Binary::Add { coefficient } else { -coefficient }, y);
            }
            _ => add(&mut parts, coefficient, term),
        }
    }
    parts.into_iter().map(|(rest, coefficient)| Scaled { coefficient, rest }).collect()
}

/// Where the data choose between scalars, or scalars times data, no row need be visited again.
fn sum<'g>(term: Term<'g>, axes: &Axes) -> Term<'g> {
    if let Op::Select(condition, if_true, if_false) = term.op()
        && let branches = [if_true, if_false].map(|branch| Scaled::split(branch, Tier::Indexed))
        && term.moves()
        && !condition.moves()
        && branches.iter().all(|branch| !branch.rest.moves())
    {
        let total = |taken: Term<'g>, branch: Scaled<'g>| {
            // A branch that no row takes may be infinite.
            taken.anywhere(axes).then(branch.coefficient * taken.then(branch.rest).sum_over(axes))
        };
        return total(condition, branches[0]) + total(condition.not(), branches[1]);
    }
    term.sum_over(axes)
}
