//! Fits against reference posteriors from other engines, read in place from `../shared/cases`.

use lacuna::prelude::*;
use std::path::Path;

use crate::agreement::{MIN_ESS, STANDARD_ERRORS, map};
use crate::milk::Milk;

model! {
    struct MilkMcar { kcal: Vec<f64>, mass: Vec<f64>, neocortex: Vec<Option<f64>> }

    kcal ~ Normal(a + b_n * neocortex + b_m * ln(mass), sigma);
    neocortex ~ Normal(nu, sigma_n);
    a ~ Normal(0, 100);
    (b_n, b_m) ~ Normal(0, 1);
    nu ~ Normal(0.5, 1);
    (sigma, sigma_n) ~ HalfCauchy(1);
}

model! {
    struct MilkComplete { kcal: Vec<f64>, mass: Vec<f64>, neocortex: Vec<f64> }

    kcal ~ Normal(a + b_n * neocortex + b_m * ln(mass), sigma);
    a ~ Normal(0, 100);
    (b_n, b_m) ~ Normal(0, 10);
    sigma ~ HalfCauchy(1);
}

model! {
    struct LinearMissing { y: Vec<f64>, x1: Vec<Option<f64>>, x2: Vec<f64>, x3: Vec<f64>, x4: Vec<f64> }

    y ~ Normal(a + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4, sigma);
    x1 ~ Normal(a1 + g2 * x2 + g3 * x3 + g4 * x4, s1);
    (a, b1, b2, b3, b4, a1, g2, g3, g4) ~ Normal(0, 1);
    (sigma, s1) ~ Exponential(1);
}

model! {
    struct LogisticMissing {
        y: Vec<bool>,
        x1: Vec<Option<f64>>, x2: Vec<Option<f64>>,
        x3: Vec<f64>, x4: Vec<f64>, x5: Vec<f64>, x6: Vec<f64>,
        x7: Vec<f64>, x8: Vec<f64>, x9: Vec<f64>, x10: Vec<f64>,
    }

    y ~ Bernoulli(inv_logit(a + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4 + b5 * x5
        + b6 * x6 + b7 * x7 + b8 * x8 + b9 * x9 + b10 * x10));
    (a, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, a1, g1, a2, g2) ~ Normal(0, 1);
    x1 ~ Normal(a1 + g1 * x3, s1);
    x2 ~ Normal(a2 + g2 * x4, s2);
    (s1, s2) ~ Exponential(1);
}

fn assert_agrees<M: Model>(case: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/cases").join(case);
    let reference = std::fs::read_to_string(folder.join("reference.json")).unwrap();
    let reference: serde_json::Value = serde_json::from_str(&reference).unwrap();
    let unknowns = reference["parameters"].as_object().unwrap();
    assert!(!unknowns.is_empty());

    let fit = M::from_csv(folder.join("data.csv")).unwrap().sample(&crate::nuts()).unwrap();
    let (mut least_ess, mut worst) = (f64::INFINITY, 0f64);
    for (name, figures) in unknowns {
        let [mean, mcse, q05, q95] =
            ["mean", "mcse_mean", "q05", "q95"].map(|key| figures[key].as_f64().unwrap());
        let draws = fit.posterior().draws(name).expect(name);
        let outside = map(&draws, |x| f64::from(x < q05 || x > q95));
        let ess = draws.ess_bulk().min(draws.ess_tail());
        let errors = [
            (draws.mean() - mean) / draws.mcse_mean().hypot(mcse),
            (outside.mean() - 0.1) / outside.mcse_mean(),
        ];
        assert!(ess > MIN_ESS, "{name} has an ESS of {ess}");
        assert!(errors.iter().all(|error| error.abs() < STANDARD_ERRORS), "{name}: {errors:?}");
        (least_ess, worst) = (least_ess.min(ess), worst.max(errors[0].abs()).max(errors[1].abs()));
    }
    assert_eq!(fit.summary().trouble(), [] as [String; 0]);
    println!(
        "{case}: least ESS {least_ess:.0}, worst of mean and tails {worst:.1} standard errors"
    );
}

macro_rules! cases {
    ($($case:ident: $model:ty),*) => {$(
        #[test]
        #[ignore = "needs ../shared"]
        fn $case() {
            assert_agrees::<$model>(stringify!($case));
        }
    )*};
}

cases! {
    milk: Milk,
    milk_mcar: MilkMcar,
    milk_complete: MilkComplete,
    linear_missing: LinearMissing,
    logistic_missing: LogisticMissing
}
