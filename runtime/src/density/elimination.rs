//! Takes unknowns away from the sampler, and lists them in the order in which to draw them again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::coordinates::Places;
use super::spec::{Leaf, Op, RecipeId};
use super::{Binding, Coordinates, Dataset, Evaluator, Rewrite};
use crate::Result;

/// Each round passes over the data, and drops one more cell from the end of a series.
const MAX_ROUNDS: u8 = 100;

pub struct Replay {
    /// For each of the model's integrals.
    pub integrals: Vec<Places>,
    /// Each is drawn from its recipe, given those before it.
    pub recipes: Vec<(RecipeId, Places)>,
}

impl Dataset {
    /// Drops the cells that nothing reads, round after round.
    pub(super) fn eliminate(&mut self, binding: Binding) -> Result<()> {
        let (spec, mut changes) = (self.spec, Vec::new());
        for node in spec.nodes {
            let is_chosen = matches!(node.op, Op::Leaf(Leaf::Dropped | Leaf::Integrates, _));
            changes.push(is_chosen || node.op.operands().iter().any(|&x| changes[x]));
        }
        self.kept.retain(|&id, _| !changes[id]);
        self.dropped.clear();
        self.binding = binding;
        for round in (1..=MAX_ROUNDS).filter(|_| binding.uses(Rewrite::Drop)) {
            let unread = spec.unread.iter().map(|&(id, unread)| {
                (id, Evaluator::those_where(self, unread, spec.variables[id].space))
            });
            let mut has_grown = false;
            for (id, elements) in
                Vec::from_iter(unread.filter(|(_, elements)| !elements.is_empty()))
            {
                let rounds =
                    self.dropped.entry(id).or_insert_with(|| vec![0; self.cells[id].len()]);
                for element in elements {
                    if rounds[element] == 0 {
                        (rounds[element], has_grown) = (round, true);
                    }
                }
            }
            if !has_grown {
                break;
            }
        }
        self.bundle();
        self.compute_kept()
    }
}

impl Replay {
    /// Gives these unknowns the next coordinates.
    pub(super) fn new(dataset: &Dataset, coordinates: &mut Coordinates) -> Self {
        let spec = dataset.spec;
        let those =
            |id: usize, mask| Evaluator::those_where(dataset, mask, spec.variables[id].space);
        let integrals = spec.integrals.iter().map(|integral| {
            coordinates.assign(integral.variable, &those(integral.variable, integral.mask), false)
        });
        let integrals = integrals.collect();

        // What was dropped last may be a parent of what was dropped before it.
        let mut by_round: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (at, recipe) in spec.recipes.iter().enumerate() {
            let rounds = dataset.dropped.get(&recipe.variable);
            for element in those(recipe.variable, recipe.drawn) {
                by_round
                    .entry((Reverse(rounds.map_or(0, |rounds| rounds[element])), at))
                    .or_default()
                    .push(element);
            }
        }
        let recipes = by_round.into_iter().map(|((_, at), elements)| {
            (at, coordinates.assign(spec.recipes[at].variable, &elements, false))
        });
        Self { integrals, recipes: recipes.collect() }
    }
}
