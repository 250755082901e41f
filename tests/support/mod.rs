//! What every test program uses.
#![allow(dead_code, reason = "no program uses all of it")]

pub mod agreement;
#[path = "../../examples/milk.rs"]
pub mod milk;

use lacuna::prelude::*;

/// The default settings, repeatably, but for any rewrites that `LACUNA_TEST_WITHOUT` names.
pub fn nuts() -> Nuts {
    let named = std::env::var("LACUNA_TEST_WITHOUT").unwrap_or_default();
    let rewrite =
        |name| Rewrite::ALL.into_iter().find(|each| format!("{each:?}") == name).expect(name);
    named.split_whitespace().map(rewrite).fold(Nuts::default().seed(1), Nuts::without)
}

/// With a coordinate for every continuous unknown.
pub fn every_unknown() -> Nuts {
    nuts().without(Rewrite::Drop).without(Rewrite::Integrate)
}

pub fn published_milk() -> milk::Milk {
    milk::Milk::from_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/milk.csv")).unwrap()
}

#[track_caller]
pub fn assert_mentions(error: &lacuna::Error, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

pub fn read<M: Model>(bytes: impl AsRef<[u8]>) -> lacuna::Result<M> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    M::from_csv(&file)
}
