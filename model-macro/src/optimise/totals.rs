//! Sums over axes, with everything that does not vary along them taken outside.

use std::collections::{BTreeMap, BTreeSet};

use super::counts::set_apart;
use super::{Scaled, Simplifier, Tier};
use crate::graph::{Axes, Binary, Op, Term, VariableId};

/// How many choices within choices to look through, each of which doubles the sums over data.
const MAX_CHOICES: usize = 4;

/// One scalar: the sum of each term over its axes. There must be at least one.
pub fn total<'g>(
    simplifier: &Simplifier<'g>,
    terms: &[(Axes, Term<'g>)],
    counts: &BTreeSet<VariableId>,
) -> Term<'g> {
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
            part.coefficient
                * shortcut.unwrap_or_else(|| by_rows(simplifier, part.rest, axes, counts))
        }));
    }
    let parts = linear_parts(simplifier, scalars, Tier::Scalar);
    let sum = parts.into_iter().map(|part| part.coefficient * part.rest).reduce(|x, y| x + y);
    simplifier.simplify(sum.expect("a model has a `~` statement"))
}

/// The same, with one coefficient for each distinct part that varies.
pub fn collected<'g>(simplifier: &Simplifier<'g>, term: Term<'g>) -> Term<'g> {
    let parts = linear_parts(simplifier, vec![term], Tier::Indexed).into_iter();
    parts.fold(term.number(0.0), |sum, part| sum + part.coefficient * part.rest)
}

/// The sum of a part that needs its rows.
fn by_rows<'g>(
    simplifier: &Simplifier<'g>,
    part: Term<'g>,
    axes: Axes,
    counts: &BTreeSet<VariableId>,
) -> Term<'g> {
    let total = |piece: Term<'g>| piece.sum_over(piece.axes());
    if let Some(whole) = set_apart(part, counts) {
        return total(whole);
    }
    let pieces = pieces(simplifier, part, MAX_CHOICES);
    let apart = Vec::from_iter(pieces.iter().map(|&piece| set_apart(piece, counts)));
    if apart.iter().all(Option::is_none) {
        return part.sum_over(axes);
    }
    let left = pieces.iter().zip(&apart).filter(|(_, apart)| apart.is_none());
    let left = left.fold(part.number(0.0), |sum, (&piece, _)| sum + piece);
    apart.into_iter().flatten().map(total).fold(left.sum_over(axes), |sum, piece| sum + piece)
}

/// Terms that add up to this one, looking through the choices that the data make.
fn pieces<'g>(simplifier: &Simplifier<'g>, term: Term<'g>, choices: usize) -> Vec<Term<'g>> {
    let Op::Select(condition, x, y) = term.op() else { return vec![term] };
    if condition.moves() || !term.moves() || choices == 0 {
        return vec![term];
    }
    let mut all = Vec::new();
    for (taken, branch) in
        [(condition, x), (condition.not(), y)].into_iter().filter(|(_, branch)| !branch.is(0.0))
    {
        for Scaled { coefficient, rest } in linear_parts(simplifier, vec![branch], Tier::Indexed) {
            all.extend(
                pieces(simplifier, rest, choices - 1)
                    .into_iter()
                    .map(|piece| taken.then(coefficient * piece)),
            );
        }
    }
    all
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
