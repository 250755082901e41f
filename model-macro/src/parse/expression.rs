//! Arithmetic, conditions and calls, with Rust's precedence.

use proc_macro2::{Delimiter, Group, TokenTree};

use super::{Phrase, inside, is_punct};
use crate::mistake::Mistake;
use crate::syntax::Operator::{self, *};
use crate::syntax::{Call, Expr, ExprKind, Place};

/// Later stages recurse over expressions, inside a compiler whose stack we do not own.
const MAX_DEPTH: usize = 64;

const COMPARISONS: &[Operator] = &[Equal, NotEqual, LessEqual, GreaterEqual, Less, Greater];
const LOOSEST_FIRST: [&[Operator]; 5] =
    [&[Or], &[And], COMPARISONS, &[Add, Subtract], &[Multiply, Divide]];

/// An expression that must use up the phrase.
pub fn whole_expression(mut phrase: Phrase, depth: usize) -> syn::Result<Expr> {
    let expression = chain(&mut phrase, 0, depth)?;
    let starts_statement = |token: &TokenTree| is_punct(token, '~') || token.to_string() == "let";
    match phrase.tokens.first() {
        None => Ok(expression),
        Some(_) if phrase.tokens.iter().any(starts_statement) => {
            Err(Mistake::NoSemicolon.at(expression.place.last))
        }
        Some(token) => Err(Mistake::Unexpected { token: token.to_string() }.at(token.span())),
    }
}

pub fn arguments(group: &Group, depth: usize) -> syn::Result<Vec<Expr>> {
    inside(group, |phrase| {
        let each = phrase.tokens.split_inclusive(|token| is_punct(token, ','));
        each.map(|tokens| match tokens {
            [TokenTree::Ident(name), equals, value, ..]
                if is_punct(equals, '=') && !is_punct(value, '=') =>
            {
                Err(Mistake::not_yet("named arguments").at(name))
            }
            [tokens @ .., comma] if is_punct(comma, ',') => {
                whole_expression(Phrase { tokens, end: comma.span() }, depth)
            }
            tokens => whole_expression(Phrase { tokens, ..phrase }, depth),
        })
        .collect()
    })
}

fn chain(phrase: &mut Phrase, level: usize, depth: usize) -> syn::Result<Expr> {
    let Some(&operators) = LOOSEST_FIRST.get(level) else { return operand(phrase, depth + 1) };
    let first = chain(phrase, level + 1, depth)?;
    let mut rest = Vec::new();
    loop {
        let span = phrase.span();
        let Some(&operator) = operators.iter().find(|op| phrase.take_symbol(op.symbol())) else {
            break;
        };
        if operators == COMPARISONS && !rest.is_empty() {
            return Err(Mistake::ChainedComparison.at(span));
        }
        rest.push((operator, chain(phrase, level + 1, depth)?));
    }
    let Some((_, last)) = rest.last() else { return Ok(first) };
    let place = Place { first: first.place.first, last: last.place.last };
    Ok(Expr { place, kind: ExprKind::Chain(Box::new(first), rest) })
}

fn operand(phrase: &mut Phrase, depth: usize) -> syn::Result<Expr> {
    let before = *phrase;
    if depth > MAX_DEPTH {
        return Err(Mistake::TooDeep { limit: MAX_DEPTH }.at(before.span()));
    }
    let kind = if phrase.take_symbol("-") {
        ExprKind::Negative(Box::new(operand(phrase, depth + 1)?))
    } else if phrase.take_symbol("!") {
        ExprKind::Not(Box::new(operand(phrase, depth + 1)?))
    } else if phrase.take_word("if") {
        conditional(phrase, depth)?
    } else {
        atom(phrase, depth)?
    };
    let last = before.tokens[before.tokens.len() - phrase.tokens.len() - 1].span();
    refuse_suffix(*phrase)?;
    Ok(Expr { place: Place { first: before.span(), last }, kind })
}

fn conditional(phrase: &mut Phrase, depth: usize) -> syn::Result<ExprKind> {
    let branch = |phrase: &mut Phrase| match phrase.take_group(Delimiter::Brace) {
        Some(group) => inside(group, |value| whole_expression(value, depth)),
        None => Err(Mistake::NoElse.at(phrase.span())),
    };
    let condition = chain(phrase, 0, depth)?;
    let if_true = branch(phrase)?;
    if !phrase.take_word("else") {
        return Err(Mistake::NoElse.at(phrase.span()));
    }
    let if_false =
        if phrase.clone().take_word("if") { operand(phrase, depth + 1)? } else { branch(phrase)? };
    Ok(ExprKind::If(Box::new([condition, if_true, if_false])))
}

fn atom(phrase: &mut Phrase, depth: usize) -> syn::Result<ExprKind> {
    let span = phrase.span();
    if let Some(name) = phrase.take_name() {
        return Ok(match phrase.take_group(Delimiter::Parenthesis) {
            Some(group) => ExprKind::Call(Call { name, arguments: arguments(group, depth)? }),
            None => ExprKind::Name(name),
        });
    }
    let token = phrase.next().ok_or_else(|| Mistake::NotAnExpression.at(span))?;
    if let TokenTree::Group(group) = token {
        return match group.delimiter() {
            // An undelimited group is an expression passed through the user's own macro.
            Delimiter::Parenthesis | Delimiter::None => {
                let inner = inside(group, |inner| whole_expression(inner, depth))?;
                Ok(ExprKind::Parentheses(Box::new(inner)))
            }
            Delimiter::Bracket => Err(Mistake::not_yet("lists").at(span)),
            Delimiter::Brace => Err(Mistake::NotAnExpression.at(span)),
        };
    }
    let text = token.to_string();
    let value: f64 = match syn::parse2(token.clone().into()) {
        Ok(syn::Lit::Int(int)) if is_numeric(int.suffix()) => int.base10_parse()?,
        Ok(syn::Lit::Float(float)) if is_numeric(float.suffix()) => float.base10_parse()?,
        Ok(syn::Lit::Bool(flag)) => f64::from(flag.value),
        Ok(syn::Lit::Str(_)) => return Err(Mistake::not_yet("labels").at(span)),
        _ if phrase.starts_with("::") => {
            return Err(Mistake::not_yet("your own functions").at(span));
        }
        Ok(literal) if !literal.suffix().is_empty() => {
            return Err(Mistake::Unexpected { token: literal.suffix().into() }.at(span));
        }
        _ => return Err(Mistake::NotAnExpression.at(span)),
    };
    if value.is_finite() {
        Ok(ExprKind::Number { value, text })
    } else {
        Err(Mistake::NumberTooLarge.at(span))
    }
}

/// To Rust's lexer `2x` is one literal, and its `x` must not be dropped.
fn is_numeric(suffix: &str) -> bool {
    ["", "f64", "u32"].contains(&suffix)
}

/// What other languages put after a value.
fn refuse_suffix(mut phrase: Phrase) -> syn::Result<()> {
    let span = phrase.span();
    let mistake = if phrase.starts_with("^") || phrase.starts_with("**") {
        Mistake::Power
    } else if phrase.starts_with("::") {
        Mistake::not_yet("your own functions")
    } else if phrase.take_group(Delimiter::Bracket).is_some() {
        Mistake::not_yet("indexing")
    } else if let (true, Some(name)) = (phrase.take_symbol("."), phrase.take_name()) {
        return Err(Mistake::Method { name: name.to_string() }.at(&name));
    } else {
        return Ok(());
    };
    Err(mistake.at(span))
}
