//! Logarithms of the distribution functions that have no closed form. They are written on dual
//! numbers, which gives their derivatives with respect to the shapes too. Outside its domain each
//! gives NaN, at once. Equation numbers are those of NIST's DLMF.

use num_dual::{Dual64, DualNum};
use std::f64::consts::{LN_2, TAU};

use super::Real;

/// These need about the square root of a shape in terms, so this serves shapes up to 1e10.
const MAX_TERMS: u32 = 1_000_000;
const NAN: Dual64 = Dual64 { re: f64::NAN, eps: f64::NAN };

fn stirling_error(x: Dual64) -> Dual64 {
    Dual64::new(x.re.stirling_error(), x.re.stirling_slope() * x.eps)
}

/// ln(Γ(a + b) / (Γ(a) Γ(b))), with the large parts of the three cancelled by hand.
fn ln_inverse_beta(a: Dual64, b: Dual64) -> Dual64 {
    a * (b / a).ln_1p()
        + b * (a / b).ln_1p()
        + (a * b / (a + b) / TAU).ln() / 2.0
        + stirling_error(a + b)
        - stirling_error(a)
        - stirling_error(b)
}

fn ln_complement(ln_p: Dual64) -> Dual64 {
    if ln_p.re < -LN_2 { (-ln_p.exp()).ln_1p() } else { (-ln_p.exp_m1()).ln() }
}

fn is_negligible(change: Dual64, total: Dual64) -> bool {
    change.re.abs() <= 2.0 * f64::EPSILON * total.re.abs()
        && change.eps.abs() <= 1e-14 * (total.re.abs() + total.eps.abs())
}

/// ln(b₀ + a₁ / (b₁ + a₂ / (b₂ + ..))), by Lentz's method.
fn ln_continued_fraction(first: Dual64, term: impl Fn(f64) -> (Dual64, Dual64)) -> Dual64 {
    let nonzero = |x: Dual64| if x.re == 0.0 { x + 1e-150 } else { x };
    let (mut value, mut c, mut d) = (first, first, Dual64::from(0.0));
    for n in 1..MAX_TERMS {
        let (a, b) = term(n.into());
        (c, d) = (nonzero(b + a / c), nonzero(b + a * d).recip());
        let next = value * c * d;
        if is_negligible(next - value, next) || next.re.is_nan() {
            return next.ln();
        }
        value = next;
    }
    NAN
}

/// ln P(a, x) and ln Q(a, x), from whichever of 8.7.1 and 8.9.2 converges faster.
fn gamma_tails(a: Dual64, x: Dual64) -> [Dual64; 2] {
    if !(a.re > 0.0 && x.re > 0.0 && x.re.is_finite()) {
        return if x.re == 0.0 { [f64::NEG_INFINITY.into(), 0.0.into()] } else { [NAN; 2] };
    }
    let excess = (x - a) / a;
    let ln_ratio = if excess.re.abs() < 0.5 { excess.ln_1p() } else { (x / a).ln() };
    let ln_density = a * (ln_ratio - excess) + (a / TAU).ln() / 2.0 - stirling_error(a);
    if x.re >= a.re + 1.0 {
        let upper = ln_density
            - ln_continued_fraction(x - a + 1.0, |n| ((a - n) * n, x - a + 1.0 + 2.0 * n));
        return [ln_complement(upper), upper];
    }
    let (mut term, mut sum) = (a.recip(), a.recip());
    for n in 1..MAX_TERMS {
        term *= x / (a + f64::from(n));
        sum += term;
        if is_negligible(term, sum) {
            return [ln_density + sum.ln(), ln_complement(ln_density + sum.ln())];
        }
    }
    [NAN; 2]
}

pub fn ln_gamma_lower(shape: Dual64, x: Dual64) -> Dual64 {
    gamma_tails(shape, x)[0]
}

pub fn ln_gamma_upper(shape: Dual64, x: Dual64) -> Dual64 {
    gamma_tails(shape, x)[1]
}

/// ln(I_x(a, b) / (x^a (1 - x)^b)), by 8.17.22. It converges fast below the mean.
fn ln_beta_factor(a: Dual64, b: Dual64, x: Dual64) -> Dual64 {
    let term = |n: f64| {
        let m = (n / 2.0).floor();
        let above = if n % 2.0 == 0.0 { (b - m) * m } else { -(a + m) * (a + b + m) };
        (above * x / ((a + n - 1.0) * (a + n)), Dual64::from(1.0))
    };
    ln_inverse_beta(a, b) - a.ln() - ln_continued_fraction(1.0.into(), term)
}

fn converges_fast(a: Dual64, b: Dual64, x: Dual64) -> bool {
    x.re * (a.re + b.re + 2.0) < a.re + 1.0
}

/// ln I_x(a, b), where y is 1 - x.
pub fn ln_beta_lower(a: Dual64, b: Dual64, x: Dual64, y: Dual64) -> Dual64 {
    if !(a.re > 0.0 && b.re > 0.0 && x.re >= 0.0 && y.re >= 0.0) {
        return NAN;
    }
    if x.re == 0.0 || y.re == 0.0 {
        return x.re.ln().into();
    }
    let ln = |x: Dual64, rest: Dual64| if x.re < 0.5 { x.ln() } else { (-rest).ln_1p() };
    let powers = a * ln(x, y) + b * ln(y, x);
    if converges_fast(a, b, x) {
        powers + ln_beta_factor(a, b, x)
    } else {
        ln_complement(powers + ln_beta_factor(b, a, y))
    }
}

pub fn ln_student_t_cdf(df: Dual64, z: Dual64) -> Dual64 {
    if !(df.re > 0.0 && z.re.is_finite()) {
        return NAN;
    }
    let (a, half, total) = (df / 2.0, Dual64::from(0.5), df + z * z);
    if converges_fast(a, half, df / total) {
        let tail = ln_beta_lower(a, half, df / total, z * z / total) - LN_2;
        return if z.re < 0.0 { tail } else { ln_complement(tail) };
    }
    // Near the centre this keeps z's sign, where the square root of z² would have no derivative.
    let from_centre = z / total.sqrt()
        * (ln_beta_factor(half, a, z * z / total) - a * (z * z / df).ln_1p()).exp();
    from_centre.ln_1p() - LN_2
}

/// A sum over the counts up to x, each term from the one before.
pub fn ln_beta_binomial_cdf(x: Dual64, trials: Dual64, alpha: Dual64, beta: Dual64) -> Dual64 {
    if !(alpha.re > 0.0 && beta.re > 0.0 && (0.0..=trials.re).contains(&x.re)) {
        return NAN;
    }
    let mut term = ln_inverse_beta(alpha, beta) - ln_inverse_beta(alpha, beta + trials.re);
    let mut sum = term;
    for k in (0..x.re as u32).map(f64::from) {
        term += ((alpha + k) * (trials.re - k) / ((beta + trials.re - k - 1.0) * (k + 1.0))).ln();
        let (larger, smaller) = if term.re > sum.re { (term, sum) } else { (sum, term) };
        sum = larger + (smaller - larger).exp().ln_1p();
    }
    sum
}
