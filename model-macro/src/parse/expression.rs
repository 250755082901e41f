//! Expressions, with Rust's precedence. A distribution is parsed as one too.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

use super::{Phrase, inside, is_punct};
use crate::mistake::Mistake;
use crate::syntax::Operator::{self, *};
use crate::syntax::{Call, Expr, ExprKind, Indexed, Loop, Place, indicated, indicator};

/// Later stages recurse over expressions, inside a compiler whose stack we do not own.
pub const MAX_DEPTH: usize = 64;
const MAX_INDICES: usize = 4;

/// What PyMC's users put before a name.
const MODULES: [&str; 4] = ["pm", "pymc", "pt", "np"];

const COMPARISONS: &[Operator] = &[Equal, NotEqual, LessEqual, GreaterEqual, Less, Greater];
const LOOSEST_FIRST: [&[Operator]; 5] =
    [&[Or], &[And], COMPARISONS, &[Add, Subtract], &[Multiply, Divide]];

/// An expression that must use up the phrase.
pub fn whole_expression(mut phrase: Phrase, depth: usize) -> syn::Result<Expr> {
    let expression = range(&mut phrase, depth)?;
    let starts_statement =
        |token: &TokenTree| is_punct(token, '~') || ["let", "for"].contains(&&*token.to_string());
    match phrase.tokens.first() {
        None => Ok(expression),
        Some(_) if phrase.tokens.iter().any(starts_statement) => {
            Err(Mistake::NoSemicolon.at(expression.place.last))
        }
        Some(token) => Err(Mistake::Unexpected { token: token.to_string() }.at(token.span())),
    }
}

/// Reads each of the phrases between commas.
pub fn each_item<T>(
    group: &Group,
    mut read: impl FnMut(Phrase) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    inside(group, |phrase| {
        let items = phrase.tokens.split_inclusive(|token| is_punct(token, ','));
        items
            .map(|tokens| match tokens {
                [tokens @ .., comma] if is_punct(comma, ',') => {
                    read(Phrase { tokens, end: comma.span() })
                }
                tokens => read(Phrase { tokens, ..phrase }),
            })
            .collect()
    })
}

fn items(group: &Group, depth: usize) -> syn::Result<Vec<Expr>> {
    each_item(group, |item| whole_expression(item, depth))
}

fn call(name: Ident, group: &Group, depth: usize) -> syn::Result<Call> {
    let mut call = Call { name, arguments: Vec::new(), named: Vec::new() };
    each_item(group, |item| {
        match item.tokens {
            [TokenTree::Ident(name), equals, value @ ..]
                if is_punct(equals, '=')
                    && !value.first().is_some_and(|next| is_punct(next, '=')) =>
            {
                if call.named.iter().any(|(earlier, _)| earlier == name) {
                    return Err(Mistake::GivenTwice { what: format!("`{name}`") }.at(name));
                }
                call.named.push((
                    name.clone(),
                    whole_expression(Phrase { tokens: value, ..item }, depth)?,
                ));
            }
            _ => call.arguments.push(whole_expression(item, depth)?),
        }
        Ok(())
    })?;
    Ok(call)
}

/// The range of a `for` or a `sum`, whose ends are written out.
pub fn counted(counter: Ident, range: &Expr) -> syn::Result<Loop> {
    let not_fixed = || Mistake::LoopRange.at(range);
    let ExprKind::Range { start: Some(start), end, inclusive } = &range.kind else {
        return Err(not_fixed());
    };
    let whole = |bound: &Expr| {
        bound.as_integer().filter(|bound| (0..1 << 31).contains(bound)).ok_or_else(not_fixed)
    };
    let (start, end) = (whole(start)?, end.as_deref().map(whole).transpose()?);
    let end = end.map(|end| end + i64::from(*inclusive));
    if end.is_some_and(|end| end <= start) {
        Err(not_fixed())
    } else {
        Ok(Loop { counter, start, end })
    }
}

fn sum(name: &Ident, group: &Group, depth: usize) -> syn::Result<ExprKind> {
    let is_closure_or_range = |item: Phrase| {
        Ok(item.starts_with("|") || item.tokens.iter().any(|token| is_punct(token, '.')))
    };
    if !each_item(group, is_closure_or_range)?.contains(&true) {
        return call(name.clone(), group, depth).map(ExprKind::Call);
    }
    let parts = each_item(group, |mut item| {
        let counter = item
            .take_symbol("|")
            .then(|| item.take_name().filter(|_| item.take_symbol("|")))
            .flatten();
        Ok((counter, whole_expression(item, depth)?))
    })?;
    match <[_; 2]>::try_from(parts) {
        Ok([(None, range), (Some(counter), term)]) => match counted(counter, &range)? {
            Loop { end: None, .. } => Err(Mistake::LoopRange.at(&range)),
            range => Ok(ExprKind::Sum(range, Box::new(term))),
        },
        _ => Err(Mistake::SumForm.at(group.span())),
    }
}

fn custom(name: Ident, group: &Group, depth: usize) -> syn::Result<Call> {
    let mut is_first = true;
    let arguments = each_item(group, |mut item| {
        let place = item.whole();
        match std::mem::take(&mut is_first).then(|| take_path(&mut item)) {
            None => whole_expression(item, depth),
            Some(Some(path)) if item.tokens.is_empty() => {
                Ok(Expr { place, kind: ExprKind::Foreign(path, Vec::new()) })
            }
            Some(_) => Err(Mistake::CustomForm.at(place)),
        }
    })?;
    Ok(Call { name, arguments, named: Vec::new() })
}

/// Reads what is between the brackets of `is_missing(..)`.
pub fn is_missing(group: &Group, depth: usize) -> syn::Result<Indexed> {
    match &items(group, depth)?[..] {
        [Expr { kind: ExprKind::Read(read), .. }] if indicated(&read.name).is_none() => {
            Ok(Indexed { name: indicator(&read.name), indices: read.indices.clone() })
        }
        _ => {
            Err(Mistake::Expected { what: "one column", example: "is_missing(x)" }.at(group.span()))
        }
    }
}

pub fn indexed(name: Ident, phrase: &mut Phrase, depth: usize) -> syn::Result<Indexed> {
    let mut indices = Vec::new();
    while let Some(group) = phrase.take_group(Delimiter::Bracket) {
        let Ok([index]) = <[Expr; 1]>::try_from(items(group, depth)?) else {
            return Err(Mistake::IndexForm.at(group.span()));
        };
        indices.push(match index.kind {
            ExprKind::Range { start: None, end: None, .. } => None,
            _ => Some(index),
        });
        if indices.len() > MAX_INDICES {
            return Err(Mistake::TooMany { what: "indices on one name", limit: MAX_INDICES }
                .at(group.span()));
        }
    }
    Ok(Indexed { name, indices })
}

fn range(phrase: &mut Phrase, depth: usize) -> syn::Result<Expr> {
    let before = *phrase;
    let start = if phrase.starts_with("..") { None } else { Some(chain(phrase, 0, depth)?) };
    let start = match (phrase.take_symbol(".."), start) {
        (false, Some(value)) => return Ok(value),
        (_, start) => start.map(Box::new),
    };
    let inclusive = phrase.take_symbol("=");
    let end = if phrase.tokens.is_empty() && !inclusive {
        None
    } else {
        Some(Box::new(chain(phrase, 0, depth)?))
    };
    Ok(Expr { place: before.up_to(*phrase), kind: ExprKind::Range { start, end, inclusive } })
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

fn operand(phrase: &mut Phrase, mut depth: usize) -> syn::Result<Expr> {
    let before = *phrase;
    let too_deep = || Err(Mistake::TooDeep { limit: MAX_DEPTH }.at(before.span()));
    if depth > MAX_DEPTH {
        return too_deep();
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
    let mut operand = Expr { place: before.up_to(*phrase), kind };
    while !phrase.starts_with("..") && phrase.take_symbol(".") {
        depth += 1;
        if depth > MAX_DEPTH {
            return too_deep();
        }
        if let Some(module) =
            operand.as_name().filter(|&name| MODULES.iter().any(|known| name == known))
        {
            return Err(Mistake::Module { name: module.to_string() }.at(module));
        }
        let name = phrase.take_name().ok_or_else(|| Mistake::NotAnExpression.at(phrase.span()))?;
        let may_be_distribution =
            matches!(operand.kind, ExprKind::Call(_) | ExprKind::Modified(..));
        let Some(group) = phrase.take_group(Delimiter::Parenthesis).filter(|_| may_be_distribution)
        else {
            return Err(Mistake::Method { name: name.to_string() }.at(&name));
        };
        let kind = ExprKind::Modified(Box::new(operand), call(name, group, depth)?);
        operand = Expr { place: before.up_to(*phrase), kind };
    }
    if phrase.starts_with("^") || phrase.starts_with("**") {
        return Err(Mistake::Power.at(phrase.span()));
    }
    Ok(operand)
}

fn conditional(phrase: &mut Phrase, depth: usize) -> syn::Result<ExprKind> {
    let branch = |phrase: &mut Phrase| match phrase.take_group(Delimiter::Brace) {
        Some(group) => inside(group, |value| whole_expression(value, depth)),
        None => Err(Mistake::NoElse.at(phrase.span())),
    };
    let condition = chain(phrase, 0, depth)?;
    if let Some(TokenTree::Punct(stray)) = phrase.tokens.first() {
        return Err(Mistake::Unexpected { token: stray.to_string() }.at(stray.span()));
    }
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
    if let Some(path) = take_path(phrase) {
        let group = phrase
            .take_group(Delimiter::Parenthesis)
            .ok_or_else(|| Mistake::PathWithoutCall.at(span))?;
        return Ok(ExprKind::Foreign(path, items(group, depth)?));
    }
    if let Some(name) = phrase.take_name() {
        return Ok(match phrase.take_group(Delimiter::Parenthesis) {
            Some(group) if name == "Custom" => ExprKind::Call(custom(name, group, depth)?),
            Some(group) if name == "is_missing" => ExprKind::Read(is_missing(group, depth)?),
            Some(group) if name == "sum" => sum(&name, group, depth)?,
            Some(group) => ExprKind::Call(call(name, group, depth)?),
            None if name == "Flat" || name == "HalfFlat" => {
                ExprKind::Call(Call { name, arguments: Vec::new(), named: Vec::new() })
            }
            None => ExprKind::Read(indexed(name, phrase, depth)?),
        });
    }
    match phrase.next().ok_or_else(|| Mistake::NotAnExpression.at(span))? {
        TokenTree::Group(group) => match (group.delimiter(), items(group, depth)?) {
            (Delimiter::Brace, _) => Err(Mistake::NotAnExpression.at(span)),
            (_, items) if items.is_empty() => Err(Mistake::NotAnExpression.at(span)),
            (Delimiter::Bracket, items) => Ok(ExprKind::List(items)),
            // An undelimited group is an expression passed through the user's own macro.
            (_, mut items) if items.len() == 1 => {
                Ok(ExprKind::Parentheses(Box::new(items.remove(0))))
            }
            (_, items) => Ok(ExprKind::Tuple(items)),
        },
        token => literal(token),
    }
}

/// Two or more names joined by `::`.
fn take_path(phrase: &mut Phrase) -> Option<TokenStream> {
    let mut rest = *phrase;
    let take_segment =
        |rest: &mut Phrase| matches!(rest.next(), Some(TokenTree::Ident(_))).then_some(());
    take_segment(&mut rest).filter(|()| rest.starts_with("::"))?;
    while rest.take_symbol("::") {
        take_segment(&mut rest)?;
    }
    let path = phrase.tokens[..phrase.tokens.len() - rest.tokens.len()].iter().cloned().collect();
    *phrase = rest;
    Some(path)
}

fn literal(token: &TokenTree) -> syn::Result<ExprKind> {
    // To Rust's lexer `2x` is one literal, and its `x` must not be dropped.
    let value: f64 = match syn::parse2::<syn::Lit>(token.clone().into()) {
        Ok(literal) if !["", "f64", "u32"].contains(&literal.suffix()) => {
            return Err(Mistake::Unexpected { token: literal.suffix().into() }.at(token.span()));
        }
        Ok(syn::Lit::Int(int)) => int.base10_parse()?,
        Ok(syn::Lit::Float(float)) => float.base10_parse()?,
        Ok(syn::Lit::Bool(flag)) => f64::from(flag.value),
        Ok(syn::Lit::Str(text)) => return Ok(ExprKind::Text(text.value())),
        _ => return Err(Mistake::NotAnExpression.at(token.span())),
    };
    if value.is_finite() {
        Ok(ExprKind::Number { value, text: token.to_string() })
    } else {
        Err(Mistake::NumberTooLarge.at(token.span()))
    }
}
