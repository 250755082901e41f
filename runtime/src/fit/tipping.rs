//! Refits along the values of a constant, to find where a conclusion turns.

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::collections::BTreeSet;

use super::array_draws::Part;
use super::{Draws, constrain, fit};
use crate::data::Element;
use crate::density::spec::{Kind, Spec, VariableId};
use crate::density::{Dataset, LogDensity, ModelDensity};
use crate::error::{listed, shown};
use crate::{Error, Nuts, Result};

/// At how many points two densities are compared.
const PROBES: usize = 4;
const ROUNDING: f64 = 1e-13;

/// A quantity's interval at each value of a constant, and where it first reaches zero. It prints as
/// a table and a sentence.
///
/// ```
/// use lacuna::prelude::*;
///
/// model! {
///     struct Pain { relief: Vec<Option<f64>>, delta: f64 = 0.0 }
///     relief ~ Normal(mu + delta * is_missing(relief), 1);
///     let average = mean(relief);
///     mu ~ Normal(0, 10);
/// }
///
/// let pain = Pain { relief: vec![Some(2.5), None, Some(1.5), None], ..Pain::default() };
/// let (shifts, nuts) = ([0.0, -1.0, -2.0, -3.0], Nuts::default().seed(1));
/// let tipping = pain.tipping_point(Pain::delta, shifts, Pain::average, 0.95, &nuts)?;
/// println!("{tipping}");
/// assert_eq!((tipping.constant(), tipping.target(), tipping.level()), ("delta", "average", 0.95));
/// assert!(tipping.points()[0].low > 0.0);
/// assert!((tipping.tips_at().unwrap() + 2.04).abs() < 0.2);
///
/// // No observed cell bears on the shift, so it cannot move `mu`.
/// assert!(pain.tipping_point(Pain::delta, shifts, Pain::mu, 0.95, &nuts).is_err());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct TippingPoint {
    constant: &'static str,
    target: &'static str,
    level: f64,
    seed: u64,
    points: Vec<TippingRow>,
}

/// The target at one value of the constant; see [`TippingPoint`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TippingRow {
    /// The constant's value.
    pub value: f64,
    /// The target's posterior mean.
    pub mean: f64,
    /// Its posterior sd.
    pub sd: f64,
    /// The lower end of its central interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl TippingPoint {
    pub(super) fn new(
        spec: &Spec,
        [constant, target]: [VariableId; 2],
        values: &[f64],
        level: f64,
        nuts: &Nuts,
        data_with: &dyn Fn(f64) -> Result<Dataset>,
    ) -> Result<Self> {
        check_settings(spec, constant, values, level)?;
        let name = spec.variables[constant].name;
        let at = |value: f64| {
            move |error| noting(error, format!(" (with `{name}` at {})", shown(value)))
        };
        let bind = |value, nuts: &Nuts| {
            data_with(value)
                .and_then(|data| ModelDensity::new(data, nuts.binding))
                .map_err(at(value))
        };
        let (mut first, mut moved) = (bind(values[0], &Nuts::default())?, BTreeSet::new());
        for &value in values[1..].iter().rev() {
            if !moved.contains(&target) {
                let is_same = is_same_density(&mut first, &mut bind(value, &Nuts::default())?);
                moved.extend(moved_by(constant, &first, is_same));
            }
        }
        if !moved.contains(&target) {
            return Err(refusal(&first, [constant, target], &moved));
        }

        // With one seed throughout, the fits' Monte Carlo errors are alike and the curve is smooth.
        let (mut nuts, mut points) = (nuts.clone(), Vec::new());
        for (index, &value) in values.iter().enumerate() {
            let own = nuts.clone().within(&format!("value-{index}"));
            let fitted = fit(bind(value, &own)?, &own).map_err(at(value))?;
            nuts = nuts.seed(fitted.posterior.seed());
            points.push(TippingRow::new(value, &Part::whole(fitted, target).draws(), level));
        }
        let (target, seed) = (spec.variables[target].name, nuts.seed.unwrap_or_default());
        Ok(Self { constant: name, target, level, seed, points })
    }

    /// The constant's name.
    pub fn constant(&self) -> &str {
        self.constant
    }

    /// The quantity's name.
    pub fn target(&self) -> &str {
        self.target
    }

    /// The probability that each interval holds.
    pub fn level(&self) -> f64 {
        self.level
    }

    /// The seed of every fit, whether it was given or chosen at random.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// One for each value, in the order given.
    pub fn points(&self) -> &[TippingRow] {
        &self.points
    }

    /// The value at which the interval first reaches zero, interpolated between two fits. It is the
    /// first value if the interval holds zero there already, and `None` if it never does.
    pub fn tips_at(&self) -> Option<f64> {
        let is_above = self.points[0].low > 0.0;
        let margin = |point: &TippingRow| if is_above { point.low } else { -point.high };
        let reached = self.points.iter().position(|point| margin(point) <= 0.0)?;
        let (before, after) = (&self.points[reached.saturating_sub(1)], &self.points[reached]);
        let share =
            if reached == 0 { 0.0 } else { margin(before) / (margin(before) - margin(after)) };
        Some(before.value + share * (after.value - before.value))
    }
}

impl TippingRow {
    fn new(value: f64, draws: &Draws, level: f64) -> Self {
        let (low, high) = draws.interval(level);
        Self { value, mean: draws.mean(), sd: draws.sd(), low, high }
    }
}

fn check_settings(spec: &Spec, constant: VariableId, values: &[f64], level: f64) -> Result<()> {
    let name = spec.variables[constant].name;
    let Kind::Constant(element) = spec.variables[constant].kind else {
        return Err(Error::Inapplicable(format!(
            "`{name}` is not a constant; to vary it, make it a field such as `{name}: f64 = 0.0`"
        )));
    };
    let fits = |value: f64| match element {
        Element::Real => value.is_finite(),
        Element::Flag => value == 0.0 || value == 1.0,
        _ => f64::from(value as u32) == value,
    };
    let goes_one_way = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
    Err(Error::Settings(match values.iter().find(|&&value| !fits(value)) {
        Some(stray) => format!("`{name}` cannot be {stray}"),
        None if values.len() < 2 || !goes_one_way => {
            format!(
                "a tipping point needs two or more values of `{name}`, each further than the last from the first"
            )
        }
        None if !(0.0 < level && level < 1.0) => {
            format!("the level is a probability such as 0.95, not {level}")
        }
        None => return Ok(()),
    }))
}

fn noting(mut error: Error, note: String) -> Error {
    if let Error::Data { problem: words, .. } | Error::Unreliable { report: words, .. } = &mut error
    {
        words.push_str(&note);
    }
    error
}

/// Whether the sampled unknowns have the same posterior under both.
fn is_same_density(first: &mut ModelDensity, other: &mut ModelDensity) -> bool {
    let (dimension, mut rng) = (first.dimension(), ChaCha8Rng::seed_from_u64(0));
    let slopes_and_values = |density: &mut ModelDensity, position: &[f64]| {
        let (mut slopes, mut values) = (vec![0.0; dimension], position.to_vec());
        density.log_density(position, &mut slopes);
        values.resize(density.coordinates.len(), f64::NAN);
        constrain(density, &mut values);
        [&slopes[..], &values[..dimension]].concat()
    };
    dimension == other.dimension()
        && (0..PROBES).all(|_| {
            let mut position = Vec::from_iter((0..dimension).map(|_| rng.random_range(-1.0..1.0)));
            first.start(&mut position);
            let pairs = slopes_and_values(first, &position)
                .into_iter()
                .zip(slopes_and_values(other, &position));
            pairs.into_iter().all(|(a, b)| (a - b).abs() <= ROUNDING * a.abs())
        })
}

/// The variables that a constant can reach by way of unknowns that share a statement. If the
/// sampler's density is the same, only those that are drawn afterwards can pass it on.
fn moved_by(constant: VariableId, density: &ModelDensity, is_same: bool) -> BTreeSet<VariableId> {
    let (spec, coordinates) = (density.dataset.spec, &density.coordinates);
    let can_move = |&id: &VariableId| {
        coordinates.of(id).count() > if is_same { coordinates.sampled(id).len() } else { 0 }
    };
    let (mut moved, mut known) = (BTreeSet::from([constant]), 0);
    let members = |id: VariableId| spec.variables[id].parents.iter().copied().chain([id]);
    while std::mem::replace(&mut known, moved.len()) < moved.len() {
        for recipe in spec.recipes {
            if members(recipe.variable).any(|id| moved.contains(&id)) {
                moved.extend(members(recipe.variable).filter(can_move));
            }
        }
    }
    let is_reached = |&id: &VariableId| {
        matches!(spec.variables[id].kind, Kind::Derived)
            && members(id).any(|read| moved.contains(&read))
    };
    let derived = Vec::from_iter((0..spec.variables.len()).filter(is_reached));
    moved.into_iter().chain(derived).filter(|&id| id != constant).collect()
}

fn refusal(density: &ModelDensity, ids: [VariableId; 2], moved: &BTreeSet<VariableId>) -> Error {
    let variables = density.dataset.spec.variables;
    let [constant, target] = ids.map(|id| variables[id].name);
    let moved = || moved.iter().map(|&id| &variables[id]);
    let scalars = Vec::from_iter(
        moved().filter(|own| own.axes.is_empty()).map(|own| format!("`{}`", own.name)),
    );
    let mend = match moved().find(|own| own.column().is_some()) {
        _ if !scalars.is_empty() => format!("Target one that can: {}", listed(scalars.into_iter(), 10)),
        Some(column) => format!(
            "It moves the imputed cells of `{0}`, so target what is computed from those, such as \
             `let effect = mean({0}, where = treated) - mean({0}, where = !treated);`",
            column.name
        ),
        None => "Nor does any other unknown with these data; a shift of the missing cells needs some to be missing".into(),
    };
    Error::Inapplicable(format!(
        "`{target}` cannot depend on `{constant}`, so it could never tip. {mend}"
    ))
}
