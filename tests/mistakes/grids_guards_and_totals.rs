use lacuna::prelude::*;

model! {
    struct Marks {
        id: Vec<String>,
        visit: Vec<u32>,
        site: Vec<String>,
        #[per(site)] size: Vec<f64>,
        #[grid(id, visit)] y: Vec<Option<f64>>,
        #[grid(visit, id)] turned: Vec<Option<f64>>,
        #[grid(id)] alone: Vec<f64>,
    }
    y ~ Normal(size + turned + alone, 1);
    turned ~ Normal(0, 1);
}

model! {
    struct Unordered { id: Vec<u32>, week: Vec<String>, #[grid(id, week)] y: Vec<Option<f64>>, #[grid(id, week)] z: Vec<f64> }
    y ~ Normal(lag(y, first = 0), 1);
    z[..][week] ~ MvNormal(0, sd = 1, corr = 0.5);
}

model! {
    struct Functions { y: Vec<f64>, arm: Vec<String> }
    y ~ Normal(a[arm] + lag(y, first = 0), 1);
    a[arm] ~ Normal(0, 1);
    let each[arm] = mean(y);
    let one = sum(2);
    let some = mean(y, were = y > 0);
}

model! {
    struct Guards { y: Vec<f64>, z: Vec<f64>, x: Vec<f64> }
    if a > 0 { y ~ Normal(0, 1); }
    if x > 0 { a ~ Normal(0, 1); z ~ Normal(0, 1); }
    z ~ Normal(1, 1);
}

model! {
    struct Unguarded { y: Vec<f64>, z: Vec<f64>, x: Vec<Option<f64>> }
    if !is_missing(x) { y ~ Normal(x, 1); }
    z ~ Normal(x, 1);
}

model! {
    struct Densities { y: Vec<f64>, z: Vec<f64>, w: Vec<f64> }
    y ~ Normal(a, 1).weighted(w * a);
    a ~ Normal(0, 1).weighted(2);
    z ~ Custom(density, w);
    b ~ Custom(self::density, 1);
}

fn main() {}
