//! A predictive check of a censored column, by the estimate of Kaplan and Meier (1958).

use super::drawing::*;
use super::predictive::Check;
use crate::{Error, Result};

const STEPS: usize = 150;

/// `bounds` has the ends of each cell that is censored.
pub fn panel(check: Check, bounds: &[Option<[f64; 2]>]) -> Result<Panel> {
    let is_open = |side: usize| bounds.iter().flatten().all(|ends| ends[side].is_infinite());
    // Censoring from the left is censoring of the negative from the right.
    let (sign, known_end, title) = match () {
        () if is_open(1) => (1.0, 0, "Share above"),
        () if is_open(0) => (-1.0, 1, "Share below"),
        () => {
            return Err(Error::Inapplicable(format!(
                "`{}` is censored from both sides, so its observed cells give no curve to set \
                 beside the replicates",
                check.axis.title
            )));
        }
    };
    let cell = |(&value, ends): (&f64, &Option<[f64; 2]>)| {
        (sign * ends.map_or(value, |ends| ends[known_end]), ends.is_some())
    };
    let data = Vec::from_iter(
        check.data.iter().map(|set| Vec::from_iter(set.iter().zip(bounds).map(cell))),
    );
    let times = || data.iter().flatten().map(|cell| cell.0);
    let range = [times().fold(f64::NAN, f64::min), times().fold(f64::NAN, f64::max)];
    let curve =
        |cells| Vec::from_iter(surviving(cells, range).map(|[time, share]| [sign * time, share]));
    let replicates =
        check.replicates.iter().map(|set| set.iter().map(|value| (sign * value, false)).collect());
    let marks = check.overlaid(data.into_iter().map(curve).collect(), replicates.map(curve));
    Ok(Panel::new(check.axis, Axis::numbers(title).reaching(&[0.0]), marks))
}

/// The share that lies beyond each of some even steps, from each time and whether it is censored.
fn surviving(mut cells: Vec<(f64, bool)>, [first, last]: [f64; 2]) -> impl Iterator<Item = Point> {
    cells.retain(|cell| !cell.0.is_nan());
    // One that is censored at the time of an event was still at risk of it.
    cells.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let (mut passed, mut share) = (0, 1.0);
    (0..=STEPS).map(move |step| {
        let time = last - (last - first) * (STEPS - step) as f64 / STEPS as f64;
        while let Some(&(_, is_censored)) = cells.get(passed).filter(|cell| cell.0 <= time) {
            share *= if is_censored { 1.0 } else { 1.0 - 1.0 / (cells.len() - passed) as f64 };
            passed += 1;
        }
        [time, share]
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn censored_cells_leave_the_risk_set_after_the_events_at_their_time() {
        let cells = vec![(100.0, false), (50.0, true), (50.0, false), (10.0, false), (120.0, true)];
        let curve = Vec::from_iter(super::surviving(cells, [0.0, 150.0]));
        for (time, share) in [(9, 1.0), (10, 0.8), (50, 0.6), (99, 0.6), (100, 0.3), (150, 0.3)] {
            assert!((curve[time][1] - share).abs() < 1e-12, "{:?}", curve[time]);
        }
    }
}
