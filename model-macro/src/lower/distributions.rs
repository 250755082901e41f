//! Each distribution of one number, written once. Its gradient is derived.

use quote::{format_ident, quote};
use std::f64::consts::{LN_2, PI, TAU};

use crate::graph::Domain::{self, Count, NonNegative, Positive, Probability, Real};
use crate::graph::{Op, Term, Unary, reachable};
use crate::syntax::Element;

type Formula = for<'g> fn(Term<'g>, &[Term<'g>]) -> Term<'g>;
type Tails = for<'g> fn(Term<'g>, &[Term<'g>]) -> [Term<'g>; 2];

pub struct Distribution {
    pub name: &'static str,
    pub arguments: &'static [(&'static str, Domain)],
    pub element: Element,
    pub support: [End; 2],
    /// Of a value in the support and the arguments, with every constant. It must not be finite
    /// where an argument is outside its domain: a logarithm of it sees to that, or a [`wall`].
    pub log_density: Formula,
    /// ln P(X ≤ x) and ln P(X > x), where neither is 0. An improper distribution has none.
    pub tails: Option<Tails>,
    pub standard: Option<StandardForm>,
    /// If its last two arguments are the location and scale of its coordinate, the Fisher
    /// information about that location at unit scale.
    pub information: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum End {
    Infinite,
    Open(f64),
    Closed(f64),
    /// Closed, at the argument in this position.
    Argument(usize),
}

/// The member of a location or scale family from which the others are reached.
pub struct StandardForm {
    pub arguments: &'static [f64],
    /// Takes a draw from the standard member to a draw with the given arguments.
    pub rescale: Formula,
}

/// R's, Stan's and PyMC's names for ours, where they differ by more than case and underscores.
pub const HABITS: &[(&str, &str)] = &[
    ("dnorm", "Normal"),
    ("Gaussian", "Normal"),
    ("std_normal", "Normal"),
    ("dlnorm", "LogNormal"),
    ("dhalfnorm", "HalfNormal"),
    ("dstudent", "StudentT"),
    ("dt", "StudentT"),
    ("dcauchy", "Cauchy"),
    ("dexp", "Exponential"),
    ("dgamma", "Gamma"),
    ("dbeta", "Beta"),
    ("dunif", "Uniform"),
    ("dlaplace", "Laplace"),
    ("double_exponential", "Laplace"),
    ("dlogis", "Logistic"),
    ("dweibull", "Weibull"),
    ("inv_gamma", "InverseGamma"),
    ("dbern", "Bernoulli"),
    ("bernoulli_logit", "Bernoulli"),
    ("dbinom", "Binomial"),
    ("binomial_logit", "Binomial"),
    ("dbetabinom", "BetaBinomial"),
    ("dpois", "Poisson"),
    ("poisson_log", "Poisson"),
    ("dgampois", "NegativeBinomial"),
    ("dnbinom", "NegativeBinomial"),
    ("neg_binomial_2", "NegativeBinomial"),
    ("dzipois", "ZeroInflated"),
    ("ZeroInflatedPoisson", "ZeroInflated"),
    ("dordlogit", "OrderedLogistic"),
    ("dcategorical", "Categorical"),
    ("categorical_logit", "Categorical"),
    ("dmvnorm", "MvNormal"),
    ("dmvnorm2", "MvNormal"),
    ("multi_normal", "MvNormal"),
    ("multi_normal_cholesky", "MvNormal"),
    ("lkj_corr", "Lkj"),
    ("dlkjcorr", "Lkj"),
    ("lkj_corr_cholesky", "Lkj"),
    ("LKJCorr", "Lkj"),
];

const REAL_LINE: [End; 2] = [End::Infinite, End::Infinite];
const ABOVE_ZERO: [End; 2] = [End::Open(0.0), End::Infinite];
const FROM_ZERO: [End; 2] = [End::Closed(0.0), End::Infinite];

const LOCATION_AND_SCALE: &[(&str, Domain)] = &[("location", Real), ("scale", Positive)];

const SCALE_FAMILY: Option<StandardForm> =
    Some(StandardForm { arguments: &[1.0], rescale: |z, scale| scale[0] * z });
const LOCATION_SCALE_FAMILY: Option<StandardForm> =
    Some(StandardForm { arguments: &[0.0, 1.0], rescale: |z, given| given[0] + given[1] * z });

/// What an entry has unless it says otherwise.
const FLAT: Distribution = Distribution {
    name: "Flat",
    arguments: &[],
    element: Element::Real,
    support: REAL_LINE,
    log_density: |x, _| x.number(0.0),
    tails: None,
    standard: None,
    information: None,
};

pub static DISTRIBUTIONS: &[Distribution] = &[
    Distribution {
        name: "Normal",
        arguments: &[("mean", Real), ("sd", Positive)],
        log_density: |x, given| normal(x - given[0], given[1]),
        tails: Some(|x, given| symmetric(z(x, given), ln_normal_cdf)),
        standard: LOCATION_SCALE_FAMILY,
        information: Some(1.0),
        ..FLAT
    },
    Distribution {
        name: "LogNormal",
        arguments: &[("mean_log", Real), ("sd_log", Positive)],
        support: ABOVE_ZERO,
        log_density: |x, given| normal(x.ln() - given[0], given[1]) - x.ln(),
        tails: Some(|x, given| symmetric(z(x.ln(), given), ln_normal_cdf)),
        standard: Some(StandardForm {
            arguments: &[0.0, 1.0],
            rescale: |z, given| (given[0] + given[1] * z.ln()).exp(),
        }),
        information: Some(1.0),
        ..FLAT
    },
    Distribution {
        name: "StudentT",
        arguments: &[("df", Positive), ("location", Real), ("scale", Positive)],
        log_density: |x, given| {
            let (df, z) = (given[0], z(x, &given[1..]));
            ln_rising(0.5 * df, x.number(0.5))
                - 0.5 * (PI * df).ln()
                - given[2].ln()
                - 0.5 * (df + 1.0) * (z.square() / df).ln_1p()
        },
        tails: Some(|x, given| {
            symmetric(z(x, &given[1..]), |z| special("ln_student_t_cdf", [given[0], z]))
        }),
        // From 0.5 with one degree of freedom to 1 with many.
        information: Some(0.75),
        ..FLAT
    },
    Distribution {
        name: "Cauchy",
        arguments: LOCATION_AND_SCALE,
        log_density: |x, given| -PI.ln() - given[1].ln() - z(x, given).square().ln_1p(),
        tails: Some(|x, given| {
            symmetric(z(x, given), |z| special("ln_student_t_cdf", [z.number(1.0), z]))
        }),
        standard: LOCATION_SCALE_FAMILY,
        information: Some(0.5),
        ..FLAT
    },
    Distribution {
        name: "Laplace",
        arguments: LOCATION_AND_SCALE,
        log_density: |x, given| -LN_2 - given[1].ln() - (x - given[0]).abs() / given[1],
        tails: Some(|x, given| {
            symmetric(z(x, given), |z| {
                z.less(z.number(0.0)).select(z - LN_2, (-0.5 * (-z).exp()).ln_1p())
            })
        }),
        standard: LOCATION_SCALE_FAMILY,
        information: Some(1.0),
        ..FLAT
    },
    Distribution {
        name: "Logistic",
        arguments: LOCATION_AND_SCALE,
        log_density: |x, given| 2.0 * z(x, given).inv_logit().ln() - z(x, given) - given[1].ln(),
        tails: Some(|x, given| symmetric(z(x, given), |z| z.inv_logit().ln())),
        standard: LOCATION_SCALE_FAMILY,
        information: Some(1.0 / 3.0),
        ..FLAT
    },
    Distribution {
        name: "HalfNormal",
        arguments: &[("scale", Positive)],
        support: FROM_ZERO,
        log_density: |x, scale| normal(x, scale[0]) + LN_2,
        tails: Some(|x, scale| {
            [
                gamma_tails(x.number(0.5), 0.5 * (x / scale[0]).square())[0],
                LN_2 + ln_normal_cdf(-x / scale[0]),
            ]
        }),
        standard: SCALE_FAMILY,
        ..FLAT
    },
    Distribution {
        name: "HalfCauchy",
        arguments: &[("scale", Positive)],
        support: FROM_ZERO,
        log_density: |x, scale| (2.0 / PI).ln() - scale[0].ln() - (x / scale[0]).square().ln_1p(),
        tails: Some(|x, scale| {
            beta_tails([x.number(0.5); 2], shares(x.square(), scale[0].square()))
        }),
        standard: SCALE_FAMILY,
        ..FLAT
    },
    Distribution {
        name: "Exponential",
        arguments: &[("rate", Positive)],
        support: FROM_ZERO,
        log_density: |x, rate| rate[0].ln() - rate[0] * x,
        tails: Some(|x, rate| from_hazard(rate[0] * x)),
        standard: Some(StandardForm { arguments: &[1.0], rescale: |z, rate| z / rate[0] }),
        ..FLAT
    },
    Distribution {
        name: "Gamma",
        arguments: &[("shape", Positive), ("rate", Positive)],
        support: ABOVE_ZERO,
        log_density: |x, given| {
            given[0] * given[1].ln() - given[0].ln_gamma() + (given[0] - 1.0) * x.ln()
                - given[1] * x
        },
        tails: Some(|x, given| gamma_tails(given[0], given[1] * x)),
        ..FLAT
    },
    Distribution {
        name: "InverseGamma",
        arguments: &[("shape", Positive), ("scale", Positive)],
        support: ABOVE_ZERO,
        log_density: |x, given| {
            given[0] * given[1].ln()
                - given[0].ln_gamma()
                - (given[0] + 1.0) * x.ln()
                - given[1] / x
        },
        tails: Some(|x, given| swapped(gamma_tails(given[0], given[1] / x))),
        ..FLAT
    },
    Distribution {
        name: "Weibull",
        arguments: &[("shape", Positive), ("scale", Positive)],
        support: ABOVE_ZERO,
        log_density: |x, given| {
            let ln_hazard = given[0] * (x.ln() - given[1].ln());
            given[0].ln() - x.ln() + ln_hazard - ln_hazard.exp()
        },
        tails: Some(|x, given| from_hazard((given[0] * (x.ln() - given[1].ln())).exp())),
        ..FLAT
    },
    Distribution {
        name: "Pareto",
        arguments: &[("minimum", Positive), ("shape", Positive)],
        support: [End::Argument(0), End::Infinite],
        log_density: |x, given| {
            given[1].ln() + given[1] * given[0].ln() - (given[1] + 1.0) * x.ln()
        },
        tails: Some(|x, given| from_hazard(given[1] * ((x - given[0]) / given[0]).ln_1p())),
        ..FLAT
    },
    Distribution {
        name: "Beta",
        arguments: &[("alpha", Positive), ("beta", Positive)],
        support: [End::Open(0.0), End::Open(1.0)],
        log_density: |x, given| {
            let (alpha, beta) = (given[0], given[1]);
            (alpha - 1.0) * x.ln() + (beta - 1.0) * x.ln_one_minus() + (alpha + beta).ln_gamma()
                - alpha.ln_gamma()
                - beta.ln_gamma()
        },
        tails: Some(|x, given| beta_tails([given[0], given[1]], [x, 1.0 - x])),
        ..FLAT
    },
    Distribution {
        name: "Uniform",
        arguments: &[("low", Real), ("high", Real)],
        support: [End::Argument(0), End::Argument(1)],
        log_density: |_, ends| -(ends[1] - ends[0]).ln(),
        tails: Some(|x, ends| {
            [x - ends[0], ends[1] - x].map(|part| part.ln() - (ends[1] - ends[0]).ln())
        }),
        ..FLAT
    },
    Distribution {
        name: "Bernoulli",
        arguments: &[("p", Probability)],
        element: Element::Flag,
        support: [End::Closed(0.0), End::Closed(1.0)],
        log_density: |x, p| x.select(p[0].ln(), p[0].ln_one_minus()) + wall(p[0], Probability),
        tails: Some(|_, p| [p[0].ln_one_minus(), p[0].ln()]),
        ..FLAT
    },
    Distribution {
        name: "Binomial",
        arguments: &[("trials", Count), ("p", Probability)],
        element: Element::Count,
        support: [End::Closed(0.0), End::Argument(0)],
        log_density: |x, given| {
            let (trials, p) = (given[0], given[1]);
            ln_choose(trials, x)
                + x.mul_or_zero(p.ln())
                + (trials - x).mul_or_zero(p.ln_one_minus())
                + wall(p, Probability)
        },
        tails: Some(|x, given| beta_tails([given[0] - x, x + 1.0], [1.0 - given[1], given[1]])),
        ..FLAT
    },
    Distribution {
        name: "BetaBinomial",
        arguments: &[("trials", Count), ("alpha", Positive), ("beta", Positive)],
        element: Element::Count,
        support: [End::Closed(0.0), End::Argument(0)],
        log_density: |x, given| {
            let (trials, alpha, beta) = (given[0], given[1], given[2]);
            ln_choose(trials, x) + ln_rising(alpha, x) + ln_rising(beta, trials - x)
                - ln_rising(alpha + beta, trials)
                + wall(alpha, Positive)
                + wall(beta, Positive)
        },
        tails: Some(|x, given| {
            let (trials, alpha, beta) = (given[0], given[1], given[2]);
            [[x, trials, alpha, beta], [trials - x - 1.0, trials, beta, alpha]]
                .map(|given| special("ln_beta_binomial_cdf", given))
        }),
        ..FLAT
    },
    Distribution {
        name: "Poisson",
        arguments: &[("mean", NonNegative)],
        element: Element::Count,
        support: FROM_ZERO,
        log_density: |x, mean| {
            x.mul_or_zero(mean[0].ln()) - mean[0] - (x + 1.0).ln_gamma()
                + wall(mean[0], NonNegative)
        },
        tails: Some(|x, mean| swapped(gamma_tails(x + 1.0, mean[0]))),
        ..FLAT
    },
    Distribution {
        name: "NegativeBinomial",
        arguments: &[("mean", NonNegative), ("dispersion", Positive)],
        element: Element::Count,
        support: FROM_ZERO,
        log_density: |x, given| {
            let (mean, k) = (given[0], given[1]);
            ln_rising_over_power(k, x) + x.mul_or_zero(mean.ln())
                - (k + x) * (mean / k).ln_1p()
                - (x + 1.0).ln_gamma()
                + wall(mean, NonNegative)
                + wall(k, Positive)
        },
        tails: Some(|x, given| beta_tails([given[1], x + 1.0], shares(given[1], given[0]))),
        ..FLAT
    },
    Distribution { name: "HalfFlat", support: FROM_ZERO, ..FLAT },
    FLAT,
];

pub fn normal<'g>(residual: Term<'g>, sd: Term<'g>) -> Term<'g> {
    -0.5 * (residual / sd).square() - sd.ln() - 0.5 * TAU.ln()
}

/// 0 while an argument is inside its domain, and -∞ outside. Binding checks data beforehand.
pub fn wall(argument: Term, domain: Domain) -> Term {
    only_if(
        if argument.moves() { domain.holds(argument) } else { argument.number(1.0) },
        argument.number(0.0),
    )
}

/// 0 while an argument is a number, and -∞ where the unknowns make it NaN.
pub fn defined(argument: Term) -> Term {
    let can_fail = |term: Term| match term.op() {
        Op::Unary(Unary::Ln | Unary::Sqrt | Unary::Ln1p, x) => {
            x.moves() && !x.bounds().non_negative
        }
        op => term.moves() && matches!(op, Op::Call(..)),
    };
    let zero = argument.number(0.0);
    if reachable([argument], Term::moves).into_iter().any(can_fail) {
        only_if(argument.equal(argument), zero)
    } else {
        zero
    }
}

/// A log density where the condition holds, and -∞ elsewhere.
pub fn only_if<'g>(condition: Term<'g>, log_density: Term<'g>) -> Term<'g> {
    condition.select(log_density, condition.number(f64::NEG_INFINITY))
}

fn z<'g>(x: Term<'g>, location_and_scale: &[Term<'g>]) -> Term<'g> {
    (x - location_and_scale[0]) / location_and_scale[1]
}

/// ln(Γ(k + n) / (Γ(k) kⁿ)), with the large parts of the two Γs cancelled by hand.
fn ln_rising_over_power<'g>(k: Term<'g>, n: Term<'g>) -> Term<'g> {
    (k + n - 0.5) * (n / k).ln_1p() - n + (k + n).stirling_error() - k.stirling_error()
}

/// ln(Γ(k + n) / Γ(k)).
fn ln_rising<'g>(k: Term<'g>, n: Term<'g>) -> Term<'g> {
    ln_rising_over_power(k, n) + n * k.ln()
}

fn ln_choose<'g>(n: Term<'g>, k: Term<'g>) -> Term<'g> {
    (n + 1.0).ln_gamma() - (k + 1.0).ln_gamma() - (n - k + 1.0).ln_gamma()
}

fn ln_normal_cdf(z: Term) -> Term {
    z.unary(Unary::NormalCdf).ln()
}

fn symmetric<'g>(z: Term<'g>, ln_cdf: impl Fn(Term<'g>) -> Term<'g>) -> [Term<'g>; 2] {
    [ln_cdf(z), ln_cdf(-z)]
}

fn swapped([lower, upper]: [Term; 2]) -> [Term; 2] {
    [upper, lower]
}

fn from_hazard(cumulative: Term) -> [Term; 2] {
    [(-(-cumulative).exp_m1()).ln(), -cumulative]
}

fn shares<'g>(a: Term<'g>, b: Term<'g>) -> [Term<'g>; 2] {
    [a / (a + b), b / (a + b)]
}

fn gamma_tails<'g>(shape: Term<'g>, x: Term<'g>) -> [Term<'g>; 2] {
    ["ln_gamma_lower", "ln_gamma_upper"].map(|name| special(name, [shape, x]))
}

/// Takes both x and 1 - x, either of which may be too small to get from the other.
fn beta_tails<'g>([a, b]: [Term<'g>; 2], [x, y]: [Term<'g>; 2]) -> [Term<'g>; 2] {
    [[a, b, x, y], [b, a, y, x]].map(|given| special("ln_beta_lower", given))
}

/// A function in the runtime's `math::incomplete`.
fn special<'g, const N: usize>(name: &str, arguments: [Term<'g>; N]) -> Term<'g> {
    let name = format_ident!("{name}");
    arguments[0].graph.call(quote!(__rt::#name), arguments.into())
}
