//! The log posterior of the parameters' own values, as a function of the sampler's coordinates.

use nalgebra::{DMatrix, DVector};
use std::sync::Arc;

use super::mode::Mode;
use crate::density::spec::{NodeId, Unknown};
use crate::density::{Coordinates, Evaluator, LogDensity, ModelDensity, Unknowns};
use crate::fit::start_non_centred;

/// Of a central difference, in sds.
const STEP: f64 = 1e-4;

pub struct Surface {
    pub density: ModelDensity,
    /// Those of the sampled parameters alone.
    pub sampled: Arc<Coordinates>,
}

/// A point moved up and then down along each coordinate in turn.
pub fn around(point: &DVector<f64>, scales: &[f64], step: f64) -> Vec<DVector<f64>> {
    let moved = |(at, sign): (usize, f64)| {
        let mut moved = point.clone();
        moved[at] += sign * (step * scales[at]).max(1e-12 * point[at].abs());
        moved
    };
    (0..point.len()).flat_map(|at| [(at, 1.0), (at, -1.0)]).map(moved).collect()
}

/// From what a function gives at each of those.
fn derivatives(points: &[DVector<f64>], results: &[DVector<f64>]) -> DMatrix<f64> {
    DMatrix::from_fn(points[0].len(), points[0].len(), |row, at| {
        (results[2 * at][row] - results[2 * at + 1][row])
            / (points[2 * at][at] - points[2 * at + 1][at])
    })
}

impl Surface {
    pub fn new(density: &ModelDensity) -> Self {
        let mut density = density.clone();
        start_non_centred(&mut density);
        let variables = 0..density.dataset.spec.variables.len();
        let places = variables.map(|id| density.coordinates.sampled(id).into()).collect();
        Self { sampled: Coordinates::from_places(places).into(), density }
    }

    pub fn name(&self, coordinate: usize) -> String {
        let listed = self.sampled.listed(&self.density.dataset).into_iter();
        let own = listed.filter(|own| own.2 == coordinate);
        own.map(|(id, element, _)| self.density.dataset.element_name(id, element)).collect()
    }

    /// At each point, the log Jacobian, and one node of each unknown at every coordinate.
    fn evaluate(
        &self,
        points: &[DVector<f64>],
        node: fn(&Unknown) -> NodeId,
    ) -> Vec<(f64, DVector<f64>)> {
        let (dataset, mut results) = (&self.density.dataset, Vec::new());
        for some in points.chunks(dataset.draws_at_once()) {
            let draws = Vec::from_iter(some.iter().map(DVector::as_slice));
            let unknowns =
                Unknowns { coordinates: &self.sampled, ..self.density.unknowns(&draws, &draws) };
            let mut evaluator = Evaluator::new(dataset, Some(unknowns));
            let mut own = Vec::from_iter(
                evaluator.values(dataset.spec.jacobian, &[0]).into_iter().zip(some.to_vec()),
            );
            for unknown in dataset.spec.unknowns {
                let (elements, coordinates): (Vec<_>, Vec<_>) =
                    self.sampled.of(unknown.variable).unzip();
                if elements.is_empty() {
                    continue;
                }
                for (at, values) in coordinates
                    .into_iter()
                    .zip(evaluator.values(node(unknown), &elements).chunks(some.len()))
                {
                    own.iter_mut().zip(values).for_each(|(own, &value)| own.1[at] = value);
                }
            }
            results.extend(own);
        }
        results
    }

    /// The height and the slopes at each point. The height is -∞ where either is undefined.
    pub fn at_each(&mut self, points: &[DVector<f64>]) -> Vec<(f64, DVector<f64>)> {
        let jacobians = self.evaluate(points, |unknown| unknown.jacobian_slope);
        let at = |(point, (jacobian, its_slopes)): (&DVector<f64>, (f64, DVector<f64>))| {
            let mut slopes = DVector::zeros(point.len());
            let height =
                self.density.log_density(point.as_slice(), slopes.as_mut_slice()) - jacobian;
            slopes -= its_slopes;
            (if (height + slopes.sum()).is_finite() { height } else { f64::NEG_INFINITY }, slopes)
        };
        points.iter().zip(jacobians).map(at).collect()
    }

    pub fn at(&mut self, point: &DVector<f64>) -> (f64, DVector<f64>) {
        self.at_each(std::slice::from_ref(point)).remove(0)
    }

    /// The Hessian, negated.
    pub fn curvature(&mut self, point: &DVector<f64>, scales: &[f64]) -> DMatrix<f64> {
        let points = around(point, scales, STEP);
        let slopes = Vec::from_iter(self.at_each(&points).into_iter().map(|own| own.1));
        let hessian = derivatives(&points, &slopes);
        (hessian.transpose() + hessian) * -0.5
    }

    /// The parameters' values at a mode, and a matrix that takes standard normals to their spread.
    /// The slopes vanish there, so the curvature changes scale by the first derivatives alone.
    pub fn on_declared_scale(&self, mode: &Mode) -> (DVector<f64>, DMatrix<f64>) {
        let mut points = around(&mode.point, &mode.scales, STEP);
        points.push(mode.point.clone());
        let values = Vec::from_iter(
            self.evaluate(&points, |unknown| unknown.value).into_iter().map(|own| own.1),
        );
        let mut spread = derivatives(&points, &values).transpose();
        mode.factor.solve_lower_triangular_mut(&mut spread);
        (values[values.len() - 1].clone(), spread.transpose())
    }
}
