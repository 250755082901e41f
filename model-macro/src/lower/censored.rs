//! Cells that are known only to lie within bounds: their probability, and what the runtime needs to
//! draw one's value or to censor a simulated one.

use super::law::{Interval, Law};
use super::{Joint, Lowering, Requirement};
use crate::graph::{Axes, Domain, Leaf, Op, Term, VariableId, reachable};
use crate::mistake::Mistake;
use crate::syntax::{Call, Element};

/// The cells that one modifier marks.
pub struct Censored<'g> {
    pub condition: Term<'g>,
    /// The part of the support that they lie in, and the logarithm of its probability.
    pub range: Interval<'g>,
    pub log_mass: Term<'g>,
}

/// One modifier of a statement. The runtime's types of these names say what the parts mean.
pub struct Censoring<'g> {
    pub variable: VariableId,
    pub statement: String,
    pub axes: Axes,
    pub covers: Term<'g>,
    pub applies: Term<'g>,
    pub ends: [Term<'g>; 2],
    pub mark: Mark,
}

#[derive(Clone, Copy)]
pub enum Mark {
    Flag(VariableId, bool),
    Gap,
    Formula,
}

impl<'g> Censoring<'g> {
    pub fn terms(&mut self) -> impl Iterator<Item = &mut Term<'g>> {
        self.ends.iter_mut().chain([&mut self.covers, &mut self.applies])
    }
}

impl<'g> Lowering<'g, '_> {
    /// What each of the current statement's modifiers marks, and which cells none does.
    pub(super) fn censored(
        &mut self,
        id: VariableId,
        law: &Law<'g>,
        modifiers: &[&Call],
    ) -> Option<(Vec<Censored<'g>>, Term<'g>)> {
        let (mut all, mut is_exact) = (Vec::new(), self.graph.number(1.0));
        for modifier in modifiers {
            let (written, interval, log_mass) = self.censoring(modifier, id, law)?;
            let condition = self.where_recorded(id, written);
            self.add_censored(id, law, interval, [written, condition]);
            let only_one = is_exact.or(condition.not());
            let (words, role) = ("censored in one way at most".into(), "a cell".into());
            self.requirements.push(
                Requirement::new(only_one, only_one, words, role, &self.frame).without_value(),
            );
            let range = law.support(condition).intersection(interval);
            if let ([Some(low), Some(high)], true) =
                (range.bounds(), self.scope.variables[id].is_used)
            {
                let width = high - low + f64::from(law.is_discrete());
                let (words, role) =
                    ("above 0".into(), "the width of a censored cell's range".into());
                let requirement = Requirement::new(
                    width,
                    Domain::Positive.tested(width),
                    words,
                    role,
                    &self.frame,
                );
                self.requirements.push(Requirement {
                    applies: requirement.applies.and(condition),
                    ..requirement
                });
            }
            all.push(Censored { condition, range, log_mass });
            is_exact = is_exact.and(condition.not());
        }
        Some((all, is_exact))
    }

    /// A cell that is missing along with its flag, as in an absent row, is an ordinary gap.
    fn where_recorded(&self, id: VariableId, condition: Term<'g>) -> Term<'g> {
        let cells = reachable([condition], |term| term.op().is_elementwise()).into_iter();
        let flags = cells.filter(|term| term.is_leaf(Leaf::Value) || term.is_leaf(Leaf::Code));
        let unrecorded = flags
            .map(|flag| self.missing(flag.variable()))
            .filter(|gaps| !gaps.is(0.0))
            .reduce(Term::or);
        unrecorded
            .map_or(condition, |unrecorded| self.missing(id).and(unrecorded).not().and(condition))
    }

    /// Takes the condition as it was written, and as it applies.
    fn add_censored(
        &mut self,
        id: VariableId,
        law: &Law<'g>,
        interval: Interval<'g>,
        [written, condition]: [Term<'g>; 2],
    ) {
        let variable = &self.scope.variables[id];
        if variable.has_gaps() && !self.depended_on.contains(&id) {
            let within = Joint::of(&Law::Truncated(Box::new(law.clone()), interval), condition);
            let drawn = if variable.is_used { condition } else { self.missing(id).and(condition) };
            self.add_recipe(id, within, drawn, &[]).is_censored = true;
        }
        self.censorings.push(Censoring {
            variable: id,
            statement: self.frame.context.clone(),
            axes: self.frame.axes,
            covers: self.frame.covers,
            applies: self.frame.covers.and(condition),
            ends: interval.ends(condition),
            mark: self.mark(id, written),
        });
    }

    fn mark(&self, variable: VariableId, condition: Term<'g>) -> Mark {
        let (column, when) = match condition.op() {
            Op::Select(negated, ..) if condition == negated.not() => (negated, false),
            _ => (condition, true),
        };
        let is_flag = |id: VariableId| {
            self.scope.variables[id].field.is_some_and(|field| field.element == Element::Flag)
        };
        match column.op() {
            _ if column.axes() != self.frame.axes => Mark::Formula,
            Op::Leaf(Leaf::Value, id) if is_flag(id) => Mark::Flag(id, when),
            Op::Leaf(Leaf::Missing, id) if id == variable && when => Mark::Gap,
            _ => Mark::Formula,
        }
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
        self.frame.covers = all.and(self.where_recorded(id, is_censored));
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
        let variable = &self.scope.variables[id];
        if !variable.can_lack() {
            return self.leaf(if variable.has_gaps() { Leaf::Observed } else { Leaf::Value }, id);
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
