//! Running summaries as a table.

use std::fmt;

use crate::analysis::{Cell, Sheet};
use crate::fit::{RunningSummary, Summarised, caveats};

const MAX_ROWS_SHOWN: usize = 20;
/// Far above what chance gives, even as the largest of a million.
const MAX_RHAT: f64 = 1.05;

/// The summary of the unknowns that have draws, and then the first 20 of the others; `{:#}` shows all.
impl<M> fmt::Display for Summarised<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, mut warnings) = (self.running(), Vec::new());
        match self.posterior() {
            Some(posterior) => posterior.summary().fmt(f).and(f.write_str("\n\n"))?,
            None => warnings.extend(
                crate::fit::divergences_in_words(&self.fitted.posterior)
                    .into_iter()
                    .chain(caveats(&self.fitted.posterior)),
            ),
        }
        let cells = |RunningSummary { name, mean, sd, rhat, .. }: &RunningSummary| {
            let [mean, sd] = [mean, sd].map(|&figure| Cell::resolved(figure, *sd));
            vec![Cell::text(name), mean, sd, Cell::fixed(*rhat, 2)]
        };
        let shown = if f.alternate() { all.len() } else { all.len().min(MAX_ROWS_SHOWN) };
        let mut sheet = Sheet::new(&["", "mean", "sd", "R-hat"], all[..shown].iter().map(cells));
        sheet.caption = "Running summaries".into();
        if let more @ 1.. = all.len() - shown {
            sheet.omissions.push((shown - 1, format!("… and {more} more")));
        }
        let high =
            all.iter().filter(|row| row.rhat > MAX_RHAT).map(|row| format!("`{}`", row.name));
        if let high @ [_, ..] = &Vec::from_iter(high)[..] {
            warnings.push(format!(
                "R-hat is high for {}: the chains do not agree yet. Take more `draws`.",
                crate::fit::listed(high.iter().cloned())
            ));
        }
        sheet.fmt(f)?;
        warnings.iter().try_for_each(|warning| write!(f, "\n\nWarning: {warning}"))
    }
}
