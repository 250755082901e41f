//! A calibration in words.

use std::fmt;

use super::uniformity::visible_bias;
use super::{Calibration, CalibrationRow, Count, LEVEL, Miscalibration};
use crate::error::p_value;

const MAX_ROWS_SHOWN: usize = 12;
const BINS: usize = 10;
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Shows the unknowns at fault, from the worst. `{:#}` shows every unknown.
impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::from_iter(self.rows.iter().filter(|row| row.fault.is_some()));
        let (faults, unknowns) = (rows.len(), self.rows.len());
        let basis = format!("{} simulations from seed {}", self.simulations, self.seed);
        if faults == 0 {
            let ranks = self.rows.iter().map(|row| row.ranks.len()).max().unwrap_or(0);
            write!(
                f,
                "Calibrated: none of {unknowns} unknown(s) is at fault in {basis} ({}).\n\
                 A bias under {:.2} posterior sds would probably not show.",
                p_value(self.p_value()),
                visible_bias(ranks, LEVEL / unknowns as f64)
            )?;
        } else {
            write!(f, "Not calibrated: {faults} of {unknowns} unknown(s) at fault in {basis}.")?;
        }
        if f.alternate() {
            write_table(f, &Vec::from_iter(&self.rows))?;
        } else if faults > 0 {
            rows.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
            write_table(f, &rows[..faults.min(MAX_ROWS_SHOWN)])?;
            if faults > MAX_ROWS_SHOWN {
                write!(
                    f,
                    "\n… and {} more; print with {{:#}} to see them",
                    faults - MAX_ROWS_SHOWN
                )?;
            }
        }
        let notes = [
            (&self.mishaps.redrawn, "simulation(s) could not be used, and were drawn again"),
            (&self.mishaps.unreliable, "fit(s) were refused, and their draws ranked all the same"),
            (&self.mishaps.unstarted, "fit(s) gave no draws, and are left out"),
        ];
        for (Count { times, first }, what) in notes.into_iter().filter(|note| note.0.times > 0) {
            write!(f, "\n\n{times} {what}. In the first: {first}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Miscalibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::BiasedHigh => "biased high",
            Self::BiasedLow => "biased low",
            Self::TooNarrow => "too narrow",
            Self::TooWide => "too wide",
            Self::Misshapen => "misshapen",
        })
    }
}

fn write_table(f: &mut fmt::Formatter<'_>, rows: &[&CalibrationRow]) -> fmt::Result {
    let longest = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
    write!(f, "\n{:longest$}  {:BINS$}   bias  width", "", "ranks")?;
    for CalibrationRow { name, ranks, bias, width, p_value: p, fault } in rows {
        let (name, bars) = (name.replace(char::is_control, " "), histogram(ranks));
        write!(f, "\n{name:longest$}  {bars}  {bias:+5.2}  {width:5.2}  {}", p_value(*p))?;
        fault.iter().try_for_each(|fault| write!(f, "  {fault}"))?;
    }
    Ok(())
}

/// Uniform ranks reach half way up.
fn histogram(ranks: &[f64]) -> String {
    let mut counts = [0; BINS];
    ranks.iter().for_each(|rank| counts[((rank * BINS as f64) as usize).min(BINS - 1)] += 1);
    let full = counts
        .into_iter()
        .fold(2.0 * ranks.len() as f64 / BINS as f64, |most, count| most.max(count.into()));
    counts.map(|count: u32| BARS[(f64::from(count) / full * 8.0).ceil() as usize]).iter().collect()
}
