//! The choices that turn a model and its data into a density.

use crate::math::InstructionSet;

/// A way to do less work that leaves the posterior as it is. All are on by default, and
/// [`Model::explain`](crate::Model::explain) says which apply.
///
/// ```
#[doc = crate::doc_model!()]
/// let plain = Rewrite::ALL.into_iter().fold(Nuts::default(), Nuts::without);
/// assert_eq!(heights.bind(&plain)?.dimension(), 3);
/// assert_eq!(heights.bind(&Nuts::default())?.dimension(), 2);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// Missing cells that nothing depends on are drawn afterwards.
    Drop,
    /// Normal unknowns that belong to one row are integrated out, and drawn afterwards.
    Integrate,
    /// Identical rows count as one, with a weight.
    Merge,
    /// Rows that differ only inside a Normal's residual give way to a few with the same moments.
    Compress,
}

impl Rewrite {
    /// Every one.
    pub const ALL: [Self; 4] = [Self::Drop, Self::Integrate, Self::Merge, Self::Compress];
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub instruction_set: InstructionSet,
    /// For each rewrite.
    pub is_off: [bool; Rewrite::ALL.len()],
    /// Whether a large gradient may use other threads.
    pub is_threaded: bool,
}

impl Default for Binding {
    fn default() -> Self {
        Self {
            instruction_set: InstructionSet::widest(),
            is_off: Default::default(),
            is_threaded: true,
        }
    }
}

impl Binding {
    pub fn uses(self, rewrite: Rewrite) -> bool {
        !self.is_off[rewrite as usize]
    }
}
