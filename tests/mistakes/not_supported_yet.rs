use lacuna::prelude::*;

model! {
    struct Lump { y: Vec<f64>, spent: Vec<Option<f64>> }
    y ~ Normal(spent, 1);
    spent ~ Hurdle(0.5, LogNormal(0, 1));
}

fn main() {}
