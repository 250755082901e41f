//! Contrasts, and the probability of a condition.

use lacuna::prelude::*;

use crate::clinic::MILK;
use crate::support::{assert_mentions, milk::Milk};

#[test]
fn arithmetic_on_draws_gives_what_the_model_computes() {
    let [a, b_n, b_m] = [Milk::a, Milk::b_n, Milk::b_m].map(|handle| MILK.draws(handle));
    let by_hand = a + b_n * MILK.draws(Milk::neocortex).at(1) + 2.09f64.ln() * b_m;
    let by_model = MILK.draws(Milk::mu).at(1);
    assert_eq!(by_hand.chains().len(), 4);
    assert_eq!((by_hand - by_model).probability_that(|error| error.abs() < 1e-12), 1.0);
}

#[test]
fn each_operator_keeps_its_operands_in_order() {
    let [x, y] = [[6.0, 8.0], [3.0, 2.0]].map(|own| Draws::from_chains(&[own]).unwrap());
    assert_eq!((&x - &y).values(), [3.0, 6.0]);
    assert_eq!((&x / y.clone()).values(), [2.0, 4.0]);
    assert_eq!((24.0 / &x - 1.0).values(), [3.0, 2.0]);
    assert_eq!((1.0 - -x / 2.0).values(), [4.0, 5.0]);
}

#[test]
fn draws_of_different_shapes_are_not_paired() {
    let two = Draws::from_chains(&[[1.0, 2.0], [3.0, 4.0]]).unwrap();
    let one = Draws::from_chains(&[two.values()]).unwrap();
    assert_mentions(&two.combine(&one, f64::max).unwrap_err(), &["2 chain(s)", "4 in 1"]);
}

#[test]
fn a_condition_on_undefined_draws_has_no_probability() {
    let logs = Draws::from_chains(&[[-1.0, 2.0]]).unwrap().map(f64::ln);
    assert!(logs.probability_that(|log| log > 0.0).is_nan());
}
