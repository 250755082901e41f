//! Typed names for a model's variables.

use std::fmt;
use std::marker::PhantomData;

use super::array_draws::Part;
use super::{ArrayDraws, Draws, Key};
use crate::density::spec::VariableId;

/// A variable of the model `M` that varies over `A`. The macro makes one for each field, parameter
/// and `let`, as a constant on the struct.
///
/// ```
#[doc = crate::doc_model!()]
/// let mu: Handle<Heights, lacuna::Scalar> = Heights::mu;
/// let height: Handle<Heights, lacuna::Array<lacuna::Scalar>> = Heights::height;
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
    pub(crate) fn id(self) -> VariableId {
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
    fn draws(part: Part) -> Self::Draws;
}

/// The axes of a variable that is one number; see [`Handle`].
#[derive(Debug)]
pub enum Scalar {}

/// The axes of a variable with an index, each of whose elements varies over `A`; see [`Handle`].
#[derive(Debug)]
pub struct Array<A>(PhantomData<A>);

impl Axes for Scalar {
    type Draws = Draws;

    fn draws(part: Part) -> Draws {
        part.draws()
    }
}

impl<A: Axes> Axes for Array<A> {
    type Draws = ArrayDraws<A>;

    fn draws(part: Part) -> ArrayDraws<A> {
        ArrayDraws::new(part)
    }
}

/// The axes of a variable in a model that did not compile. It passes for either kind, so that the
/// code which uses the model adds no errors.
#[doc(hidden)]
pub struct UnknownAxes(Draws);

impl Axes for UnknownAxes {
    type Draws = Self;

    fn draws(_: Part) -> Self {
        unreachable!("the model did not compile")
    }
}

#[doc(hidden)]
impl UnknownAxes {
    pub fn at(&self, _: impl Key) -> Self {
        Self(self.0.clone())
    }
}

impl std::ops::Deref for UnknownAxes {
    type Target = Draws;

    fn deref(&self) -> &Draws {
        &self.0
    }
}
