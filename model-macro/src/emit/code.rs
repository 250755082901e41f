//! Straight-line code for element-wise nodes, on scalars or on a block of rows.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::{HashMap, HashSet};

use super::{float, option};
use crate::graph::{Binary, Op, Term};

#[derive(Clone, Default)]
pub struct Code<'g> {
    pub statements: TokenStream,
    locals: HashMap<Term<'g>, TokenStream>,
    /// Those computed here, which can be fused into their users.
    own: HashSet<Term<'g>>,
    pub on_vectors: bool,
    /// Conditions that are the mask of the coordinates with this number in the loop.
    pub masks: HashMap<Term<'g>, usize>,
    /// Values that matter only where those coordinates exist.
    pub only_for_gaps: HashMap<Term<'g>, usize>,
}

impl<'g> Code<'g> {
    /// For a closure, which sees the locals so far.
    pub fn nested(&self) -> Self {
        Self { locals: self.locals.clone(), ..Self::default() }
    }

    pub fn bind(&mut self, term: Term<'g>, value: TokenStream) {
        let local = format_ident!("__v{}", self.locals.len());
        self.statements.extend(quote!(let #local = #value;));
        self.locals.insert(term, quote!(#local));
    }

    fn literal(&self, value: f64) -> TokenStream {
        let value = float(value);
        if self.on_vectors { quote!(__block.constant(#value)) } else { value }
    }

    fn own(&self, term: Term<'g>) -> Option<Op<Term<'g>>> {
        self.own.contains(&term).then(|| term.op())
    }

    pub fn number(&self, term: Term<'g>) -> TokenStream {
        match term.as_number() {
            Some(value) => self.literal(value),
            None if self.masks.contains_key(&term) => {
                self.select(term, self.literal(1.0), self.literal(0.0))
            }
            None => self
                .locals
                .get(&term)
                .unwrap_or_else(|| panic!("Lacuna's bug: {term} is used before it is computed"))
                .clone(),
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
        let (mask, if_true, if_false) = match (self.masks.get(&condition), self.own(condition)) {
            (Some(cell), _) => (quote!(__block.missing(#cell)), if_true, if_false),
            (_, Some(Op::Binary(op, x, y))) if op.is_comparison() => {
                (self.call(op, &[x, y]), if_true, if_false)
            }
            _ => (self.call(Binary::Equal, &[condition, condition.number(0.0)]), if_false, if_true),
        };
        quote!(__rt::Real::select(#mask, #if_true, #if_false))
    }

    /// `term + addend`. Rust never fuses a product into a sum by itself.
    pub fn plus(&self, term: Term<'g>, addend: TokenStream) -> TokenStream {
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

    pub fn compute(&mut self, term: Term<'g>) {
        self.own.insert(term);
        let mut value = match term.op() {
            Op::Unary(op, x) => self.call(op, &[x]),
            Op::Binary(Binary::Spread, x, _) => self.number(x),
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
            Op::Call(callee, arguments) => {
                let (function, partial) =
                    (format_ident!("__function{}", callee.function), option(callee.partial));
                let arguments = arguments.iter().map(|&argument| self.number(argument));
                quote!(__rt::Real::call([#(#arguments),*], #partial, #function))
            }
            _ => unreachable!("Lacuna's bug: {term} is not element-wise"),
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
            .iter()
            .find_map(|x| self.only_for_gaps.get(x).copied())
            .filter(|_| !is_choice)
    }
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
