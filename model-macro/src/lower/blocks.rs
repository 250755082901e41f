//! Finds the continuous unknowns that belong to one row or group along with discrete ones.
//!
//! Once those are summed out, such an unknown may have a far mode for each of their values. Given
//! all else the rows' blocks are independent, so the runtime can let them all jump at once.

use std::collections::{BTreeMap, BTreeSet};

use super::Lowering;
use super::nesting::Nesting;
use crate::graph::{Axes, Leaf, Term, VariableId, reachable};

#[derive(Default)]
pub struct Block<'g> {
    /// Each with the unit of each of its elements.
    pub unknowns: Vec<(VariableId, Term<'g>)>,
    /// The terms that read them, by number, with the unit of each element.
    terms: BTreeMap<usize, Term<'g>>,
}

impl<'g> Block<'g> {
    /// Each unit's total of what is left of the terms, once the discrete unknowns have gone.
    pub fn rest(&self, terms: &[(Axes, Term<'g>)], unit: Axes) -> Term<'g> {
        let each = self.terms.iter().map(|(&at, owner)| match terms[at] {
            (axes, term) if axes == unit => term,
            (axes, term) => term.scatter(owner.spread(axes), unit),
        });
        each.fold(terms[0].1.number(0.0), |sum, term| sum + term)
    }
}

impl<'g> Lowering<'g, '_> {
    /// By the unit of an outermost level.
    pub(super) fn blocks(&self, nestings: &[Nesting<'g>]) -> BTreeMap<Axes, Block<'g>> {
        let mut discrete: BTreeMap<Axes, BTreeSet<VariableId>> = BTreeMap::new();
        for nesting in nestings {
            discrete.entry(nesting.units()[0]).or_default().extend(&nesting.variables);
        }
        let mut blocks: BTreeMap<Axes, Block> = BTreeMap::new();
        for (&unit, discrete) in discrete.iter().filter(|(unit, _)| !unit.is_empty()) {
            // A row's unknown belongs to its site only once something of the site's is known to.
            let (mut members, mut known) = (discrete.clone(), 0);
            while std::mem::replace(&mut known, members.len()) < members.len() {
                for &id in self.scope.order.iter().filter(|id| self.unknowns.contains_key(id)) {
                    if !members.contains(&id)
                        && let Some(own) = self.block_of(id, unit, &members)
                    {
                        let block = blocks.entry(unit).or_default();
                        block.unknowns.extend(own.unknowns);
                        block.terms.extend(own.terms);
                        members.insert(id);
                    }
                }
            }
        }
        blocks
    }

    /// `None` if the unknown reaches beyond its own unit.
    fn block_of(
        &self,
        id: VariableId,
        unit: Axes,
        members: &BTreeSet<VariableId>,
    ) -> Option<Block<'g>> {
        let free = Some(self.leaf(Leaf::Free, id)).filter(|free| !free.is_scalar())?;
        let mut nesting = Nesting::new(members.iter().copied().chain([id]).collect());
        let mut readers = Vec::new();
        for (at, &(_, term)) in self.terms.iter().enumerate() {
            nesting.add(term).ok()?;
            if reachable([term], Term::moves).contains(&free) {
                readers.push((
                    at,
                    nesting.home(term).filter(|_| self.summed_in(term).is_subset(members))?,
                ));
            }
        }
        let owner = |home| nesting.owner(home, unit, free);
        Some(Block {
            unknowns: vec![(id, owner(free.axes())?.spread(free.axes()))],
            terms: readers
                .into_iter()
                .map(|(at, home)| Some((at, owner(home)?)))
                .collect::<Option<_>>()?,
        })
    }
}
