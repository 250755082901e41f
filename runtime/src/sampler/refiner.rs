//! Takes a step again in smaller ones where the curvature is too high for it: WALNUTS, by Bou-Rabee,
//! Carpenter, Kleppe and Liu (2025), arXiv 2506.18746.

use fearless_simd::Simd;

use super::hamiltonian::{Hamiltonian, Point};
use super::trajectory::Ending;
use crate::math::Aligned;

/// How far the energy may range within one step.
const TOLERANCE: f64 = 4.0;
const MAX_HALVINGS: u32 = 6;

type State = (Point, Aligned);

#[inline(always)]
pub fn is_smooth(energy: f64, other: f64) -> bool {
    (energy - other).abs() <= TOLERANCE
}

pub struct Refiner {
    /// Where the small steps have reached, and room for the next.
    reached: State,
    next: State,
}

impl Refiner {
    pub fn new(hamiltonian: &Hamiltonian) -> Self {
        let state = (hamiltonian.new_point(), hamiltonian.new_vector());
        Self { reached: state.clone(), next: state }
    }

    /// Takes the fewest steps that are smooth. For the posterior to stay unchanged, the way back
    /// must need just as many.
    #[inline(always)]
    pub fn step<S: Simd>(
        &mut self,
        simd: S,
        hamiltonian: &mut Hamiltonian,
        step: f64,
        from: (&Point, &[f64]),
        (to, momentum): (&mut Point, &mut Aligned),
    ) -> Result<(), Ending> {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut halvings = 1;
                while !self.follow(simd, hamiltonian, (step, halvings), from) {
                    if halvings == MAX_HALVINGS {
                        return Err(Ending::Divergence);
                    }
                    halvings += 1;
                }
                std::mem::swap(to, &mut self.reached.0);
                std::mem::swap(momentum, &mut self.reached.1);
                for fewer in 0..halvings {
                    if self.follow(simd, hamiltonian, (-step, fewer), (to, momentum)) {
                        return Err(Ending::Irreversible);
                    }
                }
                Ok(())
            },
        )
    }

    /// Whether the whole way is smooth.
    #[inline(always)]
    fn follow<S: Simd>(
        &mut self,
        simd: S,
        hamiltonian: &mut Hamiltonian,
        (step, halvings): (f64, u32),
        start: (&Point, &[f64]),
    ) -> bool {
        let (count, mut lowest, mut highest) = (1u32 << halvings, start.0.energy, start.0.energy);
        for taken in 0..count {
            let from = if taken == 0 { start } else { (&self.reached.0, &self.reached.1[..]) };
            hamiltonian.step(
                simd,
                step / f64::from(count),
                from,
                (&mut self.next.0, &mut self.next.1),
            );
            std::mem::swap(&mut self.reached, &mut self.next);
            let energy = self.reached.0.energy;
            if !(is_smooth(energy, lowest) && is_smooth(energy, highest)) {
                return false;
            }
            (lowest, highest) = (lowest.min(energy), highest.max(energy));
        }
        true
    }
}
