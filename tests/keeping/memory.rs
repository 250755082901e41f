//! Draws that cannot fit in memory, and both remedies.

use allocation_counter::measure;
use lacuna::Error;
use lacuna::prelude::*;

use crate::models::*;
use crate::support::assert_mentions;

/// With this many more rows, whose `z` is missing.
fn gappy(rows: usize) -> Hooked {
    let mut data = hooked_data();
    let rows = data.y.len() + rows;
    data.y.resize(rows, 0.0);
    data.x.resize(rows, Some(0.0));
    data.d.resize(rows, Some(false));
    data.g.resize(rows, 2);
    data.z.resize(rows, None);
    data
}

#[test]
fn draws_past_the_machines_memory_are_refused_before_warm_up() {
    HOOK.set(Box::new(|| panic!("it sampled")));
    // Each chain alone could be allocated.
    let error = gappy(1000).sample(&brief().chains(10_000).draws(100_000)).unwrap_err();
    assert_mentions(&error, &["8.1 TB", ".thin(", "sample_summarising(&nuts, &[\"z\"])"]);
}

#[test]
fn both_remedies_keep_within_the_limit() {
    let (data, limit) = (gappy(5000), 20_000_000);
    let nuts = brief().chains(1).draws(2000).max_memory(limit);
    assert_mentions(&data.sample(&nuts).unwrap_err(), &["80.2 MB", "20.0 MB", ".thin(9)"]);
    let thinned = measure(|| drop(data.sample(&nuts.clone().thin(9)).unwrap()));
    let summarised = measure(|| drop(data.sample_summarising(&nuts, &["z"]).unwrap()));
    for peak in [thinned.bytes_max, summarised.bytes_max] {
        assert!(peak < limit * 5 / 4, "{peak}");
    }
}

#[test]
fn thinning_keeps_the_last_of_every_few_draws() {
    let whole = hooked_data().sample(&brief().draws(300)).unwrap();
    let thinned = hooked_data().sample(&brief().draws(302).thin(3)).unwrap();
    let expected = bits(&whole.draws(Hooked::tau)).into_iter().skip(2).step_by(3);
    assert_eq!(bits(&thinned.draws(Hooked::tau)), Vec::from_iter(expected));
    for thin in [0, 101] {
        assert_mentions(&hooked_data().sample(&brief().thin(thin)).unwrap_err(), &["`thin`"]);
    }
}

/// A normal that ends at a cliff.
#[derive(Clone)]
struct Cliff;

impl LogDensity for Cliff {
    fn dimension(&self) -> usize {
        1
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        gradient[0] = -position[0];
        if position[0] > 2.5 { f64::NAN } else { -position[0] * position[0] / 2.0 }
    }
}

#[test]
fn thinning_hides_no_divergence() {
    let nuts = brief().draws(2000);
    let all = nuts.sample(&Cliff).unwrap().diagnostics().divergences();
    let thinned = nuts.thin(10).sample(&Cliff).unwrap();
    let unkept = all - thinned.diagnostics().divergences();
    let said = thinned.summary().to_string();
    assert!(said.contains(&format!("{unkept} of the draws that were thinned away")), "{said}");
}

#[test]
fn until_ess_that_runs_out_of_memory_gives_what_it_has() {
    let nuts = brief().until_ess(100_000).max_memory(200_000);
    let error = hooked_data().sample(&nuts).unwrap_err();
    assert!(matches!(error, Error::Unfinished { .. }));
    assert_mentions(&error, &["until_ess", "200.0 kB"]);
    assert_eq!(error.fit::<Hooked>().unwrap().draws(Hooked::c).values().len(), 800);
}

#[test]
fn running_summaries_are_those_of_the_draws() {
    let nuts = brief().draws(450);
    let whole = hooked_data().sample(&nuts).unwrap();
    let fit = hooked_data().sample_summarising(&nuts, &["x", "a", "z"]).unwrap();
    let names = Vec::from_iter(fit.running().iter().map(|row| row.name.as_str()));
    assert_eq!(names, ["a[1]", "a[2]", "a[3]", "x[0]", "x[2]", "x[3]", "z[3]"]);
    for row in fit.running() {
        let draws = whole.posterior().draws(&row.name).unwrap();
        // A cell that is drawn afterwards takes other random numbers, batch by batch.
        let tolerance = if row.name == "z[3]" { 6.0 * draws.mcse_mean() } else { 1e-12 };
        assert!((row.mean - draws.mean()).abs() < tolerance, "{row:?}");
        assert!((row.sd - draws.sd()).abs() < tolerance, "{row:?}");
        assert!((row.rhat - draws.rhat()).abs() < 0.02, "{row:?}");
    }
    assert_eq!(bits(&fit.draws(Hooked::bent).unwrap()), bits(&whole.draws(Hooked::bent)));
    assert_eq!(fit.draws(Hooked::d).unwrap().at(1).mean(), 1.0);
    assert_mentions(&fit.draws(Hooked::a).unwrap_err(), &["`a`", "running summaries"]);
    let fit = study().sample_summarising(&brief(), &["dose"]).unwrap();
    assert_mentions(&fit.draws(Study::mu).unwrap_err(), &["`mu`", "`dose`"]);
}

#[test]
fn running_summaries_are_saved_and_merged_and_are_never_a_fit() {
    let folder = tempfile::tempdir().unwrap();
    let paths = [0, 1].map(|chain| folder.path().join(chain.to_string()));
    for variables in [&["x"][..], &["x", "d", "z", "a", "c", "tau"]] {
        let run = |nuts: Nuts| hooked_data().sample_summarising(&nuts, variables).unwrap();
        (0..2).for_each(|chain| run(brief().only_chains([chain])).save(&paths[chain]).unwrap());
        let (merged, whole) = (Summarised::<Hooked>::merge(&paths).unwrap(), run(brief()));
        assert_eq!(format!("{merged:#}"), format!("{whole:#}"));
        assert!(whole.to_string().contains("x[0]"));
        assert_eq!(whole.posterior().is_some(), variables.len() == 1);
        assert_mentions(&Fit::<Hooked>::load(&paths[0]).unwrap_err(), &["`Summarised`"]);
    }
    let nuts = brief().cancel_on(&flag_after(4000));
    let error = hooked_data().sample_summarising(&nuts, &["x"]).unwrap_err();
    assert!(error.fit::<Hooked>().is_none() && error.summarised::<Hooked>().is_some());
}

#[test]
fn chains_that_disagree_about_a_summarised_unknown_are_refused() {
    let nuts = brief().warmup(0).max_depth(1).draws(40).start_chain(0, "c", 300.0);
    let error = hooked_data().sample_summarising(&nuts, &["c"]).unwrap_err();
    assert!(matches!(error, Error::Unreliable { .. }));
    assert_mentions(&error, &["`c`"]);
}

#[test]
fn what_cannot_be_summarised_is_named() {
    for (name, why) in
        [("dosage", "name"), ("dose[1]", "brackets"), ("mu", "let"), ("grade", "labels")]
    {
        assert_mentions(&study().sample_summarising(&brief(), &[name]).unwrap_err(), &[name, why]);
    }
    let error = study().sample_summarising(&brief().until_ess(400), &["dose"]).unwrap_err();
    assert_mentions(&error, &["until_ess"]);
}
