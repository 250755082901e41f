//! Tiny models with exact answers, each a trap for one optimisation or edge.

mod bad_data;
mod densities;
mod gaps;
mod rows;
mod sampling;
