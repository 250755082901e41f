//! A logistic regression on ten predictors, two of which each lack a fifth of their cells.

use rand::RngExt;

use crate::by_hand::{ByHand, Cell, Row};
use crate::cases::LogisticMissing;
use crate::support::{normals, rng, with_gaps};

pub fn simulate(rows: usize) -> LogisticMissing {
    const SLOPES: [f64; 10] = [0.8, -0.6, 0.5, -0.4, 0.3, -0.2, 0.1, 0.0, 0.25, -0.15];
    let mut rng = rng();
    let mut x: [Vec<f64>; 10] = std::array::from_fn(|_| normals(rows, &mut rng));
    for column in 0..2 {
        x[column] = (0..rows).map(|at| 0.6 * x[column + 2][at] + 0.8 * x[column][at]).collect();
    }
    let log_odds =
        |at: usize| x.iter().zip(SLOPES).fold(-0.3, |sum, (x, slope)| sum + slope * x[at]);
    let y = (0..rows).map(|at| rng.random_bool(1.0 / (1.0 + (-log_odds(at)).exp()))).collect();
    let [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10] = x;
    let [x1, x2] = [x1, x2].map(|column| with_gaps(column, 0.2, &mut rng));
    LogisticMissing { y, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10 }
}

pub struct Case {
    sign: f64,
    incomplete: [Cell; 2],
    complete: [f64; 8],
}

pub fn by_hand(data: &LogisticMissing) -> ByHand<Case> {
    let mut names = Vec::new();
    let (x1, x2) =
        (Cell::column("x1", &data.x1, &mut names), Cell::column("x2", &data.x2, &mut names));
    let complete =
        [&data.x3, &data.x4, &data.x5, &data.x6, &data.x7, &data.x8, &data.x9, &data.x10];
    let row = |at: usize| Case {
        sign: if data.y[at] { 1.0 } else { -1.0 },
        incomplete: [x1[at], x2[at]],
        complete: complete.map(|column| column[at]),
    };
    ByHand::new((0..data.y.len()).map(row), names)
}

impl Row for Case {
    const PARAMETERS: &[&str] = &[
        "a", "b1", "b2", "b3", "b4", "b5", "b6", "b7", "b8", "b9", "b10", "a1", "g1", "a2", "g2",
        "free(s1)", "free(s2)",
    ];

    fn log_density(rows: &[Self], position: &[f64], gradient: &mut [f64]) -> f64 {
        let parameters: [f64; 17] = *position.last_chunk().unwrap();
        let [a, b1, b2, b @ .., a1, g1, a2, g2, ln_s1, ln_s2] = parameters;
        let scales = [ln_s1.exp(), ln_s2.exp()];
        let precisions = scales.map(|scale| scale.powi(-2));
        let (mut total, mut slopes, mut squares) = (0.0, [0.0; 17], [0.0; 2]);
        for row in rows {
            let x = row.incomplete.map(|cell| cell.value(position));
            let log_odds = b
                .iter()
                .zip(&row.complete)
                .fold(a + b1 * x[0] + b2 * x[1], |sum, (b, x)| sum + b * x);
            let margin = row.sign * log_odds;
            let odds = (-margin.abs()).exp();
            total += margin.min(0.0) - odds.ln_1p();
            let error = row.sign * if margin > 0.0 { odds } else { 1.0 } / (1.0 + odds);
            slopes[0] += error;
            slopes[3..11].iter_mut().zip(&row.complete).for_each(|(slope, x)| *slope += error * x);
            for (k, (b, a, g)) in [(b1, a1, g1), (b2, a2, g2)].into_iter().enumerate() {
                let residual = x[k] - (a + g * row.complete[k]);
                slopes[1 + k] += error * x[k];
                slopes[11 + 2 * k] += residual;
                slopes[12 + 2 * k] += residual * row.complete[k];
                squares[k] += residual * residual;
                row.incomplete[k].set_slope(gradient, b * error - precisions[k] * residual);
            }
        }
        let others = rows.len() as f64 - 1.0;
        for k in 0..2 {
            slopes[11 + 2 * k] *= precisions[k];
            slopes[12 + 2 * k] *= precisions[k];
            slopes[15 + k] = squares[k] * precisions[k] - others - scales[k];
            total -= 0.5 * squares[k] * precisions[k] + others * parameters[15 + k] + scales[k];
        }
        for (slope, parameter) in slopes.iter_mut().zip(&parameters[..15]) {
            *slope -= parameter;
            total -= 0.5 * parameter * parameter;
        }
        *gradient.last_chunk_mut().unwrap() = slopes;
        total
    }
}
