//! A tipping-point analysis as a table.

use std::fmt;

use super::{Cell, Sheet, to_resolution};
use crate::TippingPoint;
use crate::error::shown;

/// Without the rounding of the arithmetic that made it.
fn tidy(value: f64) -> String {
    shown(format!("{value:.10e}").parse::<f64>().unwrap_or(value) + 0.0)
}

impl TippingPoint {
    pub(crate) fn sheet(&self) -> Sheet {
        let [low, high] =
            [-1.0, 1.0].map(|side| format!("{}%", tidy(50.0 + side * 50.0 * self.level())));
        let rows = self.points().iter().map(|point| {
            let figures = [point.mean, point.sd, point.low, point.high]
                .map(|figure| Cell::resolved(figure, point.sd));
            [Cell::Figure(point.value, tidy(point.value))].into_iter().chain(figures).collect()
        });
        let header = [self.constant(), self.target(), "sd", &low, &high];
        Sheet { notes: vec![self.verdict()], ..Sheet::new(&header, rows) }
    }

    fn verdict(&self) -> String {
        let (constant, points) = (self.constant(), self.points());
        let (first, last) = (points[0].value, points[points.len() - 1].value);
        let course = match self.tips_at() {
            None => {
                format!("does not reach zero from `{constant}` = {} to {}", tidy(first), tidy(last))
            }
            Some(value) if value == first => {
                format!("already holds zero at `{constant}` = {}", tidy(first))
            }
            Some(value) => format!(
                "first reaches zero at `{constant}` = {}",
                to_resolution(value, (last - first).abs() / 2.0)
            ),
        };
        format!(
            "The {}% interval of `{}` {course} (seed {}).",
            tidy(100.0 * self.level()),
            self.target(),
            self.seed()
        )
    }
}

impl fmt::Display for TippingPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheet().fmt(f)
    }
}

impl fmt::Debug for TippingPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
