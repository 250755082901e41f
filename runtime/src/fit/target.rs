//! A model as one chain samples it.

use rand::rngs::ChaCha8Rng;

use super::centring::{recentre, start_non_centred};
use super::completion::complete;
use super::jumps::{Jumps, JumpsState};
use super::starts;
use crate::Result;
use crate::density::spec::{Leaf, Spec, VariableId};
use crate::density::{LogDensity, ModelDensity};
use crate::files;
use crate::sampler::{Target, Window};

pub struct ModelTarget {
    density: ModelDensity,
    jumps: Vec<Jumps>,
}

impl ModelTarget {
    pub fn new(mut density: ModelDensity) -> Self {
        start_non_centred(&mut density);
        let levels = density.dataset.spec.levels.iter();
        Self { jumps: levels.filter_map(|level| Jumps::new(&density, level)).collect(), density }
    }
}

/// The leaves that centring sets.
fn tunings(spec: &'static Spec) -> impl Iterator<Item = (Leaf, VariableId)> {
    let variables = spec.centrings.iter().map(|centring| centring.variable);
    variables.flat_map(|variable| [(Leaf::Weight, variable), (Leaf::Pivot, variable)])
}

impl Target for ModelTarget {
    fn evaluate(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.density.log_density(position, gradient)
    }

    fn place(&self, position: &mut [f64]) {
        self.density.start(position);
    }

    fn set(&self, position: &mut [f64], values: &[(&str, f64)]) -> Result<()> {
        starts::set(&self.density, position, values)
    }

    fn recentre(&mut self, window: &mut Window) -> f64 {
        recentre(&mut self.density, window)
    }

    fn survey(&mut self, position: &[f64], scales: &[f64]) {
        self.jumps.iter_mut().for_each(|jumps| jumps.survey(&mut self.density, position, scales));
    }

    fn jump(&mut self, position: &mut [f64], rng: &mut ChaCha8Rng) -> bool {
        self.jumps
            .iter_mut()
            .fold(false, |moved, jumps| jumps.jump(&mut self.density, position, rng) | moved)
    }

    fn own_gradients(&self) -> u64 {
        self.jumps.iter().map(Jumps::gradients).sum()
    }

    fn state(&self) -> Vec<u8> {
        let tuned =
            tunings(self.density.dataset.spec).map(|(leaf, id)| self.density.tuned(leaf, id, 0));
        files::encode(&(Vec::from_iter(tuned), Vec::from_iter(self.jumps.iter().map(Jumps::state))))
    }

    fn restore(&mut self, state: &[u8]) -> Option<()> {
        let (tuned, jumps): (Vec<Vec<f64>>, Vec<JumpsState>) = files::decode(state)?;
        let all = tunings(self.density.dataset.spec).zip(tuned);
        for ((leaf, id), values) in all.filter(|(_, values)| !values.is_empty()) {
            self.density.tune(leaf, id, values);
        }
        self.jumps.iter_mut().zip(jumps).for_each(|(jumps, state)| jumps.restore(state));
        Some(())
    }

    fn finish(&mut self, draws: &mut [f64], rng: &mut ChaCha8Rng) {
        complete(&mut self.density, draws, rng);
    }
}
