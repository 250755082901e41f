//! The settings that a long run needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Nuts;
use super::settings::MAX_CHAINS;

/// What belongs to one call, and has no bearing on its draws.
#[derive(Clone, Debug)]
pub struct Control {
    pub checkpoint: Option<PathBuf>,
    pub interval: Duration,
    pub cancel: Option<Arc<AtomicBool>>,
}

impl Default for Control {
    fn default() -> Self {
        Self { checkpoint: None, interval: Duration::from_secs(60), cancel: None }
    }
}

impl Nuts {
    /// Keeps the last of every `thin` draws, to save memory.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1).chains(2).draws(1000).thin(10))?;
    /// assert_eq!(fit.draws(Heights::mu).values().len(), 200);
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn thin(self, thin: usize) -> Self {
        Self { thin, ..self }
    }

    /// The most bytes that the draws may take. By default that is what the system, and any cgroup
    /// that the process is in, has to spare. A run that needs more is refused before warm-up.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Keeps each chain's state in this folder, and goes on from there if it is there already. A
    /// run that was killed so ends with the draws that it would have had. The folder stays
    /// afterwards: delete it to start anew.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path().join("heights");
    /// let nuts = Nuts::default().checkpoint(&folder);
    /// let (first, again) = (heights.sample(&nuts)?, heights.sample(&nuts)?);
    /// assert_eq!(first.draws(Heights::mu).values(), again.draws(Heights::mu).values());
    /// assert!(heights.sample(&nuts.draws(500)).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checkpoint(mut self, folder: impl AsRef<Path>) -> Self {
        self.control.checkpoint = Some(folder.as_ref().into());
        self
    }

    /// How often a chain writes its [checkpoint](Self::checkpoint): every minute by default. It
    /// waits longer if writing would otherwise take more than a tenth of its time.
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.control.interval = interval;
        self
    }

    /// Stops the run once another thread, or a signal's handler, sets this flag. The result is
    /// [`Error::Unfinished`](crate::Error::Unfinished), which gives the draws so far.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// use std::sync::{Arc, atomic::AtomicBool};
    ///
    /// let stop = Arc::new(AtomicBool::new(true));
    /// let error = heights.sample(&Nuts::default().cancel_on(&stop)).unwrap_err();
    /// assert!(matches!(error, lacuna::Error::Unfinished { .. }));
    /// ```
    pub fn cancel_on(mut self, flag: &Arc<AtomicBool>) -> Self {
        self.control.cancel = Some(flag.clone());
        self
    }

    /// Runs only these of the seed's [chains](Self::chains), counted from 0. Each has the draws that
    /// it has in the whole run; [`Fit::merge`](crate::Fit::merge) joins them, and has an example.
    pub fn only_chains(self, chains: impl IntoIterator<Item = usize>) -> Self {
        let mut chains = Vec::from_iter(chains.into_iter().take(MAX_CHAINS + 1));
        chains.sort_unstable();
        Self { only_chains: Some(chains), ..self }
    }

    /// For one of several runs that one call makes, each of which needs a checkpoint of its own.
    pub(crate) fn within(mut self, name: &str) -> Self {
        self.control.checkpoint = self.control.checkpoint.map(|folder| folder.join(name));
        self
    }

    /// Those of the run of which this may be a part.
    pub(crate) fn whole(&self) -> Self {
        Self { only_chains: None, ..self.clone() }
    }

    pub(crate) fn chain_indices(&self) -> Vec<usize> {
        self.only_chains.clone().unwrap_or_else(|| (0..self.chains).collect())
    }

    /// Why the subset of chains cannot be run.
    pub(super) fn fault_in_subset(&self) -> Option<String> {
        let only = self.only_chains.as_ref()?;
        Some(match fault_in_numbers(("chain", self.chains), only) {
            Some(fault) => format!("in `only_chains`, {fault}"),
            _ if only.is_empty() => "`only_chains` names no chain".into(),
            _ if self.seed.is_none() => {
                "`only_chains` needs a `seed`, the same in every part".into()
            }
            _ if self.until_ess.is_some() => "`until_ess` cannot go with `only_chains`, since the \
                 ESS is that of all the chains together; give a number of `draws`"
                .into(),
            _ => return None,
        })
    }
}

/// Why these, which are in order, are not some of so many pieces of work.
pub fn fault_in_numbers((noun, count): (&str, usize), numbers: &[usize]) -> Option<String> {
    if let Some(last) = numbers.last().filter(|&&last| last >= count) {
        return Some(format!(
            "there is no {noun} {last}: the whole has {count} {noun}s, counted from 0"
        ));
    }
    let [repeated, _] = numbers.array_windows().find(|[first, second]| first == second)?;
    Some(format!("{noun} {repeated} is named twice"))
}
