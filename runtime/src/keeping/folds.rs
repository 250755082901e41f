//! K-fold cross-validation in parts.

use std::path::Path;

use crate::files::Facts;
use crate::findings::{Folds, api::Loo};
use crate::fit::{Fit, Handle, Part, identity, with_paths};
use crate::{Error, Nuts, Result};

const NOUN: &str = "fold";

impl<M> Fit<M> {
    /// Only these of the folds of [`Self::kfold`], counted from 0.
    ///
    /// # Errors
    ///
    /// As there, and if a fold is named twice or does not exist.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let folder = tempfile::tempdir()?;
    /// # let paths = ["0.part", "1.part"].map(|name| folder.path().join(name));
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// for (fold, path) in paths.iter().enumerate() {
    ///     fit.kfold_part(Heights::height, 2, [fold])?.save(path)?;
    /// }
    /// let merged = fit.merge_folds(Heights::height, 2, &paths)?;
    /// assert_eq!(merged.elpd(), fit.kfold(Heights::height, 2)?.elpd());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn kfold_part<A>(
        &self,
        outcome: Handle<M, A>,
        folds: usize,
        only: impl IntoIterator<Item = usize>,
    ) -> Result<Part> {
        let plan = Folds::new(&self.fitted, outcome.id(), folds)?;
        Part::new(self.origin(outcome), (NOUN, folds), only, |numbers| {
            numbers.iter().map(|&number| plan.score(number)).collect()
        })
    }

    /// What [`Self::kfold`] gives, from the saved parts of [`Self::kfold_part`] in any order.
    ///
    /// # Errors
    ///
    /// If a file is damaged, if the parts repeat or lack a fold, or if they are of another fit,
    /// outcome or number of folds.
    pub fn merge_folds<A>(
        &self,
        outcome: Handle<M, A>,
        folds: usize,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Loo> {
        with_paths(paths, |paths| {
            let (whole, own) = (Part::merge(NOUN, paths)?, self.origin(outcome));
            match whole.facts.difference(&Part::facts(own, (NOUN, folds)), "this call") {
                Some(difference) => Err(Error::saved(paths[0], difference)),
                None => Folds::new(&self.fitted, outcome.id(), folds)?.assemble(whole.pieces),
            }
        })
    }

    fn origin<A>(&self, outcome: Handle<M, A>) -> (Facts, &Nuts) {
        let dataset = &self.fitted.dataset;
        let outcome = format!("`{}`", dataset.spec.variables[outcome.id()].name);
        let method = if self.posterior().run().is_quap { "`quap`" } else { "`sample`" };
        let facts = identity::of_dataset(dataset).with("outcome", outcome).with("method", method);
        (facts, self.settings())
    }
}
