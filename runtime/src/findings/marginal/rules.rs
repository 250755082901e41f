//! Quadrature rules about a peak, and the trial that chooses one for each unit.

use nalgebra::DMatrix;
use rayon::prelude::*;
use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;

use super::integral::Integrand;
use super::peak::Peak;
use super::{Batch, Unit};
use crate::density::Evaluator;
use crate::findings::arrays::LogSums;
use crate::findings::scene::Scene;
use crate::fit::spaced;

/// A trial takes this many evenly spaced draws, and the two extremes of this many parameters.
const TRIAL_DRAWS: usize = 8;
const TRIAL_UNITS: usize = 256;
/// Finer rules than this are tried only if those up to it disagree.
const USUAL_RUNGS: usize = 7;
/// In the finest rule, against which the others are tried.
const MAX_NODES: usize = 3400;
/// How far a log density may be from its quadratic, and still be called one.
const ROUNDING: f64 = 1e-6;
/// Where that is tested, in sds.
const PROBES: [f64; 5] = [3.7, -2.3, 0.6, -4.1, 1.9];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    /// The log density is quadratic, and one step of Newton's finds it.
    Normal,
    /// The same, but so far from the start that one step would lose digits.
    FarNormal,
    /// A rung of the ladder, along each coordinate.
    Nodes(u8),
}

/// Nodes in sds, with the logarithms of their weights. Gauss and Hermite's suit what is nearly
/// normal. Even steps in asinh reach heavy tails and resolve kinks and second modes.
static LADDER: LazyLock<Vec<Vec<(f64, f64)>>> = LazyLock::new(|| {
    let hermite = [3, 5, 7, 11, 15].map(gauss_hermite);
    hermite.into_iter().chain([53, 209, 833, 3329].map(stretched)).collect()
});

/// From the eigenvectors of the Jacobi matrix, after Golub and Welsch (1969).
fn gauss_hermite(count: usize) -> Vec<(f64, f64)> {
    let entry =
        |i: usize, j: usize| if i.abs_diff(j) == 1 { (i.max(j) as f64).sqrt() } else { 0.0 };
    let eigen = DMatrix::from_fn(count, count, entry).symmetric_eigen();
    let node = |(at, &x): (usize, &f64)| {
        (x, 2.0 * eigen.eigenvectors[(0, at)].abs().ln() + 0.5 * (x * x + TAU.ln()))
    };
    eigen.eigenvalues.iter().enumerate().map(node).collect()
}

/// Out to 11,000 sds, past which even a Cauchy has under a ten-thousandth of its mass.
fn stretched(count: usize) -> Vec<(f64, f64)> {
    let step = 20.0 / (count - 1) as f64;
    let places = (0..count).map(|at| at as f64 * step - 10.0);
    places.map(|t| (t.sinh(), (step * t.cosh()).ln())).collect()
}

pub fn nodes(rung: u8, size: usize) -> impl Iterator<Item = (Vec<f64>, f64)> {
    let line = &LADDER[usize::from(rung)];
    (0..line.len().pow(size as u32)).map(move |at| {
        let each = (0..size as u32).map(|axis| line[at / line.len().pow(axis) % line.len()]);
        (each.clone().map(|node| node.0).collect(), each.map(|node| node.1).sum())
    })
}

/// A rule that suits the usual draws may fail in the steepest, so a trial has those too.
pub fn trial_draws<'a>(scene: &Scene<'a>) -> Vec<&'a [f64]> {
    let shared = (0..scene.spec().variables.len()).filter(|&id| !scene.spec().is_by_row(id));
    let coordinates =
        shared.flat_map(|id| scene.coordinates.of(id).take(TRIAL_DRAWS)).map(|place| place.1);
    let mut draws = spaced(&scene.draws, TRIAL_DRAWS);
    for at in spaced(&Vec::from_iter(coordinates), TRIAL_DRAWS) {
        let order = |a: &&&[f64], b: &&&[f64]| a[at].total_cmp(&b[at]);
        draws.extend(
            scene.draws.iter().min_by(order).into_iter().chain(scene.draws.iter().max_by(order)),
        );
    }
    draws
}

/// Gives each unit that has continuous members the cheapest rule whose log integral is within
/// `tolerance` of the finest's in every draw of a trial, if any is. `trial` has those draws.
pub fn choose_rules<'e>(
    scene: &Scene,
    units: &mut [Unit],
    tolerance: f64,
    trial: &(dyn Fn() -> Evaluator<'e> + Sync),
) {
    let mut untried =
        Vec::from_iter(units.iter_mut().filter(|unit| unit.rule.is_none() && unit.is_affordable()));
    let batches =
        Batch::all(scene, &Vec::from_iter(untried.iter().map(|unit| &**unit)), TRIAL_UNITS);
    let tried = |evaluator: &mut Evaluator<'e>, batch: &Batch| {
        let before = Vec::from_iter(batch.members().map(|slot| slot.values(evaluator)));
        let rules = try_rules(&mut Integrand::new(batch, evaluator), tolerance);
        batch.members().zip(before).for_each(|(slot, values)| slot.set(evaluator, &values));
        rules
    };
    let rules: Vec<_> = batches.par_iter().map_init(trial, tried).collect();
    for (batch, rules) in batches.iter().zip(rules) {
        batch.units.iter().zip(rules).for_each(|(&at, rule)| untried[at].rule = rule);
    }
}

fn try_rules(integrand: &mut Integrand, tolerance: f64) -> Vec<Option<Rule>> {
    let (batch, draws) = (integrand.batch, integrand.evaluator.draws());
    let mut rules = vec![None; batch.units.len()];
    let mut offer = |rule: Rule, suits: Vec<bool>| {
        for (own, lanes) in rules.iter_mut().zip(suits.chunks(draws)) {
            *own = own.or(lanes.iter().all(|&suits| suits).then_some(rule));
        }
        rules.iter().all(Option::is_some)
    };
    let lanes = batch.lanes(integrand.evaluator);
    for rule in [Rule::Normal, Rule::FarNormal] {
        let mut suits = vec![true; lanes];
        for combination in 0..batch.combinations() {
            batch.set_combination(integrand.evaluator, combination);
            let peak = integrand.peak(rule);
            test_quadratic(integrand, &peak, &mut suits);
        }
        if offer(rule, suits) {
            return rules;
        }
    }
    let size = batch.continuous.len() as i32;
    let affordable =
        LADDER.iter().take_while(|line| (line.len() as f64).powi(size) <= MAX_NODES as f64).count();
    let mut answers = Vec::new();
    for count in affordable.min(USUAL_RUNGS)..=affordable {
        let finer = log_integrals(integrand, answers.len()..count);
        answers.extend(finer);
        let Some((finest, coarser @ [.., last])) = answers.split_last() else { break };
        let within = |answer: &[f64], tolerance: f64| {
            Vec::from_iter(
                answer.iter().zip(finest).map(|(own, best)| (own - best).abs() <= tolerance),
            )
        };
        for (rung, answer) in (0..).zip(coarser) {
            offer(Rule::Nodes(rung), within(answer, tolerance));
        }
        // The finest is taken to be ten times as near as the one before. At a kink it is sixteen.
        if offer(Rule::Nodes(coarser.len() as u8), within(last, 10.0 * tolerance)) {
            break;
        }
    }
    rules
}

/// By the rule on each of these rungs.
fn log_integrals(integrand: &mut Integrand, rungs: Range<usize>) -> Vec<Vec<f64>> {
    let batch = integrand.batch;
    let mut sums =
        Vec::from_iter(rungs.clone().map(|_| LogSums::new(batch.lanes(integrand.evaluator))));
    for combination in 0..batch.combinations() {
        batch.set_combination(integrand.evaluator, combination);
        let peak = integrand.peak(Rule::Nodes(0));
        for (rung, sums) in rungs.clone().zip(&mut sums) {
            sums.add(&integrand.integral(&peak, Rule::Nodes(rung as u8), |_, _| {}));
        }
    }
    sums.into_iter().map(LogSums::logs).collect()
}

fn test_quadratic(integrand: &mut Integrand, peak: &Peak, suits: &mut [bool]) {
    for probe in 0..PROBES.len() {
        let distances =
            (0..peak.centre.len()).map(|i| PROBES[(probe + i * (probe + 1)) % PROBES.len()]);
        let fall: f64 = distances.clone().map(|distance| distance * distance / 2.0).sum();
        let found = integrand.at(&peak.node(distances));
        for ((suits, found), &height) in suits.iter_mut().zip(found).zip(&peak.height) {
            *suits &= found == height - fall || (found - height + fall).abs() < ROUNDING;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::findings::pointwise::TOLERANCE;

    /// Otherwise no cheaper rule would agree with it, and every row would be given the dearest.
    #[test]
    fn the_finest_rule_for_two_unknowns_is_well_within_the_tolerance_on_a_normal() {
        let rung = LADDER.iter().rposition(|line| line.len().pow(2) <= MAX_NODES).unwrap();
        let term = |(node, ln_weight): (Vec<f64>, f64)| {
            (ln_weight - (node[0] * node[0] + node[1] * node[1]) / 2.0).exp()
        };
        let error = (nodes(rung as u8, 2).map(term).sum::<f64>() / TAU).ln();
        assert!(error.abs() < TOLERANCE / 10.0, "{error}");
    }
}
