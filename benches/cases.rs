//! Fits each reference case with many seeds, on default settings and one thread.
//!
//! `cargo bench --bench cases -- [seeds] [case ..]`

#[path = "../tests/suite/cases.rs"]
mod cases;
#[path = "../examples/milk.rs"]
#[expect(dead_code, reason = "only the example's model is wanted")]
mod milk;
#[path = "support/sampling.rs"]
mod sampling;
#[path = "../tests/suite/shared.rs"]
mod shared;

use lacuna::prelude::*;
use std::time::Instant;

use cases::*;
use milk::Milk;
use sampling::{Choice, least_ess, median};
use shared::{data, reference, with_every_case};

fn measure<M: Model>(case: &str, seeds: u64) {
    let (data, listed) = (data::<M>(case), reference(case));
    let (mut refused, mut divergences, mut runs) = (0, 0, Vec::new());
    for seed in 1..=seeds {
        let began = Instant::now();
        let result = data.sample(&Nuts::default().seed(seed).threads(1));
        let seconds = began.elapsed().as_secs_f64();
        refused += usize::from(result.is_err());
        let fit = result.unwrap_or_else(|error| error.fit().unwrap());
        let ess = least_ess(listed.keys().map(|name| fit.posterior().draws(name).unwrap()));
        let diagnostics = fit.diagnostics();
        divergences += diagnostics.divergences();
        let warmup = diagnostics.warmups().iter().sum::<usize>() as f64 / 4.0;
        runs.push([ess, warmup, diagnostics.gradients() as f64, 1e3 * seconds, ess / seconds]);
    }
    let [ess, warmup, gradients, milliseconds, rate] =
        std::array::from_fn(|at| median(runs.iter().map(|run| run[at])));
    println!(
        "| {case} | {refused} | {:.2} | {ess:.0} | {warmup:.0} | {gradients:.0} | {milliseconds:.1} | {rate:.0} |",
        divergences as f64 / seeds as f64
    );
}

fn main() {
    let choice = Choice::from_arguments(20);
    println!(
        "| Case | Refused | Divergences a fit | Least ESS | Warm-up | Gradients | ms | ESS a second |"
    );
    println!("| --- |{}", " ---: |".repeat(7));
    macro_rules! measure_each {
        ($($case:ident: $model:ty),*) => {$(
            if choice.has(stringify!($case)) {
                measure::<$model>(stringify!($case), choice.seeds);
            }
        )*};
    }
    with_every_case!(measure_each);
}
