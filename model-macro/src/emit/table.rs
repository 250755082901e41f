//! The graph as a list of nodes, for the runtime to interpret.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::cell::RefCell;
use std::collections::HashMap;

use super::{float, option};
use crate::graph::{Axes, Op, Reduction, Term, reachable};

/// Numbers the nodes as they are first mentioned, operands first.
#[derive(Default)]
pub struct Table<'g> {
    ids: RefCell<HashMap<Term<'g>, usize>>,
    pub nodes: RefCell<Vec<TokenStream>>,
    pub spaces: RefCell<Vec<Axes>>,
}

impl<'g> Table<'g> {
    pub fn id(&self, root: Term<'g>) -> usize {
        let is_new = |term| !self.ids.borrow().contains_key(&term);
        for term in
            reachable([root], is_new).into_iter().filter(|&term| is_new(term)).collect::<Vec<_>>()
        {
            let (op, space, moves) = (self.operation(term), self.space(term.axes()), term.moves());
            self.ids.borrow_mut().insert(term, self.nodes.borrow().len());
            self.nodes
                .borrow_mut()
                .push(quote!(__rt::Node { op: __rt::Op::#op, space: #space, moves: #moves }));
        }
        self.ids.borrow()[&root]
    }

    /// For reading at the elements of these axes.
    pub fn id_over(&self, axes: Axes, term: Term<'g>) -> usize {
        self.id(if term.is_scalar() { term } else { term.spread(axes) })
    }

    pub fn ids(&self, terms: impl IntoIterator<Item = Term<'g>>) -> TokenStream {
        let ids = terms.into_iter().map(|term| self.id(term));
        quote!(&[#(#ids),*])
    }

    pub fn space(&self, axes: Axes) -> usize {
        let mut spaces = self.spaces.borrow_mut();
        let known = spaces.iter().position(|&space| space == axes);
        known.unwrap_or_else(|| {
            spaces.push(axes);
            spaces.len() - 1
        })
    }

    fn operation(&self, term: Term<'g>) -> TokenStream {
        match term.op().map(|operand| self.ids.borrow()[&operand]) {
            Op::Number(bits) => tagged("Number", [float(f64::from_bits(bits))]),
            Op::Leaf(leaf, variable) => tagged("Leaf", [variant("Leaf", leaf), quote!(#variable)]),
            Op::Position(_, axis) => quote!(Position(#axis)),
            Op::Length(axis) => quote!(Length(#axis)),
            Op::Label(axis, text) => quote!(Label(#axis, #text)),
            Op::Unary(op, x) => tagged("Unary", [variant("Unary", op), quote!(#x)]),
            Op::Binary(op, x, y) => tagged("Binary", [variant("Binary", op), quote!(#x, #y)]),
            Op::Select(condition, x, y) => quote!(Select(#condition, #x, #y)),
            Op::Call(callee, arguments) => {
                let function = format_ident!("__function{}", callee.function);
                tagged(
                    "Call",
                    [quote!(#function), option(callee.partial), quote!(&[#(#arguments),*])],
                )
            }
            Op::Reduce(reduction, axes, x) => {
                let reduction = match reduction {
                    Reduction::ObservedQuantile(part, whole) => {
                        quote!(__rt::Reduction::ObservedQuantile(#part, #whole))
                    }
                    plain => variant("Reduction", plain),
                };
                let space = self.space(axes);
                quote!(Reduce(#reduction, #space, #x))
            }
            Op::Gather(source, offsets) => quote!(Gather(#source, #offsets)),
            Op::Scatter(_, pairs) => quote!(Scatter(&[#(#pairs),*])),
            Op::Routine(routine, axis, _, operands) => {
                tagged("Routine", [variant("Routine", routine), quote!(#axis, &[#(#operands),*])])
            }
            Op::Scan(body, _) => quote!(Scan(#body)),
        }
    }
}

fn tagged<const N: usize>(name: &str, fields: [TokenStream; N]) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(#name(#(#fields),*))
}

/// The runtime's enums use the same names as ours.
pub fn variant(kind: &str, ours: impl std::fmt::Debug) -> TokenStream {
    let [kind, name]: [Ident; 2] =
        [kind.to_owned(), format!("{ours:?}")].map(|name| format_ident!("{name}"));
    quote!(__rt::#kind::#name)
}
