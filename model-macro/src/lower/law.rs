//! A distribution of one number with its arguments, and those that are built from others.

use super::distributions::{Distribution, End, defined, only_if, wall};
use crate::graph::{Domain, Term};
use crate::syntax::Element;

#[derive(Clone)]
pub enum Law<'g> {
    Basic(&'static Distribution, Vec<Term<'g>>),
    Truncated(Box<Law<'g>>, Interval<'g>),
    /// Each component with the logarithm of its share.
    Mixture(Vec<(Term<'g>, Law<'g>)>),
    /// Exactly 0 with this probability, and otherwise from the other law.
    Inflated(Term<'g>, Box<Law<'g>>),
}

/// Each end is infinite, or a bound and whether the bound itself is left out.
#[derive(Clone, Copy, Default)]
pub struct Interval<'g> {
    pub low: Option<(Term<'g>, bool)>,
    pub high: Option<(Term<'g>, bool)>,
}

impl<'g> Interval<'g> {
    pub fn closed(low: Option<Term<'g>>, high: Option<Term<'g>>) -> Self {
        Self { low: low.map(|low| (low, false)), high: high.map(|high| (high, false)) }
    }

    pub fn bounds(self) -> [Option<Term<'g>>; 2] {
        [self.low, self.high].map(|end| end.map(|(bound, _)| bound))
    }

    /// Its bounds, which may be infinite. `like` is any term of the graph.
    pub fn ends(self, like: Term<'g>) -> [Term<'g>; 2] {
        [(self.low, f64::NEG_INFINITY), (self.high, f64::INFINITY)]
            .map(|(end, infinite)| end.map_or(like.number(infinite), |(bound, _)| bound))
    }

    /// The conditions that `x` is above the low end and below the high one, where there are ends.
    pub fn tests(self, x: Term<'g>) -> impl Iterator<Item = Term<'g>> {
        let before = |a: Term<'g>, b, open| if open { a.less(b) } else { a.less_equal(b) };
        let low = self.low.map(|(low, open)| before(low, x, open));
        low.into_iter().chain(self.high.map(|(high, open)| before(x, high, open)))
    }

    pub fn contains(self, x: Term<'g>) -> Term<'g> {
        self.tests(x).fold(x.number(1.0), Term::and)
    }

    pub fn intersection(self, other: Self) -> Self {
        let both = |a: Option<(Term<'g>, bool)>,
                    b: Option<(Term<'g>, bool)>,
                    pick: fn(Term<'g>, Term<'g>) -> Term<'g>| match (a, b) {
            (Some(a), Some(b)) => {
                let bound = pick(a.0, b.0);
                Some((bound, (a.1 && bound == a.0) || (b.1 && bound == b.0)))
            }
            _ => a.or(b),
        };
        Self {
            low: both(self.low, other.low, Term::max),
            high: both(self.high, other.high, Term::min),
        }
    }

    /// This where a condition holds, and the other elsewhere. An end that either lacks is infinite.
    pub fn or_else(self, condition: Term<'g>, other: Self) -> Self {
        let ([low, high], [other_low, other_high]) = (self.bounds(), other.bounds());
        let either = |own: Option<Term<'g>>, other| Some(condition.select(own?, other?));
        Self::closed(either(low, other_low), either(high, other_high))
    }

    fn hull(self, other: Self) -> Self {
        let either = |a: Option<(Term<'g>, bool)>,
                      b: Option<(Term<'g>, bool)>,
                      pick: fn(Term<'g>, Term<'g>) -> Term<'g>| {
            a.zip(b).map(|(a, b)| (if a.0 == b.0 { a.0 } else { pick(a.0, b.0) }, a.1 && b.1))
        };
        Self {
            low: either(self.low, other.low, Term::min),
            high: either(self.high, other.high, Term::max),
        }
    }

    /// The same whole numbers, between closed ends.
    pub fn on_integers(self) -> Self {
        let last_below = |(bound, open): (Term<'g>, bool)| {
            if open { -(-bound).floor() - 1.0 } else { bound.floor() }
        };
        Self::closed(
            self.low.map(|(low, open)| -last_below((-low, open))),
            self.high.map(last_below),
        )
    }
}

impl<'g> Law<'g> {
    fn basics(&self) -> Vec<&'static Distribution> {
        match self {
            Self::Basic(distribution, _) => vec![distribution],
            Self::Truncated(base, _) | Self::Inflated(_, base) => base.basics(),
            Self::Mixture(components) => {
                components.iter().flat_map(|(_, law)| law.basics()).collect()
            }
        }
    }

    /// Flags mixed with counts are counts.
    pub fn element(&self) -> Element {
        let elements: Vec<_> =
            self.basics().iter().map(|distribution| distribution.element).collect();
        if elements.contains(&Element::Count) { Element::Count } else { elements[0] }
    }

    pub fn is_discrete(&self) -> bool {
        self.element() != Element::Real
    }

    pub fn is_proper(&self) -> bool {
        self.basics().iter().all(|distribution| distribution.tails.is_some())
    }

    /// Whether it is continuous but for a lump at zero, where no sampler could land.
    pub fn has_lump(&self) -> bool {
        match self {
            Self::Basic(..) => false,
            Self::Truncated(base, _) => base.has_lump(),
            Self::Mixture(components) => components.iter().any(|(_, law)| law.has_lump()),
            Self::Inflated(_, base) => !base.is_discrete(),
        }
    }

    /// 0 while every argument is inside its domain, and -∞ otherwise.
    pub fn walls(&self, zero: Term<'g>) -> Term<'g> {
        match self {
            Self::Basic(distribution, arguments) => (arguments.iter().zip(distribution.arguments))
                .fold(zero, |sum, (&argument, &(_, domain))| {
                    sum + wall(argument, domain) + defined(argument)
                }),
            Self::Truncated(base, _) => base.walls(zero),
            Self::Mixture(components) => components.iter().fold(zero, |sum, (share, law)| {
                sum + only_if(share.equal(*share), zero) + law.walls(zero)
            }),
            Self::Inflated(p, base) => wall(*p, Domain::Probability) + base.walls(zero),
        }
    }

    /// `like` is any term of the graph.
    pub fn support(&self, like: Term<'g>) -> Interval<'g> {
        match self {
            Self::Basic(distribution, arguments) => {
                let [low, high] = distribution.support.map(|end| match end {
                    End::Infinite => None,
                    End::Open(at) => Some((like.number(at), true)),
                    End::Closed(at) => Some((like.number(at), false)),
                    End::Argument(position) => Some((arguments[position], false)),
                });
                Interval { low, high }
            }
            Self::Truncated(base, interval) => base.support(like).intersection(*interval),
            Self::Mixture(components) => components
                .iter()
                .map(|(_, law)| law.support(like))
                .reduce(Interval::hull)
                .unwrap_or_default(),
            Self::Inflated(_, base) => base
                .support(like)
                .hull(Interval::closed(Some(like.number(0.0)), Some(like.number(0.0)))),
        }
    }

    /// Of an `x` that is known to be in the support.
    pub fn log_density(&self, x: Term<'g>) -> Term<'g> {
        match self {
            Self::Basic(distribution, arguments) => (distribution.log_density)(x, arguments),
            Self::Truncated(base, _) if !base.is_proper() => base.log_density(x),
            Self::Truncated(base, interval) => base.log_density(x) - base.log_mass(*interval, x),
            Self::Mixture(components) => mixed(components, |law| law.log_density_anywhere(x)),
            Self::Inflated(p, base) => {
                let from_base = |x| p.ln_one_minus() + base.log_density_anywhere(x);
                let zero = x.number(0.0);
                let can_be_zero = base.is_discrete() && !base.support(x).contains(zero).is(0.0);
                let at_zero = if can_be_zero { p.ln().ln_add_exp(from_base(zero)) } else { p.ln() };
                x.equal(zero).select(at_zero, from_base(x)) + wall(*p, Domain::Probability)
            }
        }
    }

    fn log_density_anywhere(&self, x: Term<'g>) -> Term<'g> {
        let mut support = self.support(x);
        support.low =
            support.low.filter(|&(low, open)| open || !low.is(0.0) || !x.bounds().non_negative);
        only_if(support.contains(x), self.log_density(x))
    }

    /// The log probability of an interval. On counts its ends are closed and whole.
    pub fn log_mass(&self, interval: Interval<'g>, like: Term<'g>) -> Term<'g> {
        match self {
            Self::Basic(distribution, arguments) => {
                let tails = |x| self.tails(distribution, arguments, x);
                let step = f64::from(self.is_discrete());
                match interval.bounds() {
                    [None, None] => like.number(0.0),
                    [None, Some(high)] => tails(high)[0],
                    [Some(low), None] => tails(low - step)[1],
                    // F(high) - F(low) is F(high) S(low) - F(low) S(high), which loses nothing in either tail.
                    [Some(low), Some(high)] => {
                        let (low, high) = (tails(low - step), tails(high));
                        let most = high[0] + low[1];
                        most + (-(low[0] + high[1] - most).exp_m1()).ln()
                    }
                }
            }
            Self::Truncated(base, kept) => {
                base.log_mass(interval.intersection(*kept), like) - base.log_mass(*kept, like)
            }
            Self::Mixture(components) => {
                mixed(components, |law| law.log_mass_or_none(interval, like))
            }
            Self::Inflated(p, base) => {
                let from_base = p.ln_one_minus() + base.log_mass_or_none(interval, like);
                interval.contains(like.number(0.0)).select(p.ln().ln_add_exp(from_base), from_base)
            }
        }
    }

    /// -∞ rather than NaN for an interval that misses the support, as one component's may.
    fn log_mass_or_none(&self, interval: Interval<'g>, like: Term<'g>) -> Term<'g> {
        let meets = match self.support(like).intersection(interval).bounds() {
            [Some(low), Some(high)] if self.is_discrete() => low.less_equal(high),
            [Some(low), Some(high)] => low.less(high),
            _ => like.number(1.0),
        };
        only_if(meets, self.log_mass(interval, like))
    }

    fn tails(
        &self,
        distribution: &Distribution,
        arguments: &[Term<'g>],
        x: Term<'g>,
    ) -> [Term<'g>; 2] {
        let [below, above] =
            distribution.tails.expect("only a proper distribution is asked for its tails")(
                x, arguments,
            );
        let [low, high] = self.support(x).bounds();
        let (zero, never) = (x.number(0.0), x.number(f64::NEG_INFINITY));
        let none_below = low
            .map_or(zero, |low| if self.is_discrete() { x.less(low) } else { x.less_equal(low) });
        let none_above = high.map_or(zero, |high| high.less_equal(x));
        [
            none_below.select(never, none_above.select(zero, below)),
            none_below.select(zero, none_above.select(never, above)),
        ]
    }
}

fn mixed<'g>(components: &[(Term<'g>, Law<'g>)], each: impl Fn(&Law<'g>) -> Term<'g>) -> Term<'g> {
    let parts = components.iter().map(|(share, law)| *share + each(law));
    parts.reduce(Term::ln_add_exp).expect("a list is never empty")
}
