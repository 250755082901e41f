use lacuna::prelude::*;

model! {
    struct Unbounded { k: Vec<u32>, n: Vec<Option<u32>> }
    k ~ Binomial(n, 0.5);
    n ~ Poisson(3);
}

model! {
    struct HiddenChain { y: Vec<f64>, wet: Vec<Option<bool>> }
    y ~ Normal(wet, 1);
    wet[0] ~ Bernoulli(0.5);
    for t in 1.. { wet[t] ~ Bernoulli(if wet[t - 1] { 0.8 } else { 0.2 }); }
}

model! {
    struct Crossed { seen: Vec<bool>, site: Vec<String>, observer: Vec<String> }
    seen ~ Bernoulli(0.5 * occupied[site] * awake[observer]);
    (occupied[site], awake[observer]) ~ Bernoulli(0.5);
}

model! {
    struct Recursion { y: Vec<f64>, shock: Vec<Option<bool>> }
    y ~ Normal(level[row], 1);
    let level[0] = 0;
    for t in 1.. { let level[t] = 0.5 * level[t - 1] + shock; }
    shock ~ Bernoulli(0.1);
}

model! {
    struct NoDistribution { y: Vec<f64>, diet: Vec<Option<String>> }
    y ~ Normal(a[diet], 1);
    a[diet] ~ Normal(0, 1);
}

model! {
    struct MissingGroups { g: Vec<Option<u32>>, #[per(g)] u: Vec<f64> }
    g ~ Binomial(2, 0.5);
    u ~ Normal(0, 1);
}

model! {
    struct Indicators { y: Vec<f64>, dose: Vec<Option<f64>> }
    y ~ Normal(is_missing(y) + is_missing(dosr), 1);
    is_missing(2 * dose) ~ Bernoulli(0.5);
    dose ~ Normal(0, 1);
}

model! {
    struct SelectionAndPattern { x: Vec<Option<f64>> }
    x ~ Normal(is_missing(x), 1);
    is_missing(x) ~ Bernoulli(inv_logit(x));
}

fn main() {}
