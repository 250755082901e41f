//! The log density and its gradient, step by step. A step is known to the runtime by its number.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::code::Code;
use crate::graph::{Graph, Op, Stage, Term};
use crate::schedule::{self, Loop, Output, Recursion, Schedule, Step};

pub fn function(schedule: &Schedule) -> TokenStream {
    let mut code = Code::default();
    for (index, &term) in schedule.constants.iter().enumerate() {
        code.bind(term, quote!(__constants[#index]));
    }
    for (index, &(free, _)) in schedule.parameters.iter().enumerate() {
        code.bind(free, quote!(__parameters[#index]));
    }
    for (number, step) in schedule.steps.iter().enumerate() {
        match step {
            Step::Scalar(term) if term.op().is_elementwise() => code.compute(*term),
            Step::Scalar(term) => code.bind(*term, quote!(__buffers[__plan.element(#number)])),
            Step::Deposit { value, .. } => {
                let value = code.number(*value);
                code.statements.extend(quote!(__buffers[__plan.element(#number)] += #value;));
            }
            Step::Routine(_) => {
                code.statements.extend(quote!(__plan.run_routine(#number, __buffers);))
            }
            Step::Recursion(recursion) => run_recursion(&mut code, number, recursion),
            Step::Loop(pass) => run_loop(&mut code, number, pass, schedule),
        }
    }

    let (constants, parameters) = (schedule.constants.len(), schedule.parameters.len());
    let derivatives = schedule.parameters.iter().map(|&(_, derivative)| code.number(derivative));
    let (statements, log_density) = (&code.statements, code.number(schedule.log_density));
    let has_scatter = schedule.buffers.iter().copied().any(schedule::is_sum);
    let clear = has_scatter.then(|| quote!(__plan.clear_sums(__buffers);));
    let functions = functions(schedule.log_density.graph);
    quote! {
        #functions
        fn __density(__plan: &__rt::Plan, __buffers: &mut [__rt::F64], __position: &[__rt::F64], __gradient: &mut [__rt::F64]) -> __rt::F64 {
            let __constants = __plan.constants::<#constants>();
            let __parameters = __plan.parameters::<#parameters>(__position);
            #clear
            #statements
            __plan.set_derivatives::<#parameters>(__gradient, [#(#derivatives),*]);
            #log_density
        }
    }
}

fn functions(graph: &Graph) -> TokenStream {
    let wrapper = |(number, (path, count)): (usize, &(TokenStream, usize))| {
        let (name, positions) = (format_ident!("__function{number}"), 0..*count);
        quote! {
            #[inline]
            fn #name(__arguments: &[__rt::Dual64]) -> __rt::Dual64 {
                #path(#(__arguments[#positions]),*)
            }
        }
    };
    graph.functions.borrow().iter().enumerate().map(wrapper).collect()
}

fn run_recursion<'g>(code: &mut Code<'g>, number: usize, recursion: &Recursion<'g>) {
    let mut inner = code.nested();
    let reads = recursion.inputs.iter().copied().chain(recursion.earlier.iter().map(|read| read.0));
    for (index, term) in reads.enumerate() {
        inner.bind(term, quote!(__reads[#index]));
    }
    recursion.body.iter().for_each(|&term| inner.compute(term));
    let (inputs, reads) =
        (recursion.inputs.len(), recursion.inputs.len() + recursion.earlier.len());
    let (statements, result) = (&inner.statements, inner.number(recursion.result));
    code.statements.extend(quote!(__plan.run_recursion::<#inputs, #reads>(#number, __buffers, |__reads| { #statements #result });));
}

fn run_loop<'g>(code: &mut Code<'g>, number: usize, pass: &Loop<'g>, schedule: &Schedule<'g>) {
    let sums: Vec<Term> = pass
        .outputs
        .iter()
        .filter_map(|output| if let Output::Sum(sum) = output { Some(*sum) } else { None })
        .collect();
    let sizes = [pass.scalars.len(), pass.columns.len(), pass.cells.len(), sums.len()];
    let (sizes, sum_count) = (quote!(#(#sizes),*), sums.len());
    let products = pass.outputs.iter().filter(|output| output.is_product()).count();
    let links = pass.links.len();
    let inputs: Vec<_> = pass.scalars.iter().map(|&scalar| code.number(scalar)).collect();
    let (name, body) = (format_ident!("__Loop{number}"), loop_body(pass, schedule));
    code.statements.extend(quote! {
        struct #name;
        impl __rt::LoopBody<#sizes> for #name {
            const PRODUCTS: ::core::primitive::usize = #products;
            const LINKS: ::core::primitive::usize = #links;
            #[inline(always)]
            fn step<__S: __rt::Simd>(__block: &mut __rt::Block<'_, __S>, __sums: &mut [__rt::Lanes<__S>; #sum_count]) {
                #body
            }
        }
        let __totals = __plan.run_loop::<#name, #sizes>(#number, [#(#inputs),*], __buffers, __position, __gradient);
    });
    for (index, sum) in sums.into_iter().enumerate() {
        code.bind(sum, quote!(__totals[#index]));
    }
}

fn loop_body<'g>(pass: &Loop<'g>, schedule: &Schedule<'g>) -> TokenStream {
    let buffer = |term| schedule.buffer(term);
    let link = |offsets, array: Term| {
        pass.links
            .iter()
            .position(|&link| link == (offsets, array.axes()))
            .expect("Lacuna's bug: offsets have no link")
    };
    let cell = |free| {
        pass.cells
            .iter()
            .position(|&cell| cell == free)
            .expect("Lacuna's bug: a coordinate is not in its loop")
    };

    let mut code = Code::default();
    code.on_vectors = true;
    code.masks.extend(pass.masks.iter().map(|&(mask, free)| (mask, cell(free))));
    code.only_for_gaps.extend(
        pass.cells
            .iter()
            .filter(|free| free.stage() == Stage::Cells)
            .map(|&free| (free, cell(free))),
    );
    for (terms, method) in [
        (&pass.cells, quote!(free)),
        (&pass.scalars, quote!(scalar)),
        (&pass.columns, quote!(column)),
    ] {
        terms
            .iter()
            .enumerate()
            .for_each(|(index, &term)| code.bind(term, quote!(__block.#method(#index))));
    }
    for (term, index) in pass.buffers.iter().map(|&term| (term, buffer(term))) {
        code.bind(term, quote!(__block.load(#index)));
    }
    for &term in &pass.body {
        if let Op::Gather(source, offsets) = term.op() {
            let (buffer, link) = (buffer(source), link(offsets, source));
            code.bind(term, quote!(__block.gather(#buffer, #link)));
        } else {
            code.compute(term);
        }
    }

    let mut sums = (0usize..).map(|index| quote!(__sums[#index]));
    let write = |output: &Output<'g>| {
        let value = code.number(output.value());
        match *output {
            Output::Sum(_) => {
                let sum = sums.next();
                let updated = if output.is_product() {
                    quote!(__rt::compound(#sum, #value))
                } else {
                    code.plus(output.value(), quote!(#sum))
                };
                quote!(#sum = #updated;)
            }
            Output::Store(array) => {
                let buffer = buffer(array);
                quote!(__block.store(#buffer, #value);)
            }
            Output::Scatter { buffer: array, offsets, .. } => {
                let (buffer, link) = (buffer(array), link(offsets, array));
                quote!(__block.scatter(#buffer, #link, #value);)
            }
            Output::Derivative { free, .. } => {
                let cell = cell(free);
                quote!(__block.set_derivative(#cell, #value);)
            }
        }
    };
    let writes: TokenStream = pass.outputs.iter().map(write).collect();
    TokenStream::from_iter([code.statements, writes])
}
