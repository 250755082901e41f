//! Prints syntax as it was written, for messages and documentation.

use std::fmt::{self, Display, Formatter};

use super::{Call, Expr, ExprKind, Indexed, Kind, Loop, Operator, Statement, spelling};

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::LessEqual => "<=",
            Self::GreaterEqual => ">=",
            Self::Less => "<",
            Self::Greater => ">",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }
}

fn commas(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn or_nothing(item: Option<impl Display>) -> String {
    item.map(|item| item.to_string()).unwrap_or_default()
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (left, right) = (commas(&self.targets), &self.right);
        let text = match &self.kind {
            Kind::Distributed if self.is_joint => format!("[{left}] ~ {right}"),
            Kind::Distributed => format!("{left} ~ {right}"),
            Kind::Let { link: None } => format!("let {left} = {right}"),
            Kind::Let { link: Some(link) } => format!("let {link}({left}) = {right}"),
        };
        let text = self.guards.iter().rfold(text, |text, guard| format!("if {guard} {{ {text} }}"));
        let inside = |text, range: &Loop| format!("for {} in {range} {{ {text} }}", range.counter);
        f.write_str(&self.loops.iter().rev().fold(text, inside))
    }
}

impl Display for Loop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.start, or_nothing(self.end))
    }
}

impl Display for Indexed {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&spelling(&self.name))?;
        self.indices.iter().try_for_each(|index| match index {
            Some(index) => write!(f, "[{index}]"),
            None => f.write_str("[..]"),
        })
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let named = self.named.iter().map(|(name, value)| format!("{name} = {value}"));
        match commas(self.arguments.iter().map(Expr::to_string).chain(named)) {
            arguments if arguments.is_empty() => write!(f, "{}", self.name),
            arguments => write!(f, "{}({arguments})", self.name),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExprKind::Number { text, .. } => f.write_str(text),
            ExprKind::Text(text) => write!(f, "{text:?}"),
            ExprKind::Read(read) => read.fmt(f),
            ExprKind::Call(call) => call.fmt(f),
            ExprKind::Foreign(path, arguments) => {
                f.write_str(&path.to_string().replace(' ', ""))?;
                if arguments.is_empty() { Ok(()) } else { write!(f, "({})", commas(arguments)) }
            }
            ExprKind::Modified(base, modifier) => write!(f, "{base}.{modifier}"),
            ExprKind::Parentheses(inner) => write!(f, "({inner})"),
            ExprKind::Negative(inner) => write!(f, "-{inner}"),
            ExprKind::Not(inner) => write!(f, "!{inner}"),
            ExprKind::Chain(first, rest) => {
                first.fmt(f)?;
                rest.iter().try_for_each(|(operator, e)| write!(f, " {} {e}", operator.symbol()))
            }
            ExprKind::If(parts) => {
                let [condition, if_true, if_false] = &**parts;
                write!(f, "if {condition} {{ {if_true} }} else {{ {if_false} }}")
            }
            ExprKind::List(items) => write!(f, "[{}]", commas(items)),
            ExprKind::Tuple(items) => write!(f, "({})", commas(items)),
            ExprKind::Range { start, end, inclusive } => {
                let dots = if *inclusive { "..=" } else { ".." };
                write!(f, "{}{dots}{}", or_nothing(start.as_ref()), or_nothing(end.as_ref()))
            }
            ExprKind::Sum(range, term) => write!(f, "sum({range}, |{}| {term})", range.counter),
        }
    }
}
