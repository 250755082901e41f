//! Sums and integrals over the few unknowns of one row or group, for many draws of the others at once.
//!
//! [`Ties`] finds which open cells and which terms hang together, as a [`Unit`]. Units of one form
//! make a [`Batch`], whose numbers lie in lanes: unit after unit, each with its draws side by side.
//! Discrete cells are summed exactly, and so are continuous ones in which the log density is
//! quadratic. For the rest, a trial on a few draws chooses a quadrature [`Rule`].

mod batch;
mod conditional;
mod integral;
pub mod normal;
mod peak;
mod rules;
mod ties;
mod triangle;

pub use batch::{Batch, Slot, slots};
pub use rules::{Rule, choose_rules, trial_draws};
pub use ties::{Ties, Unit};
pub use triangle::Triangle;
