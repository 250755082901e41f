//! Draws some elements of one variable, with all the open cells that they need.

use super::scene::{Marks, Scene, draws_at_once};
use super::trace::{Read, Tracer};
use super::world::{Action, World, at_cell};
use crate::density::Evaluator;
use crate::density::spec::VariableId;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Values,
    /// Of an outcome's distribution, given its parents.
    Means,
}

/// Some elements of a variable.
pub struct Target<'a> {
    pub scene: &'a Scene<'a>,
    pub variable: VariableId,
    pub elements: Vec<usize>,
}

impl Target<'_> {
    /// The open cells that must be drawn for these to have values.
    pub fn needs(&self, open: &Marks) -> Marks {
        let (tracer, variable) =
            (Tracer::new(self.scene, open), &self.scene.spec().variables[self.variable]);
        let mut reads = tracer.node(variable.value, &self.elements);
        // A cell that no `~` covers has no value to give, and need not if it is the target's own or
        // is read from a row that a grid lacks.
        let is_absent = self.absent();
        let is_excused = |read: &Read| {
            read.element.is_some_and(|at| self.scene.owner((read.variable, at)).is_none())
                && (read.variable == self.variable || is_absent.has((self.variable, read.reader)))
        };
        reads.retain(|read| !is_excused(read));
        tracer.with_ancestors(reads)
    }

    /// Its elements in the rows that a grid lacks.
    fn absent(&self) -> Marks {
        let (dataset, mut absent) = (&self.scene.dataset, Marks::default());
        let space = dataset.spec.variables[self.variable].space;
        if let Some(first) = dataset.spec.table_over(space) {
            let rows = dataset.fields[first].rows()..dataset.rows(first);
            let column =
                dataset.spec.variables[first].column().expect("a table starts with a column");
            absent.add(self.variable, rows.map(|row| dataset.element_on_grid(column, space, row)));
        }
        absent
    }

    /// Refuses what new rows would silently give another meaning.
    fn check(&self, open: &Marks, needed: &Marks) -> Result<()> {
        let (scene, spec) = (self.scene, self.scene.spec());
        let (variable, mut drawn) = (&spec.variables[self.variable], needed.variables());
        let own = spec.is_by_row(self.variable).then_some(variable.value);
        let refuse = |why: String| {
            Err(Error::Inapplicable(format!(
                "`{}` cannot be predicted, since {why}",
                variable.name
            )))
        };
        if spec.read_a_total(spec.inputs_of(drawn.iter().copied()).into_iter().chain(own)) {
            return refuse("it reads a `mean` or a `sum` over rows, which the new rows would change; add them to the data with the outcome missing, and fit again".into());
        }
        for recipe in spec
            .recipes
            .iter()
            .filter(|own| own.is_censored && variable.parents.contains(&own.variable))
        {
            if !open.variables().contains(&recipe.variable)
                && !scene.dataset.censored(recipe.variable).is_empty()
            {
                return refuse(format!(
                    "it reads cells of the new data that `{}` censors",
                    recipe.statement
                ));
            }
        }
        drawn.insert(self.variable);
        for (_, recipe) in drawn.into_iter().flat_map(|id| spec.statements_of(id)) {
            let all = Vec::from_iter(0..scene.dataset.size(spec.variables[recipe.variable].space));
            if let Some(read) = Tracer::new(scene, open).node(recipe.covers, &all).first() {
                let problem = format!(
                    "it is absent or missing, but decides whether `{}` applies",
                    recipe.statement
                );
                return Err(at_cell(scene, read.variable, read.element.unwrap_or(0), &problem));
            }
            if recipe.variable == self.variable
                && !all.is_empty()
                && scene.covered(self.variable).is_empty()
            {
                return refuse(format!("`{}` applies to none of the new rows", recipe.statement));
            }
        }
        Ok(())
    }

    pub fn values(&self, evaluator: &mut Evaluator) -> Vec<f64> {
        let node = self.scene.spec().variables[self.variable].value;
        let mut values = Vec::with_capacity(self.elements.len() * evaluator.draws());
        self.elements
            .chunks(evaluator.batch())
            .for_each(|some| values.extend(evaluator.values(node, some)));
        values
    }

    pub fn draw(&self, open: &Marks, seed: u64, wanted: Wanted) -> Result<Vec<(usize, Vec<f64>)>> {
        let (scene, variable) = (self.scene, &self.scene.spec().variables[self.variable]);
        let needed = self.needs(open);
        self.check(open, &needed)?;
        let mut world =
            World::given(scene, open, &needed, "leave those cells out of the new data")?;
        let size = self.elements.len().max(scene.largest_whole([variable.value]));
        world.draws_at_once = world.draws_at_once.min(draws_at_once(size));
        let mut means = Vec::new();
        if wanted == Wanted::Means {
            let mut pending = world.left.clone();
            pending.add(self.variable, needed.of(self.variable));
            for (id, recipe) in scene.spec().statements_of(self.variable) {
                let own = needed
                    .of(self.variable)
                    .filter(|&at| scene.owner((self.variable, at)) == Some(id));
                means.extend(Action::all(scene, recipe, &Vec::from_iter(own), &pending));
            }
        }
        world.each(seed, |drawn| {
            let mut evaluator = drawn.whole()?;
            let found = means.iter().map(|action| action.means(&mut evaluator));
            let found = found.collect::<Option<Vec<_>>>().ok_or_else(|| self.has_no_mean())?;
            found.iter().flatten().for_each(|(slot, values)| slot.set(&mut evaluator, values));
            let values = self.values(&mut evaluator);
            // Where an `if` or a grid leaves a formula without a value, it has none in any draw.
            let is_broken = |own: &[f64]| {
                (1..own.len()).contains(&own.iter().filter(|value| value.is_nan()).count())
            };
            match self
                .elements
                .iter()
                .zip(values.chunks(evaluator.draws()))
                .find(|(_, own)| is_broken(own))
            {
                Some((&at, _)) => Err(at_cell(
                    scene,
                    self.variable,
                    at,
                    "its formula is undefined in some of the draws",
                )),
                None => Ok((evaluator.draws(), values)),
            }
        })
    }

    fn has_no_mean(&self) -> Error {
        Error::Inapplicable(format!(
            "no formula here gives the mean of `{}`, since its distribution is truncated or is one of \
             labels or of vectors; use `predict`",
            self.scene.spec().variables[self.variable].name
        ))
    }
}
