//! Lays a table out over every pair of two columns' labels. The pairs that no row has count as
//! further rows, after the user's own.

use super::Dataset;
use super::spec::{AxisId, Column, SpaceId, Spec, VariableId};
use crate::data::Cells;
use crate::{Error, Result};

/// A grid past this size must have a row for one pair in `MAX_SPARSENESS`.
const SMALL: usize = 1_000_000;
const MAX_SPARSENESS: usize = 100;

/// For each row, the index of its label in each of the two columns.
pub type Pairs = Vec<[u32; 2]>;

impl Spec {
    /// The first column of each grid's table, with its index columns.
    pub(crate) fn grids(&self) -> impl Iterator<Item = (VariableId, [VariableId; 2])> + use<> {
        self.columns()
            .filter_map(|(id, column)| Some((id, column.grid.filter(|_| column.rows == id)?)))
    }

    pub(crate) fn grid_axes(&self, grid: [VariableId; 2]) -> [AxisId; 2] {
        grid.map(|index| self.variables[index].axes[0])
    }

    /// The first column of the table whose rows, or whose grid, are the elements of a space.
    pub(crate) fn table_over(&self, space: SpaceId) -> Option<VariableId> {
        let is_over = |grid| {
            self.spaces[space].len() == 2
                && self.grid_axes(grid).iter().all(|axis| self.spaces[space].contains(axis))
        };
        match *self.spaces[space] {
            [axis] if let super::spec::Axis::Rows(first) = self.axes[axis] => Some(first),
            _ => self.grids().find(|&(_, grid)| is_over(grid)).map(|(first, _)| first),
        }
    }
}

impl Dataset {
    /// While the index columns still have a code for each row.
    pub(super) fn find_pairs(&self, grid: [VariableId; 2]) -> Result<Pairs> {
        let (axes, names) =
            (self.spec.grid_axes(grid), grid.map(|id| self.spec.variables[id].name));
        let ([first, second], rows) =
            (axes.map(|axis| self.lengths[axis]), self.fields[grid[0]].rows());
        if first * second > SMALL.max(MAX_SPARSENESS * rows) {
            let problem = format!(
                "their {first} and {second} labels make a grid of which the {rows} rows fill less than 1 in \
                 {MAX_SPARSENESS}; `{}` should number the visits, and a date can be a column of its own",
                names[1]
            );
            return Err(Error::data(&names, None, problem));
        }
        let (mut pairs, mut is_taken) =
            (Vec::with_capacity(first * second), vec![false; first * second]);
        for row in 0..rows {
            let pair = grid.map(|id| self.codes[id][row] as u32);
            if std::mem::replace(&mut is_taken[pair[0] as usize * second + pair[1] as usize], true)
            {
                let [one, other] = [0, 1].map(|side| self.name(axes[side], pair[side] as usize));
                let earlier = pairs.iter().position(|&own| own == pair).unwrap_or(row);
                let problem = format!(
                    "row {earlier} already has the pair {one} and {other}, and a grid has one cell for each pair"
                );
                return Err(Error::data(&names, Some(row), problem));
            }
            pairs.push(pair);
        }
        let absent = (0..first * second).filter(|&at| !is_taken[at]);
        pairs.extend(absent.map(|at| [at / second, at % second].map(|index| index as u32)));
        Ok(pairs)
    }

    /// Moves a column's cells from their rows to their elements.
    pub(super) fn put_on_grid(&mut self, id: VariableId, column: &Column) {
        if column.group == Some(id) {
            let values = self.labels_of(id).map_or(Vec::new(), |(_, values)| values.into());
            self.codes[id] = (0..values.len()).map(|code| code as f64).collect();
            self.cells[id] = values;
        } else if column.is_gridded() {
            let elements = self.elements_of_cells(id, self.fields[id].rows());
            let (size, has_codes) =
                (self.size(self.spec.variables[id].space), self.labels_of(id).is_some());
            for all in [&mut self.cells[id], &mut self.codes[id]]
                .into_iter()
                .take(1 + usize::from(has_codes))
            {
                let by_row = std::mem::replace(all, vec![f64::NAN; size]);
                elements.iter().zip(by_row).for_each(|(&element, cell)| all[element] = cell);
            }
        }
    }

    /// For the first rows of a gridded column, or of each of a matrix's columns in turn.
    pub(super) fn elements_of_cells(&self, id: VariableId, rows: usize) -> Vec<usize> {
        let variable = &self.spec.variables[id];
        let (count, stride) = match (&self.fields[id], variable.axes) {
            (&Cells::Matrix { columns, .. }, &[_, _, axis]) => {
                (columns, self.shape(variable.space, axis).stride)
            }
            _ => (1, 0),
        };
        let in_row =
            |column| (0..rows).map(move |row| self.element_in_row(id, row) + column * stride);
        (0..count).flat_map(in_row).collect()
    }

    /// The element of a space that lies in a row of the grid among a column's rows.
    pub(crate) fn element_on_grid(&self, column: &Column, space: SpaceId, row: usize) -> usize {
        let axes = column.grid.map(|grid| self.spec.grid_axes(grid)).into_iter().flatten();
        let own = axes
            .zip(self.pairs[&column.rows][row])
            .filter(|(axis, _)| self.spec.spaces[space].contains(axis));
        own.map(|(axis, index)| index as usize * self.shape(space, axis).stride).sum()
    }

    /// Takes a grid's two axes out of some places. Gives the row there, unless it is absent, and the
    /// start of a sentence.
    pub(super) fn locate_on_grid(
        &self,
        places: &mut Vec<(AxisId, usize)>,
    ) -> Option<(Option<usize>, String)> {
        self.spec.grids().find_map(|(first, grid)| {
            let axes = self.spec.grid_axes(grid);
            let [one, other] =
                axes.map(|axis| places.iter().find(|place| place.0 == axis).map(|place| place.1));
            let pair = [one?, other?];
            places.retain(|place| !axes.contains(&place.0));
            let given = &self.pairs[&first][..self.fields[first].rows()];
            let row = given.iter().position(|own| own.map(|index| index as usize) == pair);
            let [one, other] = [0, 1].map(|side| {
                format!(
                    "`{}` {}",
                    self.spec.variables[grid[side]].name,
                    self.name(axes[side], pair[side])
                )
            });
            Some((
                row,
                format!(
                    "at {one} and {other}, {}",
                    if row.is_some() { "" } else { "whose row is absent, " }
                ),
            ))
        })
    }
}
