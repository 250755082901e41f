//! Reasons to doubt a summary, in words.

use super::SummaryRow;
use crate::fit::{Posterior, caveats, divergences_in_words, listed, normal_scores};
use crate::math::dot;

/// Vehtari et al. (2021) ask for this ESS, and for an R-hat under 1.01.
const MIN_ESS: f64 = 400.0;
/// The limit that Stan's and ArviZ's users know.
const MIN_EBFMI: f64 = 0.3;

pub fn in_words(posterior: &Posterior, rows: &[SummaryRow]) -> Vec<String> {
    let mut trouble = Vec::from_iter(caveats(posterior).chain(divergences_in_words(posterior)));

    // Among thousands of unknowns, the largest R-hat passes 1.01 by chance.
    let max_rhat = 1.0 + 0.005 * (rows.len() as f64).log10().max(2.0);
    if let Some(names) =
        worst_first(rows, |row| row.rhat - max_rhat, |row| format!("{:.3}", row.rhat))
    {
        trouble.push(format!(
            "R-hat is high for {names}: the chains do not agree yet. Take more `draws`."
        ));
    }
    let ess = |row: &SummaryRow| row.ess_bulk.min(row.ess_tail);
    let under = |least| worst_first(rows, |row| least - ess(row), |row| format!("{:.0}", ess(row)));
    let (settings, diagnostics) = (&posterior.run().settings, posterior.diagnostics());
    if let Some(wanted) = settings.until_ess
        && let Some(names) = under(wanted as f64)
    {
        trouble.push(format!(
            "Sampling stopped at `max_draws` with ESS still under {wanted} for {names}."
        ));
    } else if let Some(names) = under(MIN_ESS) {
        trouble.push(format!(
            "ESS is under {MIN_ESS} for {names}, so means and intervals are rough. Take more `draws`."
        ));
    }
    // The data may well settle a discrete unknown.
    let sampled = posterior.sampled().map(|(index, _)| &rows[index]);
    let undefined: Vec<_> =
        sampled.filter(|row| row.rhat.is_nan()).map(|row| format!("`{}`", row.name)).collect();
    if !undefined.is_empty() {
        let names = listed(undefined.into_iter());
        trouble.push(format!(
            "ESS and R-hat are undefined for {names}: the draws are too few, or all equal."
        ));
    }
    if let cut_short @ 1.. = diagnostics.depth_limits() {
        trouble.push(format!(
            "{cut_short} of {} trajectories reached the depth limit. That causes no bias, but often \
             means that the data cannot tell some unknowns apart. Raise `max_depth` if ESS is low.",
            posterior.run().len()
        ));
    }
    if let Some(least) = diagnostics.ebfmi().iter().copied().reduce(f64::min)
        && least < MIN_EBFMI
        && let Some(name) = follows_energy(posterior)
    {
        trouble.push(format!(
            "E-BFMI is low ({least:.2}): a chain moves slowly between narrow and wide parts of the \
             posterior, most of all in `{name}`, and may miss its tails. Try a prior with lighter \
             tails on it, and take more `draws`."
        ));
    }
    trouble
}

/// The unknown whose ranks go most closely with the energy's, up or down.
fn follows_energy(posterior: &Posterior) -> Option<&str> {
    let energies =
        Vec::from_iter(posterior.run().transitions().map(|transition| transition.energy));
    let energies = normal_scores(&energies);
    let closeness = |(index, _)| {
        (dot(&normal_scores(posterior.draws_at(index).values()), &energies).abs(), index)
    };
    let (_, index) = posterior.sampled().map(closeness).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(&posterior.names()[index])
}

/// The unknowns with a positive excess, each with its figure.
fn worst_first(
    rows: &[SummaryRow],
    excess: impl Fn(&SummaryRow) -> f64,
    figure: impl Fn(&SummaryRow) -> String,
) -> Option<String> {
    let mut failing: Vec<&SummaryRow> = rows.iter().filter(|row| excess(row) > 0.0).collect();
    failing.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
    (!failing.is_empty())
        .then(|| listed(failing.iter().map(|row| format!("`{}` ({})", row.name, figure(row)))))
}
