//! Finds the axes of rows: columns that meet in a statement share one.

use super::Variable;
use crate::graph::{Axes, VariableId};
use crate::mistake::{Mistake, Mistakes};

/// Sets each variable's axes, and returns how many there are.
pub fn assign(variables: &mut [Variable], order: &[VariableId], mistakes: &mut Mistakes) -> usize {
    // For each variable that varies by row, the first column that it has met.
    let mut anchors: Vec<Option<VariableId>> =
        variables.iter().enumerate().map(|(id, v)| v.is_column().then_some(id)).collect();
    for &id in order {
        let variable = &variables[id];
        for &(parent, token) in &variable.parents {
            let Some(theirs) = anchors[parent] else { continue };
            if variable.is_distributed() && !variable.is_column() {
                let (name, column) = (variable.name.clone(), variables[parent].name.clone());
                mistakes.push(Mistake::ScalarVariesByRow { name, column }.at(token));
                break;
            }
            let ours = *anchors[id].get_or_insert(theirs);
            for anchor in anchors.iter_mut().flatten().filter(|anchor| **anchor == ours.max(theirs))
            {
                *anchor = ours.min(theirs);
            }
        }
    }
    let firsts: Vec<VariableId> =
        (0..variables.len()).filter(|&id| anchors[id] == Some(id)).collect();
    for (variable, anchor) in variables.iter_mut().zip(anchors) {
        let axis = firsts.iter().position(|&first| Some(first) == anchor);
        variable.axes = axis.map(Axes::one).unwrap_or_default();
    }
    firsts.len()
}
