//! Runs a list of element-wise operations on vectors, a short stretch at a time so that all its
//! intermediate results stay in cache.

use fearless_simd::Simd;
use num_dual::Dual64;

use super::spec::{Binary, Op, Unary};
use crate::math::{Lanes, MAX_LANES, Real, VectorJob, for_vectors, value_or_slope};

/// How many numbers of a register to work on at once, if the draws are too few to make a stretch.
const STRETCH: usize = 128;
/// With this many draws, a stretch is all the draws of one element.
const MANY_DRAWS: usize = 32;

pub enum Instruction {
    ByElement(Vec<f64>),
    ByDraw(Vec<f64>),
    /// With all the draws of an element side by side.
    ByBoth(Vec<f64>),
    /// On the results of earlier instructions.
    Apply {
        op: Op,
        operands: Vec<usize>,
        is_data: bool,
    },
}

/// Gives the result of the last instruction.
pub struct Program {
    pub instructions: Vec<Instruction>,
    pub elements: usize,
    pub draws: usize,
}

impl Program {
    /// A choice made by the data goes one way for all the draws of an element. Notes where each
    /// result is then to be found, and which are needed at all.
    fn route(&self, element: usize, places: &mut [usize], needed: &mut [bool]) {
        for (at, instruction) in self.instructions.iter().enumerate() {
            places[at] = match instruction {
                Instruction::Apply { op: Op::Select(..), operands, .. }
                    if let Instruction::ByElement(condition) = &self.instructions[operands[0]] =>
                {
                    places[operands[if condition[element] == 0.0 { 2 } else { 1 }]]
                }
                _ => at,
            };
        }
        needed.fill(false);
        needed[places[places.len() - 1]] = true;
        for (at, instruction) in self.instructions.iter().enumerate().rev() {
            if let (true, Instruction::Apply { operands, .. }) = (needed[at], instruction) {
                operands.iter().for_each(|&x| needed[places[x]] = true);
            }
        }
    }
}

impl VectorJob for Program {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Vec<f64> {
        let (draws, count, total) =
            (self.draws, self.instructions.len(), self.elements * self.draws);
        let is_by_element = draws >= MANY_DRAWS;
        let stretch =
            if is_by_element { draws } else { STRETCH.next_multiple_of(draws).min(total).max(1) };
        let width = stretch.next_multiple_of(MAX_LANES);
        let (mut registers, mut result) =
            (crate::math::aligned_zeros(count * width), Vec::with_capacity(total));
        for (instruction, register) in
            self.instructions.iter().zip(registers.chunks_exact_mut(width))
        {
            if let Instruction::ByDraw(values) = instruction {
                register
                    .iter_mut()
                    .zip(values.iter().cycle())
                    .for_each(|(slot, &value)| *slot = value);
            }
        }
        let (mut places, mut needed) = (Vec::from_iter(0..count), vec![true; count]);
        for start in (0..total).step_by(stretch) {
            let (len, element) = (stretch.min(total - start), start / draws);
            if is_by_element {
                self.route(element, &mut places, &mut needed);
            }
            for at in (0..count).filter(|&at| needed[at]) {
                let (earlier, later) = registers.split_at_mut(at * width);
                let out = &mut later[..width];
                match &self.instructions[at] {
                    Instruction::ByDraw(_) => {}
                    Instruction::ByElement(values) if is_by_element => out.fill(values[element]),
                    Instruction::ByElement(values) => {
                        for (slots, &value) in out[..len].chunks_mut(draws).zip(&values[element..])
                        {
                            slots.fill(value);
                        }
                    }
                    Instruction::ByBoth(values) => {
                        out[..len].copy_from_slice(&values[start..][..len])
                    }
                    Instruction::Apply { op, operands, is_data } => {
                        let operand =
                            |nth: usize| &earlier[places[operands[nth]] * width..][..width];
                        let last = operands.len() - 1;
                        if !by_number(*op, *is_data, (&operand, operands.len()), &mut out[..len]) {
                            by_vector(
                                simd,
                                *op,
                                [operand(0), operand(last.min(1)), operand(last)],
                                out,
                            );
                        }
                    }
                }
            }
            result.extend_from_slice(&registers[places[count - 1] * width..][..len]);
        }
        result
    }
}

/// Takes the operations that have no vector form. It also takes any whose rounding depends on the
/// instruction set if they are on data, which must come out the same on every machine.
fn by_number<'a>(
    op: Op,
    is_data: bool,
    (operand, count): (&dyn Fn(usize) -> &'a [f64], usize),
    out: &mut [f64],
) -> bool {
    let (x, y) = (operand(0), operand(count - 1));
    let function: fn(f64) -> f64 = match (op, is_data) {
        (Op::Call(function, partial, _), _) => {
            let mut arguments = Vec::new();
            for (at, slot) in out.iter_mut().enumerate() {
                arguments.splice(.., (0..count).map(|nth| Dual64::from(operand(nth)[at])));
                *slot = value_or_slope(&mut arguments, partial, function);
            }
            return true;
        }
        (Op::Binary(Binary::Pow, ..), _) => {
            out.iter_mut().zip(x.iter().zip(y)).for_each(|(slot, (x, &y))| *slot = x.powf(y));
            return true;
        }
        (Op::Unary(Unary::Floor, _), _) => f64::floor,
        (Op::Unary(Unary::LnGamma, _), _) => libm::lgamma,
        (Op::Unary(op, _), true) => {
            out.iter_mut().zip(x).for_each(|(slot, &x)| *slot = unary(op, x));
            return true;
        }
        _ => return false,
    };
    out.iter_mut().zip(x).for_each(|(slot, &x)| *slot = function(x));
    true
}

#[inline(always)]
fn unary<T: Real>(op: Unary, x: T) -> T {
    match op {
        Unary::Neg => x.neg(),
        Unary::Abs => x.abs(),
        Unary::Sqrt => x.sqrt(),
        Unary::Exp => x.exp(),
        Unary::ExpM1 => x.exp_m1(),
        Unary::Ln => x.ln(),
        Unary::Ln1p => x.ln_1p(),
        Unary::ScaledNormalTail => x.scaled_normal_tail(),
        Unary::StirlingError => x.stirling_error(),
        Unary::StirlingSlope => x.stirling_slope(),
        Unary::Floor | Unary::LnGamma => unreachable!("these have no vector form"),
    }
}

#[inline(always)]
fn by_vector<S: Simd>(simd: S, op: Op, [first, second, third]: [&[f64]; 3], out: &mut [f64]) {
    let [zero, one] = [Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0)];
    macro_rules! each {
        (|$($name:ident in $from:ident),*| $value:expr) => {
            for_vectors!(simd, [$($name in $from),*], [slot in out] { $value.store(slot) })
        };
    }
    match op {
        Op::Unary(op, _) => each!(|x in first| unary(op, x)),
        Op::Binary(Binary::Add, ..) => each!(|x in first, y in second| x.add(y)),
        Op::Binary(Binary::Sub, ..) => each!(|x in first, y in second| x.sub(y)),
        Op::Binary(Binary::Mul, ..) => each!(|x in first, y in second| x.mul(y)),
        Op::Binary(Binary::Div, ..) => each!(|x in first, y in second| x.div(y)),
        Op::Binary(Binary::Less, ..) => {
            each!(|x in first, y in second| Lanes::select(x.less(y), one, zero))
        }
        Op::Binary(Binary::LessEqual, ..) => {
            each!(|x in first, y in second| Lanes::select(x.less_equal(y), one, zero))
        }
        Op::Binary(Binary::Equal, ..) => {
            each!(|x in first, y in second| Lanes::select(x.equal(y), one, zero))
        }
        Op::Select(..) => {
            each!(|x in first, y in second, z in third| Lanes::select(x.equal(zero), z, y))
        }
        _ => out.copy_from_slice(first),
    }
}
