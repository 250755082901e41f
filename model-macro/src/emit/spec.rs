//! The model as a table, for all that the runtime does outside the gradient: checking and staging
//! data, and computing `let`s. A table costs the user's build far less than code would.

use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;

use super::option;
use super::table::{Table, variant};
use crate::check::{Scope, Variable};
use crate::graph::{Axes, Axis, Op, Routine, Term, reachable};
use crate::lower::{Bundle, Centring, Discrete, Integral, Level, Model, Reported, Requirement};
use crate::schedule::{self, Output, Roles, Schedule, Step};
use crate::syntax::{Source, spelling};

impl<'g> Table<'g> {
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
                let gathered = pass.body.iter().filter_map(|term| {
                    if let Op::Gather(source, _) = term.op() { Some(source) } else { None }
                });
                let reads =
                    BTreeSet::from_iter(gathered.chain(pass.buffers.iter().copied()).map(buffer));
                let writes =
                    BTreeSet::from_iter(pass.outputs.iter().filter_map(Output::buffer).map(buffer));
                let is_for_cells = pass.outputs.iter().all(Output::is_for_cells);
                let cost = pass.body.len() + pass.outputs.len();
                quote! {
                    Loop(__rt::Loop {
                        space: #space, staged: #staged, cells: &[#(#cells),*], links: &[#((#offsets, #into)),*],
                        reads: &[#(#reads),*], writes: &[#(#writes),*], cost: #cost, is_for_cells: #is_for_cells,
                    })
                }
            }
        };
        quote!(__rt::Step::#step)
    }

    fn centring(&self, centring: &Centring<'g>) -> TokenStream {
        let Centring { variable, axes, shared, initial, information, .. } = *centring;
        let [covers, offsets] =
            [centring.covers, centring.offsets].map(|term| self.id_over(axes, term));
        let (parts, shared) =
            (centring.parts.map(|part| self.id_over(axes, part)), self.space(shared));
        quote! {
            __rt::Centring {
                variable: #variable, covers: #covers, shared: #shared, offsets: #offsets,
                initial: #initial, information: #information, parts: [#(#parts),*],
            }
        }
    }

    fn integral(&self, integral: &Integral<'g>) -> TokenStream {
        let Integral { variable, axes, mask, mean, sd } = *integral;
        let [mask, mean, sd] = [mask, mean, sd].map(|term| self.id_over(axes, term));
        quote!(__rt::Integral { variable: #variable, mask: #mask, mean: #mean, sd: #sd })
    }

    fn roles(&self, axes: Axes, roles: &Roles<'g>) -> TokenStream {
        let (space, applies) = (self.space(axes), self.id_over(axes, roles.applies));
        let [keys, linear, quadratic] =
            [&roles.keys, &roles.linear, &roles.quadratic].map(|all| self.ids(all.iter().copied()));
        quote!(__rt::Roles { space: #space, applies: #applies, keys: #keys, linear: #linear, quadratic: #quadratic })
    }

    fn bundle(&self, bundle: &Bundle<'g>) -> TokenStream {
        let (space, [vectors, along, axis]) = (self.space(bundle.cells), bundle.axes);
        let [keys, columns] = [&bundle.keys, &bundle.columns]
            .map(|all| self.ids(all.iter().map(|term| term.spread(bundle.cells))));
        quote!(__rt::Bundle { space: #space, vectors: #vectors, along: #along, axis: #axis, keys: #keys, columns: #columns })
    }

    fn discrete(&self, discrete: &Discrete<'g>) -> TokenStream {
        let Discrete { variable, axes, by_label, .. } = *discrete;
        let ([low, high], mask) =
            (discrete.ends.map(|end| self.id_over(axes, end)), self.id_over(axes, discrete.mask));
        quote!(__rt::Discrete { variable: #variable, mask: #mask, low: #low, high: #high, by_label: #by_label })
    }

    fn level(&self, level: &Level<'g>, schedule: &Schedule<'g>) -> TokenStream {
        let (space, variables) = (self.space(level.unit), &level.variables);
        let outer = option(level.outer.map(|(outer, offsets)| {
            let offsets = self.id_over(level.unit, offsets);
            quote!((#outer, #offsets))
        }));
        let [log_weights, shares] = [level.log_weights, level.shares]
            .map(|array| option(array.map(|array| schedule.buffer(array))));
        let (unknowns, owners): (Vec<_>, Vec<_>) =
            level.block.iter().map(|&(id, owner)| (id, self.id(owner))).unzip();
        quote! {
            __rt::Level {
                space: #space, outer: #outer, variables: &[#(#variables),*], log_weights: #log_weights,
                shares: #shares, block: &[#((#unknowns, #owners)),*],
            }
        }
    }

    fn requirement(&self, requirement: &Requirement<'g>) -> TokenStream {
        let Requirement { role, words, context, shows_value, .. } = requirement;
        let parts =
            [requirement.value, requirement.holds, requirement.applies, requirement.needs_unknowns];
        let axes = parts.iter().map(|part| part.axes()).fold(Axes::default(), Axes::union);
        let [value, holds, applies, needs_unknowns] = parts.map(|part| self.id_over(axes, part));
        let space = self.space(axes);
        quote! {
            __rt::Requirement {
                space: #space, value: #value, holds: #holds, applies: #applies, needs_unknowns: #needs_unknowns,
                role: #role, words: #words, shows_value: #shows_value, context: #context,
            }
        }
    }
}

pub fn value<'g>(
    source: &Source,
    scope: &Scope,
    model: &Model<'g>,
    schedule: &Schedule<'g>,
) -> TokenStream {
    let (table, graph) = (Table::default(), schedule.log_density.graph);
    let variables = scope.variables.iter().zip(&model.variables).enumerate().map(|(id, (variable, Reported { value, gaps, axes }))| {
        let (kind, name, space) = (kind(variable, scope), &variable.name, axes.iter().copied().collect());
        let (value, gaps, space) = (table.id(value.spread(space)), table.id_over(space, *gaps), table.space(space));
        let parents = scope.parents([id]).into_iter();
        quote!(__rt::Variable { name: #name, kind: __rt::Kind::#kind, axes: &[#(#axes),*], space: #space, value: #value, gaps: #gaps, parents: &[#(#parents),*] })
    });
    let unknowns = model.unknowns.iter().map(|unknown| {
        let (variable, value, mask) = (unknown.variable, table.id(unknown.value), table.id_over(unknown.free.axes(), unknown.mask));
        let observed = option(unknown.free_if_observed.map(|free| table.id(free)));
        let is_cholesky = |term: &Term| term.moves() && matches!(term.op(), Op::Routine(Routine::Cholesky, ..));
        let is_curved = reachable([unknown.value], Term::moves).iter().any(is_cholesky);
        let slope = table.id_over(unknown.free.axes(), unknown.jacobian_slope);
        quote!(__rt::Unknown { variable: #variable, value: #value, mask: #mask, free_if_observed: #observed, is_curved: #is_curved, jacobian_slope: #slope })
    });
    let requirements = model.requirements.iter().map(|requirement| table.requirement(requirement));
    let centrings = model.centrings.iter().map(|centring| table.centring(centring));
    let unread = model.unread.iter().map(|(&id, &unread)| {
        let unread = table.id_over(model.variables[id].axes.iter().copied().collect(), unread);
        quote!((#id, #unread))
    });
    let integrals = model.integrals.iter().map(|integral| table.integral(integral));
    let hindrances = model.hindrances.iter().map(|(id, why)| quote!((#id, #why)));
    let rows = (0..graph.axes.borrow().len())
        .filter(|&axis| matches!(graph.axis(axis), Axis::Rows(_) | Axis::Again(..)));
    let grids = scope.grids().into_iter().map(|grid| scope.grid_axes(grid));
    let grids = grids.map(|axes| axes.iter().map(|axis| graph.axis_id(axis)).collect());
    let roles = Vec::from_iter(rows.map(Axes::one).chain(grids)).into_iter().flat_map(|axes| {
        Vec::from_iter(schedule.all_roles(axes, model).iter().map(|roles| table.roles(axes, roles)))
    });
    let discrete = model.discrete.iter().map(|discrete| table.discrete(discrete));
    let levels = model.levels.iter().map(|level| table.level(level, schedule));
    let bundles = model.bundles.iter().map(|bundle| table.bundle(bundle));
    let recipes = model.recipes.iter().map(|recipe| table.recipe(recipe));
    let censorings = model.censorings.iter().map(|censoring| table.censoring(censoring));
    let needs_every_row = option(model.needs_every_row.as_ref());
    let steps = schedule.steps.iter().map(|step| table.step(step, schedule));
    let buffers = schedule.buffers.iter().map(|&buffer| {
        let (space, data) =
            (table.space(buffer.axes()), option((!buffer.moves()).then(|| table.id(buffer))));
        let is_sum = schedule::is_sum(buffer);
        let tuning = option(buffer.is_tuning().then(|| table.id(buffer)));
        quote!(__rt::Buffer { space: #space, data: #data, tuning: #tuning, is_sum: #is_sum })
    });
    let constants = table.ids(schedule.constants.iter().copied());
    let jacobian = table.id(model.jacobian[0].1);
    let parts = quote! {
        variables: &[#(#variables),*],
        unknowns: &[#(#unknowns),*],
        jacobian: #jacobian,
        centrings: &[#(#centrings),*],
        unread: &[#(#unread),*],
        integrals: &[#(#integrals),*],
        hindrances: &[#(#hindrances),*],
        roles: &[#(#roles),*],
        discrete: &[#(#discrete),*],
        levels: &[#(#levels),*],
        bundles: &[#(#bundles),*],
        recipes: &[#(#recipes),*],
        censorings: &[#(#censorings),*],
        needs_every_row: #needs_every_row,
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
    let formulas = source.statements.iter().map(ToString::to_string);
    quote! {
        __rt::Spec {
            name: #name,
            formulas: &[#(#formulas),*],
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
        Axis::Rows(column) | Axis::Again(column, _) => quote!(Rows(#column)),
        Axis::Labels(column) => quote!(Labels(#column)),
        Axis::Steps(column) => quote!(Steps(#column)),
        Axis::Columns(matrix) => quote!(Columns(#matrix)),
        Axis::Range(start, end) => {
            let (start, len) = (*start as usize, (end - start) as usize);
            quote!(Range { start: #start, len: #len })
        }
        Axis::States(_, len) => quote!(Range { start: 0, len: #len }),
        Axis::Bundled(bundle) => quote!(Bundled(#bundle)),
        Axis::Contexts(level) => quote!(Contexts(#level)),
        Axis::Cases(level) => quote!(Cases(#level)),
        Axis::Terms(terms) => quote!(Terms(&[#(#terms),*])),
        Axis::Twin(original) | Axis::Inner(_, original) => return self::axis(original),
    };
    quote!(__rt::Axis::#axis)
}

fn kind(variable: &Variable, scope: &Scope) -> TokenStream {
    let Some(field) = variable.own_field().filter(|_| variable.has_rows()) else {
        return match () {
            () if let Some(field) = variable.own_field() => {
                let element = variant("Element", field.element);
                quote!(Constant(#element))
            }
            () if variable.is_parameter() => quote!(Parameter),
            () => quote!(Derived),
        };
    };
    let (headers, element, true_if) = (
        &field.marks.headers,
        variant("Element", field.element),
        option(field.marks.true_if.as_ref()),
    );
    let (incomplete, names_rows) = (variable.is_optional(), field.marks.names_rows);
    let rows = match variable.rows {
        Some(Axis::Rows(first)) => first,
        _ => unreachable!("Lacuna's bug: a column has no rows"),
    };
    let (labels, group) = (option(variable.labels), option(variable.group));
    let grid = option(variable.grid.map(|[first, second]| quote!([#first, #second])));
    let categories = variable.labels.map_or(&[][..], |labels| scope.categories(labels));
    quote! {
        Column(__rt::Column {
            headers: &[#(#headers),*], element: #element, incomplete: #incomplete, true_if: #true_if,
            rows: #rows, labels: #labels, categories: &[#(#categories),*], group: #group, grid: #grid, names_rows: #names_rows,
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
