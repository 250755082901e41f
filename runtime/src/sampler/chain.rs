//! One chain: a start, warm-up, then the draws that are kept.

use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::hamiltonian::{Hamiltonian, Point, Whitening};
use super::learn_metric::{self, Window};
use super::step_size::{self, DualAveraging};
use super::trajectory::{Advance, Ending, Probe, Trajectory, Transition};
use super::{Nuts, Progress, Target, start, windows};
use crate::{Error, Result};

#[derive(Clone)]
pub struct Chain {
    /// One position after another.
    pub positions: Vec<f64>,
    /// How each was reached.
    pub transitions: Vec<Transition>,
    pub step_size: f64,
    /// Warm-up included.
    pub gradients: u64,
}

/// What the chains of a run share.
pub struct Job<'a> {
    pub settings: &'a Nuts,
    pub seed: u64,
    pub dimension: usize,
    /// Of a stored draw, which starts with the position.
    pub width: usize,
    pub diagonal: usize,
    pub progress: &'a Progress,
}

struct Sampler<'a, 't> {
    job: &'a Job<'a>,
    trajectory: Trajectory<'t>,
    rng: ChaCha8Rng,
}

impl Job<'_> {
    pub(super) fn run(&self, index: usize, target: &mut dyn Target) -> Result<Chain> {
        let Self { settings, dimension, width, .. } = *self;
        let (mut positions, mut transitions) = (Vec::new(), Vec::new());
        (positions.try_reserve_exact(settings.draws.saturating_mul(width)))
            .and(transitions.try_reserve_exact(settings.draws))
            .map_err(|_| settings.out_of_memory(width))?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(index as u64);
        if dimension == 0 {
            if !target.evaluate(&[], &mut []).is_finite() {
                return Err(Error::NoStart { position: Vec::new() });
            }
            positions.resize(settings.draws * width, f64::NAN);
            transitions
                .resize(settings.draws, Transition { ending: Ending::UTurn, acceptance: 1.0 });
            target.finish(&mut positions, &mut rng);
            return Ok(Chain { positions, transitions, step_size: f64::NAN, gradients: 1 });
        }

        let identity = Whitening::identity(dimension, self.diagonal);
        let mut hamiltonian =
            Hamiltonian::new(target, dimension, identity, settings.instruction_set.lanes());
        let start = start::find(&mut hamiltonian, settings.warmup, &mut rng)?;
        hamiltonian.set_whitening(learn_metric::first_guess(hamiltonian.whitening(), &start));

        let trajectory = Trajectory::new(hamiltonian, start, settings.max_depth);
        let mut sampler = Sampler { job: self, trajectory, rng };
        let step_size = sampler.warm_up();
        for _ in 0..settings.draws {
            transitions.push(sampler.advance(step_size));
            positions.extend_from_slice(&sampler.trajectory.point().position[..dimension]);
            positions.resize(transitions.len() * width, f64::NAN);
        }
        let Hamiltonian { target, gradients, .. } = sampler.trajectory.hamiltonian;
        target.finish(&mut positions, &mut sampler.rng);
        Ok(Chain {
            positions,
            transitions,
            step_size,
            gradients: gradients + target.own_gradients(),
        })
    }
}

impl Sampler<'_, '_> {
    fn advance(&mut self, step: f64) -> Transition {
        self.job.progress.tick();
        self.trajectory.jump(&mut self.rng);
        self.job.settings.instruction_set.run(Advance(&mut self.trajectory, step, &mut self.rng))
    }

    /// Returns the step size to sample with.
    fn warm_up(&mut self) -> f64 {
        let lengths = windows::lengths(self.job.settings.warmup);
        let mut step = 1.0;
        for (at, &length) in lengths.iter().enumerate() {
            let mut window = Window::new(self.trajectory.hamiltonian.whitening(), length);
            step = self.tune_step(step, length, |point| window.add(point));
            if at + 2 >= lengths.len() {
                let position = self.trajectory.point().position[..self.job.dimension].to_vec();
                self.trajectory.hamiltonian.target.survey(&position, &window.conditional_scales());
            }
            let hamiltonian = &mut self.trajectory.hamiltonian;
            hamiltonian.set_whitening(window.learn(hamiltonian.whitening()));
        }
        self.tune_step(step, self.job.settings.warmup - lengths.iter().sum::<usize>(), |_| ())
    }

    fn tune_step(&mut self, step: f64, iterations: usize, mut record: impl FnMut(&Point)) -> f64 {
        let Nuts { instruction_set, target_accept, .. } = *self.job.settings;
        let probe = |step| instruction_set.run(Probe(&mut self.trajectory, step, &mut self.rng));
        let mut averaging = DualAveraging::new(step_size::first_guess(step, probe), target_accept);
        for _ in 0..iterations {
            averaging.update(self.advance(averaging.exploring()).acceptance);
            record(self.trajectory.point());
        }
        averaging.settled()
    }
}
