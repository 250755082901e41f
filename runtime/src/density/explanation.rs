//! What binding made of a model and its data, in the user's names.

use std::collections::BTreeSet;
use std::fmt;

use super::spec::{Axis, NodeId, Op, SpaceId, Spec, Step, VariableId};
use super::{ModelDensity, Rewrite};
use crate::error::listed;

const MAX_NAMES: usize = 12;
/// Fewer rows than this cost too little to be worth a remark.
const MANY_ROWS: usize = 200;

/// How each unknown is found, how many rows a gradient takes, and what keeps the model off a faster
/// path. It prints as a few lines. None of this changes the posterior.
///
/// ```
#[doc = crate::doc_model!()]
/// let explanation = heights.explain()?;
/// println!("{explanation}");
/// assert_eq!(explanation.count("height", Treatment::DrawnAfterwards), 1);
/// assert_eq!(explanation.count("mu", Treatment::Sampled), 1);
/// assert_eq!(explanation.rows("height"), Some(4));
/// assert!(explanation.hindrances().is_empty());
/// # Ok::<(), lacuna::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explanation {
    pub(crate) unknowns: Vec<(Treatment, &'static str, usize)>,
    pub(crate) tables: Vec<Table>,
    pub(crate) hindrances: Vec<String>,
}

/// How an unknown gets its draws; see [`Explanation`] for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Treatment {
    /// NUTS moves it.
    Sampled,
    /// It is discrete, and is drawn from its exact probabilities given the others.
    SummedOut,
    /// It is drawn from its exact normal distribution given the others.
    IntegratedOut,
    /// Nothing depends on it, so it is drawn from its own statement.
    DrawnAfterwards,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<&'static str>,
    pub rows: usize,
    pub taken: usize,
    pub how: String,
}

impl Explanation {
    /// How many elements of a parameter or a column are treated in this way.
    pub fn count(&self, variable: &str, treatment: Treatment) -> usize {
        let own = self.unknowns.iter().filter(|entry| (entry.0, entry.1) == (treatment, variable));
        own.map(|entry| entry.2).sum()
    }

    /// How many rows a gradient takes in place of this column's, if it is a column.
    pub fn rows(&self, column: &str) -> Option<usize> {
        self.tables.iter().find(|table| table.columns.contains(&column)).map(|table| table.taken)
    }

    /// What keeps the model off a faster path.
    pub fn hindrances(&self) -> &[String] {
        &self.hindrances
    }
}

impl ModelDensity {
    /// See [`Explanation`].
    pub fn explain(&self) -> Explanation {
        let (spec, replay) = (self.dataset.spec, &self.replay);
        let sampled = |id| self.coordinates.sampled(id).len();
        let mut unknowns = Vec::from_iter(
            (0..spec.variables.len()).map(|id| (Treatment::Sampled, id, sampled(id))),
        );
        let summed = spec.levels.iter().flat_map(|level| level.variables);
        unknowns
            .extend(summed.map(|&id| (Treatment::SummedOut, id, self.coordinates.of(id).count())));
        let integrals = spec.integrals.iter().zip(&replay.integrals);
        unknowns.extend(
            integrals.map(|(integral, places)| {
                (Treatment::IntegratedOut, integral.variable, places.len())
            }),
        );
        unknowns.extend(replay.recipes.iter().map(|(at, places)| {
            (Treatment::DrawnAfterwards, spec.recipes[*at].variable, places.len())
        }));
        unknowns.retain(|entry| entry.2 > 0);
        unknowns.sort();
        let total = |same: &[(Treatment, VariableId, usize)]| {
            (same[0].0, spec.variables[same[0].1].name, same.iter().map(|entry| entry.2).sum())
        };
        let unknowns = unknowns.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(total).collect();

        let hindered = spec.hindrances.iter().filter(|(id, _)| sampled(*id) > 0);
        let mut hindrances = Vec::from_iter(hindered.map(|(id, why)| {
            format!("`{}` is not integrated out: {why}.", spec.variables[*id].name)
        }));
        let mut tables = Vec::new();
        for (space, axes) in spec.spaces.iter().enumerate() {
            let Some(first) = spec.table_over(space) else { continue };
            // The others are copies, for a matrix's columns or for work on one column.
            if spec.axes[..axes[0]].contains(&Axis::Rows(first)) {
                continue;
            }
            let columns = spec.columns().filter(|(_, column)| column.rows == first);
            let (columns, rows) = (
                columns.map(|(id, _)| spec.variables[id].name).collect(),
                self.dataset.size(space),
            );
            let (taken, how) = self.rows_taken(space);
            if taken >= MANY_ROWS.max(rows / 2) {
                let why = self.why_not_merged(space);
                hindrances.push(format!(
                    "The rows of `{}` do not shrink further: {why}.",
                    spec.variables[first].name
                ));
            }
            tables.push(Table { columns, rows, taken, how: how.into() });
        }
        let off = Rewrite::ALL.into_iter().filter(|&rewrite| !self.dataset.binding.uses(rewrite));
        hindrances.extend(off.map(|rewrite| format!("`Rewrite::{rewrite:?}` is switched off.")));
        Explanation { unknowns, tables, hindrances }
    }

    fn rows_taken(&self, space: SpaceId) -> (usize, &'static str) {
        let (spec, order) = (self.dataset.spec, &self.plan.orders[space]);
        let runs_over = |step: &Step| matches!(step, Step::Loop(pass) if spec.spaces[space].iter().all(|axis| spec.spaces[pass.space].contains(axis)));
        let is_work =
            |step: &Step| runs_over(step) && matches!(step, Step::Loop(pass) if !pass.is_for_cells);
        let bundles = spec.bundles.iter().filter(|bundle| bundle.space == space);
        let bundled = bundles
            .map(|bundle| self.dataset.lengths[bundle.axis] * self.dataset.lengths[bundle.along])
            .max();
        match order.merged_len {
            _ if let Some(len) = bundled.filter(|&len| len < self.dataset.size(space))
                && !spec.steps.iter().any(is_work) =>
            {
                (len, "compressed to")
            }
            Some((len, true)) => (len, "compressed to"),
            Some((len, false)) => (len, "merged into"),
            None if spec.steps.iter().any(runs_over) || !spec.levels.is_empty() => {
                (self.dataset.size(space), "taken as they are, all")
            }
            None => (0, "summed beforehand, leaving"),
        }
    }

    fn why_not_merged(&self, space: SpaceId) -> String {
        let spec = self.dataset.spec;
        let quoted = |ids: BTreeSet<VariableId>| {
            listed(ids.into_iter().map(|id| format!("`{}`", spec.variables[id].name)), MAX_NAMES)
        };
        let Some(roles) = spec.roles.iter().rfind(|roles| roles.space == space) else {
            return "they take part in a recursion, a matrix, a sum over discrete unknowns, or a read of another row's unknown".into();
        };
        let own = (0..spec.variables.len()).filter(|&id| spec.variables[id].space == space);
        let owners =
            BTreeSet::from_iter(own.filter(|&id| !self.coordinates.sampled(id).is_empty()));
        let mut reasons = Vec::from_iter(
            (!owners.is_empty())
                .then(|| format!("a row with a sampled {} stays by itself", quoted(owners))),
        );
        let keys = columns_under(spec, roles.keys);
        reasons.extend(
            (!keys.is_empty())
                .then(|| format!("only rows that agree in {} can join", quoted(keys))),
        );
        if reasons.is_empty() {
            "they are few for so many columns".into()
        } else {
            reasons.join(", and ")
        }
    }
}

fn columns_under(spec: &Spec, roots: &[NodeId]) -> BTreeSet<VariableId> {
    let (mut pending, mut columns) = (BTreeSet::from_iter(roots.iter().copied()), BTreeSet::new());
    while let Some(id) = pending.pop_last() {
        let node = &spec.nodes[id];
        match node.op {
            _ if spec.is_scalar(node.space) => {}
            Op::Leaf(leaf, variable) if leaf.holds_cells() => drop(columns.insert(variable)),
            op => pending.extend(op.operands()),
        }
    }
    columns
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for alike in self.unknowns.chunk_by(|a, b| a.0 == b.0) {
            let heading = match alike[0].0 {
                Treatment::Sampled => "Sampled",
                Treatment::SummedOut => "Summed out",
                Treatment::IntegratedOut => "Integrated out",
                Treatment::DrawnAfterwards => "Drawn afterwards",
            };
            let names = alike.iter().map(|&(_, name, count)| {
                if count == 1 { format!("`{name}`") } else { format!("`{name}` ({count})") }
            });
            lines.push(format!("{heading}: {}.", listed(names, usize::MAX)));
        }
        for Table { columns, rows, taken, how } in &self.tables {
            lines.push(format!("The {rows} rows of `{}` are {how} {taken}.", columns[0]));
        }
        write!(f, "{}", [&lines[..], &self.hindrances].concat().join("\n"))
    }
}
