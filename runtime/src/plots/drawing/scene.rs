//! What a plot shows, in the units of the data.

pub type Point = [f64; 2];
pub type Colour = &'static str;

// Okabe and Ito's colours (2008), which stay apart under each kind of colour blindness.
pub const BLUE: Colour = "#0072b2";
pub const VERMILION: Colour = "#d55e00";
pub const SKY: Colour = "#56b4e9";
pub const SERIES: [Colour; 7] = [BLUE, "#e69f00", "#009e73", "#cc79a7", VERMILION, SKY, INK];
pub const INK: Colour = "#1a1a1a";
pub const PALE: Colour = "#b8d8ea";
pub const GREY: Colour = "#707070";
pub const SILVER: Colour = "#dcdcdc";

/// In millimetres.
pub const COLUMN: f64 = 85.0;
pub const PAGE: f64 = 175.0;

#[derive(Clone)]
pub struct Scene {
    /// What it shows, for readers who cannot see it.
    pub description: String,
    pub title: String,
    /// Sentences under it, which say what was left out.
    pub notes: Vec<String>,
    /// Row by row.
    pub panels: Vec<Option<Panel>>,
    pub columns: usize,
    /// In millimetres. The height follows from the panels unless it is given.
    pub width: f64,
    pub height: Option<f64>,
    /// The height of a panel as a multiple of its width, unless it is a list.
    pub aspect: f64,
}

#[derive(Clone, Default)]
pub struct Panel {
    pub heading: String,
    pub axes: [Axis; 2],
    pub marks: Vec<Mark>,
    /// Whether labels run down its side, and set its height.
    pub is_list: bool,
}

#[derive(Clone, Default)]
pub struct Axis {
    pub title: String,
    pub ticks: Ticks,
    /// Values that it must reach, whatever the marks.
    pub reaches: Vec<f64>,
    /// Whether it leaves its words to a neighbour with the same range.
    pub is_bare: bool,
    pub is_logarithmic: bool,
}

#[derive(Clone, Default, PartialEq)]
pub enum Ticks {
    #[default]
    Numbers,
    Whole,
    /// At 0, 1, 2 and so on.
    Labels(Vec<String>),
    None,
}

#[derive(Clone)]
pub struct Mark {
    pub shape: Shape,
    pub colour: Colour,
    /// A line's width, or a symbol's radius.
    pub size: f64,
    pub opacity: f64,
    pub dashes: &'static str,
    /// Its words in the legend, which several marks may share.
    pub key: String,
}

#[derive(Clone)]
pub enum Shape {
    Line(Vec<Point>),
    Area(Vec<Point>),
    Segments(Vec<[Point; 2]>),
    /// By opposite corners.
    Boxes(Vec<[Point; 2]>),
    Symbols(Symbol, Vec<Point>),
    /// Right across the panel, at a value on this axis.
    Rule(usize, f64),
    /// Beside some points, where there is room. The first are the most wanted.
    Names(Vec<Point>, Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symbol {
    Filled,
    Open,
    Triangle,
}

/// The radius and opacity that suit this many symbols.
pub fn crowding(symbols: usize) -> (f64, f64) {
    if symbols > 150 { (1.3, 0.6) } else { (2.0, 1.0) }
}

impl Scene {
    /// Panels in as many columns as suit their number, but no more than `most_columns`.
    pub fn new(description: String, panels: Vec<Panel>, most_columns: usize) -> Self {
        let columns = most_columns.min(if panels.len() > 2 { 2 } else { 1 });
        Self {
            description,
            title: String::new(),
            notes: Vec::new(),
            aspect: if panels.len() > 1 && columns == 1 { 0.3 } else { 0.68 },
            panels: panels.into_iter().map(Some).collect(),
            columns,
            width: COLUMN,
            height: None,
        }
    }

    /// Leaves the title of an axis to the panels at the bottom, or to those on the left.
    pub fn sharing_axis(mut self, side: usize) -> Self {
        let (count, columns) = (self.panels.len(), self.columns);
        for (at, panel) in self.panels.iter_mut().flatten().enumerate() {
            if [at + columns < count, at % columns > 0][side] {
                panel.axes[side].title.clear();
            }
        }
        self
    }

    pub fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

impl Panel {
    pub fn new(x: Axis, y: Axis, marks: impl IntoIterator<Item = Mark>) -> Self {
        let marks = marks.into_iter().filter(|mark| !mark.shape.is_empty()).collect();
        Self { axes: [x, y], marks, ..Self::default() }
    }

    /// With a row for each label, from the top.
    pub fn list(x: Axis, labels: Vec<String>, marks: impl IntoIterator<Item = Mark>) -> Self {
        Self { is_list: true, ..Self::new(x, Axis::new("", Ticks::Labels(labels)), marks) }
    }

    pub fn headed(self, heading: &str) -> Self {
        Self { heading: heading.into(), ..self }
    }

    /// With its axes exchanged, so that labels can be read level.
    pub fn transposed(mut self) -> Self {
        self.is_list = self.axes[0].labels().is_some();
        self.axes.reverse();
        for mark in &mut self.marks {
            mark.shape.points_mut().iter_mut().for_each(|point| point.reverse());
            if let Shape::Rule(axis, _) = &mut mark.shape {
                *axis = 1 - *axis;
            }
        }
        self
    }

    /// Every value that an axis has to hold.
    pub fn values(&self, axis: usize) -> impl Iterator<Item = f64> {
        let own = self.marks.iter().flat_map(move |mark| {
            let rule = match mark.shape {
                Shape::Rule(own, value) if own == axis => Some(value),
                _ => None,
            };
            mark.shape.points().iter().map(move |point| point[axis]).chain(rule)
        });
        own.chain(self.axes[axis].reaches.iter().copied())
    }
}

impl Axis {
    pub fn new(title: &str, ticks: Ticks) -> Self {
        Self { title: title.into(), ticks, ..Self::default() }
    }

    pub fn numbers(title: &str) -> Self {
        Self::new(title, Ticks::Numbers)
    }

    pub fn reaching(self, values: &[f64]) -> Self {
        Self { reaches: values.into(), ..self }
    }

    pub fn labels(&self) -> Option<&[String]> {
        if let Ticks::Labels(labels) = &self.ticks { Some(labels) } else { None }
    }
}

impl Shape {
    pub fn points(&self) -> &[Point] {
        match self {
            Self::Line(all) | Self::Area(all) | Self::Symbols(_, all) | Self::Names(all, _) => all,
            Self::Segments(all) | Self::Boxes(all) => all.as_flattened(),
            Self::Rule(..) => &[],
        }
    }

    pub fn points_mut(&mut self) -> &mut [Point] {
        match self {
            Self::Line(all) | Self::Area(all) | Self::Symbols(_, all) | Self::Names(all, _) => all,
            Self::Segments(all) | Self::Boxes(all) => all.as_flattened_mut(),
            Self::Rule(..) => &mut [],
        }
    }

    fn is_empty(&self) -> bool {
        self.points().is_empty() && !matches!(self, Self::Rule(..))
    }
}

impl Mark {
    pub fn new(shape: Shape, colour: Colour, size: f64) -> Self {
        Self { shape, colour, size, opacity: 1.0, dashes: "", key: String::new() }
    }

    pub fn line(points: impl IntoIterator<Item = Point>, colour: Colour, width: f64) -> Self {
        Self::new(Shape::Line(points.into_iter().collect()), colour, width)
    }

    /// The area between a low and a high value at each of some places.
    pub fn band(places: impl IntoIterator<Item = (f64, (f64, f64))>, colour: Colour) -> Self {
        let (mut low, high): (Vec<_>, Vec<_>) =
            places.into_iter().map(|(x, (low, high))| ([x, low], [x, high])).unzip();
        low.extend(high.into_iter().rev());
        Self::new(Shape::Area(low), colour, 0.0)
    }

    pub fn segments(all: impl IntoIterator<Item = [Point; 2]>, colour: Colour, width: f64) -> Self {
        Self::new(Shape::Segments(all.into_iter().collect()), colour, width)
    }

    pub fn boxes(all: impl IntoIterator<Item = [Point; 2]>, colour: Colour) -> Self {
        Self::new(Shape::Boxes(all.into_iter().collect()), colour, 0.0)
    }

    /// Bars of this width, from 0 up to each point.
    pub fn bars(tops: impl IntoIterator<Item = Point>, width: f64, colour: Colour) -> Self {
        let bar = |[x, y]: Point| [[x - width / 2.0, 0.0], [x + width / 2.0, y]];
        Self::boxes(tops.into_iter().map(bar), colour)
    }

    pub fn symbols(
        symbol: Symbol,
        points: impl IntoIterator<Item = Point>,
        colour: Colour,
        radius: f64,
    ) -> Self {
        Self::new(Shape::Symbols(symbol, points.into_iter().collect()), colour, radius)
    }

    /// A dashed line at a value on an axis.
    pub fn rule(axis: usize, value: f64, colour: Colour) -> Self {
        Self { dashes: "3 2", ..Self::new(Shape::Rule(axis, value), colour, 0.6) }
    }

    pub fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    pub fn keyed(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }
}
