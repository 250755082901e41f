//! A model as the user wrote it.

use proc_macro2::{Ident, Span, TokenStream};
use std::fmt;
use syn::ext::IdentExt;

pub struct Source {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub name: Ident,
    pub fields: Vec<Field>,
    pub statements: Vec<Statement>,
    /// Names that statements which did not parse appear to define.
    pub unparsed_names: Vec<Ident>,
}

pub struct Field {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub name: Ident,
    pub rust_type: syn::Type,
    /// The column's name in a file.
    pub header: String,
    /// A constant's value, as a Rust expression.
    pub default: Option<TokenStream>,
    pub element: Element,
    pub shape: Shape,
    /// If not, `element` and `shape` are placeholders, and nothing more is said about the field.
    pub has_known_type: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Element {
    Real,
    Count,
    Flag,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Shape {
    Constant,
    Column,
    IncompleteColumn,
}

/// Defines one name: a tuple left of `~` gives a statement for each of its members.
#[derive(Clone)]
pub struct Statement {
    pub docs: Vec<syn::Attribute>,
    pub name: Ident,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    Distributed(Call),
    Let { link: Option<Ident>, value: Expr },
}

#[derive(Clone)]
pub struct Call {
    pub name: Ident,
    pub arguments: Vec<Expr>,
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
    Name(Ident),
    Call(Call),
    Parentheses(Box<Expr>),
    Negative(Box<Expr>),
    Not(Box<Expr>),
    /// Operators of one precedence, left to right. A flat list keeps long sums off the stack.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    /// The condition, then the value where it is true, then the value where it is false.
    If(Box<[Expr; 3]>),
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

/// A name as it appears in tables and messages: `r#type` is `type`.
pub fn spelling(name: &Ident) -> String {
    name.unraw().to_string()
}

impl Element {
    pub fn rust_name(self) -> &'static str {
        match self {
            Self::Real => "f64",
            Self::Count => "u32",
            Self::Flag => "bool",
        }
    }
}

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

impl Statement {
    /// Every name right of the `~` or `=`, in the order written.
    pub fn names_read(&self) -> Vec<&Ident> {
        let mut names = Vec::new();
        match &self.body {
            Body::Distributed(call) => call.arguments.iter().for_each(|e| e.collect(&mut names)),
            Body::Let { value, .. } => value.collect(&mut names),
        }
        names
    }
}

impl Expr {
    fn collect<'s>(&'s self, names: &mut Vec<&'s Ident>) {
        match &self.kind {
            ExprKind::Number { .. } => {}
            ExprKind::Name(name) => names.push(name),
            ExprKind::Call(call) => call.arguments.iter().for_each(|e| e.collect(names)),
            ExprKind::Parentheses(inner) | ExprKind::Negative(inner) | ExprKind::Not(inner) => {
                inner.collect(names);
            }
            ExprKind::Chain(first, rest) => {
                first.collect(names);
                rest.iter().for_each(|(_, e)| e.collect(names));
            }
            ExprKind::If(parts) => parts.iter().for_each(|e| e.collect(names)),
        }
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = spelling(&self.name);
        match &self.body {
            Body::Distributed(call) => write!(f, "{name} ~ {call}"),
            Body::Let { link: None, value } => write!(f, "let {name} = {value}"),
            Body::Let { link: Some(link), value } => write!(f, "let {link}({name}) = {value}"),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<String> = self.arguments.iter().map(Expr::to_string).collect();
        write!(f, "{}({})", self.name, arguments.join(", "))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExprKind::Number { text, .. } => f.write_str(text),
            ExprKind::Name(name) => f.write_str(&spelling(name)),
            ExprKind::Call(call) => call.fmt(f),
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
        }
    }
}
