//! Sums over axes, with everything that does not vary along them taken outside.

use std::collections::BTreeMap;

use super::{Scaled, Simplifier, Tier};
use crate::graph::{Axes, Binary, Op, Term};

/// How many choices within choices to look through, each of which doubles the sums over data.
const MAX_CHOICES: usize = 4;

/// One scalar: the sum of each term over its axes. There must be at least one.
pub fn total<'g>(simplifier: &Simplifier<'g>, terms: &[(Axes, Term<'g>)]) -> Term<'g> {
    let mut by_axes: BTreeMap<Axes, Vec<Term>> = BTreeMap::new();
    for (axes, term) in terms {
        by_axes.entry(*axes).or_default().push(*term);
    }
    let mut scalars = by_axes.remove(&Axes::default()).unwrap_or_default();
    for (axes, terms) in by_axes {
        let parts = linear_parts(simplifier, terms, Tier::Indexed);
        scalars.extend(parts.into_iter().map(|part| {
            let shortcut =
                without_rows(simplifier, part.rest, part.rest.number(1.0), axes, MAX_CHOICES);
            part.coefficient * shortcut.unwrap_or_else(|| part.rest.sum_over(axes))
        }));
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

/// The sum of a term where `taken` holds, if sums over the data can stand in for the rows: when
/// the data only choose between and weight scalars, or values that are gathered from elsewhere.
fn without_rows<'g>(
    simplifier: &Simplifier<'g>,
    term: Term<'g>,
    taken: Term<'g>,
    axes: Axes,
    choices: usize,
) -> Option<Term<'g>> {
    let weighted = |weight: Term<'g>, gathered: Term<'g>| {
        let Op::Gather(source, offsets) = gathered.op() else { return None };
        let weights = taken.then(weight).scatter(offsets, source.axes());
        Some(
            weights.equal(weights.number(0.0)).not().then(weights * source).sum_over(source.axes()),
        )
    };
    match term.op() {
        _ if !term.moves() => Some(taken.then(term).sum_over(axes)),
        Op::Gather(..) => weighted(term.number(1.0), term),
        Op::Binary(Binary::Mul, x, y) if !x.moves() => weighted(x, y),
        Op::Binary(Binary::Mul, x, y) if !y.moves() => weighted(y, x),
        Op::Select(condition, if_true, if_false) if !condition.moves() => {
            let branch = |taken: Term<'g>, branch| {
                let parts = linear_parts(simplifier, vec![branch], Tier::Indexed).into_iter();
                let mut totals = parts.map(|part| {
                    Some(
                        part.coefficient
                            * without_rows(
                                simplifier,
                                part.rest,
                                taken,
                                axes,
                                choices.checked_sub(1)?,
                            )?,
                    )
                });
                let total = totals.try_fold(term.number(0.0), |sum, part| Some(sum + part?))?;
                // A branch that no row takes may be infinite.
                Some(taken.anywhere(axes).then(total))
            };
            Some(
                branch(taken.and(condition), if_true)?
                    + branch(taken.and(condition.not()), if_false)?,
            )
        }
        _ => None,
    }
}
