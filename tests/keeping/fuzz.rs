//! Files whose records are mutated and whose checksums are then put right, so that the damage gets
//! past the envelope. `LACUNA_FUZZ=100` tries a hundred times as many cases.

use allocation_counter::measure;
use lacuna::Error;
use lacuna::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::path::Path;

use crate::bytes::forged;
use crate::models::*;
use crate::parts::saved_part;
use crate::saving::kept_file;

/// For files of a few kilobytes. A list that claims to be long gets a megabyte at each depth.
const MOST_BYTES: u64 = 8_000_000;
const NUMBERS: [f64; 9] = [0.0, -0.0, -1.0, 0.5, 3.0, 4e9, 1e300, f64::INFINITY, f64::NAN];

fn mutate(record: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    let (at, other) = (rng.random_range(0..record.len()), rng.random_range(0..record.len()));
    let end = |from: usize, most: usize| (from + most).min(record.len());
    let (span, replacement): (_, Vec<u8>) = match rng.random_range(0..7) {
        0 => (at..at + 1, vec![rng.random()]),
        1 => (at..at + 1, vec![record[at].wrapping_add(*[1, 255].choose(rng).unwrap())]),
        2 => (at..at + 1, vec![0]),
        // A length or a count of any size.
        3 => (at..at + 1, [vec![255; rng.random_range(1..10)], vec![1]].concat()),
        4 => (at..end(at, 8), NUMBERS.choose(rng).unwrap().to_le_bytes().into()),
        5 => (at..end(at, rng.random_range(1..20)), vec![record[other]]),
        _ => (at..at, record[other..end(other, rng.random_range(1..20))].into()),
    };
    record.splice(span, replacement);
}

/// `open` may fail, but not by a panic, which the loader would turn into an error.
fn fuzz(original: &Path, open: impl Fn(&Path) -> lacuna::Result<String>) {
    let cases = 600 * std::env::var("LACUNA_FUZZ").map_or(1, |times| times.parse().unwrap());
    let (whole, path) = (std::fs::read(original).unwrap(), tempfile::NamedTempFile::new().unwrap());
    let mut opened = 0;
    for case in 0..cases {
        let mut rng = ChaCha8Rng::seed_from_u64(case);
        let changes = rng.random_range(1..4);
        let file = forged(&whole, |record| (0..changes).for_each(|_| mutate(record, &mut rng)));
        std::fs::write(&path, file).unwrap();
        let peak = measure(|| match open(path.path()) {
            Ok(_) => opened += 1,
            Err(error) => assert!(!matches!(error, Error::Panic(_)), "case {case}: {error}"),
        });
        assert!(peak.bytes_max < MOST_BYTES, "case {case} took {} bytes", peak.bytes_max);
    }
    assert!((cases / 50..cases / 2).contains(&opened), "{opened} of {cases} opened");
}

#[test]
fn no_fit_makes_the_loader_panic_or_take_much_memory() {
    let shown = |fit: Fit<Study>| format!("{}{}{:?}", fit.summary(), fit.explain(), fit.data());
    fuzz(&kept_file("1.fit"), |path| Fit::load(path).map(shown));
    fuzz(&kept_file("1-complete-cases.fit"), |path| Fit::merge([path]).map(shown));
}

#[test]
fn no_fit_on_a_grid_does() {
    let open = |path: &Path| Fit::<Visits>::load(path).map(|fit| fit.summary().to_string());
    fuzz(&kept_file("1-grid.fit"), open);
}

#[test]
fn no_running_summaries_do() {
    let open = |path: &Path| Summarised::<Study>::merge([path]).map(|fit| fit.to_string());
    fuzz(&kept_file("1-summarised.fit"), open);
}

#[test]
fn no_part_does() {
    let part = hooked_data().calibrate_part(&brief().chains(1).draws(5).warmup(8), 20, 0..20);
    fuzz(&saved_part(part), |path| Calibration::merge([path]).map(|whole| whole.to_string()));
}
