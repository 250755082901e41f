use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<f64> }
    y ~ dnorm(log(x) * b + tanh(p), s);
    b ~ normal(0, 1);
    s ~ Wishart(1);
    let logti(p) = b;
}

fn main() {}
