//! The milk model, on any number of simulated species.

use super::{normals, rng, with_gaps};

#[path = "../../examples/milk.rs"]
#[expect(dead_code, reason = "only the example's model is wanted")]
mod example;

pub use example::Milk;

/// From the posterior means for the real species, with the same share of gaps.
pub fn simulate(rows: usize) -> Milk {
    let mut rng = rng();
    let [size, brain, energy] = std::array::from_fn(|_| normals(rows, &mut rng));
    let ln_mass: Vec<f64> = size.iter().map(|z| 1.5 + 1.7 * z).collect();
    let neocortex: Vec<f64> =
        (0..rows).map(|at| 0.64 + 0.023 * ln_mass[at] + 0.044 * brain[at]).collect();
    Milk {
        kcal: (0..rows)
            .map(|at| -0.27 + 1.5 * neocortex[at] - 0.067 * ln_mass[at] + 0.14 * energy[at])
            .collect(),
        mass: ln_mass.iter().map(|ln_mass| ln_mass.exp()).collect(),
        neocortex: with_gaps(neocortex, 12.0 / 29.0, &mut rng),
    }
}
