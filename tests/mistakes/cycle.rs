use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<Option<f64>> }
    y ~ Normal(mu, 1);
    let mu = 2 * x;
    x ~ Normal(y, s);
    s ~ Exponential(s);
}

fn main() {}
