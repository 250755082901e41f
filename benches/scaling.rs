//! How time and memory grow with the rows, and what a second thread gains on one chain.
//!
//! `cargo bench --bench scaling -- [linear] [logistic] [threads]`. Memory is shown only on Linux.

#[path = "support/memory.rs"]
mod memory;
#[expect(dead_code, reason = "milk is not wanted")]
mod support;

use lacuna::prelude::*;
use rand::RngExt;
use std::process::Command;
use std::time::Instant;

use memory::peak_megabytes;
use support::{figure, is_wanted, normals, rng, seconds_each};

const GAPS: usize = 2000;
/// Has the part to run and its number of rows, in a process that measures one of them.
const JOB: &str = "LACUNA_SCALING_JOB";

model! {
    struct Linear { y: Vec<f64>, x1: Vec<Option<f64>>, x2: Vec<f64>, x3: Vec<f64>, x4: Vec<f64> }

    y ~ Normal(a + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4, sigma);
    x1 ~ Normal(a1 + g2 * x2 + g3 * x3 + g4 * x4, s1);
    (a, b1, b2, b3, b4, a1, g2, g3, g4) ~ Normal(0, 1);
    (sigma, s1) ~ Exponential(1);
}

model! {
    struct Logistic { y: Vec<bool>, x1: Vec<f64>, x2: Vec<f64>, x3: Vec<f64>, x4: Vec<f64> }

    y ~ Bernoulli(inv_logit(a + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4));
    (a, b1, b2, b3, b4) ~ Normal(0, 1);
}

fn linear(rows: usize) -> Linear {
    let rng = &mut rng();
    let [mut y, mut x1, x2, x3, x4] = [(); 5].map(|()| normals(rows, rng));
    for row in 0..rows {
        x1[row] += 0.5 * x2[row];
        y[row] += 0.5 * x1[row] - 0.3 * x2[row] + 0.2 * x3[row];
    }
    let x1 = x1.into_iter().enumerate().map(|(row, x)| (row % (rows / GAPS) != 0).then_some(x));
    Linear { y, x1: x1.collect(), x2, x3, x4 }
}

fn logistic(rows: usize) -> Logistic {
    let rng = &mut rng();
    let [x1, x2, x3, x4] = [(); 4].map(|()| normals(rows, rng));
    let y =
        (0..rows).map(|row| rng.random_bool(1.0 / (1.0 + (0.3 * x2[row] - 0.5 * x1[row]).exp())));
    Logistic { y: y.collect(), x1, x2, x3, x4 }
}

fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let began = Instant::now();
    let result = work();
    (began.elapsed().as_secs_f64(), result)
}

fn measure(part: &str, rows: usize) -> lacuna::Result<String> {
    let nuts = Nuts::default().seed(1).threads(1);
    if part == "linear" {
        let data = linear(rows);
        let (took, fit) = seconds(|| data.sample(&nuts));
        return Ok(format!(
            "sample {} s, ESS of b1 {:.0}",
            figure(took),
            fit?.draws(Linear::b1).ess_tail()
        ));
    }
    let data = logistic(rows);
    if part == "logistic" {
        let (took, density) = seconds(|| data.bind(&nuts));
        let mut density = density?;
        let gradient = seconds_each(|| density.log_density(&[0.1; 5], &mut [0.0; 5]));
        return Ok(format!(
            "bind {} s, gradient {} ns a row",
            figure(took),
            figure(1e9 * gradient / rows as f64)
        ));
    }
    let on = |threads| seconds(|| data.sample(&nuts.clone().chains(1).draws(200).threads(threads)));
    let [(one, first), (two, second)] = [1, 2].map(on);
    assert_eq!(first?.draws(Logistic::b1).values(), second?.draws(Logistic::b1).values());
    Ok(format!("one thread {} s, two {} s, gain {}", figure(one), figure(two), figure(one / two)))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if let Ok(job) = std::env::var(JOB) {
        let (part, rows) = job.split_once(' ').ok_or("a part and its rows")?;
        let figures = measure(part, rows.parse()?)?;
        println!(
            "{part}, {rows} rows: {figures}, peak {} MB",
            peak_megabytes().map_or("?".into(), figure)
        );
        return Ok(());
    }
    let sizes = [100_000, 1_000_000, 10_000_000];
    for (part, sizes) in [("linear", &sizes[..2]), ("logistic", &sizes), ("threads", &sizes[1..2])]
    {
        for rows in sizes.iter().filter(|_| is_wanted(&[part])) {
            Command::new(std::env::current_exe()?).env(JOB, format!("{part} {rows}")).status()?;
        }
    }
    Ok(())
}
