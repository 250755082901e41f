//! Multiplies a residual out, into columns of data times what does not depend on them. Its square
//! is then of degree 2 in those columns, even with weights and interactions.

use std::collections::HashMap;

use super::products::times;
use crate::graph::{Binary, Op, Term, Unary};

/// Sums are walked by recursion, so a longer one is left as it is.
const MAX_DEPTH: usize = 300;

pub fn multiplied_out(residual: Term) -> Term {
    Expansion::default().of(residual, residual.number(1.0), MAX_DEPTH)
}

#[derive(Default)]
struct Expansion<'g>(HashMap<[Term<'g>; 2], Term<'g>>);

impl<'g> Expansion<'g> {
    /// `term` times a column.
    fn of(&mut self, term: Term<'g>, column: Term<'g>, depth: usize) -> Term<'g> {
        if let Some(&known) = self.0.get(&[term, column]) {
            return known;
        }
        let is_column = |x: Term| !x.moves() && !x.is_scalar();
        let is_coefficient = |x: Term| x.is_scalar() || matches!(x.op(), Op::Gather(..));
        let mut of = |x, column| self.of(x, column, depth - 1);
        let result = match term.op() {
            _ if !term.is_row_work() || depth == 0 => times(term, column),
            Op::Unary(Unary::Neg, x) => -of(x, column),
            Op::Binary(Binary::Add, x, y) => of(x, column) + of(y, column),
            Op::Binary(Binary::Sub, x, y) => of(x, column) - of(y, column),
            Op::Binary(Binary::Mul, x, y) if is_column(y) => of(x, times(y, column)),
            Op::Binary(Binary::Mul, x, y) if is_column(x) => of(y, times(x, column)),
            Op::Binary(Binary::Mul, x, y) if is_coefficient(x) => x * of(y, column),
            Op::Binary(Binary::Mul, x, y) if is_coefficient(y) => of(x, column) * y,
            Op::Binary(Binary::Mul, x, y)
                if let Op::Binary(Binary::Mul, first, second) = y.op()
                    && [first, second].into_iter().all(|x| is_column(x) || is_coefficient(x)) =>
            {
                of(x * first * second, column)
            }
            Op::Select(condition, x, y) if !condition.moves() => {
                condition.select(of(x, column), of(y, column))
            }
            _ => times(term, column),
        };
        self.0.insert([term, column], result);
        result
    }
}
