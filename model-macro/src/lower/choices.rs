//! Outcomes that are one of several labels, and the simplex of their probabilities.

use super::distributions::{normal, only_if, wall};
use super::vectors::{choose, element, softmax, total};
use super::{Lowering, Requirement, Value};
use crate::graph::{Axes, Axis, Domain, Leaf, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Element, Statement};

impl<'g> Lowering<'g, '_> {
    /// The first column with the outcome's labels.
    fn outcome_labels(&mut self, statement: &Statement, id: VariableId) -> Option<VariableId> {
        let labels = self.scope.variables[id].labels;
        labels.or_else(|| {
            self.require_element(statement, id, Element::Count).and_then(|()| {
                self.report(
                    Mistake::Expected { what: "a column", example: "response: Vec<u32>" },
                    &statement.targets[0].name,
                )
            })
        })
    }

    /// Weights that are not known to sum to 1 are divided by their sum.
    pub(super) fn categorical(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let call = self.unmodified(&statement.right)?;
        let (written, labels) =
            (self.arguments(call, &["p"])?[0], self.outcome_labels(statement, id)?);
        let ((weights, axis), code) = (self.vector(written)?, self.leaf(Leaf::Code, id));
        self.pair(self.graph.axis_id(&Axis::Labels(labels)), axis, written)?;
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
        let mut log_density = self.fitted(chosen, written)?;
        if !self.normalised.contains(&each[0]) {
            for &weight in &each {
                self.require(weight, written, Domain::NonNegative, "a probability".into(), None)?;
            }
            let walls: Vec<_> = each
                .iter()
                .map(|&weight| wall(weight, Domain::NonNegative).spread(weight.axes()))
                .collect();
            log_density = log_density - sum(&each).ln() + sum(&walls);
        }
        self.add_likelihood(log_density);
        Some(())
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
        let (graph, cuts, count) = (self.graph, cuts.stacked(), self.graph.length(axis));
        let variable = &self.scope.variables[id];
        self.require_order(id, labels, &statement.targets[0].name)?;
        let below = if self.scope.categories(labels).is_empty()
            && variable.field?.element == Element::Count
        {
            let response = self.leaf(Leaf::Value, id);
            let (inside, most) = (
                eta.number(1.0).less_equal(response).and(response.less_equal(count + 1.0)),
                count.as_number(),
            );
            let words = most.map_or("from 1 to one more than the number of cuts".into(), |cuts| {
                format!("from 1 to {}", cuts + 1.0)
            });
            self.requirements.push(Requirement::new(
                response,
                inside,
                words,
                "a response".into(),
                &self.frame,
            ));
            response - 1.0
        } else {
            self.pair(graph.axis_id(&Axis::Steps(labels)), axis, written[1])?;
            self.leaf(Leaf::Code, id)
        };

        let (zero, infinity) = (graph.number(0.0), graph.number(f64::INFINITY));
        let (has_low, has_high) = (zero.less(below), below.less(count));
        let high =
            self.fitted(has_high.select(element(cuts, axis, below) - eta, infinity), written[1])?;
        let low = has_low.select(eta - element(cuts, axis, below - 1.0), infinity);
        let place = super::vectors::offset_along(cuts, axis);
        let (is_first, drop) = (place.equal(zero), element(cuts, axis, place - 1.0) - cuts);
        let gaps = is_first.not().then((-drop.exp_m1()).ln());
        self.add_likelihood(
            high.inv_logit().ln()
                + low.inv_logit().ln()
                + has_high.then(element(gaps, axis, below)),
        );
        self.terms.push((drop.axes(), only_if(is_first.or(drop.less(zero)), zero)));
        Some(())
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
        let free = self.leaf(Leaf::Free, id);
        // The Jacobian is the product of the elements.
        self.add_term(alpha * x.ln() - alpha.ln_gamma());
        let level = normal(free.sum_over(vector) / self.graph.length(axis), x.number(1.0));
        self.terms.push((others, alpha.sum_over(vector).ln_gamma() + level));
        self.add_unknown(id, softmax(free, axis), x.number(1.0), None);
        Some(())
    }
}
