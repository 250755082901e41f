//! Looks for columns that an imputed one goes with, but that its distribution leaves out.
//!
//! A cell's residual is its rank less that of a replicate drawn from its own distribution. If the
//! model is right, residuals are unrelated to any column that is neither a parent nor a descendant.
//! That holds over all rows, imputed ones included. In the observed rows alone it fails whenever
//! the gaps depend on the outcome, so a finding must show in both.

use rand::{SeedableRng, rngs::ChaCha8Rng};
use std::fmt;

use crate::density::spec::{Recipe, VariableId};
use crate::density::{Dataset, Evaluator, Feature, Ranks, simulate};
use crate::error::p_value;
use crate::fit::{Fit, Fitted};
use crate::math::{chi_square_tail, mean};

/// The chance of any finding on a correct model is at most about this.
const LEVEL: f64 = 0.02;
/// Roughly a correlation. In large data a weaker one is significant, but changes no imputation.
const MIN_STRENGTH: f64 = 0.1;
const DRAWS: usize = 64;
const MAX_ROWS: usize = 10_000;
const MAX_LABELS: usize = 20;
/// Apart from those of the chains.
const STREAM: u64 = u64::MAX;

/// A column that the model takes to be independent of an imputed one, though the data say
/// otherwise. It prints as advice; see [`Fit::audit`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Omission {
    /// The field with the gaps.
    pub imputed: String,
    /// The column that its distribution leaves out.
    pub column: String,
    /// In how many rows both were seen, of those examined.
    pub rows: usize,
    /// Under the model, times the number of pairs tried.
    pub p_value: f64,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { imputed, column, rows, .. } = self;
        write!(
            f,
            "`{imputed}` is associated with `{column}` in {rows} rows that have both ({}), but the \
             model takes them to be independent. Imputing so can bias what is estimated from \
             either. Let the distribution of `{imputed}` depend on `{column}`.",
            p_value(self.p_value)
        )
    }
}

impl<M> Fit<M> {
    /// Checks the distribution of each column with gaps against the columns that it leaves out.
    /// The summary prints whatever this finds.
    ///
    /// ```
    /// use lacuna::prelude::*;
    ///
    /// model! {
    ///     struct Trees { age: Vec<f64>, girth: Vec<Option<f64>>, height: Vec<f64> }
    ///     height ~ Normal(b * age + c * girth, 5);
    ///     girth ~ Normal(m, s);
    ///     (b, c, m) ~ Normal(0, 20);
    ///     s ~ HalfNormal(20);
    /// }
    ///
    /// let age = Vec::from_iter((0..40).map(f64::from));
    /// let girth = age.iter().map(|age| (age % 5.0 > 0.0).then_some(age + age.sin())).collect();
    /// let fit = Trees { height: age.clone(), age, girth }.sample(&Nuts::default().seed(1))?;
    /// assert_eq!((&*fit.audit()[0].imputed, &*fit.audit()[0].column), ("girth", "age"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn audit(&self) -> Vec<Omission> {
        audit(&self.fitted)
    }
}

fn audit(fitted: &Fitted) -> Vec<Omission> {
    let mut auditor = Auditor {
        fitted,
        draws: fitted.spaced_draws(DRAWS),
        rng: ChaCha8Rng::seed_from_u64(fitted.posterior.seed()),
    };
    auditor.rng.set_stream(STREAM);
    let mut tested = Vec::from_iter(
        fitted.dataset.spec.recipes.iter().flat_map(|recipe| auditor.examine(recipe)),
    );
    let tried = tested.len() as f64;
    tested.iter_mut().for_each(|omission| omission.p_value *= tried);
    tested.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    let mut found: Vec<Omission> = Vec::new();
    for omission in tested.into_iter().filter(|omission| omission.p_value < LEVEL) {
        let is_pair = |other: &Omission| {
            [&other.imputed, &other.column]
                .iter()
                .all(|name| [&omission.imputed, &omission.column].contains(name))
        };
        if !found.iter().any(is_pair) {
            found.push(omission);
        }
    }
    found
}

struct Auditor<'a> {
    fitted: &'a Fitted,
    draws: Vec<&'a [f64]>,
    rng: ChaCha8Rng,
}

impl Auditor<'_> {
    /// One for each column tried, however large its p-value.
    fn examine(&mut self, recipe: &Recipe) -> Vec<Omission> {
        let (dataset, id) = (&*self.fitted.dataset, recipe.variable);
        let in_table = |&&other: &&VariableId| dataset.are_in_one_table(other, id);
        let others = Vec::from_iter(recipe.unrelated.iter().filter(in_table));
        if others.is_empty() || self.fitted.coordinates.of(id).next().is_none() {
            return Vec::new();
        }
        let (rows, own) = (rows_of(dataset, recipe), dataset.features(id).remove(0));
        let residuals = self.residuals(recipe, &own, &rows);
        let test = |other: Feature| {
            let (values, draws) = (self.scores(&other, &rows), self.draws.len());
            let is_seen =
                |&at: &usize| !own.cells[rows[at]].is_nan() && !other.cells[rows[at]].is_nan();
            let all = Vec::from_iter(0..rows.len());
            let seen = Vec::from_iter(all.iter().copied().filter(is_seen));
            let each = residuals.iter().map(|residuals| {
                let pair = Pair { residuals, values: &values, draws, labels: other.labels.len() };
                let [(statistic, df), overall] = [&seen, &all].map(|some| pair.chi_square(some));
                let is_strong = statistic - df >= MIN_STRENGTH.powi(2) * seen.len() as f64;
                if is_strong {
                    chi_square_tail(statistic, df).max(chi_square_tail(overall.0, overall.1))
                } else {
                    1.0
                }
            });
            let p_value = each.fold(1.0, f64::min) * residuals.len().max(1) as f64;
            Omission { imputed: own.name.clone(), column: other.name, rows: seen.len(), p_value }
        };
        others.into_iter().flat_map(|&other| dataset.features(other)).map(test).collect()
    }

    /// For each row and draw, a number or the index of a label.
    fn completed(&self, feature: &Feature, rows: &[usize]) -> Vec<f64> {
        let (dataset, id) = (&self.fitted.dataset, feature.variable);
        let code = dataset.coder(id);
        let each = rows.iter().flat_map(|&row| {
            let cell = feature.cells[row];
            let coordinate = Some(row)
                .filter(|_| cell.is_nan())
                .and_then(|row| self.fitted.coordinates.find(id, dataset.element_in_row(id, row)));
            let code = &code;
            self.draws.iter().map(move |draw| coordinate.map_or(cell, |at| code(draw[at])))
        });
        each.collect()
    }

    /// As [`Self::completed`], with ranks for numbers.
    fn scores(&self, feature: &Feature, rows: &[usize]) -> Vec<f64> {
        let mut values = self.completed(feature, rows);
        if feature.labels.is_empty() {
            let ranks = Ranks::among(rows.iter().map(|&row| feature.cells[row]));
            for row in values.chunks_mut(self.draws.len()) {
                let (first, its_rank) = (row[0], ranks.of(row[0]));
                row.iter_mut().for_each(|value| {
                    *value = if *value == first { its_rank } else { ranks.of(*value) }
                });
            }
        }
        values
    }

    /// Of the rank, or of being each label in turn.
    fn residuals(&mut self, recipe: &Recipe, own: &Feature, rows: &[usize]) -> Vec<Vec<f64>> {
        let (dataset, id) = (&self.fitted.dataset, recipe.variable);
        let elements = Vec::from_iter(rows.iter().map(|&row| dataset.element_in_row(id, row)));
        let replicates = self.fitted.by_element(&self.draws, &elements, |evaluator, elements| {
            simulate(evaluator, recipe, elements, &mut self.rng)
        });
        let pairs = Vec::from_iter(
            self.completed(own, rows)
                .into_iter()
                .zip(replicates.into_iter().map(dataset.coder(id))),
        );
        let differences = |score: &dyn Fn(f64) -> f64| {
            let each = pairs.iter().map(|&(value, replicate)| score(value) - score(replicate));
            Vec::from_iter(each.map(|residual| if residual.is_nan() { 0.0 } else { residual }))
        };
        let is_unordered = dataset.spec.discrete(id).is_some_and(|discrete| discrete.by_label);
        if is_unordered && own.labels.len() > 2 {
            let labels = 0..own.labels.len().min(MAX_LABELS);
            return labels
                .map(|label| differences(&|code| f64::from(code == label as f64)))
                .collect();
        }
        let ranks = Ranks::among(rows.iter().map(|&row| own.cells[row]));
        vec![differences(&|value| ranks.of(value))]
    }
}

/// A row for each element that the statement covers, or for an evenly spaced few.
fn rows_of(dataset: &Dataset, recipe: &Recipe) -> Vec<usize> {
    let id = recipe.variable;
    let covers = Evaluator::new(dataset, None).all(recipe.covers, dataset.spec.variables[id].space);
    let mut rows = dataset.first_rows(id);
    rows.retain(|&row| covers[dataset.element_in_row(id, row)] != 0.0);
    rows.iter().copied().step_by(rows.len().div_ceil(MAX_ROWS).max(1)).collect()
}

/// Residuals and another column, each with a row's draws side by side.
struct Pair<'a> {
    residuals: &'a [f64],
    values: &'a [f64],
    draws: usize,
    labels: usize,
}

impl Pair<'_> {
    /// A score statistic and its degrees of freedom. Each row adds its posterior mean, and the
    /// rows' own squares give the variance.
    fn chi_square(&self, rows: &[usize]) -> (f64, f64) {
        let of_row = |all: &'_ [f64], row: usize| all[row * self.draws..][..self.draws].to_vec();
        let centre = |all: &[f64]| {
            mean(&Vec::from_iter(
                rows.iter().map(|&row| mean(&of_row(all, row))).filter(|mean| !mean.is_nan()),
            ))
        };
        let (level, middle) = (centre(self.residuals), centre(self.values));
        let is_number = self.labels <= 2;
        let (mut totals, mut own) =
            (vec![[0.0; 2]; if is_number { 1 } else { self.labels }], Vec::<(usize, f64)>::new());
        for &row in rows {
            let slots = row * self.draws..(row + 1) * self.draws;
            for (&residual, &value) in self.residuals[slots.clone()]
                .iter()
                .zip(&self.values[slots])
                .filter(|(_, value)| !value.is_nan())
            {
                let (label, weight) =
                    if is_number { (0, value - middle) } else { (value as usize, 1.0) };
                match own.iter_mut().find(|part| part.0 == label) {
                    Some(part) => part.1 += (residual - level) * weight,
                    None => own.push((label, (residual - level) * weight)),
                }
            }
            for (label, part) in own.drain(..) {
                totals[label] = [totals[label][0] + part, totals[label][1] + part * part];
            }
        }
        totals.retain(|[_, squares]| *squares > 0.0);
        (totals.iter().map(|[sum, squares]| sum * sum / squares).sum(), totals.len() as f64)
    }
}
