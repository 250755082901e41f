//! What a run is to sample, and which of it to keep.

use super::Shape;
use crate::files::Facts;

/// Draws that are to be summarised are finished in batches of about this many numbers.
const BATCH_NUMBERS: usize = 1 << 21;
const MAX_BATCH: usize = 200;

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub shape: Shape,
    /// `None` keeps every draw whole.
    pub selection: Option<&'a Selection>,
    /// What a checkpoint must have come from, beside the settings.
    pub facts: &'a (dyn Fn() -> Facts + Sync),
    /// The variable that would best be summarised.
    pub largest: Option<&'a str>,
}

/// Places in a whole draw.
pub struct Selection {
    /// At least one. The first `dimension` of them are sampled.
    pub kept: Vec<usize>,
    pub dimension: usize,
    pub summarised: Vec<usize>,
}

impl Task<'_> {
    pub(super) fn stored_width(&self) -> usize {
        self.selection.map_or(self.shape.width, |selection| selection.kept.len())
    }

    /// How many draws are left whole before they are cut down to the selection.
    pub(super) fn batch(&self) -> Option<usize> {
        self.selection.map(|_| (BATCH_NUMBERS / self.shape.width).clamp(1, MAX_BATCH))
    }

    pub(super) fn room_to_finish(&self) -> usize {
        self.batch().unwrap_or(0) * self.shape.width
    }
}
