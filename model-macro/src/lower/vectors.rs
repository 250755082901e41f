//! Values that are passed whole: lists, and variables by their bare names.

use super::{Lowering, Requirement};
use crate::graph::{Axes, Axis, AxisId, Routine, Term};
use crate::mistake::Mistake;
use crate::syntax::Expr;

/// Up to here, a `dot` is written out and so fuses with the rest of its row.
const MAX_UNROLLED: usize = 256;

#[derive(Clone)]
pub enum Value<'g> {
    Term(Term<'g>),
    /// Kept apart, so that work on a list of columns stays in the loop over rows.
    List(Vec<Term<'g>>),
}

impl<'g> Value<'g> {
    pub fn list_axis(&self) -> Option<AxisId> {
        let Self::List(items) = self else { return None };
        Some(items[0].graph.axis_id(&Axis::Range(0, items.len() as i64)))
    }

    /// A list as a term over its positions.
    pub fn stacked(&self) -> Term<'g> {
        match (self, self.list_axis()) {
            (Self::List(items), Some(axis)) => choose(items, items[0].graph.along(axis)),
            (Self::List(items), None) => items[0],
            (Self::Term(term), _) => *term,
        }
    }
}

/// The item at an index that counts from 0.
pub fn choose<'g>(items: &[Term<'g>], index: Term<'g>) -> Term<'g> {
    let (last, others) = items.split_last().expect("a list is never empty");
    others
        .iter()
        .enumerate()
        .rfold(*last, |rest, (at, &item)| index.equal(index.number(at as f64)).select(item, rest))
}

pub fn total<'g>(items: impl IntoIterator<Item = Term<'g>>) -> Term<'g> {
    items.into_iter().reduce(|sum, item| sum + item).expect("a list is never empty")
}

/// The element at an offset from the start of an axis.
pub fn element<'g>(vector: Term<'g>, axis: AxisId, offset: Term<'g>) -> Term<'g> {
    let start = vector.graph.axis(axis).start();
    vector.at(&[(axis, if start == 0 { offset } else { offset + start as f64 })])
}

/// Each element's offset from the start of its axis.
pub fn offset_along<'g>(like: Term<'g>, axis: AxisId) -> Term<'g> {
    like.graph.offsets(Axes::one(axis))
}

impl<'g> Lowering<'g, '_> {
    /// The axes of a term that the statement does not already run over.
    pub(super) fn own_axes(&self, term: Term<'g>) -> Axes {
        let outer = self.frame.bindings.iter().map(|binding| binding.1).chain(self.frame.rows);
        self.extra_axes(term).without(outer.collect())
    }

    /// A value that must be a vector, and the axis that makes it one.
    pub(super) fn vector(&mut self, written: &Expr) -> Option<(Value<'g>, AxisId)> {
        let value = self.value(written)?;
        let own = |term| {
            Some(self.own_axes(term))
                .filter(|axes| axes.iter().count() == 1)
                .and_then(|axes| axes.iter().next())
        };
        match value.list_axis().or_else(|| own(value.stacked())) {
            Some(axis) => Some((value, axis)),
            None => self.report(
                Mistake::Expected {
                    what: "a list, or a variable with one index left off",
                    example: "[a, b]",
                },
                written,
            ),
        }
    }

    /// Pairs the elements of two axes by their order, which takes one length. Labels pair only with themselves.
    pub(super) fn pair(&mut self, wanted: AxisId, given: AxisId, written: &Expr) -> Option<()> {
        let (graph, kinds) = (self.graph, [wanted, given].map(|axis| self.graph.axis(axis)));
        if kinds[0].original() == kinds[1].original() {
            return Some(());
        }
        if kinds.iter().any(|kind| matches!(kind.original(), Axis::Rows(_))) {
            self.depend_on_every_row();
        }
        let [first, second] = kinds.each_ref().map(|kind| match kind {
            Axis::Range(start, end) => format!("{} element(s)", end - start),
            kind => self.scope.describe(kind),
        });
        let same_length = graph.length(wanted).equal(graph.length(given));
        let is_labelled = |kind: &Axis| {
            matches!(kind.original(), Axis::Labels(_) | Axis::Rows(_) | Axis::Steps(_))
        };
        if same_length.is(0.0) || kinds.iter().all(is_labelled) {
            return self.report(Mistake::Lengths { first, second }, written);
        }
        let (words, role) = (
            format!("as many as {first}"),
            format!("the elements of `{written}`, which are {second},"),
        );
        if !same_length.is(1.0) {
            let requirement = Requirement::new(same_length, same_length, words, role, &self.frame);
            self.requirements
                .push(Requirement { applies: graph.number(1.0), ..requirement.without_value() });
        }
        Some(())
    }

    /// A scalar, or a vector moved onto one of the left side's axes.
    pub(super) fn along(&mut self, axis: AxisId, written: &Expr) -> Option<Term<'g>> {
        let value = self.value(written)?;
        let term = value.stacked();
        let Some(given) = value.list_axis().or(self.extra_axes(term).iter().next()) else {
            return Some(term);
        };
        self.pair(axis, given, written)?;
        let moved = match value {
            Value::List(items) => choose(&items, offset_along(term, axis)),
            Value::Term(_) => element(term, given, offset_along(term, axis)),
        };
        self.fitted(moved, written)
    }

    /// The first `count` elements of a vector.
    pub(super) fn items(&self, (value, axis): &(Value<'g>, AxisId), count: usize) -> Vec<Term<'g>> {
        match value {
            Value::List(items) => items.clone(),
            Value::Term(term) => {
                (0..count).map(|at| element(*term, *axis, term.number(at as f64))).collect()
            }
        }
    }

    pub(super) fn dot(&mut self, terms: &Expr, coefficients: &Expr) -> Option<Term<'g>> {
        let (a, b) = (self.vector(terms), self.vector(coefficients));
        let (a, b) = (a?, b?);
        self.pair(a.1, b.1, coefficients)?;
        let is_listed = a.0.list_axis().or(b.0.list_axis()).is_some();
        let count = self.graph.axis(a.1).fixed_len().or(self.graph.axis(b.1).fixed_len());
        Some(match count.filter(|&count| is_listed || count <= MAX_UNROLLED) {
            Some(count) => total(
                self.items(&a, count).into_iter().zip(self.items(&b, count)).map(|(a, b)| a * b),
            ),
            None => {
                let terms = a.0.stacked();
                let coefficients = if a.1 == b.1 {
                    b.0.stacked()
                } else {
                    element(b.0.stacked(), b.1, offset_along(terms, a.1))
                };
                (terms * coefficients).sum_over(Axes::one(a.1))
            }
        })
    }

    pub(super) fn softmax(&mut self, scores: &Expr) -> Option<Value<'g>> {
        let (shares, first) = match self.vector(scores)? {
            (Value::List(scores), _) => {
                let most = scores.iter().copied().reduce(Term::max)?;
                let normaliser =
                    most + total(scores.iter().map(|&score| (score - most).exp())).ln();
                let shares: Vec<_> =
                    scores.into_iter().map(|score| (score - normaliser).exp()).collect();
                (Value::List(shares.clone()), shares[0])
            }
            (Value::Term(scores), axis) => {
                (Value::Term(softmax(scores, axis)), softmax(scores, axis))
            }
        };
        self.normalised.insert(first);
        Some(shares)
    }

    /// The share of the whole effect that an ordered label has: none for the first, all for the last.
    pub(super) fn monotonic(&mut self, column: &Expr, steps: &Expr) -> Option<Term<'g>> {
        let Some((id, labels)) = self.label_column(column) else {
            self.expression(column)?;
            return self.report(
                Mistake::Expected {
                    what: "a `u32` or `String` column",
                    example: "monotonic(education, delta)",
                },
                column,
            );
        };
        self.require_order(id, labels, column)?;
        let (sizes, axis) = self.vector(steps)?;
        self.pair(self.graph.axis_id(&Axis::Steps(labels)), axis, steps)?;
        let (code, sizes) = (self.code(id), sizes.stacked().spread(Axes::one(axis)));
        let reached = element(Term::routine(Routine::RunningSum, axis, &[sizes]), axis, code - 1.0);
        Some(code.number(0.0).less(code).then(reached))
    }
}

pub fn softmax(scores: Term, axis: AxisId) -> Term {
    let shifted = scores - Term::routine(Routine::Largest, axis, &[scores]);
    (shifted - shifted.exp().sum_over(Axes::one(axis)).ln()).exp()
}
