//! Puts variables after those that they depend on, and finds cycles.

use super::Variable;
use crate::graph::VariableId;
use crate::mistake::{Mistake, Mistakes};

/// A depth-first search with its own stack: a chain of `let`s may be any length.
pub fn parents_first(variables: &[Variable], mistakes: &mut Mistakes) -> Vec<VariableId> {
    let mut order = Vec::new();
    let mut seen = vec![false; variables.len()];
    for root in 0..variables.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, variables[root].parents.iter())];
        while let Some((id, parents)) = path.last_mut() {
            let Some(&(parent, token)) = parents.next() else {
                order.push(*id);
                path.pop();
                continue;
            };
            if !std::mem::replace(&mut seen[parent], true) {
                path.push((parent, variables[parent].parents.iter()));
            } else if let Some(start) = path.iter().position(|&(id, _)| id == parent) {
                let names = path[start..].iter().map(|&(id, _)| variables[id].name.clone());
                mistakes.push(Mistake::Cycle { names: names.collect() }.at(token));
            }
        }
    }
    order
}
