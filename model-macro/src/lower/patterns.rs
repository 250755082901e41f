//! An MvNormal whose vectors differ in the cells that they have, or in their covariance.
//!
//! The cells that nothing else reads are marginalised, which leaves the block of the covariance for
//! the others. Binding compresses the vectors, and sorts them so that those with one matrix and one
//! pattern lie side by side and share a Cholesky factor.

use super::bundles::Bundled;
use super::distributions::wall;
use super::multivariate::Spread;
use super::{Joint, Lowering, Member, Requirement};
use crate::graph::{Axes, Axis, AxisId, Domain, Leaf, Op, Routine, Term, VariableId};
use crate::syntax::Expr;

/// Covariance or correlation matrices.
pub struct Matrices<'g> {
    entries: Term<'g>,
    /// Each axis along which they differ, with the index there of each vector.
    batch: Vec<(AxisId, Term<'g>)>,
}

impl<'g> Lowering<'g, '_> {
    /// `Some(None)` if the variable's vectors are all alike, and one triangle serves them.
    pub(super) fn varied_matrices(
        &mut self,
        id: VariableId,
        spread: &Spread,
    ) -> Option<Option<Matrices<'g>>> {
        let [vectors, axis] = self.axis_ids(id)[..] else { return Some(None) };
        // As if the statement also ran over each arm, so that `rho[arm]` is one matrix for each.
        let mut batch = vec![(vectors, self.graph.along(vectors))];
        let bindings = self.frame.bindings.clone();
        for column in self.groupings(spread.matrix, vectors) {
            let labels = self.graph.axis_id(&Axis::Labels(self.scope.variables[column].labels?));
            if !self.frame.bindings.iter().any(|binding| binding.1 == labels) {
                batch.push((labels, self.code(column)));
                self.frame.bindings.push((Some(self.scope.variables[column].name.clone()), labels));
            }
        }
        let entries = self.entries(spread, axis, batch.iter().map(|own| own.0).collect());
        self.frame.bindings = bindings;
        let entries = entries?;
        batch.retain(|&(own, _)| entries.axes().contains(own));
        // A sum over discrete unknowns cannot pass through the sorting.
        let has_patterns = self.scope.variables[id].has_gaps() && !self.has_discrete_parent(id);
        Some((has_patterns || !batch.is_empty()).then_some(Matrices { entries, batch }))
    }

    /// The complete columns of labels, with one for each vector, that an expression reads.
    fn groupings(&self, written: &Expr, vectors: AxisId) -> Vec<VariableId> {
        let read = Vec::from_iter(
            written.reads().into_iter().filter_map(|read| self.scope.id(&read.name)),
        );
        let formulas = read.iter().copied().filter(|&id| self.scope.variables[id].is_formula());
        let is_grouping = |&id: &VariableId| {
            let column = &self.scope.variables[id];
            column.labels.is_some() && !column.can_lack() && self.axis_ids(id) == [vectors]
        };
        self.scope
            .parents(formulas)
            .into_iter()
            .chain(read.iter().copied())
            .filter(is_grouping)
            .collect()
    }

    pub(super) fn by_pattern(
        &mut self,
        id: VariableId,
        spread: &Spread,
        matrices: Matrices<'g>,
    ) -> Option<()> {
        let (graph, [vectors, axis]) =
            (self.graph, <[AxisId; 2]>::try_from(self.axis_ids(id)).ok()?);
        let [mean, sd] = self.mean_and_sd(spread, axis)?;
        let missing = self.missing(id);
        let drawn = self.offer(id, missing);
        let seen = self.frame.covers.and(drawn.not());

        let (twin, statement) = (graph.axis_id(&graph.axis(axis).twin()), self.recipes.len());
        let inner = |own| graph.axis_id(&Axis::Inner(statement, Box::new(graph.axis(own))));
        let (moves, picks): (Vec<_>, Vec<_>) = (matrices.batch.iter())
            .map(|&(own, index)| ((own, graph.along(inner(own))), (inner(own), index)))
            .unzip();
        let batch = Axes::from_iter(picks.iter().map(|pick| pick.0));
        let square = Axes::from_iter([axis, twin]).union(batch);
        let (matrix, which) =
            (matrices.entries.at(&moves).spread(square), graph.offsets(batch).at(&picks));

        let sampled = missing.and(drawn.not());
        let [observed, free] = [Leaf::Observed, Leaf::Free].map(|leaf| self.leaf(leaf, id));
        let bundled = self.bundle(
            [vectors, axis],
            [observed, mean, sd],
            [seen, sampled, free],
            [which, seen],
        );
        let log_density = marginal([vectors, axis], [matrix, which, seen], &bundled);
        self.terms.push((Axes::default(), log_density));
        self.inputs.insert(
            log_density,
            seen.then(mean + sd).sum_over(self.frame.axes) + matrix.sum_over(square),
        );
        self.add_term(drawn.then(wall(sd, Domain::Positive)));
        let (words, role) = ("positive definite".into(), format!("`{}`", spread.matrix));
        let always = graph.number(1.0);
        let requirement = Requirement::new(log_density, always, words, role, &self.frame);
        self.requirements
            .push(Requirement { applies: always, ..requirement.without_value().in_density() });

        let joint = Joint::MvNormal {
            mean,
            sd,
            matrix: (matrix, square),
            which,
            member: Member::Along(axis),
        };
        self.add_recipe(id, joint, drawn, &[]);
        self.add_unconstrained(id, sampled);
        Some(())
    }
}

fn marginal<'g>(
    [vectors, axis]: [AxisId; 2],
    [matrix, which, seen]: [Term<'g>; 3],
    bundled: &Bundled<'g>,
) -> Term<'g> {
    let (each, cells) = (Axes::one(bundled.axis), Axes::from_iter([axis, bundled.axis]));
    let routine = |routine, axes, operands: &[Term<'g>]| {
        matrix.with(Op::Routine(routine, axis, axes, operands.into()))
    };
    let [which, seen] = [(which, each), (seen, cells)]
        .map(|(term, axes)| term.at(&[(vectors, bundled.example)]).spread(axes));
    let place = matrix.graph.along(bundled.axis);
    let changes = |term: Term<'g>| term.equal(term.at(&[(bundled.axis, place - 1.0)])).not();
    let starts = changes(which).or(changes(seen).anywhere(Axes::one(axis)));
    let operands = [matrix, seen.then(bundled.residual), which, starts.spread(each), seen];
    let precise = routine(Routine::Precision, cells, &operands);
    let standard = routine(Routine::Marginal, each, &[&operands[..], &[precise]].concat());
    let ln_sds = seen.then(bundled.weight * bundled.sd.ln());
    (bundled.weight * standard).sum_over(each) - ln_sds.sum_over(cells)
}
