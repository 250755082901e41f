//! The continuous unknowns of each row or group that also has discrete ones, and their mode under
//! each combination of those.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use crate::density::spec::{Leaf, Level, LevelId};
use crate::density::{Evaluator, LogDensity, ModelDensity};

/// With more combinations than this, evenly spaced ones are tried.
const MAX_MODES: usize = 64;
const MAX_STEPS: usize = 40;
/// A climb ends when it expects to gain less than this in log density.
const TOLERANCE: f64 = 0.005;
/// Of a scale, for finding a curvature.
const NUDGE: f64 = 1e-4;
/// A block's coordinates are nudged in this many turns at most.
const MAX_TURNS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Mode {
    /// For each of its block's coordinates.
    pub spans: Vec<Span>,
    pub log_mass: f64,
    log_volume: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub centre: f64,
    pub scale: f64,
}

impl Mode {
    pub fn centre(&self) -> impl Iterator<Item = f64> {
        self.spans.iter().map(|span| span.centre)
    }

    /// Squared, and in its own scales.
    pub fn distance(&self, point: impl Iterator<Item = f64>) -> f64 {
        self.spans.iter().zip(point).map(|(span, x)| ((x - span.centre) / span.scale).powi(2)).sum()
    }

    /// Its mass times its normal density.
    pub fn log_claim(&self, point: impl Iterator<Item = f64>) -> f64 {
        self.log_mass - self.log_volume - self.distance(point) / 2.0
    }
}

struct Block {
    unit: usize,
    coordinates: Vec<usize>,
    /// The most that any sum in it has.
    combinations: usize,
}

pub struct Blocks {
    blocks: Vec<Block>,
    /// The outermost levels with these units, and all those inside them.
    outermost: Vec<LevelId>,
    levels: Vec<LevelId>,
    gradient: Vec<f64>,
    pub gradients: u64,
}

impl Blocks {
    pub fn new(density: &ModelDensity, level: &Level) -> Option<Self> {
        let (dataset, spec) = (&density.dataset, density.dataset.spec);
        let mut by_unit: BTreeMap<usize, Block> = BTreeMap::new();
        for &(id, owners) in level.block {
            let owners = Evaluator::new(dataset, None).all(owners, spec.variables[id].space);
            for &(element, coordinate) in density.coordinates.sampled(id) {
                let unit = owners[element] as usize;
                let empty = || Block { unit, coordinates: Vec::new(), combinations: 1 };
                by_unit.entry(unit).or_insert_with(empty).coordinates.push(coordinate);
            }
        }
        let outwards = |level: LevelId, unit: usize| {
            std::iter::successors(Some((level, unit)), |&(level, unit)| {
                Some((
                    spec.levels[level].outer?.0,
                    dataset.levels[level].units.get(unit).map_or(0, |unit| unit.outer),
                ))
            })
        };
        let is_outermost = |&other: &LevelId| {
            spec.levels[other].shares.is_some() && spec.levels[other].space == level.space
        };
        let all = 0..spec.levels.len();
        let levels = Vec::from_iter(
            all.clone().filter(|&inner| outwards(inner, 0).any(|(outer, _)| is_outermost(&outer))),
        );
        for &inner in &levels {
            for (unit, own) in dataset.levels[inner].units.iter().enumerate() {
                if let Some(block) =
                    outwards(inner, unit).last().and_then(|(_, unit)| by_unit.get_mut(&unit))
                {
                    block.combinations = block.combinations.max(own.combinations);
                }
            }
        }
        let blocks = Vec::from_iter(by_unit.into_values().filter(|block| block.combinations > 1));
        let (outermost, gradient) =
            (all.filter(is_outermost).collect(), vec![0.0; density.dimension()]);
        (!blocks.is_empty()).then_some(Self { blocks, outermost, levels, gradient, gradients: 0 })
    }

    pub fn coordinates(&self, block: usize) -> &[usize] {
        &self.blocks[block].coordinates
    }

    pub fn evaluate(&mut self, density: &mut ModelDensity, position: &[f64]) {
        density.log_density(position, &mut self.gradient);
        self.gradients += 1;
    }

    /// At the last position evaluated, up to what does not depend on the block.
    pub fn log_density(&self, density: &ModelDensity, block: usize) -> f64 {
        let share = |&level: &LevelId| {
            let context = density.dataset.levels[level].context(self.blocks[block].unit);
            density.dataset.spec.levels[level]
                .shares
                .map_or(0.0, |shares| density.buffer(shares)[context])
        };
        self.outermost.iter().map(share).sum()
    }

    /// For each block, with all other unknowns as they are here.
    pub fn modes(
        &mut self,
        density: &mut ModelDensity,
        position: &[f64],
        scales: &[f64],
    ) -> Vec<Vec<Mode>> {
        let mut modes = vec![Vec::new(); self.blocks.len()];
        let most = self.blocks.iter().map(|block| block.combinations).max().unwrap_or(0);
        for nth in 0..most.min(MAX_MODES) {
            self.force(density, Some(nth));
            let open =
                (0..self.blocks.len()).filter(|&block| nth < self.blocks[block].combinations);
            for (block, mode) in self.climb(density, open.collect(), position.into(), scales) {
                modes[block].push(mode);
            }
        }
        self.force(density, None);
        modes
    }

    /// Rules out all but one combination in each sum, or else none.
    fn force(&self, density: &mut ModelDensity, nth: Option<usize>) {
        let dataset = density.dataset.clone();
        for &level in &self.levels {
            let cases = &dataset.levels[level];
            let mut bias = vec![nth.map_or(0.0, |_| f64::NEG_INFINITY); cases.cases()];
            for context in 0..cases.contexts() {
                let count = cases.units[cases.unit(context)].combinations;
                let chosen =
                    nth.map(
                        |nth| if count > MAX_MODES { nth * count / MAX_MODES } else { nth % count },
                    );
                chosen.into_iter().for_each(|chosen| bias[cases.layers[chosen] + context] = 0.0);
            }
            if let Some(&first) = dataset.spec.levels[level].variables.first() {
                density.tune(Leaf::Bias, first, bias);
            }
        }
    }

    /// Each block goes up its own gradient, by steps of Barzilai and Borwein's length, and steps
    /// back if it fell. One whose combination is impossible has no mode.
    fn climb(
        &mut self,
        density: &mut ModelDensity,
        mut open: Vec<usize>,
        mut best: Vec<f64>,
        scales: &[f64],
    ) -> Vec<(usize, Mode)> {
        self.evaluate(density, &best);
        open.retain(|&block| self.log_density(density, block).is_finite());
        let mut heights =
            Vec::from_iter(open.iter().map(|&block| self.log_density(density, block)));
        let (mut slopes, mut trial, mut strides) =
            (self.gradient.clone(), best.clone(), vec![1.0; open.len()]);
        for _ in 0..MAX_STEPS {
            let mut expected: f64 = 0.0;
            for (&block, stride) in open.iter().zip(&strides) {
                for &at in self.coordinates(block) {
                    trial[at] = best[at] + stride * scales[at].powi(2) * slopes[at];
                    expected = expected.max((trial[at] - best[at]) * slopes[at]);
                }
            }
            if expected < TOLERANCE {
                break;
            }
            self.evaluate(density, &trial);
            for ((&block, stride), height) in open.iter().zip(&mut strides).zip(&mut heights) {
                let (reached, own) = (self.log_density(density, block), self.coordinates(block));
                if reached.is_nan() || reached < *height {
                    *stride /= 8.0;
                    continue;
                }
                let length: f64 =
                    own.iter().map(|&at| ((trial[at] - best[at]) / scales[at]).powi(2)).sum();
                let bend: f64 = own
                    .iter()
                    .map(|&at| (trial[at] - best[at]) * (slopes[at] - self.gradient[at]))
                    .sum();
                (*stride, *height) =
                    (if bend > 0.0 { length / bend } else { 4.0 * *stride }, reached);
                own.iter().for_each(|&at| (best[at], slopes[at]) = (trial[at], self.gradient[at]));
            }
        }
        let widths = self.widths(density, &open, (&best, &slopes), scales);
        let mode = |(block, height): (usize, f64)| {
            let spans = Vec::from_iter(
                self.coordinates(block)
                    .iter()
                    .map(|&at| Span { centre: best[at], scale: widths[at] }),
            );
            let log_volume: f64 = spans.iter().map(|span| span.scale.ln()).sum();
            log_volume
                .is_finite()
                .then_some((block, Mode { spans, log_mass: height + log_volume, log_volume }))
        };
        open.into_iter().zip(heights).filter_map(mode).collect()
    }

    /// The scales that the curvature at a point gives, or where it gives none those known before.
    fn widths(
        &mut self,
        density: &mut ModelDensity,
        open: &[usize],
        (point, slopes): (&[f64], &[f64]),
        scales: &[f64],
    ) -> Vec<f64> {
        let mut widths = scales.to_vec();
        for turn in 0..MAX_TURNS {
            let each = open
                .iter()
                .flat_map(|&block| self.coordinates(block).iter().skip(turn).step_by(MAX_TURNS));
            let (nudged, mut trial) = (Vec::from_iter(each.copied()), point.to_vec());
            if nudged.is_empty() {
                break;
            }
            nudged.iter().for_each(|&at| trial[at] += NUDGE * scales[at]);
            self.evaluate(density, &trial);
            for at in nudged {
                let width = (NUDGE * scales[at] / (slopes[at] - self.gradient[at])).sqrt();
                // A flat or sharp peak has a curvature that says nothing of its width.
                widths[at] =
                    if width > 0.0 && width < 1e3 * scales[at] { width } else { scales[at] };
            }
        }
        widths
    }
}
