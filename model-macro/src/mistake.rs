//! Everything that can be wrong with a model, and the words for it.

use proc_macro2::{Ident, LineColumn, TokenStream};
use quote::quote;
use std::collections::BTreeMap;
use std::fmt;

use crate::graph::Domain;
use crate::syntax::{Element, Place};

pub enum Mistake {
    NoStruct,
    NoStatements,
    NotAStatement,
    NoSemicolon,
    Assignment { name: String },
    LeftSide,
    NotADistribution,
    NotAnExpression,
    Unexpected { token: String },
    Power,
    Method { name: String },
    ChainedComparison,
    NoElse,
    NumberTooLarge,
    TooDeep { limit: usize },
    NotYet { feature: String },

    FieldType,
    ConstantWithoutValue { name: String, element: Element },
    ColumnWithValue,
    HeaderOnConstant,
    SharedHeader { header: String, other: String },

    UnknownName { name: String, nearest: Option<String> },
    Unknown { kind: &'static str, name: String, nearest: Option<String>, known: Vec<&'static str> },
    Arguments { name: String, expected: Vec<&'static str>, found: usize },
    DefinedTwice { name: String },
    SecondDistribution { name: String },
    DistributedLet { name: String },
    UnusedField { name: String },
    MisspeltField { name: String, field: String },
    GapsWithoutDistribution { name: String },
    Cycle { names: Vec<String> },
    ScalarVariesByRow { name: String, column: String },

    WrongElement { name: String, found: Element, distribution: &'static str, needed: Element },
    DiscreteParameter { name: String, needed: Element },
    Unrestricted { name: String, role: String, domain: Domain },
    OutsideDomain { value: f64, role: String, domain: Domain },
    NotACondition { text: String },
    StandardizeNeedsData,
    FractionalPowi,
}

impl Mistake {
    pub fn at(self, place: impl Into<Place>) -> syn::Error {
        let place = place.into();
        let [first, last] = [place.first, place.last].map(|span| Ident::new("_", span));
        syn::Error::new_spanned(quote!(#first #last), self)
    }

    pub fn not_yet(feature: impl Into<String>) -> Self {
        Self::NotYet { feature: feature.into() }
    }

    /// `habits` pairs other languages' spellings with ours.
    pub fn unknown(
        kind: &'static str,
        name: String,
        known: Vec<&'static str>,
        habits: &[(&str, &str)],
    ) -> Self {
        let habit = habits.iter().find(|(theirs, _)| *theirs == name);
        let nearest =
            habit.map(|(_, ours)| *ours).or_else(|| nearest(&name, known.iter().copied()));
        Self::Unknown { kind, nearest: nearest.map(str::to_owned), name, known }
    }
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.to_lowercase().replace('_', "");
    let allowed = name.chars().count().div_ceil(4).min(name.chars().count() / 2);
    candidates
        .map(|candidate| (strsim::damerau_levenshtein(&plain(name), &plain(candidate)), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Gathers mistakes so that one build shows them all, in the order of the text.
#[derive(Default)]
pub struct Mistakes(BTreeMap<(LineColumn, String), syn::Error>);

impl Mistakes {
    /// The members of a tuple share a right side, whose mistakes are kept once.
    pub fn push(&mut self, error: syn::Error) {
        self.0.insert((error.span().start(), error.to_string()), error);
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_compile_errors(self) -> TokenStream {
        self.0.into_values().map(syn::Error::into_compile_error).collect()
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let did_you_mean =
            |nearest: &Option<String>| Some(format!("did you mean `{}`?", nearest.as_ref()?));
        let (what, mend): (String, String) = match self {
            Self::NoStruct => (
                "a model starts with the struct that holds its data".into(),
                "write `struct Name { y: Vec<f64> }`, then the statements".into(),
            ),
            Self::NoStatements => (
                "this model has no `~` statement".into(),
                "after the struct, write one such as `y ~ Normal(mu, sigma);`".into(),
            ),
            Self::NotAStatement => (
                "this is not a statement".into(),
                "write `name ~ Distribution(..);` or `let name = ..;`".into(),
            ),
            Self::NoSemicolon => ("this statement does not end".into(), "add `;` after it".into()),
            Self::Assignment { name } => (
                "a model has no assignments".into(),
                format!("to name a value, write `let {name} = ..;`"),
            ),
            Self::LeftSide => (
                "only a name or a tuple of names can stand left of `~`".into(),
                "a transformed value would need a Jacobian; for `ln(y) ~ Normal(..)` write \
                 `y ~ LogNormal(..)`, or transform the column before building the struct"
                    .into(),
            ),
            Self::NotADistribution => (
                "a distribution must follow `~`".into(),
                "write one such as `Normal(0, 1)`, or name a value with `let`".into(),
            ),
            Self::NotAnExpression => (
                "a value is missing here".into(),
                "write a number, a name or a call such as `ln(x)`".into(),
            ),
            Self::Unexpected { token } => (
                format!("`{token}` cannot follow a value"),
                "check for a missing operator, such as the `*` in `2 * x`, or a missing comma"
                    .into(),
            ),
            Self::Power => (
                "there is no operator for powers".into(),
                "write `powi(x, 2)` for a whole power, or `powf(x, y)`".into(),
            ),
            Self::Method { name } => (
                format!("`.{name}` is not how a model calls a function or names a column"),
                format!("write `{name}(x)` for a function; a name cannot hold a dot"),
            ),
            Self::ChainedComparison => {
                ("comparisons cannot be chained".into(), "write `a < x && x < b`".into())
            }
            Self::NoElse => (
                "an `if` needs a value on both sides".into(),
                "write `if condition { value } else { value }`".into(),
            ),
            Self::NumberTooLarge => {
                ("this number is too large for an `f64`".into(), "rescale the model".into())
            }
            Self::TooDeep { limit } => (
                format!("this expression is nested more than {limit} deep"),
                "name some of its parts with `let`".into(),
            ),
            Self::NotYet { feature } => (
                format!("Lacuna does not support {feature} yet"),
                "docs/language.md lists what a model can hold".into(),
            ),

            Self::FieldType => (
                "a model's field cannot have this type".into(),
                "a column is `Vec<f64>`, `Vec<u32>`, `Vec<bool>` or `Vec<Option<f64>>`, and a \
                 constant is `f64`, `u32` or `bool` with a value"
                    .into(),
            ),
            Self::ConstantWithoutValue { name, element } => (
                format!("the constant `{name}` has no value"),
                format!(
                    "write `{name}: {0} = ..`, or `{name}: Vec<{0}>` for a column",
                    element.rust_name()
                ),
            ),
            Self::ColumnWithValue => (
                "a column cannot be given a value here".into(),
                "read it with `from_csv`, or write the struct as a literal".into(),
            ),
            Self::HeaderOnConstant => {
                ("a constant is not read from a file".into(), "remove `#[column]`".into())
            }
            Self::SharedHeader { header, other } => (
                format!("`{other}` is already read from the column `{header}`"),
                "use that field, or name another column with `#[column = \"..\"]`".into(),
            ),

            Self::UnknownName { name, nearest } => (
                format!("nothing in this model is named `{name}`"),
                did_you_mean(nearest).unwrap_or(format!(
                    "give it a prior, as in `{name} ~ Normal(0, 1);`, or make it a field or a `let`"
                )),
            ),
            Self::Unknown { kind, name, nearest, known } => (
                format!("there is no {kind} named `{name}`"),
                did_you_mean(nearest).unwrap_or(format!("the {kind}s are {}", known.join(", "))),
            ),
            Self::Arguments { name, expected, found } => (
                format!(
                    "`{name}` takes {} argument{}, not {found}",
                    expected.len(),
                    if expected.len() == 1 { "" } else { "s" }
                ),
                format!("write `{name}({})`", expected.join(", ")),
            ),
            Self::DefinedTwice { name } => {
                (format!("`{name}` is defined twice"), "give one of them another name".into())
            }
            Self::SecondDistribution { name } => (
                format!("`{name}` already has a distribution"),
                "each variable has one `~`; remove this one or the other".into(),
            ),
            Self::DistributedLet { name } => (
                format!("`{name}` is a `let`, so it cannot have a distribution"),
                "put the `~` on a field or a parameter, and compute this from them".into(),
            ),
            Self::UnusedField { name } => (
                format!("nothing uses the field `{name}`"),
                "use it in a statement, or remove it".into(),
            ),
            Self::MisspeltField { name, field } => (
                format!("`{name}` is not a field, and nothing uses the field `{field}`"),
                format!("did you mean `{field}`?"),
            ),
            Self::GapsWithoutDistribution { name } => (
                format!("`{name}` can have missing cells, but no distribution to impute them from"),
                format!("add one, as in `{name} ~ Normal(mu, sigma);`, or make it `Vec<f64>`"),
            ),
            Self::Cycle { names } => (
                format!("`{}` depends on itself: {} → {0}", names[0], names.join(" → ")),
                "remove one of these dependencies".into(),
            ),
            Self::ScalarVariesByRow { name, column } => (
                format!(
                    "`{name}` is one number, but its distribution varies by row with `{column}`"
                ),
                format!("if `{name}` is data, add it to the struct as a column"),
            ),

            Self::WrongElement { name, found, distribution, needed } => (
                format!(
                    "`{name}` holds `{}`, which {distribution} does not produce",
                    found.rust_name()
                ),
                format!("make it hold `{}`, or choose another distribution", needed.rust_name()),
            ),
            Self::DiscreteParameter { name, needed } => (
                format!(
                    "`{name}` is not a field, and Lacuna does not support discrete unknowns yet"
                ),
                format!("if it is data, add `{name}: Vec<{}>` to the struct", needed.rust_name()),
            ),
            Self::Unrestricted { name, role, domain } => (
                format!("`{name}` can be any real number, but {role} must be {}", domain.words()),
                match domain {
                    Domain::Probability | Domain::OpenUnit => format!("write `inv_logit({name})`"),
                    _ => format!(
                        "give it a positive distribution such as HalfNormal or LogNormal, or \
                         write `exp({name})`"
                    ),
                },
            ),
            Self::OutsideDomain { value, role, domain } => {
                (format!("{role} cannot be {value}"), format!("it must be {}", domain.words()))
            }
            Self::NotACondition { text } => (
                format!("`{text}` is a number, not a condition"),
                format!("compare it, as in `{text} > 0`"),
            ),
            Self::StandardizeNeedsData => (
                "`standardize` takes a column of data".into(),
                "keep parameters outside it, as in `b * standardize(x)`".into(),
            ),
            Self::FractionalPowi => (
                "`powi` takes a whole number as its power".into(),
                "write `powf` for any other power".into(),
            ),
        };
        write!(f, "{what}\nhelp: {mend}")
    }
}
