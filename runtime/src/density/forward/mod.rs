//! Simulates a whole model from its recipes: each variable after those that it reads. Nothing here
//! touches the log density, the coordinates or the sampler, so it can be a check on them.
//!
//! A simulation is a [`Dataset`] whose cells hold a value for every parameter and every cell. It has
//! the labels and the figures, such as those of `standardize`, of the data that it started from.

mod reads;
mod record;
mod schedule;
mod series;
#[cfg(test)]
mod tests;

use rand::rngs::ChaCha8Rng;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::spec::{Joint, Member, Op, Recipe, RecipeId, VariableId};
use super::{Dataset, Evaluator, simulate};
use crate::data::Element;
use crate::error::shown;
use crate::random::correlated;
use crate::{Error, Result};
pub use reads::{Extent, Reads, Variables};
pub use record::Recorder;
use schedule::Step;
pub use schedule::{Stage, Task, stages};

pub struct Simulator {
    /// The data, with NaN for all that is to be drawn.
    blank: Dataset,
    reads: Reads,
    stages: Vec<Stage>,
}

/// Of each MvNormal, by its first recipe, vector after vector. It is drawn before any member,
/// since one member's mean may read another.
type Noise = HashMap<RecipeId, Vec<f64>>;

impl Simulator {
    /// The data must be ones that the model can be bound to.
    pub fn new(data: &Dataset) -> Result<Self> {
        Self::given(data, &BTreeMap::new())
    }

    /// With some parameters at these values.
    pub fn given(data: &Dataset, given: &BTreeMap<VariableId, Vec<f64>>) -> Result<Self> {
        let (spec, reads) = (data.spec, Reads::new(data.spec));
        let mut blank = data.clone();
        blank.kept.retain(|&id, _| reads.is_fixed(id));
        for (id, _) in spec.columns().filter(|&(id, _)| data.can_have_gaps(id)) {
            blank
                .hidden
                .insert(id, data.cells[id].iter().map(|cell| cell.is_nan().into()).collect());
        }
        let is_drawn = |recipe: &Recipe| !given.contains_key(&recipe.variable);
        given.iter().for_each(|(&id, values)| blank.cells[id].clone_from(values));
        for (_, recipe) in spec.statements().filter(|(_, recipe)| is_drawn(recipe)) {
            let (id, covered) = (recipe.variable, recipe.covered(data));
            if let Some(problem) = recipe.obstacle(&reads) {
                return Err(refusal(data, id, recipe.statement, problem));
            }
            // An element of a parameter that no recipe covers is a reference.
            blank.cells[id].resize(data.size(spec.variables[id].space), 0.0);
            covered.into_iter().for_each(|element| blank.cells[id][element] = f64::NAN);
        }
        let mut stages = schedule::stages(data, &reads)?;
        for steps in stages.iter_mut().map(|stage| &mut stage.steps) {
            steps.retain(
                |step| !matches!(step.task, Task::Draw(id) if !is_drawn(&spec.recipes[id])),
            );
        }
        Ok(Self { blank, reads, stages })
    }

    /// Fails if it reaches values at which the model has no density, or that a field cannot hold.
    /// Trying again then gives a draw from the model as the sampler sees it.
    pub fn draw(&self, rng: &mut ChaCha8Rng) -> Result<Dataset> {
        let (mut world, mut noise) = (self.blank.clone(), Noise::new());
        for stage in &self.stages {
            for step in &stage.steps {
                self.take(step, stage, &mut world, &mut noise, rng)?;
            }
            // A recursion was only taken as far as the stage read it.
            world.kept.retain(|&id, _| !self.reads.touches(id, &stage.variables));
        }
        world.spec.statements().try_for_each(|(_, recipe)| check_rising(&world, recipe))?;
        Ok(world)
    }

    fn take(
        &self,
        Step { task, elements }: &Step,
        stage: &Stage,
        world: &mut Dataset,
        noise: &mut Noise,
        rng: &mut ChaCha8Rng,
    ) -> Result<()> {
        let spec = world.spec;
        let so_far = match *task {
            Task::Recur { scan, .. } => Some(world.kept.remove(&scan).map_or_else(
                || vec![f64::NAN; world.size(spec.nodes[scan].space)],
                Arc::unwrap_or_clone,
            )),
            Task::Draw(_) => None,
        };
        let mut evaluator = Evaluator::new(world, None);
        let values = match *task {
            Task::Draw(recipe) => values(&mut evaluator, recipe, elements, noise, rng),
            Task::Recur { body, .. } => {
                evaluator.advance_scan(body, so_far.unwrap_or_default(), elements)
            }
        };
        let mut kept = evaluator.kept;
        kept.retain(|&id, _| {
            let is_costly =
                spec.nodes[id].op.is_whole() || matches!(spec.nodes[id].op, Op::Reduce(..));
            is_costly && !self.reads.touches(id, &stage.variables)
        });
        world.kept.extend(kept);
        match *task {
            Task::Draw(recipe) => store(world, &spec.recipes[recipe], elements, &values)?,
            Task::Recur { scan, .. } => drop(world.kept.insert(scan, values.into())),
        }
        Ok(())
    }
}

impl Recipe {
    /// Why a variable cannot be simulated from it, if it cannot.
    pub(crate) fn obstacle(&self, reads: &Reads) -> Option<&'static str> {
        Some(match self.joint {
            Joint::Improper => {
                "its distribution is improper, so nothing can be drawn from it; give it a proper one, however wide"
            }
            Joint::Custom(_) => "`Custom` gives a log density but no way to draw from it",
            _ if !reads.is_fixed(self.covers) => {
                "the `if` around it reads a column that is simulated too, so the cells to draw would not be known beforehand"
            }
            _ => return None,
        })
    }
}

fn values(
    evaluator: &mut Evaluator,
    id: RecipeId,
    elements: &[usize],
    noise: &mut Noise,
    rng: &mut ChaCha8Rng,
) -> Vec<f64> {
    let world = evaluator.dataset();
    let recipe = &world.spec.recipes[id];
    let Joint::MvNormal(normal) = &recipe.joint else {
        return simulate(evaluator, recipe, elements, rng);
    };
    let (space, size) = (world.spec.variables[recipe.variable].space, normal.size(world));
    let (first, count) = match normal.member {
        Member::Listed(place) => (id - place, world.size(space)),
        Member::Along(_) => (id, world.size(space) / size),
    };
    let noise = match noise.entry(first) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            let (all, mut noise) =
                (Vec::from_iter(0..world.size(space)), vec![f64::NAN; size * count]);
            let mut by_matrix = BTreeMap::<usize, Vec<usize>>::new();
            for (element, which) in normal.matrices(world, &all).into_iter().enumerate() {
                let (vector, place) = normal.locate(world, space, element);
                let is_first = place == 0 || matches!(normal.member, Member::Listed(_));
                by_matrix.entry(which).or_default().extend(is_first.then_some(vector));
            }
            for (which, vectors) in by_matrix {
                let entries =
                    (0..size * size).map(|at| normal.entry(world, which, [at / size, at % size]));
                let matrix = evaluator.values(normal.matrix, &Vec::from_iter(entries));
                let drawn = correlated(size, &matrix, vectors.len(), rng).unwrap_or_default();
                for (vector, own) in vectors.into_iter().zip(drawn.chunks(size)) {
                    noise[vector * size..][..size].copy_from_slice(own);
                }
            }
            new.insert(noise)
        }
    };
    let places = elements.iter().map(|&element| normal.locate(world, space, element));
    normal.values(evaluator, elements, places.map(|(vector, place)| noise[vector * size + place]))
}

fn store(world: &mut Dataset, recipe: &Recipe, elements: &[usize], values: &[f64]) -> Result<()> {
    let (spec, id) = (world.spec, recipe.variable);
    let is_count =
        spec.variables[id].column().is_some_and(|column| column.element == Element::Count);
    let codes = Vec::from_iter(values.iter().copied().map(world.coder(id)));
    for ((&element, &value), code) in elements.iter().zip(values).zip(codes) {
        let problem = match () {
            () if value.is_nan() => "has an argument outside its range".into(),
            () if value.is_infinite() || (is_count && value > u32::MAX.into()) => {
                format!("is {}, which is too large to hold", shown(value))
            }
            () if code.is_nan() => format!("is {value}, which is not among its labels"),
            () => {
                world.cells[id][element] = value;
                if let Some(slot) = world.codes[id].get_mut(element) {
                    *slot = code;
                }
                if let Some(hidden) =
                    spec.indicated(id).and_then(|column| world.hidden.get_mut(&column))
                {
                    hidden[element] = value;
                }
                continue;
            }
        };
        return Err(failure(world, recipe, element, &problem));
    }
    Ok(())
}

fn check_rising(world: &Dataset, recipe: &Recipe) -> Result<()> {
    let Joint::Rising(_, axis) = recipe.joint else { return Ok(()) };
    let cells = &world.cells[recipe.variable];
    let shape = world.shape(world.spec.variables[recipe.variable].space, axis);
    let falls = |&at: &usize| shape.index(at) > 0 && cells[at] <= cells[at - shape.stride];
    let fallen = recipe.covered(world).into_iter().find(falls);
    fallen.map_or(Ok(()), |element| {
        Err(failure(world, recipe, element, "is not above the one before"))
    })
}

fn failure(world: &Dataset, recipe: &Recipe, element: usize, problem: &str) -> Error {
    let name = world.element_name(recipe.variable, element);
    Error::data(&[], None, format!("in `{}`, the simulated `{name}` {problem}", recipe.statement))
}

fn refusal(data: &Dataset, id: VariableId, statement: &str, problem: &str) -> Error {
    let name = data.spec.variables[id].name;
    Error::Settings(format!("`{name}` cannot be simulated: in `{statement}`, {problem}"))
}
