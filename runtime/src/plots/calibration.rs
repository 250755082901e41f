//! The ranks of simulated truths.

use super::Plot;
use super::drawing::*;
use crate::{Calibration, CalibrationRow};

const MAX_PANELS: usize = 8;
const RANKS_PER_BIN: usize = 15;
/// The chance that a bin of uniform ranks lies beyond each edge of the band is at most this.
const TAIL: f64 = 0.005;

impl Calibration {
    /// A histogram of each unknown's ranks, over the band that holds 99% of the bars of uniform
    /// ones. It shows 8 unknowns at most, with any that are at fault first.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let calibration = heights.calibrate(&Nuts::default().seed(1).chains(1).draws(200), 50)?;
    /// assert!(calibration.plot().to_svg().contains("height[1]"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot(&self) -> Plot {
        let mut rows = Vec::from_iter(self.rows());
        let urgency = |row: &CalibrationRow| row.fault.map_or(1.0, |_| row.p_value);
        rows.sort_by(|a, b| urgency(a).total_cmp(&urgency(b)));
        let note = (rows.len() > MAX_PANELS).then(|| {
            format!("{MAX_PANELS} of {} are shown, any at fault first.", counted(rows.len()))
        });
        let panels = rows.into_iter().take(MAX_PANELS).map(histogram).collect();
        let description = format!("Ranks of the truth in {} simulations", self.simulations());
        Plot(Scene::new(description, panels, 2).sharing_axis(0).sharing_axis(1).noting(note))
    }
}

fn histogram(row: &CalibrationRow) -> Panel {
    let bins = (row.ranks.len() / RANKS_PER_BIN).clamp(4, 20);
    let (mut counts, width) = (vec![0.0; bins], 1.0 / bins as f64);
    row.ranks.iter().for_each(|rank| counts[((rank / width) as usize).min(bins - 1)] += 1.0);
    let tops =
        counts.into_iter().zip(0..).map(|(count, bin)| [(f64::from(bin) + 0.5) * width, count]);
    let usual = usual_counts(row.ranks.len(), width);
    let marks = [
        Mark::band([(0.0, usual), (1.0, usual)], SILVER).keyed("99% of bars, if calibrated"),
        Mark::bars(tops, 0.8 * width, if row.fault.is_some() { VERMILION } else { BLUE })
            .faded(0.65),
        Mark::rule(1, row.ranks.len() as f64 * width, INK).keyed("expected"),
    ];
    let heading = row.fault.map_or(row.name.clone(), |fault| format!("{}: {fault}", row.name));
    let count = Axis::new("Simulations", Ticks::Whole).reaching(&[0.0]);
    Panel::new(Axis::numbers("Rank of the truth"), count, marks).headed(&heading)
}

/// The binomial distribution's quantiles at the two tails.
fn usual_counts(trials: usize, chance: f64) -> (f64, f64) {
    let (mut ln_mass, mut total) = (trials as f64 * (-chance).ln_1p(), 0.0);
    let cumulative = Vec::from_iter((0..trials).map(|count| {
        total += ln_mass.exp();
        ln_mass += ((trials - count) as f64 / (count + 1) as f64 * chance / (1.0 - chance)).ln();
        total
    }));
    [TAIL, 1.0 - TAIL].map(|share| cumulative.partition_point(|&own| own < share) as f64).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_band_has_the_binomial_quantiles_that_scipy_gives() {
        assert_eq!(super::usual_counts(200, 0.1), (10.0, 32.0));
        assert_eq!(super::usual_counts(100_000, 0.05), (4823.0, 5178.0));
    }
}
