//! Estimates and their intervals, one under another.

use super::choice::{Choice, Variables};
use super::drawing::*;
use super::{INTERVAL, Plot};
use crate::analysis::INTERVAL_MASS;
use crate::density::spec;
use crate::{Draws, Error, Fit, Result, SideBySide};

/// More labelled rows than this would not fit on a page.
const MAX_ROWS: usize = 90;
const MAX_ELEMENTS: usize = 500;

impl<M> Fit<M> {
    /// The mean and the 50% and 89% intervals of each number, one under another. More than 90 are
    /// sorted by their means and lose their names, and of more than 500 500 are picked at random.
    ///
    /// # Errors
    ///
    /// If a variable has no draws, or if they are labels.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.plot_forest(Heights::height)?.to_svg().contains("height[1]"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot_forest(&self, variables: impl Variables<M>) -> Result<Plot> {
        Choice::new(&self.fitted, &variables.wanted())?.forest()
    }
}

impl SideBySide {
    /// A forest plot with a row for each fit.
    ///
    /// ```
    /// let draws = lacuna::Draws::from_chains(&[[0.5, 1.0, 1.2, 2.0]]).unwrap();
    /// let table = lacuna::side_by_side("effect", [("doubled", 2.0 * &draws), ("plain", draws)])?;
    /// assert!(table.plot().to_svg().contains("doubled"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot(&self) -> Plot {
        let names = self.rows().iter().map(|row| row.name.clone()).collect();
        let estimates = Vec::from_iter(self.draws.iter().map(Estimate::new));
        let marks = marks(&estimates, Symbol::Filled, 1.0);
        let panel = Panel::list(Axis::numbers(&self.quantity), names, marks);
        Plot(Scene::new(format!("{} under each fit", self.quantity), vec![panel], 1))
    }
}

impl Choice<'_> {
    pub fn forest(self) -> Result<Plot> {
        let chosen = self.some(MAX_ELEMENTS);
        let quantities = chosen.quantities()?;
        if let Some(text) = quantities.iter().find(|own| own.draws.text_labels().is_some()) {
            return Err(Error::Inapplicable(format!(
                "`{}` is a label, which has no mean or interval; use `plot_density`",
                text.name
            )));
        }
        let (variables, first) = (chosen.fitted.dataset.spec.variables, chosen.elements[0].0);
        let is_one_variable = chosen.elements.iter().all(|own| own.0 == first);
        let are_cells = chosen.elements.iter().all(|own| variables[own.0].column().is_some());
        let symbol = if are_cells { Symbol::Open } else { Symbol::Filled };
        let value = Axis::numbers(if is_one_variable { variables[first].name } else { "" });
        let mut estimates = Vec::from_iter(quantities.iter().map(|own| Estimate::new(&own.draws)));
        let panel = if estimates.len() > MAX_ROWS {
            estimates.sort_by(|a, b| a.mean.total_cmp(&b.mean));
            let order = Axis::new("In order of the means", Ticks::Whole);
            Panel::new(value, order, marks(&estimates, Symbol::Filled, 0.35)).transposed()
        } else {
            let names =
                quantities.into_iter().zip(&chosen.elements).map(|(own, &(id, element))| {
                    is_one_variable.then(|| chosen.index(id, element)).flatten().unwrap_or(own.name)
                });
            let weight = if estimates.len() > MAX_ROWS / 3 { 0.8 } else { 1.0 };
            Panel::list(value, names.collect(), marks(&estimates, symbol, weight))
        };
        let scene = Scene::new(format!("Estimates of {}", chosen.names()), vec![panel], 1);
        Ok(Plot(scene.noting(chosen.note)))
    }

    /// What an element is called beside an axis that names its variable, if its labels say enough.
    fn index(&self, id: spec::VariableId, element: usize) -> Option<String> {
        let dataset = &self.fitted.dataset;
        let spec::Variable { axes, space, .. } = dataset.spec.variables[id];
        let label = |(&axis, index): (&spec::AxisId, usize)| match dataset.spec.axes[axis] {
            spec::Axis::Labels(_) | spec::Axis::Terms(_) => Some(dataset.name(axis, index)),
            _ => dataset.row_name(axis, index).map(String::from),
        };
        let each = axes.iter().zip(dataset.indices(space, axes, element)).map(label);
        each.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()).map(|all| all.join(", "))
    }
}

struct Estimate {
    mean: f64,
    inner: (f64, f64),
    outer: (f64, f64),
}

impl Estimate {
    fn new(draws: &Draws) -> Self {
        let [inner, outer] = [0.5, INTERVAL_MASS].map(|mass| draws.interval(mass));
        Self { mean: draws.mean(), inner, outer }
    }
}

/// With each estimate's place as its second coordinate. `weight` scales lines and symbols.
fn marks(estimates: &[Estimate], symbol: Symbol, weight: f64) -> Vec<Mark> {
    let rows = || estimates.iter().zip((0..).map(f64::from));
    let bars = |ends: fn(&Estimate) -> (f64, f64)| {
        rows().map(move |(own, row)| [[ends(own).0, row], [ends(own).1, row]])
    };
    let low = estimates.iter().map(|own| own.outer.0).fold(f64::NAN, f64::min);
    let high = estimates.iter().map(|own| own.outer.1).fold(f64::NAN, f64::max);
    let is_near_zero = low.max(-high) < (high - low) / 4.0;
    let (means, is_crowded) =
        (rows().map(|(own, row)| [own.mean, row]), estimates.len() > MAX_ROWS);
    let outer = if is_crowded { PALE } else { BLUE };
    let marks = [
        Mark::segments(bars(|own| own.outer), outer, 0.8 * weight.max(0.8)).keyed(INTERVAL),
        Mark::segments(bars(|own| own.inner), BLUE, 2.2 * weight).keyed("50% interval"),
        Mark::symbols(symbol, means, INK, 2.2 * weight).keyed("mean"),
    ];
    is_near_zero.then(|| Mark::rule(0, 0.0, GREY)).into_iter().chain(marks).collect()
}
