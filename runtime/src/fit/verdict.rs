//! Refuses a fit that is plainly wrong. Lesser trouble is left for the summary to describe.

use std::any::Any;

use super::convergence::{Ranker, variances};
use super::{Fit, Fitted, Model, Posterior};
use crate::math::Moments;
use crate::{Error, Result};

/// With fewer draws in a chain, nothing can be told from chance.
const MIN_DRAWS: usize = 10;
const MAX_DIVERGENT_SHARE: f64 = 0.1;
const MAX_NAMES_SHOWN: usize = 5;

/// Gives `result` back, inside an error if the posterior that it holds is plainly wrong.
pub fn judge<T: Any + Send + Sync>(posterior: &Posterior, result: T) -> Result<T> {
    match faults(posterior) {
        Some(report) => Err(Error::Unreliable { report, draws: Box::new(result) }),
        None => Ok(result),
    }
}

pub fn faults(posterior: &Posterior) -> Option<String> {
    let run = posterior.run();
    if run.draws() < MIN_DRAWS {
        return None;
    }
    let (mut stuck, mut disagreeing) = screen(posterior);
    let mut faults = Vec::new();
    if !stuck.is_empty() {
        stuck.sort_unstable();
        faults.push(format!(
            "{} did not move in at least one chain, or overflowed. Check that the priors are \
             proper and on the scale of the data, and rescale very large columns.",
            listed(stuck.iter().map(|&index| format!("`{}`", posterior.names()[index])))
        ));
    }
    if !disagreeing.is_empty() {
        disagreeing.sort_by(|a, b| b.1.total_cmp(&a.1));
        faults.push(format!(
            "The chains disagree about {}. The posterior may have several modes, or the data may \
             not tell some unknowns apart: constrain them, use tighter priors, or try a longer `warmup`.",
            listed(disagreeing.iter().map(|&(index, rhat)| format!("`{}` (R-hat {rhat:.2})", posterior.names()[index])))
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
fn screen(posterior: &Posterior) -> (Vec<usize>, Vec<(usize, f64)>) {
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
        let draws = posterior.draws_at(index);
        let rhat = ranker.get_or_insert_with(|| Ranker::new(&draws)).assess(&draws).rhat;
        if rhat.is_nan() || draws.chains().any(|chain| chain.iter().all(|&value| value == chain[0]))
        {
            stuck.push(index);
        } else if rhat > limit || plain_rhat > 2.0 * limit {
            // Ranks hide how far away one chain among many is, which the plain R-hat shows.
            disagreeing.push((index, if rhat > limit { rhat } else { plain_rhat }));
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
    /// The fit that [`Model::sample`] refused, if that is what this error is.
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
        let fitted: &Fitted = self.refused()?;
        std::ptr::eq(fitted.dataset.spec, M::__spec()).then(|| Fit::new(fitted.clone()))
    }

    /// The draws that were refused, from a model or from a hand-written density; see [`Self::fit`].
    pub fn posterior(&self) -> Option<&Posterior> {
        self.refused().or_else(|| self.refused::<Fitted>().map(|fitted| &fitted.posterior))
    }

    fn refused<T: Any>(&self) -> Option<&T> {
        let Self::Unreliable { draws, .. } = self else { return None };
        draws.downcast_ref()
    }
}
