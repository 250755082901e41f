//! Partial non-centring, after Gorinova, Moore and Hoffman (2020), arXiv 1906.03028.
//!
//! An unknown with location m and scale s is m + r (u - (1 - w) m), where u is its coordinate and
//! r is (s / s₀)^w. At the weight w = 0 it is its own coordinate. At w = 1 the coordinate is its
//! standardised value, in units of s₀. Each chain sets w, and the pivot w ln s₀, in warm-up.

use super::Lowering;
use super::distributions::wall;
use super::law::Law;
use super::lets::lags;
use super::vectors::element;
use crate::graph::{
    Axes, Axis, AxisId, Domain, Leaf, Op, Rewrite, Routine, Stage, Term, VariableId, reachable,
};

/// What the runtime needs to choose the weights of one statement's unknowns.
#[derive(Clone, Copy)]
pub struct Centring<'g> {
    pub variable: VariableId,
    pub axes: Axes,
    pub covers: Term<'g>,
    /// The weights' axes, and the offset there of each element's.
    pub shared: Axes,
    pub offsets: Term<'g>,
    /// What the leaf `Weight` is added to.
    pub initial: f64,
    pub information: f64,
    /// The location, the unknown less that, and the logarithm of the scale.
    pub parts: [Term<'g>; 3],
}

impl<'g> Lowering<'g, '_> {
    /// Not if that would hide from `integrate` that it can be integrated out. A column also gives way
    /// to its parents, but a parameter's funnel costs more than sampling those.
    fn is_centred(&self, id: VariableId) -> bool {
        let integrated = &self.outlook.integrated;
        let has_priority = || {
            self.scope.variables[id].is_parameter()
                || self.scope.parents([id]).is_disjoint(integrated)
        };
        !integrated.contains(&id) && has_priority()
    }

    /// The leaves `Weight` and `Pivot`, over these axes.
    fn weights(&self, id: VariableId, axes: Axes) -> [Term<'g>; 2] {
        let one = self.graph.axis_id(&Axis::Range(0, 1));
        [Leaf::Weight, Leaf::Pivot].map(|leaf| match axes.is_empty() {
            true => self.tuning(leaf, id, Axes::one(one)).gather(self.graph.number(0.0)),
            false => self.tuning(leaf, id, axes),
        })
    }

    fn add_centring(
        &mut self,
        variable: VariableId,
        shared: Axes,
        initial: f64,
        information: f64,
        parts: [Term<'g>; 3],
    ) {
        let (axes, covers, offsets) =
            (self.frame.axes, self.frame.covers, self.graph.offsets(shared));
        self.centrings.push(Centring {
            variable,
            axes,
            covers,
            shared,
            offsets,
            initial,
            information,
            parts,
        });
    }

    /// Whether an unknown's value can be made to depend on this term. If it reads the unknown's own
    /// earlier elements that takes a recursion, which is not worth running for a few missing cells.
    fn can_follow(&self, term: Term<'g>, id: VariableId) -> bool {
        let leaves = reachable([term], Term::moves)
            .into_iter()
            .filter(|leaf| leaf.moves() && matches!(leaf.op(), Op::Leaf(..)));
        let (own, others): (Vec<_>, Vec<_>) = leaves.partition(|leaf| leaf.variable() == id);
        let can_recur = |&own: &Term<'g>| {
            self.scope.variables[id].is_parameter() && lags(term.spread(own.axes()), own).is_some()
        };
        own.iter().all(can_recur)
            && !self.scope.above(others.into_iter().map(Term::variable), |_| true).contains(&id)
    }

    /// What stands in for an unknown's coordinate, and the logarithm of its derivative. A column's
    /// missing cells are much alike, and share one weight.
    pub(super) fn centred(&mut self, id: VariableId, law: &Law<'g>) -> (Term<'g>, Term<'g>) {
        let (free, zero) = (self.leaf(Leaf::Free, id), self.graph.number(0.0));
        let Law::Basic(distribution, given) = law else { return (free, zero) };
        let (Some(information), &[.., location, scale]) = (distribution.information, &given[..])
        else {
            return (free, zero);
        };
        if scale.stage() < Stage::Parameters
            || !self.is_centred(id)
            || !self.can_follow(location + scale, id)
            || self.has_discrete_parent(id)
        {
            return (free, zero);
        }
        let shared =
            if self.scope.variables[id].is_parameter() { self.frame.axes } else { Axes::default() };
        let [weight, pivot] = self.weights(id, shared);
        let log_ratio = weight * scale.ln() - pivot;
        let ratio = log_ratio.exp();
        let kept = (1.0 - weight) * ratio;
        let deviation = ratio * free - kept * location;
        self.add_centring(id, shared, 0.0, information, [location, deviation, scale.ln()]);
        (
            if location.is(0.0) { ratio * free } else { ratio * free + (1.0 - kept) * location },
            log_ratio,
        )
    }

    /// One member of a joint normal, given the earlier ones: its standard normal, and the logarithm
    /// of that one's derivative. It starts out non-centred.
    pub(super) fn centred_member(
        &mut self,
        id: VariableId,
        mean: Term<'g>,
        sd: Term<'g>,
    ) -> (Term<'g>, Term<'g>) {
        if !self.is_centred(id) {
            return (self.leaf(Leaf::Free, id), self.graph.number(0.0));
        }
        let [change, pivot] = self.weights(id, self.frame.axes);
        let log_ratio = change * sd.ln() - pivot;
        let standard = (self.leaf(Leaf::Free, id) + change * mean) * log_ratio.exp();
        self.add_centring(id, self.frame.axes, 1.0, 1.0, [mean, sd * standard, sd.ln()]);
        (standard, log_ratio)
    }

    /// As [`Self::centred_member`], for whole vectors with this Cholesky factor of their correlation,
    /// and also giving their values. The vectors share a weight for each place, so that one
    /// triangle serves them all.
    pub(super) fn centred_vectors(
        &mut self,
        id: VariableId,
        axis: AxisId,
        [mean, sd, factor]: [Term<'g>; 3],
    ) -> [Term<'g>; 3] {
        let (graph, places) = (self.graph, Axes::one(axis));
        let twin = graph.axis_id(&graph.axis(axis).twin());
        let (order, factor) = self.coarse_to_fine(factor, [axis, twin]);
        let back = order.map(|order| graph.offsets(places).scatter(order, places));
        let moved =
            |term: Term<'g>, by: Option<Term<'g>>| by.map_or(term, |by| element(term, axis, by));
        let [free, mean, sd] = [self.leaf(Leaf::Free, id), mean, sd].map(|term| moved(term, order));

        let value =
            |standard| mean + sd * Term::routine(Routine::Multiply, axis, &[factor, standard]);
        let diagonal = factor.at(&[(twin, graph.along(axis))]);
        if !sd.axes().is_within(places) {
            return [free, wall(diagonal, Domain::Positive), moved(value(free), back)];
        }
        let own_sd = sd * diagonal;
        let [change, pivot] = self.weights(id, places).map(|term| moved(term, order));
        let log_ratio = change * own_sd.ln() - pivot;
        let triangle = graph
            .along(axis)
            .equal(graph.along(twin))
            .select((-log_ratio).exp(), -(change * sd) * factor);
        let shifted = if mean.is(0.0) { free } else { free + change * mean };
        let standard = Term::routine(Routine::Solve, axis, &[triangle, shifted]);
        let deviation = own_sd * standard;
        let parts = [value(standard) - deviation, deviation, own_sd.ln()];
        self.add_centring(id, places, 1.0, 1.0, parts.map(|part| moved(part, back)));
        [standard, log_ratio, moved(value(standard), back)]
    }

    /// For a Gaussian process, an order of its points and the factor in that order. Taken from left
    /// to right, each point is extrapolated from those before, and a small change in one throws all
    /// later ones far off. Taken farthest first, the data settle the first few and the rest lie between.
    fn coarse_to_fine(
        &self,
        factor: Term<'g>,
        [axis, twin]: [AxisId; 2],
    ) -> (Option<Term<'g>>, Term<'g>) {
        let Op::Routine(Routine::Cholesky, .., operands) = factor.op() else {
            return (None, factor);
        };
        let parts = reachable([operands[0]], |_| true);
        let is_read =
            |distances: &&Term<'g>| distances.axes() == factor.axes() && parts.contains(distances);
        let Some(&distances) = self.distances.iter().find(is_read) else { return (None, factor) };
        let order = factor.with(Op::Routine(
            Routine::FarthestFirst,
            axis,
            Axes::one(axis),
            vec![distances],
        ));
        let start = self.graph.axis(axis).start() as f64;
        let indices =
            [(axis, order + start), (twin, order.at(&[(axis, self.graph.along(twin))]) + start)];

        // Rearranging the data beneath the covariance costs a gradient nothing.
        let (rewrite, is_formula) =
            (Rewrite::default(), |term: Term| term.is_row_work() && term.op().is_elementwise());
        let inputs =
            reachable([operands[0]], is_formula).into_iter().filter(|&term| !is_formula(term));
        inputs.for_each(|input| rewrite.set(input, input.at(&indices)));
        let rearranged = rewrite.apply(operands[0], is_formula, |term| term).spread(factor.axes());
        (Some(order), Term::routine(Routine::Cholesky, axis, &[rearranged]))
    }
}
