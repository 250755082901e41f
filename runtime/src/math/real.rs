//! The operations that a compiled density is made of.

use super::coefficients::{NORMAL_TAIL, TAIL_PIVOT};

/// One number, or one for each row of a block. Generated code is the same text for both.
pub trait Real: Copy {
    /// The result of a comparison.
    type Mask: Copy;

    /// `value` in the shape of `self`, which proves that the instructions for that shape exist.
    fn constant(self, value: f64) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    /// `self * factor + addend`, rounded once where that is faster.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn neg(self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn exp_m1(self) -> Self;
    fn ln(self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn less_equal(self, other: Self) -> Self::Mask;
    fn equal(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// ln of the rounded sum, corrected to first order for what the rounding lost. On one number,
    /// too, this is quicker than the C library's.
    #[inline(always)]
    fn ln_1p(self) -> Self {
        let one = self.constant(1.0);
        let sum = self.add(one);
        let lost = self.sub(sum.sub(one)).div(sum);
        let ln = sum.ln();
        Self::select(lost.equal(lost), ln.add(lost), ln)
    }

    /// Φ(-a) exp(a² / 2) for a ≥ 0: the normal tail with the part that underflows taken out.
    /// The change of variable is that of Shepherd and Laframboise (1981), Math. Comp. 36:249.
    #[inline(always)]
    fn scaled_normal_tail(self) -> Self {
        let one = self.constant(1.0);
        let shrink = one.div(self.add(self.constant(TAIL_PIVOT)));
        let folded = shrink.mul_add(self.constant(-2.0 * TAIL_PIVOT), one);
        polynomial(folded, &NORMAL_TAIL).mul(shrink)
    }
}

/// Horner's rule on the even and odd powers separately, which halves the chain of dependent steps.
#[inline(always)]
pub fn polynomial<T: Real, const N: usize>(x: T, lowest_first: &[f64; N]) -> T {
    let square = x.mul(x);
    let mut top = x.constant(lowest_first[N - 1]);
    let mut next = x.constant(lowest_first[N - 2]);
    let mut power = N - 2;
    while power > 0 {
        power -= 1;
        (top, next) = (next, top.mul_add(square, x.constant(lowest_first[power])));
    }
    top.mul_add(x, next)
}

macro_rules! inherent {
    ($($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self) -> f64 {
            f64::$name(self)
        }
    )*};
}

macro_rules! operators {
    ($($name:ident $operator:tt $output:ty),*) => {$(
        #[inline(always)]
        fn $name(self, other: f64) -> $output {
            self $operator other
        }
    )*};
}

impl Real for f64 {
    type Mask = bool;

    inherent!(abs, sqrt, exp, exp_m1, ln);
    operators!(add + f64, sub - f64, mul * f64, div / f64);
    operators!(less < bool, less_equal <= bool, equal == bool);

    #[inline(always)]
    fn constant(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn mul_add(self, factor: f64, addend: f64) -> f64 {
        self * factor + addend
    }

    #[inline(always)]
    fn neg(self) -> f64 {
        -self
    }

    #[inline(always)]
    fn select(mask: bool, if_true: f64, if_false: f64) -> f64 {
        if mask { if_true } else { if_false }
    }
}
