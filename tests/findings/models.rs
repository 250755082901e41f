//! The models that several files use.

use lacuna::prelude::*;

model! {
    pub struct Mean { y: Vec<Option<f64>>, centre: f64 = 0.0, spread: f64 = 2.0 }
    y ~ Normal(mu, 1);
    mu ~ Normal(centre, spread);
}

model! {
    pub struct Shifted { y: Vec<f64>, x: Vec<Option<f64>> }
    y ~ Normal(mu + x, 1);
    x ~ Normal(0, 1);
    mu ~ Normal(0, 2);
}

model! {
    pub struct Pairs { x: Vec<Option<f64>>, y: Vec<Option<f64>> }
    [x, y] ~ MvNormal([0, 1], sd = [1, 2], corr = rho);
    rho ~ Lkj(2);
}

model! {
    pub struct Logistic { y: Vec<bool>, u: Vec<Option<f64>>, v: Vec<Option<f64>> }
    y ~ Bernoulli(inv_logit(dot([u, v], b)));
    u ~ Normal(0, 1);
    v ~ Normal(g * u, 1);
    b[..] ~ Normal(1.5, 0.5);
    g ~ Normal(0.5, 0.2);
}

model! {
    /// Each outcome has a predictor that is awkward in its own way, and a proxy for it.
    pub struct Awkward {
        count: Vec<u32>, rate: Vec<Option<f64>>, other_count: Vec<Option<u32>>,
        square: Vec<f64>, root: Vec<Option<f64>>, other_square: Vec<Option<f64>>,
        notes: Vec<u32>, cat: Vec<Option<bool>>, loudness: Vec<Option<f64>>, mewing: Vec<Option<f64>>,
    }
    count ~ Poisson(b * rate);
    other_count ~ Poisson(rate);
    rate ~ Gamma(2, 3);
    square ~ Normal(b * root * root, 0.5);
    other_square ~ Normal(root * root, 0.5);
    root ~ StudentT(3, 0.5, 1);
    notes ~ Poisson(b * exp(1 - cat + loudness / 4));
    mewing ~ Normal(2 * cat + loudness, 1);
    cat ~ Bernoulli(0.3);
    loudness ~ Normal(0, 1);
    b ~ LogNormal(0, 0.1);
}

model! {
    pub struct Counties { y: Vec<f64>, x: Vec<f64>, county: Vec<String>, #[per(county)] u: Vec<Option<f64>> }
    y ~ Normal(mu, 0.5);
    let mu = a[county] + b * standardize(x);
    a[county] ~ Normal(g * u, tau);
    u ~ Normal(1, 2);
    (b, g) ~ Normal(0, 1);
    tau ~ HalfNormal(1);
}

pub fn counties() -> Counties {
    Counties {
        y: vec![1.0, 2.0, 0.0, 0.5, 3.0, 4.0],
        x: vec![1.0, 3.0, 2.0, 4.0, 0.0, 2.0],
        county: super::texts(["B", "B", "D", "D", "F", "F"]),
        u: vec![Some(1.0), None, None, None, Some(3.0), None],
    }
}

model! {
    pub struct Series { y: Vec<f64> }
    for t in 1.. { y[t] ~ Normal(b * y[t - 1], s[t]); }
    let s[0] = 1;
    for t in 1.. { let s[t] = sqrt(0.5 + 0.25 * powi(y[t - 1], 2) + 0.25 * powi(s[t - 1], 2)); }
    b ~ Normal(0.5, 0.2);
}

model! {
    pub struct Curve { x: Vec<f64>, y: Vec<f64> }
    y[..] ~ MvNormal(mu, cov = exp_quad(x, 1, 1, 0.04));
    mu ~ Normal(0, 1);
}

model! {
    pub struct Choices {
        pick: Vec<String>, #[columns("x0", "x1")] x: Matrix, score: Vec<f64>, days: Vec<f64>, waiting: Vec<bool>,
    }
    pick ~ Categorical(share);
    share[pick] ~ Dirichlet(2);
    score ~ Normal(dot(x, beta), 1);
    beta[..] ~ Normal(0, 1);
    days ~ Exponential(rate).right_censored(waiting);
    rate ~ Gamma(3, 1);
}

pub fn choices() -> Choices {
    Choices {
        pick: super::texts(["a", "b", "b", "c", "b", "a"]),
        x: Matrix::from_rows([[1.0, 0.0], [1.0, 0.0], [0.0, 2.0]]).unwrap(),
        score: vec![1.0, 2.0, 3.0],
        days: vec![1.0, 2.0, 4.0],
        waiting: vec![false, false, true],
    }
}
