use lacuna::prelude::*;

model! {
    struct Misplaced {
        #[columns("a", "b")] y: Vec<f64>,
        #[true_if = "yes"] count: Vec<u32>,
        #[levels(team)] score: Vec<f64>,
        #[categories("low", "high")] flag: Vec<bool>,
        #[label] weight: Vec<f64>,
    }
    y ~ Normal(count + score + flag + weight, 1);
}

model! {
    struct Malformed {
        #[column("kcal.per.g")] y: Vec<f64>,
        #[per = "county"] u: Vec<f64>,
        #[categories(low, high)] dose: Vec<String>,
        #[categories()] arm: Vec<String>,
        #[categories("a", "a")] site: Vec<String>,
        #[column = "a"] #[column = "b"] x: Vec<f64>,
        #[colunm = "z"] z: Vec<f64>,
    }
    y ~ Normal(u + x + z + (dose > "low") + (arm == site), 1);
}

model! {
    struct Groups {
        y: Vec<f64>,
        county: Vec<String>,
        #[per(y)] u: Vec<f64>,
        #[per(conuty)] v: Vec<f64>,
        #[levels(team)] home: Vec<String>,
        #[levels(team)] away: Vec<u32>,
    }
    y ~ Normal(u + v + skill[home] - skill[away], 1);
    skill[team] ~ Normal(0, 1);
}

model! {
    struct TwoNames { y: Vec<f64>, #[label] genus: Vec<String>, #[label] species: Vec<String> }
    y ~ Normal(0, 1);
}

fn main() {}
