//! Draws cells from their own statements, each after those that it reads, for many draws at once.

use rand::rngs::ChaCha8Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::density::spec::{Joint, NodeId, Op, Recipe, VariableId};
use crate::density::{Evaluator, Stage, Task, Variables, expectation, simulate};
use crate::findings::marginal::{Slot, normal, slots};
use crate::findings::scene::{Marks, Scene, Seat};
use crate::{Error, Result, random};

/// Few enough that their numbers stay in cache.
const ELEMENTS_AT_ONCE: usize = 64;

pub enum Action {
    Draw(Slot),
    /// Cells of an MvNormal's vectors, of which the first few are given.
    Normal {
        slots: Vec<Slot>,
        given: usize,
    },
    Recur {
        scan: NodeId,
        body: NodeId,
        elements: Vec<usize>,
    },
}

/// What to do for each stage that has anything to draw.
#[derive(Default)]
pub struct Pass(pub Vec<(Variables, Vec<Action>)>);

impl Pass {
    /// Draws the chosen cells, and takes them out of those that are `pending`, which have no value.
    pub fn new(
        scene: &Scene,
        stages: &[Stage],
        chosen: &Marks,
        pending: &mut Marks,
    ) -> Result<Self> {
        let (mut pass, variables) = (Self::default(), chosen.variables());
        for stage in stages.iter().filter(|stage| !stage.variables.is_disjoint(&variables)) {
            let mut actions = Vec::new();
            for step in &stage.steps {
                let mut elements = step.elements.clone();
                match step.task {
                    Task::Recur { scan, body } => {
                        actions.push(Action::Recur { scan, body, elements })
                    }
                    Task::Draw(id) => {
                        let recipe = &scene.spec().recipes[id];
                        elements.retain(|&element| chosen.has((recipe.variable, element)));
                        if !elements.is_empty() {
                            check(scene, recipe, &variables)?;
                        }
                        actions.extend(Action::all(scene, recipe, &elements, pending));
                        elements.into_iter().for_each(|at| pending.remove((recipe.variable, at)));
                    }
                }
            }
            pass.0.push((stage.variables.clone(), actions));
        }
        Ok(pass)
    }

    /// `stream` gives the random numbers for a variable, and `check` sees all that is drawn.
    pub fn run(
        &self,
        scene: &Scene,
        evaluator: &mut Evaluator,
        stream: impl Fn(VariableId) -> ChaCha8Rng,
        mut check: impl FnMut(&Slot, &[f64]),
    ) {
        let nodes = scene.spec().nodes;
        for (variables, actions) in &self.0 {
            let mut rng = stream(variables.first().copied().unwrap_or_default());
            for action in actions {
                for (slot, values) in action.draw(evaluator, &mut rng) {
                    evaluator.stand_in(slot.recipe.variable, &slot.elements, &values);
                    check(slot, &values);
                }
                // A recursion goes on from where it was.
                evaluator.kept.retain(|&id, _| {
                    matches!(nodes[id].op, Op::Scan(_)) || !scene.reads.touches(id, variables)
                });
            }
            evaluator.forget_stand_ins();
        }
    }
}

/// Refuses a statement that cannot be drawn from along with these variables.
fn check(scene: &Scene, recipe: &Recipe, drawn: &Variables) -> Result<()> {
    let is_stopped = matches!(recipe.joint, Joint::Improper | Joint::Custom(_))
        || scene.reads.touches(recipe.covers, drawn);
    recipe.obstacle(&scene.reads).filter(|_| is_stopped).map_or(Ok(()), |problem| {
        let name = scene.spec().variables[recipe.variable].name;
        Err(Error::Inapplicable(format!(
            "`{name}` cannot be simulated: in `{}`, {problem}",
            recipe.statement
        )))
    })
}

impl Action {
    /// For elements that do not read each other.
    pub fn all(
        scene: &Scene,
        recipe: &'static Recipe,
        elements: &[usize],
        pending: &Marks,
    ) -> Vec<Self> {
        let at_once = recipe.together(&scene.dataset).map_or(ELEMENTS_AT_ONCE, |_| usize::MAX);
        let draw = |some: &[usize]| Self::Draw(Slot::new(recipe, some.into()));
        match recipe.joint {
            Joint::MvNormal(_) => Self::normals(scene, recipe.variable, elements, pending),
            _ => elements.chunks(at_once).map(draw).collect(),
        }
    }

    /// Each vector's cells are drawn together, given those that have values.
    fn normals(
        scene: &Scene,
        variable: VariableId,
        elements: &[usize],
        pending: &Marks,
    ) -> Vec<Self> {
        let mut seats =
            Vec::from_iter(elements.iter().map(|&element| scene.seat((variable, element))));
        seats.sort_unstable();
        let mut by_form: BTreeMap<_, Vec<Vec<Seat>>> = BTreeMap::new();
        for drawn in seats.chunk_by(|a, b| a.term == b.term) {
            let known = scene.partners((variable, drawn[0].element)).into_iter();
            let mut all = Vec::from_iter(
                known.filter(|&cell| !pending.has(cell)).map(|cell| scene.seat(cell)),
            );
            let given = all.len();
            all.extend(drawn);
            by_form
                .entry((given, Vec::from_iter(all.iter().map(|seat| (seat.place, seat.matrix)))))
                .or_default()
                .push(all);
        }
        let each = by_form.iter().flat_map(|(&(given, _), vectors)| {
            vectors.chunks(ELEMENTS_AT_ONCE).map(move |some| {
                let lists = Vec::from_iter(some.iter().map(Vec::as_slice));
                Self::Normal { slots: slots(scene, &lists), given }
            })
        });
        each.collect()
    }

    fn draw(&self, evaluator: &mut Evaluator, rng: &mut ChaCha8Rng) -> Vec<(&Slot, Vec<f64>)> {
        match self {
            Self::Draw(slot) => vec![(slot, simulate(evaluator, slot.recipe, &slot.elements, rng))],
            Self::Normal { slots, given } => {
                let values = normal::draw(evaluator, slots, *given, || random::normal(rng));
                slots[*given..].iter().zip(values).collect()
            }
            &Self::Recur { scan, body, ref elements } => {
                let dataset = evaluator.dataset();
                let len = dataset.size(dataset.spec.nodes[scan].space) * evaluator.draws();
                let so_far = evaluator.kept.remove(&scan);
                let so_far = so_far.map_or_else(|| vec![f64::NAN; len], Arc::unwrap_or_clone);
                let further = evaluator.advance_scan(body, so_far, elements);
                evaluator.kept.insert(scan, further.into());
                Vec::new()
            }
        }
    }

    /// The means of what it would draw, if a formula gives them.
    pub fn means(&self, evaluator: &mut Evaluator) -> Option<Vec<(&Slot, Vec<f64>)>> {
        match self {
            Self::Draw(slot) => {
                Some(vec![(slot, expectation(evaluator, slot.recipe, &slot.elements)?)])
            }
            Self::Normal { slots, given } => Some(
                slots[*given..]
                    .iter()
                    .zip(normal::draw(evaluator, slots, *given, || 0.0))
                    .collect(),
            ),
            Self::Recur { .. } => None,
        }
    }
}
