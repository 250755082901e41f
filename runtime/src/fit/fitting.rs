//! Samples a bound model, and names and judges its draws.

use std::io::Write;
use std::sync::Once;

use super::completion::constrain;
use super::posterior::Entry;
use super::target::ModelTarget;
use super::{Fitted, Posterior, rounds, verdict};
use crate::density::spec::Variable;
use crate::density::{LogDensity, ModelDensity, Rewrite, explain_failure};
use crate::sampler::{Nuts, Shape};
use crate::{Error, Result};

pub fn fit(density: ModelDensity, nuts: &Nuts) -> Result<Fitted> {
    let (dataset, coordinates) = (density.dataset.clone(), density.coordinates.clone());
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
    let run = match rounds::sample(nuts, shape, || Box::new(ModelTarget::new(density.clone()))) {
        Err(Error::NoStart { position }) => return without_start(&density, nuts, position),
        run => run?,
    };
    let categories =
        Vec::from_iter((0..dataset.spec.variables.len()).map(|id| dataset.categories(id)));
    let name = |(variable, element, coordinate): (usize, usize, usize)| {
        let own: &Variable = &dataset.spec.variables[variable];
        let indices = own.axes.iter().zip(dataset.indices(own.space, own.axes, element));
        let row_name = indices.into_iter().find_map(|(&axis, index)| dataset.row_name(axis, index));
        let (row_name, categories) = (row_name.map(String::from), categories[variable].clone());
        (dataset.element_name(variable, element), Entry { coordinate, row_name, categories })
    };
    let posterior = Posterior::new(run, coordinates.listed(&dataset).into_iter().map(name));
    verdict::judge(
        &posterior.clone(),
        Fitted { posterior, dataset, coordinates, explanation: density.explain().into() },
    )
}

/// An integral may be what cannot be computed, and only the plain density can show which cell fails.
fn without_start(density: &ModelDensity, nuts: &Nuts, position: Vec<f64>) -> Result<Fitted> {
    let rewrites = [Rewrite::Drop, Rewrite::Integrate];
    if rewrites.iter().any(|&rewrite| nuts.binding.uses(rewrite)) {
        let nuts = rewrites.into_iter().fold(nuts.clone(), Nuts::without);
        return fit(density.bound_again(nuts.binding)?, &nuts);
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
