//! A `~` for one number at a time, with its modifiers.

use super::censored::Censored;
use super::discrete::States;
use super::distributions::only_if;
use super::law::{Interval, Law};
use super::unknowns::{constrain, release};
use super::{Joint, Lowering, Requirement};
use crate::graph::{Domain, Leaf, Op, Routine, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Call, Element, Statement};

const MODIFIERS: [&str; 7] = [
    "truncated",
    "weighted",
    "left_censored",
    "right_censored",
    "interval_censored",
    "ordered",
    "reference",
];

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
                "ordered" | "reference" if variable.field.is_some() => self.misplaced(modifier, "it is for parameters"),
                "ordered" | "reference" if !is_sampled_parameter => self.misplaced(modifier, "it is for continuous parameters"),
                "ordered" | "reference" if modifiers.len() > 1 => self.misplaced(modifier, "it goes with no modifier but `.truncated`"),
                "ordered" | "reference" => Some(()),
                name if !MODIFIERS.contains(&name) => self.report(Mistake::unknown("modifier", name.into(), MODIFIERS.into(), &[("T", "truncated")]), &modifier.name),
                _ if variable.field.is_none() || !law.is_proper() => self.misplaced(modifier, "censoring is for a column under a proper distribution; to bound a parameter, use `.truncated`"),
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
        let (name, distribution) = (variable.name.clone(), statement.family()?);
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
        let variable = &self.scope.variables[id];
        let is_read = self.depended_on.contains(&id);
        let is_drawn = self.is_drawn_afterwards(id, Some(law))
            || (variable.has_censored_unknowns() && !is_read && !variable.can_lack());
        let x = self.leaf(if is_drawn { Leaf::Observed } else { Leaf::Value }, id);
        let (support, missing) = (law.support(x), self.missing(id));
        // A bound that moves can pass an observation, and binding cannot check that.
        let moving_bounds = support
            .tests(x)
            .filter(|test| test.op().operands().iter().any(|&side| side != x && side.moves()));
        let of_value = law.log_density(x)
            + only_if(moving_bounds.fold(x.number(1.0), Term::and), x.number(0.0));
        let (censored, is_exact) = self.censored(id, law, censorings)?;
        // Where another statement reads a censored cell, the density is of its unknown value.
        let (unknown, integrated) = censored.split_at(if is_read { censored.len() } else { 0 });
        let log_density =
            integrated.iter().fold(of_value, |rest, own| own.condition.select(own.log_mass, rest));
        let mut log_density = self.weighted(missing.and(is_exact), log_density);
        if let Some(weight) = self.frame.weight {
            let weigh = |rest, own: &Censored<'g>| {
                own.condition.select(of_value + (weight - 1.0) * own.log_mass, rest)
            };
            log_density = unknown.iter().fold(log_density, weigh);
        }

        let (all, mask) = (self.frame.covers, missing.and(is_exact));
        self.frame.covers = all.and(if is_drawn { is_exact.and(missing.not()) } else { is_exact });
        for (test, words) in support.tests(x).zip(support_in_words(support)) {
            let role = format!("a value from {}", statement.family()?);
            self.requirements
                .push(Requirement::new(x, test, words, role, &self.frame).in_density());
        }
        self.frame.covers = all;
        let drawn = if is_drawn { mask } else { self.offer_to_drop(id, law, mask) };
        self.add_likelihood(drawn.select(law.walls(x.number(0.0)), log_density));
        let audited = if law.is_proper() && censorings.is_empty() { &[id][..] } else { &[] };
        let recipe = self.add_recipe(id, Joint::of(law, x), drawn, audited);
        recipe.set_density(log_density, support);
        for own in unknown {
            let ends = own.range.ends(x);
            recipe.support = [0, 1].map(|end| own.condition.select(ends[end], recipe.support[end]));
        }

        // Each kind of unknown cell, with its range. The first also stands for the cells that are known.
        let gaps =
            (!missing.is(0.0) || unknown.is_empty()).then(|| (mask.and(drawn.not()), support));
        let kinds = Vec::from_iter(
            gaps.into_iter().chain(unknown.iter().map(|own| (own.condition, own.range))),
        );
        if law.is_discrete() {
            let each = kinds[1..].iter().map(|(cells, range)| (*cells, range.on_integers()));
            let range = each
                .fold(kinds[0].1.on_integers(), |rest, (cells, range)| range.or_else(cells, rest));
            return self.add_discrete(statement, id, States::Numbers(range.bounds()));
        }
        if x.moves() {
            self.add_cells(id, law, &kinds, unknown.is_empty());
        }
        Some(())
    }

    /// Gives coordinates to a column's unknown cells. If they are plain gaps, those are like the
    /// observed cells, so they can be centred and can start among them.
    fn add_cells(
        &mut self,
        id: VariableId,
        law: &Law<'g>,
        kinds: &[(Term<'g>, Interval<'g>)],
        are_plain: bool,
    ) {
        let (free, (mut mask, support)) = (self.leaf(Leaf::Free, id), kinds[0]);
        let (coordinate, log_ratio) =
            if are_plain { self.centred(id, law) } else { (free, free.number(0.0)) };
        let mut value = None;
        for &(cells, range) in kinds {
            let (own, log_jacobian) = constrain(coordinate, range);
            self.add_term(cells.then(log_jacobian));
            (value, mask) =
                (Some(value.map_or(own, |rest| cells.select(own, rest))), mask.or(cells));
        }
        self.add_term(mask.then(log_ratio));
        let observed = are_plain.then(|| release(self.leaf(Leaf::Observed, id), support));
        self.add_unknown(id, value.unwrap_or(free), mask, observed.filter(|free| !free.moves()));
    }

    /// Adds an observation's log density, which must be finite somewhere.
    pub(super) fn add_likelihood(&mut self, log_density: Term<'g>) {
        self.add_term(log_density);
        let (always, words, role) =
            (log_density.number(1.0), "finite".into(), "the log density".into());
        self.requirements
            .push(Requirement::new(log_density, always, words, role, &self.frame).in_density());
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
