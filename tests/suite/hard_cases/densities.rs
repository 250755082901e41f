//! Log densities and their derivatives at single points, far tails among them.

use lacuna::prelude::*;
use std::f64::consts::TAU;

/// The log likelihood and its derivative with respect to the model's first parameter. Each model
/// here centres a unit normal prior on the point, so the prior adds only a constant, and so that
/// its own size hides no digits.
#[track_caller]
fn assert_likelihood(data: &impl Model, point: &[f64], (value, slope): (f64, f64)) {
    for set in InstructionSet::available() {
        let mut gradient = vec![f64::NAN; point.len()];
        let got = data
            .bind(&crate::nuts().instruction_set(set))
            .unwrap()
            .log_density(point, &mut gradient)
            + point.len() as f64 * TAU.ln() / 2.0;
        assert!(
            (got - value).abs() <= (1e-9 * value.abs()).max(1e-12),
            "on {set}, {got:e} is not {value:e}"
        );
        assert!(
            (gradient[0] - slope).abs() <= 1e-9 * slope.abs(),
            "on {set}, {:e} is not {slope:e}",
            gradient[0]
        );
    }
}

#[test]
fn spare_lanes_add_nothing() {
    model! { struct M { k: Vec<u32>, x: Vec<f64> } k ~ Poisson(exp(b * ln(x))); b ~ Normal(0.5, 1); }
    for (rows, right) in [
        (1, (-1.0, 0.0)),
        (7, (-10.8951804143, -10.8544278186)),
        (8, (-12.3373131780, -12.5770935960)),
        (9, (-15.3373131780, -19.1687673281)),
        (17, (-35.0128288865, -72.0133445828)),
    ] {
        let data =
            M { k: (1..=rows).map(|x| x % 3).collect(), x: (1..=rows).map(f64::from).collect() };
        assert_likelihood(&data, &[0.5], right);
    }
}

#[test]
fn a_branch_not_taken_may_be_undefined() {
    model! {
        struct Inline { y: Vec<f64>, dosed: Vec<bool>, dose: Vec<f64> }
        y ~ Normal(if dosed { b * ln(dose) } else { 0 }, 1);
        b ~ Normal(1, 1);
    }
    model! {
        struct Named { y: Vec<f64>, dosed: Vec<bool>, dose: Vec<f64> }
        let effect = b * ln(dose);
        y ~ Normal(if dosed { effect } else { 0 }, 1);
        b ~ Normal(1, 1);
    }
    let Inline { y, dosed, dose } =
        Inline { y: vec![1.0, 2.0], dosed: vec![false, true], dose: vec![0.0, 2.0] };
    let right = (-3.19180921225, 0.905841347202);
    assert_likelihood(
        &Inline { y: y.clone(), dosed: dosed.clone(), dose: dose.clone() },
        &[1.0],
        right,
    );
    assert_likelihood(&Named { y, dosed, dose }, &[1.0], right);
}

#[test]
fn neither_order_nor_naming_matters() {
    macro_rules! check {
        ($($statements:tt)*) => {{
            model! { struct M { y: Vec<f64>, w: Vec<f64>, s: f64 = 2 } $($statements)* }
            let data = M { y: vec![1.0, 3.0], w: vec![1.0, 2.0], ..M::default() };
            assert_likelihood(&data, &[0.5], (-1.643335714 - 2.500545394, 0.5 / 4.0 + 2.5 / 16.0));
        }};
    }
    check!(y ~ Normal(mu, s * w); mu ~ Normal(0.5, 1););
    check!(mu ~ Normal(0.5, 1); y ~ Normal(mu, s * w););
    check!(y ~ Normal(mu, sigma); let sigma = s * w; mu ~ Normal(0.5, 1););
    check!(y ~ Normal(mu, sigma); mu ~ Normal(0.5, 1); let sigma = s * w;);
    check!(let sigma = s * w; y ~ Normal(mu, sigma); mu ~ Normal(0.5, 1););
    check!(let sigma = s * w; mu ~ Normal(0.5, 1); y ~ Normal(mu, sigma););
    check!(mu ~ Normal(0.5, 1); y ~ Normal(mu, sigma); let sigma = s * w;);
    check!(mu ~ Normal(0.5, 1); let sigma = s * w; y ~ Normal(mu, sigma););
}

#[test]
fn a_logistic_probability_never_saturates() {
    model! { struct Scalar { y: Vec<bool>, at: f64 = 0 } y ~ Bernoulli(inv_logit(eta)); eta ~ Normal(at, 1); }
    model! {
        struct ByRow { y: Vec<bool>, x: Vec<f64>, at: f64 = 0 }
        y ~ Bernoulli(p);
        let logit(p) = eta * x;
        eta ~ Normal(at, 1);
    }
    for (y, at, right) in [
        (true, -800.0, (-800.0, 1.0)),
        (false, 800.0, (-800.0, -1.0)),
        (true, 800.0, (0.0, 0.0)),
        (false, -800.0, (0.0, 0.0)),
        (true, 40.0, (-4.248354255292e-18, 4.248354255292e-18)),
    ] {
        assert_likelihood(&Scalar { y: vec![y], at }, &[at], right);
        assert_likelihood(&ByRow { y: vec![y], x: vec![1.0], at }, &[at], right);
    }
}

#[test]
fn a_probit_probability_never_saturates() {
    model! {
        struct M { y: Vec<bool>, x: Vec<f64>, at: f64 = 0 }
        y ~ Bernoulli(p);
        let probit(p) = eta * x;
        eta ~ Normal(at, 1);
    }
    for (far, value, slope) in
        [(9.0, -43.62814911333, 9.108523105003), (40.0, -804.6084420138, 40.02496884721)]
    {
        assert_likelihood(&M { y: vec![true], x: vec![1.0], at: -far }, &[-far], (value, slope));
        assert_likelihood(&M { y: vec![false], x: vec![1.0], at: far }, &[far], (value, -slope));
    }
}

model! {
    struct Exposed { y: Vec<u32>, exposure: Vec<f64>, at: f64 = 0 }
    y ~ Poisson(abs(b) * exposure);
    b ~ Normal(at, 1);
}

#[test]
fn a_large_count_keeps_its_digits() {
    model! { struct Common { y: Vec<u32> } y ~ Poisson(abs(m)); m ~ Normal(1001000, 1); }
    let (at, right) = (1_001_000.0, (-8.326360811987, -9.990009990010e-4));
    assert_likelihood(&Common { y: vec![1_000_000] }, &[at], right);
    assert_likelihood(&Exposed { y: vec![1_000_000], exposure: vec![1.0], at }, &[at], right);
}

#[test]
fn no_exposure_and_no_events_add_nothing() {
    model! { struct Linked { y: Vec<u32>, exposure: Vec<f64> } y ~ Poisson(exp(b) * exposure); b ~ Normal(2, 1); }
    assert_likelihood(&Exposed { y: vec![0], exposure: vec![0.0], at: 2.0 }, &[2.0], (0.0, 0.0));
    assert_likelihood(&Linked { y: vec![0], exposure: vec![0.0] }, &[2.0], (0.0, 0.0));
}

#[test]
fn censoring_and_truncation_reach_the_far_tails() {
    model! {
        struct Censored { y: Vec<f64>, c: Vec<bool> }
        y ~ Normal(mu, 1).right_censored(c).left_censored(!c);
        mu ~ Normal(0, 1);
    }
    for (y, value, slope) in
        [(9.0, -43.62814911333, 9.108523105003), (40.0, -804.6084420138, 40.02496884721)]
    {
        assert_likelihood(&Censored { y: vec![y], c: vec![true] }, &[0.0], (value, slope));
        assert_likelihood(&Censored { y: vec![-y], c: vec![false] }, &[0.0], (value, -slope));
    }
    model! { struct Above { y: Vec<f64> } y ~ Normal(mu, 1).truncated(40..); mu ~ Normal(0, 1); }
    assert_likelihood(&Above { y: vec![40.5] }, &[0.0], (-16.43549651945, 0.4750311527927));
    model! { struct Between { y: Vec<f64> } y ~ Normal(mu, 1).truncated(9..10); mu ~ Normal(0, 1); }
    assert_likelihood(&Between { y: vec![9.5] }, &[0.0], (-2.415721900924, 0.3915437119876));
}

#[test]
fn a_negative_binomial_keeps_its_digits_near_the_poisson() {
    model! { struct M { y: Vec<u32> } y ~ NegativeBinomial(abs(m), abs(k)); (m, k) ~ Flat; }
    for (y, m, right) in [
        (1_000_000, 1_002_000.0, [-9.809204669109, -1.976206395945e-3, -1.465490828567e-10]),
        (3, 2.0, [-1.712317937548, 0.49999999, 9.999999833333e-17]),
    ] {
        for set in InstructionSet::available() {
            let mut gradient = [f64::NAN; 2];
            let value = M { y: vec![y] }
                .bind(&crate::nuts().instruction_set(set))
                .unwrap()
                .log_density(&[m, 1e8], &mut gradient);
            for (got, want) in [value, gradient[0], gradient[1]].into_iter().zip(right) {
                assert!(
                    (got - want).abs() <= (1e-9 * f64::abs(want)).max(1e-12),
                    "on {set}, {got:e} is not {want:e}"
                );
            }
        }
    }
}

#[test]
fn no_trials_add_nothing_at_any_probability() {
    model! { struct Common { y: Vec<u32>, at: f64 = 0 } y ~ Binomial(0, abs(p)); p ~ Normal(at, 1); }
    model! { struct ByRow { y: Vec<u32>, n: Vec<u32>, x: Vec<f64>, at: f64 = 0 } y ~ Binomial(n, p * x); p ~ Normal(at, 1); }
    for at in [0.0, 0.3, 1.0] {
        assert_likelihood(&Common { y: vec![0], at }, &[at], (0.0, 0.0));
        assert_likelihood(&ByRow { y: vec![0], n: vec![0], x: vec![1.0], at }, &[at], (0.0, 0.0));
    }
}

#[test]
fn a_power_of_zero_has_a_derivative() {
    model! { struct M { y: Vec<f64>, dose: Vec<f64> } y ~ Normal(powf(dose, h), 1); h ~ Normal(0.5, 1); }
    assert_likelihood(
        &M { y: vec![1.0, 2.0], dose: vec![0.0, 2.0] },
        &[0.5],
        (-2.50944994166, 0.574221925817),
    );
}

#[test]
fn an_argument_outside_its_range_is_impossible() {
    model! { struct Rate { y: Vec<u32> } y ~ Poisson(1 + b); b ~ Normal(0, 1); }
    model! { struct Chance { y: Vec<bool>, x: Vec<f64> } y ~ Bernoulli(b * x); b ~ Normal(0, 1); }
    let set = InstructionSet::widest();
    assert!(
        !Rate { y: vec![0] }
            .bind(&crate::nuts().instruction_set(set))
            .unwrap()
            .log_density(&[-2.0], &mut [0.0])
            .is_finite()
    );
    assert!(
        !Chance { y: vec![true], x: vec![1.0] }
            .bind(&crate::nuts().instruction_set(set))
            .unwrap()
            .log_density(&[2.0], &mut [0.0])
            .is_finite()
    );
}
