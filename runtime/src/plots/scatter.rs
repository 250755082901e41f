//! One variable against another, with what was observed told from what was imputed.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::drawing::*;
use super::some_of;
use super::{INTERVAL, Plot};
use crate::analysis::INTERVAL_MASS;
use crate::data::{Cells, Element};
use crate::density::spec::VariableId;
use crate::density::{Dataset, Evaluator};
use crate::fit::Fitted;
use crate::{Array, Draws, Error, Fit, Handle, Result};

/// More intervals than this would hide everything else.
const MAX_IMPUTED: usize = 100;
/// Points at a label are spread this far towards its neighbours.
const JITTER: f64 = 0.2;

impl<M> Fit<M> {
    /// One variable against another, such as two columns. Observed points are filled. Imputed ones
    /// are open, at their mean and with their 89% interval; an imputed label stands at the
    /// likeliest. At most 100 of those are shown, and over 2,000 observed points become a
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
        Scatter::new(&self.fitted, [x.id(), y.id()]).map(Scatter::plot)
    }
}

pub struct Scatter {
    pub axes: [Axis; 2],
    pub marks: Vec<Mark>,
    pub notes: Vec<String>,
}

impl Scatter {
    pub fn new(fitted: &Fitted, ids: [VariableId; 2]) -> Result<Self> {
        let dataset = &*fitted.dataset;
        let (pairs, axes) = (paired(dataset, ids)?, ids.map(|id| axis_of(dataset, id)));
        let [values, gaps] = [false, true].map(|wants_gaps| {
            ids.map(|id| &dataset.spec.variables[id]).map(|own| {
                let node = if wants_gaps { own.gaps } else { own.value };
                Evaluator::new(dataset, None).all(node, own.space)
            })
        });
        let are_columns = ids.map(|id| dataset.spec.variables[id].column().is_some());
        let is_gap = |pair: [usize; 2], side: usize| gaps[side][pair[side]] != 0.0;
        let has_value = |pair: [usize; 2], side: usize| {
            let has_draws = || fitted.coordinates.find(ids[side], pair[side]).is_some();
            !is_gap(pair, side) || !are_columns[side] || has_draws()
        };
        let (mut seen, mut unknown, mut absent) = (Vec::new(), Vec::new(), 0);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        for (at, &pair) in pairs.iter().enumerate() {
            if !is_gap(pair, 0) && !is_gap(pair, 1) {
                seen.push(jittered(&axes, &mut rng, [0, 1].map(|side| values[side][pair[side]])));
            } else if has_value(pair, 0) && has_value(pair, 1) {
                unknown.push(at);
            } else {
                absent += 1;
            }
        }

        let is_imputed =
            |&at: &usize| (0..2).any(|side| are_columns[side] && is_gap(pairs[at], side));
        let is_data = !seen.is_empty() || unknown.iter().all(is_imputed);
        let (word, shown) =
            (if is_data { "imputed" } else { "estimated" }, some_of(&unknown, MAX_IMPUTED));
        let draws = [0, 1].map(|side| {
            fitted.draws_of(ids[side], &Vec::from_iter(shown.iter().map(|&at| pairs[at][side])))
        });
        let (mut centres, mut intervals) = (Vec::new(), Vec::new());
        for (place, &at) in shown.iter().enumerate() {
            let centre = [0, 1].map(|side| centre(&draws[side][place], &axes[side]));
            let centre = jittered(&axes, &mut rng, centre);
            for side in
                (0..2).filter(|&side| is_gap(pairs[at], side) && axes[side].labels().is_none())
            {
                let mut ends = [centre; 2];
                (ends[0][side], ends[1][side]) = draws[side][place].interval(INTERVAL_MASS);
                intervals.push(ends);
            }
            centres.push(centre);
        }

        let key =
            if intervals.is_empty() { word.into() } else { format!("{word}, with {INTERVAL}") };
        let (radius, opacity) = if pairs.len() > 150 { (1.3, 0.55) } else { (2.0, 1.0) };
        let marks = vec![
            Mark::symbols(Symbol::Filled, seen, BLUE, radius).faded(opacity).keyed("observed"),
            Mark::segments(intervals, INK, 0.3 * radius).faded(opacity).keyed(&key),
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
fn paired(dataset: &Dataset, ids: [VariableId; 2]) -> Result<Vec<[usize; 2]>> {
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
        (_, Some(field)) => Some(field.rows()),
        (&[axis], _) if matches!(spec.axes[axis], crate::density::spec::Axis::Rows(_)) => {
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

fn jittered(axes: &[Axis; 2], rng: &mut Xoshiro256PlusPlus, mut point: Point) -> Point {
    for side in (0..2).filter(|&side| axes[side].labels().is_some()) {
        point[side] += rng.random_range(-JITTER..JITTER);
    }
    point
}
