//! Which unknowns keep their draws, where, and under what names.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::posterior::Entry;
use super::{Fitted, Posterior, RunningSummary};
use crate::density::spec::{Kind, Leaf, NodeId, Op, Spec, Variable, VariableId};
use crate::density::{Coordinates, ModelDensity};
use crate::sampler::{Run, Selection};
use crate::{Error, Result};

pub struct Storage {
    /// In a stored draw.
    pub coordinates: Arc<Coordinates>,
    /// `None` if that is a whole draw.
    pub selection: Option<Selection>,
    pub summarised: Vec<(VariableId, usize)>,
}

impl Storage {
    fn whole(density: &ModelDensity) -> Self {
        Self { coordinates: density.coordinates.clone(), selection: None, summarised: Vec::new() }
    }

    /// For all but the variables named.
    pub fn new(density: &ModelDensity, summarised: &[&str]) -> Result<Self> {
        let (dataset, whole) = (&density.dataset, &density.coordinates);
        let ids = summarised.iter().map(|name| summarisable(density, name));
        let ids: Vec<VariableId> = ids.collect::<Result<_>>()?;
        if ids.iter().all(|&id| whole.of(id).next().is_none()) {
            return Ok(Self::whole(density));
        }
        let (mut coordinates, mut kept) = (Coordinates::new(dataset.spec), Vec::new());
        for is_sampled in [true, false] {
            for id in (0..dataset.spec.variables.len()).filter(|id| !ids.contains(id)) {
                let own = whole.of(id).filter(|&(_, at)| (at < whole.dimension) == is_sampled);
                let (elements, places): (Vec<_>, Vec<_>) = own.unzip();
                coordinates.assign(id, &elements, is_sampled);
                kept.extend(places);
            }
        }
        // Draws cannot be told apart without a number each, though it need have no name.
        kept.resize(kept.len().max(1), 0);
        let listed = whole.listed(dataset).into_iter().filter(|(id, ..)| ids.contains(id));
        let (elements, places) = listed.map(|(id, element, at)| ((id, element), at)).unzip();
        Ok(Self {
            selection: Some(Selection {
                kept,
                dimension: coordinates.dimension,
                summarised: places,
            }),
            coordinates: coordinates.into(),
            summarised: elements,
        })
    }

    /// Names a run's draws, whether it was just made or was read from a file.
    pub fn fitted(self, density: &ModelDensity, run: Run) -> Fitted {
        let (Self { coordinates, selection, summarised }, dataset) =
            (self, density.dataset.clone());
        let categories =
            Vec::from_iter((0..dataset.spec.variables.len()).map(|id| dataset.categories(id)));
        let name = |(variable, element, coordinate): (usize, usize, usize)| {
            let own: &Variable = &dataset.spec.variables[variable];
            let indices = own.axes.iter().zip(dataset.indices(own.space, own.axes, element));
            let row_name =
                indices.into_iter().find_map(|(&axis, index)| dataset.row_name(axis, index));
            let (row_name, categories) = (row_name.map(String::from), categories[variable].clone());
            (dataset.element_name(variable, element), Entry { coordinate, row_name, categories })
        };
        let places = selection.iter().flat_map(|selection| &selection.summarised);
        let running =
            summarised.iter().zip(places).enumerate().map(|(nth, (&(id, element), &at))| {
                let is_sampled = at < density.coordinates.dimension;
                RunningSummary::new(dataset.element_name(id, element), is_sampled, &run, nth)
            });
        let running = running.collect();
        let posterior =
            Posterior::new(run, coordinates.listed(&dataset).into_iter().map(name), running);
        let (explanation, summarised) = (density.explain().into(), summarised.into());
        Fitted { posterior, dataset, coordinates, explanation, summarised }
    }
}

impl Fitted {
    /// From whole draws, without a verdict.
    pub fn new(density: &ModelDensity, run: Run) -> Self {
        Storage::whole(density).fitted(density, run)
    }
}

fn summarisable(density: &ModelDensity, name: &str) -> Result<VariableId> {
    let variables = density.dataset.spec.variables;
    let why = match variables.iter().position(|variable| variable.name == name) {
        None => "no parameter or column has that name; name a whole variable, without brackets",
        Some(id) if matches!(variables[id].kind, Kind::Derived | Kind::Constant(_)) => {
            "only parameters and missing cells take memory; a `let` is computed when it is asked for"
        }
        Some(id) if is_text(density, id) => "its values are labels, which have no mean",
        Some(id) => return Ok(id),
    };
    Err(Error::Settings(format!("`{name}` cannot be summarised: {why}")))
}

fn is_text(density: &ModelDensity, id: VariableId) -> bool {
    let column = density.dataset.spec.variables[id].column();
    column.is_some_and(|column| column.element == crate::data::Element::Text)
}

/// The array with the most unknowns, of those that could yet be summarised.
pub fn largest_variable(density: &ModelDensity, summarised: &[&str]) -> Option<&'static str> {
    let variables = density.dataset.spec.variables.iter().enumerate();
    let open =
        variables.filter(|(id, own)| !summarised.contains(&own.name) && !is_text(density, *id));
    let sizes = open.map(|(id, own)| (density.coordinates.of(id).count(), own.name));
    sizes.filter(|&(size, _)| size > 1).max().map(|(_, name)| name)
}

/// All that a node reads.
pub fn leaves_under(spec: &Spec, root: NodeId) -> Vec<(Leaf, VariableId)> {
    let (mut pending, mut leaves) = (BTreeSet::from([root]), Vec::new());
    while let Some(id) = pending.pop_last() {
        match spec.nodes[id].op {
            Op::Leaf(leaf, variable) => leaves.push((leaf, variable)),
            op => pending.extend(op.operands()),
        }
    }
    leaves
}
