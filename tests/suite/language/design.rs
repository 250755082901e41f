//! The forms of statement and field that no other test has, in models that share one module.

use lacuna::prelude::*;

use super::texts;

/// The coordinates have these names, once sorted, and the log density and gradient are finite.
#[track_caller]
fn assert_unknowns(data: &impl Model, names: &str) {
    let mut density = data.bind(&crate::every_unknown()).unwrap();
    let mut found: Vec<String> = (0..density.dimension()).map(|at| density.name(at)).collect();
    found.sort();
    assert_eq!(found, texts(names));
    let mut gradient = vec![0.0; found.len()];
    assert!(density.log_density(&vec![0.3; found.len()], &mut gradient).is_finite());
    assert!(gradient.iter().all(|slope| slope.is_finite()), "{gradient:?}");
}

model! {
    struct Survival {
        days: Vec<f64>,
        status: Vec<String>,
        age: Vec<f64>,
        #[column = "bili.mg"] bili: Vec<Option<f64>>,
        male: Vec<bool>,
        slope_sd: f64 = 1.0,
    }

    let died = status == "dead";
    let ln(scale) = dot([age, ln(bili), male], g);
    days ~ Weibull(shape, scale).right_censored(!died);
    g[..] ~ Normal(0, slope_sd);
    bili ~ LogNormal(0, 1);
    shape ~ Gamma(2, 2);
}

#[test]
fn coefficients_are_named_by_terms_that_may_have_gaps() {
    let data = Survival {
        days: vec![3.0, 5.0],
        status: texts("dead alive"),
        age: vec![0.4, 0.6],
        bili: vec![Some(1.1), None],
        male: vec![true, false],
        ..Survival::default()
    };
    assert_unknowns(&data, "free(bili[1]) free(shape) g[age] g[ln(bili)] g[male]");
}

model! {
    struct Links { first: Vec<bool>, second: Vec<bool>, made: Vec<u32>, drinking: Vec<bool>, x: Vec<f64> }

    let probit(p) = a + abs(x);
    let cloglog(q) = logit(share) + x;
    first ~ Bernoulli(p);
    second ~ Bernoulli(q);
    made ~ Poisson(if drinking && x <= 0 || x != x * x { 0.1 } else { lambda });
    a ~ StudentT(3, 0, 1);
    share ~ Beta(2, 2);
    lambda ~ HalfCauchy(1);
}

#[test]
fn links_and_conditions() {
    let flags = vec![true, false];
    let data = Links {
        first: flags.clone(),
        second: flags.clone(),
        made: vec![0, 2],
        drinking: flags,
        x: vec![-1.0, 1.0],
    };
    assert_unknowns(&data, "a free(lambda) free(share)");
}

model! {
    struct Groups {
        y: Vec<f64>,
        county: Vec<String>,
        treatment: Vec<u32>,
        #[per(county)] uranium: Vec<Option<f64>>,
    }

    y ~ Normal(a[county] + d[county][treatment], 1);
    a[county] ~ Normal(g0 + g1 * uranium, tau);
    d[county][treatment] ~ Cauchy(0, 1);
    uranium ~ Normal(0, 1);
    (g0, g1) ~ Normal(0, 1);
    tau ~ Normal(0, 1).truncated(0..);
}

#[test]
fn groups_pairs_and_a_gap_in_a_value_per_group() {
    let data = Groups {
        y: vec![0.1, 0.2, 0.3],
        county: texts("B A B"),
        treatment: vec![2, 2, 7],
        uranium: vec![None, None, Some(0.5)],
    };
    assert_unknowns(&data, "a[A] a[B] d[A,2] d[A,7] d[B,2] d[B,7] free(tau) g0 g1 uranium[A]");
}

model! {
    struct Series { y: Vec<f64> }

    for k in 0..2 { beta[k] ~ Normal(0, 10); }
    for t in 0..2 { y[t] ~ Normal(0, 5); }
    for t in 2.. { y[t] ~ Normal(sum(0..2, |k| beta[k] * y[t - 1 - k]), s[t]); }
    let s[0] = 0.5;
    for t in 1.. { let s[t] = sqrt(w + v * powi(s[t - 1], 2)); }
    (w, v) ~ Uniform(0, 1);
}

#[test]
fn a_series_in_pieces_with_a_recursive_scale() {
    assert_unknowns(&Series { y: vec![0.1, -0.2, 0.4, 0.0] }, "beta[0] beta[1] free(v) free(w)");
}

model! {
    struct Visits { days: Vec<f64>, between: Vec<bool>, last_visit: Vec<f64>, next_visit: Vec<f64>, copper: Vec<f64>, below: Vec<bool> }

    days ~ Weibull(shape, scale).interval_censored(between, last_visit..next_visit);
    copper ~ LogNormal(m, 1).left_censored(below);
    (shape, scale) ~ HalfNormal(2);
    m ~ Flat;
}

#[test]
fn censored_cells_are_not_unknowns() {
    let data = Visits {
        days: vec![1.0, 2.0],
        between: vec![false, true],
        last_visit: vec![0.0, 1.5],
        next_visit: vec![0.0, 2.5],
        copper: vec![0.5, 2.0],
        below: vec![true, false],
    };
    assert_unknowns(&data, "free(scale) free(shape) m");
}

model! {
    struct Named { response: Vec<u32> }

    response ~ OrderedLogistic(cut = cut, eta = a);
    cut ~ Normal(0, sd = 1.5).ordered(count = 2);
    a ~ Normal(sd = 1, mean = -1);
}

#[test]
fn arguments_may_be_given_by_name() {
    assert_unknowns(&Named { response: vec![1, 3] }, "a free(cut[0]) free(cut[1])");
}
