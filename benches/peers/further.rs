//! Models unlike the reference cases. Each has a folder here with the same model in Stan.

use lacuna::prelude::*;

model! {
    pub struct BoundedGaps { crop: Vec<f64>, cover: Vec<Option<f64>>, rain: Vec<f64> }

    crop ~ Gamma(shape, shape / exp(a + b * cover + c * rain));
    cover ~ Beta(phi * share, phi * (1 - share));
    let logit(share) = g0 + g1 * rain;
    (a, b, c, g0, g1) ~ Normal(0, 1);
    (shape, phi) ~ Gamma(2, 0.2);
}

model! {
    pub struct CategoryGaps { ill: Vec<bool>, diet: Vec<Option<u32>>, age: Vec<f64> }

    ill ~ Bernoulli(inv_logit(a[diet] + b * age));
    diet ~ Categorical(share);
    share[diet] ~ Dirichlet(2);
    (a[diet], b) ~ Normal(0, 1.5);
}

model! {
    pub struct RobustGroups { y: Vec<f64>, x: Vec<f64>, lab: Vec<u32> }

    y ~ StudentT(df, a[lab] + b * x, sigma);
    a[lab] ~ Normal(m, tau);
    (m, b) ~ Normal(0, 2);
    (sigma, tau) ~ Exponential(1);
    df ~ Gamma(2, 0.1);
}

model! {
    pub struct TruncatedAssay { level: Vec<f64>, dose: Vec<Option<f64>> }

    level ~ Normal(a + b * dose, sigma).truncated(0..);
    dose ~ Normal(m, s);
    (a, b, m) ~ Normal(0, 2);
    (sigma, s) ~ Exponential(1);
}

model! {
    pub struct GappySeries { y: Vec<Option<f64>> }

    for t in 2.. { y[t] ~ StudentT(5, c + p1 * y[t - 1] + p2 * y[t - 2], sigma); }
    (c, p1, p2) ~ Normal(0, 1);
    sigma ~ Exponential(1);
}
