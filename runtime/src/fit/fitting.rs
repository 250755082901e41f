//! Samples a bound model, and names and judges its draws.

use std::io::Write;
use std::sync::Once;

use super::completion::constrain;
use super::selection::{Storage, largest_variable};
use super::target::ModelTarget;
use super::{Fitted, identity, rounds, verdict};
use crate::density::{LogDensity, ModelDensity, Rewrite, explain_failure};
use crate::error::caught;
use crate::sampler::{Nuts, Shape, Task};
use crate::{Error, Result};

pub fn fit(density: ModelDensity, nuts: &Nuts) -> Result<Fitted> {
    fit_summarising(density, nuts, &[])
}

/// The variables named keep no draws.
pub fn fit_summarising(density: ModelDensity, nuts: &Nuts, variables: &[&str]) -> Result<Fitted> {
    let (dataset, coordinates) = (&density.dataset, &density.coordinates);
    if !dataset.spec.optimised {
        say_once_that_it_is_slow();
    }
    let cells = dataset.spec.columns().map(|(id, _)| coordinates.sampled(id).len()).sum();
    let shape = Shape {
        dimension: coordinates.dimension,
        width: coordinates.len(),
        locals: density.locals(),
        cells,
        is_curved: dataset.spec.unknowns.iter().any(|unknown| unknown.is_curved),
    };
    let storage = Storage::new(&density, variables)?;
    let facts = || identity::of_run(dataset, coordinates, variables);
    let (selection, largest) = (storage.selection.as_ref(), largest_variable(&density, variables));
    let task = Task { shape, selection, facts: &facts, largest };
    let run = match rounds::sample(nuts, task, &|| Box::new(ModelTarget::new(density.clone()))) {
        Err(Error::NoStart { position }) => {
            return caught(|| without_start(&density, nuts, variables, position));
        }
        run => run?,
    };
    storage.fitted(&density, run).judged()
}

impl Fitted {
    /// Itself, inside an error if it is unfinished or plainly wrong.
    pub fn judged(self) -> Result<Self> {
        verdict::judge(&self.posterior.clone(), self)
    }
}

/// An integral may be what cannot be computed, and only the plain density can show which cell fails.
fn without_start(
    density: &ModelDensity,
    nuts: &Nuts,
    summarised: &[&str],
    position: Vec<f64>,
) -> Result<Fitted> {
    let rewrites = [Rewrite::Drop, Rewrite::Integrate];
    if rewrites.iter().any(|&rewrite| nuts.binding.uses(rewrite)) {
        let nuts = rewrites.into_iter().fold(nuts.clone().within("plain"), Nuts::without);
        return fit_summarising(density.bound_again(nuts.binding)?, &nuts, summarised);
    }
    let mut values = position.clone();
    values.resize(density.coordinates.len(), f64::NAN);
    constrain(density, &mut values);
    let failure = explain_failure(&density.dataset, density.unknowns(&[&position], &[&values]));
    Err(failure.unwrap_or(Error::NoStart { position }))
}

fn say_once_that_it_is_slow() {
    static SAID: Once = Once::new();
    SAID.call_once(|| {
        // A closed stderr is no reason to lose the fit.
        let _ = writeln!(
            std::io::stderr(),
            "lacuna: this model was compiled without optimisation, and may sample hundreds of \
             times slower. Use `--release`, or put `opt-level = 1` under `[profile.dev]` in Cargo.toml."
        );
    });
}
