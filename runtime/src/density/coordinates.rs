//! Where each unknown lies in a position: the missing cells first, then the parameters.

use super::spec::{Spec, VariableId};

pub struct Coordinates {
    /// For each variable, its unknowns' rows and coordinates, by row. A parameter has no row.
    by_variable: Vec<Vec<(Option<usize>, usize)>>,
    len: usize,
}

impl Coordinates {
    pub fn new(spec: &Spec) -> Self {
        Self { by_variable: vec![Vec::new(); spec.variables.len()], len: 0 }
    }

    /// Gives the next coordinates to a variable's unknowns, in the order given.
    pub fn assign(&mut self, variable: VariableId, rows: impl Iterator<Item = Option<usize>>) {
        let unknowns = &mut self.by_variable[variable];
        unknowns.extend(rows.zip(self.len..));
        unknowns.sort();
        self.len += unknowns.len();
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn of(&self, variable: VariableId) -> &[(Option<usize>, usize)] {
        &self.by_variable[variable]
    }

    /// `None` if that cell is observed. A parameter is the same in every row.
    pub fn find(&self, variable: VariableId, row: Option<usize>) -> Option<usize> {
        match self.of(variable) {
            [(None, coordinate)] => Some(*coordinate),
            cells => cells.binary_search_by_key(&row, |cell| cell.0).ok().map(|at| cells[at].1),
        }
    }

    /// Every unknown's variable, row and coordinate, as tables list them: parameters, then cells.
    pub fn iter(&self) -> impl Iterator<Item = (VariableId, Option<usize>, usize)> {
        let all = self.by_variable.iter().enumerate().flat_map(|(variable, unknowns)| {
            unknowns.iter().map(move |&(row, coordinate)| (variable, row, coordinate))
        });
        all.clone()
            .filter(|unknown| unknown.1.is_none())
            .chain(all.filter(|unknown| unknown.1.is_some()))
    }

    /// Every unknown's name and coordinate, in the order of [`Self::iter`].
    pub fn names(&self, spec: &Spec) -> impl Iterator<Item = (String, usize)> {
        self.iter().map(|(variable, row, coordinate)| {
            let name = spec.variables[variable].name;
            (row.map_or_else(|| name.to_owned(), |row| format!("{name}[{row}]")), coordinate)
        })
    }
}
