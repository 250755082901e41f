//! Our attributes on fields.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Lit, Token};

use crate::mistake::Mistake;
use crate::syntax::{Element, Field, Shape};

/// Acts on an attribute of ours, and leaves any other for the emitted struct.
pub fn apply(attribute: Attribute, field: &mut Field) -> syn::Result<()> {
    let Some(name) = attribute.path().get_ident().cloned() else {
        field.attributes.push(attribute);
        return Ok(());
    };
    let is_column = matches!(field.shape, Shape::Column | Shape::IncompleteColumn);
    let has_labels = is_column && matches!(field.element, Element::Text | Element::Count);
    let (element, marks) = (field.element, &mut field.marks);
    let (fits, belongs_on) = match name.to_string().as_str() {
        "column" => {
            marks.headers = vec![value(&attribute)?];
            (is_column, "a column")
        }
        "columns" => {
            marks.headers = list(&attribute)?;
            (field.shape == Shape::Matrix, "a `Matrix`")
        }
        "per" => {
            marks.per = Some(attribute.parse_args()?);
            (is_column, "a column")
        }
        "levels" => {
            marks.levels = Some(attribute.parse_args()?);
            (has_labels, "a `String` or `u32` column")
        }
        "categories" => {
            marks.categories = list(&attribute)?;
            (has_labels, "a `String` or `u32` column")
        }
        "true_if" => {
            marks.true_if = Some(value(&attribute)?);
            (is_column && element == Element::Flag, "a `bool` column")
        }
        "label" => {
            marks.names_rows = attribute.meta.require_path_only().is_ok();
            (has_labels && marks.names_rows, "a `String` or `u32` column, with no arguments")
        }
        "grid" => return Err(Mistake::not_yet("`#[grid]`").at(&name)),
        _ => {
            field.attributes.push(attribute);
            return Ok(());
        }
    };
    if fits || !field.has_known_type {
        return Ok(());
    }
    field.has_known_type = false;
    Err(Mistake::MisplacedMark { mark: name.to_string(), belongs_on }.at(&name))
}

fn text(literal: Lit) -> syn::Result<String> {
    match literal {
        Lit::Str(text) => Ok(text.value()),
        Lit::Int(int) => Ok(int.base10_digits().into()),
        other => Err(syn::Error::new_spanned(other, "expected text in quotes")),
    }
}

fn value(attribute: &Attribute) -> syn::Result<String> {
    text(syn::parse2(attribute.meta.require_name_value()?.value.to_token_stream())?)
}

fn list(attribute: &Attribute) -> syn::Result<Vec<String>> {
    let mut texts = Vec::new();
    for literal in attribute.parse_args_with(Punctuated::<Lit, Token![,]>::parse_terminated)? {
        let (span, text) = (literal.span(), text(literal)?);
        if texts.contains(&text) {
            return Err(Mistake::DefinedTwice { name: text }.at(span));
        }
        texts.push(text);
    }
    Ok(texts)
}
