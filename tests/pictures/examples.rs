//! The two examples from McElreath's lecture, and the pictures that the manual takes from them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::agreement::STANDARD_ERRORS;
use crate::support::nuts;

#[path = "../../examples/base_rates.rs"]
#[expect(dead_code, reason = "its `main` writes into the repository")]
mod base_rates;
#[path = "../../examples/milk_imputed.rs"]
#[expect(dead_code, clippy::duplicate_mod, reason = "likewise, and it has its own `Milk`")]
mod milk_imputed;

#[test]
fn the_four_slopes_are_those_of_long_runs() {
    let slopes = milk_imputed::slopes(&nuts().draws(5000)).unwrap();
    assert_eq!(slopes.rows().len(), 4);
    for (row, rounded) in slopes.rows().iter().zip([1.51, 1.22, 2.77, 1.90]) {
        assert!(row.mcse_mean < 0.01, "{row:?}");
        assert!((row.mean - rounded).abs() < 0.005 + STANDARD_ERRORS * row.mcse_mean, "{row:?}");
    }
}

/// The base rates' example also checks itself against Bayes' rule.
#[test]
fn the_examples_write_every_picture_in_the_manual() {
    let folder = tempfile::tempdir().unwrap();
    milk_imputed::analyse(folder.path(), 200).unwrap();
    base_rates::analyse(folder.path()).unwrap();
    let files = |folder: &Path| {
        BTreeSet::from_iter(folder.read_dir().unwrap().map(|file| file.unwrap().file_name()))
    };
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/pictures");
    assert_eq!(files(folder.path()), files(&committed));
}
