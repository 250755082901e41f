//! An estimate along the values of one of the model's constants.

use super::Plot;
use super::drawing::*;
use crate::TippingPoint;
use crate::analysis::to_resolution;

impl TippingPoint {
    /// The target's mean and interval at each value of the constant, and where the interval
    /// reaches zero.
    ///
    /// ```
    /// fn save(tipping: &lacuna::TippingPoint) -> lacuna::Result<()> {
    ///     tipping.plot().x_title("Shift of the missing outcomes").write_svg("tipping.svg")
    /// }
    /// ```
    pub fn plot(&self) -> Plot {
        let mut points = Vec::from_iter(self.points());
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        let means = Vec::from_iter(points.iter().map(|own| [own.value, own.mean]));
        let interval = format!("{}% interval", (1e4 * self.level()).round() / 100.0);
        let ends = points.iter().map(|own| [[own.value, own.low], [own.value, own.high]]);
        let mut marks = vec![
            Mark::band(points.iter().map(|own| (own.value, (own.low, own.high))), PALE)
                .keyed(interval),
            Mark::segments(ends, SKY, 0.6),
            Mark { dashes: "", ..Mark::rule(1, 0.0, INK) },
            Mark::line(means.clone(), BLUE, 1.2).keyed("mean"),
            Mark::symbols(Symbol::Filled, means.clone(), BLUE, 1.8).keyed("mean"),
        ];
        if let (Some(tip), [[first, _], .., [last, _]]) = (self.tips_at(), &means[..]) {
            let key = match to_resolution(tip, (last - first) / 2.0).replace('-', "−") {
                _ if tip == self.points()[0].value => "holds zero from the start".into(),
                value => format!("tips at {value}"),
            };
            marks.push(Mark { size: 0.9, ..Mark::rule(0, tip, VERMILION).keyed(key) });
        }
        let panel = Panel::new(Axis::numbers(self.constant()), Axis::numbers(self.target()), marks);
        let description = format!("{} as {} changes", self.target(), self.constant());
        Plot(Scene::new(description, vec![panel], 1))
    }
}
