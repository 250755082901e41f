//! Refuses a fit that is plainly wrong. Lesser trouble is left for the summary to describe.

use std::any::Any;

use super::convergence::{Ranker, variances};
use super::{Fit, Fitted, Model, Posterior};
use crate::math::Moments;
use crate::sampler::Run;
use crate::{Error, Result};

/// With fewer draws in a chain, nothing can be told from chance.
const MIN_DRAWS: usize = 10;
const MAX_DIVERGENT_SHARE: f64 = 0.1;
const MAX_NAMES_SHOWN: usize = 5;

/// Gives `result` back, inside an error if the posterior that it holds is unfinished or plainly
/// wrong. A part is judged when it is merged, as one machine's chains are judged together.
pub fn judge<T: Any + Send + Sync>(posterior: &Posterior, result: T) -> Result<T> {
    if let Some(words) = unfinished(posterior.run()) {
        let report = format!("{words} The error's `fit` and `posterior` methods give the draws.");
        return Err(Error::Unfinished { report, draws: Box::new(result) });
    }
    match (!posterior.run().is_part()).then(|| faults(posterior)).flatten() {
        Some(report) => Err(Error::Unreliable { report, draws: Box::new(result) }),
        None => Ok(result),
    }
}

fn unfinished(run: &Run) -> Option<String> {
    let (chains, draws) = (run.chains.len(), run.draws());
    let why = run.cut_short.as_ref()?;
    Some(format!("With {chains} chain(s) of {draws} draws, the run {why}."))
}

/// What a summary must say of the way that its draws were made.
pub fn caveats(posterior: &Posterior) -> impl Iterator<Item = String> + use<> {
    let run = posterior.run();
    let part = run.is_part().then(|| {
        format!(
            "These are {} of the run's {} chains, and have not been judged. `merge` all the parts.",
            run.chains.len(),
            run.settings.chains
        )
    });
    let unkept =
        run.chains.iter().map(|chain| chain.unkept_divergences).fold(0, usize::saturating_add);
    let thinned = (unkept > 0).then(|| {
        format!(
            "{unkept} of the draws that were thinned away diverged, so part of the posterior may \
             have been missed. Raise `target_accept` towards 1."
        )
    });
    [unfinished(run), part, thinned].into_iter().flatten()
}

pub fn faults(posterior: &Posterior) -> Option<String> {
    let run = posterior.run();
    if run.draws() < MIN_DRAWS {
        return None;
    }
    let (stuck, mut disagreeing) = screen(posterior);
    let mut faults = Vec::new();
    if !stuck.is_empty() {
        faults.push(format!(
            "{} did not move in at least one chain, or overflowed. Check that the priors are \
             proper and on the scale of the data, and rescale very large columns.",
            listed(stuck.iter().map(|name| format!("`{name}`")))
        ));
    }
    if !disagreeing.is_empty() {
        disagreeing.sort_by(|a, b| b.1.total_cmp(&a.1));
        faults.push(format!(
            "The chains disagree about {}. The posterior may have several modes, or the data may \
             not tell some unknowns apart: constrain them, use tighter priors, or try a longer `warmup`.",
            listed(disagreeing.iter().map(|(name, rhat)| format!("`{name}` (R-hat {rhat:.2})")))
        ));
    }
    if posterior.diagnostics().divergences() as f64 > MAX_DIVERGENT_SHARE * run.len() as f64 {
        faults.extend(divergences_in_words(posterior));
    }
    (!faults.is_empty()).then(|| {
        format!(
            "these draws, from seed {}, do not describe the posterior.\n- {}\nThe error's `fit` and `posterior` methods still give them.",
            run.seed,
            faults.join("\n- ")
        )
    })
}

/// The unknowns that are stuck, and those on which the chains disagree, with their R-hat. One pass
/// over the draws clears nearly all of them, and only the rest are ranked.
fn screen(posterior: &Posterior) -> (Vec<&str>, Vec<(&str, f64)>) {
    let run = posterior.run();
    let length = run.draws() / 2;
    // Far above what chance gives, even as the largest of a million unknowns.
    let limit = 1.1 + 10.0 / length as f64;
    let halves: Vec<Moments> = (run.chains.iter())
        .flat_map(|chain| chain.positions.chunks_exact(length * run.width))
        .map(|half| moments(half.chunks_exact(run.width), run.dimension))
        .collect();

    let (mut stuck, mut disagreeing, mut ranker) = (Vec::new(), Vec::new(), None);
    for (index, coordinate) in posterior.sampled() {
        let (means, spreads): (Vec<f64>, Vec<f64>) =
            halves.iter().map(|half| (half.mean(coordinate), half.variance(coordinate))).unzip();
        let (within, total) = variances(&means, &spreads, length);
        let plain_rhat = (total / within).sqrt();
        if plain_rhat < 1.05 && spreads.iter().all(|&spread| spread > within / 3.0) {
            continue;
        }
        let (name, draws) = (posterior.names()[index].as_str(), posterior.draws_at(index));
        let rhat = ranker.get_or_insert_with(|| Ranker::new(&draws)).assess(&draws).rhat;
        if rhat.is_nan() || draws.chains().any(|chain| chain.iter().all(|&value| value == chain[0]))
        {
            stuck.push(name);
        } else if rhat > limit || plain_rhat > 2.0 * limit {
            // Ranks hide how far away one chain among many is, which the plain R-hat shows.
            disagreeing.push((name, if rhat > limit { rhat } else { plain_rhat }));
        }
    }
    for row in posterior.running().iter().filter(|row| row.is_sampled) {
        if !row.rhat.is_finite() {
            stuck.push(&row.name);
        } else if row.rhat > limit {
            disagreeing.push((&row.name, row.rhat));
        }
    }
    (stuck, disagreeing)
}

fn moments<'a>(positions: impl Iterator<Item = &'a [f64]>, dimension: usize) -> Moments {
    let mut moments = Moments::new(dimension);
    positions.for_each(|position| moments.add(position));
    moments
}

/// Names the unknown on which the divergent draws differ most from the rest.
pub fn divergences_in_words(posterior: &Posterior) -> Option<String> {
    let (run, diagnostics) = (posterior.run(), posterior.diagnostics());
    let count = Some(diagnostics.divergences()).filter(|&count| count > 0)?;
    let positions: Vec<&[f64]> = run.positions().collect();
    let all = moments(positions.iter().copied(), run.dimension);
    let divergent =
        moments(diagnostics.divergent_draws().iter().map(|&draw| positions[draw]), run.dimension);
    let shift = |at: usize| (divergent.mean(at) - all.mean(at)) / all.variance(at).sqrt();
    let shifts = posterior.sampled().map(|(index, at)| (&posterior.names()[index], shift(at)));
    let place = match shifts
        .filter(|(_, shift)| shift.is_finite())
        .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
    {
        Some((name, shift)) if count >= MIN_DRAWS => {
            format!(", most of all where `{name}` is {}", if shift < 0.0 { "low" } else { "high" })
        }
        _ => String::new(),
    };
    Some(format!(
        "{count} of {} draws diverged{place}, so part of the posterior may have been missed. Raise \
         `target_accept` towards 1, and check that no scale, rate or probability can leave its range.",
        run.len()
    ))
}

pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    crate::error::listed(items, MAX_NAMES_SHOWN)
}

impl Error {
    /// The fit that [`Model::sample`] refused or left unfinished, if that is what this error is.
    ///
    /// ```
    /// use lacuna::prelude::*;
    ///
    /// model! {
    ///     struct TwoModes { y: Vec<f64> }
    ///     y ~ Normal(m * m, 0.1);
    ///     m ~ Normal(0, 10);
    /// }
    ///
    /// let nuts = Nuts::default().seed(1).chains(16).draws(100);
    /// let error = TwoModes { y: vec![25.0] }.sample(&nuts).unwrap_err();
    /// assert!(error.fit::<TwoModes>().unwrap().draws(TwoModes::m).sd() > 1.0);
    /// assert_eq!(error.posterior().unwrap().names(), ["m"]);
    /// ```
    pub fn fit<M: Model>(&self) -> Option<Fit<M>> {
        self.fitted::<M>().filter(|fitted| fitted.summarised.is_empty()).map(Fit::new)
    }

    pub(super) fn fitted<M: Model>(&self) -> Option<Fitted> {
        let fitted: &Fitted = self.refused()?;
        std::ptr::eq(fitted.dataset.spec, M::__spec()).then(|| fitted.clone())
    }

    /// The draws that were refused, from a model or from a hand-written density; see [`Self::fit`].
    pub fn posterior(&self) -> Option<&Posterior> {
        let of_model = || self.refused::<Fitted>().map(|fitted| &fitted.posterior);
        self.refused().or_else(of_model).filter(|posterior| !posterior.names().is_empty())
    }

    fn refused<T: Any>(&self) -> Option<&T> {
        let (Self::Unreliable { draws, .. } | Self::Unfinished { draws, .. }) = self else {
            return None;
        };
        draws.downcast_ref()
    }
}
