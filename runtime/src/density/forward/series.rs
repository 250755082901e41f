//! Orders the elements of variables that read each other, by following what each element reads.
//!
//! The elements of a `let` recursion take their turns among the others, so that none is computed
//! twice and a series takes linear time. A sum or a softmax over a series is computed anew each time.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::reads::{Extent, Reads, Variables};
use super::refusal;
use super::schedule::{Step, Task};
use crate::Result;
use crate::density::spec::{Leaf, NodeId, Op, RecipeId, VariableId};
use crate::density::{Dataset, Evaluator};

/// A task at one element.
type Job = (Task, usize);

struct Series<'a> {
    data: &'a Dataset,
    reads: &'a Reads,
    variables: &'a Variables,
    /// The recipe that covers each element.
    owners: BTreeMap<(VariableId, usize), RecipeId>,
}

/// Jobs go in rounds, each in the first after all that it needs, so that many series go side by side.
pub fn steps(data: &Dataset, reads: &Reads, variables: &Variables) -> Result<Vec<Step>> {
    let mut owners = BTreeMap::new();
    for (id, recipe) in data.spec.statements().filter(|(_, own)| variables.contains(&own.variable))
    {
        owners.extend(recipe.covered(data).into_iter().map(|at| ((recipe.variable, at), id)));
    }
    let series = Series { data, reads, variables, owners };
    let mut rounds = HashMap::new();
    for (&(variable, element), &id) in &series.owners {
        series.place((Task::Draw(id), element), &mut rounds).ok_or_else(|| {
            let problem = "no order was found in which each element follows those that it reads";
            refusal(data, variable, data.spec.recipes[id].statement, problem)
        })?;
    }
    let mut jobs = Vec::from_iter(rounds.into_iter().map(|(job, round)| (round, job)));
    jobs.sort_unstable();
    let step = |same: &[(Option<usize>, Job)]| Step {
        task: same[0].1.0,
        elements: same.iter().map(|&(_, (_, element))| element).collect(),
    };
    Ok(jobs.chunk_by(|a, b| (a.0, a.1.0) == (b.0, b.1.0)).map(step).collect())
}

impl Series<'_> {
    /// Finds the round of a job and of all that it needs, unless they make a cycle. A job has no
    /// round while it waits. This keeps its own stack, since a series may be any length.
    fn place(&self, root: Job, rounds: &mut HashMap<Job, Option<usize>>) -> Option<()> {
        let mut pending = vec![(root, None::<Vec<Job>>)];
        while let Some((job, needs)) = pending.pop() {
            if let Some(needs) = needs {
                let after = |round: usize, need| Some(round.max(rounds[need]? + 1));
                let round = needs.iter().try_fold(0, after)?;
                rounds.insert(job, Some(round));
            } else if let Entry::Vacant(new) = rounds.entry(job) {
                let needs = self.needs(job);
                new.insert(None);
                pending.push((job, Some(needs.clone())));
                pending.extend(needs.into_iter().map(|need| (need, None)));
            }
        }
        Some(())
    }

    fn needs(&self, (task, element): Job) -> Vec<Job> {
        let spec = self.data.spec;
        let (mut pending, mut seen, mut needs) =
            (self.inputs(task, element), HashSet::new(), Vec::new());
        while let Some((id, at)) = pending.pop() {
            let at = if spec.is_scalar(spec.nodes[id].space) { 0 } else { at };
            match spec.nodes[id].op {
                _ if !self.reads.touches(id, self.variables) || !seen.insert((id, at)) => {}
                Op::Leaf(Leaf::Earlier, _) => needs.push((task, at)),
                Op::Scan(body) => needs.push((Task::Recur { scan: id, body }, at)),
                op if let Some(variable) = spec.simulated(op) => {
                    needs.extend(self.owners.get(&(variable, at)).map(|&own| (Task::Draw(own), at)))
                }
                _ => pending.extend(self.operands(id, at)),
            }
        }
        needs
    }

    fn inputs(&self, task: Task, element: usize) -> Vec<(NodeId, usize)> {
        let data = self.data;
        let recipe = match task {
            Task::Draw(id) => &data.spec.recipes[id],
            Task::Recur { body, .. } => return vec![(body, element)],
        };
        // Elements that are drawn together need the same, and so fall in one round.
        let elements =
            recipe.together(data).map_or(vec![element], |shape| shape.vector(element).collect());
        let space = data.spec.variables[recipe.variable].space;
        let read = |(id, extent): (NodeId, Extent)| {
            let own = data.spec.nodes[id].space;
            let vector =
                |axis, &element| data.shape(own, axis).vector(data.meeting(space, element, own));
            match extent {
                Extent::Same => elements.iter().map(|&at| (id, at)).collect(),
                Extent::Along(axis) => elements
                    .iter()
                    .flat_map(|element| vector(axis, element))
                    .map(|at| (id, at))
                    .collect(),
                Extent::All => self.all(id),
            }
        };
        recipe.inputs().into_iter().flat_map(read).collect()
    }

    fn operands(&self, id: NodeId, at: usize) -> Vec<(NodeId, usize)> {
        let (data, nodes) = (self.data, self.data.spec.nodes);
        let mut evaluator = Evaluator::new(data, None);
        match nodes[id].op {
            Op::Select(condition, if_true, if_false) if self.reads.is_fixed(condition) => {
                let holds = evaluator.values(condition, &[at])[0] != 0.0;
                vec![(if holds { if_true } else { if_false }, at)]
            }
            Op::Gather(source, offsets) if self.reads.is_fixed(offsets) => {
                let offset = evaluator.offsets(offsets, &[at], data.size(nodes[source].space))[0];
                Vec::from_iter(offset.map(|offset| (source, offset)))
            }
            Op::Gather(source, offsets) => [self.all(source), vec![(offsets, at)]].concat(),
            Op::Reduce(.., x) => self.all(x),
            Op::Routine(_, axis, &[x]) => {
                data.shape(nodes[x].space, axis).vector(at).map(|at| (x, at)).collect()
            }
            Op::Scatter(&[x, offsets]) if self.reads.is_fixed(offsets) => {
                let targets = evaluator.all(offsets, nodes[offsets].space);
                (0..targets.len())
                    .filter(|&from| targets[from] == at as f64)
                    .map(|from| (x, from))
                    .collect()
            }
            op if op.is_whole() => op.operands().into_iter().flat_map(|x| self.all(x)).collect(),
            op => op.operands().into_iter().map(|x| (x, at)).collect(),
        }
    }

    /// Every element of a node, if any could matter.
    fn all(&self, id: NodeId) -> Vec<(NodeId, usize)> {
        let size = self.data.size(self.data.spec.nodes[id].space);
        let count = if self.reads.touches(id, self.variables) { size } else { 0 };
        (0..count).map(|at| (id, at)).collect()
    }
}
