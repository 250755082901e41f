//! Generated densities beside hand-written ones, alone and inside the same sampler.
//!
//! `cargo bench --bench densities -- logistic 5000` runs the rows that have all the words given.

mod by_hand;
mod logistic;
mod milk;
mod poisson;
#[path = "../support/mod.rs"]
mod support;

use lacuna::ModelDensity;
use lacuna::prelude::*;
use std::hint::black_box;
use std::time::Instant;

const SIZES: [usize; 3] = [30, 5_000, 1_000_000];
const ROUNDS: usize = 5;

fn main() -> lacuna::Result<()> {
    println!(
        "Microseconds for each gradient on one core; the least of {ROUNDS} alternating rounds.\n"
    );
    println!(
        "| model | rows | vectors | alone: by hand | generated | ratio | sampling: by hand | generated | ratio |"
    );
    println!("| --- | ---: | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    compare("milk", support::milk::simulate, milk::by_hand)?;
    compare("poisson", poisson::simulate, poisson::by_hand)?;
    compare("logistic", logistic::simulate, logistic::by_hand)
}

fn compare<M: Model, H: LogDensity>(
    name: &str,
    simulate: fn(usize) -> M,
    by_hand: fn(&M) -> H,
) -> lacuna::Result<()> {
    for rows in SIZES {
        for set in InstructionSet::available()
            .into_iter()
            .filter(|set| set.lanes() > 2 || set.lanes() == InstructionSet::widest().lanes())
        {
            if !support::is_wanted(&[name, &rows.to_string(), &set.to_string()]) {
                continue;
            }
            let data = simulate(rows);
            let (mut by_hand, mut generated) = (by_hand(&data), data.bind(set)?);
            assert_same_density(&mut by_hand, &mut generated);

            let nuts = settings(rows).instruction_set(set);
            let mut best = [f64::INFINITY; 4];
            for _ in 0..ROUNDS {
                let times = [
                    alone(&mut by_hand),
                    alone(&mut generated),
                    sampling(&nuts, &by_hand),
                    sampling(&nuts, &generated),
                ];
                best = std::array::from_fn(|at| best[at].min(times[at] * 1e6));
            }
            let pair = |slow: f64, fast: f64| {
                format!(
                    "{} | {} | {:.1}",
                    support::figure(slow),
                    support::figure(fast),
                    slow / fast
                )
            };
            println!(
                "| {name} | {rows} | {set} | {} | {} |",
                pair(best[0], best[1]),
                pair(best[2], best[3])
            );
        }
    }
    Ok(())
}

/// One chain on the defaults. At a million rows that would take the hand-written densities an hour,
/// so the chain is cut to a few short trajectories.
fn settings(rows: usize) -> Nuts {
    let nuts = Nuts::default().seed(1).chains(1).threads(1);
    if rows < 100_000 { nuts } else { nuts.warmup(10).draws(5).max_depth(4) }
}

/// The same number for an unknown, wherever a density keeps it.
fn position(density: &impl LogDensity) -> Vec<f64> {
    let hash = |name: String| {
        name.bytes().fold(7u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
    };
    (0..density.dimension())
        .map(|at| f64::from(hash(density.name(at)) % 101) / 101.0 - 0.5)
        .collect()
}

/// A race is fair only between the same function and gradient.
fn assert_same_density(by_hand: &mut impl LogDensity, generated: &mut ModelDensity) {
    fn by_name(density: &mut impl LogDensity) -> Vec<(String, f64)> {
        let mut gradient = vec![0.0; density.dimension()];
        let value = density.log_density(&position(density), &mut gradient);
        let mut named: Vec<_> =
            (0..gradient.len()).map(|at| density.name(at)).zip(gradient).collect();
        named.push(("log density".into(), value));
        named.sort_by(|a, b| a.0.cmp(&b.0));
        named
    }
    assert_eq!(by_hand.dimension(), generated.dimension());
    for (want, got) in by_name(by_hand).into_iter().zip(by_name(generated)) {
        assert!(
            want.0 == got.0 && (want.1 - got.1).abs() <= 1e-8 * (1.0 + want.1.abs()),
            "{got:?} is not {want:?}"
        );
    }
}

fn alone(density: &mut impl LogDensity) -> f64 {
    let (position, mut gradient) = (position(density), vec![0.0; density.dimension()]);
    support::seconds_each(|| density.log_density(black_box(&position), black_box(&mut gradient)))
}

/// The whole call, warm-up and the check on convergence included, for each gradient that it took.
fn sampling(nuts: &Nuts, density: &impl LogDensity) -> f64 {
    let start = Instant::now();
    let posterior = nuts.sample(density).expect("the benchmark's models can be sampled");
    start.elapsed().as_secs_f64() / posterior.diagnostics().gradients() as f64
}
