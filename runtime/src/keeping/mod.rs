//! Fits on disk: saved, checkpointed and merged.

pub mod api {}
