use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<Option<f64>> }
    y ~ Normal(b * x, 1);
    b ~ Normal(0, 1);
}

fn main() {}
