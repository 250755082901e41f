//! Lacuna's side of `compare.py`: gives the examples' data as JSON, and times the trial.
#![allow(
    dead_code,
    clippy::duplicate_mod,
    reason = "only the examples' models and data are wanted"
)]

#[path = "../../examples/detection_limit.rs"]
mod detection_limit;
#[path = "../../examples/occupancy.rs"]
mod occupancy;
#[path = "../../examples/trial.rs"]
mod trial;

use lacuna::prelude::*;
use serde_json::{Value, json};
use std::error::Error;
use std::time::Instant;

use trial::Trial;

fn data(name: &str, size: u32) -> Option<Value> {
    macro_rules! columns {
        ($data:expr, $($field:ident),*) => {{
            let data = $data;
            json!({ $(stringify!($field): data.$field),* })
        }};
    }
    Some(match name {
        "trial" => {
            columns!(trial::simulate(size).0, patient, visit, drug, baseline, last_visit, change)
        }
        "detection_limit" => {
            columns!(detection_limit::simulate(size as usize), score, lead, below, age, limit)
        }
        "occupancy" => columns!(occupancy::simulate(size).0, site, forest, seen, date),
        _ => return None,
    })
}

/// The clock covers the effect's draws too, as Stan's does.
fn timed(patients: u32, seed: u64) -> lacuna::Result<Value> {
    let ((data, _), began) = (trial::simulate(patients), Instant::now());
    let fit = data.sample(&Nuts::default().seed(seed))?;
    let (effect, seconds) = (fit.draws(Trial::effect), began.elapsed().as_secs_f64());
    let parameters = fit.posterior().names().iter().filter(|name| !name.starts_with("change"));
    let mut draws = json!({ "effect[MAR]": effect.values() });
    for name in parameters {
        draws[name] = json!(fit.posterior().draws(name).as_ref().map(Draws::values));
    }
    Ok(json!({ "seconds": seconds, "draws": draws }))
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["data", name, size] => println!("{}", data(name, size.parse()?).ok_or("no such example")?),
        ["time", patients, seed] => println!("{}", timed(patients.parse()?, seed.parse()?)?),
        _ => println!("This is run by benches/trials/run."),
    }
    Ok(())
}
