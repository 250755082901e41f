//! Work that is split over processes: pieces numbered from 0, each of which depends only on its
//! number and on what the whole came from.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use crate::error::listed;
use crate::files::{self, Contents, Facts};
use crate::sampler::{Nuts, RELEASE, fault_in_numbers};
use crate::{Error, Result};

/// Some of the simulations of a calibration, or some of the folds of K-fold, for
/// [`Calibration::merge`](crate::Calibration::merge) or [`Fit::merge_folds`](crate::Fit::merge_folds).
///
/// ```
#[doc = crate::doc_model!()]
/// # let folder = tempfile::tempdir()?;
/// # let paths = ["0.part", "1.part"].map(|name| folder.path().join(name));
/// let nuts = Nuts::default().seed(1).chains(1).draws(100);
/// heights.calibrate_part(&nuts, 40, 0..25)?.save(&paths[0])?;
/// heights.calibrate_part(&nuts, 40, 25..40)?.save(&paths[1])?;
/// assert_eq!(Calibration::merge(&paths)?.rows(), heights.calibrate(&nuts, 40)?.rows());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Part(Record);

/// Only the release that wrote one reads its pieces.
#[derive(Clone, Serialize, Deserialize)]
struct Record {
    release: String,
    instruction_set: String,
    facts: Facts,
    /// What a piece is called, and how many the whole has.
    noun: String,
    count: usize,
    seed: u64,
    pieces: Vec<(usize, Vec<u8>)>,
}

/// The pieces in their order, with what they came from.
pub struct Whole<T> {
    pub pieces: Vec<T>,
    pub facts: Facts,
    pub seed: u64,
}

impl Part {
    /// `work` gives the pieces with these numbers, in order.
    pub(crate) fn new<T: Serialize>(
        (facts, nuts): (Facts, &Nuts),
        (noun, count): (&str, usize),
        numbers: impl IntoIterator<Item = usize>,
        work: impl FnOnce(&[usize]) -> Result<Vec<T>>,
    ) -> Result<Self> {
        let refuse = |problem: String| Err(Error::Settings(problem));
        let mut numbers = Vec::from_iter(numbers.into_iter().take(count.saturating_add(1)));
        numbers.sort_unstable();
        let Some(seed) = nuts.seed else {
            return refuse("a part needs a `seed`, the same in every part".into());
        };
        if let Some(fault) = fault_in_numbers((noun, count), &numbers) {
            return refuse(fault);
        }
        let pieces =
            numbers.iter().copied().zip(work(&numbers)?.iter().map(files::encode)).collect();
        Ok(Self(Record {
            release: RELEASE.into(),
            instruction_set: nuts.binding.instruction_set.to_string(),
            facts: Self::facts((facts, nuts), (noun, count)),
            noun: noun.into(),
            count,
            seed,
            pieces,
        }))
    }

    /// Those of the whole.
    pub(crate) fn facts((facts, nuts): (Facts, &Nuts), (noun, count): (&str, usize)) -> Facts {
        facts.with("settings", nuts).with("settings", format!("{count} {noun}s"))
    }

    /// Writes it whole, or leaves any earlier file as it was.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), Contents::Part, &self.0, (0, std::iter::empty()))
    }

    pub(crate) fn merge<T: DeserializeOwned>(noun: &str, paths: &[&Path]) -> Result<Whole<T>> {
        let (mut first, mut all): (Option<Record>, _) = (None, Vec::new());
        for &path in paths {
            let (mut record, _): (Record, _) = files::open(path, Contents::Part)?;
            if record.noun != noun {
                return Err(Error::saved(
                    path,
                    format!("it holds {}s, and not {noun}s", record.noun),
                ));
            }
            if record.release != RELEASE {
                let problem = format!("it is from Lacuna {}, which must merge it", record.release);
                return Err(Error::saved(path, problem));
            }
            let all_facts =
                |own: &Record| own.facts.clone().with("instruction set", &own.instruction_set);
            let (pieces, facts) = (std::mem::take(&mut record.pieces), all_facts(&record));
            same_facts((path, &facts), (paths[0], &all_facts(first.get_or_insert(record))))?;
            for (number, bytes) in pieces {
                let piece = files::decode(&bytes).ok_or_else(|| Error::malformed(path, "a piece"));
                all.push((path, number, piece?));
            }
        }
        let Record { facts, count, seed, .. } = first.ok_or_else(no_parts)?;
        Ok(Whole { pieces: in_order((noun, count), all)?, facts, seed })
    }
}

/// So that the work is compiled once, whatever holds the paths.
pub fn with_paths<T>(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    work: impl FnOnce(&[&Path]) -> T,
) -> T {
    let paths = Vec::from_iter(paths);
    work(&Vec::from_iter(paths.iter().map(AsRef::as_ref)))
}

pub fn no_parts() -> Error {
    Error::Settings("there are no parts to merge".into())
}

pub fn same_facts((path, facts): (&Path, &Facts), (first, its): (&Path, &Facts)) -> Result<()> {
    let difference = facts.difference(its, &first.display().to_string());
    difference.map_or(Ok(()), |difference| Err(Error::saved(path, difference)))
}

/// The pieces by their numbers, if each is there once. To leave out those that failed would bias
/// the rest.
pub fn in_order<T>((noun, count): (&str, usize), pieces: Vec<(&Path, usize, T)>) -> Result<Vec<T>> {
    let mut found = BTreeMap::new();
    for (path, number, piece) in pieces {
        if number >= count {
            return Err(Error::malformed(path, &format!("the number of a {noun}")));
        }
        if let Some((earlier, _)) = found.insert(number, (path, piece)) {
            let problem = format!("it repeats {noun} {number}, which {} has", earlier.display());
            return Err(Error::saved(path, problem));
        }
    }
    if found.len() < count {
        let mut absent = (0..count).filter(|number| !found.contains_key(number));
        let absent = (found.len()..count).map(|_| absent.next().unwrap_or_default().to_string());
        return Err(Error::Settings(format!(
            "the parts lack {noun} {}, of {count} counted from 0",
            listed(absent, 10)
        )));
    }
    Ok(found.into_values().map(|(_, piece)| piece).collect())
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Record { pieces, count, noun, seed, .. } = &self.0;
        write!(f, "Part({} of {count} {noun}s from seed {seed})", pieces.len())
    }
}
