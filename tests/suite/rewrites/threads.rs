//! A long loop is split into parts, which threads share.

use lacuna::prelude::*;

use super::{Source, assert_close, evaluate, point};

const ROWS: usize = 120_001;

model! {
    struct M { y: Vec<f64>, x: Vec<Option<f64>>, g: Vec<u32>, h: Vec<u32> }
    y ~ StudentT(4, a[g] + b[h] * x, 1);
    x ~ Normal(0, 1);
    (a[g], b[h]) ~ Normal(0, 1);
}

fn data() -> M {
    let s = &mut Source::of_rows(ROWS);
    M { y: s.reals(), x: s.with_gaps(0.01, Source::reals), g: s.counts(50), h: s.counts(3) }
}

#[test]
fn the_parts_add_up_to_a_plain_loop() {
    let data = data();
    let mut density = data.bind(&Nuts::default()).unwrap();
    let position = point(&density);
    let places: std::collections::HashMap<_, _> =
        (0..position.len()).map(|at| (density.name(at), at)).collect();
    let mut slopes = Vec::from_iter(position.iter().map(|x| -x));
    let mut total = position.iter().map(|x| -x * x / 2.0).sum::<f64>();
    for row in 0..ROWS {
        let (a, b) =
            (places[&format!("a[{}]", data.g[row])], places[&format!("b[{}]", data.h[row])]);
        let cell = places.get(&format!("x[{row}]"));
        let x = cell.map_or_else(|| data.x[row].unwrap(), |&at| position[at]);
        let residual = data.y[row] - position[a] - position[b] * x;
        let pull = 5.0 * residual / (4.0 + residual * residual);
        total += 0.375f64.ln()
            - 2.5 * (residual * residual / 4.0).ln_1p()
            - data.x[row].map_or(0.0, |x| x * x / 2.0);
        (slopes[a], slopes[b]) = (slopes[a] + pull, slopes[b] + pull * x);
        cell.into_iter().for_each(|&at| slopes[at] += pull * position[b]);
    }
    // The second time, the parts' copies are not fresh.
    for _ in 0..2 {
        let (value, gradient) = evaluate(&mut density, &position);
        assert_close(value, total - (ROWS + 53) as f64 * std::f64::consts::TAU.ln() / 2.0);
        gradient.into_iter().zip(&slopes).for_each(|(got, &want)| assert_close(got, want));
    }
}

#[test]
fn the_number_of_threads_changes_no_draw() {
    let (data, nuts) = (data(), Nuts::default().seed(1).chains(1).warmup(0).draws(5).max_depth(2));
    let draws = |nuts: Nuts| data.sample(&nuts).unwrap().draws(M::b).at(0).values().to_vec();
    let first = draws(nuts.clone().threads(1));
    assert!(first[0] != first[4]);
    assert_eq!(draws(nuts.clone().threads(2)), first);
    assert_eq!(draws(nuts), first);
}

#[test]
fn parts_pass_rows_on_to_later_loops() {
    model! {
        struct Series { y: Vec<Option<f64>> }
        for t in 1.. { y[t] ~ StudentT(4, m * y[t - 1], 1); }
        m ~ Normal(0, 1);
    }
    let mut y = Source::of_rows(ROWS).with_gaps(0.01, Source::reals);
    (y[0], y[ROWS - 1]) = (Some(0.0), Some(0.0));
    let mut density = Series { y: y.clone() }.bind(&Nuts::default()).unwrap();
    let position = point(&density);
    let (m, mut cells) = (position[position.len() - 1], position.iter());
    let filled =
        Vec::from_iter(y.iter().map(|cell| cell.unwrap_or_else(|| *cells.next().unwrap())));
    let pull = |t: usize| {
        5.0 * (filled[t] - m * filled[t - 1]) / (4.0 + (filled[t] - m * filled[t - 1]).powi(2))
    };
    let of_cells = (0..ROWS).filter(|&t| y[t].is_none()).map(|t| m * pull(t + 1) - pull(t));
    let slopes = of_cells.chain([(1..ROWS).map(|t| pull(t) * filled[t - 1]).sum::<f64>() - m]);
    evaluate(&mut density, &position)
        .1
        .into_iter()
        .zip(slopes)
        .for_each(|(got, want)| assert_close(got, want));
}
