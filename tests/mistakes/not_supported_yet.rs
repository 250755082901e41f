use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, #[label] g: Vec<String>, k: Vec<Option<bool>> }
    y ~ Normal(a[g], 1);
    b ~ Normal(0, 1).truncated(0..);
    is_missing(k) ~ Bernoulli(0.5);
}

fn main() {}
