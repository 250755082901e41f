//! Turns checked statements into the graph: the model as written, before any optimisation, with
//! each unknown as a function of a coordinate on the whole real line.
//!
//! Throughout, `None` means that a mistake has been reported, so nothing more is said about it.

mod blocks;
mod bundles;
mod cases;
mod censored;
mod centring;
mod choices;
mod coverage;
mod custom;
mod declared_bounds;
mod discrete;
mod distributions;
mod dropping;
mod expression;
mod frame;
mod functions;
mod guards;
mod indexing;
mod integrate;
mod joint;
mod law;
mod lets;
mod multivariate;
mod nesting;
mod patterns;
mod quadratic;
mod read_law;
mod recipes;
mod requirements;
mod smooths;
mod sum_out;
mod totals;
mod univariate;
mod unknowns;
mod vectors;
mod visits;
mod weights;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::check::{Scope, Variable};
use crate::graph::{
    Axes, Axis, AxisId, Bounds, Graph, Leaf, MAX_AXES, Rewrite, Stage, Tags, Term, VariableId,
};
use crate::mistake::{Mistake, Mistakes};
use crate::syntax::{Element, Place, Source, Statement};
pub use bundles::Bundle;
pub use censored::{Censoring, Mark};
pub use centring::Centring;
pub use discrete::Discrete;
use frame::{Binding, Frame};
pub use integrate::Integral;
pub use joint::{Joint, Member};
use multivariate::is_lkj;
pub use recipes::{Draw, Recipe};
pub use requirements::Requirement;
pub use sum_out::Level;
pub use unknowns::Unknown;
use vectors::Value;

pub struct Model<'g> {
    pub variables: Vec<Reported<'g>>,
    /// Those that the sampler moves, in the order of their variables.
    pub unknowns: Vec<Unknown<'g>>,
    pub centrings: Vec<Centring<'g>>,
    /// For a column, the missing cells that nothing reads, given those dropped so far.
    pub unread: BTreeMap<VariableId, Term<'g>>,
    pub integrals: Vec<Integral<'g>>,
    /// Why a Normal array is not integrated out.
    pub hindrances: Vec<(VariableId, String)>,
    pub discrete: Vec<Discrete<'g>>,
    /// Each after the one around it.
    pub levels: Vec<Level<'g>>,
    pub bundles: Vec<Bundle<'g>>,
    pub recipes: Vec<Recipe<'g>>,
    pub censorings: Vec<Censoring<'g>>,
    /// The log density of the coordinates is the total of each of these over its axes.
    pub terms: Vec<(Axes, Term<'g>)>,
    /// Likewise, the log Jacobian of the parameters that are not integrated out.
    pub jacobian: Vec<(Axes, Term<'g>)>,
    /// The columns of whole numbers.
    pub counts: BTreeSet<VariableId>,
    pub requirements: Vec<Requirement<'g>>,
    /// A statement whose meaning would change if rows were dropped.
    pub needs_every_row: Option<String>,
}

pub struct Reported<'g> {
    /// From the data and the unknowns' values.
    pub value: Term<'g>,
    /// Where that reads an unknown.
    pub gaps: Term<'g>,
    /// In the order of its indices.
    pub axes: Vec<AxisId>,
}

/// The variables that may have elements dropped, and those that may be integrated out. A trial
/// narrows these, so that the others need no guards and are free to be centred.
struct Outlook {
    dropped: BTreeSet<VariableId>,
    integrated: BTreeSet<VariableId>,
}

/// The statement that a term comes from, and the first variable on its left.
#[derive(Clone, Copy)]
struct Origin<'a> {
    statement: &'a Statement,
    variable: Option<VariableId>,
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
    centrings: Vec<Centring<'g>>,
    discrete: BTreeMap<VariableId, Discrete<'g>>,
    bundles: Vec<Bundle<'g>>,
    recipes: Vec<Recipe<'g>>,
    censorings: Vec<Censoring<'g>>,
    terms: Vec<(Axes, Term<'g>)>,
    /// For each of those.
    origins: Vec<Origin<'a>>,
    jacobians: Vec<(VariableId, Axes, Term<'g>)>,
    /// For a column, the missing cells that binding may drop.
    offered: BTreeMap<VariableId, Term<'g>>,
    /// For a term, another that reads the data and unknowns that it does, but for its own variable's cells.
    inputs: HashMap<Term<'g>, Term<'g>>,
    /// For each variable, the elements that its statements so far define.
    covered: HashMap<VariableId, Term<'g>>,
    /// The `let`s that read their own earlier elements.
    states: BTreeSet<VariableId>,
    outlook: &'a Outlook,
    hindrances: Vec<(VariableId, String)>,
    requirements: Vec<Requirement<'g>>,
    needs_every_row: Option<String>,
    /// Vectors, or the first items of lists, that are known to sum to 1.
    normalised: HashSet<Term<'g>>,
    /// The squared distances of each kernel whose points are data.
    distances: Vec<Term<'g>>,
    /// Takes the stand-in for each recursion to its result.
    recursions: Rewrite<'g>,
    /// The variables on which the distribution of some field depends, however indirectly.
    informed: BTreeSet<VariableId>,
    /// The variables that some distribution reads.
    depended_on: BTreeSet<VariableId>,
}

/// Gives a model only if no mistake was found, here or before.
pub fn lower<'g>(
    graph: &'g Graph,
    source: &Source,
    scope: &Scope,
    mistakes: &mut Mistakes,
) -> Option<Model<'g>> {
    let mut outlook = Outlook {
        dropped: scope.those(|variable| variable.has_gaps()),
        integrated: scope.those(integrate::is_normal_array),
    };
    if mistakes.is_empty()
        && !(outlook.dropped.is_empty() && outlook.integrated.is_empty())
        && let Some(trial) =
            lower_with(&Graph::default(), source, scope, &mut Mistakes::default(), &outlook)
    {
        outlook.dropped = trial.unread.into_keys().collect();
        outlook.integrated = trial.integrals.iter().map(|integral| integral.variable).collect();
    }
    lower_with(graph, source, scope, mistakes, &outlook)
}

fn lower_with<'g>(
    graph: &'g Graph,
    source: &Source,
    scope: &Scope,
    mistakes: &mut Mistakes,
    outlook: &Outlook,
) -> Option<Model<'g>> {
    let mut lowering = Lowering {
        graph,
        scope,
        mistakes,
        frame: Frame::new(graph),
        variables: vec![None; scope.variables.len()],
        formulas: HashMap::new(),
        unknowns: HashMap::new(),
        centrings: Vec::new(),
        discrete: BTreeMap::new(),
        bundles: Vec::new(),
        recipes: Vec::new(),
        censorings: Vec::new(),
        terms: Vec::new(),
        origins: Vec::new(),
        jacobians: Vec::new(),
        offered: BTreeMap::new(),
        inputs: HashMap::new(),
        covered: HashMap::new(),
        states: BTreeSet::new(),
        outlook,
        hindrances: Vec::new(),
        needs_every_row: None,
        requirements: Vec::new(),
        normalised: HashSet::new(),
        distances: Vec::new(),
        recursions: Rewrite::default(),
        informed: scope.above(scope.those(|variable| variable.field.is_some()), |_| true),
        depended_on: scope.parents(scope.those(|variable| variable.is_distributed())),
    };
    lowering.declare_leaves();
    for group in &scope.let_groups {
        lowering.define(group);
    }
    for statement in source.statements.iter().filter(|statement| statement.is_distributed()) {
        lowering.distribute(statement);
        let variable = statement.targets.first().and_then(|target| scope.id(&target.name));
        lowering.origins.resize(lowering.terms.len(), Origin { statement, variable });
    }
    let has_room = || graph.axes.borrow().len() <= MAX_AXES;
    let model = if has_room() { lowering.finish() } else { None };
    if !has_room() {
        *mistakes = Mistakes::default();
        mistakes.push(Mistake::TooMany { what: "axes", limit: MAX_AXES }.at(&source.name));
        return None;
    }
    model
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
        if let Some(column) = variable.indicates {
            return self.leaf(Leaf::Missing, column);
        }
        let stage = match leaf {
            Leaf::Value | Leaf::Free if variable.is_parameter() => Stage::Parameters,
            Leaf::Value | Leaf::Free | Leaf::Code if variable.has_gaps() => Stage::Cells,
            _ => Stage::Data,
        };
        let bounds = match leaf {
            Leaf::Value | Leaf::Observed => declared_bounds::bounds(variable),
            Leaf::Missing | Leaf::Censored | Leaf::Dropped => Bounds::FLAG,
            Leaf::Code | Leaf::ObservedCode => Bounds::NON_NEGATIVE,
            _ => Bounds::default(),
        };
        self.graph.leaf(
            leaf,
            id,
            &variable.name,
            Tags { axes: self.axis_ids(id).into_iter().collect(), stage, bounds },
        )
    }

    /// A leaf that each chain sets for itself.
    fn tuning(&self, leaf: Leaf, id: VariableId, axes: Axes) -> Term<'g> {
        let tags = Tags { axes, stage: Stage::Parameters, bounds: Bounds::default() };
        self.graph.leaf(leaf, id, &self.scope.variables[id].name, tags)
    }

    /// Which of a variable's elements no data give.
    fn missing(&self, id: VariableId) -> Term<'g> {
        let variable = &self.scope.variables[id];
        if variable.can_lack() {
            return self.leaf(Leaf::Missing, id);
        }
        self.graph.number(variable.field.is_none().into())
    }

    /// Those, and any censored cells that are unknowns.
    fn unknown_elements(&self, id: VariableId) -> Term<'g> {
        let is_censored = self.scope.variables[id].has_censored_unknowns();
        is_censored
            .then(|| self.leaf(Leaf::Censored, id))
            .into_iter()
            .fold(self.missing(id), Term::or)
    }

    /// Notes that the current statement counts on the rows being as they are.
    fn depend_on_every_row(&mut self) {
        self.needs_every_row.get_or_insert_with(|| self.frame.context.clone());
    }

    fn declare_leaves(&mut self) {
        let variables =
            self.scope.variables.iter().enumerate().filter(|(_, variable)| !variable.is_broken);
        // The two axes of a matrix are numbered together, so that several matrices lie side by side.
        for (_, variable) in variables.clone().filter(|(_, variable)| is_lkj(variable)) {
            if let [_, _, .., twin] = &variable.axes[..] {
                self.graph.axis_id(twin);
            }
        }
        // A grid has more patients than visits, so those are the ones to change fastest.
        for grid in self.scope.grids() {
            self.scope.grid_axes(grid).iter().rev().for_each(|axis| _ = self.graph.axis_id(axis));
        }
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
                variable
                    .statements
                    .first()
                    .and_then(|(statement, _)| statement.family())
                    .as_deref(),
                &axes[..],
            ) {
                (Some("Lkj"), &[.., first, second]) => {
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
        if statement.family().is_some_and(|name| name == "Custom") {
            self.frame.covers = self.frame.covers.and(self.missing(ids[0]).not());
        }
        ids.iter().for_each(|&id| self.cover(id));
        let statement = &self.take_weight(statement, ids[0])?;
        match statement.family().as_deref() {
            Some("MvNormal") => self.multivariate_normal(statement, &ids),
            _ if statement.is_joint => self.report(
                Mistake::Expected {
                    what: "MvNormal, after a list; a tuple gives each name the same distribution",
                    example: "(a, b) ~ Normal(0, 1)",
                },
                &statement.right,
            ),
            Some("Custom") => self.custom(statement, ids[0]),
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
        let variables: Vec<_> = self
            .variables
            .iter()
            .cloned()
            .collect::<Option<_>>()
            .filter(|_| self.mistakes.is_empty())?;
        let variables = Vec::from_iter(variables.into_iter().map(|(value, axes)| Reported {
            value: value.stacked(),
            gaps: self.gaps(value.stacked()),
            axes,
        }));
        let unused = self
            .scope
            .variables
            .iter()
            .zip(&variables)
            .filter(|(variable, _)| variable.is_let() && !variable.is_used);
        let results = (self.terms.iter().map(|term| *self.inputs.get(&term.1).unwrap_or(&term.1)))
            .chain(unused.map(|(_, variable)| guards::where_defined(variable.value)))
            .chain(self.unknowns.values().map(|unknown| unknown.mask.then(unknown.value)))
            .chain(self.recipes.iter().flat_map(Recipe::needs));
        let results = Vec::from_iter(results);
        self.require_present(results.clone())?;
        self.requirements = self.where_they_apply(results);
        self.bound_states()?;
        let unread = self.unread();
        let mut unknowns = self.in_coordinates()?;
        let integrals = self.integrate(&mut unknowns);
        let levels = self.sum_out()?;
        self.jacobians.retain(|own| integrals.iter().all(|integral| integral.variable != own.0));
        let jacobian = self.jacobians.iter().map(|&(_, axes, term)| (axes, term)).collect();
        let is_count = |variable: &Variable| {
            variable.field.is_some_and(|field| field.element == Element::Count)
        };
        Some(Model {
            variables,
            unknowns,
            requirements: self.settled_requirements(),
            centrings: self.centrings,
            unread,
            integrals,
            hindrances: self.hindrances,
            discrete: self.discrete.into_values().collect(),
            levels,
            bundles: self.bundles,
            recipes: self.recipes,
            censorings: self.censorings,
            terms: self.terms,
            jacobian,
            counts: self.scope.those(is_count),
            needs_every_row: self.needs_every_row,
        })
    }
}
