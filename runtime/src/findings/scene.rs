//! A model's data with draws of its unknowns, seen cell by cell.

use std::sync::{Arc, OnceLock};

use crate::density::spec::{
    Joint, Member, MvNormal, NodeId, Op, Recipe, RecipeId, Spec, VariableId,
};
use crate::density::{
    Coordinates, Dataset, Evaluator, Reads, StandIns, Summands, Unknowns, Variables,
};
use crate::fit::Fitted;

/// Not a power of 2, at which stride a draw's values would all compete for one line of cache.
const MAX_DRAWS: usize = 200;
/// In one array, for all the draws that are taken together.
const MAX_NUMBERS: usize = 1 << 22;

/// An element of a column or of a parameter. It also stands for its own term in the log density.
pub type Cell = (VariableId, usize);

/// A set of cells.
#[derive(Clone, Default)]
pub struct Marks(Vec<Vec<bool>>);

impl Marks {
    pub fn has(&self, (variable, element): Cell) -> bool {
        self.0.get(variable).and_then(|own| own.get(element)).is_some_and(|&marked| marked)
    }

    /// Gives whether it is new.
    pub fn insert(&mut self, (variable, element): Cell) -> bool {
        self.0.resize(self.0.len().max(variable + 1), Vec::new());
        let own = &mut self.0[variable];
        own.resize(own.len().max(element + 1), false);
        !std::mem::replace(&mut own[element], true)
    }

    pub fn add(&mut self, variable: VariableId, elements: impl IntoIterator<Item = usize>) {
        self.extend(elements.into_iter().map(|element| (variable, element)));
    }

    pub fn remove(&mut self, cell: Cell) {
        if self.has(cell) {
            self.0[cell.0][cell.1] = false;
        }
    }

    pub fn of(&self, variable: VariableId) -> impl Iterator<Item = usize> {
        let own = self.0.get(variable).into_iter().flatten().enumerate();
        own.filter_map(|(element, &marked)| marked.then_some(element))
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.0.len()).flat_map(|variable| self.of(variable).map(move |at| (variable, at)))
    }

    pub fn variables(&self) -> Variables {
        (0..self.0.len()).filter(|&variable| self.of(variable).next().is_some()).collect()
    }
}

impl Extend<Cell> for Marks {
    fn extend<I: IntoIterator<Item = Cell>>(&mut self, cells: I) {
        for cell in cells {
            self.insert(cell);
        }
    }
}

/// Where a cell lies in the log density: in a term of its own, or in an MvNormal's vector.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat {
    /// The same for all the cells of a vector.
    pub term: (RecipeId, usize),
    pub place: usize,
    /// Which of its statement's matrices the vector has.
    pub matrix: usize,
    pub recipe: RecipeId,
    pub element: usize,
}

pub struct Scene<'a> {
    pub dataset: Arc<Dataset>,
    pub coordinates: Arc<Coordinates>,
    pub draws: Vec<&'a [f64]>,
    pub reads: Reads,
    pub summands: Summands,
    /// For each variable, the recipe that covers each element, and any matrix that it has there.
    owners: Vec<OnceLock<Vec<Option<[u32; 2]>>>>,
}

impl<'a> Scene<'a> {
    pub fn new(
        dataset: Arc<Dataset>,
        coordinates: Arc<Coordinates>,
        draws: Vec<&'a [f64]>,
    ) -> Self {
        let spec = dataset.spec;
        let owners = spec.variables.iter().map(|_| OnceLock::new()).collect();
        let (reads, summands) = (Reads::new(spec), Summands::new(spec));
        Self { dataset, coordinates, draws, reads, summands, owners }
    }

    pub fn of(fitted: &'a Fitted) -> Self {
        let draws = fitted.posterior.run().positions().collect();
        Self::new(fitted.dataset.clone(), fitted.coordinates.clone(), draws)
    }

    pub fn spec(&self) -> &'static Spec {
        self.dataset.spec
    }

    /// Room for values that stand in for these cells.
    pub fn stand_ins(&self, cells: &Marks) -> StandIns {
        StandIns::new(self.spec(), &self.reads, &cells.variables())
    }

    pub fn evaluator<'e>(&'e self, draws: &'e [&'e [f64]], stand_ins: &StandIns) -> Evaluator<'e> {
        let unknowns =
            Unknowns { coordinates: &self.coordinates, free: &[], values: draws, tuning: None };
        let mut evaluator = Evaluator::new(&self.dataset, Some(unknowns));
        (evaluator.stand_ins, evaluator.summands) = (stand_ins.clone(), Some(&self.summands));
        evaluator
    }

    fn owner_and_matrix(&self, (variable, element): Cell) -> Option<[usize; 2]> {
        let owners = self.owners[variable].get_or_init(|| {
            let mut owners = vec![None; self.dataset.size(self.spec().variables[variable].space)];
            for (id, recipe) in self.spec().statements_of(variable) {
                let covered = recipe.covered(&self.dataset);
                let matrices = match &recipe.joint {
                    Joint::MvNormal(normal) => normal.matrices(&self.dataset, &covered),
                    _ => vec![0; covered.len()],
                };
                for (element, matrix) in covered.into_iter().zip(matrices) {
                    owners[element] = Some([id as u32, matrix as u32]);
                }
            }
            owners
        });
        owners[element].map(|both| both.map(|own| own as usize))
    }

    pub fn owner(&self, cell: Cell) -> Option<RecipeId> {
        self.owner_and_matrix(cell).map(|both| both[0])
    }

    pub fn recipe(&self, cell: Cell) -> Option<&'static Recipe> {
        self.owner(cell).map(|id| &self.spec().recipes[id])
    }

    /// The elements of a variable that a `~` covers.
    pub fn covered(&self, variable: VariableId) -> Vec<usize> {
        let all = 0..self.dataset.size(self.spec().variables[variable].space);
        all.filter(|&element| self.owner((variable, element)).is_some()).collect()
    }

    pub fn normal(&self, cell: Cell) -> Option<&'static MvNormal> {
        match &self.recipe(cell)?.joint {
            Joint::MvNormal(normal) => Some(normal),
            _ => None,
        }
    }

    /// The cell must be covered.
    pub fn seat(&self, cell @ (variable, element): Cell) -> Seat {
        let [recipe, matrix] = self.owner_and_matrix(cell).expect("only a covered cell has a term");
        let Some(normal) = self.normal(cell) else {
            return Seat { term: (recipe, element), place: 0, matrix, recipe, element };
        };
        let (vector, place) =
            normal.locate(&self.dataset, self.spec().variables[variable].space, element);
        let first = if let Member::Listed(_) = normal.member { recipe - place } else { recipe };
        Seat { term: (first, vector), place, matrix, recipe, element }
    }

    /// The cells that share its term, itself among them.
    pub fn partners(&self, cell @ (variable, element): Cell) -> Vec<Cell> {
        let (spec, Some(normal)) = (self.spec(), self.normal(cell)) else { return vec![cell] };
        match normal.member {
            Member::Listed(_) => {
                let recipes = &spec.recipes[self.seat(cell).term.0..][..normal.size(&self.dataset)];
                recipes.iter().map(|recipe| (recipe.variable, element)).collect()
            }
            Member::Along(axis) => {
                let shape = self.dataset.shape(spec.variables[variable].space, axis);
                let all = shape.vector(element).map(|element| (variable, element));
                all.filter(|&other| self.owner(other) == self.owner(cell)).collect()
            }
        }
    }

    /// The most numbers, in each draw, that these nodes or any statement must compute all together.
    pub fn largest_whole(&self, roots: impl IntoIterator<Item = NodeId>) -> usize {
        let spec = self.spec();
        let size = |id: NodeId| match spec.nodes[id].op {
            _ if !spec.nodes[id].moves && self.reads.is_fixed(id) => 1,
            Op::Reduce(_, space, _) => self.dataset.size(space),
            op if op.is_whole() && spec.piecemeal(id).is_none() => {
                self.dataset.size(spec.nodes[id].space)
            }
            _ => 1,
        };
        let inputs = spec.inputs_of(0..spec.variables.len());
        let factors = spec.statements().filter_map(|(_, recipe)| match &recipe.joint {
            Joint::MvNormal(normal) => Some(normal.size(&self.dataset).pow(2)),
            _ => None,
        });
        spec.under(roots.into_iter().chain(inputs)).map(size).chain(factors).fold(1, usize::max)
    }
}

/// The censored cells that a distribution reads. Each is an unknown within its bounds.
pub fn bounded(dataset: &Dataset) -> Marks {
    let mut cells = Marks::default();
    for (id, _) in dataset.spec.columns().filter(|&(id, _)| dataset.spec.fed_by(id).is_some()) {
        cells.add(id, dataset.censored(id));
    }
    cells
}

/// How many draws to take together, if each needs an array of this size.
pub fn draws_at_once(size: usize) -> usize {
    (MAX_NUMBERS / size.max(1)).clamp(1, MAX_DRAWS)
}
