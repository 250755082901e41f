//! From files to a fit. The saved data are bound as fresh data are, and each saved unknown's draws
//! go to wherever this release keeps that unknown.

use std::collections::HashMap;
use std::path::Path;

use super::opened::Opened;
use super::record::{self, Unknowns};
use super::save::{ENDINGS, STATISTICS, indices};
use crate::density::spec::{Spec, VariableId};
use crate::density::{Dataset, ModelDensity};
use crate::error::caught;
use crate::files::Numbers;
use crate::fit::{Fitted, Storage, in_order, no_parts, same_facts};
use crate::math::Moments;
use crate::sampler::{Chain, Run, Transition, bytes_in_words, short_of};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    EveryDraw,
    WhatThereIs,
}

pub fn load(spec: &'static Spec, path: &Path, wanted: Wanted) -> Result<Fitted> {
    caught(|| {
        let mut file = Opened::new(spec, path, wanted)?;
        let model = Rebuilt::new(&mut file)?;
        let chains = model.chains(&mut file)?;
        model.fitted(file, chains)
    })
}

pub fn merge(spec: &'static Spec, paths: &[&Path], wanted: Wanted) -> Result<Fitted> {
    let open = |path| {
        let file = Opened::new(spec, path, wanted)?;
        let refuse = |problem: String| Err(Error::saved(path, problem));
        match &file.settings.cut_short {
            Some(why) => refuse(format!("it is unfinished: its run {why}")),
            None if file.settings.is_quap => refuse("it is from `quap`, which has no parts".into()),
            None => Ok((file.facts(), file)),
        }
    };
    let (&path, others) = paths.split_first().ok_or_else(no_parts)?;
    let (facts, mut first) = open(path)?;
    let model = caught(|| Rebuilt::new(&mut first))?;
    let numbered = |path, chains: Vec<Chain>| {
        chains.into_iter().map(move |chain: Chain| (path, chain.index, chain))
    };
    let mut all = Vec::from_iter(numbered(path, model.chains(&mut first)?));
    for &other in others {
        let (its_facts, mut file) = open(other)?;
        same_facts((other, &its_facts), (path, &facts))?;
        all.extend(numbered(other, model.chains(&mut file)?));
    }
    first.settings.nuts = first.settings.nuts.whole();
    let chains = in_order(("chain", first.settings.nuts.chains), all)?;
    model.fitted(first, chains)?.judged()
}

/// What this release makes of a file's data.
struct Rebuilt {
    density: ModelDensity,
    storage: Storage,
}

impl Rebuilt {
    fn new(file: &mut Opened) -> Result<Self> {
        let (path, binding) = (file.path, file.settings.nuts.binding);
        let in_file = |error| match error {
            Error::Data { .. } => {
                Error::saved(path, format!("its data do not fit the model: {error}"))
            }
            Error::Settings(_) => Error::malformed(path, "its running summaries"),
            error => error,
        };
        let density = ModelDensity::new(file.take_dataset().map_err(in_file)?, binding);
        let density = density.map_err(in_file)?;
        let storage = Storage::new(&density, &file.summarised()).map_err(in_file)?;
        Ok(Self { density, storage })
    }

    fn width(&self) -> usize {
        self.storage.coordinates.len().max(1)
    }

    fn chains(&self, file: &mut Opened) -> Result<Vec<Chain>> {
        let Opened { path, record, numbers, .. } = file;
        let dataset = &self.density.dataset;
        let kept =
            places(path, dataset, &record.unknowns, self.storage.coordinates.listed(dataset))?;
        let summarised =
            self.storage.summarised.iter().zip(0..).map(|(&(id, at), nth)| (id, at, nth));
        let summarised = places(path, dataset, &record.summarised, summarised.collect())?;

        let chains =
            std::mem::take(&mut record.chains).into_iter().map(|own| chain(own, &summarised));
        let mut chains: Vec<Chain> =
            chains.collect::<Option<_>>().ok_or_else(|| Error::malformed(path, "a chain"))?;
        let draws: usize = chains.iter().map(|chain| chain.transitions.len()).sum();
        if draws.checked_mul(kept.len()) != Some(numbers.count) {
            return Err(Error::malformed(path, "its number of draws"));
        }
        let bytes = 8.0 * numbers.count as f64;
        if let Some(spare) = short_of(bytes) {
            let [bytes, spare] = [bytes, spare].map(bytes_in_words);
            let problem = format!("its draws need {bytes} of memory, and only {spare} can be had");
            return Err(Error::saved(path, problem));
        }
        chains.iter_mut().try_for_each(|chain| self.read_draws(chain, &kept, numbers))?;
        Ok(chains)
    }

    fn read_draws(&self, chain: &mut Chain, places: &[usize], numbers: &mut Numbers) -> Result<()> {
        chain.positions = vec![0.0; chain.transitions.len() * self.width()];
        for draw in chain.positions.chunks_exact_mut(self.width()) {
            for &place in places {
                draw[place] = numbers.read()?;
            }
        }
        Ok(())
    }

    fn fitted(self, file: Opened, chains: Vec<Chain>) -> Result<Fitted> {
        let is_even = |first: &Chain| {
            let draws = first.transitions.len();
            draws > 0 && chains.iter().all(|chain| chain.transitions.len() == draws)
        };
        if !chains.first().is_some_and(is_even) || self.density.coordinates.len() == 0 {
            return Err(Error::malformed(file.path, "its number of draws"));
        }
        let explanation = file.explanation()?.into();
        let Opened { record, settings, .. } = file;
        let dimension = if settings.is_quap { 0 } else { self.storage.coordinates.dimension };
        let run = Run {
            release: record.release,
            instruction_set: record.instruction_set,
            cut_short: settings.cut_short,
            is_quap: settings.is_quap,
            ..Run::new(&settings.nuts, settings.seed, [dimension, self.width()], chains)
        };
        Ok(Fitted { explanation, ..self.storage.fitted(&self.density, run) })
    }
}

/// For each saved unknown, its place among the model's, all of which must be there once.
fn places(
    path: &Path,
    dataset: &Dataset,
    saved: &[Unknowns],
    wanted: Vec<(VariableId, usize, usize)>,
) -> Result<Vec<usize>> {
    let mut open: HashMap<&str, HashMap<Vec<String>, usize>> = HashMap::new();
    for &(id, element, place) in &wanted {
        let own = open.entry(dataset.spec.variables[id].name).or_default();
        own.insert(indices(dataset, id, element), place);
    }
    let mut places = Vec::new();
    for Unknowns { variable, elements } in saved {
        for indices in elements {
            let place = open.get_mut(variable.as_str()).and_then(|own| own.remove(indices));
            places.push(place.ok_or_else(|| {
                let problem =
                    format!("it has draws of `{variable}` at {indices:?}, which is no unknown");
                Error::saved(path, problem)
            })?);
        }
    }
    match open.into_iter().filter(|(_, own)| !own.is_empty()).map(|(name, _)| name).min() {
        Some(name) => Err(Error::saved(path, format!("it lacks draws of `{name}`"))),
        None => Ok(places),
    }
}

/// Without its draws. `summarised` has the place of each unknown in the saved halves.
fn chain(saved: record::Chain, summarised: &[usize]) -> Option<Chain> {
    let column =
        |wanted| saved.statistics.iter().find(|(name, _)| name == wanted).map(|own| &own.1);
    let [endings, acceptances, energies, refined] = STATISTICS.map(column);
    let transition = |(at, &ending): (usize, &f64)| {
        Some(Transition {
            ending: *ENDINGS.get(ending as usize)?,
            acceptance: *acceptances?.get(at)?,
            energy: *energies?.get(at)?,
            was_refined: *refined?.get(at)? != 0.0,
        })
    };
    let in_place = |values: Vec<f64>| {
        let mut placed = vec![0.0; summarised.len()];
        summarised.iter().zip(&values).for_each(|(&place, &value)| placed[place] = value);
        (values.len() == summarised.len()).then_some(placed)
    };
    let half = |(count, means, squares)| {
        Some(Moments { count, means: in_place(means)?, squares: in_place(squares)? })
    };
    Some(Chain {
        index: saved.index,
        positions: Vec::new(),
        transitions: endings?.iter().enumerate().map(transition).collect::<Option<_>>()?,
        step_size: saved.step_size,
        warmup: saved.warmup,
        gradients: saved.gradients,
        unkept_divergences: saved.unkept_divergences,
        halves: saved.halves.into_iter().map(half).collect::<Option<_>>()?,
    })
}
