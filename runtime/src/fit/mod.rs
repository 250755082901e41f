//! Fitting a model, and reading the result.

pub(crate) mod array_draws;
mod calibration;
mod centring;
mod complete_cases;
mod completion;
mod convergence;
mod diagnostics;
mod draws;
mod fitting;
mod handle;
pub(crate) mod identity;
mod jumps;
mod model;
mod parts;
mod posterior;
mod reading;
mod rounds;
mod selection;
mod spelling;
mod starts;
mod summarised;
mod target;
mod tipping;
mod verdict;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::density::spec::VariableId;
use crate::density::{Coordinates, Dataset, Evaluator, Explanation, Unknowns};
use crate::sampler::Nuts;
pub use array_draws::{ArrayDraws, Key};
pub use calibration::{Calibration, CalibrationRow, Miscalibration};
pub use centring::start_non_centred;
pub use complete_cases::CompleteCases;
pub use completion::constrain;
pub use convergence::{Convergence, Ranker, normal_scores, sorted};
pub use diagnostics::Diagnostics;
pub use draws::Draws;
pub use fitting::fit;
pub use handle::{Array, Axes, Handle, Scalar, UnknownAxes, handle};
pub use model::{Compiled, Model};
pub use parts::{Part, in_order, no_parts, same_facts, with_paths};
pub use posterior::Posterior;
pub use reading::{from_cells, requests};
pub use selection::{Storage, leaves_under};
pub use summarised::{RunningSummary, Summarised};
pub use tipping::{TippingPoint, TippingRow};
pub use verdict::{caveats, divergences_in_words, faults, listed};

/// Draws from the posterior of a model `M`, with the data that they came from. Cloning is cheap.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit: Fit<Heights> = heights.sample(&Nuts::default().seed(1))?;
/// assert!((fit.draws(Heights::mu).mean() - 1.7).abs() < 0.05);
/// assert_eq!(fit.seed(), 1);
/// assert_eq!(fit.diagnostics().divergences(), 0);
/// assert_eq!(fit.posterior().names(), ["mu", "sigma", "height[1]"]);
/// # Ok::<(), lacuna::Error>(())
/// ```
pub struct Fit<M> {
    pub(crate) fitted: Fitted,
    model: PhantomData<fn() -> M>,
}

/// A fit without its model's type, so that the code for it is compiled once.
#[derive(Clone)]
pub(crate) struct Fitted {
    pub posterior: Posterior,
    pub dataset: Arc<Dataset>,
    pub coordinates: Arc<Coordinates>,
    pub explanation: Arc<Explanation>,
    /// The variables and elements that have only running summaries. A [`Fit`] has none.
    pub summarised: Arc<[(VariableId, usize)]>,
}

impl<M> Fit<M> {
    pub(crate) fn new(fitted: Fitted) -> Self {
        Self { fitted, model: PhantomData }
    }

    /// A variable's draws: [`Draws`] for a scalar, and [`ArrayDraws`] for one with indices.
    /// A `let` is computed when it is asked for.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.draws(Heights::sigma).mean() > 0.0);
    /// assert!(fit.draws(Heights::height).at(1).sd() > 0.0);
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn draws<A: Axes>(&self, variable: Handle<M, A>) -> A::Draws {
        A::draws(array_draws::Part::whole(self.fitted.clone(), variable.id()))
    }

    /// How the sampler behaved.
    pub fn diagnostics(&self) -> Diagnostics {
        self.posterior().diagnostics()
    }

    /// How each unknown was found; see [`Explanation`].
    pub fn explain(&self) -> Explanation {
        Explanation::clone(&self.fitted.explanation)
    }

    /// The seed that repeats this fit, whether it was given or chosen at random.
    pub fn seed(&self) -> u64 {
        self.posterior().seed()
    }

    /// The settings that repeat this fit, with the seed that was used. They print as Rust.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().draws(500))?;
    /// let shown = format!("Nuts::default().seed({}).chains(4).draws(500)", fit.seed());
    /// assert_eq!(fit.settings().to_string(), shown);
    /// let again = heights.sample(fit.settings())?;
    /// assert_eq!(again.draws(Heights::mu).values(), fit.draws(Heights::mu).values());
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn settings(&self) -> &Nuts {
        self.fitted.settings()
    }

    /// The unknowns by their names in tables, for code that serves any model.
    pub fn posterior(&self) -> &Posterior {
        &self.fitted.posterior
    }

    pub(crate) fn has_columns_but_no_rows(&self) -> bool {
        let Dataset { spec, cells, .. } = &*self.fitted.dataset;
        spec.columns().map(|(id, _)| cells[id].len()).max() == Some(0)
    }
}

impl Fitted {
    pub fn settings(&self) -> &Nuts {
        self.posterior.settings()
    }

    /// Computes any variable in some of the draws.
    pub fn evaluator<'a>(&'a self, draws: &'a [&'a [f64]]) -> Evaluator<'a> {
        Evaluator::new(
            &self.dataset,
            Some(Unknowns {
                coordinates: &self.coordinates,
                free: &[],
                values: draws,
                tuning: None,
            }),
        )
    }

    /// Any node at some elements, with each element's draws side by side.
    pub fn by_element(
        &self,
        draws: &[&[f64]],
        elements: &[usize],
        mut compute: impl FnMut(&mut Evaluator, &[usize]) -> Vec<f64>,
    ) -> Vec<f64> {
        let (mut all, at_once) =
            (vec![0.0; elements.len() * draws.len()], self.dataset.draws_at_once());
        for (first, some) in (0..).step_by(at_once).zip(draws.chunks(at_once)) {
            let mut evaluator = self.evaluator(some);
            let batch = evaluator.batch();
            for (elements, all) in elements.chunks(batch).zip(all.chunks_mut(batch * draws.len())) {
                for (values, own) in compute(&mut evaluator, elements)
                    .chunks(some.len())
                    .zip(all.chunks_mut(draws.len()))
                {
                    own[first..][..some.len()].copy_from_slice(values);
                }
            }
        }
        all
    }

    /// At most this many draws, evenly spaced along the chains.
    pub fn spaced_draws(&self, most: usize) -> Vec<&[f64]> {
        let all: Vec<&[f64]> = self.posterior.run().positions().collect();
        spaced(&all, most)
    }
}

/// At most this many, from the middles of equal stretches.
pub fn spaced<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    let count = most.min(all.len());
    (0..count).map(|at| all[(2 * at + 1) * all.len() / (2 * count)]).collect()
}

impl<M> Clone for Fit<M> {
    fn clone(&self) -> Self {
        Self::new(self.fitted.clone())
    }
}

impl<M> fmt::Debug for Fit<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fit<{}>({:?})", self.fitted.dataset.spec.name, self.posterior())
    }
}
