//! Exponentials and logarithms of whole arrays, on vector instructions.

use fearless_simd::Simd;

use crate::math::{InstructionSet, Lanes, Real, VectorJob};

struct Each<'a, const IS_EXP: bool>(&'a mut [f64]);

impl<const IS_EXP: bool> VectorJob for Each<'_, IS_EXP> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let mut vectors = self.0.chunks_exact_mut(Lanes::<S>::LEN);
        for vector in &mut vectors {
            let x = Lanes::load(simd, vector);
            if IS_EXP { x.exp() } else { x.ln() }.store(vector);
        }
        for x in vectors.into_remainder() {
            *x = if IS_EXP { f64::exp(*x) } else { f64::ln(*x) };
        }
    }
}

pub fn exp_all(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    InstructionSet::widest().run(Each::<true>(&mut values));
    values
}

pub fn ln_all(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    InstructionSet::widest().run(Each::<false>(&mut values));
    values
}

pub fn add_to(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// The least and the largest, of numbers that are not NaN.
pub fn extremes(values: &[f64]) -> (f64, f64) {
    // Several running answers, which the compiler may keep in vectors as it may not keep one.
    let (mut low, mut high) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    let mut take = |some: &[f64]| {
        for ((low, high), &x) in low.iter_mut().zip(&mut high).zip(some) {
            (*low, *high) = (if x < *low { x } else { *low }, if x > *high { x } else { *high });
        }
    };
    let (chunks, rest) = values.as_chunks::<8>();
    chunks.iter().for_each(|chunk| take(chunk));
    take(rest);
    (
        low.into_iter().fold(f64::INFINITY, f64::min),
        high.into_iter().fold(f64::NEG_INFINITY, f64::max),
    )
}

pub fn ln_mean_exp(values: &[f64]) -> f64 {
    match extremes(values).1 {
        f64::NEG_INFINITY => f64::NEG_INFINITY,
        largest => largest + crate::math::mean(&exp_all(values.iter().map(|x| x - largest))).ln(),
    }
}

/// Running sums, side by side, of numbers that are given by their logarithms.
pub struct LogSums {
    largest: Vec<f64>,
    /// As multiples of the largest.
    sums: Vec<f64>,
}

impl LogSums {
    pub fn new(len: usize) -> Self {
        Self { largest: vec![f64::MIN; len], sums: vec![0.0; len] }
    }

    /// Gives each one's share of its sum so far.
    pub fn add(&mut self, logs: &[f64]) -> Vec<f64> {
        let mut shares = exp_all(logs.iter().zip(&self.largest).map(|(x, most)| -(x - most).abs()));
        let each = self.largest.iter_mut().zip(&mut self.sums).zip(logs).zip(&mut shares);
        for (((largest, sum), &log), share) in each {
            let (old, new) = if log > *largest { (*share, 1.0) } else { (1.0, *share) };
            *largest = if log > *largest { log } else { *largest };
            *sum = *sum * old + new;
            *share = new / *sum;
        }
        shares
    }

    pub fn logs(self) -> Vec<f64> {
        let mut logs = ln_all(self.sums);
        add_to(&mut logs, &self.largest);
        logs
    }
}
