//! A batch's log density over its continuous members, each on the whole real line, and its integral.

use std::f64::consts::TAU;

use super::peak::{MAX_STEPS, Peak, Points, climb};
use super::{Batch, Rule};
use crate::density::Evaluator;
use crate::findings::arrays::{LogSums, add_to};
use crate::math;

pub struct Integrand<'b, 'e> {
    pub batch: &'b Batch,
    pub evaluator: &'b mut Evaluator<'e>,
    /// For each member that has any, in each lane.
    bounds: Vec<Option<[Vec<f64>; 2]>>,
    start: Points,
    widths: Points,
}

/// A value, and the logarithm of its derivative.
fn constrain(free: f64, low: f64, high: f64) -> (f64, f64) {
    match (low.is_finite(), high.is_finite()) {
        (false, false) => (free, 0.0),
        (true, false) => (low + free.exp(), free),
        (false, true) => (high - (-free).exp(), -free),
        (true, true) => {
            let odds = (-free.abs()).exp();
            let inside = (high - low) * odds / (1.0 + odds);
            (if free < 0.0 { low + inside } else { high - inside }, (inside / (1.0 + odds)).ln())
        }
    }
}

fn release(value: f64, low: f64, high: f64) -> f64 {
    let distance = |to: f64| if to.is_finite() { (value - to).abs().ln() } else { 0.0 };
    if low.is_finite() || high.is_finite() { distance(low) - distance(high) } else { value }
}

impl<'b, 'e> Integrand<'b, 'e> {
    /// The search for a peak starts from the values that the members have, whose spread over the
    /// draws is its first guess at their scale.
    pub fn new(batch: &'b Batch, evaluator: &'b mut Evaluator<'e>) -> Self {
        let (mut bounds, mut start, mut widths) = (Vec::new(), Vec::new(), Vec::new());
        for slot in &batch.continuous {
            let ends = slot.recipe.support.map(|end| evaluator.values(end, &slot.elements));
            let ends = Some(ends).filter(|ends| ends.iter().flatten().any(|end| end.is_finite()));
            let mut free = slot.values(evaluator);
            for (lane, free) in free.iter_mut().enumerate() {
                let own = ends
                    .as_ref()
                    .map_or(*free, |[low, high]| release(*free, low[lane], high[lane]));
                *free = if own.is_finite() { own } else { 0.0 };
            }
            let width = |own: &[f64]| Some(math::sd(own)).filter(|&sd| sd > 0.0).unwrap_or(1.0);
            let units = free.chunks(evaluator.draws());
            widths.push(units.flat_map(|own| std::iter::repeat_n(width(own), own.len())).collect());
            bounds.push(ends);
            start.push(free);
        }
        Self { batch, evaluator, bounds, start, widths }
    }

    /// Gives the members their values at these points, and the logarithm of the Jacobian.
    pub fn set(&mut self, points: &Points) -> Option<Vec<f64>> {
        let mut total = None;
        for ((slot, bounds), free) in self.batch.continuous.iter().zip(&self.bounds).zip(points) {
            let Some([low, high]) = bounds else {
                slot.set(self.evaluator, free);
                continue;
            };
            let each = (0..free.len()).map(|lane| constrain(free[lane], low[lane], high[lane]));
            let (values, logs): (Vec<_>, Vec<_>) = each.unzip();
            slot.set(self.evaluator, &values);
            add_to(total.get_or_insert_with(|| vec![0.0; logs.len()]), &logs);
        }
        total
    }

    pub fn at(&mut self, points: &Points) -> Vec<f64> {
        let jacobian = self.set(points);
        let mut logs = self.batch.log_density(self.evaluator);
        add_to(&mut logs, &jacobian.unwrap_or_default());
        logs.iter_mut()
            .for_each(|log| *log = if log.is_finite() { *log } else { f64::NEG_INFINITY });
        logs
    }

    pub fn peak(&mut self, rule: Rule) -> Peak {
        let (start, widths) = (self.start.clone(), self.widths.clone());
        let steps = if rule == Rule::Normal { 1 } else { MAX_STEPS };
        climb(&mut |points| self.at(points), start, widths, steps)
    }

    /// The logarithm of the integral. `visit` gets each node, and its share of the sum so far.
    pub fn integral(
        &mut self,
        peak: &Peak,
        rule: Rule,
        mut visit: impl FnMut(&[f64], &[f64]),
    ) -> Vec<f64> {
        let size = peak.centre.len();
        let mut logs = if let Rule::Nodes(rung) = rule {
            let mut sums = LogSums::new(peak.height.len());
            for (node, ln_weight) in super::rules::nodes(rung, size) {
                let mut logs = self.at(&peak.node(node.iter().copied()));
                logs.iter_mut().for_each(|log| *log += ln_weight);
                visit(&node, &sums.add(&logs));
            }
            sums.logs()
        } else {
            peak.height.iter().map(|height| height + 0.5 * size as f64 * TAU.ln()).collect()
        };
        logs.iter_mut().zip(peak.factor.ln_determinant()).for_each(|(log, scale)| *log -= scale);
        logs
    }
}

impl Batch {
    pub(super) fn chosen_rule(&self) -> Rule {
        self.rule.expect("Lacuna's bug: a unit without a rule is integrated")
    }

    /// The logarithm of the terms' product, summed and integrated over the members.
    pub fn log_marginal(&self, evaluator: &mut Evaluator) -> Vec<f64> {
        let (rule, mut sums) = (self.chosen_rule(), LogSums::new(self.lanes(evaluator)));
        let mut integrand = Integrand::new(self, evaluator);
        for combination in 0..self.combinations() {
            self.set_combination(integrand.evaluator, combination);
            let logs = if self.continuous.is_empty() {
                integrand.at(&Points::new())
            } else {
                let peak = integrand.peak(rule);
                integrand.integral(&peak, rule, |_, _| {})
            };
            if self.discrete.is_empty() {
                return logs;
            }
            sums.add(&logs);
        }
        sums.logs()
    }
}
