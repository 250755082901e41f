//! Turns the sampler's coordinates into the unknowns' own values.

use crate::density::{Coordinates, Dataset, Evaluator, Unknowns};

/// How many draws to take at once, unless that would make more numbers than [`MAX_NUMBERS`].
const DRAWS: usize = 256;
const MAX_NUMBERS: usize = 1 << 20;

/// In place.
pub fn constrain(dataset: &Dataset, coordinates: &Coordinates, positions: &mut [f64]) {
    let (spec, dimension) = (dataset.spec, coordinates.len());
    let largest = dataset.largest_size();
    for batch in positions.chunks_mut((MAX_NUMBERS / largest).clamp(1, DRAWS) * dimension) {
        let free: Vec<&[f64]> = batch.chunks_exact(dimension).collect();
        let mut evaluator =
            Evaluator::new(dataset, Some(Unknowns { coordinates, free: &free, values: &[] }));
        let mut computed = Vec::new();
        for unknown in spec.unknowns.iter().filter(|unknown| !spec.is_unconstrained(unknown)) {
            for some in coordinates.of(unknown.variable).chunks(evaluator.batch()) {
                let elements: Vec<usize> = some.iter().map(|&(element, _)| element).collect();
                computed.push((some, evaluator.values(unknown.value, &elements)));
            }
        }
        let draws = free.len();
        for (some, values) in computed {
            for (&(_, coordinate), values) in some.iter().zip(values.chunks_exact(draws)) {
                batch
                    .chunks_exact_mut(dimension)
                    .zip(values)
                    .for_each(|(position, &value)| position[coordinate] = value);
            }
        }
    }
}
