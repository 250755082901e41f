//! Lacuna as a user meets it. These are one program because each program costs a link.

mod agreement;
mod calibration;
mod cases;
mod convergence;
mod distributions;
mod gradients;
mod hard_cases;
mod interface;
mod language;
#[path = "../../examples/milk.rs"]
#[expect(dead_code, reason = "only the example's model is wanted")]
mod milk;
mod missing;
mod reading;
mod references;
mod rewrites;
mod sampled;
mod sampler;
mod shared;
mod starts;
mod writing;

use lacuna::prelude::*;

/// The default settings, repeatably, but for any rewrites that `LACUNA_TEST_WITHOUT` names.
fn nuts() -> Nuts {
    let named = std::env::var("LACUNA_TEST_WITHOUT").unwrap_or_default();
    let rewrite =
        |name| Rewrite::ALL.into_iter().find(|each| format!("{each:?}") == name).expect(name);
    named.split_whitespace().map(rewrite).fold(Nuts::default().seed(1), Nuts::without)
}

/// With a coordinate for every continuous unknown.
fn every_unknown() -> Nuts {
    nuts().without(Rewrite::Drop).without(Rewrite::Integrate)
}

fn published_milk() -> milk::Milk {
    milk::Milk::from_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/milk.csv")).unwrap()
}

#[track_caller]
fn assert_mentions(error: &lacuna::Error, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
