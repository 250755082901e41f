//! The part of the table that says how to simulate each statement.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::table::Table;
use super::{float, option};
use crate::graph::{Axes, Term};
use crate::lower::{Censoring, Draw, Joint, Mark, Member, Recipe};

impl<'g> Table<'g> {
    pub(super) fn recipe(&self, recipe: &Recipe<'g>) -> TokenStream {
        let Recipe { variable, ref statement, axes, is_censored, ref unrelated, .. } = *recipe;
        let [covers, drawn] = [recipe.covers, recipe.drawn].map(|mask| self.id_over(axes, mask));
        let joint = self.joint(axes, &recipe.joint);
        let log_density = self.id_over(axes, recipe.log_density);
        let weight = option(recipe.weight.map(|weight| self.id_over(axes, weight)));
        let [low, high] = recipe.support.map(|end| self.id_over(axes, end));
        quote! {
            __rt::Recipe {
                variable: #variable, statement: #statement, covers: #covers, drawn: #drawn, joint: #joint,
                log_density: #log_density, weight: #weight, support: [#low, #high],
                is_censored: #is_censored, unrelated: &[#(#unrelated),*],
            }
        }
    }

    pub(super) fn censoring(&self, censoring: &Censoring<'g>) -> TokenStream {
        let Censoring { variable, ref statement, axes, covers, applies, ends: [low, high], mark } =
            *censoring;
        let [covers, applies, low, high] =
            [covers, applies, low, high].map(|term| self.id_over(axes, term));
        let mark = match mark {
            Mark::Flag(column, when) => quote!(Flag(#column, #when)),
            Mark::Gap => quote!(Gap),
            Mark::Formula => quote!(Formula),
        };
        quote!(__rt::Censoring { variable: #variable, statement: #statement, covers: #covers, applies: #applies, ends: [#low, #high], mark: __rt::Mark::#mark })
    }

    fn joint(&self, axes: Axes, joint: &Joint<'g>) -> TokenStream {
        let id = |term: &Term<'g>| self.id_over(axes, *term);
        let draw = |draw| self.draw(axes, draw);
        let (name, fields) = match joint {
            Joint::Independent(each) => (quote!(Independent), vec![draw(each)]),
            Joint::Labelled(each) => (quote!(Labelled), vec![draw(each)]),
            Joint::Sorted(each, axis) => (quote!(Sorted), vec![draw(each), quote!(#axis)]),
            Joint::Rising(each, axis) => (quote!(Rising), vec![draw(each), quote!(#axis)]),
            Joint::Dirichlet(concentration, axis) => {
                let concentration = id(concentration);
                (quote!(Dirichlet), vec![quote!(#concentration, #axis)])
            }
            Joint::Lkj(eta) => {
                let eta = id(eta);
                (quote!(Lkj), vec![quote!(#eta)])
            }
            Joint::MvNormal { mean, sd, matrix: (matrix, square), which, member } => {
                let which = id(which);
                let (mean, sd, matrix) = (id(mean), id(sd), self.id(matrix.spread(*square)));
                let member = match member {
                    Member::Along(axis) => quote!(Along(#axis)),
                    Member::Listed(place) => quote!(Listed(#place)),
                };
                let normal = quote!(__rt::MvNormal { mean: #mean, sd: #sd, matrix: #matrix, which: #which, member: __rt::Member::#member });
                (quote!(MvNormal), vec![normal])
            }
            Joint::Custom(arguments) => {
                let arguments = arguments.iter().map(id);
                (quote!(Custom), vec![quote!(&[#(#arguments),*])])
            }
            Joint::Improper => return quote!(__rt::Joint::Improper),
        };
        quote!(__rt::Joint::#name(#(#fields),*))
    }

    fn draw(&self, axes: Axes, draw: &Draw<'g>) -> TokenStream {
        let id = |term: &Term<'g>| self.id_over(axes, *term);
        let draw = match draw {
            Draw::Basic { name, arguments, counts, vector, shift } => {
                let kind = |at| if at < *counts { "Count" } else { "Real" };
                let signature = (0..arguments.len()).map(kind).chain(vector.map(|_| "Vector"));
                let signature = format_ident!("{}", String::from_iter(signature));
                let (name, ids, shift) =
                    (format_ident!("{name}"), arguments.iter().map(id), float(*shift));
                let vector = option(vector.map(|(term, axis)| {
                    let id = self.id(term.spread(Axes::one(axis)));
                    quote!((#id, #axis))
                }));
                quote!(Basic { with: __rt::Constructor::#signature(::lacuna::Distribution::#name), arguments: &[#(#ids),*], vector: #vector, shift: #shift })
            }
            Draw::Truncated { base, ends, ln_cdf, is_count } => {
                let (base, [low, high], ln_cdf) =
                    (self.draw(axes, base), ends.each_ref().map(id), id(ln_cdf));
                quote!(Truncated { base: &#base, ends: [#low, #high], ln_cdf: #ln_cdf, is_count: #is_count })
            }
            Draw::Mixture(components) => {
                let shares = components.iter().map(|(share, _)| id(share));
                let draws = components.iter().map(|(_, draw)| self.draw(axes, draw));
                quote!(Mixture(&[#((#shares, #draws)),*]))
            }
            Draw::Zero => quote!(Zero),
        };
        quote!(__rt::Draw::#draw)
    }
}
