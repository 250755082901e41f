//! What the data lack, and what goes with lacking it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;

use super::spec::VariableId;
use super::{Dataset, Feature, Ranks};
use crate::error::p_value;
use crate::math::{chi_square_tail, mean, variance};

/// The chance of naming any predictor for a column that is missing completely at random.
const LEVEL: f64 = 0.05;
const MAX_PATTERNS_SHOWN: usize = 12;

/// A description of a model's missing cells. It prints as a report, with the 12 commonest patterns;
/// `{:#}` shows them all.
///
/// ```
#[doc = crate::doc_model!()]
/// let missingness = heights.missingness()?;
/// println!("{missingness}");
/// assert_eq!((missingness.columns()[0].missing, missingness.columns()[0].cells), (1, 5));
/// assert_eq!(missingness.patterns()[1].lacks, ["height"]);
/// assert_eq!(missingness.incomplete_rows(), [1]);
/// assert!(missingness.predictors().is_empty());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone)]
pub struct Missingness {
    columns: Vec<MissingCells>,
    patterns: Vec<MissingPattern>,
    predictors: Vec<MissingnessPredictor>,
}

/// How much of one column is missing; see [`Missingness`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MissingCells {
    /// The field.
    pub name: String,
    /// How many cells it lacks.
    pub missing: usize,
    /// How many it has in all: one for each row, each `#[per]` group or each pair of a `#[grid]`.
    pub cells: usize,
}

/// The rows that lack the same columns; see [`Missingness`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MissingPattern {
    /// The fields, which are none for the complete rows.
    pub lacks: Vec<String>,
    /// Counted from 0. The rows that are absent from a grid follow the data's own.
    pub rows: Vec<usize>,
}

/// A column whose observed cells predict where another is missing; see [`Missingness`]. It prints
/// as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MissingnessPredictor {
    /// The field with the gaps.
    pub column: String,
    /// The one that predicts them.
    pub predictor: String,
    /// Under missingness completely at random, times the number of predictors tried.
    pub p_value: f64,
    /// Where the gaps are commonest and where rarest: in the predictor's lower or upper half, or
    /// at one of its labels. Each comes with the share that is missing there.
    pub extremes: [(String, f64); 2],
}

impl Missingness {
    pub(crate) fn new(dataset: &Dataset) -> Self {
        let count = |(id, _): (VariableId, _)| {
            let (lacks, rows) = (dataset.is_missing(id), dataset.first_rows(id));
            MissingCells {
                name: dataset.spec.variables[id].name.into(),
                missing: rows.iter().filter(|&&row| lacks[row]).count(),
                cells: rows.len(),
            }
        };
        let tables = dataset.tables();
        Self {
            columns: dataset.spec.columns().map(count).collect(),
            patterns: tables.iter().flat_map(|table| patterns(dataset, table)).collect(),
            predictors: tables.iter().flat_map(|table| predictors(dataset, table)).collect(),
        }
    }

    /// One for each column, in the struct's order.
    pub fn columns(&self) -> &[MissingCells] {
        &self.columns
    }

    /// The commonest first. Columns of different lengths have patterns apart.
    pub fn patterns(&self) -> &[MissingPattern] {
        &self.patterns
    }

    /// The rows that a complete-case analysis would lose, in order.
    pub fn incomplete_rows(&self) -> Vec<usize> {
        let incomplete = self.patterns.iter().filter(|pattern| !pattern.lacks.is_empty());
        let mut rows = Vec::from_iter(incomplete.flat_map(|pattern| &pattern.rows).copied());
        rows.sort_unstable();
        rows
    }

    /// For each column with gaps, those that predict them at the 5% level, the clearest first.
    pub fn predictors(&self) -> &[MissingnessPredictor] {
        &self.predictors
    }
}

fn patterns(dataset: &Dataset, table: &[VariableId]) -> Vec<MissingPattern> {
    let (mut found, mut lacks) = (HashMap::<Vec<VariableId>, Vec<usize>>::new(), Vec::new());
    let columns = Vec::from_iter(table.iter().map(|&id| (id, dataset.is_missing(id))));
    for row in 0..dataset.rows(table[0]) {
        lacks.splice(.., columns.iter().filter(|(_, lacks)| lacks[row]).map(|&(id, _)| id));
        match found.get_mut(&lacks) {
            Some(rows) => rows.push(row),
            None => drop(found.insert(lacks.clone(), vec![row])),
        }
    }
    let name = |id: VariableId| dataset.spec.variables[id].name.into();
    let pattern = |(lacks, rows): (Vec<_>, _)| MissingPattern {
        lacks: lacks.into_iter().map(name).collect(),
        rows,
    };
    let mut patterns = Vec::from_iter(found.into_iter().map(pattern));
    patterns.sort_by_key(|pattern| (Reverse(pattern.rows.len()), pattern.rows[0]));
    patterns
}

fn predictors(dataset: &Dataset, table: &[VariableId]) -> Vec<MissingnessPredictor> {
    let mut features = Vec::from_iter(table.iter().flat_map(|&id| dataset.features(id)));
    for feature in features.iter_mut().filter(|feature| feature.labels.is_empty()) {
        let ranks = Ranks::among(feature.cells.iter().copied());
        feature.cells.iter_mut().for_each(|cell| *cell = ranks.of(*cell));
    }
    let mut all = Vec::new();
    for &id in table.iter().filter(|&&id| dataset.can_have_gaps(id)) {
        let lacks = dataset.is_missing(id);
        let rows = Vec::from_iter(dataset.first_rows(id).into_iter().map(|row| (row, lacks[row])));
        let by_patient = by_patient(dataset, id, &lacks);
        let test = |feature: &Feature| {
            let group = dataset.spec.variables[feature.variable].column()?.group;
            let rows = match &by_patient {
                Some((patient, _)) if *patient == feature.variable => return None,
                Some((patient, rows)) if group == Some(*patient) => rows,
                _ => &rows,
            };
            let observed = rows
                .iter()
                .map(|&(row, lacks)| (feature.cells[row], lacks))
                .filter(|(cell, _)| !cell.is_nan());
            let (p_value, extremes) = if feature.labels.is_empty() {
                by_rank(observed)
            } else {
                by_label(observed, &feature.labels)
            }?;
            let (column, predictor) =
                (dataset.spec.variables[id].name.into(), feature.name.clone());
            Some(MissingnessPredictor { column, predictor, p_value, extremes })
        };
        let mut found = Vec::from_iter(features.iter().filter_map(test));
        let tried = found.len() as f64;
        found.iter_mut().for_each(|each| each.p_value *= tried);
        found.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        all.extend(found.into_iter().filter(|each| each.p_value < LEVEL));
    }
    all
}

/// For a column on a grid, the grid's first column, and a row for each of its labels with whether
/// any cell there is missing. One patient's gaps go together, so what is known of a patient is
/// tested once.
fn by_patient(
    dataset: &Dataset,
    id: VariableId,
    lacks: &[bool],
) -> Option<(VariableId, Vec<(usize, bool)>)> {
    let [patient, _] = dataset.spec.variables[id].column().filter(|own| own.is_gridded())?.grid?;
    let mut has_gap = vec![false; dataset.cells[patient].len()];
    (0..lacks.len()).for_each(|row| has_gap[dataset.element_in_row(patient, row)] |= lacks[row]);
    let rows = dataset.first_rows(patient).into_iter();
    Some((patient, rows.map(|row| (row, has_gap[dataset.element_in_row(patient, row)])).collect()))
}

/// A p-value and the extremes, unless nothing varies.
type Tested = Option<(f64, [(String, f64); 2])>;

/// Wilcoxon's rank-sum test.
fn by_rank(cells: impl Iterator<Item = (f64, bool)>) -> Tested {
    let (ranks, lacks): (Vec<f64>, Vec<f64>) =
        cells.map(|(rank, lacks)| (rank, f64::from(lacks))).unzip();
    let (count, middle) = (ranks.len() as f64, mean(&ranks));
    let spread =
        Some((count - 1.0) * variance(&ranks) * variance(&lacks)).filter(|&spread| spread > 0.0)?;
    let excess: f64 = ranks.iter().zip(&lacks).map(|(rank, lacks)| (rank - middle) * lacks).sum();
    let half = |is_high: bool| {
        let own = ranks.iter().zip(&lacks).filter(|&(&rank, _)| (rank > middle) == is_high);
        (
            if is_high { "high" } else { "low" }.into(),
            mean(&Vec::from_iter(own.map(|(_, &lacks)| lacks))),
        )
    };
    Some((
        chi_square_tail(excess * excess / spread, 1.0),
        [half(excess > 0.0), half(excess <= 0.0)],
    ))
}

/// The lesser of Pearson's statistic, which overstates a rare label, and the likelihood ratio,
/// which overstates many small ones.
fn by_label(cells: impl Iterator<Item = (f64, bool)>, labels: &[String]) -> Tested {
    let mut counts = vec![[0.0; 2]; labels.len()];
    cells.for_each(|(code, lacks)| counts[code as usize][usize::from(lacks)] += 1.0);
    let mut present =
        Vec::from_iter(labels.iter().zip(counts).filter(|(_, [has, lacks])| has + lacks > 0.0));
    let totals = [0, 1].map(|side| present.iter().map(|(_, counts)| counts[side]).sum::<f64>());
    if present.len() < 2 || totals.contains(&0.0) {
        return None;
    }
    let expected = |counts: [f64; 2], side: usize| {
        (counts[0] + counts[1]) * totals[side] / (totals[0] + totals[1])
    };
    let (mut pearson, mut ratio) = (0.0, 0.0);
    for (found, expected) in present
        .iter()
        .flat_map(|&(_, counts)| [0, 1].map(|side| (counts[side], expected(counts, side))))
    {
        pearson += (found - expected).powi(2) / expected;
        ratio += if found > 0.0 { 2.0 * found * (found / expected).ln() } else { 0.0 };
    }
    let surprise =
        |counts: [f64; 2]| (counts[1] - expected(counts, 1)) / expected(counts, 1).sqrt();
    present.sort_by(|a, b| surprise(b.1).total_cmp(&surprise(a.1)));
    let extremes = [present[0], present[present.len() - 1]]
        .map(|(label, [has, lacks])| (format!("{label:?}"), lacks / (has + lacks)));
    Some((chi_square_tail(pearson.min(ratio), present.len() as f64 - 1.0), extremes))
}

/// Never 0% for a few, nor 100% for nearly all.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        few if 0.0 < few && few < 0.5 => "<1%".into(),
        most if (99.5..100.0).contains(&most) => ">99%".into(),
        percent => format!("{:.0}%", percent.max(0.0)),
    }
}

impl fmt::Display for MissingnessPredictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { column, predictor, extremes: [(most, often), (least, seldom)], .. } = self;
        write!(
            f,
            "`{column}` is missing for {} where `{predictor}` is {most}, and {} where it is {least} ({}).",
            percent(*often),
            percent(*seldom),
            p_value(self.p_value)
        )
    }
}

impl fmt::Display for Missingness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows: usize = self.patterns.iter().map(|pattern| pattern.rows.len()).sum();
        let lost = self.incomplete_rows().len();
        if lost == 0 {
            return write!(f, "No cell is missing from these {rows} rows.");
        }
        let names =
            self.columns.iter().map(|column| column.name.chars().count()).max().unwrap_or(0);
        let digits = rows.to_string().len().max("missing".len());
        writeln!(f, "{:names$}  {:>digits$}  {:>digits$}", "", "missing", "of")?;
        for &MissingCells { ref name, missing, cells } in &self.columns {
            writeln!(
                f,
                "{name:names$}  {missing:>digits$}  {cells:>digits$}  {:>4}",
                percent(missing as f64 / cells as f64)
            )?;
        }

        writeln!(f, "\n{:>digits$}  lack", "rows")?;
        let shown = if f.alternate() {
            self.patterns.len()
        } else {
            self.patterns.len().min(MAX_PATTERNS_SHOWN)
        };
        for MissingPattern { lacks, rows } in &self.patterns[..shown] {
            writeln!(
                f,
                "{:>digits$}  {}",
                rows.len(),
                if lacks.is_empty() { "nothing".into() } else { lacks.join(", ") }
            )?;
        }
        if let rest @ [_, ..] = &self.patterns[shown..] {
            let rows: usize = rest.iter().map(|pattern| pattern.rows.len()).sum();
            writeln!(
                f,
                "{rows:>digits$}  in {} other patterns; print with {{:#}} to see them",
                rest.len()
            )?;
        }

        writeln!(
            f,
            "\nComplete cases would lose {lost} of {rows} rows ({}).",
            percent(lost as f64 / rows as f64)
        )?;
        self.predictors.iter().try_for_each(|predictor| writeln!(f, "{predictor}"))?;
        if self.predictors.is_empty() {
            writeln!(f, "No observed column clearly predicts the gaps.")?;
        }
        write!(f, "No data can show whether a cell's own value does.")
    }
}

impl fmt::Debug for Missingness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
