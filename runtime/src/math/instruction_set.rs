//! Chooses vector instructions at run time.

use fearless_simd::{Level, Simd};
use std::fmt;

use super::Lanes;

/// Vector instructions that this processor has.
///
/// Lacuna uses the widest unless told otherwise. Rounding differs between sets, and so do the
/// draws: name a set to repeat a run from a machine that had nothing wider.
///
/// ```
/// use lacuna::prelude::*;
///
/// let narrowest = *InstructionSet::available().last().unwrap();
/// assert!(narrowest.lanes() <= InstructionSet::widest().lanes());
/// let nuts = Nuts::default().instruction_set(narrowest);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Level);

/// Work that is compiled once for each instruction set. `run` must be `#[inline(always)]`, as
/// must all the vector code that it calls, or it is compiled without the set's instructions.
pub trait VectorJob {
    type Output;
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

impl InstructionSet {
    /// The set with the widest vectors.
    ///
    /// ```
    /// println!("running on {}", lacuna::InstructionSet::widest());
    /// ```
    pub fn widest() -> Self {
        Self(Level::new())
    }

    /// One set for each vector width, widest first.
    ///
    /// ```
    /// assert!(!lacuna::InstructionSet::available().is_empty());
    /// ```
    pub fn available() -> Vec<Self> {
        let widest = Level::new();
        let levels = [
            Some(widest),
            #[cfg(target_arch = "x86_64")]
            widest.as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            widest.as_sse2().map(Level::Sse2),
        ];
        let mut sets: Vec<Self> = levels.into_iter().flatten().map(Self).collect();
        sets.dedup_by_key(|set| set.lanes());
        sets
    }

    /// How many numbers one instruction works on.
    ///
    /// ```
    /// assert!([2, 4, 8].contains(&lacuna::InstructionSet::widest().lanes()));
    /// ```
    pub fn lanes(self) -> usize {
        struct Width;
        impl VectorJob for Width {
            type Output = usize;
            fn run<S: Simd>(self, _: S) -> usize {
                Lanes::<S>::LEN
            }
        }
        self.run(Width)
    }

    /// SSE4.2 adds nothing that we use, and each further set lengthens every model's build.
    /// fearless_simd's own `cfg` leaves out AVX-512 too.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(crate) fn run<J: VectorJob>(self, job: J) -> J::Output {
        #[inline(always)]
        fn on<S: Simd, J: VectorJob>(simd: S, job: J) -> J::Output {
            simd.vectorize(
                #[inline(always)]
                || job.run(simd),
            )
        }
        match self.0 {
            #[cfg(not(disable_dispatch_avx512))]
            Level::Avx512(simd) => on(simd, job),
            level if let Some(simd) = level.as_avx2() => on(simd, job),
            level => on(level.as_sse2().expect("x86-64 includes SSE2"), job),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline]
    pub(crate) fn run<J: VectorJob>(self, job: J) -> J::Output {
        fearless_simd::dispatch!(self.0, simd => job.run(simd))
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.lanes() {
            8 => "AVX-512",
            4 => "AVX2",
            _ if cfg!(target_arch = "x86_64") => "SSE2",
            _ => "128-bit vectors",
        })
    }
}
