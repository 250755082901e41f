//! Lists the combinations of each row's or group's discrete unknowns. The macro's `lower::nesting`
//! says what levels and units are.
//!
//! A unit has one context for each case of the unit around it, and a context has one case for each
//! combination of the cells that its unit lacks. Contexts are sorted from the most combinations to
//! the fewest, and cases lie in layers: every context's first, then the second of those that have
//! one, and so on. Neighbouring cases so belong to neighbouring rows, and move as whole vectors.

use std::cmp::Reverse;

use super::spec::{Leaf, Level, VariableId};
use super::{Dataset, Evaluator, layout};
use crate::error::{listed, shown};
use crate::{Error, Result};

/// For one row, with those of the groups around it.
pub const MAX_COMBINATIONS: usize = 65_536;
/// For one level. A case takes about a hundred bytes.
const MAX_CASES: usize = 50_000_000;

#[derive(Clone)]
pub struct Enumeration {
    /// For each variable and unit, the first state and how many there are.
    states: Vec<Vec<(f64, usize)>>,
    pub units: Vec<Unit>,
    /// The units, as their contexts are ordered.
    pub order: Vec<usize>,
    /// Each unit's contexts, side by side.
    by_unit: Vec<u32>,
    /// Each context's unit and outer case.
    contexts: Vec<[u32; 2]>,
    /// Where each layer of cases starts, then how many there are.
    pub layers: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Unit {
    pub outer: usize,
    pub combinations: usize,
    contexts: usize,
    first_context: usize,
}

impl Enumeration {
    pub fn new(dataset: &Dataset, level: &Level) -> Result<Self> {
        let states = level.variables.iter().map(|&id| states(dataset, id));
        let states: Vec<_> = states.collect::<Result<_>>()?;
        let outer = level.outer.map(|(outer, _)| &dataset.levels[outer]);
        let units = units(dataset, level, &states)?;

        let mut order = layout::sorted(dataset, level.space);
        order.sort_by_key(|&unit| Reverse(units[unit].combinations));
        let each =
            order.iter().flat_map(|&unit| (0..units[unit].contexts).map(move |nth| (unit, nth)));
        let mut contexts = Vec::from_iter(each);
        contexts.sort_by_key(|&(unit, nth)| (Reverse(units[unit].combinations), nth));

        let (mut by_unit, mut layers) = (vec![0; contexts.len()], vec![0]);
        for (&(unit, nth), context) in contexts.iter().zip(0..) {
            by_unit[units[unit].first_context + nth] = context;
        }
        for layer in 0..order.first().map_or(0, |&unit| units[unit].combinations) {
            let reach = contexts.partition_point(|&(unit, _)| units[unit].combinations > layer);
            layers.push(layers[layer] + reach);
        }
        let linked = |(unit, nth): (usize, usize)| {
            [unit, outer.map_or(0, |outer| outer.case(units[unit].outer, nth))]
                .map(|offset| offset as u32)
        };
        let contexts = contexts.into_iter().map(linked).collect();
        Ok(Self { states, units, order, by_unit, contexts, layers })
    }

    pub fn contexts(&self) -> usize {
        self.contexts.len()
    }

    pub fn cases(&self) -> usize {
        self.layers[self.layers.len() - 1]
    }

    pub fn unit(&self, context: usize) -> usize {
        self.contexts[context][0] as usize
    }

    /// One of a unit's cases, which are counted context by context.
    pub fn case(&self, unit: usize, nth: usize) -> usize {
        let Unit { combinations, first_context, .. } = self.units[unit];
        self.layers[nth % combinations] + self.by_unit[first_context + nth / combinations] as usize
    }

    /// Of a unit at an outermost level, which has only one.
    pub fn context(&self, unit: usize) -> usize {
        self.by_unit[unit] as usize
    }

    /// The cases of a unit's `nth` context.
    pub fn cases_of(&self, unit: usize, nth: usize) -> impl Iterator<Item = usize> {
        let Unit { combinations, first_context, .. } = self.units[unit];
        let context = self.by_unit[first_context + nth] as usize;
        self.layers[..combinations].iter().map(move |start| start + context)
    }

    /// A case's context and combination.
    pub fn split(&self, case: usize) -> (usize, usize) {
        let layer = self.layers.partition_point(|&start| start <= case) - 1;
        (case - self.layers[layer], layer)
    }

    /// Of the level's variable at this place.
    pub fn state(&self, place: usize, unit: usize, combination: usize) -> f64 {
        let faster: usize = self.states[..place].iter().map(|states| states[unit].1).product();
        let (first, count) = self.states[place][unit];
        first + (combination / faster % count) as f64
    }

    pub(super) fn links(&self, leaf: Leaf, elements: &[usize]) -> Vec<f64> {
        let link = |&element: &usize| match leaf {
            Leaf::Context => self.split(element).0 as f64,
            _ => self.contexts[element][usize::from(leaf == Leaf::Outer)].into(),
        };
        elements.iter().map(link).collect()
    }
}

impl Dataset {
    pub(super) fn case_values(&self, id: VariableId, cases: &[usize]) -> Vec<f64> {
        let mut levels = self.levels.iter().zip(self.spec.levels);
        let found = levels.find_map(|(own, level)| {
            Some((own, level.variables.iter().position(|&other| other == id)?))
        });
        let (level, place) = found.expect("only a variable that is summed out has cases");
        let state = |&case: &usize| {
            let (context, combination) = level.split(case);
            level.state(place, level.unit(context), combination)
        };
        cases.iter().map(state).map(self.decoder(id)).collect()
    }
}

fn states(dataset: &Dataset, id: VariableId) -> Result<Vec<(f64, usize)>> {
    let discrete = dataset.spec.discrete(id).expect("a level's variables are discrete");
    let (variable, [low, high]) = (&dataset.spec.variables[id], dataset.ends(discrete));
    let observed = if discrete.by_label { &dataset.codes[id] } else { &dataset.cells[id] };
    let mut states =
        Vec::from_iter((0..low.len()).map(|at| (observed.get(at).copied().unwrap_or(f64::NAN), 1)));
    let (code, mut checked) = (dataset.coder(id), None);
    for element in dataset.unknown_elements(id) {
        let (first, count) = (low[element], ((high[element] - low[element] + 1.0) as usize).max(1));
        states[element] = (first, count);
        if discrete.by_label || checked.replace((first, count)) == Some((first, count)) {
            continue;
        }
        let mut values = (0..count.min(MAX_COMBINATIONS)).map(|step| first + step as f64);
        if let Some(stray) =
            values.find(|&value| code(value).is_nan()).filter(|_| count <= MAX_COMBINATIONS)
        {
            let (row, at) = dataset.locate(variable.space, element);
            let problem = format!(
                "{at}its distribution lets this missing cell be {stray}, which is not one of its categories; list that too, or truncate the distribution"
            );
            return Err(Error::data(&[variable.name], row, problem));
        }
    }
    Ok(states)
}

fn units(dataset: &Dataset, level: &Level, states: &[Vec<(f64, usize)>]) -> Result<Vec<Unit>> {
    let outers = level.outer.map(|(outer, offsets)| {
        (&dataset.levels[outer].units, Evaluator::new(dataset, None).all(offsets, level.space))
    });
    let (mut units, mut first_context, mut cases) = (Vec::new(), 0, 0);
    for unit in 0..dataset.size(level.space) {
        // An offset may be out of range where no statement uses it.
        let (outer, contexts) = outers.as_ref().map_or((0, 1), |(outers, offsets)| {
            let outer = (offsets[unit] as usize).min(outers.len().saturating_sub(1));
            (outer, outers.get(outer).map_or(0, |outer| outer.contexts * outer.combinations))
        });
        let own: f64 = states.iter().map(|states| states[unit].1 as f64).product();
        cases = (cases as f64 + own * contexts as f64) as usize;
        if own * contexts.max(1) as f64 > MAX_COMBINATIONS as f64 || cases > MAX_CASES {
            return Err(too_many(dataset, level, states, unit, own * contexts as f64));
        }
        units.push(Unit { outer, combinations: own as usize, contexts, first_context });
        first_context += contexts;
    }
    Ok(units)
}

fn too_many(
    dataset: &Dataset,
    level: &Level,
    states: &[Vec<(f64, usize)>],
    unit: usize,
    count: f64,
) -> Error {
    let open = level.variables.iter().zip(states).filter(|(_, states)| states[unit].1 > 1);
    let (names, sizes): (Vec<_>, Vec<_>) = open
        .map(|(&id, states)| (dataset.spec.variables[id].name, states[unit].1.to_string()))
        .unzip();
    let (row, at) = dataset.locate(level.space, unit);
    let problem = if count > MAX_COMBINATIONS as f64 {
        format!(
            "{at}the discrete unknowns here, which have {} values, make {} combinations{}, and the most is {MAX_COMBINATIONS}",
            listed(sizes.into_iter(), 30),
            shown(count),
            if level.outer.is_some() { " with those of their group" } else { "" },
        )
    } else {
        format!(
            "{at}by here the discrete unknowns make more than {MAX_CASES} combinations in all, which is the most"
        )
    };
    Error::data(
        &names,
        row,
        problem + "; merge categories, bound counts more tightly, or leave out the emptiest rows",
    )
}
