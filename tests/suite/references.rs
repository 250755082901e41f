//! Fits against reference posteriors from other engines, read in place from `../shared/cases`.

use lacuna::prelude::*;

use crate::agreement::{MIN_ESS, STANDARD_ERRORS};
use crate::cases::*;
use crate::milk::Milk;
use crate::shared::{data, reference, with_every_case};

fn assert_agrees<M: Model>(case: &str) {
    let unknowns = reference(case);
    assert!(!unknowns.is_empty());

    let fit = data::<M>(case).sample(&crate::nuts()).unwrap();
    let (mut least_ess, mut worst) = (f64::INFINITY, 0f64);
    for (name, figures) in &unknowns {
        let [mean, mcse, q05, q95] =
            ["mean", "mcse_mean", "q05", "q95"].map(|key| figures[key].as_f64().unwrap());
        let draws = fit.posterior().draws(name).expect(name);
        let outside = draws.map(|x| f64::from(x < q05 || x > q95));
        let ess = draws.ess_bulk().min(draws.ess_tail());
        // Quantiles of a cell that is 0 or 1 do not cut off a tenth, and its mean says all there is.
        let is_flag = draws.probability(true).is_some();
        let errors = [
            (draws.mean() - mean) / draws.mcse_mean().hypot(mcse),
            if is_flag { 0.0 } else { (outside.mean() - 0.1) / outside.mcse_mean() },
        ];
        assert!(ess > MIN_ESS, "{name} has an ESS of {ess}");
        assert!(errors.iter().all(|error| error.abs() < STANDARD_ERRORS), "{name}: {errors:?}");
        (least_ess, worst) = (least_ess.min(ess), worst.max(errors[0].abs()).max(errors[1].abs()));
    }
    let divergences = fit.diagnostics().divergences();
    println!(
        "{case}: least ESS {least_ess:.0}, worst error {worst:.1} standard errors, {divergences} divergences"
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

with_every_case!(cases);
