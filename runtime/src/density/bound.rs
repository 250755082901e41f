//! A compiled model together with its data.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::elimination::Replay;
use super::requirements::check_data;
use super::spec::{BufferId, Leaf, NodeId, Op, VariableId};
use super::{Binding, Coordinates, Dataset, Evaluator, LogDensity, Plan, Tuning, Unknowns};
use crate::Result;
use crate::error::caught;
use crate::math::{self, Aligned};

/// A model's log density on its data, for benchmarks or for another sampler.
///
/// Its coordinates are unconstrained, and the density includes their Jacobians and every
/// constant. Unknowns that [`Self::explain`] does not list as sampled are marginalised. A coordinate that is not the unknown's own value is named `free(name)`; for a positive
/// unknown it is the logarithm. `docs/sampling.md` lists the others.
///
/// ```
#[doc = crate::doc_model!()]
/// let mut density = heights.bind(&Nuts::default())?;
/// let names: Vec<String> = (0..density.dimension()).map(|i| density.name(i)).collect();
/// assert_eq!(names, ["mu", "free(sigma)"]);
/// assert!(density.log_density(&[1.7, -2.0], &mut [0.0; 2]).is_finite());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct ModelDensity {
    pub(crate) dataset: Arc<Dataset>,
    pub(crate) coordinates: Arc<Coordinates>,
    pub(crate) replay: Arc<Replay>,
    pub(super) plan: Arc<Plan>,
    buffers: Aligned,
    tuning: Tuning,
    names: Arc<OnceLock<Vec<String>>>,
}

impl ModelDensity {
    pub(crate) fn new(mut dataset: Dataset, binding: Binding) -> Result<Self> {
        let spec = dataset.spec;
        caught(|| {
            check_data(&dataset, false)?;
            if !spec.levels.is_empty() {
                dataset.enumerate()?;
                check_data(&dataset, true)?;
            }
            Self::planned(dataset, binding)
        })
    }

    pub(crate) fn bound_again(&self, binding: Binding) -> Result<Self> {
        Self::planned(Dataset::clone(&self.dataset), binding)
    }

    fn planned(mut dataset: Dataset, binding: Binding) -> Result<Self> {
        dataset.eliminate(binding)?;
        let (plan, mut coordinates, buffers) = Plan::new(&dataset);
        for &id in dataset.spec.levels.iter().flat_map(|level| level.variables) {
            coordinates.assign(id, &dataset.unknown_elements(id), false);
        }
        let replay = Replay::new(&dataset, &mut coordinates).into();
        Ok(Self {
            dataset: dataset.into(),
            coordinates: coordinates.into(),
            replay,
            plan: plan.into(),
            buffers,
            tuning: Tuning::new(),
            names: Arc::default(),
        })
    }

    /// As the last gradient left it.
    pub(crate) fn buffer(&self, buffer: BufferId) -> &[f64] {
        &self.buffers[self.plan.starts[buffer]..]
    }

    /// Sets one of the leaves that each chain sets for itself.
    pub(crate) fn tune(&mut self, leaf: Leaf, variable: VariableId, values: Vec<f64>) {
        let spec = self.dataset.spec;
        let holds = |id: NodeId| matches!(spec.nodes[id].op, Op::Leaf(own, of) if (own, of) == (leaf, variable));
        for (buffer, start) in spec
            .buffers
            .iter()
            .zip(&self.plan.starts)
            .filter(|(buffer, _)| buffer.tuning.is_some_and(holds))
        {
            let order = &self.plan.orders[buffer.space];
            values
                .iter()
                .enumerate()
                .for_each(|(at, &value)| self.buffers[start + order.place(at)] = value);
        }
        self.tuning.insert((leaf, variable), values);
    }

    /// As it was last set.
    pub(crate) fn tuned(&self, leaf: Leaf, variable: VariableId, len: usize) -> Vec<f64> {
        self.tuning.get(&(leaf, variable)).map_or_else(|| vec![0.0; len], Vec::clone)
    }

    /// Reads the unknowns from these draws, both as coordinates and as values.
    pub(crate) fn evaluator<'a>(&'a self, draws: &'a [&'a [f64]]) -> Evaluator<'a> {
        Evaluator::new(&self.dataset, Some(self.unknowns(draws, draws)))
    }

    pub(crate) fn unknowns<'a>(
        &'a self,
        free: &'a [&'a [f64]],
        values: &'a [&'a [f64]],
    ) -> Unknowns<'a> {
        Unknowns { coordinates: &self.coordinates, free, values, tuning: Some(&self.tuning) }
    }

    fn names(&self) -> Vec<String> {
        let spec = self.dataset.spec;
        let mut names = vec![String::new(); self.coordinates.len()];
        for (variable, element, coordinate) in self.coordinates.listed(&self.dataset) {
            names[coordinate] = self.dataset.element_name(variable, element);
        }
        for unknown in spec.unknowns.iter().filter(|unknown| !spec.starts_unconstrained(unknown)) {
            for &(_, coordinate) in self.coordinates.sampled(unknown.variable) {
                names[coordinate] = format!("free({})", names[coordinate]);
            }
        }
        names
    }
}

impl LogDensity for ModelDensity {
    fn dimension(&self) -> usize {
        self.coordinates.dimension
    }

    #[inline]
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        (self.dataset.spec.density)(&self.plan, &mut self.buffers, position, gradient)
    }

    fn name(&self, coordinate: usize) -> String {
        self.names.get_or_init(|| self.names())[coordinate].clone()
    }

    fn locals(&self) -> usize {
        self.plan.locals
    }

    /// Missing cells start within an sd of their column's mean, whatever its units.
    fn start(&self, position: &mut [f64]) {
        let spec = self.dataset.spec;
        for unknown in spec.unknowns {
            let places = self.coordinates.sampled(unknown.variable);
            let Some(node) = unknown.free_if_observed.filter(|_| !places.is_empty()) else {
                continue;
            };
            let mut observed = Evaluator::new(&self.dataset, None)
                .all(node, spec.variables[unknown.variable].space);
            observed.retain(|value| value.is_finite());
            let (mean, sd) = (math::mean(&observed), math::sd(&observed));
            if sd > 0.0 {
                for &(_, coordinate) in places {
                    position[coordinate] = mean + sd * position[coordinate] / 2.0;
                }
            }
        }
    }
}

impl fmt::Debug for ModelDensity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ModelDensity({}, {} unknowns)", self.dataset.spec.name, self.dimension())
    }
}
