//! Everything that can be wrong with a model.

mod words;

use proc_macro2::{Ident, LineColumn, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

use crate::graph::Domain;
use crate::syntax::{Element, Place};

pub enum Mistake {
    NoStruct,
    NoStatements,
    NotAStatement,
    NoSemicolon,
    Assignment { name: String },
    LeftSide,
    BareTuple,
    NotADistribution,
    NotAnExpression,
    Unexpected { token: String },
    Power,
    Method { name: String },
    Module { name: String },
    ChainedComparison,
    NoElse,
    NumberTooLarge,
    TooDeep { limit: usize },
    TooMany { what: &'static str, limit: usize },
    LoopRange,
    SumForm,
    IndexForm,
    PathWithoutCall,
    CustomForm,
    NotYet { feature: String },

    FieldForm,
    Keyword { name: String },
    FieldType,
    ConstantWithoutValue { name: String, element: Element },
    ColumnWithValue,
    MisplacedMark { mark: String, belongs_on: &'static str },
    MarkForm { mark: String, example: &'static str },
    GivenTwice { what: String },
    NotAGroup { name: String },
    LevelsDisagree { name: String },
    BesideGrid { name: String, mend: String },

    UnknownName { name: String, nearest: Option<String> },
    Unknown { kind: &'static str, name: String, nearest: Option<String>, known: Vec<&'static str> },
    Arguments { name: String, expected: Vec<&'static str>, found: usize },
    DistributionAsValue { name: String },
    DefinedTwice { name: String },
    SecondDistribution { name: String },
    DistributedLet { name: String },
    UnusedField { name: String },
    MisspeltField { name: String, field: String },
    GapsWithoutDistribution { name: String, element: Element },
    Cycle { names: Vec<String> },
    UnusedCounter { name: String },

    LeftIndex,
    AxisUnknown { name: String },
    ShapeChanges { name: String },
    Uncovered { name: String, element: i64 },
    IndexCount { name: String, axes: usize },
    WrongIndex { name: String, axis: String, mend: String },
    OutOfRange { name: String, axis: String },
    AxesDoNotMeet { target: String, over: Option<String>, extra: String },
    Lengths { first: String, second: String },
    Expected { what: &'static str, example: &'static str },
    TextAsNumber { name: String },
    NotOrdinal { name: String },
    Modifier { name: String, why: &'static str },

    WrongElement { name: String, found: Element, distribution: String, needed: Element },
    NeverMissing { name: String, nearest: Option<String> },
    Unbounded { name: String },
    NotSummable { name: String },
    Unrestricted { name: String, role: String, domain: Domain },
    OutsideDomain { value: f64, role: String, words: String },
    NotACondition { text: String },
    UnknownInGuard,
    NeedsGrid,
    SameForEachLabel { function: String },
    NeedsData { function: &'static str },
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
        let habit = habits.iter().find(|(theirs, ours)| *theirs == name && known.contains(ours));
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
