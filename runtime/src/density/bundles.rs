//! Puts a few weighted vectors in place of an MvNormal's many. The macro's `lower::bundles` says why
//! that is exact.

use std::collections::BTreeMap;

use super::spec::{Axis, Bundle, NodeId};
use super::{Dataset, Evaluator, Rewrite, simplex};

/// For each column and place along the vectors, every vector's value.
type ByVector = Vec<Vec<f64>>;

/// An example of its set, its weight, and its value for each column and place.
type StandIn = (usize, f64, Vec<f64>);

impl Dataset {
    /// Once the cells have been dropped.
    pub(super) fn bundle(&mut self) {
        self.bundled.clear();
        for bundle in self.spec.bundles {
            let (all, size) = (self.stand_ins(bundle), self.lengths[bundle.along]);
            let start = if let Axis::Range { start, .. } = self.spec.axes[bundle.vectors] {
                start
            } else {
                0
            };
            self.lengths[bundle.axis] = all.len();
            self.bundled.push(all.iter().map(|own| (start + own.0) as f64).collect());
            self.bundled.push(all.iter().map(|own| own.1).collect());
            for first in (0..bundle.columns.len()).map(|column| column * size) {
                let at_place = |place: usize| all.iter().map(move |own| own.2[first + place]);
                self.bundled.push((0..size).flat_map(at_place).collect());
            }
            self.kept = self.observed_figures();
        }
    }

    fn by_vector(&self, bundle: &Bundle, nodes: &[NodeId]) -> ByVector {
        let (vectors, along) =
            (self.shape(bundle.space, bundle.vectors), self.shape(bundle.space, bundle.along));
        let mut evaluator = Evaluator::new(self, None);
        let at_each_place = |&id: &NodeId| {
            let all = evaluator.all(id, bundle.space);
            (0..along.size).map(move |place| {
                (0..vectors.size)
                    .map(|vector| all[vector * vectors.stride + place * along.stride])
                    .collect()
            })
        };
        nodes.iter().flat_map(at_each_place).collect()
    }

    fn stand_ins(&self, bundle: &Bundle) -> Vec<StandIn> {
        let [keys, columns] =
            [bundle.keys, bundle.columns].map(|nodes| self.by_vector(bundle, nodes));
        let [merges, compresses] =
            [Rewrite::Merge, Rewrite::Compress].map(|rewrite| self.binding.uses(rewrite));
        let mut sets = BTreeMap::<Vec<u64>, Vec<usize>>::new();
        for vector in 0..self.lengths[bundle.vectors] {
            let others = columns
                .iter()
                .map(|own| if compresses { simplex::oddity(own[vector]) } else { own[vector] });
            let alone = (!merges && !compresses).then_some(vector as f64);
            let key = keys.iter().map(|own| own[vector]).chain(others).chain(alone);
            sets.entry(key.map(f64::to_bits).collect()).or_default().push(vector);
        }
        sets.values().flat_map(|set| compressed(set, &columns)).collect()
    }
}

/// What is the same at every visit, or throughout the set, needs no room of its own.
fn compressed(set: &[usize], columns: &ByVector) -> Vec<StandIn> {
    let plain = |vector: usize| Vec::from_iter(columns.iter().map(|column| column[vector]));
    let mut distinct: Vec<&[f64]> = Vec::new();
    let mut place_of = |column| {
        let column: &Vec<f64> = column;
        set.iter().find(|&&vector| column[vector].to_bits() != column[set[0]].to_bits())?;
        let known = distinct
            .iter()
            .position(|other| set.iter().all(|&vector| other[vector] == column[vector]));
        Some(known.unwrap_or_else(|| {
            distinct.push(column);
            distinct.len() - 1
        }))
    };
    let places = Vec::from_iter(columns.iter().map(&mut place_of));
    if set.len() <= distinct.len() + 1 {
        return set.iter().map(|&vector| (vector, 1.0, plain(vector))).collect();
    }
    let column =
        |at: usize, some: &[usize]| some.iter().map(|&vector| distinct[at][vector]).collect();
    let stand_in = |corner: Vec<f64>| {
        let values = places
            .iter()
            .zip(plain(set[0]))
            .map(|(place, same)| place.map_or(same, |at| corner[at]));
        (set[0], set.len() as f64 / (distinct.len() + 1) as f64, values.collect())
    };
    simplex::corners(set, [distinct.len(); 2], column).into_iter().map(stand_in).collect()
}
