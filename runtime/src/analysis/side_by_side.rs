//! One quantity under several fits.

use std::fmt;

use super::{Cell, Sheet, SummaryRow, table};
use crate::fit::Ranker;
use crate::{Draws, Error, Result};

/// One quantity under several fits; see [`side_by_side`]. It prints as a table.
#[derive(Clone)]
pub struct SideBySide {
    pub(crate) quantity: String,
    pub(crate) draws: Vec<Draws>,
    rows: Vec<SummaryRow>,
}

/// Sets a quantity side by side across fits, such as those under other priors, or to the complete
/// cases and to all rows. The fits may be of different models, and the draws may be a contrast.
///
/// # Errors
///
/// If there are no fits, or if the draws are of labels.
///
/// ```
#[doc = crate::doc_model!()]
/// let nuts = Nuts::default().seed(1);
/// let (complete, all) = (heights.complete_cases()?.sample(&nuts)?, heights.sample(&nuts)?);
/// let table = side_by_side(
///     "mu",
///     [("complete cases", complete.draws(Heights::mu)), ("imputed", all.draws(Heights::mu))],
/// )?;
/// println!("{table}");
/// assert_eq!(table.rows()[1].name, "imputed");
/// # Ok::<(), lacuna::Error>(())
/// ```
pub fn side_by_side(
    quantity: &str,
    fits: impl IntoIterator<Item = (impl Into<String>, Draws)>,
) -> Result<SideBySide> {
    let row = |(name, draws): (_, Draws)| {
        (SummaryRow::new(Into::into(name), None, &draws, &Ranker::new(&draws)), draws)
    };
    let (rows, draws): (Vec<_>, Vec<_>) = fits.into_iter().map(row).unzip();
    if rows.is_empty() {
        return Err(Error::Inapplicable(format!("no fits were given for `{quantity}`")));
    }
    if draws.iter().any(|draws| draws.text_labels().is_some()) {
        return Err(Error::Inapplicable(format!(
            "`{quantity}` is a label, which has no mean; compare its `probabilities` instead"
        )));
    }
    Ok(SideBySide { quantity: quantity.into(), draws, rows })
}

impl SideBySide {
    /// One for each fit, under the name that it was given.
    pub fn rows(&self) -> &[SummaryRow] {
        &self.rows
    }

    pub(crate) fn sheet(&self) -> Sheet {
        let cells = |(row, draws): (&SummaryRow, &Draws)| {
            let positive = Cell::fixed(draws.probability_that(|value| value > 0.0), 3);
            let name = [Cell::text(&row.name)];
            name.into_iter().chain(table::estimates(row)).chain([positive]).collect()
        };
        let header = [&[&*self.quantity][..], &table::ESTIMATES, &["Pr(>0)"]].concat();
        Sheet::new(&header, self.rows.iter().zip(&self.draws).map(cells))
    }
}

impl fmt::Display for SideBySide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheet().fmt(f)
    }
}

impl fmt::Debug for SideBySide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
