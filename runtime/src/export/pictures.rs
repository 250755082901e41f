//! Plots as files, and in notebooks.

use std::path::Path;

use super::tables::{show_in_notebook, write_text};
use crate::{Plot, Result};

impl Plot {
    /// Writes [`Self::to_svg`]; [`Plot`] has an example.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. Any earlier file at that path is then left as it was.
    pub fn write_svg(&self, path: impl AsRef<Path>) -> Result<()> {
        write_text(path.as_ref(), &self.to_svg())
    }

    /// Shows the plot in an evcxr notebook, which calls this on a cell's last value.
    pub fn evcxr_display(&self) {
        show_in_notebook("image/svg+xml", &self.on_screen());
    }
}
