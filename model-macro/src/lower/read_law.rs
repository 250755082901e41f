//! Reads the right side of a `~` for one number.

use super::distributions::{DISTRIBUTIONS, HABITS, wall};
use super::law::{Interval, Law};
use super::vectors::total;
use super::{Lowering, Requirement};
use crate::graph::{Domain, Term};
use crate::mistake::Mistake;
use crate::syntax::{Call, Expr, ExprKind};

const COMPOSITE: [&str; 3] = ["Mixture", "ZeroInflated", "Hurdle"];
/// These take a whole statement.
const STANDALONE: [&str; 6] =
    ["OrderedLogistic", "Categorical", "Dirichlet", "MvNormal", "Lkj", "Custom"];

pub fn distribution_names() -> impl Iterator<Item = &'static str> {
    DISTRIBUTIONS.iter().map(|known| known.name).chain(COMPOSITE).chain(STANDALONE)
}

impl<'g> Lowering<'g, '_> {
    /// A distribution inside another, where the only modifier is truncation.
    fn inner_law(&mut self, written: &Expr) -> Option<Law<'g>> {
        let (law, others) = self.law(written)?;
        match others.first() {
            Some(modifier) => self.misplaced(modifier, "put it after the whole distribution"),
            None if !law.is_proper() => self.report(
                Mistake::Expected { what: "a proper distribution", example: "Normal(0, 10)" },
                written,
            ),
            None => Some(law),
        }
    }

    pub(super) fn misplaced<T>(&mut self, modifier: &Call, why: &'static str) -> Option<T> {
        self.report(Mistake::Modifier { name: format!(".{}", modifier.name), why }, &modifier.name)
    }

    /// The call of a distribution that takes no modifier.
    pub(super) fn unmodified<'e>(&mut self, written: &'e Expr) -> Option<&'e Call> {
        match written.modifiers() {
            (Expr { kind: ExprKind::Call(call), .. }, modifiers) if modifiers.is_empty() => {
                Some(call)
            }
            (_, modifiers) => self.misplaced(
                modifiers.first()?,
                "this distribution takes no modifier but `.weighted`",
            ),
        }
    }

    /// Applies any truncation, and gives the other modifiers back.
    pub(super) fn law<'e>(&mut self, written: &'e Expr) -> Option<(Law<'g>, Vec<&'e Call>)> {
        let (base, modifiers) = written.modifiers();
        let ExprKind::Call(call) = &base.kind else {
            return self.report(Mistake::NotADistribution, base);
        };
        let mut law = match call.name.to_string().as_str() {
            "Mixture" => self.mixture(call),
            name @ ("ZeroInflated" | "Hurdle") => self.inflated(call, name == "Hurdle"),
            name if STANDALONE.contains(&name) => self.report(
                Mistake::Modifier {
                    name: name.into(),
                    why: "it cannot be part of another distribution",
                },
                &call.name,
            ),
            _ => self.basic(call),
        }?;
        let (truncations, others): (Vec<_>, Vec<_>) =
            modifiers.into_iter().partition(|modifier| modifier.name == "truncated");
        for truncation in truncations {
            let range = self.arguments(truncation, &["range"])?[0];
            let interval = self.interval(range, &law)?;
            law = Law::Truncated(Box::new(law), interval);
        }
        Some((law, others))
    }

    /// An argument of the statement's distribution.
    pub(super) fn argument(
        &mut self,
        written: &Expr,
        domain: Domain,
        role: String,
    ) -> Option<Term<'g>> {
        let value = self.expression(written).and_then(|value| self.fitted(value, written))?;
        self.require(value, written, domain, role, None).map(|()| value)
    }

    fn basic(&mut self, call: &Call) -> Option<Law<'g>> {
        let Some(distribution) = DISTRIBUTIONS.iter().find(|known| call.name == known.name) else {
            let known = distribution_names().collect();
            self.expressions(call.arguments.iter().filter(|argument| !matches!(&argument.kind, ExprKind::Call(inner) if inner.name.to_string().starts_with(char::is_uppercase))));
            return self.report(
                Mistake::unknown("distribution", call.name.to_string(), known, HABITS),
                &call.name,
            );
        };
        let names: Vec<_> = distribution.arguments.iter().map(|argument| argument.0).collect();
        let written = self.arguments(call, &names)?.into_iter().zip(distribution.arguments);
        let each: Vec<_> = written
            .map(|(written, &(name, domain))| {
                self.argument(written, domain, format!("the {name} of {}", distribution.name))
            })
            .collect();
        Some(Law::Basic(distribution, each.into_iter().collect::<Option<_>>()?))
    }

    fn inflated(&mut self, call: &Call, is_hurdle: bool) -> Option<Law<'g>> {
        let written = self.arguments(call, &["p", "distribution"])?;
        let p = self.argument(written[0], Domain::Probability, "the probability of a zero".into());
        let (mut base, p) = (self.inner_law(written[1])?, p?);
        if is_hurdle && base.is_discrete() {
            base = Law::Truncated(Box::new(base), Interval::closed(Some(p.number(1.0)), None));
        }
        Some(Law::Inflated(p, Box::new(base)))
    }

    /// The weights are divided by their sum.
    fn mixture(&mut self, call: &Call) -> Option<Law<'g>> {
        let expected = || Mistake::Expected {
            what: "a list of weights with distributions, all of counts or all continuous",
            example: "[(p, Normal(0, 1)), (1 - p, Normal(3, 1))]",
        };
        let list = self.arguments(call, &["components"])?[0];
        let ExprKind::List(items) = &list.kind else { return self.report(expected(), list) };
        let mut components = Vec::new();
        for item in items {
            let ExprKind::Tuple(pair) = &item.kind else { return self.report(expected(), item) };
            let [weight, law] = &pair[..] else { return self.report(expected(), item) };
            components.push(
                self.argument(weight, Domain::NonNegative, "a weight".into())
                    .zip(self.inner_law(law)),
            );
        }
        let components: Vec<(Term, Law)> = components.into_iter().collect::<Option<_>>()?;
        if components
            .iter()
            .any(|(_, law)| law.is_discrete() != components[0].1.is_discrete() || law.has_lump())
        {
            return self.report(expected(), list);
        }
        let sum = match &components[..] {
            [(a, _), (b, _)] if *b == 1.0 - *a || *a == 1.0 - *b => a.number(1.0),
            _ => total(components.iter().map(|component| component.0)),
        };
        let share = |(weight, law): (Term<'g>, _)| {
            (weight.ln() - sum.ln() + wall(weight, Domain::NonNegative), law)
        };
        Some(Law::Mixture(components.into_iter().map(share).collect()))
    }

    /// A Rust range. Whether it includes its end matters only for counts.
    pub(super) fn interval(&mut self, range: &Expr, law: &Law<'g>) -> Option<Interval<'g>> {
        let ExprKind::Range { start, end, inclusive } = &range.unwrapped().kind else {
            return self.report(Mistake::Expected { what: "a range", example: "0.." }, range);
        };
        let [low, high] =
            [start, end].map(|bound| bound.as_deref().map(|bound| self.bound_of(bound, law)));
        let [low, high] =
            [low, high].map(|bound| bound.map_or(Some(None), |bound| bound.map(Some)));
        let interval = Interval {
            low: low?.map(|low| (low, false)),
            high: high?.map(|high| (high, law.is_discrete() && !inclusive)),
        };
        let interval = if law.is_discrete() { interval.on_integers() } else { interval };
        if let [Some(low), Some(high)] = interval.bounds() {
            let width = high - low + f64::from(law.is_discrete());
            self.demand(
                Requirement::new(
                    width,
                    Domain::Positive.tested(width),
                    "above 0".into(),
                    format!("the width of `{range}`"),
                    &self.frame,
                ),
                range,
            )?;
        }
        Some(interval)
    }

    pub(super) fn bound_of(&mut self, written: &Expr, law: &Law<'g>) -> Option<Term<'g>> {
        let bound = self.argument(written, Domain::Real, "a bound".into())?;
        if law.is_discrete() && bound.moves() {
            return self.report(
                Mistake::Expected { what: "data, since it bounds a count", example: "1.." },
                written,
            );
        }
        Some(bound)
    }
}
