//! Marks as SVG elements.

use std::fmt::Display;
use svg::Node;
use svg::node::element::Element;

use super::lettering::{LEADING, SMALL, Setting, width};
use super::{Colour, Mark, Point, Shape, Symbol};

/// More symbols than this are counted into a honeycomb, whose size does not grow with theirs.
pub const MAX_SYMBOLS: usize = 2000;
const CELL: f64 = 2.6;
const SHADES: usize = 8;
const MAX_NAME_WIDTH: f64 = 80.0;

/// A rectangle of the page, by its top left corner.
#[derive(Clone, Copy)]
pub struct Frame {
    pub corner: Point,
    pub size: [f64; 2],
}

impl Frame {
    /// The point at these shares of the width and the height, from the bottom left.
    pub fn at(self, [x, y]: Point) -> Point {
        [self.corner[0] + x * self.size[0], self.corner[1] + (1.0 - y) * self.size[1]]
    }

    fn holds(self, other: Self) -> bool {
        (0..2).all(|side| {
            let offset = other.corner[side] - self.corner[side];
            offset >= 0.0 && offset + other.size[side] <= self.size[side]
        })
    }

    fn meets(self, other: Self) -> bool {
        (0..2).all(|side| {
            let offset = other.corner[side] - self.corner[side];
            -other.size[side] < offset && offset < self.size[side]
        })
    }
}

pub fn element(name: &str, attributes: &[(&str, &dyn Display)]) -> Element {
    let mut element = Element::new(name);
    attributes.iter().for_each(|(name, value)| element.assign(*name, value.to_string()));
    element
}

pub fn rounded(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}

fn outline(points: impl IntoIterator<Item = Point>) -> String {
    let each = points.into_iter().map(|[x, y]| format!("{} {}", rounded(x), rounded(y)));
    let through = Vec::from_iter(each).join(" ");
    if through.is_empty() { through } else { format!("M{through}") }
}

/// `share` takes a value on an axis to a share of the frame, unless the axis cannot show it.
pub fn painted(mark: &Mark, frame: Frame, share: impl Fn(usize, f64) -> Option<f64>) -> Element {
    let place = |&[x, y]: &Point| Some(frame.at([share(0, x)?, share(1, y)?]));
    let pair = |[from, to]: &[Point; 2]| Some([place(from)?, place(to)?]);
    let mut painted = match &mark.shape {
        Shape::Line(all) => stroked(mark, outline(all.iter().filter_map(place))),
        Shape::Segments(all) => stroked(mark, all.iter().filter_map(pair).map(outline).collect()),
        &Shape::Rule(axis, value) => {
            let ends = share(axis, value).map(|at| {
                [0.0, 1.0].map(|end| frame.at(if axis == 0 { [at, end] } else { [end, at] }))
            });
            stroked(mark, ends.map(outline).unwrap_or_default())
        }
        Shape::Area(all) => filled(mark, outline(all.iter().filter_map(place))),
        Shape::Boxes(all) => {
            let corners = |[[a, b], [c, d]]: [Point; 2]| outline([[a, b], [c, b], [c, d], [a, d]]);
            filled(mark, all.iter().filter_map(pair).map(corners).collect())
        }
        Shape::Symbols(_, all) if all.len() > MAX_SYMBOLS => {
            return honeycomb(mark, frame, all.iter().filter_map(place));
        }
        Shape::Symbols(symbol, all) => symbols(mark, *symbol, all.iter().filter_map(place)),
        Shape::Names(points, all) => names(
            mark,
            frame,
            points.iter().zip(all).filter_map(|(at, name)| Some((place(at)?, &**name))),
        ),
    };
    if mark.opacity < 1.0 {
        painted.assign("fill-opacity", mark.opacity);
        painted.assign("stroke-opacity", mark.opacity);
    }
    painted
}

fn stroked(mark: &Mark, path: String) -> Element {
    let mut line = element(
        "path",
        &[("d", &path), ("fill", &"none"), ("stroke", &mark.colour), ("stroke-width", &mark.size)],
    );
    if !mark.dashes.is_empty() {
        line.assign("stroke-dasharray", mark.dashes);
    }
    line
}

/// Thin lines between points of the page.
pub fn ruled(lines: impl Iterator<Item = [Point; 2]>, colour: Colour) -> Element {
    stroked(&Mark::line([], colour, 0.5), lines.map(outline).collect())
}

fn filled(mark: &Mark, path: String) -> Element {
    element("path", &[("d", &path), ("fill", &mark.colour)])
}

fn symbols(mark: &Mark, symbol: Symbol, places: impl Iterator<Item = Point>) -> Element {
    let (mut group, radius) = (element("g", &[("fill", &mark.colour)]), mark.size);
    if symbol == Symbol::Open {
        group =
            element("g", &[("fill", &"#fff"), ("stroke", &mark.colour), ("stroke-width", &0.7)]);
    }
    for [x, y] in places {
        group.append(if symbol == Symbol::Triangle {
            let corners = [[0.0, -1.4], [1.25, 0.8], [-1.25, 0.8]];
            let corners = corners.map(|[right, down]| [x + right * radius, y + down * radius]);
            element("path", &[("d", &outline(corners))])
        } else {
            element("circle", &[("cx", &rounded(x)), ("cy", &rounded(y)), ("r", &radius)])
        });
    }
    group
}

/// A dot for each cell that holds a point, darker by the root of how many it holds.
fn honeycomb(mark: &Mark, frame: Frame, places: impl Iterator<Item = Point>) -> Element {
    let (Frame { corner: [left, top], size }, rise) = (frame, CELL * 0.75f64.sqrt());
    let (across, indent) = ((size[0] / CELL) as usize + 2, |row: usize| (row % 2) as f64 / 2.0);
    let mut counts = vec![0u32; across * ((size[1] / rise) as usize + 2)];
    for [x, y] in places {
        let row = ((y - top) / rise + 0.5) as usize;
        counts[row * across + ((x - left) / CELL - indent(row) + 0.5) as usize] += 1;
    }
    let most = f64::from(counts.iter().copied().max().unwrap_or(1));
    let mut paths = [const { String::new() }; SHADES];
    for (cell, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let shade = (f64::from(count - 1) / most).sqrt() * SHADES as f64;
        let (row, column) = (cell / across, (cell % across) as f64);
        let centre = [left + (column + indent(row)) * CELL, top + row as f64 * rise];
        paths[shade as usize] += &(outline([centre]) + "h.01");
    }
    let mut group = element(
        "g",
        &[("stroke", &mark.colour), ("stroke-width", &CELL), ("stroke-linecap", &"round")],
    );
    for (shade, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
        let opacity = rounded(0.2 + 0.8 * shade as f64 / (SHADES - 1) as f64);
        group.append(element("path", &[("d", path), ("stroke-opacity", &opacity)]));
    }
    group
}

fn names<'a>(mark: &Mark, frame: Frame, all: impl Iterator<Item = (Point, &'a str)>) -> Element {
    let (mut group, mut taken) = (element("g", &[("fill", &mark.colour)]), Vec::new());
    let all = Vec::from_iter(all);
    let reach = mark.size;
    let around = |&([x, y], _): &(Point, _)| Frame {
        corner: [x - reach, y - reach],
        size: [2.0 * reach; 2],
    };
    taken.extend(all.iter().map(around));
    for ([x, y], name) in all {
        let size = [width(name, SMALL).min(MAX_NAME_WIDTH), SMALL * LEADING];
        let sides = [(reach + 1.0, 0.0, "start"), (-reach - 1.0, size[0], "end")];
        for (offset, back, anchor) in sides {
            let own = Frame { corner: [x + offset - back, y - size[1] / 2.0], size };
            if frame.holds(own) && !taken.iter().any(|other| own.meets(*other)) {
                group.append(Setting::new(SMALL, anchor).set(name, [x + offset, y], size[0]));
                taken.push(own);
                break;
            }
        }
    }
    group
}

/// A sample of a mark, for the legend.
pub fn sample(mark: &Mark, frame: Frame) -> Element {
    let shape = match mark.shape {
        Shape::Symbols(symbol, _) => Shape::Symbols(symbol, vec![[0.5, 0.5]]),
        Shape::Area(_) | Shape::Boxes(_) => Shape::Boxes(vec![[[0.0, 0.0], [1.0, 1.0]]]),
        _ => Shape::Line(vec![[0.0, 0.5], [1.0, 0.5]]),
    };
    let size = mark.size.max(if matches!(shape, Shape::Symbols(..)) { 1.6 } else { 0.8 });
    let sample = Mark { dashes: mark.dashes, ..Mark::new(shape, mark.colour, size) };
    let is_area = matches!(sample.shape, Shape::Boxes(_));
    painted(&sample.faded(if is_area { mark.opacity } else { 1.0 }), frame, |_, share| Some(share))
}
