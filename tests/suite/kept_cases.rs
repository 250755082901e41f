//! Every reference case is run in parts that are stopped and resumed, and then merged and loaded.

use lacuna::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::cases::*;
use crate::milk::Milk;
use crate::shared::{data, with_every_case};

/// Each attempt has a little longer than the last.
fn in_fits_and_starts<M: Model>(data: &M, nuts: &Nuts) -> Fit<M> {
    let attempt = |number: i32| {
        let stop = Arc::new(AtomicBool::new(false));
        let nuts = nuts.clone().cancel_on(&stop);
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_secs_f64(2e-4 * 1.5f64.powi(number)));
            stop.store(true, Ordering::Relaxed);
        });
        Some(data.sample(&nuts)).filter(|fit| !matches!(fit, Err(lacuna::Error::Unfinished { .. })))
    };
    (0..).find_map(attempt).unwrap().unwrap()
}

fn check<M: Model>(case: &str) {
    let (data, folder) = (data::<M>(case), tempfile::tempdir().unwrap());
    // With so few draws nothing is judged.
    let nuts = Nuts::default().seed(1).chains(2).warmup(56).draws(9).max_depth(6).threads(1);
    let [first, second, whole, merged] =
        ["0", "1", "whole", "merged"].map(|name| folder.path().join(name));
    for (chain, path) in [&first, &second].into_iter().enumerate() {
        let nuts = nuts.clone().only_chains([chain]).checkpoint(folder.path().join("run"));
        in_fits_and_starts(&data, &nuts).save(path).unwrap();
    }
    let fit = data.sample(&nuts).unwrap();
    fit.save(&whole).unwrap();
    Fit::<M>::merge([first, second]).unwrap().save(&merged).unwrap();
    assert!(std::fs::read(merged).unwrap() == std::fs::read(&whole).unwrap(), "{case}");
    let loaded = Fit::<M>::load(whole).unwrap();
    assert_eq!(format!("{:#}", loaded.summary()), format!("{:#}", fit.summary()), "{case}");
}

#[test]
#[ignore = "needs ../shared"]
fn every_case_resumes_merges_and_loads() {
    macro_rules! check_each {
        ($($case:ident: $model:ident),*) => { $(check::<$model>(stringify!($case));)* };
    }
    with_every_case!(check_each);
}
