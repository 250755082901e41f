//! Simulation before any fit: from the prior, or from given values of the parameters.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use super::replicates::{Replicates, check_column, usual_draws};
use super::scene::{Marks, Scene, draws_at_once};
use super::simulation::{Simulation, check_room};
use super::support::is_supported;
use super::target::Target;
use super::world::{Drawn, World, stream};
use crate::data::Cells;
use crate::density::spec::{Joint, Kind, Member, MvNormal, VariableId};
use crate::density::{Coordinates, Evaluator, ModelDensity, Recorder, Simulator};
use crate::error::caught;
use crate::fit::array_draws::{Part, Stored};
use crate::fit::{Axes, CompleteCases, Handle, Model, from_cells};
use crate::{Error, Nuts, Result};

const PRIOR_DRAWS: usize = 4000;
/// Of simulations, for each that is wanted.
const MAX_TRIES: usize = 100;

/// The calls that simulate from a model's struct, or from its complete cases.
///
/// Every variable with a `~` is drawn, each after those that it reads; the other columns stay as
/// they are. Draws at which the model has no density, as with a negative sd, are made again.
///
/// ```
#[doc = crate::doc_model!()]
/// assert!((heights.prior_draws(Heights::mu)?.sd() - 0.1).abs() < 0.01);
/// assert!(heights.prior_predictive(Heights::height)?.cell(0).sd() > 0.1);
/// let few = Simulation::default().draws(10);
/// assert_eq!(heights.prior_draws_with(Heights::mu, &few)?.values().len(), 10);
/// assert_eq!(heights.prior_predictive_with(Heights::height, &few)?.len(), 10);
///
/// let truth = Parameters::default().set(Heights::mu, 2.0).set_each(Heights::sigma, [0.001]);
/// let giants = heights.simulate(&truth, 1)?;
/// assert!((giants.height[0].unwrap() - 2.0).abs() < 0.01 && giants.height[1].is_none());
/// # Ok::<(), lacuna::Error>(())
/// ```
pub trait Simulate<M: Model> {
    /// The data, checked against the model.
    #[doc(hidden)]
    fn __bound(&self) -> Result<ModelDensity>;

    /// 4,000 draws of any variable from the prior, or fewer past 20 million numbers.
    ///
    /// # Errors
    ///
    /// If the data do not fit the model, or if a prior that it needs is improper.
    fn prior_draws<A: Axes>(&self, variable: Handle<M, A>) -> Result<A::Draws> {
        self.prior_draws_with(variable, &Simulation::default())
    }

    /// As [`Self::prior_draws`], with settings.
    ///
    /// # Errors
    ///
    /// As there.
    fn prior_draws_with<A: Axes>(
        &self,
        variable: Handle<M, A>,
        settings: &Simulation,
    ) -> Result<A::Draws> {
        let density = self.__bound()?;
        let stored = from_prior(&density, variable.id(), settings)?;
        Ok(A::draws(Part::stored(density.dataset, variable.id(), stored, true)))
    }

    /// The same for a column, beside its observed cells; see [`Replicates`].
    ///
    /// # Errors
    ///
    /// As there, and if the variable is not a column with a `~`.
    fn prior_predictive<A>(&self, column: Handle<M, A>) -> Result<Replicates> {
        self.prior_predictive_with(column, &Simulation::default())
    }

    /// As [`Self::prior_predictive`], with settings.
    ///
    /// # Errors
    ///
    /// As there.
    fn prior_predictive_with<A>(
        &self,
        column: Handle<M, A>,
        settings: &Simulation,
    ) -> Result<Replicates> {
        let (density, id) = (self.__bound()?, column.id());
        let elements = Vec::from_iter(0..check_column(&density.dataset, id)?);
        Ok(Replicates::new(&density.dataset, id, &elements, from_prior(&density, id, settings)?))
    }

    /// One data set from these values of the parameters; any that is not given is drawn. It has the
    /// same gaps as this one, unless the model has a `~` for `is_missing`, and is censored anew.
    ///
    /// # Errors
    ///
    /// If the data do not fit the model, if a value is outside its support, or if the model does
    /// not say enough of its censoring to simulate it.
    fn simulate(&self, parameters: &Parameters<M>, seed: u64) -> Result<M> {
        data_set(&self.__bound()?, &parameters.given, seed).map(from_cells)
    }
}

impl<M: Model> Simulate<M> for M {
    fn __bound(&self) -> Result<ModelDensity> {
        Model::bind(self, &Nuts::default())
    }
}

impl<M: Model> Simulate<M> for CompleteCases<M> {
    fn __bound(&self) -> Result<ModelDensity> {
        self.bind(&Nuts::default())
    }
}

/// Values for some of a model's parameters; [`Simulate`] has an example.
#[must_use]
pub struct Parameters<M> {
    given: BTreeMap<VariableId, Given>,
    model: PhantomData<fn() -> M>,
}

#[derive(Clone, Debug)]
enum Given {
    All(f64),
    Each(Vec<f64>),
}

impl<M> Parameters<M> {
    /// One value, for every element if there are several.
    pub fn set<A>(mut self, parameter: Handle<M, A>, value: f64) -> Self {
        self.given.insert(parameter.id(), Given::All(value));
        self
    }

    /// A value for each element, in the order of the summary.
    pub fn set_each<A>(
        mut self,
        parameter: Handle<M, A>,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        self.given.insert(parameter.id(), Given::Each(values.into_iter().collect()));
        self
    }
}

impl<M> Default for Parameters<M> {
    fn default() -> Self {
        Self { given: BTreeMap::new(), model: PhantomData }
    }
}

impl<M> Clone for Parameters<M> {
    fn clone(&self) -> Self {
        Self { given: self.given.clone(), model: PhantomData }
    }
}

impl<M: Model> fmt::Debug for Parameters<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.given.iter().map(|(&id, given)| (M::__spec().variables[id].name, given));
        f.debug_map().entries(named).finish()
    }
}

/// Each variable has random numbers of its own, so that the draws of several belong together.
fn from_prior(density: &ModelDensity, id: VariableId, settings: &Simulation) -> Result<Stored> {
    let (dataset, spec) = (&density.dataset, density.dataset.spec);
    let size = dataset.size(spec.variables[id].space);
    let count = settings.draws_or(usual_draws(PRIOR_DRAWS, size))?;
    check_room(count, size)?;
    caught(|| {
        let scene = Scene::new(dataset.clone(), Coordinates::new(spec).into(), vec![&[]; count]);
        let (mut open, mut needed, above) = (Marks::default(), Marks::default(), spec.lineage(id));
        for (_, recipe) in spec.statements() {
            open.add(recipe.variable, recipe.covered(dataset));
        }
        needed.extend(open.cells().filter(|cell| above.contains(&cell.0)));
        let mut world = World::forward(&scene, &open, &needed)?;
        world.draws_at_once = draws_at_once(dataset.largest_size());
        let target = Target { scene: &scene, variable: id, elements: (0..size).collect() };
        let sound = |Drawn { mut evaluator, mut is_broken, fault }: Drawn| {
            for (_, recipe) in spec.statements().filter(|(_, own)| above.contains(&own.variable)) {
                if let Joint::Rising(..) = recipe.joint {
                    let each = is_broken.iter_mut().zip(is_supported(&mut evaluator, recipe));
                    each.for_each(|(is_broken, rises)| *is_broken |= !rises);
                }
            }
            Ok((target.values(&mut evaluator), is_broken, fault))
        };
        let (mut stored, mut first_fault) = (Stored { blocks: Vec::new(), chains: 1 }, None);
        for round in 0..MAX_TRIES as u64 {
            let seed = settings.seed_from([]).wrapping_add(round << 40);
            for (mut values, is_broken, fault) in world.each(seed, sound)? {
                let (room, mut kept) = (count - stored.draws(), 0);
                let keeps = Vec::from_iter(is_broken.iter().map(|&is_broken| {
                    let keeps = !is_broken && kept < room;
                    kept += usize::from(keeps);
                    keeps
                }));
                let mut keeps = keeps.iter().cycle();
                values.retain(|_| keeps.next() == Some(&true));
                stored.blocks.extend((kept > 0).then_some((kept, values)));
                first_fault = first_fault.or(fault);
            }
            if stored.draws() == count {
                return Ok(stored);
            }
        }
        let example = first_fault.map_or(String::new(), |fault| format!(" For one, {fault}"));
        Err(Error::Inapplicable(format!(
            "the model has no density at over 99% of the draws from its prior; narrow the priors, or use a link.{example}"
        )))
    })
}

fn data_set(
    density: &ModelDensity,
    given: &BTreeMap<VariableId, Given>,
    seed: u64,
) -> Result<Vec<Cells>> {
    caught(|| {
        let (dataset, mut rng) = (&*density.dataset, stream(seed, 0, 0));
        let cells = given.iter().map(|(&id, given)| Ok((id, cells_of(density, id, given)?)));
        let cells = cells.collect::<Result<BTreeMap<_, _>>>()?;
        for (id, recipe) in dataset.spec.statements() {
            if let Joint::MvNormal(MvNormal { member: Member::Listed(1..), .. }) = recipe.joint
                && given.contains_key(&recipe.variable)
                    != given.contains_key(&dataset.spec.recipes[id - 1].variable)
            {
                return Err(Error::Settings(format!(
                    "give all the parameters of `{}`, or none",
                    recipe.statement
                )));
            }
        }
        let (simulator, recorder) = (Simulator::given(dataset, &cells)?, Recorder::new(dataset)?);
        let mut world = simulator.draw(&mut rng);
        for _ in 1..MAX_TRIES {
            world = world.or_else(|_| simulator.draw(&mut rng));
        }
        let world = world?;
        for (_, recipe) in
            dataset.spec.statements().filter(|(_, own)| given.contains_key(&own.variable))
        {
            if !is_supported(&mut Evaluator::new(&world, None), recipe)[0] {
                return Err(Error::Settings(format!(
                    "the value given for `{}` is outside the support of `{}`",
                    dataset.spec.variables[recipe.variable].name, recipe.statement
                )));
            }
        }
        Ok(recorder.record(&world)?.fields)
    })
}

/// Every element of a parameter. One that the summary does not list is 0.
fn cells_of(density: &ModelDensity, id: VariableId, given: &Given) -> Result<Vec<f64>> {
    let variable = &density.dataset.spec.variables[id];
    let listed = density.coordinates.listed(&density.dataset).into_iter();
    let elements = Vec::from_iter(listed.filter(|own| own.0 == id).map(|own| own.1));
    let values = match given {
        Given::All(value) => vec![*value; elements.len()],
        Given::Each(values) => values.clone(),
    };
    let problem = match () {
        () if !matches!(variable.kind, Kind::Parameter) => {
            "is not a parameter, so it cannot be given a value".into()
        }
        () if values.len() != elements.len() => {
            format!("has {} element(s), but {} value(s) were given", elements.len(), values.len())
        }
        () if !values.iter().all(|value| value.is_finite()) => "must be finite".into(),
        () => {
            let mut cells = vec![0.0; density.dataset.size(variable.space)];
            elements.into_iter().zip(values).for_each(|(element, value)| cells[element] = value);
            return Ok(cells);
        }
    };
    Err(Error::Settings(format!("`{}` {problem}", variable.name)))
}
