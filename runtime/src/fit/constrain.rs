//! Turns the sampler's coordinates into the unknowns' own values.

use super::gather;
use crate::density::{Coordinates, Dataset, batches};

/// In place. Parents go first, since an unknown's value may be written in terms of theirs.
pub fn constrain(dataset: &Dataset, coordinates: &Coordinates, positions: &mut [f64]) {
    let spec = dataset.spec;
    let mut positions: Vec<&mut [f64]> = positions.chunks_exact_mut(coordinates.len()).collect();
    for unknown in spec.unknowns.iter().filter(|unknown| !spec.is_unconstrained(unknown)) {
        let mut sweep = dataset.sweep(&[unknown.value]);
        for batch in batches(positions.len()) {
            let positions = &mut positions[batch];
            for &(row, own) in coordinates.of(unknown.variable) {
                sweep.run(positions.len(), |input, out| {
                    let coordinate =
                        coordinates.find(input, row).expect("only unknowns are inputs");
                    gather(positions, coordinate, out);
                });
                positions
                    .iter_mut()
                    .zip(sweep.values(unknown.value))
                    .for_each(|(position, &value)| position[own] = value);
            }
        }
    }
}
