//! Reverse-mode differentiation, from graph to graph.

use std::collections::HashMap;
use std::f64::consts::TAU;

use crate::graph::{Binary, Op, Reduction, Term, Unary, reachable};
use crate::optimise::{Scaled, Simplifier, Tier};

/// The derivative of the result with respect to a node: `value` where `guard` holds, else 0.
///
/// The guard is applied last. Applied first, its 0 would be multiplied by the derivatives of a
/// branch that was not taken, and those may be infinite or NaN.
#[derive(Clone, Copy)]
struct Adjoint<'g> {
    guard: Term<'g>,
    value: Term<'g>,
}

/// The derivative of a scalar with respect to each of the leaves, element by element.
pub fn differentiate<'g>(
    simplifier: &Simplifier<'g>,
    result: Term<'g>,
    leaves: &[Term<'g>],
) -> Vec<Term<'g>> {
    let one = result.number(1.0);
    let mut adjoints = HashMap::from([(result, Adjoint { guard: one, value: one })]);
    for term in reachable([result], Term::moves).into_iter().rev().filter(|term| term.moves()) {
        let Some(&adjoint) = adjoints.get(&term) else { continue };
        for (operand, share) in shares(term, adjoint).into_iter().filter(|(x, _)| x.moves()) {
            let share = share.simplified(simplifier).gathered(term, operand);
            let sum = adjoints.get(&operand).map_or(share, |earlier| earlier.plus(share));
            adjoints.insert(operand, sum.simplified(simplifier));
        }
    }
    let derivative = |leaf| adjoints.get(leaf).map_or(one.number(0.0), |adjoint| adjoint.applied());
    leaves.iter().map(derivative).collect()
}

/// The chain rule for one node.
fn shares<'g>(term: Term<'g>, adjoint: Adjoint<'g>) -> Vec<(Term<'g>, Adjoint<'g>)> {
    let times = |partial| Adjoint { value: adjoint.value * partial, ..adjoint };
    let only =
        |share: Adjoint<'g>, condition| Adjoint { guard: share.guard.and(condition), ..share };
    match term.op() {
        Op::Number(_) | Op::Leaf(..) => vec![],
        // The slope is infinite at 0, where sqrt(b * x) with x = 0 does not change with b.
        Op::Unary(Unary::Sqrt, x) if !x.bounds().positive => {
            vec![(x, only(times(slope(Unary::Sqrt, x, term)), x.number(0.0).less(x)))]
        }
        Op::Unary(op, x) => vec![(x, times(slope(op, x, term)))],
        Op::Binary(Binary::Add, x, y) => vec![(x, adjoint), (y, adjoint)],
        Op::Binary(Binary::Sub, x, y) => vec![(x, adjoint), (y, times(term.number(-1.0)))],
        Op::Binary(Binary::Mul, x, y) => vec![(x, times(y)), (y, times(x))],
        Op::Binary(op, ..) if op.is_comparison() => vec![],
        Op::Select(condition, x, y) => {
            vec![(x, only(adjoint, condition)), (y, only(adjoint, condition.not()))]
        }
        Op::Reduce(Reduction::Sum, _, x) => vec![(x, adjoint)],
        _ => unreachable!("Lacuna's bug: no derivative for {term}"),
    }
}

/// The derivative of `y = op(x)`.
fn slope<'g>(op: Unary, x: Term<'g>, y: Term<'g>) -> Term<'g> {
    match op {
        Unary::Neg => x.number(-1.0),
        Unary::Abs => x.less(x.number(0.0)).select(x.number(-1.0), x.number(1.0)),
        Unary::Sqrt => 0.5 / y,
        Unary::Exp => y,
        Unary::ExpM1 => x.exp(),
        Unary::Ln => x.recip(),
        Unary::Ln1p => (1.0 + x).recip(),
        Unary::Square => 2.0 * x,
        Unary::Recip => -y.square(),
        Unary::LnOneMinus => (x - 1.0).recip(),
        Unary::InvLogit => y * (-x).inv_logit(),
        Unary::LnInvLogit => (-x).inv_logit(),
        Unary::NormalCdf => (-0.5 * x.square()).exp() / TAU.sqrt(),
        Unary::LnNormalCdf => x.unary(Unary::InverseMills),
        Unary::ScaledNormalTail | Unary::LnGamma | Unary::InverseMills => {
            unreachable!("Lacuna's bug: no derivative for {y}")
        }
    }
}

impl<'g> Adjoint<'g> {
    fn applied(self) -> Term<'g> {
        self.guard.then(self.value)
    }

    fn simplified(self, simplifier: &Simplifier<'g>) -> Self {
        Self { value: simplifier.simplify(self.value), ..self }
    }

    fn plus(self, other: Self) -> Self {
        if self.guard == other.guard {
            return Self { value: self.value + other.value, ..self };
        }
        Self { guard: self.guard.or(other.guard), value: self.applied() + other.applied() }
    }

    /// Sums over the axes along which `user` repeats `operand`.
    fn gathered(self, user: Term<'g>, operand: Term<'g>) -> Self {
        let axes = user.axes().without(&operand.axes());
        if axes.is_empty() {
            return self;
        }
        let Scaled { coefficient, rest } = Scaled::split(self.value, Tier::Indexed);
        if self.guard.is_scalar() {
            return Self { value: coefficient * rest.sum_over(&axes), ..self };
        }
        Self {
            guard: self.guard.anywhere(&axes),
            value: coefficient * self.guard.then(rest).sum_over(&axes),
        }
    }
}
