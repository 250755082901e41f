//! What a chain looks out for between iterations.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::Progress;

/// A chain has stopped where it can go on from.
pub struct Paused;

pub struct Watch<'a> {
    pub progress: &'a Progress,
    pub cancel: Option<&'a AtomicBool>,
    /// Set when another chain has met an error that ends the run.
    pub failed: &'a AtomicBool,
    /// When to write a checkpoint.
    pub due: Option<Instant>,
}

impl Watch<'_> {
    pub fn must_stop(&self) -> bool {
        self.cancel.into_iter().chain([self.failed]).any(|flag| flag.load(Ordering::Relaxed))
    }

    /// Ends an iteration.
    pub fn tick(&self) -> Result<(), Paused> {
        self.progress.tick();
        let pauses = self.must_stop() || self.due.is_some_and(|due| Instant::now() >= due);
        if pauses { Err(Paused) } else { Ok(()) }
    }
}
