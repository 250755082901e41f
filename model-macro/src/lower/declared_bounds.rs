//! What the text of a distribution says of a variable's range. A series may read itself, so this
//! has to be known before any formula is lowered.

use super::distributions::{DISTRIBUTIONS, End};
use crate::check::Variable;
use crate::graph::Bounds;
use crate::syntax::{Element, Expr, ExprKind};

#[derive(Clone, Copy)]
struct Range {
    low: f64,
    low_is_open: bool,
    high: f64,
    /// Whether it has any end, even one that is not a number written out.
    is_restricted: bool,
}

const ANY: Range =
    Range { low: f64::NEG_INFINITY, low_is_open: false, high: f64::INFINITY, is_restricted: false };

impl Range {
    fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            low_is_open: self.low_is_open && other.low_is_open,
            high: self.high.max(other.high),
            is_restricted: self.is_restricted && other.is_restricted,
        }
    }

    fn narrowed(self, low: Option<&Expr>, high: Option<&Expr>) -> Self {
        let literal = |end: Option<&Expr>| end.and_then(Expr::as_literal);
        Self {
            low: self.low.max(literal(low).unwrap_or(ANY.low)),
            high: self.high.min(literal(high).unwrap_or(ANY.high)),
            is_restricted: self.is_restricted || low.or(high).is_some(),
            ..self
        }
    }
}

fn range(distribution: &Expr) -> Range {
    let unsure = Range { is_restricted: true, ..ANY };
    match &distribution.unwrapped().kind {
        ExprKind::Modified(base, modifier) => {
            match (modifier.name.to_string().as_str(), modifier.arguments.first().map(|e| &e.kind))
            {
                ("truncated", Some(ExprKind::Range { start, end, .. })) => {
                    range(base).narrowed(start.as_deref(), end.as_deref())
                }
                ("ordered" | "weighted", _) => range(base),
                // A reference is 0, and a censored cell may hold anything.
                _ => Range { is_restricted: range(base).is_restricted, ..ANY },
            }
        }
        ExprKind::Call(call) => match DISTRIBUTIONS.iter().find(|known| call.name == known.name) {
            Some(known) => {
                let [(low, low_is_open), (high, _)] =
                    [(known.support[0], ANY.low), (known.support[1], ANY.high)].map(
                        |(end, infinite)| match end {
                            End::Open(at) => (at, true),
                            End::Closed(at) => (at, false),
                            End::Argument(position) => (
                                call.arguments
                                    .get(position)
                                    .and_then(Expr::as_literal)
                                    .unwrap_or(infinite),
                                false,
                            ),
                            End::Infinite => (infinite, false),
                        },
                    );
                Range {
                    low,
                    low_is_open,
                    high,
                    is_restricted: !matches!(known.support, [End::Infinite, End::Infinite]),
                }
            }
            None if call.name == "Dirichlet" => Range { low: 0.0, high: 1.0, ..unsure },
            None if call.name == "MvNormal" => ANY,
            None => unsure,
        },
        _ => unsure,
    }
}

fn declared(variable: &Variable) -> Range {
    variable
        .statements
        .iter()
        .map(|(statement, _)| range(&statement.right))
        .reduce(Range::hull)
        .unwrap_or(ANY)
}

fn produced(distribution: &Expr) -> Element {
    let ExprKind::Call(call) = &distribution.modifiers().0.kind else {
        let inner = distribution.children().into_iter().map(produced);
        return inner.max_by_key(|&element| element != Element::Real).unwrap_or(Element::Real);
    };
    match call.name.to_string().as_str() {
        "Categorical" | "OrderedLogistic" => Element::Count,
        "Mixture" | "ZeroInflated" | "Hurdle" => {
            let is_discrete = call.all_arguments().any(|inner| produced(inner) != Element::Real);
            if is_discrete { Element::Count } else { Element::Real }
        }
        name => DISTRIBUTIONS
            .iter()
            .find(|known| known.name == name)
            .map_or(Element::Real, |known| known.element),
    }
}

/// A parameter's is what its first distribution gives.
pub fn element(variable: &Variable) -> Element {
    match (variable.field, variable.statements.first()) {
        (Some(field), _) => field.element,
        (None, Some((statement, _))) if statement.is_distributed() => produced(&statement.right),
        _ => Element::Real,
    }
}

pub fn is_unrestricted(variable: &Variable) -> bool {
    !declared(variable).is_restricted && element(variable) == Element::Real
}

pub fn bounds(variable: &Variable) -> Bounds {
    // Binding checks only the cells that a statement covers.
    let is_checked = variable.field.is_none()
        || variable
            .statements
            .iter()
            .all(|(own, target)| target.indices.is_empty() && own.guards.is_empty());
    let Range { low, low_is_open, high, .. } = if is_checked { declared(variable) } else { ANY };
    match element(variable) {
        Element::Flag => Bounds::FLAG,
        Element::Count => Bounds::NON_NEGATIVE,
        _ => Bounds {
            non_negative: low >= 0.0,
            // Only an observation can lie on the edge of a support.
            positive: low > 0.0 || (low == 0.0 && (low_is_open || variable.field.is_none())),
            probability: low >= 0.0 && high <= 1.0,
            flag: false,
        },
    }
}
