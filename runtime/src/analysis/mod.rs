//! What a fit says, worked out from its draws.

mod arithmetic;
mod audit;
mod confounding;
mod imputations;
mod pooling;
mod summary;
mod table;
mod trouble;

pub use audit::Omission;
pub use imputations::{Imputations, LongColumn};
pub use pooling::{Pooled, pool};
pub use summary::{Summary, SummaryRow};
