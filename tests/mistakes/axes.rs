use lacuna::prelude::*;

model! {
    struct DoNotMeet { y: Vec<f64>, county: Vec<String>, uranium: Vec<f64> }
    y ~ Normal(a, 1);
    a[county] ~ Normal(uranium, 1);
}

model! {
    struct Lengths { y: Vec<f64>, x: Vec<f64>, z: Vec<f64> }
    y ~ Normal(dot([x, z], [a, b, a]), 1);
    [a, b] ~ MvNormal([0, 0, 0], sd = 1, corr = 0.5);
}

model! {
    struct Unknown { y: Vec<f64> }
    y ~ Normal(0, 1);
    b[..] ~ Normal(0, 1);
    rho ~ Lkj(2);
}

model! {
    struct Changing { g: Vec<String>, h: Vec<String> }
    a[g][0] ~ Normal(0, 1);
    a[h][1] ~ Normal(0, 1);
}

model! {
    struct Uncovered { y: Vec<f64> }
    y ~ Normal(s[row] + b[0], 1);
    for t in 1.. { let s[t] = y[t - 1]; }
    b[0] ~ Normal(0, 1);
    for k in 2..4 { b[k] ~ Normal(0, 1); }
}

model! {
    struct Loops { y: Vec<f64>, n: u32 = 3 }
    for k in 0..3 { a ~ Normal(k, 1); }
    for k in 0..n { b[k] ~ Normal(0, 1); }
    for t in 0.. { y[t + 1] ~ Normal(y[t], 1); }
    let total = sum(0..3, b[k]);
}

model! {
    struct SecondForOneCell { y: Vec<f64> }
    for t in 0..=5 { y[t] ~ Normal(0, 5); }
    for t in 5.. { y[t] ~ Normal(y[t - 1], 1); }
}

model! {
    struct LostPiece { y: Vec<f64> }
    y ~ Normal(b[3], s[row]);
    let s[0] = 0.5^2;
    for t in 1.. { let s[t] = s[t - 1]; }
    for k in 0..2 { b[k] ~ Normal(0, 1); }
    for k in 1..4 { b[k] ~ Normal(0, 2); }
}

fn main() {}
