//! From a fit to its file.

use std::path::Path;

use super::record::{self, Record};
use super::{figures, functions, settings};
use crate::Result;
use crate::data::Cells;
use crate::density::spec::{Axis, VariableId};
use crate::density::{Dataset, Explanation, Kept, Treatment};
use crate::files::{self, Contents};
use crate::fit::{Fitted, identity};
use crate::sampler::{Chain, Ending, Transition};

/// A file has each by its place here, or by its name.
pub const ENDINGS: [Ending; 4] =
    [Ending::UTurn, Ending::Divergence, Ending::DepthLimit, Ending::Irreversible];
pub const STATISTICS: [&str; 4] = ["ending", "acceptance", "energy", "refined"];
pub const TREATMENTS: [(Treatment, &str); 4] = [
    (Treatment::Sampled, "sampled"),
    (Treatment::SummedOut, "summed out"),
    (Treatment::IntegratedOut, "integrated out"),
    (Treatment::DrawnAfterwards, "drawn afterwards"),
];

pub fn save(fitted: &Fitted, path: &Path) -> Result<()> {
    let Fitted { dataset, coordinates, posterior, .. } = fitted;
    let (spec, run, listed) = (dataset.spec, posterior.run(), coordinates.listed(dataset));
    let fields = spec.variables.iter().zip(identity::declarations(spec)).zip(&dataset.fields);
    let fields = fields.map(|((variable, declaration), own)| record::Field {
        name: variable.name.into(),
        declaration,
        cells: cells(own),
    });
    let record = Record {
        release: run.release.clone(),
        instruction_set: run.instruction_set.clone(),
        statements: spec.formulas.iter().map(|&formula| formula.into()).collect(),
        fields: fields.collect(),
        figures: inherited_figures(dataset)?,
        calls: functions::calls(fitted),
        settings: settings::pairs(run),
        explanation: explanation(&fitted.explanation),
        unknowns: unknowns(dataset, &Vec::from_iter(listed.iter().map(|&(id, at, _)| (id, at)))),
        summarised: unknowns(dataset, &fitted.summarised),
        chains: run.chains.iter().map(chain).collect(),
    };
    let numbers = run.positions().flat_map(|draw| listed.iter().map(|&(.., at)| draw[at]));
    files::write(path, Contents::Fit, &record, (run.len() * listed.len(), numbers))
}

fn cells(own: &Cells) -> record::Cells {
    match own.clone() {
        Cells::Numbers(numbers) => record::Cells::Numbers(numbers),
        Cells::Text { labels, codes } => record::Cells::Text { labels, codes },
        Cells::Matrix { rows, columns, by_column } => {
            record::Cells::Matrix { rows, columns, by_column }
        }
    }
}

fn inherited_figures(dataset: &Dataset) -> Result<Vec<record::Figure>> {
    if dataset.observed_figures().is_empty() {
        return Ok(Vec::new());
    }
    let own = figures::dataset(dataset.spec, &dataset.fields, &Kept::new())?;
    Ok(figures::to_save(dataset, &own))
}

fn explanation(own: &Explanation) -> record::Explanation {
    let unknowns = own.unknowns.iter().map(|&(treatment, variable, count)| {
        let named = TREATMENTS.iter().find(|(own, _)| *own == treatment);
        (named.expect("Lacuna's bug: a treatment has no name").1.into(), variable.into(), count)
    });
    let tables = own.tables.iter().map(|table| record::Table {
        columns: table.columns.iter().map(|&name| name.into()).collect(),
        rows: table.rows,
        taken: table.taken,
        how: table.how.clone(),
    });
    let hindrances = own.hindrances().into();
    record::Explanation { unknowns: unknowns.collect(), tables: tables.collect(), hindrances }
}

/// A term of `dot` goes by its place, since its name is its spelling.
pub fn indices(dataset: &Dataset, id: VariableId, element: usize) -> Vec<String> {
    let variable = &dataset.spec.variables[id];
    let each = variable.axes.iter().zip(dataset.indices(variable.space, variable.axes, element));
    let name = |(&axis, index): (&usize, usize)| match dataset.spec.axes[axis] {
        Axis::Terms(_) => index.to_string(),
        _ => dataset.name(axis, index),
    };
    each.map(name).collect()
}

fn unknowns(dataset: &Dataset, all: &[(VariableId, usize)]) -> Vec<record::Unknowns> {
    let of_variable = |own: &[(VariableId, usize)]| record::Unknowns {
        variable: dataset.spec.variables[own[0].0].name.into(),
        elements: own.iter().map(|&(id, element)| indices(dataset, id, element)).collect(),
    };
    all.chunk_by(|a, b| a.0 == b.0).map(of_variable).collect()
}

fn chain(own: &Chain) -> record::Chain {
    let numbers = |&Transition { ending, acceptance, energy, was_refined }: &Transition| {
        let ending = ENDINGS.iter().position(|&own| own == ending);
        let ending = ending.expect("Lacuna's bug: an ending has no number");
        [ending as f64, acceptance, energy, was_refined.into()]
    };
    let statistics = STATISTICS.iter().enumerate().map(|(at, &name)| {
        (name.into(), own.transitions.iter().map(|transition| numbers(transition)[at]).collect())
    });
    let halves = own.halves.iter().cloned().map(|half| (half.count, half.means, half.squares));
    record::Chain {
        index: own.index,
        step_size: own.step_size,
        warmup: own.warmup,
        gradients: own.gradients,
        unkept_divergences: own.unkept_divergences,
        statistics: statistics.collect(),
        halves: halves.collect(),
    }
}
