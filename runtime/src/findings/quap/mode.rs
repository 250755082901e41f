//! Finds the mode by Newton's method, damped as by Levenberg and Marquardt, and checks that it is one.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use super::refusal;
use super::surface::{Surface, around};
use crate::Result;
use crate::findings::world::stream;

const STARTS: usize = 4;
/// For each of those, to find a point that has a density.
const TRIES: usize = 50;
const MAX_STEPS: usize = 300;
const MAX_DAMPING: f64 = 1e12;
/// The last step's squared length in sds, and its length relative to each coordinate. Only the
/// second shows a climb that flattens out without a top.
const SETTLED: [f64; 2] = [1e-9, 1e-4];
/// A parameter that the others fix more tightly than this share of its own precision is redundant.
const LEAST_PIVOT: f64 = 1e-10;
const LEAST_FALL: f64 = 0.01;
/// A second mode that is less than this far below the first matters.
const RIVAL: f64 = 3.0;
/// The logarithm of a scale that is as good as 0.
const COLLAPSED: f64 = -200.0;

pub struct Mode {
    pub point: DVector<f64>,
    height: f64,
    /// The Cholesky factor of the curvature.
    pub factor: DMatrix<f64>,
    /// Each coordinate's sd, given the others.
    pub scales: Vec<f64>,
}

/// Where a climb ended without a mode.
struct Lost {
    height: f64,
    /// The one along which it was still moving, or is flat.
    coordinate: usize,
}

/// The highest that several starts reach.
pub fn find(surface: &mut Surface) -> Result<Mode> {
    let size = surface.density.coordinates.dimension;
    let (mut modes, mut lost) = (Vec::new(), Vec::new());
    for attempt in 0..STARTS {
        // Starts come in opposite pairs, which find both modes of a sign that the data leave open.
        let (mut rng, sign) =
            (stream(0, attempt / 2, 0), if attempt % 2 == 0 { 1.0 } else { -1.0 });
        let radii = (0..TRIES)
            .map(|tries| 0.5f64.powi(tries as i32 % 10) * if tries < 10 { 1.0 } else { 4.0 });
        let mut starts = radii
            .map(|radius| DVector::from_fn(size, |_, _| sign * rng.random_range(-radius..radius)));
        match starts
            .find(|start| surface.at(start).0.is_finite())
            .map(|start| climb(surface, start))
        {
            Some(Ok(mode)) => modes.push(mode),
            Some(Err(end)) => lost.push(end),
            None => {}
        }
    }
    modes.sort_by(|a, b| a.height.total_cmp(&b.height));
    let best = modes.pop();
    let highest = best.as_ref().map_or(f64::NEG_INFINITY, |mode| mode.height + 1e-3);
    let no_mode = |coordinate| {
        let name = surface.name(coordinate);
        refusal(&format!(
            "the posterior has no mode: along `{name}` it is flat, or rises to an edge or without end"
        ))
    };
    if let Some(end) =
        lost.iter().filter(|end| end.height > highest).max_by(|a, b| a.height.total_cmp(&b.height))
    {
        return Err(no_mode(end.coordinate));
    }
    let best =
        best.ok_or_else(|| refusal("no starting point was found with a finite log density"))?;
    for other in modes.iter().filter(|other| other.height > best.height - RIVAL) {
        let apart = &other.point - &best.point;
        if (best.factor.transpose() * &apart).norm() > 1.0 {
            let name =
                surface.name(apart.component_div(&DVector::from(best.scales.clone())).iamax());
            return Err(refusal(&format!(
                "the posterior has several modes, which differ in `{name}`"
            )));
        }
    }
    match collapsing_scale(surface, &best) {
        Some(coordinate) => Err(refusal(&format!(
            "the posterior has no mode: it rises without end as `{}` and the spread that it sets go to 0",
            surface.name(coordinate)
        ))),
        None => Ok(best),
    }
}

/// A multilevel model's density has no top where a group sd is 0, whatever local mode it also has.
/// The groups' coordinates are non-centred, so moving the sd alone takes them along.
fn collapsing_scale(surface: &mut Surface, mode: &Mode) -> Option<usize> {
    if surface.density.dataset.spec.centrings.is_empty() {
        return None;
    }
    let collapsed = |at: usize| {
        let mut point = mode.point.clone();
        point[at] = COLLAPSED;
        point
    };
    let points = Vec::from_iter((0..mode.point.len()).map(collapsed));
    surface.at_each(&points).iter().position(|own| own.0 > mode.height)
}

/// A coordinate along which the surface has barely fallen one sd away, where a normal falls by a
/// half. Differences that straddle the edge of a plateau make it look curved.
fn level_side(
    surface: &mut Surface,
    point: &DVector<f64>,
    height: f64,
    scales: &[f64],
) -> Option<usize> {
    let sides = surface.at_each(&around(point, scales, 1.0));
    sides.iter().position(|side| side.0 > height - LEAST_FALL).map(|side| side / 2)
}

fn climb(surface: &mut Surface, start: DVector<f64>) -> Result<Mode, Lost> {
    let (mut point, mut scales, mut damping) = (start.clone(), vec![0.1; start.len()], 1.0);
    let (mut height, mut slopes) = surface.at(&point);
    for _ in 0..MAX_STEPS {
        let mut curvature = surface.curvature(&point, &scales);
        if !curvature.sum().is_finite() {
            curvature = DMatrix::from_diagonal(&slopes.abs());
        }
        let sizes = curvature.diagonal().abs().map(|size| size.max(1e-30));
        let mut has_rescaled = false;
        for (scale, size) in scales.iter_mut().zip(&sizes) {
            let next = size.sqrt().recip().min(*scale * 100.0);
            (has_rescaled, *scale) = (has_rescaled || next < *scale / 100.0, next);
        }
        if let Some(factor) = curvature.clone().cholesky().filter(|_| !has_rescaled) {
            let step = factor.solve(&slopes);
            let is_still = step
                .iter()
                .zip(&point)
                .all(|(step, at)| step.abs() < SETTLED[1] * at.abs().max(1.0));
            if step.dot(&slopes) < SETTLED[0] + height.abs() * 1e-14 && is_still {
                let factor = factor.unpack();
                let (coordinate, pivot) =
                    factor.diagonal().map(|own| own * own).component_div(&sizes).argmin();
                let flat = (pivot < LEAST_PIVOT).then_some(coordinate);
                return match flat.or_else(|| level_side(surface, &point, height, &scales)) {
                    Some(coordinate) => Err(Lost { height, coordinate }),
                    None => Ok(Mode { point: point + step, height, factor, scales }),
                };
            }
        }
        // Where the surface is nearly straight, its slope says how short a cautious step is.
        let brakes = DMatrix::from_diagonal(
            &sizes.zip_map(&slopes, |size, slope| size.max(1e-3 * slope.abs())),
        );
        let mut better = None;
        while better.is_none() && damping < MAX_DAMPING {
            better = (&curvature + &brakes * damping).cholesky().and_then(|factor| {
                let next = &point + factor.solve(&slopes);
                let found = surface.at(&next);
                (found.0 >= height - height.abs() * 1e-14 && next != point).then_some((next, found))
            });
            damping = if better.is_some() {
                (damping / 10.0).max(1e-15)
            } else {
                (damping * 4.0).max(1e-9)
            };
        }
        match better {
            Some(better) => (point, (height, slopes)) = better,
            None if has_rescaled => damping = 1.0,
            None => break,
        }
    }
    let flattest = DVector::from(scales).component_mul(&(&point - start)).iamax();
    Err(Lost { height, coordinate: flattest })
}
