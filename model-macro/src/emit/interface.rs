//! What users see: the struct, its handles and its traits.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::BTreeSet;
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token, Visibility};

use crate::check::{Scope, Variable};
use crate::graph::Axis;
use crate::syntax::{ExprKind, Field, Source, indicated, spelling};

/// `axes` has what each variable runs over, where that is known.
pub fn items(
    source: &Source,
    scope: &Scope,
    methods: [TokenStream; 3],
    axes: &[Option<Vec<Axis>>],
) -> TokenStream {
    let Source { visibility, name, .. } = source;
    let fields: Vec<&Field> = scope.variables.iter().filter_map(Variable::own_field).collect();
    let attributes = source.attributes.iter().map(without_our_derives);
    let formulas = formulas(source, scope, axes);
    let declarations = fields.iter().map(|field| declaration(field, visibility));
    let defaults = fields.iter().map(|Field { name, default, .. }| match default {
        Some(value) => quote!(#name: #value),
        None => quote!(#name: ::core::default::Default::default()),
    });
    let handles = handles(source, scope, axes);
    let [spec, borrowed, mutable] = methods;
    quote! {
        #(#attributes)*
        #(#[doc = #formulas])*
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #[allow(non_snake_case)]
        #visibility struct #name { #(#declarations),* }

        const _: () = {
            use ::lacuna::__private as __rt;

            #[automatically_derived]
            impl ::core::default::Default for #name {
                fn default() -> Self {
                    Self { #(#defaults),* }
                }
            }

            #[allow(non_upper_case_globals, dead_code)]
            impl #name { #handles }

            #[automatically_derived]
            impl __rt::Compiled for #name {
                #[allow(unused_variables, clippy::all, clippy::pedantic)]
                fn __spec() -> &'static __rt::Spec { #spec }
                fn __fields(&self) -> ::std::vec::Vec<&dyn __rt::FieldValue> { #borrowed }
                fn __fields_mut(&mut self) -> ::std::vec::Vec<&mut dyn __rt::FieldValue> { #mutable }
            }

            impl ::lacuna::Model for #name {}
        };
    }
}

/// A model always has these three traits, and deriving one again would be a conflict.
fn without_our_derives(attribute: &Attribute) -> TokenStream {
    let derived = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
    let Some(derived) = derived.ok().filter(|_| attribute.path().is_ident("derive")) else {
        return quote!(#attribute);
    };
    let is_ours = |name: &Ident| ["Clone", "Debug", "Default"].iter().any(|ours| name == ours);
    let others = derived
        .iter()
        .filter(|path| !path.segments.last().is_some_and(|last| is_ours(&last.ident)));
    quote!(#[derive(#(#others),*)])
}

/// The lines that end the model's page.
fn formulas(source: &Source, scope: &Scope, axes: &[Option<Vec<Axis>>]) -> Vec<String> {
    let mut lines = ["", " # Model", "", " ```text"].map(String::from).to_vec();
    lines.extend(source.statements.iter().map(|statement| {
        format!(" {statement}{}", if statement.is_in_block() { "" } else { ";" })
    }));
    lines.extend([" ```", "", " # Unknowns", ""].map(String::from));
    for (variable, axes) in
        scope.variables.iter().zip(axes).filter(|(v, _)| v.is_parameter() || v.has_gaps())
    {
        let over: Vec<String> = axes
            .iter()
            .flatten()
            .map(|axis| scope.describe(axis.original()).replace('[', "\\["))
            .collect();
        lines.push(match () {
            () if variable.has_censored_unknowns() => {
                format!(" - Each censored or missing cell of `{}`", variable.name)
            }
            () if variable.has_gaps() => format!(" - Each missing cell of `{}`", variable.name),
            () if over.is_empty() => format!(" - `{}`", variable.name),
            () => format!(" - `{}`, over {}", variable.name, over.join(" and ")),
        });
    }
    lines
}

fn declaration(field: &Field, model_visibility: &Visibility) -> TokenStream {
    let Field { attributes, name, rust_type, .. } = field;
    let inherits = matches!(field.visibility, Visibility::Inherited);
    let visibility = if inherits { model_visibility } else { &field.visibility };
    quote!(#(#attributes)* #[allow(missing_docs)] #visibility #name: #rust_type)
}

fn handles(source: &Source, scope: &Scope, axes: &[Option<Vec<Axis>>]) -> TokenStream {
    let Source { visibility, name: model, .. } = source;
    let handle = |name: &Ident, axes: TokenStream, id: usize| quote!(#visibility const #name: ::lacuna::Handle<#model, #axes> = __rt::handle(#id););
    let mut handles = TokenStream::new();
    let is_named = |(_, variable): &(usize, &Variable)| indicated(variable.ident).is_none();
    for (id, variable) in scope.variables.iter().enumerate().filter(is_named) {
        let array = |inner, _| quote!(::lacuna::Array<#inner>);
        let axes = axes[id].as_ref().map_or(quote!(__rt::UnknownAxes), |axes| {
            axes.iter().fold(quote!(::lacuna::Scalar), array)
        });
        handles.extend([docs(variable), handle(variable.ident, axes, id)]);
    }
    let mut named: BTreeSet<String> = scope.variables.iter().map(|v| v.name.clone()).collect();
    let mut read = Vec::new();
    for statement in &source.statements {
        statement.walk(&mut |expression, loops| match &expression.kind {
            ExprKind::Read(indexed)
                if axes.contains(&None)
                    && loops.iter().all(|range| range.counter != indexed.name) =>
            {
                read.push(&indexed.name)
            }
            _ => {}
        });
    }
    for name in source.unparsed_names.iter().chain(read).filter(|name| named.insert(spelling(name)))
    {
        handles.extend(handle(name, quote!(__rt::UnknownAxes), 0));
    }
    handles
}

fn docs(variable: &Variable) -> TokenStream {
    if variable.statements.is_empty() {
        let text = format!(" The field `{}`.", variable.name);
        return quote!(#[doc = #text]);
    }
    let each = variable.statements.iter().map(|(statement, _)| {
        let (written, formula) = (&statement.docs, format!(" `{statement}`"));
        quote!(#(#written)* #[doc = ""] #[doc = #formula] #[doc = ""])
    });
    each.collect()
}
