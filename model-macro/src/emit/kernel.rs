//! The log density and its gradient: scalars, one fused loop body for each axis, then scalars.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::HashMap;

use super::float;
use crate::graph::{Binary, Leaf, Op, Reduction, Term, VariableId};
use crate::schedule::{Loop, Schedule};

pub fn function(schedule: &Schedule) -> TokenStream {
    let mut code = Code::default();
    for (index, &term) in schedule.constants.iter().enumerate() {
        code.bind(term, quote!(__constants[#index]));
    }
    for (index, &(free, _)) in schedule.parameters.iter().enumerate() {
        code.bind(free, quote!(__parameters[#index]));
    }
    schedule.before.iter().for_each(|&term| code.compute(term));
    for (axis, row_loop) in schedule.loops.iter().enumerate() {
        if !(row_loop.sums.is_empty() && row_loop.cells.is_empty()) {
            code.run_loop(axis, row_loop);
        }
    }
    schedule.after.iter().for_each(|&term| code.compute(term));

    let (constants, parameters) = (schedule.constants.len(), schedule.parameters.len());
    let derivatives = schedule.parameters.iter().map(|&(_, derivative)| code.number(derivative));
    let (statements, log_density) = (&code.statements, code.number(schedule.log_density));
    quote! {
        fn __density(__plan: &__rt::Plan, __position: &[__rt::F64], __gradient: &mut [__rt::F64]) -> __rt::F64 {
            let __constants = __plan.constants::<#constants>();
            let __parameters = __plan.parameters::<#parameters>(__position);
            #statements
            __plan.set_derivatives::<#parameters>(__gradient, [#(#derivatives),*]);
            #log_density
        }
    }
}

/// Straight-line code, on scalars or on a block of rows.
#[derive(Default)]
struct Code<'g> {
    statements: TokenStream,
    locals: HashMap<Term<'g>, TokenStream>,
    /// In a loop, the number of each incomplete column.
    cells: Option<HashMap<VariableId, usize>>,
    /// Values that matter only in the missing cells of that column.
    only_for_gaps: HashMap<Term<'g>, usize>,
}

impl<'g> Code<'g> {
    fn bind(&mut self, term: Term<'g>, value: TokenStream) {
        let local = format_ident!("__v{}", self.locals.len());
        self.statements.extend(quote!(let #local = #value;));
        self.locals.insert(term, quote!(#local));
    }

    fn literal(&self, value: f64) -> TokenStream {
        let value = float(value);
        if self.cells.is_some() { quote!(__block.constant(#value)) } else { value }
    }

    fn cell(&self, term: Term, kind: Leaf) -> Option<usize> {
        match term.op() {
            Op::Leaf(leaf, variable) if leaf == kind => Some(self.cells.as_ref()?[&variable]),
            _ => None,
        }
    }

    /// The operation of a term that this code computes itself, and so can fuse into its user.
    fn own(&self, term: Term<'g>) -> Option<Op<Term<'g>>> {
        let here = term.moves() && term.is_scalar() == self.cells.is_none();
        here.then(|| term.op())
    }

    fn number(&self, term: Term<'g>) -> TokenStream {
        match term.as_number() {
            Some(value) => self.literal(value),
            None if term.is_leaf(Leaf::Missing) => {
                self.select(term, self.literal(1.0), self.literal(0.0))
            }
            None => self.locals[&term].clone(),
        }
    }

    fn call(&self, op: impl std::fmt::Debug, operands: &[Term<'g>]) -> TokenStream {
        let method = format_ident!("{}", method_name(&format!("{op:?}")));
        let operands = operands.iter().map(|&operand| self.number(operand));
        quote!(__rt::Real::#method(#(#operands),*))
    }

    fn select(
        &self,
        condition: Term<'g>,
        if_true: TokenStream,
        if_false: TokenStream,
    ) -> TokenStream {
        if let Some(cell) = self.cell(condition, Leaf::Missing) {
            return quote!(__rt::Real::select(__block.missing(#cell), #if_true, #if_false));
        }
        match self.own(condition) {
            Some(Op::Binary(op, x, y)) if op.is_comparison() => {
                let mask = self.call(op, &[x, y]);
                quote!(__rt::Real::select(#mask, #if_true, #if_false))
            }
            _ => {
                let is_false = self.call(Binary::Equal, &[condition, condition.number(0.0)]);
                quote!(__rt::Real::select(#is_false, #if_false, #if_true))
            }
        }
    }

    /// `term + addend`. Rust never fuses a product into a sum by itself.
    fn plus(&self, term: Term<'g>, addend: TokenStream) -> TokenStream {
        if let Some((x, y)) = self.product(term) {
            return quote!(__rt::Real::mul_add(#x, #y, #addend));
        }
        let term = self.number(term);
        quote!(__rt::Real::add(#term, #addend))
    }

    fn product(&self, term: Term<'g>) -> Option<(TokenStream, TokenStream)> {
        match self.own(term)? {
            Op::Binary(Binary::Mul, x, y) => Some((self.number(x), self.number(y))),
            _ => None,
        }
    }

    fn compute(&mut self, term: Term<'g>) {
        let mut value = match term.op() {
            Op::Leaf(..) => return,
            Op::Unary(op, x) => self.call(op, &[x]),
            Op::Binary(Binary::Add, x, y) if self.product(y).is_some() => {
                self.plus(y, self.number(x))
            }
            Op::Binary(Binary::Add, x, y) => self.plus(x, self.number(y)),
            Op::Binary(Binary::Sub, x, y) if let Some((a, b)) = self.product(y) => {
                let x = self.number(x);
                quote!(__rt::Real::mul_add(__rt::Real::neg(#a), #b, #x))
            }
            Op::Binary(op, ..) if op.is_comparison() => {
                self.select(term, self.literal(1.0), self.literal(0.0))
            }
            Op::Binary(op, x, y) => self.call(op, &[x, y]),
            Op::Select(condition, x, y) => self.select(condition, self.number(x), self.number(y)),
            Op::Number(_) | Op::Reduce(..) => unreachable!("Lacuna's bug: {term} was scheduled"),
        };
        if let Some(cell) = self.gaps_served(term) {
            self.only_for_gaps.insert(term, cell);
            if matches!(term.op(), Op::Unary(op, _) if op.is_costly()) {
                let zero = self.literal(0.0);
                value = quote!(if __block.any_missing(#cell) { #value } else { #zero });
            }
        }
        self.bind(term, value);
    }

    /// A function of a cell's coordinate means nothing where the cell is observed.
    fn gaps_served(&self, term: Term<'g>) -> Option<usize> {
        let is_choice = matches!(term.op(), Op::Select(..));
        term.op()
            .operands()
            .find_map(|x| self.only_for_gaps.get(&x).copied())
            .filter(|_| !is_choice)
    }

    fn run_loop(&mut self, axis: usize, row_loop: &Loop<'g>) {
        let Loop { scalars, columns, sums, cells, .. } = row_loop;
        let sizes = [scalars.len(), columns.len(), cells.len(), sums.len()];
        let sizes = quote!(#(#sizes),*);
        let (sum_count, cell_count) = (sums.len(), cells.len());
        let products = sums
            .iter()
            .filter(|sum| matches!(sum.op(), Op::Reduce(Reduction::SumLn1p, ..)))
            .count();
        let body = loop_body(row_loop);
        let inputs = scalars.iter().map(|&scalar| self.number(scalar));
        let name = format_ident!("__Rows{axis}");
        let call = quote! {
            struct #name;
            impl __rt::LoopBody<#sizes> for #name {
                const PRODUCTS: ::core::primitive::usize = #products;
                #[inline(always)]
                fn step<__S: __rt::Simd>(
                    __block: &__rt::Block<'_, __S>,
                    __sums: &mut [__rt::Lanes<__S>; #sum_count],
                ) -> [__rt::Lanes<__S>; #cell_count] {
                    #body
                }
            }
            let __totals = __plan.sum_rows::<#name, #sizes>(#axis, [#(#inputs),*], __position, __gradient);
        };
        self.statements.extend(call);
        for (index, &sum) in sums.iter().enumerate() {
            self.bind(sum, quote!(__totals[#index]));
        }
    }
}

fn loop_body(row_loop: &Loop) -> TokenStream {
    let mut code = Code::default();
    let mut cells = HashMap::new();
    for (index, &(free, _)) in row_loop.cells.iter().enumerate() {
        cells.insert(free.variable(), index);
        code.only_for_gaps.insert(free, index);
        code.bind(free, quote!(__block.free(#index)));
    }
    code.cells = Some(cells);
    for (index, &scalar) in row_loop.scalars.iter().enumerate() {
        code.bind(scalar, quote!(__block.scalar(#index)));
    }
    for (index, &column) in row_loop.columns.iter().enumerate() {
        code.bind(column, quote!(__block.column(#index)));
    }
    row_loop.body.iter().for_each(|&term| code.compute(term));

    let updates = row_loop.sums.iter().enumerate().map(|(index, sum)| {
        let sum_so_far = quote!(__sums[#index]);
        let updated = match sum.op() {
            Op::Reduce(Reduction::Sum, _, row) => code.plus(row, sum_so_far.clone()),
            Op::Reduce(Reduction::SumLn1p, _, row) => {
                let row = code.number(row);
                quote!(__rt::compound(#sum_so_far, #row))
            }
            _ => unreachable!("Lacuna's bug: {sum} is not a sum"),
        };
        quote!(#sum_so_far = #updated;)
    });
    let derivatives = row_loop.cells.iter().map(|&(_, derivative)| code.number(derivative));
    let statements = &code.statements;
    quote!(#statements #(#updates)* [#(#derivatives),*])
}

/// `LessEqual` is the method `less_equal`, and `Ln1p` is `ln_1p`.
fn method_name(variant: &str) -> String {
    let mut name = String::new();
    for (previous, letter) in " ".chars().chain(variant.chars()).zip(variant.chars()) {
        if previous.is_ascii_lowercase() && !letter.is_ascii_lowercase() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
