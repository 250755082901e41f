//! Warm-up: stages after each of which the coordinates and the metric are learned anew, and a last
//! one for the step size alone.

use serde::{Deserialize, Serialize};

use super::Window;
use super::chain::Sampler;
use super::learn_metric::misfit;
use super::learning::{ARRIVED, SETTLED, learn};
use super::step_size::{self, StepSize};
use super::trajectory::Probe;
use super::watch::{Paused, Watch};
use crate::math::{dot, mean};

/// For the progress bar.
pub const TYPICAL: usize = 200;
/// A chain far from the posterior needs new scales often, so the first stages are this short.
const SHORT: usize = 8;
const MOST_LEARNING: usize = 1000;
const LAST_STAGE: usize = 40;
/// The latter half of warm-up must be worth this many independent draws of every global unknown.
const LEAST_ESS: f64 = 12.0;
/// Learning goes on while a stage cuts the cost of an iteration to less than this share.
const PROGRESS: f64 = 0.75;
/// It also goes on while some weight of centring changes by more than this.
const SETTLED_WEIGHTS: f64 = 0.5;
/// In this many dimensions, steps of two stages go further.
const MANY_COORDINATES: usize = 100;
/// Three such steps make a U-turn. Longer ones could circle past it.
const LONGEST_TWO_STAGES: f64 = 1.35;
/// A dense metric that fits this well needs no more draws.
const GOOD_FIT: f64 = 0.1;
/// If every trajectory needed a finer step, this many times fewer rejections would be aimed for.
const CAUTION: f64 = 15.0;
/// The latter half of warm-up must hold this many draws for each coordinate of the dense metric.
const DRAWS_PER_DENSE: f64 = 1.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct WarmUp {
    window: Window,
    /// For each iteration so far.
    log_densities: Vec<f64>,
    refined: Vec<f64>,
    /// At the end, the one to sample with.
    pub step: f64,
    /// The iterations in the stages that are over, and what each of the last one's cost.
    done: usize,
    cost: f64,
    is_learning: bool,
    /// The one that was paused.
    stage: Option<Stage>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stage {
    search: StepSize,
    gradients_before: u64,
}

/// The length of the next stage, which leaves no short one before the end.
fn stage(done: usize, most: usize) -> usize {
    let length = (done / 3).next_multiple_of(SHORT).max(SHORT);
    if done + 2 * length > most { most - done } else { length }
}

impl WarmUp {
    pub fn new(dimension: usize) -> Self {
        Self {
            window: Window::new(dimension),
            log_densities: Vec::new(),
            refined: Vec::new(),
            step: 1.0,
            done: 0,
            cost: f64::INFINITY,
            is_learning: true,
            stage: None,
        }
    }

    /// How many iterations it has had.
    pub fn len(&self) -> usize {
        self.log_densities.len()
    }

    /// From where it was paused, if it was.
    pub fn go_on(&mut self, sampler: &mut Sampler, watch: &Watch) -> Result<(), Paused> {
        let settings = sampler.settings;
        let last_stage = settings.warmup.map_or(LAST_STAGE, |total| total.div_ceil(4));
        let most = settings.warmup.map_or(MOST_LEARNING, |total| total - last_stage);
        while self.is_learning && self.done + SHORT <= most {
            let cost = self.sample(sampler, stage(self.done, most), watch)?;
            let is_known = settings.warmup.is_none()
                && self.done >= SETTLED
                && cost > PROGRESS * self.cost
                && self.has_mixed(sampler);
            let change = learn(sampler, &mut self.window, settings.metric, self.done);
            if self.done >= ARRIVED && sampler.shape.dimension >= MANY_COORDINATES {
                self.use_two_stages(sampler);
            }
            (self.is_learning, self.cost) = (!(is_known && change < SETTLED_WEIGHTS), cost);
        }
        let rest = settings.warmup.map_or(last_stage.max(self.done / 5), |total| total - self.done);
        sampler.trajectory.refines = true;
        self.sample(sampler, rest, watch).map(drop)
    }

    fn begin_stage(&mut self, sampler: &mut Sampler, longest: f64) -> Stage {
        let (target, is_early) = (self.target(sampler), self.done < ARRIVED + SHORT);
        let Sampler { trajectory, rng, instruction_set, .. } = sampler;
        if is_early {
            self.step = step_size::first_guess(self.step, |step| {
                instruction_set.run(Probe(trajectory, step, rng))
            });
        }
        Stage {
            search: StepSize::new(self.step.min(longest), target, if is_early { 2.0 } else { 4.0 }),
            gradients_before: trajectory.hamiltonian.gradients,
        }
    }

    /// Takes a stage of this length to its end. Gives the gradients taken for each iteration.
    fn sample(
        &mut self,
        sampler: &mut Sampler,
        length: usize,
        watch: &Watch,
    ) -> Result<f64, Paused> {
        let has_two_stages = sampler.trajectory.hamiltonian.has_two_stages();
        let longest = if has_two_stages { LONGEST_TWO_STAGES } else { f64::INFINITY };
        let mut stage = self.stage.take().unwrap_or_else(|| self.begin_stage(sampler, longest));
        let stride = (2 * length).div_ceil(self.window.room()).max(1);
        for left in (0..self.done + length - self.len()).rev() {
            let transition = sampler.advance(stage.search.step);
            stage.search.update(transition.acceptance);
            stage.search.step = stage.search.step.min(longest);
            self.refined.push(transition.was_refined.into());
            self.log_densities.push(sampler.trajectory.point().log_density);
            if left % stride == 0 {
                self.window.add(sampler.trajectory.point());
            }
            if let Err(paused) = watch.tick() {
                self.stage = Some(stage);
                return Err(paused);
            }
        }
        (self.step, self.done) = (stage.search.step, self.done + length);
        self.window.keep_last((self.len() / 2).max(SHORT).min(self.window.room()));
        Ok((sampler.trajectory.hamiltonian.gradients - stage.gradients_before) as f64
            / length as f64)
    }

    fn use_two_stages(&mut self, sampler: &mut Sampler) {
        let hamiltonian = &mut sampler.trajectory.hamiltonian;
        if !hamiltonian.has_two_stages() {
            hamiltonian.set_two_stages(true);
            self.step *= 2.5;
        }
    }

    /// The acceptance to aim for. Where the curvature varies, smaller steps give as many effective
    /// draws for each gradient, and fewer chains that stick.
    fn target(&self, sampler: &Sampler) -> f64 {
        let recent = &self.refined[self.refined.len() / 2..];
        let share = recent.iter().sum::<f64>() / recent.len().max(1) as f64;
        let caution = 1.0 + CAUTION * share + f64::from(sampler.shape.is_curved);
        1.0 - (1.0 - sampler.settings.target_accept) / caution
    }

    fn has_mixed(&self, sampler: &Sampler) -> bool {
        let whitening = sampler.trajectory.hamiltonian.whitening();
        let (dimension, dense) = (self.window.dimension, whitening.dense.nrows());
        let recent = &self.log_densities[self.log_densities.len() / 2..];
        let globals = (dimension - dense..dimension).map(|at| {
            rough_ess(&self.window.column(at)[0]) * recent.len() as f64 / self.window.len() as f64
        });
        (recent.len() as f64 > DRAWS_PER_DENSE * dense as f64
            || misfit(whitening, &self.window) < GOOD_FIT)
            && globals.chain([rough_ess(recent)]).all(|ess| ess > LEAST_ESS)
    }
}

/// As if the draws were an autoregression of order 1.
fn rough_ess(values: &[f64]) -> f64 {
    let centre = mean(values);
    let centred = Vec::from_iter(values.iter().map(|value| value - centre));
    let correlation = dot(&centred, &centred[1..]) / dot(&centred, &centred);
    values.len() as f64 * (1.0 - correlation) / (1.0 + correlation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_fill_their_time_and_never_shrink() {
        for most in SHORT..3000 {
            let (mut done, mut lengths) = (0, Vec::new());
            while done + SHORT <= most {
                lengths.push(stage(done, most));
                done += stage(done, most);
            }
            assert!(done == most && lengths.is_sorted(), "{most}: {lengths:?}");
        }
    }
}
