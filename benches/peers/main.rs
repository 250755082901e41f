//! Lacuna's side of `table.py`: fits one model on default settings, and prints the seconds it took.
//!
//! Takes a model's name, its data, a file for its draws, a seed, and optionally a vector width.

#[path = "../../tests/suite/cases.rs"]
mod cases;
mod further;
#[path = "../../examples/milk.rs"]
#[expect(dead_code, reason = "only the example's model is wanted")]
mod milk;
#[path = "../../tests/suite/shared.rs"]
#[expect(dead_code, reason = "only the list of cases is wanted")]
mod shared;

use lacuna::prelude::*;
use std::error::Error;
use std::time::Instant;

use cases::*;
use further::*;
use milk::Milk;

fn time<M: Model>(data: &str, draws: &str, nuts: &Nuts) -> Result<(), Box<dyn Error>> {
    let (data, began) = (M::from_csv(data)?, Instant::now());
    let fit = data.sample(nuts)?;
    println!("{}", began.elapsed().as_secs_f64());
    Ok(fit.write_csv(draws)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [name, data, draws, seed, lanes @ ..] = &arguments[..] else {
        println!("This is run by benches/peers/run.");
        return Ok(());
    };
    let is_wanted =
        |set: &InstructionSet| lanes.iter().all(|lanes| *lanes == set.lanes().to_string());
    let set = InstructionSet::available().into_iter().find(is_wanted).ok_or("no such vectors")?;
    let nuts = Nuts::default().seed(seed.parse()?).instruction_set(set);
    macro_rules! time_if_named {
        ($($case:ident: $model:ty),*) => {$(
            if name == stringify!($case) {
                return time::<$model>(data, draws, &nuts);
            }
        )*};
    }
    shared::with_every_case!(time_if_named);
    time_if_named! {
        bounded_gaps: BoundedGaps,
        category_gaps: CategoryGaps,
        robust_groups: RobustGroups,
        truncated_assay: TruncatedAssay,
        gappy_series: GappySeries
    }
    Err("no such model".into())
}
