use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<f64> }
    y ~ Normal(ln(x, 10) + powi(x, 0.5) + standardize(a * x), s);
    (a, b) ~ Normal(0);
    s ~ HalfCauchy(0, 1);
    t ~ Exponential;
    u ~ Normal(0, mean = 1);
    v ~ Normal(mean = 0, mean = 1);
    w ~ Normal(0, 1 +);
}

fn main() {}
