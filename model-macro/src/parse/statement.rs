//! `~` and `let` statements.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::parse::Parser;

use super::expression::{arguments, whole_expression};
use super::{Phrase, inside, is_punct};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Body, Call, Place, Source, Statement, spelling};

pub fn read_into(source: &mut Source, input: TokenStream, mistakes: &mut Mistakes) {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    for tokens in tokens.split_inclusive(|token| is_punct(token, ';')) {
        let (last, before_last) = tokens.split_last().expect("a split is never empty");
        let ended = is_punct(last, ';');
        let phrase = Phrase { tokens: if ended { before_last } else { tokens }, end: last.span() };
        match mistakes.keep(statement(phrase)) {
            Some(statements) => {
                source.statements.extend(statements);
                if !ended {
                    mistakes.push(Mistake::NoSemicolon.at(last.span()));
                }
            }
            None => source.unparsed_names.extend(all_names(tokens)),
        }
    }
}

fn statement(mut phrase: Phrase) -> syn::Result<Vec<Statement>> {
    let docs = docs(&mut phrase)?;
    let start = phrase.span();
    if phrase.take_word("let") {
        let (name, body) = definition(phrase)?;
        return Ok(vec![Statement { docs, name, body }]);
    }
    for keyword in ["for", "if"] {
        if phrase.take_word(keyword) {
            return Err(Mistake::not_yet(format!("statements under `{keyword}`")).at(start));
        }
    }
    let Some(tilde) = phrase.tokens.iter().position(|token| is_punct(token, '~')) else {
        return Err(match phrase.take_name() {
            Some(name) if phrase.starts_with("=") || phrase.starts_with("<-") => {
                Mistake::Assignment { name: spelling(&name) }.at(phrase.span())
            }
            _ => Mistake::NotAStatement.at(start),
        });
    };
    let left = Phrase { tokens: &phrase.tokens[..tilde], end: phrase.tokens[tilde].span() };
    let names = left_side(left)?;
    let body =
        Body::Distributed(distribution(Phrase { tokens: &phrase.tokens[tilde + 1..], ..phrase })?);
    let each = |name| Statement { docs: docs.clone(), name, body: body.clone() };
    Ok(names.into_iter().map(each).collect())
}

fn docs(phrase: &mut Phrase) -> syn::Result<Vec<syn::Attribute>> {
    let mut tokens = TokenStream::new();
    while phrase.starts_with("#") {
        tokens.extend([phrase.next(), phrase.next()].into_iter().flatten().cloned());
    }
    let attributes = syn::Attribute::parse_outer.parse2(tokens)?;
    match attributes.iter().find(|attribute| !attribute.path().is_ident("doc")) {
        Some(other) => Err(syn::Error::new_spanned(other, Mistake::NotAStatement)),
        None => Ok(attributes),
    }
}

/// What follows `let`.
fn definition(mut phrase: Phrase) -> syn::Result<(Ident, Body)> {
    let malformed = |phrase: Phrase| Mistake::NotAStatement.at(phrase.span());
    let first = phrase.take_name().ok_or_else(|| malformed(phrase))?;
    let (name, link) = match phrase.take_group(Delimiter::Parenthesis) {
        Some(group) => (syn::parse2(group.stream())?, Some(first)),
        None => (first, None),
    };
    if let Some(index) = phrase.take_group(Delimiter::Bracket) {
        return Err(Mistake::not_yet("indexing").at(index.span()));
    }
    if !phrase.take_symbol("=") {
        return Err(malformed(phrase));
    }
    Ok((name, Body::Let { link, value: whole_expression(phrase, 0)? }))
}

fn left_side(phrase: Phrase) -> syn::Result<Vec<Ident>> {
    let mut rest = phrase;
    let names = match rest.take_group(Delimiter::Parenthesis) {
        Some(tuple) => inside(tuple, |mut members| {
            let mut names = vec![members.take_name()?];
            while members.take_symbol(",") {
                names.extend(members.take_name());
            }
            members.tokens.is_empty().then_some(names)
        }),
        None => rest.take_name().map(|name| vec![name]),
    };
    let last = phrase.tokens.last().map_or(phrase.end, TokenTree::span);
    let place = Place { first: phrase.span(), last };
    match names {
        Some(names) if rest.tokens.is_empty() => Ok(names),
        Some(names) if names[0] == "is_missing" => Err(Mistake::not_yet("`is_missing`").at(place)),
        _ if rest.take_group(Delimiter::Bracket).is_some() => {
            Err(Mistake::not_yet("indexing").at(place))
        }
        _ => Err(Mistake::LeftSide.at(place)),
    }
}

fn distribution(mut phrase: Phrase) -> syn::Result<Call> {
    let start = phrase.span();
    let name = phrase.take_name().ok_or_else(|| Mistake::NotADistribution.at(start))?;
    let group = phrase.take_group(Delimiter::Parenthesis);
    let arguments = group.map_or(Ok(Vec::new()), |group| arguments(group, 0))?;
    match phrase.tokens {
        [] => Ok(Call { name, arguments }),
        [dot, TokenTree::Ident(modifier), ..] if is_punct(dot, '.') => {
            Err(Mistake::not_yet(format!("`.{modifier}` on a distribution")).at(modifier))
        }
        [TokenTree::Punct(operator), ..] if operator.as_char() != '#' => {
            Err(Mistake::NotADistribution.at(Place { first: start, last: operator.span() }))
        }
        _ => Err(Mistake::NoSemicolon.at(group.map_or(start, |group| group.span_close()))),
    }
}

/// Any of these may have been meant as a variable, and code that uses the model may name it.
fn all_names(tokens: &[TokenTree]) -> Vec<Ident> {
    let mut names = Vec::new();
    let mut pending = tokens.to_vec();
    while let Some(token) = pending.pop() {
        match token {
            TokenTree::Group(group) => pending.extend(group.stream()),
            token => names.extend(syn::parse2::<Ident>(token.into())),
        }
    }
    names
}
