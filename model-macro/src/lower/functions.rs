//! The functions and links that a formula can use.

use crate::graph::{Domain, Term, Unary};

pub struct Function {
    pub name: &'static str,
    pub arguments: &'static [&'static str],
    pub kind: Kind,
}

pub enum Kind {
    /// Of one argument, which must be inside the domain.
    Plain(Option<Domain>, for<'g> fn(Term<'g>) -> Term<'g>),
    Power {
        whole: bool,
    },
    Standardize,
    Lag,
    Ar1,
    Total {
        is_mean: bool,
    },
    Dot,
    Softmax,
    Monotonic,
    Spline,
    /// The correlation at a distance that is given in lengths, as its square and as itself.
    Kernel(for<'g> fn(Term<'g>, Term<'g>) -> Term<'g>),
}

pub struct Link {
    pub name: &'static str,
    pub inverse: for<'g> fn(Term<'g>) -> Term<'g>,
}

/// R's, Stan's and PyMC's names for ours.
pub const HABITS: &[(&str, &str)] = &[
    ("log", "ln"),
    ("pow", "powf"),
    ("square", "powi"),
    ("plogis", "inv_logit"),
    ("logistic", "inv_logit"),
    ("sigmoid", "inv_logit"),
    ("qlogis", "logit"),
    ("scale", "standardize"),
    ("dot_product", "dot"),
    ("mo", "monotonic"),
    ("bs", "bspline"),
    ("cov_GPL2", "exp_quad"),
    ("gp_exp_quad_cov", "exp_quad"),
    ("ExpQuad", "exp_quad"),
];

const KERNEL_ARGUMENTS: &[&str] = &["x", "amplitude", "length", "diagonal"];

const fn kernel(name: &'static str, shape: for<'g> fn(Term<'g>, Term<'g>) -> Term<'g>) -> Function {
    Function { name, arguments: KERNEL_ARGUMENTS, kind: Kind::Kernel(shape) }
}

const fn plain(
    name: &'static str,
    domain: Option<Domain>,
    apply: for<'g> fn(Term<'g>) -> Term<'g>,
) -> Function {
    Function { name, arguments: &["x"], kind: Kind::Plain(domain, apply) }
}

pub static FUNCTIONS: &[Function] = &[
    plain("ln", Some(Domain::Positive), |x| x.ln()),
    plain("exp", None, |x| x.exp()),
    plain("sqrt", Some(Domain::NonNegative), |x| x.sqrt()),
    plain("abs", None, |x| x.abs()),
    plain("logit", Some(Domain::OpenUnit), |p| p.ln() - p.ln_one_minus()),
    plain("inv_logit", None, |x| x.inv_logit()),
    Function { name: "powi", arguments: &["x", "n"], kind: Kind::Power { whole: true } },
    Function { name: "powf", arguments: &["x", "y"], kind: Kind::Power { whole: false } },
    Function { name: "standardize", arguments: &["x"], kind: Kind::Standardize },
    Function { name: "lag", arguments: &["x"], kind: Kind::Lag },
    Function { name: "mean", arguments: &["x"], kind: Kind::Total { is_mean: true } },
    Function { name: "sum", arguments: &["x"], kind: Kind::Total { is_mean: false } },
    Function { name: "ar1", arguments: &["correlation"], kind: Kind::Ar1 },
    Function { name: "dot", arguments: &["terms", "coefficients"], kind: Kind::Dot },
    Function { name: "softmax", arguments: &["scores"], kind: Kind::Softmax },
    Function { name: "monotonic", arguments: &["column", "steps"], kind: Kind::Monotonic },
    Function { name: "bspline", arguments: &["x", "count"], kind: Kind::Spline },
    kernel("exp_quad", |square, _| (-0.5 * square).exp()),
    kernel("matern12", |_, r| (-r).exp()),
    kernel("matern32", |_, r| (1.0 + 3f64.sqrt() * r) * (-(3f64.sqrt()) * r).exp()),
    kernel("matern52", |square, r| {
        (1.0 + 5f64.sqrt() * r + 5.0 / 3.0 * square) * (-(5f64.sqrt()) * r).exp()
    }),
];

pub static LINKS: &[Link] = &[
    Link { name: "logit", inverse: |x| x.inv_logit() },
    Link { name: "ln", inverse: |x| x.exp() },
    Link { name: "probit", inverse: |x| x.unary(Unary::NormalCdf) },
    Link { name: "cloglog", inverse: |x| -(-x.exp()).exp_m1() },
];

/// Rust's `powf`, in operations that run on vectors and have a finite derivative at a base of 0.
pub fn power<'g>(base: Term<'g>, exponent: Term<'g>) -> Term<'g> {
    if let Some(whole) = exponent.as_number().filter(|n| n.fract() == 0.0 && n.abs() <= 1024.0) {
        let product = repeated_product(base, whole.abs() as u32);
        return if whole < 0.0 { product.recip() } else { product };
    }
    if !base.moves() && !exponent.moves() {
        return base.pow(exponent);
    }
    let (zero, one) = (base.number(0.0), base.number(1.0));
    let away_from_zero = if exponent.moves() || base.bounds().non_negative {
        (exponent * base.ln()).exp()
    } else {
        let sign = base.less(zero).select((-one).pow(exponent), one);
        sign * (exponent * base.abs().ln()).exp()
    };
    let unbounded = exponent.equal(zero).select(one, base.number(f64::INFINITY));
    let at_zero = Domain::Positive.holds(exponent).select(zero, unbounded);
    Domain::NonZero.holds(base).select(away_from_zero, at_zero)
}

fn repeated_product(base: Term, times: u32) -> Term {
    match times {
        0 => base.number(1.0),
        1 => base,
        _ if times % 2 == 1 => base * repeated_product(base, times - 1),
        _ => repeated_product(base, times / 2).square(),
    }
}
