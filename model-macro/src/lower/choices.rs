//! Outcomes that are one of several labels, and the simplex of their probabilities.

use super::declared_bounds::element as element_of;
use super::discrete::States;
use super::distributions::{normal, only_if, wall};
use super::law::Interval;
use super::vectors::{choose, element, softmax, total};
use super::{Draw, Joint, Lowering, Requirement, Value};
use crate::graph::{Axes, Axis, Domain, Leaf, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Element, Statement};

impl<'g> Lowering<'g, '_> {
    /// The first column with the outcome's labels. A parameter has none, and is a number.
    fn outcome_labels(
        &mut self,
        statement: &Statement,
        id: VariableId,
    ) -> Option<Option<VariableId>> {
        let variable = &self.scope.variables[id];
        if variable.labels.is_none() {
            self.require_element(statement, id, Element::Count)?;
        }
        if variable.labels.is_some() || variable.field.is_none() {
            return Some(variable.labels);
        }
        self.report(
            Mistake::Expected { what: "a column", example: "response: Vec<u32>" },
            &statement.targets[0].name,
        )
    }

    /// The outcome's value and code, and which of its elements are drawn afterwards.
    fn choice(&self, id: VariableId) -> [Term<'g>; 3] {
        if self.is_drawn_afterwards(id, None) {
            [self.leaf(Leaf::Observed, id), self.leaf(Leaf::ObservedCode, id), self.missing(id)]
        } else {
            [self.leaf(Leaf::Value, id), self.leaf(Leaf::Code, id), self.graph.number(0.0)]
        }
    }

    /// Weights that are not known to sum to 1 are divided by their sum.
    pub(super) fn categorical(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let call = self.unmodified(&statement.right)?;
        let (written, labels) =
            (self.arguments(call, &["p"])?[0], self.outcome_labels(statement, id)?);
        let ((weights, axis), [value, code, drawn]) = (self.vector(written)?, self.choice(id));
        let (graph, all) = (self.graph, weights.stacked());
        let start = graph.axis(axis).start() as f64;
        let (code, states, first) = match labels {
            Some(labels) => {
                self.pair(graph.axis_id(&Axis::Labels(labels)), axis, written)?;
                (code, States::Labels(labels), 0.0)
            }
            None => {
                let ends = [graph.number(start), graph.length(axis) + (start - 1.0)];
                (value - start, States::Numbers(ends.map(Some)), start)
            }
        };
        let is_list = matches!(weights, Value::List(_));
        let (each, chosen) = match weights {
            Value::List(items) => {
                let logs: Vec<_> = items.iter().map(|item| item.ln()).collect();
                (items, choose(&logs, code))
            }
            Value::Term(all) => (vec![all], element(all.ln(), axis, code)),
        };
        let sum = |each: &[Term<'g>]| {
            if is_list { total(each.iter().copied()) } else { each[0].sum_over(Axes::one(axis)) }
        };
        let (mut log_density, mut wall_total) = (self.fitted(chosen, written)?, graph.number(0.0));
        if !self.normalised.contains(&each[0]) {
            for &weight in &each {
                self.require(weight, written, Domain::NonNegative, "a probability".into(), None)?;
            }
            let walls: Vec<_> = each
                .iter()
                .map(|&weight| wall(weight, Domain::NonNegative).spread(weight.axes()))
                .collect();
            (log_density, wall_total) = (log_density - sum(&each).ln(), sum(&walls));
        }
        let log_density = self.weighted(self.missing(id), log_density);
        self.add_likelihood(drawn.not().then(log_density) + wall_total);
        let draw = Draw::choice("Categorical", &[], (all, axis), first);
        self.add_recipe(id, Joint::choice(draw, labels.is_some()), drawn, &[id]).log_density =
            log_density;
        self.add_discrete(statement, id, states)
    }

    /// With s for inv_logit, s(high) - s(low) is s(high) s(-low) (1 - exp(low - high)), and the last
    /// factor does not depend on the row.
    pub(super) fn ordered_logistic(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let call = self.unmodified(&statement.right)?;
        let (written, labels) =
            (self.arguments(call, &["eta", "cut"])?, self.outcome_labels(statement, id)?);
        let (eta, cuts) = (
            self.argument(written[0], Domain::Real, "the eta of OrderedLogistic".into()),
            self.vector(written[1]),
        );
        let (eta, (cuts, axis)) = (eta?, cuts?);
        let (graph, cuts, count) =
            (self.graph, cuts.stacked().spread(Axes::one(axis)), self.graph.length(axis));
        let [response, code, drawn] = self.choice(id);
        let is_numbered = |&labels: &VariableId| {
            self.scope.categories(labels).is_empty()
                && element_of(&self.scope.variables[id]) == Element::Count
        };
        let labels = labels.filter(|labels| !is_numbered(labels));
        let (below, states, first) = if let Some(labels) = labels {
            self.require_order(id, labels, &statement.targets[0].name)?;
            self.pair(graph.axis_id(&Axis::Steps(labels)), axis, written[1])?;
            (code, States::Labels(labels), -1.0)
        } else {
            let (inside, most) = (
                eta.number(1.0).less_equal(response).and(response.less_equal(count + 1.0)),
                count.as_number(),
            );
            let words = most.map_or("from 1 to one more than the number of cuts".into(), |cuts| {
                format!("from 1 to {}", cuts + 1.0)
            });
            let requirement =
                Requirement::new(response, inside, words, "a response".into(), &self.frame);
            let applies = requirement.applies.and(drawn.not());
            self.requirements.push(Requirement { applies, ..requirement.in_density() });
            (response - 1.0, States::Numbers([Some(graph.number(1.0)), Some(count + 1.0)]), 0.0)
        };

        let (zero, infinity) = (graph.number(0.0), graph.number(f64::INFINITY));
        let (has_low, has_high) = (zero.less(below), below.less(count));
        let high =
            self.fitted(has_high.select(element(cuts, axis, below) - eta, infinity), written[1])?;
        let low = has_low.select(eta - element(cuts, axis, below - 1.0), infinity);
        let place = super::vectors::offset_along(cuts, axis);
        let (is_first, drop) = (place.equal(zero), element(cuts, axis, place - 1.0) - cuts);
        let gaps = is_first.not().then((-drop.exp_m1()).ln());
        let log_density = high.inv_logit().ln()
            + low.inv_logit().ln()
            + has_high.then(element(gaps, axis, below));
        let log_density = self.weighted(self.missing(id), log_density);
        self.add_likelihood(drawn.not().then(log_density));
        self.terms.push((drop.axes(), only_if(is_first.or(drop.less(zero)), zero)));
        let draw = Draw::choice("OrderedLogistic", &[eta], (cuts, axis), first);
        self.add_recipe(id, Joint::choice(draw, labels.is_some()), drawn, &[id]).log_density =
            log_density;
        self.add_discrete(statement, id, states)
    }

    /// The softmax of as many coordinates as there are elements. Their mean, which the softmax
    /// ignores, gets a unit normal of its own.
    pub(super) fn simplex(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let call = self.unmodified(&statement.right)?;
        let written = self.arguments(call, &["concentration"])?[0];
        let axis = self.whole_vectors(statement, id)?;
        let alpha = self.along(axis, written)?;
        self.require(
            alpha,
            written,
            Domain::Positive,
            "the concentration of Dirichlet".into(),
            None,
        )?;
        let (x, vector, others) =
            (self.leaf(Leaf::Value, id), Axes::one(axis), self.frame.axes.without(Axes::one(axis)));
        if self.scope.variables[id].field.is_some() {
            return self.report(
                Mistake::not_yet("observed data under Dirichlet"),
                &statement.targets[0].name,
            );
        }
        let (free, length) = (self.leaf(Leaf::Free, id), self.graph.length(axis));
        let (words, role) = (
            "at least 2 (`#[categories(..)]` adds labels that no row has)".into(),
            "the number of shares".into(),
        );
        let has_choice = x.number(1.0).less(length);
        self.demand(Requirement::new(length, has_choice, words, role, &self.frame), written)?;
        self.add_joint(id, Joint::Dirichlet(alpha, axis)).set_density(
            (alpha - 1.0) * x.ln() - alpha.ln_gamma() + alpha.sum_over(vector).ln_gamma() / length,
            Interval::closed(Some(x.number(0.0)), None),
        );
        // The Jacobian is the product of the elements.
        self.add_jacobian(id, self.frame.axes, x.ln());
        self.add_term(alpha * x.ln() - alpha.ln_gamma());
        let level = normal(free.sum_over(vector) / length, x.number(1.0));
        self.terms.push((others, alpha.sum_over(vector).ln_gamma() + level));
        self.add_unknown(id, softmax(free, axis), x.number(1.0), None);
        Some(())
    }
}
