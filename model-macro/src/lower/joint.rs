//! How the elements under one statement are drawn together. Each is in terms of its parents'
//! values, and never of their coordinates.

use super::law::Law;
use super::{Draw, Lowering, Recipe};
use crate::graph::{Axes, AxisId, Leaf, Op, Routine, Term, VariableId, reachable};
use crate::syntax::Call;

/// The runtime's `Joint` says what each means.
#[derive(Clone)]
pub enum Joint<'g> {
    Independent(Draw<'g>),
    Labelled(Draw<'g>),
    Sorted(Draw<'g>, AxisId),
    Rising(Draw<'g>, AxisId),
    Dirichlet(Term<'g>, AxisId),
    Lkj(Term<'g>),
    MvNormal {
        mean: Term<'g>,
        sd: Term<'g>,
        matrix: (Term<'g>, Axes),
        which: Term<'g>,
        member: Member,
    },
    Custom(Vec<Term<'g>>),
    Improper,
}

#[derive(Clone, Copy)]
pub enum Member {
    Along(AxisId),
    Listed(usize),
}

impl<'g> Joint<'g> {
    /// `like` is any term of the graph.
    pub(super) fn of(law: &Law<'g>, like: Term<'g>) -> Self {
        match law.support(like).bounds() {
            _ if law.is_proper() => Self::Independent(Draw::of(law, like)),
            // Between ends that move, a flat density also weighs the unknowns that move them.
            [Some(low), Some(high)] if !low.moves() && !high.moves() => {
                Self::Independent(Draw::uniform(low, high))
            }
            _ => Self::Improper,
        }
    }

    pub(super) fn choice(draw: Draw<'g>, is_labelled: bool) -> Self {
        if is_labelled { Self::Labelled(draw) } else { Self::Independent(draw) }
    }

    pub(super) fn terms(&mut self) -> Vec<&mut Term<'g>> {
        match self {
            Self::Independent(draw)
            | Self::Labelled(draw)
            | Self::Sorted(draw, _)
            | Self::Rising(draw, _) => draw.terms(),
            Self::Dirichlet(argument, _) | Self::Lkj(argument) => vec![argument],
            Self::MvNormal { mean, sd, matrix, which, .. } => vec![mean, sd, &mut matrix.0, which],
            Self::Custom(arguments) => arguments.iter_mut().collect(),
            Self::Improper => Vec::new(),
        }
    }
}

impl<'g> Lowering<'g, '_> {
    /// For a statement none of whose elements is drawn after sampling.
    pub(super) fn add_joint(&mut self, id: VariableId, joint: Joint<'g>) -> &mut Recipe<'g> {
        self.add_recipe(id, joint, self.graph.number(0.0), &[])
    }

    /// For a sampled parameter, of which `mask` leaves out any reference.
    pub(super) fn add_prior(
        &mut self,
        id: VariableId,
        law: &Law<'g>,
        modifier: Option<&Call>,
        mask: Term<'g>,
    ) {
        let is_ordered = modifier.is_some_and(|modifier| modifier.name == "ordered");
        let covers = self.frame.covers.and(mask);
        let joint = match (Joint::of(law, mask), self.axis_ids(id).last()) {
            (Joint::Independent(mut draw), Some(&axis)) if is_ordered => {
                let varies = |term: Term| term.axes().contains(axis);
                if varies(covers) || draw.terms().into_iter().any(|term| varies(*term)) {
                    Joint::Rising(draw, axis)
                } else {
                    Joint::Sorted(draw, axis)
                }
            }
            (joint, _) => joint,
        };
        let x = self.leaf(Leaf::Value, id);
        let recipe = self.add_joint(id, joint);
        recipe.covers = covers;
        recipe.set_density(law.log_density(x), law.support(x));
    }

    /// For one of an MvNormal's variables, which are `all`.
    pub(super) fn add_normal(
        &mut self,
        all: &[VariableId],
        member: Member,
        [mean, sd, factor]: [Term<'g>; 3],
    ) -> Option<()> {
        let matrix = self.factored(factor)?;
        let joint = Joint::MvNormal {
            mean,
            sd,
            matrix: (matrix, matrix.axes()),
            which: mean.number(0.0),
            member,
        };
        let (id, partners) = match member {
            // A mean that reads another member is not this one's mean, given that member.
            Member::Listed(at)
                if self.scope.parents([all[at]]).iter().any(|id| all.contains(id)) =>
            {
                (all[at], &[][..])
            }
            Member::Listed(at) => (all[at], all),
            Member::Along(_) => (all[0], &[][..]),
        };
        self.add_recipe(id, joint, mean.number(0.0), partners);
        Some(())
    }

    /// The matrix with this Cholesky factor, which for an `Lkj` is written in its coordinates.
    fn factored(&self, factor: Term<'g>) -> Option<Term<'g>> {
        if let Op::Routine(Routine::Cholesky, .., operands) = factor.op() {
            return Some(operands[0]);
        }
        let is_unknown = |term: &Term| term.moves() && matches!(term.op(), Op::Leaf(..));
        let lkj = reachable([factor], Term::moves).into_iter().find(is_unknown);
        let lkj = lkj.expect("Lacuna's bug: a factor has no matrix").variable();
        self.variables[lkj].as_ref().map(|(value, _)| value.stacked())
    }
}
