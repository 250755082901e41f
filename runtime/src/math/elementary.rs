//! Exponentials and logarithms of a vector, without branches or tables.

use fearless_simd::prelude::*;
use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::coefficients::{EXP, LN};
use super::real::polynomial;
use super::{Lanes, Real};

/// ln 2 in two parts. The first has 32 bits, so that its product with any exponent is exact.
const LN_2_HIGH: f64 = 2_977_044_471.0 / 4_294_967_296.0;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

const MANTISSA_BITS: u32 = 52;
const BIAS: u64 = 1023;
/// From here up, neighbouring numbers are 1 apart: the low bits of the sum hold a rounded addend.
const INTEGERS: f64 = (1u64 << MANTISSA_BITS) as f64;

/// Splits x into k ln 2 + r, and gives exp(r) - 1 and exp(x).
#[inline(always)]
fn reduced_exp<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    // Past these the result is 0 or infinite. A NaN fails both comparisons and stays.
    let (low, high) = (x.constant(-746.0), x.constant(710.0));
    let x = Lanes::select(x.less(low), low, x);
    let x = Lanes::select(high.less(x), high, x);

    let rounder = x.constant(INTEGERS + (2 * BIAS) as f64);
    let shifted = x.mul_add(x.constant(LOG2_E), rounder);
    let k = shifted.sub(rounder);
    let r = k.mul_add(x.constant(-LN_2_HIGH), x);
    let r = k.mul_add(x.constant(-LN_2_LOW), r);
    let growth = polynomial(r, &EXP).mul_add(r.mul(r), r);

    // 2^k as two factors, since k can lie outside the range of one exponent.
    let both = shifted.0.to_bits();
    let half = both >> 1;
    let first = Lanes(S::f64s::from_bits(half << MANTISSA_BITS));
    let second = Lanes(S::f64s::from_bits((both - half) << MANTISSA_BITS));
    (growth, growth.mul_add(first, first).mul(second))
}

#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    reduced_exp(x).1
}

#[inline(always)]
pub fn exp_m1<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (growth, exp) = reduced_exp(x);
    let k_is_zero = x.abs().less(x.constant(0.3465));
    Lanes::select(k_is_zero, growth, exp.sub(x.constant(1.0)))
}

/// With x = 2^k (1 + f) and s = f / (2 + f), ln x = k ln 2 + 2 atanh s.
#[inline(always)]
pub fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let subnormal = x.less(x.constant(f64::MIN_POSITIVE));
    let normal = Lanes::select(subnormal, x.mul(x.constant(INTEGERS)), x);
    let offset = INTEGERS + BIAS as f64;
    let lifted = offset + f64::from(MANTISSA_BITS);
    let offset = Lanes::select(subnormal, x.constant(lifted), x.constant(offset));

    // Moves the point where the exponent steps from 1 to √½, so that |f| stays small.
    let floor = FRAC_1_SQRT_2.to_bits();
    let bits = normal.0.to_bits() + (1f64.to_bits() - floor);
    let k = Lanes(S::f64s::from_bits((bits >> MANTISSA_BITS) | INTEGERS.to_bits())).sub(offset);
    let mantissa = Lanes(S::f64s::from_bits((bits & ((1 << MANTISSA_BITS) - 1)) + floor));

    let f = mantissa.sub(x.constant(1.0));
    let s = f.div(f.add(x.constant(2.0)));
    let z = s.mul(s);
    let small = s.mul_add(polynomial(z, &LN).mul_add(z, f.neg()), k.mul(x.constant(LN_2_LOW)));
    let ordinary = k.mul_add(x.constant(LN_2_HIGH), f.add(small));

    let zero = x.constant(0.0);
    let edge = Lanes::select(x.equal(zero), x.constant(f64::NEG_INFINITY), x.constant(f64::NAN));
    let positive = Lanes::select(x.less(x.constant(f64::INFINITY)), ordinary, x);
    Lanes::select(zero.less(x), positive, edge)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{InstructionSet, VectorJob};
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    #[derive(Clone, Copy, Debug)]
    enum Function {
        Exp,
        ExpM1,
        Ln,
        Ln1p,
        NormalTail,
    }

    impl VectorJob for (Function, f64) {
        type Output = f64;
        #[inline(always)]
        fn run<S: Simd>(self, simd: S) -> f64 {
            let x = Lanes::splat(simd, self.1);
            let y = match self.0 {
                Function::Exp => x.exp(),
                Function::ExpM1 => x.exp_m1(),
                Function::Ln => x.ln(),
                Function::Ln1p => x.ln_1p(),
                Function::NormalTail => x.scaled_normal_tail(),
            };
            y.0[Lanes::<S>::LEN - 1]
        }
    }

    /// Every magnitude, the range where the results are ordinary, and the edges.
    fn inputs() -> Vec<f64> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut inputs = vec![0.0, 1.0, 5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY];
        inputs.extend([f64::NAN, 709.78, 709.79, 745.13, 745.14, 0.3465, 0.3466]);
        for _ in 0..20_000 {
            inputs.push(f64::from_bits(rng.random::<u64>() >> 1));
            inputs.extend([2.0, 40.0, 760.0].map(|high| rng.random_range(0.0..high)));
        }
        inputs.iter().flat_map(|&x| [x, -x]).collect()
    }

    fn assert_ulps(function: Function, limit: u64, exact: fn(f64) -> f64, inputs: &[f64]) {
        for set in InstructionSet::available() {
            for &x in inputs {
                let (got, want) = (set.run((function, x)), exact(x));
                let close = want.is_finite() && got.to_bits().abs_diff(want.to_bits()) <= limit;
                let same = got == want || (got.is_nan() && want.is_nan());
                assert!(close || same, "{function:?}({x:e}) on {set}: {got:e}, not {want:e}");
            }
        }
    }

    #[test]
    fn exp_and_ln_are_within_one_ulp_of_correct_rounding() {
        assert_ulps(Function::Exp, 1, pxfm::f_exp, &inputs());
        assert_ulps(Function::Ln, 1, pxfm::f_log, &inputs());
    }

    #[test]
    fn the_forms_for_small_arguments_are_within_four_ulps() {
        assert_ulps(Function::ExpM1, 4, pxfm::f_expm1, &inputs());
        assert_ulps(Function::Ln1p, 4, pxfm::f_log1p, &inputs());
    }

    #[test]
    fn the_normal_tail_is_within_eight_ulps() {
        let inputs: Vec<f64> = inputs().into_iter().filter(|a| (0.0..1e300).contains(a)).collect();
        let exact = |a| pxfm::f_erfcx(a * FRAC_1_SQRT_2) / 2.0;
        assert_ulps(Function::NormalTail, 8, exact, &inputs);
    }
}
