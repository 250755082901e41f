//! One transition of NUTS: multinomial sampling along a trajectory that doubles until it turns.
//!
//! Follows Hoffman and Gelman (2014), arXiv 1111.4246, and Betancourt (2017), arXiv 1701.02434,
//! with Stan's two further U-turn tests across each pair of subtrees. The tree is built without
//! recursion, and points and momenta change hands without being copied.

use fearless_simd::Simd;
use rand::{RngExt, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::hamiltonian::{Hamiltonian, Point};
use super::refiner::{Refiner, is_smooth};
use crate::math::{Aligned, Lanes, Real, VectorJob, dot, for_vectors};

/// A rise in energy past this means that the integrator has left the true orbit.
const DIVERGENCE: f64 = 1000.0;
/// Keeps a sum of weights finite. Only a chain still far from the posterior loses this much energy.
const MAX_LOG_WEIGHT: f64 = 600.0;
/// Two ends, two candidates, and the point being computed.
const POINTS: usize = 5;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub enum Ending {
    UTurn,
    Divergence,
    DepthLimit,
    /// A refined step could not be retraced. That causes no bias.
    Irreversible,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Transition {
    pub ending: Ending,
    /// The mean, over the steps taken, of the chance that Metropolis would accept each.
    pub acceptance: f64,
    /// Of the point drawn.
    pub energy: f64,
    /// Whether any step had to be taken again in smaller ones.
    pub was_refined: bool,
}

impl Transition {
    /// Of a draw that needed no trajectory.
    pub const NONE: Self =
        Self { ending: Ending::UTurn, acceptance: 1.0, energy: f64::NAN, was_refined: false };
}

/// The momenta of consecutive points, in the order in which the trajectory is growing.
struct Stretch {
    first: Aligned,
    last: Aligned,
    sum: Aligned,
}

pub struct Trajectory<'t> {
    pub hamiltonian: Hamiltonian<'t>,
    points: [Point; POINTS],
    current: usize,
    /// The trajectory so far, then the subtrees that await a partner of their own size.
    stack: Vec<Stretch>,
    max_depth: usize,
    /// Whether a step that changes the energy too much is taken again in smaller ones.
    pub refines: bool,
    refiner: Refiner,
}

/// Indices into the points, and the sums that a transition keeps.
struct Walk {
    /// Signed: negative when growing back in time.
    step: f64,
    initial_energy: f64,
    growing_end: usize,
    other_end: usize,
    steps: u32,
    acceptance: f64,
    was_refined: bool,
}

impl<'t> Trajectory<'t> {
    pub fn new(hamiltonian: Hamiltonian<'t>, start: Point, max_depth: usize) -> Self {
        let mut start = Some(start);
        let points =
            std::array::from_fn(|_| start.take().unwrap_or_else(|| hamiltonian.new_point()));
        let vector = || hamiltonian.new_vector();
        let stretch = |_| Stretch { first: vector(), last: vector(), sum: vector() };
        Self {
            points,
            current: 0,
            stack: (0..=max_depth).map(stretch).collect(),
            max_depth,
            refines: false,
            refiner: Refiner::new(&hamiltonian),
            hamiltonian,
        }
    }

    pub fn point(&self) -> &Point {
        &self.points[self.current]
    }

    pub fn point_mut(&mut self) -> &mut Point {
        &mut self.points[self.current]
    }

    pub fn move_to(&mut self, position: &[f64]) {
        let point = &mut self.points[self.current];
        point.position[..position.len()].copy_from_slice(position);
        self.hamiltonian.evaluate(point);
    }

    /// Makes the target's own move, if it has one.
    pub fn jump(&mut self, rng: &mut ChaCha8Rng) {
        let (point, dimension) = (&mut self.points[self.current], self.hamiltonian.dimension);
        let Hamiltonian { target, warps, .. } = &mut self.hamiltonian;
        if warps.jump(&mut point.position[..dimension], |position| target.jump(position, rng)) {
            self.hamiltonian.evaluate(point);
        }
    }

    /// Starts a trajectory of one point, with a fresh momentum.
    #[inline(always)]
    fn begin<S: Simd>(&mut self, simd: S, step: f64, rng: &mut ChaCha8Rng) -> Walk {
        // The metric may have changed since this point was reached.
        self.hamiltonian.find_force(simd, &mut self.points[self.current]);
        let whole = &mut self.stack[0];
        whole.first[..self.hamiltonian.dimension].fill_with(|| rng.sample(StandardNormal));
        whole.stand_alone();
        let initial_energy = dot(&whole.first, &whole.first) / 2.0 - self.point().log_density;
        self.points[self.current].energy = initial_energy;
        let (growing_end, other_end) = (self.current, self.current);
        Walk {
            step,
            initial_energy,
            growing_end,
            other_end,
            steps: 0,
            acceptance: 0.0,
            was_refined: false,
        }
    }

    /// Steps on from the growing end, into the first or the last momentum of the stretch at `top`.
    /// Returns the new point's weight.
    #[inline(always)]
    fn advance<S: Simd>(
        &mut self,
        simd: S,
        walk: &mut Walk,
        top: usize,
        is_first: bool,
        candidate: usize,
    ) -> Result<f64, Ending> {
        let held =
            1u32 << walk.growing_end | 1 << walk.other_end | 1 << self.current | 1 << candidate;
        let vacant = held.trailing_ones() as usize;
        let [from, to] =
            self.points.get_disjoint_mut([walk.growing_end, vacant]).expect("a point is vacant");
        let [below, stretch] =
            self.stack.get_disjoint_mut([top - 1, top]).expect("the stack is deep enough");
        let (old, new) = if is_first {
            (&below.last, &mut stretch.first)
        } else {
            (&stretch.first, &mut stretch.last)
        };
        self.hamiltonian.step(simd, walk.step, (from, old), (to, new));
        walk.growing_end = vacant;
        walk.steps += 1;
        let weigh = |point: &Point| {
            let error = point.energy - walk.initial_energy;
            (error.is_finite() && error < DIVERGENCE).then(|| (-error).min(MAX_LOG_WEIGHT).exp())
        };
        // The step size is tuned on the whole step, or it would grow until every step was refined.
        let mut weight = weigh(to);
        walk.acceptance += weight.map_or(0.0, |weight| weight.min(1.0));
        if self.refines && !is_smooth(from.energy, to.energy) {
            walk.was_refined = true;
            self.refiner.step(simd, &mut self.hamiltonian, walk.step, (from, old), (to, new))?;
            weight = weigh(to);
        }
        weight.ok_or(Ending::Divergence)
    }

    /// Builds 2^depth points into the second place on the stack. Returns one of them, drawn in
    /// proportion to its weight, and their total weight.
    #[inline(always)]
    fn subtree<S: Simd>(
        &mut self,
        simd: S,
        walk: &mut Walk,
        depth: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<(usize, f64), Ending> {
        let (mut candidate, mut total, mut top) = (self.current, 0.0, 0);
        for leaf in 0..1u32 << depth {
            let starts_pair = leaf % 2 == 0;
            top += usize::from(starts_pair);
            let weight = self.advance(simd, walk, top, starts_pair, candidate)?;
            total += weight;
            if leaf == 0 || rng.random::<f64>() * total < weight {
                candidate = walk.growing_end;
            }
            if !starts_pair && self.stack[top].pair_turns(simd) {
                return Err(Ending::UTurn);
            }
            // Each further trailing 1 in the leaf's number completes a larger subtree.
            for _ in 1..leaf.trailing_ones() {
                top -= 1;
                if self.joining_turns(simd, top) {
                    return Err(Ending::UTurn);
                }
            }
        }
        if depth == 0 {
            self.stack[1].stand_alone();
        }
        Ok((candidate, total))
    }

    /// Extends the stretch at `earlier` by the next, and tests the whole for a U-turn. Each part is
    /// also tested with the nearest point of the other, or a turn could hide between them.
    #[inline(always)]
    fn joining_turns<S: Simd>(&mut self, simd: S, earlier: usize) -> bool {
        let [left, right] =
            self.stack.get_disjoint_mut([earlier, earlier + 1]).expect("two stretches to join");
        let mut dots = [Lanes::splat(simd, 0.0); 6];
        for_vectors!(simd, [a in left.first, b in left.last, c in right.first, d in right.last, right_sum in right.sum],
            [stored in left.sum] {
            let left_sum = Lanes::load(simd, stored);
            let (whole, left_and_next, right_and_previous) = (left_sum.add(right_sum), left_sum.add(c), right_sum.add(b));
            whole.store(stored);
            dots = [
                whole.mul_add(a, dots[0]),
                whole.mul_add(d, dots[1]),
                left_and_next.mul_add(a, dots[2]),
                left_and_next.mul_add(c, dots[3]),
                right_and_previous.mul_add(b, dots[4]),
                right_and_previous.mul_add(d, dots[5]),
            ];
        });
        std::mem::swap(&mut left.last, &mut right.last);
        any_turns(dots)
    }

    #[inline(always)]
    fn transition<S: Simd>(&mut self, simd: S, step: f64, rng: &mut ChaCha8Rng) -> Transition {
        let mut walk = self.begin(simd, step, rng);
        let (mut total, mut ending) = (1.0, Ending::DepthLimit);
        for depth in 0..self.max_depth {
            if rng.random() {
                let whole = &mut self.stack[0];
                std::mem::swap(&mut whole.first, &mut whole.last);
                std::mem::swap(&mut walk.growing_end, &mut walk.other_end);
                walk.step = -walk.step;
            }
            let (candidate, weight) = match self.subtree(simd, &mut walk, depth, rng) {
                Ok(subtree) => subtree,
                Err(why) => {
                    ending = why;
                    break;
                }
            };
            // Favouring the newer half moves further, and leaves the posterior unchanged.
            if rng.random::<f64>() * total < weight {
                self.current = candidate;
            }
            total += weight;
            if self.joining_turns(simd, 0) {
                ending = Ending::UTurn;
                break;
            }
        }
        Transition {
            ending,
            acceptance: walk.acceptance / f64::from(walk.steps),
            energy: self.point().energy,
            was_refined: walk.was_refined,
        }
    }
}

impl Stretch {
    /// Makes this the stretch of its first point alone.
    fn stand_alone(&mut self) {
        self.last.copy_from_slice(&self.first);
        self.sum.copy_from_slice(&self.first);
    }

    /// Completes a stretch of two points, and tests it.
    #[inline(always)]
    fn pair_turns<S: Simd>(&mut self, simd: S) -> bool {
        let mut dots = [Lanes::splat(simd, 0.0); 2];
        for_vectors!(simd, [first in self.first, last in self.last], [stored in self.sum] {
            let sum = first.add(last);
            sum.store(stored);
            dots = [sum.mul_add(first, dots[0]), sum.mul_add(last, dots[1])];
        });
        any_turns(dots)
    }
}

/// Each is a stretch's summed momentum times the momentum at one of its ends.
#[inline(always)]
fn any_turns<S: Simd, const N: usize>(dots: [Lanes<S>; N]) -> bool {
    let mut turns = false;
    for dot in dots {
        turns |= dot.sum() <= 0.0;
    }
    turns
}

/// Moves to the next draw.
pub struct Advance<'a, 't>(pub &'a mut Trajectory<'t>, pub f64, pub &'a mut ChaCha8Rng);

impl VectorJob for Advance<'_, '_> {
    type Output = Transition;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Transition {
        let Self(trajectory, step, rng) = self;
        trajectory.transition(simd, step, rng)
    }
}

/// Gives the chance of accepting one step of this size, and stays where it is.
pub struct Probe<'a, 't>(pub &'a mut Trajectory<'t>, pub f64, pub &'a mut ChaCha8Rng);

impl VectorJob for Probe<'_, '_> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> f64 {
        let Self(trajectory, step, rng) = self;
        let mut walk = trajectory.begin(simd, step, rng);
        let _ = trajectory.advance(simd, &mut walk, 1, true, trajectory.current);
        walk.acceptance
    }
}
