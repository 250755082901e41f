//! Arithmetic on one number or on a vector of them.

mod coefficients;
mod elementary;
#[doc(hidden)]
pub mod incomplete;
mod instruction_set;
#[doc(hidden)]
mod lanes;
mod marginal;
mod moments;
#[doc(hidden)]
mod real;
#[doc(hidden)]
mod routines;
pub mod small_triangles;
mod tails;

pub use instruction_set::{InstructionSet, VectorJob};
pub(crate) use lanes::for_vectors;
pub use lanes::{Aligned, Lanes, MAX_LANES, aligned_zeros};
pub use moments::{Moments, dot, mean, quantile, sd, variance};
pub use real::{Function, Real, value_or_slope};
pub use routines::{Routine, RoutineCall, Shape, cholesky};
pub use tails::{chi_square_tail, normal_quantile, student_t_quantile, student_t_tail};
