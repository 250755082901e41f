//! A seeded fuzzer. `LACUNA_FUZZ=100` makes each run a hundred times as long.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

/// Changes a few bytes, or puts in one of `words`.
pub fn mutate(bytes: &mut Vec<u8>, words: &[&[u8]], rng: &mut ChaCha8Rng) {
    for _ in 0..rng.random_range(1..4) {
        let at = rng.random_range(0..=bytes.len());
        let to = |length: usize| bytes.len().min(at + length);
        let (word, stretch) = (*words.choose(rng).unwrap(), at..to(rng.random_range(1..12)));
        let (old, new) = match rng.random_range(0..8) {
            0 => (stretch, Vec::new()),
            1 => (at..at, bytes[stretch].repeat(rng.random_range(1..40))),
            2 => (at..at, word.into()),
            3 | 4 => (at..to(1), vec![rng.random()]),
            _ => (at..to(word.len()), word.into()),
        };
        bytes.splice(old, new);
    }
}

/// Each trial says whether its input was accepted, and must need at most `most_bytes` at once.
pub fn run(trials: u64, most_bytes: u64, trial: impl Fn(&mut ChaCha8Rng) -> bool + Sync) {
    let trials = trials * std::env::var("LACUNA_FUZZ").map_or(1, |times| times.parse().unwrap());
    let is_accepted = |&seed: &u64| {
        let mut is_accepted = false;
        let used = allocation_counter::measure(|| {
            is_accepted = trial(&mut ChaCha8Rng::seed_from_u64(seed));
        });
        assert!(used.bytes_max <= most_bytes, "seed {seed} took {} bytes", used.bytes_max);
        is_accepted
    };
    // Allocations are counted on one thread.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let accepted = pool.install(|| (0..trials).filter(is_accepted).count() as u64);
    assert!(trials / 50 < accepted && accepted < trials * 49 / 50, "{accepted} of {trials}");
}
