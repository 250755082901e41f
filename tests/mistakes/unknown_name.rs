//! A typo gets a suggestion, a second one shows in the same build, and code that uses the model is left in peace.

use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, height: Vec<f64> }
    y ~ Normal(mu, sgima);
    let mu = a + slope * hieght;
    a ~ Normal(0, 1);
    sigma ~ Exponential(1);
}

fn main() {
    let fit = M::from_csv("data.csv").unwrap().sample(&Nuts::default()).unwrap();
    let _ = fit.draws(M::a).mean() + fit.draws(M::mu).at(0).mean() + fit.draws(M::slope).sd();
}
