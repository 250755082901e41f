//! Labels: which there are, their order, and the names of elements.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::Dataset;
use super::spec::{Axis, AxisId, SpaceId, Spec, VariableId};
use crate::data::{Cells, Element};
use crate::error::listed;
use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Labels {
    /// By the first of the columns that share them.
    sets: HashMap<VariableId, Set>,
    /// From `#[label]`, by the first of the columns with those rows.
    row_names: HashMap<VariableId, RowNames>,
}

#[derive(Clone)]
struct RowNames {
    names: Vec<String>,
    /// For each row, its place in `names`.
    of_rows: Vec<usize>,
    /// `None` for a name that several rows have.
    rows: OnceLock<HashMap<String, Option<usize>>>,
}

impl RowNames {
    fn find(&self, name: &str) -> Option<usize> {
        let rows = self.rows.get_or_init(|| {
            let mut rows = HashMap::with_capacity(self.names.len());
            for (row, &at) in self.of_rows.iter().enumerate() {
                rows.entry(self.names[at].clone())
                    .and_modify(|only| *only = None)
                    .or_insert(Some(row));
            }
            rows
        });
        *rows.get(name)?
    }
}

#[derive(Clone)]
struct Set {
    in_order: Vec<String>,
    indices: HashMap<String, usize>,
    /// What each is in arithmetic and in draws. For text that is its index.
    values: Vec<f64>,
    by_value: HashMap<u64, usize>,
}

impl Set {
    fn new(in_order: Vec<String>, element: Element) -> Self {
        let value = |(index, label): (usize, &String)| match element {
            Element::Count => label.parse().unwrap_or(f64::NAN),
            Element::Flag => f64::from(label == "true"),
            _ => index as f64,
        };
        let values = Vec::from_iter(in_order.iter().enumerate().map(value));
        let numbers = values.iter().filter(|_| element != Element::Text);
        let by_value = numbers.map(|value| value.to_bits()).zip(0..).collect();
        Self { indices: in_order.iter().cloned().zip(0..).collect(), in_order, values, by_value }
    }
}

impl Labels {
    pub fn of(&self, first_column: VariableId) -> &[String] {
        &self.sets[&first_column].in_order
    }
}

/// A number as a label.
pub fn spelt(number: f64, element: Element) -> String {
    if element == Element::Flag { (number == 1.0).to_string() } else { number.to_string() }
}

/// A column's distinct labels, in order if they are numbers, and which of them each row has.
pub fn distinct(cells: &Cells, element: Element) -> (Vec<String>, Vec<f64>) {
    if let Cells::Text { labels, codes } = cells {
        return (labels.clone(), codes.clone());
    }
    let observed = cells.numbers().iter().filter(|number| !number.is_nan());
    let sorted = Vec::from_iter(observed.map(|&number| number as u32).collect::<BTreeSet<_>>());
    let code = |&number: &f64| {
        if number.is_nan() {
            number
        } else {
            sorted.partition_point(|&other| other < number as u32) as f64
        }
    };
    (
        sorted.iter().map(|&number| spelt(number.into(), element)).collect(),
        cells.numbers().iter().map(code).collect(),
    )
}

/// The labels that the model runs over, and for each variable the index of each cell's label.
/// `possible` has numbers that a column's missing cells could be, and `inherited` more labels.
pub fn assign(
    spec: &Spec,
    fields: &[Cells],
    possible: &[(VariableId, RangeInclusive<u32>)],
    inherited: Option<&Labels>,
) -> Result<(Labels, Vec<Vec<f64>>)> {
    let (mut labels, mut codes) = (Labels::default(), vec![Vec::new(); spec.variables.len()]);
    for (id, column) in spec.columns() {
        if column.names_rows && !fields[id].numbers().iter().any(|cell| cell.is_nan()) {
            let (names, of_rows) = distinct(&fields[id], column.element);
            let of_rows = of_rows.into_iter().map(|code| code as usize).collect();
            labels
                .row_names
                .insert(column.rows, RowNames { names, of_rows, rows: OnceLock::new() });
        }
        let is_used =
            spec.axes.iter().any(|&axis| axis == Axis::Labels(id) || axis == Axis::Steps(id));
        if column.labels != Some(id) || (!is_used && column.categories.is_empty()) {
            continue;
        }
        let members = spec.columns().filter(|(_, other)| other.labels == Some(id));
        let members: Vec<_> = members
            .map(|(member, _)| (member, distinct(&fields[member], column.element)))
            .collect();
        let mut in_order: Vec<String> =
            column.categories.iter().map(|&category| category.into()).collect();
        if in_order.is_empty() {
            let possible =
                possible.iter().filter(|(own, _)| members.iter().any(|member| member.0 == *own));
            let flags = (column.element == Element::Flag && column.incomplete).then_some(0..=1);
            let numbers = possible.map(|(_, range)| range.clone()).chain(flags).flatten();
            in_order.extend(numbers.map(|number| spelt(number.into(), column.element)));
            in_order.extend(members.iter().flat_map(|(_, (found, _))| found.clone()));
            // Other patients would fill a grid with absent rows.
            let inherited = inherited.filter(|_| column.grid.is_none_or(|grid| grid[0] != id));
            in_order.extend(inherited.into_iter().flat_map(|labels| labels.of(id)).cloned());
            // Of two whole numbers, the shorter is the smaller.
            let length =
                |label: &String| if column.element == Element::Count { label.len() } else { 0 };
            in_order.sort_unstable_by(|a, b| (length(a), a).cmp(&(length(b), b)));
            in_order.dedup();
        }
        let set = Set::new(in_order, column.element);
        for (member, (found, of_rows)) in members {
            let indices: Vec<_> = found.iter().map(|label| set.indices.get(label)).collect();
            let code = |(row, at): (usize, f64)| match indices.get(at as usize) {
                _ if at.is_nan() => Ok(at),
                Some(Some(index)) => Ok(**index as f64),
                _ => {
                    let (label, all) = (&found[at as usize], quoted(&set.in_order));
                    let problem = format!("{label:?} is not one of its categories: {all}");
                    Err(Error::data(&[spec.variables[member].name], Some(row), problem))
                }
            };
            codes[member] = of_rows.into_iter().enumerate().map(code).collect::<Result<_>>()?;
        }
        labels.sets.insert(id, set);
    }
    Ok((labels, codes))
}

fn quoted(labels: &[String]) -> String {
    listed(labels.iter().map(|label| format!("{label:?}")), 20)
}

impl Dataset {
    fn set_of(&self, variable: VariableId) -> Option<&Set> {
        self.labels.sets.get(&self.spec.variables[variable].column()?.labels?)
    }

    /// A column's labels and the value of each, if the model runs over them.
    pub fn labels_of(&self, variable: VariableId) -> Option<(&[String], &[f64])> {
        self.set_of(variable).map(|set| (&set.in_order[..], &set.values[..]))
    }

    /// Takes a value of this variable to the index of its label, or to NaN if it has none.
    pub fn coder(&self, variable: VariableId) -> impl Fn(f64) -> f64 {
        let set = self.set_of(variable).filter(|set| !set.by_value.is_empty());
        move |value| {
            set.map_or(value, |set| {
                set.by_value.get(&value.to_bits()).map_or(f64::NAN, |&code| code as f64)
            })
        }
    }

    /// Takes a state of this variable to its value.
    pub fn decoder(&self, variable: VariableId) -> impl Fn(f64) -> f64 {
        let by_label = self.spec.discrete(variable).is_some_and(|discrete| discrete.by_label);
        self.decoder_if(by_label, variable)
    }

    /// Takes the index of a label to its value, if that is what a state is.
    pub fn decoder_if(&self, by_label: bool, variable: VariableId) -> impl Fn(f64) -> f64 {
        let set = self.set_of(variable).filter(|_| by_label);
        move |state| match set {
            Some(set) if !state.is_nan() => {
                set.values.get(state as usize).copied().unwrap_or(f64::NAN)
            }
            _ => state,
        }
    }

    /// What an index along an axis, counted from 0, is called.
    pub fn name(&self, axis: AxisId, index: usize) -> String {
        match self.spec.axes[axis] {
            Axis::Rows(_)
            | Axis::Columns(_)
            | Axis::Bundled(_)
            | Axis::Contexts(_)
            | Axis::Cases(_) => index.to_string(),
            Axis::Labels(column) => self.labels.of(column)[index].clone(),
            Axis::Steps(column) => self.labels.of(column)[index + 1].clone(),
            Axis::Range { start, .. } => (start + index).to_string(),
            Axis::Terms(terms) => terms[index].into(),
        }
    }

    /// The `#[label]` of an index along an axis, if it is a row that has one.
    pub fn row_name(&self, axis: AxisId, index: usize) -> Option<&str> {
        let Axis::Rows(column) = self.spec.axes[axis] else { return None };
        self.labels.row_names.get(&column).map(|rows| rows.names[rows.of_rows[index]].as_str())
    }

    /// The index with this name, or else of the only row with this `#[label]`.
    pub fn find(&self, axis: AxisId, name: &str) -> Option<usize> {
        let (length, number) = (self.lengths[axis], name.parse::<usize>().ok());
        let index = match self.spec.axes[axis] {
            Axis::Labels(column) => self.labels.sets[&column].indices.get(name).copied(),
            Axis::Steps(column) => self.labels.sets[&column].indices.get(name)?.checked_sub(1),
            Axis::Range { start, .. } => number?.checked_sub(start),
            Axis::Terms(terms) => terms.iter().position(|&term| term == name).or(number),
            Axis::Rows(column) => number.or_else(|| self.labels.row_names.get(&column)?.find(name)),
            Axis::Columns(_) | Axis::Bundled(_) | Axis::Contexts(_) | Axis::Cases(_) => number,
        };
        index.filter(|&index| index < length)
    }

    pub(super) fn no_such_label(&self, axis: AxisId, text: &str) -> Error {
        let Axis::Labels(column) = self.spec.axes[axis] else {
            unreachable!("Lacuna's bug: only a column has labels")
        };
        let problem = format!(
            "the model names the label {text:?}, but no row has it; the labels are {}",
            quoted(self.labels.of(column))
        );
        Error::data(&[self.spec.variables[column].name], None, problem)
    }

    /// The user's axes that an element lies on, each with its index. A case lies where its unit does.
    pub fn places(&self, space: SpaceId, element: usize) -> Vec<(AxisId, usize)> {
        let axes = self.spec.spaces[space];
        let own = |(&axis, index): (&AxisId, usize)| {
            let (level, context) = match self.spec.axes[axis] {
                Axis::Contexts(level) => (level, index),
                Axis::Cases(level) => (level, self.levels[level].split(index).0),
                _ => return vec![(axis, index)],
            };
            self.places(self.spec.levels[level].space, self.levels[level].unit(context))
        };
        axes.iter().zip(self.indices(space, axes, element)).flat_map(own).collect()
    }

    /// For an error: an element's row if it has one, and its other indices as the start of a sentence.
    pub fn locate(&self, space: SpaceId, element: usize) -> (Option<usize>, String) {
        let mut places = self.places(space, element);
        let row =
            places.iter().position(|&(axis, _)| matches!(self.spec.axes[axis], Axis::Rows(_)));
        let row = row.map(|at| places.remove(at).1);
        let (row, mut at) = self.locate_on_grid(&mut places).unwrap_or((row, String::new()));
        at.extend(
            places.into_iter().map(|(axis, index)| format!("at {}, ", self.name(axis, index))),
        );
        (row, at)
    }

    /// As in tables and files: `a`, `a[AITKIN]` or `d[2,0]`.
    pub fn element_name(&self, variable: VariableId, element: usize) -> String {
        let variable = &self.spec.variables[variable];
        let indices = self.indices(variable.space, variable.axes, element);
        let names: Vec<String> = variable
            .axes
            .iter()
            .zip(indices)
            .map(|(&axis, index)| self.name(axis, index))
            .collect();
        if names.is_empty() {
            variable.name.into()
        } else {
            format!("{}[{}]", variable.name, names.join(","))
        }
    }
}
