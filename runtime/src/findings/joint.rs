//! The log density of many known cells together, with the unknowns of their rows marginalised.

use rayon::prelude::*;
use std::collections::BTreeMap;

use super::arrays::add_to;
use super::marginal::{Batch, Ties, choose_rules, trial_draws};
use super::pointwise::TOLERANCE;
use super::scene::{Cell, Marks, Scene, draws_at_once};

const AT_ONCE: usize = 24;

/// For each of some groups of the cells that are known, the total in every draw. A cell brings with it the terms
/// that share its open cells. Where those cannot be integrated out, they keep their draws.
pub fn log_densities(
    scene: &Scene,
    open: &Marks,
    cells: &[Cell],
    (groups, group_of): (usize, &(dyn Fn(Cell) -> usize + Sync)),
) -> Vec<Vec<f64>> {
    let (ties, stand_ins, spec) = (Ties::new(scene, open), scene.stand_ins(open), scene.spec());
    let (alone, tied): (Vec<Cell>, Vec<Cell>) = cells
        .iter()
        .filter(|&&cell| ties.is_evidence(cell))
        .partition(|&&cell| ties.is_alone(cell));
    let units_of = |cells: &[Cell], admits: &dyn Fn(Cell) -> bool| {
        let (mut seen, mut found) = (Marks::default(), (Vec::new(), Vec::new()));
        for &cell in cells {
            if !seen.has(cell) {
                let unit = ties.unit(cell, admits);
                seen.extend(unit.terms.iter().copied());
                found.extend([(unit, group_of(cell))]);
            }
        }
        found
    };
    let (mut units, mut homes) =
        units_of(&tied, &|cell| spec.is_by_row(cell.0) || ties.is_discrete(cell));
    let trial = trial_draws(scene);
    choose_rules(scene, &mut units, TOLERANCE, &|| scene.evaluator(&trial, &stand_ins));
    let failed = units.iter().filter(|unit| unit.rule.is_none()).flat_map(|unit| &unit.terms);
    let (plain, theirs) =
        units_of(&Vec::from_iter(failed.copied().filter(|&term| !open.has(term))), &|_| false);
    units.extend(plain);
    homes.extend(theirs);
    let (units, homes): (Vec<_>, Vec<_>) =
        units.iter().zip(homes).filter(|(unit, _)| unit.rule.is_some()).unzip();
    let batches = Batch::all(scene, &units, AT_ONCE);
    let mut by_recipe: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    alone
        .into_iter()
        .for_each(|cell| by_recipe.entry(scene.seat(cell).recipe).or_default().push(cell.1));

    let in_some = |draws: &[&[f64]]| {
        let mut totals = vec![vec![0.0; draws.len()]; groups];
        let mut evaluator = scene.evaluator(draws, &stand_ins);
        for (&id, elements) in &by_recipe {
            let recipe = &spec.recipes[id];
            for some in elements.chunks(evaluator.batch()) {
                for (&at, own) in
                    some.iter().zip(evaluator.values(recipe.log_density, some).chunks(draws.len()))
                {
                    add_to(&mut totals[group_of((recipe.variable, at))], own);
                }
            }
        }
        for batch in &batches {
            let mut own = scene.evaluator(draws, &stand_ins);
            own.kept.clone_from(&evaluator.kept);
            for (&unit, values) in
                batch.units.iter().zip(batch.log_marginal(&mut own).chunks(draws.len()))
            {
                add_to(&mut totals[homes[unit]], values);
            }
        }
        totals
    };
    let chunks: Vec<_> =
        scene.draws.par_chunks(draws_at_once(scene.largest_whole([]))).map(in_some).collect();
    (0..groups)
        .map(|group| chunks.iter().flat_map(|totals| &totals[group]).copied().collect())
        .collect()
}
