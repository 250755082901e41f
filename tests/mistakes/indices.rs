use lacuna::prelude::*;

model! {
    struct Wrong { y: Vec<f64>, home: Vec<String>, away: Vec<String>, id: Vec<u32> }
    y ~ Normal(skill[home] - skill[away], 1);
    skill[home] ~ Normal(0, 1);
    u[id] ~ Normal(0, 1);
    for k in 0..3 { b[k] ~ Normal(0, 1); }
    s ~ Normal(0, 1);
    let before = u[id - 1];
    let by_position = y[id];
    let moving = b[s];
    let beyond = b[3];
    let of_a_number = s[id];
    let too_many = u[id][home];
    let together = u[id, home];
}

model! {
    struct Labels { y: Vec<f64>, arm: Vec<String>, #[categories("low", "high")] dose: Vec<String> }
    y ~ Normal(2 * arm, 1);
    let later = arm > "drug";
    let slip = dose == "hihg";
    let quoted = y == "high";
    arm ~ OrderedLogistic(0, [-1, 1]);
}

fn main() {
    let fit = Wrong::default().sample(&Nuts::default()).unwrap();
    let _ = fit.draws(Wrong::skill).at("a").mean() + fit.draws(Wrong::together).at(0).at(1).sd();
    let _ = fit.draws(Wrong::y).at(0).mean() + fit.draws(Wrong::beyond).mean();
}
