//! Chains, simulations and folds that are run apart merge into what one machine makes.

use lacuna::Error;
use lacuna::prelude::*;
use tempfile::{NamedTempFile, TempPath};

use crate::models::*;
use crate::saving::saved;
use crate::support::assert_mentions;

pub fn saved_part(part: lacuna::Result<Part>) -> TempPath {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    part.unwrap().save(&path).unwrap();
    path
}

#[test]
fn parts_merge_in_any_order_into_the_fit_of_one_machine() {
    let nuts = brief().chains(5).thin(2);
    let part =
        |chains: &[usize]| study().sample(&nuts.clone().only_chains(chains.to_vec())).unwrap();
    assert!(part(&[3]).summary().to_string().contains("1 of the run's 5 chains"));
    let parts = [&[3][..], &[4, 0], &[1, 2]].map(|chains| saved(&part(chains)));
    let (merged, whole) = (Fit::<Study>::merge(&parts).unwrap(), study().sample(&nuts).unwrap());
    assert_same(merged.posterior(), whole.posterior());
    assert!(std::fs::read(saved(&merged)).unwrap() == std::fs::read(saved(&whole)).unwrap());
}

#[test]
fn parts_that_repeat_lack_or_differ_are_refused() {
    let (data, nuts) = (hooked_data(), brief().draws(5));
    let part = |data: &Hooked, nuts: Nuts| saved(&data.sample(&nuts.only_chains([1])).unwrap());
    let first = saved(&data.sample(&nuts.clone().only_chains([0])).unwrap());
    let refused = |second: &TempPath, parts: &[&str]| {
        let error = Fit::<Hooked>::merge([&first, second]).unwrap_err();
        assert_mentions(&error, &[parts, &[second.to_str().unwrap()]].concat());
    };
    refused(&first, &["repeats chain 0"]);
    refused(&part(&data, nuts.clone().seed(2)), &["settings", "seed(2)", "seed(1)"]);
    refused(&part(&data, nuts.clone().draws(6)), &["settings", "draws(6)"]);
    refused(&part(&data, nuts.clone().chains(3)), &["settings", "chains(3)"]);
    refused(&part(&Hooked { y: vec![0.5; 5], ..data.clone() }, nuts.clone()), &["data", "`y`"]);
    refused(&saved(&study().sample(&nuts.clone().only_chains([1])).unwrap()), &["model"]);
    for &set in &InstructionSet::available()[1..] {
        refused(&part(&data, nuts.clone().instruction_set(set)), &["instruction set"]);
    }
    assert_mentions(&Fit::<Hooked>::merge([&first]).unwrap_err(), &["lack chain 1"]);
    assert_mentions(&Fit::<Hooked>::merge([""; 0]).unwrap_err(), &["no parts"]);
    Fit::<Hooked>::merge([&first, &part(&data, nuts.threads(2))]).unwrap();
}

#[test]
fn parts_with_other_constants_or_other_figures_are_refused() {
    let [first, second] = [0, 1].map(|chain| brief().draws(5).only_chains([chain]));
    let complete = study().complete_cases().unwrap();
    let first = saved(&complete.sample(&first).unwrap());
    let wider = Study { slope_sd: 2.0, ..study() }.complete_cases().unwrap().sample(&second);
    for (second, part) in [(wider, "`slope_sd` = 2"), (Study::sample(&complete, &second), "sds")] {
        let error = Fit::<Study>::merge([&first, &saved(&second.unwrap())]).unwrap_err();
        assert_mentions(&error, &["data", part]);
    }
}

#[test]
fn a_subset_needs_a_seed_real_chains_and_a_number_of_draws() {
    for (nuts, part) in [
        (brief().only_chains([0]).until_ess(400), "until_ess"),
        (Nuts::default().only_chains([0]), "seed"),
        (brief().only_chains([2]), "chain 2"),
        (brief().only_chains(0..), "counted from 0"),
        (brief().only_chains([1, 1]), "twice"),
        (brief().only_chains([]), "no chain"),
    ] {
        assert_mentions(&hooked_data().sample(&nuts).unwrap_err(), &[part]);
    }
}

#[test]
fn the_merge_judges_the_chains_as_one_machine_does() {
    let nuts = brief().warmup(0).max_depth(1).draws(40).start_chain(0, "c", 300.0);
    let part = |chain| saved(&hooked_data().sample(&nuts.clone().only_chains([chain])).unwrap());
    let merged = Fit::<Hooked>::merge([part(0), part(1)]).unwrap_err();
    assert!(matches!(merged, Error::Unreliable { .. }) && merged.fit::<Hooked>().is_some());
    assert_eq!(merged.to_string(), hooked_data().sample(&nuts).unwrap_err().to_string());
}

#[test]
fn simulations_merge_into_the_calibration_of_one_machine() {
    let (data, nuts) = (hooked_data(), brief().chains(1).draws(40).warmup(40));
    let evens = saved_part(data.calibrate_part(&nuts, 24, (0..24).step_by(2)));
    let odds = saved_part(data.calibrate_part(&nuts.clone().threads(2), 24, (1..24).step_by(2)));
    let (merged, whole) = (Calibration::merge([&odds, &evens]).unwrap(), data.calibrate(&nuts, 24));
    assert_eq!(merged.rows(), whole.as_ref().unwrap().rows());
    assert_eq!(merged.to_string(), whole.unwrap().to_string());

    let other_data = Hooked { g: vec![1, 2, 2, 3, 3], ..data.clone() };
    for (other, part) in [
        (data.calibrate_part(&nuts, 24, [2]), "repeats simulation 2"),
        (data.calibrate_part(&nuts, 24, [1]), "lack simulation 3, 5"),
        (data.calibrate_part(&nuts, 25, [1]), "25 simulations"),
        (data.calibrate_part(&nuts.clone().seed(2), 24, [1]), "seed(2)"),
        (other_data.calibrate_part(&nuts, 24, [1]), "`g`"),
    ] {
        assert_mentions(&Calibration::merge([&evens, &saved_part(other)]).unwrap_err(), &[part]);
    }
    assert_mentions(&data.calibrate_part(&Nuts::default(), 24, [0]).unwrap_err(), &["seed"]);
    assert_mentions(&data.calibrate_part(&nuts, 24, 20..).unwrap_err(), &["no simulation"]);
    assert_mentions(&data.calibrate(&nuts.checkpoint("run"), 24).unwrap_err(), &["calibrate_part"]);
}

#[test]
fn folds_of_a_loaded_fit_merge_into_the_k_fold_of_one_machine() {
    let fit = hooked_data().sample(&brief()).unwrap();
    let loaded = Fit::<Hooked>::load(saved(&fit)).unwrap();
    let [ends, middle] = [&[2, 0][..], &[1]]
        .map(|folds| saved_part(loaded.kfold_part(Hooked::z, 3, folds.to_vec())));
    let merged = fit.merge_folds(Hooked::z, 3, [&middle, &ends]).unwrap();
    let whole = fit.kfold(Hooked::z, 3).unwrap();
    assert_eq!((merged.elpd(), merged.to_string()), (whole.elpd(), whole.to_string()));

    let other = hooked_data().sample(&brief().seed(2)).unwrap();
    let others = saved_part(other.kfold_part(Hooked::z, 3, [1]));
    for (merged, part) in [
        (fit.merge_folds(Hooked::z, 3, [&ends]), "lack fold 1"),
        (fit.merge_folds(Hooked::z, 3, [&ends, &middle, &middle]), "repeats fold 1"),
        (fit.merge_folds(Hooked::z, 3, [&ends, &others]), "seed(2)"),
        (other.merge_folds(Hooked::z, 3, [&ends, &middle]), "seed(2)"),
        (fit.merge_folds(Hooked::z, 2, [&ends, &middle]), "2 folds"),
        (fit.merge_folds(Hooked::y, 3, [&ends, &middle]), "outcome"),
    ] {
        assert_mentions(&merged.unwrap_err(), &[part]);
    }
    assert_mentions(&Calibration::merge([&ends]).unwrap_err(), &["folds", "simulations"]);
}
