use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, flag: Vec<bool>, count: Vec<u32> }
    y ~ Poisson(1);
    flag ~ Normal(0, 1);
    count ~ Exponential(1);
}

fn main() {}
