//! Warm-up: stages after each of which the coordinates and the metric are learned anew, and a last
//! one for the step size alone.

use super::chain::Sampler;
use super::learn_metric::misfit;
use super::learning::{ARRIVED, SETTLED, learn};
use super::step_size::{self, StepSize};
use super::trajectory::Probe;
use super::{Nuts, Progress, Window};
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

struct WarmUp<'a, 't> {
    sampler: &'a mut Sampler<'t>,
    settings: &'a Nuts,
    progress: &'a Progress,
    window: Window,
    /// For each iteration so far.
    log_densities: Vec<f64>,
    refined: Vec<f64>,
    step: f64,
}

/// Gives the step size to sample with, and the number of iterations taken.
pub fn run(sampler: &mut Sampler, settings: &Nuts, progress: &Progress) -> (f64, usize) {
    let window = Window::new(sampler.shape.dimension);
    let mut warm_up = WarmUp {
        sampler,
        settings,
        progress,
        window,
        log_densities: Vec::new(),
        refined: Vec::new(),
        step: 1.0,
    };
    let last_stage = settings.warmup.map_or(LAST_STAGE, |total| total.div_ceil(4));
    let most = settings.warmup.map_or(MOST_LEARNING, |total| total - last_stage);
    let (mut done, mut cost_before) = (0, f64::INFINITY);
    while done + SHORT <= most {
        let length = stage(done, most);
        let cost = warm_up.sample(length, done < ARRIVED + SHORT);
        done += length;
        let is_known = settings.warmup.is_none()
            && done >= SETTLED
            && cost > PROGRESS * cost_before
            && warm_up.has_mixed();
        let change = learn(warm_up.sampler, &mut warm_up.window, settings.metric, done);
        if done >= ARRIVED && warm_up.sampler.shape.dimension >= MANY_COORDINATES {
            warm_up.use_two_stages();
        }
        if is_known && change < SETTLED_WEIGHTS {
            break;
        }
        cost_before = cost;
    }
    let rest = settings.warmup.map_or(last_stage.max(done / 5), |total| total - done);
    warm_up.sampler.trajectory.refines = true;
    warm_up.sample(rest, done < ARRIVED + SHORT);
    (warm_up.step, done + rest)
}

/// The length of the next stage, which leaves no short one before the end.
fn stage(done: usize, most: usize) -> usize {
    let length = (done / 3).next_multiple_of(SHORT).max(SHORT);
    if done + 2 * length > most { most - done } else { length }
}

impl WarmUp<'_, '_> {
    /// Gives the gradients taken for each iteration.
    fn sample(&mut self, iterations: usize, is_early: bool) -> f64 {
        let target = self.target();
        let Sampler { trajectory, rng, instruction_set, .. } = self.sampler;
        if is_early {
            self.step = step_size::first_guess(self.step, |step| {
                instruction_set.run(Probe(trajectory, step, rng))
            });
        }
        let longest = if trajectory.hamiltonian.has_two_stages() {
            LONGEST_TWO_STAGES
        } else {
            f64::INFINITY
        };
        self.step = self.step.min(longest);
        let mut search = StepSize::new(self.step, target, if is_early { 2.0 } else { 4.0 });
        let (before, stride) = (
            trajectory.hamiltonian.gradients,
            (2 * iterations).div_ceil(self.window.room()).max(1),
        );
        for left in (0..iterations).rev() {
            self.progress.tick();
            let transition = self.sampler.advance(search.step);
            search.update(transition.acceptance);
            search.step = search.step.min(longest);
            self.refined.push(transition.was_refined.into());
            self.log_densities.push(self.sampler.trajectory.point().log_density);
            if left % stride == 0 {
                self.window.add(self.sampler.trajectory.point());
            }
        }
        self.step = search.step;
        self.window.keep_last((self.log_densities.len() / 2).max(SHORT).min(self.window.room()));
        (self.sampler.trajectory.hamiltonian.gradients - before) as f64 / iterations as f64
    }

    fn use_two_stages(&mut self) {
        let hamiltonian = &mut self.sampler.trajectory.hamiltonian;
        if !hamiltonian.has_two_stages() {
            hamiltonian.set_two_stages(true);
            self.step *= 2.5;
        }
    }

    /// The acceptance to aim for. Where the curvature varies, smaller steps give as many effective
    /// draws for each gradient, and fewer chains that stick.
    fn target(&self) -> f64 {
        let recent = &self.refined[self.refined.len() / 2..];
        let share = recent.iter().sum::<f64>() / recent.len().max(1) as f64;
        let caution = 1.0 + CAUTION * share + f64::from(self.sampler.shape.is_curved);
        1.0 - (1.0 - self.settings.target_accept) / caution
    }

    fn has_mixed(&self) -> bool {
        let whitening = self.sampler.trajectory.hamiltonian.whitening();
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
