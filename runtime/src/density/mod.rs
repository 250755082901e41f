//! Log densities: the trait that the sampler takes, and how a compiled model and its data become one.

mod beside;
mod binding;
mod bound;
mod bundles;
mod cases;
mod conditional;
mod coordinates;
mod dataset;
mod elimination;
mod evaluate;
mod expectation;
mod explanation;
mod features;
mod forward;
mod grid;
mod independent;
mod labels;
mod layout;
mod merging;
mod missingness;
mod parts;
mod piecemeal;
#[doc(hidden)]
mod plan;
mod program;
mod requirements;
#[doc(hidden)]
mod row_loop;
mod rows;
mod simplex;
mod simulate;
#[doc(hidden)]
pub mod spec;
mod stand_ins;
mod states;

pub use beside::Lacking;
pub use binding::{Binding, Rewrite};
pub use bound::ModelDensity;
pub use conditional::draw_given_others;
pub use coordinates::Coordinates;
pub use dataset::Dataset;
pub use evaluate::{Evaluator, Kept, Tuning, Unknowns};
pub use explanation::{Explanation, Table as ExplainedRows, Treatment};
pub use features::{Feature, Ranks};
pub use forward::{Extent, Reads, Recorder, Simulator, Stage, Task, Variables, stages};
pub use independent::expectation;
pub use missingness::{MissingCells, MissingPattern, Missingness, MissingnessPredictor, percent};
pub use piecemeal::{Piecemeal, Summands};
pub use plan::Plan;
pub use requirements::{check_some, explain_failure};
pub use row_loop::{Block, LoopBody, compound};
pub use simulate::simulate;
pub use stand_ins::StandIns;
pub use states::Categories;

/// A distribution on all of real space, known up to a constant, that [`Nuts`](crate::Nuts) can
/// sample. Each chain works on its own clone, so keep large data behind a reference or an `Arc`.
///
/// ```
/// use lacuna::prelude::*;
///
/// #[derive(Clone)]
/// struct UnitNormal;
///
/// impl LogDensity for UnitNormal {
///     fn dimension(&self) -> usize {
///         1
///     }
///
///     fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
///         gradient[0] = -position[0];
///         -0.5 * position[0] * position[0]
///     }
/// }
///
/// let posterior = Nuts::default().seed(1).sample(&UnitNormal)?;
/// assert!((posterior.draws("x[0]").unwrap().sd() - 1.0).abs() < 0.1);
/// # Ok::<(), lacuna::Error>(())
/// ```
pub trait LogDensity: Clone + Send {
    /// The length of a position.
    fn dimension(&self) -> usize;

    /// Returns the log density and overwrites all of `gradient`. Where the density is zero or
    /// undefined, return -∞ or NaN: the sampler will not move there.
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64;

    /// A coordinate's name in tables and files.
    fn name(&self, coordinate: usize) -> String {
        format!("x[{coordinate}]")
    }

    /// How many of the first coordinates are local, as imputed cells are: each touches little of
    /// the data. [`Metric::Auto`](crate::Metric::Auto) learns only their scales.
    fn locals(&self) -> usize {
        0
    }

    /// Moves a random point, whose coordinates are between -2 and 2, to where a chain should start.
    fn start(&self, _position: &mut [f64]) {}
}
