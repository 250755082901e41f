//! Finds pairs of parameters that the data cannot tell apart.
//!
//! A high correlation alone does not show that: the intercept and slope on a column of years have
//! one, and the data fix both. The ridge must also be as long as the priors allow.

use nalgebra::DMatrix;
use rand::{SeedableRng, rngs::ChaCha8Rng};

use crate::density::simulate;
use crate::density::spec::{Joint, Recipe};
use crate::fit::{Fitted, listed, normal_scores, sorted};
use crate::math::{dot, quantile};

const DRAWS: usize = 400;
const LEAST_DRAWS: usize = 100;
/// Of the smallest variables. The elements of a large array share a ridge with too many to name.
const MAX_PARAMETERS: usize = 200;
const RIDGE: f64 = 0.97;
/// Each one's posterior variance as a share of its prior's. These add up to 1 if the data say
/// nothing along the ridge, and to 0 if the priors do not matter.
const LEAST_SHARES: f64 = 0.6;
/// Priors that tie a pair this closely make the ridge themselves.
const TIED: f64 = 0.8;

struct Parameter {
    recipe: &'static Recipe,
    element: usize,
    values: Vec<f64>,
}

pub fn in_words(fit: &Fitted) -> Option<String> {
    let (dataset, draws) = (&fit.dataset, &fit.spaced_draws(DRAWS));
    let is_plain = |recipe: &&Recipe| {
        matches!(recipe.joint, Joint::Independent(_) | Joint::Improper)
            && dataset.spec.variables[recipe.variable].column().is_none()
    };
    let mut recipes = Vec::from_iter(dataset.spec.recipes.iter().filter(is_plain));
    recipes.sort_by_key(|recipe| fit.coordinates.sampled(recipe.variable).len());
    let own = |recipe: &'static Recipe| {
        let places = recipe.covered(dataset).into_iter().filter_map(move |element| {
            Some((element, fit.coordinates.find(recipe.variable, element)?))
        });
        let sampled = places.filter(|&(_, at)| at < fit.coordinates.dimension);
        sampled.map(move |(element, at)| Parameter {
            recipe,
            element,
            values: draws.iter().map(|draw| draw[at]).collect(),
        })
    };
    let parameters = Vec::from_iter(recipes.into_iter().flat_map(own).take(MAX_PARAMETERS));
    if draws.len() < LEAST_DRAWS {
        return None;
    }

    let scores = DMatrix::from_vec(
        draws.len(),
        parameters.len(),
        parameters.iter().flat_map(|each| unit_scores(&each.values)).collect(),
    );
    let (correlations, mut pairs) = (scores.transpose() * &scores, Vec::new());
    let (mut evaluator, mut rng) = (fit.evaluator(draws), ChaCha8Rng::seed_from_u64(0));
    let mut priors = vec![None; parameters.len()];
    for (i, j) in (0..parameters.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
        if correlations[(i, j)].abs() < RIDGE {
            continue;
        }
        for at in [i, j] {
            let Parameter { recipe, element, values } = &parameters[at];
            priors[at].get_or_insert_with(|| {
                let prior = simulate(&mut evaluator, recipe, &[*element], &mut rng);
                // An improper prior gives NaN, and no share.
                ((spread(values) / spread(&prior)).powi(2).max(0.0), unit_scores(&prior))
            });
        }
        let [Some((first_share, first)), Some((second_share, second))] = [&priors[i], &priors[j]]
        else {
            continue;
        };
        let is_tied =
            |prior: &[f64], other: usize| dot(prior, scores.column(other).as_slice()).abs() > TIED;
        if first_share + second_share > LEAST_SHARES && !is_tied(first, j) && !is_tied(second, i) {
            let [a, b] = [i, j].map(|at| {
                dataset.element_name(parameters[at].recipe.variable, parameters[at].element)
            });
            pairs.push(format!("`{a}` from `{b}` (correlation {:.3})", correlations[(i, j)]));
        }
    }
    (!pairs.is_empty()).then(|| {
        format!(
            "The data cannot tell {}. They fix only a combination of the two, and the priors do the \
             rest. Report that combination, or leave one out.",
            listed(pairs.into_iter())
        )
    })
}

/// The product of two of these is a rank correlation.
fn unit_scores(values: &[f64]) -> Vec<f64> {
    let scores = normal_scores(values);
    let length = dot(&scores, &scores).sqrt().max(f64::MIN_POSITIVE);
    scores.into_iter().map(|score| score / length).collect()
}

fn spread(values: &[f64]) -> f64 {
    let sorted = sorted(values);
    quantile(&sorted, 0.75) - quantile(&sorted, 0.25)
}
