//! Puts the labels of a grid in place of the rows, for all that shares its rows.

use proc_macro2::Ident;

use super::Scope;
use crate::graph::{Axis, VariableId};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::spelling;

impl Scope<'_> {
    pub fn grid_axes(&self, grid: [VariableId; 2]) -> [Axis; 2] {
        grid.map(|index| Axis::Labels(self.variables[index].labels.unwrap_or(index)))
    }

    /// Each once.
    pub fn grids(&self) -> Vec<[VariableId; 2]> {
        let mut grids = Vec::from_iter(self.variables.iter().filter_map(|variable| variable.grid));
        grids.sort_unstable();
        grids.dedup();
        grids
    }

    /// For a column that is marked `#[grid]`.
    pub(super) fn find_grid(&mut self, id: VariableId) -> syn::Result<()> {
        let Some(field) = self.variables[id].field else { return Ok(()) };
        let Some(names @ [_, second]) = &field.marks.grid else { return Ok(()) };
        if field.marks.per.is_some() {
            return Err(beside(&field.name, "keep either `#[grid]` or `#[per]`"));
        }
        let (Some(first), Some(last)) = (self.grouping(&names[0], id)?, self.grouping(second, id)?)
        else {
            return Ok(());
        };
        if self.variables[first].labels == self.variables[last].labels {
            let what = "a column with other labels than the first";
            return Err(Mistake::Expected { what, example: "#[grid(patient, visit)]" }.at(second));
        }
        let variable = &mut self.variables[id];
        (variable.grid, variable.is_gridded) = (Some([first, last]), true);
        Ok(())
    }
}

fn beside(name: &Ident, mend: impl Into<String>) -> syn::Error {
    Mistake::BesideGrid { name: spelling(name), mend: mend.into() }.at(name)
}

/// The rows must have been assigned.
pub fn spread(scope: &mut Scope, mistakes: &mut Mistakes) {
    let marked =
        Vec::from_iter(scope.variables.iter().filter_map(|v| Some((v.grid?, v.rows.clone()?))));
    for id in 0..scope.variables.len() {
        let own = marked.iter().find(|(_, rows)| Some(rows) == scope.variables[id].rows.as_ref());
        let Some(&(grid, ref rows)) = own else { continue };
        let (axes, [first, second]) =
            (scope.grid_axes(grid), grid.map(|id| &scope.variables[id].name));
        let variable = &scope.variables[id];
        let mend = match variable.field {
            _ if variable.is_broken => None,
            _ if variable.grid.is_some_and(|own| own != grid) => Some(format!(
                "columns that meet have one grid, so write `#[grid({first}, {second})]`"
            )),
            Some(field) if field.marks.names_rows => {
                Some(format!("leave out `#[label]`: `{first}` and `{second}` name the cells"))
            }
            _ if variable.group.is_some_and(|group| !grid.contains(&group)) => Some(format!(
                "an absent row has no other group, so write `#[per({first})]` or `#[per({second})]`"
            )),
            _ => None,
        };
        let variable = &mut scope.variables[id];
        if let Some(mend) = mend {
            mistakes.push(beside(variable.ident, mend));
            variable.is_broken = true;
        }
        variable.grid = Some(grid);
        if let Some(side) = grid.iter().position(|&index| index == id) {
            (variable.group, variable.axes) = (Some(id), vec![axes[side].clone()]);
        } else if variable.axes.first() == Some(rows) {
            variable.axes.splice(..1, axes);
            variable.is_gridded = true;
        }
    }
}
