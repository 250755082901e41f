//! A chain's whole state in a file. Only the release that wrote one reads it, so the layout may
//! follow the sampler's own structs.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::chain::{Course, Sampler};
use super::warp::Warps;
use super::whitening::Whitening;
use super::{Chain, Nuts, Run, Shape, Task};
use crate::files::{self, Contents, Facts, Numbers};
use crate::math::Aligned;
use crate::{Error, Result};

/// How far a log density may be from the saved one, relatively, on the same instruction set and on
/// another. Even on one, a hand-written density may sum in any order.
const TOLERANCES: [f64; 2] = [1e-12, 1e-7];

/// What every release can read, so that it can say why it reads no further.
#[derive(Serialize, Deserialize)]
struct Record {
    facts: Facts,
    seed: u64,
    instruction_set: String,
    state: Vec<u8>,
}

/// The chain's draws follow it, those that are unfinished without their padding.
#[derive(Serialize, Deserialize)]
struct State<'a> {
    chain: Cow<'a, Chain>,
    course: Cow<'a, Course>,
    words_used: [u128; 2],
    position: Vec<f64>,
    gradient: Vec<f64>,
    log_density: f64,
    gradients: u64,
    refines: bool,
    has_two_stages: bool,
    warps: Warps,
    scales: Vec<f64>,
    dense: Vec<f64>,
    uncoupled: Vec<usize>,
    directions: Vec<(Vec<f64>, f64)>,
    target: Vec<u8>,
}

pub struct Checkpoints<'a> {
    folder: &'a Path,
    facts: Facts,
    seed: u64,
    instruction_set: String,
}

fn path_of(folder: &Path, chain: usize) -> PathBuf {
    folder.join(format!("chain-{chain}.checkpoint"))
}

fn read(path: &Path) -> Result<Option<(Record, Numbers<'_>)>> {
    let exists = path.try_exists().map_err(Error::io(path))?;
    exists.then(|| files::open(path, Contents::Checkpoint)).transpose()
}

/// That of the run whose checkpoint these settings name, if it has begun.
pub fn seed(settings: &Nuts) -> Result<Option<u64>> {
    let folder = settings.control.checkpoint.iter();
    let paths = folder.flat_map(|folder| (0..settings.chains).map(|chain| path_of(folder, chain)));
    let seed = |path: PathBuf| Ok(read(&path)?.map(|(record, _)| record.seed));
    paths.map(seed).find_map(Result::transpose).transpose()
}

impl<'a> Checkpoints<'a> {
    /// `None` unless the settings ask for them.
    pub fn new(settings: &'a Nuts, run: &Run, task: Task) -> Result<Option<Self>> {
        let Some(folder) = &settings.control.checkpoint else { return Ok(None) };
        let paths = settings.chain_indices().into_iter().map(|chain| path_of(folder, chain));
        std::fs::create_dir_all(folder)
            .and_then(|()| files::remove_drafts(folder, paths))
            .map_err(Error::io(folder))?;
        let facts = (task.facts)()
            .with("settings", run.settings.whole())
            .with("release of Lacuna", &run.release);
        Ok(Some(Self {
            folder,
            facts,
            seed: run.seed,
            instruction_set: run.instruction_set.clone(),
        }))
    }

    pub fn write(&self, sampler: &Sampler, chain: &Chain) -> Result<()> {
        let (path, Shape { dimension, width, .. }) =
            (path_of(self.folder, chain.index), sampler.shape);
        let record = Record {
            facts: self.facts.clone(),
            seed: self.seed,
            instruction_set: self.instruction_set.clone(),
            state: files::encode(&State::of(sampler, chain)),
        };
        let (finished, rest) =
            chain.positions.split_at(sampler.course.finished * sampler.task.stored_width());
        let count = finished.len() + rest.len() / width * dimension;
        let rest = rest.chunks_exact(width).flat_map(|draw| &draw[..dimension]);
        let numbers = finished.iter().chain(rest).copied();
        files::write(&path, Contents::Checkpoint, &record, (count, numbers))
    }

    /// Puts a new sampler where the chain with this index was, and gives that chain, if it has a file.
    pub fn restore(&self, index: usize, sampler: &mut Sampler) -> Result<Option<Chain>> {
        let path = path_of(self.folder, index);
        let Some((record, mut numbers)) = read(&path)? else { return Ok(None) };
        let refuse = |problem: &str| {
            let remedy = "To start anew, delete its folder or name another";
            Err(Error::saved(
                &path,
                format!("this checkpoint is another run's, as {problem}. {remedy}"),
            ))
        };
        if let Some(difference) = record.facts.difference(&self.facts, "this run") {
            return refuse(&difference);
        }
        let malformed = || Error::malformed(&path, "its state");
        let state: State = files::decode(&record.state).ok_or_else(malformed)?;
        if state.chain.index != index {
            return refuse(&format!("it holds chain {}", state.chain.index));
        }
        let mut chain = state.restore(sampler).ok_or_else(malformed)?;

        // This shows a change to a user's own function, or to the data of a hand-written density.
        let mut point = sampler.trajectory.point().clone();
        let (hamiltonian, saved) = (&mut sampler.trajectory.hamiltonian, point.log_density);
        hamiltonian.evaluate(&mut point);
        hamiltonian.gradients -= 1;
        let tolerance = TOLERANCES[usize::from(record.instruction_set != self.instruction_set)];
        let agrees = (point.log_density - saved).abs() <= tolerance * saved.abs().max(1.0);
        if !agrees {
            return refuse(&format!(
                "the log density where it stopped was {saved}, and is now {}: the data or a \
                 function has changed",
                point.log_density
            ));
        }

        let (Shape { dimension, width, .. }, finished) = (sampler.shape, sampler.course.finished);
        let unfinished = chain.transitions.len() - finished;
        let finished = finished * sampler.task.stored_width();
        if numbers.count != finished + unfinished * dimension {
            return Err(malformed());
        }
        chain.positions = vec![f64::NAN; finished + unfinished * width];
        let (finished, rest) = chain.positions.split_at_mut(finished);
        let rest = rest.chunks_exact_mut(width).flat_map(|draw| &mut draw[..dimension]);
        for slot in finished.iter_mut().chain(rest) {
            *slot = numbers.read()?;
        }
        Ok(Some(chain))
    }
}

impl<'a> State<'a> {
    fn of(sampler: &'a Sampler, chain: &'a Chain) -> Self {
        let Sampler { trajectory, rng, finishing_rng, course, shape, .. } = sampler;
        let (hamiltonian, point) = (&trajectory.hamiltonian, trajectory.point());
        let Whitening { scales, dense, uncoupled, directions } = hamiltonian.whitening();
        Self {
            chain: Cow::Borrowed(chain),
            course: Cow::Borrowed(course),
            words_used: [rng, finishing_rng].map(|rng| rng.get_word_pos()),
            position: point.position[..shape.dimension].into(),
            gradient: point.gradient[..shape.dimension].into(),
            log_density: point.log_density,
            gradients: hamiltonian.gradients,
            refines: trajectory.refines,
            has_two_stages: hamiltonian.has_two_stages(),
            warps: hamiltonian.warps.clone(),
            scales: scales.to_vec(),
            dense: dense.as_slice().into(),
            uncoupled: uncoupled.clone(),
            directions: directions.iter().map(|(along, by)| (along.to_vec(), *by)).collect(),
            target: hamiltonian.target.state(),
        }
    }

    /// Gives the chain without its positions, or `None` if the state does not suit the sampler.
    fn restore(self, sampler: &mut Sampler) -> Option<Chain> {
        let Sampler { trajectory, rng, finishing_rng, course, shape, .. } = sampler;
        let Whitening { scales, dense, .. } = trajectory.hamiltonian.whitening();
        let (size, dimension) = (dense.nrows(), shape.dimension);
        let lengths = [&self.position, &self.gradient, &self.scales, &self.dense].map(Vec::len);
        if lengths != [dimension, dimension, scales.len(), size * size]
            || self.course.finished > self.chain.transitions.len()
        {
            return None;
        }
        rng.set_word_pos(self.words_used[0]);
        finishing_rng.set_word_pos(self.words_used[1]);
        (*course, trajectory.refines) = (self.course.into_owned(), self.refines);

        let point = trajectory.point_mut();
        point.position[..dimension].copy_from_slice(&self.position);
        point.gradient[..dimension].copy_from_slice(&self.gradient);
        point.log_density = self.log_density;

        let hamiltonian = &mut trajectory.hamiltonian;
        (hamiltonian.gradients, hamiltonian.warps) = (self.gradients, self.warps);
        hamiltonian.set_two_stages(self.has_two_stages);
        let aligned = |values: &[f64]| Aligned::from_slice(0, values);
        hamiltonian.set_whitening(Whitening {
            scales: aligned(&self.scales),
            dense: DMatrix::from_vec(size, size, self.dense),
            uncoupled: self.uncoupled,
            directions: self.directions.iter().map(|(along, by)| (aligned(along), *by)).collect(),
        });
        hamiltonian.target.restore(&self.target)?;
        Some(self.chain.into_owned())
    }
}
