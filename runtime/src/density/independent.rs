//! Draws numbers that are independent of each other, given their parents in each draw.

use rand::rngs::ChaCha8Rng;
use std::collections::BTreeMap;

use super::Evaluator;
use super::spec::{AxisId, Draw, Joint, NodeId, Recipe, SpaceId};
use crate::math::Shape;
use crate::random::{Constructor, Distribution, normal, pick, unit};

/// A truncated distribution is drawn by trying again, and after this many tries by inversion.
const TRIES: usize = 200;
const HALVINGS: usize = 60;

/// A [`Draw`] with its arguments, which have a slot for each element and draw.
enum Ready {
    Basic { with: Constructor, arguments: Vec<Vec<f64>>, shift: f64 },
    Truncated { base: Box<Ready>, ends: [Vec<f64>; 2], inversion: Inversion },
    Mixture(Vec<(Vec<f64>, Ready)>),
    Zero,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Inversion {
    ln_cdf: NodeId,
    ends: [NodeId; 2],
    is_count: bool,
}

/// Values, laid out as the evaluator's are. One is NaN if an argument is outside its range.
pub fn independent(
    evaluator: &mut Evaluator,
    draw: &Draw,
    space: SpaceId,
    elements: &[usize],
    rng: &mut ChaCha8Rng,
) -> Vec<f64> {
    let (draws, ready) = (evaluator.draws(), Ready::new(evaluator, draw, space, elements));
    // The commonest by far, and several times quicker in a loop of its own.
    if let Ready::Basic { with: Constructor::RealReal(make), arguments, .. } = &ready
        && let Distribution::Normal(..) = make(0.0, 1.0)
    {
        let each = arguments[0].iter().zip(&arguments[1]);
        return each
            .map(|(mean, &sd)| if sd > 0.0 { mean + sd * normal(rng) } else { f64::NAN })
            .collect();
    }
    let (mut states, mut scratch) = (vec![f64::NAN; elements.len() * draws], Vec::new());
    let mut left: BTreeMap<(usize, Inversion), Vec<usize>> = BTreeMap::new();
    for (slot, state) in states.iter_mut().enumerate() {
        match ready.draw(slot, &mut scratch, rng) {
            Ok(drawn) => *state = drawn,
            Err(inversion) => left.entry((slot / draws, inversion)).or_default().push(slot % draws),
        }
    }
    for ((at, inversion), wanted) in left {
        inversion.draw(evaluator, elements[at], &wanted, &mut states[at * draws..], rng);
    }
    states
}

/// The means of what a statement would draw, if a formula gives them.
pub fn expectation(
    evaluator: &mut Evaluator,
    recipe: &Recipe,
    elements: &[usize],
) -> Option<Vec<f64>> {
    let Joint::Independent(draw) = &recipe.joint else { return None };
    let space = evaluator.dataset().spec.variables[recipe.variable].space;
    let (ready, mut scratch) = (Ready::new(evaluator, draw, space, elements), Vec::new());
    (0..elements.len() * evaluator.draws()).map(|slot| ready.mean(slot, &mut scratch)).collect()
}

/// The values of a node that has an axis which `space` lacks, for each index along that.
fn vector(
    evaluator: &mut Evaluator,
    (id, axis): (NodeId, AxisId),
    space: SpaceId,
    elements: &[usize],
) -> Vec<Vec<f64>> {
    let dataset = evaluator.dataset();
    let own = dataset.spec.nodes[id].space;
    let firsts =
        Vec::from_iter(elements.iter().map(|&element| dataset.meeting(space, element, own)));
    let Shape { size, stride } = dataset.shape(own, axis);
    let at = |index| Vec::from_iter(firsts.iter().map(|first| first + index * stride));
    (0..size).map(|index| evaluator.values(id, &at(index))).collect()
}

impl Ready {
    fn new(evaluator: &mut Evaluator, draw: &Draw, space: SpaceId, elements: &[usize]) -> Self {
        match *draw {
            Draw::Basic { with, arguments, vector: last, shift } => {
                let mut arguments =
                    Vec::from_iter(arguments.iter().map(|&id| evaluator.values(id, elements)));
                arguments.extend(
                    last.into_iter().flat_map(|last| vector(evaluator, last, space, elements)),
                );
                Self::Basic { with, arguments, shift }
            }
            Draw::Truncated { base, ends, ln_cdf, is_count } => Self::Truncated {
                base: Self::new(evaluator, base, space, elements).into(),
                ends: ends.map(|end| evaluator.values(end, elements)),
                inversion: Inversion { ln_cdf, ends, is_count },
            },
            Draw::Mixture(components) => Self::Mixture(
                components
                    .iter()
                    .map(|(share, draw)| {
                        (
                            evaluator.values(*share, elements),
                            Self::new(evaluator, draw, space, elements),
                        )
                    })
                    .collect(),
            ),
            Draw::Zero => Self::Zero,
        }
    }

    fn mean(&self, slot: usize, scratch: &mut Vec<f64>) -> Option<f64> {
        match self {
            Self::Basic { with, arguments, shift } => {
                scratch.clear();
                scratch.extend(arguments.iter().map(|argument| argument[slot]));
                Some(with.call(scratch).mean()? + shift)
            }
            Self::Truncated { .. } => None,
            Self::Mixture(components) => {
                let each = components.iter();
                each.map(|(share, draw)| Some(share[slot].exp() * draw.mean(slot, scratch)?)).sum()
            }
            Self::Zero => Some(0.0),
        }
    }

    fn can_give_up(&self) -> bool {
        match self {
            Self::Truncated { .. } => true,
            Self::Mixture(components) => components.iter().any(|(_, draw)| draw.can_give_up()),
            _ => false,
        }
    }

    fn draw(
        &self,
        slot: usize,
        scratch: &mut Vec<f64>,
        rng: &mut ChaCha8Rng,
    ) -> Result<f64, Inversion> {
        scratch.clear();
        match self {
            Self::Basic { with, arguments, shift } => {
                scratch.extend(arguments.iter().map(|argument| argument[slot]));
                let drawn = with.call(scratch).draw(rng, scratch).and_then(|()| scratch.pop());
                Ok(drawn.map_or(f64::NAN, |drawn| drawn + shift))
            }
            Self::Truncated { base, ends: [low, high], inversion } => {
                // A base that gives up does so more for some values than for others.
                for _ in 0..if base.can_give_up() { 0 } else { TRIES } {
                    let drawn = base.draw(slot, scratch, rng)?;
                    if !(drawn < low[slot] || drawn > high[slot]) {
                        return Ok(drawn);
                    }
                }
                Err(*inversion)
            }
            Self::Mixture(components) => {
                scratch.extend(components.iter().map(|(share, _)| share[slot]));
                if scratch.iter().any(|share| share.is_nan()) {
                    return Ok(f64::NAN);
                }
                components[pick(scratch, rng)].1.draw(slot, scratch, rng)
            }
            Self::Zero => Ok(0.0),
        }
    }
}

impl Inversion {
    /// Finds a random quantile in each of the wanted draws: by doubling steps from a finite end,
    /// then by halving.
    fn draw(
        self,
        evaluator: &mut Evaluator,
        element: usize,
        wanted: &[usize],
        states: &mut [f64],
        rng: &mut ChaCha8Rng,
    ) {
        let [low, high] = self.ends.map(|end| evaluator.values(end, &[element]));
        let step = f64::from(self.is_count);
        let search = |&draw: &usize| Search {
            low: low[draw] - step,
            high: high[draw],
            stride: 1.0,
            halvings: 0,
            level: unit(rng).ln(),
        };
        let mut searches = Vec::from_iter(wanted.iter().map(search));
        loop {
            let mut trial = vec![f64::NAN; evaluator.draws()];
            wanted
                .iter()
                .zip(&searches)
                .for_each(|(&draw, search)| trial[draw] = search.next(self.is_count));
            if trial.iter().all(|value| value.is_nan()) {
                break;
            }
            evaluator.try_out(trial.clone());
            let ln_cdf = evaluator.values(self.ln_cdf, &[element]);
            for (&draw, search) in
                wanted.iter().zip(&mut searches).filter(|(draw, _)| !trial[**draw].is_nan())
            {
                search.narrow(trial[draw], ln_cdf[draw]);
            }
        }
        wanted.iter().zip(searches).for_each(|(&draw, search)| states[draw] = search.high);
    }
}

/// The quantile lies above `low`, and at or below `high`.
struct Search {
    low: f64,
    high: f64,
    stride: f64,
    halvings: usize,
    /// The logarithm of its probability.
    level: f64,
}

impl Search {
    /// The value to try, or NaN when there is no more to learn.
    fn next(&self, is_count: bool) -> f64 {
        let next = match (self.low.is_finite(), self.high.is_finite()) {
            (true, true) => self.low.midpoint(self.high),
            (true, false) => self.low + self.stride * self.low.abs().mul_add(f64::EPSILON, 1.0),
            (false, true) => self.high - self.stride * self.high.abs().mul_add(f64::EPSILON, 1.0),
            (false, false) => 0.0,
        };
        let next = if is_count { next.floor() } else { next };
        if self.low < next && next < self.high && self.halvings < HALVINGS {
            next
        } else {
            f64::NAN
        }
    }

    fn narrow(&mut self, tried: f64, ln_cdf: f64) {
        self.halvings += usize::from((self.high - self.low).is_finite());
        self.stride *= 2.0;
        *if ln_cdf >= self.level { &mut self.high } else { &mut self.low } = tried;
    }
}
