//! The fields of the struct.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, GenericArgument, PathArguments, Token, Type};

use super::marks;
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Element, ExprKind, Field, Marks, Shape, Statement, indicated, spelling};

pub fn fields(body: TokenStream, mistakes: &mut Mistakes) -> syn::Result<Vec<Field>> {
    let parser = |input: ParseStream| {
        let mut fields = Vec::new();
        while !input.is_empty() {
            fields.push(field(input, mistakes)?);
            if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                mistakes.push(Mistake::FieldForm.at(input.span()));
                input.parse::<Option<Token![;]>>()?;
            }
        }
        Ok(fields)
    };
    parser.parse2(body)
}

pub fn indicators(statements: &[Statement]) -> Vec<Field> {
    let mut names: Vec<&Ident> = Vec::new();
    for statement in statements {
        names.extend(statement.targets.iter().map(|target| &target.name));
        statement.walk(&mut |expression, _| {
            if let ExprKind::Read(read) = &expression.kind {
                names.push(&read.name);
            }
        });
    }
    let mut seen = HashSet::new();
    names.retain(|&name| indicated(name).is_some() && seen.insert(name));
    let column = |name: &Ident| Field {
        attributes: Vec::new(),
        visibility: syn::Visibility::Inherited,
        name: name.clone(),
        rust_type: syn::parse_quote!(Vec<bool>),
        default: None,
        element: Element::Flag,
        shape: Shape::Column,
        has_known_type: true,
        marks: Marks::default(),
    };
    names.into_iter().map(column).collect()
}

fn field(input: ParseStream, mistakes: &mut Mistakes) -> syn::Result<Field> {
    let attributes = input.call(Attribute::parse_outer)?;
    let visibility = input.parse()?;
    let mut name =
        input.call(Ident::parse_any).map_err(|error| Mistake::FieldForm.at(error.span()))?;
    let is_keyword = syn::parse2::<Ident>(name.to_token_stream()).is_err();
    if is_keyword {
        mistakes.push(Mistake::Keyword { name: name.to_string() }.at(&name));
        name = format_ident!("{name}_");
    }
    let written = input.parse::<Token![:]>().and_then(|_| input.parse());
    let written: Option<Type> = mistakes.keep(written.map_err(|_| Mistake::FieldForm.at(&name)));
    let classified = written.as_ref().and_then(|written| mistakes.keep(classify(written)));
    let rust_type = written.unwrap_or_else(|| syn::parse_quote!(Vec<f64>));
    let (element, shape) = classified.unwrap_or((Element::Real, Shape::Column));

    let mut default = None;
    if let Some(equals) = input.parse::<Option<Token![=]>>()? {
        let mut value = TokenStream::new();
        while !input.is_empty() && !input.peek(Token![,]) {
            input.parse::<TokenTree>()?.to_tokens(&mut value);
        }
        match shape {
            _ if value.is_empty() => mistakes.push(Mistake::NotAnExpression.at(equals.span)),
            Shape::Constant if element == Element::Real => default = Some(as_float(value)),
            Shape::Constant => default = Some(value),
            _ if classified.is_some() => mistakes.push(Mistake::ColumnWithValue.at(equals.span)),
            _ => {}
        }
    } else if shape == Shape::Constant {
        mistakes.push(Mistake::ConstantWithoutValue { name: spelling(&name), element }.at(&name));
    }

    let is_column = matches!(shape, Shape::Column | Shape::IncompleteColumn);
    let headers = Vec::from_iter(is_column.then(|| spelling(&name)));
    let mut field = Field {
        attributes: Vec::new(),
        visibility,
        marks: Marks { headers, ..Marks::default() },
        name,
        rust_type,
        default,
        element,
        shape,
        has_known_type: classified.is_some() && !is_keyword,
    };
    marks::apply(attributes, &mut field, mistakes);
    Ok(field)
}

/// Lets an `f64` constant be written `1` or `-2`, like a number anywhere else in a model.
fn as_float(value: TokenStream) -> TokenStream {
    let whole = syn::parse2::<syn::LitInt>(value.clone()).and_then(|int| int.base10_parse::<i64>());
    whole.map_or(value, |whole| {
        let float = Literal::f64_suffixed(whole as f64);
        quote!(#float)
    })
}

fn classify(rust_type: &Type) -> syn::Result<(Element, Shape)> {
    let layers = layers(rust_type);
    let layers: Vec<&str> = layers.iter().map(String::as_str).collect();
    let (shape, cell) = match layers[..] {
        ["Matrix"] => return Ok((Element::Real, Shape::Matrix)),
        ["Vec", "Option", cell] => (Shape::IncompleteColumn, cell),
        ["Vec", cell] => (Shape::Column, cell),
        [cell] if cell != "String" => (Shape::Constant, cell),
        _ => (Shape::Column, ""),
    };
    let elements = [Element::Real, Element::Count, Element::Flag, Element::Text];
    let element = elements.into_iter().find(|element| element.rust_name() == cell);
    Ok((element.ok_or_else(|| syn::Error::new_spanned(rust_type, Mistake::FieldType))?, shape))
}

/// `Vec<Option<f64>>` has the layers Vec, Option and f64.
fn layers(mut rust_type: &Type) -> Vec<String> {
    let mut layers = Vec::new();
    loop {
        let segment = match rust_type {
            Type::Group(group) => {
                rust_type = &group.elem;
                continue;
            }
            Type::Path(path) => path.path.segments.last(),
            _ => None,
        };
        let Some(segment) = segment else { return Vec::new() };
        layers.push(segment.ident.to_string());
        let PathArguments::AngleBracketed(generics) = &segment.arguments else { return layers };
        let Some(GenericArgument::Type(inner)) = generics.args.first() else { return Vec::new() };
        rust_type = inner;
    }
}
