//! Whether a parameter's values are ones that its distribution allows.

use super::marginal::Triangle;
use crate::density::Evaluator;
use crate::density::spec::{Joint, Recipe};

/// How far the shares of a simplex may be from adding up to 1.
const ROUNDING: f64 = 1e-6;

/// The logarithm of the determinant of each of a statement's correlation matrices, which is NaN
/// unless it is one.
pub fn ln_determinants(evaluator: &mut Evaluator, recipe: &Recipe) -> Vec<f64> {
    let variable = &evaluator.dataset().spec.variables[recipe.variable];
    let Some(shape) =
        recipe.together(evaluator.dataset()).filter(|shape| shape.size * shape.stride > 0)
    else {
        return Vec::new();
    };
    let (size, matrices) = (shape.size.isqrt(), 0..shape.stride);
    let entries = |(i, j): (usize, usize)| {
        matrices.clone().map(move |which| (i * size + j) * shape.stride + which)
    };
    let lower = Vec::from_iter(Triangle::places(size).flat_map(entries));
    let factor = Triangle::factor(size, evaluator.values(variable.value, &lower));
    factor.ln_determinant().into_iter().map(|half| 2.0 * half).collect()
}

/// For each draw, whether all the elements that a statement covers are in its support.
pub fn is_supported(evaluator: &mut Evaluator, recipe: &Recipe) -> Vec<bool> {
    if let Joint::Lkj(_) = recipe.joint {
        let (logs, draws) = (ln_determinants(evaluator, recipe), evaluator.draws());
        return (0..draws)
            .map(|draw| logs.chunks(draws).all(|own| own[draw].is_finite()))
            .collect();
    }
    let (dataset, draws) = (evaluator.dataset(), evaluator.draws());
    let (variable, elements) = (&dataset.spec.variables[recipe.variable], recipe.covered(dataset));
    let values = evaluator.all(variable.value, variable.space);
    let [low, high] = recipe.support.map(|end| evaluator.values(end, &elements));
    let value = |element: usize, draw: usize| values[element * draws + draw];
    let holds = |draw: usize, (at, &element): (usize, &usize)| {
        let (own, lane) = (value(element, draw), at * draws + draw);
        let fits_its_vector = match recipe.joint {
            Joint::Sorted(_, axis) | Joint::Rising(_, axis) => {
                let shape = dataset.shape(variable.space, axis);
                shape.index(element) == 0 || value(element - shape.stride, draw) < own
            }
            Joint::Dirichlet(_, axis) => {
                let shares = dataset.shape(variable.space, axis).vector(element);
                (shares.map(|share| value(share, draw)).sum::<f64>() - 1.0).abs() < ROUNDING
            }
            _ => true,
        };
        fits_its_vector && low[lane] <= own && own <= high[lane]
    };
    (0..draws).map(|draw| elements.iter().enumerate().all(|each| holds(draw, each))).collect()
}
