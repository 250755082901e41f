//! Nothing is allocated for a gradient, a leapfrog step or a draw. This is a program of its own
//! because it replaces the allocator.

#[path = "../examples/milk.rs"]
#[expect(dead_code, reason = "only the example's model is wanted")]
mod example;

use allocation_counter::measure;
use lacuna::prelude::*;

fn milk() -> example::Milk {
    Model::from_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/milk.csv")).unwrap()
}

#[test]
fn a_gradient_allocates_nothing() {
    for set in InstructionSet::available() {
        let (mut density, mut gradient) =
            (milk().bind(&Nuts::default().instruction_set(set)).unwrap(), [0.0; 7]);
        let allocations =
            measure(|| assert!(density.log_density(&[0.5; 7], &mut gradient).is_finite()));
        assert_eq!(allocations.count_total, 0);
    }
}

#[test]
fn more_draws_take_no_more_allocations() {
    let allocations = |draws| {
        let (density, nuts) = (
            milk().bind(&Nuts::default()).unwrap(),
            Nuts::default().seed(1).threads(1).draws(draws),
        );
        measure(|| drop(nuts.sample(&density).unwrap())).count_total
    };
    // The first run on a thread also sets up the linear algebra's buffers.
    allocations(2000);
    assert_eq!(allocations(2000), allocations(8000));
}
