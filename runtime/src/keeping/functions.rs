//! A user's own function is part of the model, but a statement has only its name. So a saved fit
//! holds what each gave for a few of the arguments that the fit gave it.

use num_dual::Dual64;

use super::record::Calls;
use crate::density::spec::{Leaf, Node, Op, Spec};
use crate::error::caught;
use crate::fit::{Fitted, leaves_under, spaced};

const DRAWS: usize = 2;
const ELEMENTS: usize = 8;
/// Relative. It lets a function be tidied, or meet another library of mathematics.
const TOLERANCE: f64 = 1e-8;

pub fn calls(fitted: &Fitted) -> Vec<Calls> {
    let (dataset, spec) = (&fitted.dataset, fitted.dataset.spec);
    let is_in_draws = |(leaf, id): (Leaf, usize)| {
        (leaf.holds_cells() || matches!(leaf, Leaf::Missing | Leaf::Censored))
            && !fitted.summarised.iter().any(|&(summarised, _)| summarised == id)
    };
    let of_node = |(id, &Node { op, space, .. }): (usize, &Node)| {
        let Op::Call(_, None, arguments) = op else { return None };
        if !leaves_under(spec, id).into_iter().all(is_in_draws) {
            return None;
        }
        let draws = fitted.spaced_draws(DRAWS);
        let elements = spaced(&Vec::from_iter(0..dataset.size(space)), ELEMENTS);
        let mut evaluator = fitted.evaluator(&draws);
        let mut values = |id| caught(|| Ok(evaluator.values(id, &elements))).ok();
        let (results, arguments) = (values(id)?, arguments.iter().map(|&id| values(id)));
        let arguments: Vec<Vec<f64>> = arguments.collect::<Option<_>>()?;
        let call =
            |(at, result)| (arguments.iter().map(|all: &Vec<f64>| all[at]).collect(), result);
        Some(
            results
                .into_iter()
                .enumerate()
                .filter(|(_, result)| result.is_finite())
                .map(call)
                .collect(),
        )
    };
    spec.nodes
        .iter()
        .enumerate()
        .filter_map(of_node)
        .filter(|calls: &Calls| !calls.is_empty())
        .collect()
}

/// How the model's functions differ from those that were saved, if they do.
pub fn difference(saved: &[Calls], spec: &Spec) -> Option<String> {
    let functions = spec.nodes.iter().filter_map(|node| match node.op {
        Op::Call(function, None, arguments) => Some((function, arguments.len())),
        _ => None,
    });
    let functions = Vec::from_iter(functions);
    let is_repeated = |(arguments, result): &(Vec<f64>, f64)| {
        let arguments = Vec::from_iter(arguments.iter().copied().map(Dual64::from));
        functions.iter().filter(|(_, count)| *count == arguments.len()).any(|(function, _)| {
            let found = caught(|| Ok(function(&arguments).re));
            found
                .is_ok_and(|found| (found - result).abs() <= TOLERANCE * (result.abs() + TOLERANCE))
        })
    };
    let (arguments, result) = saved.iter().flatten().find(|call| !is_repeated(call))?;
    let callers = spec.formulas.iter().filter(|formula| formula.contains("::"));
    Some(format!(
        "it differs from `{}` in its model: a function in {} gave {result} for {arguments:?}, and \
         no longer does",
        spec.name,
        Vec::from_iter(callers.map(|formula| format!("`{formula}`"))).join(" or ")
    ))
}
