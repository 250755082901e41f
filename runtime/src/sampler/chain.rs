//! One chain: a start, warm-up, then the draws that are kept.

use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::hamiltonian::Hamiltonian;
use super::trajectory::{Advance, Ending, Trajectory, Transition};
use super::whitening::Whitening;
use super::{Metric, Nuts, Progress, Shape, Target, learn_metric, start, warm_up};
use crate::math::InstructionSet;
use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Chain {
    /// One draw after another.
    pub positions: Vec<f64>,
    /// How each was reached.
    pub transitions: Vec<Transition>,
    pub step_size: f64,
    /// How many iterations of warm-up it had.
    pub warmup: usize,
    /// Warm-up included.
    pub gradients: u64,
}

impl Chain {
    pub(super) fn reserve(&mut self, settings: &Nuts, shape: Shape, draws: usize) -> Result<()> {
        (self.positions.try_reserve_exact(draws.saturating_mul(shape.width)))
            .and(self.transitions.try_reserve_exact(draws))
            .map_err(|_| settings.out_of_memory(shape.width))
    }
}

pub struct Sampler<'t> {
    pub shape: Shape,
    pub(super) trajectory: Trajectory<'t>,
    pub(super) rng: ChaCha8Rng,
    pub(super) instruction_set: InstructionSet,
    step: f64,
    warmup: usize,
}

impl<'t> Sampler<'t> {
    pub fn warmed_up(
        settings: &Nuts,
        shape: Shape,
        target: Box<dyn Target + 't>,
        (seed, index): (u64, usize),
        progress: &Progress,
    ) -> Result<Self> {
        let (mut rng, Shape { dimension, locals, .. }) = (ChaCha8Rng::seed_from_u64(seed), shape);
        rng.set_stream(index as u64);
        let (mut identity, instruction_set) = (
            Whitening::identity(dimension, settings.diagonal_len(dimension, locals)),
            settings.binding.instruction_set,
        );
        if shape.is_curved && settings.metric == Metric::Auto {
            identity.uncoupled = (0..identity.dense.nrows()).collect();
        }
        let mut hamiltonian =
            Hamiltonian::new(target, dimension, identity, instruction_set.lanes());
        let mut start =
            start::find(&mut hamiltonian, shape.cells, settings.warmup != Some(0), &mut rng)?;
        if let given @ [_, ..] = &settings.starts_of(index)[..] {
            hamiltonian.target.set(&mut start.position[..dimension], given)?;
            hamiltonian.evaluate(&mut start);
            if !start::is_usable(&start) {
                let problem = format!(
                    "the log density or its gradient is not finite at the starting values of chain {index}"
                );
                return Err(Error::Settings(problem));
            }
        }
        hamiltonian.set_whitening(learn_metric::first_guess(hamiltonian.whitening(), &start));

        let trajectory = Trajectory::new(hamiltonian, start, settings.max_depth);
        let mut sampler =
            Self { shape, trajectory, rng, instruction_set, step: f64::NAN, warmup: 0 };
        if dimension > 0 {
            (sampler.step, sampler.warmup) = warm_up::run(&mut sampler, settings, progress);
        }
        Ok(sampler)
    }

    pub(super) fn advance(&mut self, step: f64) -> Transition {
        if self.shape.dimension == 0 {
            return Transition {
                ending: Ending::UTurn,
                acceptance: 1.0,
                energy: f64::NAN,
                was_refined: false,
            };
        }
        self.trajectory.jump(&mut self.rng);
        self.instruction_set.run(Advance(&mut self.trajectory, step, &mut self.rng))
    }

    pub fn draw(&mut self, chain: &mut Chain, draws: usize, progress: &Progress) {
        let (Shape { dimension, width, .. }, first) = (self.shape, chain.positions.len());
        for _ in 0..draws {
            progress.tick();
            chain.transitions.push(self.advance(self.step));
            chain.positions.extend_from_slice(&self.trajectory.point().position[..dimension]);
            let last = chain.positions.len() - dimension;
            self.trajectory.hamiltonian.warps.to_target(&mut chain.positions[last..]);
            chain.positions.resize(chain.transitions.len() * width, f64::NAN);
        }
        let Hamiltonian { target, gradients, .. } = &mut self.trajectory.hamiltonian;
        target.finish(&mut chain.positions[first..], &mut self.rng);
        (chain.step_size, chain.warmup, chain.gradients) =
            (self.step, self.warmup, *gradients + target.own_gradients());
    }
}
