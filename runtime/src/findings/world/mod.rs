//! Fills in a scene's open cells, once for each of its draws.

mod pass;

use rand::{SeedableRng, rngs::ChaCha8Rng};
use rayon::prelude::*;

use super::marginal::{Batch, Slot, Ties, Unit, choose_rules, trial_draws};
use super::scene::{Cell, Marks, Scene, draws_at_once};
use crate::density::spec::{Recipe, VariableId};
use crate::density::{Coordinates, Evaluator, StandIns, stages};
use crate::{Error, Result};
pub use pass::Action;
use pass::Pass;

/// A rule only starts the draws of continuous cells, and weighs those of discrete ones.
const TOLERANCE: f64 = 2e-3;
const UNITS_AT_ONCE: usize = 24;

pub struct World<'a> {
    pub scene: &'a Scene<'a>,
    stand_ins: StandIns,
    /// First guesses at the cells that something known depends on, from their statements alone.
    guesses: Pass,
    /// Their draws, given what is known.
    batches: Vec<Batch>,
    rest: Pass,
    /// The open cells that are not drawn.
    pub left: Marks,
    pub draws_at_once: usize,
}

/// Some of the draws, with all their cells.
pub struct Drawn<'e> {
    pub evaluator: Evaluator<'e>,
    /// For each draw, whether the model has no density there.
    pub is_broken: Vec<bool>,
    /// Where that was first seen.
    pub fault: Option<Error>,
}

/// The same random numbers for the same purpose, on any thread.
pub fn stream(seed: u64, chunk: usize, purpose: usize) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream((chunk as u64) << 32 | purpose as u64);
    rng
}

impl<'a> World<'a> {
    /// Draws the needed cells, which must include all the open ones that they read, from their
    /// statements. What depends on them plays no part.
    pub fn forward(scene: &'a Scene<'a>, open: &Marks, needed: &Marks) -> Result<Self> {
        Self::around(scene, open, needed, &Marks::default())
    }

    fn around(scene: &'a Scene<'a>, open: &Marks, needed: &Marks, members: &Marks) -> Result<Self> {
        let mut rest = needed.clone();
        if let Some(cell) = needed.cells().find(|&cell| scene.owner(cell).is_none()) {
            return Err(unmodelled(scene, cell));
        }
        members.cells().for_each(|cell| rest.remove(cell));
        let is_idle = needed.cells().chain(members.cells()).next().is_none();
        let stages = if is_idle { Vec::new() } else { stages(&scene.dataset, &scene.reads)? };
        let (mut left, size) = (open.clone(), rest.cells().chain(members.cells()).count());
        Ok(Self {
            scene,
            stand_ins: scene.stand_ins(open),
            guesses: Pass::new(scene, &stages, members, &mut left)?,
            batches: Vec::new(),
            rest: Pass::new(scene, &stages, &rest, &mut left)?,
            left,
            draws_at_once: draws_at_once(size.max(scene.largest_whole([]))),
        })
    }

    /// As [`Self::forward`], but given every cell that is not open. `remedy` ends a refusal.
    pub fn given(scene: &'a Scene<'a>, open: &Marks, needed: &Marks, remedy: &str) -> Result<Self> {
        let ties = Ties::new(scene, open);
        let mut units = tied_units(&ties, needed, remedy)?;
        let mut members = Marks::default();
        members.extend(units.iter().flat_map(|unit| &unit.members).map(|member| member.0));
        let mut world = Self::around(scene, open, needed, &members)?;
        let trial = trial_draws(scene);
        choose_rules(scene, &mut units, TOLERANCE, &|| world.guess(&trial, 0, 0));
        if let Some(unit) = units.iter().find(|unit| unit.rule.is_none()) {
            let why = format!(
                "it is one of {} unknowns that are tied together, which is too many or too irregular to integrate over",
                unit.members.len()
            );
            return Err(too_tied(scene, unit.members[0].0, &why, remedy));
        }
        world.batches = Batch::all(scene, &Vec::from_iter(&units), UNITS_AT_ONCE);
        Ok(world)
    }

    fn guess<'e>(&'e self, draws: &'e [&'e [f64]], seed: u64, chunk: usize) -> Evaluator<'e> {
        let mut evaluator = self.scene.evaluator(draws, &self.stand_ins);
        self.guesses.run(self.scene, &mut evaluator, |id| stream(seed, chunk, 3 * id), |_, _| {});
        evaluator
    }

    pub fn draw<'e>(&'e self, draws: &'e [&'e [f64]], seed: u64, chunk: usize) -> Drawn<'e> {
        let mut evaluator = self.guess(draws, seed, chunk);
        let (mut is_broken, mut fault) = (vec![false; draws.len()], None);
        let mut check = |slot: &Slot, values: &[f64], problem: &str| {
            for (lane, _) in values.iter().enumerate().filter(|(_, value)| value.is_nan()) {
                is_broken[lane % draws.len()] = true;
                let element = slot.elements[lane / draws.len()];
                fault.get_or_insert_with(|| broken(self.scene, slot.recipe, element, problem));
            }
        };
        let mut rng = stream(seed, chunk, 1);
        for batch in &self.batches {
            batch.draw(&mut evaluator, &mut rng);
            for slot in batch.members() {
                check(
                    slot,
                    &slot.values(&mut evaluator),
                    "the observed cells rule out every value",
                );
            }
        }
        self.rest.run(
            self.scene,
            &mut evaluator,
            |id| stream(seed, chunk, 3 * id + 2),
            |slot, values| check(slot, values, "an argument is outside its range"),
        );
        Drawn { evaluator, is_broken, fault }
    }

    /// What `work` makes of each chunk of the scene's draws, in their order.
    pub fn each<T: Send>(
        &self,
        seed: u64,
        work: impl Fn(Drawn) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let chunks = self.scene.draws.par_chunks(self.draws_at_once).enumerate();
        let results: Vec<_> =
            chunks.map(|(chunk, draws)| work(self.draw(draws, seed, chunk))).collect();
        results.into_iter().collect()
    }

    /// Whole draws, one after another. `finish` may first give more cells their values.
    pub fn positions(
        &self,
        coordinates: &Coordinates,
        seed: u64,
        finish: impl Fn(&mut Evaluator, &mut ChaCha8Rng) -> Vec<(Vec<usize>, Vec<f64>)> + Sync,
    ) -> Result<Vec<f64>> {
        let (scene, width) = (self.scene, coordinates.len().max(1));
        let places = |id| -> (Vec<usize>, Vec<usize>) { coordinates.of(id).unzip() };
        let places = Vec::from_iter((0..scene.spec().variables.len()).map(places));
        let mut positions = vec![0.0; scene.draws.len() * width];
        let fill = |(chunk, (draws, positions)): (usize, (&[&[f64]], &mut [f64]))| {
            let mut evaluator = self.draw(draws, seed, chunk).whole()?;
            let mut store = |coordinates: &[usize], values: &[f64]| {
                for (draw, position) in positions.chunks_exact_mut(width).enumerate() {
                    let own = coordinates.iter().zip(values.chunks_exact(draws.len()));
                    own.for_each(|(&coordinate, values)| position[coordinate] = values[draw]);
                }
            };
            for (variable, (elements, coordinates)) in scene.spec().variables.iter().zip(&places) {
                for (elements, coordinates) in elements.chunks(64).zip(coordinates.chunks(64)) {
                    store(coordinates, &evaluator.values(variable.value, elements));
                }
            }
            let more = finish(&mut evaluator, &mut stream(seed, chunk, 4));
            more.iter().for_each(|(coordinates, values)| store(coordinates, values));
            Ok(())
        };
        let chunks = scene.draws.par_chunks(self.draws_at_once);
        let chunks = chunks.zip(positions.par_chunks_mut(self.draws_at_once * width)).enumerate();
        chunks.map(fill).collect::<Vec<Result<()>>>().into_iter().collect::<Result<()>>()?;
        Ok(positions)
    }
}

impl<'e> Drawn<'e> {
    /// Unless any draw is broken.
    pub fn whole(self) -> Result<Evaluator<'e>> {
        self.fault.map_or(Ok(self.evaluator), Err)
    }
}

/// Those that the needed cells are in, or share a vector with.
fn tied_units(ties: &Ties, needed: &Marks, remedy: &str) -> Result<Vec<Unit>> {
    let (scene, mut seen, mut units) = (ties.scene, Marks::default(), Vec::new());
    for cell in needed.cells().filter(|&cell| ties.live.has(cell) || scene.normal(cell).is_some()) {
        if scene.owner(cell).is_none() || !seen.insert(cell) {
            continue;
        }
        let unit = ties.unit(cell, |_| true);
        for &term in &unit.terms {
            seen.insert(term);
            if let Some(stray) = ties.read_by(term).find(|&cell| ties.states(cell).is_none()) {
                let why = match ties.entangled.get(&stray.0) {
                    _ if scene.owner(stray).is_none() => return Err(unmodelled(scene, stray)),
                    Some(&id) => format!("`{}` reads it together with other rows", scene.spec().recipes[id].statement),
                    None => "its distribution has no end, has one that is unknown, or ties it to other rows".into(),
                };
                return Err(too_tied(scene, stray, &why, remedy));
            }
        }
        units.extend(Some(unit).filter(|unit| !unit.members.is_empty()));
    }
    Ok(units)
}

fn too_tied(scene: &Scene, (variable, element): Cell, why: &str, remedy: &str) -> Error {
    let name = scene.dataset.element_name(variable, element);
    Error::Inapplicable(format!(
        "`{name}` cannot be drawn given the observed cells that depend on it, since {why}; {remedy}"
    ))
}

/// An error about one cell, that names its row.
pub fn at_cell(scene: &Scene, variable: VariableId, element: usize, problem: &str) -> Error {
    let own = &scene.spec().variables[variable];
    let (row, at) = scene.dataset.locate(own.space, element);
    Error::data(&[own.name], row, format!("{at}{problem}"))
}

fn unmodelled(scene: &Scene, (variable, element): Cell) -> Error {
    let is_absent = scene.dataset.fields[variable].numbers().iter().all(|cell| cell.is_nan());
    let lack = if is_absent {
        "the new data have no such column, or no value in it"
    } else {
        "it is missing"
    };
    let problem = format!("{lack}, and the model needs it but has no `~` from which to draw it");
    at_cell(scene, variable, element, &problem)
}

fn broken(scene: &Scene, recipe: &Recipe, element: usize, problem: &str) -> Error {
    let problem = format!("in `{}`, {problem} in some of the draws", recipe.statement);
    at_cell(scene, recipe.variable, element, &problem)
}
