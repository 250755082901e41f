//! The milk model on a cluster: each task of a job array runs one chain, and a last job merges them.
//! `submit`, beside this file, queues both. The run is far longer than the model needs, to stand for
//! one that takes all night.

#[path = "../milk.rs"]
#[expect(dead_code, reason = "only the example's model is wanted")]
mod milk;

use lacuna::prelude::*;
use milk::Milk;
use std::error::Error;
use std::path::Path;
use std::time::Duration;

const USAGE: &str = "usage: cluster DATA FOLDER CHAINS (chain INDEX | merge | whole)";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    let [data, folder, chains, ref step @ ..] = arguments[..] else { return Err(USAGE.into()) };
    let (folder, chains) = (Path::new(folder), chains.parse()?);
    let nuts = Nuts::default().seed(1).chains(chains).draws(1_000_000).thin(1000);
    let part = |chain: usize| folder.join(format!("chain-{chain}.fit"));
    match step {
        ["chain", chain] => {
            let chain = chain.parse()?;
            let nuts = nuts.only_chains([chain]).checkpoint(folder.join("checkpoint"));
            let nuts = nuts.checkpoint_every(Duration::from_secs(1));
            Milk::from_csv(data)?.sample(&nuts)?.save(part(chain))?;
        }
        ["merge"] => {
            let fit = Fit::<Milk>::merge((0..chains).map(part))?;
            fit.save(folder.join("merged.fit"))?;
            println!("{}", fit.summary());
        }
        // What one machine makes, to compare with.
        ["whole"] => Milk::from_csv(data)?.sample(&nuts)?.save(folder.join("whole.fit"))?,
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
