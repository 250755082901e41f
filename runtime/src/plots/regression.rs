//! What the model expects along one predictor, with the others held.

use super::drawing::*;
use super::scatter::{Scatter, axis_of, paired};
use super::{INTERVAL, Plot};
use crate::analysis::{INTERVAL_MASS, to_resolution};
use crate::data::{Cells, Element};
use crate::density::spec::{self, VariableId};
use crate::error::{caught, listed};
use crate::findings::{Sweep, Wanted, predict};
use crate::fit::Fitted;
use crate::{Array, Draws, Error, Fit, Grid, Handle, Result, Simulation};

/// A positive predictor that spans more than this factor gets more points at its low end.
const WIDE: f64 = 20.0;
const LEAST_TO_STEADY: usize = 40;
const MAX_HELD_SHOWN: usize = 6;

/// A value of the predictor, and the ends of an interval there.
type Interval = (f64, (f64, f64));

impl<M> Fit<M> {
    /// The expected outcome along a column, with its 89% interval and that of a new observation,
    /// over the points of [`Self::plot_scatter`]. For a `let`, its mean and interval. The other
    /// columns are held as [`Self::grid`] holds them, and a note says where.
    ///
    /// # Errors
    ///
    /// If `x` is not a column that predicts `y`, or if `y` is text or cannot be predicted.
    ///
    /// ```
    /// use lacuna::prelude::*;
    ///
    /// model! {
    ///     struct Crop { tonnes: Vec<f64>, rain: Vec<f64>, sun: Vec<f64> }
    ///     tonnes ~ Normal(b * rain + c * sun, 0.5);
    ///     (b, c) ~ Normal(0, 1);
    /// }
    ///
    /// let crop = Crop { tonnes: vec![1.0, 2.0, 4.0], rain: vec![1.0, 2.0, 4.0], sun: vec![3.0, 1.0, 2.0] };
    /// let fit = crop.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.plot_regression(Crop::rain, Crop::tonnes)?.to_svg().contains("sun = 2"));
    /// let dull = fit.grid(Crop::rain)?.hold(Crop::sun, 0.5);
    /// assert!(fit.plot_regression_over(&dull, Crop::tonnes)?.to_svg().contains("sun = 0.5"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot_regression<A, B>(
        &self,
        x: Handle<M, Array<A>>,
        y: Handle<M, Array<B>>,
    ) -> Result<Plot> {
        let mut sweep = Sweep::new(&self.fitted.dataset, x.id())?;
        if let [low, .., high] = sweep.values[..]
            && axis_of(&self.fitted.dataset, x.id()).ticks == Ticks::Numbers
            && 0.0 < low
            && WIDE * low < high
        {
            sweep
                .values
                .extend((1..24).map(|step| low * (high / low).powf(f64::from(step) / 24.0)));
        }
        caught(|| regression(&self.fitted, &sweep, y.id()))
    }

    /// As [`Self::plot_regression`], which has an example, over a grid of your own.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn plot_regression_over<A>(&self, grid: &Grid<M>, y: Handle<M, Array<A>>) -> Result<Plot> {
        caught(|| regression(&self.fitted, &grid.sweep, y.id()))
    }
}

fn regression(fitted: &Fitted, sweep: &Sweep, y: VariableId) -> Result<Plot> {
    let (dataset, ids) = (&*fitted.dataset, [sweep.along, y]);
    let [x_name, y_name] = ids.map(|id| dataset.spec.variables[id].name);
    let element = dataset.spec.variables[y].column().map(|column| column.element);
    if element == Some(Element::Text) {
        return Err(Error::Inapplicable(format!(
            "`{y_name}` is a label, which has no mean to draw"
        )));
    }
    if !dataset.spec.ancestors(y).contains(&sweep.along) {
        return Err(Error::Inapplicable(format!(
            "the model does not predict `{y_name}` from `{x_name}`; use `plot_scatter`"
        )));
    }
    let along = |wanted| -> Result<Vec<(f64, Draws)>> {
        let part = predict(fitted, y, &|own| sweep.rows(own), &Simulation::default(), wanted)?;
        let place = |[x, y]: [usize; 2]| (part.dataset().cells[sweep.along][x], part.element(y));
        let mut all = Vec::from_iter(paired(part.dataset(), ids)?.into_iter().map(place));
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(all)
    };
    let mut scatter = match element {
        Some(_) => Scatter::new(fitted, ids)?,
        None => Scatter { axes: ids.map(|id| axis_of(dataset, id)), marks: vec![], notes: vec![] },
    };
    let has_noise = matches!(element, Some(Element::Real | Element::Count));
    let new = has_noise.then(|| along(Wanted::Values)).transpose()?.unwrap_or_default();
    // A truncated distribution has no mean in closed form, which leaves the new observations.
    let expected = match along(Wanted::Means) {
        Err(Error::Inapplicable(_)) if has_noise => Vec::new(),
        expected => expected?,
    };
    if element == Some(Element::Flag) {
        as_probability(&mut scatter);
    }

    let is_curve = scatter.axes[0].labels().is_none() && sweep.values.len() > 1;
    let [mut outer, inner] = [&new, &expected].map(|all| {
        Vec::from_iter(all.iter().map(|(x, draws)| (*x, draws.interval(INTERVAL_MASS))))
    });
    if element == Some(Element::Real) && is_curve && expected.len() >= LEAST_TO_STEADY {
        outer = steadied(&outer, &Vec::from_iter(expected.iter().map(|own| own.1.mean())));
    }
    let spread = |all: Vec<Interval>, colour, width| {
        let bar = |(x, (low, high))| [[x, low], [x, high]];
        if is_curve {
            Mark::band(all, colour)
        } else {
            Mark::segments(all.into_iter().map(bar), colour, width)
        }
    };
    let (means, key) =
        (expected.iter().map(|(x, draws)| [*x, draws.mean()]), format!("mean, with {INTERVAL}"));
    let line = match is_curve {
        true => Mark::line(means, VERMILION, 1.4),
        false => Mark::symbols(Symbol::Filled, means, VERMILION, 2.4),
    };
    scatter.marks.insert(0, spread(outer, SILVER, 8.0).faded(0.6).keyed("89% of new observations"));
    scatter.marks.extend([spread(inner, VERMILION, 3.0).faded(0.3).keyed(&key), line.keyed(key)]);
    scatter.notes.splice(..0, held(fitted, sweep, y));
    let mut plot = scatter.plot();
    plot.0.description = format!("Regression of {y_name} on {x_name}");
    Ok(plot)
}

/// Each point has its own simulated noise, which would make the band ragged. Its distance from the
/// mean is therefore averaged with that of two neighbours on each side.
fn steadied(intervals: &[Interval], means: &[f64]) -> Vec<Interval> {
    let one = |at: usize| {
        let reach = at.min(means.len() - 1 - at).min(2);
        let end = |end: fn(&Interval) -> f64| {
            let offsets = (at - reach..=at + reach).map(|near| end(&intervals[near]) - means[near]);
            means[at] + offsets.sum::<f64>() / (2 * reach + 1) as f64
        };
        (intervals[at].0, (end(|own| own.1.0), end(|own| own.1.1)))
    };
    (0..means.len()).map(one).collect()
}

/// Puts the points of a `bool` close to 0 and 1, on an axis of numbers.
fn as_probability(scatter: &mut Scatter) {
    scatter.axes[1] = Axis::numbers(&format!("Pr({})", scatter.axes[1].title));
    for [_, y] in scatter.marks.iter_mut().flat_map(|mark| mark.shape.points_mut()) {
        *y = y.round() + (*y - y.round()) / 8.0;
    }
}

fn held(fitted: &Fitted, sweep: &Sweep, y: VariableId) -> Option<String> {
    let (dataset, mut read) = (&fitted.dataset, fitted.dataset.spec.ancestors(y));
    for censoring in dataset.spec.censorings {
        if let spec::Mark::Flag(flag, _) = censoring.mark {
            read.remove(&flag);
        }
    }
    let words = |(id, value): (VariableId, String)| {
        let name = dataset.spec.variables[id].name;
        match (&dataset.fields[id], value.parse::<f64>()) {
            (Cells::Matrix { .. }, _) => format!("{name} at its means"),
            (Cells::Numbers(_), Ok(number)) if number.fract() != 0.0 && value.len() > 6 => {
                format!("{name} = {}", to_resolution(number, number / 10.0))
            }
            _ => format!("{name} = {value}"),
        }
    };
    let all =
        Vec::from_iter(sweep.held().filter(|(id, _)| *id != y && read.contains(id)).map(words));
    (!all.is_empty()).then(|| format!("With {}.", listed(all.into_iter(), MAX_HELD_SHOWN)))
}
