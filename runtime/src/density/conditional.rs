//! Draws the cells of an MvNormal that binding dropped, given the others in their vectors.

use rand::Rng;
use rand_distr::{Distribution, StandardNormal};
use std::collections::{BTreeMap, BTreeSet};

use super::Evaluator;
use super::spec::{AxisId, MvNormal, Recipe};
use crate::math::cholesky;

/// The vectors' matrix, the places that are given, and those to draw.
type Pattern = (usize, Vec<usize>, Vec<usize>);

/// For elements that were dropped in one round, which must be sorted. Those dropped in a later
/// round have been drawn already, and count as given.
pub fn draw_given_others(
    evaluator: &mut Evaluator,
    (recipe, normal, axis): (&Recipe, &MvNormal, AxisId),
    elements: &[usize],
    rng: &mut impl Rng,
) -> Vec<f64> {
    let (dataset, draws) = (evaluator.dataset(), evaluator.draws());
    let variable = &dataset.spec.variables[recipe.variable];
    let (stride, mut result) =
        (dataset.shape(variable.space, axis).stride, vec![0.0; elements.len() * draws]);
    for ((which, given, drawn), firsts) in patterns(evaluator, (recipe, normal, axis), elements) {
        let places = [&given[..], &drawn].concat();
        let (size, factor) = (places.len(), factors(evaluator, normal, which, &places));
        let entry = |row: usize, column: usize| &factor[(row * size + column) * draws..][..draws];
        let (mut standard, mut explained) = (vec![0.0; size * draws], vec![0.0; draws]);
        for firsts in firsts.chunks(evaluator.batch().div_ceil(size)) {
            let at = |places: &[usize]| {
                Vec::from_iter(
                    firsts
                        .iter()
                        .flat_map(|first| places.iter().map(move |place| first + place * stride)),
                )
            };
            let (all, known) = (at(&places), evaluator.values(variable.value, &at(&given)));
            let [means, sds] = [normal.mean, normal.sd].map(|id| evaluator.values(id, &all));
            for (cell, element) in all.iter().enumerate() {
                let (vector, row) = (cell / size, cell % size);
                explained.fill(0.0);
                for column in 0..row {
                    let parts = entry(row, column).iter().zip(&standard[column * draws..]);
                    explained
                        .iter_mut()
                        .zip(parts)
                        .for_each(|(sum, (weight, z))| *sum += weight * z);
                }
                let [mean, sd] = [&means, &sds].map(|all| &all[cell * draws..][..draws]);
                let (own, diagonal) = (&mut standard[row * draws..][..draws], entry(row, row));
                if let Ok(place) = elements.binary_search(element) {
                    for (draw, value) in result[place * draws..][..draws].iter_mut().enumerate() {
                        own[draw] = StandardNormal.sample(rng);
                        *value =
                            mean[draw] + sd[draw] * (explained[draw] + diagonal[draw] * own[draw]);
                    }
                } else {
                    for (draw, x) in
                        known[(vector * given.len() + row) * draws..][..draws].iter().enumerate()
                    {
                        own[draw] =
                            ((x - mean[draw]) / sd[draw] - explained[draw]) / diagonal[draw];
                    }
                }
            }
        }
    }
    result
}

/// The first element of each vector that has a cell to draw.
fn patterns(
    evaluator: &Evaluator,
    (recipe, normal, axis): (&Recipe, &MvNormal, AxisId),
    elements: &[usize],
) -> BTreeMap<Pattern, Vec<usize>> {
    let dataset = evaluator.dataset();
    let (shape, rounds) = (
        dataset.shape(dataset.spec.variables[recipe.variable].space, axis),
        &dataset.dropped[&recipe.variable],
    );
    let firsts =
        BTreeSet::from_iter(elements.iter().filter_map(|&element| shape.vector(element).next()));
    let (firsts, round) = (Vec::from_iter(firsts), rounds[elements[0]]);
    let all = Vec::from_iter(firsts.iter().flat_map(|&first| shape.vector(first)));
    let covers = Evaluator::new(dataset, None).values(recipe.covers, &all);
    let mut patterns = BTreeMap::<Pattern, Vec<usize>>::new();
    for ((&first, which), covers) in
        firsts.iter().zip(normal.matrices(dataset, &firsts)).zip(covers.chunks(shape.size))
    {
        let those = |test: &dyn Fn(u8) -> bool| {
            Vec::from_iter((0..shape.size).filter(|&place| {
                covers[place] != 0.0 && test(rounds[first + place * shape.stride])
            }))
        };
        let pattern = (which, those(&|own| own == 0 || own > round), those(&|own| own == round));
        patterns.entry(pattern).or_default().push(first);
    }
    patterns
}

/// The Cholesky factor of the matrix among some places, with each entry's draws side by side.
fn factors(
    evaluator: &mut Evaluator,
    normal: &MvNormal,
    which: usize,
    places: &[usize],
) -> Vec<f64> {
    let (dataset, draws) = (evaluator.dataset(), evaluator.draws());
    let pairs = places.iter().flat_map(|&row| places.iter().map(move |&column| [row, column]));
    let entries = Vec::from_iter(pairs.map(|pair| normal.entry(dataset, which, pair)));
    let mut all = evaluator.values(normal.matrix, &entries);
    let (mut matrix, mut factor) = (Vec::new(), vec![0.0; entries.len()]);
    for draw in 0..draws {
        matrix.splice(.., all[draw..].iter().step_by(draws).copied());
        cholesky(&matrix, places.len(), &mut factor);
        all[draw..].iter_mut().step_by(draws).zip(&factor).for_each(|(slot, &entry)| *slot = entry);
    }
    all
}
