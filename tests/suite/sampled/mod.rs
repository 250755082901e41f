//! A sample of the compiler's random models, through the emitted code. The right answers are those
//! of each model as written, on dual numbers.

#![allow(clippy::approx_constant, reason = "the points are random")]

use lacuna::prelude::*;

fn bend<D: DualNum + Copy>(x: D, height: D) -> D {
    x.sin() * height
}

/// `point` has each unknown's name, its coordinate, and the direction of the slope along it.
fn assert_gives(
    data: &impl Model,
    eliminates: bool,
    point: &[(&str, f64, f64)],
    (value, slope): (f64, f64),
) {
    let nuts = if eliminates { Nuts::default() } else { crate::every_unknown() };
    let unmerged = nuts.clone().without(Rewrite::Merge).without(Rewrite::Compress);
    for (set, nuts) in
        InstructionSet::available().into_iter().flat_map(|set| [(set, &nuts), (set, &unmerged)])
    {
        let mut density = data.bind(&nuts.clone().instruction_set(set)).unwrap();
        let named = |at| {
            point.iter().find(|(name, ..)| {
                [name.to_string(), format!("free({name})")].contains(&density.name(at))
            })
        };
        let (position, direction): (Vec<f64>, Vec<f64>) = (0..density.dimension())
            .map(|at| named(at).unwrap())
            .map(|&(_, at, direction)| (at, direction))
            .unzip();
        assert_eq!(position.len(), point.len());
        // The second time, the buffers are not fresh.
        for _ in 0..2 {
            let mut gradient = vec![f64::NAN; position.len()];
            let got = density.log_density(&position, &mut gradient);
            let got_slope: f64 = gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
            assert!(
                (got - value).abs() < 1e-6
                    && (got_slope - slope).abs() < 1e-6 + 1e-10 * slope.abs(),
                "on {set}: {got} and {got_slope}"
            );
        }
    }
}

include!("models.txt");
