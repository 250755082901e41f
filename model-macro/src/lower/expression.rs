//! Lowers formulas. `None` means that a mistake has been reported, so nothing more is said.

use proc_macro2::Ident;
use std::fmt::Display;

use super::Requirement;
use super::functions::{self, FUNCTIONS, Kind, LINKS};
use crate::check::Scope;
use crate::graph::{Domain, Graph, Leaf, Op, Term};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Call, Expr, ExprKind, Operator, Place};

pub struct Lowering<'g, 'a> {
    pub graph: &'g Graph,
    pub scope: &'a Scope<'a>,
    pub mistakes: &'a mut Mistakes,
    pub values: Vec<Option<Term<'g>>>,
    pub requirements: Vec<Requirement<'g>>,
}

impl<'g> Lowering<'g, '_> {
    pub fn definition(&mut self, link: Option<&Ident>, value: &Expr) -> Option<Term<'g>> {
        let value = self.expression(value);
        let Some(link) = link else { return value };
        let link = self.look_up("link", link, LINKS, |link| link.name, functions::HABITS)?;
        value.map(link.inverse)
    }

    pub fn look_up<T>(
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

    pub fn arguments(&mut self, call: &Call) -> Vec<Option<Term<'g>>> {
        call.arguments.iter().map(|argument| self.expression(argument)).collect()
    }

    pub fn count_arguments(&mut self, call: &Call, expected: Vec<&'static str>) -> Option<()> {
        let (name, found) = (call.name.to_string(), call.arguments.len());
        if found == expected.len() {
            return Some(());
        }
        self.report(Mistake::Arguments { name, expected, found }, &call.name)
    }

    /// Refuses a value that cannot be right in its role, and leaves any other for binding to
    /// check wherever `user` is needed.
    pub fn require(
        &mut self,
        value: Term<'g>,
        written: &Expr,
        domain: Domain,
        role: String,
        context: &dyn Display,
        user: Option<Term<'g>>,
    ) -> Option<()> {
        let restricts = !matches!(domain, Domain::Real | Domain::NonZero);
        match value.op() {
            Op::Number(bits) if domain.holds(value).is(0.0) => {
                let value = f64::from_bits(bits);
                return self.report(Mistake::OutsideDomain { value, role, domain }, written.place);
            }
            Op::Number(_) => {}
            Op::Leaf(Leaf::Value, id)
                if restricts && value.moves() && !value.bounds().non_negative =>
            {
                let name = self.scope.variables[id].name.clone();
                return self.report(Mistake::Unrestricted { name, role, domain }, written.place);
            }
            _ => {
                let requirement = Requirement::new(value, domain, role, context.to_string());
                self.requirements.push(Requirement { user, ..requirement });
            }
        }
        Some(())
    }

    fn report<T>(&mut self, mistake: Mistake, place: impl Into<Place>) -> Option<T> {
        self.mistakes.push(mistake.at(place));
        None
    }

    fn expression(&mut self, expression: &Expr) -> Option<Term<'g>> {
        match &expression.kind {
            ExprKind::Number { value, .. } => Some(self.graph.number(*value)),
            ExprKind::Name(name) => self.values[self.scope.id(name)?],
            ExprKind::Call(call) => self.call(call),
            ExprKind::Parentheses(inner) => self.expression(inner),
            ExprKind::Negative(inner) => Some(-self.expression(inner)?),
            ExprKind::Not(inner) => Some(self.condition(inner)?.not()),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::If(parts) => {
                let condition = self.condition(&parts[0]);
                let (if_true, if_false) = (self.expression(&parts[1]), self.expression(&parts[2]));
                Some(condition?.select(if_true?, if_false?))
            }
        }
    }

    fn condition(&mut self, expression: &Expr) -> Option<Term<'g>> {
        let condition = self.expression(expression)?;
        if condition.bounds().flag {
            return Some(condition);
        }
        self.report(Mistake::NotACondition { text: expression.to_string() }, expression.place)
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Option<Term<'g>> {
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
                let context = format!(".. / {right}");
                self.require(y, right, Domain::NonZero, "a divisor".into(), &context, Some(x / y))?;
                x / y
            }
        })
    }

    fn call(&mut self, call: &Call) -> Option<Term<'g>> {
        let arguments = self.arguments(call);
        let function =
            self.look_up("function", &call.name, FUNCTIONS, |f| f.name, functions::HABITS)?;
        self.count_arguments(call, function.arguments.to_vec())?;
        let arguments: Vec<Term> = arguments.into_iter().collect::<Option<_>>()?;
        let (x, written) = (arguments[0], &call.arguments[0]);
        match function.kind {
            Kind::Plain(None, apply) => Some(apply(x)),
            Kind::Plain(Some(domain), apply) => {
                let role = format!("the argument of {}", function.name);
                self.require(x, written, domain, role, call, Some(apply(x)))?;
                Some(apply(x))
            }
            Kind::Power { whole } => self.power(call, x, arguments[1], whole),
            Kind::Standardize => {
                let (result, sd) = functions::standardize(x)
                    .or_else(|| self.report(Mistake::StandardizeNeedsData, written.place))?;
                let role = "the sd of the observed cells".into();
                self.require(sd, written, Domain::Positive, role, call, Some(result))?;
                Some(result)
            }
        }
    }

    fn power(
        &mut self,
        call: &Call,
        base: Term<'g>,
        exponent: Term<'g>,
        whole: bool,
    ) -> Option<Term<'g>> {
        let fractional = exponent.moves() || exponent.as_number().is_some_and(|n| n.fract() != 0.0);
        if whole && fractional {
            return self.report(Mistake::FractionalPowi, call.arguments[1].place);
        }
        let result = functions::power(base, exponent);
        let written = &call.arguments[0];
        if fractional {
            let role = "the base of a fractional power".into();
            self.require(base, written, Domain::NonNegative, role, call, Some(result))?;
        }
        self.require(result, written, Domain::Real, "a power".into(), call, Some(result))?;
        Some(result)
    }
}
