//! One simulation and its fit, for a model and for a hand-written density.

use rand::{Rng, rngs::ChaCha8Rng};

use super::ranks::{Conduct, Trial, calibrate, part};
use super::{Calibration, Mishaps};
use crate::density::{Dataset, LogDensity, ModelDensity, Recorder, Simulator};
use crate::error::caught;
use crate::files::Facts;
use crate::fit::{Part, fit, identity};
use crate::{Error, Nuts, Result};

const MAX_TRIES: usize = 1000;

pub fn of_model(data: &Dataset, nuts: &Nuts, simulations: usize) -> Result<Calibration> {
    caught(|| with_trials(data, nuts, |conduct| calibrate(nuts, simulations, conduct)))
}

pub fn part_of_model(
    data: &Dataset,
    nuts: &Nuts,
    simulations: usize,
    only: impl IntoIterator<Item = usize>,
) -> Result<Part> {
    let origin = (identity::of_dataset(data), nuts);
    caught(|| with_trials(data, nuts, |conduct| part(origin, (simulations, only), conduct)))
}

fn with_trials<T>(
    data: &Dataset,
    nuts: &Nuts,
    run: impl FnOnce(&Conduct) -> Result<T>,
) -> Result<T> {
    let bind = |data| ModelDensity::new(data, nuts.binding);
    bind(data.clone())?;
    if let Some(recipe) = data.spec.recipes.iter().find(|recipe| recipe.weight.is_some()) {
        return Err(Error::Inapplicable(format!(
            "this model cannot be calibrated: the weights in `{}` make it no distribution of the data, so \
             none could be simulated from it; calibrate it without them",
            recipe.statement
        )));
    }
    let (simulator, recorder) = (Simulator::new(data)?, Recorder::new(data)?);
    // Drawing again leaves the ranks uniform if the model has no density at the values given up,
    // or if only the data decide.
    let usable = |rng: &mut ChaCha8Rng, mishaps: &mut Mishaps| {
        for _ in 0..MAX_TRIES {
            let error = match simulator.draw(rng) {
                Ok(world) => match bind(recorder.record(&world)?) {
                    Ok(density) => return Ok((world, density)),
                    Err(error) => error,
                },
                Err(error) => error,
            };
            if let Error::Panic(_) = error {
                return Err(error);
            }
            mishaps.redrawn.add(1, || error.to_string());
        }
        Err(Error::Settings(format!(
            "{MAX_TRIES} simulations in a row could not be used; narrow the priors, or use a link. \
             In the first: {}",
            mishaps.redrawn.first
        )))
    };
    run(&|nuts, rng, mishaps| {
        let (world, density) = usable(rng, mishaps)?;
        let unknowns = density.coordinates.listed(&density.dataset).into_iter();
        let truth = unknowns.map(|(variable, element, _)| world.cells[variable][element]).collect();
        Ok(Trial { truth, fit: fit(density, nuts).map(|fitted| fitted.posterior) })
    })
}

impl Nuts {
    /// As [`Model::calibrate`](crate::Model::calibrate), for a hand-written density. `simulate`
    /// takes a seed, to which small numbers may be added. It draws a position from the prior and
    /// data from that, and gives the position and the density given those data.
    ///
    /// # Errors
    ///
    /// If `simulate` fails or gives a position that does not suit its density, if the settings are
    /// out of range, or if too few simulations can be fitted.
    ///
    /// ```
    /// use lacuna::{Distribution, prelude::*};
    ///
    /// /// Of the logarithm of a Poisson mean with a Gamma(2, 1) prior. With the Jacobian, the shape
    /// /// would be 2 + count.
    /// #[derive(Clone)]
    /// struct Forgetful { count: f64 }
    ///
    /// impl LogDensity for Forgetful {
    ///     fn dimension(&self) -> usize {
    ///         1
    ///     }
    ///
    ///     fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
    ///         let (shape, rate) = (1.0 + self.count, 2.0 * position[0].exp());
    ///         gradient[0] = shape - rate;
    ///         shape * position[0] - rate
    ///     }
    /// }
    ///
    /// let nuts = Nuts::default().seed(1).chains(1).draws(200);
    /// let calibration = nuts.calibrate(100, |seed| {
    ///     let mean = Distribution::Gamma(2.0, 1.0).simulate(1, seed)?[0];
    ///     let count = Distribution::Poisson(mean).simulate(1, seed + 1)?[0];
    ///     Ok((vec![mean.ln()], Forgetful { count }))
    /// })?;
    /// assert_eq!(calibration.rows()[0].fault, Some(Miscalibration::BiasedLow));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn calibrate<D: LogDensity>(
        &self,
        simulations: usize,
        simulate: impl Fn(u64) -> Result<(Vec<f64>, D)> + Sync,
    ) -> Result<Calibration> {
        calibrate(self, simulations, &|nuts, rng, _| by_hand(&simulate, nuts, rng))
    }

    /// As [`Model::calibrate_part`](crate::Model::calibrate_part), for a hand-written density.
    /// Nothing can check that every part has the same `simulate`.
    ///
    /// # Errors
    ///
    /// As there, and as [`Self::calibrate`].
    pub fn calibrate_part<D: LogDensity>(
        &self,
        simulations: usize,
        only: impl IntoIterator<Item = usize>,
        simulate: impl Fn(u64) -> Result<(Vec<f64>, D)> + Sync,
    ) -> Result<Part> {
        let origin = (Facts::default().with("model", "a hand-written density"), self);
        part(origin, (simulations, only), &|nuts, rng, _| by_hand(&simulate, nuts, rng))
    }
}

fn by_hand<D: LogDensity>(
    simulate: impl Fn(u64) -> Result<(Vec<f64>, D)>,
    nuts: &Nuts,
    rng: &mut ChaCha8Rng,
) -> Result<Trial> {
    let (truth, density) = simulate(rng.next_u64() >> 1)?;
    if truth.len() != density.dimension() || !truth.iter().all(|x| x.is_finite()) {
        return Err(Error::Settings(format!(
            "a true position must be {} finite number(s), as its density takes, but one is {truth:?}",
            density.dimension()
        )));
    }
    Ok(Trial { truth, fit: nuts.sample(&density) })
}
