//! Real processes, killed at random times. Each test runs itself as the victim.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::models::*;

const FOLDER: &str = "LACUNA_TEST_VICTIM";
const READY: &str = "the victim is ready";

/// Where to work, if this process is the victim.
fn as_victim() -> Option<PathBuf> {
    std::env::var_os(FOLDER).map(PathBuf::from).inspect(|_| println!("\n{READY}"))
}

/// Gives whether the victim had ended well before it could be killed.
fn kill_after(test: &str, folder: &Path, delay: Duration) -> bool {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--nocapture"]).env(FOLDER, folder).stdout(Stdio::piped());
    let mut victim = command.spawn().unwrap();
    let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == READY));
    std::thread::sleep(delay);
    let ended = victim.try_wait().unwrap();
    victim.kill().unwrap();
    victim.wait().unwrap();
    ended.inspect(|status| assert!(status.success())).is_some()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_draws() {
    let nuts = Nuts::default().seed(1).chains(3).draws(100).threads(2);
    if let Some(folder) = as_victim() {
        IS_SLOW.store(true, Ordering::Relaxed);
        let nuts = nuts.checkpoint(folder.join("run")).checkpoint_every(Duration::ZERO);
        let fit = hooked_data().sample(&nuts).unwrap();
        let left = SLOW_CALLS.load(Ordering::Relaxed);
        assert!(left < fit.diagnostics().gradients() / 2, "it began anew, with {left} calls");
        return fit.save(folder.join("run.fit")).unwrap();
    }
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), ChaCha8Rng::seed_from_u64(1));
    // The delays grow, so that the run ends however slow the disk is.
    let ends = |kills: &u64| {
        let delay = Duration::from_micros(rng.random_range(0..40_000 + 2_000 * kills));
        kill_after("a_run_that_is_killed_again", folder.path(), delay)
    };
    let kills = (0..500).find(ends).expect("the run makes no progress");
    assert!(kills >= 10, "it was killed only {kills} times");
    let resumed = Fit::<Hooked>::load(folder.path().join("run.fit")).unwrap();
    assert_same(resumed.posterior(), hooked_data().sample(&nuts).unwrap().posterior());
    let expected = [0, 1, 2].map(|chain| format!("chain-{chain}.checkpoint"));
    assert_eq!(names_in(&folder.path().join("run")), expected);
}

fn long_fit() -> Fit<Hooked> {
    hooked_data().sample(&brief().draws(2000)).unwrap()
}

#[test]
fn a_kill_while_saving_leaves_a_whole_file() {
    if let Some(folder) = as_victim() {
        let fit = Fit::<Hooked>::load(folder.join("run.fit")).unwrap();
        return (0..10_000).for_each(|_| fit.save(folder.join("run.fit")).unwrap());
    }
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), ChaCha8Rng::seed_from_u64(1));
    let path = folder.path().join("run.fit");
    long_fit().save(&path).unwrap();
    let whole = std::fs::read(&path).unwrap();
    // Each draft that is left shows a kill in the middle of writing.
    let has_drafts = (0..300).any(|kills| {
        let delay = Duration::from_micros(rng.random_range(0..20_000 + 1_000 * kills));
        kill_after("a_kill_while_saving", folder.path(), delay);
        assert!(std::fs::read(&path).unwrap() == whole);
        names_in(folder.path()).len() > 5
    });
    assert!(has_drafts);
}

/// A limit on the size of files fails a write part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn a_disk_that_fills_leaves_the_earlier_fit_and_checkpoint() {
    let nuts = |folder: &Path| brief().chains(1).draws(2000).checkpoint(folder.join("run"));
    if let Some(folder) = as_victim() {
        let errors = [
            long_fit().save(folder.join("run.fit")).unwrap_err(),
            hooked_data().sample(&nuts(&folder)).unwrap_err(),
        ];
        return assert!(errors.iter().all(|error| matches!(error, lacuna::Error::Io { .. })));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.fit");
    std::fs::write(&path, "earlier").unwrap();
    let victim = Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 40; exec \"$0\" a_disk_that_fills"])
        .arg(std::env::current_exe().unwrap())
        .env(FOLDER, folder.path())
        .output();
    let said = String::from_utf8(victim.unwrap().stdout).unwrap();
    assert!(said.contains("1 passed"), "{said}");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(names_in(folder.path()), ["run", "run.fit"]);
    assert_eq!(names_in(&folder.path().join("run")), ["chain-0.checkpoint"]);
    let resumed = hooked_data().sample(&nuts(folder.path())).unwrap();
    assert_same(resumed.posterior(), hooked_data().sample(resumed.settings()).unwrap().posterior());
}
