//! What a fit says, worked out from its draws.

mod summary;
mod table;
mod trouble;

pub use summary::{Summary, SummaryRow};
