use lacuna::prelude::*;

model! {
    struct M { y: Vec<f64>, x: Vec<f64> }
    y ~ Normal(mu + c + d + e + f + g, 1);
    mu <- a * x;
    c = 2;
    let d = x^2;
    let e = x.ln();
    let f = 2x;
    let g = a x;
    a ~ 3;
}

fn main() {
    let fit = M::default().sample(&Nuts::default()).unwrap();
    let _ = fit.draws(M::a).mean() + fit.draws(M::mu).at(0).mean();
}
