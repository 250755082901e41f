//! What can be told from the text of an index: which elements a statement defines, and whether it
//! reads earlier ones.

use proc_macro2::Ident;
use std::collections::{BTreeMap, HashMap};

use crate::syntax::{Call, Expr, ExprKind, Indexed, Loop, Operator, Statement};

/// The element that is read, against the one being defined. The worst of the indices decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    Same,
    Earlier,
    /// Later, or not known to be otherwise.
    Any,
}

pub fn is_counter(name: &Ident, loops: &[&Loop]) -> bool {
    loops.iter().any(|range| range.counter == *name)
}

/// Gives the innermost call in a statement that has a read among the arguments that `chosen` picks.
pub fn inside<'s>(
    statement: &'s Statement,
    chosen: fn(&'s Call) -> Vec<&'s Expr>,
) -> impl Fn(&Indexed) -> Option<&'s Call> {
    let mut calls = HashMap::<*const Indexed, &Call>::new();
    statement.walk(&mut |part, _| {
        if let ExprKind::Call(call) = &part.kind {
            let reads = chosen(call).into_iter().flat_map(Expr::reads);
            calls.extend(reads.map(|read| (std::ptr::from_ref(read), call)));
        }
    });
    move |read| calls.get(&std::ptr::from_ref(read)).copied()
}

/// A constant, and a multiple of each name.
#[derive(Default)]
struct Affine(f64, BTreeMap<String, f64>);

impl Affine {
    fn add(&mut self, expression: &Expr, times: f64) -> Option<()> {
        match &expression.unwrapped().kind {
            ExprKind::Number { value, .. } => self.0 += times * value,
            ExprKind::Read(_) => {
                *self.1.entry(expression.as_name()?.to_string()).or_default() += times
            }
            ExprKind::Negative(inner) => self.add(inner, -times)?,
            ExprKind::Chain(first, rest) => match &rest[..] {
                [(Operator::Multiply, second)] => match first.as_literal() {
                    Some(factor) => self.add(second, times * factor)?,
                    None => self.add(first, times * second.as_literal()?)?,
                },
                _ => {
                    self.add(first, times)?;
                    for (operator, term) in rest {
                        let sign = [(Operator::Add, 1.0), (Operator::Subtract, -1.0)]
                            .into_iter()
                            .find(|sign| sign.0 == *operator)?
                            .1;
                        self.add(term, sign * times)?;
                    }
                }
            },
            _ => return None,
        }
        Some(())
    }

    /// The least and the greatest value. Only counters and `row` are known to have any bound.
    fn range(&self, loops: &[&Loop]) -> (f64, f64) {
        let terms = self.1.iter().filter(|&(_, &times)| times != 0.0);
        terms.fold((self.0, self.0), |(least, greatest), (name, times)| {
            let (first, last) = match loops.iter().rfind(|range| range.counter == name) {
                Some(range) => {
                    (range.start as f64, range.end.map_or(f64::INFINITY, |end| end as f64 - 1.0))
                }
                None if name == "row" => (0.0, f64::INFINITY),
                None => (f64::NEG_INFINITY, f64::INFINITY),
            };
            let (a, b) = (times * first, times * last);
            (least + a.min(b), greatest + a.max(b))
        })
    }
}

/// The least and the greatest position that an index can be, if it counts positions.
pub fn span(index: &Expr, loops: &[&Loop]) -> Option<(i64, Option<i64>)> {
    let mut affine = Affine::default();
    affine.add(index, 1.0)?;
    let (least, greatest) = affine.range(loops);
    let bounded = |end: f64| (end.abs() < 1e15).then_some(end as i64);
    Some((bounded(least)?, bounded(greatest)))
}

pub fn of(read: &Indexed, target: &Indexed, loops: &[&Loop]) -> Timing {
    let each = |(position, index): (usize, &Option<Expr>)| {
        let Some(index) = index else { return Some(Timing::Same) };
        let mut difference = Affine::default();
        difference.add(index, 1.0)?;
        match target.indices.get(position) {
            Some(Some(own)) => difference.add(own, -1.0)?,
            _ => *difference.1.entry("row".into()).or_default() -= 1.0,
        }
        match difference.range(loops) {
            (0.0, 0.0) => Some(Timing::Same),
            (_, greatest) => (greatest < 0.0).then_some(Timing::Earlier),
        }
    };
    read.indices
        .iter()
        .enumerate()
        .map(|index| each(index).unwrap_or(Timing::Any))
        .max()
        .unwrap_or(Timing::Same)
}

/// Whether two statements could define one element.
pub fn overlap(a: (&Statement, &Indexed), b: (&Statement, &Indexed)) -> bool {
    let spans = |(statement, target): (&Statement, &Indexed)| -> Vec<_> {
        let loops: Vec<&Loop> = statement.loops.iter().collect();
        target.indices.iter().map(|index| span(index.as_ref()?, &loops)).collect()
    };
    let ends_before = |(_, last): (i64, Option<i64>), (first, _): (i64, Option<i64>)| {
        last.is_some_and(|last| last < first)
    };
    !spans(a)
        .into_iter()
        .zip(spans(b))
        .any(|pair| matches!(pair, (Some(a), Some(b)) if ends_before(a, b) || ends_before(b, a)))
}
