//! One variable against another, with what was observed told from what was imputed.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Jitter};

use super::drawing::*;
use super::some_of;
use super::{INTERVAL, Plot};
use crate::analysis::INTERVAL_MASS;
use crate::data::{Cells, Element};
use crate::density::spec::{self, Censoring, VariableId};
use crate::density::{Dataset, Evaluator};
use crate::error::caught;
use crate::fit::Fitted;
use crate::{Array, Draws, Error, Fit, Handle, Result};

/// More intervals than this would hide everything else.
const MAX_IMPUTED: usize = 200;
/// Points at a label are spread this far towards its neighbours.
const JITTER: f64 = 0.2;

impl<M> Fit<M> {
    /// One variable against another, such as two columns. Observed points are filled. Imputed ones
    /// are open, at their mean and with their 89% interval; an imputed label stands at the
    /// likeliest. At most 200 of those are shown, and over 2,000 observed points become a
    /// honeycomb that is darker where it holds more.
    ///
    /// # Errors
    ///
    /// If the two share no rows or other axis.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.plot_scatter(Heights::height, Heights::height)?.to_svg().contains("imputed"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot_scatter<A, B>(
        &self,
        x: Handle<M, Array<A>>,
        y: Handle<M, Array<B>>,
    ) -> Result<Plot> {
        caught(|| Scatter::new(&self.fitted, [x.id(), y.id()])).map(Scatter::plot)
    }
}

pub struct Scatter {
    pub axes: [Axis; 2],
    pub marks: Vec<Mark>,
    pub notes: Vec<String>,
}

/// What is known of a cell. A point is as little known as the lesser known of its two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Observed,
    Censored,
    Unknown,
    Absent,
}

impl Scatter {
    pub fn new(fitted: &Fitted, ids: [VariableId; 2]) -> Result<Self> {
        let dataset = &*fitted.dataset;
        let (pairs, axes) = (paired(dataset, ids)?, ids.map(|id| axis_of(dataset, id)));
        let (cells, mut rng) = (ids.map(|id| cells_of(fitted, id)), Jitter::seed_from_u64(0));
        let (mut observed, mut censored, mut unknown, mut absent) = (vec![], vec![], vec![], 0);
        for &pair in &pairs {
            let [(x, first), (y, second)] = [0, 1].map(|side| cells[side][pair[side]]);
            match first.max(second) {
                State::Observed => observed.push(jittered(&axes, &mut rng, [x, y])),
                State::Censored => censored.push(jittered(&axes, &mut rng, [x, y])),
                State::Unknown => unknown.push(pair),
                State::Absent => absent += 1,
            }
        }

        let shown = some_of(&unknown, MAX_IMPUTED);
        let (mut centres, mut spans) = (vec![[0.0; 2]; shown.len()], Vec::new());
        for side in 0..2 {
            let elements = Vec::from_iter(shown.iter().map(|pair| pair[side]));
            for (at, draws) in fitted.draws_of(ids[side], &elements).iter().enumerate() {
                let (value, state) = cells[side][elements[at]];
                centres[at][side] =
                    if state == State::Unknown { centre(draws, &axes[side]) } else { value };
                if state == State::Unknown && axes[side].labels().is_none() {
                    spans.push((at, side, draws.interval(INTERVAL_MASS)));
                }
            }
        }
        centres.iter_mut().for_each(|centre| *centre = jittered(&axes, &mut rng, *centre));
        let intervals = Vec::from_iter(spans.into_iter().map(|(at, side, interval)| {
            let mut ends = [centres[at]; 2];
            (ends[0][side], ends[1][side]) = interval;
            ends
        }));

        let are_columns = ids.iter().all(|&id| dataset.spec.variables[id].column().is_some());
        let word = if are_columns || !observed.is_empty() { "imputed" } else { "estimated" };
        let key =
            if intervals.is_empty() { word.into() } else { format!("{word}, with {INTERVAL}") };
        let (radius, opacity) = crowding(pairs.len());
        let marks = vec![
            Mark::symbols(Symbol::Filled, observed, BLUE, radius).faded(opacity).keyed("observed"),
            Mark::symbols(Symbol::Triangle, censored, VERMILION, radius)
                .faded(opacity)
                .keyed("censored, at its bound"),
            Mark::segments(intervals, INK, 0.3 * radius).faded(opacity.powi(2)).keyed(&key),
            Mark::symbols(Symbol::Open, centres, INK, radius).keyed(key),
        ];
        let notes = [
            (shown.len() < unknown.len()).then(|| {
                format!("{} of {} {word} points are shown.", shown.len(), counted(unknown.len()))
            }),
            (absent > 0)
                .then(|| format!("{} point(s) lack a cell that is not imputed.", counted(absent))),
        ];
        Ok(Self { axes, marks, notes: notes.into_iter().flatten().collect() })
    }

    pub fn plot(self) -> Plot {
        let Self { axes: [x, y], marks, notes } = self;
        let description = format!("{} against {}", y.title, x.title);
        Plot(Scene::new(description, vec![Panel::new(x, y, marks)], 1).noting(notes))
    }
}

/// For each element, what the data say of it, and its value or bound if they give one.
fn cells_of(fitted: &Fitted, id: VariableId) -> Vec<(f64, State)> {
    let (dataset, variable) = (&*fitted.dataset, &fitted.dataset.spec.variables[id]);
    let known = |value: f64| (value, if value.is_nan() { State::Absent } else { State::Observed });
    if variable.column().is_none() {
        let [values, gaps] = [variable.value, variable.gaps]
            .map(|node| Evaluator::new(dataset, None).all(node, variable.space));
        let cell = |(value, gap)| if gap == 0.0 { known(value) } else { (value, State::Unknown) };
        return values.into_iter().zip(gaps).map(cell).collect();
    }
    let mut cells = Vec::from_iter(dataset.cells[id].iter().copied().map(known));
    for (element, [low, high]) in censored(dataset, id) {
        cells[element] = (if low.is_finite() { low } else { high }, State::Censored);
    }
    fitted.coordinates.of(id).for_each(|(element, _)| cells[element].1 = State::Unknown);
    cells
}

/// Each censored element of a column, with the ends between which it lies.
pub fn censored(dataset: &Dataset, id: VariableId) -> Vec<(usize, [f64; 2])> {
    let own = dataset.spec.censorings.iter().filter(|censoring| censoring.variable == id);
    let with_ends = |censoring: &Censoring| {
        let elements =
            Evaluator::those_where(dataset, censoring.applies, dataset.spec.variables[id].space);
        let [low, high] =
            censoring.ends.map(|end| Evaluator::new(dataset, None).values(end, &elements));
        elements.into_iter().zip(low.into_iter().zip(high).map(Into::into))
    };
    own.flat_map(with_ends).collect()
}

pub fn axis_of(dataset: &Dataset, id: VariableId) -> Axis {
    let variable = &dataset.spec.variables[id];
    let ticks = match (variable.column().map(|column| column.element), dataset.fields.get(id)) {
        (_, Some(Cells::Text { labels, .. })) => {
            Ticks::Labels(dataset.labels_of(id).map_or(&labels[..], |known| known.0).into())
        }
        (Some(Element::Flag), _) => Ticks::Labels(vec!["false".into(), "true".into()]),
        (Some(Element::Count), _) => Ticks::Whole,
        _ => Ticks::Numbers,
    };
    Axis::new(variable.name, ticks)
}

/// The element of each variable that goes with each point.
pub fn paired(dataset: &Dataset, ids: [VariableId; 2]) -> Result<Vec<[usize; 2]>> {
    let (spec, variables) = (dataset.spec, ids.map(|id| &dataset.spec.variables[id]));
    let spaces = variables.map(|own| own.space);
    let holds = |wider: usize| {
        spaces
            .iter()
            .flat_map(|&own| spec.spaces[own])
            .all(|axis| spec.spaces[wider].contains(axis))
    };
    if let Some(wider) = spaces.into_iter().find(|&space| holds(space)) {
        let meeting = |element, space| {
            if space == wider { element } else { dataset.meeting(wider, element, space) }
        };
        return Ok((0..dataset.size(wider)).map(|at| spaces.map(|own| meeting(at, own))).collect());
    }
    let rows = |side: usize| match (variables[side].axes, dataset.fields.get(ids[side])) {
        (_, Some(Cells::Matrix { .. })) => None,
        (_, Some(_)) => Some(dataset.rows(ids[side])),
        (&[axis], _) if matches!(spec.axes[axis], spec::Axis::Rows(_)) => {
            Some(dataset.lengths[axis])
        }
        _ => None,
    };
    let Some(rows) = rows(0).filter(|&own| rows(1) == Some(own)) else {
        return Err(Error::Inapplicable(format!(
            "`{}` cannot be plotted against `{}`, since they share no rows or other axis",
            variables[1].name, variables[0].name
        )));
    };
    Ok((0..rows).map(|row| ids.map(|id| dataset.element_in_row(id, row))).collect())
}

fn centre(draws: &Draws, axis: &Axis) -> f64 {
    if axis.labels().is_none() {
        return draws.mean();
    }
    let sorted = crate::fit::sorted(draws.values());
    sorted
        .chunk_by(|a, b| a == b)
        .max_by_key(|equal| equal.len())
        .map_or(f64::NAN, |equal| equal[0])
}

fn jittered(axes: &[Axis; 2], rng: &mut Jitter, mut point: Point) -> Point {
    for side in (0..2).filter(|&side| axes[side].labels().is_some()) {
        point[side] += rng.random_range(-JITTER..JITTER);
    }
    point
}
