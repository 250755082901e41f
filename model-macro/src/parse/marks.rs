//! Our attributes on fields.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Lit, Token};

use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Element, Field, Shape};

/// Acts on the attributes that are ours, and leaves the others for the emitted struct.
pub fn apply(attributes: Vec<Attribute>, field: &mut Field, mistakes: &mut Mistakes) {
    let mut seen = Vec::new();
    for attribute in attributes {
        let name = attribute.path().get_ident().cloned();
        match name.map(|name| (read(&name, &attribute, field), name)) {
            None | Some((Ok(false), _)) => field.attributes.push(attribute),
            Some((Ok(true), name)) if seen.contains(&name) => {
                mistakes.push(Mistake::GivenTwice { what: format!("`#[{name}]`") }.at(&name));
            }
            Some((Ok(true), name)) => seen.push(name),
            Some((Err(mistake), name)) => {
                mistakes.push(mistake.at(&name));
                field.has_known_type = false;
            }
        }
    }
}

/// Whether the attribute is ours.
fn read(name: &Ident, attribute: &Attribute, field: &mut Field) -> Result<bool, Mistake> {
    let is_column = matches!(field.shape, Shape::Column | Shape::IncompleteColumn);
    let has_labels = is_column && matches!(field.element, Element::Text | Element::Count);
    let (column, labels) = ((is_column, "a column"), (has_labels, "a `String` or `u32` column"));
    let (mark, marks) = (name.to_string(), &mut field.marks);
    let form = |example| Mistake::MarkForm { mark: mark.clone(), example };
    let (fits, belongs_on) = match mark.as_str() {
        "column" => {
            marks.headers = vec![value(attribute).ok_or_else(|| form(r#"column = "kcal.per.g""#))?];
            column
        }
        "columns" => {
            marks.headers =
                distinct(list(attribute).ok_or_else(|| form(r#"columns("x0", "x1")"#))?)?;
            (field.shape == Shape::Matrix, "a `Matrix`")
        }
        "per" => {
            marks.per = Some(attribute.parse_args().map_err(|_| form("per(county)"))?);
            column
        }
        "levels" => {
            marks.levels = Some(attribute.parse_args().map_err(|_| form("levels(team)"))?);
            labels
        }
        "categories" => {
            marks.categories =
                distinct(list(attribute).ok_or_else(|| form(r#"categories("low", "high")"#))?)?;
            labels
        }
        "true_if" => {
            marks.true_if = Some(value(attribute).ok_or_else(|| form(r#"true_if = "yes""#))?);
            (is_column && field.element == Element::Flag, "a `bool` column")
        }
        "label" => {
            marks.names_rows = true;
            attribute.meta.require_path_only().map_err(|_| form("label"))?;
            (has_labels && field.shape == Shape::Column, "a `String` or `u32` column without gaps")
        }
        "grid" => {
            let names = attribute.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated);
            let pair = names.ok().and_then(|names| Vec::from_iter(names).try_into().ok());
            marks.grid = Some(pair.ok_or_else(|| form("grid(patient, visit)"))?);
            column
        }
        _ => return Ok(false),
    };
    if fits || !field.has_known_type {
        Ok(true)
    } else {
        Err(Mistake::MisplacedMark { mark, belongs_on })
    }
}

fn text(literal: Lit) -> Option<String> {
    match literal {
        Lit::Str(text) => Some(text.value()),
        Lit::Int(int) => Some(int.base10_digits().into()),
        _ => None,
    }
}

fn value(attribute: &Attribute) -> Option<String> {
    text(syn::parse2(attribute.meta.require_name_value().ok()?.value.to_token_stream()).ok()?)
}

fn list(attribute: &Attribute) -> Option<Vec<String>> {
    let literals = attribute.parse_args_with(Punctuated::<Lit, Token![,]>::parse_terminated);
    literals.ok().filter(|literals| !literals.is_empty())?.into_iter().map(text).collect()
}

fn distinct(texts: Vec<String>) -> Result<Vec<String>, Mistake> {
    match (0..texts.len()).find(|&at| texts[..at].contains(&texts[at])) {
        Some(at) => Err(Mistake::GivenTwice { what: format!("{:?}", texts[at]) }),
        None => Ok(texts),
    }
}
