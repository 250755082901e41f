//! Merged and compressed rows give the density and gradient of all the rows.

use lacuna::prelude::*;

use super::{Source, assert_close, evaluate, places, point};

/// Gives the number of rows that 600 shrink to.
#[track_caller]
fn rows_left<M: Model>(data: impl Fn(&mut Source) -> M) -> usize {
    let (merge, compress) = (Rewrite::Merge, Rewrite::Compress);
    for rows in [1, 5, 37, 600] {
        let data = data(&mut Source::of_rows(rows));
        for set in InstructionSet::available() {
            let nuts = Nuts::default().instruction_set(set);
            let mut plain = data.bind(&nuts.clone().without(merge).without(compress)).unwrap();
            let at = point(&plain);
            let (value, gradient) = evaluate(&mut plain, &at);
            for nuts in [nuts.clone(), nuts.clone().without(merge), nuts.without(compress)] {
                let mut density = data.bind(&nuts).unwrap();
                let at = point(&density);
                let (got, slopes) = evaluate(&mut density, &at);
                assert_close(got, value);
                places(&density, &plain)
                    .into_iter()
                    .zip(slopes)
                    .for_each(|(at, slope)| assert_close(slope, gradient[at]));
            }
        }
    }
    data(&mut Source::of_rows(600)).explain().unwrap().rows("y").unwrap()
}

#[test]
fn a_weighted_regression_with_interactions_shrinks_for_each_group() {
    model! {
        struct M { y: Vec<f64>, x: Vec<f64>, z: Vec<f64>, w: Vec<f64>, g: Vec<u32> }
        y ~ Normal(a[g] + (b[g] + c * z) * x, s[g] * w);
        (a[g], b[g], c) ~ Normal(0, 1);
        s[g] ~ Exponential(1);
    }
    let data = |s: &mut Source| M {
        y: s.reals(),
        x: s.reals(),
        z: s.reals(),
        w: s.positives(),
        g: s.counts(7),
    };
    assert_eq!(rows_left(data), 7 * 5);
}

#[test]
fn rows_with_a_sampled_cell_stay_and_an_unused_nan_spoils_nothing() {
    model! {
        struct M { y: Vec<f64>, x: Vec<Option<f64>>, dose: Vec<f64> }
        y ~ Normal(b * x + if dose > 0 { c * ln(dose) } else { 0 }, s);
        x ~ LogNormal(m, 1);
        (b, c, m) ~ Normal(0, 1);
        s ~ Exponential(1);
    }
    let data = |s: &mut Source| M {
        y: s.reals(),
        x: s.with_gaps(0.1, Source::positives),
        dose: s.reals(),
    };
    let gaps = data(&mut Source::of_rows(600)).x.iter().filter(|x| x.is_none()).count();
    assert!((gaps + 2..gaps + 13).contains(&rows_left(data)));
}

#[test]
fn each_pattern_of_integrated_cells_shrinks() {
    model! {
        struct M { y: Vec<Option<f64>>, u: Vec<Option<f64>>, v: Vec<Option<f64>> }
        y ~ Normal(b * u + c * v, s);
        [u, v] ~ MvNormal([m, 0], sd = [s, 2], corr = rho);
        (b, c, m) ~ Normal(0, 1);
        s ~ Exponential(1);
        rho ~ Lkj(2);
    }
    let column = |s: &mut Source| s.with_gaps(0.3, Source::reals);
    assert!(rows_left(|s| M { y: column(s), u: column(s), v: column(s) }) <= 8 * 4);
}

#[test]
fn outcomes_merge_where_their_predictors_agree() {
    model! {
        struct M { y: Vec<bool>, k: Vec<u32>, n: Vec<u32>, dose: Vec<u32>, g: Vec<u32> }
        y ~ Bernoulli(inv_logit(a[g] + b * dose));
        k ~ Poisson(exp(a[g] - b * dose));
        n ~ NegativeBinomial(exp(b * dose), phi);
        (a[g], b) ~ Normal(0, 1);
        phi ~ Exponential(1);
    }
    let data = |s: &mut Source| M {
        y: s.flags(),
        k: s.counts(50),
        n: s.counts(50),
        dose: s.counts(3),
        g: s.counts(4),
    };
    assert_eq!(rows_left(data), 3 * 4);
}

#[test]
fn heavy_tails_keep_their_rows_and_say_why() {
    model! { struct M { y: Vec<f64>, x: Vec<f64> } y ~ StudentT(4, b * x, 1); b ~ Normal(0, 1); }
    let data = |s: &mut Source| M { y: s.reals(), x: s.reals() };
    assert_eq!(rows_left(data), 600);
    let explanation = data(&mut Source::of_rows(600)).explain().unwrap();
    assert!(
        explanation.hindrances()[0].contains("only rows that agree in `y`, `x` can join"),
        "{explanation}"
    );
}
