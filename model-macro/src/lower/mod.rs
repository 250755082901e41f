//! Turns checked statements into the graph: the model as written, before any optimisation, with
//! each unknown as a function of a coordinate on the whole real line.
//!
//! Throughout, `None` means that a mistake has been reported, so nothing more is said about it.

mod choices;
mod declared_bounds;
mod distributions;
mod expression;
mod frame;
mod functions;
mod indexing;
mod law;
mod lets;
mod multivariate;
mod read_law;
mod requirements;
mod smooths;
mod univariate;
mod unknowns;
mod vectors;

use std::collections::{HashMap, HashSet};

use crate::check::Scope;
use crate::graph::{
    Axes, Axis, AxisId, Bounds, Graph, Leaf, MAX_AXES, Rewrite, Stage, Tags, Term, VariableId,
};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{ExprKind, Place, Source, Statement};
use frame::{Binding, Frame};
pub use requirements::Requirement;
pub use unknowns::Unknown;
use vectors::Value;

pub struct Model<'g> {
    /// Each variable's value, from the data and the unknowns' values, and the order of its axes.
    pub variables: Vec<(Term<'g>, Vec<AxisId>)>,
    /// In the order of their variables.
    pub unknowns: Vec<Unknown<'g>>,
    /// The log density of the coordinates is the total of each of these over its axes.
    pub terms: Vec<(Axes, Term<'g>)>,
    pub requirements: Vec<Requirement<'g>>,
}

struct Lowering<'g, 'a> {
    graph: &'g Graph,
    scope: &'a Scope<'a>,
    mistakes: &'a mut Mistakes,
    frame: Frame<'g>,
    variables: Vec<Option<(Value<'g>, Vec<AxisId>)>>,
    /// What each `let` without indices comes to under the labels of some left side.
    formulas: HashMap<(VariableId, Vec<Binding>), Option<Value<'g>>>,
    unknowns: HashMap<VariableId, Unknown<'g>>,
    terms: Vec<(Axes, Term<'g>)>,
    requirements: Vec<Requirement<'g>>,
    /// Vectors, or the first items of lists, that are known to sum to 1.
    normalised: HashSet<Term<'g>>,
    /// Takes the stand-in for each recursion to its result.
    recursions: Rewrite<'g>,
    /// For each variable, whether the distribution of some field depends on it.
    informed: Vec<bool>,
}

/// Gives a model only if no mistake was found, here or before.
pub fn lower<'g>(
    graph: &'g Graph,
    source: &Source,
    scope: &Scope,
    mistakes: &mut Mistakes,
) -> Option<Model<'g>> {
    let mut lowering = Lowering {
        graph,
        scope,
        mistakes,
        frame: Frame::new(graph),
        variables: vec![None; scope.variables.len()],
        formulas: HashMap::new(),
        unknowns: HashMap::new(),
        terms: Vec::new(),
        requirements: Vec::new(),
        normalised: HashSet::new(),
        recursions: Rewrite::default(),
        informed: unknowns::informed_by_data(scope),
    };
    lowering.declare_leaves();
    for group in &scope.let_groups {
        lowering.define(group);
    }
    for statement in source.statements.iter().filter(|statement| statement.is_distributed()) {
        lowering.distribute(statement);
    }
    if graph.axes.borrow().len() > MAX_AXES {
        *lowering.mistakes = Mistakes::default();
        return lowering.report(Mistake::TooMany { what: "axes", limit: MAX_AXES }, &source.name);
    }
    lowering.finish()
}

impl<'g> Lowering<'g, '_> {
    fn report<T>(&mut self, mistake: Mistake, place: impl Into<Place>) -> Option<T> {
        self.mistakes.push(mistake.at(place));
        None
    }

    fn axis_ids(&self, id: VariableId) -> Vec<AxisId> {
        self.scope.variables[id].axes.iter().map(|axis| self.graph.axis_id(axis)).collect()
    }

    fn describe(&self, axes: Axes) -> String {
        axes.iter()
            .map(|axis| self.scope.describe(&self.graph.axis(axis)))
            .collect::<Vec<_>>()
            .join(" and ")
    }

    /// One of the leaves that stand for a field or a parameter.
    fn leaf(&self, leaf: Leaf, id: VariableId) -> Term<'g> {
        let variable = &self.scope.variables[id];
        let stage = match leaf {
            Leaf::Value | Leaf::Free if variable.is_parameter() => Stage::Parameters,
            Leaf::Value | Leaf::Free if variable.has_gaps() => Stage::Cells,
            _ => Stage::Data,
        };
        let bounds = match leaf {
            Leaf::Value | Leaf::Observed => declared_bounds::bounds(variable),
            Leaf::Missing => Bounds::FLAG,
            Leaf::Code => Bounds::NON_NEGATIVE,
            _ => Bounds::default(),
        };
        self.graph.leaf(
            leaf,
            id,
            &variable.name,
            Tags { axes: self.axis_ids(id).into_iter().collect(), stage, bounds },
        )
    }

    fn declare_leaves(&mut self) {
        let variables =
            self.scope.variables.iter().enumerate().filter(|(_, variable)| !variable.is_broken);
        // Rows are numbered last and so change fastest, which keeps a block of them together.
        for axis in variables
            .clone()
            .flat_map(|(_, v)| &v.axes)
            .filter(|axis| !matches!(axis.original(), Axis::Rows(_)))
        {
            self.graph.axis_id(axis);
        }
        for (id, variable) in variables.filter(|(_, variable)| !variable.is_let()) {
            let (mut value, axes) = (self.leaf(Leaf::Value, id), self.axis_ids(id));
            match (
                variable.statements.first().and_then(|(statement, _)| family(statement)).as_deref(),
                &axes[..],
            ) {
                (Some("Lkj"), &[first, second]) => {
                    value = multivariate::mirrored(value, first, second)
                }
                (Some("Dirichlet"), _) => drop(self.normalised.insert(value)),
                _ => {}
            }
            self.variables[id] = Some((Value::Term(value), axes));
        }
    }

    fn distribute(&mut self, statement: &Statement) -> Option<()> {
        let is_own = |&id: &VariableId| {
            self.scope.variables[id].statements.iter().any(|own| std::ptr::eq(own.0, statement))
        };
        let ids = statement.targets.iter().map(|target| {
            self.scope.id(&target.name).filter(is_own).filter(|&id| self.variables[id].is_some())
        });
        let ids: Vec<VariableId> = ids.collect::<Option<_>>()?;
        self.enter(statement, ids[0])?;
        match family(statement).as_deref() {
            Some("MvNormal") => self.multivariate_normal(statement, &ids),
            _ if statement.is_joint => self.report(
                Mistake::Expected {
                    what: "MvNormal, after a list; a tuple gives each name the same distribution",
                    example: "(a, b) ~ Normal(0, 1)",
                },
                &statement.right,
            ),
            Some("Lkj") => self.correlations(statement, ids[0]),
            Some("Dirichlet") => self.simplex(statement, ids[0]),
            Some("Categorical") => self.categorical(statement, ids[0]),
            Some("OrderedLogistic") => self.ordered_logistic(statement, ids[0]),
            _ => self.univariate(statement, ids[0]),
        }
    }

    fn finish(mut self) -> Option<Model<'g>> {
        for id in 0..self.variables.len() {
            self.require_covered(id);
        }
        let reported = |variable: &Option<(Value<'g>, Vec<AxisId>)>| {
            variable.as_ref().map(|(value, axes)| (value.stacked(), axes.clone()))
        };
        let variables: Vec<_> = self
            .variables
            .iter()
            .map(reported)
            .collect::<Option<_>>()
            .filter(|_| self.mistakes.is_empty())?;
        let unused =
            self.scope.variables.iter().zip(&variables).filter(|(variable, _)| !variable.is_used);
        let results =
            self.terms.iter().map(|term| term.1).chain(unused.map(|(_, variable)| variable.0));
        let results = results.chain(self.unknowns.values().map(|unknown| unknown.value)).collect();
        let requirements = self.settle_requirements(results);
        let (unknowns, terms) = self.in_coordinates()?;
        Some(Model { variables, unknowns, terms, requirements })
    }
}

/// The name of a statement's distribution.
fn family(statement: &Statement) -> Option<String> {
    match &statement.right.modifiers().0.kind {
        ExprKind::Call(call) => Some(call.name.to_string()),
        _ => None,
    }
}
