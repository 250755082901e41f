//! Integrates out the unknowns of a row in which the log density is quadratic.
//!
//! Such an integral is the density at its peak, times a function of the precision there. So the
//! terms stay as they are, with the peak in place of the coordinates. Its own derivative adds
//! nothing, since the density is flat there. Which cells a row lacks is data: a cell that is not
//! integrated has a precision of 1 and no tie to the others.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::quadratic::{self, Coordinate, Obstacle, Polynomial};
use super::{Lowering, Unknown};
use crate::check::Variable;
use crate::graph::{
    Axes, Axis, Bounds, Leaf, Rewrite, Stage, Tags, Term, Unary, VariableId, reachable,
};
use crate::optimise::Simplifier;

/// The work for each row grows as the cube of their number. Past this, sampling them is quicker.
const MAX_TOGETHER: usize = 8;
/// A pivot that has lost more than this has too few digits left to trust.
const LEAST_PIVOT: f64 = 1e-11;

/// The normal distribution of a variable's coordinates, given those of the integrals before it.
#[derive(Clone, Copy)]
pub struct Integral<'g> {
    pub variable: VariableId,
    pub axes: Axes,
    pub mask: Term<'g>,
    pub mean: Term<'g>,
    pub sd: Term<'g>,
}

/// Whether its own distribution could let it be integrated out.
pub fn is_normal_array(variable: &Variable) -> bool {
    let is_normal = |name: String| matches!(&*name, "Normal" | "LogNormal" | "MvNormal");
    let is_by_row = variable.is_parameter() && matches!(variable.axes[..], [Axis::Rows(_)]);
    (variable.has_gaps() || is_by_row)
        && !variable.statements.is_empty()
        && variable.statements.iter().all(|own| own.0.family().is_some_and(is_normal))
}

impl<'g> Lowering<'g, '_> {
    /// The terms must be in coordinates.
    pub(super) fn integrate(&mut self, unknowns: &mut [Unknown<'g>]) -> Vec<Integral<'g>> {
        let mut by_axes: BTreeMap<Axes, Vec<&mut Unknown>> = BTreeMap::new();
        for unknown in unknowns {
            let id = unknown.variable;
            let is_dropped = self.offered.contains_key(&id) && !self.depended_on.contains(&id);
            if is_normal_array(&self.scope.variables[id]) && !is_dropped {
                by_axes.entry(unknown.free.axes()).or_default().push(unknown);
            }
        }
        let tags = Tags { axes: Axes::default(), stage: Stage::Data, bounds: Bounds::FLAG };
        let is_on = self.graph.leaf(Leaf::Integrates, 0, "", tags);
        let (simplifier, mut integrals) = (Simplifier::default(), Vec::new());
        for (axes, mut candidates) in by_axes {
            let (mut coordinates, mut total) = (Vec::new(), Polynomial::new());
            candidates.retain(|unknown| {
                if coordinates.len() > MAX_TOGETHER {
                    return true;
                }
                let Unknown { variable, free, mask, .. } = **unknown;
                let known = vec![
                    (simplifier.simplify(mask), true),
                    (self.leaf(Leaf::Dropped, variable), false),
                ];
                coordinates.push(Coordinate { free, mask: mask.and(is_on), known });
                let found = self.total(&coordinates, &simplifier).map(|found| total = found);
                let hinder = |why| {
                    coordinates.pop();
                    self.hindrances.push((variable, why));
                };
                found.map_err(hinder).is_ok()
            });
            if coordinates.len() > MAX_TOGETHER {
                let why = format!("more than {MAX_TOGETHER} Normal unknowns share its rows");
                self.hindrances
                    .extend(candidates.iter().map(|unknown| (unknown.variable, why.clone())));
            } else if !coordinates.is_empty() {
                candidates
                    .iter_mut()
                    .for_each(|unknown| unknown.mask = unknown.mask.and(is_on.not()));
                integrals.extend(self.eliminate(axes, &coordinates, &total));
            }
        }
        integrals
    }

    /// The log density as a polynomial, or why the last coordinate cannot join the others.
    fn total(
        &self,
        coordinates: &[Coordinate<'g>],
        simplifier: &Simplifier<'g>,
    ) -> Result<Polynomial<'g>, String> {
        let (free, mut total) = (coordinates[coordinates.len() - 1].free, Polynomial::new());
        for (&(axes, term), origin) in self.terms.iter().zip(&self.origins) {
            let why = |words: &str| format!("`{}` {words}", origin.statement);
            let own = match quadratic::expand(simplifier.simplify(term), coordinates) {
                Ok(own) if own.is_empty() => continue,
                Ok(_) if !self.summed_in(term).is_empty() => Err("also reads a discrete unknown"),
                Ok(own) if axes == free.axes() => Ok(own),
                Err(Obstacle::Curved) => Err("is not a plain Normal with it only in a linear mean"),
                _ => Err("reads it from other rows or groups"),
            };
            total = quadratic::sum(total, own.map_err(why)?);
        }
        if !total.contains_key(&vec![coordinates.len() - 1; 2]) {
            return Err("it has no Normal term of its own".into());
        }
        // Warm-up evaluates these where only the sampled coordinates are known.
        let parts = self.centrings.iter().flat_map(|centring| centring.parts);
        if reachable(parts, Term::moves).contains(&free) {
            return Err("it sets the location or scale of an unknown that is sampled".into());
        }
        Ok(total)
    }

    /// By Gaussian elimination. Gives the integrals in the order in which to draw them.
    fn eliminate(
        &mut self,
        axes: Axes,
        coordinates: &[Coordinate<'g>],
        total: &Polynomial<'g>,
    ) -> Vec<Integral<'g>> {
        let (zero, one, count) =
            (self.graph.number(0.0), self.graph.number(1.0), coordinates.len());
        let (mut precision, mut slopes) = (BTreeMap::new(), vec![zero; count]);
        for (powers, &coefficient) in total {
            let mask = |place: usize| coordinates[place].mask;
            match powers[..] {
                [j] => slopes[j] = mask(j).then(coefficient),
                [j, k] if j == k => {
                    precision.extend([((j, j), mask(j).select(-2.0 * coefficient, one))])
                }
                [j, k] => precision.extend([((j, k), mask(j).and(mask(k)).then(-coefficient))]),
                _ => {}
            }
        }
        let (whole, mut log_volume, mut steps) = (precision.clone(), zero, Vec::new());
        for j in 0..count {
            let pivot = precision[&(j, j)];
            let ties = Vec::from_iter(
                precision.range((j, j + 1)..(j, count)).map(|(at, &tie)| (at.1, tie)),
            );
            for (at, &(k, tie)) in ties.iter().enumerate() {
                slopes[k] = slopes[k] - tie / pivot * slopes[j];
                for &(l, other) in &ties[at..] {
                    let entry = precision.entry((k, l)).or_insert(zero);
                    *entry = *entry - tie / pivot * other;
                }
            }
            log_volume = log_volume - 0.5 * pivot.ln() + 0.5 * TAU.ln() * coordinates[j].mask;
            if pivot != whole[&(j, j)] {
                // NaN past the limit. A comparison would be left unsimplified, and so repeat the work.
                log_volume = log_volume
                    + 0.0 * (pivot - LEAST_PIVOT * whole[&(j, j)]).sqrt().unary(Unary::Held);
            }
            steps.push((pivot, ties));
        }

        let (at_peak, mut peaks, mut integrals) =
            (Rewrite::default(), vec![zero; count], Vec::new());
        for (j, (pivot, ties)) in steps.into_iter().enumerate().rev() {
            let Coordinate { free, mask, .. } = coordinates[j];
            let given = |later: &dyn Fn(usize) -> Term<'g>| {
                ties.iter().fold(slopes[j], |slope, &(k, tie)| slope - tie * later(k)) / pivot
            };
            let mean = given(&|k| coordinates[k].mask.then(coordinates[k].free));
            let [mean, sd] =
                [mean, pivot.recip().sqrt()].map(|term| coordinates[j].where_integrated(term));
            integrals.push(Integral { variable: free.variable(), axes, mask, mean, sd });
            peaks[j] = given(&|k| peaks[k]);
            at_peak.set(free, mask.select(peaks[j].unary(Unary::Held), free));
        }
        self.terms
            .iter_mut()
            .for_each(|(_, term)| *term = at_peak.apply(*term, Term::moves, |term| term));
        self.terms.push((axes, log_volume));
        let statement = self.scope.variables[coordinates[0].free.variable()].statements[0].0;
        self.origins.push(super::Origin { statement, variable: None });
        integrals
    }
}
