//! Do primates with larger brains make richer milk? Neocortex size is unknown for 12 of 29 species.
//!
//! Data: Hinde and Milligan (2011), Evolutionary Anthropology 20:9-23, as shown in McElreath's
//! Statistical Rethinking. `kcal` is per gram of milk, `mass` is in kilograms, and `neocortex` is
//! a proportion of brain mass. Give a path to fit another file with these columns.

use lacuna::prelude::*;

model! {
    /// Milk energy, with neocortex size imputed from body mass.
    pub struct Milk {
        kcal: Vec<f64>,
        mass: Vec<f64>,
        neocortex: Vec<Option<f64>>,
    }

    kcal ~ Normal(mu, sigma);
    let mu = a + b_n * neocortex + b_m * ln(mass);
    neocortex ~ Normal(a_n + g_m * ln(mass), sigma_n);

    a ~ Normal(0, 100);
    (b_n, b_m, g_m) ~ Normal(0, 1);
    a_n ~ Normal(0.5, 1);
    (sigma, sigma_n) ~ HalfCauchy(1);
}

fn main() -> lacuna::Result<()> {
    let published = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/milk.csv");
    let milk = Milk::from_csv(std::env::args_os().nth(1).unwrap_or(published.into()))?;
    let fit = milk.sample(&Nuts::default().seed(1))?;
    println!("{}", fit.summary());
    println!("slope {:.2}", fit.draws(Milk::b_n).mean());
    Ok(())
}
