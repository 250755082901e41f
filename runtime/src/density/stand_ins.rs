//! Values, one for each draw, that an evaluator reads in place of some cells and unknowns.

use std::collections::HashMap;
use std::sync::Arc;

use super::Evaluator;
use super::forward::{Reads, Variables};
use super::spec::{Leaf, NodeId, Spec, VariableId};

#[derive(Clone, Default)]
pub struct StandIns {
    /// For each node, whether it may read one, even if it is otherwise data.
    touched: Arc<[bool]>,
    /// By whether the variable is `is_missing` of a column, and by that column or the variable.
    slots: HashMap<(bool, VariableId), Slots>,
}

#[derive(Clone, Default)]
struct Slots {
    /// Where each element's draws start.
    starts: HashMap<usize, usize>,
    values: Vec<f64>,
}

fn key(spec: &Spec, variable: VariableId) -> (bool, VariableId) {
    spec.indicated(variable).map_or((false, variable), |column| (true, column))
}

impl StandIns {
    /// None so far, with room for those of these variables, each of which has a `~`.
    pub fn new(spec: &Spec, reads: &Reads, variables: &Variables) -> Self {
        Self {
            touched: (0..spec.nodes.len()).map(|id| reads.touches(id, variables)).collect(),
            slots: variables.iter().map(|&id| (key(spec, id), Slots::default())).collect(),
        }
    }

    pub fn touch(&self, id: NodeId) -> bool {
        self.touched.get(id).is_some_and(|&touched| touched)
    }
}

impl Evaluator<'_> {
    /// What was computed from earlier values stays, until [`Self::forget_stand_ins`].
    pub fn stand_in(&mut self, variable: VariableId, elements: &[usize], values: &[f64]) {
        let (draws, key) = (self.draws(), key(self.dataset().spec, variable));
        let slots = self.stand_ins.slots.get_mut(&key).expect("room was made for the variable");
        for (&element, own) in elements.iter().zip(values.chunks_exact(draws)) {
            let start = *slots.starts.entry(element).or_insert(slots.values.len());
            match slots.values.get_mut(start..start + draws) {
                Some(earlier) => earlier.copy_from_slice(own),
                None => slots.values.extend_from_slice(own),
            }
        }
    }

    /// Forgets all that was computed from them.
    pub fn forget_stand_ins(&mut self) {
        self.kept.retain(|&id, _| !self.stand_ins.touch(id));
    }

    /// A leaf's values, if its variable may have stand-ins.
    pub(super) fn stood_in(
        &self,
        leaf: Leaf,
        variable: VariableId,
        elements: &[usize],
    ) -> Option<Vec<f64>> {
        let is_indicator = leaf == Leaf::Missing;
        let slots = self.stand_ins.slots.get(&(is_indicator, variable));
        let slots = slots.filter(|_| is_indicator || leaf.holds_cells())?;
        let mut values = Vec::with_capacity(elements.len() * self.draws());
        for element in elements {
            match slots.starts.get(element) {
                Some(&start) => values.extend_from_slice(&slots.values[start..][..self.draws()]),
                None if is_indicator => {
                    let data = Evaluator::new(self.dataset(), None);
                    values.extend(data.leaf(leaf, variable, &[*element]).repeat(self.draws()));
                }
                None => values.extend(self.leaf(Leaf::Value, variable, &[*element])),
            }
        }
        if matches!(leaf, Leaf::Code | Leaf::ObservedCode) {
            let code = self.dataset().coder(variable);
            values.iter_mut().for_each(|value| *value = code(*value));
        }
        Some(values)
    }
}
