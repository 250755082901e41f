//! K-fold cross-validation.

use rand::seq::SliceRandom;

use super::arrays::ln_mean_exp;
use super::loo::{Loo, Method};
use super::pointwise::{Pointwise, observed_cells};
use super::refit::Refitter;
use super::scene::Scene;
use super::world::stream;
use crate::density::spec::VariableId;
use crate::error::caught;
use crate::fit::{Fit, Fitted, Handle};
use crate::{Error, Result};

impl<M> Fit<M> {
    /// Deals an outcome's observed cells into this many folds, and scores each fold by a fit
    /// without it; see [`Loo`]. The deal depends only on the number of cells, so that fits of the
    /// same cells can be compared.
    ///
    /// # Errors
    ///
    /// As for [`Self::loo_with_refits`], and unless the folds are from 2 to the number of cells.
    pub fn kfold<A>(&self, outcome: Handle<M, A>, folds: usize) -> Result<Loo> {
        Folds::new(&self.fitted, outcome.id(), folds)?.run()
    }
}

/// Each can be scored apart from the others.
pub struct Folds {
    fitted: Fitted,
    outcome: VariableId,
    refitter: Refitter,
    /// The elements of each, in order.
    held: Vec<Vec<usize>>,
}

impl Folds {
    pub fn new(fitted: &Fitted, outcome: VariableId, count: usize) -> Result<Self> {
        let mut elements = observed_cells(&Scene::of(fitted), outcome)?;
        if !(2..=elements.len()).contains(&count) {
            return Err(Error::Settings(format!(
                "the folds must be from 2 to the number of observed cells, which is {}, but are {count}",
                elements.len()
            )));
        }
        elements.shuffle(&mut stream(0, 0, 0));
        let mut held = vec![Vec::new(); count];
        elements.into_iter().enumerate().for_each(|(at, element)| held[at % count].push(element));
        held.iter_mut().for_each(|own| own.sort_unstable());
        Ok(Self {
            fitted: fitted.clone(),
            outcome,
            refitter: Refitter::new(fitted, outcome)?,
            held,
        })
    }

    pub fn len(&self) -> usize {
        self.held.len()
    }

    fn run(&self) -> Result<Loo> {
        self.assemble((0..self.len()).map(|index| self.score(index)).collect::<Result<_>>()?)
    }

    /// Two numbers for each of a fold's cells.
    pub fn score(&self, index: usize) -> Result<Vec<f64>> {
        Ok(self.refitter.score(&self.held[index])?.into_flattened())
    }

    /// From the scores of all the folds, in order.
    pub fn assemble(&self, scores: Vec<Vec<f64>>) -> Result<Loo> {
        if !scores.iter().map(Vec::len).eq(self.held.iter().map(|own| 2 * own.len())) {
            return Err(Error::Settings("the scores are not those of these folds".into()));
        }
        let scores = scores.iter().flat_map(|own| own.as_chunks::<2>().0);
        let mut cells = Vec::from_iter(self.held.iter().flatten().zip(scores));
        cells.sort_unstable_by_key(|cell| cell.0);
        caught(|| {
            let pointwise = Pointwise::new(&self.fitted, self.outcome)?;
            let inside = pointwise.map(|logs| [ln_mean_exp(logs), 0.0, f64::NAN])?;
            let mut loo = Loo::new(&pointwise, Method::Folds(self.len()), inside);
            loo.rows.iter_mut().zip(cells).for_each(|(row, (_, &score))| row.refit(score));
            Ok(loo)
        })
    }
}
