//! What a fit says, worked out from its draws.

mod arithmetic;
mod audit;
mod confounding;
mod elements;
mod imputations;
mod pooling;
mod sheet;
mod side_by_side;
mod summary;
mod table;
mod tipping;
mod trouble;

pub use audit::Omission;
pub use imputations::{Imputations, LongColumn};
pub use pooling::{Pooled, pool};
pub use sheet::{Cell, Detail, Sheet, one_line, to_resolution};
pub use summary::{INTERVAL_MASS, Summary, SummaryRow};
pub use table::labelled;

pub mod api {
    pub use super::side_by_side::{SideBySide, side_by_side};
}
