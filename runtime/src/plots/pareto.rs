//! How far each row's leave-one-out estimate can be trusted.

use super::Plot;
use super::drawing::*;
use crate::{Error, Loo, LooRow, Result};

const MAX_NAMED: usize = 8;

impl Loo {
    /// Each row's Pareto k, with the highest of those over the threshold named.
    ///
    /// # Errors
    ///
    /// If this is from WAIC or K-fold, which have no Pareto k.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let loo = heights.sample(&Nuts::default().seed(1))?.loo(Heights::height)?;
    /// assert!(loo.plot()?.to_svg().contains("Pareto k"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot(&self) -> Result<Plot> {
        let (threshold, mut rows) = (self.threshold(), Vec::from_iter(self.rows()));
        rows.retain(|row| !row.pareto_k.is_nan());
        if rows.is_empty() {
            let problem =
                format!("no cell of `{}` has a Pareto k, which only `loo` gives", self.name());
            return Err(Error::Inapplicable(problem));
        }
        let finite = rows.iter().map(|row| row.pareto_k).filter(|k| k.is_finite());
        let (least, most) =
            finite.fold((0.0, threshold), |(low, high), k| (k.min(low), k.max(high)));
        let ceiling = most + (most - least) / 10.0;
        let point = |row: &LooRow| [row.element as f64, row.pareto_k.clamp(least, ceiling)];
        let those = |test: &dyn Fn(&LooRow) -> bool| {
            Vec::from_iter(rows.iter().filter(|row| test(row)).map(|row| point(row)))
        };
        let is_high = |row: &LooRow| row.pareto_k > threshold;
        let mut worst = Vec::from_iter(rows.iter().filter(|row| is_high(row)));
        worst.sort_by(|a, b| b.pareto_k.total_cmp(&a.pareto_k));
        let name = |row: &&&LooRow| (point(row), row.label.as_ref().unwrap_or(&row.name).clone());
        let (places, names) = worst.iter().take(MAX_NAMED).map(name).unzip();
        let (radius, opacity) = crowding(rows.len());
        let marks = [
            Mark::rule(1, threshold, GREY).keyed(format!("threshold, {threshold:.2}")),
            Mark::symbols(Symbol::Filled, those(&|row| !is_high(row)), BLUE, radius).faded(opacity),
            Mark::symbols(
                Symbol::Triangle,
                those(&|row| is_high(row) && !row.is_refitted),
                VERMILION,
                2.0,
            )
            .keyed("unreliable"),
            Mark::symbols(Symbol::Open, those(&|row| is_high(row) && row.is_refitted), INK, 2.0)
                .keyed("refitted"),
            Mark::new(Shape::Names(places, names), INK, 3.0),
        ];
        let place = Axis::new(&format!("Cell of {}", self.name()), Ticks::Whole);
        let panel = Panel::new(place, Axis::numbers("Pareto k"), marks);
        let infinite = worst.iter().any(|row| row.pareto_k.is_infinite());
        let note = infinite.then(|| "An infinite k is drawn at the top.".into());
        Ok(Plot(Scene::new(format!("Pareto k of {}", self.name()), vec![panel], 1).noting(note)))
    }
}
