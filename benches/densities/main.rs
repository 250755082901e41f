//! Generated densities beside hand-written ones, alone and inside the same sampler.
//!
//! `cargo bench --bench densities -- logistic 5000` runs the rows that have all the words given.

mod by_hand;
#[path = "../../tests/suite/cases.rs"]
mod cases;
mod families;
mod logistic;
mod milk;
mod poisson;
#[path = "../support/mod.rs"]
mod support;

use lacuna::ModelDensity;
use lacuna::prelude::*;
use std::hint::black_box;
use std::time::Instant;

use by_hand::{ByHand, Row};
use families::{groups, outcomes, series, vectors};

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
    compare("logistic", logistic::simulate, logistic::by_hand)?;

    println!("\n| family | rows | vectors | by hand | generated | ratio |");
    println!("| --- | ---: | --- | ---: | ---: | ---: |");
    let sizes = [200, 5_000];
    family("design_matrix", sizes, vectors::design_matrix)?;
    family("multilevel", sizes, groups::multilevel)?;
    family("correlated_effects", sizes, groups::correlated_effects)?;
    family("negative_binomial", sizes, groups::negative_binomial)?;
    family("student_t", sizes, outcomes::student_t)?;
    family("zero_inflated", sizes, outcomes::zero_inflated)?;
    family("censored", sizes, outcomes::censored)?;
    family("ordinal", sizes, outcomes::ordinal)?;
    family("softmax", sizes, outcomes::softmax)?;
    family("mixture", sizes, outcomes::mixture)?;
    family("lags", sizes, series::lags)?;
    family("recursion", sizes, series::recursion)?;
    family("gaussian_process", [10, 100], vectors::gaussian_process)
}

/// The instruction sets that the command line asks for this model and size on.
fn wanted_sets(name: &str, rows: usize) -> impl Iterator<Item = InstructionSet> {
    InstructionSet::available().into_iter().filter(move |set| {
        (set.lanes() > 2 || set.lanes() == InstructionSet::widest().lanes())
            && support::is_wanted(&[name, &rows.to_string(), &set.to_string()])
    })
}

/// The cells of a table for each pair of times, by hand and generated, that `round` gives.
fn race<const N: usize>(mut round: impl FnMut() -> [f64; N]) -> String {
    let mut best = [f64::INFINITY; N];
    for times in (0..ROUNDS).map(|_| round()) {
        best = std::array::from_fn(|at| best[at].min(times[at] * 1e6));
    }
    let cells = |&[slow, fast]: &[f64; 2]| {
        format!(" {} | {} | {:.1} |", support::figure(slow), support::figure(fast), slow / fast)
    };
    best.as_chunks().0.iter().map(cells).collect()
}

/// The hand-written densities take every row and every unknown, on one thread.
fn as_written(set: InstructionSet) -> Nuts {
    Rewrite::ALL.into_iter().fold(Nuts::default().threads(1).instruction_set(set), Nuts::without)
}

fn family<M: Model, H: LogDensity>(
    name: &str,
    sizes: [usize; 2],
    make: fn(usize) -> (M, H),
) -> lacuna::Result<()> {
    for rows in sizes {
        for set in wanted_sets(name, rows) {
            let (data, mut by_hand) = make(rows);
            let mut generated = data.bind(&as_written(set))?;
            assert_same_density(&mut by_hand, &mut generated);
            println!(
                "| {name} | {rows} | {set} |{}",
                race(|| [alone(&mut by_hand), alone(&mut generated)])
            );
        }
    }
    Ok(())
}

fn compare<M: Model, R: Row>(
    name: &str,
    simulate: fn(usize) -> M,
    by_hand: fn(&M) -> ByHand<R>,
) -> lacuna::Result<()> {
    for rows in SIZES {
        for set in wanted_sets(name, rows) {
            let data = simulate(rows);
            let (mut by_hand, mut generated) = (by_hand(&data), data.bind(&as_written(set))?);
            assert_same_density(&mut by_hand, &mut generated);

            // The same metric for both, since its cost is part of each step.
            by_hand.locals = generated.locals();
            let nuts = settings(rows).instruction_set(set);
            let cells = race(|| {
                [
                    alone(&mut by_hand),
                    alone(&mut generated),
                    sampling(&nuts, &by_hand),
                    sampling(&nuts, &generated),
                ]
            });
            println!("| {name} | {rows} | {set} |{cells}");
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

/// A race is fair only between the same function, up to a constant, and the same gradient.
fn assert_same_density(by_hand: &mut impl LogDensity, generated: &mut ModelDensity) {
    fn by_name(density: &mut impl LogDensity) -> Vec<(String, f64)> {
        let mut gradient = vec![0.0; density.dimension()];
        let at_zero = density.log_density(&gradient.clone(), &mut gradient);
        let value = density.log_density(&position(density), &mut gradient) - at_zero;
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
