//! Pictures of a fit, as SVG.

pub mod api {}
