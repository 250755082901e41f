//! Writes the Rust that a model becomes.
//!
//! Hygiene does not protect a local from a user's `const` of the same name, so every name here
//! starts with two underscores, and all but the struct sits inside `const _`.

mod interface;
mod kernel;
mod spec;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::Compiled;
use crate::check::Scope;
use crate::syntax::Source;

pub fn model(source: &Source, scope: &Scope, compiled: &Compiled) -> TokenStream {
    let (kernel, spec) =
        (kernel::function(&compiled.schedule), spec::value(source, scope, compiled));
    let fields: Vec<_> = source.fields.iter().map(|field| &field.name).collect();
    let methods = [
        quote! { #kernel static __SPEC: __rt::Spec = #spec; &__SPEC },
        quote! { ::std::vec![#(&self.#fields),*] },
        quote! { ::std::vec![#(&mut self.#fields),*] },
    ];
    interface::items(source, scope, methods, true)
}

/// Stands in for a model with mistakes, so that the code which uses it adds no errors of its own.
pub fn stub(source: &Source, scope: &Scope) -> TokenStream {
    interface::items(source, scope, std::array::from_fn(|_| quote!(::core::unreachable!())), false)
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
