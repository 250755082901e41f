//! Simulations against moments that are known in closed form.

use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::{Recorder, Simulator};
use crate::density::{Dataset, Kept};
use crate::math::{mean, sd};
use crate::prelude::*;

const COUNT: usize = 4000;

fn dataset<M: Model>(data: &M) -> Dataset {
    Dataset::new(M::__spec(), &data.__fields(), &Kept::new()).unwrap()
}

/// Those of the tries that succeed.
fn worlds(data: &impl Model, tries: usize) -> Vec<Dataset> {
    let (simulator, mut rng) =
        (Simulator::new(&dataset(data)).unwrap(), ChaCha8Rng::seed_from_u64(1));
    (0..tries).filter_map(|_| simulator.draw(&mut rng).ok()).collect()
}

fn cells<'a>(world: &'a Dataset, name: &str) -> &'a [f64] {
    &world.cells[world.spec.variables.iter().position(|own| own.name == name).unwrap()]
}

/// By its name in tables.
fn value(world: &Dataset, name: &str) -> f64 {
    let variable = name.split('[').next().unwrap();
    let id = world.spec.variables.iter().position(|own| own.name == variable).unwrap();
    let element = (0..world.cells[id].len()).find(|&at| world.element_name(id, at) == name);
    world.cells[id][element.unwrap()]
}

/// The mean of each product of elements, within 4.5 standard errors.
#[track_caller]
fn assert_moments(worlds: &[Dataset], moments: &[(&str, f64)]) {
    for &(product, expected) in moments {
        let of = |world| product.split(' ').map(|name| value(world, name)).product::<f64>();
        let values = Vec::from_iter(worlds.iter().map(of));
        let (found, error) = (mean(&values), sd(&values) / (values.len() as f64).sqrt());
        assert!((found - expected).abs() <= 4.5 * error, "{product} is {found}, not {expected}");
    }
}

#[test]
fn parameters_follow_their_priors_and_modifiers() {
    model! {
        struct Priors { arm: Vec<String> }
        inner ~ Uniform(0, outer);
        outer ~ Gamma(4, 2);
        tail ~ Exponential(2).truncated(10..);
        even ~ Flat.truncated(1..3);
        cut ~ Uniform(0, 1).ordered(3);
        b[arm] ~ Normal(2, 1).reference("b");
        share[arm][..] ~ Dirichlet([1, 2, 5]);
        pick ~ Categorical([1, 0, 3]);
        count ~ Poisson(pick);
    }
    let worlds = worlds(&Priors { arm: vec!["a".into(), "b".into()] }, COUNT);
    assert_eq!(worlds.len(), COUNT);
    assert_moments(&worlds, &[("inner", 1.0), ("inner outer", 2.5), ("tail", 10.5), ("even", 2.0)]);
    assert_moments(&worlds, &[("cut[0]", 0.25), ("cut[2]", 0.75), ("cut[0] cut[2]", 0.2)]);
    assert_moments(&worlds, &[("b[a]", 2.0), ("b[b]", 0.0), ("pick", 1.5), ("count pick", 3.0)]);
    assert_moments(&worlds, &[("share[a,2]", 0.625), ("share[b,0] share[b,2]", 5.0 / 72.0)]);
    assert_moments(&worlds, &[("share[a,0] share[b,2]", 5.0 / 64.0)]);
}

#[test]
fn values_without_density_are_given_up() {
    model! {
        struct Walls { y: Vec<u32> }
        m ~ Exponential([1, 2]).ordered(2);
        y ~ Poisson(rate);
        rate ~ Uniform(-1, 3);
    }
    let worlds = worlds(&Walls { y: vec![0] }, COUNT);
    assert_moments(&worlds, &[("m[0]", 1.0 / 3.0), ("m[1]", 5.0 / 6.0), ("y[0]", 1.5)]);
    assert!(worlds.len().abs_diff(COUNT / 4) < 125);
}

#[test]
fn normal_vectors_have_their_covariances() {
    model! {
        struct Vectors { x: Vec<f64>, y: Vec<f64>, at: Vec<f64>, site: Vec<u32> }
        [y, x] ~ MvNormal([2 * x + f[row], 1], sd = [1, 3], corr = 0.5);
        f[..] ~ MvNormal(0, cov = matern12(at, 2, 1, 0.5));
        u[site][..] ~ MvNormal([0, 0, 1], sd = [1, 2, 3], corr = rho);
        rho ~ Lkj(2);
    }
    let data = Vectors { x: vec![0.0; 2], y: vec![0.0; 2], at: vec![0.0, 1.0], site: vec![7, 9] };
    let worlds = worlds(&data, COUNT);
    assert_moments(&worlds, &[("x[0] x[0]", 10.0), ("x[0] y[0]", 21.5), ("x[0] y[1]", 2.0)]);
    assert_moments(&worlds, &[("f[1] f[1]", 4.5), ("f[0] f[1]", 4.0 / std::f64::consts::E)]);
    assert_moments(&worlds, &[("rho[0,1]", 0.0), ("rho[1,2] rho[1,2]", 1.0 / 6.0)]);
    assert_moments(&worlds, &[("u[7,2] u[7,2]", 10.0), ("u[9,1] u[9,2] rho[1,2]", 1.0)]);
    assert_moments(&worlds, &[("u[7,1] u[9,2] rho[1,2]", 0.0)]);
}

#[test]
fn columns_keep_their_labels_and_their_groups() {
    model! {
        struct Labelled {
            size: Vec<u32>,
            y: Vec<f64>,
            school: Vec<String>,
            #[per(school)] #[categories("low", "high")] band: Vec<String>,
        }
        size ~ Categorical([1, 3]);
        band ~ OrderedLogistic(0, [logit(0.8)]);
        y ~ Normal(a[size] + 10 * (band == "high") + standardize(size), 1);
        a[size] ~ Normal(5, 1).reference(3);
    }
    let text = |all: [&str; 3]| all.map(String::from).into();
    let (school, band) = (text(["p", "q", "p"]), text(["low"; 3]));
    let data = Labelled { size: vec![3, 3, 6], y: vec![0.0; 3], school, band };
    let (original, worlds) = (dataset(&data), worlds(&data, COUNT));
    let standard = 1.25 / f64::sqrt(3.0);
    assert_moments(&worlds, &[("size[0]", 5.25), ("band[q]", 0.2), ("y[2]", 5.75 + standard)]);
    for world in &worlds[..20] {
        let recorded = Recorder::new(&original).unwrap().record(world).unwrap();
        assert_eq!(recorded.observed_figures(), original.observed_figures());
        assert_eq!(recorded.lengths, original.lengths);
        assert_eq!(recorded.fields[3].label(0), recorded.fields[3].label(2));
    }
}

model! {
    struct Smoothed { y: Vec<f64> }
    for t in 1.. { y[t] ~ Normal(level[t] + slope[t], 1); }
    let level[0] = 0;
    let slope[0] = 0;
    for t in 1.. {
        let level[t] = 0.5 * y[t - 1] + 0.5 * level[t - 1];
        let slope[t] = 0.25 * (level[t] - level[t - 1]);
    }
    z[row] ~ Normal(level[row], 0.001);
}

#[test]
fn a_series_starts_from_its_uncovered_cells_and_feeds_its_recursion() {
    let worlds = worlds(&Smoothed { y: vec![8.0, 0.0, 0.0, 0.0] }, COUNT);
    assert_moments(&worlds, &[("y[0]", 8.0), ("y[1]", 5.0), ("y[2]", 4.625), ("z[3]", 4.5625)]);
    assert_moments(&worlds, &[("y[1] y[2]", 5.0 * 4.625 + 0.625)]);
}

/// In quadratic time this would take hours.
#[test]
fn a_long_series_is_simulated_in_one_pass() {
    let world = worlds(&Smoothed { y: vec![0.0; 50_000] }, 1).remove(0);
    let (y, mut level, mut noise) = (cells(&world, "y"), 0.0, Vec::new());
    for pair in y.windows(2) {
        let rise = 0.5 * (pair[0] - level);
        level += rise;
        noise.push(pair[1] - level - 0.25 * rise);
    }
    assert!(mean(&noise).abs() < 0.02 && (sd(&noise) - 1.0).abs() < 0.02);
}

#[test]
fn variables_may_read_each_others_earlier_elements() {
    model! {
        struct Coupled { a: Vec<f64>, b: Vec<f64>, kind: Vec<u32> }
        for t in 1.. { [a[t], b[t]] ~ MvNormal([b[t - 1], 0.5 * a[t - 1]], sd = 1, corr = 0.5); }
        w[0][kind] ~ Normal(1, 1);
        for t in 1..3 { w[t][kind] ~ Normal(2 * w[t - 1][kind], 1); }
    }
    let worlds = worlds(&Coupled { a: vec![4.0; 3], b: vec![1.0; 3], kind: vec![0, 1] }, COUNT);
    assert_moments(&worlds, &[("a[2]", 2.0), ("b[2]", 0.5), ("a[2] b[2]", 1.75)]);
    assert_moments(&worlds, &[("w[2,1]", 4.0), ("w[2,0] w[0,0]", 8.0), ("w[2,0] w[0,1]", 4.0)]);
}

#[test]
fn a_series_may_pass_through_work_on_whole_vectors() {
    model! {
        struct Switching { y: Vec<f64> }
        for t in 1.. { y[t] ~ Normal(pull[t - 1], 1e-9); }
        let pull[row] = dot(softmax(score[row]), score[row]);
        for k in 0..2 { let score[row][k] = (1 + k) * y[row]; }
    }
    let world = worlds(&Switching { y: vec![1.0; 4] }, 1).remove(0);
    for pair in cells(&world, "y").windows(2) {
        assert!((pair[1] - pair[0] * (1.0 + 1.0 / (1.0 + (-pair[0]).exp()))).abs() < 1e-7);
    }
}

#[test]
fn gaps_are_kept_unless_the_model_draws_them() {
    model! {
        struct Gaps { x: Vec<Option<f64>>, y: Vec<Option<f64>>, z: Vec<f64> }
        x ~ Normal(5 * is_missing(x), 1);
        y ~ Uniform(0, 1);
        is_missing(y) ~ Bernoulli(y);
        z ~ Normal(is_missing(y), 0.001);
    }
    let data = Gaps { x: vec![None, Some(0.0)], y: vec![Some(0.5); 2], z: vec![0.0; 2] };
    let (original, worlds) = (dataset(&data), worlds(&data, COUNT));
    assert_moments(&worlds, &[("x[0]", 5.0), ("x[1]", 0.0), ("y[0] z[0]", 1.0 / 3.0)]);
    for world in &worlds[..20] {
        let seen = Recorder::new(&original).unwrap().record(world).unwrap();
        assert!(value(&seen, "x[0]").is_nan() && value(&seen, "x[1]") == value(world, "x[1]"));
        assert_eq!(value(&seen, "y[0]").is_nan(), value(world, "z[0]") > 0.5);
    }
}

#[test]
fn a_cell_is_censored_when_its_value_passes_the_bound() {
    model! {
        struct Assay { y: Vec<Option<f64>>, found: Vec<bool>, full: Vec<bool> }
        y ~ Normal(0, 1).left_censored(!found, at = -0.5).right_censored(full, at = 0.5);
    }
    let data = Assay { y: vec![None; 2], found: vec![false, true], full: vec![false; 2] };
    let original = dataset(&data);
    for world in worlds(&data, 50) {
        let (seen, y) =
            (Recorder::new(&original).unwrap().record(&world).unwrap(), value(&world, "y[0]"));
        assert_eq!(cells(&seen, "found"), [f64::from(y > -0.5), 1.0]);
        assert_eq!(cells(&seen, "full"), [f64::from(y > 0.5), 0.0]);
        assert_eq!(value(&seen, "y[0]").is_nan(), y.abs() > 0.5);
        assert!(value(&seen, "y[1]").is_nan());
    }
}
