//! Fitting a model, and reading the result.

mod array_draws;
mod constrain;
mod convergence;
mod diagnostics;
mod draws;
mod handle;
mod model;
mod posterior;
mod verdict;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::density::spec::VariableId;
use crate::density::{Coordinates, Dataset, Evaluator, Kept, Unknowns};
pub use array_draws::{ArrayDraws, Key};
pub use convergence::{Convergence, Ranker};
pub use diagnostics::Diagnostics;
pub use draws::Draws;
pub use handle::{Array, Axes, Handle, Scalar, UnknownAxes, handle};
pub use model::{Compiled, Model};
pub use posterior::Posterior;
pub use verdict::{divergences_in_words, listed};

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
    fitted: Fitted,
    model: PhantomData<fn() -> M>,
}

/// A fit without its model's type, so that the code for it is compiled once.
#[derive(Clone)]
struct Fitted {
    posterior: Posterior,
    dataset: Arc<Dataset>,
    coordinates: Arc<Coordinates>,
}

impl<M> Fit<M> {
    fn new(fitted: Fitted) -> Self {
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

    /// The seed that repeats this fit, whether it was given or chosen at random.
    pub fn seed(&self) -> u64 {
        self.posterior().seed()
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
    /// One element of a variable, in every draw. `kept` saves work between elements.
    fn draws(&self, variable: VariableId, element: usize, kept: &mut Kept) -> Draws {
        let run = self.posterior.run();
        let positions: Vec<&[f64]> = run.positions().collect();
        let unknowns = Unknowns { coordinates: &self.coordinates, free: &[], values: &positions };
        let mut evaluator = Evaluator::new(&self.dataset, Some(unknowns));
        std::mem::swap(&mut evaluator.kept, kept);
        let values = evaluator.values(self.dataset.spec.variables[variable].value, &[element]);
        *kept = evaluator.kept;
        Draws::new(values, run.chains.len())
    }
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
