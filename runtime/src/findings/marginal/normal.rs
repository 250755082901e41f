//! Some of the cells of an MvNormal's vectors, with the others marginalised.

use std::f64::consts::TAU;

use super::Slot;
use super::triangle::{Triangle, sum_of_squares};
use crate::density::Evaluator;
use crate::density::spec::{Joint, MvNormal};
use crate::findings::arrays::{add_to, ln_all};

impl Slot {
    fn normal(&self) -> &'static MvNormal {
        let Joint::MvNormal(normal) = &self.recipe.joint else {
            unreachable!("Lacuna's bug: a vector has a cell of another statement")
        };
        normal
    }

    fn sds(&self, evaluator: &mut Evaluator) -> Vec<f64> {
        evaluator.values(self.normal().sd, &self.elements)
    }

    fn residuals(&self, evaluator: &mut Evaluator) -> Vec<f64> {
        let (mut values, sds) = (self.values(evaluator), self.sds(evaluator));
        let means = evaluator.values(self.normal().mean, &self.elements);
        let each = values.iter_mut().zip(means).zip(sds);
        each.for_each(|((value, mean), sd)| *value = (*value - mean) / sd);
        values
    }
}

fn factor(evaluator: &mut Evaluator, slots: &[Slot]) -> Triangle {
    let (normal, dataset) = (slots[0].normal(), evaluator.dataset());
    let entry = |(i, j): (usize, usize)| {
        normal.entry(dataset, slots[0].matrix, [slots[i].place, slots[j].place])
    };
    let entries = Triangle::places(slots.len()).map(entry);
    Triangle::factor(slots.len(), evaluator.values(normal.matrix, &Vec::from_iter(entries)))
}

/// The residuals, made independent.
fn whitened(evaluator: &mut Evaluator, factor: &Triangle, slots: &[Slot]) -> Vec<Vec<f64>> {
    let mut residuals = Vec::from_iter(slots.iter().map(|slot| slot.residuals(evaluator)));
    factor.solve(&mut residuals);
    residuals
}

pub fn log_density(evaluator: &mut Evaluator, slots: &[Slot]) -> Vec<f64> {
    let factor = factor(evaluator, slots);
    let mut total = sum_of_squares(&whitened(evaluator, &factor, slots));
    total.iter_mut().for_each(|sum| *sum = 0.5 * (*sum + slots.len() as f64 * TAU.ln()));
    let determinant = factor.ln_determinant();
    total.chunks_mut(determinant.len()).for_each(|own| add_to(own, &determinant));
    slots.iter().for_each(|slot| add_to(&mut total, &ln_all(slot.sds(evaluator))));
    total.iter_mut().for_each(|sum| *sum = -*sum);
    total
}

/// The log density of one cell given all the others, for each that is wanted. With precision P and
/// residuals r, its own residual from that conditional is (P r)ᵢ / Pᵢᵢ, of variance 1 / Pᵢᵢ.
pub fn conditionals(evaluator: &mut Evaluator, slots: &[Slot], wanted: &[usize]) -> Vec<Vec<f64>> {
    let factor = factor(evaluator, slots);
    let mut pulls = whitened(evaluator, &factor, slots);
    factor.solve_transposed(&mut pulls);
    let conditional = |&at: &usize| {
        let mut unit =
            Vec::from_iter((0..slots.len()).map(|i| vec![f64::from(i == at); factor.lanes()]));
        factor.solve(&mut unit);
        let (precisions, sds) = (sum_of_squares(&unit), slots[at].sds(evaluator));
        let precisions = || precisions.iter().cycle();
        let mut logs = ln_all(sds.iter().zip(precisions()).map(|(sd, p)| p / (TAU * sd * sd)));
        let each = logs.iter_mut().zip(&pulls[at]).zip(precisions());
        each.for_each(|((log, pull), precision)| *log = 0.5 * (*log - pull * pull / precision));
        logs
    };
    wanted.iter().map(conditional).collect()
}

/// Values for the slots after the first few, given those, from standard normal `noise`.
pub fn draw(
    evaluator: &mut Evaluator,
    slots: &[Slot],
    given: usize,
    mut noise: impl FnMut() -> f64,
) -> Vec<Vec<f64>> {
    let (factor, lanes) = (factor(evaluator, slots), slots[0].elements.len() * evaluator.draws());
    let mut standard = whitened(evaluator, &factor, &slots[..given]);
    standard.resize_with(slots.len(), || (0..lanes).map(|_| noise()).collect());
    let values = |(at, slot): (usize, &Slot)| {
        slot.normal().values(evaluator, &slot.elements, factor.times(at, &standard).into_iter())
    };
    slots.iter().enumerate().skip(given).map(values).collect()
}
