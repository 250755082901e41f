//! Tunes the step size.

use serde::{Deserialize, Serialize};

/// The reciprocal of how fast acceptance falls with the logarithm of the step, near the target.
const GAIN: f64 = 2.5;

/// A flat density accepts any step, and a broken gradient none.
const MAX_DOUBLINGS: usize = 100;

/// Doubles or halves `step` until the acceptance of one step crosses a half: algorithm 4 of Hoffman
/// and Gelman (2014), arXiv 1111.4246.
pub fn first_guess(mut step: f64, mut acceptance: impl FnMut(f64) -> f64) -> f64 {
    let too_small = acceptance(step) > 0.5;
    for _ in 0..MAX_DOUBLINGS {
        let next = if too_small { step * 2.0 } else { step / 2.0 };
        if (acceptance(next) > 0.5) != too_small {
            return step.min(next);
        }
        step = next;
    }
    step
}

/// Robbins and Monro's search for the step with the target acceptance.
#[derive(Clone, Serialize, Deserialize)]
pub struct StepSize {
    pub step: f64,
    target: f64,
    /// How many iterations the present step is worth.
    weight: f64,
}

impl StepSize {
    pub fn new(step: f64, target: f64, weight: f64) -> Self {
        Self { step, target, weight }
    }

    pub fn update(&mut self, acceptance: f64) {
        self.weight += 1.0;
        // Acceptance flattens out towards 1, so a higher target needs a higher gain.
        let gain = GAIN * (0.2 / (1.0 - self.target)).max(1.0);
        self.step *= (gain * (acceptance - self.target) / self.weight).max(-1.0).exp();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn acceptance(step: f64) -> f64 {
        (-step * step).exp()
    }

    #[test]
    fn the_first_guess_is_the_last_power_of_two_that_is_mostly_accepted() {
        assert_eq!(first_guess(1024.0, acceptance), 0.5);
        assert_eq!(first_guess(1.0 / 1024.0, acceptance), 0.5);
    }

    #[test]
    fn the_search_finds_the_step_with_the_target_acceptance() {
        for target in [0.6, 0.8, 0.99] {
            let mut search = StepSize::new(0.2, target, 2.0);
            (0..500).for_each(|_| search.update(acceptance(search.step)));
            assert!(((1.0 - acceptance(search.step)) / (1.0 - target) - 1.0).abs() < 0.05);
        }
    }
}
