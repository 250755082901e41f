//! Places a scene's title, legend, panels and notes on the page.

use svg::Node;
use svg::node::element::Element;

use super::framing::Framed;
use super::lettering::{FONTS, LARGE, LEADING, SMALL, Setting, tooltip, width, wrapped};
use super::paint::{Frame, element, rounded, sample};
use super::{INK, Mark, Scene};

const POINTS_PER_MM: f64 = 72.0 / 25.4;
/// Around the page, and between panels.
const EDGE: f64 = 3.0;
const GUTTER: f64 = 5.0;
/// Words may squeeze a panel no further than this.
const LEAST_PANEL: f64 = 12.0;
const SAMPLE: [f64; 2] = [14.0, 6.0];
const NOTE_COLOUR: &str = "#555555";

/// The SVG, to be shown at `zoom` times its own size.
pub fn document(scene: &Scene, zoom: f64) -> String {
    let mut page = Page { width: scene.width * POINTS_PER_MM, filled: EDGE, parts: Vec::new() };
    let mut grid = Grid::new(scene, page.room());
    page.paragraph(&scene.title, LARGE, ("font-weight", "bold"));
    page.filled += if scene.title.is_empty() { 0.0 } else { 2.0 };
    page.legend(scene);
    let remarks = grid.remarks();
    let notes = Vec::from_iter(scene.notes.iter().map(String::as_str).chain(remarks)).join(" ");
    if let Some(height) = scene.height {
        let below = wrapped(&notes, SMALL, page.room()).len() as f64 * SMALL * LEADING + EDGE;
        grid.fit_height(height * POINTS_PER_MM - page.filled - below);
    }
    page.parts.extend(grid.drawn(page.filled));
    page.filled += grid.height();
    page.paragraph(&notes, SMALL, ("fill", NOTE_COLOUR));

    let size = [page.width, page.filled + EDGE].map(rounded);
    let [width, height] = size.map(|side| format!("{}mm", rounded(zoom * side / POINTS_PER_MM)));
    let mut svg = element(
        "svg",
        &[
            ("xmlns", &"http://www.w3.org/2000/svg"),
            ("role", &"img"),
            ("width", &width),
            ("height", &height),
            ("viewBox", &format!("0 0 {} {}", size[0], size[1])),
            ("font-family", &FONTS),
            ("fill", &INK),
            ("stroke-linejoin", &"round"),
        ],
    );
    svg.append(tooltip(&scene.description));
    svg.append(element("rect", &[("width", &size[0]), ("height", &size[1]), ("fill", &"#fff")]));
    page.parts.into_iter().for_each(|part| svg.append(part));
    format!("{svg}\n")
}

/// It is filled from the top.
struct Page {
    width: f64,
    filled: f64,
    parts: Vec<Element>,
}

impl Page {
    fn room(&self) -> f64 {
        self.width - 2.0 * EDGE
    }

    fn paragraph(&mut self, text: &str, size: f64, (attribute, value): (&str, &str)) {
        // Bold type is wider.
        let room = self.room() * if size == LARGE { 0.92 } else { 1.0 };
        for line in wrapped(text, size, room) {
            let place = [EDGE, self.filled + size * LEADING / 2.0];
            let mut line = Setting::new(size, "start").set(&line, place, room);
            line.assign(attribute, value);
            self.parts.push(line);
            self.filled += size * LEADING;
        }
    }

    fn legend(&mut self, scene: &Scene) {
        let mut keys: Vec<(&str, Vec<&Mark>)> = Vec::new();
        for panel in scene.panels.iter().flatten() {
            let earlier = keys.len();
            for mark in panel.marks.iter().filter(|mark| !mark.key.is_empty()) {
                match keys.iter().position(|(key, _)| *key == mark.key) {
                    Some(at) if at >= earlier => keys[at].1.push(mark),
                    Some(_) => {}
                    None => keys.push((&mark.key, vec![mark])),
                }
            }
        }
        let (line, indent, mut left) = (SMALL * LEADING + 1.0, SAMPLE[0] + 3.0, 0.0);
        for (key, marks) in &keys {
            let words = width(key, SMALL).min(self.room() - indent);
            if left > 0.0 && left + indent + words > self.room() {
                (left, self.filled) = (0.0, self.filled + line);
            }
            let (x, y) = (EDGE + left, self.filled + line / 2.0);
            let frame = Frame { corner: [x, y - SAMPLE[1] / 2.0], size: SAMPLE };
            self.parts.extend(marks.iter().map(|mark| sample(mark, frame)));
            self.parts.push(Setting::new(SMALL, "start").set(key, [x + indent, y], words));
            left += indent + words + GUTTER;
        }
        self.filled += if keys.is_empty() { 0.0 } else { line + 2.5 };
    }
}

/// Panels of one size, lined up in rows and columns.
struct Grid<'a> {
    panels: Vec<Option<Framed<'a>>>,
    columns: usize,
    room: f64,
    size: [f64; 2],
}

impl<'a> Grid<'a> {
    fn new(scene: &'a Scene, room: f64) -> Self {
        let cell = room / scene.columns as f64;
        let panels = scene.panels.iter().map(|panel| Some(Framed::new(panel.as_ref()?, cell)));
        let mut grid =
            Self { panels: panels.collect(), columns: scene.columns, room, size: [cell; 2] };
        // Ticks depend on the panels' size, and the margins on the ticks.
        for _ in 0..2 {
            let natural = |panel: &Framed| panel.natural_height(scene.aspect * grid.size[0]);
            grid.resize(grid.panels.iter().flatten().map(natural).fold(0.0, f64::max));
        }
        grid
    }

    fn rows(&self) -> usize {
        self.panels.len().div_ceil(self.columns)
    }

    fn resize(&mut self, height: f64) {
        self.size[1] = height.max(LEAST_PANEL);
        self.panels.iter_mut().flatten().for_each(|panel| panel.tick(1, self.size[1]));
        for _ in 0..2 {
            let margins = (0..self.columns).flat_map(|column| self.margins(0, column)).sum::<f64>();
            let free = self.room - margins - GUTTER * (self.columns - 1) as f64;
            self.size[0] = (free / self.columns as f64).max(LEAST_PANEL);
            self.panels.iter_mut().flatten().for_each(|panel| panel.tick(0, self.size[0]));
        }
    }

    fn fit_height(&mut self, height: f64) {
        for _ in 0..2 {
            self.resize(self.size[1] + (height - self.height()) / self.rows() as f64);
        }
    }

    /// Left and right of a column, or above and below a row.
    fn margins(&self, side: usize, line: usize) -> [f64; 2] {
        let is_in_line = |at: usize| [at % self.columns, at / self.columns][side] == line;
        let own = self.panels.iter().enumerate().filter(|&(at, _)| is_in_line(at));
        own.filter_map(|(_, panel)| Some(panel.as_ref()?.margins(side)))
            .fold([0.0; 2], |most, own| [most[0].max(own[0]), most[1].max(own[1])])
    }

    /// How far these first few columns or rows reach, with the gutter after each.
    fn extent(&self, side: usize, lines: usize) -> f64 {
        let own = |line| self.margins(side, line).iter().sum::<f64>() + self.size[side] + GUTTER;
        (0..lines).map(own).sum()
    }

    fn height(&self) -> f64 {
        self.extent(1, self.rows()) - GUTTER / 2.0
    }

    fn remarks(&self) -> Vec<&'static str> {
        let mut all = Vec::from_iter(self.panels.iter().flatten().flat_map(Framed::remarks));
        all.sort_unstable();
        all.dedup();
        all
    }

    fn drawn(&self, top: f64) -> Vec<Element> {
        let drawn = |(at, panel): (usize, &Option<Framed>)| {
            let (column, row) = (at % self.columns, at / self.columns);
            let ([left, _], [above, _]) = (self.margins(0, column), self.margins(1, row));
            let corner = [EDGE + self.extent(0, column) + left, top + self.extent(1, row) + above];
            Some(panel.as_ref()?.drawn(Frame { corner, size: self.size }, left))
        };
        self.panels.iter().enumerate().filter_map(drawn).collect()
    }
}
