//! Means, standard deviations and quantiles.

/// Summed as offsets from the first value, so that equal values give exactly that value and a
/// large common offset costs no digits. NaN if there are none.
pub fn mean(values: &[f64]) -> f64 {
    let origin = values.first().copied().filter(|first| first.is_finite()).unwrap_or(0.0);
    origin + sum_of(values, |value| value - origin) / values.len() as f64
}

/// With n - 1 in the denominator.
pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    sum_of(values, |value| (value - mean) * (value - mean)) / values.len().saturating_sub(1) as f64
}

pub fn sd(values: &[f64]) -> f64 {
    variance(values).sqrt()
}

/// Interpolated as R and NumPy do by default. There must be a value.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let place = probability * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    if below == above { below } else { below + (above - below) * place.fract() }
}

/// Several running sums, which the compiler may keep in vectors as it may not keep one.
const STRANDS: usize = 8;

fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_of_pairs(values, values, |value, _| term(value))
}

/// Up to the end of the shorter.
#[inline(always)]
pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    let len = x.len().min(y.len());
    sum_of_pairs(&x[..len], &y[..len], |x, y| x * y)
}

#[inline(always)]
fn sum_of_pairs(x: &[f64], y: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<STRANDS>(), y.as_chunks::<STRANDS>());
    let mut total = 0.0;
    if !x.is_empty() {
        let mut sums = [0.0; STRANDS];
        for (x, y) in x.iter().zip(y) {
            for strand in 0..STRANDS {
                sums[strand] += term(x[strand], y[strand]);
            }
        }
        let [a, b, c, d, e, f, g, h] = sums;
        total = ((a + e) + (c + g)) + ((b + f) + (d + h));
    }
    for (&x, &y) in x_rest.iter().zip(y_rest) {
        total += term(x, y);
    }
    total
}

/// The running mean and variance of each element of a series of vectors, by Welford's method.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Moments {
    pub count: f64,
    pub means: Vec<f64>,
    /// Summed about the means.
    pub squares: Vec<f64>,
}

impl Moments {
    pub fn new(len: usize) -> Self {
        Self { count: 0.0, means: vec![0.0; len], squares: vec![0.0; len] }
    }

    pub fn add(&mut self, values: &[f64]) {
        self.count += 1.0;
        let share = self.count.recip();
        for ((mean, squares), value) in self.means.iter_mut().zip(&mut self.squares).zip(values) {
            let offset = value - *mean;
            *mean += offset * share;
            *squares += offset * (value - *mean);
        }
    }

    pub fn means(&self) -> &[f64] {
        &self.means
    }

    pub fn mean(&self, element: usize) -> f64 {
        self.means[element]
    }

    pub fn variance(&self, element: usize) -> f64 {
        self.squares[element] / (self.count - 1.0)
    }
}
