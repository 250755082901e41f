use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<f64> }
    y ~ Normal(mu, 1);
    y ~ Normal(0, 2);
    let x = 3;
    let mu = a * x;
    mu ~ Normal(0, 1);
    a ~ Normal(0, 1);
}

fn main() {}
