//! The audit of the imputation model. `examples/audit.rs` measures its false alarms more widely.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

use crate::cases::MilkMcar;
use crate::{nuts, published_milk};

#[test]
fn milk_needs_mass_to_impute_neocortex() -> lacuna::Result<()> {
    let milk = published_milk();
    assert!(!milk.sample(&nuts())?.summary().to_string().contains("Imputation"));
    let summary = MilkMcar { kcal: milk.kcal, mass: milk.mass, neocortex: milk.neocortex }
        .sample(&nuts())?
        .summary();
    assert_eq!(summary.audit().len(), 1);
    assert!(
        summary.to_string().contains("`neocortex` is associated with `mass` in 17 rows"),
        "{summary}"
    );
    Ok(())
}

model! {
    struct Causes { y: Vec<f64>, w: Vec<f64>, x: Vec<Option<f64>> }
    y ~ Normal(b * x + c * w, 0.3);
    x ~ Normal(m, 1);
    (c, m) ~ Normal(0, 1);
    b ~ LogNormal(0, 0.5);
}

/// Keeping x only where x + w is low makes the two look associated, though they are not.
#[test]
fn gaps_that_follow_the_outcome_raise_no_alarm() -> lacuna::Result<()> {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let mut alarms = |link: f64| -> lacuna::Result<usize> {
        let mut found = 0;
        for seed in 0..40 {
            let mut data = Causes::default();
            for _ in 0..300 {
                let [w, own, noise]: [f64; 3] = std::array::from_fn(|_| rng.sample(StandardNormal));
                let y = own + link * w + w + 0.3 * noise;
                data.y.push(y);
                data.w.push(w);
                data.x.push((y < 0.5).then_some(own + link * w));
            }
            found += data.sample(&Nuts::default().seed(seed).chains(2).draws(200))?.audit().len();
        }
        Ok(found)
    };
    assert!(alarms(0.0)? <= 2);
    assert!(alarms(1.5)? >= 36);
    Ok(())
}

#[test]
fn labels_are_audited_on_either_side() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, town: Vec<String>, sex: Vec<bool>, diet: Vec<Option<String>> }
        y ~ Normal(a[diet] + b[town] + c * sex, 1);
        diet ~ Categorical(share);
        share[diet] ~ Dirichlet(2);
        (a[diet], b[town], c) ~ Normal(0, 1);
    }
    let (rng, mut data) = (&mut ChaCha8Rng::seed_from_u64(0), M::default());
    for row in 0..300 {
        let diet = if row % 4 == 0 && rng.random_bool(0.7) { 1 } else { rng.random_range(0..3) };
        data.y.push(rng.sample(StandardNormal));
        data.town.push(format!("t{}", row % 4));
        data.sex.push(row % 8 < 4);
        data.diet.push(rng.random_bool(0.8).then(|| format!("d{diet}")));
    }
    let found = data.sample(&nuts())?.audit();
    assert_eq!(Vec::from_iter(found.iter().map(|omission| &*omission.column)), ["town"]);
    Ok(())
}
