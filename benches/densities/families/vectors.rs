//! Design matrices and Gaussian processes.

use lacuna::prelude::*;

use super::*;
use crate::cases::DesignMatrix;

pub fn design_matrix(rows: usize) -> (impl Model, impl LogDensity) {
    let [y, x @ ..]: [_; 6] = columns(rows);
    let table = Vec::from_iter((0..rows).map(|at| (y[at], x.each_ref().map(|x| x[at]))));
    let twin = Twin::new(each("beta[#]", 5), "free(sigma)", move |position, slopes| {
        let (mut squares, mut sums, precision) = (0.0, [0.0; 5], (-2.0 * position[5]).exp());
        for (y, x) in &table {
            let residual = y - dot(x, &position[..5]);
            squares += residual * residual;
            add_multiple(&mut sums, residual, x);
        }
        add_multiple(slopes, precision, &sums);
        residuals(rows, squares, position[5], precision, &mut slopes[5])
            + half_normal_prior(position[5], &mut slopes[5], 10.0)
            + normal_prior(&position[..5], slopes, 10.0)
    });
    (DesignMatrix { y, x: Matrix::from_fn(rows, 5, |row, column| x[column][row]) }, twin)
}

pub fn gaussian_process(rows: usize) -> (impl Model, impl LogDensity) {
    model! {
        struct Process { y: Vec<u32>, x: Vec<f64> }
        y ~ Poisson(exp(f[row]));
        f[..] ~ MvNormal(0, cov = exp_quad(x, amplitude, length, 0.01));
        (amplitude, length) ~ Exponential(1);
    }
    let ([x], n) = (columns(rows), rows);
    let data = Process { y: x.iter().map(|x| x.exp() as u32).collect(), x: x.clone() };
    let (y, [mut kernel, mut factor, mut adjoint]) =
        (data.y.clone(), [0; 3].map(|_| vec![0.0; n * n]));
    let twin = Twin::new(
        each("free(f[#])", n),
        "free(amplitude) free(length)",
        move |position, slopes| {
            let (z, decay, mut total) =
                (&position[..n], -0.5 * (-2.0 * position[n + 1]).exp(), 0.0);
            let exponent = |i: usize, j: usize| decay * (x[i] - x[j]).powi(2);
            for i in 0..n {
                for j in 0..=i {
                    kernel[i * n + j] = (2.0 * position[n] + exponent(i, j)).exp();
                    let rest =
                        kernel[i * n + j] - dot(&factor[i * n..][..j], &factor[j * n..][..j]);
                    factor[i * n + j] =
                        if i == j { (rest + 0.01).sqrt() } else { rest / factor[j * n + j] };
                }
                let (row, y) = (&factor[i * n..][..=i], f64::from(y[i]));
                let f = dot(row, z);
                let rate = f.exp();
                total += y * f - rate;
                add_multiple(slopes, y - rate, row);
                adjoint[i * n..][..=i]
                    .iter_mut()
                    .zip(z)
                    .for_each(|(slope, z)| *slope = (y - rate) * z);
            }
            let mut sums = [0.0; 2];
            for i in (0..n).rev() {
                let (above, row) = adjoint.split_at_mut(i * n);
                for j in (0..=i).rev() {
                    let (share, times) =
                        (row[j] / factor[j * n + j], if i == j { 1.0 } else { 2.0 });
                    add_multiple(&mut row[..j], -share, &factor[j * n..]);
                    if j < i {
                        add_multiple(&mut above[j * n..][..=j], -share, &factor[i * n..]);
                    }
                    add_multiple(
                        &mut sums,
                        times * share * kernel[i * n + j],
                        &[1.0, -exponent(i, j)],
                    );
                }
            }
            slopes[n..].copy_from_slice(&sums);
            total
                + normal_prior(z, slopes, 1.0)
                + exponential_prior(&position[n..], &mut slopes[n..])
        },
    );
    (data, twin)
}
