use lacuna::prelude::*;

model! {
    struct Fields { #[grid(patient, visit)] y: Vec<f64>, patient: Vec<String>, visit: Vec<u32> }
    y ~ Normal(0, 1);
}

model! {
    struct Statements { x: Vec<Option<f64>>, seen: Vec<bool> }
    if !is_missing(x) { seen ~ Bernoulli(0.5); } else { seen ~ Bernoulli(0.1); }
}

model! {
    struct Functions { y: Vec<f64>, drug: Vec<bool> }
    y ~ Normal(lag(y, first = 0), 1);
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
    struct Lump { y: Vec<f64>, spent: Vec<Option<f64>> }
    y ~ Normal(spent, 1);
    spent ~ Hurdle(0.5, LogNormal(0, 1));
}

fn main() {}
