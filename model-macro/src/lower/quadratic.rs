//! Writes a term as a polynomial of degree 2 in some coordinates, if it is one.

use std::collections::{BTreeMap, HashMap};

use crate::graph::{Binary, Op, Rewrite, Term, Unary, reachable};

/// For each product of coordinates, by their places and in order, its coefficient.
pub type Polynomial<'g> = BTreeMap<Vec<usize>, Term<'g>>;

#[derive(Clone)]
pub struct Coordinate<'g> {
    pub free: Term<'g>,
    /// The elements at which it is a variable of the polynomial.
    pub mask: Term<'g>,
    /// Conditions, each with what it is known to be there.
    pub known: Vec<(Term<'g>, bool)>,
}

impl<'g> Coordinate<'g> {
    /// The same at the elements of the mask, without the choices that are settled there.
    pub fn where_integrated(&self, term: Term<'g>) -> Term<'g> {
        let rewrite = Rewrite::default();
        for &(condition, holds) in self.known.iter().chain(&[(self.mask, true)]) {
            rewrite.set(condition, term.number(holds.into()));
        }
        rewrite.apply(term, |term| !term.is_scalar() && term.op().is_elementwise(), |term| term)
    }
}

/// What keeps a term from being one.
#[derive(Clone, Copy)]
pub enum Obstacle {
    Curved,
    OtherElements,
}

/// Empty if the term reads none of the coordinates.
pub fn expand<'g>(
    root: Term<'g>,
    coordinates: &[Coordinate<'g>],
) -> Result<Polynomial<'g>, Obstacle> {
    let mut found: HashMap<Term, Polynomial> = HashMap::new();
    for (place, &Coordinate { free, mask, .. }) in coordinates.iter().enumerate() {
        found.insert(
            free,
            [(vec![], mask.select(free.number(0.0), free)), (vec![place], free.number(1.0))].into(),
        );
    }
    for term in reachable([root], Term::moves) {
        let op = term.op();
        if !term.moves() || !op.operands().iter().any(|x| found.contains_key(x)) {
            continue;
        }
        let of = |x: Term<'g>| found.get(&x).cloned().unwrap_or_else(|| [(vec![], x)].into());
        let polynomial = match op {
            Op::Unary(Unary::Neg, x) => negated(of(x)),
            Op::Unary(Unary::Square, x) => product(&of(x), &of(x))?,
            Op::Binary(Binary::Add, x, y) => sum(of(x), of(y)),
            Op::Binary(Binary::Sub, x, y) => sum(of(x), negated(of(y))),
            Op::Binary(Binary::Mul, x, y) => product(&of(x), &of(y))?,
            Op::Select(condition, x, y) if !found.contains_key(&condition) => {
                chosen(condition, [of(x), of(y)], coordinates)
            }
            op if op.is_elementwise() => return Err(Obstacle::Curved),
            _ => return Err(Obstacle::OtherElements),
        };
        found.insert(term, polynomial);
    }
    Ok(found.remove(&root).unwrap_or_default())
}

fn negated(x: Polynomial) -> Polynomial {
    x.into_iter().map(|(powers, coefficient)| (powers, -coefficient)).collect()
}

pub fn sum<'g>(
    mut x: Polynomial<'g>,
    y: impl IntoIterator<Item = (Vec<usize>, Term<'g>)>,
) -> Polynomial<'g> {
    for (powers, coefficient) in y {
        x.entry(powers).and_modify(|total| *total = *total + coefficient).or_insert(coefficient);
    }
    x
}

fn product<'g>(x: &Polynomial<'g>, y: &Polynomial<'g>) -> Result<Polynomial<'g>, Obstacle> {
    let pairs = x.iter().flat_map(|first| y.iter().map(move |second| (first, second)));
    let each = pairs.map(|((first, &a), (second, &b))| {
        let mut powers = [&first[..], second].concat();
        powers.sort_unstable();
        // In one order, so that the two halves of a cross term are one node.
        (powers, Ord::min(a, b) * Ord::max(a, b))
    });
    Some(sum(Polynomial::new(), each))
        .filter(|all| all.keys().all(|powers| powers.len() <= 2))
        .ok_or(Obstacle::Curved)
}

fn chosen<'g>(
    condition: Term<'g>,
    branches: [Polynomial<'g>; 2],
    coordinates: &[Coordinate<'g>],
) -> Polynomial<'g> {
    let each = branches.iter().flat_map(Polynomial::keys).map(|powers| {
        let mut known = powers.iter().flat_map(|&place| &coordinates[place].known);
        let settled =
            known.find(|known| known.0 == condition).map(|known| condition.number(known.1.into()));
        let [x, y] = branches
            .each_ref()
            .map(|branch| branch.get(powers).copied().unwrap_or(condition.number(0.0)));
        (powers.clone(), settled.unwrap_or(condition).select(x, y))
    });
    each.collect()
}
