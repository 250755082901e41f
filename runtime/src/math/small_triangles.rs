//! Routines with a triangle of a size known when compiling, which then stays in registers.

use super::{Routine, Shape};

/// Takes the routine, its stride, its two operands and the place for its result.
type Kernel = fn(Routine, usize, [&[f64]; 2], &mut [f64]);

/// With more vectors than this side by side, vector instructions across them do better.
const MAX_STRIDE: usize = 16;

pub fn kernel(routine: Routine, Shape { size, stride }: Shape) -> Option<Kernel> {
    use Routine::{Multiply, MultiplyTransposed, Outer, Solve, SolveTransposed};
    let kernels: [Kernel; 5] = [apply::<2>, apply::<3>, apply::<4>, apply::<5>, apply::<6>];
    let fits = matches!(routine, Multiply | MultiplyTransposed | Solve | SolveTransposed | Outer);
    kernels.get(size.checked_sub(2)?).copied().filter(|_| fits && (1..MAX_STRIDE).contains(&stride))
}

fn apply<const N: usize>(routine: Routine, stride: usize, operands: [&[f64]; 2], out: &mut [f64]) {
    match routine {
        Routine::Multiply => transform::<N, false, false>(stride, operands, out),
        Routine::MultiplyTransposed => transform::<N, false, true>(stride, operands, out),
        Routine::Solve => transform::<N, true, false>(stride, operands, out),
        Routine::SolveTransposed => transform::<N, true, true>(stride, operands, out),
        _ => outer::<N>(stride, operands, out),
    }
}

#[inline(always)]
fn load<const N: usize>(sheet: &[f64], stride: usize, first: usize) -> [f64; N] {
    let mut vector = [0.0; N];
    (0..N).for_each(|i| vector[i] = sheet[first + i * stride]);
    vector
}

#[inline(always)]
fn transform<const N: usize, const SOLVED: bool, const TRANSPOSED: bool>(
    stride: usize,
    [triangle, vectors]: [&[f64]; 2],
    out: &mut [f64],
) {
    let triangle: &[[f64; N]; N] = triangle.as_chunks().0.first_chunk().expect("it is square");
    let mut own = load::<N>(triangle.as_flattened(), N + 1, 0);
    own.iter_mut().filter(|_| SOLVED).for_each(|diagonal| *diagonal = diagonal.recip());
    for (sheet, out) in vectors.chunks_exact(N * stride).zip(out.chunks_exact_mut(N * stride)) {
        for first in 0..stride {
            let (x, mut y) = (load::<N>(sheet, stride, first), [0.0; N]);
            for step in 0..N {
                let (i, mut others) = (if TRANSPOSED { N - 1 - step } else { step }, -0.0);
                for earlier in 0..step {
                    let j = if TRANSPOSED { N - 1 - earlier } else { earlier };
                    others += triangle[i.max(j)][i.min(j)] * if SOLVED { y[j] } else { x[j] };
                }
                y[i] = if SOLVED { (x[i] - others) * own[i] } else { own[i] * x[i] + others };
                out[first + i * stride] = y[i];
            }
        }
    }
}

#[inline(always)]
fn outer<const N: usize>(stride: usize, [left, right]: [&[f64]; 2], out: &mut [f64]) {
    let mut sums = [[0.0; N]; N];
    for (left, right) in left.chunks_exact(N * stride).zip(right.chunks_exact(N * stride)) {
        for first in 0..stride {
            let (x, y) = (load::<N>(left, stride, first), load::<N>(right, stride, first));
            (0..N).for_each(|i| (0..=i).for_each(|j| sums[i][j] += x[i] * y[j]));
        }
    }
    out.copy_from_slice(sums.as_flattened());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::RoutineCall;
    use Routine::{Multiply, MultiplyTransposed, Outer, Solve, SolveTransposed};

    #[test]
    fn each_gives_what_the_routine_for_any_size_does() {
        for (size, stride) in (2..=6).flat_map(|size| [1, 2, 5].map(|stride| (size, stride))) {
            for routine in [Multiply, MultiplyTransposed, Solve, SolveTransposed, Outer] {
                let numbers = |len| Vec::from_iter((0..len).map(|at| 2.0 + (at as f64).sin()));
                let (mut first, mut last) = (numbers(size * size), numbers(3 * size * stride));
                let mut fast = vec![f64::NAN; last.len()];
                if matches!(routine, Outer) {
                    std::mem::swap(&mut first, &mut fast);
                    first = last.clone();
                    last.reverse();
                }
                let (shape, operands, mut slow) =
                    (Shape { size, stride }, [&first[..], &last], fast.clone());
                kernel(routine, shape).unwrap()(routine, stride, operands, &mut fast);
                let operand = &|at: usize| operands[at];
                RoutineCall { routine, shape, operands: 2, operand, result: &mut slow }.perform();
                assert!(
                    fast.iter().zip(slow).all(|(a, b)| (a - b).abs() < 1e-12 * (1.0 + b.abs()))
                );
            }
        }
    }
}
