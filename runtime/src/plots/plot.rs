//! A finished plot, and what its maker may change.

use std::fmt;

use super::drawing::{self, Axis, Mark, Panel, Point, SERIES, Scene, Ticks};

/// In millimetres.
const SIDES: [f64; 2] = [30.0, 2000.0];
const DASHES: [&str; 4] = ["", "5 2", "1.5 1.5", "5 1.5 1.5 1.5"];

/// A picture, which is 85 mm wide unless it has many panels. Its type is 7 to 9 points at any
/// width, and its colours suit colour-blind readers.
///
/// ```
#[doc = crate::doc_model!()]
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("mu.svg");
/// let fit = heights.sample(&Nuts::default().seed(1))?;
/// let plot = fit.plot_density(Heights::mu)?.title("Adults").x_title("Mean height (m)");
/// assert!(plot.to_svg().contains("Mean height (m)"));
/// plot.width(120.0).height(50.0).write_svg(&path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use = "a plot does nothing until it is written or shown"]
pub struct Plot(pub(super) Scene);

impl Plot {
    /// Lines through points of your own, each with its name in the legend. They differ in their
    /// dashes as well as in colour.
    ///
    /// ```
    /// let curve = |k: f64| (0..=20).map(move |x| (f64::from(x), (-k * f64::from(x)).exp()));
    /// let plot = lacuna::Plot::curves([("slow", curve(0.1)), ("fast", curve(0.5))]);
    /// assert!(plot.x_title("days").y_title("share left").to_svg().contains("slow"));
    /// ```
    pub fn curves(
        curves: impl IntoIterator<Item = (impl Into<String>, impl IntoIterator<Item = (f64, f64)>)>,
    ) -> Self {
        let lines = curves.into_iter().enumerate().map(|(at, (name, points))| {
            let line =
                Mark::line(points.into_iter().map(Point::from), SERIES[at % SERIES.len()], 1.3);
            Mark { dashes: DASHES[at % DASHES.len()], ..line.keyed(name) }
        });
        let panel = Panel::new(Axis::default(), Axis::default(), lines);
        Self(Scene::new("Curves".into(), vec![panel], 1))
    }

    /// A title above it. There is none by default, since a paper gives a caption.
    pub fn title(&self, title: &str) -> Self {
        Self(Scene { title: title.into(), ..self.0.clone() })
    }

    /// Other words for each horizontal axis.
    pub fn x_title(&self, title: &str) -> Self {
        self.with_axes(0, |axis| axis.title = title.into())
    }

    /// Other words for each vertical axis.
    pub fn y_title(&self, title: &str) -> Self {
        self.with_axes(1, |axis| axis.title = title.into())
    }

    /// A logarithmic horizontal axis. A note says so if that leaves out any values.
    pub fn log_x(&self) -> Self {
        self.with_axes(0, |axis| axis.is_logarithmic = true)
    }

    /// As [`Self::log_x`], for the vertical axis.
    pub fn log_y(&self) -> Self {
        self.with_axes(1, |axis| axis.is_logarithmic = axis.ticks != Ticks::None)
    }

    /// In millimetres, from 30 to 2,000. The panels stretch, and the type keeps its size.
    pub fn width(&self, millimetres: f64) -> Self {
        Self(Scene { width: within_reason(millimetres), ..self.0.clone() })
    }

    /// As [`Self::width`]. The plot is higher than this if its words leave no room for its panels.
    pub fn height(&self, millimetres: f64) -> Self {
        Self(Scene { height: Some(within_reason(millimetres)), ..self.0.clone() })
    }

    /// The text of its SVG file, which needs no script, style sheet or other file.
    pub fn to_svg(&self) -> String {
        drawing::document(&self.0, 1.0)
    }

    /// Larger, since type that suits paper is small on a screen.
    pub(crate) fn on_screen(&self) -> String {
        drawing::document(&self.0, 1.4)
    }

    pub(crate) fn is_wide(&self) -> bool {
        self.0.width > drawing::COLUMN
    }

    pub(crate) fn description(&self) -> &str {
        &self.0.description
    }

    fn with_axes(&self, side: usize, change: impl Fn(&mut Axis)) -> Self {
        let mut scene = self.0.clone();
        scene.panels.iter_mut().flatten().for_each(|panel| change(&mut panel.axes[side]));
        Self(scene)
    }
}

fn within_reason(side: f64) -> f64 {
    if side.is_nan() { SIDES[0] } else { side.clamp(SIDES[0], SIDES[1]) }
}

impl fmt::Debug for Plot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Plot({})", self.description())
    }
}
