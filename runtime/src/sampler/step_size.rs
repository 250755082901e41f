//! Tunes the step size: algorithms 4 and 5 of Hoffman and Gelman (2014), arXiv 1111.4246.

const GAMMA: f64 = 0.05;
const T0: f64 = 10.0;
const KAPPA: f64 = 0.75;

/// A flat density accepts any step, and a broken gradient none.
const MAX_DOUBLINGS: usize = 100;

/// Doubles or halves `step` until the acceptance of one step crosses a half.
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

pub struct DualAveraging {
    target: f64,
    mu: f64,
    count: f64,
    mean_shortfall: f64,
    log_step: f64,
    mean_log_step: f64,
}

impl DualAveraging {
    /// The paper centres on ten times the first guess. Windows here are short, so that would
    /// spend much of each on steps that fail.
    pub fn new(step: f64, target: f64) -> Self {
        let log_step = step.ln();
        Self {
            target,
            mu: log_step,
            count: 0.0,
            mean_shortfall: 0.0,
            log_step,
            mean_log_step: log_step,
        }
    }

    pub fn update(&mut self, acceptance: f64) {
        self.count += 1.0;
        self.mean_shortfall += (self.target - acceptance - self.mean_shortfall) / (self.count + T0);
        self.log_step = self.mu - self.count.sqrt() / GAMMA * self.mean_shortfall;
        self.mean_log_step += (self.log_step - self.mean_log_step) * self.count.powf(-KAPPA);
    }

    /// The step to try next.
    pub fn exploring(&self) -> f64 {
        self.log_step.exp()
    }

    /// The step to keep.
    pub fn settled(&self) -> f64 {
        self.mean_log_step.exp()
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
    fn dual_averaging_finds_the_step_with_the_target_acceptance() {
        let mut averaging = DualAveraging::new(0.01, 0.8);
        for _ in 0..2000 {
            averaging.update(acceptance(averaging.exploring()));
        }
        assert!((acceptance(averaging.settled()) - 0.8).abs() < 0.01);
    }
}
