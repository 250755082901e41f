//! Each distribution's log density, written once. Its gradient is derived.

use std::f64::consts::{LN_2, PI, TAU};

use crate::graph::{Domain, Term};
use crate::syntax::Element;

type Formula = for<'g> fn(Term<'g>, &[Term<'g>]) -> Term<'g>;

pub struct Distribution {
    pub name: &'static str,
    pub arguments: &'static [(&'static str, Domain)],
    pub element: Element,
    pub support: Domain,
    /// Of a value and the arguments, with every constant. It must not be finite where an
    /// argument is outside its domain: a logarithm of the argument sees to that, or a [`wall`].
    pub log_density: Formula,
    pub standard: Option<StandardForm>,
}

/// The member of a location or scale family from which the others are reached.
pub struct StandardForm {
    pub arguments: &'static [f64],
    /// Takes a draw from the standard member to a draw with the given arguments.
    pub rescale: Formula,
}

/// R's names for ours.
pub const HABITS: &[(&str, &str)] = &[
    ("dnorm", "Normal"),
    ("dlnorm", "LogNormal"),
    ("dexp", "Exponential"),
    ("dbern", "Bernoulli"),
    ("dpois", "Poisson"),
];

const SCALE_FAMILY: Option<StandardForm> =
    Some(StandardForm { arguments: &[1.0], rescale: |z, scale| scale[0] * z });

pub static DISTRIBUTIONS: &[Distribution] = &[
    Distribution {
        name: "Normal",
        arguments: &[("mean", Domain::Real), ("sd", Domain::Positive)],
        element: Element::Real,
        support: Domain::Real,
        log_density: |x, given| normal(x - given[0], given[1]),
        standard: Some(StandardForm {
            arguments: &[0.0, 1.0],
            rescale: |z, given| given[0] + given[1] * z,
        }),
    },
    Distribution {
        name: "LogNormal",
        arguments: &[("mean_log", Domain::Real), ("sd_log", Domain::Positive)],
        element: Element::Real,
        support: Domain::Positive,
        log_density: |x, given| normal(x.ln() - given[0], given[1]) - x.ln(),
        standard: Some(StandardForm {
            arguments: &[0.0, 1.0],
            rescale: |z, given| (given[0] + given[1] * z.ln()).exp(),
        }),
    },
    Distribution {
        name: "HalfNormal",
        arguments: &[("scale", Domain::Positive)],
        element: Element::Real,
        support: Domain::NonNegative,
        log_density: |x, scale| normal(x, scale[0]) + LN_2,
        standard: SCALE_FAMILY,
    },
    Distribution {
        name: "HalfCauchy",
        arguments: &[("scale", Domain::Positive)],
        element: Element::Real,
        support: Domain::NonNegative,
        log_density: |x, scale| (2.0 / PI).ln() - scale[0].ln() - (x / scale[0]).square().ln_1p(),
        standard: SCALE_FAMILY,
    },
    Distribution {
        name: "Exponential",
        arguments: &[("rate", Domain::Positive)],
        element: Element::Real,
        support: Domain::NonNegative,
        log_density: |x, rate| rate[0].ln() - rate[0] * x,
        standard: Some(StandardForm { arguments: &[1.0], rescale: |z, rate| z / rate[0] }),
    },
    Distribution {
        name: "Bernoulli",
        arguments: &[("p", Domain::Probability)],
        element: Element::Flag,
        support: Domain::Probability,
        log_density: |x, p| {
            x.select(p[0].ln(), p[0].ln_one_minus()) + wall(p[0], Domain::Probability)
        },
        standard: None,
    },
    Distribution {
        name: "Poisson",
        arguments: &[("mean", Domain::NonNegative)],
        element: Element::Count,
        support: Domain::NonNegative,
        log_density: |x, mean| {
            x.mul_or_zero(mean[0].ln()) - mean[0] - (x + 1.0).ln_gamma()
                + wall(mean[0], Domain::NonNegative)
        },
        standard: None,
    },
];

impl Distribution {
    pub fn produces(&self, element: Element) -> bool {
        // Binding checks that counts under a distribution of flags are 0 or 1.
        element == self.element || (element, self.element) == (Element::Count, Element::Flag)
    }
}

fn normal<'g>(residual: Term<'g>, sd: Term<'g>) -> Term<'g> {
    -0.5 * (residual / sd).square() - sd.ln() - 0.5 * TAU.ln()
}

/// 0 while an argument is inside its domain, and -∞ outside. Binding checks data beforehand.
pub fn wall(argument: Term, domain: Domain) -> Term {
    let inside = if argument.moves() { domain.holds(argument) } else { argument.number(1.0) };
    inside.select(argument.number(0.0), argument.number(f64::NEG_INFINITY))
}
