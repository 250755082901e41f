//! Runs the simulations of a calibration, and ranks each truth among the draws fitted to its data.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::Path;

use super::{Calibration, CalibrationRow, Mishaps};
use crate::error::caught;
use crate::files::Facts;
use crate::fit::{Draws, Part, Posterior, Ranker, spaced, with_paths};
use crate::random::unit;
use crate::{Error, Nuts, Result};

/// With fewer, hardly any fault could show.
const MIN_SIMULATIONS: usize = 20;
const MAX_SIMULATIONS: usize = 1_000_000;
/// Thinning a chain that barely moves to its ESS would leave nothing to rank against, and so pass it.
const MIN_KEPT: f64 = 16.0;
/// Only this many simulations' names are held at a time.
const AT_ONCE: usize = 256;
const NOUN: &str = "simulation";

/// One simulation's truth, in the order of the posterior's names, and the fit to its data.
pub struct Trial {
    pub truth: Vec<f64>,
    pub fit: Result<Posterior>,
}

pub type Conduct<'a> = dyn Fn(&Nuts, &mut ChaCha8Rng, &mut Mishaps) -> Result<Trial> + Sync + 'a;

pub fn calibrate(nuts: &Nuts, simulations: usize, conduct: &Conduct) -> Result<Calibration> {
    check(nuts, simulations)?;
    let (seed, mut tally) =
        (nuts.seed.unwrap_or_else(|| rand::random::<u32>().into()), Tally::default());
    let all = Vec::from_iter(0..simulations);
    simulate_each(&nuts.clone().seed(seed), &all, conduct, |outcome| tally.add(outcome))?;
    tally.judged(seed)
}

pub fn part(
    (facts, nuts): (Facts, &Nuts),
    (simulations, only): (usize, impl IntoIterator<Item = usize>),
    conduct: &Conduct,
) -> Result<Part> {
    check(nuts, simulations)?;
    Part::new((facts, nuts), (NOUN, simulations), only, |indices| {
        let mut outcomes = Vec::new();
        simulate_each(nuts, indices, conduct, |outcome| {
            outcomes.push(outcome);
            Ok(())
        })?;
        Ok(outcomes)
    })
}

impl Calibration {
    /// The calibration that one machine would have made, from saved parts in any order; [`Part`]
    /// has an example.
    ///
    /// # Errors
    ///
    /// If a file is damaged, if the parts repeat or lack a simulation, or if they differ in model,
    /// data or settings.
    pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let whole = with_paths(paths, |paths| Part::merge(NOUN, paths))?;
        let mut ranks = whole.pieces.iter().flat_map(|outcome: &Outcome| &outcome.ranks);
        if !ranks.all(|(_, rank)| (0.0..=1.0).contains(rank)) {
            return Err(Error::Settings("a part is malformed: a rank is not from 0 to 1".into()));
        }
        let mut tally = Tally::default();
        whole.pieces.into_iter().try_for_each(|outcome| tally.add(outcome))?;
        tally.judged(whole.seed)
    }
}

fn check(nuts: &Nuts, simulations: usize) -> Result<()> {
    if !(MIN_SIMULATIONS..=MAX_SIMULATIONS).contains(&simulations) {
        return Err(Error::Settings(format!(
            "`simulations` must be from {MIN_SIMULATIONS} to {MAX_SIMULATIONS}, but is {simulations}"
        )));
    }
    if nuts.control.checkpoint.is_some() || nuts.only_chains.is_some() {
        let problem = "`checkpoint` and `only_chains` serve one fit; to keep or to split a \
                       calibration, save its simulations in parts, with `calibrate_part`";
        return Err(Error::Settings(problem.into()));
    }
    Ok(())
}

/// The settings have a seed.
fn simulate_each(
    nuts: &Nuts,
    indices: &[usize],
    conduct: &Conduct,
    mut take: impl FnMut(Outcome) -> Result<()>,
) -> Result<()> {
    // The threads go to the simulations, so that no more fits than that are in memory.
    let each_fit = nuts.clone().threads(nuts.threads.unwrap_or(1).min(1));
    let work = |_, index| caught(|| simulate(&each_fit, index, conduct));
    // The first goes alone, so that an error which all would meet comes soon.
    let Some((&first, rest)) = indices.split_first() else { return Ok(()) };
    take(work(0, first)?)?;
    for some in rest.chunks(AT_ONCE) {
        let outcomes = nuts.clone().chains(AT_ONCE).for_each(some.into(), work)?;
        outcomes.into_iter().try_for_each(|outcome| take(outcome?))?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    ranks: Vec<(String, f64)>,
    mishaps: Mishaps,
}

/// The unknowns go by name, since a simulated pattern of gaps changes which there are.
#[derive(Default)]
struct Tally {
    unknowns: Vec<(String, Vec<f64>)>,
    /// Each name's place among those, and the last simulation that had it.
    places: HashMap<String, (usize, Option<usize>)>,
    mishaps: Mishaps,
    simulations: usize,
}

impl Tally {
    fn add(&mut self, outcome: Outcome) -> Result<()> {
        self.simulations += 1;
        self.mishaps.extend(outcome.mishaps);
        for (name, rank) in outcome.ranks {
            let (place, last) = self.places.entry(name).or_insert_with_key(|name| {
                self.unknowns.push((name.clone(), Vec::new()));
                (self.unknowns.len() - 1, None)
            });
            let (name, ranks) = &mut self.unknowns[*place];
            if last.replace(self.simulations) == Some(self.simulations) {
                return Err(Error::Settings(format!("two unknowns have the name `{name}`")));
            }
            ranks.push(rank);
        }
        Ok(())
    }

    fn judged(self, seed: u64) -> Result<Calibration> {
        let Self { unknowns, mishaps, simulations, .. } = self;
        if simulations.saturating_sub(mishaps.unstarted.times) < MIN_SIMULATIONS {
            return Err(Error::Settings(format!(
                "{} of {simulations} fits gave no draws, which leaves too few to judge. The first said: {}",
                mishaps.unstarted.times, mishaps.unstarted.first
            )));
        }
        let count = unknowns.len();
        let rows =
            unknowns.into_iter().map(|(name, ranks)| CalibrationRow::new(name, ranks, count));
        Ok(Calibration { rows: rows.collect(), simulations, seed, mishaps })
    }
}

fn simulate(nuts: &Nuts, index: usize, conduct: &Conduct) -> Result<Outcome> {
    let seed = nuts.seed.expect("Lacuna's bug: a calibration has no seed");
    let (mut rng, mut mishaps) = (ChaCha8Rng::seed_from_u64(seed), Mishaps::default());
    rng.set_stream(index as u64);
    let Trial { truth, fit } = conduct(&nuts.clone().seed(rng.next_u64()), &mut rng, &mut mishaps)?;
    let posterior = match fit {
        Ok(posterior) => posterior,
        Err(Error::Unfinished { .. }) => {
            let report = "the calibration was cancelled, or `until_ess` ran out of memory".into();
            return Err(Error::Unfinished { report, draws: Box::new(()) });
        }
        Err(ref error) if let Some(posterior) = error.posterior() => {
            mishaps.unreliable.add(1, || error.to_string());
            posterior.clone()
        }
        Err(error @ (Error::Settings(_) | Error::Panic(_))) => return Err(error),
        // Which fits start depends on their data alone, so the others' ranks are still uniform.
        Err(error) => {
            mishaps.unstarted.add(1, || error.to_string());
            return Ok(Outcome { ranks: Vec::new(), mishaps });
        }
    };
    let mut ranker = None;
    let each = posterior.names().iter().zip(truth).enumerate();
    let ranks = each.map(|(index, (name, truth))| {
        let draws = posterior.draws_at(index);
        let ranker = ranker.get_or_insert_with(|| Ranker::new(&draws));
        (name.clone(), rank(truth, &thinned(&draws, ranker), &mut rng))
    });
    Ok(Outcome { ranks: ranks.collect(), mishaps })
}

/// About as many as their ESS, evenly spaced. Equal draws have no ESS, and are all kept.
fn thinned(draws: &Draws, ranker: &Ranker) -> Vec<f64> {
    let (all, convergence) = (draws.values(), ranker.assess(draws));
    let ess = convergence.ess_bulk.min(convergence.ess_tail).min(all.len() as f64);
    spaced(all, ess.max(MIN_KEPT) as usize)
}

/// The truth takes a random place among the draws that equal it, and then a random point in that
/// place's share of 0 to 1. The result is uniform however many draws there are.
fn rank(truth: f64, draws: &[f64], rng: &mut ChaCha8Rng) -> f64 {
    let below = draws.iter().filter(|&&draw| draw < truth).count();
    let equal = draws.iter().filter(|&&draw| draw == truth).count();
    (below as f64 + unit(rng) * (equal + 1) as f64) / (draws.len() + 1) as f64
}
