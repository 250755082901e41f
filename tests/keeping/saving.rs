//! What a saved fit keeps, and which files and models are refused.

use lacuna::prelude::*;
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

use crate::bytes::{forged, rewrite};
use crate::models::*;
use crate::support::{assert_mentions, milk::Milk};

pub fn saved<M: Model>(fit: &Fit<M>) -> TempPath {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    fit.save(&path).unwrap();
    path
}

pub fn kept_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/keeping/formats").join(name)
}

fn written(write: impl FnOnce(&Path) -> lacuna::Result<()>) -> Vec<u8> {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    write(&path).unwrap();
    std::fs::read(&path).unwrap()
}

#[test]
fn a_loaded_fit_does_all_that_a_fresh_one_does() {
    let unusual = brief().thin(2).warmup(150).target_accept(0.9).max_depth(9).max_draws(7);
    let unusual =
        unusual.metric(Metric::Diagonal).start("sigma", 0.7).start_chain(1, "a[B,C]", 0.1);
    for nuts in [brief(), brief().until_ess(200), unusual.without(Rewrite::Drop)] {
        let fit = study().sample(&nuts).unwrap();
        let loaded = Fit::<Study>::load(saved(&fit)).unwrap();
        assert_same(loaded.posterior(), fit.posterior());
        assert_eq!(loaded.settings().to_string(), nuts.to_string());
        assert_eq!(format!("{:?}", loaded.data()), format!("{:?}", study()));
        let all = |fit: &Fit<Study>| {
            let lets = Vec::from_iter(fit.draws(Study::mu).iter().map(|row| bits(&row)));
            let files = [
                written(|path| fit.write_csv(path)),
                written(|path| fit.report(path)),
                written(|path| fit.save(path)),
            ];
            (format!("{:#}\n{}", fit.summary(), fit.explain()), lets, files)
        };
        assert!(all(&loaded) == all(&fit));
        assert_same(study().sample(loaded.settings()).unwrap().posterior(), fit.posterior());
    }
}

#[test]
fn a_loaded_fit_predicts_and_cross_validates_as_a_fresh_one_does() {
    let findings = |fit: &Fit<Study>| {
        let predicted = fit.predict(Study::y, &study()).unwrap();
        let replicates = fit.posterior_predictive(Study::y).unwrap();
        let words = format!("{}{}", fit.loo(Study::y).unwrap(), fit.sensitivity().unwrap());
        (bits(&predicted.at(2)), bits(&replicates.cell(0)), words)
    };
    let fit = study().sample(&brief().draws(50)).unwrap();
    assert!(findings(&Fit::load(saved(&fit)).unwrap()) == findings(&fit));
}

#[test]
fn a_normal_approximation_is_still_one_when_it_is_loaded() {
    let fit = crate::support::published_milk().complete_cases().unwrap().quap().unwrap();
    let path = saved(&fit);
    let loaded = Fit::<Milk>::load(&path).unwrap();
    assert_same(loaded.posterior(), fit.posterior());
    assert_eq!(loaded.summary().to_string(), fit.summary().to_string());
    assert_mentions(&Fit::<Milk>::merge([&path]).unwrap_err(), &["`quap`"]);
}

#[test]
fn a_grid_with_absent_rows_and_censored_cells_is_kept() {
    let fit = visits().sample(&brief()).unwrap();
    let path = saved(&fit);
    let loaded = Fit::<Visits>::load(&path).unwrap();
    assert_same(loaded.posterior(), fit.posterior());
    assert_eq!(bits(&loaded.draws(Visits::last)), bits(&fit.draws(Visits::last)));
    assert!(loaded.draws(Visits::lead).at("Q").sd() > 0.0);
    STRETCH.set(1.001);
    assert_mentions(&Fit::<Visits>::load(&path).unwrap_err(), &["function", "self::log_density"]);
}

#[test]
fn a_model_that_is_renamed_reordered_and_respelt_opens_its_fits() {
    let complete = study().complete_cases().unwrap();
    for fit in [study().sample(&brief()).unwrap(), complete.sample(&brief()).unwrap()] {
        let loaded = Fit::<Respelt>::load(saved(&fit)).unwrap();
        assert_ne!(loaded.posterior().names(), fit.posterior().names());
        for name in fit.posterior().names() {
            let found = loaded.posterior().draws(&name.replace("2 *", "2.0 *")).unwrap();
            assert_eq!(bits(&found), bits(&fit.posterior().draws(name).unwrap()), "{name}");
        }
        for (found, expected) in loaded.draws(Respelt::mu).iter().zip(fit.draws(Study::mu).iter()) {
            assert!((found.values()[7] - expected.values()[7]).abs() < 1e-12);
        }
        assert_eq!(loaded.data().slope_sd, 0.5);
    }
}

/// `curve` in the first row and draw, with `standardize` on the ages of all the rows.
#[track_caller]
fn assert_standardized_on_all_rows(fit: &Fit<Study>) {
    let first_score = |values: Vec<f64>| {
        let mean = values.iter().sum::<f64>() / 8.0;
        (values[0] - mean) / (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 7.0).sqrt()
    };
    let [c, d, e] = [Study::c, Study::d, Study::e].map(|slope| fit.draws(slope).values()[0]);
    let squares = study().age.iter().map(|age| age * age).collect();
    let expected = c * first_score(study().age) + d * first_score(squares) + e * 0.2f64.tanh();
    assert!((fit.draws(Study::curve).at(0).values()[0] - expected).abs() < 1e-12);
}

#[test]
fn a_fit_of_the_complete_cases_keeps_the_figures_of_the_full_data() {
    let fit = study().complete_cases().unwrap().sample(&brief()).unwrap();
    let loaded = Fit::<Study>::load(saved(&fit)).unwrap();
    assert_eq!(loaded.data().age, [31.0, 39.0, 71.0, 48.0]);
    assert_standardized_on_all_rows(&loaded);
    assert_standardized_on_all_rows(&Fit::load(saved(&loaded)).unwrap());
}

/// The files were written by the first release of their format, and the figures printed by it.
#[test]
fn the_files_of_format_1_still_open() {
    let fit = Fit::<Study>::load(kept_file("1.fit")).unwrap();
    assert_eq!(fit.settings().to_string(), "Nuts::default().seed(1).chains(2).draws(8)");
    assert_eq!(format!("{:?}", fit.data()), format!("{:?}", study()));
    let last = |name| fit.posterior().draws(name).unwrap().values()[15];
    let names = ["sigma", "a[B,C]", "g[2 * smokes]", "share[mid]", "dose[1]", "grade[3]", "y[2]"];
    let expected = [
        0.7482947660341046,
        -0.5579576109970552,
        0.11773439648282452,
        0.3409780179486029,
        0.5076998252887228,
        1.0,
        1.9805270809725573,
    ];
    assert_eq!(names.map(last), expected);
    assert_eq!(fit.diagnostics().gradients(), 3247);
    assert_eq!(fit.explain().count("smokes", Treatment::SummedOut), 2);
    assert_standardized_on_all_rows(&fit);
    assert_standardized_on_all_rows(&Fit::load(kept_file("1-complete-cases.fit")).unwrap());

    let fit = Fit::<Visits>::load(kept_file("1-grid.fit")).unwrap();
    let last = |name| fit.posterior().draws(name).unwrap().values()[3];
    let expected = [-0.4327949743875975, 0.750230060907185, 0.29597718939481027];
    assert_eq!(["score[Q,2]", "score[R,3]", "lead[Q]"].map(last), expected);

    let summarised = Summarised::<Study>::load(kept_file("1-summarised.fit")).unwrap();
    let cell = &summarised.running()[0];
    assert_eq!(cell.name, "dose[1]");
    assert!((cell.mean - 0.6880714249473476).abs() < 1e-12);
}

#[test]
fn the_explanation_is_that_of_the_release_that_made_the_fit() {
    let path = saved(&study().sample(&brief()).unwrap());
    let file = forged(&std::fs::read(&path).unwrap(), |record| {
        let old = b"\x07sampled\x05sigma";
        let at = record.windows(old.len()).position(|found| found == old).unwrap();
        record.splice(at..at + 8, *b"\x0eintegrated out");
    });
    std::fs::write(&path, file).unwrap();
    let explanation = Fit::<Study>::load(&path).unwrap().explain();
    assert_eq!(explanation.count("sigma", Treatment::IntegratedOut), 1);
}

#[test]
fn another_model_is_refused_with_what_differs() {
    let fit = study().sample(&brief().draws(5)).unwrap();
    assert_mentions(&Fit::<Hooked>::load(saved(&fit)).unwrap_err(), &["`Hooked`", "model"]);
    for (old, new, parts) in [
        (
            "Bernoulli(0.4)",
            "Bernoulli(0.5)",
            ["smokes ~ Bernoulli(0.5)", "smokes ~ Bernoulli(0.4)"],
        ),
        ("a[site] - a", "a[site] + a", ["let mu = a[site] + a", "let mu = a[site] - a"]),
        ("Vec<u32>", "Vec<f64>", ["beds: Vec<f64>", "beds: Vec<u32>"]),
        ("slope_sd: f64", "slope_sd: u32", ["slope_sd: u32", "slope_sd: f64"]),
        ("true_if = \"2\"", "true_if = \"1\"", ["true_if = \"1\"", "true_if = \"2\""]),
        ("\"low\", \"mid\"", "\"mid\", \"low\"", ["(\"mid\", \"low\"", "(\"low\", \"mid\""]),
        ("per(site)", "per(name)", ["per(name)", "per(site)"]),
    ] {
        let path = saved(&fit);
        rewrite(&path, old, new);
        assert_mentions(&Fit::<Study>::load(&path).unwrap_err(), &parts);
    }
}

#[test]
fn a_function_that_has_changed_is_refused() {
    let path = saved(&hooked_data().sample(&brief()).unwrap());
    Fit::<Hooked>::load(&path).unwrap();
    STRETCH.set(1.001);
    assert_mentions(&Fit::<Hooked>::load(&path).unwrap_err(), &["function", "self::hooked(c)"]);
}

#[test]
fn a_file_that_is_cut_altered_foreign_or_newer_is_refused() {
    let whole = std::fs::read(kept_file("1-complete-cases.fit")).unwrap();
    let path = NamedTempFile::new().unwrap().into_temp_path();
    let refusal = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Fit::<Study>::load(&path).unwrap_err()
    };
    for at in (0..64).chain((64..whole.len()).step_by(7)).chain([whole.len() - 1]) {
        assert_mentions(&refusal(&whole[..at]), &["cut short", path.to_str().unwrap()]);
        let mut altered = whole.clone();
        altered[at] ^= 1 << (at % 8);
        let error = refusal(&altered);
        assert!(at < 12 || error.to_string().contains("altered"), "{at}: {error}");
    }
    assert_mentions(&refusal(&[&whole[..], b"\n"].concat()), &["altered"]);
    assert_mentions(&refusal(b"y,x\n1,2\n"), &["not a fit"]);
    assert_mentions(&refusal(&[&whole[..8], &[2], &whole[9..]].concat()), &["format 2", "upgrade"]);
    let part = written(|path| hooked_data().calibrate_part(&brief(), 20, [])?.save(path));
    assert_mentions(&refusal(&part), &["a part of a calibration", "not a fit"]);
    assert!(matches!(Fit::<Study>::load("absent.fit"), Err(lacuna::Error::Io { .. })));
}
