//! A saved fit whose record has been checked against the model, before its draws are read.

use std::path::Path;

use super::load::Wanted;
use super::record::{self, Record};
use super::save::TREATMENTS;
use super::settings::{self, Settings};
use super::{figures, functions};
use crate::data::{Cells, Element};
use crate::density::spec::{Kind, Spec, VariableId};
use crate::density::{Dataset, ExplainedRows, Explanation, Kept};
use crate::files::{self, Contents, Facts, Numbers};
use crate::fit::identity;
use crate::{Error, Result};

/// The longest side of a matrix without cells, in data that have none.
const MOST_EMPTY: usize = 10_000;

pub struct Opened<'a> {
    pub path: &'a Path,
    pub record: Record,
    pub settings: Settings,
    pub numbers: Numbers<'a>,
    spec: &'static Spec,
    /// In the order of the struct as it is now.
    fields: Vec<Cells>,
}

impl<'a> Opened<'a> {
    pub fn new(spec: &'static Spec, path: &'a Path, wanted: Wanted) -> Result<Self> {
        let (mut record, numbers): (Record, _) = files::open(path, Contents::Fit)?;
        let declarations = identity::declarations(spec);
        let saved = Vec::from_iter(record.fields.iter().map(|field| field.declaration.clone()));
        let difference = identity::of_model(&record.statements, &saved)
            .difference(
                &identity::of_model(spec.formulas, &declarations),
                &format!("`{}`", spec.name),
            )
            .or_else(|| functions::difference(&record.calls, spec));
        if let Some(difference) = difference {
            return Err(Error::saved(path, difference));
        }
        if let (Wanted::EveryDraw, Some(unknowns)) = (wanted, record.summarised.first()) {
            let problem = format!(
                "it has only running summaries of `{}`, so it is a `Summarised` and not a `Fit`",
                unknowns.variable
            );
            return Err(Error::saved(path, problem));
        }
        let settings = settings::parse(&record.settings, &record.instruction_set);
        let settings = settings.ok_or_else(|| Error::malformed(path, "its settings"))?;
        let field = |id: VariableId| {
            let name = spec.variables[id].name;
            let at = record.fields.iter().position(|field| field.name == name);
            at.and_then(|at| cells(spec, id, record.fields.swap_remove(at).cells))
                .ok_or_else(|| Error::malformed(path, &format!("the cells of `{name}`")))
        };
        let fields: Vec<Cells> = (0..declarations.len()).map(field).collect::<Result<_>>()?;
        // Only a matrix without cells can claim a side that the file does not pay for.
        let most = fields.iter().map(|field| field.numbers().len()).fold(MOST_EMPTY, usize::max);
        let is_hollow = |field: &Cells| matches!(*field, Cells::Matrix { rows, columns, .. } if rows.max(columns) > most);
        if fields.iter().any(is_hollow) {
            return Err(Error::malformed(path, "the size of a matrix"));
        }
        Ok(Self { path, record, settings, numbers, spec, fields })
    }

    pub fn summarised(&self) -> Vec<&str> {
        self.record.summarised.iter().map(|unknowns| unknowns.variable.as_str()).collect()
    }

    /// What must be the same in every part of a run, beside the model.
    pub fn facts(&self) -> Facts {
        let fields = self.spec.variables.iter().zip(&self.fields);
        let facts = fields.fold(Facts::default(), |facts, (variable, cells)| {
            identity::with_cells(facts, variable.name, cells)
        });
        let figures = self.record.figures.iter().map(|figure| figure.value).collect();
        identity::with_summarised(identity::with_figures(facts, figures), &self.summarised())
            .with("settings", self.settings.nuts.whole())
            .with("release of Lacuna", &self.record.release)
            .with("instruction set", &self.record.instruction_set)
    }

    pub fn take_dataset(&mut self) -> Result<Dataset> {
        let own = figures::dataset(self.spec, &std::mem::take(&mut self.fields), &Kept::new())?;
        if self.record.figures.is_empty() {
            return Ok(own);
        }
        let inherited = figures::to_inherit(&self.record.figures, &own);
        let inherited = inherited.ok_or_else(|| Error::malformed(self.path, "its figures"))?;
        figures::dataset(self.spec, &own.fields, &inherited)
    }

    /// That of the release which made the fit.
    pub fn explanation(&self) -> Result<Explanation> {
        let record::Explanation { unknowns, tables, hindrances } = &self.record.explanation;
        let name = |name: &String| {
            self.spec.variables.iter().map(|variable| variable.name).find(|own| own == name)
        };
        let unknowns = unknowns.iter().map(|(treatment, variable, count)| {
            let treatment = TREATMENTS.iter().find(|(_, name)| name == treatment)?.0;
            Some((treatment, name(variable)?, *count))
        });
        let tables = tables.iter().map(|record::Table { columns, rows, taken, how }| {
            let columns: Vec<_> = columns.iter().map(name).collect::<Option<_>>()?;
            (!columns.is_empty()).then(|| ExplainedRows {
                columns,
                rows: *rows,
                taken: *taken,
                how: how.clone(),
            })
        });
        let (unknowns, tables) =
            (unknowns.collect::<Option<_>>().zip(tables.collect::<Option<_>>()))
                .ok_or_else(|| Error::malformed(self.path, "its explanation"))?;
        Ok(Explanation { unknowns, tables, hindrances: hindrances.clone() })
    }
}

/// `None` unless the field's type could hold them.
fn cells(spec: &Spec, id: VariableId, saved: record::Cells) -> Option<Cells> {
    let (element, incomplete, is_constant) = match &spec.variables[id].kind {
        Kind::Column(column) => (column.element, column.incomplete, false),
        Kind::Constant(element) => (*element, false, true),
        Kind::Parameter | Kind::Derived => return None,
    };
    // Unless they are real, cells are whole numbers from 0 up to an end.
    let (cells, end) = match (saved, element, identity::is_matrix(spec, id)) {
        (record::Cells::Matrix { rows, columns, by_column }, _, true)
            if rows.checked_mul(columns) == Some(by_column.len()) =>
        {
            (Cells::Matrix { rows, columns, by_column }, None)
        }
        (record::Cells::Text { labels, codes }, Element::Text, false) => {
            let end = Some(labels.len() as f64);
            (Cells::Text { labels, codes }, end)
        }
        (record::Cells::Numbers(numbers), Element::Real, false) => (Cells::Numbers(numbers), None),
        (record::Cells::Numbers(numbers), Element::Flag, false) => {
            (Cells::Numbers(numbers), Some(2.0))
        }
        (record::Cells::Numbers(numbers), Element::Count, false) => {
            (Cells::Numbers(numbers), Some(f64::from(u32::MAX) + 1.0))
        }
        _ => return None,
    };
    let fits = |&cell: &f64| match end {
        _ if cell.is_nan() => incomplete,
        Some(end) => cell.is_sign_positive() && cell < end && cell.fract() == 0.0,
        None => cell.is_finite(),
    };
    (cells.numbers().iter().all(fits) && (!is_constant || cells.rows() == 1)).then_some(cells)
}
