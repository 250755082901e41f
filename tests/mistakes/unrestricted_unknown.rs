use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, k: Vec<bool>, x: Vec<Option<f64>> }
    y ~ Normal(ln(x), spread);
    k ~ Bernoulli(p);
    let spread = sigma;
    (sigma, p, x) ~ Normal(0, 1);
}

fn main() {}
