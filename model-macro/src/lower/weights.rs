//! `.weighted`, which multiplies the log density of each observation. A missing cell is no
//! observation, and keeps its distribution as written: a power of that would misstate its spread.

use super::{Lowering, Requirement};
use crate::graph::{Binary, Domain, Op, Term, Unary, VariableId};
use crate::mistake::Mistake;
use crate::syntax::{Call, Expr, ExprKind, Statement};

/// Deep enough to reach the parts of any distribution's own formula.
const MAX_DEPTH: usize = 6;

fn without_weights(distribution: &Expr) -> Expr {
    let ExprKind::Modified(base, modifier) = &distribution.unwrapped().kind else {
        return distribution.clone();
    };
    let (base, place) = (without_weights(base), distribution.place);
    if modifier.name == "weighted" {
        return base;
    }
    Expr { place, kind: ExprKind::Modified(Box::new(base), modifier.clone()) }
}

/// The weight goes into each part and inside a square, so that the rows can still be compressed.
fn times<'g>(weight: Term<'g>, term: Term<'g>, depth: usize) -> Term<'g> {
    let inner = |part| times(weight, part, depth - 1);
    match term.op() {
        _ if depth == 0 || !term.is_row_work() => weight.mul_or_zero(term),
        Op::Binary(Binary::Add, x, y) => inner(x) + inner(y),
        Op::Binary(Binary::Sub, x, y) => inner(x) - inner(y),
        Op::Binary(Binary::Mul, x, y) if x.as_number().is_some() => x * inner(y),
        Op::Unary(Unary::Square, x) => (x * weight.sqrt()).square(),
        _ => weight.mul_or_zero(term),
    }
}

impl<'g> Lowering<'g, '_> {
    /// Notes any weight of the current statement, and gives the statement without it.
    pub(super) fn take_weight(
        &mut self,
        statement: &Statement,
        id: VariableId,
    ) -> Option<Statement> {
        let (_, modifiers) = statement.right.modifiers();
        let is_whole =
            statement.family().is_some_and(|name| name == "MvNormal") && !statement.is_joint;
        for modifier in modifiers.into_iter().filter(|modifier| modifier.name == "weighted") {
            self.frame.weight = Some(match () {
                () if self.frame.weight.is_some() => {
                    self.misplaced(modifier, "a statement has one weight; multiply the two")
                }
                () if self.scope.variables[id].field.is_none() => {
                    self.misplaced(modifier, "it is for the observed cells of a column")
                }
                () if is_whole => self
                    .misplaced(modifier, "the cells of one vector have no separate terms to weigh"),
                () => self.weight(modifier),
            }?);
        }
        Some(Statement { right: without_weights(&statement.right), ..statement.clone() })
    }

    fn weight(&mut self, modifier: &Call) -> Option<Term<'g>> {
        let written = self.arguments(modifier, &["weight"])?[0];
        let weight = self.expression(written).and_then(|weight| self.fitted(weight, written))?;
        if weight.moves() {
            return self.report(
                Mistake::Expected { what: "data without gaps to impute", example: ".weighted(w)" },
                written,
            );
        }
        Some(weight)
    }

    /// A log density under the current statement's weight, except at the `gaps`.
    pub(super) fn weighted(&mut self, gaps: Term<'g>, log_density: Term<'g>) -> Term<'g> {
        let Some(written) = self.frame.weight else { return log_density };
        let weight = gaps.select(gaps.number(1.0), written);
        let (holds, words) = (Domain::NonNegative.tested(weight), Domain::NonNegative.words());
        self.requirements.push(Requirement::new(
            weight,
            holds,
            words.into(),
            "the weight".into(),
            &self.frame,
        ));
        self.frame.weight = Some(weight);
        times(weight, log_density, MAX_DEPTH)
    }

    /// For a joint observation, whose missing cells have no term apart from the observed ones.
    pub(super) fn weighted_together(
        &mut self,
        ids: &[VariableId],
        log_density: Term<'g>,
    ) -> Term<'g> {
        let never = log_density.number(0.0);
        if let Some(weight) = self.frame.weight {
            let gaps = ids.iter().map(|&id| self.missing(id)).fold(never, Term::or);
            let (holds, words) = (
                gaps.not().or(weight.equal(never.number(1.0))),
                "1 in a row that lacks a cell".into(),
            );
            self.requirements.push(Requirement::new(
                weight,
                holds,
                words,
                "the weight".into(),
                &self.frame,
            ));
        }
        self.weighted(never, log_density)
    }
}
