//! A model as the user wrote it.

mod print;

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;

pub struct Source {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub name: Ident,
    pub fields: Vec<Field>,
    /// Each `is_missing(x)` that is mentioned, as if it were a `bool` column.
    pub indicators: Vec<Field>,
    pub statements: Vec<Statement>,
    /// Names that statements which did not parse appear to define.
    pub unparsed_names: Vec<Ident>,
}

pub struct Field {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub name: Ident,
    pub rust_type: syn::Type,
    /// A constant's value, as a Rust expression.
    pub default: Option<TokenStream>,
    pub element: Element,
    pub shape: Shape,
    /// If not, `element` and `shape` are placeholders, and nothing more is said about the field.
    pub has_known_type: bool,
    pub marks: Marks,
}

/// What our own attributes say about a field.
#[derive(Default)]
pub struct Marks {
    /// Its names in a file: one for a column, and any number for a matrix.
    pub headers: Vec<String>,
    pub per: Option<Ident>,
    pub grid: Option<[Ident; 2]>,
    pub levels: Option<Ident>,
    pub categories: Vec<String>,
    pub true_if: Option<String>,
    pub names_rows: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Element {
    Real,
    Count,
    Flag,
    Text,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Shape {
    Constant,
    Column,
    IncompleteColumn,
    Matrix,
}

/// A tuple left of `~` gives a statement for each of its members. A list is one statement.
#[derive(Clone)]
pub struct Statement {
    pub docs: Vec<syn::Attribute>,
    /// The `for`s around it, outermost first.
    pub loops: Vec<Loop>,
    /// The conditions of the `if`s around it, likewise. An `else` has a negated one.
    pub guards: Vec<Expr>,
    pub targets: Vec<Indexed>,
    pub is_joint: bool,
    pub kind: Kind,
    /// A distribution, or a `let`'s value.
    pub right: Expr,
}

#[derive(Clone)]
pub enum Kind {
    Distributed,
    Let { link: Option<Ident> },
}

/// Runs from `start` up to but not including `end`, or to the last row.
#[derive(Clone)]
pub struct Loop {
    pub counter: Ident,
    pub start: i64,
    pub end: Option<i64>,
}

/// A name with any number of indices. `None` stands for `[..]`.
#[derive(Clone)]
pub struct Indexed {
    pub name: Ident,
    pub indices: Vec<Option<Expr>>,
}

#[derive(Clone)]
pub struct Call {
    pub name: Ident,
    pub arguments: Vec<Expr>,
    pub named: Vec<(Ident, Expr)>,
}

#[derive(Clone)]
pub struct Expr {
    pub place: Place,
    pub kind: ExprKind,
}

#[derive(Clone)]
pub enum ExprKind {
    Number {
        value: f64,
        text: String,
    },
    Text(String),
    Read(Indexed),
    Call(Call),
    /// A path to the user's own function, and the arguments. `Custom` takes one without any.
    Foreign(TokenStream, Vec<Expr>),
    /// A distribution and a modifier, such as `.truncated(0..)`.
    Modified(Box<Expr>, Call),
    Parentheses(Box<Expr>),
    Negative(Box<Expr>),
    Not(Box<Expr>),
    /// Operators of one precedence, left to right. A flat list keeps long sums off the stack.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    /// The condition, then the value where it is true, then the value where it is false.
    If(Box<[Expr; 3]>),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    /// `sum(0..5, |k| ..)`.
    Sum(Loop, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    LessEqual,
    GreaterEqual,
    Less,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// The first and last token of a phrase, since stable Rust cannot join spans.
#[derive(Clone, Copy)]
pub struct Place {
    pub first: Span,
    pub last: Span,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { first: span, last: span }
    }
}

impl From<&Ident> for Place {
    fn from(name: &Ident) -> Self {
        name.span().into()
    }
}

impl From<&Expr> for Place {
    fn from(expression: &Expr) -> Self {
        expression.place
    }
}

/// A name as it appears in tables and messages: `r#type` is `type`.
pub fn spelling(name: &Ident) -> String {
    indicated(name).map_or(name.unraw().to_string(), |column| format!("is_missing({column})"))
}

const INDICATOR: &str = "__is_missing_";

/// The name that stands for `is_missing(column)`.
pub fn indicator(column: &Ident) -> Ident {
    Ident::new(&format!("{INDICATOR}{}", column.unraw()), column.span())
}

/// The column, if this name is an [`indicator`].
pub fn indicated(name: &Ident) -> Option<String> {
    name.to_string().strip_prefix(INDICATOR).map(str::to_owned)
}

impl Element {
    pub fn rust_name(self) -> &'static str {
        match self {
            Self::Real => "f64",
            Self::Count => "u32",
            Self::Flag => "bool",
            Self::Text => "String",
        }
    }
}

impl Statement {
    pub fn is_distributed(&self) -> bool {
        matches!(self.kind, Kind::Distributed)
    }

    /// The name of its distribution.
    pub fn family(&self) -> Option<String> {
        match &self.right.modifiers().0.kind {
            ExprKind::Call(call) => Some(call.name.to_string()),
            _ => None,
        }
    }

    pub fn is_censored(&self) -> bool {
        let (_, modifiers) = self.right.modifiers();
        modifiers.iter().any(|modifier| modifier.name.to_string().ends_with("_censored"))
    }

    pub fn is_in_block(&self) -> bool {
        !(self.loops.is_empty() && self.guards.is_empty())
    }

    /// Visits every expression in its guards and on its right.
    pub fn walk<'s>(&'s self, visit: &mut impl FnMut(&'s Expr, &[&'s Loop])) {
        for expression in self.guards.iter().chain([&self.right]) {
            expression.walk(&mut self.loops.iter().collect(), visit);
        }
    }
}

impl Call {
    /// The argument with this name, or else the one at this position.
    pub fn argument(&self, name: &str, position: usize) -> Option<&Expr> {
        let named = self.named.iter().find(|(given, _)| given == name);
        named.map(|(_, value)| value).or(self.arguments.get(position))
    }

    pub fn has_named(&self, name: &str) -> bool {
        self.named.iter().any(|(given, _)| given == name)
    }

    /// Whether it is a `mean` or a `sum` that leaves one number.
    pub fn is_total(&self) -> bool {
        (self.name == "mean" || self.name == "sum") && !self.has_named("by")
    }

    pub fn all_arguments(&self) -> impl Iterator<Item = &Expr> {
        self.arguments.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

impl Expr {
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Number { .. } | ExprKind::Text(_) => Vec::new(),
            ExprKind::Read(read) => read.indices.iter().flatten().collect(),
            ExprKind::Call(call) => call.all_arguments().collect(),
            ExprKind::Modified(base, call) => {
                [&**base].into_iter().chain(call.all_arguments()).collect()
            }
            ExprKind::Parentheses(inner)
            | ExprKind::Negative(inner)
            | ExprKind::Not(inner)
            | ExprKind::Sum(_, inner) => vec![inner],
            ExprKind::Chain(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand)).collect()
            }
            ExprKind::If(parts) => parts.iter().collect(),
            ExprKind::Foreign(_, items) | ExprKind::List(items) | ExprKind::Tuple(items) => {
                items.iter().collect()
            }
            ExprKind::Range { start, end, .. } => {
                start.iter().chain(end).map(|bound| &**bound).collect()
            }
        }
    }

    /// Visits this and every expression inside it, with the loops that are open there.
    pub fn walk<'s>(
        &'s self,
        loops: &mut Vec<&'s Loop>,
        visit: &mut impl FnMut(&'s Expr, &[&'s Loop]),
    ) {
        visit(self, loops);
        let open = loops.len();
        if let ExprKind::Sum(range, _) = &self.kind {
            loops.push(range);
        }
        self.children().into_iter().for_each(|child| child.walk(loops, visit));
        loops.truncate(open);
    }

    /// Every name that it reads, with the indices.
    pub fn reads(&self) -> Vec<&Indexed> {
        let mut reads = Vec::new();
        self.walk(&mut Vec::new(), &mut |part, _| {
            if let ExprKind::Read(read) = &part.kind {
                reads.push(read);
            }
        });
        reads
    }

    pub fn unwrapped(&self) -> &Expr {
        match &self.kind {
            ExprKind::Parentheses(inner) => inner.unwrapped(),
            _ => self,
        }
    }

    /// A name without indices.
    pub fn as_name(&self) -> Option<&Ident> {
        match &self.unwrapped().kind {
            ExprKind::Read(read) if read.indices.is_empty() => Some(&read.name),
            _ => None,
        }
    }

    pub fn as_literal(&self) -> Option<f64> {
        match &self.unwrapped().kind {
            ExprKind::Number { value, .. } => Some(*value),
            ExprKind::Negative(inner) => inner.as_literal().map(|value| -value),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        self.as_literal()
            .filter(|value| value.fract() == 0.0 && value.abs() < 1e15)
            .map(|value| value as i64)
    }

    /// A distribution without its modifiers, and those from the innermost out.
    pub fn modifiers(&self) -> (&Expr, Vec<&Call>) {
        let ExprKind::Modified(base, modifier) = &self.unwrapped().kind else {
            return (self.unwrapped(), Vec::new());
        };
        let (base, mut modifiers) = base.modifiers();
        modifiers.push(modifier);
        (base, modifiers)
    }
}
