//! One panel with its axes, and the room that their words need.

use svg::Node;
use svg::node::element::Element;

use super::lettering::{LEADING, NORMAL, SMALL, Setting, width, wrapped};
use super::paint::{Frame, MAX_SYMBOLS, element, painted, ruled};
use super::scale::{Scale, Ticked};
use super::{Mark, Panel, Point, Shape, Ticks};

const TICK: f64 = 2.5;
/// From the axis to the labels.
const CLEARANCE: f64 = TICK + 2.0;
const TITLE: f64 = NORMAL * LEADING;
const MAX_TITLE_LINES: usize = 3;
/// The share of a panel's column that a label may take.
const MAX_LABEL_SHARE: f64 = 0.48;
/// The height of a labelled row, where there are few and where there are many.
const ROW: [f64; 2] = [15.0, 7.8];
const AXIS_COLOUR: &str = "#404040";
const GRID_COLOUR: &str = "#ededed";

pub struct Framed<'a> {
    panel: &'a Panel,
    scales: [Scale<'a>; 2],
    ticked: [Ticked; 2],
    titles: [Vec<String>; 2],
    heading: String,
    size: [f64; 2],
    label_room: f64,
}

impl<'a> Framed<'a> {
    pub fn new(panel: &'a Panel, column_width: f64) -> Self {
        Self {
            panel,
            scales: [0, 1].map(|side| Scale::new(panel, side)),
            ticked: Default::default(),
            titles: Default::default(),
            heading: panel.heading.clone(),
            size: [0.0; 2],
            label_room: MAX_LABEL_SHARE * column_width,
        }
    }

    /// A panel that lists labels is as high as they need. Any other is `usual`.
    pub fn natural_height(&self, usual: f64) -> f64 {
        match self.panel.axes[1].labels().filter(|_| self.panel.is_list) {
            Some(labels) => {
                let rows = labels.len() as f64;
                (rows + 0.2) * (ROW[0] - rows / 5.0).max(ROW[1])
            }
            None => usual,
        }
    }

    pub fn tick(&mut self, side: usize, length: f64) {
        (self.size[side], self.ticked[side]) = (length, self.scales[side].ticked(length));
        if side == 1 && self.panel.axes[1].title.is_empty() && !self.panel.heading.is_empty() {
            // The heading names the variable, so any factor goes with that.
            let factor = std::mem::take(&mut self.ticked[1].title);
            self.heading = format!("{} {factor}", self.panel.heading).trim_end().into();
        }
        let mut lines = wrapped(&self.ticked[side].title, NORMAL, self.title_room(side));
        if lines.len() > MAX_TITLE_LINES {
            let rest = lines.split_off(MAX_TITLE_LINES - 1).join(" ");
            lines.push(rest);
        }
        self.titles[side] = lines;
    }

    fn title_room(&self, side: usize) -> f64 {
        self.size[side] + NORMAL
    }

    /// How far the labels reach out from an axis.
    fn depth(&self, side: usize) -> f64 {
        let Ticked { ticks, are_turned, .. } = &self.ticked[side];
        let widest = ticks.iter().map(|(_, label)| width(label, SMALL)).fold(0.0, f64::max);
        match () {
            () if widest == 0.0 => TICK,
            () if side == 0 && !are_turned => CLEARANCE + SMALL + 1.0,
            () => CLEARANCE + widest.min(self.label_room) + 1.0,
        }
    }

    /// Left and right, or above and below.
    pub fn margins(&self, side: usize) -> [f64; 2] {
        let words = self.depth(1 - side) + self.titles[1 - side].len() as f64 * TITLE;
        if side == 1 {
            return [if self.panel.heading.is_empty() { TICK } else { TITLE + 1.0 }, words];
        }
        let level = self.ticked[0].ticks.iter().filter(|_| !self.ticked[0].are_turned);
        level.fold([words, TICK], |[left, right], (value, label)| {
            let (x, half) =
                (self.scales[0].share(*value) * self.size[0], width(label, SMALL) / 2.0);
            [left.max(half - x), right.max(x + half - self.size[0])]
        })
    }

    /// What a reader has to be told of how it is drawn.
    pub fn remarks(&self) -> impl Iterator<Item = &'static str> {
        let is_crowded =
            |mark: &Mark| matches!(&mark.shape, Shape::Symbols(_, all) if all.len() > MAX_SYMBOLS);
        let loses = |side: usize| {
            let mut points = self.panel.marks.iter().flat_map(|mark| mark.shape.points());
            points.any(|point| !self.scales[side].can_show(point[side]))
        };
        let remarks = [
            (self.panel.marks.iter().any(is_crowded), "Darker dots hold more points."),
            (loses(0) || loses(1), "Values that an axis cannot show are left out."),
        ];
        remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark))
    }

    /// The margin is that of its column, along which the titles line up.
    pub fn drawn(&self, frame: Frame, left_margin: f64) -> Element {
        let (mut group, panel) = (element("g", &[("class", &"panel")]), self.panel);
        let grid = [0, 1].into_iter().filter(|&side| self.has_grid(side)).flat_map(|side| {
            self.places(side, frame).map(move |([x, y], _)| {
                [[x, y], if side == 0 { [x, y - frame.size[1]] } else { [x + frame.size[0], y] }]
            })
        });
        group.append(ruled(grid, GRID_COLOUR));
        let share = |side: usize, value| {
            self.scales[side].can_show(value).then(|| self.scales[side].share(value))
        };
        panel.marks.iter().for_each(|mark| group.append(painted(mark, frame, share)));
        for side in 0..2 {
            self.draw_axis(side, frame, &mut group);
            self.draw_title(side, frame, left_margin, &mut group);
        }
        if !panel.heading.is_empty() {
            let place = [frame.corner[0], frame.corner[1] - TITLE / 2.0 - 1.0];
            group.append(Setting::new(NORMAL, "start").set(&self.heading, place, frame.size[0]));
        }
        group
    }

    fn has_grid(&self, side: usize) -> bool {
        let is_boxes = |mark: &Mark| matches!(mark.shape, Shape::Boxes(_));
        self.panel.axes[side].labels().is_none() || !self.panel.marks.iter().any(is_boxes)
    }

    /// Where each tick meets its axis.
    fn places(&self, side: usize, frame: Frame) -> impl Iterator<Item = (Point, &str)> {
        self.ticked[side].ticks.iter().map(move |(value, label)| {
            let share = self.scales[side].share(*value);
            (frame.at(if side == 0 { [share, 0.0] } else { [0.0, share] }), &**label)
        })
    }

    fn draw_axis(&self, side: usize, frame: Frame, group: &mut Element) {
        if side == 1 && self.panel.axes[1].ticks == Ticks::None {
            return;
        }
        let out = |[x, y]: Point, by: f64| if side == 0 { [x, y + by] } else { [x - by, y] };
        let line = [frame.at([0.0, 0.0]), frame.at([(1 - side) as f64, side as f64])];
        let ticks = self.places(side, frame).map(|(place, _)| [place, out(place, TICK)]);
        group.append(ruled(ticks.chain([line]), AXIS_COLOUR));
        let (setting, distance) = match side {
            1 => (Setting::new(SMALL, "end"), CLEARANCE),
            _ if self.ticked[0].are_turned => (Setting::new(SMALL, "end").turned(), CLEARANCE),
            _ => (Setting::new(SMALL, "middle"), CLEARANCE + SMALL / 2.0),
        };
        let room = if setting.anchor == "end" { self.label_room } else { f64::INFINITY };
        for (place, label) in self.places(side, frame).filter(|(_, label)| !label.is_empty()) {
            group.append(setting.set(label, out(place, distance), room));
        }
    }

    fn draw_title(&self, side: usize, frame: Frame, left_margin: f64, group: &mut Element) {
        let (lines, setting) = (&self.titles[side], Setting::new(NORMAL, "middle"));
        for (at, line) in lines.iter().enumerate() {
            let (down, room) = ((at as f64 + 0.5) * TITLE, self.title_room(side));
            group.append(if side == 0 {
                let [x, y] = frame.at([0.5, 0.0]);
                setting.set(line, [x, y + self.depth(0) + down], room)
            } else {
                let [x, y] = frame.at([0.0, 0.5]);
                setting.turned().set(line, [x - left_margin + down - 1.0, y], room)
            });
        }
    }
}
