//! Draws of named unknowns, from a model or from a hand-written density.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Diagnostics, Draws, RunningSummary, rounds, verdict};
use crate::Result;
use crate::density::{Categories, LogDensity};
use crate::error::caught;
use crate::files::Facts;
use crate::sampler::{Nuts, Run, Shape, Task};

/// Draws of every unknown, under its name in tables and files. Cloning is cheap.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.sample(&Nuts::default().seed(1))?;
/// let posterior = fit.posterior();
/// for name in posterior.names() {
///     assert!(posterior.draws(name).unwrap().ess_bulk() > 400.0);
/// }
/// assert_eq!((posterior.seed(), posterior.diagnostics().divergences()), (1, 0));
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Posterior(Arc<Shared>);

struct Shared {
    run: Run,
    names: Vec<String>,
    entries: Vec<Entry>,
    running: Vec<RunningSummary>,
    by_name: OnceLock<HashMap<String, usize>>,
}

/// What goes with a name.
pub struct Entry {
    pub coordinate: usize,
    /// The `#[label]` of its row.
    pub row_name: Option<String>,
    pub categories: Option<Arc<Categories>>,
}

impl Nuts {
    /// Samples a hand-written density; [`LogDensity`] has an example.
    ///
    /// # Errors
    ///
    /// If the settings are out of range, if no starting point is found, or if the draws are
    /// plainly wrong; [`Error::posterior`](crate::Error::posterior) then still gives them.
    pub fn sample(&self, density: &impl LogDensity) -> Result<Posterior> {
        caught(|| self.sample_unguarded(density))
    }

    fn sample_unguarded(&self, density: &impl LogDensity) -> Result<Posterior> {
        let dimension = density.dimension();
        let shape = Shape {
            dimension,
            width: dimension,
            locals: density.locals(),
            cells: 0,
            is_curved: false,
        };
        let facts = || Facts::default().with("density", format!("{dimension} coordinate(s)"));
        let task = Task { shape, selection: None, facts: &facts, largest: None };
        let run = rounds::sample(self, task, &|| Box::new(density.clone()))?;
        let names = (0..run.dimension).map(|coordinate| {
            (density.name(coordinate), Entry { coordinate, row_name: None, categories: None })
        });
        let posterior = Posterior::new(run, names, Vec::new());
        verdict::judge(&posterior, posterior.clone())
    }
}

impl Posterior {
    pub(super) fn new(
        run: Run,
        names: impl Iterator<Item = (String, Entry)>,
        running: Vec<RunningSummary>,
    ) -> Self {
        let (names, entries) = names.collect();
        Self(Arc::new(Shared { run, names, entries, running, by_name: OnceLock::new() }))
    }

    /// The unknowns, in the order of the summary.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// The draws of the unknown with this name, if there is one.
    pub fn draws(&self, name: &str) -> Option<Draws> {
        let by_name =
            self.0.by_name.get_or_init(|| self.names().iter().cloned().zip(0..).collect());
        by_name.get(name).map(|&index| self.draws_at(index))
    }

    /// How the sampler behaved.
    pub fn diagnostics(&self) -> Diagnostics {
        Diagnostics::new(self.run())
    }

    /// The seed that repeats these draws, whether it was given or chosen at random.
    pub fn seed(&self) -> u64 {
        self.run().seed
    }

    /// The settings that repeat these draws, with the seed that was used.
    pub fn settings(&self) -> &Nuts {
        &self.run().settings
    }

    pub(crate) fn run(&self) -> &Run {
        &self.0.run
    }

    /// For the unknowns that have no draws, and so are not among the names.
    pub(crate) fn running(&self) -> &[RunningSummary] {
        &self.0.running
    }

    /// One for each of [`Self::names`].
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.0.entries
    }

    /// The place among the names, and the coordinate, of each unknown that the sampler moved.
    pub(crate) fn sampled(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = self.entries().iter().map(|entry| entry.coordinate).enumerate();
        all.filter(|&(_, coordinate)| coordinate < self.run().dimension)
    }

    /// By position in [`Self::names`].
    pub(crate) fn draws_at(&self, index: usize) -> Draws {
        let (run, entry) = (self.run(), &self.entries()[index]);
        let mut values = Vec::with_capacity(run.len());
        run.positions().for_each(|position| values.push(position[entry.coordinate]));
        Draws::new(values, run.chains.len(), entry.categories.clone())
    }
}

impl fmt::Debug for Posterior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} draws of {} unknowns from seed {}",
            self.run().len(),
            self.names().len(),
            self.seed()
        )
    }
}
