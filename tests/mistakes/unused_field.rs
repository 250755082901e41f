use lacuna::prelude::*;

model! {
    struct M { kcal: Vec<f64>, mass: Vec<f64>, spare: Vec<f64> }
    kacl ~ Normal(b * mass, 1);
    b ~ Normal(0, 1);
}

fn main() {}
