//! Where each unknown lies in a position: arrays first, then scalars.

use super::Dataset;
use super::spec::{Spec, VariableId};

pub struct Coordinates {
    /// For each variable, its unknown elements and their coordinates, by element.
    by_variable: Vec<Vec<(usize, usize)>>,
    len: usize,
}

impl Coordinates {
    pub fn new(spec: &Spec) -> Self {
        Self { by_variable: vec![Vec::new(); spec.variables.len()], len: 0 }
    }

    /// Gives the next coordinates to these elements, in the order given.
    pub fn assign(&mut self, variable: VariableId, elements: &[usize]) {
        let unknowns = &mut self.by_variable[variable];
        unknowns.extend(elements.iter().copied().zip(self.len..));
        unknowns.sort();
        self.len += unknowns.len();
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn of(&self, variable: VariableId) -> &[(usize, usize)] {
        &self.by_variable[variable]
    }

    /// `None` if that element is observed or fixed.
    pub fn find(&self, variable: VariableId, element: usize) -> Option<usize> {
        let unknowns = self.of(variable);
        let without_gaps = unknowns.get(element).filter(|unknown| unknown.0 == element);
        let found = without_gaps.or_else(|| {
            unknowns.get(unknowns.binary_search_by_key(&element, |unknown| unknown.0).ok()?)
        });
        found.map(|unknown| unknown.1)
    }

    /// Every unknown's variable, element and coordinate, as tables list them: parameters and then
    /// missing cells, each in the order of its indices.
    pub fn listed(&self, dataset: &Dataset) -> Vec<(VariableId, usize, usize)> {
        let variables = dataset.spec.variables.iter().enumerate();
        let (cells, parameters): (Vec<_>, Vec<_>) =
            variables.partition(|(_, variable)| variable.column().is_some());
        let mut listed = Vec::with_capacity(self.len);
        for (id, variable) in parameters.into_iter().chain(cells) {
            let mut own = self.of(id).to_vec();
            if !variable.axes.is_sorted() {
                own.sort_by_cached_key(|&(element, _)| {
                    dataset.indices(variable.space, variable.axes, element)
                });
            }
            listed.extend(own.into_iter().map(|(element, coordinate)| (id, element, coordinate)));
        }
        listed
    }
}
