//! Labels: which there are, their order, and the names of elements.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use super::Dataset;
use super::spec::{Axis, AxisId, Spec, VariableId};
use crate::data::{Cells, Element};
use crate::error::listed;
use crate::{Error, Result};

#[derive(Default)]
pub struct Labels {
    /// By the first of the columns that share them.
    sets: HashMap<VariableId, Set>,
    /// From `#[label]`, by the first of the columns with those rows.
    row_names: HashMap<VariableId, RowNames>,
}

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

#[derive(Default)]
struct Set {
    in_order: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Labels {
    pub fn of(&self, first_column: VariableId) -> &[String] {
        &self.sets[&first_column].in_order
    }
}

/// A column's distinct labels, in order if they are numbers, and which of them each row has.
fn distinct(cells: &Cells, element: Element) -> (Vec<String>, Vec<usize>) {
    match cells {
        Cells::Text { labels, codes } => {
            (labels.clone(), codes.iter().map(|&code| code as usize).collect())
        }
        Cells::Numbers(numbers) | Cells::Matrix { by_column: numbers, .. } => {
            let sorted = Vec::from_iter(
                numbers.iter().map(|&number| number as u32).collect::<BTreeSet<_>>(),
            );
            let text = |&number: &u32| {
                if element == Element::Flag {
                    (number == 1).to_string()
                } else {
                    number.to_string()
                }
            };
            (
                sorted.iter().map(text).collect(),
                numbers
                    .iter()
                    .map(|&number| sorted.partition_point(|&other| other < number as u32))
                    .collect(),
            )
        }
    }
}

/// The labels that the model runs over, and for each variable the index of each cell's label.
pub fn assign(spec: &Spec, fields: &[Cells]) -> Result<(Labels, Vec<Vec<f64>>)> {
    let (mut labels, mut codes) = (Labels::default(), vec![Vec::new(); spec.variables.len()]);
    for (id, column) in spec.columns() {
        if column.names_rows {
            let (names, of_rows) = distinct(&fields[id], column.element);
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
            in_order = members.iter().flat_map(|(_, (found, _))| found.clone()).collect();
            // Of two whole numbers, the shorter is the smaller.
            let length =
                |label: &String| if column.element == Element::Count { label.len() } else { 0 };
            in_order.sort_unstable_by(|a, b| (length(a), a).cmp(&(length(b), b)));
            in_order.dedup();
        }
        let set = Set { indices: in_order.iter().cloned().zip(0..).collect(), in_order };
        for (member, (found, of_rows)) in members {
            let indices: Vec<_> = found.iter().map(|label| set.indices.get(label)).collect();
            let code = |(row, at): (usize, usize)| {
                indices[at].map(|&index| index as f64).ok_or_else(|| {
                    let problem = format!(
                        "{:?} is not one of its categories: {}",
                        found[at],
                        quoted(&set.in_order)
                    );
                    Error::data(&[spec.variables[member].name], Some(row), problem)
                })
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
    /// What an index along an axis, counted from 0, is called.
    pub fn name(&self, axis: AxisId, index: usize) -> String {
        match self.spec.axes[axis] {
            Axis::Rows(_) | Axis::Columns(_) => index.to_string(),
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
            Axis::Columns(_) => number,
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
