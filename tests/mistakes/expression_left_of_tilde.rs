use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<f64> }
    ln(y) ~ Normal(0, 1);
    y - x ~ Normal(0, 1);
    a, b ~ Normal(0, 1);
    let c ~ Normal(0, 1);
}

fn main() {}
