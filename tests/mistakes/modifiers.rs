use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, z: Vec<f64>, w: Vec<f64>, over: Vec<bool>, arm: Vec<String> }
    y ~ Normal(0, 1).reference("placebo");
    z ~ Normal(0, 1).censored(over);
    w ~ Mixture([(1, Normal(0, 1).right_censored(over)), (1, Flat)]);
    a ~ Normal(0, 1).right_censored(over);
    b ~ Normal(0, 1).truncated(0);
    c ~ Normal(0, 1).truncated(1..0);
    d ~ Normal(0, 1).reference("placebo");
    e ~ Normal(0, 1).ordered(2.5);
    f[arm] ~ Normal(0, 1).reference("placebo").ordered(3);
    g[arm] ~ Dirichlet(2).truncated(0..);
    k[arm] ~ Normal(0, 1).reference(arm);
    [h, i] ~ Normal(0, 1);
}

fn main() {}
