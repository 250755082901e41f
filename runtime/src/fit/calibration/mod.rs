//! Simulation-based calibration, after Talts, Betancourt, Simpson, Vehtari and Gelman (2018): if a
//! truth comes from the prior and data from the truth, its rank among posterior draws is uniform.

mod display;
mod ranks;
mod trials;
mod uniformity;

use serde::{Deserialize, Serialize};

pub use trials::{of_model, part_of_model};
use uniformity::Uniformity;

/// The chance that correct fits are found at fault is at most this.
const LEVEL: f64 = 0.01;

/// Where simulated truths fell among the draws that were fitted to their data. It prints as a
/// verdict, with the unknowns at fault.
///
/// ```
#[doc = crate::doc_model!()]
/// let calibration = heights.calibrate(&Nuts::default().seed(1).chains(1).draws(200), 100)?;
/// println!("{calibration}");
/// assert!(calibration.is_calibrated() && calibration.p_value() > 0.01);
/// assert_eq!((calibration.simulations(), calibration.seed()), (100, 1));
/// assert_eq!((calibration.failed_fits(), calibration.redraws()), (0, 0));
/// assert_eq!(calibration.rows().len(), 3);
/// assert_eq!(calibration.row("height[1]").unwrap().ranks.len(), 100);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Calibration {
    rows: Vec<CalibrationRow>,
    simulations: usize,
    seed: u64,
    mishaps: Mishaps,
}

/// One unknown of a [`Calibration`].
///
/// ```
#[doc = crate::doc_model!()]
/// let calibration = heights.calibrate(&Nuts::default().seed(1).chains(1).draws(200), 100)?;
/// let mu = calibration.row("mu").unwrap();
/// assert!(mu.bias.abs() < 0.4 && (mu.width - 1.0).abs() < 0.3);
/// assert_eq!(mu.fault, None);
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CalibrationRow {
    /// As in tables and files.
    pub name: String,
    /// For each simulation in which it was unknown, the share of the draws below its truth. They
    /// should be uniform between 0 and 1.
    pub ranks: Vec<f64>,
    /// About how far the draws lie above the truth, in their own sds. It should be near 0.
    pub bias: f64,
    /// About their spread, as a multiple of what it should be.
    pub width: f64,
    /// Of ranks this far from uniform, times the number of unknowns, and at most 1.
    pub p_value: f64,
    /// What is wrong, if that p-value is under 0.01.
    pub fault: Option<Miscalibration>,
}

/// How the draws of an unknown miss its truths; [`Nuts::calibrate`](crate::Nuts::calibrate) has an
/// example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Miscalibration {
    /// They lie above the truth too often.
    BiasedHigh,
    /// They lie below it too often.
    BiasedLow,
    /// The truth is too often in their tails.
    TooNarrow,
    /// The truth is too often near their centre.
    TooWide,
    /// Their centre and spread pass, but not their shape.
    Misshapen,
}

/// What went wrong on the way.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Mishaps {
    /// Simulations that could not be used, and were drawn again.
    redrawn: Count,
    /// Fits that were refused, and whose draws are ranked all the same.
    unreliable: Count,
    /// Fits that gave no draws.
    unstarted: Count,
}

/// How often something happened, and the first error that said so.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Count {
    times: usize,
    first: String,
}

impl Count {
    fn add(&mut self, times: usize, words: impl FnOnce() -> String) {
        if self.times == 0 {
            self.first = words();
        }
        self.times = self.times.saturating_add(times);
    }
}

impl Mishaps {
    fn extend(&mut self, other: Self) {
        self.redrawn.add(other.redrawn.times, || other.redrawn.first);
        self.unreliable.add(other.unreliable.times, || other.unreliable.first);
        self.unstarted.add(other.unstarted.times, || other.unstarted.first);
    }
}

impl CalibrationRow {
    fn new(name: String, ranks: Vec<f64>, unknowns: usize) -> Self {
        let test = Uniformity::new(&ranks);
        let level = LEVEL / unknowns as f64;
        Self {
            name,
            ranks,
            bias: test.bias(),
            width: test.width(),
            p_value: (test.p_value() * unknowns as f64).min(1.0),
            fault: test.fault(level),
        }
    }
}

impl Calibration {
    /// Whether no unknown is at fault. Correct fits fail at most one time in a hundred.
    pub fn is_calibrated(&self) -> bool {
        self.rows.iter().all(|row| row.fault.is_none())
    }

    /// The smallest of the unknowns' p-values, which are corrected for their number.
    pub fn p_value(&self) -> f64 {
        self.rows.iter().map(|row| row.p_value).fold(1.0, f64::min)
    }

    /// One for each unknown.
    pub fn rows(&self) -> &[CalibrationRow] {
        &self.rows
    }

    /// That of the unknown with this name, if there is one.
    pub fn row(&self, name: &str) -> Option<&CalibrationRow> {
        self.rows.iter().find(|row| row.name == name)
    }

    /// How many data sets were simulated and fitted.
    pub fn simulations(&self) -> usize {
        self.simulations
    }

    /// How many of the fits were an `Err`. Any draws that they gave are ranked like the others.
    pub fn failed_fits(&self) -> usize {
        self.mishaps.unreliable.times + self.mishaps.unstarted.times
    }

    /// How often a simulation was drawn again, because the model had no density at its values or
    /// the data could not hold them.
    pub fn redraws(&self) -> usize {
        self.mishaps.redrawn.times
    }

    /// The seed that repeats this, whether it was given or chosen at random.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}
