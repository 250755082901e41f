//! The elements of any variable and their draws, for code that serves every model.

use crate::Draws;
use crate::density::Dataset;
use crate::density::spec::VariableId;
use crate::fit::Fitted;

impl Dataset {
    /// A variable's elements, with its last index changing fastest.
    pub fn in_order(&self, id: VariableId) -> Vec<usize> {
        let variable = &self.spec.variables[id];
        variable.axes.iter().fold(vec![0], |firsts, &axis| {
            let shape = self.shape(variable.space, axis);
            let along =
                |first: usize| (0..shape.size).map(move |index| first + index * shape.stride);
            firsts.into_iter().flat_map(along).collect()
        })
    }

    /// The `#[label]` of an element's row.
    pub fn row_name_of(&self, id: VariableId, element: usize) -> Option<&str> {
        let places = self.places(self.spec.variables[id].space, element);
        places.into_iter().find_map(|(axis, index)| self.row_name(axis, index))
    }
}

impl Fitted {
    /// Each unknown's variable and element, in the order of the summary.
    pub fn unknowns(&self) -> Vec<(VariableId, usize)> {
        let all = self.coordinates.listed(&self.dataset);
        all.into_iter().map(|(id, element, _)| (id, element)).collect()
    }

    /// Some elements of a variable in some draws, with each element's draws side by side.
    pub fn values_of(&self, id: VariableId, elements: &[usize], draws: &[&[f64]]) -> Vec<f64> {
        let node = self.dataset.spec.variables[id].value;
        self.by_element(draws, elements, |evaluator, elements| evaluator.values(node, elements))
    }

    pub fn draws_of(&self, id: VariableId, elements: &[usize]) -> Vec<Draws> {
        let (run, categories) = (self.posterior.run(), self.dataset.categories(id));
        let values = self.values_of(id, elements, &Vec::from_iter(run.positions()));
        let draws = |own: &[f64]| Draws::new(own.into(), run.chains.len(), categories.clone());
        values.chunks(run.len()).map(draws).collect()
    }
}
