//! Work on whole vectors and triangles, without allocating. The macro's `graph::op` says what each
//! routine means. A triangle is the lower half of a square stored row by row.
//!
//! All of it is inlined into one function for each instruction set.

use fearless_simd::Simd;

use super::{VectorJob, dot, marginal};

#[derive(Clone, Copy)]
pub enum Routine {
    RunningSum,
    RunningSumBackwards,
    Largest,
    LargestAt,
    FarthestFirst,
    Cholesky,
    CholeskyAdjoint,
    Multiply,
    MultiplyTransposed,
    Solve,
    SolveTransposed,
    Outer,
    Backtrack,
    Precision,
    Marginal,
    MarginalAdjoint,
}

/// Vectors of `size` elements that lie `stride` apart. An array is a run of sheets, each of which
/// holds `stride` vectors side by side.
#[derive(Clone, Copy)]
pub struct Shape {
    pub size: usize,
    pub stride: usize,
}

impl Shape {
    /// Where an element lies in its vector.
    pub fn index(self, element: usize) -> usize {
        element / self.stride % self.size
    }

    /// The elements of the vector that this one is in.
    pub fn vector(self, element: usize) -> impl Iterator<Item = usize> {
        let first = element - self.index(element) * self.stride;
        (0..self.size).map(move |index| first + index * self.stride)
    }
}

pub struct RoutineCall<'a> {
    pub routine: Routine,
    pub shape: Shape,
    pub operands: usize,
    pub operand: &'a dyn Fn(usize) -> &'a [f64],
    pub result: &'a mut [f64],
}

#[inline(always)]
pub(super) fn add_multiple(target: &mut [f64], times: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += times * source;
    }
}

/// `W` neighbouring vectors at a time, each with the same triangle. The last few overlap those before.
#[inline(always)]
fn side_by_side<const W: usize>(
    routine: Routine,
    Shape { size, stride }: Shape,
    triangle: &[f64],
    x: &[f64],
    out: &mut [f64],
) {
    let is_transposed = matches!(routine, Routine::MultiplyTransposed | Routine::SolveTransposed);
    let is_solved = matches!(routine, Routine::Solve | Routine::SolveTransposed);
    for step in 0..size {
        let i = if is_transposed { size - 1 - step } else { step };
        let (others, diagonal) =
            (if is_transposed { i + 1..size } else { 0..i }, triangle[i * size + i]);
        let (own, sign) =
            if is_solved { (diagonal.recip(), -diagonal.recip()) } else { (diagonal, 1.0) };
        for first in (0..stride).step_by(W).map(|first| first.min(stride - W)) {
            let row = |all: &[f64], at: usize| {
                *all[at * stride + first..].first_chunk::<W>().expect("a sheet is whole")
            };
            let mut sums = row(x, i);
            sums.iter_mut().for_each(|x| *x *= own);
            for j in others.clone() {
                let weight =
                    sign * triangle[if is_transposed { j * size + i } else { i * size + j }];
                let other = row(if is_solved { out } else { x }, j);
                (0..W).for_each(|lane| sums[lane] += weight * other[lane]);
            }
            out[i * stride + first..][..W].copy_from_slice(&sums);
        }
    }
}

/// One contiguous vector, along the triangle's rows.
#[inline(always)]
fn alone(routine: Routine, size: usize, triangle: &[f64], x: &[f64], out: &mut [f64]) {
    out.copy_from_slice(x);
    for step in 0..size {
        let i = if matches!(routine, Routine::SolveTransposed) { size - 1 - step } else { step };
        let (weights, diagonal) = (&triangle[i * size..][..i], triangle[i * size + i]);
        out[i] = match routine {
            Routine::Multiply => dot(weights, x) + diagonal * x[i],
            Routine::MultiplyTransposed => diagonal * x[i],
            Routine::Solve => (x[i] - dot(weights, out)) * diagonal.recip(),
            _ => out[i] * diagonal.recip(),
        };
        match routine {
            Routine::MultiplyTransposed => add_multiple(out, x[i], weights),
            Routine::SolveTransposed => {
                let solved = out[i];
                add_multiple(out, -solved, weights);
            }
            _ => {}
        }
    }
}

/// A matrix that is not positive definite gives NaN. It goes by columns, whose elements need not
/// wait for each other.
#[inline(always)]
pub fn cholesky(matrix: &[f64], size: usize, factor: &mut [f64]) {
    for j in 0..size {
        let (own, below) = factor[j * size..].split_at_mut(size);
        own[j] = (matrix[j * size + j] - dot(&own[..j], own)).sqrt();
        let reciprocal = own[j].recip();
        for (row, given) in
            below.chunks_exact_mut(size).zip(matrix[(j + 1) * size..].chunks_exact(size))
        {
            row[j] = (given[j] - dot(&own[..j], row)) * reciprocal;
        }
    }
}

/// The steps of [`cholesky`] in reverse, in place on the derivative with respect to the factor.
#[inline(always)]
fn cholesky_adjoint(factor: &[f64], size: usize, adjoint: &mut [f64]) {
    for j in (0..size).rev() {
        let ((own, below), (pivot, lower)) =
            (adjoint[j * size..].split_at_mut(size), factor[j * size..].split_at(size));
        let reciprocal = pivot[j].recip();
        own[j + 1..].fill(0.0);
        for (row, entries) in below.chunks_exact_mut(size).zip(lower.chunks_exact(size)) {
            let share = row[j] * reciprocal;
            row[j] = share;
            add_multiple(&mut row[..j], -share, pivot);
            add_multiple(&mut own[..=j], -share, entries);
        }
        let share = own[j] * reciprocal;
        own[j] = 0.5 * share;
        add_multiple(&mut own[..j], -share, pivot);
    }
}

/// Of data only, so it may allocate.
fn farthest_first(distances: &[f64], order: &mut [f64]) {
    let size = order.len();
    let mut left = Vec::from_iter((0..size).rev().map(|point| (point, f64::INFINITY)));
    for place in order {
        let farthest = (0..left.len()).max_by(|&a, &b| left[a].1.total_cmp(&left[b].1));
        let (chosen, _) = left.remove(farthest.expect("a point is left for each place"));
        *place = chosen as f64;
        left.iter_mut()
            .for_each(|(point, near)| *near = near.min(distances[chosen * size + *point]));
    }
}

impl RoutineCall<'_> {
    /// Those without a triangle.
    #[inline(always)]
    fn accumulate(routine: Routine, Shape { size, stride }: Shape, x: &[f64], out: &mut [f64]) {
        out.copy_from_slice(x);
        for step in 0..size {
            let i = if matches!(routine, Routine::RunningSumBackwards) {
                size - 1 - step
            } else {
                step
            };
            let (above, rest) = out.split_at_mut(i * stride);
            let (row, below) = rest.split_at_mut(stride);
            match routine {
                Routine::RunningSum => {
                    add_multiple(row, 1.0, &above[above.len().saturating_sub(stride)..])
                }
                Routine::RunningSumBackwards => add_multiple(row, 1.0, below),
                _ if i == 0 => {
                    x.chunks_exact(stride).for_each(|other| {
                        row.iter_mut().zip(other).for_each(|(most, x)| *most = most.max(*x))
                    });
                }
                _ => row.copy_from_slice(&above[..stride]),
            }
        }
    }

    #[inline(always)]
    pub fn perform(self) {
        let Self { routine, shape: shape @ Shape { size, stride }, operands, operand, result } =
            self;
        let (first, last, sheet) = (operand(0), operand(operands - 1), (size * stride).max(1));
        match routine {
            Routine::Cholesky => cholesky(first, size, result),
            Routine::CholeskyAdjoint => {
                result.copy_from_slice(last);
                cholesky_adjoint(first, size, result);
            }
            Routine::Outer => {
                result.fill(0.0);
                for (x, y) in first.chunks_exact(sheet).zip(last.chunks_exact(sheet)) {
                    for (i, (row, x)) in
                        result.chunks_exact_mut(size).zip(x.chunks_exact(stride)).enumerate()
                    {
                        if let [only] = x {
                            add_multiple(&mut row[..=i], *only, y);
                        } else {
                            row[..=i]
                                .iter_mut()
                                .zip(y.chunks_exact(stride))
                                .for_each(|(sum, y)| *sum += dot(x, y));
                        }
                    }
                }
            }
            Routine::LargestAt => {
                result.fill(f64::NEG_INFINITY);
                for (&offset, &value) in first.iter().zip(last) {
                    let largest = &mut result[offset as u32 as usize];
                    *largest = if *largest < value { value } else { *largest };
                }
            }
            Routine::FarthestFirst => farthest_first(first, result),
            Routine::Precision | Routine::Marginal | Routine::MarginalAdjoint => {
                marginal::perform(routine, shape, operand, result)
            }
            Routine::Backtrack => backtrack(operands / 2, operand, result),
            _ => {
                for (x, out) in last.chunks_exact(sheet).zip(result.chunks_exact_mut(sheet)) {
                    match stride {
                        _ if operands == 1 => Self::accumulate(routine, shape, x, out),
                        1 => alone(routine, size, first, x, out),
                        2..4 => side_by_side::<2>(routine, shape, first, x, out),
                        4..32 => side_by_side::<4>(routine, shape, first, x, out),
                        _ => side_by_side::<16>(routine, shape, first, x, out),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn backtrack<'a>(lags: usize, operand: &dyn Fn(usize) -> &'a [f64], result: &mut [f64]) {
    let add_back = |result: &mut [f64], at: usize, slope: f64, offset: f64| {
        if slope != 0.0 && (0.0..at as f64).contains(&offset) {
            result[offset as u32 as usize] += slope * result[at];
        }
    };
    result.copy_from_slice(operand(2 * lags));
    if lags == 1 {
        // What goes to the element just before is sooner had without a store and a load.
        let mut carried = 0.0;
        for (at, (&slope, &offset)) in operand(0).iter().zip(operand(1)).enumerate().rev() {
            let whole = result[at] + carried;
            (result[at], carried) = (whole, 0.0);
            if slope != 0.0 && offset + 1.0 == at as u32 as f64 {
                carried = slope * whole;
            } else {
                add_back(result, at, slope, offset);
            }
        }
        return;
    }
    for at in (0..result.len()).rev() {
        (0..lags)
            .for_each(|lag| add_back(result, at, operand(2 * lag)[at], operand(2 * lag + 1)[at]));
    }
}

impl VectorJob for RoutineCall<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        self.perform();
    }
}
