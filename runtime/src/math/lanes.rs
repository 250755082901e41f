//! A vector of numbers at the processor's own width.

use aligned_vec::{AVec, ConstAlign, avec};
use fearless_simd::prelude::*;
use num_dual::Dual64;

use super::{Real, elementary};

/// The widest vector of any instruction set. Buffers are padded to a multiple of it.
pub const MAX_LANES: usize = 8;

/// Numbers whose vectors never straddle a cache line.
pub type Aligned = AVec<f64, ConstAlign<64>>;

/// At least `len` zeros, filling a whole number of vectors.
pub fn aligned_zeros(len: usize) -> Aligned {
    avec![[64]| 0.0; len.next_multiple_of(MAX_LANES)]
}

/// Runs a body on each vector along the first slice. The names in the first list are loaded, and
/// those in the second are the places to store to. A macro, because a closure that the compiler
/// chose not to inline would lose the vector instructions.
macro_rules! for_vectors {
    ($simd:ident, [$first:ident in $lead:expr $(, $input:ident in $from:expr)*],
        [$($output:ident in $to:expr),*] $body:block) => {{
        let lanes = $crate::math::Lanes::<S>::LEN;
        let len = $lead.len() / lanes * lanes;
        let $first = &$lead[..len];
        $(let $input = &$from[..len];)*
        $(let $output = &mut $to[..len];)*
        for vector in 0..len / lanes {
            let at = vector * lanes;
            let $first = $crate::math::Lanes::load($simd, &$first[at..]);
            $(let $input = $crate::math::Lanes::load($simd, &$input[at..]);)*
            $(let $output = &mut $output[at..];)*
            $body
        }
    }};
}
pub(crate) use for_vectors;

/// As many numbers as one instruction works on.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>(pub(super) S::f64s);

impl<S: Simd> Lanes<S> {
    pub const LEN: usize = S::f64s::LEN;

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(S::f64s::splat(simd, value))
    }

    /// The first `LEN` numbers of `values`.
    #[inline(always)]
    pub fn load(simd: S, values: &[f64]) -> Self {
        Self(S::f64s::from_slice(simd, &values[..Self::LEN]))
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f64]) {
        self.0.store_slice(&mut values[..Self::LEN]);
    }

    /// Fewer numbers than lanes, followed by zeros.
    #[inline(always)]
    pub fn load_short(simd: S, values: &[f64]) -> Self {
        let mut padded = [0.0; MAX_LANES];
        copy_some(values, &mut padded);
        Self::load(simd, &padded)
    }

    /// As many of the lowest lanes as fit.
    #[inline(always)]
    pub fn store_short(self, values: &mut [f64]) {
        let mut padded = [0.0; MAX_LANES];
        self.store(&mut padded);
        copy_some(&padded, values);
    }

    /// The numbers at the first `LEN` offsets.
    #[inline(always)]
    pub fn gather(simd: S, values: &[f64], offsets: &[u32]) -> Self {
        let mut gathered = [0.0; MAX_LANES];
        for lane in 0..Self::LEN {
            gathered[lane] = values[offsets[lane] as usize];
        }
        Self::load(simd, &gathered)
    }

    /// Adds each lane to the number at its offset.
    #[inline(always)]
    pub fn scatter(self, values: &mut [f64], offsets: &[u32]) {
        for lane in 0..Self::LEN {
            values[offsets[lane] as usize] += self.0[lane];
        }
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum()
    }

    /// True in the lanes whose bit is set.
    #[inline(always)]
    pub fn mask(simd: S, bits: u8) -> S::mask64s {
        S::mask64s::from_bitmask(simd, bits.into())
    }

    /// Deals the lowest lanes out to the lanes of `mask`. The others are zero.
    #[inline(always)]
    pub fn spread(self, mask: S::mask64s) -> Self {
        Self(self.0.expand(mask))
    }

    /// Gathers the lanes of `mask` into the lowest lanes. The others are those of `rest`.
    #[inline(always)]
    pub fn pack(self, mask: S::mask64s, rest: Self) -> Self {
        Self(self.0.compress_merge(mask, rest.0))
    }
}

/// Not a call to `memcpy`, around which the caller's loop would have to save every register.
#[inline(always)]
fn copy_some(from: &[f64], to: &mut [f64]) {
    for lane in 0..MAX_LANES {
        if let (Some(from), Some(to)) = (from.get(lane), to.get_mut(lane)) {
            *to = *from;
        }
    }
}

macro_rules! unary {
    ($($name:ident = |$x:ident| $value:expr;)*) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            let $x = self;
            $value
        }
    )*};
}

macro_rules! binary {
    ($($name:ident = |$x:ident, $y:ident| -> $output:ty $value:block)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> $output {
            let ($x, $y) = (self.0, other.0);
            $value
        }
    )*};
}

impl<S: Simd> Real for Lanes<S> {
    type Mask = S::mask64s;

    unary! {
        neg = |x| Self(-x.0);
        abs = |x| Self(x.0.abs());
        sqrt = |x| Self(x.0.sqrt());
        exp = |x| elementary::exp(x);
        exp_m1 = |x| elementary::exp_m1(x);
        ln = |x| elementary::ln(x);
    }

    binary! {
        add = |x, y| -> Self { Self(x + y) }
        sub = |x, y| -> Self { Self(x - y) }
        mul = |x, y| -> Self { Self(x * y) }
        div = |x, y| -> Self { Self(x / y) }
        less = |x, y| -> Self::Mask { x.simd_lt(y) }
        less_equal = |x, y| -> Self::Mask { x.simd_le(y) }
        equal = |x, y| -> Self::Mask { x.simd_eq(y) }
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
    }

    #[inline(always)]
    fn call<const N: usize>(
        arguments: [Self; N],
        partial: Option<usize>,
        function: impl Fn(&[Dual64]) -> Dual64,
    ) -> Self {
        let mut result = arguments[0];
        for lane in 0..Self::LEN {
            result.0[lane] =
                f64::call(arguments.map(|argument| argument.0[lane]), partial, &function);
        }
        result
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.0.token(), value)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0))
    }

    #[inline(always)]
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self {
        Self(mask.select(if_true.0, if_false.0))
    }
}
