//! A run that stops and goes on ends as one that never stopped, and takes no other run's checkpoint.

use lacuna::Error;
use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::time::Duration;

use crate::bytes::rewrite;
use crate::models::*;
use crate::support::assert_mentions;

/// Cancels after up to `most` calls of the hook, again and again, until the run ends.
fn in_fits_and_starts<T>(nuts: &Nuts, most: usize, run: impl Fn(&Nuts) -> lacuna::Result<T>) -> T {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), ChaCha8Rng::seed_from_u64(1));
    for stops in 0..2000 {
        let flag = flag_after(rng.random_range(1..most));
        match run(&nuts.clone().checkpoint(&folder).cancel_on(&flag)) {
            Err(Error::Unfinished { .. }) => {}
            result => {
                assert!(stops > 15, "it stopped only {stops} times");
                return result.unwrap();
            }
        }
    }
    panic!("the run makes no progress");
}

#[test]
fn a_model_resumes_from_anywhere_in_warm_up_and_sampling() {
    let data = hooked_data();
    for nuts in [brief(), brief().warmup(90).thin(3), brief().draws(40).until_ess(250)] {
        let resumed = in_fits_and_starts(&nuts, 400, |nuts| data.sample(nuts));
        assert_same(resumed.posterior(), data.sample(&nuts).unwrap().posterior());
    }
}

#[test]
fn a_wide_density_resumes_on_every_instruction_set() {
    let density = Wide { centre: 0.0 };
    for set in InstructionSet::available() {
        let nuts = brief().chains(1).instruction_set(set);
        let resumed = in_fits_and_starts(&nuts, 100, |nuts| nuts.sample(&density));
        assert_same(&resumed, &nuts.sample(&density).unwrap());
    }
}

#[test]
fn running_summaries_resume() {
    let run = |nuts: &Nuts| hooked_data().sample_summarising(nuts, &["x", "z"]);
    let nuts = brief().chains(1).draws(450);
    let (resumed, straight) = (in_fits_and_starts(&nuts, 600, run), run(&nuts).unwrap());
    assert_eq!(resumed.running(), straight.running());
    assert_same(resumed.posterior().unwrap(), straight.posterior().unwrap());
}

#[test]
fn checkpoints_change_no_draw_and_keep_a_seed_that_was_chosen_at_random() {
    let (folder, data) = (tempfile::tempdir().unwrap(), hooked_data());
    let nuts = Nuts::default().chains(2).draws(9).checkpoint(&folder);
    let first = data.sample(&nuts.clone().checkpoint_every(Duration::ZERO)).unwrap();
    std::fs::remove_file(folder.path().join("chain-0.checkpoint")).unwrap();
    let again = data.sample(&nuts.threads(1).checkpoint_every(Duration::MAX)).unwrap();
    assert_same(again.posterior(), first.posterior());
    folder.close().unwrap();
    assert_same(data.sample(first.settings()).unwrap().posterior(), first.posterior());
}

#[test]
fn a_checkpoint_goes_on_with_another_instruction_set() {
    let (folder, sets) = (tempfile::tempdir().unwrap(), InstructionSet::available());
    let nuts = brief().chains(1).draws(300).checkpoint(&folder);
    let stopped = hooked_data().sample(&nuts.clone().cancel_on(&flag_after(4000))).unwrap_err();
    let before = stopped.fit::<Hooked>().unwrap().draws(Hooked::tau);
    let fit = hooked_data().sample(&nuts.instruction_set(sets[sets.len() - 1])).unwrap();
    let after = fit.draws(Hooked::tau);
    assert_eq!(after.values().len(), 300);
    assert!(before.values().iter().zip(after.values()).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn another_runs_checkpoint_is_refused_and_left_as_it_was() {
    let (folder, data) = (tempfile::tempdir().unwrap(), hooked_data());
    let (nuts, path) = (brief().checkpoint(&folder), folder.path().join("chain-1.checkpoint"));
    let fit = data.sample(&nuts).unwrap();
    let written = std::fs::read(&path).unwrap();

    let mut other = data.clone();
    other.z[0] = Some(0.31);
    assert_mentions(&other.sample(&nuts).unwrap_err(), &["chain-0.checkpoint", "data", "`z`"]);
    assert_mentions(&study().sample(&nuts).unwrap_err(), &["model"]);
    assert_mentions(&data.sample_summarising(&nuts, &["x"]).unwrap_err(), &["summaries of `x`"]);
    for (other, part) in [
        (nuts.clone().seed(2), "seed(2)"),
        (nuts.clone().draws(101), "draws(101)"),
        (nuts.clone().chains(3), "chains(3)"),
        (nuts.clone().thin(2), "thin(2)"),
        (nuts.clone().target_accept(0.9), "target_accept(0.9)"),
        (nuts.clone().without(Rewrite::Merge), "Merge"),
    ] {
        assert_mentions(&data.sample(&other).unwrap_err(), &["settings", part]);
    }
    STRETCH.set(1.001);
    assert_mentions(&data.sample(&nuts).unwrap_err(), &["function has changed"]);
    STRETCH.set(1.0);
    assert_eq!(std::fs::read(&path).unwrap(), written);
    assert_same(data.sample(&nuts).unwrap().posterior(), fit.posterior());

    let release = env!("CARGO_PKG_VERSION");
    (0..2).for_each(|_| rewrite(&path, release, &release.replace('.', "-")));
    assert_mentions(&data.sample(&nuts).unwrap_err(), &["release"]);
    std::fs::write(&path, &written[..written.len() / 2]).unwrap();
    assert_mentions(&data.sample(&nuts).unwrap_err(), &["chain-1.checkpoint", "cut short"]);
    std::fs::copy(folder.path().join("chain-0.checkpoint"), &path).unwrap();
    assert_mentions(&data.sample(&nuts).unwrap_err(), &["holds chain 0"]);
}

#[test]
fn a_hand_written_density_with_other_data_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let nuts = brief().draws(5).checkpoint(&folder);
    nuts.sample(&Wide { centre: 0.0 }).unwrap();
    assert_mentions(&nuts.sample(&Wide { centre: 0.001 }).unwrap_err(), &["data"]);
}

#[test]
fn a_folder_that_cannot_be_made_is_an_error_before_warm_up() {
    let file = tempfile::NamedTempFile::new().unwrap();
    HOOK.set(Box::new(|| panic!("it sampled")));
    let error = brief().checkpoint(file.path().join("run")).sample(&Wide { centre: 0.0 });
    assert!(matches!(error, Err(Error::Io { .. })));
}
