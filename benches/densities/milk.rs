//! The milk model by hand.

use crate::by_hand::{ByHand, Cell, Row};
use crate::support::milk::Milk;

pub struct Species {
    kcal: f64,
    ln_mass: f64,
    neocortex: Cell,
}

pub fn by_hand(data: &Milk) -> ByHand<Species> {
    let mut names = Vec::new();
    let neocortex = Cell::column("neocortex", &data.neocortex, &mut names);
    let row = |(at, neocortex): (usize, Cell)| Species {
        kcal: data.kcal[at],
        ln_mass: data.mass[at].ln(),
        neocortex,
    };
    ByHand::new(neocortex.into_iter().enumerate().map(row), names)
}

impl Row for Species {
    const PARAMETERS: &[&str] = &["a", "b_n", "b_m", "g_m", "a_n", "free(sigma)", "free(sigma_n)"];

    fn log_density(rows: &[Self], position: &[f64], gradient: &mut [f64]) -> f64 {
        let [a, b_n, b_m, g_m, a_n, ln_sigma, ln_sigma_n] = *position.last_chunk().unwrap();
        let (variance, variance_n) = ((2.0 * ln_sigma).exp(), (2.0 * ln_sigma_n).exp());
        let (precision, precision_n) = (variance.recip(), variance_n.recip());
        let [mut d_a, mut d_b_n, mut d_b_m, mut d_g_m, mut d_a_n, mut squares, mut squares_n] =
            [0.0; 7];
        for row in rows {
            let neocortex = row.neocortex.value(position);
            let residual = row.kcal - (a + b_n * neocortex + b_m * row.ln_mass);
            let residual_n = neocortex - (a_n + g_m * row.ln_mass);
            d_a += residual;
            d_b_n += residual * neocortex;
            d_b_m += residual * row.ln_mass;
            d_a_n += residual_n;
            d_g_m += residual_n * row.ln_mass;
            squares += residual * residual;
            squares_n += residual_n * residual_n;
            row.neocortex
                .set_slope(gradient, b_n * precision * residual - precision_n * residual_n);
        }
        let (fit, fit_n, others) =
            (squares * precision, squares_n * precision_n, rows.len() as f64 - 1.0);
        *gradient.last_chunk_mut().unwrap() = [
            d_a * precision - a * 1e-4,
            d_b_n * precision - b_n,
            d_b_m * precision - b_m,
            d_g_m * precision_n - g_m,
            d_a_n * precision_n - (a_n - 0.5),
            fit - others - 2.0 * variance / (1.0 + variance),
            fit_n - others - 2.0 * variance_n / (1.0 + variance_n),
        ];
        let priors = a * a * 1e-4 + b_n * b_n + b_m * b_m + g_m * g_m + (a_n - 0.5).powi(2);
        -0.5 * (fit + fit_n + priors)
            - others * (ln_sigma + ln_sigma_n)
            - variance.ln_1p()
            - variance_n.ln_1p()
    }
}
