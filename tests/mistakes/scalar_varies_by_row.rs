use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<f64> }
    y ~ Normal(a, 1);
    a ~ Normal(2 * x, 1);
}

fn main() {}
