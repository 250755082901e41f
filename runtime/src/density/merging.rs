//! Puts a few weighted rows in place of many. The macro's `schedule::roles` says when that is exact.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::spec::{NodeId, Roles, SpaceId};
use super::{Dataset, Evaluator, Rewrite, simplex};

/// Weights cost a little, so they must leave no more than this share of the rows.
const WORTHWHILE: f64 = 0.8;
/// With as many rows in every set, neighbouring lanes read neighbouring groups. That is worth this
/// many times the rows.
const PADDING: f64 = 1.5;
/// A loop folds its sums at each change of weight, so rows are sorted by it if this many share each.
const LEAST_RUN: usize = 16;
/// Bounds the memory spent on finding that the rows are all distinct.
const MAX_SETS: usize = 500_000;
const ALONE: u32 = u32::MAX;

/// The rows that a gradient takes.
#[derive(Default)]
pub struct Merged {
    /// Each is a row of the data, but for the columns that are replaced.
    pub elements: Vec<usize>,
    pub weights: Vec<f64>,
    /// For a column, the places at which it has new values.
    pub replaced: HashMap<NodeId, Vec<(usize, f64)>>,
}

/// Rows that agree in all their keys.
struct Set<'a> {
    columns: &'a Columns,
    rows: &'a [usize],
}

struct Columns {
    keys: Vec<NodeId>,
    /// The quadratic ones first.
    summarised: Vec<NodeId>,
    quadratic: usize,
}

impl Columns {
    fn new(roles: &Roles, dataset: &Dataset) -> Option<Self> {
        let (mut keys, mut summarised) =
            (roles.keys.to_vec(), [roles.quadratic, roles.linear].concat());
        if !dataset.binding.uses(Rewrite::Compress) {
            keys.append(&mut summarised);
        }
        let quadratic = roles.quadratic.len().min(summarised.len());
        (dataset.binding.uses(Rewrite::Merge) || !summarised.is_empty()).then_some(Self {
            keys,
            summarised,
            quadratic,
        })
    }
}

/// `None` if too little is gained. The sets keep the order of their first rows.
pub fn merge(dataset: &Dataset, space: SpaceId, order: &[usize]) -> Option<Merged> {
    let all = dataset.spec.roles.iter().filter(|roles| roles.space == space);
    let classes = Vec::from_iter(
        all.filter_map(|roles| Some((roles.applies, Columns::new(roles, dataset)?))),
    );
    let most = (WORTHWHILE * order.len() as f64) as usize;
    let (numbers, class_of) = number_sets(dataset, space, &classes, most)?;

    let (mut rows, mut firsts, mut alone) =
        (vec![Vec::new(); class_of.len()], Vec::new(), Vec::new());
    for &row in order {
        match rows.get_mut(numbers[row] as usize) {
            Some(own) => {
                firsts.extend(own.is_empty().then_some(numbers[row] as usize));
                own.push(row);
            }
            None => alone.push(row),
        }
    }
    let sets = Vec::from_iter(
        firsts.iter().map(|&at| Set { columns: &classes[class_of[at]].1, rows: &rows[at] }),
    );
    let (needed, deepest) =
        (sets.iter().map(Set::needs).sum::<usize>(), sets.iter().map(Set::needs).max()?);
    if needed + alone.len() > most {
        return None;
    }
    let padded = sets.len() * deepest;
    let is_padded = padded as f64 <= PADDING * needed as f64 && padded + alone.len() <= most;

    let (mut layers, mut evaluator) =
        (BTreeMap::<usize, Vec<Point>>::new(), Evaluator::new(dataset, None));
    for set in &sets {
        let mut points = set.points(&mut evaluator);
        if is_padded {
            let copies = deepest - points.len() + 1;
            points[0].weight /= copies as f64;
            points.resize(deepest, points[0].clone());
        }
        points
            .into_iter()
            .enumerate()
            .for_each(|(layer, point)| layers.entry(layer).or_default().push(point));
    }
    for layer in layers.values_mut().filter(|_| !is_padded) {
        let distinct = HashSet::<u64>::from_iter(layer.iter().map(|point| point.weight.to_bits()));
        if distinct.len() * LEAST_RUN <= layer.len() {
            layer.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        }
    }
    let mut merged = Merged::default();
    let alone = alone.into_iter().map(Point::plain);
    for (place, Point { row, weight, values }) in
        layers.into_values().flatten().chain(alone).enumerate()
    {
        merged.elements.push(row);
        merged.weights.push(weight);
        values
            .into_iter()
            .for_each(|(id, value)| merged.replaced.entry(id).or_default().push((place, value)));
    }
    Some(merged)
}

/// Each row's set, and each set's class. Gives up once there are more than `most`.
fn number_sets(
    dataset: &Dataset,
    space: SpaceId,
    classes: &[(NodeId, Columns)],
    most: usize,
) -> Option<(Vec<u32>, Vec<usize>)> {
    let (mut evaluator, mut numbers) =
        (Evaluator::new(dataset, None), vec![ALONE; dataset.size(space)]);
    let mut class_of = Vec::new();
    for (class, (applies, columns)) in classes.iter().enumerate() {
        let (mut known, mut key, mut number) =
            (HashMap::<Box<[u64]>, u32>::new(), Vec::new(), ALONE);
        for mut rows in evaluator.batches(space) {
            let mut applies = evaluator.values(*applies, &rows).into_iter();
            rows.retain(|&row| applies.next() != Some(0.0) && numbers[row] == ALONE);
            let mut keys =
                Vec::from_iter(columns.keys.iter().map(|&id| evaluator.values(id, &rows)));
            let others = columns.summarised.iter().map(|&id| evaluator.values(id, &rows));
            keys.extend(others.map(|values| values.into_iter().map(simplex::oddity).collect()));
            for (at, &row) in rows.iter().enumerate() {
                let own = keys.iter().map(|values| values[at].to_bits());
                if number == ALONE || !own.clone().eq(key.iter().copied()) {
                    key.splice(.., own);
                    number = known.get(&key[..]).copied().unwrap_or_else(|| {
                        class_of.push(class);
                        *known.entry(key[..].into()).or_insert(class_of.len() as u32 - 1)
                    });
                }
                numbers[row] = number;
            }
            if class_of.len() > most.min(MAX_SETS) {
                return None;
            }
        }
    }
    Some((numbers, class_of))
}

#[derive(Clone)]
struct Point {
    row: usize,
    weight: f64,
    values: Vec<(NodeId, f64)>,
}

impl Point {
    fn plain(row: usize) -> Self {
        Self { row, weight: 1.0, values: Vec::new() }
    }
}

impl Set<'_> {
    fn needs(&self) -> usize {
        self.rows.len().min(self.columns.quadratic + 1)
    }

    fn points(&self, evaluator: &mut Evaluator) -> Vec<Point> {
        if self.needs() == self.rows.len() {
            return self.rows.iter().copied().map(Point::plain).collect();
        }
        let Columns { summarised, quadratic, .. } = self.columns;
        let column = |at: usize, rows: &[usize]| evaluator.values(summarised[at], rows);
        let weight = self.rows.len() as f64 / self.needs() as f64;
        let point = |values: Vec<f64>| Point {
            row: self.rows[0],
            weight,
            values: summarised.iter().copied().zip(values).collect(),
        };
        simplex::corners(self.rows, [summarised.len(), *quadratic], column)
            .into_iter()
            .map(point)
            .collect()
    }
}
