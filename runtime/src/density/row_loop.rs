//! The loop over rows, or over any other axes. The macro writes only its body.
//!
//! Everything here is inlined into one function for each instruction set, so it uses plain
//! loops: a closure that the compiler chose not to inline would lose the vector instructions.

use fearless_simd::Simd;
use std::marker::PhantomData;

use super::Plan;
use super::layout::{Layout, Link, Spacing};
use crate::math::{Lanes, MAX_LANES, Real, VectorJob};

/// What a block of rows adds to the log density and to its gradient.
pub trait LoopBody<
    const SCALARS: usize,
    const COLUMNS: usize,
    const CELLS: usize,
    const SUMS: usize,
>
{
    /// How many of the sums, at the end, are kept by [`compound`].
    const PRODUCTS: usize;
    const LINKS: usize;

    fn step<S: Simd>(block: &mut Block<'_, S>, sums: &mut [Lanes<S>; SUMS]);
}

/// One vector's worth of rows.
pub struct Block<'a, S: Simd> {
    simd: S,
    /// The place of its first element in the buffers.
    first: usize,
    weights: Lanes<S>,
    scalars: &'a [f64],
    columns: &'a [f64],
    gaps: &'a [u8],
    next_cells: &'a [usize],
    links: &'a [Link],
    starts: &'a [usize],
    buffers: &'a mut [f64],
    position: &'a [f64],
    gradient: &'a mut [f64],
}

impl<S: Simd> Block<'_, S> {
    #[inline(always)]
    pub fn constant(&self, value: f64) -> Lanes<S> {
        Lanes::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn scalar(&self, index: usize) -> Lanes<S> {
        self.constant(self.scalars[index])
    }

    #[inline(always)]
    pub fn column(&self, index: usize) -> Lanes<S> {
        Lanes::load(self.simd, &self.columns[index * Lanes::<S>::LEN..])
    }

    /// An unknown's coordinates, and 0 in the lanes that have none.
    #[inline(always)]
    pub fn free(&self, index: usize) -> Lanes<S> {
        match self.gaps[index] {
            0 => self.constant(0.0),
            gaps => load_cells(self.simd, &self.position[self.next_cells[index]..], gaps),
        }
    }

    #[inline(always)]
    pub fn set_derivative(&mut self, index: usize, derivatives: Lanes<S>) {
        if self.any_missing(index) {
            store_cells(
                self.simd,
                derivatives,
                &mut self.gradient[self.next_cells[index]..],
                self.gaps[index],
            );
        }
    }

    #[inline(always)]
    pub fn load(&self, buffer: usize) -> Lanes<S> {
        Lanes::load(self.simd, &self.buffers[self.starts[buffer] + self.first..])
    }

    #[inline(always)]
    pub fn store(&mut self, buffer: usize, values: Lanes<S>) {
        values.store(&mut self.buffers[self.starts[buffer] + self.first..]);
    }

    #[inline(always)]
    pub fn gather(&self, buffer: usize, link: usize) -> Lanes<S> {
        let (source, Link { offsets, spacing }) =
            (&self.buffers[self.starts[buffer]..], &self.links[link]);
        match *spacing {
            Spacing::Ends(later) => Lanes::select(
                Lanes::mask(self.simd, later),
                self.constant(source[offsets[Lanes::<S>::LEN - 1] as usize]),
                self.constant(source[offsets[0] as usize]),
            ),
            Spacing::Consecutive => Lanes::load(self.simd, &source[offsets[0] as usize..]),
            Spacing::Irregular => Lanes::gather(self.simd, source, offsets),
        }
    }

    #[inline(always)]
    pub fn scatter(&mut self, buffer: usize, link: usize, values: Lanes<S>) {
        let zero = self.constant(0.0);
        let values = weighted(values, self.weights);
        let (sums, Link { offsets, spacing }) =
            (&mut self.buffers[self.starts[buffer]..], &self.links[link]);
        match *spacing {
            Spacing::Ends(0) => sums[offsets[0] as usize] += values.sum(),
            Spacing::Ends(later) => {
                let later = Lanes::mask(self.simd, later);
                sums[offsets[0] as usize] += Lanes::select(later, zero, values).sum();
                sums[offsets[Lanes::<S>::LEN - 1] as usize] +=
                    Lanes::select(later, values, zero).sum();
            }
            Spacing::Consecutive => {
                let sums = &mut sums[offsets[0] as usize..];
                values.add(Lanes::load(self.simd, sums)).store(sums);
            }
            Spacing::Irregular => values.scatter(sums, offsets),
        }
    }

    #[inline(always)]
    pub fn missing(&self, index: usize) -> S::mask64s {
        Lanes::mask(self.simd, self.gaps[index])
    }

    #[inline(always)]
    pub fn any_missing(&self, index: usize) -> bool {
        self.gaps[index] != 0
    }
}

/// (1 + so_far)(1 + x) - 1, whose `ln_1p` is the sum of those of `so_far` and `x`. Leaving the 1
/// out keeps terms far below the rounding of 1.
#[inline(always)]
pub fn compound<T: Real>(so_far: T, x: T) -> T {
    so_far.mul_add(x, so_far.add(x))
}

impl Plan {
    /// Runs a step's loop body, and returns its sums.
    #[inline]
    pub fn run_loop<
        B,
        const SCALARS: usize,
        const COLUMNS: usize,
        const CELLS: usize,
        const SUMS: usize,
    >(
        &self,
        step: usize,
        scalars: [f64; SCALARS],
        buffers: &mut [f64],
        position: &[f64],
        gradient: &mut [f64],
    ) -> [f64; SUMS]
    where
        B: LoopBody<SCALARS, COLUMNS, CELLS, SUMS>,
    {
        let (mut totals, instruction_set) = ([0.0; SUMS], self.instruction_set);
        let work = |layout: &Layout,
                    starts: &[usize],
                    [buffers, gradient, totals]: [&mut [f64]; 3],
                    position: &[f64]| {
            totals.copy_from_slice(&instruction_set.run(
                Pass::<B, SCALARS, COLUMNS, CELLS, SUMS> {
                    layout,
                    scalars: &scalars,
                    starts,
                    buffers,
                    position,
                    gradient,
                    body: PhantomData,
                },
            ));
        };
        self.run_work(step, &work, [buffers, gradient, &mut totals], position);
        totals
    }
}

/// A spare lane may hold NaN.
#[inline(always)]
fn weighted<T: Real>(values: T, weights: T) -> T {
    let zero = values.constant(0.0);
    T::select(weights.equal(zero), zero, values.mul(weights))
}

struct Pass<
    'a,
    B,
    const SCALARS: usize,
    const COLUMNS: usize,
    const CELLS: usize,
    const SUMS: usize,
> {
    layout: &'a Layout,
    starts: &'a [usize],
    buffers: &'a mut [f64],
    scalars: &'a [f64; SCALARS],
    position: &'a [f64],
    gradient: &'a mut [f64],
    body: PhantomData<B>,
}

impl<B, const SCALARS: usize, const COLUMNS: usize, const CELLS: usize, const SUMS: usize> VectorJob
    for Pass<'_, B, SCALARS, COLUMNS, CELLS, SUMS>
where
    B: LoopBody<SCALARS, COLUMNS, CELLS, SUMS>,
{
    type Output = [f64; SUMS];

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "see the module's note")]
    fn run<S: Simd>(self, simd: S) -> [f64; SUMS] {
        let Self { layout, starts, buffers, position, gradient, .. } = self;
        let all_links = &layout.links[..];
        let (scalars, all_columns, all_gaps) =
            (*self.scalars, &layout.columns[..], &layout.gaps[..]);
        let (lanes, zero) = (Lanes::<S>::LEN, Lanes::splat(simd, 0.0));
        let mut next_cells: [usize; CELLS] =
            *layout.first_cells.first_chunk().expect("one for each column");
        let mut totals = [zero; SUMS];

        let mut first = 0;
        for run in &layout.runs {
            let (end, weights) = (run.end, Lanes::load(simd, &run.weights));
            let mut sums = [zero; SUMS];
            for index in first..end {
                let columns = &all_columns[index * COLUMNS * lanes..][..COLUMNS * lanes];
                let gaps: [u8; CELLS] =
                    *all_gaps[index * CELLS..].first_chunk().expect("one for each column");
                let mut block = Block {
                    simd,
                    first: layout.first + index * lanes,
                    weights,
                    scalars: &scalars,
                    columns,
                    gaps: &gaps,
                    next_cells: &next_cells,
                    links: &all_links[index * B::LINKS..][..B::LINKS],
                    starts,
                    buffers,
                    position,
                    gradient,
                };
                B::step(&mut block, &mut sums);
                for cell in 0..CELLS {
                    next_cells[cell] += gaps[cell].count_ones() as usize;
                }
            }
            for sum in SUMS - B::PRODUCTS..SUMS {
                sums[sum] = sums[sum].ln_1p();
            }
            for sum in 0..SUMS {
                totals[sum] = totals[sum].add(weighted(sums[sum], weights));
            }
            first = end;
        }

        let mut result = [0.0; SUMS];
        for sum in 0..SUMS {
            result[sum] = totals[sum].sum();
        }
        result
    }
}

#[inline(always)]
fn is_whole_block<S: Simd>(gaps: u8) -> bool {
    gaps == u8::MAX >> (MAX_LANES - Lanes::<S>::LEN)
}

/// Deals the first coordinates out to the lanes whose cell is missing.
#[inline(always)]
fn load_cells<S: Simd>(simd: S, coordinates: &[f64], gaps: u8) -> Lanes<S> {
    let loaded = if coordinates.len() >= Lanes::<S>::LEN {
        Lanes::load(simd, coordinates)
    } else {
        Lanes::load_short(simd, coordinates)
    };
    if is_whole_block::<S>(gaps) { loaded } else { loaded.spread(Lanes::mask(simd, gaps)) }
}

/// The reverse of [`load_cells`]. Later coordinates, which may be another column's, keep their values.
#[inline(always)]
fn store_cells<S: Simd>(simd: S, derivatives: Lanes<S>, coordinates: &mut [f64], gaps: u8) {
    if is_whole_block::<S>(gaps) {
        derivatives.store(coordinates);
    } else if coordinates.len() >= Lanes::<S>::LEN {
        derivatives
            .pack(Lanes::mask(simd, gaps), Lanes::load(simd, coordinates))
            .store(coordinates);
    } else {
        let packed = derivatives.pack(Lanes::mask(simd, gaps), derivatives);
        packed.store_short(&mut coordinates[..gaps.count_ones() as usize]);
    }
}
