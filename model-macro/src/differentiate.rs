//! Reverse-mode differentiation, from graph to graph.

use std::collections::HashMap;
use std::f64::consts::TAU;

use crate::graph::{
    Axes, AxisId, Binary, Callee, Leaf, Op, Reduction, Rewrite, Routine, Term, Unary, reachable,
};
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

/// One pass from a result back to what it depends on.
struct Pass<'a, 'g> {
    simplifier: &'a Simplifier<'g>,
    adjoints: HashMap<Term<'g>, Adjoint<'g>>,
    /// For each source of gathers, their adjoints and offsets. These make one scatter.
    gathered: HashMap<Term<'g>, Vec<(Adjoint<'g>, Term<'g>)>>,
    /// Takes the stand-in for each scan to the scan.
    scans: Rewrite<'g>,
}

/// The derivative of a scalar with respect to each of the leaves, element by element.
pub fn differentiate<'g>(
    simplifier: &Simplifier<'g>,
    result: Term<'g>,
    leaves: &[Term<'g>],
) -> Vec<Term<'g>> {
    let pass = Pass::run(simplifier, result, &Term::moves);
    let outside_scans = |term: Term| !matches!(term.op(), Op::Scan(..));
    leaves
        .iter()
        .map(|&leaf| pass.scans.apply(pass.derivative(leaf), outside_scans, |term| term))
        .collect()
}

impl<'a, 'g> Pass<'a, 'g> {
    fn run(
        simplifier: &'a Simplifier<'g>,
        result: Term<'g>,
        enter: &dyn Fn(Term<'g>) -> bool,
    ) -> Self {
        let adjoints = HashMap::from([(result, Adjoint::everywhere(result.number(1.0)))]);
        let mut pass =
            Self { simplifier, adjoints, gathered: HashMap::new(), scans: Rewrite::default() };
        for term in reachable([result], enter).into_iter().rev().filter(|&term| enter(term)) {
            pass.scatter_to(term);
            if let Some(&adjoint) = pass.adjoints.get(&term) {
                pass.pass_on(term, adjoint);
            }
        }
        pass
    }

    fn derivative(&self, term: Term<'g>) -> Term<'g> {
        self.adjoints.get(&term).map_or(term.number(0.0), |adjoint| adjoint.applied())
    }

    /// `over` are the axes along which the share varies or repeats.
    fn add(&mut self, operand: Term<'g>, share: Adjoint<'g>, over: Axes) {
        if operand.moves() && !operand.is_tuning() {
            let share = share.simplified(self.simplifier).summed(over.without(operand.axes()));
            let sum = self.adjoints.get(&operand).map_or(share, |earlier| earlier.plus(share));
            self.adjoints.insert(operand, sum.simplified(self.simplifier));
        }
    }

    fn scatter_to(&mut self, source: Term<'g>) {
        let Some(readers) = self.gathered.remove(&source) else { return };
        let scatter = |each: &dyn Fn(Adjoint<'g>) -> Term<'g>| {
            let pairs = readers.iter().flat_map(|&(adjoint, offsets)| [each(adjoint), offsets]);
            source.with(Op::Scatter(source.axes(), pairs.collect()))
        };
        let (zero, value) =
            (source.number(0.0), self.simplifier.simplify(scatter(&Adjoint::applied)));
        // An element that nothing reads may be undefined, unless it is a coordinate.
        let guard = match source.op() {
            Op::Leaf(..) => source.number(1.0),
            _ if readers.iter().any(|(adjoint, _)| adjoint.guard.moves()) => {
                value.equal(zero).not()
            }
            _ => zero.less(scatter(&|adjoint| adjoint.guard)),
        };
        self.add(source, Adjoint { guard, value }, source.axes());
    }

    /// The chain rule for one node.
    fn pass_on(&mut self, term: Term<'g>, adjoint: Adjoint<'g>) {
        let whole = || adjoint.applied().spread(term.axes());
        match term.op() {
            Op::Gather(source, offsets) => {
                self.gathered.entry(source).or_default().push((adjoint, offsets))
            }
            Op::Reduce(Reduction::Sum, axes, x) => self.add(x, adjoint, axes),
            Op::Scatter(_, pairs) => {
                for &[x, offsets] in pairs.as_chunks().0 {
                    let share = Adjoint {
                        guard: adjoint.guard.gather(offsets),
                        value: adjoint.value.gather(offsets),
                    };
                    self.add(x, share, offsets.axes());
                }
            }
            Op::Routine(routine, axis, _, operands) => {
                for (x, share) in
                    operands.iter().zip(through_routine(routine, axis, &operands, term, whole()))
                {
                    self.add(*x, Adjoint::everywhere(share), x.axes());
                }
            }
            Op::Scan(body, earlier) => {
                self.scans.set(earlier, term);
                self.add(
                    body,
                    Adjoint::everywhere(self.through_scan(body, earlier, whole())),
                    body.axes(),
                );
            }
            _ => shares(term, adjoint)
                .into_iter()
                .for_each(|(x, share)| self.add(x, share, term.axes())),
        }
    }

    /// Each element affects the result directly and through the later ones that read it. The slopes
    /// of those readings are found all at once, so only adding them up is sequential.
    fn through_scan(&self, body: Term<'g>, earlier: Term<'g>, direct: Term<'g>) -> Term<'g> {
        let is_elementwise = |term: Term| term.moves() && term.op().is_elementwise();
        let slopes = Pass::run(self.simplifier, body, &is_elementwise);
        let mut operands = Vec::new();
        for term in reachable([body], is_elementwise) {
            if let Op::Gather(source, offsets) = term.op()
                && source == earlier
            {
                operands.extend(
                    [slopes.derivative(term), offsets].map(|operand| operand.spread(body.axes())),
                );
            }
        }
        operands.push(direct);
        Term::routine(
            Routine::Backtrack,
            body.axes().iter().next().expect("a scan has an axis"),
            &operands,
        )
    }
}

/// The adjoint of each operand, from that of the result.
fn through_routine<'g>(
    routine: Routine,
    axis: AxisId,
    operands: &[Term<'g>],
    result: Term<'g>,
    adjoint: Term<'g>,
) -> Vec<Term<'g>> {
    let outer =
        |x, y| result.with(Op::Routine(Routine::Outer, axis, operands[0].axes(), vec![x, y]));
    match routine {
        Routine::Largest | Routine::LargestAt | Routine::Precision => Vec::new(),
        Routine::Marginal => {
            let onward = [&[operands[0], adjoint], &operands[2..]].concat();
            let of_matrices =
                Op::Routine(Routine::MarginalAdjoint, axis, operands[0].axes(), onward);
            vec![result.with(of_matrices), -adjoint * operands[5]]
        }
        Routine::RunningSum => vec![Term::routine(Routine::RunningSumBackwards, axis, &[adjoint])],
        Routine::Cholesky => {
            vec![Term::routine(Routine::CholeskyAdjoint, axis, &[result, adjoint])]
        }
        Routine::Multiply => vec![
            outer(adjoint, operands[1]),
            Term::routine(Routine::MultiplyTransposed, axis, &[operands[0], adjoint]),
        ],
        Routine::Solve => {
            let of_vectors = Term::routine(Routine::SolveTransposed, axis, &[operands[0], adjoint]);
            vec![-outer(of_vectors, result), of_vectors]
        }
        _ => unreachable!("Lacuna's bug: no derivative for {routine:?}"),
    }
}

fn shares<'g>(term: Term<'g>, adjoint: Adjoint<'g>) -> Vec<(Term<'g>, Adjoint<'g>)> {
    let times = |partial| Adjoint { value: adjoint.value * partial, ..adjoint };
    let only =
        |share: Adjoint<'g>, condition| Adjoint { guard: share.guard.and(condition), ..share };
    match term.op() {
        Op::Leaf(leaf, _) if leaf != Leaf::Value => vec![],
        Op::Unary(Unary::Held, _) => vec![],
        // The slope is infinite at 0, where sqrt(b * x) with x = 0 does not change with b.
        Op::Unary(Unary::Sqrt, x) if !x.bounds().positive => {
            vec![(x, only(times(slope(Unary::Sqrt, x, term)), x.number(0.0).less(x)))]
        }
        Op::Unary(Unary::Weight, x) => vec![(x, only(times(term), x.number(0.0).less(term)))],
        Op::Unary(op, x) => vec![(x, times(slope(op, x, term)))],
        Op::Binary(Binary::Add, x, y) => vec![(x, adjoint), (y, adjoint)],
        Op::Binary(Binary::Sub, x, y) => vec![(x, adjoint), (y, times(term.number(-1.0)))],
        Op::Binary(Binary::Mul, x, y) => vec![(x, times(y)), (y, times(x))],
        Op::Binary(Binary::Spread, x, _) => vec![(x, adjoint)],
        Op::Binary(Binary::LnAddExp, x, y) => {
            vec![(x, times((x - y).inv_logit())), (y, times((-(x - y)).inv_logit()))]
        }
        Op::Binary(op, ..) if op.is_comparison() => vec![],
        Op::Select(condition, x, y) => {
            vec![(x, only(adjoint, condition)), (y, only(adjoint, condition.not()))]
        }
        Op::Call(callee, arguments) => {
            let partial =
                |at| term.with(Op::Call(Callee { partial: Some(at), ..callee }, arguments.clone()));
            arguments.iter().enumerate().map(|(at, &x)| (x, times(partial(at)))).collect()
        }
        _ => unreachable!("Lacuna's bug: no derivative for {term}"),
    }
}

/// The derivative of `y = op(x)`.
fn slope<'g>(op: Unary, x: Term<'g>, y: Term<'g>) -> Term<'g> {
    match op {
        Unary::Neg => x.number(-1.0),
        Unary::Abs => x.less(x.number(0.0)).select(x.number(-1.0), x.number(1.0)),
        Unary::Sqrt => 0.5 / y,
        Unary::Exp | Unary::Weight => y,
        Unary::ExpM1 => x.exp(),
        Unary::Ln => x.recip(),
        Unary::Ln1p => (1.0 + x).recip(),
        Unary::StirlingError => x.unary(Unary::StirlingSlope),
        Unary::Square => 2.0 * x,
        Unary::Recip => -y.square(),
        Unary::LnOneMinus => (x - 1.0).recip(),
        Unary::InvLogit => y * (-x).inv_logit(),
        Unary::LnInvLogit => (-x).inv_logit(),
        Unary::NormalCdf => (-0.5 * x.square()).exp() / TAU.sqrt(),
        Unary::LnNormalCdf => x.unary(Unary::InverseMills),
        Unary::ScaledNormalTail
        | Unary::StirlingSlope
        | Unary::Floor
        | Unary::Held
        | Unary::LnGamma
        | Unary::InverseMills => {
            unreachable!("Lacuna's bug: no derivative for {y}")
        }
    }
}

impl<'g> Adjoint<'g> {
    fn everywhere(value: Term<'g>) -> Self {
        Self { guard: value.number(1.0), value }
    }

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

    /// For a scalar that was repeated along these axes.
    fn summed(self, axes: Axes) -> Self {
        if axes.is_empty() {
            return self;
        }
        let Scaled { coefficient, rest } = Scaled::split(self.value, Tier::Indexed);
        if self.guard.is_scalar() {
            return Self { value: coefficient * rest.sum_over(axes), ..self };
        }
        Self {
            guard: self.guard.anywhere(axes),
            value: coefficient * self.guard.then(rest).sum_over(axes),
        }
    }
}
