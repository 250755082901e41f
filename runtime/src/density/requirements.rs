//! Checks what the model demands of its data, and says which cell fails.

use super::dataset::batches;
use super::spec::{Domain, Leaf, Node, Requirement};
use super::{Coordinates, Dataset};
use crate::error::shown;
use crate::{Error, Result};

impl Domain {
    fn contains(self, x: f64) -> bool {
        let inside = match self {
            Self::Real => true,
            Self::NonZero => x != 0.0,
            Self::NonNegative => x >= 0.0,
            Self::Positive => x > 0.0,
            Self::Probability => (0.0..=1.0).contains(&x),
            Self::OpenUnit => 0.0 < x && x < 1.0,
        };
        inside && x.is_finite()
    }

    fn words(self) -> &'static str {
        match self {
            Self::Real => "finite",
            Self::NonZero => "finite and other than 0",
            Self::NonNegative => "0 or more",
            Self::Positive => "above 0",
            Self::Probability => "from 0 to 1",
            Self::OpenUnit => "strictly between 0 and 1",
        }
    }
}

pub fn check_data(dataset: &Dataset) -> Result<()> {
    let mut on_data = dataset.spec.requirements.iter().filter(|requirement| requirement.on_data);
    on_data.try_for_each(|requirement| check(dataset, requirement))
}

/// Why the density is not finite at these values of the unknowns, if some demand is not met there.
pub fn explain_failure(
    dataset: &Dataset,
    coordinates: &Coordinates,
    values: &[f64],
) -> Option<Error> {
    let mut completed = dataset.clone();
    for (variable, row, coordinate) in coordinates.iter() {
        match row {
            Some(row) => completed.cells[variable][row] = values[coordinate],
            None => completed.cells[variable] = vec![values[coordinate]],
        }
    }
    let mut error = dataset
        .spec
        .requirements
        .iter()
        .find_map(|requirement| check(&completed, requirement).err())?;
    if let Error::Data { problem, .. } = &mut error {
        problem.push_str(" (at the last of many starting points tried, none of which worked)");
    }
    Some(error)
}

fn check(dataset: &Dataset, requirement: &Requirement) -> Result<()> {
    let Requirement { value, applies, domain, .. } = *requirement;
    let mut sweep = dataset.sweep(&[value, applies]);
    let axis = sweep.inputs().find_map(|(variable, _)| dataset.spec.variables[variable].axis);
    for rows in batches(axis.map_or(1, |axis| dataset.lengths[axis])) {
        dataset.run(&mut sweep, rows.clone());
        let (values, applies) = (sweep.values(value), sweep.values(applies));
        let fails = |&at: &usize| {
            !domain.contains(values[at]) && applies[at] != 0.0 && sweep.is_complete(at)
        };
        if let Some(at) = (0..rows.len()).find(fails) {
            return Err(report(dataset, requirement, axis.map(|_| rows.start + at), values[at]));
        }
    }
    Ok(())
}

fn report(dataset: &Dataset, requirement: &Requirement, row: Option<usize>, found: f64) -> Error {
    let spec = dataset.spec;
    let (mut fields, mut inputs) = (Vec::new(), Vec::new());
    for id in spec.reachable(&[requirement.value], |_| true) {
        let Node::Leaf(Leaf::Value, id) = spec.nodes[id] else { continue };
        let variable = &spec.variables[id];
        if variable.column().is_some() || row.is_none() {
            fields.push(variable.name);
        }
        let at = if variable.axis.is_some() { row } else { Some(0) };
        let cell = at.and_then(|at| dataset.cells[id].get(at));
        inputs.extend(cell.map(|&cell| format!("{} = {}", variable.name, shown(cell))));
    }
    let Requirement { role, context, domain, .. } = requirement;
    let mut problem =
        format!("in `{context}`, {role} must be {}, but is {}", domain.words(), shown(found));
    if !inputs.is_empty() && !matches!(spec.nodes[requirement.value], Node::Leaf(..)) {
        problem += &format!(" when {}", inputs.join(", "));
    }
    Error::data(&fields, row, problem)
}
