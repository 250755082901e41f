//! `~`, `let`, `for` and `if`.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::parse::Parser;

use super::expression::{MAX_DEPTH, counted, each_item, indexed, is_missing, whole_expression};
use super::{Phrase, inside, is_block, is_punct};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Call, Expr, ExprKind, Indexed, Kind, Loop, Source, Statement, spelling};

pub struct Reader<'a> {
    pub source: &'a mut Source,
    pub mistakes: &'a mut Mistakes,
    pub loops: Vec<Loop>,
    pub guards: Vec<Expr>,
}

impl Reader<'_> {
    /// A doc comment on a `for` or an `if` goes to each statement inside it.
    pub fn block(&mut self, input: TokenStream, outer_docs: &[syn::Attribute]) {
        let tokens: Vec<TokenTree> = input.into_iter().collect();
        let mut rest = &tokens[..];
        while let Some(last) = rest.last() {
            let mut phrase = Phrase { tokens: rest, end: last.span() };
            let docs =
                [outer_docs, &self.mistakes.keep(docs(&mut phrase)).unwrap_or_default()].concat();
            let has_block = ["for", "if"].iter().any(|keyword| phrase.clone().take_word(keyword));
            let ends = |token: &TokenTree| is_punct(token, ';') || (has_block && is_block(token));
            let goes_on = |at: usize| {
                phrase
                    .tokens
                    .get(at + 1)
                    .is_some_and(|next| matches!(next, TokenTree::Ident(word) if word == "else"))
            };
            let length = (0..phrase.tokens.len())
                .find(|&at| ends(&phrase.tokens[at]) && !goes_on(at))
                .map_or(phrase.tokens.len(), |at| at + 1);
            (phrase.tokens, rest) = phrase.tokens.split_at(length);
            if let Err(error) = self.item(phrase, docs) {
                self.mistakes.push(error);
                self.source.unparsed_names.extend(all_names(phrase.tokens));
            }
        }
    }

    fn item(&mut self, mut phrase: Phrase, docs: Vec<syn::Attribute>) -> syn::Result<()> {
        let start = phrase.span();
        let Some((last, before_last)) = phrase.tokens.split_last() else {
            return Err(Mistake::NotAStatement.at(start));
        };
        let header = Phrase { tokens: before_last, end: last.span() };
        if phrase.take_word("if") {
            let open = self.guards.len();
            let read = self.branches(phrase, &docs);
            self.guards.truncate(open);
            return read;
        }
        if let (true, TokenTree::Group(body)) = (phrase.clone().take_word("for"), last) {
            if self.loops.len() == MAX_DEPTH {
                return Err(Mistake::TooDeep { limit: MAX_DEPTH }.at(start));
            }
            self.loops.push(loop_header(header)?);
            self.block(body.stream(), &docs);
            self.loops.pop();
            return Ok(());
        }
        let ended = is_punct(last, ';');
        if ended && before_last.is_empty() {
            return Ok(());
        }
        let (kind, sides, right) = statement(if ended { header } else { phrase })?;
        self.source.statements.extend(sides.into_iter().map(|(targets, is_joint)| Statement {
            docs: docs.clone(),
            loops: self.loops.clone(),
            guards: self.guards.clone(),
            targets,
            is_joint,
            kind: kind.clone(),
            right: right.clone(),
        }));
        if !ended && self.loops.is_empty() && self.guards.is_empty() {
            self.mistakes.push(Mistake::NoSemicolon.at(last.span()));
        }
        Ok(())
    }

    /// What follows `if`. It leaves guards open.
    fn branches(&mut self, mut phrase: Phrase, docs: &[syn::Attribute]) -> syn::Result<()> {
        if self.guards.len() == MAX_DEPTH {
            return Err(Mistake::TooDeep { limit: MAX_DEPTH }.at(phrase.span()));
        }
        let length = phrase.tokens.iter().position(is_block).unwrap_or(phrase.tokens.len());
        let (tokens, rest) = phrase.tokens.split_at(length);
        phrase.tokens = rest;
        let condition = whole_expression(Phrase { tokens, end: phrase.span() }, 0)?;
        self.guards.push(condition.clone());
        self.body(&mut phrase, docs)?;
        self.guards.pop();
        if !phrase.take_word("else") {
            return Ok(());
        }
        let place = condition.place;
        let enclosed = Expr { place, kind: ExprKind::Parentheses(Box::new(condition)) };
        self.guards.push(Expr { place, kind: ExprKind::Not(Box::new(enclosed)) });
        if phrase.take_word("if") {
            self.branches(phrase, docs)
        } else {
            self.body(&mut phrase, docs)
        }
    }

    fn body(&mut self, phrase: &mut Phrase, docs: &[syn::Attribute]) -> syn::Result<()> {
        let body = phrase.take_group(Delimiter::Brace);
        self.block(body.ok_or_else(|| Mistake::NotAStatement.at(phrase.span()))?.stream(), docs);
        Ok(())
    }
}

fn loop_header(mut phrase: Phrase) -> syn::Result<Loop> {
    phrase.take_word("for");
    let span = phrase.span();
    let counter = phrase
        .take_name()
        .filter(|_| phrase.take_word("in"))
        .ok_or_else(|| Mistake::LoopRange.at(span))?;
    counted(counter, &whole_expression(phrase, 0)?)
}

/// The targets of each statement that a left side gives, and whether they are a list.
type LeftSides = Vec<(Vec<Indexed>, bool)>;

fn statement(mut phrase: Phrase) -> syn::Result<(Kind, LeftSides, Expr)> {
    let start = phrase.span();
    if phrase.take_word("let") {
        return definition(phrase);
    }
    let Some(tilde) = phrase.tokens.iter().position(|token| is_punct(token, '~')) else {
        return Err(match defined(&mut phrase) {
            Ok((target, link)) if phrase.starts_with("=") || phrase.starts_with("<-") => {
                let name = link.map_or(target.to_string(), |link| format!("{link}({target})"));
                Mistake::Assignment { name }.at(phrase.span())
            }
            _ => Mistake::NotAStatement.at(start),
        });
    };
    let sides =
        left_side(Phrase { tokens: &phrase.tokens[..tilde], end: phrase.tokens[tilde].span() })?;
    let mut right = whole_expression(Phrase { tokens: &phrase.tokens[tilde + 1..], ..phrase }, 0)?;
    if let Some(name) = right.as_name().cloned() {
        right.kind = ExprKind::Call(Call { name, arguments: Vec::new(), named: Vec::new() });
    }
    Ok((Kind::Distributed, sides, right))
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

/// What a `let` defines, and through which link.
fn defined(phrase: &mut Phrase) -> syn::Result<(Indexed, Option<Ident>)> {
    let start = phrase.span();
    let first = target(phrase).map_err(|_| Mistake::NotAStatement.at(start))?;
    Ok(match phrase.take_group(Delimiter::Parenthesis) {
        Some(group) if first.indices.is_empty() => (inside(group, whole_target)?, Some(first.name)),
        Some(group) => return Err(Mistake::NotAStatement.at(group.span())),
        None => (first, None),
    })
}

/// What follows `let`.
fn definition(mut phrase: Phrase) -> syn::Result<(Kind, LeftSides, Expr)> {
    let (defined, link) = defined(&mut phrase)?;
    if phrase.starts_with("~") {
        return Err(Mistake::DistributedLet { name: spelling(&defined.name) }.at(phrase.span()));
    }
    if !phrase.take_symbol("=") {
        return Err(Mistake::NotAStatement.at(phrase.span()));
    }
    Ok((Kind::Let { link }, vec![(vec![defined], false)], whole_expression(phrase, 0)?))
}

fn target(phrase: &mut Phrase) -> syn::Result<Indexed> {
    let name = phrase.take_name().ok_or_else(|| Mistake::LeftSide.at(phrase.whole()))?;
    indexed(name, phrase, 0)
}

fn whole_target(phrase: Phrase) -> syn::Result<Indexed> {
    let mut rest = phrase;
    let target = match (target(&mut rest)?, rest.tokens) {
        (call, [TokenTree::Group(group), ..]) if call.name == "is_missing" => {
            rest.next();
            is_missing(group, 0)?
        }
        (target, _) => target,
    };
    match target {
        target if rest.tokens.is_empty() => Ok(target),
        _ if rest.starts_with(",") => Err(Mistake::BareTuple.at(phrase.whole())),
        _ => Err(Mistake::LeftSide.at(phrase.whole())),
    }
}

fn left_side(phrase: Phrase) -> syn::Result<LeftSides> {
    let [TokenTree::Group(group)] = phrase.tokens else {
        return Ok(vec![(vec![whole_target(phrase)?], false)]);
    };
    match (group.delimiter(), each_item(group, whole_target)?) {
        (_, targets) if targets.is_empty() => Err(Mistake::LeftSide.at(group.span())),
        (Delimiter::Bracket, targets) => Ok(vec![(targets, true)]),
        (_, targets) => Ok(targets.into_iter().map(|target| (vec![target], false)).collect()),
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
