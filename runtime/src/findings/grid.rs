//! Rows along one predictor, with the others held.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::arrays::extremes;
use super::new_data::{NewData, Rows};
use crate::data::{Cells, Element};
use crate::density::Dataset;
use crate::density::spec::{Column, VariableId};
use crate::error::shown;
use crate::fit::{Fit, Handle, sorted};
use crate::{Error, Result, math};

const POINTS: usize = 50;

/// Rows that run along one predictor while the others are held, for a counterfactual curve. Give
/// it to [`Fit::predict`] or [`Fit::expected`].
///
/// ```
/// use lacuna::prelude::*;
///
/// model! {
///     struct Crop { tonnes: Vec<f64>, rain: Vec<f64>, sun: Vec<f64>, soil: Vec<String> }
///     tonnes ~ Normal(a[soil] + b * rain + c * sun, 0.1);
///     a[soil] ~ Normal(0, 1);
///     (b, c) ~ Normal(0, 1);
///     sun ~ Normal(rain, 1);
/// }
///
/// let soil = ["clay", "clay", "sand"].map(String::from).into();
/// let crop = Crop { tonnes: vec![1.0, 2.0, 4.0], rain: vec![1.0, 2.0, 4.0], sun: vec![3.0, 1.0, 2.0], soil };
/// let fit = crop.sample(&Nuts::default().seed(1))?;
/// let grid = fit.grid(Crop::rain)?.over([0.0, 5.0]).hold(Crop::sun, 1.5).hold_label(Crop::soil, "sand");
/// assert_eq!(grid.values(), [0.0, 5.0]);
/// assert!(grid.held().contains(&("soil".into(), "sand".into())));
/// let direct = fit.expected(Crop::tonnes, &grid)?;
/// let total = fit.expected(Crop::tonnes, &grid.free(Crop::sun))?;
/// assert!(direct.at(1).mean() > direct.at(0).mean() && total.len() == 2);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[must_use]
pub struct Grid<M> {
    pub(crate) sweep: Sweep,
    model: PhantomData<fn() -> M>,
}

/// A grid without its model's type.
#[derive(Clone)]
pub struct Sweep {
    dataset: Arc<Dataset>,
    pub along: VariableId,
    /// For text, the places of labels among [`Self::labels`].
    pub values: Vec<f64>,
    held: BTreeMap<VariableId, Held>,
}

#[derive(Clone)]
enum Held {
    /// One for each column of a matrix.
    Numbers(Vec<f64>),
    Label(String),
}

impl<M> Fit<M> {
    /// 50 even steps over a column's observed range, or each of its labels; see [`Grid`]. The other
    /// columns are held at their means, counts at their medians and labels at the commonest.
    ///
    /// # Errors
    ///
    /// If the variable is not a column, or has no observed cell.
    pub fn grid<A>(&self, predictor: Handle<M, A>) -> Result<Grid<M>> {
        Ok(Grid { sweep: Sweep::new(&self.fitted.dataset, predictor.id())?, model: PhantomData })
    }
}

impl<M> Grid<M> {
    fn with(&self, change: impl FnOnce(&mut Sweep)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.sweep);
        changed
    }

    /// With these values of the predictor.
    pub fn over(&self, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(|sweep| sweep.values = values.into_iter().collect())
    }

    /// With another column held at a number. A `bool` is 0 or 1.
    pub fn hold<A>(&self, column: Handle<M, A>, value: f64) -> Self {
        self.with(|sweep| drop(sweep.held.insert(column.id(), Held::Numbers(vec![value]))))
    }

    /// With a column of text held at a label.
    pub fn hold_label<A>(&self, column: Handle<M, A>, label: &str) -> Self {
        self.with(|sweep| drop(sweep.held.insert(column.id(), Held::Label(label.into()))))
    }

    /// With a column drawn from its own `~`, so that it follows the predictor if it depends on it.
    pub fn free<A>(&self, column: Handle<M, A>) -> Self {
        self.with(|sweep| drop(sweep.held.remove(&column.id())))
    }

    /// The predictor in each row. Text is the place of its label in sorted or declared order.
    pub fn values(&self) -> &[f64] {
        &self.sweep.values
    }

    /// Each other column's name, and what it is held at. A prediction ignores its outcome's.
    pub fn held(&self) -> Vec<(String, String)> {
        self.sweep.held().map(|(id, value)| (self.sweep.name(id).into(), value)).collect()
    }
}

impl Sweep {
    pub fn new(dataset: &Arc<Dataset>, along: VariableId) -> Result<Self> {
        if let Some((_, [first, second])) = dataset.spec.grids().next() {
            let [first, second] = [first, second].map(|id| dataset.spec.variables[id].name);
            return Err(Error::Inapplicable(format!(
                "each row of this model needs its own pair of `{first}` and `{second}`, which a grid \
                 over one predictor does not give; predict on a `Table`"
            )));
        }
        let mut sweep =
            Self { dataset: dataset.clone(), along, values: Vec::new(), held: BTreeMap::new() };
        let observed = sweep.observed(along);
        let column = dataset.spec.variables[along].column();
        let column = column.filter(|_| {
            !observed.is_empty() && !matches!(dataset.fields[along], Cells::Matrix { .. })
        });
        let Some(column) = column else {
            return Err(Error::Inapplicable(format!(
                "a grid runs along a column that has observed cells, and `{}` is not one",
                sweep.name(along)
            )));
        };
        let (low, high) = extremes(&observed);
        let steps = (0..POINTS).map(|at| low + (high - low) * (at as f64 / (POINTS - 1) as f64));
        sweep.values = match (dataset.labels_of(along), column.element) {
            (Some((_, values)), _) => values.into(),
            (_, Element::Text) => (0..sweep.labels(along).len()).map(|at| at as f64).collect(),
            (_, Element::Flag) => vec![0.0, 1.0],
            (_, Element::Count) => steps.map(f64::round).collect(),
            (_, Element::Real) => steps.map(|step| step.min(high)).collect(),
        };
        sweep.values.dedup();
        // A `#[per]` column has its group's own value, unless the groups are new.
        let is_held = |id: VariableId, own: &Column| {
            id != along
                && Some(id) != column.group
                && (own.group.is_none() || own.group == column.group)
        };
        let held = dataset.spec.columns().filter(|&(id, own)| is_held(id, own));
        sweep.held = held.filter_map(|(id, own)| Some((id, sweep.typical(id, own)?))).collect();
        Ok(sweep)
    }

    fn name(&self, id: VariableId) -> &'static str {
        self.dataset.spec.variables[id].name
    }

    fn observed(&self, id: VariableId) -> Vec<f64> {
        self.dataset.cells[id].iter().copied().filter(|cell| !cell.is_nan()).collect()
    }

    /// Those of a column of text, in the order of its cells' values.
    pub fn labels(&self, id: VariableId) -> &[String] {
        match (self.dataset.labels_of(id), &self.dataset.fields[id]) {
            (Some((labels, _)), _) => labels,
            (_, Cells::Text { labels, .. }) => labels,
            _ => &[],
        }
    }

    fn typical(&self, id: VariableId, column: &Column) -> Option<Held> {
        let observed = Some(self.observed(id)).filter(|cells| !cells.is_empty())?;
        let commonest = || {
            let mut counts: HashMap<u64, usize> = HashMap::new();
            observed.iter().for_each(|cell| *counts.entry(cell.to_bits()).or_default() += 1);
            counts
                .into_iter()
                .max_by_key(|&(bits, count)| (count, !bits))
                .map(|most| f64::from_bits(most.0))
        };
        let number = match (&self.dataset.fields[id], column.element) {
            (Cells::Matrix { rows, by_column, .. }, _) => {
                return Some(Held::Numbers(by_column.chunks(*rows).map(math::mean).collect()));
            }
            _ if column.names_rows && self.dataset.labels_of(id).is_none() => return None,
            (_, Element::Text) => {
                return Some(Held::Label(self.labels(id)[commonest()? as usize].clone()));
            }
            (_, Element::Real) => math::mean(&observed),
            (_, Element::Count) if self.dataset.labels_of(id).is_none() => {
                sorted(&observed)[(observed.len() - 1) / 2]
            }
            _ => commonest()?,
        };
        Some(Held::Numbers(vec![number]))
    }

    pub fn held(&self) -> impl Iterator<Item = (VariableId, String)> {
        self.held.iter().map(|(&id, held)| {
            let is_flag = self.dataset.spec.variables[id]
                .column()
                .is_some_and(|own| own.element == Element::Flag);
            let text = match held {
                Held::Label(label) => label.clone(),
                Held::Numbers(numbers) if is_flag => (numbers[0] != 0.0).to_string(),
                Held::Numbers(numbers) => {
                    Vec::from_iter(numbers.iter().map(|&x| shown(x))).join(", ")
                }
            };
            (id, text)
        })
    }

    /// A column with these values, if they are of its type.
    fn column(&self, id: VariableId, numbers: Vec<f64>) -> Result<Cells> {
        let element = self.dataset.spec.variables[id].column().map(|column| column.element);
        let whole_below = |x: f64, end: f64| (0.0..end).contains(&x) && x.fract() == 0.0;
        let fits = |&x: &f64| match element {
            Some(Element::Real) => x.is_finite(),
            Some(Element::Count) => whole_below(x, u32::MAX.into()),
            Some(Element::Flag) => whole_below(x, 2.0),
            Some(Element::Text) => id == self.along && whole_below(x, self.labels(id).len() as f64),
            None => false,
        };
        if let Some(&stray) = numbers.iter().find(|x| !fits(x)) {
            let problem =
                format!("a grid cannot give it {}, which no such column holds", shown(stray));
            return Err(Error::data(&[self.name(id)], None, problem));
        }
        let rows = self.values.len();
        Ok(match self.dataset.fields[id] {
            Cells::Numbers(_) => Cells::Numbers(numbers),
            Cells::Text { .. } => Cells::Text { labels: self.labels(id).into(), codes: numbers },
            Cells::Matrix { .. } => {
                Cells::Matrix { rows, columns: numbers.len() / rows.max(1), by_column: numbers }
            }
        })
    }

    pub fn rows(&self, is_wanted: &dyn Fn(VariableId) -> bool) -> Result<Rows> {
        let (count, len) = (self.values.len(), self.dataset.spec.variables.len());
        if !is_wanted(self.along) || self.held.contains_key(&self.along) {
            return Err(Error::Inapplicable(format!(
                "the grid runs along `{}`, which must be neither held, nor the outcome, nor depend on that",
                self.name(self.along)
            )));
        }
        let mut fields = vec![None; len];
        fields[self.along] = Some(self.column(self.along, self.values.clone())?);
        for (&id, held) in &self.held {
            fields[id] = Some(match (held, self.dataset.fields.get(id)) {
                (Held::Numbers(own), _) => {
                    self.column(id, own.iter().flat_map(|&x| vec![x; count]).collect())?
                }
                (Held::Label(label), Some(Cells::Text { .. })) => {
                    Cells::Text { labels: vec![label.clone()], codes: vec![0.0; count] }
                }
                _ => {
                    return Err(Error::data(
                        &[self.name(id)],
                        None,
                        "it is not text, so it has no labels; use `hold`".into(),
                    ));
                }
            });
        }
        let group =
            self.dataset.spec.variables[self.along].column().and_then(|column| column.group);
        if let Some(group) = group {
            fields[group] = Some(self.new_groups(group));
        }
        Ok(Rows { fields, counts: vec![count; len], has_new_groups: group.is_some() })
    }

    /// One for each row, since a group has only one value of a `#[per]` column.
    fn new_groups(&self, group: VariableId) -> Cells {
        let (labels, rows) = (self.labels(group), 0..self.values.len());
        if let Cells::Text { .. } = self.dataset.fields[group] {
            let unseen =
                (0..).map(|at| format!("new {at}")).filter(|label| !labels.contains(label));
            return Cells::Text {
                labels: unseen.take(rows.len()).collect(),
                codes: rows.map(|row| row as f64).collect(),
            };
        }
        let unseen = (0..u32::MAX).filter(|number| !labels.contains(&number.to_string()));
        Cells::Numbers(unseen.take(rows.len()).map(f64::from).collect())
    }
}

impl<M> NewData<M> for Grid<M> {
    fn rows(&self, is_wanted: &dyn Fn(VariableId) -> bool) -> Result<Rows> {
        self.sweep.rows(is_wanted)
    }
}

impl<M> Clone for Grid<M> {
    fn clone(&self) -> Self {
        Self { sweep: self.sweep.clone(), model: PhantomData }
    }
}

impl<M> fmt::Debug for Grid<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, name) = (self.values().len(), self.sweep.name(self.sweep.along));
        write!(f, "{count} values of `{name}`, holding {:?}", self.held())
    }
}
