//! Typed names for a model's variables.

use std::fmt;
use std::marker::PhantomData;

use super::{Draws, Fitted};
use crate::density::spec::VariableId;

/// A variable of the model `M` that varies over `A`. The macro makes one for each field, parameter
/// and `let`, as a constant on the struct.
///
/// ```
#[doc = crate::doc_model!()]
/// let mu: Handle<Heights, lacuna::Scalar> = Heights::mu;
/// let height: Handle<Heights, lacuna::Rows> = Heights::height;
/// ```
///
/// Another model's handle does not compile:
///
/// ```compile_fail,E0308
#[doc = crate::doc_model!()]
/// model! { struct Other {} mu ~ Normal(0, 1); }
/// heights.sample(&Nuts::default()).unwrap().draws(Other::mu);
/// ```
pub struct Handle<M, A> {
    id: VariableId,
    marker: PhantomData<fn() -> (M, A)>,
}

#[doc(hidden)]
pub const fn handle<M, A>(id: VariableId) -> Handle<M, A> {
    Handle { id, marker: PhantomData }
}

impl<M, A> Handle<M, A> {
    pub(super) fn id(self) -> VariableId {
        self.id
    }
}

impl<M, A> Clone for Handle<M, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M, A> Copy for Handle<M, A> {}

impl<M: super::Model, A> fmt::Debug for Handle<M, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", M::__spec().name, M::__spec().variables[self.id].name)
    }
}

/// What a variable varies over, which decides what [`Fit::draws`](crate::Fit::draws) returns.
///
/// ```
/// use lacuna::{Axes, Fit, Handle};
///
/// fn draws_of<M, A: Axes>(fit: &Fit<M>, variable: Handle<M, A>) -> A::Draws {
///     fit.draws(variable)
/// }
/// ```
pub trait Axes {
    /// The draws of such a variable.
    type Draws;

    #[doc(hidden)]
    fn draws(fitted: &Fitted, variable: VariableId) -> Self::Draws;
}

/// The axes of a variable that is one number; see [`Handle`].
#[derive(Debug)]
pub enum Scalar {}

/// The axes of a variable with one number for each row; see [`Handle`].
#[derive(Debug)]
pub enum Rows {}

impl Axes for Scalar {
    type Draws = Draws;

    fn draws(fitted: &Fitted, variable: VariableId) -> Draws {
        fitted.draws(variable, None)
    }
}

impl Axes for Rows {
    type Draws = RowDraws;

    fn draws(fitted: &Fitted, variable: VariableId) -> RowDraws {
        RowDraws { fitted: fitted.clone(), variable }
    }
}

/// The draws of a variable for each row, in the data's own order. An observed cell has its value
/// in every draw. Rows are computed one at a time, so memory does not grow with their number.
///
/// ```
#[doc = crate::doc_model!()]
/// let height = heights.sample(&Nuts::default().seed(1))?.draws(Heights::height);
/// assert_eq!(height.at(0).mean(), 1.62);
/// assert_eq!(height.iter().filter(|row| row.sd() > 0.0).count(), 1);
/// assert!(!height.is_empty() && height.get(height.len()).is_none());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct RowDraws {
    fitted: Fitted,
    variable: VariableId,
}

impl RowDraws {
    /// The draws in a row, counted from 0.
    ///
    /// # Panics
    ///
    /// If there is no such row, as indexing does. [`Self::get`] does not.
    #[track_caller]
    pub fn at(&self, row: usize) -> Draws {
        let Some(draws) = self.get(row) else {
            panic!("there is no row {row} in {self:?}, counting from 0")
        };
        draws
    }

    /// The draws in a row, if there is one.
    pub fn get(&self, row: usize) -> Option<Draws> {
        (row < self.len()).then(|| self.fitted.draws(self.variable, Some(row)))
    }

    /// The draws in each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Draws> + use<> {
        let rows = self.clone();
        (0..self.len()).map(move |row| rows.at(row))
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        let dataset = &self.fitted.dataset;
        dataset.spec.variables[self.variable].axis.map_or(0, |axis| dataset.lengths[axis])
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl fmt::Debug for RowDraws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the {} rows of `{}`",
            self.len(),
            self.fitted.dataset.spec.variables[self.variable].name
        )
    }
}

/// The axes of a variable in a model that did not compile. It passes for either kind, so that the
/// code which uses the model adds no errors.
#[doc(hidden)]
pub struct UnknownAxes(Draws);

impl Axes for UnknownAxes {
    type Draws = Self;

    fn draws(_: &Fitted, _: VariableId) -> Self {
        unreachable!("the model did not compile")
    }
}

#[doc(hidden)]
impl UnknownAxes {
    pub fn at(&self, _row: usize) -> Draws {
        self.0.clone()
    }
}

impl std::ops::Deref for UnknownAxes {
    type Target = Draws;

    fn deref(&self) -> &Draws {
        &self.0
    }
}
