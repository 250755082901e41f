//! Writes the Rust that a model becomes.
//!
//! Hygiene does not protect a local from a user's `const` of the same name, so every name here
//! starts with two underscores, and all but the struct sits inside `const _`.

mod code;
mod interface;
mod kernel;
mod recipes;
mod spec;
mod table;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::check::Scope;
use crate::lower::Model;
use crate::schedule::Schedule;
use crate::syntax::Source;

pub fn model<'g>(
    source: &Source,
    scope: &Scope,
    model: &Model<'g>,
    schedule: &Schedule<'g>,
) -> TokenStream {
    let (kernel, spec) = (kernel::function(schedule), spec::value(source, scope, model, schedule));
    let fields: Vec<_> = source.fields.iter().map(|field| &field.name).collect();
    let methods = [
        quote! { #kernel static __SPEC: __rt::Spec = #spec; &__SPEC },
        quote! { ::std::vec![#(&self.#fields),*] },
        quote! { ::std::vec![#(&mut self.#fields),*] },
    ];
    let graph = schedule.log_density.graph;
    let axes = model
        .variables
        .iter()
        .map(|variable| Some(variable.axes.iter().map(|&axis| graph.axis(axis)).collect()));
    interface::items(source, scope, methods, &axes.collect::<Vec<_>>())
}

/// Stands in for a model with mistakes, so that the code which uses it adds no errors of its own.
pub fn stub(source: &Source, scope: &Scope) -> TokenStream {
    let axes: Vec<_> = scope
        .variables
        .iter()
        .map(|variable| {
            variable.field.filter(|field| field.has_known_type).map(|_| variable.axes.clone())
        })
        .collect();
    interface::items(source, scope, std::array::from_fn(|_| quote!(::core::unreachable!())), &axes)
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn float(value: f64) -> TokenStream {
    if value.is_finite() {
        let literal = Literal::f64_suffixed(value);
        quote!(#literal)
    } else {
        let bits = value.to_bits();
        quote!(::core::primitive::f64::from_bits(#bits))
    }
}
