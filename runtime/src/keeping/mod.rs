//! Fits on disk: saved, loaded and merged.

mod figures;
mod folds;
mod functions;
mod load;
mod opened;
mod record;
mod running_table;
mod save;
mod settings;

use std::path::Path;

use crate::Result;
use crate::fit::{Fit, Model, Summarised, with_paths};

pub mod api {
    pub use crate::fit::{Part, RunningSummary, Summarised};
}

impl<M: Model> Fit<M> {
    /// Writes the draws, the data, the settings and the model's identity to one file, which every
    /// later release can [load](Self::load). If that fails, any earlier file is left as it was.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("heights.fit");
    /// let fit = heights.sample(&Nuts::default())?;
    /// fit.save(&path)?;
    /// let loaded = Fit::<Heights>::load(&path)?;
    /// assert_eq!(loaded.summary().to_string(), fit.summary().to_string());
    /// assert_eq!(loaded.data().height, heights.height);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save::save(&self.fitted, path.as_ref())
    }

    /// The fit that [`Self::save`] wrote. Since then the model may have been renamed, reformatted or
    /// reordered, and Lacuna upgraded.
    ///
    /// # Errors
    ///
    /// If the file is cut short, altered or in a newer format, or if it is another model's.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load::load(M::__spec(), path.as_ref(), load::Wanted::EveryDraw).map(Self::new)
    }

    /// The fit that one machine would have made, from saved parts in any order.
    ///
    /// # Errors
    ///
    /// As [`Self::load`]; if the parts repeat or lack a chain, or differ in data or settings; and as
    /// [`Model::sample`] if the draws are plainly wrong.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let folder = tempfile::tempdir()?;
    /// # let paths = ["a.fit", "b.fit"].map(|name| folder.path().join(name));
    /// let nuts = Nuts::default().seed(1).chains(4);
    /// heights.sample(&nuts.clone().only_chains(0..3))?.save(&paths[0])?;
    /// heights.sample(&nuts.clone().only_chains([3]))?.save(&paths[1])?;
    /// let (merged, whole) = (Fit::<Heights>::merge(&paths)?, heights.sample(&nuts)?);
    /// assert_eq!(merged.draws(Heights::mu).values(), whole.draws(Heights::mu).values());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        with_paths(paths, |paths| load::merge(M::__spec(), paths, load::Wanted::EveryDraw))
            .map(Self::new)
    }

    /// The data and constants that it was fitted to; [`Self::save`] has an example.
    pub fn data(&self) -> M {
        crate::fit::from_cells(self.fitted.dataset.fields.iter().cloned())
    }
}

impl<M: Model> Summarised<M> {
    /// As [`Fit::save`].
    ///
    /// # Errors
    ///
    /// As there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save::save(&self.fitted, path.as_ref())
    }

    /// As [`Fit::load`].
    ///
    /// # Errors
    ///
    /// As there.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load::load(M::__spec(), path.as_ref(), load::Wanted::WhatThereIs).map(Self::new)
    }

    /// As [`Fit::merge`].
    ///
    /// # Errors
    ///
    /// As there.
    pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        with_paths(paths, |paths| load::merge(M::__spec(), paths, load::Wanted::WhatThereIs))
            .map(Self::new)
    }
}
