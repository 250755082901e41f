//! The tail areas behind p-values and confidence intervals.

use std::f64::consts::SQRT_2;

use super::incomplete::{ln_gamma_upper, ln_student_t_cdf};

/// With more degrees of freedom than this, Student's t is the normal to seven digits.
const AS_NORMAL: f64 = 1e8;

pub fn chi_square_tail(statistic: f64, df: f64) -> f64 {
    if statistic > 0.0 && df > 0.0 {
        ln_gamma_upper((df / 2.0).into(), (statistic / 2.0).into()).re.exp()
    } else {
        1.0
    }
}

pub fn normal_quantile(probability: f64) -> f64 {
    -SQRT_2 * pxfm::f_erfcinv(2.0 * probability)
}

/// The probability of exceeding `t`, which is 0 or more.
pub fn student_t_tail(t: f64, df: f64) -> f64 {
    if df > AS_NORMAL || t.is_infinite() {
        return libm::erfc(t / SQRT_2) / 2.0;
    }
    ln_student_t_cdf(df.into(), (-t).into()).re.exp()
}

/// The value with this upper tail, which is at most a half.
pub fn student_t_quantile(tail: f64, df: f64) -> f64 {
    // Numbers that are not negative have the order of their bits.
    let (mut low, mut high) = (0, f64::INFINITY.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        // The tail is NaN only where the square of the value overflows.
        let is_short = student_t_tail(f64::from_bits(middle), df) > tail;
        (low, high) = if is_short { (middle + 1, high) } else { (low, middle) };
    }
    f64::from_bits(high)
}
