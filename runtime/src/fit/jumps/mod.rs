//! Moves a row's continuous unknowns between the modes that its discrete ones give them.
//!
//! If a row lacks both its species and its mass, the mass has a mode for each species, and NUTS
//! cannot cross a wide valley. Warm-up finds each mode. Then, between trajectories, a row with far
//! modes proposes the point that lies in another as it lies in its own, and Metropolis and Hastings
//! decide. Rows are independent given all else, so two gradients serve them all.

mod blocks;

use rand::rngs::ChaCha8Rng;

use crate::density::ModelDensity;
use crate::density::spec::Level;
use crate::random::{pick, unit};
use blocks::{Blocks, Mode};

/// In sds. NUTS passes between nearer modes by itself.
const FAR: f64 = 3.0;
/// A mode with this much less log mass than the best does not call for jumps. It leaves a wide
/// margin, since the masses change with the other unknowns.
const NEGLIGIBLE: f64 = 20.0;
/// Every mode is proposed at times, or a chain could never leave a slight one.
const LEAST_LOG_CHANCE: f64 = -3.0;

/// What [`Jumps`] has found, and the gradients that it has taken.
pub type JumpsState = (Vec<(usize, Vec<Mode>)>, u64);

pub struct Jumps {
    blocks: Blocks,
    /// The blocks that need to jump, by number, with their modes.
    split: Vec<(usize, Vec<Mode>)>,
    proposal: Vec<f64>,
    /// For each of those blocks, while a proposal is judged.
    log_ratios: Vec<f64>,
    logs: Vec<f64>,
}

impl Jumps {
    /// `None` unless some unit of this level has unknowns of both kinds.
    pub fn new(density: &ModelDensity, level: &Level) -> Option<Self> {
        let blocks = Blocks::new(density, level)?;
        Some(Self {
            blocks,
            split: Vec::new(),
            proposal: Vec::new(),
            log_ratios: Vec::new(),
            logs: Vec::new(),
        })
    }

    pub fn gradients(&self) -> u64 {
        self.blocks.gradients
    }

    pub fn state(&self) -> JumpsState {
        (self.split.clone(), self.blocks.gradients)
    }

    pub fn restore(&mut self, state: JumpsState) {
        (self.split, self.blocks.gradients) = state;
    }

    pub fn survey(&mut self, density: &mut ModelDensity, position: &[f64], scales: &[f64]) {
        let modes = self.blocks.modes(density, position, scales).into_iter().enumerate();
        let if_split = |(block, mut modes): (usize, Vec<Mode>)| {
            let best = modes.iter().max_by(|a, b| a.log_mass.total_cmp(&b.log_mass))?.clone();
            let here = self.blocks.coordinates(block).iter().map(|&at| position[at]);
            let nearest = modes
                .iter()
                .min_by(|a, b| a.distance(here.clone()).total_cmp(&b.distance(here.clone())))?;
            let is_far = |mode: &Mode| {
                mode.distance(best.centre()).max(best.distance(mode.centre())) > FAR * FAR
            };
            let mut rivals = modes.iter().filter(|mode| mode.log_mass > best.log_mass - NEGLIGIBLE);
            let is_split = is_far(nearest) || rivals.any(is_far);
            for mode in &mut modes {
                mode.log_mass = (0.5 * (mode.log_mass - best.log_mass)).max(LEAST_LOG_CHANCE);
            }
            is_split.then_some((block, modes))
        };
        self.split = modes.filter_map(if_split).collect();
    }

    /// Says whether any block moved.
    pub fn jump(
        &mut self,
        density: &mut ModelDensity,
        position: &mut [f64],
        rng: &mut ChaCha8Rng,
    ) -> bool {
        if self.split.is_empty() {
            return false;
        }
        let Self { blocks, split, proposal, log_ratios, logs } = self;
        position.clone_into(proposal);
        blocks.evaluate(density, position);
        log_ratios.clear();
        for (block, modes) in &*split {
            let coordinates = blocks.coordinates(*block);
            let mut choose = |log_chance: &dyn Fn(&Mode) -> f64| {
                logs.splice(.., modes.iter().map(log_chance));
                &modes[pick(logs, rng)]
            };
            let from = choose(&|mode| mode.log_claim(coordinates.iter().map(|&at| position[at])));
            let to = choose(&|mode| mode.log_mass);
            for ((&at, from), to) in coordinates.iter().zip(&from.spans).zip(&to.spans) {
                proposal[at] = to.centre + to.scale / from.scale * (position[at] - from.centre);
            }
            // A mode's claim is the same at both ends but for its mass and its scales, which cancel
            // against the chance of choosing it and the Jacobian. Only the totals remain.
            let total = |point: &[f64]| {
                let claims = modes
                    .iter()
                    .map(|mode| mode.log_claim(coordinates.iter().map(|&at| point[at])));
                let largest = claims.clone().fold(f64::NEG_INFINITY, f64::max);
                largest + claims.map(|claim| (claim - largest).exp()).sum::<f64>().ln()
            };
            log_ratios
                .push(total(position) - total(proposal) - blocks.log_density(density, *block));
        }
        blocks.evaluate(density, proposal);
        let mut has_moved = false;
        for ((block, _), log_ratio) in split.iter().zip(&*log_ratios) {
            if unit(rng).ln() < log_ratio + blocks.log_density(density, *block) {
                blocks.coordinates(*block).iter().for_each(|&at| position[at] = proposal[at]);
                has_moved = true;
            }
        }
        has_moved
    }
}
