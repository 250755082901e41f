//! Puts variables after those that they depend on, and finds cycles. Reading an earlier element
//! makes no cycle.

use super::{Read, Scope, Timing, Variable};
use crate::graph::VariableId;
use crate::mistake::{Mistake, Mistakes};

type Edges = Vec<Vec<VariableId>>;

pub fn arrange(scope: &mut Scope, mistakes: &mut Mistakes) {
    let variables = &scope.variables;
    let edges = |keep: &dyn Fn(&Variable, &Read) -> bool| -> Edges {
        let parents = |child: &Variable| {
            child.reads.iter().filter(|read| keep(child, read)).map(|read| read.parent).collect()
        };
        variables.iter().map(parents).collect()
    };
    let unlagged = components(&edges(&|_, read| read.timing != Timing::Earlier));
    let all = components(&edges(&|_, _| true));
    let mut broken = Vec::new();
    for (groups, closes) in
        [(&unlagged, [Timing::Same, Timing::Any].as_slice()), (&all, &[Timing::Any])]
    {
        for group in groups {
            let reads = group
                .iter()
                .flat_map(|&child| variables[child].reads.iter().map(move |read| (child, read)));
            let mut closing = reads
                .filter(|(_, read)| closes.contains(&read.timing) && group.contains(&read.parent));
            if let Some((child, read)) =
                closing.next().filter(|_| !group.iter().any(|id| broken.contains(id)))
            {
                let names = path(variables, read.parent, child)
                    .into_iter()
                    .map(|id| variables[id].name.clone());
                mistakes.push(Mistake::Cycle { names: names.collect() }.at(read.token));
                broken.extend(group);
            }
        }
    }
    let mut let_groups =
        components(&edges(&|child, read| child.is_let() && variables[read.parent].is_let()));
    let_groups.retain(|group| variables[group[0]].is_let());
    scope.order = unlagged.concat();
    for group in &mut let_groups {
        group.sort_by_cached_key(|id| scope.order.iter().position(|other| other == id));
    }
    scope.let_groups = let_groups;
    broken.into_iter().for_each(|id: VariableId| scope.variables[id].is_broken = true);
}

/// The unseen nodes that `root` leads to, each after those that it leads to. It keeps its own
/// stack, since a chain of `let`s may be any length.
fn depth_first(edges: &Edges, root: VariableId, seen: &mut [bool]) -> Vec<VariableId> {
    let (mut finished, mut path) = (Vec::new(), Vec::new());
    let mut next = Some(root);
    loop {
        if let Some(node) = next.filter(|&node| !std::mem::replace(&mut seen[node], true)) {
            path.push((node, edges[node].iter().copied()));
        }
        let Some((node, onward)) = path.last_mut() else { return finished };
        next = onward.next();
        if next.is_none() {
            finished.push(*node);
            path.pop();
        }
    }
}

/// Kosaraju's strongly connected components, each after those that it has edges to.
fn components(edges: &Edges) -> Vec<Vec<VariableId>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, onward) in edges.iter().enumerate() {
        onward.iter().for_each(|&to| reversed[to].push(from));
    }
    let mut seen = vec![false; edges.len()];
    let finished: Vec<_> =
        (0..edges.len()).rev().flat_map(|root| depth_first(&reversed, root, &mut seen)).collect();
    seen.fill(false);
    finished
        .into_iter()
        .rev()
        .map(|root| depth_first(edges, root, &mut seen))
        .filter(|group| !group.is_empty())
        .collect()
}

/// A shortest chain of reads from one variable to another, which is put first.
fn path(variables: &[Variable], from: VariableId, to: VariableId) -> Vec<VariableId> {
    let mut seen = vec![false; variables.len()];
    let mut paths = std::collections::VecDeque::from([(from, vec![to])]);
    while let Some((last, mut path)) = paths.pop_front() {
        if last == to {
            return path;
        }
        path.push(last);
        let unseen = variables[last]
            .reads
            .iter()
            .filter(|read| !std::mem::replace(&mut seen[read.parent], true));
        paths.extend(unseen.map(|read| (read.parent, path.clone())));
    }
    vec![to]
}
