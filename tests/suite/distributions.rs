//! Each distribution's density, tails and random draws, against SciPy and against one another.

use lacuna::Distribution;
use lacuna::prelude::*;

use crate::agreement::{STANDARD_ERRORS, assert_mean};

/// From `scripts/distribution_values.py`.
const SCIPY: &str = include_str!("distributions.csv");
const DRAWS: usize = 20_000;

#[derive(Clone, Copy, Debug)]
enum Figure {
    Density,
    AtMost,
    AtLeast,
}

/// Gives one figure of a distribution at x, and its slope in each argument. The arguments are
/// columns plus parameters at `shift`, so that everything goes through the loop over rows.
type Evaluate = fn(&[f64], f64, Figure, InstructionSet, &[f64]) -> (f64, Vec<f64>);

struct Family {
    name: &'static str,
    evaluate: Evaluate,
    simulator: fn(&[f64]) -> Distribution,
}

macro_rules! families {
    ($($name:ident($([$fixed:ident])? $($argument:ident + $shift:ident),*) -> $element:ty;)*) => {
        &[$(Family {
            name: stringify!($name),
            evaluate: |given, x, figure, set, shifts| {
                model! {
                    struct M { y: Vec<$element>, low: Vec<bool>, high: Vec<bool>, $($fixed: Vec<u32>,)? $($argument: Vec<f64>),* }
                    y ~ $name($($fixed,)? $($argument + $shift),*).left_censored(low).right_censored(high);
                    ($($shift),*) ~ Flat;
                }
                let mut given = given.iter().copied();
                let data = M {
                    y: vec![x as $element],
                    low: vec![matches!(figure, Figure::AtMost)],
                    high: vec![matches!(figure, Figure::AtLeast)],
                    $($fixed: vec![given.next().unwrap() as u32],)?
                    $($argument: vec![given.next().unwrap()]),*
                };
                let mut density = data.bind(&crate::every_unknown().instruction_set(set)).unwrap();
                let mut slopes = vec![f64::NAN; density.dimension()];
                (density.log_density(&shifts[..slopes.len()], &mut slopes), slopes)
            },
            simulator: |given| {
                let mut given = given.iter().copied();
                $(let $fixed = given.next().unwrap() as u32;)?
                $(let $argument = given.next().unwrap();)*
                Distribution::$name($($fixed,)? $($argument),*)
            },
        }),*]
    };
}

const FAMILIES: &[Family] = families! {
    Normal(a + i, b + j) -> f64;
    LogNormal(a + i, b + j) -> f64;
    StudentT(a + i, b + j, c + k) -> f64;
    Cauchy(a + i, b + j) -> f64;
    Laplace(a + i, b + j) -> f64;
    Logistic(a + i, b + j) -> f64;
    HalfNormal(a + i) -> f64;
    HalfCauchy(a + i) -> f64;
    Exponential(a + i) -> f64;
    Gamma(a + i, b + j) -> f64;
    InverseGamma(a + i, b + j) -> f64;
    Weibull(a + i, b + j) -> f64;
    Pareto(a + i, b + j) -> f64;
    Beta(a + i, b + j) -> f64;
    Uniform(a + i, b + j) -> f64;
    Bernoulli(a + i) -> u32;
    Binomial([n] a + i) -> u32;
    BetaBinomial([n] a + i, b + j) -> u32;
    Poisson(a + i) -> u32;
    NegativeBinomial(a + i, b + j) -> u32;
};

#[test]
fn densities_tails_slopes_and_draws_agree_with_scipy() {
    for family in FAMILIES {
        let rows: Vec<Vec<&str>> = SCIPY
            .lines()
            .map(|line| line.split(',').collect())
            .filter(|row: &Vec<_>| row[0] == family.name)
            .collect();
        assert!(rows.len() >= 2, "{} is not in the table", family.name);
        for same_arguments in rows.chunk_by(|a, b| a[1] == b[1]) {
            let given: Vec<f64> =
                same_arguments[0][1].split(' ').map(|number| number.parse().unwrap()).collect();
            let draws = (family.simulator)(&given).simulate(DRAWS, 0).unwrap();
            for row in same_arguments {
                let [x, figures @ ..]: [f64; 4] =
                    std::array::from_fn(|at| row[2 + at].parse().unwrap());
                for (figure, want) in
                    [Figure::Density, Figure::AtMost, Figure::AtLeast].into_iter().zip(figures)
                {
                    assert_figure(family, &given, x, figure, want);
                }
                let (share, p) = (
                    draws.iter().filter(|&&draw| draw <= x).count() as f64 / DRAWS as f64,
                    figures[1].exp(),
                );
                assert!(
                    (share - p).abs()
                        <= STANDARD_ERRORS * (p * (1.0 - p) / DRAWS as f64).sqrt() + 1e-9,
                    "{row:?}: {share} of the draws are at most x"
                );
            }
        }
    }
}

fn assert_figure(family: &Family, given: &[f64], x: f64, figure: Figure, want: f64) {
    for set in InstructionSet::available() {
        let at = |shifts: [f64; 3]| (family.evaluate)(given, x, figure, set, &shifts);
        let ((got, slopes), place) =
            (at([0.0; 3]), format!("{figure:?} of {}{given:?} at {x:e} on {set}", family.name));
        assert!((got - want).abs() <= 1e-10 * want.abs() + 1e-12, "{place}: {got:e}, not {want:e}");
        let count = slopes.len();
        for (argument, slope) in slopes.into_iter().enumerate() {
            let shifted =
                |by| at(std::array::from_fn(|at| if at == argument { by } else { 0.0 })).0;
            let h = 1e-4 * given[given.len() - count + argument].abs().max(1.0).sqrt();
            // The long step overshoots beside a bound; the short one drowns in rounding elsewhere.
            let by_differences = [h, h / 8.0].map(|h| {
                (8.0 * (shifted(h) - shifted(-h)) - shifted(2.0 * h) + shifted(-2.0 * h))
                    / (12.0 * h)
            });
            assert!(
                by_differences.iter().any(|want| (slope - want).abs() <= 1e-6 * slope.abs() + 1e-7),
                "{place}: slope {argument} is {slope:e}, not {by_differences:?}"
            );
        }
    }
}

/// Each element's mean and mean square under the model's sampler and under the simulator.
fn assert_same_moments(distribution: Distribution, sampled: &[(usize, Draws)]) {
    let simulated = distribution.simulate(20 * DRAWS, 0).unwrap();
    for (element, draws) in sampled {
        for power in [1, 2] {
            let each = simulated.iter().skip(*element).step_by(simulated.len() / (20 * DRAWS));
            assert_mean(
                &draws.map(|x| x.powi(power)),
                each.map(|x| x.powi(power)).sum::<f64>() / (20 * DRAWS) as f64,
            );
        }
    }
}

#[test]
fn distributions_of_vectors_agree_with_their_draws_and_their_moments() {
    model! {
        struct M {}
        share ~ Dirichlet([0.5, 2, 4]);
        v ~ MvNormal([1, 0, -1], sd = [1, 2, 3], corr = 0.5);
        w ~ MvNormal(0, sd = [1, 1, 1, 1], corr = rho);
        rho ~ Lkj(1.5);
        let product = v[1] * v[2];
    }
    let fit = M {}.sample(&crate::nuts()).unwrap();
    assert_same_moments(
        Distribution::Dirichlet(vec![0.5, 2.0, 4.0]),
        &Vec::from_iter(fit.draws(M::share).iter().enumerate()),
    );
    assert_mean(&fit.draws(M::share).at(0), 0.5 / 6.5);
    let covariance = vec![1.0, 1.0, 1.5, 1.0, 4.0, 3.0, 1.5, 3.0, 9.0];
    assert_same_moments(
        Distribution::MvNormal(vec![1.0, 0.0, -1.0], covariance),
        &Vec::from_iter(fit.draws(M::v).iter().enumerate()),
    );
    assert_mean(&fit.draws(M::product), 3.0);
    for (i, j) in [(0, 1), (0, 3), (2, 1), (2, 3)] {
        let rho = fit.draws(M::rho).at(i).at(j);
        assert_mean(&rho.map(|rho| rho * rho), 1.0 / (2.0 * 1.5 + 3.0));
        assert_same_moments(Distribution::Lkj(4, 1.5), &[(4 * i + j, rho)]);
    }
    assert_eq!(fit.draws(M::rho).at(2).at(2).interval(1.0), (1.0, 1.0));
}

#[test]
fn distributions_of_labels_agree_with_their_draws() {
    model! { struct Ordinal { y: Vec<u32> } y ~ OrderedLogistic(0.3 + zero, [-1, 0.5, 2]); zero ~ Flat; }
    model! { struct Nominal { #[categories(0, 1, 2)] y: Vec<u32> } y ~ Categorical([1 + zero, 2, 5]); zero ~ Flat; }
    fn chance(data: impl Model) -> f64 {
        data.bind(&crate::every_unknown()).unwrap().log_density(&[0.0], &mut [0.0]).exp()
    }
    let ordinal = (
        Distribution::OrderedLogistic(0.3, vec![-1.0, 0.5, 2.0]),
        Vec::from_iter((1..=4).map(|y| (y, chance(Ordinal { y: vec![y] })))),
    );
    let nominal = (
        Distribution::Categorical(vec![1.0, 2.0, 5.0]),
        Vec::from_iter((0..3).map(|y| (y, chance(Nominal { y: vec![y] })))),
    );
    for (distribution, chances) in [ordinal, nominal] {
        assert!((chances.iter().map(|chance| chance.1).sum::<f64>() - 1.0).abs() < 1e-14);
        let draws = Draws::from_chains(&[distribution.simulate(DRAWS, 0).unwrap()]).unwrap();
        chances
            .into_iter()
            .for_each(|(y, p)| assert_mean(&draws.map(|draw| f64::from(draw == f64::from(y))), p));
    }
}
