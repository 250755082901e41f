//! When warm-up learns a new metric.

/// Short windows come first: a chain far from the posterior needs new scales often.
const SHORT: usize = 8;
const MOST_SHORT_WINDOWS: usize = 10;

/// The lengths of the windows after each of which the metric is learned anew. The iterations
/// that remain tune only the step size.
pub fn lengths(warmup: usize) -> Vec<usize> {
    let mut remaining = warmup - warmup.div_ceil(5);
    let mut lengths = vec![SHORT; (remaining / (3 * SHORT)).min(MOST_SHORT_WINDOWS)];
    remaining -= lengths.len() * SHORT;
    let mut length = 2 * SHORT;
    while remaining >= 3 * length {
        lengths.push(length);
        remaining -= length;
        length *= 2;
    }
    lengths.extend((remaining >= SHORT).then_some(remaining));
    lengths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_never_shrink_and_leave_a_fifth_for_the_step_size() {
        for warmup in 0..3000 {
            let lengths = lengths(warmup);
            assert!(lengths.is_sorted());
            assert!(5 * lengths.iter().sum::<usize>() <= 4 * warmup);
            assert_eq!(lengths.is_empty(), warmup < 10);
        }
    }
}
