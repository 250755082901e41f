//! What the optimiser leaves in the loop over rows, for a few small models.

use super::lowered;
use crate::graph::{Op, Unary};
use crate::schedule::Step;

/// The staged columns, then the costly functions that the loop still calls.
fn row_work(fields: &str, statements: &str) -> (Vec<String>, Vec<Unary>) {
    let text =
        format!("struct M {{ {fields} }} (a, b) ~ Normal(0, 1); s ~ HalfNormal(1); {statements}");
    let work = lowered(&text, |graph, _, model| {
        let on_rows = |axis| graph.is_rows(axis);
        let (mut columns, mut costly) = (Vec::new(), Vec::new());
        for step in crate::compile(model).1.steps {
            let Step::Loop(pass) = step else { continue };
            if pass.axes.iter().any(on_rows) {
                assert!(columns.is_empty() && costly.is_empty(), "the rows are passed over twice");
                columns.extend(pass.columns.iter().map(ToString::to_string));
                costly.extend(pass.body.iter().filter_map(|term| match term.op() {
                    Op::Unary(op, _) if op.is_costly() => Some(op),
                    _ => None,
                }));
            }
        }
        columns.sort();
        (columns, costly)
    });
    work.expect("the model is well formed")
}

#[test]
fn functions_of_data_or_of_parameters_alone_leave_the_loop() {
    let (columns, costly) = row_work("y: Vec<f64>, x: Vec<f64>", "y ~ Normal(a + b * ln(x), s);");
    assert_eq!((columns, costly), (vec!["Ln(x)".into(), "y".into()], vec![]));
}

#[test]
fn a_scale_times_a_column_takes_no_logarithm_in_the_loop() {
    let (columns, costly) = row_work("y: Vec<f64>, w: Vec<f64>", "y ~ Normal(a, s * w);");
    assert_eq!((columns, costly), (vec!["(1 / w)".into(), "(y * (1 / w))".into()], vec![]));
}

#[test]
fn a_logistic_row_takes_one_exponential_however_it_is_written() {
    for statements in [
        "y ~ Bernoulli(inv_logit(a + b * x));",
        "y ~ Bernoulli(p); let logit(p) = a + b * x;",
        "y ~ Bernoulli(1 - p); let logit(p) = a + b * x;",
    ] {
        let (columns, costly) = row_work("y: Vec<bool>, x: Vec<f64>", statements);
        assert_eq!((columns, costly), (vec!["(y - 1)".into(), "x".into()], vec![Unary::Exp]));
    }
}

#[test]
fn a_log_link_cancels_and_the_factorial_is_summed_once() {
    let (columns, costly) = row_work("y: Vec<u32>, x: Vec<f64>", "y ~ Poisson(exp(a + b * x));");
    assert_eq!((columns, costly), (vec!["x".into(), "y".into()], vec![Unary::Exp]));
}

#[test]
fn the_logarithm_of_a_positive_cell_is_its_coordinate() {
    let (columns, costly) = row_work(
        "y: Vec<f64>, x: Vec<Option<f64>>",
        "y ~ Laplace(b * ln(x), s); x ~ LogNormal(a, 1);",
    );
    assert_eq!((columns, costly), (vec!["Ln(Observed(x))".into(), "y".into()], vec![]));
}

#[test]
fn a_common_rate_or_probability_needs_no_loop() {
    assert_eq!(row_work("y: Vec<u32>", "y ~ Poisson(s);"), (vec![], vec![]));
    assert_eq!(row_work("y: Vec<bool>", "y ~ Bernoulli(inv_logit(a));"), (vec![], vec![]));
    assert_eq!(row_work("y: Vec<f64>", "y ~ Exponential(s);"), (vec![], vec![]));
    assert_eq!(
        row_work("y: Vec<u32>", "y ~ ZeroInflated(inv_logit(a), Poisson(s));"),
        (vec![], vec![])
    );
}

#[test]
fn a_function_of_a_group_is_taken_once_for_each_group() {
    let (columns, costly) = row_work(
        "y: Vec<f64>, g: Vec<u32>",
        "y ~ Normal(m[g], exp(v[g])); (m[g], v[g]) ~ Normal(a, s);",
    );
    assert_eq!((columns, costly), (vec!["y".into()], vec![]));
}

#[test]
fn lags_of_data_are_columns() {
    let (columns, costly) =
        row_work("y: Vec<f64>", "for t in 1.. { y[t] ~ Normal(b * y[t - 1], s); }");
    assert_eq!((columns.len(), costly), (3, vec![]));
}

#[test]
fn columns_share_an_axis_only_if_they_meet() {
    let axes = |statements: &str| {
        let text = format!(
            "struct M {{ x: Vec<f64>, y: Vec<f64>, z: Vec<f64> }} m ~ Normal(0, 1); {statements}"
        );
        lowered(&text, |graph, _, _| graph.axes.borrow().len())
    };
    assert_eq!(axes("(x, y, z) ~ Normal(m, 1);"), Some(3));
    assert_eq!(axes("x ~ Normal(m, 1); y ~ Normal(z, 1);"), Some(2));
    assert_eq!(axes("x ~ Normal(m, 1); y ~ Normal(z, 1); let gap = x - z;"), Some(1));
}
