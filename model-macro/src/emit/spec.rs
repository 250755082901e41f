//! The model as a table, for all that the runtime does outside the gradient: checking and staging
//! data, and computing `let`s. A table costs the user's build far less than code would.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::float;
use crate::Compiled;
use crate::check::{Scope, Variable};
use crate::graph::{Op, Stage, Term, reachable};
use crate::syntax::{Source, spelling};

pub fn value<'g>(source: &Source, scope: &Scope, compiled: &Compiled<'g>) -> TokenStream {
    let Compiled { values, unknowns, requirements, schedule } = compiled;
    let roots = (values.iter().copied())
        .chain(
            unknowns
                .iter()
                .flat_map(|unknown| unknown.free_if_observed.into_iter().chain([unknown.value])),
        )
        .chain(requirements.iter().flat_map(|requirement| [requirement.value, requirement.applies]))
        .chain(schedule.constants.iter().copied())
        .chain(schedule.loops.iter().flat_map(|row_loop| row_loop.columns.iter().copied()));
    let table = reachable(roots, |_| true);
    let id = |term: Term<'g>| table.binary_search(&term).expect("every root is in the table");

    let nodes = table.iter().map(|&term| node(term, id));
    let variables = scope.variables.iter().zip(values).map(|(v, &value)| variable(v, id(value)));
    let unknowns = unknowns.iter().map(|unknown| {
        let (variable, value) = (unknown.variable, id(unknown.value));
        let observed = option(unknown.free_if_observed.map(id));
        quote!(__rt::Unknown { variable: #variable, value: #value, free_if_observed: #observed })
    });
    let requirements = requirements.iter().map(|requirement| {
        let (value, applies) = (id(requirement.value), id(requirement.applies));
        let (domain, role, context) =
            (variant(requirement.domain), &requirement.role, &requirement.context);
        let on_data = requirement.value.stage() < Stage::Parameters;
        quote! {
            __rt::Requirement {
                value: #value, applies: #applies, on_data: #on_data,
                domain: __rt::Domain::#domain, role: #role, context: #context,
            }
        }
    });
    let axes = schedule.loops.iter().map(|row_loop| {
        let columns = row_loop.columns.iter().map(|&column| id(column));
        let cells = row_loop.cells.iter().map(|(free, _)| free.variable());
        quote!(__rt::Axis { staged: &[#(#columns),*], incomplete: &[#(#cells),*] })
    });
    let constants = schedule.constants.iter().map(|&constant| id(constant));
    let (name, asked_to_optimise) = (spelling(&source.name), asked_to_optimise());
    quote! {
        __rt::Spec {
            name: #name,
            nodes: &[#(#nodes),*],
            variables: &[#(#variables),*],
            unknowns: &[#(#unknowns),*],
            requirements: &[#(#requirements),*],
            axes: &[#(#axes),*],
            constants: &[#(#constants),*],
            density: __density,
            optimised: #asked_to_optimise || !::core::cfg!(debug_assertions),
        }
    }
}

fn node<'g>(term: Term<'g>, id: impl Fn(Term<'g>) -> usize) -> TokenStream {
    let op = match term.op().map(id) {
        Op::Number(bits) => {
            let value = float(f64::from_bits(bits));
            quote!(Number(#value))
        }
        Op::Leaf(leaf, variable) => {
            let leaf = variant(leaf);
            quote!(Leaf(__rt::Leaf::#leaf, #variable))
        }
        Op::Unary(op, x) => {
            let op = variant(op);
            quote!(Unary(__rt::Unary::#op, #x))
        }
        Op::Binary(op, x, y) => {
            let op = variant(op);
            quote!(Binary(__rt::Binary::#op, #x, #y))
        }
        Op::Select(condition, x, y) => quote!(Select(#condition, #x, #y)),
        Op::Reduce(op, axis, x) => {
            let op = variant(op);
            quote!(Reduce(__rt::Reduction::#op, #axis, #x))
        }
    };
    quote!(__rt::Node::#op)
}

fn variable(variable: &Variable, value: usize) -> TokenStream {
    let kind = match variable.field {
        Some(field) if variable.is_column() => {
            let (header, element, incomplete) =
                (&field.header, variant(field.element), variable.has_gaps());
            quote!(Column(__rt::Column { header: #header, element: __rt::Element::#element, incomplete: #incomplete }))
        }
        Some(_) => quote!(Constant),
        None if variable.is_parameter() => quote!(Parameter),
        None => quote!(Derived),
    };
    let (name, axis) = (&variable.name, option(variable.axes.iter().next()));
    quote!(__rt::Variable { name: #name, kind: __rt::Kind::#kind, axis: #axis, value: #value })
}

/// The runtime's enums use the same names as ours.
fn variant(ours: impl std::fmt::Debug) -> Ident {
    format_ident!("{}", format!("{ours:?}"))
}

fn option(index: Option<usize>) -> TokenStream {
    match index {
        Some(index) => quote!(::core::option::Option::Some(#index)),
        None => quote!(::core::option::Option::None),
    }
}

/// No `cfg` tells the optimisation level, but this code runs inside the compiler of the user's
/// crate, whose command line does.
fn asked_to_optimise() -> bool {
    let level =
        |argument: std::ffi::OsString| Some(argument.to_str()?.split_once("opt-level=")?.1 != "0");
    std::env::args_os().filter_map(level).next_back().unwrap_or(false)
}
