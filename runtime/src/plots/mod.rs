//! Pictures of a fit, as SVG.

pub mod api {
    pub use crate::{analysis::api::*, export::api::*};
}
