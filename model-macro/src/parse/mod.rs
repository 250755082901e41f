//! Reads tokens into a [`Source`], going on after a mistake wherever it can.

mod expression;
mod field;
mod marks;
mod statement;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};

use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Place, Source};

/// Fails only when there is no struct to build on.
pub fn parse(input: TokenStream, mistakes: &mut Mistakes) -> syn::Result<Source> {
    let parser = |input: ParseStream| {
        let attributes = input.call(syn::Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let no_struct = |error: syn::Error| Mistake::NoStruct.at(error.span());
        input.parse::<syn::Token![struct]>().map_err(no_struct)?;
        let name = input.parse().map_err(no_struct)?;
        let body: Group = input.parse().map_err(no_struct)?;
        if body.delimiter() != Delimiter::Brace {
            return Err(Mistake::NoStruct.at(body.span()));
        }
        let mut source = Source {
            attributes,
            visibility,
            name,
            fields: field::fields(body.stream(), mistakes)?,
            indicators: Vec::new(),
            statements: Vec::new(),
            unparsed_names: Vec::new(),
        };
        statement::Reader { source: &mut source, mistakes, loops: Vec::new(), guards: Vec::new() }
            .block(input.parse()?, &[]);
        source.indicators = field::indicators(&source.statements);
        Ok(source)
    };
    parser.parse2(input)
}

fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// The tokens of a phrase, and where to point if they run out too soon.
#[derive(Clone, Copy)]
struct Phrase<'t> {
    tokens: &'t [TokenTree],
    end: Span,
}

impl<'t> Phrase<'t> {
    fn span(self) -> Span {
        self.tokens.first().map_or(self.end, TokenTree::span)
    }

    /// The place of what has been taken from this to leave `rest`.
    fn up_to(self, rest: Self) -> Place {
        Self { tokens: &self.tokens[..self.tokens.len() - rest.tokens.len()], ..self }.whole()
    }

    fn whole(self) -> Place {
        Place { first: self.span(), last: self.tokens.last().map_or(self.end, TokenTree::span) }
    }

    fn next(&mut self) -> Option<&'t TokenTree> {
        self.tokens.split_off_first()
    }

    fn starts_with(self, symbol: &str) -> bool {
        self.tokens.len() >= symbol.len()
            && symbol.chars().zip(self.tokens).all(|(symbol, token)| is_punct(token, symbol))
    }

    fn take_symbol(&mut self, symbol: &str) -> bool {
        self.starts_with(symbol) && self.tokens.split_off(..symbol.len()).is_some()
    }

    fn take_word(&mut self, word: &str) -> bool {
        matches!(self.tokens.first(), Some(TokenTree::Ident(name)) if name == word)
            && self.next().is_some()
    }

    fn take_group(&mut self, delimiter: Delimiter) -> Option<&'t Group> {
        match self.tokens.first() {
            Some(TokenTree::Group(group)) if group.delimiter() == delimiter => {
                self.next();
                Some(group)
            }
            _ => None,
        }
    }

    fn take_name(&mut self) -> Option<proc_macro2::Ident> {
        let name = syn::parse2(self.tokens.first()?.clone().into()).ok()?;
        self.next();
        Some(name)
    }
}

/// Runs `read` on what is between a group's delimiters.
fn inside<T>(group: &Group, read: impl FnOnce(Phrase) -> T) -> T {
    let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
    read(Phrase { tokens: &tokens, end: group.span_close() })
}
