//! The order in which a model's variables are simulated. It is the same for every simulation.

use super::reads::{Reads, Variables};
use super::series;
use crate::Result;
use crate::density::spec::{NodeId, RecipeId};
use crate::density::{Dataset, Evaluator};

/// One variable, or several that read each other's earlier elements.
pub struct Stage {
    pub variables: Variables,
    pub steps: Vec<Step>,
}

/// No element of a step reads another.
pub struct Step {
    pub task: Task,
    pub elements: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Task {
    Draw(RecipeId),
    /// Takes a `let` recursion further.
    Recur {
        scan: NodeId,
        body: NodeId,
    },
}

pub fn stages(data: &Dataset, reads: &Reads) -> Result<Vec<Stage>> {
    let (spec, ancestors) = (data.spec, ancestors(data, reads));
    let mut groups = Vec::from_iter(spec.statements().map(|(_, recipe)| {
        let id = recipe.variable;
        let mutual = ancestors[id].iter().copied().filter(|&other| ancestors[other].contains(&id));
        // Counting itself, a variable has more ancestors than any that it merely follows.
        let depth = ancestors[id].len() + usize::from(!ancestors[id].contains(&id));
        (depth, Variables::from_iter(mutual.chain([id])))
    }));
    groups.sort();
    groups.dedup();
    let stage = |(_, variables): (usize, Variables)| {
        let steps = if variables.iter().any(|&id| ancestors[id].contains(&id)) {
            series::steps(data, reads, &variables)?
        } else {
            in_batches(data, &variables)
        };
        Ok(Stage { variables, steps })
    };
    groups.into_iter().map(stage).collect()
}

fn in_batches(data: &Dataset, variables: &Variables) -> Vec<Step> {
    let mut steps = Vec::new();
    for (id, recipe) in data.spec.statements().filter(|(_, own)| variables.contains(&own.variable))
    {
        let batch =
            recipe.together(data).map_or(Evaluator::new(data, None).batch(), |_| usize::MAX);
        let step = |some: &[usize]| Step { task: Task::Draw(id), elements: some.into() };
        steps.extend(recipe.covered(data).chunks(batch).map(step));
    }
    steps
}

/// For each variable, those that it reads however indirectly.
fn ancestors(data: &Dataset, reads: &Reads) -> Vec<Variables> {
    let mut parents = vec![Variables::new(); data.spec.variables.len()];
    for (_, recipe) in data.spec.statements() {
        parents[recipe.variable]
            .extend(recipe.inputs().into_iter().flat_map(|(id, _)| reads.of(id)));
    }
    let above = |own: &Variables| {
        let (mut found, mut pending) = (own.clone(), Vec::from_iter(own));
        while let Some(&next) = pending.pop() {
            pending.extend(parents[next].iter().filter(|&&parent| found.insert(parent)));
        }
        found
    };
    parents.iter().map(above).collect()
}
