//! Units of one form, whose terms are computed together.

use std::collections::{BTreeMap, HashMap};

use super::{Rule, Unit, normal};
use crate::density::Evaluator;
use crate::density::spec::{Joint, Recipe};
use crate::findings::arrays::{LogSums, add_to};
use crate::findings::scene::{Cell, Scene, Seat};

/// The cells that play one part in each of several units.
pub struct Slot {
    pub recipe: &'static Recipe,
    /// Under an MvNormal, their place in their vectors, and which matrix those have.
    pub place: usize,
    pub matrix: usize,
    pub elements: Vec<usize>,
}

/// From lists that have the same recipes and places.
pub fn slots(scene: &Scene, lists: &[&[Seat]]) -> Vec<Slot> {
    let slot = |(at, seat): (usize, &Seat)| Slot {
        recipe: &scene.spec().recipes[seat.recipe],
        place: seat.place,
        matrix: seat.matrix,
        elements: lists.iter().map(|list| list[at].element).collect(),
    };
    lists[0].iter().enumerate().map(slot).collect()
}

impl Slot {
    /// Of cells that are not taken as parts of vectors.
    pub fn new(recipe: &'static Recipe, elements: Vec<usize>) -> Self {
        Self { recipe, place: 0, matrix: 0, elements }
    }

    pub fn values(&self, evaluator: &mut Evaluator) -> Vec<f64> {
        let variable = &evaluator.dataset().spec.variables[self.recipe.variable];
        evaluator.values(variable.value, &self.elements)
    }

    pub fn set(&self, evaluator: &mut Evaluator, values: &[f64]) {
        evaluator.stand_in(self.recipe.variable, &self.elements, values);
        evaluator.forget_stand_ins();
    }

    pub fn cell(&self, unit: usize) -> Cell {
        (self.recipe.variable, self.elements[unit])
    }

    fn is_in_vector(&self) -> bool {
        matches!(self.recipe.joint, Joint::MvNormal(_))
    }
}

pub struct Discrete {
    pub slot: Slot,
    firsts: Vec<u32>,
    count: usize,
}

pub struct Batch {
    /// Their places in the list that the batch was made from.
    pub units: Vec<usize>,
    pub rule: Option<Rule>,
    pub continuous: Vec<Slot>,
    pub discrete: Vec<Discrete>,
    /// Each is one slot, or those of a vector.
    terms: Vec<Vec<Slot>>,
}

impl Batch {
    /// Of at most `most` units each. Units that share a term go in different batches, since one's
    /// trial values would disturb the other.
    pub fn all(scene: &Scene, units: &[&Unit], most: usize) -> Vec<Self> {
        let mut rounds: HashMap<Cell, usize> = HashMap::new();
        let mut by_form: BTreeMap<_, Vec<(usize, Vec<Seat>)>> = BTreeMap::new();
        for (at, unit) in units.iter().enumerate() {
            let round = unit
                .terms
                .iter()
                .filter_map(|term| rounds.get(term))
                .max()
                .map_or(0, |last| last + 1);
            rounds.extend(unit.terms.iter().map(|&term| (term, round)));
            let mut seats = Vec::from_iter(unit.terms.iter().map(|&term| scene.seat(term)));
            seats.sort_unstable();
            let terms = seats.chunk_by(|a, b| a.term == b.term);
            let terms = terms.map(|term| {
                Vec::from_iter(term.iter().map(|own| (own.recipe, own.place, own.matrix)))
            });
            let members = unit.members.iter().map(|&(cell, states)| (scene.owner(cell), states[1]));
            let form = (unit.rule, round, Vec::from_iter(members), Vec::from_iter(terms));
            by_form.entry(form).or_default().push((at, seats));
        }
        let some = by_form.values().flat_map(|same| same.chunks(most));
        some.map(|some| Self::new(scene, units, some)).collect()
    }

    fn new(scene: &Scene, all: &[&Unit], some: &[(usize, Vec<Seat>)]) -> Self {
        let (first, seats) = (all[some[0].0], Vec::from_iter(some.iter().map(|own| &own.1[..])));
        let mut each = slots(scene, &seats).into_iter();
        let terms = seats[0].chunk_by(|a, b| a.term == b.term);
        let terms = terms.map(|term| each.by_ref().take(term.len()).collect()).collect();
        let (mut continuous, mut discrete) = (Vec::new(), Vec::new());
        for (at, &(cell, [_, count])) in first.members.iter().enumerate() {
            let members = some.iter().map(|own| all[own.0].members[at]);
            let (elements, firsts) = members.map(|(cell, states)| (cell.1, states[0])).unzip();
            let recipe = scene.recipe(cell).expect("a member has a statement");
            let slot = Slot::new(recipe, elements);
            match count as usize {
                0 => continuous.push(slot),
                count => discrete.push(Discrete { slot, firsts, count }),
            }
        }
        let units = some.iter().map(|own| own.0).collect();
        Self { units, rule: first.rule, continuous, discrete, terms }
    }

    pub fn members(&self) -> impl Iterator<Item = &Slot> {
        self.continuous.iter().chain(self.discrete.iter().map(|discrete| &discrete.slot))
    }

    pub fn lanes(&self, evaluator: &Evaluator) -> usize {
        self.units.len() * evaluator.draws()
    }

    pub fn combinations(&self) -> usize {
        self.discrete.iter().map(|discrete| discrete.count).product()
    }

    pub fn set_combination(&self, evaluator: &mut Evaluator, mut combination: usize) {
        for Discrete { slot, firsts, count } in &self.discrete {
            let by_label = matches!(slot.recipe.joint, Joint::Labelled(_));
            let value = evaluator.dataset().decoder_if(by_label, slot.recipe.variable);
            let states =
                firsts.iter().map(|&first| f64::from(first) + (combination % count) as f64);
            let values =
                states.flat_map(|state| std::iter::repeat_n(value(state), evaluator.draws()));
            let values = Vec::from_iter(values);
            slot.set(evaluator, &values);
            combination /= count;
        }
    }

    fn term(evaluator: &mut Evaluator, slots: &[Slot]) -> Vec<f64> {
        match &slots[0] {
            slot if slot.is_in_vector() => normal::log_density(evaluator, slots),
            slot => evaluator.values(slot.recipe.log_density, &slot.elements),
        }
    }

    pub fn log_density(&self, evaluator: &mut Evaluator) -> Vec<f64> {
        let mut total = vec![0.0; self.lanes(evaluator)];
        self.terms.iter().for_each(|slots| add_to(&mut total, &Self::term(evaluator, slots)));
        total
    }

    /// Whether [`Self::conditionals`] serves for a cell of a unit.
    pub fn has_shortcut(scene: &Scene, unit: &Unit, cell: Cell) -> bool {
        unit.members.is_empty() || (unit.continuous() == 0 && scene.normal(cell).is_none())
    }

    /// The log density of one cell given the rest of its unit, for each slot that has a wanted cell.
    /// All of a group's cells come from one pass over its terms.
    pub fn conditionals(
        &self,
        evaluator: &mut Evaluator,
        is_wanted: impl Fn(&Slot) -> bool,
    ) -> Vec<(&Slot, Vec<f64>)> {
        if let ([], [slots]) = (&self.discrete[..], &self.terms[..]) {
            let wanted = Vec::from_iter((0..slots.len()).filter(|&at| is_wanted(&slots[at])));
            let logs = match slots[0].is_in_vector() {
                true => normal::conditionals(evaluator, slots, &wanted),
                false => vec![Self::term(evaluator, slots)],
            };
            return wanted.into_iter().map(|at| &slots[at]).zip(logs).collect();
        }
        let lanes = self.lanes(evaluator);
        let wanted = (0..self.terms.len()).filter(|&at| is_wanted(&self.terms[at][0]));
        let mut without = Vec::from_iter(wanted.map(|at| (at, LogSums::new(lanes))));
        let mut with = LogSums::new(lanes);
        for combination in 0..self.combinations() {
            self.set_combination(evaluator, combination);
            let terms = Vec::from_iter(self.terms.iter().map(|slots| Self::term(evaluator, slots)));
            // A term that rules this combination out may be the one left out, so those are counted apart.
            let split = |term: f64| if term.is_finite() { (term, 0) } else { (0.0, 1) };
            let joined =
                |(sum, zeros): (f64, u32)| if zeros == 0 { sum } else { f64::NEG_INFINITY };
            let mut totals = vec![(0.0, 0); lanes];
            for (total, (sum, zeros)) in
                terms.iter().flat_map(|term| term.iter().map(|&x| split(x)).enumerate())
            {
                totals[total] = (totals[total].0 + sum, totals[total].1 + zeros);
            }
            with.add(&Vec::from_iter(totals.iter().copied().map(joined)));
            for (at, sums) in &mut without {
                let rest = totals.iter().zip(&terms[*at]).map(|(total, &term)| {
                    joined((total.0 - split(term).0, total.1 - split(term).1))
                });
                sums.add(&Vec::from_iter(rest));
            }
        }
        let with = with.logs();
        let ratio = |(at, sums): (usize, LogSums)| {
            (
                &self.terms[at][0],
                with.iter().zip(sums.logs()).map(|(all, rest)| all - rest).collect(),
            )
        };
        without.into_iter().map(ratio).collect()
    }
}
