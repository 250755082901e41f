//! Runs that are cancelled, and functions that panic.

use lacuna::Error;
use lacuna::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use crate::models::*;
use crate::saving::saved;
use crate::support::assert_mentions;

#[test]
fn a_run_cancelled_from_another_thread_gives_the_draws_so_far() {
    let (stop, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let nuts = brief().draws(1_000_000).cancel_on(&stop);
    let run = std::thread::spawn(move || {
        HOOK.set(Box::new(move || sender.send(()).unwrap()));
        hooked_data().sample(&nuts)
    });
    receiver.iter().nth(10_000);
    stop.store(true, Ordering::Relaxed);
    let error = run.join().unwrap().unwrap_err();
    assert!(matches!(error, Error::Unfinished { .. }));
    assert_mentions(&error, &["cancelled", "1 chain(s)"]);

    let fit = error.fit::<Hooked>().unwrap();
    let draws = fit.draws(Hooked::tau);
    let whole = hooked_data().sample(&brief().chains(1).draws(draws.values().len())).unwrap();
    assert_eq!(bits(&draws), bits(&whole.draws(Hooked::tau)));
    assert!(fit.draws(Hooked::z).at(3).sd() > 1.0);

    let path = saved(&fit);
    assert!(Fit::<Hooked>::load(&path).unwrap().summary().to_string().contains("cancelled"));
    assert_mentions(&Fit::<Hooked>::merge([&path]).unwrap_err(), &["unfinished"]);
}

#[test]
fn chains_of_unequal_length_give_as_many_draws_as_can_be_had() {
    let (density, nuts) = (Wide { centre: 0.0 }, brief().chains(3).draws(1000));
    let gradients = |chains: usize, draws| {
        let first = nuts.clone().chains(chains - 1).sample(&density).unwrap();
        let last = nuts.clone().only_chains([chains - 1]).draws(draws).sample(&density).unwrap();
        first.diagnostics().gradients() + last.diagnostics().gradients()
    };
    // In the third chain, at its 100th draw and at its 900th.
    for (draws, expected) in [(100, [1000; 2].to_vec()), (900, [900; 3].to_vec())] {
        let flag = flag_after(gradients(3, draws));
        let error = nuts.clone().cancel_on(&flag).sample(&density).unwrap_err();
        let kept = error.posterior().unwrap().draws("x[0]").unwrap();
        assert_eq!(Vec::from_iter(kept.chains().map(<[f64]>::len)), expected);
    }
}

#[test]
fn a_run_cancelled_in_warm_up_has_no_draws_and_a_calibration_stops() {
    let error = hooked_data().sample(&brief().cancel_on(&flag_after(500))).unwrap_err();
    assert_mentions(&error, &["before its first draw"]);
    assert!(error.posterior().is_none() && error.fit::<Hooked>().is_none());
    let error = hooked_data().calibrate(&brief().cancel_on(&flag_after(3000)), 20).unwrap_err();
    assert!(matches!(error, Error::Unfinished { .. }) && error.posterior().is_none());
}

fn panic_after(mut calls: usize) {
    HOOK.set(Box::new(move || {
        calls = calls.checked_sub(1).unwrap_or_else(|| panic!("no calls are left, of {calls}"));
    }));
}

#[test]
fn a_panic_in_a_models_function_is_an_error_wherever_it_comes() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    HOOK.set(Box::new(move || _ = counted.fetch_add(1, Ordering::Relaxed)));
    hooked_data().sample(&brief()).unwrap();
    // In binding or at the start, in warm-up, in sampling, and in drawing the cells afterwards.
    let all = calls.load(Ordering::Relaxed);
    for after in [0, 1000, all - 500, all - 1] {
        panic_after(after);
        let error = hooked_data().sample(&brief()).unwrap_err();
        assert!(matches!(&error, Error::Panic(words) if words.contains("no calls")), "{error}");
    }
    for after in [0, 1000] {
        panic_after(after);
        assert!(matches!(hooked_data().calibrate(&brief(), 20), Err(Error::Panic(_))));
    }
}

/// Only the first of its clones to be called panics.
#[derive(Clone)]
struct Fragile<'a>(&'a AtomicUsize);

impl LogDensity for Fragile<'_> {
    fn dimension(&self) -> usize {
        1
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        assert!(self.0.fetch_add(1, Ordering::Relaxed) != 2000, "out of range");
        gradient[0] = -position[0];
        -position[0] * position[0] / 2.0
    }
}

#[test]
fn a_panic_on_one_thread_stops_the_other_chains() {
    let (calls, draws) = (AtomicUsize::new(0), 1_000_000_000);
    let nuts = Nuts::default().seed(1).threads(2).draws(draws).thin(draws);
    assert_mentions(&nuts.sample(&Fragile(&calls)).unwrap_err(), &["panicked", "out of range"]);
    assert!(calls.load(Ordering::Relaxed) < draws);
}
