//! Other rows for a model that has been fitted.

use super::dataset::check_shapes;
use super::spec::VariableId;
use super::{Dataset, Variables};
use crate::data::Cells;
use crate::{Error, Result};

/// Columns that lack cells on purpose, and so inherit none.
#[derive(Clone, Copy)]
pub enum Lacking<'a> {
    /// Those cells are missing, as any other.
    Blanked(&'a Variables),
    /// None of their cells counts for `is_missing`.
    Ignored(&'a Variables),
}

impl Dataset {
    /// With the labels of `old` as well as their own, and with its figures. Any column may lack
    /// cells, and a group that no row gives a `#[per]` value has its old one.
    pub fn beside(old: &Self, fields: Vec<Cells>, lacking: Lacking) -> Result<Self> {
        let (spec, figures) = (old.spec, old.observed_figures());
        check_shapes(spec, &fields)?;
        for id in spec.grids().flat_map(|(_, grid)| grid) {
            if let Some(row) = fields[id].numbers().iter().position(|cell| cell.is_nan()) {
                let problem =
                    "it places each row on a grid, so it can be neither absent nor missing";
                return Err(Error::data(&[spec.variables[id].name], Some(row), problem.into()));
            }
        }
        let mut new = Self::labelled(spec, fields, &figures, &[], Some(&old.labels))?;
        for (id, column) in spec.columns() {
            match lacking {
                Lacking::Blanked(own) if own.contains(&id) => {}
                Lacking::Ignored(own) if own.contains(&id) => {
                    new.hidden.insert(id, vec![0.0; new.cells[id].len()]);
                }
                _ if column.group.is_some_and(|group| group != id) => new.inherit_groups(old, id),
                _ => {}
            }
        }
        new.compute_kept()?;
        Ok(new)
    }

    fn inherit_groups(&mut self, old: &Self, id: VariableId) {
        let axis = self.spec.variables[id].axes[0];
        for (from, &cell) in old.cells[id].iter().enumerate().filter(|(_, cell)| !cell.is_nan()) {
            let to = self.find(axis, &old.name(axis, from));
            let Some(to) = to.filter(|&to| self.cells[id][to].is_nan()) else { continue };
            self.cells[id][to] = cell;
            if let (Some((had, _)), Some((labels, values))) =
                (old.labels_of(id), self.labels_of(id))
            {
                let label = &had[old.codes[id][from] as usize];
                let code = labels.iter().position(|own| own == label).unwrap_or_default();
                self.cells[id][to] = values[code];
                self.codes[id].resize(self.lengths[axis], f64::NAN);
                self.codes[id][to] = code as f64;
            }
        }
    }
}
