//! Where each unknown lies in a draw: sampled arrays, then sampled scalars, then those that are
//! drawn afterwards. The sampler's position is the first two parts.

use super::Dataset;
use super::spec::{Spec, VariableId};

/// Unknown elements and their coordinates, by element.
pub type Places = Vec<(usize, usize)>;

pub struct Coordinates {
    /// For each variable.
    sampled: Vec<Places>,
    drawn: Vec<Places>,
    /// How many are sampled.
    pub dimension: usize,
    len: usize,
}

impl Coordinates {
    pub fn new(spec: &Spec) -> Self {
        let none = vec![Vec::new(); spec.variables.len()];
        Self { sampled: none.clone(), drawn: none, dimension: 0, len: 0 }
    }

    /// For draws that were laid out elsewhere, from each variable's places in them.
    pub fn from_places(mut sampled: Vec<Places>) -> Self {
        sampled.iter_mut().for_each(|places| places.sort_unstable());
        let len = sampled.iter().flatten().map(|place| place.1 + 1).max().unwrap_or(0);
        Self { drawn: vec![Vec::new(); sampled.len()], sampled, dimension: len, len }
    }

    /// Gives the next coordinates to these elements, in the order given. All that are sampled
    /// must come before any that is not.
    pub fn assign(&mut self, variable: VariableId, elements: &[usize], is_sampled: bool) -> Places {
        let places = &mut if is_sampled { &mut self.sampled } else { &mut self.drawn }[variable];
        let added = Vec::from_iter(elements.iter().copied().zip(self.len..));
        places.extend(&added);
        places.sort();
        self.len += elements.len();
        self.dimension = if is_sampled { self.len } else { self.dimension };
        added
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn sampled(&self, variable: VariableId) -> &[(usize, usize)] {
        &self.sampled[variable]
    }

    pub fn of(&self, variable: VariableId) -> impl Iterator<Item = (usize, usize)> {
        self.sampled[variable].iter().chain(&self.drawn[variable]).copied()
    }

    /// `None` if that element is observed or fixed.
    pub fn find(&self, variable: VariableId, element: usize) -> Option<usize> {
        [&self.sampled[variable], &self.drawn[variable]].into_iter().find_map(|places| {
            let without_gaps = places.get(element).filter(|place| place.0 == element);
            let found = without_gaps.or_else(|| {
                places.get(places.binary_search_by_key(&element, |place| place.0).ok()?)
            });
            found.map(|place| place.1)
        })
    }

    /// Every unknown's variable, element and coordinate, as tables list them: parameters and then
    /// missing cells, each in the order of its indices.
    pub fn listed(&self, dataset: &Dataset) -> Vec<(VariableId, usize, usize)> {
        let variables = dataset.spec.variables.iter().enumerate();
        let (cells, parameters): (Vec<_>, Vec<_>) =
            variables.partition(|(_, variable)| variable.column().is_some());
        let mut listed = Vec::with_capacity(self.len);
        for (id, variable) in parameters.into_iter().chain(cells) {
            let mut own = Vec::from_iter(self.of(id));
            own.sort();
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
