//! Evaluates any term on dual numbers, a whole array at a time, straight from the definitions.

use lacuna::__private as special;
use num_dual::{Dual64, DualNum};
use std::collections::HashMap;
use std::f64::consts::{SQRT_2, TAU};

use crate::graph::{Axes, AxisId, Binary, Graph, Leaf, Op, Reduction, Routine, Term, Unary};

type Array = Vec<Dual64>;

#[derive(Clone)]
pub struct Twin<'g, 'a> {
    pub graph: &'g Graph,
    pub lengths: Vec<usize>,
    /// A leaf's element, from its indices along its axes.
    pub leaf: &'a dyn Fn(Term<'g>, &HashMap<AxisId, usize>) -> Dual64,
    pub known: HashMap<Term<'g>, Array>,
}

impl<'g> Twin<'g, '_> {
    /// The indices of every element, in order.
    pub fn elements(&self, axes: Axes) -> Vec<HashMap<AxisId, usize>> {
        axes.iter().fold(vec![HashMap::new()], |outer, axis| {
            let inner = |indices: HashMap<_, _>| {
                (0..self.lengths[axis])
                    .map(move |at| indices.clone().into_iter().chain([(axis, at)]).collect())
            };
            outer.into_iter().flat_map(inner).collect()
        })
    }

    /// With a scalar repeated over `axes`.
    pub fn over(&mut self, term: Term<'g>, axes: Axes) -> Array {
        let size: usize = axes.iter().map(|axis| self.lengths[axis]).product();
        assert!(term.is_scalar() || term.axes() == axes, "{term} is on the wrong axes");
        self.array(term).into_iter().cycle().take(size).collect()
    }

    pub fn array(&mut self, term: Term<'g>) -> Array {
        if !self.known.contains_key(&term) {
            let mut array = self.compute(term);
            array.iter_mut().filter(|_| !term.moves()).for_each(|value| value.eps = 0.0);
            self.known.insert(term, array);
        }
        self.known[&term].clone()
    }

    fn compute(&mut self, term: Term<'g>) -> Array {
        let (axes, nan) = (term.axes(), Dual64::from(f64::NAN));
        match term.op() {
            Op::Number(bits) => vec![f64::from_bits(bits).into()],
            Op::Leaf(..) => {
                self.elements(axes).iter().map(|indices| (self.leaf)(term, indices)).collect()
            }
            Op::Position(_, axis) => {
                let start = self.graph.axis(axis).start() as f64;
                self.elements(axes)
                    .iter()
                    .map(|indices| (start + indices[&axis] as f64).into())
                    .collect()
            }
            Op::Length(axis) => vec![(self.lengths[axis] as f64).into()],
            Op::Label(_, text) => vec![text.parse::<f64>().unwrap().into()],
            Op::Reduce(reduction, axes, x) => vec![reduce(reduction, self.over(x, axes))],
            Op::Gather(source, offsets) => {
                let source = self.array(source);
                self.array(offsets)
                    .iter()
                    .map(|offset| *source.get(offset.re as i64 as usize).unwrap_or(&nan))
                    .collect()
            }
            Op::Scatter(_, pairs) => {
                let mut sums = self.over(term.number(0.0), axes);
                for pair in pairs.chunks(2) {
                    for (value, offset) in
                        self.over(pair[0], pair[1].axes()).into_iter().zip(self.array(pair[1]))
                    {
                        sums.get_mut(offset.re as i64 as usize)
                            .into_iter()
                            .for_each(|sum| *sum += value);
                    }
                }
                sums
            }
            Op::Routine(routine, axis, _, operands) => {
                let elements = self.elements(operands[operands.len() - 1].axes());
                let mut vectors: HashMap<Vec<_>, Vec<usize>> = HashMap::new();
                for (at, indices) in elements.iter().enumerate() {
                    let others =
                        operands[operands.len() - 1].axes().iter().filter(|&other| other != axis);
                    vectors
                        .entry(others.map(|other| indices[&other]).collect())
                        .or_default()
                        .push(at);
                }
                let operands: Vec<Array> =
                    operands.iter().map(|&operand| self.array(operand)).collect();
                whole(
                    routine,
                    self.lengths[axis],
                    &operands,
                    &Vec::from_iter(vectors.into_values()),
                )
            }
            // Each round gets one more element right.
            Op::Scan(body, earlier) => self.over(term.number(f64::NAN), axes).iter().fold(
                self.over(term.number(f64::NAN), axes),
                |so_far, _| {
                    Self { known: HashMap::from([(earlier, so_far)]), ..self.clone() }.array(body)
                },
            ),
            op => {
                let operands: Vec<Array> =
                    op.operands().into_iter().map(|operand| self.over(operand, axes)).collect();
                (0..operands[0].len())
                    .map(|at| {
                        self.element(
                            &op,
                            &Vec::from_iter(operands.iter().map(|operand| operand[at])),
                        )
                    })
                    .collect()
            }
        }
    }

    fn element(&self, op: &Op<Term>, x: &[Dual64]) -> Dual64 {
        match *op {
            Op::Unary(op, _) => unary(op, x[0]),
            Op::Binary(op, ..) => binary(op, x[0], x[1]),
            Op::Call(callee, _) => {
                let path = self.graph.functions.borrow()[callee.function].0.to_string();
                let Some(partial) = callee.partial else { return call(&path, x) };
                call(
                    &path,
                    &Vec::from_iter(
                        (0..x.len()).map(|at| Dual64::new(x[at].re, f64::from(at == partial))),
                    ),
                )
                .eps
                .into()
            }
            _ => x[if x[0].re == 0.0 { 2 } else { 1 }],
        }
    }
}

/// These have their own test against SciPy. Any other is the generator's `self::bend`.
fn call(path: &str, x: &[Dual64]) -> Dual64 {
    match path.rsplit(' ').next().unwrap() {
        "ln_gamma_lower" => special::ln_gamma_lower(x[0], x[1]),
        "ln_gamma_upper" => special::ln_gamma_upper(x[0], x[1]),
        "ln_beta_lower" => special::ln_beta_lower(x[0], x[1], x[2], x[3]),
        "ln_student_t_cdf" => special::ln_student_t_cdf(x[0], x[1]),
        "ln_beta_binomial_cdf" => special::ln_beta_binomial_cdf(x[0], x[1], x[2], x[3]),
        _ => x[0].sin() * x[1],
    }
}

fn reduce(reduction: Reduction, mut values: Array) -> Dual64 {
    values.retain(|value| !(reduction.skips_gaps() && value.re.is_nan()));
    let count = values.len() as f64;
    let mean = values.iter().sum::<Dual64>() / count;
    match reduction {
        Reduction::Sum => values.iter().sum(),
        Reduction::SumLn1p => values.iter().map(Dual64::ln_1p).sum(),
        Reduction::ObservedMean => mean,
        Reduction::ObservedSd => {
            (values.iter().map(|&x| (x - mean) * (x - mean)).sum::<Dual64>() / (count - 1.0)).sqrt()
        }
        Reduction::ObservedQuantile(part, whole) => {
            values.sort_by(|a, b| a.re.total_cmp(&b.re));
            let place = part as f64 / whole as f64 * (count - 1.0);
            values[place as usize]
                + (values[place.ceil() as usize] - values[place as usize]) * place.fract()
        }
    }
}

fn cholesky(matrix: &[Dual64], n: usize) -> Array {
    let mut factor = vec![Dual64::from(0.0); n * n];
    for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let rest = matrix[i * n + j]
            - (0..j).map(|k| factor[i * n + k] * factor[j * n + k]).sum::<Dual64>();
        factor[i * n + j] = if i == j { rest.sqrt() } else { rest / factor[j * n + j] };
    }
    factor
}

/// `vectors` has the offsets of each vector's elements in the last operand.
fn whole(routine: Routine, n: usize, operands: &[Array], vectors: &[Vec<usize>]) -> Array {
    let (first, last, zero) = (&operands[0], &operands[operands.len() - 1], Dual64::from(0.0));
    let triangle = |entry: &dyn Fn(usize, usize) -> Dual64| {
        (0..n * n).map(|at| if at % n <= at / n { entry(at / n, at % n) } else { zero }).collect()
    };
    let mut out = last.clone();
    match routine {
        Routine::Cholesky => return cholesky(first, n),
        Routine::FarthestFirst => {
            let mut order = vec![0];
            while order.len() < n {
                let near = |&point: &usize| {
                    order
                        .iter()
                        .map(|&other| first[other * n + point].re)
                        .fold(f64::INFINITY, f64::min)
                };
                let left = (0..n).rev().filter(|point| !order.contains(point));
                order.extend(left.max_by(|a, b| near(a).total_cmp(&near(b))));
            }
            return order.into_iter().map(|point| (point as f64).into()).collect();
        }
        Routine::Outer => {
            return triangle(&|i, j| vectors.iter().map(|at| first[at[i]] * last[at[j]]).sum());
        }
        Routine::CholeskyAdjoint => {
            return triangle(&|i, j| {
                let mut matrix: Array = triangle(&|a, b| {
                    (0..=b).map(|k| first[a * n + k].re * first[b * n + k].re).sum::<f64>().into()
                });
                matrix[i * n + j].eps = 1.0;
                cholesky(&matrix, n)
                    .iter()
                    .zip(last)
                    .map(|(entry, adjoint)| entry.eps * adjoint.re)
                    .sum::<f64>()
                    .into()
            });
        }
        Routine::Backtrack => {
            for (at, pair) in (0..out.len())
                .rev()
                .flat_map(|at| operands.chunks_exact(2).map(move |pair| (at, pair)))
            {
                let passed = pair[0][at] * out[at];
                out.get_mut(pair[1][at].re as i64 as usize)
                    .filter(|_| pair[0][at].re != 0.0)
                    .into_iter()
                    .for_each(|sum| *sum += passed);
            }
            return out;
        }
        _ => {}
    }
    for (at, step) in vectors.iter().flat_map(|at| (0..n).map(move |step| (at, step))) {
        let i = if routine == Routine::SolveTransposed { n - 1 - step } else { step };
        out[at[i]] = match routine {
            Routine::RunningSum => (0..=i).map(|j| last[at[j]]).sum(),
            Routine::RunningSumBackwards => (i..n).map(|j| last[at[j]]).sum(),
            Routine::Largest => {
                at.iter().map(|&at| last[at].re).fold(f64::NEG_INFINITY, f64::max).into()
            }
            Routine::Multiply => (0..=i).map(|j| first[i * n + j] * last[at[j]]).sum(),
            Routine::MultiplyTransposed => (i..n).map(|j| first[j * n + i] * last[at[j]]).sum(),
            Routine::Solve => {
                (last[at[i]] - (0..i).map(|j| first[i * n + j] * out[at[j]]).sum::<Dual64>())
                    / first[i * n + i]
            }
            _ => {
                (last[at[i]] - (i + 1..n).map(|j| first[j * n + i] * out[at[j]]).sum::<Dual64>())
                    / first[i * n + i]
            }
        };
    }
    out
}

/// Stirling's series, from far enough along that it has converged.
fn stirling_error(x: Dual64) -> Dual64 {
    let approximation = |x: Dual64| (x - 0.5) * x.ln() - x;
    let far = x + 60.0;
    let series = far.recip() / 12.0 - far.powi(-3) / 360.0 + far.powi(-5) / 1260.0;
    series + approximation(far)
        - (0..60).map(|k| (x + f64::from(k)).ln()).sum::<Dual64>()
        - approximation(x)
}

fn unary(op: Unary, x: Dual64) -> Dual64 {
    let normal_cdf = |x: Dual64| {
        Dual64::new(
            libm::erfc(-x.re / SQRT_2) / 2.0,
            (-x.re * x.re / 2.0).exp() / TAU.sqrt() * x.eps,
        )
    };
    match op {
        Unary::Neg => -x,
        Unary::Abs => x * x.re.signum(),
        Unary::Sqrt if x.eps == 0.0 => x.re.sqrt().into(),
        Unary::Sqrt => x.sqrt(),
        Unary::Exp => x.exp(),
        Unary::ExpM1 => x.exp_m1(),
        Unary::Ln => x.ln(),
        Unary::Ln1p => x.ln_1p(),
        Unary::ScaledNormalTail => normal_cdf(-x) * (x * x / 2.0).exp(),
        Unary::StirlingError => stirling_error(x),
        Unary::StirlingSlope => stirling_error(Dual64::new(x.re, 1.0)).eps.into(),
        Unary::Floor => x.re.floor().into(),
        Unary::LnGamma => libm::lgamma(x.re).into(),
        Unary::Held => x,
        Unary::Square => x * x,
        Unary::Recip => x.recip(),
        Unary::LnOneMinus => (-x).ln_1p(),
        Unary::InvLogit if x.re == f64::INFINITY => 1.0.into(),
        Unary::InvLogit => ((-x).exp() + 1.0).recip(),
        Unary::NormalCdf => normal_cdf(x),
        Unary::Weight if x.re > f64::NEG_INFINITY => x.exp(),
        Unary::Weight => 0.0.into(),
        Unary::LnInvLogit | Unary::LnNormalCdf | Unary::InverseMills => {
            panic!("{op:?} is neither in a model as written nor in one that is expanded")
        }
    }
}

fn binary(op: Binary, x: Dual64, y: Dual64) -> Dual64 {
    match op {
        Binary::Add => x + y,
        Binary::Sub => x - y,
        Binary::MulOrZero if x.re == 0.0 => x,
        Binary::Mul | Binary::MulOrZero => x * y,
        Binary::Div => Dual64::new(x.re / y.re, (x / y).eps),
        Binary::Less => f64::from(x.re < y.re).into(),
        Binary::LessEqual => f64::from(x.re <= y.re).into(),
        Binary::Equal => f64::from(x.re == y.re).into(),
        Binary::Pow => x.re.powf(y.re).into(),
        Binary::Spread => x,
        Binary::LnAddExp => (x.exp() + y.exp()).ln(),
    }
}

pub fn leaf_kind(term: Term) -> Leaf {
    let Op::Leaf(leaf, _) = term.op() else { panic!("{term} is not a leaf") };
    leaf
}
