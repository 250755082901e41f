//! The multivariate normal, and correlation matrices.
//!
//! Parameters are written as standard normals that the Cholesky factor then correlates, and
//! `centring` goes from there towards their own values as far as their data warrant.

use std::f64::consts::PI;

use super::distributions::{normal, wall};
use super::vectors::{element, offset_along, total};
use super::{Joint, Lowering, Member, Value};
use crate::check::Variable;
use crate::graph::{Axes, Axis, AxisId, Domain, Leaf, Routine, Term, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Call, Element, Expr, Statement};

/// A list is written out entry by entry of its factor, so that it fuses with the rest of its row.
const MAX_LISTED: usize = 30;

/// The arguments of an MvNormal.
pub struct Spread<'e> {
    mean: &'e Expr,
    /// With it the matrix is of correlations.
    sd: Option<&'e Expr>,
    pub matrix: &'e Expr,
}

pub fn is_lkj(variable: &Variable) -> bool {
    variable.statements.first().is_some_and(|own| own.0.family().as_deref() == Some("Lkj"))
}

/// A correlation matrix from its elements above the diagonal.
pub fn mirrored(upper: Term, first: AxisId, second: AxisId) -> Term {
    let (i, j) = (upper.graph.along(first), upper.graph.along(second));
    i.equal(j).select(upper.number(1.0), upper.at(&[(first, i.min(j)), (second, i.max(j))]))
}

/// Row i of a Cholesky factor is the unit vector along (sinh u₀, .., sinh uᵢ₋₁, 1). Gives the factor,
/// its diagonal, and the terms of its log Jacobian but for (i + 2) times the logarithm of that.
fn unit_rows(free: Term, first: AxisId, second: AxisId) -> (Term, Term, Term) {
    let (i, j) = (free.graph.along(first), free.graph.along(second));
    let u = j.less(i).then(free.at(&[(first, j), (second, i)]));
    let (up, down) = (u.exp(), (-u).exp());
    let direction = i.equal(j).select(u.number(1.0), 0.5 * (up - down));
    let diagonal = direction.square().sum_over(Axes::one(second)).sqrt().recip();
    (direction * diagonal, diagonal, (0.5 * (up + down)).ln())
}

impl<'g> Lowering<'g, '_> {
    /// The last axis of a left side whose statement must cover all of it.
    pub(super) fn whole_vectors(
        &mut self,
        statement: &Statement,
        id: VariableId,
    ) -> Option<AxisId> {
        self.require_element(statement, id, Element::Real)?;
        let axis = self.axis_ids(id).last().copied().filter(|_| self.frame.covers.is(1.0));
        axis.or_else(|| {
            self.report(
                Mistake::Expected { what: "a whole vector", example: "alpha[actor][..]" },
                &statement.targets[0].name,
            )
        })
    }

    /// Lewandowski, Kurowicka and Joe (2009): the rows of the Cholesky factor are independent, and
    /// row i has a density on the unit ball proportional to its diagonal to the power 2 (shape - 1).
    pub(super) fn correlations(&mut self, statement: &Statement, id: VariableId) -> Option<()> {
        let call = self.unmodified(&statement.right)?;
        let written = self.arguments(call, &["eta"])?[0];
        let (graph, axes) = (self.graph, self.axis_ids(id));
        let (first, second) = match axes[..] {
            [.., first, second]
                if graph.axis(first).twin() == graph.axis(second)
                    && self.scope.variables[id].field.is_none()
                    && self.frame.covers.is(1.0) =>
            {
                (first, second)
            }
            _ => {
                return self.report(
                    Mistake::Expected { what: "one correlation matrix", example: "rho ~ Lkj(2)" },
                    &statement.targets[0].name,
                );
            }
        };
        let batch = self.frame.axes.without(Axes::from_iter([first, second]));
        let (square, rows) =
            (std::mem::replace(&mut self.frame.axes, batch), batch.union(Axes::one(first)));
        let eta = self.argument(written, Domain::Positive, "the eta of Lkj".into())?;
        self.add_joint(id, Joint::Lkj(eta));
        let (factor, diagonal, log_jacobian) = unit_rows(self.leaf(Leaf::Free, id), first, second);
        let (i, size) = (offset_along(eta, first), graph.length(first));
        let shape = eta + 0.5 * (size - 1.0 - i);
        let normaliser = (shape + 0.5 * i).ln_gamma() - shape.ln_gamma() - 0.5 * PI.ln() * i;
        self.add_jacobian(id, square, log_jacobian);
        self.add_jacobian(id, rows, (size + 1.0) * diagonal.ln());
        self.terms.extend([
            (square, log_jacobian),
            (rows, (2.0 * shape + i) * diagonal.ln() + normaliser + wall(eta, Domain::Positive)),
        ]);

        let inner = graph.axis_id(&graph.axis(second).twin());
        let row = |axis| factor.at(&[(first, graph.along(axis)), (second, graph.along(inner))]);
        let is_upper = graph.along(first).less(graph.along(second));
        self.add_unknown(id, (row(first) * row(second)).sum_over(Axes::one(inner)), is_upper, None);
        Some(())
    }

    fn spread<'c>(&mut self, call: &'c Call) -> Option<Spread<'c>> {
        let is_split =
            call.all_arguments().count() > 2 || call.has_named("sd") || call.has_named("corr");
        let written = self
            .arguments(call, if is_split { &["mean", "sd", "corr"] } else { &["mean", "cov"] })?;
        Some(Spread {
            mean: written[0],
            sd: is_split.then(|| written[1]),
            matrix: written[written.len() - 1],
        })
    }

    /// The matrix, over an axis, its twin and any of `batch`.
    pub(super) fn entries(
        &mut self,
        spread: &Spread,
        axis: AxisId,
        batch: Axes,
    ) -> Option<Term<'g>> {
        let (graph, twin) = (self.graph, self.graph.axis_id(&self.graph.axis(axis).twin()));
        self.frame.correlated = Some(axis);
        let entries = self.expression(spread.matrix);
        self.frame.correlated = None;
        let entries = entries?;
        match entries.axes().without(batch).iter().count() {
            0 if spread.sd.is_some() => Some(
                graph.along(axis).equal(graph.along(twin)).select(entries.number(1.0), entries),
            ),
            2.. => self.square_matrix(entries, axis, batch, spread.matrix),
            _ => self.report(
                Mistake::Expected {
                    what: "a matrix",
                    example: "cov = exp_quad(x, amplitude, length, 1e-10)",
                },
                spread.matrix,
            ),
        }
    }

    /// The Cholesky factor of the correlation or covariance.
    fn factor(&mut self, spread: &Spread, axis: AxisId) -> Option<Term<'g>> {
        let (graph, matrix) = (self.graph, spread.matrix);
        let twin = graph.axis_id(&graph.axis(axis).twin());
        let lkj = matrix
            .as_name()
            .and_then(|name| self.scope.id(name))
            .filter(|&id| is_lkj(&self.scope.variables[id]) && self.variables[id].is_some());
        let factor = match lkj.map(|id| (id, self.axis_ids(id))) {
            Some((id, axes)) if axes.len() == 2 => {
                self.pair(axis, axes[0], matrix)?;
                let factor = unit_rows(self.leaf(Leaf::Free, id), axes[0], axes[1]).0;
                let onto = |own: AxisId, wanted| {
                    if own == wanted {
                        graph.along(own)
                    } else {
                        offset_along(factor, wanted) + graph.axis(own).start() as f64
                    }
                };
                factor.at(&[(axes[0], onto(axes[0], axis)), (axes[1], onto(axes[1], twin))])
            }
            _ => {
                let entries = self.entries(spread, axis, Axes::default())?;
                Term::routine(
                    Routine::Cholesky,
                    axis,
                    &[entries.spread(Axes::from_iter([axis, twin]))],
                )
            }
        };
        let diagonal = factor.at(&[(twin, graph.along(axis))]);
        let requirement = super::Requirement::new(
            diagonal,
            Domain::Positive.tested(diagonal),
            "positive definite".into(),
            format!("`{matrix}`"),
            &self.frame,
        );
        self.requirements.push(requirement.without_value());
        Some(factor)
    }

    pub(super) fn multivariate_normal(
        &mut self,
        statement: &Statement,
        ids: &[VariableId],
    ) -> Option<()> {
        let spread = &self.unmodified(&statement.right).and_then(|call| self.spread(call))?;
        if let [.., None, Some(last)] = &statement.targets[0].indices[..] {
            let what = "`..`, since the vector lies along the last axis";
            return self.report(Mistake::Expected { what, example: "change[patient][..]" }, last);
        }
        if !statement.is_joint
            && let Some(matrices) = self.varied_matrices(ids[0], spread)?
        {
            self.require_element(statement, ids[0], Element::Real)?;
            return self.by_pattern(ids[0], spread, matrices);
        }
        // Standard normals would have a mode for each value of a discrete parent.
        let is_latent = ids
            .iter()
            .all(|&id| self.scope.variables[id].is_parameter() && !self.has_discrete_parent(id));
        let inputs = ids
            .iter()
            .map(|&id| self.leaf(if is_latent { Leaf::Free } else { Leaf::Value }, id))
            .collect();
        let (log_density, values) = if statement.is_joint {
            self.listed(statement, spread, ids, inputs, is_latent)
        } else {
            self.arrayed(statement, spread, ids[0], inputs, is_latent)
        }?;
        let log_density = self.weighted_together(ids, log_density);
        self.add_likelihood(log_density);
        for (at, &id) in ids.iter().enumerate() {
            match values.get(at) {
                Some(&value) => self.add_unknown(id, value, value.number(1.0), None),
                None => self.add_unconstrained(id, self.missing(id)),
            }
        }
        Some(())
    }

    /// For elements that are their own coordinates.
    pub(super) fn add_unconstrained(&mut self, id: VariableId, mask: Term<'g>) {
        let variable = &self.scope.variables[id];
        if variable.has_gaps() || variable.is_parameter() {
            let observed = variable.has_gaps().then(|| self.leaf(Leaf::Observed, id));
            self.add_unknown(id, self.leaf(Leaf::Free, id), mask, observed);
        }
    }

    pub(super) fn mean_and_sd(&mut self, spread: &Spread, axis: AxisId) -> Option<[Term<'g>; 2]> {
        let mean = self.along(axis, spread.mean);
        let sd = spread.sd.map_or(Some(self.graph.number(1.0)), |written| {
            self.along(axis, written).and_then(|sd| self.checked_sd(sd, written))
        });
        Some([mean?, sd?])
    }

    /// The log density of each element, and the values if the inputs are standard normals.
    fn arrayed(
        &mut self,
        statement: &Statement,
        spread: &Spread,
        id: VariableId,
        inputs: Vec<Term<'g>>,
        is_latent: bool,
    ) -> Option<(Term<'g>, Vec<Term<'g>>)> {
        let (axis, x) = (self.whole_vectors(statement, id)?, inputs[0]);
        let (factor, [mean, sd]) = (self.factor(spread, axis)?, self.mean_and_sd(spread, axis)?);
        let twin = self.graph.axis_id(&self.graph.axis(axis).twin());
        let (diagonal, one) = (factor.at(&[(twin, self.graph.along(axis))]), x.number(1.0));
        self.add_normal(&[id], Member::Along(axis), [mean, sd, factor])?;
        Some(if is_latent {
            let [standard, log_ratio, value] = self.centred_vectors(id, axis, [mean, sd, factor]);
            self.add_jacobian(id, self.frame.axes, log_ratio + sd.ln() + diagonal.ln());
            (normal(standard, one) + log_ratio + wall(sd, Domain::Positive), vec![value])
        } else {
            (
                normal(Term::routine(Routine::Solve, axis, &[factor, (x - mean) / sd]), one)
                    - sd.ln()
                    - diagonal.ln(),
                Vec::new(),
            )
        })
    }

    fn checked_sd(&mut self, sd: Term<'g>, written: &Expr) -> Option<Term<'g>> {
        self.require(sd, written, Domain::Positive, "an sd of MvNormal".into(), None).map(|()| sd)
    }

    /// A list's argument, as one term for each of its members.
    fn for_each_member(
        &mut self,
        axis: AxisId,
        count: usize,
        written: &Expr,
    ) -> Option<Vec<Term<'g>>> {
        let value = self.value(written)?;
        let given = value.list_axis().or(self.own_axes(value.stacked()).iter().next());
        let items = match (given, value) {
            (Some(given), value) => {
                self.pair(axis, given, written).map(|()| self.items(&(value, given), count))?
            }
            (None, value) => vec![Value::stacked(&value); count],
        };
        items.into_iter().map(|item| self.fitted(item, written)).collect()
    }

    /// As [`Self::arrayed`], with the log density of all the members together.
    fn listed(
        &mut self,
        statement: &Statement,
        spread: &Spread,
        ids: &[VariableId],
        inputs: Vec<Term<'g>>,
        is_latent: bool,
    ) -> Option<(Term<'g>, Vec<Term<'g>>)> {
        let (graph, count) = (self.graph, ids.len());
        let indices = |at: usize| {
            statement.targets[at]
                .indices
                .iter()
                .map(|index| index.as_ref().map(Expr::to_string))
                .collect::<Vec<_>>()
        };
        for (at, (&id, target)) in ids.iter().zip(&statement.targets).enumerate() {
            self.require_element(statement, id, Element::Real)?;
            if inputs[at].axes() != self.frame.axes || indices(at) != indices(0) {
                return self.report(
                    Mistake::Expected {
                        what: "indexed like the first in the list",
                        example: "[a[cafe], b[cafe]]",
                    },
                    &target.name,
                );
            }
            if at == MAX_LISTED {
                return self.report(
                    Mistake::TooMany { what: "names in a list left of `~`", limit: MAX_LISTED },
                    &target.name,
                );
            }
        }
        let axis = graph.axis_id(&Axis::Range(0, count as i64));
        let (&Spread { mean, sd, .. }, factor) = (spread, self.factor(spread, axis)?);
        let (one, twin, means) = (
            graph.number(1.0),
            graph.axis_id(&graph.axis(axis).twin()),
            self.for_each_member(axis, count, mean),
        );
        let sds: Vec<Term> = match sd {
            Some(written) => self
                .for_each_member(axis, count, written)?
                .into_iter()
                .map(|sd| self.checked_sd(sd, written))
                .collect::<Option<_>>()?,
            None => vec![one; count],
        };
        let entry = |i: usize, j: usize| {
            element(element(factor, axis, graph.number(i as f64)), twin, graph.number(j as f64))
        };
        let (mut standard, mut parts, mut values): (Vec<Term>, _, _) =
            (Vec::new(), Vec::new(), Vec::new());
        for (i, ((x, mean), sd)) in inputs.into_iter().zip(means?).zip(sds).enumerate() {
            self.add_normal(ids, Member::Listed(i), [mean, sd, factor])?;
            let explained =
                total((0..i).map(|j| entry(i, j) * standard[j]).chain([one.number(0.0)]));
            if is_latent {
                let (given, own_sd) = (mean + sd * explained, sd * entry(i, i));
                let (own, log_ratio) = self.centred_member(ids[i], given, own_sd);
                self.add_jacobian(ids[i], self.frame.axes, log_ratio + own_sd.ln());
                standard.push(own);
                values.push(given + own_sd * own);
                parts.push(normal(own, one) + log_ratio + wall(sd, Domain::Positive));
            } else {
                standard.push(((x - mean) / sd - explained) / entry(i, i));
                parts.push(normal(standard[i], one) - sd.ln() - entry(i, i).ln());
            }
        }
        Some((total(parts), values))
    }
}
