//! The quadratic approximation: a normal at the posterior's mode, on the declared scale.

mod mode;
mod surface;

use nalgebra::{DMatrix, DVector};

use super::scene::{Marks, Scene};
use super::simulate::Simulate;
use super::simulation::{Simulation, check_room};
use super::support::is_supported;
use super::world::{World, stream};
use crate::density::spec::Recipe;
use crate::density::{Evaluator, ModelDensity, StandIns, simulate};
use crate::error::caught;
use crate::fit::{Fit, Fitted, Model};
use crate::sampler::Run;
use crate::{Error, Result, random};
use surface::Surface;

const DRAWS: usize = 10_000;
const SEED: u64 = 1;
/// Each of Newton's steps takes two gradients for each parameter, and factors their matrix.
const MAX_PARAMETERS: usize = 1000;
/// Of the normal, outside the parameters' support. At an edge it would be a half.
const MAX_OUTSIDE: f64 = 1.0 / 3.0;
/// Fewer draws than this cannot show that share.
const LEAST_DRAWS: usize = 1000;

/// The quadratic approximation to the posterior of a model's struct, or of its complete cases.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.quap()?;
/// println!("{}", fit.summary());
/// assert_eq!(fit.draws(Heights::mu).values().len(), 10_000);
/// assert!(fit.draws(Heights::height).at(1).sd() > fit.draws(Heights::mu).sd());
/// assert_eq!(heights.quap_with(&Simulation::default().seed(2).draws(500))?.seed(), 2);
/// # Ok::<(), lacuna::Error>(())
/// ```
pub trait Approximate<M: Model>: Simulate<M> {
    /// 10,000 draws from a normal at the posterior's mode, with the curvature there. The mode is on
    /// the declared scale, without Jacobians. Missing cells are marginalised exactly, and then
    /// drawn given each draw. A draw outside a parameter's support is made again.
    ///
    /// # Errors
    ///
    /// If the data do not fit the model, if a missing cell cannot be marginalised exactly, or if
    /// there is no one mode inside the parameters' range. [`Model::sample`] needs neither.
    fn quap(&self) -> Result<Fit<M>> {
        self.quap_with(&Simulation::default())
    }

    /// As [`Self::quap`], with settings.
    ///
    /// # Errors
    ///
    /// As there.
    fn quap_with(&self, settings: &Simulation) -> Result<Fit<M>> {
        approximate(&self.__bound()?, settings).map(Fit::new)
    }
}

impl<M: Model, T: Simulate<M>> Approximate<M> for T {}

fn refusal(why: &str) -> Error {
    Error::Inapplicable(format!("`quap` does not apply, since {why}; use `sample`"))
}

pub fn approximate(density: &ModelDensity, settings: &Simulation) -> Result<Fitted> {
    let (count, seed) = (settings.draws_or(DRAWS)?, settings.seed.unwrap_or(SEED));
    check(density)?;
    check_room(count, density.coordinates.len())?;
    caught(|| {
        let (mut surface, dimension) = (Surface::new(density), density.coordinates.dimension);
        let mut parameters = Vec::new();
        if dimension > 0 {
            let mode = mode::find(&mut surface)?;
            let (centre, spread) = surface.on_declared_scale(&mode);
            parameters = draw_parameters(&surface, &centre, &spread, count, seed)?;
        }
        let draws = (0..count).map(|at| &parameters[at * dimension..][..dimension]).collect();
        let scene = Scene::new(density.dataset.clone(), surface.sampled.clone(), draws);
        let positions = with_cells(density, &scene, seed)?;
        Ok(Fitted::new(density, Run::independent(seed, density.coordinates.len(), positions)))
    })
}

fn check(density: &ModelDensity) -> Result<()> {
    let (spec, coordinates) = (density.dataset.spec, &density.coordinates);
    for (id, variable) in spec.variables.iter().enumerate() {
        let Some(&(element, _)) = coordinates.sampled(id).first() else { continue };
        if variable.column().is_some() {
            let hindrance = spec.hindrances.iter().find(|hindrance| hindrance.0 == id);
            return Err(refusal(&format!(
                "the missing cell `{}` cannot be marginalised exactly: {}",
                density.dataset.element_name(id, element),
                hindrance.map_or("its distribution is not a plain Normal", |hindrance| hindrance.1),
            )));
        }
    }
    match coordinates.dimension {
        _ if coordinates.len() == 0 => {
            Err(Error::Settings("there is nothing to fit: no parameter and no missing cell".into()))
        }
        ..=MAX_PARAMETERS => Ok(()),
        count => {
            Err(refusal(&format!("there are {count} parameters, and the most is {MAX_PARAMETERS}")))
        }
    }
}

/// Standard normals, one draw to a column. If they are many, their mean and covariance are made
/// exact, so that the summary shows the mode and its curvature without Monte Carlo error.
fn noise(size: usize, count: usize, seed: u64, round: usize) -> DMatrix<f64> {
    let mut rng = stream(seed, round, usize::from(u16::MAX));
    let mut noise = DMatrix::from_fn(size, count, |_, _| random::normal(&mut rng));
    if count >= 10 * size {
        let mean = noise.column_mean();
        noise.column_iter_mut().for_each(|mut draw| draw -= &mean);
        let covariance = &noise * noise.transpose() / (count - 1) as f64;
        if let Some(factor) = covariance.cholesky() {
            factor.l().solve_lower_triangular_mut(&mut noise);
        }
    }
    noise
}

/// One draw after another.
fn draw_parameters(
    surface: &Surface,
    centre: &DVector<f64>,
    spread: &DMatrix<f64>,
    count: usize,
    seed: u64,
) -> Result<Vec<f64>> {
    let (dataset, size, mut kept) = (&surface.density.dataset, centre.len(), Vec::new());
    let is_sampled = |recipe: &&Recipe| !surface.sampled.sampled(recipe.variable).is_empty();
    for round in 0.. {
        let mut values = spread * noise(size, count.max(LEAST_DRAWS), seed, round);
        values.column_iter_mut().for_each(|mut draw| draw += centre);
        let scene = Scene::new(
            dataset.clone(),
            surface.sampled.clone(),
            values.as_slice().chunks(size).collect(),
        );
        let mut evaluator = scene.evaluator(&scene.draws, &StandIns::default());
        let mut is_inside = vec![true; scene.draws.len()];
        for recipe in dataset.spec.statements().map(|(_, recipe)| recipe).filter(is_sampled) {
            is_inside
                .iter_mut()
                .zip(is_supported(&mut evaluator, recipe))
                .for_each(|(all, own)| *all &= own);
            let outside = is_inside.iter().filter(|&&is_inside| !is_inside).count() as f64
                / is_inside.len() as f64;
            if outside > MAX_OUTSIDE {
                return Err(refusal(&format!(
                    "the mode is at or near the edge of what `{}` allows, and {:.0}% of a normal there is outside the support",
                    recipe.statement,
                    100.0 * outside
                )));
            }
        }
        kept.extend(
            scene.draws.iter().zip(is_inside).filter(|draw| draw.1).flat_map(|draw| *draw.0),
        );
        if kept.len() >= count * size {
            break;
        }
    }
    kept.truncate(count * size);
    Ok(kept)
}

/// Whole draws, with the unknowns that were marginalised.
fn with_cells(density: &ModelDensity, scene: &Scene, seed: u64) -> Result<Vec<f64>> {
    let (spec, mut open) = (scene.spec(), Marks::default());
    for id in (0..spec.variables.len()).filter(|&id| scene.coordinates.sampled(id).is_empty()) {
        open.add(id, density.coordinates.of(id).map(|place| place.0));
    }
    let censored = density.replay.recipes.iter().filter(|(id, _)| spec.recipes[*id].is_censored);
    for (id, places) in censored.clone() {
        places.iter().for_each(|place| open.remove((spec.recipes[*id].variable, place.0)));
    }
    let within_bounds = |evaluator: &mut Evaluator, rng: &mut _| {
        let each = censored.clone().map(|(id, places)| {
            let (elements, coordinates): (Vec<_>, _) = places.iter().copied().unzip();
            (coordinates, simulate(evaluator, &spec.recipes[*id], &elements, rng))
        });
        each.collect()
    };
    World::given(scene, &open, &open, "use `sample`")?.positions(
        &density.coordinates,
        seed,
        within_bounds,
    )
}
