//! The integrator and the tree, against twins that are slow and obvious.

use fearless_simd::Simd;
use nalgebra::{DMatrix, DVector};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use std::sync::Mutex;

use super::hamiltonian::{Hamiltonian, Point};
use super::trajectory::{Advance, Ending, Trajectory};
use super::whitening::Whitening;
use super::{Window, directions};
use crate::LogDensity;
use crate::math::{InstructionSet, VectorJob, aligned_zeros};

type Vector = DVector<f64>;

/// A normal with mean zero and this precision.
#[derive(Clone)]
struct Normal(DMatrix<f64>);

impl LogDensity for Normal {
    fn dimension(&self) -> usize {
        self.0.nrows()
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let position = Vector::from_row_slice(position);
        let slope = -&self.0 * &position;
        gradient.copy_from_slice(slope.as_slice());
        slope.dot(&position) / 2.0
    }
}

fn at<'t>(
    target: impl LogDensity + 't,
    position: &Vector,
    whitening: Whitening,
    set: InstructionSet,
) -> (Hamiltonian<'t>, Point) {
    let mut hamiltonian =
        Hamiltonian::new(Box::new(target), position.len(), whitening, set.lanes());
    let mut point = hamiltonian.new_point();
    point.position[..position.len()].copy_from_slice(position.as_slice());
    hamiltonian.evaluate(&mut point);
    (hamiltonian, point)
}

fn normals(len: usize, rng: &mut ChaCha8Rng) -> Vector {
    Vector::from_fn(len, |_, _| rng.sample(StandardNormal))
}

/// A thousand steps through one unit of time. Gives the last position and energy.
struct Orbit<'t>((Hamiltonian<'t>, Point), Vector);

impl VectorJob for Orbit<'_> {
    type Output = (Vector, f64);

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        let Self((mut hamiltonian, mut point), initial) = self;
        let mut momentum = hamiltonian.new_vector();
        momentum[..initial.len()].copy_from_slice(initial.as_slice());
        hamiltonian.find_force(simd, &mut point);
        for _ in 0..1000 {
            let before = (point.clone(), momentum.clone());
            hamiltonian.step(simd, 0.001, (&before.0, &before.1), (&mut point, &mut momentum));
        }
        (Vector::from_row_slice(&point.position[..initial.len()]), point.energy)
    }
}

#[test]
fn a_whitened_normal_orbits_on_a_circle() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for set in InstructionSet::available() {
        for (dimension, diagonal) in [(1, 0), (3, 8), (13, 0), (19, 8), (16, 16)] {
            let mut whitening = Whitening::identity(dimension, diagonal);
            let split = diagonal.min(dimension);
            let mut factor = DMatrix::from_fn(dimension, dimension, |row, column| match () {
                () if row == column => rng.random_range(1.0..3.0),
                () if split <= column && column < row => rng.random_range(-0.5..0.5),
                () => 0.0,
            });
            whitening.scales[..split].copy_from_slice(&factor.diagonal().as_slice()[..split]);
            whitening.dense = factor.view_range(split.., split..).into();
            let axes = DMatrix::from_fn(dimension, dimension, |_, _| rng.random::<f64>()).qr().q();
            for (axis, stretch) in axes.column_iter().zip([3.0, 0.4]) {
                let mut direction = aligned_zeros(dimension);
                direction[..dimension].copy_from_slice(axis.as_slice());
                whitening.directions.push((direction, stretch));
                factor += &factor * axis * axis.transpose() * (stretch - 1.0);
            }

            let (start, momentum) = (normals(dimension, &mut rng), normals(dimension, &mut rng));
            let target = Normal((&factor * factor.transpose()).try_inverse().unwrap());
            let (end, energy) =
                set.run(Orbit(at(target, &(&factor * &start), whitening, set), momentum.clone()));
            assert!((end - &factor * (&start * 1f64.cos() + &momentum * 1f64.sin())).amax() < 1e-5);
            assert!((energy - (start.norm_squared() + momentum.norm_squared()) / 2.0).abs() < 1e-5);
        }
    }
}

/// The momenta of a trajectory in order of time, as the papers define it, with an identity metric.
fn turns(momenta: &[Vector]) -> bool {
    let own_ends_turn = |stretch: &[Vector]| {
        let sum: Vector = stretch.iter().sum();
        sum.dot(&stretch[0]) <= 0.0 || sum.dot(&stretch[stretch.len() - 1]) <= 0.0
    };
    let half = momenta.len() / 2;
    half > 0
        && (turns(&momenta[..half])
            || turns(&momenta[half..])
            || [momenta, &momenta[..=half], &momenta[half - 1..]].into_iter().any(own_ends_turn))
}

/// Records where it is evaluated.
#[derive(Clone)]
struct Recording<'a>(Normal, &'a Mutex<Vec<Vector>>);

impl LogDensity for Recording<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.1.lock().unwrap().push(Vector::from_row_slice(position));
        self.0.log_density(position, gradient)
    }
}

#[test]
fn the_tree_stops_exactly_where_the_recursive_definition_does() {
    const STEP: f64 = 0.2;
    let precision = DMatrix::from_diagonal(&Vector::from_row_slice(&[0.1, 1.0, 9.0, 16.0, 30.0]));
    for seed in 0..500 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let start = normals(5, &mut rng).component_div(&precision.diagonal().map(f64::sqrt));
        // The transition draws its momentum first, and is given the same stream.
        let momentum = normals(5, &mut ChaCha8Rng::seed_from_u64(!seed));
        rng = ChaCha8Rng::seed_from_u64(!seed);
        let (record, set) = (Mutex::default(), InstructionSet::widest());
        let target = Recording(Normal(precision.clone()), &record);
        let (hamiltonian, point) = at(target, &start, Whitening::identity(5, 8), set);
        let transition =
            set.run(Advance(&mut Trajectory::new(hamiltonian, point, 10), STEP, &mut rng));
        assert_eq!(transition.ending, Ending::UTurn);

        // Follows the points that were visited, each of which extends one end or the other.
        let mut ends = [(start.clone(), momentum.clone()), (start, momentum.clone())];
        let (mut momenta, visited) = (vec![momentum], &record.lock().unwrap()[1..]);
        for (count, position) in (1usize..).zip(visited) {
            let stepped = |step: f64, (x, p): &(Vector, Vector)| {
                let half = p - &precision * x * (step / 2.0);
                let x = x + &half * step;
                (x.clone(), half - &precision * x * (step / 2.0))
            };
            let next = [stepped(-STEP, &ends[0]), stepped(STEP, &ends[1])];
            let side = next.iter().position(|(x, _)| (x - position).amax() < 1e-9).unwrap();
            ends[side] = next[side].clone();
            momenta.insert(side * momenta.len(), ends[side].1.clone());

            let in_subtree = count + 1 - (1 << count.ilog2());
            let completed = if (count + 1).is_power_of_two() {
                count + 1
            } else {
                1 << in_subtree.trailing_zeros()
            };
            let stretch = &momenta[side * (momenta.len() - completed)..][..completed];
            assert_eq!(turns(stretch), count == visited.len(), "seed {seed}, step {count}");
        }
    }
}

#[test]
fn a_huge_step_diverges_and_a_tiny_one_reaches_the_depth_limit() {
    for (step, ending, steps, acceptance) in
        [(1e3, Ending::Divergence, 1, 0.0), (1e-5, Ending::DepthLimit, 63, 1.0)]
    {
        let (target, set) = (Normal(DMatrix::identity(2, 2)), InstructionSet::widest());
        let (hamiltonian, point) =
            at(target, &Vector::repeat(2, 1.0), Whitening::identity(2, 0), set);
        let mut trajectory = Trajectory::new(hamiltonian, point, 6);
        let transition = set.run(Advance(&mut trajectory, step, &mut ChaCha8Rng::seed_from_u64(0)));
        assert_eq!((transition.ending, trajectory.hamiltonian.gradients), (ending, 1 + steps));
        assert!((transition.acceptance - acceptance).abs() < 1e-6);
        assert_eq!(trajectory.point().position[0] == 1.0, ending == Ending::Divergence);
    }
}

/// A standard normal on the left, and one a tenth as wide on the right.
#[derive(Clone)]
struct Lopsided;

impl LogDensity for Lopsided {
    fn dimension(&self) -> usize {
        1
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        gradient[0] = -position[0] * if position[0] > 0.0 { 100.0 } else { 1.0 };
        gradient[0] * position[0] / 2.0
    }
}

#[test]
fn refined_steps_keep_the_posterior_where_whole_ones_diverge() {
    const TRIALS: usize = 40_000;
    let (set, mut rng) = (InstructionSet::widest(), ChaCha8Rng::seed_from_u64(0));
    let (hamiltonian, point) = at(Lopsided, &Vector::zeros(1), Whitening::identity(1, 0), set);
    let mut trajectory = Trajectory::new(hamiltonian, point, 10);
    let mut divergences = [0, 0];
    for refines in [false, true] {
        trajectory.refines = refines;
        let mut ends = Vec::new();
        // Exact draws must still be exact after a few transitions, and they are independent.
        for _ in 0..TRIALS {
            let scale = if rng.random_bool(1.0 / 11.0) { 0.1 } else { -1.0 };
            trajectory.move_to(&[scale * normals(1, &mut rng)[0].abs()]);
            for _ in 0..4 {
                let ending = set.run(Advance(&mut trajectory, 0.9, &mut rng)).ending;
                divergences[usize::from(refines)] += usize::from(ending == Ending::Divergence);
            }
            ends.push(trajectory.point().position[0]);
        }
        // The last two are a right half's sd and a left half's.
        for (threshold, above) in [(0.0, 1.0 / 11.0), (0.1, 0.31731 / 11.0), (-1.0, 0.71154)] {
            let share = ends.iter().filter(|&&x| x > threshold).count() as f64 / TRIALS as f64;
            let error = (above * (1.0 - above) / TRIALS as f64).sqrt();
            assert!((share - above).abs() < 4.5 * error, "{share} above {threshold}");
        }
    }
    assert!(
        divergences[0] > TRIALS / 2 && divergences[1] < divergences[0] / 100,
        "{divergences:?}"
    );
}

#[test]
fn one_wide_direction_among_hundreds_is_found_from_a_few_draws() {
    const DIMENSION: usize = 200;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let wide = normals(DIMENSION, &mut rng).normalize();
    let stretched =
        |by: f64| DMatrix::identity(DIMENSION, DIMENSION) + &wide * wide.transpose() * (by - 1.0);
    let (base, set) = (Whitening::identity(DIMENSION, DIMENSION), InstructionSet::widest());
    let (mut hamiltonian, mut point) = at(Normal(stretched(0.01)), &wide, base.clone(), set);
    let mut window = Window::new(DIMENSION);
    for _ in 0..20 {
        let draw = stretched(10.0) * normals(DIMENSION, &mut rng);
        point.position[..DIMENSION].copy_from_slice(draw.as_slice());
        hamiltonian.evaluate(&mut point);
        window.add(&point);
    }
    let found = directions::find(&mut hamiltonian, &base, (&window, &[0.0; DIMENSION]), &mut rng);
    let [(direction, factor)] = &found[..] else { panic!("{} directions", found.len()) };
    assert!(Vector::from_row_slice(&direction[..DIMENSION]).dot(&wide).abs() > 0.999);
    assert!((factor - 10.0).abs() < 0.01);
}
