//! Draws a batch's members, given the rest of their units.

use rand::rngs::ChaCha8Rng;

use super::integral::Integrand;
use super::peak::{Peak, Points};
use super::triangle::sum_of_squares;
use super::{Batch, Rule};
use crate::density::Evaluator;
use crate::findings::arrays::{LogSums, exp_all, ln_all};
use crate::random::{normal, unit};

/// Of Metropolis and Hastings, which take a draw from a rule's nodes to the density between them.
const ROUNDS: usize = 8;

/// Copies the new values to each lane with that lane's chance.
fn replace(
    old: &mut Points,
    new: impl Fn(usize, usize) -> f64,
    chances: &[f64],
    rng: &mut ChaCha8Rng,
) {
    for (lane, &chance) in chances.iter().enumerate() {
        if chance >= 1.0 || unit(rng) < chance {
            old.iter_mut().enumerate().for_each(|(i, own)| own[lane] = new(i, lane));
        }
    }
}

fn noise(peak: &Peak, rng: &mut ChaCha8Rng) -> Points {
    peak.centre.iter().map(|own| own.iter().map(|_| normal(rng)).collect()).collect()
}

impl Batch {
    /// Leaves them in the evaluator. They are NaN where the known cells rule out every value.
    pub fn draw(&self, evaluator: &mut Evaluator, rng: &mut ChaCha8Rng) {
        let (rule, lanes) = (self.chosen_rule(), self.lanes(evaluator));
        let mut chosen = vec![vec![f64::NAN; lanes]; self.members().count()];
        let (mut integrand, mut sums) = (Integrand::new(self, evaluator), LogSums::new(lanes));
        for combination in 0..self.combinations() {
            self.set_combination(integrand.evaluator, combination);
            let logs = match self.continuous.is_empty() {
                true => integrand.at(&Points::new()),
                false => integrand.draw(rule, rng),
            };
            let values =
                Vec::from_iter(self.members().map(|slot| slot.values(integrand.evaluator)));
            replace(&mut chosen, |i, lane| values[i][lane], &sums.add(&logs), rng);
        }
        self.members().zip(chosen).for_each(|(slot, values)| slot.set(evaluator, &values));
    }
}

impl Integrand<'_, '_> {
    /// Sets the continuous members, and gives the logarithm of their integral.
    fn draw(&mut self, rule: Rule, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let peak = self.peak(rule);
        let mut distances = noise(&peak, rng);
        let logs = self.integral(&peak, rule, |node, shares| {
            replace(&mut distances, |i, _| node[i], shares, rng)
        });
        if let Rule::Nodes(_) = rule {
            distances = self.mix(&peak, distances, rng);
        }
        self.set(&peak.away(distances));
        logs
    }

    /// Each round proposes afresh from a Student's t with 4 degrees of freedom about the peak, and
    /// then a step nearby, for a draw that is in another mode.
    fn mix(&mut self, peak: &Peak, mut at: Points, rng: &mut ChaCha8Rng) -> Points {
        let (size, lanes) = (at.len(), peak.height.len());
        let ln_proposal = |distances: &Points| {
            let logs = ln_all(sum_of_squares(distances).into_iter().map(|sum| 1.0 + sum / 4.0));
            Vec::from_iter(logs.into_iter().map(|log| -0.5 * (4 + size) as f64 * log))
        };
        // The density goes along as one more coordinate.
        at.push(self.at(&peak.away(at.clone())));
        for is_fresh in [true, false].repeat(ROUNDS) {
            let (mut next, here) = (noise(peak, rng), at[..size].to_vec());
            for lane in 0..lanes {
                // Two unit exponentials add up to half a chi-square with 4 degrees of freedom.
                let scale =
                    if is_fresh { (-2.0 / (unit(rng) * unit(rng)).ln()).sqrt() } else { 1.0 };
                for (next, here) in next.iter_mut().zip(&here) {
                    next[lane] = scale * next[lane] + if is_fresh { 0.0 } else { here[lane] };
                }
            }
            let [there, back] = [&next, &here]
                .map(|own| if is_fresh { ln_proposal(own) } else { vec![0.0; lanes] });
            next.push(self.at(&peak.away(next.clone())));
            let ratio = |lane: usize| next[size][lane] - at[size][lane] + back[lane] - there[lane];
            let chances = exp_all((0..lanes).map(ratio));
            replace(&mut at, |i, lane| next[i][lane], &chances, rng);
        }
        at.truncate(size);
        at
    }
}
