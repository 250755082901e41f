//! The posterior of each of some numbers.

use super::choice::{Choice, Quantity, Variables};
use super::drawing::*;
use super::smoothing::Sample;
use super::{INTERVAL, Plot};
use crate::analysis::INTERVAL_MASS;
use crate::{Draws, Error, Fit, Result};

const MAX_PANELS: usize = 12;
const STEPS: usize = 160;
/// Whole numbers over a wider range than this are smoothed.
const MAX_BARS: f64 = 60.0;

impl<M> Fit<M> {
    /// The posterior density of up to 12 numbers, with the mean and the 89% interval. One that is
    /// discrete has a bar for each value.
    ///
    /// # Errors
    ///
    /// If a variable has no draws, or none that is finite.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.plot_density(..)?.to_svg().contains("sigma"));
    /// let ratio = fit.draws(Heights::sigma) / fit.draws(Heights::mu);
    /// assert!(ratio.plot_density("sigma / mu")?.to_svg().contains("sigma / mu"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot_density(&self, variables: impl Variables<M>) -> Result<Plot> {
        Choice::new(&self.fitted, &variables.wanted())?.density()
    }
}

impl Draws {
    /// As [`Fit::plot_density`], which has an example, with this name on the axis.
    ///
    /// # Errors
    ///
    /// If no draw is finite.
    pub fn plot_density(&self, name: &str) -> Result<Plot> {
        densities(name, &[Quantity { name: name.into(), draws: self.clone() }]).map(Plot)
    }
}

impl Choice<'_> {
    pub fn density(self) -> Result<Plot> {
        let chosen = self.first(MAX_PANELS);
        Ok(Plot(densities(&chosen.names(), &chosen.quantities()?)?.noting(chosen.note)))
    }
}

fn densities(names: &str, quantities: &[Quantity]) -> Result<Scene> {
    let (mut panels, mut notes) = (Vec::new(), Vec::new());
    for quantity in quantities {
        let sample = quantity.sample()?;
        let panel = marginal(quantity, &sample);
        let lost = sample.share_outside(sample.bulk());
        let not_finite = quantity.draws.values().len() - sample.values().len();
        if lost >= 0.005 && panel.axes[1].ticks == Ticks::None {
            let (percent, name) = (100.0 * lost, &quantity.name);
            notes.push(format!("{percent:.1}% of the draws of {name} lie beyond its axis."));
        }
        if not_finite > 0 {
            notes.push(format!(
                "{} draws of {} are not finite.",
                counted(not_finite),
                quantity.name
            ));
        }
        panels.push(if panel.axes[0].labels().is_some() { panel.transposed() } else { panel });
    }
    let mut scene = Scene::new(format!("Posterior of {names}"), panels, 2).noting(notes);
    scene.aspect = if scene.columns == 1 { scene.aspect.min(0.5) } else { 0.45 };
    Ok(scene)
}

impl Quantity {
    pub fn sample(&self) -> Result<Sample> {
        Sample::new(self.draws.values().iter().copied()).ok_or_else(|| {
            Error::Inapplicable(format!("`{}` has no finite draws to plot", self.name))
        })
    }
}

pub fn marginal(quantity: &Quantity, sample: &Sample) -> Panel {
    let (x, [least, most]) = (quantity.axis(), sample.range());
    let shares = sample
        .values()
        .chunk_by(|a, b| a == b)
        .map(|equal| [equal[0], equal.len() as f64 / sample.values().len() as f64]);
    let probability = Axis::numbers("Probability").reaching(&[0.0]);
    if x.labels().is_some() || (x.ticks == Ticks::Whole && most - least <= MAX_BARS) {
        let values = quantity.draws.categories().map_or(&[][..], |own| &own.values);
        let x = x.reaching(&[values, &[least - 0.5, most + 0.5]].concat());
        return Panel::new(x, probability, [Mark::bars(shares, 0.8, SKY)]);
    }
    if least == most {
        let spike = Mark::segments([[[least, 0.0], [least, 1.0]]], BLUE, 1.5);
        return Panel::new(x, probability, [spike]);
    }
    let curve = sample.density(sample.bulk(), sample.bandwidth(), STEPS);
    let ((low, high), mean) = (quantity.draws.interval(INTERVAL_MASS), quantity.draws.mean());
    let inside = curve.iter().copied().filter(|&[x, _]| low < x && x < high);
    let inside = on(&curve, low).into_iter().chain(inside).chain(on(&curve, high));
    let marks = [
        Mark::band(inside.map(|[x, height]| (x, (0.0, height))), PALE).keyed(INTERVAL),
        Mark::segments(on(&curve, mean).map(|top| [[mean, 0.0], top]), INK, 0.8).keyed("mean"),
        Mark::line(curve, BLUE, 1.0),
    ];
    Panel::new(x, Axis::new("", Ticks::None).reaching(&[0.0]), marks)
}

/// The point of a curve above a value, if it reaches that far.
fn on(curve: &[Point], x: f64) -> Option<Point> {
    let [from, to] = curve.array_windows().find(|[from, to]| from[0] <= x && x < to[0])?;
    Some([x, from[1] + (to[1] - from[1]) * ((x - from[0]) / (to[0] - from[0]))])
}
