//! What makes a model and its data the same as another's, whatever their spelling and whatever the
//! compiler made of them.

use super::spelling::canonical;
use crate::data::{Cells, Element};
use crate::density::spec::{Kind, Spec, VariableId};
use crate::density::{Coordinates, Dataset};
use crate::files::Facts;

/// Each field with its type and marks. Saved fits hold this text, so it must not change.
pub fn declarations(spec: &Spec) -> Vec<String> {
    (0..spec.variables.len()).filter_map(|id| declaration(spec, id)).collect()
}

fn declaration(spec: &Spec, id: VariableId) -> Option<String> {
    let variable = &spec.variables[id];
    let (name, name_of) = (variable.name, |id: VariableId| spec.variables[id].name);
    let column = match &variable.kind {
        Kind::Column(column) => column,
        Kind::Constant(element) => return Some(format!("{name}: {}", rust_name(*element))),
        Kind::Parameter | Kind::Derived => return None,
    };
    let is_matrix = is_matrix(spec, id);
    let rust_type = match rust_name(column.element) {
        _ if is_matrix => "Matrix".into(),
        element if column.incomplete => format!("Vec<Option<{element}>>"),
        element => format!("Vec<{element}>"),
    };
    let sharing =
        spec.columns().filter(|(_, other)| other.labels.is_some() && other.labels == column.labels);
    let mut sharing = Vec::from_iter(sharing.map(|(other, _)| name_of(other)));
    sharing.sort_unstable();
    let quoted =
        |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| format!("{text:?}"))).join(", ");
    let marks = [
        match column.headers {
            [] => None,
            headers if is_matrix => Some(format!("columns({})", quoted(headers))),
            headers => (headers != [name]).then(|| format!("column = {}", quoted(headers))),
        },
        column.group.filter(|&group| group != id).map(|group| format!("per({})", name_of(group))),
        (column.grid.filter(|_| column.is_gridded()))
            .map(|[first, second]| format!("grid({}, {})", name_of(first), name_of(second))),
        (sharing.len() > 1).then(|| format!("levels({})", sharing.join(", "))),
        (!column.categories.is_empty())
            .then(|| format!("categories({})", quoted(column.categories))),
        column.true_if.map(|code| format!("true_if = {code:?}")),
        column.names_rows.then(|| "label".into()),
    ];
    let marks: String = marks.into_iter().flatten().map(|mark| format!("#[{mark}] ")).collect();
    Some(format!("{marks}{name}: {rust_type}"))
}

/// A matrix has an axis beyond its rows, or beyond its grid's two.
pub fn is_matrix(spec: &Spec, id: VariableId) -> bool {
    let variable = &spec.variables[id];
    variable
        .column()
        .is_some_and(|column| variable.axes.len() > 1 + usize::from(column.is_gridded()))
}

fn rust_name(element: Element) -> &'static str {
    match element {
        Element::Real => "f64",
        Element::Count => "u32",
        Element::Flag => "bool",
        Element::Text => "String",
    }
}

/// From text, which may be a saved fit's.
pub fn of_model(statements: &[impl AsRef<str>], declarations: &[String]) -> Facts {
    let lines = statements.iter().map(AsRef::as_ref).chain(declarations.iter().map(String::as_str));
    lines.fold(Facts::default(), |facts, line| {
        facts.with_key("model", format!("`{line}`"), canonical(line))
    })
}

pub fn with_cells(facts: Facts, field: &str, cells: &Cells) -> Facts {
    let mut sum = Checksum::of(cells.numbers());
    if let Cells::Text { labels, .. } = cells {
        sum.0.update(&crate::files::encode(labels));
    }
    let shown = match cells {
        Cells::Numbers(one) if one.len() == 1 => format!("`{field}` = {}", one[0]),
        _ => format!("`{field}` ({} rows, checksum {sum})", cells.rows()),
    };
    facts.with("data", shown)
}

/// The figures are those that `standardize` and `bspline` use.
pub fn with_figures(facts: Facts, mut figures: Vec<f64>) -> Facts {
    // Their last digits may depend on the instruction set.
    figures.iter_mut().for_each(|figure| *figure = (*figure as f32).into());
    figures.sort_unstable_by(f64::total_cmp);
    facts.with("data", format!("means, sds and knots with checksum {}", Checksum::of(&figures)))
}

/// The model and the data.
pub fn of_dataset(dataset: &Dataset) -> Facts {
    let spec = dataset.spec;
    let facts = (spec.variables.iter().zip(&dataset.fields))
        .fold(of_model(spec.formulas, &declarations(spec)), |facts, (variable, cells)| {
            with_cells(facts, variable.name, cells)
        });
    with_figures(facts, dataset.observed_figures().values().flat_map(|all| all.to_vec()).collect())
}

/// What a checkpoint depends on. Unlike a fit, that includes the order of the statements.
pub fn of_run(dataset: &Dataset, coordinates: &Coordinates, summarised: &[&str]) -> Facts {
    let mut order = Checksum::of(&[]);
    for (id, element, coordinate) in coordinates.listed(dataset) {
        order.0.update(dataset.spec.variables[id].name.as_bytes());
        [element, coordinate].iter().for_each(|&at| order.0.update(&(at as u64).to_le_bytes()));
    }
    with_summarised(of_dataset(dataset), summarised)
        .with("order of fields and statements", format!("checksum {order}"))
}

pub fn with_summarised(facts: Facts, variables: &[&str]) -> Facts {
    let with =
        |facts: Facts, name| facts.with("settings", format!("running summaries of `{name}`"));
    variables.iter().fold(facts, with)
}

struct Checksum(crc32fast::Hasher);

impl Checksum {
    fn of(numbers: &[f64]) -> Self {
        let (mut sum, mut bytes) = (crc32fast::Hasher::new(), Vec::new());
        for some in numbers.chunks(1024) {
            let same_nan =
                some.iter().map(|&number| if number.is_nan() { f64::NAN } else { number });
            bytes.splice(.., same_nan.flat_map(f64::to_le_bytes));
            sum.update(&bytes);
        }
        Self(sum)
    }
}

impl std::fmt::Display for Checksum {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:08x}", self.0.clone().finalize())
    }
}
