//! Which of a fit's numbers a plot shows.

use std::ops::RangeFull;

use super::drawing::{Axis, Ticks, counted};
use super::some_of;
use crate::analysis::labelled;
use crate::density::Dataset;
use crate::density::spec::{AxisId, Kind, SpaceId, VariableId};
use crate::error::caught;
use crate::fit::{Fitted, listed};
use crate::{Draws, Error, Handle, Result};

const MAX_DIVERGENCES: usize = 200;

/// What a plot of a model `M` is to show: `..` for the parameters, a [`Handle`], a name such as
/// `"a"` or `"a[AITKIN]"`, or a tuple, array or slice of those. A column stands for its missing cells.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.sample(&Nuts::default().seed(1))?;
/// assert!(fit.plot_forest(..)?.to_svg().contains("sigma"));
/// assert!(fit.plot_forest((Heights::mu, Heights::height))?.to_svg().contains("height[1]"));
/// assert!(fit.plot_forest(["mu", "height[1]"]).is_ok() && fit.plot_forest("tau").is_err());
/// # Ok::<(), lacuna::Error>(())
/// ```
pub trait Variables<M> {
    #[doc(hidden)]
    fn wanted(&self) -> Vec<Wanted>;
}

#[doc(hidden)]
pub enum Wanted {
    Parameters,
    Variable(VariableId),
    Named(String),
}

impl<M> Variables<M> for RangeFull {
    fn wanted(&self) -> Vec<Wanted> {
        vec![Wanted::Parameters]
    }
}

impl<M, A> Variables<M> for Handle<M, A> {
    fn wanted(&self) -> Vec<Wanted> {
        vec![Wanted::Variable(self.id())]
    }
}

impl<M> Variables<M> for str {
    fn wanted(&self) -> Vec<Wanted> {
        vec![Wanted::Named(self.into())]
    }
}

impl<M> Variables<M> for String {
    fn wanted(&self) -> Vec<Wanted> {
        vec![Wanted::Named(self.clone())]
    }
}

impl<M, V: Variables<M> + ?Sized> Variables<M> for &V {
    fn wanted(&self) -> Vec<Wanted> {
        V::wanted(self)
    }
}

impl<M, V: Variables<M>> Variables<M> for [V] {
    fn wanted(&self) -> Vec<Wanted> {
        self.iter().flat_map(V::wanted).collect()
    }
}

impl<M, V: Variables<M>, const N: usize> Variables<M> for [V; N] {
    fn wanted(&self) -> Vec<Wanted> {
        self[..].wanted()
    }
}

macro_rules! tuples {
    ($last:ident) => {};
    ($first:ident $($rest:ident)+) => {
        impl<M, $first: Variables<M>, $($rest: Variables<M>),+> Variables<M> for ($first, $($rest),+) {
            #[allow(non_snake_case)]
            fn wanted(&self) -> Vec<Wanted> {
                let ($first, $($rest),+) = self;
                [$first.wanted(), $($rest.wanted()),+].into_iter().flatten().collect()
            }
        }
        tuples!($($rest)+);
    };
}

tuples!(A B C D E F G H);

/// Some elements of a fit's variables. There is at least one.
pub struct Choice<'a> {
    pub(super) fitted: &'a Fitted,
    pub(super) elements: Vec<(VariableId, usize)>,
    /// Says so if there were more.
    pub(super) note: Option<String>,
}

/// One of them.
pub struct Quantity {
    pub name: String,
    pub draws: Draws,
}

impl<'a> Choice<'a> {
    pub fn new(fitted: &'a Fitted, wanted: &[Wanted]) -> Result<Self> {
        let (dataset, mut elements) = (&*fitted.dataset, Vec::new());
        for wanted in wanted {
            elements.extend(match wanted {
                Wanted::Parameters => parameters(fitted),
                Wanted::Variable(id) => elements_of(fitted, *id)?,
                Wanted::Named(name) => match find(dataset, name) {
                    Some((id, Some(element))) => vec![(id, element)],
                    Some((id, None)) => elements_of(fitted, id)?,
                    None => return Err(no_such_name(dataset, name)),
                },
            });
        }
        if elements.is_empty() {
            return Err(Error::Inapplicable("there are no unknowns to plot".into()));
        }
        Ok(Self { fitted, elements, note: None })
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    pub fn first(mut self, most: usize) -> Self {
        let all = counted(self.len());
        self.note = (self.len() > most).then(|| format!("The first {most} of {all} are shown."));
        self.elements.truncate(most);
        self
    }

    /// In parts of this many.
    pub fn split(&self, each: usize) -> impl Iterator<Item = Self> {
        let part = |own: &[_]| Self { fitted: self.fitted, elements: own.into(), note: None };
        self.elements.chunks(each).map(part)
    }

    pub(super) fn some(self, most: usize) -> Self {
        let all = counted(self.len());
        let note =
            (self.len() > most).then(|| format!("{most} of {all} are shown, picked at random."));
        Self { elements: some_of(&self.elements, most), note, ..self }
    }

    /// Some of the divergent draws, and a note if they are not all.
    pub(super) fn divergences(&self) -> (Vec<usize>, Option<String>) {
        let diagnostics = self.fitted.posterior.diagnostics();
        let (all, most) = (diagnostics.divergent_draws(), MAX_DIVERGENCES);
        let note = format!("{most} of {} divergences are marked.", counted(all.len()));
        (some_of(all, most), (all.len() > most).then_some(note))
    }

    /// The variables, for a description.
    pub(super) fn names(&self) -> String {
        let each = Vec::from_iter(self.elements.chunk_by(|a, b| a.0 == b.0));
        listed(each.iter().map(|own| self.fitted.dataset.spec.variables[own[0].0].name.into()))
    }

    pub(super) fn quantities(&self) -> Result<Vec<Quantity>> {
        let dataset = &*self.fitted.dataset;
        let of_variable = |own: &[(VariableId, usize)]| {
            let (id, elements) = (own[0].0, Vec::from_iter(own.iter().map(|own| own.1)));
            let draws = self.fitted.draws_of(id, &elements);
            elements.into_iter().zip(draws).map(move |(element, draws)| {
                let label = dataset.row_name_of(id, element);
                Quantity { name: labelled(&dataset.element_name(id, element), label), draws }
            })
        };
        caught(|| Ok(self.elements.chunk_by(|a, b| a.0 == b.0).flat_map(of_variable).collect()))
    }
}

impl Quantity {
    pub fn axis(&self) -> Axis {
        let is_whole = || self.draws.values().iter().all(|value| value.fract() == 0.0);
        let ticks = match self.draws.text_labels() {
            Some(labels) => Ticks::Labels(labels.into()),
            None if is_whole() => Ticks::Whole,
            None => Ticks::Numbers,
        };
        Axis::new(&self.name, ticks)
    }
}

/// Scalars first. A model without parameters has only its missing cells to show.
fn parameters(fitted: &Fitted) -> Vec<(VariableId, usize)> {
    let (variables, mut all) = (fitted.dataset.spec.variables, fitted.unknowns());
    if all.iter().any(|&(id, _)| variables[id].column().is_none()) {
        all.retain(|&(id, _)| variables[id].column().is_none());
    }
    all.sort_by_key(|&(id, _)| !variables[id].axes.is_empty());
    all
}

fn elements_of(fitted: &Fitted, id: VariableId) -> Result<Vec<(VariableId, usize)>> {
    let variable = &fitted.dataset.spec.variables[id];
    let elements: Vec<_> = match variable.kind {
        Kind::Derived => fitted.dataset.in_order(id).into_iter().map(|own| (id, own)).collect(),
        _ => fitted.unknowns().into_iter().filter(|own| own.0 == id).collect(),
    };
    let reason = match variable.kind {
        _ if !elements.is_empty() => return Ok(elements),
        Kind::Column(_) => "none of its cells is imputed",
        Kind::Constant(_) => "it is a constant",
        _ => "it has no elements",
    };
    Err(Error::Inapplicable(format!("`{}` has no draws to plot, since {reason}", variable.name)))
}

/// A variable, and its element if the name has indices.
fn find(dataset: &Dataset, name: &str) -> Option<(VariableId, Option<usize>)> {
    let named = |name| dataset.spec.variables.iter().position(|variable| variable.name == name);
    if let Some(id) = named(name) {
        return Some((id, None));
    }
    let (name, indices) = name.strip_suffix(']')?.split_once('[')?;
    let (id, variable) = named(name).map(|id| (id, &dataset.spec.variables[id]))?;
    Some((id, Some(element_at(dataset, variable.space, variable.axes, indices)?)))
}

/// Any comma may be part of a label.
fn element_at(dataset: &Dataset, space: SpaceId, axes: &[AxisId], indices: &str) -> Option<usize> {
    let (&axis, others) = axes.split_first()?;
    let offset = |index| Some(dataset.find(axis, index)? * dataset.shape(space, axis).stride);
    if others.is_empty() {
        return offset(indices);
    }
    indices.match_indices(',').find_map(|(at, _)| {
        Some(offset(&indices[..at])? + element_at(dataset, space, others, &indices[at + 1..])?)
    })
}

fn no_such_name(dataset: &Dataset, name: &str) -> Error {
    let all = dataset.spec.variables.iter().map(|variable| format!("`{}`", variable.name));
    Error::Inapplicable(format!(
        "the model has no variable or element `{name}`; its variables are {}",
        crate::error::listed(all, 20)
    ))
}
