//! A Poisson regression on four predictors.

use lacuna::prelude::*;
use rand::RngExt;

use crate::by_hand::{ByHand, Row};
use crate::support::{normals, rng};

model! {
    pub struct Counts { y: Vec<u32>, x1: Vec<f64>, x2: Vec<f64>, x3: Vec<f64>, x4: Vec<f64> }

    y ~ Poisson(rate);
    let ln(rate) = a + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4;
    (a, b1, b2, b3, b4) ~ Normal(0, 1);
}

pub fn simulate(rows: usize) -> Counts {
    let mut rng = rng();
    let [x1, x2, x3, x4] = std::array::from_fn(|_| normals(rows, &mut rng));
    let rate = |at: usize| (1.0 + 0.4 * x1[at] - 0.25 * x2[at] + 0.1 * x3[at]).exp();
    let y = (0..rows)
        .map(|at| rng.sample(rand_distr::Poisson::new(rate(at)).unwrap()) as u32)
        .collect();
    Counts { y, x1, x2, x3, x4 }
}

pub struct Count {
    y: f64,
    x: [f64; 4],
}

pub fn by_hand(data: &Counts) -> ByHand<Count> {
    let row = |at: usize| Count {
        y: data.y[at].into(),
        x: [&data.x1, &data.x2, &data.x3, &data.x4].map(|x| x[at]),
    };
    ByHand::new((0..data.y.len()).map(row), Vec::new())
}

impl Row for Count {
    const PARAMETERS: &[&str] = &["a", "b1", "b2", "b3", "b4"];

    fn log_density(rows: &[Self], position: &[f64], gradient: &mut [f64]) -> f64 {
        let parameters @ [a, b @ ..]: [f64; 5] = *position.last_chunk().unwrap();
        let mut slopes = parameters.map(|parameter| -parameter);
        let mut total =
            -0.5 * parameters.iter().map(|parameter| parameter * parameter).sum::<f64>();
        for row in rows {
            let ln_rate = b.iter().zip(&row.x).fold(a, |sum, (b, x)| sum + b * x);
            let rate = ln_rate.exp();
            total += row.y * ln_rate - rate;
            slopes[0] += row.y - rate;
            slopes[1..].iter_mut().zip(&row.x).for_each(|(slope, x)| *slope += (row.y - rate) * x);
        }
        gradient.copy_from_slice(&slopes);
        total
    }
}
