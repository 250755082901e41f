use lacuna::prelude::*;

model! {
    struct Fields { #[grid(patient, visit)] y: Vec<f64>, patient: Vec<String>, visit: Vec<u32>, k: Vec<Option<bool>> }
    y ~ Normal(k, 1);
}

model! {
    struct Statements { x: Vec<Option<f64>>, seen: Vec<bool> }
    is_missing(x) ~ Bernoulli(0.5);
    if !is_missing(x) { seen ~ Bernoulli(0.5); } else { seen ~ Bernoulli(0.1); }
}

model! {
    struct Functions { y: Vec<f64>, x: Vec<f64>, drug: Vec<bool> }
    y ~ Normal(lag(y, first = 0), 1);
    let gap = is_missing(x);
    let effect = mean(y, where = drug);
    let total = sum(y, where = drug);
}

model! {
    struct Distributions { y: Vec<f64>, w: Vec<f64>, time: Vec<f64>, days: Vec<f64>, waiting: Vec<bool> }
    y ~ Normal(days, 1).weighted(w);
    time ~ Custom(self::log_density, w);
    days ~ Exponential(1).right_censored(waiting);
}

model! {
    struct Discrete { y: Vec<f64> }
    y ~ Normal(state[row] + count + pick, 1);
    state[row] ~ Bernoulli(0.5);
    count ~ Poisson(3);
    pick ~ Categorical([0.5, 0.5]);
}

fn main() {}
