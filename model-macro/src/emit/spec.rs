//! The model as a table, for all that the runtime does outside the gradient: checking and staging
//! data, and computing `let`s. A table costs the user's build far less than code would.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::cell::RefCell;
use std::collections::HashMap;

use super::{float, option};
use crate::check::{Scope, Variable};
use crate::graph::{Axes, Axis, Op, Reduction, Routine, Term, reachable};
use crate::lower::{Model, Requirement};
use crate::schedule::{self, Schedule, Step};
use crate::syntax::{Source, spelling};

/// Numbers the nodes as they are first mentioned, operands first.
#[derive(Default)]
struct Table<'g> {
    ids: RefCell<HashMap<Term<'g>, usize>>,
    nodes: RefCell<Vec<TokenStream>>,
    spaces: RefCell<Vec<Axes>>,
}

impl<'g> Table<'g> {
    fn id(&self, root: Term<'g>) -> usize {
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

    fn ids(&self, terms: impl IntoIterator<Item = Term<'g>>) -> TokenStream {
        let ids = terms.into_iter().map(|term| self.id(term));
        quote!(&[#(#ids),*])
    }

    fn space(&self, axes: Axes) -> usize {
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

    fn step(&self, step: &Step<'g>, schedule: &Schedule<'g>) -> TokenStream {
        let buffer = |term| schedule.buffer(term);
        let element = |array, offset| {
            let (buffer, offset) = (buffer(array), self.id(offset));
            quote!(Element { buffer: #buffer, offset: #offset })
        };
        let whole = |result: Term<'g>, operands: Vec<Term<'g>>, routine: TokenStream| {
            let (result, operands) = (buffer(result), operands.into_iter().map(buffer));
            quote!(Whole { routine: #routine, operands: &[#(#operands),*], result: #result })
        };
        let step = match step {
            Step::Scalar(term) if let Op::Gather(array, offset) = term.op() => {
                element(array, offset)
            }
            &Step::Deposit { buffer, offset, .. } => element(buffer, offset),
            Step::Routine(term) if let Op::Routine(routine, axis, _, operands) = term.op() => {
                let routine = variant("Routine", routine);
                whole(*term, operands, option(Some(quote!((#routine, #axis)))))
            }
            Step::Scalar(_) | Step::Routine(_) => quote!(Scalar),
            Step::Recursion(recursion) => {
                whole(recursion.scan, recursion.buffers().collect(), option(None::<usize>))
            }
            Step::Loop(pass) => {
                let (space, staged) =
                    (self.space(pass.axes), self.ids(pass.columns.iter().copied()));
                let cells = pass.cells.iter().map(|free| free.variable());
                let (offsets, into): (Vec<_>, Vec<_>) = pass
                    .links
                    .iter()
                    .map(|&(offsets, into)| (self.id(offsets), self.space(into)))
                    .unzip();
                quote!(Loop(__rt::Loop { space: #space, staged: #staged, cells: &[#(#cells),*], links: &[#((#offsets, #into)),*] }))
            }
        };
        quote!(__rt::Step::#step)
    }

    fn requirement(&self, requirement: &Requirement<'g>) -> TokenStream {
        let Requirement { role, words, context, shows_value, .. } = requirement;
        let parts =
            [requirement.value, requirement.holds, requirement.applies, requirement.needs_unknowns];
        let axes = parts.iter().map(|part| part.axes()).fold(Axes::default(), Axes::union);
        let [value, holds, applies, needs_unknowns] =
            parts.map(|part| self.id(if part.is_scalar() { part } else { part.spread(axes) }));
        let space = self.space(axes);
        quote! {
            __rt::Requirement {
                space: #space, value: #value, holds: #holds, applies: #applies, needs_unknowns: #needs_unknowns,
                role: #role, words: #words, shows_value: #shows_value, context: #context,
            }
        }
    }
}

fn tagged<const N: usize>(name: &str, fields: [TokenStream; N]) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(#name(#(#fields),*))
}

/// The runtime's enums use the same names as ours.
fn variant(kind: &str, ours: impl std::fmt::Debug) -> TokenStream {
    let [kind, name]: [Ident; 2] =
        [kind.to_owned(), format!("{ours:?}")].map(|name| format_ident!("{name}"));
    quote!(__rt::#kind::#name)
}

pub fn value<'g>(
    source: &Source,
    scope: &Scope,
    model: &Model<'g>,
    schedule: &Schedule<'g>,
) -> TokenStream {
    let (table, graph) = (Table::default(), schedule.log_density.graph);
    let variables = scope.variables.iter().zip(&model.variables).map(|(variable, (value, axes))| {
        let (kind, name, space) = (kind(variable, scope), &variable.name, axes.iter().copied().collect());
        let (value, space) = (table.id(value.spread(space)), table.space(space));
        quote!(__rt::Variable { name: #name, kind: __rt::Kind::#kind, axes: &[#(#axes),*], space: #space, value: #value })
    });
    let unknowns = model.unknowns.iter().map(|unknown| {
        let (variable, value, mask) = (unknown.variable, table.id(unknown.value), table.id(unknown.mask));
        let observed = option(unknown.free_if_observed.map(|free| table.id(free)));
        let is_cholesky = |term: &Term| term.moves() && matches!(term.op(), Op::Routine(Routine::Cholesky, ..));
        let is_curved = reachable([unknown.value], Term::moves).iter().any(is_cholesky);
        quote!(__rt::Unknown { variable: #variable, value: #value, mask: #mask, free_if_observed: #observed, is_curved: #is_curved })
    });
    let requirements = model.requirements.iter().map(|requirement| table.requirement(requirement));
    let steps = schedule.steps.iter().map(|step| table.step(step, schedule));
    let buffers = schedule.buffers.iter().map(|&buffer| {
        let (space, data) =
            (table.space(buffer.axes()), option((!buffer.moves()).then(|| table.id(buffer))));
        let is_sum = schedule::is_sum(buffer);
        quote!(__rt::Buffer { space: #space, data: #data, is_sum: #is_sum })
    });
    let constants = table.ids(schedule.constants.iter().copied());
    let parts = quote! {
        variables: &[#(#variables),*],
        unknowns: &[#(#unknowns),*],
        requirements: &[#(#requirements),*],
        steps: &[#(#steps),*],
        buffers: &[#(#buffers),*],
        constants: #constants,
    };
    let all_axes = graph.axes.borrow().clone();
    let axes = all_axes.iter().map(axis);
    let spaces = table
        .spaces
        .take()
        .into_iter()
        .map(|space| space.iter().collect::<Vec<_>>())
        .map(|axes| quote!(&[#(#axes),*]));
    let (nodes, name, asked_to_optimise) =
        (table.nodes.take(), spelling(&source.name), asked_to_optimise());
    quote! {
        __rt::Spec {
            name: #name,
            axes: &[#(#axes),*],
            spaces: &[#(#spaces),*],
            nodes: &[#(#nodes),*],
            #parts
            density: __density,
            optimised: #asked_to_optimise || !::core::cfg!(debug_assertions),
        }
    }
}

fn axis(axis: &Axis) -> TokenStream {
    let axis = match axis {
        Axis::Rows(column) => quote!(Rows(#column)),
        Axis::Labels(column) => quote!(Labels(#column)),
        Axis::Steps(column) => quote!(Steps(#column)),
        Axis::Columns(matrix) => quote!(Columns(#matrix)),
        Axis::Range(start, end) => {
            let (start, len) = (*start as usize, (end - start) as usize);
            quote!(Range { start: #start, len: #len })
        }
        Axis::States(_, len) => quote!(Range { start: 0, len: #len }),
        Axis::Terms(terms) => quote!(Terms(&[#(#terms),*])),
        Axis::Twin(original) => return self::axis(original),
    };
    quote!(__rt::Axis::#axis)
}

fn kind(variable: &Variable, scope: &Scope) -> TokenStream {
    let Some(field) = variable.field.filter(|_| variable.has_rows()) else {
        return match () {
            () if variable.field.is_some() => quote!(Constant),
            () if variable.is_parameter() => quote!(Parameter),
            () => quote!(Derived),
        };
    };
    let (headers, element, true_if) = (
        &field.marks.headers,
        variant("Element", field.element),
        option(field.marks.true_if.as_ref()),
    );
    let (incomplete, names_rows) = (variable.has_gaps(), field.marks.names_rows);
    let rows = match variable.rows {
        Some(Axis::Rows(first)) => first,
        _ => unreachable!("Lacuna's bug: a column has no rows"),
    };
    let (labels, group) = (option(variable.labels), option(variable.group));
    let categories = variable.labels.map_or(&[][..], |labels| scope.categories(labels));
    quote! {
        Column(__rt::Column {
            headers: &[#(#headers),*], element: #element, incomplete: #incomplete, true_if: #true_if,
            rows: #rows, labels: #labels, categories: &[#(#categories),*], group: #group, names_rows: #names_rows,
        })
    }
}

/// No `cfg` tells the optimisation level, but this code runs inside the compiler of the user's
/// crate, whose command line does.
fn asked_to_optimise() -> bool {
    let level =
        |argument: std::ffi::OsString| Some(argument.to_str()?.split_once("opt-level=")?.1 != "0");
    std::env::args_os().filter_map(level).next_back().unwrap_or(false)
}
