use lacuna::prelude::*;

model! {
    struct M {
        y: Vec<f32>,
        n: f64,
        x: Vec<f64> = vec![],
        #[column = "c"]
        c: f64 = 1,
        #[column = "x"]
        z: Vec<f64>,
    }
    y ~ Normal(n * x + z, c);
}

model! {
    struct Punctuation { y: Vec<f64> x: Vec<f64>; z, w: Vec<f64>, type: Vec<String> }
    y ~ Normal(b * x + z + w, 1);
    b ~ Normal(0, 1);
}

model! {
    struct Groups { y: Vec<f64>, county: Vec<i32>, #[per(county)] u: Vec<f64>, #[levels(team)] home: Vec<usize> }
    y ~ Normal(a[county] + skill[home], 1);
    a[county] ~ Normal(u, 1);
    skill[team] ~ Normal(0, 1);
}

fn main() {
    let fit = Punctuation::from_csv("data.csv").unwrap().sample(&Nuts::default()).unwrap();
    let _ = fit.draws(Punctuation::b).mean() + fit.draws(Punctuation::x).at(0).mean();
}
