use lacuna::prelude::*;

model! {
    struct Rust { y: Vec<f64>, x: Vec<f64> }
    y ~ Normal(e + f + g + self::LIMIT, 1);
    let e = x.ln();
    let f = 2x;
    let g = a x;
    a ~ 3;
}

model! {
    struct Ulam { y: Vec<f64>, x: Vec<f64>, g: Vec<u32> }
    y ~ dnorm(mu + d, 1);
    mu <- a * x;
    logit(p) <- a;
    let log(rate) = a;
    let d = x^2;
    let e = log(x);
    a ~ dexp(1);
    z ~ x + (1 | g);
}

model! {
    struct Stan { hit: Vec<bool>, y: Vec<f64>, x: Vec<f64> }
    real<lower=0> sigma;
    a ~ normal(0, 1);
    s ~ Normal(0, 1) T[0,];
    for (n in 1:N) { y[n] ~ Normal(a, s); }
    for k in 1:5 { b[k] ~ Normal(0, 1); }
    x[i] ~ Normal(0, 1);
    hit ~ bernoulli_logit(a);
    target += a;
}

model! {
    struct PyMc { y: Vec<f64>, x: Vec<f64> }
    a = pm.Normal("a", mu=0, sigma=1);
    b ~ pm.Normal(0, 1);
    c ~ Normal(mu=0, sigma=1);
    s ~ HalfNormal(sigma=1);
    y ~ Normal(pm.math.exp(a), s);
    let d = x**2;
    let e = Normal(0, 1);
}

fn main() {
    let fit = Ulam::default().sample(&Nuts::default()).unwrap();
    let _ = fit.draws(Ulam::a).mean() + fit.draws(Ulam::mu).at(0).mean();
}
