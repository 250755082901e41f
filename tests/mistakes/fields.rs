use lacuna::prelude::*;

model! {
    struct M {
        y: Vec<f32>,
        n: f64,
        x: Vec<f64> = vec![],
        #[column = "c"]
        c: f64 = 1,
        #[column = "x"]
        z: Vec<f64>,
    }
    y ~ Normal(n * x + z, c);
}

fn main() {}
