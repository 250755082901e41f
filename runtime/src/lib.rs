//! Bayesian modelling in which missing data is part of the model.
//!
//! Write formulas inside [`model!`]. Each `None` in an `Option` column becomes an unknown, and
//! [`Model::sample`] draws the joint posterior of those and the parameters.
//!
//! ```
//! use lacuna::prelude::*;
//!
//! model! {
//!     struct Growth {
//!         height: Vec<f64>,
//!         water: Vec<Option<f64>>,
//!     }
//!
//!     height ~ Normal(a + b * water, sigma);
//!     water ~ LogNormal(0, 1);
//!     (a, b) ~ Normal(0, 5);
//!     sigma ~ LogNormal(-1, 0.5);
//! }
//!
//! let plants = Growth {
//!     height: vec![2.1, 2.9, 4.2, 4.8, 6.1],
//!     water: vec![Some(0.5), Some(1.0), None, Some(2.0), Some(2.5)],
//! };
//! let fit = plants.sample(&Nuts::default().seed(1))?;
//! println!("{}", fit.summary());
//! assert!((fit.draws(Growth::water).at(2).mean() - 1.6).abs() < 0.2);
//! # Ok::<(), lacuna::Error>(())
//! ```

#![warn(missing_docs)]

// So that unit tests can declare models.
#[cfg(test)]
extern crate self as lacuna;

// Each layer imports only from those above it here.
mod error;
mod files;
mod math;
mod random;

#[doc(hidden)]
mod data;

mod density;

mod sampler;

mod fit;

mod analysis;

mod findings;

mod plots;

mod export;

mod keeping;

pub use {
    analysis::api::*, data::api::*, export::api::*, findings::api::*, keeping::api::*,
    plots::api::*,
};

pub use analysis::{Imputations, Omission, Pooled, Summary, SummaryRow, pool};
#[doc(inline)]
pub use data::Matrix;
pub use density::{
    Explanation, LogDensity, MissingCells, MissingPattern, Missingness, MissingnessPredictor,
    ModelDensity, Rewrite, Treatment,
};
pub use error::{Error, Result};
pub use fit::{
    Array, ArrayDraws, Axes, Calibration, CalibrationRow, CompleteCases, Diagnostics, Draws, Fit,
    Handle, Key, Miscalibration, Model, Posterior, Scalar, TippingPoint, TippingRow,
};
pub use math::InstructionSet;
pub use random::Distribution;
pub use sampler::{Metric, Nuts};

/// What your own functions in a model are generic over; `docs/language.md` has an example.
pub use num_dual::DualNum;

/// Declares a struct of data and the model for it.
///
/// The struct gets [`Model`], `Default`, `Clone` and `Debug`, and a [`Handle`] for each variable.
/// The `~` statements multiply to one joint density, in any order. A name left of `~` that is not
/// a field is a parameter. `docs/language.md` has the whole language.
///
/// ```
/// use lacuna::prelude::*;
///
/// model! {
///     pub struct Trial {
///         cured: Vec<bool>,
///         dose: Vec<f64>,
///         slope_sd: f64 = 1.0,
///     }
///
///     cured ~ Bernoulli(p);
///     let logit(p) = a + b * standardize(dose);
///     a ~ Normal(0, 1.5);
///     b ~ Normal(0, slope_sd);
/// }
///
/// let cured = vec![false, false, true, true];
/// let trial = Trial { cured, dose: vec![0.0, 5.0, 10.0, 20.0], ..Trial::default() };
/// let p = trial.sample(&Nuts::default().seed(1))?.draws(Trial::p);
/// assert!(p.at(3).mean() > p.at(0).mean());
/// # Ok::<(), lacuna::Error>(())
/// ```
pub use lacuna_macro::model;

/// The names that most programs need.
///
/// ```
/// use lacuna::prelude::*;
///
/// let nuts = Nuts::default();
/// ```
pub mod prelude {
    pub use crate::{
        ArrayDraws, Diagnostics, Draws, Fit, Handle, Model, Posterior, Summary, model,
    };
    pub use crate::{Calibration, Explanation, Miscalibration, Rewrite, Treatment};
    pub use crate::{CompleteCases, Imputations, Missingness, Pooled, TippingPoint, pool};
    pub use crate::{DualNum, InstructionSet, LogDensity, Matrix, Metric, Nuts};
    #[doc(no_inline)]
    pub use crate::{
        analysis::api::*, data::api::*, export::api::*, findings::api::*, keeping::api::*,
        plots::api::*,
    };
}

/// What generated code uses. It changes with the macro, and is no part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::data::{Element, FieldValue};
    pub use crate::density::spec::*;
    pub use crate::density::{Block, LoopBody, Plan, compound};
    pub use crate::fit::{Compiled, UnknownAxes, handle};
    pub use crate::math::incomplete::*;
    pub use crate::math::{Lanes, Real, Routine};
    pub use crate::random::Constructor;
    pub use fearless_simd::Simd;
    pub use num_dual::Dual64;

    pub type F64 = f64;
}

/// The hidden first lines of the examples that need a model.
macro_rules! doc_model {
    () => {
        "# use lacuna::prelude::*;
# model! {
#     struct Heights { height: Vec<Option<f64>> }
#     height ~ Normal(mu, sigma);
#     mu ~ Normal(1.7, 0.1);
#     sigma ~ LogNormal(-2.5, 0.2);
# }
# let heights = Heights { height: vec![Some(1.62), None, Some(1.81), Some(1.7), Some(1.66)] };"
    };
}
use doc_model;

/// Compiles the examples in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;

    #[doc = include_str!("../../docs/language.md")]
    struct Language;

    #[doc = include_str!("../../docs/distributions.md")]
    struct Distributions;

    #[doc = include_str!("../../docs/missing-data.md")]
    struct MissingData;

    #[doc = include_str!("../../docs/coming-from.md")]
    struct ComingFrom;

    #[doc = include_str!("../../docs/calibration.md")]
    struct Calibration;

    #[doc = include_str!("../../docs/rewrites.md")]
    struct Rewrites;

    #[doc = include_str!("../../docs/data.md")]
    struct Data;

    #[doc = include_str!("../../docs/predicting.md")]
    struct Predicting;

    #[doc = include_str!("../../docs/comparing.md")]
    struct Comparing;

    #[doc = include_str!("../../docs/plots.md")]
    struct Plots;

    #[doc = include_str!("../../docs/tutorial.md")]
    struct Tutorial;

    #[doc = include_str!("../../docs/keeping.md")]
    struct Keeping;

    #[doc = include_str!("../../docs/clusters.md")]
    struct Clusters;
}
