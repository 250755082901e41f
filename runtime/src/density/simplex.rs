//! The fewest points of equal weight that have the means and covariance of many rows.

use nalgebra::DMatrix;

/// How many rows join a QR factor at a time.
const BLOCK: usize = 256;

/// 0 for a finite value. A column is NaN only where it is not used, and rows must agree in this so
/// that it spoils no other.
pub fn oddity(value: f64) -> f64 {
    if value.is_finite() { 0.0 } else { value }
}

/// Each point's value in every column. Only the first `quadratic` columns keep their covariance, and
/// there must be more rows than that. The points are the rows' QR factor, turned so that its column
/// of ones is constant again.
pub fn corners(
    rows: &[usize],
    [columns, quadratic]: [usize; 2],
    column: impl FnMut(usize, &[usize]) -> Vec<f64>,
) -> Vec<Vec<f64>> {
    let (count, corners) = (rows.len() as f64, quadratic + 1);
    let (means, factor) = moments(rows, [columns, corners], column);
    let point = |corner: usize| {
        // Helmert's contrasts, which are orthonormal and sum to 0.
        let contrast = |j: usize| {
            let size = if corner == j { -(j as f64) } else { f64::from(corner < j) };
            size * (corners as f64 / (count * (j * (j + 1)) as f64)).sqrt()
        };
        let offset =
            |at: usize| (1..corners).map(|j| contrast(j) * factor[(j, at + 1)]).sum::<f64>();
        means
            .iter()
            .enumerate()
            .map(|(at, mean)| if at < quadratic { mean + offset(at) } else { *mean })
            .collect()
    };
    (0..corners).map(point).collect()
}

/// Each column's mean, and the QR factor of a column of ones and the first few. All are found from
/// offsets to the first row, so that a large common part costs no digits.
fn moments(
    all: &[usize],
    [columns, width]: [usize; 2],
    mut column: impl FnMut(usize, &[usize]) -> Vec<f64>,
) -> (Vec<f64>, DMatrix<f64>) {
    let (mut origins, mut totals, mut factor) =
        (Vec::new(), vec![0.0; columns], DMatrix::zeros(0, width));
    for rows in all.chunks(BLOCK.max(4 * width)) {
        let above = factor.nrows();
        factor = factor.resize_vertically(above + rows.len(), 1.0);
        for (at, total) in totals.iter_mut().enumerate() {
            let mut offsets = column(at, rows);
            origins.extend((at == origins.len()).then_some(offsets[0]));
            offsets
                .iter_mut()
                .for_each(|x| *x = if x.is_finite() { *x - origins[at] } else { 0.0 });
            *total += offsets.iter().sum::<f64>();
            if at + 1 < width {
                factor.view_range_mut(above.., at + 1).copy_from_slice(&offsets);
            }
        }
        factor = factor.qr().unpack_r();
    }
    let means = origins.iter().zip(totals).map(|(origin, total)| origin + total / all.len() as f64);
    (means.collect(), factor)
}
