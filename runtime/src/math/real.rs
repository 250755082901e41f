//! The operations that a compiled density is made of.

use num_dual::Dual64;

use super::coefficients::{NORMAL_TAIL, STIRLING_ERROR, STIRLING_SLOPE, TAIL_PIVOT};

/// A Rust function that a model calls.
pub type Function = fn(&[Dual64]) -> Dual64;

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
    fn any(mask: Self::Mask) -> bool;

    /// A function's value, or its derivative with respect to one argument, a lane at a time.
    fn call<const N: usize>(
        arguments: [Self; N],
        partial: Option<usize>,
        function: impl Fn(&[Dual64]) -> Dual64,
    ) -> Self;

    /// ln Γ(x) - (x - ½) ln x + x - ½ ln 2π, for x > 0. Below 1 it comes from its value at x + 1.
    #[inline(always)]
    fn stirling_error(self) -> Self {
        let (is_small, reciprocal, folded) = stirling_arguments(self);
        let error = polynomial(folded, &STIRLING_ERROR).mul(reciprocal);
        if !Self::any(is_small) {
            return error;
        }
        let (one, half) = (self.constant(1.0), self.constant(0.5));
        Self::select(is_small, self.add(half).mul_add(one.div(self).ln_1p(), error.sub(one)), error)
    }

    /// The derivative of [`Self::stirling_error`].
    #[inline(always)]
    fn stirling_slope(self) -> Self {
        let (is_small, reciprocal, folded) = stirling_arguments(self);
        let slope = polynomial(folded, &STIRLING_SLOPE).mul(reciprocal).mul(reciprocal);
        if !Self::any(is_small) {
            return slope;
        }
        let inverse = self.constant(1.0).div(self);
        let step = inverse.add(reciprocal).mul_add(self.constant(-0.5), inverse.ln_1p());
        Self::select(is_small, slope.add(step), slope)
    }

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

/// Whether x is below 1; then, for x or x + 1, its reciprocal and the variable of the polynomials.
#[inline(always)]
fn stirling_arguments<T: Real>(x: T) -> (T::Mask, T, T) {
    let one = x.constant(1.0);
    let is_small = x.less(one);
    let x = T::select(is_small, x.add(one), x);
    (is_small, one.div(x), x.constant(4.0).div(x.add(one)).sub(one))
}

/// The value of `function`, or its derivative with respect to the argument at `partial`.
#[inline(always)]
pub fn value_or_slope(
    arguments: &mut [Dual64],
    partial: Option<usize>,
    function: impl Fn(&[Dual64]) -> Dual64,
) -> f64 {
    let Some(partial) = partial else { return function(arguments).re };
    arguments[partial].eps = 1.0;
    function(arguments).eps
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
    fn any(mask: bool) -> bool {
        mask
    }

    #[inline(always)]
    fn call<const N: usize>(
        arguments: [f64; N],
        partial: Option<usize>,
        function: impl Fn(&[Dual64]) -> Dual64,
    ) -> f64 {
        value_or_slope(&mut arguments.map(Dual64::from), partial, function)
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
