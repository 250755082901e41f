//! The values that a discrete unknown can take.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::cases::MAX_COMBINATIONS;
use super::labels::spelt;
use super::spec::{Discrete, VariableId};
use super::{Dataset, Evaluator};
use crate::data::Element;
use crate::{Error, Result};

/// A count without labels is summarised as a category if it has no more values than this.
const MAX_NUMBERED: u32 = 20;

/// The labels of a discrete variable, and what each is among its draws.
pub struct Categories {
    pub labels: Vec<String>,
    pub values: Vec<f64>,
    pub is_text: bool,
}

impl Dataset {
    /// Those of a discrete variable's elements that no data give.
    pub fn unknown_elements(&self, id: VariableId) -> Vec<usize> {
        let (discrete, space) = (self.spec.discrete(id), self.spec.variables[id].space);
        discrete.map_or(Vec::new(), |discrete| Evaluator::those_where(self, discrete.mask, space))
    }

    /// The first state of each element, and the last.
    pub fn ends(&self, discrete: &Discrete) -> [Vec<f64>; 2] {
        let space = self.spec.variables[discrete.variable].space;
        [discrete.low, discrete.high].map(|end| Evaluator::new(self, None).all(end, space))
    }

    /// The numbers that some element can be, if there are at most `most`.
    fn support(&self, discrete: &Discrete, most: u32) -> Option<RangeInclusive<u32>> {
        let [low, high] = self.ends(discrete);
        let (low, high) = (low.into_iter().reduce(f64::min)?, high.into_iter().reduce(f64::max)?);
        (!discrete.by_label && high - low < most.into()).then_some(low as u32..=high as u32)
    }

    /// For each incomplete index, its distribution's support.
    pub(super) fn possible_labels(&self) -> Result<Vec<(VariableId, RangeInclusive<u32>)>> {
        let mut possible = Vec::new();
        for discrete in self.spec.discrete {
            let id = discrete.variable;
            let Some((labels, _)) = self.labels_of(id) else { continue };
            if discrete.by_label && labels.is_empty() && !self.cells[id].is_empty() {
                let problem = "no cell is observed, so nothing shows its labels; list them in `#[categories(..)]`";
                return Err(Error::data(&[self.spec.variables[id].name], None, problem.into()));
            }
            possible.extend(
                self.support(discrete, MAX_COMBINATIONS as u32).map(|support| (id, support)),
            );
        }
        Ok(possible)
    }

    pub fn categories(&self, id: VariableId) -> Option<Arc<Categories>> {
        let discrete = self.spec.discrete(id)?;
        let element =
            self.spec.variables[id].column().map_or(Element::Count, |column| column.element);
        let (labels, values) = match self.labels_of(id) {
            Some((labels, values)) => (labels.into(), values.into()),
            None => {
                let values = self.support(discrete, MAX_NUMBERED)?.map(f64::from);
                values.map(|value| (spelt(value, element), value)).unzip()
            }
        };
        Some(Categories { labels, values, is_text: element == Element::Text }.into())
    }

    /// The same for a column that is drawn although no cell of it can be missing.
    pub fn outcome_categories(&self, id: VariableId) -> Option<Arc<Categories>> {
        self.categories(id).or_else(|| {
            let element = self.spec.variables[id].column()?.element;
            let flags = ([0.0, 1.0].map(|value| spelt(value, element)).into(), vec![0.0, 1.0]);
            let own = self.labels_of(id).map(|(labels, values)| (labels.into(), values.into()));
            let (labels, values) = own.or((element == Element::Flag).then_some(flags))?;
            Some(Categories { labels, values, is_text: element == Element::Text }.into())
        })
    }
}
