//! The element-wise operations of a [`Spec`](super::spec::Spec), on slices of one length.

use num_dual::Dual64;

use super::spec::{Binary, Op, Unary};
use crate::math::{Real, value_or_slope};

pub fn apply(op: Op, operands: &[&[f64]]) -> Vec<f64> {
    let each = 0..operands[0].len();
    match op {
        Op::Unary(op, _) => unary(op, operands[0]),
        Op::Binary(op, ..) => binary(op, operands[0], operands[operands.len() - 1]),
        Op::Call(function, partial, _) => {
            let mut arguments = Vec::new();
            let call = |at| {
                arguments
                    .splice(.., operands.iter().map(|operand: &&[f64]| Dual64::from(operand[at])));
                value_or_slope(&mut arguments, partial, function)
            };
            each.map(call).collect()
        }
        _ => {
            let (condition, if_true, if_false) = (operands[0], operands[1], operands[2]);
            each.map(|at| if condition[at] == 0.0 { if_false[at] } else { if_true[at] }).collect()
        }
    }
}

fn unary(op: Unary, x: &[f64]) -> Vec<f64> {
    fn each(x: &[f64], f: impl Fn(f64) -> f64) -> Vec<f64> {
        x.iter().map(|&x| f(x)).collect()
    }
    match op {
        Unary::Neg => each(x, Real::neg),
        Unary::Abs => each(x, Real::abs),
        Unary::Sqrt => each(x, Real::sqrt),
        Unary::Exp => each(x, Real::exp),
        Unary::ExpM1 => each(x, Real::exp_m1),
        Unary::Ln => each(x, Real::ln),
        Unary::Ln1p => each(x, Real::ln_1p),
        Unary::ScaledNormalTail => each(x, Real::scaled_normal_tail),
        Unary::StirlingError => each(x, Real::stirling_error),
        Unary::StirlingSlope => each(x, Real::stirling_slope),
        Unary::Floor => each(x, f64::floor),
        Unary::LnGamma => each(x, libm::lgamma),
    }
}

fn binary(op: Binary, x: &[f64], y: &[f64]) -> Vec<f64> {
    fn each<T: Into<f64>>(x: &[f64], y: &[f64], f: impl Fn(f64, f64) -> T) -> Vec<f64> {
        x.iter().zip(y).map(|(&x, &y)| f(x, y).into()).collect()
    }
    match op {
        Binary::Add => each(x, y, Real::add),
        Binary::Sub => each(x, y, Real::sub),
        Binary::Mul => each(x, y, Real::mul),
        Binary::Div => each(x, y, Real::div),
        Binary::Less => each(x, y, Real::less),
        Binary::LessEqual => each(x, y, Real::less_equal),
        Binary::Equal => each(x, y, Real::equal),
        Binary::Pow => each(x, y, f64::powf),
        Binary::Spread => x.into(),
    }
}
