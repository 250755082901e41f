//! Generated code is a good guest, and handles reach every variable.

use lacuna::prelude::*;

use crate::milk::Milk;
use crate::{nuts, published_milk};

#[test]
fn a_let_is_computed_from_each_draw() {
    let milk = published_milk();
    let fit = milk.sample(&nuts()).unwrap();
    let [a, b_n, b_m] = [Milk::a, Milk::b_n, Milk::b_m].map(|handle| fit.draws(handle));
    for (row, (mu, neocortex)) in
        fit.draws(Milk::mu).iter().zip(fit.draws(Milk::neocortex).iter()).enumerate()
    {
        assert_eq!(milk.neocortex[row].is_none(), neocortex.sd() > 0.0);
        for (at, mu) in mu.values().iter().enumerate() {
            let by_hand = a.values()[at]
                + b_n.values()[at] * neocortex.values()[at]
                + b_m.values()[at] * milk.mass[row].ln();
            assert!((mu - by_hand).abs() < 1e-14);
        }
    }
    assert_eq!(fit.draws(Milk::mu).len(), 29);
    assert_eq!(fit.draws(Milk::mass).at(28).mean(), 54.95);
}

#[test]
#[should_panic(expected = "there is no element 29 in `mu`, whose elements are 0, 1")]
fn a_row_past_the_end_is_named() {
    published_milk().sample(&nuts()).unwrap().draws(Milk::mu).at(29);
}

#[test]
fn a_constant_changes_without_recompiling() {
    model! { struct M { centre: f64 = 2.0 * std::f64::consts::PI } a ~ Normal(centre, 0.001); let twice = 2 * centre; }
    for data in [M::default(), M { centre: -40.0 }] {
        let fit = data.sample(&nuts()).unwrap();
        assert!((fit.draws(M::a).mean() - data.centre).abs() < 0.001);
        assert_eq!(fit.draws(M::twice).interval(1.0), (2.0 * data.centre, 2.0 * data.centre));
    }
}

#[expect(
    dead_code,
    non_upper_case_globals,
    non_camel_case_types,
    reason = "these are here to collide"
)]
mod crowded {
    const mu: u8 = 0;
    const position: u8 = 0;
    const v0: u8 = 0;
    struct Option;
    struct Some;
    struct Default;
    struct usize;
    struct S;

    lacuna::model! {
        /// Its columns share their names with a method, a keyword and functions.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Awkward {
            /// The outcome.
            sample: Vec<f64>,
            r#type: Vec<bool>,
            ln: Vec<f64>,
            bind: Vec<u32>,
        }

        /// The likelihood.
        sample ~ Normal(mu + r#type * ln(ln) + bind, λ);
        mu ~ Normal(0, 1);
        λ ~ LogNormal(0, 0.1);
    }
}

#[test]
fn names_in_the_model_and_around_it_do_not_collide() {
    use crowded::Awkward;
    let data: Awkward = crate::read("sample,type,ln,bind\n1,true,2,0\n").unwrap();
    let fit = data.clone().sample(&nuts()).unwrap();
    assert_eq!(fit.posterior().names(), ["mu", "λ"]);
    assert_eq!(fit.draws(Awkward::r#type).at(0).mean(), 1.0);
    assert_ne!(data, Awkward::default());
}

#[test]
fn an_expression_from_another_macro_keeps_its_precedence() {
    macro_rules! doubled {
        ($name:ident, $column:ty, $value:expr) => {
            model! { struct $name { x: $column } a ~ Normal(0, 1); let doubled = 2 * $value + x; }
        };
    }
    doubled!(M, Vec<f64>, 1 + 2);
    assert_eq!(M { x: vec![0.0] }.sample(&nuts()).unwrap().draws(M::doubled).at(0).mean(), 6.0);
}

#[test]
fn results_can_cross_threads() {
    let fit = std::thread::spawn(|| published_milk().sample(&nuts())).join().unwrap().unwrap();
    let mu = fit.draws(Milk::mu);
    assert_eq!(
        std::thread::spawn(move || mu.at(0).mean()).join().unwrap(),
        fit.draws(Milk::mu).at(0).mean()
    );
}
