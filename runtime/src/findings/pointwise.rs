//! The log-likelihood of each observed cell of an outcome, given the other observed cells and with
//! its row's own unknowns marginalised. It is computed a block of cells at a time.

use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};

use super::marginal::{Batch, Slot, Ties, Unit, choose_rules, trial_draws};
use super::replicates::check_column;
use super::scene::{Cell, Marks, Scene, bounded, draws_at_once};
use super::simulation::check_room;
use super::world::at_cell;
use crate::density::spec::VariableId;
use crate::density::{Evaluator, StandIns};
use crate::error::caught;
use crate::fit::{Draws, Fit, Fitted, Handle};
use crate::{Error, Result};

/// Of a quadrature rule, in the logarithm of one cell's likelihood.
pub const TOLERANCE: f64 = 2e-4;
const BLOCK_NUMBERS: usize = 1 << 19;
/// Where each block must run a recursion or take a total over all the rows.
const LARGE_BLOCK_NUMBERS: usize = 1 << 24;
const UNITS_AT_ONCE: usize = 24;

pub struct Pointwise<'a> {
    pub scene: Scene<'a>,
    pub outcome: VariableId,
    elements: Vec<usize>,
    stand_ins: StandIns,
    units: Vec<Unit>,
    /// For each cell that is not alone, its unit, and the same without it unless there is a shortcut.
    tied: HashMap<usize, (usize, Option<usize>)>,
    /// The cells whose continuous unknowns could not be integrated out, and keep their draws.
    pub conditioned: Vec<usize>,
    largest_whole: usize,
}

impl<M> Fit<M> {
    /// The name and the draws of each observed cell's log-likelihood, as [`Self::loo`] uses them.
    /// Unlike that, this holds them all at once. In a row whose unknowns are too many to integrate
    /// out, which `loo` prints a note of, they are given those.
    ///
    /// # Errors
    ///
    /// As there, and if they would not fit in memory.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let cells = heights.sample(&Nuts::default().seed(1))?.log_likelihood(Heights::height)?;
    /// let (name, draws) = &cells[2];
    /// assert!(name == "height[3]" && draws.mean() > cells[0].1.mean());
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn log_likelihood<A>(&self, outcome: Handle<M, A>) -> Result<Vec<(String, Draws)>> {
        named_draws(&self.fitted, outcome.id())
    }
}

fn named_draws(fitted: &Fitted, outcome: VariableId) -> Result<Vec<(String, Draws)>> {
    caught(|| {
        let (pointwise, run) = (Pointwise::new(fitted, outcome)?, fitted.posterior.run());
        check_room(run.len(), pointwise.elements.len())?;
        let names = pointwise.elements.iter().map(|&at| fitted.dataset.element_name(outcome, at));
        Ok(names
            .zip(pointwise.map(|logs| Draws::new(logs.into(), run.chains.len(), None))?)
            .collect())
    })
}

/// The columns that have a pointwise log-likelihood.
pub fn outcomes(fitted: &Fitted) -> Vec<VariableId> {
    let (dataset, spec) = (&fitted.dataset, fitted.dataset.spec);
    let is_seen = |id| dataset.gaps(id).contains(&false);
    let columns = spec.columns().map(|(id, _)| id);
    columns
        .filter(|&id| spec.has_statement(id) && spec.fed_by(id).is_none() && is_seen(id))
        .collect()
}

/// The observed cells of an outcome, if one can be left out.
pub fn observed_cells(scene: &Scene, outcome: VariableId) -> Result<Vec<usize>> {
    check_column(&scene.dataset, outcome)?;
    let name = scene.spec().variables[outcome].name;
    if let Some(statement) = scene.spec().fed_by(outcome) {
        return Err(Error::Inapplicable(format!(
            "`{name}` feeds `{statement}`, so leaving out one of its cells would change other terms \
             too; score an outcome that nothing depends on"
        )));
    }
    let (gaps, mut elements) = (scene.dataset.gaps(outcome), scene.covered(outcome));
    elements.retain(|&element| !gaps[element]);
    if elements.is_empty() {
        return Err(Error::Inapplicable(format!("`{name}` has no observed cell to leave out")));
    }
    Ok(elements)
}

/// The unknowns that belong to a row. With `groups`, also the discrete ones of a group: one cell
/// may rule out a value of those, which no reweighting of the draws could bring back.
pub fn own_unknowns(scene: &Scene, groups: bool) -> Marks {
    let (spec, mut open) = (scene.spec(), bounded(&scene.dataset));
    for (id, variable) in spec.variables.iter().enumerate() {
        let elements = scene.coordinates.of(id).map(|place| place.0);
        if variable.column().is_some() && (groups || spec.is_by_row(id)) {
            let gaps = scene.dataset.gaps(id);
            open.add(id, elements.filter(|&element| gaps[element]));
        } else if spec.is_by_row(id) || (groups && spec.discrete(id).is_some()) {
            open.add(id, elements);
        }
    }
    open
}

impl<'a> Pointwise<'a> {
    pub fn new(fitted: &'a Fitted, outcome: VariableId) -> Result<Self> {
        let scene = Scene::of(fitted);
        let (elements, open) = (observed_cells(&scene, outcome)?, own_unknowns(&scene, true));
        Self::at(scene, outcome, elements, &open)
    }

    pub fn at(
        scene: Scene<'a>,
        outcome: VariableId,
        elements: Vec<usize>,
        open: &Marks,
    ) -> Result<Self> {
        let (stand_ins, ties) = (scene.stand_ins(open), Ties::new(&scene, open));
        let mut found = Found { ties: &ties, outcome, units: Vec::new(), places: HashMap::new() };
        let not_alone = elements.iter().copied().filter(|&at| !ties.is_alone((outcome, at)));
        let mut tied: HashMap<_, _> = not_alone.map(|at| (at, found.units_of(at, true))).collect();
        let trial = trial_draws(&scene);
        choose_rules(&scene, &mut found.units, TOLERANCE, &|| scene.evaluator(&trial, &stand_ins));
        let mut conditioned = Vec::new();
        for &element in &elements {
            let Some(units) = tied.get_mut(&element).filter(|units| !found.has_rules(**units))
            else {
                continue;
            };
            *units = found.units_of(element, false);
            conditioned.push(element);
            if !found.has_rules(*units) {
                return Err(at_cell(
                    &scene,
                    outcome,
                    element,
                    "its discrete unknowns have too many combinations to sum over",
                ));
            }
        }
        let (units, largest_whole) = (found.units, scene.largest_whole([]));
        Ok(Self { scene, outcome, elements, stand_ins, units, tied, conditioned, largest_whole })
    }

    /// The observed cells, in order.
    pub fn elements(&self) -> &[usize] {
        &self.elements
    }

    fn block_len(&self) -> usize {
        let is_costly = self.largest_whole >= self.elements.len();
        let numbers = if is_costly { LARGE_BLOCK_NUMBERS } else { BLOCK_NUMBERS };
        (numbers / self.scene.draws.len()).min(self.elements.len().div_ceil(2)).max(1)
    }

    /// Gives `visit` each block's elements in order, and their values: element after element, each
    /// with all its draws.
    pub fn for_blocks(&self, mut visit: impl FnMut(&[usize], &[f64]) -> Result<()>) -> Result<()> {
        for some in self.elements.chunks(self.block_len() * rayon::current_num_threads()) {
            let blocks: Vec<_> =
                some.par_chunks(self.block_len()).map(|own| (own, self.block(own))).collect();
            blocks.into_iter().try_for_each(|(elements, values)| visit(elements, &values?))?;
        }
        Ok(())
    }

    /// What `work` makes of each cell's draws.
    pub fn map<T: Send>(&self, work: impl Fn(&mut [f64]) -> T + Sync) -> Result<Vec<T>> {
        let each = |elements| {
            Ok(self.block(elements)?.chunks_mut(self.scene.draws.len()).map(&work).collect())
        };
        let blocks: Vec<Result<Vec<T>>> =
            self.elements.par_chunks(self.block_len()).map(each).collect();
        Ok(blocks.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn block(&self, elements: &[usize]) -> Result<Vec<f64>> {
        let (scene, draws) = (&self.scene, self.scene.draws.len());
        let mut block = Block { values: vec![0.0; elements.len() * draws], draws };
        let (mut alone, mut shortcuts, mut ratios) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (row, &element) in elements.iter().enumerate() {
            let add = |units: &mut BTreeMap<usize, Vec<(usize, f64)>>, unit, sign| {
                units.entry(unit).or_default().push((row, sign))
            };
            match self.tied.get(&element) {
                None => add(&mut alone, scene.seat((self.outcome, element)).recipe, 1.0),
                Some(&(unit, None)) => add(&mut shortcuts, unit, 1.0),
                Some(&(unit, Some(without))) => {
                    add(&mut ratios, unit, 1.0);
                    add(&mut ratios, without, -1.0);
                }
            }
        }
        for (recipe, rows) in alone {
            let own = Vec::from_iter(rows.iter().map(|&(row, _)| elements[row]));
            self.for_draws(1, |first, evaluator| {
                let values = evaluator.values(scene.spec().recipes[recipe].log_density, &own);
                let each = rows.iter().zip(values.chunks(evaluator.draws()));
                each.for_each(|(&row, values)| block.add(row, first, values));
            });
        }
        self.for_batches(&shortcuts, |batch, rows, first, evaluator| {
            let row_of = |slot: &Slot, unit: usize| {
                let is_it =
                    |&&(row, _): &&(usize, f64)| slot.cell(unit) == (self.outcome, elements[row]);
                rows[unit].iter().find(is_it).copied()
            };
            let is_wanted = |slot: &Slot| (0..rows.len()).any(|unit| row_of(slot, unit).is_some());
            for (slot, values) in batch.conditionals(evaluator, is_wanted) {
                for (unit, values) in values.chunks(evaluator.draws()).enumerate() {
                    row_of(slot, unit).into_iter().for_each(|row| block.add(row, first, values));
                }
            }
        });
        ratios.retain(|&unit, _| !self.units[unit].terms.is_empty());
        self.for_batches(&ratios, |batch, rows, first, evaluator| {
            for (rows, values) in
                rows.iter().zip(batch.log_marginal(evaluator).chunks(evaluator.draws()))
            {
                rows.iter().for_each(|&row| block.add(row, first, values));
            }
        });
        let is_undefined =
            |own: &[f64]| own.iter().fold(false, |any, &x| any | x.is_nan() | (x == f64::INFINITY));
        match block.values.chunks(draws).position(is_undefined) {
            Some(row) => Err(at_cell(
                scene,
                self.outcome,
                elements[row],
                "its likelihood is undefined in some of the draws",
            )),
            None => Ok(block.values),
        }
    }

    /// In chunks of this many times the usual length, each with the place of its first draw.
    fn for_draws(&self, times: usize, mut work: impl FnMut(usize, &mut Evaluator)) {
        let at_once = draws_at_once(self.largest_whole * times) * times;
        for (first, draws) in (0..).step_by(at_once).zip(self.scene.draws.chunks(at_once)) {
            work(first, &mut self.scene.evaluator(draws, &self.stand_ins));
        }
    }

    /// Gives `work` what goes with each unit of a batch.
    fn for_batches<T>(
        &self,
        units: &BTreeMap<usize, T>,
        mut work: impl FnMut(&Batch, &[&T], usize, &mut Evaluator),
    ) {
        let (own, extras): (Vec<_>, Vec<_>) =
            units.iter().map(|(&at, extra)| (&self.units[at], extra)).unzip();
        for batch in Batch::all(&self.scene, &own, UNITS_AT_ONCE) {
            let extras = Vec::from_iter(batch.units.iter().map(|&at| extras[at]));
            let times = (UNITS_AT_ONCE / batch.units.len()).min(5);
            self.for_draws(times, |first, evaluator| work(&batch, &extras, first, evaluator));
        }
    }
}

struct Block {
    values: Vec<f64>,
    draws: usize,
}

impl Block {
    fn add(&mut self, (row, sign): (usize, f64), first: usize, values: &[f64]) {
        let sums = self.values[row * self.draws + first..].iter_mut();
        sums.zip(values).for_each(|(sum, value)| *sum += sign * value);
    }
}

/// The distinct units of an outcome's cells.
struct Found<'t> {
    ties: &'t Ties<'t>,
    outcome: VariableId,
    units: Vec<Unit>,
    places: HashMap<Unit, usize>,
}

impl Found<'_> {
    fn place(&mut self, unit: Unit) -> usize {
        *self.places.entry(unit).or_insert_with_key(|unit| {
            self.units.push(unit.clone());
            self.units.len() - 1
        })
    }

    fn units_of(&mut self, element: usize, with_continuous: bool) -> (usize, Option<usize>) {
        let (ties, cell) = (self.ties, (self.outcome, element));
        let (dataset, spec) = (&ties.scene.dataset, ties.scene.spec());
        let rows = spec.variables[self.outcome].space;
        let admits = |other @ (id, at): Cell| {
            let space = spec.variables[id].space;
            match spec.spaces[rows].iter().all(|axis| spec.spaces[space].contains(axis)) {
                true if dataset.meeting(space, at, rows) != element => false,
                is_own => (is_own && with_continuous) || ties.is_discrete(other),
            }
        };
        let unit = ties.unit(cell, admits);
        let without =
            (!Batch::has_shortcut(ties.scene, &unit, cell)).then(|| ties.without(&unit, cell));
        (self.place(unit), without.map(|unit| self.place(unit)))
    }

    fn has_rules(&self, (unit, without): (usize, Option<usize>)) -> bool {
        [unit].into_iter().chain(without).all(|at| self.units[at].rule.is_some())
    }
}
