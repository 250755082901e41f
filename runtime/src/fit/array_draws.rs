//! The draws of a variable with indices.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Axes, Draws, Fitted, Scalar};
use crate::density::spec::{AxisId, Variable, VariableId};
use crate::density::{Categories, Dataset, Kept};

/// The draws of each element of a variable: its rows in the data's own order, its labels in sorted
/// order, or its range. An observed cell has its value in every draw. Elements are computed one at
/// a time, when they are asked for.
///
/// ```
/// use lacuna::prelude::*;
///
/// model! {
///     struct Plots { crop: Vec<f64>, soil: Vec<String>, year: Vec<u32> }
///     crop ~ Normal(mu, 0.1);
///     let mu = a[soil][year];
///     a[soil][year] ~ Normal(0, 10);
/// }
///
/// let soil = ["sand", "clay", "clay"].map(String::from).into();
/// let plots = Plots { crop: vec![1.0, 2.0, 3.0], soil, year: vec![2020, 2020, 2021] };
/// let fit = plots.sample(&Nuts::default().seed(1))?;
/// let a = fit.draws(Plots::a);
/// assert_eq!(a.labels(), ["clay", "sand"]);
/// assert_eq!(a.at("clay").at(2021).values(), fit.draws(Plots::mu).at(2).values());
/// assert!(a.get("loam").is_none() && !a.is_empty());
/// assert_eq!(a.iter().map(|years| years.len()).sum::<usize>(), 4);
/// # Ok::<(), lacuna::Error>(())
/// ```
pub struct ArrayDraws<A = Scalar> {
    part: Part,
    elements: PhantomData<fn() -> A>,
}

/// What picks an element: a row counted from 0, a label, a number in a range, the text of a term
/// in `dot`, or a row's `#[label]`. See [`ArrayDraws`].
pub trait Key: Display {}

impl<K: Key + ?Sized> Key for &K {}
impl Key for str {}
impl Key for String {}
impl Key for usize {}
impl Key for u32 {}
impl Key for i32 {}
impl Key for bool {}

/// A variable with its first few indices chosen.
#[doc(hidden)]
#[derive(Clone)]
pub struct Part {
    dataset: Arc<Dataset>,
    source: Source,
    variable: VariableId,
    categories: Option<Arc<Categories>>,
    chosen: usize,
    element: usize,
}

#[derive(Clone)]
enum Source {
    /// With what saves work between elements.
    Fit(Fitted, Arc<Mutex<Kept>>),
    Stored(Arc<Stored>),
}

/// Every draw of a variable's elements.
pub struct Stored {
    /// For a few draws at a time: how many, and their values element by element.
    pub blocks: Vec<(usize, Vec<f64>)>,
    pub chains: usize,
}

impl Stored {
    pub fn draws(&self) -> usize {
        self.blocks.iter().map(|block| block.0).sum()
    }

    pub fn element(&self, element: usize) -> Vec<f64> {
        let each = self.blocks.iter().map(|(draws, values)| &values[element * draws..][..*draws]);
        Vec::from_iter(each).concat()
    }

    #[track_caller]
    pub fn draw(&self, index: usize) -> Vec<f64> {
        let mut first = 0;
        for (draws, values) in &self.blocks {
            if index < first + draws {
                return values.chunks_exact(*draws).map(|own| own[index - first]).collect();
            }
            first += draws;
        }
        panic!("there is no draw {index} among {first}")
    }
}

impl Part {
    pub(super) fn whole(fitted: Fitted, variable: VariableId) -> Self {
        let (dataset, categories) = (fitted.dataset.clone(), fitted.dataset.categories(variable));
        let source = Source::Fit(fitted, Arc::default());
        Self { dataset, source, variable, categories, chosen: 0, element: 0 }
    }

    /// `are_values` unless they are figures of the variable, such as its means.
    pub(crate) fn stored(
        dataset: Arc<Dataset>,
        variable: VariableId,
        stored: Stored,
        are_values: bool,
    ) -> Self {
        let categories = dataset.outcome_categories(variable).filter(|_| are_values);
        let source = Source::Stored(stored.into());
        Self { dataset, source, variable, categories, chosen: 0, element: 0 }
    }

    pub(crate) fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub(crate) fn element(&self, element: usize) -> Draws {
        Self { element, ..self.clone() }.draws()
    }

    pub(super) fn draws(&self) -> Draws {
        let (values, chains) = match &self.source {
            Source::Stored(stored) => (stored.element(self.element), stored.chains),
            Source::Fit(fitted, kept) => {
                let run = fitted.posterior.run();
                let positions: Vec<&[f64]> = run.positions().collect();
                let mut evaluator = fitted.evaluator(&positions);
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                evaluator.kept = std::mem::take(&mut kept);
                let values = evaluator.values(self.variable().value, &[self.element]);
                *kept = evaluator.kept;
                (values, run.chains.len())
            }
        };
        Draws::new(values, chains, self.categories.clone())
    }

    fn variable(&self) -> &'static Variable {
        &self.dataset.spec.variables[self.variable]
    }

    fn axis(&self) -> AxisId {
        self.variable().axes[self.chosen]
    }

    fn choose(&self, index: usize) -> Self {
        let stride = self.dataset.shape(self.variable().space, self.axis()).stride;
        Self { chosen: self.chosen + 1, element: self.element + index * stride, ..self.clone() }
    }
}

impl<A: Axes> ArrayDraws<A> {
    pub(super) fn new(part: Part) -> Self {
        Self { part, elements: PhantomData }
    }

    /// One element's draws. With more indices, call it again for each.
    ///
    /// # Panics
    ///
    /// If there is no such element, as indexing does. [`Self::get`] does not.
    #[track_caller]
    pub fn at(&self, key: impl Key) -> A::Draws {
        let Some(draws) = self.get(&key) else { panic!("there is no element {key} in {self:?}") };
        draws
    }

    /// One element's draws, if there is such an element.
    pub fn get(&self, key: impl Key) -> Option<A::Draws> {
        let index = self.part.dataset.find(self.part.axis(), &key.to_string())?;
        Some(A::draws(self.part.choose(index)))
    }

    /// Each element's draws, in the order of [`Self::labels`].
    pub fn iter(&self) -> impl ExactSizeIterator<Item = A::Draws> + use<A> {
        let part = self.part.clone();
        (0..self.len()).map(move |index| A::draws(part.choose(index)))
    }

    /// What each element is called between the brackets of its name.
    pub fn labels(&self) -> Vec<String> {
        (0..self.len()).map(|index| self.part.dataset.name(self.part.axis(), index)).collect()
    }

    /// How many elements there are.
    pub fn len(&self) -> usize {
        self.part.dataset.lengths[self.part.axis()]
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<A: Axes> Clone for ArrayDraws<A> {
    fn clone(&self) -> Self {
        Self::new(self.part.clone())
    }
}

impl<A: Axes> fmt::Debug for ArrayDraws<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "`{}`, whose elements are {}",
            self.part.variable().name,
            super::listed(self.labels().into_iter())
        )
    }
}
