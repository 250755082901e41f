//! Draws a variable from its own distribution, given its parents in each draw.

use rand::rngs::ChaCha8Rng;
use std::collections::{BTreeSet, HashMap};

use super::independent::independent;
use super::spec::{Joint, Member, MvNormal, Recipe, SpaceId};
use super::{Dataset, Evaluator};
use crate::math::Shape;
use crate::random::{Distribution, normal};

/// Values, laid out as the evaluator's are. One is NaN if an argument is outside its range.
///
/// Elements of one simplex, sorted vector or correlation matrix are drawn together. Those of an
/// MvNormal each come from their own margin, and those that must rise are not made to.
pub fn simulate(
    evaluator: &mut Evaluator,
    recipe: &Recipe,
    elements: &[usize],
    rng: &mut ChaCha8Rng,
) -> Vec<f64> {
    let (dataset, draws) = (evaluator.dataset(), evaluator.draws());
    let space = dataset.spec.variables[recipe.variable].space;
    let vectors = Vectors::new(dataset, recipe, elements);
    match &recipe.joint {
        Joint::Independent(draw) | Joint::Rising(draw, _) => {
            independent(evaluator, draw, space, elements, rng)
        }
        Joint::Labelled(draw) => {
            let states = independent(evaluator, draw, space, elements, rng);
            states.into_iter().map(dataset.decoder_if(true, recipe.variable)).collect()
        }
        Joint::Sorted(draw, _) => {
            let unsorted = independent(evaluator, draw, space, &vectors.all(), rng);
            vectors.map(unsorted, draws, |mut vector| {
                vector.sort_unstable_by(f64::total_cmp);
                Some(vector)
            })
        }
        Joint::Dirichlet(concentration, _) => {
            let concentrations = evaluator.values(*concentration, &vectors.all());
            vectors.map(concentrations, draws, |own| one(Distribution::Dirichlet(own), rng))
        }
        Joint::Lkj(eta) => vectors.map(evaluator.values(*eta, &vectors.all()), draws, |eta| {
            one(Distribution::Lkj(eta.len().isqrt(), eta[0]), rng)
        }),
        Joint::MvNormal(joint) => {
            let places = elements.iter().map(|&element| joint.locate(dataset, space, element).1);
            let diagonal = joint.matrices(dataset, elements).into_iter().zip(places);
            let diagonal = diagonal.map(|(which, place)| joint.entry(dataset, which, [place; 2]));
            let variances = evaluator.values(joint.matrix, &Vec::from_iter(diagonal));
            let noise = variances.into_iter().map(|variance| variance.sqrt() * normal(rng));
            joint.values(evaluator, elements, noise)
        }
        Joint::Custom(_) | Joint::Improper => vec![f64::NAN; elements.len() * draws],
    }
}

fn one(distribution: Distribution, rng: &mut ChaCha8Rng) -> Option<Vec<f64>> {
    let mut draw = Vec::new();
    distribution.draw(rng, &mut draw).map(|()| draw)
}

impl Recipe {
    /// The vectors whose elements [`simulate`] must be asked for in one call, if there are any.
    pub(crate) fn together(&self, dataset: &Dataset) -> Option<Shape> {
        let space = dataset.spec.variables[self.variable].space;
        match self.joint {
            Joint::Sorted(_, axis) | Joint::Dirichlet(_, axis) => Some(dataset.shape(space, axis)),
            Joint::Lkj(_) => {
                let last =
                    dataset.shape(space, *dataset.spec.variables[self.variable].axes.last()?);
                Some(Shape { size: last.size * last.size, ..last })
            }
            _ => None,
        }
    }
}

impl MvNormal {
    pub(crate) fn size(&self, dataset: &Dataset) -> usize {
        match self.member {
            Member::Along(axis) => dataset.lengths[axis],
            Member::Listed(_) => dataset.size(dataset.spec.nodes[self.matrix].space).isqrt(),
        }
    }

    /// Which matrix each element's vector has.
    pub(crate) fn matrices(&self, dataset: &Dataset, elements: &[usize]) -> Vec<usize> {
        Evaluator::new(dataset, None)
            .values(self.which, elements)
            .into_iter()
            .map(|at| at as usize)
            .collect()
    }

    /// Where an entry of one of them lies in the node `matrix`.
    pub(crate) fn entry(
        &self,
        dataset: &Dataset,
        which: usize,
        [row, column]: [usize; 2],
    ) -> usize {
        let size = self.size(dataset);
        (row * size + column)
            * (dataset.size(dataset.spec.nodes[self.matrix].space) / (size * size))
            + which
    }

    /// Which vector an element is in, and where in it.
    pub(crate) fn locate(
        &self,
        dataset: &Dataset,
        space: SpaceId,
        element: usize,
    ) -> (usize, usize) {
        match self.member {
            Member::Listed(place) => (element, place),
            Member::Along(axis) => {
                let shape @ Shape { size, stride } = dataset.shape(space, axis);
                (element / (size * stride) * stride + element % stride, shape.index(element))
            }
        }
    }

    pub(crate) fn values(
        &self,
        evaluator: &mut Evaluator,
        elements: &[usize],
        noise: impl Iterator<Item = f64>,
    ) -> Vec<f64> {
        let [means, sds] = [self.mean, self.sd].map(|id| evaluator.values(id, elements));
        let each = means.into_iter().zip(sds).zip(noise);
        each.map(|((mean, sd), noise)| if sd > 0.0 { mean + sd * noise } else { f64::NAN })
            .collect()
    }
}

/// Some wanted elements, and the whole vectors that they are in.
struct Vectors<'a> {
    shape: Shape,
    wanted: &'a [usize],
}

impl<'a> Vectors<'a> {
    fn new(dataset: &Dataset, recipe: &Recipe, wanted: &'a [usize]) -> Self {
        Self { shape: recipe.together(dataset).unwrap_or(Shape { size: 1, stride: 1 }), wanted }
    }

    /// Their elements, vector after vector.
    fn all(&self) -> Vec<usize> {
        let firsts = self.wanted.iter().filter_map(|&element| self.shape.vector(element).next());
        BTreeSet::from_iter(firsts).into_iter().flat_map(|first| self.shape.vector(first)).collect()
    }

    /// Given values at all their elements, changes each vector in each draw and gives those wanted.
    fn map(
        &self,
        mut values: Vec<f64>,
        draws: usize,
        mut change: impl FnMut(Vec<f64>) -> Option<Vec<f64>>,
    ) -> Vec<f64> {
        let size = self.shape.size;
        for vector in values.chunks_mut((size * draws).max(1)) {
            for draw in 0..draws {
                let changed = change(vector[draw..].iter().step_by(draws).copied().collect());
                let slots = vector[draw..].iter_mut().step_by(draws);
                slots
                    .zip(changed.unwrap_or(vec![f64::NAN; size]))
                    .for_each(|(slot, new)| *slot = new);
            }
        }
        let by_element: HashMap<usize, &[f64]> =
            self.all().into_iter().zip(values.chunks(draws)).collect();
        self.wanted.iter().flat_map(|element| by_element[element]).copied().collect()
    }
}
