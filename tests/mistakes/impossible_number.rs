use lacuna::prelude::*;

model! {
    struct M { y: Vec<bool> }
    y ~ Bernoulli(1.5);
    a ~ Normal(ln(0), -1);
    b ~ Normal(1 / 0, 1);
}

fn main() {}
