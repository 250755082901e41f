//! Lacuna's sampler beside nuts-rs's, on the same densities and one thread.
//!
//! `cargo run --release --manifest-path benches/rivals/Cargo.toml -- [seeds] [case ..]`

#[path = "../../../tests/suite/cases.rs"]
mod cases;
#[path = "../../../examples/milk.rs"]
#[expect(dead_code, reason = "only the example's model is wanted")]
mod milk;
mod rival;
#[path = "../../support/sampling.rs"]
mod sampling;
#[path = "../../../tests/suite/shared.rs"]
#[expect(dead_code, reason = "the references are not wanted")]
mod shared;

use lacuna::prelude::*;
use nuts_rs::{DiagNutsSettings, LowRankNutsSettings};
use std::hint::black_box;
use std::time::Instant;

use cases::*;
use milk::Milk;
use sampling::{least_ess, median, Choice};
use shared::{data, with_every_case};

/// No further seed is started after this.
const ENOUGH_SECONDS: f64 = 10.0;

/// Four chains of 1,000 draws, after the sampler's default warm-up.
struct Outcome {
    seconds: f64,
    gradients: usize,
    least_ess: f64,
}

type Sample<'a> = &'a dyn Fn(&Nuts) -> lacuna::Result<Posterior>;

fn ours(sample: Sample, seed: u64) -> Outcome {
    let began = Instant::now();
    let result = sample(&Nuts::default().seed(seed).threads(1));
    let seconds = began.elapsed().as_secs_f64();
    let posterior = result.unwrap_or_else(|error| error.posterior().unwrap().clone());
    let draws = posterior.names().iter().map(|name| posterior.draws(name).unwrap());
    Outcome { seconds, gradients: posterior.diagnostics().gradients(), least_ess: least_ess(draws) }
}

/// Ours, then the diagonal rival and the low-rank one: the median of a figure over the seeds.
fn compare(
    sample: Sample,
    density: &impl LogDensity,
    seeds: u64,
    figure: impl Fn(&Outcome) -> f64,
) -> [f64; 3] {
    let began = Instant::now();
    let seeds = (1..=seeds).take_while(|_| began.elapsed().as_secs_f64() < ENOUGH_SECONDS);
    let runs = Vec::from_iter(seeds.map(|seed| {
        let (diagonal, low_rank) = (DiagNutsSettings::default(), LowRankNutsSettings::default());
        [
            ours(sample, seed),
            rival::run(diagonal, density, seed),
            rival::run(low_rank, density, seed),
        ]
    }));
    std::array::from_fn(|at| median(runs.iter().map(|run| figure(&run[at]))))
}

fn ratio<M: Model>(case: &str, seeds: u64) -> f64 {
    let data = data::<M>(case);
    let density = data.bind(&Nuts::default().threads(1)).unwrap();
    // Centring needs the model. So does drawing the cells that were marginalised, which the rivals skip.
    let all = data.sample(&Nuts::default().warmup(0).draws(1)).unwrap().posterior().names().len();
    let sample = |nuts: &Nuts| match all == density.dimension() {
        true => data.sample(nuts).map(|fit| fit.posterior().clone()),
        false => nuts.sample(&density),
    };
    let [ours, diagonal, low_rank] =
        compare(&sample, &density, seeds, |run| run.least_ess / run.seconds);
    let ratio = ours / diagonal.max(low_rank);
    println!("| {case} | {ours:.0} | {diagonal:.0} | {low_rank:.0} | {ratio:.1} |");
    ratio
}

#[derive(Clone)]
struct StandardNormal;

impl LogDensity for StandardNormal {
    fn dimension(&self) -> usize {
        10
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.iter_mut().zip(position).for_each(|(slope, x)| *slope = -x);
        position.iter().map(|x| -x * x / 2.0).sum()
    }
}

fn own_cost() {
    const CALLS: u32 = 10_000_000;
    let (began, mut gradient) = (Instant::now(), [0.0; 10]);
    for _ in 0..CALLS {
        black_box(
            StandardNormal.log_density(black_box(&[0.5; 10][..]), black_box(&mut gradient[..])),
        );
    }
    let density = began.elapsed().as_secs_f64() / f64::from(CALLS);
    let own = |run: &Outcome| 1e9 * (run.seconds / run.gradients as f64 - density);
    let [ours, diagonal, low_rank] =
        compare(&|nuts| nuts.sample(&StandardNormal), &StandardNormal, 51, own);
    println!(
        "On a 10-dimensional normal, ns a step without the density: Lacuna {ours:.0}, diagonal \
         {diagonal:.0}, low-rank {low_rank:.0}\n"
    );
}

fn main() {
    own_cost();
    let (choice, mut ratios) = (Choice::from_arguments(5), Vec::new());
    println!("| Case | Lacuna | Diagonal | Low-rank | Ratio |\n| --- |{}", " ---: |".repeat(4));
    macro_rules! compare_each {
        ($($case:ident: $model:ty),*) => {$(
            if choice.has(stringify!($case)) {
                ratios.push(ratio::<$model>(stringify!($case), choice.seeds));
            }
        )*};
    }
    with_every_case!(compare_each);
    let mean_log = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    println!("\nGeometric mean {:.1}", mean_log.exp());
}
