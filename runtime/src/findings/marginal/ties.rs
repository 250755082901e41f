//! Which open cells and which terms of the log density hang together.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Rule;
use crate::data::Element;
use crate::density::Evaluator;
use crate::density::spec::{Joint, RecipeId, VariableId};
use crate::findings::scene::{Cell, Marks, Scene, bounded};
use crate::findings::trace::Tracer;

/// Open cells to sum or integrate over, and every term that reads one, their own included.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Unit {
    /// Each with its first state and how many it has, which is 0 if it is continuous.
    pub members: Vec<(Cell, [u32; 2])>,
    pub terms: Vec<Cell>,
    /// `None` if no rule is known to be accurate.
    pub rule: Option<Rule>,
}

pub struct Ties<'a> {
    pub scene: &'a Scene<'a>,
    open: &'a Marks,
    /// The open cells that something known depends on. The others integrate to 1.
    pub live: Marks,
    /// Those that are known to lie within bounds, and so are live by themselves.
    bounded: Marks,
    reads: HashMap<Cell, Vec<Cell>>,
    readers: HashMap<Cell, Vec<Cell>>,
    /// Variables that a statement reads as a whole, as a recursion or a total does.
    pub entangled: BTreeMap<VariableId, RecipeId>,
    /// For each open variable that can be a member: nothing if it is continuous, and otherwise the
    /// first and the last state of each element.
    ranges: HashMap<VariableId, Option<[Vec<f64>; 2]>>,
}

impl<'a> Ties<'a> {
    pub fn new(scene: &'a Scene<'a>, open: &'a Marks) -> Self {
        let mut ties = Self {
            scene,
            open,
            live: Marks::default(),
            bounded: Marks::default(),
            reads: HashMap::new(),
            readers: HashMap::new(),
            entangled: BTreeMap::new(),
            ranges: HashMap::new(),
        };
        ties.bounded.extend(bounded(&scene.dataset).cells().filter(|&cell| open.has(cell)));
        ties.live = ties.bounded.clone();
        if open.cells().next().is_some() {
            ties.follow_what_is_known();
        }
        let live = ties.live.variables().into_iter();
        ties.ranges = live.filter_map(|id| Some((id, ties.range(id)?))).collect();
        ties
    }

    fn follow_what_is_known(&mut self) {
        let (scene, tracer) = (self.scene, Tracer::new(self.scene, self.open));
        let mut pending: BTreeMap<RecipeId, Vec<usize>> = BTreeMap::new();
        for (id, recipe) in scene.spec().statements() {
            let mut known = recipe.covered(&scene.dataset);
            known.retain(|&element| self.is_evidence((recipe.variable, element)));
            pending.insert(id, known);
        }
        while let Some((id, elements)) = pending.pop_last() {
            let recipe = &scene.spec().recipes[id];
            for read in tracer.density(recipe, &elements) {
                let reader = (recipe.variable, read.reader);
                if let Some(element) = read.element {
                    self.reads.entry(reader).or_default().push((read.variable, element));
                    self.readers.entry((read.variable, element)).or_default().push(reader);
                } else if self.entangled.insert(read.variable, id).is_some() {
                    continue;
                }
                for cell in tracer.cells(&read) {
                    if let (true, Some(owner)) = (self.live.insert(cell), scene.owner(cell)) {
                        pending.entry(owner).or_default().push(cell.1);
                    }
                }
            }
        }
    }

    /// `None` if the variable cannot be a member.
    fn range(&self, id: VariableId) -> Option<Option<[Vec<f64>; 2]>> {
        let (dataset, spec) = (&*self.scene.dataset, self.scene.spec());
        let (variable, (_, first)) = (&spec.variables[id], spec.statements_of(id).next()?);
        let open = self.open.variables();
        let is_plain = spec.statements_of(id).all(|(_, recipe)| {
            matches!(recipe.joint, Joint::Independent(_) | Joint::Labelled(_) | Joint::MvNormal(_))
        });
        let has_open_bound = spec.statements_of(id).any(|(_, recipe)| {
            recipe.support.iter().any(|&end| !self.scene.reads.of(end).is_disjoint(&open))
        });
        let element = variable.column().map_or(Element::Real, |column| column.element);
        let same = |ends: [f64; 2]| ends.map(|end| vec![end; dataset.size(variable.space)]);
        Some(match (spec.discrete(id), &first.joint) {
            _ if !is_plain || self.entangled.contains_key(&id) => return None,
            (Some(discrete), _) => Some(dataset.ends(discrete)),
            _ if has_open_bound || spec.across_rows(id).is_some() => return None,
            _ if spec.indicated(id).is_some() => Some(same([0.0, 1.0])),
            _ if element == Element::Real => None,
            (_, Joint::Labelled(_)) => {
                Some(same([0.0, dataset.labels_of(id)?.0.len() as f64 - 1.0]))
            }
            _ => Some(
                first.support.map(|end| Evaluator::new(dataset, None).all(end, variable.space)),
            ),
        })
    }

    /// As in [`Unit::members`], if it can be one.
    pub fn states(&self, (variable, element): Cell) -> Option<[u32; 2]> {
        let Some([low, high]) = self.ranges.get(&variable)? else { return Some([0, 0]) };
        let (low, high) = (low[element].ceil(), high[element].floor());
        (0.0 <= low && low <= high && high < u32::MAX.into())
            .then(|| [low as u32, (high - low) as u32 + 1])
    }

    pub fn is_discrete(&self, cell: Cell) -> bool {
        self.states(cell).is_some_and(|states| states[1] > 0)
    }

    /// Whether anything is known of it.
    pub fn is_evidence(&self, cell: Cell) -> bool {
        !self.open.has(cell) || self.bounded.has(cell)
    }

    fn readers(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        self.readers.get(&cell).into_iter().flatten().copied()
    }

    /// Whether it has a term.
    pub fn is_present(&self, cell: Cell) -> bool {
        !self.open.has(cell) || self.live.has(cell)
    }

    /// Whether its term is its own, and reads no open cell.
    pub fn is_alone(&self, cell: Cell) -> bool {
        !self.open.has(cell) && !self.reads.contains_key(&cell) && self.scene.normal(cell).is_none()
    }

    /// The open cells that a term reads, its own included.
    pub fn read_by(&self, term: Cell) -> impl Iterator<Item = Cell> {
        let own = self.open.has(term).then_some(term);
        self.reads.get(&term).into_iter().flatten().copied().chain(own)
    }

    /// The unit of a cell's term. Open cells that are not admitted stay at the values they have.
    pub fn unit(&self, seed: Cell, admits: impl Fn(Cell) -> bool) -> Unit {
        let (mut terms, mut members) = (BTreeSet::new(), BTreeMap::new());
        let mut pending = vec![seed];
        while let Some(next) = pending.pop() {
            if terms.contains(&next) {
                continue;
            }
            for term in self.scene.partners(next).into_iter().filter(|&own| self.is_present(own)) {
                terms.insert(term);
                for cell in self.read_by(term).filter(|&cell| admits(cell)) {
                    if let Some(states) =
                        self.states(cell).filter(|_| self.scene.owner(cell).is_some())
                        && members.insert(cell, states).is_none()
                    {
                        pending.extend(self.readers(cell).chain([cell]));
                    }
                }
            }
        }
        Unit::new(members.into_iter().collect(), terms.into_iter().collect())
    }

    /// Without one term, and without the members that nothing then depends on.
    pub fn without(&self, unit: &Unit, term: Cell) -> Unit {
        let (mut members, mut terms) = (unit.members.clone(), unit.terms.clone());
        let mut gone = Some(term);
        while let Some(cell) = gone {
            terms.retain(|&term| term != cell);
            members.retain(|member| member.0 != cell);
            let is_read = |cell| self.readers(cell).any(|term| terms.binary_search(&term).is_ok());
            gone = members
                .iter()
                .map(|member| member.0)
                .find(|&cell| !is_read(cell) && !self.bounded.has(cell));
        }
        Unit::new(members, terms)
    }
}

impl Unit {
    pub fn new(members: Vec<(Cell, [u32; 2])>, terms: Vec<Cell>) -> Self {
        let mut unit = Self { members, terms, rule: None };
        unit.rule = (unit.continuous() == 0 && unit.is_affordable()).then_some(Rule::Normal);
        unit
    }

    pub fn continuous(&self) -> usize {
        self.members.iter().filter(|member| member.1[1] == 0).count()
    }

    /// A peak takes work as the square of the continuous members, for each combination of the others.
    pub fn is_affordable(&self) -> bool {
        let combinations: f64 = self.members.iter().map(|own| f64::from(own.1[1].max(1))).product();
        self.continuous() <= 12 && combinations <= 65_536.0
    }
}
