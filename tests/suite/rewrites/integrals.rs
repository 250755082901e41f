//! The density with cells integrated out, against the integral of the plain one.

use lacuna::prelude::*;
use std::f64::consts::TAU;

use super::{Source, assert_close, evaluate, places, point};
use crate::agreement::assert_mean;
use crate::every_unknown;

/// The plain density is quadratic in the coordinates that are gone, so its gradients give their
/// precision exactly. Gives how many those are.
#[track_caller]
fn assert_is_the_integral(data: &impl Model) -> usize {
    let (mut few, mut all) =
        (data.bind(&Nuts::default()).unwrap(), data.bind(&every_unknown()).unwrap());
    let (kept, mut position) = (places(&few, &all), point(&all));
    let gone = Vec::from_iter((0..all.dimension()).filter(|at| !kept.contains(at)));
    let slopes = evaluate(&mut all, &position).1;
    let row = |&at: &usize| {
        let mut moved = position.clone();
        moved[at] += 1.0;
        let after = evaluate(&mut all, &moved).1;
        Vec::from_iter(gone.iter().map(|&other| slopes[other] - after[other]).chain([slopes[at]]))
    };
    let (mut system, mut log_volume) = (Vec::from_iter(gone.iter().map(row)), 0.0);
    for at in 0..gone.len() {
        let pivot = system[at].clone();
        log_volume += (TAU / pivot[at]).ln() / 2.0;
        for (other, row) in system.iter_mut().enumerate() {
            let times = (row[at] - f64::from(other == at)) / pivot[at];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= times * pivot);
        }
    }
    gone.iter().zip(&system).for_each(|(&at, row)| position[at] += row[gone.len()]);

    let at = point(&few);
    let (value, gradient) = evaluate(&mut few, &at);
    assert_close(value, evaluate(&mut all, &position).0 + log_volume);
    for (coordinate, slope) in gradient.into_iter().enumerate() {
        let [below, above] = [-1e-5, 1e-5].map(|step| {
            let mut moved = at.clone();
            moved[coordinate] += step;
            evaluate(&mut few, &moved).0
        });
        assert!(((above - below) / 2e-5 - slope).abs() < 1e-6 * (1.0 + slope.abs()));
    }
    gone.len()
}

model! {
    struct Tangle { y: Vec<Option<f64>>, z: Vec<f64>, u: Vec<Option<f64>>, v: Vec<Option<f64>>, w: Vec<Option<f64>>, x: Vec<f64> }
    y ~ Normal(b * u * x + c * v + truth[row], s);
    z ~ Normal(u - ln(w), s * exp(x));
    u ~ Normal(b * x, 1);
    v ~ Normal(c * u, s);
    w ~ LogNormal(v, 0.5);
    truth[row] ~ Normal(u, 2);
    (b, c) ~ Normal(0.5, 0.3);
    s ~ LogNormal(0, 0.2);
    let product = u * v;
}

fn tangle(rows: usize) -> Tangle {
    let s = &mut Source::of_rows(rows);
    let [y, u, v] = [(); 3].map(|()| s.with_gaps(0.5, Source::reals));
    Tangle { y, z: s.reals(), u, v, w: s.with_gaps(0.5, Source::positives), x: s.reals() }
}

#[test]
fn cells_under_several_outcomes_go_together_in_every_pattern() {
    let data = tangle(40);
    let gaps = [&data.y, &data.u, &data.v, &data.w]
        .into_iter()
        .flatten()
        .filter(|cell| cell.is_none())
        .count();
    assert_eq!(assert_is_the_integral(&data), gaps + 40);
}

#[test]
fn their_draws_are_those_of_the_plain_sampler() -> lacuna::Result<()> {
    let data = tangle(6);
    let (quick, plain) =
        (data.sample(&Nuts::default().seed(1))?, data.sample(&every_unknown().draws(10_000))?);
    assert_eq!(quick.posterior().names(), plain.posterior().names());
    let named = |fit: &Fit<Tangle>| {
        let unknowns =
            fit.posterior().names().iter().map(|name| fit.posterior().draws(name).unwrap());
        Vec::from_iter(unknowns.chain((0..6).map(|row| fit.draws(Tangle::product).at(row))))
    };
    for (quick, plain) in
        named(&quick).iter().zip(named(&plain)).filter(|(_, plain)| plain.sd() > 0.0)
    {
        for share in [0.1, 0.5, 0.9] {
            let edge = plain.quantile(share);
            assert_mean(&quick.map(|value| f64::from(value < edge)), share);
        }
    }
    Ok(())
}

#[test]
fn a_cell_stays_if_it_is_curved_or_read_elsewhere_and_the_others_still_go() {
    model! {
        struct M { y: Vec<f64>, k: Vec<u32>, u: Vec<Option<f64>>, v: Vec<Option<f64>>, w: Vec<Option<f64>> }
        for t in 1.. { y[t] ~ Normal(u[t] * v[t] + w[t - 1], 1); }
        k ~ Poisson(exp(v));
        (u, v, w) ~ Normal(m, 1);
        m ~ Normal(0, 1);
    }
    let s = &mut Source::of_rows(20);
    let [u, v, w] = [(); 3].map(|()| s.with_gaps(0.5, Source::reals));
    let data = M { y: s.reals(), k: s.counts(3), u, v, w };
    assert!(assert_is_the_integral(&data) >= data.u.iter().filter(|cell| cell.is_none()).count());
    let words = data.explain().unwrap().to_string();
    assert!(
        words.contains("Integrated out: `u` (")
            && words.contains("`v` is not integrated out")
            && words.contains("other rows"),
        "{words}"
    );
}

#[test]
fn an_integral_that_would_lose_its_digits_gives_way_to_sampling() {
    model! { struct M { y: Vec<f64>, u: Vec<Option<f64>>, v: Vec<Option<f64>> } y ~ Normal(u + v, 1e-6); (u, v) ~ Normal(0, 1); }
    let fit =
        M { y: vec![1.0], u: vec![None], v: vec![None] }.sample(&Nuts::default().seed(1)).unwrap();
    assert_eq!(fit.explain().count("u", Treatment::Sampled), 1);
    crate::agreement::assert_posterior(&fit.draws(M::u).at(0), 0.5, 0.5f64.sqrt());
}
