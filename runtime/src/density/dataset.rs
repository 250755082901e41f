//! A model's data in the user's row order, with all that follows from the data alone and is small.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::cases::Enumeration;
use super::grid::Pairs;
use super::labels::{self, Labels};
use super::spec::{Axis, AxisId, Op, SpaceId, Spec, VariableId};
use super::{Binding, Evaluator, Kept};
use crate::data::{Cells, Element, FieldValue};
use crate::error::{caught, shown};
use crate::math::Shape;
use crate::{Error, Result};

/// Offsets are kept in 32 bits.
const MAX_ELEMENTS: f64 = 2e9;
/// Not a power of 2, at which stride a draw's values would all compete for one line of cache.
const MAX_DRAWS: usize = 200;
const MAX_NUMBERS: usize = 1 << 20;

#[derive(Clone)]
pub struct Dataset {
    pub spec: &'static Spec,
    /// As the struct held them.
    pub fields: Vec<Cells>,
    /// For each variable, its numbers in the order of its space. Only fields have any, except in
    /// a simulation.
    pub cells: Vec<Vec<f64>>,
    /// Likewise, the index of each cell's label.
    pub codes: Vec<Vec<f64>>,
    /// In a simulation every cell has a value, and these are 1 for those that count as missing.
    pub hidden: HashMap<VariableId, Vec<f64>>,
    /// For a column, the round in which each cell was dropped, or 0.
    pub dropped: HashMap<VariableId, Vec<u8>>,
    /// For the first column of each grid.
    pub(super) pairs: HashMap<VariableId, Arc<Pairs>>,
    /// For each bundle, its vectors' examples, their weights, and then each of its columns.
    pub(super) bundled: Vec<Vec<f64>>,
    pub binding: Binding,
    pub labels: Labels,
    /// For each axis.
    pub lengths: Vec<usize>,
    pub kept: Kept,
    /// For each level, once [`Self::enumerate`] has run.
    pub levels: Vec<Enumeration>,
}

impl Dataset {
    /// `inherited` has figures of other data, such as the means behind `standardize`, that stand
    /// in for this data's own.
    pub fn new(spec: &'static Spec, fields: &[&dyn FieldValue], inherited: &Kept) -> Result<Self> {
        let fields = fields
            .iter()
            .zip(spec.variables)
            .map(|(field, variable)| field.to_cells(variable.name));
        let fields = fields.collect::<Result<Vec<_>>>()?;
        check_shapes(spec, &fields)?;
        caught(|| {
            let mut dataset = Self::labelled(spec, fields, inherited, &[], None)?;
            let possible = dataset.possible_labels()?;
            if !possible.is_empty() {
                dataset = Self::labelled(spec, dataset.fields, inherited, &possible, None)?;
            }
            dataset.compute_kept()?;
            Ok(dataset)
        })
    }

    pub(super) fn labelled(
        spec: &'static Spec,
        fields: Vec<Cells>,
        inherited: &Kept,
        possible: &[(VariableId, RangeInclusive<u32>)],
        old_labels: Option<&Labels>,
    ) -> Result<Self> {
        let (labels, codes) = labels::assign(spec, &fields, possible, old_labels)?;
        let length = |axis: &Axis| match (*axis, &fields[..]) {
            (Axis::Rows(column), _) => fields[column].rows(),
            (Axis::Labels(column), _) => labels.of(column).len(),
            (Axis::Steps(column), _) => labels.of(column).len().saturating_sub(1),
            (Axis::Columns(matrix), _) if let Cells::Matrix { columns, .. } = fields[matrix] => {
                columns
            }
            (Axis::Columns(_) | Axis::Bundled(_) | Axis::Contexts(_) | Axis::Cases(_), _) => 0,
            (Axis::Range { len, .. }, _) => len,
            (Axis::Terms(terms), _) => terms.len(),
        };
        let lengths = spec.axes.iter().map(length).collect();
        let numbers = |(field, codes): (&Cells, &Vec<f64>)| match field {
            Cells::Text { .. } if !codes.is_empty() => codes.clone(),
            _ => field.numbers().to_vec(),
        };
        let mut cells: Vec<_> = fields.iter().zip(&codes).map(numbers).collect();
        cells.resize(spec.variables.len(), Vec::new());

        let (hidden, kept, levels) = (HashMap::new(), inherited.clone(), Vec::new());
        let mut dataset = Self {
            spec,
            fields,
            cells,
            codes,
            hidden,
            dropped: HashMap::new(),
            pairs: HashMap::new(),
            bundled: Vec::new(),
            binding: Binding::default(),
            labels,
            lengths,
            kept,
            levels,
        };
        dataset.check_sizes()?;
        for (first, grid) in spec.grids() {
            dataset.pairs.insert(first, dataset.find_pairs(grid)?.into());
        }
        for (id, column) in spec.columns().filter(|(_, column)| !column.is_gridded()) {
            if let Some(group) = column.group.filter(|&group| group != id) {
                dataset.keep_one_for_each(group, id, column.incomplete || old_labels.is_some())?;
            } else if let [rows, columns] = *spec.variables[id].axes
                && rows < columns
            {
                let (cells, [rows, columns]) =
                    (&dataset.cells[id], [rows, columns].map(|axis| dataset.lengths[axis]));
                dataset.cells[id] = (0..rows * columns)
                    .map(|at| cells[at % columns * rows + at / columns])
                    .collect();
            }
        }
        spec.columns().for_each(|(id, column)| dataset.put_on_grid(id, column));
        Ok(dataset)
    }

    /// The figures of the observed cells that the model uses, for other data to inherit.
    pub fn observed_figures(&self) -> Kept {
        let is_figure = |id: usize| match self.spec.nodes[id].op {
            Op::Reduce(reduction, ..) => reduction.is_figure(),
            _ => false,
        };
        self.kept
            .iter()
            .filter(|(id, _)| is_figure(**id))
            .map(|(&id, kept)| (id, kept.clone()))
            .collect()
    }

    /// Lays out the cases of every level, whose axes are empty until then.
    pub fn enumerate(&mut self) -> Result<()> {
        for level in self.spec.levels {
            self.levels.push(Enumeration::new(self, level)?);
        }
        for (length, axis) in self.lengths.iter_mut().zip(self.spec.axes) {
            match *axis {
                Axis::Contexts(level) => *length = self.levels[level].contexts(),
                Axis::Cases(level) => *length = self.levels[level].cases(),
                _ => {}
            }
        }
        self.check_sizes()?;
        self.kept = self.observed_figures();
        self.compute_kept()
    }

    pub fn size(&self, space: SpaceId) -> usize {
        self.spec.spaces[space].iter().map(|&axis| self.lengths[axis]).product()
    }

    /// At least 1, the size of a scalar.
    pub fn largest_size(&self) -> usize {
        (0..self.spec.spaces.len()).map(|space| self.size(space)).fold(1, usize::max)
    }

    /// How many draws to evaluate together, so that their whole arrays stay small.
    pub fn draws_at_once(&self) -> usize {
        let wholes = self.spec.nodes.iter().filter(|node| node.moves && node.op.is_whole());
        (MAX_NUMBERS / wholes.map(|node| self.size(node.space)).fold(1, usize::max))
            .clamp(1, MAX_DRAWS)
    }

    /// How the vectors along an axis lie among the elements of a space.
    pub fn shape(&self, space: SpaceId, axis: AxisId) -> Shape {
        let faster = self.spec.spaces[space].iter().filter(|&&other| other > axis);
        Shape {
            size: self.lengths[axis],
            stride: faster.map(|&other| self.lengths[other]).product(),
        }
    }

    /// Where an element of a space lies along each of `axes`, counting from 0.
    pub fn indices(&self, space: SpaceId, axes: &[AxisId], element: usize) -> Vec<usize> {
        axes.iter().map(|&axis| self.shape(space, axis).index(element)).collect()
    }

    /// The first element of `other` that has the same indices, on the axes that the spaces share.
    pub fn meeting(&self, space: SpaceId, element: usize, other: SpaceId) -> usize {
        let shared =
            self.spec.spaces[other].iter().filter(|axis| self.spec.spaces[space].contains(axis));
        shared
            .map(|&axis| self.shape(space, axis).index(element) * self.shape(other, axis).stride)
            .sum()
    }

    /// The indices of elements along an axis, as formulas count them.
    pub fn positions(&self, space: SpaceId, axis: AxisId, elements: &[usize]) -> Vec<f64> {
        let Shape { size, stride } = self.shape(space, axis);
        let start = if let Axis::Range { start, .. } = self.spec.axes[axis] { start } else { 0 };
        let is_only_axis = self.spec.spaces[space].len() == 1;
        elements
            .iter()
            .map(|&element| {
                (start + if is_only_axis { element } else { element / stride % size }) as f64
            })
            .collect()
    }

    fn check_sizes(&self) -> Result<()> {
        let elements =
            |axes: &&[AxisId]| axes.iter().map(|&axis| self.lengths[axis] as f64).product::<f64>();
        match self.spec.spaces.iter().map(elements).find(|&elements| elements > MAX_ELEMENTS) {
            Some(elements) => Err(Error::data(
                &[],
                None,
                format!(
                    "the model needs an array of {elements:e} numbers, and the most is {MAX_ELEMENTS:e}"
                ),
            )),
            None => Ok(()),
        }
    }

    /// Shrinks a `#[per]` column to one cell for each group. An observed repeat fills a gap.
    fn keep_one_for_each(
        &mut self,
        group: VariableId,
        id: VariableId,
        may_lack: bool,
    ) -> Result<()> {
        let (variable, groups) = (&self.spec.variables[id], self.spec.variables[group].name);
        let (axis, cells) = (variable.axes[0], &self.cells[id]);
        let column = variable.column().expect("only a column has groups");
        let mut first_rows: Vec<Option<usize>> = vec![None; self.lengths[axis]];
        for (row, &code) in self.codes[group]
            .iter()
            .enumerate()
            .filter(|&(row, code)| !(cells[row] + code).is_nan())
        {
            let first = *first_rows[code as usize].get_or_insert(row);
            if cells[first] != cells[row] {
                let text = |row: usize| match self.fields[id].label(row) {
                    Some(label) => label.into(),
                    None if column.element == Element::Real => shown(cells[row]),
                    None => labels::spelt(cells[row], column.element),
                };
                let problem = format!(
                    "it must have one value for each `{groups}`, but group {} has {} in row {first} and {} in row {row}",
                    self.name(axis, code as usize),
                    text(first),
                    text(row),
                );
                return Err(Error::data(&[variable.name], Some(row), problem));
            }
        }
        if let Some(empty) = first_rows.iter().position(Option::is_none).filter(|_| !may_lack) {
            let problem =
                format!("no row gives its value for `{groups}` {}", self.name(axis, empty));
            return Err(Error::data(&[variable.name], None, problem));
        }
        for all in
            [&mut self.cells[id], &mut self.codes[id]].into_iter().filter(|all| !all.is_empty())
        {
            *all = first_rows.iter().map(|first| first.map_or(f64::NAN, |row| all[row])).collect();
        }
        self.cells[id].resize(first_rows.len(), f64::NAN);
        Ok(())
    }

    pub(super) fn compute_kept(&mut self) -> Result<()> {
        for (id, node) in self.spec.nodes.iter().enumerate().filter(|(_, node)| !node.moves) {
            if let Op::Label(axis, text) = node.op
                && self.find(axis, text).is_none()
            {
                return Err(self.no_such_label(axis, text));
            }
            if self.spec.is_scalar(node.space) || node.op.is_whole() {
                let values = Evaluator::new(self, None).whole(id);
                self.kept.insert(id, values);
            }
        }
        Ok(())
    }
}

pub(super) fn check_shapes(spec: &Spec, fields: &[Cells]) -> Result<()> {
    for (id, column) in spec.columns() {
        let ([first, other], [length, its_length]) = (
            [column.rows, id].map(|id| spec.variables[id].name),
            [column.rows, id].map(|id| fields[id].rows()),
        );
        if length != its_length {
            let problem = format!(
                "`{first}` has {length} cell(s) and `{other}` has {its_length}, but the model uses them \
                 together, row by row, so they need one length"
            );
            return Err(Error::data(&[first, other], None, problem));
        }
        if let Cells::Matrix { rows: 1.., columns, .. } = fields[id]
            && ![0, columns].contains(&column.headers.len())
        {
            let problem = format!(
                "it has {columns} column(s), but its `#[columns]` names {}",
                column.headers.len()
            );
            return Err(Error::data(&[other], None, problem));
        }
    }
    Ok(())
}
