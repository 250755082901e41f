//! Times saving, loading, merging and checkpoints on the milk model, beside a plain write of as many
//! bytes.

mod support;

use lacuna::prelude::*;
use std::error::Error;
use std::io::Write;
use support::milk::{Milk, simulate};
use support::{figure, seconds_each};

const SIZES: [usize; 3] = [30, 3_000, 30_000];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let [file, plain, checkpoint, first, second] =
        ["fit", "plain", "checkpoint", "first", "second"].map(|name| folder.path().join(name));
    let nuts = Nuts::default().seed(1);
    println!("Milliseconds for each call, on default settings and all cores.\n");
    println!("| rows | MB | plain write | save | load | merge | sample | with a checkpoint |");
    println!("| ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for rows in SIZES.into_iter().filter(|rows| support::is_wanted(&[&rows.to_string()])) {
        let milk = simulate(rows);
        let fit = milk.sample(&nuts)?;
        milk.sample(&nuts.clone().only_chains(0..2))?.save(&first)?;
        milk.sample(&nuts.clone().only_chains(2..4))?.save(&second)?;
        fit.save(&file)?;
        let bytes = std::fs::read(&file)?;
        let seconds = [
            seconds_each(|| {
                let mut file = std::fs::File::create(&plain).unwrap();
                file.write_all(&bytes).and_then(|()| file.sync_all()).unwrap();
            }),
            seconds_each(|| fit.save(&file).unwrap()),
            seconds_each(|| Fit::<Milk>::load(&file).unwrap()),
            seconds_each(|| Fit::<Milk>::merge([&first, &second]).unwrap()),
            seconds_each(|| milk.sample(&nuts).unwrap()),
            seconds_each(|| {
                milk.sample(&nuts.clone().checkpoint(&checkpoint)).unwrap();
                std::fs::remove_dir_all(&checkpoint).unwrap();
            }),
        ];
        let times = seconds.map(|seconds| figure(seconds * 1e3)).join(" | ");
        println!("| {rows} | {} | {times} |", figure(bytes.len() as f64 / 1e6));
    }
    Ok(())
}
