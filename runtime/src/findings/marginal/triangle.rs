//! Cholesky factors of many small matrices, side by side.

/// The lower half row by row, each entry with all its lanes together.
pub struct Triangle {
    size: usize,
    lanes: usize,
    entries: Vec<f64>,
}

/// Repeats the shorter factor along the longer, as one matrix serves many vectors.
fn subtract_product(from: &mut [f64], short: &[f64], long: &[f64]) {
    for (from, long) in from.chunks_mut(short.len()).zip(long.chunks(short.len())) {
        from.iter_mut().zip(short.iter().zip(long)).for_each(|(from, (x, y))| *from -= x * y);
    }
}

fn divide(values: &mut [f64], by: &[f64]) {
    for values in values.chunks_mut(by.len()) {
        values.iter_mut().zip(by).for_each(|(value, by)| *value /= by);
    }
}

impl Triangle {
    /// From the lower halves of the matrices. A lane that is not positive definite gets NaN.
    pub fn factor(size: usize, mut entries: Vec<f64>) -> Self {
        let lanes = entries.len() / (size * (size + 1) / 2);
        let start = |i: usize, j: usize| (i * (i + 1) / 2 + j) * lanes;
        for (i, j) in Self::places(size) {
            let (done, rest) = entries.split_at_mut(start(i, j));
            let (entry, at) = (&mut rest[..lanes], |i, j| &done[start(i, j)..][..lanes]);
            (0..j).for_each(|k| subtract_product(entry, at(i, k), at(j, k)));
            if i == j {
                entry.iter_mut().for_each(|x| *x = if *x > 0.0 { x.sqrt() } else { f64::NAN });
            } else {
                divide(entry, at(j, j));
            }
        }
        Self { size, lanes, entries }
    }

    /// The row and column of each entry.
    pub fn places(size: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..size).flat_map(|i| (0..=i).map(move |j| (i, j)))
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    pub fn at(&self, i: usize, j: usize) -> &[f64] {
        &self.entries[(i * (i + 1) / 2 + j) * self.lanes..][..self.lanes]
    }

    pub fn make_diagonal(&mut self, lane: usize, diagonal: impl Fn(usize) -> f64) {
        for (entry, (i, j)) in self.entries.chunks_mut(self.lanes).zip(Self::places(self.size)) {
            entry[lane] = if i == j { diagonal(i) } else { 0.0 };
        }
    }

    pub fn ln_determinant(&self) -> Vec<f64> {
        let mut total = vec![0.0; self.lanes];
        for i in 0..self.size {
            let logs = crate::findings::arrays::ln_all(self.at(i, i).iter().copied());
            crate::findings::arrays::add_to(&mut total, &logs);
        }
        total
    }

    /// For the first few rows, if there are fewer values.
    pub fn solve(&self, values: &mut [Vec<f64>]) {
        for i in 0..values.len() {
            let (done, rest) = values.split_at_mut(i);
            (0..i).for_each(|j| subtract_product(&mut rest[0], self.at(i, j), &done[j]));
            divide(&mut rest[0], self.at(i, i));
        }
    }

    pub fn solve_transposed(&self, values: &mut [Vec<f64>]) {
        for i in (0..self.size).rev() {
            let (rest, done) = values.split_at_mut(i + 1);
            for (j, done) in (i + 1..).zip(done) {
                subtract_product(&mut rest[i], self.at(j, i), done);
            }
            divide(&mut rest[i], self.at(i, i));
        }
    }

    /// One row of the product with these.
    pub fn times(&self, i: usize, values: &[Vec<f64>]) -> Vec<f64> {
        let mut sum = vec![0.0; values[0].len()];
        (0..=i).for_each(|j| subtract_product(&mut sum, self.at(i, j), &values[j]));
        sum.iter_mut().for_each(|x| *x = -*x);
        sum
    }
}

pub fn sum_of_squares(values: &[Vec<f64>]) -> Vec<f64> {
    let mut sums = vec![0.0; values[0].len()];
    values.iter().for_each(|own| sums.iter_mut().zip(own).for_each(|(sum, x)| *sum += x * x));
    sums
}
