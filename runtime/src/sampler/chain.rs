//! One chain: a start, warm-up, then the draws that are kept. It can pause after any iteration.

use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};

use super::hamiltonian::Hamiltonian;
use super::trajectory::{Advance, Ending, Trajectory, Transition};
use super::warm_up::{self, WarmUp};
use super::watch::{Paused, Watch};
use super::whitening::Whitening;
use super::{Chain, Metric, Nuts, Shape, Target, Task, learn_metric, start};
use crate::math::{InstructionSet, Moments};
use crate::{Error, Result};

/// Added to a chain's index, for the stream that finishes its draws.
const FINISHING: u64 = 1 << 63;

pub struct Sampler<'t> {
    pub settings: &'t Nuts,
    pub task: Task<'t>,
    pub shape: Shape,
    pub trajectory: Trajectory<'t>,
    pub rng: ChaCha8Rng,
    /// Apart, so that which draws are kept, and when, cannot change where the chain goes.
    pub finishing_rng: ChaCha8Rng,
    pub instruction_set: InstructionSet,
    pub course: Course,
}

/// How far a chain has come.
#[derive(Clone, Serialize, Deserialize)]
pub struct Course {
    has_started: bool,
    /// Until it is over.
    warm_up: Option<WarmUp>,
    /// Draws taken since the last that was kept.
    unkept: usize,
    /// How many draws it is to have kept by the end of this round.
    pub goal: usize,
    /// The draws after these are still the sampler's positions, each padded to a whole draw.
    pub finished: usize,
}

impl<'t> Sampler<'t> {
    pub fn new(
        settings: &'t Nuts,
        task: Task<'t>,
        target: Box<dyn Target + 't>,
        (seed, index): (u64, usize),
    ) -> Self {
        let [rng, finishing_rng] = [0, FINISHING].map(|offset| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(offset + index as u64);
            rng
        });
        let shape @ Shape { dimension, locals, .. } = task.shape;
        let (mut identity, instruction_set) = (
            Whitening::identity(dimension, settings.diagonal_len(dimension, locals)),
            settings.binding.instruction_set,
        );
        if shape.is_curved && settings.metric == Metric::Auto {
            identity.uncoupled = (0..identity.dense.nrows()).collect();
        }
        let hamiltonian = Hamiltonian::new(target, dimension, identity, instruction_set.lanes());
        let nowhere = hamiltonian.new_point();
        let trajectory = Trajectory::new(hamiltonian, nowhere, settings.max_depth);
        let course = Course {
            has_started: false,
            warm_up: (dimension > 0).then(|| WarmUp::new(dimension)),
            unkept: 0,
            goal: settings.draws / settings.thin,
            finished: 0,
        };
        Self { settings, task, shape, trajectory, rng, finishing_rng, instruction_set, course }
    }

    fn start(&mut self, chain: &mut Chain) -> Result<()> {
        let (hamiltonian, Shape { dimension, cells, .. }) =
            (&mut self.trajectory.hamiltonian, self.shape);
        let mut start =
            start::find(hamiltonian, cells, self.settings.warmup != Some(0), &mut self.rng)?;
        if let given @ [_, ..] = &self.settings.starts_of(chain.index)[..] {
            hamiltonian.target.set(&mut start.position[..dimension], given)?;
            hamiltonian.evaluate(&mut start);
            if !start::is_usable(&start) {
                return Err(Error::Settings(format!(
                    "the log density or its gradient is not finite at the starting values of chain {}",
                    chain.index
                )));
            }
        }
        hamiltonian.set_whitening(learn_metric::first_guess(hamiltonian.whitening(), &start));
        *self.trajectory.point_mut() = start;
        if let Some(selection) = self.task.selection {
            chain.halves = vec![Moments::new(selection.summarised.len()); 2];
        }
        (chain.step_size, self.course.has_started) = (f64::NAN, true);
        Ok(())
    }

    /// About how many, for the progress bar.
    pub fn iterations_left(&self, chain: &Chain, goal: usize) -> usize {
        let usual = self.settings.warmup.unwrap_or(warm_up::TYPICAL);
        self.course.warm_up.as_ref().map_or(0, |warm_up| usual.saturating_sub(warm_up.len()))
            + goal.saturating_sub(chain.transitions.len()) * self.settings.thin
    }

    /// Until the end of a round, or until the watch calls for a pause. A chain that was resumed
    /// ends the round that it was in before it turns to `goal`.
    pub fn go_on(&mut self, chain: &mut Chain, goal: usize, watch: &Watch) -> Result<()> {
        if !self.course.has_started {
            self.start(chain)?;
        }
        if self.course.finished == self.course.goal {
            self.course.goal = goal;
        }
        if self.warm_up(chain, watch).and_then(|()| self.draw(chain, watch)).is_ok() {
            self.finish(chain);
        }
        Ok(())
    }

    fn warm_up(&mut self, chain: &mut Chain, watch: &Watch) -> Result<(), Paused> {
        let Some(mut warm_up) = self.course.warm_up.take() else { return Ok(()) };
        let outcome = warm_up.go_on(self, watch);
        (chain.step_size, chain.warmup) = (warm_up.step, warm_up.len());
        self.course.warm_up = outcome.is_err().then_some(warm_up);
        outcome
    }

    pub fn advance(&mut self, step: f64) -> Transition {
        if self.shape.dimension == 0 {
            return Transition::NONE;
        }
        self.trajectory.jump(&mut self.rng);
        self.instruction_set.run(Advance(&mut self.trajectory, step, &mut self.rng))
    }

    fn draw(&mut self, chain: &mut Chain, watch: &Watch) -> Result<(), Paused> {
        let (Shape { dimension, width, .. }, batch) = (self.shape, self.task.batch());
        while chain.transitions.len() < self.course.goal {
            let transition = self.advance(chain.step_size);
            self.course.unkept += 1;
            if self.course.unkept < self.settings.thin {
                chain.unkept_divergences += usize::from(transition.ending == Ending::Divergence);
            } else {
                let (first, positions) = (chain.positions.len(), &mut chain.positions);
                positions.extend_from_slice(&self.trajectory.point().position[..dimension]);
                self.trajectory.hamiltonian.warps.to_target(&mut positions[first..]);
                positions.resize(first + width, f64::NAN);
                chain.transitions.push(transition);
                self.course.unkept = 0;
                if Some(chain.transitions.len() - self.course.finished) == batch {
                    self.finish(chain);
                }
            }
            watch.tick()?;
        }
        Ok(())
    }

    /// Turns the positions that await it into draws, and cuts those down to what is kept.
    pub fn finish(&mut self, chain: &mut Chain) {
        let Hamiltonian { target, gradients, .. } = &mut self.trajectory.hamiltonian;
        let (first, Course { finished, goal, .. }) =
            (self.course.finished * self.task.stored_width(), &mut self.course);
        if *finished < chain.transitions.len() {
            target.finish(&mut chain.positions[first..], &mut self.finishing_rng);
        }
        if let Some(selection) = self.task.selection {
            let (whole, mut summarised) = (chain.positions.split_off(first), Vec::new());
            for (draw, number) in whole.chunks_exact(self.shape.width).zip(*finished..) {
                chain.positions.extend(selection.kept.iter().map(|&at| draw[at]));
                summarised.splice(.., selection.summarised.iter().map(|&at| draw[at]));
                chain.halves[usize::from(2 * number >= *goal)].add(&summarised);
            }
        }
        (*finished, chain.gradients) =
            (chain.transitions.len(), *gradients + target.own_gradients());
    }
}
