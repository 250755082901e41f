//! A `~` for one number at a time, with its modifiers.

use super::discrete::States;
use super::distributions::only_if;
use super::law::{Interval, Law};
use super::unknowns::{constrain, release};
use super::{Joint, Lowering, Requirement};
use crate::graph::{Domain, Leaf, Op, Routine, Term, VariableId, reachable};
use crate::mistake::Mistake;
use crate::syntax::{Call, Element, Statement};

const MODIFIERS: [&str; 6] =
    ["truncated", "left_censored", "right_censored", "interval_censored", "ordered", "reference"];

impl<'g> Lowering<'g, '_> {
    pub(super) fn univariate(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let (law, modifiers) = self.law(&statement.right)?;
        let variable = &self.scope.variables[id];
        self.require_element(statement, id, law.element())?;
        if law.has_lump()
            && self.leaf(Leaf::Value, id).moves()
            && (self.depended_on.contains(&id) || variable.statements.len() > 1)
        {
            return self.report(
                Mistake::not_yet("unknowns that are either exactly zero or continuous, unless they have one `~` and no other reads them,"),
                &statement.targets[0].name,
            );
        }
        let is_sampled_parameter =
            variable.field.is_none() && !law.is_discrete() && !law.has_lump();
        for modifier in &modifiers {
            match modifier.name.to_string().as_str() {
                "weighted" => self.report(Mistake::not_yet("`.weighted`"), &modifier.name),
                "ordered" | "reference" if variable.field.is_some() => self.misplaced(modifier, "it is for parameters"),
                "ordered" | "reference" if !is_sampled_parameter => self.misplaced(modifier, "it is for continuous parameters"),
                "ordered" | "reference" if modifiers.len() > 1 => self.misplaced(modifier, "it goes with no modifier but `.truncated`"),
                "ordered" | "reference" => Some(()),
                name if !MODIFIERS.contains(&name) => self.report(Mistake::unknown("modifier", name.into(), MODIFIERS.into(), &[("T", "truncated")]), &modifier.name),
                _ if variable.field.is_none() || !law.is_proper() => self.misplaced(modifier, "censoring is for a column under a proper distribution; to bound a parameter, use `.truncated`"),
                _ if variable.is_used => self.report(Mistake::not_yet("a censored column that another statement uses"), &modifier.name),
                _ => Some(()),
            }?;
        }
        if is_sampled_parameter {
            self.parameter(statement, id, &law, modifiers.first().copied())
        } else {
            self.outcome(statement, id, &law, &modifiers)
        }
    }

    pub(super) fn require_element(
        &mut self,
        statement: &Statement,
        id: VariableId,
        needed: Element,
    ) -> Option<()> {
        let variable = &self.scope.variables[id];
        let (name, distribution) = (variable.name.clone(), super::family(statement)?);
        let found = super::declared_bounds::element(variable);
        // Binding checks that counts under a distribution of flags are 0 or 1.
        if found == needed || (found, needed) == (Element::Count, Element::Flag) {
            return Some(());
        }
        let mistake = Mistake::WrongElement { name, found, distribution, needed };
        self.report(mistake, &statement.targets[0].name)
    }

    fn parameter(
        &mut self,
        statement: &Statement,
        id: VariableId,
        law: &Law<'g>,
        modifier: Option<&Call>,
    ) -> Option<()> {
        let (x, free) = (self.leaf(Leaf::Value, id), self.leaf(Leaf::Free, id));
        let is_standard =
            modifier.is_none() && self.is_free_standing(id) && standardised(law, x).is_some();
        let is_ordered = modifier.is_some_and(|modifier| modifier.name == "ordered");
        let (mut coordinate, log_ratio) =
            if is_standard || is_ordered { (free, x.number(0.0)) } else { self.centred(id, law) };
        let (mut log_density, mut mask) = (law.log_density(x) + log_ratio, x.number(1.0));
        let mut log_stretch = log_ratio;
        if let Some(modifier) = modifier {
            let written =
                self.arguments(modifier, &[if is_ordered { "count" } else { "label" }])?[0];
            let Some(&axis) = self.axis_ids(id).last() else {
                return self
                    .misplaced(modifier, "it needs a parameter with an index, such as `b[arm]`");
            };
            let along = self.graph.along(axis);
            if is_ordered {
                let is_first = along.equal(x.number(0.0));
                coordinate =
                    Term::routine(Routine::RunningSum, axis, &[is_first.select(free, free.exp())]);
                log_stretch = is_first.not().then(free);
                log_density = log_density + log_stretch;
            } else {
                let name = self.frame.target.clone();
                let index = self
                    .index(&name, axis, written)
                    .and_then(|index| self.fitted(index, written))?;
                if index.axes().iter().any(|own| own == axis) {
                    return self.report(
                        Mistake::Expected { what: "one label", example: "\"placebo\"" },
                        written,
                    );
                }
                self.require_in_range(
                    &name,
                    axis,
                    index,
                    written,
                    (along.equal(index), modifier.to_string()),
                )?;
                mask = along.equal(index).not();
            }
        }
        self.add_prior(id, law, modifier, mask);
        let support = law.support(x);
        if let [Some(low), Some(high)] = support.bounds() {
            self.require(
                high - low,
                &statement.right,
                Domain::Positive,
                "the width of the support".into(),
                None,
            )?;
        }
        let (mut value, log_jacobian) = constrain(coordinate, support);
        if let Some(standard) = standardised(law, value).filter(|_| is_standard) {
            (value, log_density) = standard;
            log_stretch = log_density - law.log_density(x);
        }
        self.add_jacobian(id, self.frame.axes, mask.then(log_stretch + log_jacobian));
        self.add_term(mask.then(log_density + log_jacobian));
        self.add_unknown(id, mask.then(value), mask, None);
        Some(())
    }

    /// A column, or a parameter that the sampler cannot move.
    fn outcome(
        &mut self,
        statement: &Statement,
        id: VariableId,
        law: &Law<'g>,
        censorings: &[&Call],
    ) -> Option<()> {
        let is_drawn = self.is_drawn_afterwards(id, Some(law));
        let x = self.leaf(if is_drawn { Leaf::Observed } else { Leaf::Value }, id);
        let (support, missing) = (law.support(x), self.missing(id));
        // A bound that moves can pass an observation, and binding cannot check that.
        let moving_bounds = support
            .tests(x)
            .filter(|test| test.op().operands().iter().any(|&side| side != x && side.moves()));
        let mut log_density = law.log_density(x)
            + only_if(moving_bounds.fold(x.number(1.0), Term::and), x.number(0.0));
        let mut is_exact = x.number(1.0);
        for censoring in censorings {
            let (is_censored, interval, log_mass) = self.censoring(censoring, id, law)?;
            self.add_censored(id, law, interval, is_censored);
            let only_one = is_exact.or(is_censored.not());
            self.requirements.push(
                Requirement::new(
                    only_one,
                    only_one,
                    "censored in one way at most".into(),
                    "a cell".into(),
                    &self.frame,
                )
                .without_value(),
            );
            log_density = is_censored.select(log_mass, log_density);
            is_exact = is_exact.and(is_censored.not());
        }

        let (all, mask) = (self.frame.covers, missing.and(is_exact));
        self.frame.covers = all.and(if is_drawn { is_exact.and(missing.not()) } else { is_exact });
        for (test, words) in support.tests(x).zip(support_in_words(support)) {
            let role = format!("a value from {}", super::family(statement)?);
            self.requirements
                .push(Requirement::new(x, test, words, role, &self.frame).in_density());
        }
        self.frame.covers = all;
        let drawn = if is_drawn { mask } else { self.offer_to_drop(id, law, mask) };
        self.add_likelihood(drawn.select(law.walls(x.number(0.0)), log_density));
        let audited = if law.is_proper() && censorings.is_empty() { &[id][..] } else { &[] };
        self.add_recipe(id, Joint::of(law, x), drawn, audited).set_density(log_density, support);
        if law.is_discrete() {
            return self.add_discrete(
                statement,
                id,
                States::Numbers(support.on_integers().bounds()),
            );
        }
        if x.moves() {
            let mask = mask.and(drawn.not());
            let (coordinate, log_ratio) = self.centred(id, law);
            let (value, log_jacobian) = constrain(coordinate, support);
            self.add_term(mask.then(log_jacobian));
            self.add_term(mask.then(log_ratio));
            self.add_unknown(
                id,
                value,
                mask,
                Some(release(self.leaf(Leaf::Observed, id), support)).filter(|free| !free.moves()),
            );
        }
        Some(())
    }

    /// Adds an observation's log density, which must be finite somewhere.
    pub(super) fn add_likelihood(&mut self, log_density: Term<'g>) {
        self.add_term(log_density);
        let (always, words, role) =
            (log_density.number(1.0), "finite".into(), "the log density".into());
        self.requirements
            .push(Requirement::new(log_density, always, words, role, &self.frame).in_density());
    }

    /// Which cells are censored, what is known of them, and the log probability of that.
    fn censoring(
        &mut self,
        censoring: &Call,
        id: VariableId,
        law: &Law<'g>,
    ) -> Option<(Term<'g>, Interval<'g>, Term<'g>)> {
        let is_interval = censoring.name == "interval_censored";
        let has_bound = is_interval || censoring.all_arguments().count() > 1;
        let written = self.arguments(
            censoring,
            &["condition", if is_interval { "range" } else { "at" }][..1 + usize::from(has_bound)],
        )?;
        let is_censored =
            self.condition(written[0]).and_then(|condition| self.fitted(condition, written[0]))?;
        if is_censored.moves() {
            return self.report(
                Mistake::Expected { what: "a condition on complete data", example: "!died" },
                written[0],
            );
        }
        let all = self.frame.covers;
        self.frame.covers = all.and(is_censored);
        let interval = if is_interval {
            self.interval(written[1], law)
        } else {
            let bound = match written.get(1) {
                Some(bound) => self.bound_of(bound, law),
                None => Some(self.own_bound(id)),
            };
            let interval = bound.map(|bound| {
                if censoring.name == "left_censored" {
                    Interval::closed(None, Some(bound))
                } else {
                    Interval::closed(Some(bound), None)
                }
            });
            interval
                .map(|interval| if law.is_discrete() { interval.on_integers() } else { interval })
        };
        self.frame.covers = all;

        let (interval, mut log_mass) =
            interval.map(|interval| (interval, law.log_mass(interval, is_censored)))?;
        if reachable([log_mass], |_| true).iter().any(|term| matches!(term.op(), Op::Call(..))) {
            // An incomplete gamma or beta function is slow, and returns at once from a NaN.
            let blanked = |end: Option<(Term<'g>, bool)>| {
                end.map(|(bound, open)| {
                    (
                        if bound.is_scalar() {
                            bound
                        } else {
                            is_censored.select(bound, bound.number(f64::NAN))
                        },
                        open,
                    )
                })
            };
            log_mass = law.log_mass(
                Interval { low: blanked(interval.low), high: blanked(interval.high) },
                is_censored,
            );
        }
        Some((is_censored, interval, log_mass))
    }

    /// A cell that is its own bound cannot be missing.
    fn own_bound(&mut self, id: VariableId) -> Term<'g> {
        if !self.scope.variables[id].has_gaps() {
            return self.leaf(Leaf::Value, id);
        }
        let (missing, words) =
            (self.leaf(Leaf::Missing, id), "observed, unless `at` gives its bound".into());
        self.requirements.push(
            Requirement::new(missing, missing.not(), words, "a censored cell".into(), &self.frame)
                .without_value(),
        );
        self.leaf(Leaf::Observed, id)
    }
}

/// One phrase for each test of the interval.
fn support_in_words(support: Interval) -> impl Iterator<Item = String> {
    let ends = [(support.low, "above", "or more"), (support.high, "below", "or less")].into_iter();
    ends.filter_map(|(end, strictly, or)| {
        let (bound, open) = end?;
        let bound = match bound.op() {
            Op::Number(bits) => f64::from_bits(bits).to_string(),
            Op::Leaf(..) => format!("`{bound}`"),
            _ => "its bound".into(),
        };
        Some(if open { format!("{strictly} {bound}") } else { format!("{bound} {or}") })
    })
}

/// The value and log density of an unknown that is sampled as the standard member of its family.
/// With no data to pull on it, that is independent of its parents, so no funnel can form.
fn standardised<'g>(law: &Law<'g>, draw: Term<'g>) -> Option<(Term<'g>, Term<'g>)> {
    let Law::Basic(distribution, given) = law else { return None };
    let standard = distribution.standard.as_ref()?;
    let arguments: Vec<Term> = standard.arguments.iter().map(|&value| draw.number(value)).collect();
    let log_density = (distribution.log_density)(draw, &arguments) + law.walls(draw.number(0.0));
    Some(((standard.rescale)(draw, given), log_density))
}
