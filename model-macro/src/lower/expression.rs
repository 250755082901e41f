//! Arithmetic, conditions and calls.

use proc_macro2::Ident;

use super::functions::{self, FUNCTIONS, Kind};
use super::{Lowering, Value};
use crate::graph::{Domain, Term};
use crate::mistake::Mistake;
use crate::syntax::{Call, Expr, ExprKind, Loop, Operator, spelling};

/// A `sum` is written out in full, so this bounds the size of the code.
const MAX_SUMMANDS: usize = 1000;

/// PyMC's names for arguments. Which of ours one means depends on the distribution.
const ARGUMENT_HABITS: &[(&str, &str)] = &[
    ("mu", "mean"),
    ("mu", "mean_log"),
    ("mu", "location"),
    ("sigma", "sd"),
    ("sigma", "sd_log"),
    ("sigma", "scale"),
    ("nu", "df"),
    ("lam", "rate"),
    ("n", "trials"),
    ("lower", "low"),
    ("upper", "high"),
];

impl<'g> Lowering<'g, '_> {
    pub(super) fn expression(&mut self, expression: &Expr) -> Option<Term<'g>> {
        Some(self.value(expression)?.stacked())
    }

    /// Goes on past a mistake in one of them, to find those in the others.
    pub(super) fn expressions<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expr>,
    ) -> Option<Vec<Term<'g>>> {
        let each: Vec<_> = all.into_iter().map(|expression| self.expression(expression)).collect();
        each.into_iter().collect()
    }

    pub(super) fn value(&mut self, expression: &Expr) -> Option<Value<'g>> {
        let expected = |what, example| Mistake::Expected { what, example };
        Some(Value::Term(match &expression.kind {
            ExprKind::Number { value, .. } => self.graph.number(*value),
            ExprKind::Read(read) => return self.read(read),
            ExprKind::Call(call) => return self.call(call),
            ExprKind::Parentheses(inner) => return self.value(inner),
            ExprKind::List(items) => return self.expressions(items).map(Value::List),
            ExprKind::Foreign(path, arguments) => {
                self.graph.call(path.clone(), self.expressions(arguments)?)
            }
            ExprKind::Negative(inner) => -self.expression(inner)?,
            ExprKind::Not(inner) => self.condition(inner)?.not(),
            ExprKind::Chain(first, rest) => self.chain(first, rest)?,
            ExprKind::Sum(range, summand) => self.sum(range, summand)?,
            ExprKind::If(parts) => {
                let (condition, branches) =
                    (self.condition(&parts[0]), self.expressions(&parts[1..]));
                condition
                    .zip(branches)
                    .map(|(condition, branches)| condition.select(branches[0], branches[1]))?
            }
            ExprKind::Text(_) => {
                return self.report(
                    expected("a number; a label is compared with its column", "status == \"dead\""),
                    expression,
                );
            }
            ExprKind::Modified(_, method) => {
                return self.report(Mistake::Method { name: spelling(&method.name) }, &method.name);
            }
            ExprKind::Tuple(_) | ExprKind::Range { .. } => {
                return self.report(expected("a number or a list", "[a, b]"), expression);
            }
        }))
    }

    pub(super) fn look_up<T>(
        &mut self,
        kind: &'static str,
        name: &Ident,
        table: &'static [T],
        name_of: fn(&T) -> &'static str,
        habits: &[(&str, &str)],
    ) -> Option<&'static T> {
        let known = || table.iter().map(name_of).collect();
        let found = table.iter().find(|entry| name == name_of(entry));
        found.or_else(|| {
            self.report(Mistake::unknown(kind, name.to_string(), known(), habits), name)
        })
    }

    /// The arguments in the order of `names`. Any of them may be given by its name.
    pub(super) fn arguments<'c>(
        &mut self,
        call: &'c Call,
        names: &[&'static str],
    ) -> Option<Vec<&'c Expr>> {
        let open = names.get(call.arguments.len()..).unwrap_or_default();
        if let Some((name, _)) =
            call.named.iter().find(|(name, _)| !open.iter().any(|known| name == known))
        {
            let mistake = if names.iter().any(|known| name == known) {
                Mistake::GivenTwice { what: format!("the {name} of {}", call.name) }
            } else {
                Mistake::unknown("argument", name.to_string(), names.into(), ARGUMENT_HABITS)
            };
            return self.report(mistake, name);
        }
        let found = call.all_arguments().count();
        let arguments: Option<Vec<_>> = names
            .iter()
            .enumerate()
            .map(|(position, name)| call.argument(name, position))
            .collect();
        arguments.filter(|_| found == names.len()).or_else(|| {
            self.report(
                Mistake::Arguments { name: call.name.to_string(), expected: names.into(), found },
                &call.name,
            )
        })
    }

    pub(super) fn condition(&mut self, expression: &Expr) -> Option<Term<'g>> {
        let condition = self.expression(expression)?;
        if condition.bounds().flag {
            return Some(condition);
        }
        self.report(Mistake::NotACondition { text: expression.to_string() }, expression)
    }

    fn sum(&mut self, range: &Loop, summand: &Expr) -> Option<Term<'g>> {
        let count = |range: &Loop| range.end.map_or(0, |end| (end - range.start) as usize);
        let mut summands = count(range);
        summand.walk(&mut vec![range], &mut |_, loops| {
            summands =
                summands.max(loops.iter().map(|range| count(range)).fold(1, usize::saturating_mul));
        });
        if summands > MAX_SUMMANDS {
            return self.report(
                Mistake::TooMany { what: "terms in a `sum`", limit: MAX_SUMMANDS },
                &range.counter,
            );
        }
        let mut total: Option<Term> = None;
        for at in range.start..range.end? {
            self.frame.counters.push((spelling(&range.counter), self.graph.number(at as f64)));
            let term = self.expression(summand);
            self.frame.counters.pop();
            total = Some(total.into_iter().fold(term?, |term, total| total + term));
        }
        total
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Option<Term<'g>> {
        if let [(operator, second)] = rest
            && let Some(codes) = self.compared_labels(first, *operator, second)
        {
            return codes.and_then(|[x, y]| self.operation(*operator, x, y, second));
        }
        let logical = matches!(rest[0].0, Operator::And | Operator::Or);
        let operand = if logical { Self::condition } else { Self::expression };
        let mut result = operand(self, first);
        for (operator, written) in rest {
            let operands = result.zip(operand(self, written));
            result = operands.and_then(|(x, y)| self.operation(*operator, x, y, written));
        }
        result
    }

    fn operation(
        &mut self,
        operator: Operator,
        x: Term<'g>,
        y: Term<'g>,
        right: &Expr,
    ) -> Option<Term<'g>> {
        Some(match operator {
            Operator::Or => x.or(y),
            Operator::And => x.and(y),
            Operator::Equal => x.equal(y),
            Operator::NotEqual => x.equal(y).not(),
            Operator::Less => x.less(y),
            Operator::LessEqual => x.less_equal(y),
            Operator::Greater => y.less(x),
            Operator::GreaterEqual => y.less_equal(x),
            Operator::Add => x + y,
            Operator::Subtract => x - y,
            Operator::Multiply => x * y,
            Operator::Divide => {
                self.require(
                    y,
                    right,
                    Domain::NonZero,
                    "a divisor".into(),
                    Some((x / y, format!(".. / {right}"))),
                )?;
                x / y
            }
        })
    }

    fn call(&mut self, call: &Call) -> Option<Value<'g>> {
        if super::read_law::distribution_names().any(|name| call.name == name) {
            return self
                .report(Mistake::DistributionAsValue { name: call.name.to_string() }, &call.name);
        }
        let Some(function) =
            self.look_up("function", &call.name, FUNCTIONS, |f| f.name, functions::HABITS)
        else {
            return self.expressions(call.all_arguments()).and(None);
        };
        let names = match (&function.kind, call.all_arguments().count()) {
            (&Kind::Total { is_mean }, _) => {
                return self.total_over_rows(call, is_mean).map(Value::Term);
            }
            (Kind::Spline, 3) => &["x", "count", "degree"],
            (Kind::Lag, 2) => &["x", "first"][..],
            _ => function.arguments,
        };
        let written = self.arguments(call, names)?;
        Some(Value::Term(match function.kind {
            Kind::Plain(domain, apply) => {
                let x = self.expression(written[0])?;
                if let Some(domain) = domain {
                    self.require(
                        x,
                        written[0],
                        domain,
                        format!("the argument of {}", function.name),
                        Some((apply(x), call.to_string())),
                    )?;
                }
                apply(x)
            }
            Kind::Power { whole } => self.power(call, &written, whole)?,
            Kind::Standardize => self.standardize(call, written[0])?,
            Kind::Lag => self.lag(call, &written)?,
            Kind::Ar1 => self.ar1(call, written[0])?,
            Kind::Total { .. } => unreachable!("it reads its own arguments"),
            Kind::Dot => self.dot(written[0], written[1])?,
            Kind::Monotonic => self.monotonic(written[0], written[1])?,
            Kind::Kernel(shape) => self.kernel(call, &written, shape)?,
            Kind::Softmax => return self.softmax(written[0]),
            Kind::Spline => return self.spline(call, &written).map(Value::List),
        }))
    }

    fn power(&mut self, call: &Call, written: &[&Expr], whole: bool) -> Option<Term<'g>> {
        let [base, exponent] = self.expressions(written.iter().copied())?.try_into().ok()?;
        let fractional = exponent.moves() || exponent.as_number().is_some_and(|n| n.fract() != 0.0);
        if whole && fractional {
            return self.report(Mistake::FractionalPowi, written[1]);
        }
        let result = functions::power(base, exponent);
        let user = || Some((result, call.to_string()));
        if fractional {
            self.require(
                base,
                written[0],
                Domain::NonNegative,
                "the base of a fractional power".into(),
                user(),
            )?;
        }
        self.require(result, written[0], Domain::Real, "a power".into(), user())?;
        Some(result)
    }
}
