//! Reads an SVG as a person would: by the labels on its axes.

use lacuna::Plot;
use roxmltree::{Document, Node};

pub struct Picture {
    pub svg: String,
    pub texts: Vec<String>,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    /// For each axis, where each label is on the page.
    pub ticks: [Vec<(f64, String)>; 2],
    pub marks: Vec<Mark>,
}

/// An element of a panel, with the points of its paths and circles on the page.
pub struct Mark {
    fill: String,
    stroke: String,
    pub points: Vec<[f64; 2]>,
}

pub const BLUE: &str = "#0072b2";
pub const SKY: &str = "#56b4e9";
pub const PALE: &str = "#b8d8ea";
pub const VERMILION: &str = "#d55e00";
pub const SILVER: &str = "#dcdcdc";
pub const INK: &str = "#1a1a1a";
pub const WHITE: &str = "#fff";

fn number(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

pub fn value(label: &str) -> f64 {
    label.replace(',', "").replace('−', "-").parse().expect(label)
}

impl Picture {
    /// It must be well formed, hold nothing but shapes and text, and keep its shapes on the page.
    #[track_caller]
    pub fn new(plot: &Plot) -> Self {
        let svg = plot.to_svg();
        let document = Document::parse(&svg).unwrap();
        let elements = || document.descendants().filter(Node::is_element);
        let known = ["svg", "title", "rect", "g", "path", "circle", "text"];
        assert!(elements().all(|node| known.contains(&node.tag_name().name())), "{svg}");
        let page = elements().find(|node| node.has_tag_name("rect")).unwrap();
        let [width, height] = ["width", "height"].map(|side| number(page, side));
        for [x, y] in points(document.root()) {
            assert!((0.0..=width).contains(&x) && (0.0..=height).contains(&y), "{x}, {y}: {svg}");
        }
        let texts = elements().filter(|node| node.has_tag_name("text"));
        let texts = texts.filter_map(|node| node.text().map(String::from)).collect();
        let panels = elements().filter(|node| node.attribute("class") == Some("panel"));
        let panels = panels.map(Panel::new).collect();
        Self { svg: svg.clone(), texts, panels }
    }

    pub fn says(&self, words: &str) -> bool {
        self.texts.join(" ").contains(words)
    }
}

fn points(node: Node) -> Vec<[f64; 2]> {
    let own = |node: Node| match node.attribute("d") {
        Some(path) => {
            let path = path.replace("h.01", "");
            let numbers = path.split(['M', ' ']).filter(|text| !text.is_empty());
            Vec::from_iter(numbers.map(|text| text.parse().unwrap())).as_chunks().0.to_vec()
        }
        None if node.has_tag_name("circle") => vec![[number(node, "cx"), number(node, "cy")]],
        None => Vec::new(),
    };
    node.descendants().flat_map(own).collect()
}

impl Panel {
    fn new(node: Node) -> Self {
        let labels = |anchor, place, drop: f64| {
            // Labels of points lie deeper than those of ticks, which a tooltip may wrap.
            let tooltips =
                node.children().filter(|own| own.children().any(|own| own.has_tag_name("title")));
            let small = node
                .children()
                .chain(tooltips.flat_map(|own| own.children()))
                .filter(|own| own.attribute("font-size") == Some("7"));
            let level = small.filter(|own| own.has_attribute("x"));
            let own = level.filter(|own| own.attribute("text-anchor") == Some(anchor));
            own.map(|own| (number(own, place) - drop, own.text().unwrap().into())).collect()
        };
        let mark = |own: Node| {
            let [fill, stroke] =
                ["fill", "stroke"].map(|name| own.attribute(name).unwrap_or("").into());
            Mark { fill, stroke, points: points(own) }
        };
        let ticks = [labels("middle", "x", 0.0), labels("end", "y", 2.45)];
        Self { ticks, marks: node.children().map(mark).collect() }
    }

    /// The value at a place along an axis of numbers.
    pub fn read(&self, side: usize, place: f64) -> f64 {
        let [(from, first), .., (to, last)] = &self.ticks[side][..] else {
            panic!("too few ticks")
        };
        value(first) + (value(last) - value(first)) * (place - from) / (to - from)
    }

    pub fn values(&self, mark: &Mark) -> Vec<[f64; 2]> {
        mark.points.iter().map(|point| [0, 1].map(|side| self.read(side, point[side]))).collect()
    }

    /// The label nearest to a place along an axis.
    pub fn label(&self, side: usize, place: f64) -> &str {
        let distance = |tick: &&(f64, String)| (tick.0 - place).abs();
        &self.ticks[side].iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap().1
    }

    pub fn filled(&self, colour: &str) -> Vec<&Mark> {
        self.marks.iter().filter(|mark| mark.fill == colour).collect()
    }

    pub fn stroked(&self, colour: &str) -> Vec<&Mark> {
        self.marks.iter().filter(|mark| mark.stroke == colour).collect()
    }
}

#[track_caller]
pub fn assert_near(found: &[f64], wanted: &[f64], tolerance: f64) {
    let is_near =
        found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= tolerance);
    assert!(is_near && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}
