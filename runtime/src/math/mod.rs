//! Arithmetic on one number or on a vector of them.

mod coefficients;
mod elementary;
mod instruction_set;
#[doc(hidden)]
mod lanes;
mod moments;
#[doc(hidden)]
mod real;

pub use instruction_set::{InstructionSet, VectorJob};
pub(crate) use lanes::for_vectors;
pub use lanes::{Aligned, Lanes, MAX_LANES, aligned_zeros};
pub use moments::{Moments, dot, mean, sd, variance};
pub use real::Real;
