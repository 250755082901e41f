//! Bad data is an error before warm-up that names the column, the row and the value.

use lacuna::Error;
use lacuna::prelude::*;

use crate::read;
use crate::{assert_mentions, nuts};

#[track_caller]
fn assert_refused(data: impl Model, parts: &[&str]) {
    let error = data.sample(&nuts()).unwrap_err();
    assert!(matches!(error, Error::Data { .. }), "{error}");
    assert_mentions(&error, parts);
}

model! { struct Slope { y: Vec<f64>, x: Vec<f64> } y ~ Normal(b * x, 1); b ~ Normal(0, 1); }

#[test]
fn a_count_is_never_rounded_or_wrapped() {
    model! { struct M { k: Vec<u32> } k ~ Poisson(m); m ~ Exponential(1); }
    for text in ["2.7", "-1", "4294967296", "NA"] {
        assert_mentions(
            &read::<M>(format!("k\n1\n{text}\n")).unwrap_err(),
            &["`k`", "row 1", text],
        );
    }
}

#[test]
fn only_an_option_column_can_have_gaps() {
    let with = |x| Slope { y: vec![0.0; 2], x: vec![1.0, x] };
    assert_refused(with(f64::NAN), &["`x`", "row 1", "NaN", "Vec<Option<f64>>"]);
    assert_refused(with(f64::INFINITY), &["`x`", "row 1", "inf"]);
    let from_file = |text| read::<Slope>(format!("y,x\n0,1\n0,{text}\n")).unwrap_err();
    assert_mentions(&from_file("NaN"), &["`x`", "row 1", "NaN", "Vec<Option<f64>>"]);
    assert_mentions(&from_file(""), &["`x`", "row 1", "Vec<Option<f64>>"]);
    assert_mentions(&from_file("inf"), &["`x`", "row 1", "inf"]);
}

#[test]
fn an_observation_must_be_in_its_support() {
    model! { struct M { y: Vec<Option<f64>> } y ~ LogNormal(m, 1); m ~ Normal(0, 1); }
    assert_refused(
        M { y: vec![Some(0.5), None, Some(-1.0)] },
        &["`y`", "row 2", "-1", "LogNormal", "above 0"],
    );
    assert_refused(M { y: vec![Some(0.0)] }, &["`y`", "row 0", "above 0"]);
    assert_refused(M { y: vec![None, Some(f64::NAN)] }, &["`y`", "row 1", "`None`"]);

    model! { struct Waits { y: Vec<Option<f64>> } y ~ Exponential(r); r ~ Exponential(1); }
    assert_refused(Waits { y: vec![None, Some(-1.0)] }, &["`y`", "row 1", "0 or more"]);
    assert!(Waits { y: vec![Some(0.0), None, Some(1.0)] }.sample(&nuts()).is_ok());

    model! { struct Coded { y: Vec<u32> } y ~ Bernoulli(inv_logit(a)); a ~ Normal(0, 1); }
    assert_refused(Coded { y: vec![1, 2] }, &["`y`", "row 1", "is 2"]);
}

#[test]
fn every_kind_of_support_is_checked() {
    macro_rules! check {
        ($words:expr, $($distribution:tt)*) => {{
            model! { struct M { y: Vec<Option<f64>> } y ~ $($distribution)*; mu ~ Exponential(1); }
            assert_refused(M { y: vec![Some(0.5), None, Some(-1.0)] }, &["`y`", "row 2", "is -1", $words]);
        }};
    }
    check!("above 0", Gamma(mu, 1));
    check!("above 0", Beta(mu, 1));
    check!("0 or more", Uniform(0, 1));
    check!("0 or more", Normal(mu, 1).truncated(0..));
}

#[test]
fn successes_cannot_pass_trials() {
    model! { struct M { k: Vec<u32>, n: Vec<u32> } k ~ Binomial(n, p); p ~ Beta(1, 1); }
    assert_refused(M { k: vec![1, 6], n: vec![5, 5] }, &["`k`", "row 1", "k = 6", "n = 5"]);
}

#[test]
fn a_response_must_have_a_category() {
    model! { struct M { y: Vec<u32> } y ~ OrderedLogistic(0, cut); cut ~ Normal(0, 1).ordered(2); }
    assert_refused(M { y: vec![1, 0] }, &["`y`", "row 1", "from 1 to 3"]);
    assert_refused(M { y: vec![4] }, &["`y`", "row 0", "is 4"]);
}

#[test]
fn a_group_has_one_value() {
    model! { struct M { g: Vec<String>, #[per(g)] u: Vec<f64> } a[g] ~ Normal(ln(u), 1); }
    let g = crate::language::texts("A B A");
    assert_refused(
        M { g: g.clone(), u: vec![1.0, 5.0, 2.0] },
        &["`u`", "group A", "1 in row 0", "2 in row 2"],
    );
    assert_refused(M { g, u: vec![1.0, 0.0, 1.0] }, &["`u`", "at B", "ln(u)"]);
}

#[test]
fn a_value_that_breaks_an_expression_is_named_with_it() {
    model! { struct M { y: Vec<f64>, x: Vec<f64>, w: Vec<f64> } y ~ Normal(b * ln(x), w); b ~ Normal(0, 1); }
    let (good, bad) = (vec![1.0, 1.0], vec![1.0, 0.0]);
    assert_refused(
        M { y: good.clone(), x: bad.clone(), w: good.clone() },
        &["`x`", "row 1", "`ln(x)`", "is 0"],
    );
    assert_refused(
        M { y: good.clone(), x: good, w: bad },
        &["`w`", "row 1", "Normal(b * ln(x), w)", "sd"],
    );
}

#[test]
fn every_function_checks_its_argument() {
    model! {
        struct M { y: Vec<f64>, p: Vec<f64>, q: Vec<f64>, r: Vec<f64>, s: Vec<Option<f64>>, t: Vec<f64> }
        y ~ Normal(b / p + sqrt(q - 1) + logit(r) + powf(s - 1, b) + standardize(t), 1);
        s ~ LogNormal(2, 0.1);
        b ~ Normal(0, 1);
    }
    let good = || M {
        y: vec![0.0; 2],
        p: vec![1.0; 2],
        q: vec![1.0; 2],
        r: vec![0.5; 2],
        s: vec![None, Some(2.0)],
        t: vec![1.0, 2.0],
    };
    assert!(good().bind(&crate::nuts()).is_ok());
    assert_refused(M { p: vec![1.0, 0.0], ..good() }, &["`p`", "row 1", "divisor"]);
    assert_refused(
        M { q: vec![1.0, 0.5], ..good() },
        &["`q`", "row 1", "sqrt(q - 1)", "is -0.5 when q = 0.5"],
    );
    assert_refused(M { r: vec![0.5, 1.0], ..good() }, &["`r`", "row 1", "logit(r)"]);
    assert_refused(M { s: vec![None, Some(0.5)], ..good() }, &["`s`", "row 1", "powf(s - 1, b)"]);
    assert_refused(M { t: vec![3.0; 2], ..good() }, &["`t`", "standardize(t)", "is 0"]);
}

#[test]
fn a_row_that_no_parameter_can_mend_is_named() {
    model! { struct Scaled { y: Vec<f64>, w: Vec<f64> } y ~ Normal(0, s * w); s ~ Exponential(1); }
    assert_refused(
        Scaled { y: vec![1.0; 2], w: vec![1.0, 0.0] },
        &["`w`", "row 1", "w = 0", "s * w"],
    );
    assert_refused(Scaled { y: vec![1.0; 2], w: vec![1.0, -2.0] }, &["`w`", "row 1", "w = -2"]);

    model! { struct Exposed { k: Vec<u32>, t: Vec<f64> } k ~ Poisson(r * t); r ~ Exponential(1); }
    assert_refused(
        Exposed { k: vec![0, 3], t: vec![0.0; 2] },
        &["`k`", "`t`", "row 1", "k = 3", "t = 0"],
    );
}

#[test]
fn a_constant_is_checked_too() {
    model! { struct M { y: Vec<f64>, spread: f64 = 1 } y ~ Normal(b, 1); b ~ Normal(0, spread); }
    assert_refused(M { y: vec![], spread: -1.0 }, &["`spread`", "is -1", "above 0"]);
    assert_refused(M { y: vec![], spread: f64::NAN }, &["`spread`", "NaN"]);
}

#[test]
fn nothing_is_recycled_or_cut_short() {
    for length in [2, 1, 0] {
        let data = Slope { y: vec![0.0; 3], x: vec![1.0; length] };
        assert_refused(data, &["`y` has 3", &format!("`x` has {length}")]);
    }
}
