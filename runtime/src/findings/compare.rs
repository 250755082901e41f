//! Sets the predictive scores of several fits side by side.

use std::fmt;

use super::loo::{Loo, standard_error};
use crate::analysis::{Cell, Sheet};
use crate::error::shown;
use crate::{Error, Result};

const MAX_EXCHANGES: usize = 2000;
const HALVINGS: usize = 40;
/// In the slope of the mean log score.
const TOLERANCE: f64 = 1e-8;

/// Fits from the best predictor to the worst; see [`compare`].
#[derive(Clone)]
pub struct Comparison {
    caption: String,
    rows: Vec<ComparisonRow>,
    trouble: Vec<String>,
}

/// One fit in a [`Comparison`]; see [`compare`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComparisonRow {
    /// As it was given.
    pub name: String,
    /// The expected log predictive density.
    pub elpd: f64,
    /// Its standard error.
    pub se: f64,
    /// The effective number of parameters.
    pub p: f64,
    /// Its elpd less the best fit's.
    pub difference: f64,
    /// The standard error of that, from the differences cell by cell.
    pub difference_se: f64,
    /// Its share in the mixture of the fits that predicts best.
    pub weight: f64,
}

/// Ranks fits of the same cells, with the differences between them and their stacking weights
/// (Yao, Vehtari, Simpson and Gelman 2018, arXiv 1704.02030).
///
/// # Errors
///
/// If there are no fits, if they were scored by different methods, or if their cells differ in
/// number or in value, as those of complete cases and of all the rows do.
///
/// ```
#[doc = crate::doc_model!()]
/// let sampled = heights.sample(&Nuts::default().seed(1))?.loo(Heights::height)?;
/// let approximate = heights.quap()?.loo(Heights::height)?;
/// let table = compare(&[("sampled", &sampled), ("approximate", &approximate)])?;
/// println!("{table}");
/// let [best, other] = table.rows() else { unreachable!() };
/// assert!(best.difference == 0.0 && other.difference < 0.0);
/// assert!((best.weight + other.weight - 1.0).abs() < 1e-9);
/// // A normal approximation is poor on four cells, and the table says so.
/// assert!(table.trouble()[0].starts_with("In approximate"));
/// # Ok::<(), lacuna::Error>(())
/// ```
pub fn compare(fits: &[(&str, &Loo)]) -> Result<Comparison> {
    let mut ranked = fits.to_vec();
    ranked.sort_by(|a, b| b.1.elpd().total_cmp(&a.1.elpd()));
    let Some(&(_, best)) = ranked.first() else {
        return Err(Error::Inapplicable("no fits were given to compare".into()));
    };
    fits.iter().try_for_each(|&other| check_alike(fits[0], other))?;
    let row = |(&(name, loo), weight): (&(&str, &Loo), f64)| {
        let differences =
            loo.rows().iter().zip(best.rows()).map(|(own, best)| own.elpd - best.elpd);
        ComparisonRow {
            name: name.into(),
            elpd: loo.elpd(),
            se: loo.se(),
            p: loo.p(),
            difference: loo.elpd() - best.elpd(),
            difference_se: standard_error(differences),
            weight,
        }
    };
    let weights = stacking_weights(&Vec::from_iter(ranked.iter().map(|fit| fit.1)));
    let trouble = ranked.iter().flat_map(|(name, loo)| {
        loo.trouble().into_iter().map(move |trouble| format!("In {name}: {trouble}"))
    });
    Ok(Comparison {
        caption: format!("{} of `{}`, {} cells", best.method, best.name(), best.rows().len()),
        rows: ranked.iter().zip(weights).map(row).collect(),
        trouble: trouble.collect(),
    })
}

fn check_alike((first, one): (&str, &Loo), (second, other): (&str, &Loo)) -> Result<()> {
    let mut pairs = one.observed.iter().zip(&other.observed);
    let why = match pairs.position(|(a, b)| a != b && !(a.is_nan() && b.is_nan())) {
        _ if one.method != other.method => {
            format!("one is by {} and the other by {}", one.method, other.method)
        }
        _ if one.rows().len() != other.rows().len() => format!(
            "they were fitted on different rows: one has {} observed cells and the other {}",
            one.rows().len(),
            other.rows().len()
        ),
        Some(at) => format!(
            "they were fitted on different rows or outcomes: `{}` is {} in one, and `{}` is {} in the other",
            one.rows()[at].name,
            shown(one.observed[at]),
            other.rows()[at].name,
            shown(other.observed[at])
        ),
        None => return Ok(()),
    };
    Err(Error::Inapplicable(format!("{first} and {second} cannot be compared, since {why}")))
}

/// The log score of a mixture is concave in its weights. So this moves weight from the fit that
/// adds least to the one that adds most, as far as that helps, until they add the same.
fn stacking_weights(fits: &[&Loo]) -> Vec<f64> {
    let cells = fits[0].rows().len();
    let best = |at: usize| fits.iter().map(|loo| loo.rows()[at].elpd).fold(f64::MIN, f64::max);
    let best = Vec::from_iter((0..cells).map(best));
    let densities = Vec::from_iter(fits.iter().map(|loo| {
        Vec::from_iter(
            loo.rows().iter().zip(&best).map(|(row, best)| (row.elpd - best).exp().max(1e-200)),
        )
    }));
    let mut weights = vec![(fits.len() as f64).recip(); fits.len()];
    for _ in 0..MAX_EXCHANGES {
        let mixed =
            |at: usize| weights.iter().zip(&densities).map(|(weight, own)| weight * own[at]).sum();
        let mixture: Vec<f64> = (0..cells).map(mixed).collect();
        let gain =
            |own: &Vec<f64>| own.iter().zip(&mixture).map(|(own, all)| own / all).sum::<f64>();
        let gains = Vec::from_iter(densities.iter().map(gain));
        let by_gain = |a: &usize, b: &usize| gains[*a].total_cmp(&gains[*b]);
        let to = (0..fits.len()).max_by(by_gain).unwrap_or(0);
        let from = (0..fits.len()).filter(|&at| weights[at] > 0.0).min_by(by_gain).unwrap_or(0);
        if gains[to] - gains[from] < TOLERANCE * cells as f64 {
            break;
        }
        let helps = |moved: f64| {
            let each = densities[to].iter().zip(&densities[from]).zip(&mixture);
            each.map(|((to, from), all)| (to - from) / (all + moved * (to - from)).max(0.0))
                .sum::<f64>()
                > 0.0
        };
        let (mut low, mut high) =
            (if helps(weights[from]) { weights[from] } else { 0.0 }, weights[from]);
        for _ in 0..if low == high { 0 } else { HALVINGS } {
            let middle = low.midpoint(high);
            *if helps(middle) { &mut low } else { &mut high } = middle;
        }
        (weights[to], weights[from]) = (weights[to] + low, weights[from] - low);
    }
    weights
}

impl Comparison {
    /// The best first.
    pub fn rows(&self) -> &[ComparisonRow] {
        &self.rows
    }

    /// Each reason to doubt a fit's figures.
    pub fn trouble(&self) -> &[String] {
        &self.trouble
    }

    pub(crate) fn sheet(&self) -> Sheet {
        let cells = |row: &ComparisonRow| {
            let figures = [row.elpd, row.se, row.p, row.difference, row.difference_se];
            let figures = figures.map(|figure| Cell::fixed(figure, 1));
            [Cell::text(&row.name)]
                .into_iter()
                .chain(figures)
                .chain([Cell::fixed(row.weight, 2)])
                .collect()
        };
        let header = ["", "elpd", "se", "p", "difference", "difference_se", "weight"];
        let notes = self.trouble.iter().map(|trouble| format!("Warning: {trouble}")).collect();
        Sheet {
            caption: self.caption.clone(),
            notes,
            ..Sheet::new(&header, self.rows.iter().map(cells))
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheet().fmt(f)
    }
}

impl fmt::Debug for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
