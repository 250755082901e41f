use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<Option<f64>> }
    y ~ Normal(mu, 1);
    let mu = 2 * x;
    x ~ Normal(y, s);
    s ~ Exponential(s);
}

model! {
    struct Simultaneous { x: Vec<f64>, y: Vec<f64> }
    [x, y] ~ MvNormal([y, 2 * x], sd = 1, corr = 0.5);
}

fn main() {}
