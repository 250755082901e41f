//! How to draw a variable from its own distribution, given its parents.

use super::law::{Interval, Law};
use super::{Joint, Lowering};
use crate::graph::{Axes, AxisId, Bounds, Domain, Leaf, Stage, Tags, Term, VariableId};

/// One statement's distribution.
#[derive(Clone)]
pub struct Recipe<'g> {
    pub variable: VariableId,
    pub statement: String,
    pub axes: Axes,
    pub covers: Term<'g>,
    /// The elements that are drawn from it after sampling.
    pub drawn: Term<'g>,
    pub joint: Joint<'g>,
    /// The runtime's `Recipe` says what these three mean.
    pub log_density: Term<'g>,
    pub weight: Option<Term<'g>>,
    pub support: [Term<'g>; 2],
    /// Whether those are censored, and so are recorded even if they hold no value.
    pub is_censored: bool,
    /// The columns against which the audit checks it.
    pub unrelated: Vec<VariableId>,
}

#[derive(Clone)]
pub enum Draw<'g> {
    /// From the runtime's `Distribution` of this name, plus `shift`.
    Basic {
        name: &'static str,
        arguments: Vec<Term<'g>>,
        /// How many of those, at the start, are whole numbers.
        counts: usize,
        /// A last argument that runs along an axis.
        vector: Option<(Term<'g>, AxisId)>,
        shift: f64,
    },
    /// `ln_cdf` is that of the truncated distribution, at the leaf `Trial`.
    Truncated {
        base: Box<Draw<'g>>,
        ends: [Term<'g>; 2],
        ln_cdf: Term<'g>,
        is_count: bool,
    },
    /// Each component with the logarithm of its share.
    Mixture(Vec<(Term<'g>, Draw<'g>)>),
    Zero,
}

impl<'g> Draw<'g> {
    pub(super) fn uniform(low: Term<'g>, high: Term<'g>) -> Self {
        Self::Basic {
            name: "Uniform",
            arguments: vec![low, high],
            counts: 0,
            vector: None,
            shift: 0.0,
        }
    }

    pub(super) fn choice(
        name: &'static str,
        arguments: &[Term<'g>],
        vector: (Term<'g>, AxisId),
        shift: f64,
    ) -> Self {
        Self::Basic { name, arguments: arguments.into(), counts: 0, vector: Some(vector), shift }
    }

    /// The law must be proper. `like` is any term of the graph.
    pub(super) fn of(law: &Law<'g>, like: Term<'g>) -> Self {
        match law {
            Law::Basic(distribution, arguments) => Self::Basic {
                name: distribution.name,
                arguments: arguments.clone(),
                counts: distribution
                    .arguments
                    .iter()
                    .filter(|(_, domain)| *domain == Domain::Count)
                    .count(),
                vector: None,
                shift: 0.0,
            },
            Law::Truncated(base, _) => {
                let tags = Tags {
                    axes: Axes::default(),
                    stage: Stage::Parameters,
                    bounds: Bounds::default(),
                };
                let trial = like.graph.leaf(Leaf::Trial, 0, "", tags);
                Self::Truncated {
                    base: Box::new(Self::of(base, like)),
                    ends: law.support(like).ends(like),
                    ln_cdf: law.log_mass(Interval::closed(None, Some(trial)), like),
                    is_count: law.is_discrete(),
                }
            }
            Law::Mixture(components) => Self::Mixture(
                components.iter().map(|(share, law)| (*share, Self::of(law, like))).collect(),
            ),
            Law::Inflated(p, base) => {
                Self::Mixture(vec![(p.ln(), Self::Zero), (p.ln_one_minus(), Self::of(base, like))])
            }
        }
    }

    pub(super) fn terms(&mut self) -> Vec<&mut Term<'g>> {
        match self {
            Self::Basic { arguments, vector, .. } => {
                arguments.iter_mut().chain(vector.as_mut().map(|vector| &mut vector.0)).collect()
            }
            Self::Truncated { base, ends, ln_cdf, .. } => {
                base.terms().into_iter().chain(ends).chain([ln_cdf]).collect()
            }
            Self::Mixture(components) => components
                .iter_mut()
                .flat_map(|(share, draw)| draw.terms().into_iter().chain([share]))
                .collect(),
            Self::Zero => Vec::new(),
        }
    }
}

impl<'g> Recipe<'g> {
    pub fn terms(&mut self) -> impl Iterator<Item = &mut Term<'g>> {
        let own = [&mut self.covers, &mut self.drawn, &mut self.log_density];
        self.joint.terms().into_iter().chain(own).chain(&mut self.support).chain(&mut self.weight)
    }

    pub(super) fn set_density(&mut self, log_density: Term<'g>, support: Interval<'g>) {
        (self.log_density, self.support) = (log_density, support.ends(log_density));
    }

    /// What must be defined for the draws that are made after sampling.
    pub(super) fn needs(&self) -> Vec<Term<'g>> {
        self.joint.clone().terms().into_iter().map(|term| self.drawn.then(*term)).collect()
    }
}

impl<'g> Lowering<'g, '_> {
    /// The current statement's. `partners` are all of its variables if it is to be audited.
    pub(super) fn add_recipe(
        &mut self,
        variable: VariableId,
        joint: Joint<'g>,
        drawn: Term<'g>,
        partners: &[VariableId],
    ) -> &mut Recipe<'g> {
        let is_audited = !partners.is_empty() && self.scope.variables[variable].has_gaps();
        let covers = self.frame.covers;
        self.recipes.push_mut(Recipe {
            variable,
            statement: self.frame.context.clone(),
            axes: self.axis_ids(variable).into_iter().collect(),
            covers,
            drawn: if drawn.is(0.0) { drawn } else { covers.and(drawn) },
            joint,
            log_density: covers.number(0.0),
            weight: self.frame.weight,
            support: Interval::default().ends(covers),
            is_censored: false,
            unrelated: if is_audited {
                self.scope.unrelated(variable, partners)
            } else {
                Vec::new()
            },
        })
    }
}
