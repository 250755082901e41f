use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64> }
    y ~ Normal(mu, s)
    s ~ Exponential(1);
    let mu = 2 * a
    a ~ Normal(0, 1);
    b ~ Normal(0, 1)
}

fn main() {}
