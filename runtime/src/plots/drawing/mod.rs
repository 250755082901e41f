//! Draws panels of marks as SVG. Nothing here knows of models. Lengths are in points.

mod framing;
mod layout;
mod lettering;
mod paint;
mod scale;
mod scene;

pub use layout::document;
pub use lettering::counted;
pub use scene::*;
